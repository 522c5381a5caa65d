package rules

import (
	"fmt"
	"time"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/position"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

const (
	maxTrendBuckets = 2048
	firstTrendStep  = 250 * time.Millisecond
	minTrendPoints  = 4
	minTrendPointMs = 2 // less work than this gives no rate worth comparing

	dropRatio = 0.6
	// A point belongs to a drop up to here, so that noise about dropRatio does not end it.
	dropPointRatio = 0.75
	maxDropMisses  = 2
	dropShareOfRun = 0.2
)

var rateDrop = &Rule{
	ID:        "rate-drop",
	Threshold: "the rate stays at or under " + units.Percent(dropRatio) + " of what it was before, for a minute, or to the end and for a fifth of the run",
	Why:       "Single spans vary far more, so it must last. A warning if workers are busy a tenth of that time.",
	lacks:     lacksTrend, find: findRateDrop,
}

func lacksTrend(p *pass) string {
	if p.run.StartS == nil {
		return needsClock
	}
	if len(p.trend.points()) < 2*minTrendPoints {
		return "too little timed work after start-up; log gc+refine*=trace for longer"
	}
	return ""
}

// trend is the workers' rate over time, in buckets whose width doubles.
type trend struct {
	origin, step time.Duration
	buckets      []trendPoint
}

type trendPoint struct {
	// Spans say when work was done; stats stand in for a log without worker lines.
	work, reported record.Effort
	from, to       time.Duration
	place          position.Place
}

func (p *trendPoint) merge(other trendPoint) {
	if other.place.Line == 0 {
		return
	}
	if p.place.Line == 0 {
		p.from, p.place = other.from, other.place
	}
	p.to = other.to
	p.work.Add(other.work)
	p.reported.Add(other.reported)
}

func (t *trend) add(from, to time.Duration, work, reported record.Effort, at position.Place) {
	if work.Ms+reported.Ms == 0 || to <= from {
		return
	}
	if t.step == 0 {
		t.origin, t.step = from, firstTrendStep
	}
	for (to-t.origin)/t.step >= maxTrendBuckets {
		for i, p := range t.buckets {
			if i%2 == 0 {
				t.buckets[i/2] = p
			} else {
				t.buckets[i/2].merge(p)
			}
		}
		t.buckets, t.step = t.buckets[:(len(t.buckets)+1)/2], 2*t.step
	}
	index := int(max(0, to-t.origin) / t.step)
	for len(t.buckets) <= index {
		t.buckets = append(t.buckets, trendPoint{})
	}
	t.buckets[index].merge(trendPoint{work, reported, from, to, at})
}

// points returns the buckets with enough work to have a rate.
func (t *trend) points() []trendPoint {
	hasSpans := false
	for _, p := range t.buckets {
		hasSpans = hasSpans || p.work.Ms > 0
	}
	var points []trendPoint
	for _, p := range t.buckets {
		if !hasSpans {
			p.work = p.reported
		}
		if p.work.Ms >= minTrendPointMs {
			points = append(points, p)
		}
	}
	return points
}

// drop is a stretch in which the rate stays well under what it was before.
type drop struct {
	trendPoint
	before record.Effort
}

// findDrop returns the longest lasting drop.
func findDrop(points []trendPoint) (longest drop, found bool) {
	var before record.Effort
	runLength := points[len(points)-1].to - points[0].from
	for i, first := range points {
		if i >= minTrendPoints && before.Ms >= minContentionMs && first.work.Rate() <= dropRatio*before.Rate() {
			d, end := extendDrop(points[i:], before)
			length := d.to - d.from
			reachesEnd := i+end+maxDropMisses >= len(points) && length >= max(2*time.Second, time.Duration(dropShareOfRun*float64(runLength)))
			isLasting := end >= minTrendPoints && (length >= lastingSeconds*time.Second || reachesEnd)
			if isLasting && d.work.Rate() <= dropRatio*before.Rate() && length > longest.to-longest.from {
				longest, found = d, true
			}
		}
		before.Add(first.work)
	}
	return longest, found
}

// extendDrop follows a drop from its first point, and returns it with its number of points.
func extendDrop(points []trendPoint, before record.Effort) (d drop, end int) {
	for i := 0; i < len(points) && i-end <= maxDropMisses; i++ {
		if points[i].work.Rate() <= dropPointRatio*before.Rate() {
			end = i + 1
		}
	}
	d.before = before
	for _, p := range points[:end] {
		d.merge(p)
	}
	return d, end
}

func findRateDrop(p *pass) *result.Finding {
	d, found := findDrop(p.trend.points())
	if !found {
		return nil
	}
	f := &result.Finding{
		Severity: result.SeverityInfo,
		Title:    fmt.Sprintf("The rate falls to %s from %s on", units.Percent(d.work.Rate()/d.before.Rate()), units.Duration(d.from.Seconds())),
		Explanation: "Each card takes longer than it did. Either the workers get less CPU (throttling, a busy neighbour), " +
			"or the cards have become harder (more references in each).",
		Evidence: []string{fmt.Sprintf("%s cards/ms before, and %s cards/ms for the next %s",
			units.Count(d.before.Rate()), units.Count(d.work.Rate()), units.Duration((d.to - d.from).Seconds()))},
		Remedies: remedies(&result.Remedy{
			Text:  "Look at what changed then: CPU throttling and steal time, other load on the machine, or a new phase of the application.",
			Price: "none",
		}),
	}
	if d.work.Ms >= materialTime*num.Milliseconds(d.to-d.from) {
		f.Severity = result.SeverityWarning
	}
	p.locate(f, mark{from: d.from, to: d.to, place: d.place})
	return f
}
