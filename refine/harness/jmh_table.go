package harness

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/result"
)

// JMHScore is a primary result from the table that JMH prints at its end.
type JMHScore struct {
	// Benchmark is the name as the table shortens it.
	Benchmark string
	// Mode is "thrpt", "avgt", "sample" or "ss".
	Mode  string
	Score float64
	Unit  string
}

// LowerIsBetter reports whether the score is a time for each operation, rather than a throughput.
func (s JMHScore) LowerIsBetter() bool { return s.Mode != "thrpt" }

// jmhTable matches the rows of JMH's table to the forks that they are about. The table has a column for
// each parameter of any benchmark. A secondary result, such as a profiler's, has a colon in its name:
//
//	Benchmark              (size)   Mode  Cnt      Score      Error   Units
//	Stores.store           100000  thrpt    4  13444.460 ± 9003.605  ops/ms
//	Stores.store:gc.count  100000  thrpt    4     40.000             counts
//	Alloc.alloc               N/A   avgt    4     21.491 ±   11.281   ns/op
type jmhTable struct {
	// forksByParams has the forks by the text that their row has in the parameters' columns.
	forksByParams map[string][]*result.Test
}

// jmhRow is a row of the table.
type jmhRow struct {
	benchmark string
	// secondary is the name of a secondary result, or "" for the primary one.
	secondary string
	// params is the text in the parameters' columns, with single spaces.
	params string
	mode   string
	result.Metric
}

func (j *jmhReader) beginTable(heading string) {
	var paramNames []string
	for column := range strings.FieldsSeq(heading) {
		if strings.HasPrefix(column, "(") {
			paramNames = append(paramNames, strings.Trim(column, "()"))
		}
	}
	j.scores = nil
	j.table = &jmhTable{forksByParams: map[string][]*result.Test{}}
	for _, fork := range j.pendingForks {
		params := paramColumns(fork, paramNames)
		j.table.forksByParams[params] = append(j.table.forksByParams[params], fork)
	}
}

// paramColumns returns the text that the fork's row has in the columns of these parameters.
func paramColumns(fork *result.Test, names []string) string {
	var words []string
	for _, name := range names {
		value, has := fork.Params[name]
		if !has {
			value = "N/A"
		}
		words = append(words, strings.Fields(value)...)
	}
	return strings.Join(words, " ")
}

// endTable forgets the table's forks, so that the table of a later invocation of JMH cannot change them.
func (j *jmhReader) endTable() {
	j.table = nil
	j.pendingForks = nil
	clear(j.awaitsTable)
}

// readTableRow reports whether line is a row of the table, and if so adds its result to its forks.
func (j *jmhReader) readTableRow(line string) bool {
	row, scoreText, isRow := splitJMHRow(line)
	if !isRow {
		return false
	}
	metric, hasScore := parseJMHScore(scoreText)
	if !hasScore { // A profiler's result may be NaN.
		return true
	}
	row.Metric = metric
	forks := j.table.forksOf(row)
	if row.secondary == "" {
		score := JMHScore{Benchmark: row.benchmark, Mode: row.mode, Score: row.Score, Unit: row.Unit}
		j.scores = append(j.scores, score)
		setBenchmarkScore(forks, row.Metric)
		for _, fork := range forks {
			fork.Mode = &row.mode
		}
		return true
	}
	// The table's result is for all forks together, so it is a fork's own only if there is no other.
	if name, isKept := profileName(row.secondary); isKept && len(forks) == 1 {
		if _, has := forks[0].Profile[name]; !has {
			setProfile(forks[0], name, row.Metric)
		}
	}
	return true
}

// splitJMHRow takes "name params... mode [count] score [± error] unit", and returns the part from the
// score on as text.
func splitJMHRow(line string) (row jmhRow, scoreText string, isRow bool) {
	cells := strings.Fields(line)
	// The mode is looked for from the end, because a parameter's value may be a mode's name too.
	modeAt := len(cells) - 1
	for modeAt >= 0 && !slices.Contains([]string{"thrpt", "avgt", "sample", "ss"}, cells[modeAt]) {
		modeAt--
	}
	if modeAt < 1 {
		return jmhRow{}, "", false
	}
	row.benchmark, row.secondary, _ = strings.Cut(cells[0], ":")
	row.params = strings.Join(cells[1:modeAt], " ")
	row.mode = cells[modeAt]
	figures := cells[modeAt+1:]
	// The count is a whole number, unlike the score. JMH leaves it out after a single iteration.
	if hasCount := len(figures) > 2 && !strings.ContainsAny(figures[0], ".,≈?"); hasCount {
		figures = figures[1:]
	}
	return row, strings.Join(figures, " "), true
}

func (t *jmhTable) forksOf(row jmhRow) []*result.Test {
	var forks []*result.Test
	for _, fork := range t.forksByParams[row.params] {
		hasMode := fork.Mode == nil || *fork.Mode == row.mode
		if hasMode && isShortNameOf(row.benchmark, fork.Name) {
			forks = append(forks, fork)
		}
	}
	return forks
}

// isShortNameOf reports whether JMH's table may show the benchmark full as short. It drops the packages
// that all benchmarks share and cuts the others to their initials, as in "b.Alloc.small" for
// "org.openjdk.bench.Alloc.small".
func isShortNameOf(short, full string) bool {
	for short != "" {
		shortDot := strings.LastIndexByte(short, '.')
		fullDot := strings.LastIndexByte(full, '.')
		shortPart, fullPart := short[shortDot+1:], full[fullDot+1:]
		isInitial := len(shortPart) == 1 && strings.HasPrefix(fullPart, shortPart)
		if shortPart != fullPart && !isInitial {
			return false
		}
		short = short[:max(0, shortDot)]
		full = full[:max(0, fullDot)]
	}
	return true
}

var (
	// scoreWithUnit matches a score, perhaps its error, and its unit. JMH prints a tiny score as "≈ 10⁻⁴",
	// and a console that is not UTF-8 shows "?" for "≈" and "±".
	scoreWithUnit = regexp.MustCompile(
		`^(?:[≈?] )?(-?\d+(?:[.,]\d+)?|10⁻[⁰¹²³⁴⁵⁶⁷⁸⁹]+)(?: +\S+? *\S*\d)? +(\pL\S*)$`)
	// toGoNumber rewrites a decimal comma and a power of ten as strconv expects them.
	toGoNumber = strings.NewReplacer(",", ".", "10⁻", "1e-",
		"⁰", "0", "¹", "1", "²", "2", "³", "3", "⁴", "4",
		"⁵", "5", "⁶", "6", "⁷", "7", "⁸", "8", "⁹", "9")
	// keptProfile matches the results of -prof gc that a test keeps. Older versions of JMH put a middle dot
	// before the name, in whichever encoding the console has.
	keptProfile = regexp.MustCompile(`^[^\w\s]*(gc\.(?:alloc\.rate|alloc\.rate\.norm|count|time))$`)
)

// maxScore is far above any real score, and keeps a sum of scores finite.
const maxScore = 1e18

// parseJMHScore reads text such as "21.491 ± 11.281 ns/op".
func parseJMHScore(text string) (result.Metric, bool) {
	parts := scoreWithUnit.FindStringSubmatch(text)
	if parts == nil {
		return result.Metric{}, false
	}
	score, err := strconv.ParseFloat(toGoNumber.Replace(parts[1]), 64)
	if err != nil || math.Abs(score) >= maxScore {
		return result.Metric{}, false
	}
	return result.Metric{Score: score, Unit: parts[2]}, true
}

// profileName returns the name under which [result.Test.Profile] keeps the result with this label, if any.
func profileName(label string) (name string, isKept bool) {
	parts := keptProfile.FindStringSubmatch(label)
	if parts == nil {
		return "", false
	}
	return parts[1], true
}

func setProfile(test *result.Test, name string, metric result.Metric) {
	if test.Profile == nil {
		test.Profile = map[string]result.Metric{}
	}
	test.Profile[name] = metric
}

// mean is the mean of the results of some iterations.
type mean struct {
	sum   float64
	count int
}

func (m *mean) add(value float64) {
	m.sum += value
	m.count++
}

// value rounds to six decimals, which is three more than JMH prints, to hide the noise of binary fractions.
// A mean of tiny scores, which JMH prints as powers of ten, keeps as many decimals as those need.
func (m *mean) value() float64 {
	mean := m.sum / float64(m.count)
	if math.Abs(mean) < 0.001 {
		return calc.Round(mean, 15)
	}
	return calc.Round(mean, 6)
}
