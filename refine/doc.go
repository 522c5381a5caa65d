// Package refine says what G1's concurrent refinement did: when each worker
// ran, how many cards it refined and how fast, whether that kept up, and what to
// change.
//
// [Analyze] takes files, directories and archives; an [Analyzer] takes streams.
// Both give a [result.Result], which is also the JSON that the g1refine command writes.
// A figure that the log does not support is a nil pointer, never a zero.
//
// Memory does not grow with the length of a run. The package never prints, logs
// or exits.
package refine
