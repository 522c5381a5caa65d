// Package logparse turns HotSpot's unified GC log into events about G1's concurrent refinement and
// its pauses.
//
// [Read] streams a log of any size in constant memory. It knows a line by its message, whatever the
// JDK, the decorators, the text encoding or the wrapper (journald, Docker, CRI, a CI server's
// timestamp) around it. Most callers need only Read and, of an [Event], its Line, its Kind,
// [Event.Time], [Event.GCID], and [Event.Count] or [Event.Decimal] for a [Field].
//
// Opening files and archives is the job of package input, and pairing events into spans and runs is
// the job of package refine. This package never prints, logs or exits.
//
// # How a log is read
//
//  1. The start of the input shows its encoding, and whether its newest line comes first
//     (read.go, newest_first.go).
//  2. The input is cut into blocks, which several jobs decode at once (pipeline.go). Decoding a line
//     needs nothing from other lines, so the events do not depend on where the cuts fall.
//  3. A job decodes each whole line of its block in the quickest way that applies (decode.go):
//     a line that differs from an earlier one only in its digits is read by that line's template
//     (layout.go); an application's own output is ruled out in one pass (text.go); any other line is
//     unwrapped, searched for decorators and a message (search.go, decorators.go), and matched
//     against the table of message formats (match.go).
//  4. The stitcher takes the blocks in order. It joins the lines that a cut or a container runtime
//     split, and numbers all lines (stitch.go).
//  5. A message with other text behind it is kept only if it is shown to be whole (trailer.go).
//
// Step 3 relies on one rule: what a line means may depend on how many digits its numbers have, but
// never on their values. Fuzz tests hold the quick ways to the full parser.
package logparse
