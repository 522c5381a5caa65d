// Package measure defines the figures by which runs are set against each other, and says which runs are of one test.
//
// Packages compare, gate and rank all read their figures through it, so that a figure has one name, one unit and one
// formula in every command.
package measure

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// Measure is one figure of a run.
type Measure struct {
	// ID is the figure's name in JSON, and Name its name in tables and sentences.
	ID, Name string
	Unit     string
	Worse    Direction
	// Slack is a change that is too small to matter, however large it is in proportion.
	Slack float64
	// IsTotal means that the figure grows with the length of a run.
	IsTotal bool
	// Of returns the figure, or nil if the run's log does not give it.
	Of func(*result.Run) *float64
	// Method, if not nil, says how a run's figure was measured. Only figures of one method can be compared.
	Method func(*result.Run) string
}

// Direction says which way a figure gets worse.
type Direction int

// Sign returns the sign of a change for the worse, so that a change multiplied by it is positive if it is bad.
func (d Direction) Sign() float64 { return float64(d) }

// These are the directions. A neutral figure only explains others.
const (
	LessIsWorse Direction = -1
	Neutral     Direction = 0
	MoreIsWorse Direction = 1
)

// These are the units that are not simply written after their number. They appear in JSON as they are here.
const (
	// UnitShare is a part of a whole, from 0 to 1.
	UnitShare = "share"
	UnitRatio = "ratio"
	// UnitCPUs is CPU time divided by elapsed time.
	UnitCPUs = "CPUs"
	// UnitThreads is threads' elapsed time divided by the run's. People see it as CPUs too.
	UnitThreads = "threads"
)

// Number writes a value without its unit, except that a share gets its percent sign. It keeps three significant
// digits, so that a reader who divides two such numbers gets the change that is printed beside them.
func Number(value float64, unit string) string {
	if unit == UnitShare {
		return Number(100*value, "") + "%"
	}
	if value >= 100 || value <= -100 {
		return units.Count(value)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 3, 64), 64) // FormatFloat's output always parses.
	return humanize.Commaf(rounded)
}

// UnitName returns the word that follows a [Number], or "" if none does.
func UnitName(unit string) string {
	switch unit {
	case UnitShare, UnitRatio:
		return ""
	case UnitThreads:
		return UnitCPUs
	default:
		return unit
	}
}

// Amount writes a value with its unit.
func Amount(value float64, unit string) string {
	return strings.TrimSpace(Number(value, unit) + " " + UnitName(unit))
}

// Text writes a value of this figure with its unit.
func (m *Measure) Text(value float64) string { return Amount(value, m.Unit) }

// Sample is a figure's values in some runs.
type Sample struct {
	// Values are sorted. A run that lacks the figure has none.
	Values []float64
	// Methods lists the ways in which the values were measured, each once, sorted.
	Methods []string
}

// Sample returns the figure's values in the runs.
func (m *Measure) Sample(runs []*result.Run) Sample {
	var s Sample
	for _, run := range runs {
		value := m.Of(run)
		if value == nil {
			continue
		}
		s.Values = append(s.Values, *value)
		if m.Method != nil {
			s.AddMethod(m.Method(run))
		}
	}
	slices.Sort(s.Values)
	return s
}

// AddMethod notes a way in which a value was measured.
func (s *Sample) AddMethod(method string) {
	if i, isKnown := slices.BinarySearch(s.Methods, method); !isKnown {
		s.Methods = slices.Insert(s.Methods, i, method)
	}
}

// IsEmpty reports whether no run had the figure.
func (s Sample) IsEmpty() bool { return len(s.Values) == 0 }

// Median returns the median of a sample that is not empty.
func (s Sample) Median() float64 { return Median(s.Values) }

// Median returns the median of values that are sorted. There must be at least one.
func Median(sorted []float64) float64 { return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2 }

// MethodsText lists the sample's methods for a sentence, as in "logged or estimated".
func (s Sample) MethodsText() string { return strings.Join(s.Methods, " or ") }

// TestNames gives the runs of several results the names by which their tests are matched.
//
// A benchmark that ran in several JMH modes is a test for each mode. But the first releases saved no modes, so if any
// run of a benchmark lacks its mode, all modes of that benchmark are taken together.
type TestNames struct {
	modesOfLabel map[string][]string
}

// NewTestNames returns the names for all the runs that are to be matched with each other.
func NewTestNames(lists ...[]*result.Run) TestNames {
	modes := map[string][]string{}
	for _, runs := range lists {
		for _, run := range runs {
			if key, hasTest := run.CaseKey(); hasTest && !slices.Contains(modes[key.Label], key.Mode) {
				modes[key.Label] = append(modes[key.Label], key.Mode)
			}
		}
	}
	return TestNames{modesOfLabel: modes}
}

// Of returns the name of a run's test, with its parameters, or "" for a run that belongs to no test.
func (n TestNames) Of(run *result.Run) string {
	key, hasTest := run.CaseKey()
	if !hasTest {
		return ""
	}
	name := key.Label
	if modes := n.modesOfLabel[key.Label]; len(modes) > 1 && !slices.Contains(modes, "") {
		name += " (" + key.Mode + ")"
	}
	if key.Helper != result.NoHelper {
		name += " (" + string(key.Helper) + ")"
	}
	return name
}
