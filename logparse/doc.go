// Package logparse turns HotSpot's unified GC log into events about G1's
// concurrent refinement and its pauses.
//
// [Read] streams a log of any size in constant memory. It knows a line by its
// message, whatever the JDK, the decorators, the text encoding or the carrier
// (journald, Docker, CRI, a CI timestamp) around it. Pairing events into spans
// and runs is the job of package refine; opening files and archives is the job
// of package input.
//
// Most callers need only [Read], and of an [Event] its Line, its Kind, [Event.Time], [Event.GCID], and
// [Event.Count] or [Event.Decimal] for a [Field]. Its other methods serve package refine.
//
// The package never prints, logs or exits.
package logparse
