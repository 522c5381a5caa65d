package refine

import (
	"fmt"
	"time"

	"github.com/g1refine/g1refine/refine/internal/num"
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

// trend is the workers' rate over time, in buckets whose width doubles.
type trend struct {
	origin, step time.Duration
	buckets      []trendPoint
}

type trendPoint struct {
	// Spans say when work was done; stats stand in for a log without worker lines.
	work, reported effort
	from, to       time.Duration
	place          place
}

func (p *trendPoint) merge(other trendPoint) {
	if other.place.line == 0 {
		return
	}
	if p.place.line == 0 {
		p.from, p.place = other.from, other.place
	}
	p.to = other.to
	p.work.add(other.work)
	p.reported.add(other.reported)
}

func (t *trend) add(from, to time.Duration, work, reported effort, at place) {
	if work.ms+reported.ms == 0 || to <= from {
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
		hasSpans = hasSpans || p.work.ms > 0
	}
	var points []trendPoint
	for _, p := range t.buckets {
		if !hasSpans {
			p.work = p.reported
		}
		if p.work.ms >= minTrendPointMs {
			points = append(points, p)
		}
	}
	return points
}

// drop is a stretch in which the rate stays well under what it was before.
type drop struct {
	trendPoint
	before effort
}

// findDrop returns the longest lasting drop.
func findDrop(points []trendPoint) (longest drop, found bool) {
	var before effort
	runLength := points[len(points)-1].to - points[0].from
	for i, first := range points {
		if i >= minTrendPoints && before.ms >= minContentionMs && first.work.rate() <= dropRatio*before.rate() {
			d, end := extendDrop(points[i:], before)
			length := d.to - d.from
			reachesEnd := i+end+maxDropMisses >= len(points) && length >= max(2*time.Second, time.Duration(dropShareOfRun*float64(runLength)))
			isLasting := end >= minTrendPoints && (length >= lastingSeconds*time.Second || reachesEnd)
			if isLasting && d.work.rate() <= dropRatio*before.rate() && length > longest.to-longest.from {
				longest, found = d, true
			}
		}
		before.add(first.work)
	}
	return longest, found
}

// extendDrop follows a drop from its first point, and returns it with its number of points.
func extendDrop(points []trendPoint, before effort) (d drop, end int) {
	for i := 0; i < len(points) && i-end <= maxDropMisses; i++ {
		if points[i].work.rate() <= dropPointRatio*before.rate() {
			end = i + 1
		}
	}
	d.before = before
	for _, p := range points[:end] {
		d.merge(p)
	}
	return d, end
}

func findRateDrop(c *casefile) *Finding {
	d, found := findDrop(c.diagnosis.trend.points())
	if !found {
		return nil
	}
	f := &Finding{
		Severity: SeverityInfo,
		Title:    fmt.Sprintf("The rate falls to %s from %s on", units.Percent(d.work.rate()/d.before.rate()), units.Duration(d.from.Seconds())),
		Explanation: "Each card takes longer than it did. Either the workers get less CPU (throttling, a busy neighbour), " +
			"or the cards have become harder (more references in each).",
		Evidence: []string{fmt.Sprintf("%s cards/ms before, and %s cards/ms for the next %s",
			units.Count(d.before.rate()), units.Count(d.work.rate()), units.Duration((d.to - d.from).Seconds()))},
		Remedies: c.remedies(&Remedy{
			Text:  "Look at what changed then: CPU throttling and steal time, other load on the machine, or a new phase of the application.",
			Price: "none",
		}),
	}
	if d.work.ms >= materialTime*num.Milliseconds(d.to-d.from) {
		f.Severity = SeverityWarning
	}
	c.locate(f, mark{from: d.from, to: d.to, place: d.place})
	return f
}
