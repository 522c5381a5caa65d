package timeline

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/g1refine/g1refine/refine/result"
)

const (
	chunkEvents = 128
	// spareChunks is how many may be added between two prunings.
	spareChunks = 64
	// maxOpenEvents is more workers than run at once, but on the very largest machines.
	maxOpenEvents = 1024
	// A pause's stretch has this many chunks before its own, and one after.
	leadChunks = 2
	// While reading, the stretches of this many pauses are kept, and this many of the latest chunks.
	keptPauses   = 16
	latestChunks = 32
	// maxDetailEvents keeps a page small.
	maxDetailEvents = 5000
)

// chunk is the events that ended in a stretch of time. Each begins where the one before it ends.
type chunk struct {
	number     int
	fromS, toS float64
	events     []event
	// open are the later events that had begun by toS. If there are too many, the chunk is of no use.
	open      []event
	longestMs float64
}

func (c *chunk) isWhole() bool { return len(c.open) <= maxOpenEvents }

// detailKeeper holds every span and pause around the places that may prove to matter, in bounded memory:
//
//  1. Events are filed in chunks, in the order in which they end.
//  2. When there are too many chunks, most are dropped. Those stay that lie around the longest
//     pauses so far, or at the end.
//  3. At the end, a short run is given whole. Otherwise the chunks around the worst pauses
//     are chosen, and neighbours are joined.
type detailKeeper struct {
	chunks []chunk
	limit  int
	// spare are dropped chunks, whose memory is used again.
	spare []chunk
}

func (k *detailKeeper) clone() detailKeeper {
	chunks := slices.Clone(k.chunks)
	for i := range chunks {
		chunks[i].events, chunks[i].open = slices.Clone(chunks[i].events), slices.Clone(chunks[i].open)
	}
	return detailKeeper{chunks: chunks, limit: k.limit}
}

func (k *detailKeeper) add(origin time.Duration, e event) {
	if k.chunks == nil {
		k.chunks = []chunk{{fromS: origin.Seconds(), toS: origin.Seconds()}}
	}
	if last := &k.chunks[len(k.chunks)-1]; len(last.events) >= chunkEvents {
		next := chunk{number: last.number + 1, fromS: last.toS, toS: last.toS}
		if n := len(k.spare) - 1; n >= 0 {
			next.events, next.open, k.spare = k.spare[n].events[:0], k.spare[n].open[:0], k.spare[:n]
		} else {
			next.events = make([]event, 0, chunkEvents+1) // with room for a late pause
		}
		k.chunks = append(k.chunks, next)
	}
	if len(k.chunks) > k.limit {
		k.prune()
		k.limit = len(k.chunks) + spareChunks
	}
	// A pause comes late, once its record is whole.
	at := len(k.chunks) - 1
	for e.isPause && at > 0 && e.ToS < k.chunks[at-1].toS && len(k.chunks[at-1].events) < 2*chunkEvents {
		at--
	}
	home := &k.chunks[at]
	home.events, home.toS = append(home.events, e), max(home.toS, e.ToS)
	if e.isPause {
		home.longestMs = max(home.longestMs, e.ms())
	}
	for i := at - 1; i >= 0 && k.chunks[i].toS > e.FromS; i-- {
		if c := &k.chunks[i]; c.isWhole() {
			c.open = append(c.open, e)
		}
	}
}

func (k *detailKeeper) prune() {
	last := k.chunks[len(k.chunks)-1]
	byLongest := slices.SortedStableFunc(slices.Values(k.chunks), func(a, b chunk) int { return cmp.Compare(b.longestMs, a.longestMs) })
	isWanted := map[int]bool{}
	for _, c := range byLongest[:keptPauses] {
		for n := c.number - leadChunks; n <= c.number+1; n++ {
			isWanted[n] = true
		}
	}
	k.chunks = slices.DeleteFunc(k.chunks, func(c chunk) bool {
		isDropped := !isWanted[c.number] && c.number <= last.number-latestChunks
		if isDropped && cap(c.open) <= chunkEvents {
			k.spare = append(k.spare, c)
		}
		return isDropped
	})
}

// details returns the stretches up to some pauses' ends, those given first being the most wanted.
func (k *detailKeeper) details(fromS, toS float64, pauseEnds []float64) []result.Detail {
	if len(k.chunks) == 0 {
		return []result.Detail{{FromS: fromS, ToS: toS}}
	}
	last := &k.chunks[len(k.chunks)-1]
	last.toS = max(last.toS, toS)
	if (last.number+1)*chunkEvents <= maxDetailEvents {
		return []result.Detail{joined(k.chunks)}
	}
	chosen := map[int]chunk{}
	room := maxDetailEvents
	choose := func(at float64, before, after int) {
		distance := func(c chunk) float64 { return max(c.fromS-at, at-c.toS, 0) }
		nearest := slices.MinFunc(k.chunks, func(a, b chunk) int { return cmp.Compare(distance(a), distance(b)) })
		for _, c := range k.chunks {
			_, isChosen := chosen[c.number]
			size := len(c.events) + len(c.open)
			if !isChosen && c.number >= nearest.number-before && c.number <= nearest.number+after && c.isWhole() && size <= room {
				chosen[c.number], room = c, room-size
			}
		}
	}
	// Every pause gets its own chunk before any gets the neighbours.
	for _, at := range pauseEnds {
		choose(at, 0, 0)
	}
	for _, at := range pauseEnds {
		choose(at, leadChunks, 1)
	}
	var details []result.Detail
	var neighbours []chunk
	for _, number := range slices.Sorted(maps.Keys(chosen)) {
		neighbours = append(neighbours, chosen[number])
		if _, goesOn := chosen[number+1]; !goesOn {
			details, neighbours = append(details, joined(neighbours)), nil
		}
	}
	return details
}

func joined(neighbours []chunk) result.Detail {
	last := neighbours[len(neighbours)-1]
	detail := result.Detail{FromS: neighbours[0].fromS, ToS: last.toS}
	add := func(events []event) {
		for _, e := range events {
			if e.isPause {
				detail.Pauses = append(detail.Pauses, e.pause())
			} else {
				detail.Spans = append(detail.Spans, e.SpanDetail)
			}
		}
	}
	for _, c := range neighbours {
		add(c.events)
	}
	add(last.open)
	return detail
}
