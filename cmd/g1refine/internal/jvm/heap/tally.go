package heap

// This file adds up the sightings, and turns the sums into shares with margins.

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/g1refine/g1refine/refine/result"
)

const (
	// batchCount is the number of batches that the rounds are dealt into, in turn. Each batch is a sample of the whole
	// time, so the differences between batches show the sampling error.
	batchCount = 32
	// studentT is the two-sided 95% quantile of Student's t distribution for that many batches.
	studentT = 2.04

	// maxSites bounds memory where an application keeps making classes. Further sites count as unexplained.
	maxSites = 1 << 14
	// These limit what a result lists: its stores, and the values and owners of each.
	maxStores = 50
	maxValues = 5
	maxOwners = 20

	// With fewer sightings than these, in all or for one site or owner, a share would be noise.
	minSightings       = 100
	minSightingsForRow = 3
	// maxMargin is the widest margin with which the fields can still be told apart.
	maxMargin = 0.3
	// maxUnparsedShare is the share of undecodable cards above which the layout itself is in doubt.
	maxUnparsedShare = 0.5
	// minCardsPerMs is the rate under which refining the cards takes about a thousandth of a CPU.
	minCardsPerMs = 1
)

// estimate is a number of cards that is estimated from weighted sightings.
type estimate struct {
	cards     float64
	byBatch   [batchCount]float64
	sightings int
	// sumOfSquares is that of the sightings' weights.
	sumOfSquares float64
}

func (e *estimate) add(cards float64, batch int) {
	e.cards += cards
	e.byBatch[batch] += cards
	e.sightings++
	e.sumOfSquares += cards * cards
}

// shareOf returns the share that e has of a whole that includes it, and the margin at 95% confidence.
//
// The margin is the larger of two. The first is from the jackknife, which leaves out one batch at a time. It covers
// sightings that come in bursts. The second treats the sightings as independent draws, as Agresti and Coull's interval
// does. It covers a share that is near 0 or 1, where all batches can agree by luck.
func (e *estimate) shareOf(whole *estimate) (share, margin float64) {
	if whole.cards <= 0 {
		return 0, 1
	}
	share = e.cards / whole.cards

	var sumOfSquares float64
	for batch := range batchCount {
		others := whole.cards - whole.byBatch[batch]
		if others <= whole.cards*1e-9 {
			return share, 1 // A single batch says nothing about the error.
		}
		deviation := (e.cards-e.byBatch[batch])/others - share
		sumOfSquares += deviation * deviation
	}
	jackknife := studentT * math.Sqrt(sumOfSquares*(batchCount-1)/batchCount)

	// Unequal weights make a sample worth fewer draws. This is Kish's effective sample size.
	draws := whole.cards * whole.cards / whole.sumOfSquares
	smoothed := (share*draws + 2) / (draws + 4)
	independent := 1.96 * math.Sqrt(smoothed*(1-smoothed)/(draws+4))
	return share, min(1, max(jackknife, independent))
}

// tally has the sums of all sightings.
type tally struct {
	all   estimate
	sites map[site]*siteTally
	// unparsedCards and pendingCards are the parts of all that did not parse, and that the JVM does not count.
	unparsedCards, pendingCards float64
	// batch is the one that sightings now go into.
	batch int
	// applicationTime is the time between pauses that the sightings stand for.
	// stoppedTime is the time for which a signal or a debugger had stopped the JVM.
	applicationTime, stoppedTime time.Duration
}

// siteTally has the sums of one site's sightings.
type siteTally struct {
	estimate
	inferredCards float64
	values        valueTally
}

// valueTally has the sums of the cards whose stored value is known.
type valueTally struct {
	cardsByClass map[string]float64
	youngCards   float64
}

func (v *valueTally) add(value storedValue, cards float64) {
	if value.class == "" || len(v.cardsByClass) == maxSites {
		return
	}
	if v.cardsByClass == nil {
		v.cardsByClass = map[string]float64{}
	}
	v.cardsByClass[value.class] += cards
	if value.isYoung {
		v.youngCards += cards
	}
}

func newTally() *tally { return &tally{sites: map[site]*siteTally{}} }

func (t *tally) nextBatch() { t.batch = (t.batch + 1) % batchCount }

func (t *tally) add(seen sighting) {
	t.all.add(seen.cards, t.batch)
	if seen.wasPending {
		t.pendingCards += seen.cards
	}
	if seen.evidence == unparsed {
		t.unparsedCards += seen.cards
	}
	if seen.evidence == unparsed || seen.evidence == noField {
		return
	}
	sums := t.sites[seen.slot.site]
	if sums == nil {
		if len(t.sites) == maxSites {
			return
		}
		sums = &siteTally{}
		t.sites[seen.slot.site] = sums
	}
	sums.add(seen.cards, t.batch)
	if seen.evidence == inferredField {
		sums.inferredCards += seen.cards
	}
	sums.values.add(seen.value, seen.cards)
}

// result returns the stores, without owners. Where the sightings cannot support any, it has a warning that says why.
func (t *tally) result() *result.Blame {
	res := &result.Blame{Schema: result.Schema, Warnings: []result.Warning{}, Stores: []result.Store{}}
	res.Cards = uint64(t.all.sightings)
	if t.stoppedTime > 0 {
		res.Warnings = append(res.Warnings, warnStopped(t.stoppedTime))
	}
	if t.all.sightings < minSightings || t.all.cards <= 0 {
		if t.stoppedTime <= t.applicationTime {
			res.Warnings = append(res.Warnings, warnTooFewCards(res.Cards))
		}
		return res
	}
	applicationMs := max(1, float64(t.applicationTime.Milliseconds()))
	res.DirtyingRate = new(rounded((t.all.cards - t.pendingCards) / applicationMs))
	res.UnparsedShare = new(rounded(t.unparsedCards / t.all.cards))
	res.UnexplainedShare = new(1.0)
	if *res.UnparsedShare > maxUnparsedShare {
		res.Warnings = append(res.Warnings, warnUnparsed(*res.UnparsedShare))
		return res
	}
	if t.all.cards/applicationMs < minCardsPerMs {
		res.Warnings = append(res.Warnings, warnLowRate())
	}
	stores := t.stores()
	if slices.ContainsFunc(stores, func(s result.Store) bool { return s.Margin > maxMargin }) {
		res.Warnings = append(res.Warnings, warnWideMargins())
		return res
	}
	res.Stores = stores
	unexplained := 1.0
	for _, store := range stores {
		unexplained -= t.sites[siteOf(&store)].cards / t.all.cards
	}
	res.UnexplainedShare = new(rounded(max(0, unexplained)))
	return res
}

// stores returns the sites that were seen often enough, the one with the most cards first.
func (t *tally) stores() []result.Store {
	stores := []result.Store{}
	for _, name := range largestFirst(t.sites, func(s *siteTally) float64 { return s.cards }, site.String) {
		sums := t.sites[name]
		share, margin := sums.shareOf(&t.all)
		if sums.sightings < minSightingsForRow || rounded(share) == 0 || len(stores) == maxStores {
			continue
		}
		store := result.Store{
			Class:      name.class,
			IsStatic:   name.isStatic,
			Share:      rounded(share),
			Margin:     roundedUp(margin),
			IsInferred: sums.inferredCards > sums.cards/2,
			Owners:     []result.Owner{},
		}
		if name.field != "" {
			store.Field = &name.field
		}
		store.Values, store.YoungShare = sums.values.result()
		stores = append(stores, store)
	}
	return stores
}

// result returns the commonest classes of what was stored, and the share that was young.
func (v *valueTally) result() (values []result.StoredValue, youngShare float64) {
	values = []result.StoredValue{}
	classes := namesByCards(v.cardsByClass)
	var known float64
	for _, class := range classes {
		known += v.cardsByClass[class]
	}
	if known <= 0 {
		return values, 0
	}
	for _, class := range classes[:min(maxValues, len(classes))] {
		values = append(values, result.StoredValue{Class: class, Share: rounded(v.cardsByClass[class] / known)})
	}
	return values, rounded(v.youngCards / known)
}

// siteOf returns the site that a store was made from.
func siteOf(store *result.Store) site {
	s := site{class: store.Class, isStatic: store.IsStatic}
	if store.Field != nil {
		s.field = *store.Field
	}
	return s
}

// largestFirst returns the keys of a map in falling order of their values' sizes, and those of equal size by name.
func largestFirst[K comparable, V any](m map[K]V, size func(V) float64, name func(K) string) []K {
	return slices.SortedFunc(maps.Keys(m), func(a, b K) int {
		return cmp.Or(cmp.Compare(size(m[b]), size(m[a])), cmp.Compare(name(a), name(b)))
	})
}

// namesByCards returns the keys of a map, the one with the most cards first.
func namesByCards(cards map[string]float64) []string {
	return largestFirst(cards, func(n float64) float64 { return n }, func(name string) string { return name })
}

// rounded and roundedUp keep three decimals.
func rounded(v float64) float64   { return math.Round(v*1e3) / 1e3 }
func roundedUp(v float64) float64 { return math.Ceil(v*1e3) / 1e3 }
