package heap

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

func (j *fakeJVM) newSurvey(t *testing.T) *survey { return newSurvey(newWalker(j.layout(t))) }

func TestOnlyOldRegionsThatCanHoldReferencesAreSurveyed(t *testing.T) {
	j := newFakeJVM(jdk17)
	j.addClass("a/Huge", objectClass, 2*regionSize)
	j.pad(nodesAt, 64)
	j.pad(survivorAt, 64)
	j.pad(edenAt, 64)
	j.putHumongous(freeAt, bytesClass)
	nodes := region{oldRegion, nodesAt, nodesAt + 64}
	withHumongous := []region{
		nodes, {startsHumongous, arrayAt, arrayAt + mb}, {continuesHumongous, arrayAt + mb, arrayAt + 2*mb},
	}
	for class, isSurveyed := range map[string]bool{arrayClass: true, "a/Huge": true, bytesClass: false, "": false} {
		j.putHumongous(arrayAt, class)
		wantRegions, wantObjects := []region{nodes}, []span(nil)
		if isSurveyed {
			wantRegions, wantObjects = withHumongous, []span{{arrayAt, arrayAt + 2*mb}}
		}
		regions, objects := j.newSurvey(t).regionsWithReferences()
		wantEqual(t, "regions with "+class, regions, wantRegions)
		wantEqual(t, "objects with "+class, spansOf(objects), wantObjects)
	}
}

// The JVM has freed the array's second region and used it again, while the regions were being read.
func TestAYoungRegionIsNoPartOfAHumongousObject(t *testing.T) {
	j := newFakeJVM(jdk17)
	j.putHumongous(arrayAt, arrayClass)
	j.setRegion(arrayAt+mb, edenTag, arrayAt+mb+64)
	j.newObject(nodesAt, nodeClass) // This object is at the bottom of its region too, and is not humongous.
	regions, objects := j.newSurvey(t).regionsWithReferences()
	wantEqual(t, "regions", regions, []region{
		{oldRegion, nodesAt, nodesAt + 48}, {startsHumongous, arrayAt, arrayAt + mb},
	})
	wantEqual(t, "objects", spansOf(objects), []span{{arrayAt, arrayAt + 2*mb}})
}

func TestALargeArrayOfReferencesIsNewInOneUpdate(t *testing.T) {
	j := newFakeJVM(jdk17)
	j.addArrayClass(objectsClass)
	j.addClass("a/Huge", objectClass, 2*regionSize)
	s := j.newSurvey(t)
	atFree := []span{{freeAt, freeAt + 2*mb}}
	j.putHumongous(arrayAt, arrayClass)
	wantEqual(t, "one that was there before the first update", spansOf(s.update()), nil)
	j.putHumongous(freeAt, arrayClass)
	wantEqual(t, "a new one", spansOf(s.update()), atFree)
	wantEqual(t, "the same one", spansOf(s.update()), nil)
	j.putHumongous(freeAt, objectsClass)
	wantEqual(t, "one of another class in its place", spansOf(s.update()), atFree)
	j.freeRegions(freeAt, freeAt+mb)
	wantEqual(t, "a freed one", spansOf(s.update()), nil)
	j.putHumongous(freeAt, objectsClass)
	wantEqual(t, "one just like the freed one", spansOf(s.update()), atFree)
	j.putHumongous(freeAt, "a/Huge")
	wantEqual(t, "an object that is no array", spansOf(s.update()), nil)
}

func TestEachBlockHasAMovingSumOfItsCardsThatAreNotClean(t *testing.T) {
	j := newFakeJVM(jdk27)
	j.pad(nodesAt, blockSize)
	j.pad(spareOldAt, 2*blockSize+8)
	s := j.newSurvey(t)
	// sums returns those of the first two blocks of one region, and the first four of the other.
	sums := func() []float32 {
		s.update()
		return append(s.recentDirtyCards[:2:2], s.recentDirtyCards[32:36]...)
	}
	for _, block := range []uint64{nodesAt, nodesAt + blockSize, spareOldAt + 2*blockSize, spareOldAt + 3*blockSize} {
		j.mark(block)
	}
	*j.card(spareOldAt + blockSize) = waiting
	j.mark(spareOldAt + 2*blockSize - 1)
	wantEqual(t, "after one update", sums(), []float32{1, 0, 0, 2, 1, 0})
	*j.card(spareOldAt + blockSize) = clean
	wantEqual(t, "after two", sums(), []float32{0.9 + 1, 0, 0, 1.8 + 1, 0.9 + 1, 0})
	j.unreadable = j.cardAddress(nodesAt)
	j.cleanCards()
	wantEqual(t, "with unreadable cards", sums(), []float32{1.9, 0, 0, 0.9 * 2.8, 0.9 * 1.9, 0})
}

// A region has 2,048 cards, so an update reads those of 512 regions.
func TestAnUpdateReadsAMillionCardsAndTheNextGoesOnFromThere(t *testing.T) {
	j := newFakeJVM(jdk17)
	j.reserve(520)
	var regions []region
	for i := range uint64(520) {
		bottom := heapAt + i*mb
		regions = append(regions, region{oldRegion, bottom, bottom + mb})
		j.mark(bottom)
	}
	s := j.newSurvey(t)
	// sums returns those of the first blocks of some regions.
	sums := func() (got []float32) {
		for _, i := range []int{0, 503, 504, 511, 512, 519} {
			got = append(got, s.recentDirtyCards[32*i])
		}
		return got
	}
	s.countDirtyCards(regions)
	wantEqual(t, "after one update", sums(), []float32{1, 1, 1, 1, 0, 0})
	s.countDirtyCards(regions)
	wantEqual(t, "after two", sums(), []float32{1.9, 1.9, 1, 1, 1, 1})
}

// The regions' means are 2 and 7, and the heap's is (11 + 1) / 3 = 4.
func TestABlocksScoreIsItsOwnSumWithTheMeansOfItsRegionAndTheHeap(t *testing.T) {
	s := newFakeJVM(jdk17).newSurvey(t)
	s.recentDirtyCards[1] = 4
	s.recentDirtyCards[32] = 7
	for range 2 {
		s.score([]region{{oldRegion, nodesAt, nodesAt + 2*blockSize}, {oldRegion, spareOldAt, spareOldAt + 1}})
		wantEqual(t, "blocks", s.blocks, []uint64{nodesAt, nodesAt + blockSize, spareOldAt})
		wantEqual(t, "running sums", s.cumulativeScores, []float64{0 + 2 + 4, 6 + (4 + 2 + 4), 16 + (7 + 7 + 4)})
	}
}

// The only block has one dirty card. So its region's mean is 1, and the heap's is 1 + 1.
func TestAnUpdateScoresTheCardsThatItHasJustRead(t *testing.T) {
	j := newFakeJVM(jdk17)
	j.mark(j.pad(nodesAt, 64))
	s := j.newSurvey(t)
	s.update()
	wantEqual(t, "running sums", s.cumulativeScores, []float64{1 + 1 + 2})
}

// The first point is a quarter of the spacing.
func TestBlocksArePickedUnderEvenlySpacedPoints(t *testing.T) {
	random := rand.New(alwaysAQuarter{})
	wantEqual(t, "picks of an empty heap", (&survey{}).pick(4, random), nil)

	// The scores are 4, 2, 1, 28 and 5.
	s := &survey{blocks: []uint64{100, 200, 300, 400, 500}, cumulativeScores: []float64{4, 6, 7, 35, 40}}
	for n, want := range map[int][]pickedBlock{
		1: {{400, 40. / 28}},                             // The point is 10.
		2: {{200, 20. / 2}, {400, 1}},                    // The points are 5 and 25.
		4: {{100, 10. / 4}, {400, 1}},                    // They are 2.5, 12.5, 22.5 and 32.5.
		8: {{100, 5. / 4}, {300, 5}, {400, 1}, {500, 1}}, // They are 1.25, 6.25 and so on to 36.25.
	} {
		wantEqual(t, fmt.Sprint(n, " picks"), s.pick(n, random), want)
	}
}

// alwaysZero is a source of random numbers for which Float64 returns 0.
type alwaysZero struct{}

func (alwaysZero) Uint64() uint64 { return 0 }

func TestNoMoreBlocksArePickedThanWereAskedFor(t *testing.T) {
	s := &survey{blocks: []uint64{100, 200}, cumulativeScores: []float64{1, 4}}
	wantEqual(t, "picks", s.pick(1, rand.New(alwaysZero{})), []pickedBlock{{100, 4}})
}
