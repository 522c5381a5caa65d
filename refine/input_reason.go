package refine

import (
	"bytes"
	"regexp"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/result"
)

// clues are what an input shows of why it might have no refinement lines.
type clues struct {
	head      []byte // its first bytes, if known
	collector string
	textLines int
	sorts     sorts
}

// sorts is a set of the things that a file may be, other than a unified log.
type sorts uint8

const (
	oldGCLog sorts = 1 << iota
	openJ9Log
	threadDump
	applicationLog
)

// maxClueLines keeps the search out of a long application log's way.
const maxClueLines = 2000

var marks = []struct {
	text string
	sort sorts
}{
	{"[GC pause (", oldGCLog}, {"[GC (", oldGCLog}, {"[Full GC ", oldGCLog}, {"G1-Refine-", oldGCLog}, {"[GC concurrent-", oldGCLog},
	{"<verbosegc", openJ9Log},
	// Those of jstack and Thread.print, and the two formats of Thread.dump_to_file.
	{"Full thread dump ", threadDump}, {"java.lang.Thread.State: ", threadDump}, {`"threadDump"`, threadDump}, {`"Reference Handler"`, threadDump},
}

var levelWord = regexp.MustCompile(`\b(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|SEVERE)\b|\blevel"?[=:]`)

func (c *clues) read(text []byte) {
	const maxLevelLines, levelWithin = 50, 120
	c.textLines++
	if c.textLines > maxClueLines {
		return
	}
	for _, mark := range marks {
		if bytes.Contains(text, []byte(mark.text)) {
			c.sorts |= mark.sort
		}
	}
	if c.textLines <= maxLevelLines && c.sorts&applicationLog == 0 && levelWord.Match(text[:min(len(text), levelWithin)]) {
		c.sorts |= applicationLog
	}
}

// reason explains an input that has been read whole. hasEvents says that some of its lines are the collector's.
func (c *clues) reason(totals logparse.Totals, unrecognized int64, hasEvents, isTestOutput bool) *result.Reason {
	const needsG1 = "only HotSpot's G1 has concurrent refinement (-XX:+UseG1GC)"
	switch {
	case totals.Lines == 0:
		return &result.Reason{Code: "empty", Message: "the file is empty; up to JDK 25, -Xlog:gc+refine logs nothing at its default level, info"}
	case unrecognized > 0:
		return &result.Reason{Code: "unknown-wording", Message: "it has lines tagged refine, but none in a wording that this version knows"}
	case c.collector != "" && c.collector != "G1":
		name := c.collector
		if name == "The Z Garbage Collector" {
			name += " (ZGC)"
		}
		return &result.Reason{Code: "other-collector", Message: "this JVM's collector is " + name + ", not G1; " + needsG1}
	case c.sorts&openJ9Log != 0:
		return &result.Reason{Code: "other-collector", Message: "this is a log of OpenJ9; " + needsG1}
	case c.sorts&oldGCLog != 0 && c.collector == "":
		return &result.Reason{Code: "jdk8", Message: "this is a log of JDK 8 or older, which has no unified logging (-Xlog) " +
			"and logs no refinement work; it takes JDK 9 or later"}
	// A JVM puts its warnings in any application's output, and they make no GC log of it.
	case totals.JVMLines > 0 && (hasEvents || isTestOutput || 2*totals.JVMLines > totals.Lines):
		return &result.Reason{Code: "level-too-low", Message: "the log level is too low; up to JDK 25, refinement is logged only at " +
			"debug and trace, so -Xlog:gc* and -Xlog:gc+refine show none of it"}
	case isTestOutput:
		return &result.Reason{Code: "level-too-low", Message: "this test's JVMs ran without GC logging"}
	default:
		return &result.Reason{Code: "not-a-gc-log", Message: "this is not a GC log" + c.whatItIs(totals)}
	}
}

func (c *clues) whatItIs(totals logparse.Totals) string {
	const record = `"g1refine record --pid PID --for 60s -o gc.log"`
	switch {
	case bytes.HasPrefix(c.head, []byte("FLR\x00")):
		return " but a JDK Flight Recorder file, which is not read; for a running JVM's refinement, use " + record
	case bytes.HasPrefix(c.head, []byte("JAVA PROFILE ")):
		return " but a heap dump; for a running JVM's refinement, use " + record
	case c.sorts&threadDump != 0:
		return " but a thread dump; for the refinement threads' CPU time, and what they did with it, use " + record
	case c.sorts&applicationLog != 0, levelWord.Match(c.head), totals.JVMLines > 0:
		return ` but an application's own log; the JVM writes its GC log where -Xlog says, which "jcmd PID VM.log list" shows, ` +
			"and without one you can use " + record
	default:
		return ": it has no line of HotSpot's unified logging"
	}
}
