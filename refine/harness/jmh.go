package harness

import (
	"bytes"
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/refine/result"
)

// jmhReader reads JMH's console output, which has a block like this for each benchmark case:
//
//	# Benchmark mode: Average time, time/op
//	# Benchmark: demo.Store.put
//	# Parameters: (size = 10)
//	# Fork: 1 of 1
//	# Warmup Iteration   1: 120.000 ns/op
//	Iteration   1: 100.000 ns/op
//	                 gc.count: 1.000 counts
//	Result "demo.Store.put":
//	  100.000 ns/op
//
// A table of all results follows the last block. JMH prints an iteration's title when it begins and its
// score when it ends, so the fork's log lines come between the two, and push the score to a later line.
type jmhReader struct {
	// isCertain reports that JMH has named itself or a fork. Any program might print "# Benchmark: ".
	isCertain bool

	// These come from the heading of the block being read.
	build     string
	benchmark string
	mode      *string
	params    map[string]string
	// measuredIterations is how many each fork is to run, or 0 if the heading does not say.
	measuredIterations int

	// fork is the fork that is running, or nil between two.
	fork *jmhFork
	// blockForks are the block's measured forks, and awaitsResult says that their common score comes next.
	blockForks   []*result.Test
	awaitsResult bool
	// isInCopy reports that JMH is repeating the last lines of a fork that failed.
	isInCopy bool

	// pendingForks are the measured forks that the next table is about. awaitsTable is the same as a set.
	pendingForks []*result.Test
	awaitsTable  map[*result.Test]bool
	// table is the table being read, or nil. scores are from the last table.
	table  *jmhTable
	scores []JMHScore

	faults []ForkFault
}

// ForkFault is something that went wrong with one of JMH's forks.
type ForkFault struct {
	Kind ForkFaultKind
	Test *result.Test
	// Message is JMH's own, without its angle brackets. It is "" if JMH gives no details.
	Message string
}

// ForkFaultKind says how far a fork got.
type ForkFaultKind uint8

// Kinds of fault.
const (
	// NoProcess means that JMH could not start the fork's process.
	NoProcess ForkFaultKind = iota
	// FailedToStart means that the process ended before the first iteration, as it does for a wrong option.
	FailedToStart
	// Failed means that the benchmark threw an exception, or that the JVM ended during it.
	Failed
	// ScoreMissing means that the fork succeeded, but that the score of some iteration could not be read.
	// JMH copies the fork's output in blocks of bytes, so it may print a score in the middle of a log line.
	ScoreMissing
)

// maxForks bounds the forks that are remembered, so that no input can use up the memory.
const maxForks = 50_000

func newJMHReader() *jmhReader { return &jmhReader{awaitsTable: map[*result.Test]bool{}} }

// TakeForkFaults returns the faults that have come to light since the last call.
func (h *Reader) TakeForkFaults() []ForkFault {
	if h.jmh == nil {
		return nil
	}
	faults := h.jmh.faults
	h.jmh.faults = nil
	return faults
}

func (j *jmhReader) context() Context {
	switch {
	case j.isInCopy:
		return Context{IsCopy: true}
	case j.fork != nil:
		isMeasured := j.fork.test.Measurement != nil && !j.fork.awaitsScore
		return Context{Test: j.fork.test, Build: j.build, MayHaveEnded: isMeasured}
	default:
		return Context{IsOutsideFork: j.isCertain}
	}
}

func (j *jmhReader) read(line []byte) Boundary {
	if j.table != nil {
		if j.readTableRow(string(line)) {
			return None
		}
		j.endTable()
	}
	switch {
	case j.isInCopy:
		if string(line) == "</stdout>" {
			j.isInCopy = false
			return NewJVM
		}
	case bytes.HasPrefix(line, []byte("#")) && !bytes.HasPrefix(line, []byte("# Warmup Iteration ")):
		return j.readHeading(string(line))
	case bytes.HasPrefix(line, []byte("<")):
		return j.readFailure(string(line))
	case bytes.HasPrefix(line, []byte("Benchmark ")) && bytes.HasSuffix(line, []byte("Units")):
		j.beginTable(string(line))
	case bytes.HasPrefix(line, []byte(`Result "`)):
		j.fork = nil
		j.awaitsResult = true
		return NewJVM
	case j.awaitsResult:
		j.readResult(string(line))
	case j.fork != nil:
		return j.fork.read(line)
	}
	return None
}

// jmhModes has the short name of each mode, as the table prints it, by the name in a block's heading.
var jmhModes = map[string]*string{
	"Throughput, ops/time":        new("thrpt"),
	"Average time, time/op":       new("avgt"),
	"Sampling time":               new("sample"),
	"Single shot invocation time": new("ss"),
}

// forkHeading matches "# Fork: 1 of 2", and "# Fork: N/A, test runs in the host VM" for the option -f 0.
var forkHeading = regexp.MustCompile(`^# (Warmup )?Fork: (\d{1,9})?`)

func (j *jmhReader) readHeading(line string) Boundary {
	if parts := forkHeading.FindStringSubmatch(line); parts != nil && j.benchmark != "" {
		j.beginFork(parts[2], parts[1] != "")
		return NewJVM
	}
	if strings.HasPrefix(line, "# JMH ") {
		j.isCertain = true
	}
	if strings.HasPrefix(line, "# Run complete") {
		j.beginBlock("")
		return NewJVM
	}
	name, value, _ := strings.Cut(line, ": ")
	switch name {
	case "# Benchmark":
		j.beginBlock(value)
		return NewJVM
	case "# Parameters":
		j.params = parseJMHParams(value)
	case "# Benchmark mode":
		j.mode = jmhModes[value]
	case "# Measurement":
		count, _, _ := strings.Cut(value, " ")
		j.measuredIterations, _ = strconv.Atoi(count) // It is 0 for "<none>".
	case "# VM version":
		j.build = debugBuildIn([]byte(value))
	}
	return None
}

func (j *jmhReader) beginBlock(benchmark string) {
	j.benchmark = benchmark
	j.params = map[string]string{}
	j.fork = nil
	j.blockForks = nil
	j.awaitsResult = false
}

// paramName matches the name of a parameter, which is a Java identifier. A value may contain ", " too.
var paramName = regexp.MustCompile(`(?:^|, )([\pL_$][\pL\d_$]*) = `)

// parseJMHParams reads a list such as "(kind = a, b, size = 8)".
func parseJMHParams(list string) map[string]string {
	list = strings.TrimSuffix(strings.TrimPrefix(list, "("), ")")
	params := map[string]string{}
	matches := paramName.FindAllStringSubmatchIndex(list, -1)
	for i, match := range matches {
		valueStart, valueEnd := match[1], len(list)
		if i+1 < len(matches) {
			valueEnd = matches[i+1][0]
		}
		name := list[match[2]:match[3]]
		params[name] = list[valueStart:valueEnd]
	}
	return params
}

func (j *jmhReader) beginFork(number string, isWarmup bool) {
	test := &result.Test{
		Harness: result.HarnessJMH, Name: j.benchmark, Params: j.params, Mode: j.mode, IsWarmupFork: isWarmup,
	}
	if n, err := strconv.Atoi(number); err == nil {
		test.Fork = &n
	}
	j.isCertain = true
	j.fork = &jmhFork{test: test, measuredIterations: j.measuredIterations, profile: map[string]*mean{}}
	j.awaitsResult = false
	if !isWarmup && len(j.pendingForks) < maxForks {
		j.blockForks = append(j.blockForks, test)
		j.pendingForks = append(j.pendingForks, test)
		j.awaitsTable[test] = true
	}
}

// readFailure reads the notices in angle brackets that JMH's Runner prints when a fork goes wrong.
func (j *jmhReader) readFailure(line string) Boundary {
	if strings.HasPrefix(line, "<stdout last=") {
		j.isInCopy = true
		return NewJVM
	}
	if j.fork == nil || j.fork.test.Status != nil {
		return None
	}
	fault := ForkFault{Kind: Failed, Test: j.fork.test, Message: strings.Trim(line, "<> ")}
	switch {
	case line == "<failure>": // The exception follows.
		fault.Message = ""
	case strings.HasPrefix(line, "<failed to invoke the VM"):
		fault.Kind = NoProcess
	case strings.HasPrefix(line, "<forked VM failed") && j.fork.phase == nil:
		fault.Kind = FailedToStart
	case !strings.HasPrefix(line, "<forked VM failed") && !strings.HasPrefix(line, "<failure: "):
		return None
	}
	j.fork.test.Status = new(result.StatusFailed)
	j.faults = append(j.faults, fault)
	return None
}

// readResult looks for the block's score below its "Result" line. The table repeats that score, but output
// that was interrupted has no table. Depending on the mode, the score is in one of these forms:
//
//	105.000 ±(99.9%) 3.000 ns/op [Average]
//	mean =    105.000 ±(99.9%) 3.000 ns/op
func (j *jmhReader) readResult(line string) {
	if strings.HasPrefix(line, "N = ") {
		return
	}
	j.awaitsResult = false
	line, _, _ = strings.Cut(strings.TrimPrefix(line, "mean ="), " [")
	if score, ok := parseJMHScore(strings.TrimSpace(line)); ok {
		setBenchmarkScore(j.blockForks, score)
	}
	for _, fork := range j.blockForks {
		if fork.Score == nil && fork.Status == nil && fork.Measurement != nil {
			j.faults = append(j.faults, ForkFault{Kind: ScoreMissing, Test: fork})
		}
	}
	j.blockForks = nil
}

// setBenchmarkScore gives the forks of one case JMH's score for all of them.
func setBenchmarkScore(forks []*result.Test, score result.Metric) {
	for _, fork := range forks {
		if fork.Unit != nil && *fork.Unit != score.Unit {
			continue
		}
		fork.BenchmarkScore = &score.Score
		fork.Unit = &score.Unit
		if len(forks) == 1 {
			fork.Score = cmp.Or(fork.Score, fork.BenchmarkScore)
		}
	}
}

// jmhFork reads the iterations of one fork.
type jmhFork struct {
	test *result.Test
	// measuredIterations is how many the fork is to run, or 0 if that is not known.
	measuredIterations int
	// phase is the test's warm-up or its measurement, or nil before the first iteration.
	phase *result.Phase
	// scores are those of the phase's iterations, and awaitsScore says that the last one's is still to come.
	scores      mean
	awaitsScore bool
	// profile has the measured iterations' results of -prof gc, by name.
	profile map[string]*mean
}

var iterationTitle = regexp.MustCompile(`^(# Warmup )?Iteration +(\d{1,9}): ?(.*)`)

func (f *jmhFork) read(line []byte) Boundary {
	switch {
	case bytes.Contains(line, []byte("Iteration ")):
		if parts := iterationTitle.FindSubmatch(line); parts != nil {
			number, _ := strconv.Atoi(string(parts[2])) // The pattern allows only digits.
			boundary := f.beginIteration(number, len(parts[1]) > 0)
			f.readScore(string(parts[3]))
			return boundary
		}
	case f.phase != nil && f.phase == f.test.Measurement && bytes.Contains(line, []byte("gc.")):
		f.readProfile(string(line))
	case f.awaitsScore:
		f.readScore(string(line))
	}
	return None
}

// beginIteration goes by the number in the title, because an earlier title may have been lost in a log line.
func (f *jmhFork) beginIteration(number int, isWarmup bool) Boundary {
	boundary := None
	phase := &f.test.Measurement
	if isWarmup {
		phase = &f.test.Warmup
	}
	if *phase == nil {
		*phase = &result.Phase{}
		f.scores = mean{}
		boundary = NewPhase
	}
	f.phase = *phase
	f.phase.Iterations = max(f.phase.Iterations+1, number)
	f.awaitsScore = true
	f.setScore()
	return boundary
}

func (f *jmhFork) readScore(text string) {
	score, ok := parseJMHScore(text)
	if !ok || !strings.Contains(score.Unit, "/") { // The unit of every mode is a ratio, such as ns/op.
		return
	}
	f.awaitsScore = false
	f.test.Unit = &score.Unit
	f.scores.add(score.Score)
	f.setScore()
}

// setScore makes the phase's score the mean of its iterations. If an iteration's score is missing, the
// phase has none, because the mean of the others would pass for the whole.
func (f *jmhFork) setScore() {
	expected := f.phase.Iterations
	if f.phase == f.test.Measurement {
		expected = max(expected, f.measuredIterations)
	}
	f.phase.Score = nil
	if f.scores.count == expected {
		f.phase.Score = new(f.scores.value())
	}
	if f.phase == f.test.Measurement {
		f.test.Score = f.phase.Score
	}
}

// readProfile sums counts and times over the iterations, and averages rates, as JMH does.
func (f *jmhFork) readProfile(line string) {
	label, text, _ := strings.Cut(line, ":")
	name, isKept := profileName(label)
	metric, isScore := parseJMHScore(strings.TrimSpace(text))
	if !isKept || !isScore {
		return
	}
	if f.profile[name] == nil {
		f.profile[name] = &mean{}
	}
	iterations := f.profile[name]
	iterations.add(metric.Score)
	metric.Score = iterations.value()
	if name == "gc.count" || name == "gc.time" {
		metric.Score = iterations.sum
	}
	setProfile(f.test, name, metric)
}

// JMHOutput collects JMH's forks and scores from all that a command prints. Output that is not JMH's
// gives none. The zero value is ready for use. It is not safe for concurrent use.
type JMHOutput struct {
	reader      Reader
	partialLine []byte
	forks       []*result.Test
}

// maxLineBytes is how much of a line [JMHOutput] reads. JMH's own lines are far shorter.
const maxLineBytes = 64 << 10

// Write takes the next bytes of the output, which may end in the middle of a line. It never fails.
func (o *JMHOutput) Write(p []byte) (int, error) {
	for line := range bytes.Lines(p) {
		room := maxLineBytes - len(o.partialLine)
		o.partialLine = append(o.partialLine, line[:min(len(line), room)]...)
		if bytes.HasSuffix(line, []byte("\n")) {
			o.ReadLine(o.partialLine)
			o.partialLine = o.partialLine[:0]
		}
	}
	return len(p), nil
}

// colourCode matches the escape sequences with which sbt, Maven and Gradle colour their prefixes.
var colourCode = regexp.MustCompile("\x1b\\[[0-9;]*[A-Za-z]")

// ReadLine takes the next whole line of the output, for callers that split it themselves.
func (o *JMHOutput) ReadLine(line []byte) {
	if bytes.IndexByte(line, '\x1b') >= 0 {
		line = colourCode.ReplaceAll(line, nil)
	}
	forkBefore := o.runningFork()
	o.reader.Read(line)
	if fork := o.runningFork(); fork != nil && fork != forkBefore && len(o.forks) < maxForks {
		o.forks = append(o.forks, fork)
	}
	for _, fault := range o.reader.TakeForkFaults() {
		last := len(o.forks) - 1
		if fault.Kind == NoProcess && last >= 0 && o.forks[last] == fault.Test {
			o.forks = o.forks[:last]
		}
	}
}

func (o *JMHOutput) runningFork() *result.Test {
	if o.reader.jmh == nil || o.reader.jmh.fork == nil {
		return nil
	}
	return o.reader.jmh.fork.test
}

// Forks returns the forks that JMH has started so far, in order, warm-up forks included. JMH runs one fork
// at a time, so they pair up with the JVMs for which [IsJMHFork] holds. Later output adds their scores.
func (o *JMHOutput) Forks() []*result.Test { return o.forks }

// Scores returns the primary results in the last table that JMH printed.
func (o *JMHOutput) Scores() []JMHScore {
	if o.reader.jmh == nil {
		return nil
	}
	return o.reader.jmh.scores
}
