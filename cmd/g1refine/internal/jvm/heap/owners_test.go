package heap

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/g1refine/g1refine/refine/result"
)

const (
	mapClass     = "java/util/HashMap"
	entryClass   = "java/util/HashMap$Node"
	entriesClass = "[Ljava/util/HashMap$Node;"
	objectsClass = "[Ljava/lang/Object;"

	referenceClass   = "java/lang/ref/Reference"
	threadLocalClass = "java/lang/ThreadLocal"
	threadEntryClass = "java/lang/ThreadLocal$ThreadLocalMap$Entry"

	valueField = "java.util.HashMap$Node.value"
)

// addContainerClasses adds some of the JDK's classes, and an application's Shop.
func (j *fakeJVM) addContainerClasses() {
	j.addClass(entryClass, objectClass, 32, reference("value", 16, 0), reference("next", 24, 0))
	j.addArrayClass(entriesClass)
	j.addArrayClass(objectsClass)
	j.addClass(mapClass, objectClass, 24, reference("table", 16, 0))
	j.addClass("a/Shop", objectClass, 32,
		reference("prices", 16, final), reference("stock", 24, final), reference("INSTANCE", staticOffset, static))
	j.addClass("a/Builder", objectClass, 24, reference("map", 16, 0))
	j.addClass("a/Cache", mapClass, 24)
	j.addClass("a/Padding", objectClass, 64*kb)
	j.addClass(referenceClass, objectClass, 24, reference("referent", 16, 0))
	j.addClass(threadLocalClass, objectClass, 16)
	j.addClass(threadEntryClass, referenceClass, 32, reference("value", 24, 0))
}

// newMap allocates a map in the spare region, whose entries are in chains of two. The map is far from its table.
func (j *fakeJVM) newMap(size int) (hashMap uint64, entries []uint64) {
	var buckets []uint64
	for range size / 2 {
		second := j.newObject(spareOldAt, entryClass)
		first := j.newObject(spareOldAt, entryClass, 0, second)
		buckets = append(buckets, first)
		entries = append(entries, first, second)
	}
	table := j.newArray(entriesClass, buckets...)
	j.newObject(spareOldAt, "a/Padding")
	return j.newObject(spareOldAt, mapClass, table), entries
}

func TestTwoMapsOfOneTypeHaveTheirOwnOwners(t *testing.T) {
	inBothReleases(t, func(t *testing.T, j *fakeJVM) {
		j.populate()
		j.addContainerClasses()
		prices, priceEntries := j.newMap(9000)
		stock, stockEntries := j.newMap(6000)
		_, localEntries := j.newMap(3000)
		j.newMirror(spareOldAt, "a/Shop", j.newObject(nodesAt, "a/Shop", prices, stock))
		res := j.blame(t, 4*time.Second, func(ms int) {
			j.collectEvery(20, ms)
			for range 3 {
				j.store(priceEntries[j.random.IntN(9000)]+16, j.anyYoung())
			}
			for range 2 {
				j.store(stockEntries[j.random.IntN(6000)]+16, j.anyNode())
			}
			j.store(localEntries[j.random.IntN(3000)]+16, j.anyYoung())
		})
		wantShares(t, res, map[string]float64{valueField: 1})
		owners := res.Stores[0].Owners
		if len(owners) != 2 || !res.Stores[0].IsInContainer {
			t.Fatalf("%+v", res.Stores[0])
		}
		for i, want := range []struct {
			name, value  string
			share, young float64
		}{{"a.Shop.prices", "java.lang.Object", 3. / 6, 1}, {"a.Shop.stock", "a.Outer$Node", 2. / 6, 0}} {
			got := owners[i]
			if got.Name() != want.name || math.Abs(got.Share-want.share) > 0.05 || got.Margin > 0.05 {
				t.Errorf("%+v, want %+v", got, want)
			}
			if got.Values[0] != (result.StoredValue{Class: want.value, Share: 1}) || got.YoungShare != want.young {
				t.Errorf("%+v, want %+v", got, want)
			}
			path := strings.Join(got.Path, " ")
			if !strings.HasPrefix(path, want.name+" java.util.HashMap.table java.util.HashMap$Node[] ") ||
				!strings.HasSuffix(path, " "+valueField) {
				t.Errorf("the path is %s", path)
			}
		}
		if search := res.OwnerSearch; search.SearchedShare != 1 || math.Abs(search.FoundShare-5./6) > 0.04 {
			t.Errorf("%+v", search)
		}
	})
}

func TestTheApplicationsOwnFieldNeedsNoOwner(t *testing.T) {
	j := newFakeJVM(jdk17).populate()
	res := j.blame(t, 3*time.Second, func(ms int) {
		j.collectEvery(20, ms)
		j.store(j.anyNode()+linkOffset, j.anyYoung())
	})
	if store := res.Stores[0]; store.IsInContainer || len(store.Owners) > 0 || res.OwnerSearch != nil {
		t.Errorf("%+v", res)
	}
}

// Batch 0 has 100,000 sightings of 1 card, and batch 1 has 100 of 3,000.
func TestTheReservoirKeepsTheSumsOfWeights(t *testing.T) {
	var r reservoir
	random := rand.New(rand.NewPCG(5, 6))
	for i := range 100_000 {
		r.add(sighting{cards: 1}, 0, random)
		if i%1000 == 0 {
			r.add(sighting{cards: 3000}, 1, random)
		}
	}
	samples := r.take()
	var cards [2]float64
	for _, sample := range samples {
		cards[sample.batch] += sample.cards
	}
	if len(samples) != samplesPerSearch || math.Abs(cards[0]-100_000) > 10_000 || cards[1] != 300_000 {
		t.Errorf("%d samples stand for %v cards", len(samples), cards)
	}
}

func TestASamplesPathRunsFromItsOwnerToTheWrittenSite(t *testing.T) {
	via := func(class, name string, r role) step {
		return step{via: &link{slot: slot{site: site{class: class, field: name}, field: field{name: name}}, role: r}}
	}
	owner, next := via("a.Shop", "prices", applicationField), via("Node", "next", insideContainer)
	key, value := via("Entry", "referent", threadLocalKey), via("Entry", "value", insideContainer)
	thread := via("a.Worker", "threadLocals", otherRoot)
	thread.via.slot.field.declaredBy = "java.lang.Thread"
	prices, threadLocals := owner.via.slot.site, site{class: "java.lang.Thread", field: "threadLocals"}
	for name, test := range map[string]struct {
		steps []step
		want  ownerSample
	}{
		"a list": {[]step{owner, next, next}, ownerSample{
			rank: bestOwner, state: sampleDone, owner: ownerField{prices, false},
			path: []string{"a.Shop.prices", "Node.next"},
		}},
		"a ThreadLocal": {[]step{owner, key, value}, ownerSample{
			rank: unreferencedOwner, owner: ownerField{prices, true},
			path: []string{"a.Shop.prices", "Entry.value", "Node.next"},
		}},
		"a thread": {[]step{thread, value}, ownerSample{
			rank: lesserOwner, owner: ownerField{threadLocals, true},
			path: []string{"java.lang.Thread.threadLocals", "Entry.value", "Node.next"},
		}},
	} {
		got := ownerSample{written: next.via.slot, owner: ownerField{isThreadLocal: true}}
		got.setOwner(test.steps, test.want.rank)
		test.want.written = next.via.slot
		wantEqual(t, name, got, test.want)
	}
}

func TestASampleKeepsTheOwnerThatItHadBeforeItMoved(t *testing.T) {
	for r, want := range map[rank]sampleState{noOwner: sampleMoved, lesserOwner: sampleDone} {
		sample := ownerSample{rank: r}
		sample.giveUpAsMoved()
		wantEqual(t, fmt.Sprint("state with rank ", r), sample.state, want)
	}
}

func TestARetriedSampleEndsLikeAnyOther(t *testing.T) {
	moved := ownerSample{state: sampleRetried}
	moved.giveUpAsMoved()
	wantEqual(t, "state of one that has moved", moved.state, sampleMoved)

	owned := ownerSample{state: sampleRetried, rank: lesserOwner}
	owned.setOwner([]step{{via: &link{}}}, bestOwner)
	wantEqual(t, "state of one that has found a better owner", owned.state, sampleDone)
	wantEqual(t, "its rank", owned.rank, bestOwner)
}

// Each priority is the sighting's cards divided by 1 − 0.25.
func TestTheReservoirKeepsThe1000HighestPriorities(t *testing.T) {
	var r reservoir
	random := rand.New(alwaysAQuarter{})
	written, value := slot{at: 8}, storedValue{class: "a.Item"}
	add := func(cards float64) { r.add(sighting{slot: written, value: value, cards: cards}, 7, random) }
	for n := range 1999 {
		add(3 * float64(n+1))
	}
	wantEqual(t, "samples before it is full", len(r.samples), 1999)
	add(3 * 2000)
	wantEqual(t, "highest priority that was dropped", r.highestDropped, 4*1000)
	add(3 * 1000)
	wantEqual(t, "samples", len(r.samples), 1000)

	samples := r.take()
	wantEqual(t, "the first and the last", []ownerSample{*samples[0], *samples[999]}, []ownerSample{
		{written: written, value: value, batch: 7, priority: 4 * 2000, cards: 3 * 2000},
		{written: written, value: value, batch: 7, priority: 4 * 1001, cards: 4 * 1000},
	})
	wantEqual(t, "reservoir", r, reservoir{})
	for offered, want := range map[int]float64{1000: 3, 1001: 4} {
		for range offered {
			add(3)
		}
		samples = r.take()
		wantEqual(t, fmt.Sprint("samples of ", offered), len(samples), 1000)
		wantEqual(t, fmt.Sprint("cards of one of ", offered), samples[0].cards, want)
	}
}

func TestOnlyStoresIntoContainersAreOfferedAndEachHasItsOwnClass(t *testing.T) {
	finder := newOwnerFinder(newFakeJVM(jdk17).layout(t), Options{LookThrough: []string{"lib"}}, 1)
	shared := &class{at: 8, fields: &classFields{}}
	finder.offer(storeInto("a[]", 1), 1) // Its object is unknown.
	for batch, name := range []string{"a.Shop", "lib.Bag"} {
		finder.offer(sighting{slot: slot{holder: object{class: shared}, site: site{class: name}}, cards: 1}, batch)
	}
	samples := finder.reservoir.take()
	if len(samples) != 1 || samples[0].batch != 1 {
		t.Fatalf("the samples are %+v", samples)
	}
	wantEqual(t, "the sample's class", samples[0].written.holder.class, &class{at: 8})
	wantEqual(t, "the sampler's class", shared, &class{at: 8, fields: &classFields{}})
	wantEqual(t, "what the search looks through", finder.search.containers, containers{"lib"})
}

// finderFixture is a finder of the owner of one array, which a static field in another region holds.
// Its methods that wait are for a bubble of package synctest.
type finderFixture struct {
	*ownerFinder
	jvm     *fakeJVM
	written slot
}

func newFinderFixture(t *testing.T, opts Options) finderFixture {
	j, s := newShopSearch(t)
	held := j.newArray(objectsClass, 0, 0)
	j.newMirror(nodesAt, "a/Shop", held)
	return finderFixture{newOwnerFinder(s.layout, opts, 1), j, s.addSample(held).written}
}

func (f finderFixture) offerSamples(count int) {
	for batch := range count {
		f.offer(sighting{slot: f.written, cards: 1}, batch)
	}
}

// delayNextSearch makes the next read of the heap take some time.
func (f finderFixture) delayNextSearch(d time.Duration) {
	f.jvm.onRead = func(read span) {
		if read.from >= heapAt {
			f.jvm.onRead = nil
			time.Sleep(d)
		}
	}
}

// pollAfter waits, polls, and reports whether a search has been started and not collected.
func (f finderFixture) pollAfter(d time.Duration) bool {
	time.Sleep(d)
	synctest.Wait()
	f.poll(cancelled())
	synctest.Wait()
	return f.running != nil
}

// outcome returns how far the searches have got.
func (f finderFixture) outcome() result.OwnerSearch {
	res := &result.Blame{Stores: []result.Store{{Class: "java.lang.Object[]", Share: 1}}}
	f.addOwners(res)
	return *res.OwnerSearch
}

// searchOf returns the outcome of a search that took some time, and whose three shares are the same.
func searchOf(took time.Duration, share float64) result.OwnerSearch {
	return result.OwnerSearch{Seconds: took.Seconds(), SearchedShare: share, FoundShare: share, HeapShare: share}
}

func TestTheFirstSearchComesAfterASecondIfThereAreSamples(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		idle, f := newFinderFixture(t, Options{}), newFinderFixture(t, Options{})
		f.offerSamples(3)
		f.delayNextSearch(100 * ms)
		running := []bool{f.pollAfter(999 * ms), f.pollAfter(ms), f.pollAfter(99 * ms), f.pollAfter(ms)}
		wantEqual(t, "running after 999, 1,000, 1,099 and 1,100 ms", running, []bool{false, true, true, false})
		wantEqual(t, "outcome", f.outcome(), searchOf(100*ms, 1))
		wantEqual(t, "running with no samples", idle.pollAfter(0), false)
	})
}

func TestSearchesBecomeRarerAndUseASixthOfACPUAtMost(t *testing.T) {
	const second = time.Second
	for name, test := range map[string]struct{ start, took, rest time.Duration }{
		"at least a second":            {2 * second, 0, second},
		"a quarter of the watch":       {39 * second, second, 10 * second},
		"at most 30 s":                 {200 * second, 0, 30 * second},
		"five times the last search's": {200 * second, 8 * second, 40 * second},
	} {
		synctest.Test(t, func(t *testing.T) {
			f := newFinderFixture(t, Options{})
			f.offerSamples(1)
			f.delayNextSearch(test.took)
			f.pollAfter(test.start)
			f.pollAfter(test.took)
			wantEqual(t, name, time.Until(f.nextSearch), test.rest)
		})
	}
}

func TestASearchIsCutShortAtItsLimit(t *testing.T) {
	for _, test := range []struct {
		limit, took time.Duration
		searched    float64
	}{{0, 9999 * ms, 1}, {0, 10001 * ms, 0}, {50 * ms, 49 * ms, 1}, {50 * ms, 51 * ms, 0}} {
		for _, isLast := range []bool{false, true} {
			synctest.Test(t, func(t *testing.T) {
				f := newFinderFixture(t, Options{SearchLimit: test.limit})
				f.offerSamples(3)
				f.delayNextSearch(test.took)
				if isLast {
					f.finish(t.Context(), func(limit time.Duration) {
						wantEqual(t, "limit", limit, cmp.Or(test.limit, 10*time.Second))
					})
				} else {
					f.pollAfter(time.Second)
					f.pollAfter(test.took)
				}
				want := searchOf(test.took, test.searched)
				wantEqual(t, fmt.Sprintf("%+v, as the last search: %v", test, isLast), f.outcome(), want)
			})
		}
	}
}

// The search in the background is stopped in a read that takes 2 s, and the last search has one that takes 3 s.
func TestTheLastSearchGoesOnWithTheOneInTheBackground(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFinderFixture(t, Options{})
		f.offerSamples(3)
		f.delayNextSearch(2 * time.Second)
		f.pollAfter(time.Second)
		f.finish(t.Context(), func(time.Duration) {
			wantEqual(t, "the sample is still open", f.search.samples[0].isOpen(), true)
			f.delayNextSearch(3 * time.Second)
		})
		want := searchOf(5*time.Second, 1)
		wantEqual(t, "outcome", f.outcome(), want)
		f.finish(t.Context(), func(time.Duration) { t.Error("it searches with no samples left") })
		wantEqual(t, "outcome with no more samples", f.outcome(), want)
	})
}

func TestOneSampleIsWorthALastSearch(t *testing.T) {
	f := newFinderFixture(t, Options{SearchLimit: time.Hour})
	f.offerSamples(1)
	f.finish(t.Context(), func(time.Duration) {})
	wantEqual(t, "searched share", f.outcome().SearchedShare, 1)
}

// The JVM ends in a search that has found the owner of 3 samples, and has not finished with 9 others.
func TestASearchThatTheJVMsEndCutShortCountsOnlyIfItIsTheFirst(t *testing.T) {
	for _, test := range []struct {
		isFirst, hasEnded bool
		searched          float64
	}{{true, true, 3. / 12}, {false, true, 1}, {false, false, 6. / 15}} {
		f := newFinderFixture(t, Options{SearchLimit: time.Hour})
		if !test.isFirst {
			f.offerSamples(3)
			f.finish(t.Context(), func(time.Duration) {})
		}
		f.search.samples = slices.Concat(
			slices.Repeat([]*ownerSample{{written: f.written, cards: 1, state: sampleDone, rank: bestOwner}}, 3),
			slices.Repeat([]*ownerSample{{written: f.written, cards: 1}}, 9),
		)
		if test.hasEnded {
			f.jvm.end()
		}
		hasSearched := false
		f.finish(cancelled(), func(time.Duration) { hasSearched = true })
		wantEqual(t, fmt.Sprintf("has searched with %+v", test), hasSearched, !test.hasEnded)
		wantEqual(t, fmt.Sprintf("searched share with %+v", test), f.outcome().SearchedShare, test.searched)
	}
}

// addEvenly adds a sample so many times, each to the next batch.
func (t *ownerTally) addEvenly(count int, sample ownerSample) {
	for i := range count {
		sample.batch = i % batchCount
		t.add(&sample)
	}
}

func newOwnerTally() *ownerTally { return &ownerTally{sites: map[site]*siteOwners{}} }

// ownedBy returns a sample whose owner is a field of a.Shop.
func ownedBy(name string, cards float64, path ...string) ownerSample {
	owner := ownerField{site: site{class: "a.Shop", field: name}}
	return ownerSample{cards: cards, state: sampleDone, rank: lesserOwner, owner: owner, path: path}
}

func ownerNames(owners []result.Owner) (names []string) {
	for _, owner := range owners {
		names = append(names, owner.Field)
	}
	return names
}

// Of the first array's 320 samples that did not move, 160 and 64 have owners, 64 have none, and 32 were cut short.
func TestOwnersHaveSharesOfTheirStoreAndTheSearchOfAllContainers(t *testing.T) {
	finder := &ownerFinder{tally: *newOwnerTally()}
	finder.tally.searchTime = 1234567 * us
	finder.tally.heapShare = 2. / 3
	add := func(count int, sample ownerSample) {
		sample.written.site = site{class: "a.Item[]"}
		finder.tally.addEvenly(count, sample)
	}
	common, rare := ownedBy("stock", 2, "z", "common"), ownedBy("stock", 2, "a", "rare")
	common.owner.isStatic, rare.owner.isStatic = true, true
	common.value, rare.value = storedValue{"a.New", true}, storedValue{"a.Old", false}
	local := ownedBy("local", 2, "only")
	local.owner.isThreadLocal = true
	local.state = sampleOpen
	add(64, rare)
	add(96, common)
	add(64, local)
	add(32, ownerSample{cards: 2, state: sampleDone})
	add(32, ownerSample{cards: 2, state: sampleRetried})
	add(32, ownerSample{cards: 2, state: sampleOpen})
	add(32, ownerSample{cards: 2, state: sampleMoved})

	res := &result.Blame{Stores: []result.Store{
		{Class: "a.Shop", Field: new("last"), Share: 0.5},
		{Class: "a.Unsearched[]", Share: 0.1},
		{Class: "a.Item[]", Share: 0.3},
	}}
	want := &result.Blame{Stores: slices.Clone(res.Stores)}
	want.OwnerSearch = &result.OwnerSearch{
		Seconds: 1.235, SearchedShare: 0.3 * 0.9 / 0.4, FoundShare: 0.3 * 0.7 / 0.4, HeapShare: 0.667,
	}
	want.Stores[1].IsInContainer = true
	want.Stores[2].IsInContainer = true
	want.Stores[2].Owners = []result.Owner{{
		Class: "a.Shop", Field: "stock", IsStatic: true, Path: []string{"z", "common"},
		Share: 0.5, Margin: 0.055, // 1.96 × √(162 × 162 / 324³) is 0.0544.
		Values: []result.StoredValue{{Class: "a.New", Share: 0.6}, {Class: "a.Old", Share: 0.4}}, YoungShare: 0.6,
	}, {
		Class: "a.Shop", Field: "local", IsThreadLocal: true, Path: []string{"only"}, Values: []result.StoredValue{},
		Share: 0.2, Margin: 0.044, // 1.96 × √(66 × 258 / 324³) is 0.0439.
	}}
	finder.addOwners(res)
	wantEqual(t, "result", res, want)
}

// The first array has 60% of the cards. Its search was finished, and found an owner. That of the second was cut short
// for half of the samples, and found an owner for the others.
func TestTheSearchedAndFoundSharesAreSummedOverAllContainers(t *testing.T) {
	finder := &ownerFinder{tally: *newOwnerTally()}
	add := func(class string, sample ownerSample) {
		sample.written.site.class = class
		finder.tally.addEvenly(3, sample)
	}
	add("a[]", ownedBy("prices", 1))
	add("b[]", ownedBy("stock", 1))
	add("b[]", ownerSample{cards: 1, state: sampleOpen})
	res := &result.Blame{Stores: []result.Store{{Class: "a[]", Share: 0.6}, {Class: "b[]", Share: 0.4}}}
	finder.addOwners(res)
	wantEqual(t, "search", *res.OwnerSearch, result.OwnerSearch{SearchedShare: 0.6 + 0.4/2, FoundShare: 0.6 + 0.4/2})
}

func TestTheHeapShareIsThatOfTheSearchWhichScannedMost(t *testing.T) {
	f := newFinderFixture(t, Options{})
	for _, circled := range []uint64{10, 30, 20} {
		f.search.bytesCircled = circled
		f.search.oldBytes = 100
		f.collect(0)
	}
	wantEqual(t, "share", f.outcome().HeapShare, 0.3)
}

func TestAnOwnersValuesAndPathsAreWeighedByTheirCards(t *testing.T) {
	heavy, light := ownedBy("stock", 6, "heavy"), ownedBy("stock", 1, "light")
	heavy.value = storedValue{"a.Heavy", true}
	light.value = storedValue{"a.Light", false}
	sums := newOwnerTally()
	sums.addEvenly(1, heavy)
	sums.addEvenly(2, light)
	got := sums.sites[site{}].result()[0]
	wantValues := []result.StoredValue{{Class: "a.Heavy", Share: 0.75}, {Class: "a.Light", Share: 0.25}}
	wantEqual(t, "values", got.Values, wantValues)
	wantEqual(t, "path", got.Path, []string{"heavy"})
}

// Each of the six owners' shares is rounded up to 0.167.
func TestTheFoundShareIsAtMostOne(t *testing.T) {
	finder := &ownerFinder{tally: *newOwnerTally()}
	for i := range 6 {
		sample := ownedBy(fmt.Sprint(i), 1)
		sample.written.site.class = "a[]"
		finder.tally.addEvenly(3, sample)
	}
	res := &result.Blame{Stores: []result.Store{{Class: "a[]", Share: 1}}}
	finder.addOwners(res)
	wantEqual(t, "found share", res.OwnerSearch.FoundShare, 1)
}

func TestAnOwnerNeedsThreeSamplesAndAShareThatShows(t *testing.T) {
	sums := newOwnerTally()
	sums.addEvenly(2, ownedBy("twice", 3500))
	sums.addEvenly(3, ownedBy("thrice", 1000))
	sums.addEvenly(3, ownedBy("shows", 1.7))  // 5.1 of 10,010 cards round to 0.001.
	sums.addEvenly(3, ownedBy("hidden", 1.6)) // 4.8 round to 0.
	wantEqual(t, "owners", ownerNames(sums.sites[site{}].result()), []string{"thrice", "shows"})
}

func TestOwnersAreListedByTheirCardsHoweverLightTheirSamplesAre(t *testing.T) {
	sums := newOwnerTally()
	sums.addEvenly(3, ownedBy("heavy", 10))
	sums.addEvenly(31, ownedBy("light", 1))
	wantEqual(t, "owners", ownerNames(sums.sites[site{}].result()), []string{"light", "heavy"})
}

func TestAtMost20OwnersAreListedAndEqualOnesByName(t *testing.T) {
	sums := newOwnerTally()
	var names []string
	for i := range 21 {
		names = append(names, fmt.Sprintf("f%02d", i))
		sums.addEvenly(3, ownedBy(names[i], 1))
	}
	wantEqual(t, "owners", ownerNames(sums.sites[site{}].result()), names[:20])
}

func TestAtMost16384SitesAndOwnersAnd64PathsAreKept(t *testing.T) {
	sums := newOwnerTally()
	for i := range 16385 {
		sums.addEvenly(1, ownedBy("first", 0.5, fmt.Sprint(i)))
		sums.addEvenly(1, ownedBy(fmt.Sprint(i), 1))
		sums.add(&ownerSample{written: slot{site: site{class: fmt.Sprint(i)}}})
	}
	sums.addEvenly(1, ownedBy("first", 2, "63"))
	owners := sums.sites[site{}].owners
	paths := owners[ownedBy("first", 0).owner].cardsByPath
	wantEqual(t, "sites, owners and paths", []int{len(sums.sites), len(owners), len(paths)}, []int{16384, 16384, 64})
	wantEqual(t, "cards of a path that is kept", paths["63"], 2.5)
}
