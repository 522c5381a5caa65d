package diagnose

import (
	"cmp"
	"slices"
	"time"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// This file applies the rules of rules.go to a run, and places each finding in time.

// rule is one thing that can explain a part of the cost, or be wrong with a JVM's set-up.
type rule struct {
	id string
	// chart is the kind of chart that shows it best, or "".
	chart string
	// parts are those that it explains. Its finding is a warning where one of them is over its
	// threshold, and otherwise only info.
	parts []periods.Part
	// statesCost marks a rule that states a part of the cost itself. One such rule holds wherever a part
	// is over its threshold. Their findings come first, and can be critical.
	statesCost bool
	// isAlwaysCritical marks a fault that is critical whatever cards cost.
	isAlwaysCritical bool

	// needs returns the evidence that the rule lacks in a run. It may be nil.
	needs func(*analysis) lack
	// holdsIn judges one segment. It is nil for a rule about the JVM's set-up, which has holds instead.
	holdsIn func(*analysis, *periods.Totals) bool
	holds   func(*analysis) bool
	// explainsMost, if set, must also be true of a segment for the finding to be a warning there.
	explainsMost func(*periods.Totals) bool
	// amount, if set, returns how much of the finding a piece of the run has. It is used to find a burst.
	amount func(*periods.Totals) float64
	// causes, if set, returns the candidate causes in the time that the finding covers.
	causes func(*analysis, *periods.Totals) []cause
	// place, if set, returns the line of the log to look at. By default that is where the finding begins.
	place func(*analysis, *periods.Totals) record.Place
	// repair, if set, is the id of the step that puts a faulty set-up right.
	repair string

	words *ruleWords
}

// cause is something measured that accounts for a share of a finding's cost.
type cause struct {
	id    string
	share float64
}

const (
	// minCauseShare is the least share for which a cause is named.
	minCauseShare = 0.1
	// leadingShare is the least share for which the plan acts on a cause.
	leadingShare = 0.25
	// criticalWeight is the multiple of its threshold from which a part of the cost is critical.
	criticalWeight = 4
)

// finding is a rule that holds in a run.
type finding struct {
	rule     *rule
	severity result.Severity
	// scope is the time that the finding is reported for: where it is a warning or, failing that, where it holds.
	scope
	// segments lists every segment in which the rule holds.
	segments []*periods.Totals
	// weight is that of the costliest part that it states, or 0.
	weight float64
	// causes are sorted by their share, the largest first.
	causes []cause
	// burst is set if most of the finding came in a small part of its scope.
	burst *timeSpan
}

// applyRules returns the findings, the most severe first, and the rules that lack their evidence.
func (a *analysis) applyRules() (findings []*finding, skipped []skippedRule) {
	for _, r := range rules {
		missing := lackIf(a.run.Interleaved, lacksOrder)
		if missing == lacksNothing && r.needs != nil {
			missing = r.needs(a)
		}
		if missing != lacksNothing {
			skipped = append(skipped, skippedRule{r, missing})
		} else if f := a.apply(r); f != nil {
			findings = append(findings, f)
		}
	}
	slices.SortStableFunc(findings, func(f, g *finding) int {
		return cmp.Or(g.severity.Compare(f.severity), cmp.Compare(g.weight, f.weight))
	})
	return findings, skipped
}

// apply returns a rule's finding, or nil if the rule does not hold.
func (a *analysis) apply(r *rule) *finding {
	f := &finding{rule: r, severity: result.SeverityInfo}
	if r.holdsIn != nil {
		f.segments = filter(a.Segments, func(t *periods.Totals) bool { return r.holdsIn(a, t) })
		if f.segments == nil {
			return nil
		}
	} else {
		if !r.holds(a) {
			return nil
		}
		f.segments = a.Segments
	}

	costly := filter(f.segments, func(t *periods.Totals) bool {
		return a.isOver(t, r.parts...) && (r.explainsMost == nil || r.explainsMost(t))
	})
	if costly != nil {
		f.severity = result.SeverityWarning
	}
	var stated []periods.Part
	if r.statesCost {
		stated = r.parts
	}
	for _, part := range stated {
		if a.isEverOver(part) {
			f.weight = max(f.weight, a.scale.Weight(periods.Sum(costly...), part))
		}
	}
	if f.weight >= criticalWeight || r.isAlwaysCritical {
		f.severity = result.SeverityCritical
	}

	switch {
	case r.holdsIn == nil:
		f.scope = a.wholeScope()
	case costly != nil:
		f.scope = a.scopeOf(costly, stated...)
	default:
		f.scope = a.scopeOf(f.segments, stated...)
	}
	if r.amount != nil && a.hasClock() {
		f.burst = a.findBurst(&f.scope, r.amount)
	}
	if r.causes != nil {
		f.causes = filter(r.causes(a, f.totals), func(c cause) bool { return c.share >= minCauseShare })
		slices.SortStableFunc(f.causes, func(c, d cause) int { return cmp.Compare(d.share, c.share) })
	}
	return f
}

// filter returns the items for which keep is true, or nil if there are none.
func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// findingsResult turns findings into results. steps must be the results of plan, in the same order.
func (a *analysis) findingsResult(findings []*finding, plan []*step, steps []result.Step) []result.Finding {
	list := make([]result.Finding, len(findings))
	for i, f := range findings {
		out := &list[i]
		*out = result.Finding{ID: f.rule.id, Severity: f.severity, Chart: f.rule.chart, Remedies: []result.Remedy{}}
		a.describeFinding(f, out)
		out.FromS, out.ToS = a.timeToLookAt(f)

		place := cmp.Or(f.totals.Place, a.FirstPlace)
		if f.rule.place != nil {
			place = cmp.Or(f.rule.place(a, f.totals), place)
		}
		out.Path, out.Line = place.Path, place.Line

		for j, s := range steps {
			if slices.Contains(plan[j].answers, f) {
				out.Remedies = append(out.Remedies, result.Remedy{Text: s.Text, Flags: s.Flags, Price: s.Price})
			}
		}
	}
	return list
}

// timeToLookAt returns the bounds of a finding on the run's clock, or nils if the log has no clock.
func (a *analysis) timeToLookAt(f *finding) (fromS, toS *float64) {
	span := f.longestEpisode
	switch {
	case !a.hasClock():
		return nil, nil
	case f.rule == threadCreationFailed:
		span = a.spanOf(a.ThreadFailures.From, a.ThreadFailures.To)
	case f.burst != nil:
		span = *f.burst
	}
	return new(span.fromS), new(span.toS)
}

// timeSpan is a span of time on the clock of [result.Run.StartS].
type timeSpan struct{ fromS, toS float64 }

func (s timeSpan) seconds() float64 { return s.toS - s.fromS }

// spanOf converts two times of the records. The log must have a clock.
func (a *analysis) spanOf(from, to time.Duration) timeSpan {
	return timeSpan{max(calc.RoundSeconds(from.Seconds()), *a.run.StartS), calc.RoundSeconds(to.Seconds())}
}

// scope is the time that a sentence's figures cover.
//
// The verdict, the findings and the table of periods all take their figures from scopes. So the same
// time always has the same figures, and a scope of the whole run has those of the run's own cost.
type scope struct {
	// covered lists its segments, in order.
	covered []*periods.Totals
	// totals is their sum. It includes start-up where that is shown as part of the first period.
	totals *periods.Totals
	cost   result.Cost
	// isWholeRun says that it has start-up and every segment. isAllButStartup says that it lacks only start-up.
	isWholeRun, isAllButStartup bool
	// episodes counts its unbroken spans of time. The spans are zero if the log has no clock.
	episodes       int
	longestEpisode timeSpan
	// extent runs from the start of its first episode to the end of its last.
	extent timeSpan
}

// wholeScope returns the scope of the whole run, start-up included.
func (a *analysis) wholeScope() scope {
	s := scope{
		covered: a.Segments, totals: periods.Sum(a.Startup, a.Steady), cost: a.run.Cost, isWholeRun: true, episodes: 1,
	}
	if a.hasClock() {
		s.extent = timeSpan{*a.run.StartS, *a.run.EndS}
		s.longestEpisode = s.extent
	}
	return s
}

// scopeOf returns the scope of some segments, of which there must be at least one. stated lists the parts of
// the cost that the sentence is about.
func (a *analysis) scopeOf(segments []*periods.Totals, stated ...periods.Part) scope {
	s := scope{covered: segments, totals: periods.Sum(segments...)}
	hasAll := len(segments) == len(a.Segments)
	followsStartup := segments[0] == a.Segments[0] && !a.isStartupApart
	hasStartup := followsStartup && !a.wouldStartupMislead(s.totals, stated...)
	if hasStartup && hasAll {
		return a.wholeScope()
	}
	if hasStartup {
		s.totals = periods.Sum(a.Startup, s.totals)
	}
	s.cost = a.scale.Cost(s.totals)
	s.isAllButStartup = hasAll
	if !a.hasClock() {
		return s
	}

	var episode timeSpan
	for i, segment := range segments {
		index := slices.Index(a.Segments, segment)
		span := a.spanOf(segment.From, segment.To)
		if index == 0 && hasStartup {
			span.fromS = *a.run.StartS
		}
		if index == len(a.Segments)-1 {
			span.toS = *a.run.EndS
		}
		if i == 0 {
			s.extent.fromS = span.fromS
		}
		continuesEpisode := i > 0 && segments[i-1] == a.Segments[index-1]
		if !continuesEpisode {
			s.episodes++
			episode.fromS = span.fromS
		}
		episode.toS = span.toS
		if episode.seconds() >= s.longestEpisode.seconds() {
			s.longestEpisode = episode
		}
	}
	s.extent.toS = episode.toS
	return s
}

// wouldStartupMislead reports whether adding start-up to the totals that follow it would change which
// parts of the cost look over their thresholds, or would make one of the stated parts look half as large again.
func (a *analysis) wouldStartupMislead(after *periods.Totals, stated ...periods.Part) bool {
	const maxInflation = 1.5
	sum := periods.Sum(a.Startup, after)
	with, without := a.scale.Levels(sum), a.scale.Levels(after)
	for part := range periods.Parts {
		if (with[part] == periods.OverThreshold) != (without[part] == periods.OverThreshold) {
			return true
		}
	}
	return slices.ContainsFunc(stated, func(part periods.Part) bool {
		return a.scale.Weight(sum, part) > maxInflation*a.scale.Weight(after, part)
	})
}

// A burst has burstShare of a finding's amount, in less than maxBurstTime of the time that the finding covers.
const burstShare, maxBurstTime = 0.8, 1.0 / 3

// findBurst returns the shortest span of time that is a burst, or nil if there is none.
func (a *analysis) findBurst(s *scope, amount func(*periods.Totals) float64) *timeSpan {
	// before[i] is the amount in the scope's pieces that come before piece i.
	before := make([]float64, len(a.Pieces)+1)
	for i, piece := range a.Pieces {
		before[i+1] = before[i]
		if slices.ContainsFunc(s.covered, func(segment *periods.Totals) bool { return contains(segment, piece) }) {
			before[i+1] += amount(piece)
		}
	}
	needed := burstShare * amount(s.totals)
	if needed <= 0 {
		return nil
	}
	// Slide a window over the pieces, and shrink it from the left for as long as it has enough.
	var burst *timeSpan
	limit := maxBurstTime * s.totals.Seconds
	first := 0
	for last := range a.Pieces {
		for ; before[last+1]-before[first] >= needed; first++ {
			if span := a.spanOf(a.Pieces[first].From, a.Pieces[last].To); span.seconds() < limit {
				burst = &span
				limit = span.seconds()
			}
		}
	}
	return burst
}

// contains reports whether the time of inner lies within that of outer.
func contains(outer, inner *periods.Totals) bool {
	return outer.From <= inner.From && inner.To <= outer.To
}
