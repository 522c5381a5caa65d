package timeline

import (
	"cmp"
	"slices"

	"github.com/g1refine/g1refine/refine/result"
)

const (
	// maxDetails is the most single spans and pauses that a timeline has. It keeps a page small.
	maxDetails = 5000
	// The keptPauses longest pauses each get a window, from detailsBefore details before the pause to detailsAfter
	// details after it.
	keptPauses    = 10
	detailsBefore = 320
	detailsAfter  = 64
	// maxLateness is how many later spans may be added before a pause is. A pause comes late, because it is handed on
	// only once its record is complete.
	maxLateness = 4096
)

// detail is one span, or one pause.
type detail struct {
	// span has only the times if this is a pause.
	span result.SpanDetail
	// pause is set if isPause. It is held by value, so that a pause needs no allocation.
	isPause bool
	pause   result.PauseDetail
}

// window is the time around one of the longest pauses.
type window struct{ fromS, toS, pauseMs float64 }

func (w window) overlaps(d detail) bool { return d.span.FromS < w.toS && w.fromS < d.span.ToS }

// detailKeeper keeps every span and pause of a short run. For a long run it keeps those around the longest pauses:
//
//  1. Each detail is put into recent, in the order of their ends.
//  2. When recent is full, its older two thirds are searched for pauses that are among the longest so far. The newest
//     third waits, since a late pause may still go there. Each such pause gets a window.
//  3. Of the details that were searched, those inside a window move to kept, and the rest are dropped.
//  4. If kept is then too long, the window of the shortest pause is given up, until it fits.
type detailKeeper struct {
	kept, recent []detail
	// searched is how many of recent have been searched for long pauses.
	searched int
	// windows has that of the longest pause first.
	windows []window
}

func (k *detailKeeper) clone() detailKeeper {
	return detailKeeper{
		kept:     slices.Clone(k.kept),
		recent:   slices.Clone(k.recent),
		searched: k.searched,
		windows:  slices.Clone(k.windows),
	}
}

func (k *detailKeeper) add(d detail) {
	at := len(k.recent)
	for d.isPause && at > k.searched && d.span.ToS < k.recent[at-1].span.ToS {
		at--
	}
	k.recent = slices.Insert(k.recent, at, d)
	if len(k.recent) == 3*maxLateness {
		k.searchForLongPauses(2 * maxLateness)
		k.retire(2*maxLateness - detailsBefore) // The window of a pause that is yet to be searched reaches back so far.
	}
}

// searchForLongPauses gives windows to the longest pauses among recent[:end].
func (k *detailKeeper) searchForLongPauses(end int) {
	for i := k.searched; i < end; i++ {
		d := k.recent[i]
		if !d.isPause {
			continue
		}
		if len(k.windows) == keptPauses && d.pause.Ms <= k.windows[keptPauses-1].pauseMs {
			continue
		}
		first := k.recent[max(i-detailsBefore, 0)]
		last := k.recent[min(i+detailsAfter, len(k.recent)-1)]
		around := window{fromS: min(first.span.ToS, d.span.FromS), toS: last.span.ToS, pauseMs: d.pause.Ms}
		k.windows = append(k.windows, around)
		slices.SortStableFunc(k.windows, func(a, b window) int { return cmp.Compare(b.pauseMs, a.pauseMs) })
		k.windows = k.windows[:min(len(k.windows), keptPauses)]
	}
	k.searched = end
}

// retire takes the first n details out of recent, and keeps those that lie in a window.
func (k *detailKeeper) retire(n int) {
	isOutsideWindows := func(d detail) bool {
		return !slices.ContainsFunc(k.windows, func(w window) bool { return w.overlaps(d) })
	}
	k.kept = append(k.kept, k.recent[:n]...)
	k.kept = slices.DeleteFunc(k.kept, isOutsideWindows)
	for len(k.kept) > maxDetails {
		k.windows = k.windows[:len(k.windows)-1]
		k.kept = slices.DeleteFunc(k.kept, isOutsideWindows)
	}
	k.recent = slices.Delete(k.recent, 0, n)
	k.searched -= n
}

// finish returns the details of a run that lies between two times, in order. Windows that overlap are joined.
func (k *detailKeeper) finish(fromS, toS float64) []result.Detail {
	if isShortRun := k.searched == 0 && len(k.recent) <= maxDetails; isShortRun {
		return []result.Detail{detailsBetween(fromS, toS, k.recent)}
	}
	k.searchForLongPauses(len(k.recent))
	k.retire(len(k.recent))

	slices.SortFunc(k.windows, func(a, b window) int { return cmp.Compare(a.fromS, b.fromS) })
	var joined []window
	for _, w := range k.windows {
		if last := len(joined) - 1; last >= 0 && w.fromS <= joined[last].toS {
			joined[last].toS = max(joined[last].toS, w.toS)
		} else {
			joined = append(joined, w)
		}
	}
	var all []result.Detail
	for _, w := range joined {
		inside := slices.DeleteFunc(slices.Clone(k.kept), func(d detail) bool { return !w.overlaps(d) })
		all = append(all, detailsBetween(w.fromS, w.toS, inside))
	}
	return all
}

func detailsBetween(fromS, toS float64, details []detail) result.Detail {
	out := result.Detail{FromS: fromS, ToS: toS}
	for _, d := range details {
		if d.isPause {
			out.Pauses = append(out.Pauses, d.pause)
		} else {
			out.Spans = append(out.Spans, d.span)
		}
	}
	return out
}
