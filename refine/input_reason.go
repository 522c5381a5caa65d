package refine

import (
	"bytes"

	"github.com/g1refine/g1refine/logparse"
)

// clues are what an input shows of why it might have no refinement lines.
type clues struct {
	collector  string
	textLines  int
	oldLogging bool
	openJ9     bool
}

// maxClueLines keeps the search out of a long application log's way.
const maxClueLines = 2000

var oldLoggingMarks = [][]byte{
	[]byte("[GC pause ("), []byte("[GC ("), []byte("[Full GC "), []byte("G1-Refine-"), []byte("[GC concurrent-"),
}

func (c *clues) read(text []byte) {
	c.textLines++
	if c.textLines > maxClueLines {
		return
	}
	for _, mark := range oldLoggingMarks {
		c.oldLogging = c.oldLogging || bytes.Contains(text, mark)
	}
	c.openJ9 = c.openJ9 || bytes.Contains(text, []byte("<verbosegc"))
}

func (c *clues) reason(totals logparse.Totals, unrecognized int64, isTestOutput bool) *Reason {
	const needsG1 = "only HotSpot's G1 has concurrent refinement (-XX:+UseG1GC)"
	switch {
	case totals.Lines == 0:
		return &Reason{Code: "empty", Message: "the file is empty; up to JDK 25, -Xlog:gc+refine logs nothing at its default level, info"}
	case unrecognized > 0:
		return &Reason{Code: "unknown-wording", Message: "it has lines tagged refine, but none in a wording that this version knows"}
	case c.collector != "" && c.collector != "G1":
		name := c.collector
		if name == "The Z Garbage Collector" {
			name += " (ZGC)"
		}
		return &Reason{Code: "other-collector", Message: "this JVM's collector is " + name + ", not G1; " + needsG1}
	case c.openJ9:
		return &Reason{Code: "other-collector", Message: "this is a log of OpenJ9; " + needsG1}
	case c.oldLogging && c.collector == "":
		return &Reason{Code: "jdk8", Message: "this is a log of JDK 8 or older, which has no unified logging (-Xlog) " +
			"and logs no refinement work; it takes JDK 9 or later"}
	case totals.JVMLines > 0:
		return &Reason{Code: "level-too-low", Message: "the log level is too low; up to JDK 25, refinement is logged only at " +
			"debug and trace, so -Xlog:gc* and -Xlog:gc+refine show none of it"}
	case isTestOutput:
		return &Reason{Code: "level-too-low", Message: "this test's JVMs ran without GC logging"}
	default:
		return &Reason{Code: "not-a-gc-log", Message: "this is not a GC log: it has no line of HotSpot's unified logging"}
	}
}
