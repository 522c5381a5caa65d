package heap

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

const us, ms = time.Microsecond, time.Millisecond

// newSampler returns a sampler whose random choices are always the first, and whose random shares are a quarter.
func (j *fakeJVM) newSampler(t *testing.T) *sampler {
	s := newSampler(j.layout(t), j, 1)
	s.random = rand.New(alwaysAQuarter{})
	return s
}

// meteredSystem is a fake JVM's system that records its sleeps, and whose CPU time only the test adds to.
type meteredSystem struct {
	*fakeJVM
	cpu    time.Duration
	sleeps []time.Duration
}

func (m *meteredSystem) threadCPUTime() time.Duration { return m.cpu }

func (m *meteredSystem) sleep(d time.Duration) {
	m.sleeps = append(m.sleeps, d)
	m.fakeJVM.sleep(d)
}

func meter(s *sampler, j *fakeJVM) *meteredSystem {
	m := &meteredSystem{fakeJVM: j, cpu: time.Hour}
	s.system = m
	return m
}

// The look comes 10 ms after the last one. A round waits for a gap of 4 ms, and the rest is three quarters of its mean.
func TestALookDoesARoundAndThenRestsToKeepToItsShareOfACPU(t *testing.T) {
	type outcome struct {
		sleeps                      []time.Duration
		stopped, sampled, unsampled time.Duration
		nextGap                     time.Duration
		blocksPerRound              float64
		hasSurveyed                 bool
	}
	const leastRest = 375 * us
	for name, test := range map[string]struct {
		surveyIn, cpu                     time.Duration
		isStopped, isInPause, meetsAPause bool
		want                              outcome
	}{
		// The next gap of 4.4 ms earns 616 µs.
		"a cheap round": {
			cpu:  490 * us,
			want: outcome{[]time.Duration{4 * ms, leastRest}, 0, 10 * ms, 0, 4400 * us, 4 * 616. / 490.001, true},
		},
		// At 0.14 CPUs, 2.8 ms of CPU time take 20 ms to earn. The gap was 4 of them.
		"a costly round": {
			cpu: 2800 * us, want: outcome{[]time.Duration{4 * ms, 12 * ms}, 0, 10 * ms, 0, 4400 * us, 2, true},
		},
		"a very costly round": {
			cpu: time.Second, want: outcome{[]time.Duration{4 * ms, 150 * ms}, 0, 10 * ms, 0, 4400 * us, 2, true},
		},
		"a round that meets a pause": {
			meetsAPause: true, want: outcome{[]time.Duration{4 * ms, leastRest}, 0, 0, 10 * ms, 2 * ms, 5.2, true},
		},
		"in a pause": {isInPause: true, want: outcome{[]time.Duration{leastRest}, 0, 0, 0, 4 * ms, 4, true}},
		"stopped":    {isStopped: true, want: outcome{[]time.Duration{40 * ms}, 10 * ms, 0, 0, 4 * ms, 4, false}},
		"before the next survey": {
			surveyIn: 1, isInPause: true, want: outcome{[]time.Duration{leastRest}, 0, 0, 0, 4 * ms, 4, false},
		},
	} {
		j := newFakeJVM(jdk17)
		j.pad(nodesAt, 64)
		j.sleep(5 * ms)
		s := j.newSampler(t)
		j.sleep(10 * ms)
		m := meter(s, j)
		s.nextSurvey = j.now().Add(test.surveyIn)
		j.isStopped = test.isStopped
		j.setCollecting(test.isInPause)
		j.application = func(int) {
			m.cpu = time.Hour + test.cpu
			j.setCollecting(test.meetsAPause)
		}
		s.sampleOnce()
		for i, d := range m.sleeps {
			m.sleeps[i] = d.Round(us)
		}
		wantEqual(t, name, outcome{
			m.sleeps, s.tally.stoppedTime, s.tally.applicationTime, s.unsampledTime, s.gap.Round(us), s.blocksPerRound,
			len(s.survey.blocks) > 0,
		}, test.want)
		wantEqual(t, name+", the last look", s.lastLook, time.Unix(0, 0).Add(15*ms))
	}
}

// The three looks come 10 ms apart, and the round of the first meets a pause.
func TestTheTimeOfARoundThatFailedGoesToTheNext(t *testing.T) {
	j := newFakeJVM(jdk17)
	s := j.newSampler(t)
	var got []time.Duration
	for look := range 3 {
		j.elapsed = time.Duration(look+1) * 10 * ms
		j.application = func(int) {
			if look == 0 {
				j.collect()
			}
		}
		s.sampleOnce()
		got = append(got, s.tally.applicationTime)
	}
	wantEqual(t, "time that was sampled", got, []time.Duration{0, 20 * ms, 30 * ms})
}

// Only the survey reads the table of regions here, since there is no block to watch.
func TestARoundDoesNotRestForTheCPUTimeOfASurvey(t *testing.T) {
	j := newFakeJVM(jdk17)
	s := j.newSampler(t)
	m := meter(s, j)
	j.onRead = func(read span) {
		if read.from == j.regionTableAt {
			m.cpu += time.Second
		}
	}
	s.sampleOnce()
	wantEqual(t, "the gap and the shortest rest", m.sleeps, []time.Duration{4 * ms, 375 * us})
}

func TestSurveysUse4PercentOfACPU(t *testing.T) {
	j := newFakeJVM(jdk17)
	s := j.newSampler(t)
	m := meter(s, j)
	began := j.now()
	j.onRead = func(span) {
		m.cpu = time.Hour + 2*ms
		j.elapsed = 3 * ms
	}
	s.updateSurvey()
	wantEqual(t, "time to the next survey", s.nextSurvey.Sub(began).Round(us), 50*ms)
}

// The array has 4,096 cards, and all are dirty. Each points to an object whose class and region have just changed.
func TestASurveySpreadsANewArraysCardsOverAllBatches(t *testing.T) {
	j := newFakeJVM(jdk17)
	s := j.newSampler(t)
	s.updateSurvey()
	value := j.newObject(edenAt, nodeClass)
	s.withValues([]sighting{{valueAt: value}}, 0)
	j.renameNodeClass('b')
	j.setRegion(edenAt, oldTag, edenAt+nodeSize)
	j.collect()
	j.putHumongous(arrayAt, arrayClass)
	for at := uint64(arrayAt); at < arrayAt+2*mb; at += cardSize {
		j.store(at+16, value)
	}
	var told [32]float64
	s.onSighting = func(seen sighting, batch int) { told[batch] += seen.cards }
	s.updateSurvey()
	want := [32]float64(slices.Repeat([]float64{128}, 32))
	wantEqual(t, "cards in the tally", s.tally.all.byBatch, want)
	wantEqual(t, "cards that were passed on", told, want)
	wantEqual(t, "values", s.tally.sites[site{class: baseArray}].values,
		valueTally{cardsByClass: map[string]float64{"b.Outer$Node": 4096}})
}

func TestARoundSeesClassesAfreshAndRegionsAfreshAfterAPause(t *testing.T) {
	j := newFakeJVM(jdk17)
	holder, value := j.newObject(nodesAt, "a/Base"), j.newObject(edenAt, nodeClass)
	j.collect()
	s := j.newSampler(t)
	s.updateSurvey()
	type told struct {
		value storedValue
		batch int
	}
	var got []told
	s.onSighting = func(seen sighting, batch int) { got = append(got, told{seen.value, batch}) }
	j.application = func(int) { j.store(holder+linkOffset, value) }
	round := func(collection uint64) {
		j.write(holder+linkOffset, 0)
		j.cleanCards()
		s.round(collection)
	}
	round(1)
	j.renameNodeClass('b')
	j.setRegion(edenAt, oldTag, edenAt+nodeSize) // No real JVM does this without a pause, so it need not be noticed.
	round(1)
	j.collect()
	round(2)
	wantEqual(t, "sightings", got, []told{
		{storedValue{"a.Outer$Node", true}, 1},
		{storedValue{"b.Outer$Node", true}, 2},
		{storedValue{"b.Outer$Node", false}, 3},
	})
}

// Only in this order is every lasting store that dirties a card also seen in the data.
func TestARoundReadsABlocksCardsBetweenItsTwoCopies(t *testing.T) {
	j := newFakeJVM(jdk17)
	j.pad(nodesAt, 64)
	s := j.newSampler(t)
	s.updateSurvey()
	var reads []string
	j.onRead = func(read span) {
		switch read.from {
		case nodesAt:
			reads = append(reads, "data")
		case j.cardAddress(nodesAt):
			reads = append(reads, "cards")
		}
	}
	s.round(0)
	wantEqual(t, "reads", reads, []string{"data", "cards", "cards", "data"})
}

// The round stands for a sixth of 12 s, which is the time in which the rate's sums fall by a factor of e.
func TestARoundAgesTheCleaningRateByTheTimeThatItStandsFor(t *testing.T) {
	s := newFakeJVM(jdk17).newSampler(t)
	s.refinement = cleaningRate{cleaned: 1, seconds: 3}
	s.unsampledTime = 12 * time.Second
	s.round(0)
	wantEqual(t, "sums", s.refinement, cleaningRate{cleaned: 1 / math.E, seconds: 3 / math.E})
}

// The gap is 4 ms, and the last round came after 5 pauses.
func TestALongPeriodIsSpreadOverSeveralRounds(t *testing.T) {
	for _, test := range []struct {
		unsampled  time.Duration
		collection uint64
		want       period
	}{
		{39 * ms, 5, period{39 * ms, 0}},
		{41 * ms, 8, period{40 * ms, 3}},   // That is ten gaps.
		{600 * ms, 6, period{100 * ms, 1}}, // That is a sixth.
		{0, 4, period{}},                   // The JVM's count has wrapped around.
	} {
		s := &sampler{gap: 4 * ms, unsampledTime: test.unsampled, lastCollection: 5}
		wantEqual(t, fmt.Sprint("period of ", test.unsampled), s.takePeriod(test.collection), test.want)
		wantEqual(t, "time that is left", s.unsampledTime, test.unsampled-test.want.length)
		wantEqual(t, "pauses that are accounted for", s.lastCollection, test.collection)
	}
}

func TestPausesBeforeTheWatchAreInNoPeriod(t *testing.T) {
	j := newFakeJVM(jdk17)
	j.collect()
	j.collect()
	wantEqual(t, "pauses", j.newSampler(t).takePeriod(3).pauses, 1)
}

func TestABlockIsCopiedUpToItsRegionsTop(t *testing.T) {
	for size, cards := range map[uint64][]byte{
		512: {dirty}, 513 + 7: {dirty, clean}, 2 * blockSize: append([]byte{dirty}, allClean[:63]...),
	} {
		j := newFakeJVM(jdk17)
		j.pad(nodesAt, blockSize)
		at := j.pad(nodesAt, size)
		j.mark(at)
		j.sleep(3 * ms)
		pick := pickedBlock{at: at, weight: 7}
		length := min(size, blockSize)
		wantEqual(t, fmt.Sprint(size, " bytes"), j.newSampler(t).copyBlocks([]pickedBlock{pick}), []*watchedBlock{{
			pickedBlock: pick, before: j.at(at)[:length], after: make([]byte, length),
			cardsBefore: cards, cardsAfter: cards, cardsRead: j.now(), timesDirtied: make([]uint8, len(cards)),
		}})
	}
}

func TestABlockThatIsNoLongerOldOrCannotBeReadIsLeftOut(t *testing.T) {
	j := newFakeJVM(jdk17)
	j.pad(nodesAt, blockSize)
	j.pad(spareOldAt, blockSize)
	j.pad(edenAt, blockSize)
	picks := []pickedBlock{{at: nodesAt}, {at: nodesAt + blockSize}, {at: edenAt}, {at: spareOldAt}}
	s := j.newSampler(t)
	for unreadable, want := range map[uint64][]uint64{
		0: {nodesAt, spareOldAt}, nodesAt: {spareOldAt}, j.cardAddress(nodesAt): {spareOldAt},
	} {
		j.unreadable = unreadable
		var got []uint64
		for _, block := range s.copyBlocks(picks) {
			got = append(got, block.at)
		}
		wantEqual(t, fmt.Sprintf("blocks without %#x", unreadable), got, want)
	}
}

func TestARoundWatchesAtMost8MB(t *testing.T) {
	j := newFakeJVM(jdk17)
	j.pad(nodesAt, blockSize)
	blocks := j.newSampler(t).copyBlocks(slices.Repeat([]pickedBlock{{at: nodesAt}}, 257))
	wantEqual(t, "blocks", len(blocks), 256)
}

func TestARoundHasRoomForOneBlockOfTheLargestHeap(t *testing.T) {
	j := newFakeJVM(jdk17)
	l := j.layout(t)
	l.heap.size = 4 << 40
	wantEqual(t, "room for two copies", len(newSampler(l, j, 1).buffer), 2*16*mb)
}

func TestCardsAreLookedAtEightTimesInADirtyCardsLife(t *testing.T) {
	for _, test := range []struct {
		gap, cardLife time.Duration
		looks         int
	}{
		{24 * ms, time.Hour, 1},
		{24 * ms, 97 * ms, 1},
		{24 * ms, 95 * ms, 2},
		{24 * ms, 31 * ms, 6},
		{24 * ms, ms, 8},
		{1500 * us, us, 3}, // The looks are at least half a millisecond apart.
	} {
		j := newFakeJVM(jdk17)
		j.pad(nodesAt, 64)
		s := j.newSampler(t)
		m := meter(s, j)
		s.gap = test.gap
		s.refinement = cleaningRate{cleaned: 1, seconds: test.cardLife.Seconds()}
		blocks := s.copyBlocks([]pickedBlock{{at: nodesAt}})
		copies := j.heapReads(1, func() { s.followCards(blocks, 0) })
		want := slices.Repeat([]time.Duration{test.gap / time.Duration(test.looks)}, test.looks)
		wantEqual(t, fmt.Sprintf("sleeps with %+v", test), m.sleeps, want)
		wantEqual(t, "copies of the data", copies, []span{{nodesAt, nodesAt + 64}})
	}
}

// There are 8 looks in 16 ms. The first card is dirty from the 3rd millisecond to the 7th, and from the 13th on.
func TestEachTimeThatACardBecomesDirtyWithinAGapIsCounted(t *testing.T) {
	j := newFakeJVM(jdk27)
	j.pad(nodesAt, 4*cardSize)
	j.mark(nodesAt + cardSize)
	j.application = func(ms int) {
		j.useNewCardTable()
		if ms%10 >= 3 && ms%10 < 8 {
			j.mark(nodesAt)
		}
		j.mark(nodesAt + cardSize)
		*j.card(nodesAt + 2*cardSize) = waiting
		j.put(nodesAt+16, byte(ms))
	}
	s := j.newSampler(t)
	s.gap = 16 * ms
	s.refinement = cleaningRate{cleaned: 100, seconds: 1}
	blocks := s.copyBlocks([]pickedBlock{{at: nodesAt}})
	want := *blocks[0]
	want.after = slices.Clone(want.before)
	want.after[16] = 16
	want.cardsAtFirstLook, want.timeToFirstLook = []byte{clean, dirty, waiting, clean}, 2*ms
	want.cardsAfter, want.gap = []byte{dirty, dirty, waiting, clean}, 16*ms
	want.timesDirtied = []uint8{2, 0, 0, 0}
	wantEqual(t, "succeeded", s.followCards(blocks, 0), true)
	wantEqual(t, "block", *blocks[0], want)
}

func TestAGapIsNeverZero(t *testing.T) {
	j := newFakeJVM(jdk17)
	block := &watchedBlock{pickedBlock: pickedBlock{at: nodesAt}, cardsRead: j.now()}
	j.newSampler(t).lookAtCards(block, j.cardsAt)
	wantEqual(t, "gap", block.gap, us)
}

func TestARoundFailsIfAPauseComesOrABlockCannotBeReadAgain(t *testing.T) {
	for name, mishap := range map[string]func(*fakeJVM){
		"a pause":          (*fakeJVM).collect,
		"unreadable cards": func(j *fakeJVM) { j.unreadable = j.cardsAt },
		"unreadable data":  func(j *fakeJVM) { j.unreadable = nodesAt },
	} {
		j := newFakeJVM(jdk17)
		j.pad(nodesAt, 64)
		s := j.newSampler(t)
		s.updateSurvey()
		j.application = func(int) {
			mishap(j)
			j.mark(nodesAt)
		}
		wantEqual(t, "succeeded after "+name, s.round(0), false)
		wantEqual(t, "tally after "+name, s.tally, newTally())
	}
}

func TestTheGapGrowsAfterASuccessAndHalvesAfterAPause(t *testing.T) {
	for name, test := range map[string]struct {
		gap       time.Duration
		succeeded bool
		cleanings float64
		want      time.Duration
	}{
		"a success":           {10 * ms, true, 0, 11 * ms},
		"a pause":             {10 * ms, false, 0, 5 * ms},
		"the longest":         {39 * ms, true, 0, 40 * ms},
		"the shortest":        {900 * us, false, 0, 500 * us},
		"a dirty card's life": {10 * ms, true, 125, 8 * ms},
	} {
		s := &sampler{walker: &walker{blockSize: blockSize}, gap: test.gap}
		s.refinement = cleaningRate{cleaned: test.cleanings, seconds: 1}
		s.adjust(test.succeeded, ms)
		wantEqual(t, name, s.gap.Round(us), test.want)
	}
}

// A gap of 40 ms earns 5.6 ms of CPU time. A short one earns half a millisecond all the same.
func TestARoundsSizeFollowsTheCPUTimeThatItsGapEarns(t *testing.T) {
	s := newFakeJVM(jdk17).newSampler(t)
	for name, test := range map[string]struct {
		gap, cpu     time.Duration
		blocks, want float64
	}{
		"a little too costly": {40 * ms, 7 * ms, 100, 80},
		"a little too cheap":  {40 * ms, 5 * ms, 100, 112},
		"far too costly":      {40 * ms, 50 * ms, 100, 50},
		"far too cheap":       {40 * ms, ms, 100, 130},
		"too short to time":   {40 * ms, 0, 100, 130},
		"a short gap":         {ms, 625 * us, 100, 80},
		"the fewest":          {40 * ms, 50 * ms, 1.5, 1},
		"the most":            {40 * ms, ms, 250, 256},
	} {
		s.gap, s.blocksPerRound = test.gap, test.blocks
		s.adjust(true, test.cpu)
		wantEqual(t, name, rounded(s.blocksPerRound), test.want)
	}
}

func TestTheCleaningRateComesFromDirtyCardsWhoseDataIsUnchanged(t *testing.T) {
	// Each card here covers one byte.
	blocks := []*watchedBlock{{
		pickedBlock: pickedBlock{weight: 0.125}, timeToFirstLook: 2 * time.Second,
		cardsBefore:      []byte{dirty, dirty, dirty, dirty, waiting, clean},
		cardsAtFirstLook: []byte{clean, waiting, dirty, clean, clean, clean},
		before:           []byte("aaaaaa"),
		after:            []byte("aaabaa"),
	}, {
		pickedBlock: pickedBlock{weight: 0.25}, timeToFirstLook: 7 * time.Second,
		cardsBefore: []byte{dirty}, cardsAtFirstLook: []byte{dirty}, before: []byte("a"), after: []byte("a"),
	}}
	var rate cleaningRate
	wantEqual(t, "rate at first", rate.perSecond(), 0)

	// In eighths, the dirty cards weigh 3 + 2, and the cleaned ones 2. Their mean gap is (3 × 2 + 2 × 7) / 5 = 4 s.
	rate.observe(blocks, 1, time.Second)
	wantEqual(t, "after one round", rate, cleaningRate{cleaned: 0.4, seconds: 4})
	wantEqual(t, "rate", rate.perSecond(), 0.1)
	rate.observe(blocks, 1, 0)
	wantEqual(t, "after two", rate, cleaningRate{cleaned: 0.8, seconds: 8})
	rate.observe(nil, 1, 2*time.Second)
	wantEqual(t, "2 s later", rate, cleaningRate{cleaned: 0.8 / math.E, seconds: 8 / math.E})
	rate.observe(blocks[1:], 1, 0)
	wantEqual(t, "after none was cleaned", rate, cleaningRate{cleaned: 0.8 / math.E, seconds: 8/math.E + 7})
}
