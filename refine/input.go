package refine

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// inputFile is what is known about one file of a log. This is the one place that decides why a file has no
// refinement lines, and why it gave no run.
type inputFile struct {
	path, name string
	// role is that of every JVM in the file, if that is known before the file is read.
	role        result.HelperRole
	isBeingRead bool
	err         error

	// part counts the lines of the latest reading, and earlierParts those of all readings before it.
	// Only a followed log is read more than once, after each rotation.
	part, earlierParts lineCounts
	// helperRefinementLines is how many of the refinement lines are those of helpers that are left out.
	helperRefinementLines int64

	jvms  jvmTally
	clues clues
	// probeHeader has the header lines of jtreg's probe, which its agents share: see [harness.Context].
	probeHeader []*logparse.Event
}

type lineCounts struct{ lines, jvmLines, refinementLines, unrecognizedLines int64 }

func (c lineCounts) plus(other lineCounts) lineCounts {
	return lineCounts{
		lines:             c.lines + other.lines,
		jvmLines:          c.jvmLines + other.jvmLines,
		refinementLines:   c.refinementLines + other.refinementLines,
		unrecognizedLines: c.unrecognizedLines + other.unrecognizedLines,
	}
}

func (in *inputFile) beginPart() {
	in.earlierParts = in.earlierParts.plus(in.part)
	in.part = lineCounts{}
	in.isBeingRead = true
}

// discountHelperLines takes events of a helper that is left out.
func (in *inputFile) discountHelperLines(events []logparse.Event) {
	for i := range events {
		if events[i].IsRefinement() {
			in.helperRefinementLines++
		}
	}
}

// keepProbeHeader takes events of a probe. It keeps the latest line of each kind that describes the JVM's
// set-up, but none that marks the start of a JVM or the state of its refinement.
func (in *inputFile) keepProbeHeader(events []logparse.Event) {
	for i := range events {
		e := &events[i]
		if record.IsHeader(e.Kind) && !e.Kind.OpensLog() {
			isSameKind := func(old *logparse.Event) bool { return old.Kind == e.Kind }
			in.probeHeader = append(slices.DeleteFunc(in.probeHeader, isSameKind), e.Clone())
		}
	}
}

// jvmTally sums up what became of the JVMs that have lines in a file.
type jvmTally struct {
	// byKind counts the JVMs by their fate. It leaves out helpers that would not be runs anyway.
	byKind [kept + 1]int
	// hasHelper reports that some JVM is a helper that is left out, and helpers lists those that would be runs.
	hasHelper bool
	helpers   []result.LeftOutHelper
}

func (t *jvmTally) add(f fate) {
	if f.isLeftOutHelper {
		t.hasHelper = true
	}
	if f.isLeftOutHelper && f.kind == notARun {
		return
	}
	isCounted := f.isResumed && len(t.helpers) > 0 && t.helpers[len(t.helpers)-1].Role == f.role
	if f.kind == leftOutAsHelper && !isCounted {
		t.helpers = append(t.helpers, result.LeftOutHelper{Role: f.role, RunsBefore: t.runs()})
	}
	t.byKind[f.kind]++
}

// runs counts the JVMs that are runs, whether or not the options keep them.
func (t *jvmTally) runs() int { return t.byKind[kept] + t.byKind[notChosen] + t.byKind[outOfRange] }

// hasOwnJVM reports whether some JVM is not a helper.
func (t *jvmTally) hasOwnJVM() bool { return t.runs()+t.byKind[notARun] > 0 }

// result describes the file. openFates is what would become of its JVMs that have not ended yet.
func (in *inputFile) result(openFates []fate) result.Input {
	jvms := in.jvms
	jvms.helpers = append([]result.LeftOutHelper{}, jvms.helpers...)
	for _, f := range openFates {
		jvms.add(f)
	}
	counts := in.earlierParts.plus(in.part)
	counts.refinementLines -= in.helperRefinementLines
	if jvms.hasHelper && jvms.runs() == 0 {
		counts.refinementLines = 0 // A recording may call its JVM a helper only after the JVM's last line.
	}
	out := result.Input{
		Path: in.path, Name: in.name, Helpers: jvms.helpers, Err: in.err, IsHarnessOutput: in.clues.isHarnessOutput,
		Lines: counts.lines, RefinementLines: counts.refinementLines, UnrecognizedLines: counts.unrecognizedLines,
	}
	switch {
	case in.err != nil && in.part.lines > 0:
		out.Error = new(fmt.Sprintf("after line %d: %v", in.part.lines, in.err))
	case in.err != nil:
		out.Error = new(in.err.Error())
	case counts.refinementLines == 0 && !in.isBeingRead:
		out.Reason = in.clues.whyNoRefinementLines(counts, &jvms)
	}
	out.NoRun = whyNoRun(&out, &jvms)
	return out
}

// whyNoRun returns nil if the file has lines of a run that is kept.
func whyNoRun(in *result.Input, jvms *jvmTally) *result.Reason {
	switch {
	case jvms.byKind[kept] > 0:
		return nil
	case in.Error != nil:
		return &result.Reason{Code: result.ReasonUnreadable, Message: "it could not be read: " + *in.Error}
	case jvms.byKind[outOfRange] > 0:
		return &result.Reason{Code: result.ReasonOutOfRange, Message: "it has no refinement lines in the time range"}
	case jvms.byKind[notChosen] > 0:
		return &result.Reason{Code: result.ReasonNotChosen, Message: "it does not have the run that was asked for"}
	case in.Reason != nil:
		return in.Reason
	default:
		return &result.Reason{Code: result.ReasonNoNewLines, Message: "it has no lines besides those already read"}
	}
}

// clues are what a file shows of why it might have no refinement lines.
type clues struct {
	// head is the file's first bytes, if they are known.
	head []byte
	// collector is the name in the last line such as "Using G1", other than a helper's.
	collector        string
	isHarnessOutput  bool
	hasUnstartedFork bool

	textLines int
	looksLike fileKinds
}

// fileKinds is a set of the things that a file may be, other than a log from -Xlog.
type fileKinds uint8

const (
	jdk8Log fileKinds = 1 << iota
	openJ9Log
	threadDump
	applicationLog
)

// fileKindMarks has text that shows what kind of file a line is in.
var fileKindMarks = []struct {
	text string
	kind fileKinds
}{
	{"[GC pause (", jdk8Log},
	{"[GC (", jdk8Log},
	{"[Full GC ", jdk8Log},
	{"[GC concurrent-", jdk8Log},
	{"G1-Refine-", jdk8Log},
	{"<verbosegc", openJ9Log},
	{"Full thread dump ", threadDump},        // jstack, and jcmd's Thread.print
	{"java.lang.Thread.State: ", threadDump}, // the same
	{`"threadDump"`, threadDump},             // jcmd's Thread.dump_to_file, as JSON
	{`"Reference Handler"`, threadDump},      // the same, as text
}

// logLevel matches the level that a logging framework puts near the start of a line.
var logLevel = regexp.MustCompile(`\b(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|SEVERE)\b|\blevel"?[=:]`)

// These limits keep the search for clues from slowing down a long log with an application's output in it.
const (
	maxLinesForMarks  = 2000
	maxLinesForLevels = 50
	maxLevelColumn    = 120
)

// read takes a line that is not a JVM's.
func (c *clues) read(text []byte) {
	c.textLines++
	if c.textLines > maxLinesForMarks {
		return
	}
	for _, mark := range fileKindMarks {
		if bytes.Contains(text, []byte(mark.text)) {
			c.looksLike |= mark.kind
		}
	}
	needsLevel := c.textLines <= maxLinesForLevels && c.looksLike&applicationLog == 0 && !c.isHarnessOutput
	if needsLevel && logLevel.Match(text[:min(len(text), maxLevelColumn)]) {
		c.looksLike |= applicationLog
	}
}

// whyNoRefinementLines explains a file that has been read to its end.
func (c *clues) whyNoRefinementLines(counts lineCounts, jvms *jvmTally) *result.Reason {
	code := c.reasonCode(counts, jvms)
	return &result.Reason{Code: code, Message: c.explain(code, counts)}
}

func (c *clues) reasonCode(counts lineCounts, jvms *jvmTally) result.ReasonCode {
	// A JVM puts its warnings into any application's output, and a few such lines do not make that a GC log.
	isMostlyJVMLines := 2*counts.jvmLines > counts.lines
	isGCLog := counts.jvmLines > 0 && (jvms.hasOwnJVM() || isMostlyJVMLines)
	switch {
	case counts.lines == 0:
		return result.ReasonEmpty
	case counts.unrecognizedLines > 0:
		return result.ReasonUnknownFormat
	case c.collector != "" && c.collector != "G1", c.looksLike&openJ9Log != 0:
		return result.ReasonOtherCollector
	case c.looksLike&jdk8Log != 0 && c.collector == "":
		return result.ReasonJDK8
	case c.hasUnstartedFork && !jvms.hasOwnJVM():
		return result.ReasonForksFailed
	case jvms.hasHelper && !jvms.hasOwnJVM():
		return result.ReasonHelpersOnly
	case isGCLog, c.isHarnessOutput:
		return result.ReasonLevelTooLow
	default:
		return result.ReasonNotAGCLog
	}
}

// explain puts a reason into words. They follow the file's name and "no refinement lines: ".
func (c *clues) explain(code result.ReasonCode, counts lineCounts) string {
	switch code {
	case result.ReasonEmpty:
		return "the file is empty; up to JDK 25, -Xlog:gc+refine logs nothing at its default level, which is info"
	case result.ReasonUnknownFormat:
		return "its lines with the tag refine are all in a format that this version of g1refine does not know"
	case result.ReasonOtherCollector:
		return c.otherCollector() + "; only HotSpot's G1 has concurrent refinement (-XX:+UseG1GC)"
	case result.ReasonJDK8:
		return "this is a log of JDK 8 or older, which does not log refinement; g1refine needs JDK 9 or later"
	case result.ReasonForksFailed:
		return "JMH's forks could not be started, so no benchmark ran"
	case result.ReasonHelpersOnly:
		return "only helper JVMs, such as javac or a launcher, logged anything here"
	case result.ReasonLevelTooLow:
		if counts.jvmLines == 0 {
			return "this test's JVMs ran without GC logging"
		}
		return "the log level is too low; up to JDK 25, refinement is logged only at the levels debug and trace, " +
			"so -Xlog:gc* and -Xlog:gc+refine show none of it"
	default:
		return "this is not a GC log" + c.whatItIsInstead(counts)
	}
}

func (c *clues) otherCollector() string {
	switch c.collector {
	case "", "G1":
		return "this is a log of OpenJ9"
	case "The Z Garbage Collector":
		return "this JVM's collector is The Z Garbage Collector (ZGC), not G1"
	default:
		return "this JVM's collector is " + c.collector + ", not G1"
	}
}

func (c *clues) whatItIsInstead(counts lineCounts) string {
	const record = `"g1refine record --pid PID --for 60s -o gc.log"`
	switch {
	case bytes.HasPrefix(c.head, []byte("FLR\x00")):
		return " but a JDK Flight Recorder file, which g1refine does not read; to log a running JVM, use " + record
	case bytes.HasPrefix(c.head, []byte("JAVA PROFILE ")):
		return " but a heap dump; to log a running JVM, use " + record
	case c.looksLike&threadDump != 0:
		return " but a thread dump; to measure the refinement threads' CPU time and their work, use " + record
	case c.looksLike&applicationLog != 0, logLevel.Match(c.head), counts.jvmLines > 0:
		return ` but an application's own log; "jcmd PID VM.log list" shows where a JVM writes its GC log, ` +
			"and if it has none you can use " + record
	default:
		return ": none of its lines is one that a JVM writes for -Xlog"
	}
}
