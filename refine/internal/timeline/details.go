package timeline

import (
	"cmp"
	"slices"

	"github.com/g1refine/g1refine/refine/result"
)

const (
	// maxDetailEvents keeps a page small.
	maxDetailEvents = 5000
	// So many of the longest pauses get a stretch, which reaches so many events before them and after.
	keptPauses, eventsBefore, eventsAfter = 10, 320, 64
	// lateEvents is how long a pause can still be put in its place: it comes only once its record is whole.
	lateEvents = 4096
)

// event is a working span or, if isPause, the time that a pause took.
type event struct {
	result.SpanDetail
	isPause bool
	pause   result.PauseDetail
}

// stretch is the time around a pause of some length.
type stretch struct{ fromS, toS, ms float64 }

func (s stretch) holds(e event) bool { return e.FromS < s.toS && s.fromS < e.ToS }

// detailKeeper holds every span and pause of a short run or, in bounded memory, those around a long run's longest pauses.
type detailKeeper struct {
	// recent has all the latest events, and kept the earlier ones that a stretch holds. Both are in the order of their ends.
	kept, recent []event
	// examined is how many of recent have been searched for long pauses.
	examined int
	// stretches have the longest pause's first.
	stretches []stretch
}

func (k *detailKeeper) clone() detailKeeper {
	return detailKeeper{slices.Clone(k.kept), slices.Clone(k.recent), k.examined, slices.Clone(k.stretches)}
}

func (k *detailKeeper) add(e event) {
	at := len(k.recent)
	for e.isPause && at > k.examined && e.ToS < k.recent[at-1].ToS {
		at--
	}
	k.recent = slices.Insert(k.recent, at, e)
	if len(k.recent) == 3*lateEvents {
		k.examine(2 * lateEvents)
		k.keep(2*lateEvents - eventsBefore)
	}
}

// examine gives stretches to the longest pauses among the recent events before an index.
func (k *detailKeeper) examine(end int) {
	for i := k.examined; i < end; i++ {
		if e := &k.recent[i]; e.isPause && (len(k.stretches) < keptPauses || e.pause.Ms > k.stretches[keptPauses-1].ms) {
			before, after := k.recent[max(i-eventsBefore, 0)], k.recent[min(i+eventsAfter, len(k.recent)-1)]
			k.stretches = append(k.stretches, stretch{min(before.ToS, e.FromS), after.ToS, e.pause.Ms})
			slices.SortStableFunc(k.stretches, func(a, b stretch) int { return cmp.Compare(b.ms, a.ms) })
			k.stretches = k.stretches[:min(len(k.stretches), keptPauses)]
		}
	}
	k.examined = end
}

// keep moves the first n recent events to kept, as far as they are wanted. If that is too many, the shorter pauses give way.
func (k *detailKeeper) keep(n int) {
	isUnwanted := func(e event) bool {
		return !slices.ContainsFunc(k.stretches, func(s stretch) bool { return s.holds(e) })
	}
	k.kept = slices.DeleteFunc(append(k.kept, k.recent[:n]...), isUnwanted)
	for len(k.kept) > maxDetailEvents {
		k.stretches = k.stretches[:len(k.stretches)-1]
		k.kept = slices.DeleteFunc(k.kept, isUnwanted)
	}
	k.recent, k.examined = slices.Delete(k.recent, 0, n), k.examined-n
}

// details ends a run that lies between two times. Stretches that meet are joined.
func (k *detailKeeper) details(fromS, toS float64) (details []result.Detail) {
	if k.examined == 0 && len(k.recent) <= maxDetailEvents {
		return []result.Detail{withEvents(result.Detail{FromS: fromS, ToS: toS}, k.recent)}
	}
	k.examine(len(k.recent))
	k.keep(len(k.recent))
	slices.SortFunc(k.stretches, func(a, b stretch) int { return cmp.Compare(a.fromS, b.fromS) })
	for _, s := range k.stretches {
		if last := len(details) - 1; last >= 0 && s.fromS <= details[last].ToS {
			s.fromS, s.toS, details = details[last].FromS, max(s.toS, details[last].ToS), details[:last]
		}
		held := slices.DeleteFunc(slices.Clone(k.kept), func(e event) bool { return !s.holds(e) })
		details = append(details, withEvents(result.Detail{FromS: s.fromS, ToS: s.toS}, held))
	}
	return details
}

func withEvents(detail result.Detail, events []event) result.Detail {
	for _, e := range events {
		if e.isPause {
			detail.Pauses = append(detail.Pauses, e.pause)
		} else {
			detail.Spans = append(detail.Spans, e.SpanDetail)
		}
	}
	return detail
}
