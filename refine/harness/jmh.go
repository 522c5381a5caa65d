package harness

import (
	"bytes"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/result"
)

// jmhReader reads JMH's console output. The JVM's lines break into it, so that
// an iteration's score may come many lines after its title.
type jmhReader struct {
	build     string
	benchmark string
	mode      *string
	params    map[string]string
	fork      *result.Test
	forks     []*result.Test // since the last summary table

	phase      *result.Phase
	wantsScore bool
	scores     mean
	profile    map[string]*mean

	tableParams []string
	inTable     bool
	table       []JMHScore
}

type mean struct{ sum, count float64 }

func (m *mean) add(v float64) float64 {
	m.sum += v
	m.count++
	return num.Round(m.sum/m.count, 6)
}

var (
	jmhFork      = regexp.MustCompile(`^# (Warmup )?Fork: (\d{1,9})?`)
	jmhIteration = regexp.MustCompile(`^(# Warmup )?Iteration +\d+: ?(.*)`)
	jmhParam     = regexp.MustCompile(`(?:^|, )([\pL_$][\pL\d_$]*) = `)
	// A score, then perhaps an error, then a unit.
	jmhScore = regexp.MustCompile(`^(?:[≈?] )?(-?\d+(?:[.,]\d+)?|10⁻[⁰¹²³⁴⁵⁶⁷⁸⁹]+)(?: +\S+? *\S*\d)? +(\pL\S*)$`)
	// Older versions put a middle dot first, in whichever encoding the console has.
	jmhProfile = regexp.MustCompile(`^[^\w\s]*(gc\.(?:alloc\.rate|alloc\.rate\.norm|count|time))(?::\s+(.*))?$`)
)

// maxForks bounds the forks that wait for their summary table.
const maxForks = 50_000

func (j *jmhReader) read(line []byte) Boundary {
	isHeading := bytes.HasPrefix(line, []byte("#"))
	j.inTable = j.inTable && len(line) > 0 && !isHeading
	switch {
	case j.inTable:
		j.readTableRow(strings.Fields(string(line)))
	case isHeading && !bytes.HasPrefix(line, []byte("# Warmup Iteration ")):
		return j.readHeading(string(line))
	case bytes.HasPrefix(line, []byte("Benchmark ")) && bytes.HasSuffix(line, []byte("Units")):
		j.beginTable(strings.Fields(string(line)))
	case j.fork == nil:
	case bytes.Contains(line, []byte("Iteration ")):
		if parts := jmhIteration.FindSubmatch(line); parts != nil {
			boundary := j.beginIteration(len(parts[1]) > 0)
			j.readScore(string(parts[2]))
			return boundary
		}
	case j.wantsScore:
		j.readScore(string(line))
	case j.phase != nil && j.phase == j.fork.Measurement && bytes.Contains(line, []byte("gc.")):
		j.readProfile(string(line))
	}
	return None
}

func (j *jmhReader) readHeading(line string) Boundary {
	if name, ok := strings.CutPrefix(line, "# Benchmark: "); ok {
		j.benchmark, j.params, j.fork = name, map[string]string{}, nil
		return NewJVM
	}
	if parts := jmhFork.FindStringSubmatch(line); parts != nil && j.benchmark != "" {
		j.beginFork(parts[2], parts[1] != "")
		return NewJVM
	}
	if list, ok := strings.CutPrefix(line, "# Parameters: ("); ok {
		j.params = parseJMHParams(strings.TrimSuffix(list, ")"))
	} else if label, ok := strings.CutPrefix(line, "# Benchmark mode: "); ok {
		j.mode = num.TextOrNil(jmhModes[label])
	} else if strings.HasPrefix(line, "# VM version:") {
		j.build = buildOf([]byte(line))
	}
	return None
}

// jmhModes has the short name of each mode, as the summary table prints it, by the long one.
var jmhModes = map[string]string{
	"Throughput, ops/time": "thrpt", "Average time, time/op": "avgt", "Sampling time": "sample", "Single shot invocation time": "ss",
}

func parseJMHParams(list string) map[string]string {
	params := map[string]string{}
	names := jmhParam.FindAllStringSubmatchIndex(list, -1)
	for i, at := range names {
		end := len(list)
		if i+1 < len(names) {
			end = names[i+1][0]
		}
		params[list[at[2]:at[3]]] = list[at[1]:end]
	}
	return params
}

func (j *jmhReader) beginFork(number string, isWarmup bool) {
	j.fork = &result.Test{Harness: "jmh", Name: j.benchmark, Params: j.params, Mode: j.mode, IsWarmupFork: isWarmup}
	if n, err := strconv.Atoi(number); err == nil {
		j.fork.Fork = &n
	}
	if len(j.forks) < maxForks {
		j.forks = append(j.forks, j.fork)
	}
	j.phase, j.wantsScore, j.profile = nil, false, map[string]*mean{}
}

func (j *jmhReader) beginIteration(isWarmup bool) (boundary Boundary) {
	phase := &j.fork.Measurement
	if isWarmup {
		phase = &j.fork.Warmup
	}
	if *phase == nil {
		*phase, j.scores = &result.Phase{}, mean{}
		boundary = NewPhase
	}
	j.phase, j.wantsScore = *phase, true
	j.phase.Iterations++
	return boundary
}

func (j *jmhReader) readScore(text string) {
	metric, ok := parseJMHScore(text)
	if !ok || !strings.Contains(metric.Unit, "/") { // every mode's unit is a ratio
		return
	}
	j.wantsScore, j.fork.Unit = false, &metric.Unit
	j.phase.Score = new(j.scores.add(metric.Score))
	if j.phase == j.fork.Measurement {
		j.fork.Score = j.phase.Score
	}
}

// readProfile sums counts and times over the iterations, and averages rates, as JMH does.
func (j *jmhReader) readProfile(line string) {
	parts := jmhProfile.FindStringSubmatch(line)
	if parts == nil {
		return
	}
	metric, ok := parseJMHScore(parts[2])
	if !ok {
		return
	}
	name := parts[1]
	if j.profile[name] == nil {
		j.profile[name] = &mean{}
	}
	metric.Score = j.profile[name].add(metric.Score)
	if name == "gc.count" || name == "gc.time" {
		metric.Score = j.profile[name].sum
	}
	setProfile(j.fork, name, metric)
}

func setProfile(t *result.Test, name string, metric result.Metric) {
	if t.Profile == nil {
		t.Profile = map[string]result.Metric{}
	}
	t.Profile[name] = metric
}

func parseJMHScore(text string) (result.Metric, bool) {
	parts := jmhScore.FindStringSubmatch(text)
	if parts == nil {
		return result.Metric{}, false
	}
	number := strings.NewReplacer(",", ".", "10⁻", "1e-", "⁰", "0", "¹", "1", "²", "2", "³", "3", "⁴", "4",
		"⁵", "5", "⁶", "6", "⁷", "7", "⁸", "8", "⁹", "9").Replace(parts[1])
	score, err := strconv.ParseFloat(number, 64)
	return result.Metric{Score: score, Unit: parts[2]}, err == nil && math.Abs(score) < 1e18
}
