package heap

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/g1refine/g1refine/refine/result"
)

// addEvenly adds a sighting so many times, each to the next batch.
func (t *tally) addEvenly(count int, seen sighting) {
	for range count {
		t.nextBatch()
		t.add(seen)
	}
}

// storeInto returns a sighting of a changed element in an array of some class.
func storeInto(class string, cards float64) sighting {
	return sighting{slot: slot{site: site{class: class}}, cards: cards}
}

func storeNames(stores []result.Store) (names []string) {
	for _, store := range stores {
		names = append(names, store.Name())
	}
	return names
}

func TestAnEstimateSumsItsSightings(t *testing.T) {
	var got estimate
	got.add(2, 1)
	got.add(3, 1)
	got.add(10, 31)
	want := estimate{cards: 15, byBatch: [32]float64{1: 5, 31: 10}, sightings: 3, sumOfSquares: 4 + 9 + 100}
	wantEqual(t, "estimate", got, want)
}

func TestAMarginIsTheLargerOfTheJackknifesAndThatOfIndependentDraws(t *testing.T) {
	// A group has so many sightings in each of the batches from first to last.
	type group struct {
		first, last, count int
		cards              float64
	}
	for name, test := range map[string]struct {
		part, rest    group
		share, margin float64
	}{
		"nothing":   {margin: 1},
		"one batch": {group{5, 5, 10, 1}, group{5, 5, 30, 1}, 0.25, 1},
		// Without one of the 8 batches the share falls by 3/124, and without one of the other 24 it rises by 1/124.
		"bursts": {group{0, 7, 100, 1}, group{8, 31, 100, 1}, 0.25, 2.04 * math.Sqrt((8*9+24)*31./32) / 124},
		// The jackknife gives 2.04 × √(2 × 0.5² × 31/32), which is 1.42.
		"two batches that disagree": {group{0, 0, 1, 0.25}, group{1, 1, 1, 0.25}, 0.5, 1},
		// All batches agree. The 96 draws are smoothed to 98 of 100.
		"unanimous": {group{0, 31, 3, 5}, group{}, 1, 1.96 * math.Sqrt(0.98*0.02/100)},
		// There are in effect 128² / (32 + 32 × 3²) = 51.2 draws, and a quarter is smoothed to 14.8 of 55.2.
		"unequal weights": {
			group{0, 31, 1, 1}, group{0, 31, 1, 3}, 0.25, 1.96 * math.Sqrt(14.8/55.2*40.4/55.2/55.2),
		},
	} {
		var part, whole estimate
		add := func(e *estimate, g group) {
			for batch := g.first; batch <= g.last; batch++ {
				for range g.count {
					e.add(g.cards, batch)
				}
			}
		}
		add(&part, test.part)
		add(&whole, test.part)
		add(&whole, test.rest)
		share, margin := part.shareOf(&whole)
		wantEqual(t, name, []float64{share, margin}, []float64{test.share, test.margin})
	}
}

// The sample is worth one draw, which is smoothed to 3 of 5.
func TestASecondBatchCountsIfItHasOverABillionthOfTheCards(t *testing.T) {
	for cards, want := range map[float64]float64{1: 1, 1.1: 1.96 * math.Sqrt(0.6*0.4/5)} {
		var all estimate
		all.add(999_999_999, 0)
		all.add(cards, 1)
		_, margin := all.shareOf(&all)
		wantEqual(t, fmt.Sprint("margin with ", cards), margin, want)
	}
}

func TestRoundsAreDealtInto32BatchesInTurn(t *testing.T) {
	sums := newTally()
	sums.addEvenly(33, storeInto("a[]", 1))
	var want [32]float64
	for batch := range want {
		want[batch] = 1
	}
	want[1] = 2
	wantEqual(t, "all cards", sums.all.byBatch, want)
	wantEqual(t, "the site's cards", sums.sites[site{class: "a[]"}].byBatch, want)
}

// There are 320 sightings of 2 cards each, in 100 ms.
func TestATallyGivesEachSitesShareAndValues(t *testing.T) {
	field := slot{site: site{class: "z.Shop", field: "last", isStatic: true}}
	array := slot{site: site{class: "a.Item[]"}}
	sums := newTally()
	sums.applicationTime = 100 * time.Millisecond
	sums.addEvenly(96, sighting{slot: field, cards: 2, value: storedValue{class: "b.Common"}})
	sums.addEvenly(32, sighting{slot: field, cards: 2, value: storedValue{class: "a.Rare", isYoung: true}})
	sums.addEvenly(32, sighting{slot: field, cards: 2, wasPending: true})
	sums.addEvenly(96, sighting{slot: array, cards: 2, evidence: inferredField})
	sums.addEvenly(40, sighting{cards: 2, evidence: noField})
	sums.addEvenly(24, sighting{cards: 2, evidence: unparsed})
	wantEqual(t, "result", sums.result(), &result.Blame{
		Schema:   result.Schema,
		Warnings: []result.Warning{},
		StoreSampling: result.StoreSampling{
			Cards: 320, DirtyingRate: new((640 - 64) / 100.), UnexplainedShare: new(0.2), UnparsedShare: new(0.075),
		},
		Stores: []result.Store{{
			Class: "z.Shop", Field: new("last"), IsStatic: true, Owners: []result.Owner{},
			Share: 0.5, Margin: 0.055, // 1.96 × √(162 × 162 / 324³) is 0.0544.
			Values:     []result.StoredValue{{Class: "b.Common", Share: 0.75}, {Class: "a.Rare", Share: 0.25}},
			YoungShare: 0.25,
		}, {
			Class: "a.Item[]", IsInferred: true, Values: []result.StoredValue{}, Owners: []result.Owner{},
			Share: 0.3, Margin: 0.051, // 1.96 × √(98 × 226 / 324³) is 0.05002.
		}},
	})
}

func TestAResultWarnsOfWhatItsSightingsCannotSupport(t *testing.T) {
	stopped := result.Warning{Code: "stopped", Count: 1, Message: "the JVM was stopped for 2 s of the time that it " +
		"was watched, by a signal such as Ctrl-Z or by a debugger"}
	tooFew := func(cards string) result.Warning {
		return result.Warning{Code: "too-few-stores", Count: 1, Message: "too few stores were seen to name a field (" +
			cards + "). Either the application stores few references into old objects, or it was not watched for " +
			"long enough under load. A JVM's first 2 s are left out"}
	}
	cheap := result.Warning{Code: "too-few-stores", Count: 1,
		Message: "these stores cost little: together they dirty less than one card a millisecond"}
	undecoded := result.Warning{Code: "unparsed", Count: 1, Message: "no field is named, because the objects on 51% " +
		"of the dirtied cards could not be decoded; this JVM may lay out its objects in a way that g1refine " +
		"does not know"}
	type outcome struct {
		stores            int
		rate, unexplained *float64
		warnings          []result.Warning
	}
	only := func(warnings ...result.Warning) []result.Warning { return append([]result.Warning{}, warnings...) }
	for name, test := range map[string]struct {
		stores, unparsed int
		cards            float64
		ran, stopped     time.Duration
		want             outcome
	}{
		"99 sightings":           {99, 0, 1, 50 * ms, 0, outcome{warnings: only(tooFew("99 cards"))}},
		"100 sightings":          {100, 0, 1, 50 * ms, 0, outcome{1, new(2.), new(0.), only()}},
		"sightings of no weight": {100, 0, 0, 50 * ms, 0, outcome{warnings: only(tooFew("100 cards"))}},
		"light sightings":        {100, 0, 0.005, 0, 0, outcome{1, new(0.5), new(0.), only(cheap)}},
		"one card a millisecond": {100, 0, 1, 100 * ms, 0, outcome{1, new(1.), new(0.), only()}},
		"slightly fewer":         {100, 0, 1, 101 * ms, 0, outcome{1, new(0.99), new(0.), only(cheap)}},
		"heavy, but rare":        {100, 0, 4, 500 * ms, 0, outcome{1, new(0.8), new(0.), only(cheap)}},
		"rare and unparsed":      {49, 51, 1, 200 * ms, 0, outcome{0, new(0.5), new(1.), only(undecoded)}},
		"half unparsed":          {50, 50, 1, 50 * ms, 0, outcome{1, new(2.), new(0.5), only()}},
		"over half unparsed":     {49, 51, 1, 50 * ms, 0, outcome{0, new(2.), new(1.), only(undecoded)}},
		"stopped for a while":    {100, 0, 1, 50 * ms, 2000 * ms, outcome{1, new(2.), new(0.), only(stopped)}},
		"stopped for half":       {1, 0, 1, 2000 * ms, 2000 * ms, outcome{warnings: only(stopped, tooFew("1 card"))}},
		"stopped for longer":     {1, 0, 1, 1999 * ms, 2000 * ms, outcome{warnings: only(stopped)}},
	} {
		sums := newTally()
		sums.applicationTime = test.ran
		sums.stoppedTime = test.stopped
		sums.addEvenly(test.stores, storeInto("a[]", test.cards))
		sums.addEvenly(test.unparsed, sighting{evidence: unparsed, cards: test.cards})
		res := sums.result()
		wantEqual(t, name, outcome{len(res.Stores), res.DirtyingRate, res.UnexplainedShare, res.Warnings}, test.want)
	}
}

// Such cards cost pause time, though the JVM does not count them as dirtied.
func TestStoresOntoPendingCardsAreNotCalledCheap(t *testing.T) {
	pending := storeInto("a[]", 1)
	pending.wasPending = true
	sums := newTally()
	sums.applicationTime = 100 * ms
	sums.addEvenly(100, pending)
	res := sums.result()
	wantEqual(t, "rate", *res.DirtyingRate, 0)
	wantEqual(t, "warnings", res.Warnings, []result.Warning{})
}

// Each batch has 100 cards of one site. Batch 0 also has a burst of another, so that leaving it out changes the shares
// by burst / (3,200 + burst). The margin is very nearly twice that.
func TestNoFieldIsNamedWithAMarginOver30Points(t *testing.T) {
	resultWith := func(burst int) *result.Blame {
		sums := newTally()
		sums.addEvenly(3200, storeInto("steady[]", 1))
		for range burst {
			sums.add(storeInto("burst[]", 1))
		}
		return sums.result()
	}
	wantEqual(t, "the widest margin that is given", resultWith(554).Stores[0].Margin, 0.3)
	res := resultWith(555)
	wantEqual(t, "stores", res.Stores, []result.Store{})
	wantEqual(t, "unexplained", *res.UnexplainedShare, 1)
	wantEqual(t, "warnings", res.Warnings, []result.Warning{{Code: "too-few-stores", Count: 1,
		Message: "too few stores were seen to tell which fields matter; watch for longer, under a steady load"}})
}

// In floating point, 1 − 0.8 − 0.2 is just under 0, and JSON would show that as -0.
func TestTheUnexplainedShareIsNeverNegative(t *testing.T) {
	sums := newTally()
	sums.addEvenly(128, storeInto("a[]", 1))
	sums.addEvenly(32, storeInto("b[]", 1))
	wantEqual(t, "unexplained", fmt.Sprint(*sums.result().UnexplainedShare), "0")
}

func TestAStoreNeedsThreeSightingsAndAShareThatShows(t *testing.T) {
	sums := newTally()
	sums.addEvenly(2, storeInto("twice[]", 1000))
	sums.addEvenly(3, storeInto("thrice[]", 900))
	sums.addEvenly(5292, storeInto("often[]", 1))
	sums.addEvenly(3, storeInto("shows[]", 1.7))  // 5.1 of 10,002 cards round to 0.001.
	sums.addEvenly(3, storeInto("hidden[]", 1.6)) // 4.8 round to 0.
	wantEqual(t, "stores", storeNames(sums.stores()), []string{"often[]", "thrice[]", "shows[]"})
}

func TestAtMost50StoresAreListedAndEqualOnesByName(t *testing.T) {
	sums := newTally()
	var names []string
	for i := range 51 {
		names = append(names, fmt.Sprintf("c%02d[]", i))
		sums.addEvenly(3, storeInto(names[i], 1))
	}
	wantEqual(t, "stores", storeNames(sums.stores()), names[:50])
}

func TestAStoreIsInferredIfMostOfItsCardsAre(t *testing.T) {
	for cards, want := range map[float64]bool{10: false, 10.1: true} {
		sums := newTally()
		sums.addEvenly(2, storeInto("a[]", 5))
		inferred := storeInto("a[]", cards)
		inferred.evidence = inferredField
		sums.add(inferred)
		wantEqual(t, fmt.Sprint(cards, " inferred cards to 10 others"), sums.stores()[0].IsInferred, want)
	}
}

func TestTheFiveCommonestValuesAreListed(t *testing.T) {
	var sums valueTally
	for class, cards := range map[string]float64{"a": 0.01, "b": 0.02, "d": 0.03, "c": 0.03, "e": 0.05, "f": 0.16} {
		sums.add(storedValue{class: class, isYoung: class < "c"}, cards)
	}
	values, youngShare := sums.result()
	wantEqual(t, "young share", youngShare, 0.1)
	wantEqual(t, "values", values, []result.StoredValue{
		{Class: "f", Share: 0.533}, {Class: "e", Share: 0.167}, {Class: "c", Share: 0.1}, {Class: "d", Share: 0.1},
		{Class: "b", Share: 0.067},
	})
}

func TestAtMost16384SitesAndClassesOfValuesAreKept(t *testing.T) {
	sums := newTally()
	var values valueTally
	for i := range 16385 {
		sums.add(storeInto(fmt.Sprint(i), 1))
		values.add(storedValue{class: fmt.Sprint(i)}, 1)
	}
	sums.add(storeInto("0", 1))
	wantEqual(t, "sites", len(sums.sites), 16384)
	wantEqual(t, "classes of values", len(values.cardsByClass), 16384)
	wantEqual(t, "all cards", sums.all.cards, 16386)
	wantEqual(t, "cards of a site that is kept", sums.sites[site{class: "0"}].cards, 2)
}

func TestSharesAreRoundedToThreeDecimalsAndMarginsUpwards(t *testing.T) {
	got := []float64{rounded(0.1234), rounded(0.1236), roundedUp(0.1231), roundedUp(0.5)}
	wantEqual(t, "numbers", got, []float64{0.123, 0.124, 0.124, 0.5})
}

// The sightings have unequal weights and come in bursts, and 30% of them are of one site.
func TestMarginsHoldInAbout95PercentOfRuns(t *testing.T) {
	const runs, share = 1000, 0.3
	random := rand.New(rand.NewPCG(3, 4))
	for _, burst := range []int{1, 10} {
		held := 0
		for range runs {
			var part, whole estimate
			for round := range 320 {
				cards, isOfSite := random.ExpFloat64(), random.Float64() < share
				for range burst {
					whole.add(cards, round%batchCount)
					if isOfSite {
						part.add(cards, round%batchCount)
					}
				}
			}
			if got, margin := part.shareOf(&whole); math.Abs(got-share) <= margin {
				held++
			}
		}
		if held < 930 || held > 980 {
			t.Errorf("with bursts of %d, the margin held in %d of %d runs", burst, held, runs)
		}
	}
}
