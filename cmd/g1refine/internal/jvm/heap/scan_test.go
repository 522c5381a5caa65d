package heap

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// aimAt makes an object a target of the scan, and returns its node.
func (s *search) aimAt(at uint64) *node {
	n := s.nodeAt(at)
	s.addTarget(n)
	return n
}

// holderSlots returns the addresses of the slots that are known to hold a node.
func (n *node) holderSlots() (slots []uint64) {
	for _, l := range n.holders {
		slots = append(slots, l.slot.at)
	}
	return slots
}

// cancelled returns a context that is done.
func cancelled() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}

func TestTheNearScanCovers16KBToEachSideWithinTheRegion(t *testing.T) {
	const bottom = spareOldAt
	j, s := newShopSearch(t)
	j.setRegion(bottom, oldTag, bottom+100*kb)
	j.putHumongous(arrayAt, arrayClass)
	for at, want := range map[uint64][]span{
		bottom + 50*kb: {{bottom + 34*kb, bottom + 66*kb}},
		bottom + kb:    {{bottom, bottom + 17*kb}},
		bottom + 99*kb: {{bottom + 83*kb, bottom + 100*kb}},
		arrayAt:        nil, // A humongous object has no neighbours.
	} {
		n := s.nodeAt(j.putHeader(at, arrayClass, 0))
		wantEqual(t, fmt.Sprintf("reads near %#x", at), j.heapReads(1, func() { s.scanNear(t.Context(), n) }), want)
	}
}

func TestTheNearScanOfARegionsLastObjectStaysInThatRegion(t *testing.T) {
	const top = spareOldAt + regionSize
	j, s := newShopSearch(t)
	j.setRegion(spareOldAt, oldTag, top)
	n := s.nodeAt(j.putHeader(top-16, arrayClass, 0))
	wantEqual(t, "reads", j.heapReads(1, func() { s.scanNear(t.Context(), n) }), []span{{top - 16 - 16*kb, top}})
}

func TestTheNearScanAlsoCoversWhatABackPointerPointsTo(t *testing.T) {
	j, s := newShopSearch(t)
	fields := []fakeField{reference("left", 16, 0), reference("parent", 24, 0), reference("prev", 32, 0)}
	j.addClass("java/util/Tree", objectClass, 56, fields...)
	// An array's Klass has no table of fields, whatever is at that offset.
	j.addClass("[La/Odd;", objectClass, referenceArray|arrayHeader<<16|2, fields...)
	at := j.newObject(spareOldAt, "java/util/Tree", edenAt, survivorAt, heapAt+heapSize)
	for class, want := range map[string][]span{
		"java/util/Tree": {{at, at + 56}, {survivorAt, survivorAt + 56}},
		"[La/Odd;":       {{at, at + 56}},
	} {
		n := s.nodeAt(j.putHeader(at, class, 8))
		wantEqual(t, class, j.heapReads(48, func() { s.scanNear(t.Context(), n) }), want)
	}
}

// regionsCircled moves the circular scan on, and returns the numbers of the regions whose bottoms it has scanned.
func (j *fakeJVM) regionsCircled(s *search) (numbers []uint64) {
	for _, read := range j.heapReads(64, func() { s.circleOn(context.Background()) }) {
		if (read.from-heapAt)%mb == 0 {
			numbers = append(numbers, (read.from-heapAt)/mb)
		}
	}
	return numbers
}

func TestTheCircularScanPassesOverEdenAndLargeArraysOfNumbers(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*fakeJVM, *search)
		want   []uint64
	}{
		"references": {func(j *fakeJVM, _ *search) { j.putHumongous(arrayAt, arrayClass) }, []uint64{0, 2, 3, 6}},
		"numbers":    {func(j *fakeJVM, _ *search) { j.putHumongous(arrayAt, bytesClass) }, []uint64{0, 6}},
		"an object that has no class yet": {
			func(j *fakeJVM, _ *search) { j.setRegion(arrayAt, startsTag, arrayAt+mb) }, []uint64{0, 2, 6},
		},
		"a region that has been used again": {
			func(j *fakeJVM, _ *search) {
				j.putHumongous(arrayAt, bytesClass)
				j.setRegion(arrayAt+mb, oldTag, arrayAt+mb+64)
			},
			[]uint64{0, 3, 6},
		},
		"the rest of an object that has taken the place of numbers": {
			func(j *fakeJVM, _ *search) {
				j.putHumongous(arrayAt, bytesClass)
				j.setRegion(freeAt, continuesTag, freeAt+64)
			},
			[]uint64{0, 4, 6},
		},
		"with eden":            {func(_ *fakeJVM, s *search) { s.includesEden = true }, []uint64{0, 6, 7}},
		"from where it paused": {func(_ *fakeJVM, s *search) { s.regionsVisited = 8 + 5 }, []uint64{6, 0}},
	} {
		j, s := newShopSearch(t)
		for _, bottom := range []uint64{nodesAt, survivorAt, edenAt} {
			j.pad(bottom, 64)
		}
		test.change(j, s)
		wantEqual(t, name, j.regionsCircled(s), test.want)
	}
}

func TestTheCircularScanPausesAfter16MBOr256RegionsOrACircle(t *testing.T) {
	for _, test := range []struct{ regions, used, wantRegions uint64 }{{300, mb, 16}, {300, 8, 256}, {8, 8, 8}} {
		j := newFakeJVM(jdk17)
		j.reserve(test.regions)
		for i := range test.regions {
			j.setRegion(heapAt+i*mb, oldTag, heapAt+i*mb+test.used)
		}
		s := newSearch(j.layout(t), nil)
		s.bytesCircled = 100 * mb
		s.circleOn(cancelled())
		s.circleOn(t.Context())
		wantEqual(t, fmt.Sprintf("regions and bytes with %+v", test), []uint64{s.regionsVisited, s.bytesCircled},
			[]uint64{test.wantRegions, 100*mb + test.wantRegions*test.used})
	}
}

func TestTheCircledShareIsOfTheOldGenerationAndAtMostOne(t *testing.T) {
	for _, test := range []struct {
		circled, old uint64
		want         float64
	}{{0, 0, 0}, {10, 40, 0.25}, {50, 40, 1}, {10, 0, 1}} {
		s := &search{bytesCircled: test.circled, oldBytes: test.old}
		wantEqual(t, fmt.Sprintf("%+v", test), s.circledShare(), test.want)
	}
}

func TestARangeIsScanned256KBAtATime(t *testing.T) {
	j, s := newShopSearch(t)
	reads := j.heapReads(0, func() {
		s.scan(t.Context(), nodesAt, nodesAt+300*kb)
		s.scan(t.Context(), edenAt, edenAt)
		s.scan(cancelled(), edenAt, edenAt+kb)
	})
	wantEqual(t, "reads", reads, []span{{nodesAt, nodesAt + 256*kb}, {nodesAt + 256*kb, nodesAt + 300*kb}})
}

func TestAScanFindsEveryReferenceInItsRange(t *testing.T) {
	inBothReleases(t, func(t *testing.T, j *fakeJVM) {
		j.putHumongous(arrayAt, arrayClass)
		s := newSearch(j.layout(t), nil)
		target := s.aimAt(j.newObject(nodesAt, objectClass))
		const from, to = arrayAt + blockSize, arrayAt + blockSize + 256*kb + 8
		want := []uint64{from, from + j.width(), to - j.width()}
		for _, at := range append([]uint64{from - j.width(), to}, want...) {
			j.write(at, target.at)
		}
		s.scan(t.Context(), from, to)
		wantEqual(t, "slots", target.holderSlots(), want)
	})
}

// The range ends with a long, whose upper half happens to equal the lower half of the target's address.
func TestAScanOfUncompressedReferencesLooksOnlyAtWholeWords(t *testing.T) {
	j := newFakeJVM(jdk27)
	s := newSearch(j.layout(t), nil)
	target := s.aimAt(j.newObject(nodesAt, objectClass))
	node := j.newObject(spareOldAt, nodeClass, 0, target.at, target.at<<32)
	s.scan(t.Context(), node+countOffset, node+countOffset+8)
	s.scan(t.Context(), node+nextOffset, node+countOffset+8)
	wantEqual(t, "slots", target.holderSlots(), []uint64{node + nextOffset})
}

// With uncompressed classes, a reference is narrower than a pointer to a class, and an array's header has 24 bytes.
func TestTheLastWordOfABlockCanBeASlot(t *testing.T) {
	j := newFakeJVM(jdk17)
	j.tables.flags["UseCompressedClassPointers"] = 0
	j.publish()
	klass := j.addClass(objectsClass, objectClass, referenceArray|24<<16|2)
	j.put(j.allocate(nodesAt, blockSize), []uint64{unlocked, klass, (blockSize - 24) / 4})
	got, ok := newSearch(j.layout(t), nil).slotInHeap(nodesAt + blockSize - 4)
	wantEqual(t, "is a slot", ok, true)
	wantEqual(t, "site", got.site, site{class: "java.lang.Object[]"})
}

func TestAReferenceToATargetBecomesALinkOnce(t *testing.T) {
	j, s := newShopSearch(t)
	target := s.aimAt(j.newObject(nodesAt, mapClass))
	shop := j.newObject(spareOldAt, "a/Shop", 0, target.at)
	s.examine(shop+24, target.at)
	s.examine(shop+24, target.at)
	stock, _ := s.slotAt(s.readObject(shop), shop+24)
	holder := &node{object: s.readObject(shop)}
	wantEqual(t, "links", target.holders, []link{{stock, target.at, holder, applicationField}})
	wantEqual(t, "hits", target.hits, 1)
	wantEqual(t, "the holder's node", s.nodes[shop], holder)
}

func TestNotEveryPlaceWithATargetsAddressBecomesALink(t *testing.T) {
	const treeClass, ownTreeClass = "java/util/Tree", "a/Tree"
	type outcome struct {
		hits, links  int
		isReferenced bool
	}
	for name, test := range map[string]struct {
		// The address is in an object of the class holder, or in the target itself if that is empty.
		target, holder string
		offset         uint64
		change         func(*node)
		want           outcome
	}{
		"a field":                    {treeClass, mapClass, 16, nil, outcome{1, 1, true}},
		"a number":                   {treeClass, nodeClass, countOffset, nil, outcome{1, 0, false}},
		"beyond the last object":     {treeClass, mapClass, 64, nil, outcome{1, 0, false}},
		"the target's own field":     {treeClass, "", 16, nil, outcome{1, 0, false}},
		"a weak reference":           {treeClass, referenceClass, 16, nil, outcome{1, 0, false}},
		"a container's back pointer": {treeClass, treeClass, 16, nil, outcome{1, 0, true}},
		"the application's own":      {ownTreeClass, ownTreeClass, 16, nil, outcome{1, 1, true}},
		"no longer a target":         {treeClass, mapClass, 16, func(n *node) { n.lastReview-- }, outcome{}},
		"after 127 hits":             {treeClass, mapClass, 16, func(n *node) { n.hits = 127 }, outcome{128, 1, true}},
		"after 128 hits":             {treeClass, mapClass, 16, func(n *node) { n.hits = 128 }, outcome{128, 0, false}},
		"after 11 links": {
			treeClass, mapClass, 16, func(n *node) { n.holders = make([]link, 11) }, outcome{1, 12, true},
		},
		"after 12 links": {
			treeClass, mapClass, 16, func(n *node) { n.holders = make([]link, 12) }, outcome{0, 12, false},
		},
	} {
		j, s := newShopSearch(t)
		j.addClass(treeClass, objectClass, 24, reference("parent", 16, 0))
		j.addClass(ownTreeClass, objectClass, 24, reference("parent", 16, 0))
		target := s.aimAt(j.newObject(nodesAt, test.target))
		holder := target.at
		if test.holder != "" {
			holder = j.newObject(spareOldAt, test.holder)
		}
		if test.change != nil {
			test.change(target)
		}
		s.examine(holder+test.offset, target.at+8) // The filter may let through the address of no node.
		s.examine(holder+test.offset, target.at)
		wantEqual(t, name, outcome{target.hits, len(target.holders), target.isReferenced}, test.want)
	}
}

func TestAtMostThreeLinksToAnObjectComeFromOneField(t *testing.T) {
	j, s := newShopSearch(t)
	target := s.aimAt(j.newObject(nodesAt, objectClass))
	first := j.newObject(spareOldAt, mapClass, target.at)
	array := j.newArray(objectsClass, target.at, target.at, target.at, target.at)
	last := j.newObject(spareOldAt, mapClass, target.at)
	s.scan(t.Context(), spareOldAt, spareOldAt+kb)
	wantEqual(t, "slots", target.holderSlots(), []uint64{first + 16, array + 16, array + 20, array + 24, last + 16})
}

func TestASearchHasAtMost49152NodesAndListsLeaveAQuarterOfThemFree(t *testing.T) {
	for _, test := range []struct {
		holder            string
		nodes             int
		isKnown, isLinked bool
	}{
		{mapClass, 49151, false, true},
		{mapClass, 49152, false, false},
		{mapClass, 49152, true, true},
		{entryClass, 36863, false, true},
		{entryClass, 36864, false, false},
	} {
		j, s := newShopSearch(t)
		target := s.aimAt(j.newObject(nodesAt, entryClass))
		holder := j.newObject(spareOldAt, test.holder, target.at)
		if test.isKnown {
			s.nodeAt(holder)
		}
		for at := uint64(0); len(s.nodes) < test.nodes; at++ {
			s.nodes[at] = target
		}
		s.examine(holder+16, target.at)
		wantEqual(t, fmt.Sprintf("linked with %+v", test), len(target.holders) == 1, test.isLinked)
	}
}

func TestAnotherObjectAtANodesAddressGetsANewNode(t *testing.T) {
	j, s := newShopSearch(t)
	for name, test := range map[string]struct {
		class  string
		length uint64
		isSame bool
	}{"the same": {arrayClass, 2, true}, "longer": {arrayClass, 4, false}, "another class": {objectsClass, 2, false}} {
		first := s.nodeAt(j.putHeader(nodesAt, arrayClass, 2))
		second := s.nodeAt(j.putHeader(nodesAt, test.class, test.length))
		wantEqual(t, name, first == second, test.isSame)
	}
}

func TestAThreadsEntryIsLinkedToItsThreadLocal(t *testing.T) {
	j, s := newShopSearch(t)
	key, value := j.newObject(nodesAt, threadLocalClass), j.newObject(nodesAt, objectClass)
	entry := s.nodeAt(j.newObject(spareOldAt, threadEntryClass, key, value))
	referent, _ := s.slotAt(entry.object, entry.at+16)
	wantEqual(t, "links", entry.holders, []link{{referent, key, &node{object: s.readObject(key)}, threadLocalKey}})

	for name, at := range map[string]uint64{
		"a cleared key":             j.newObject(spareOldAt, threadEntryClass, 0, value),
		"a key outside the heap":    j.newObject(spareOldAt, threadEntryClass, j.putHeader(heapAt-64, objectClass, 0)),
		"a key that is no object":   j.newObject(spareOldAt, threadEntryClass, freeAt),
		"a key that is an entry":    j.newObject(spareOldAt, threadEntryClass, entry.at),
		"another kind of reference": j.newObject(spareOldAt, referenceClass, key),
	} {
		wantEqual(t, name, s.nodeAt(at).holderSlots(), nil)
	}
}

func TestTheFilterFindsATargetAtEveryPosition(t *testing.T) {
	var filter addressFilter
	filter.add(0x1234)
	for _, width := range []int{4, 8} {
		for length := range 14 {
			for position := range length + 1 { // At the last position, the target is outside the data.
				data := make([]byte, (length+1)*width)
				le.PutUint32(data[position*width:], 0x1234)
				got := filter.find(slices.Clip(data[:length*width]), 0, uint64(width))
				wantEqual(t, fmt.Sprintf("word %d of %d, of %d bytes", position, length, width), got, position*width)
			}
		}
	}
	wantEqual(t, "the upper half of a wide word", filter.find([]byte{0, 0, 0, 0, 0x34, 0x12, 0, 0}, 0, 8), 8)
}

// With this many targets, some share a word of the filter.
func TestTheFilterLosesNoTargetToALaterOne(t *testing.T) {
	const targets = 40_000
	var filter addressFilter
	for stored := range uint64(targets) {
		filter.add(stored)
	}
	for stored := range uint64(targets) {
		if !filter.mayHave(stored) {
			t.Fatalf("%d is ruled out", stored)
		}
	}
}

// The 3,000 targets set 1 in 700 of the filter's 2²¹ bits, so about 143 of 100,000 other words get through.
func TestTheFilterRulesOutNearlyAllOtherWords(t *testing.T) {
	var filter addressFilter
	for i := range uint64(3000) {
		filter.add(1<<20 + 6*i)
	}
	passes := func() (count int) {
		random := rand.New(rand.NewPCG(7, 8))
		for range 100_000 {
			if filter.mayHave(random.Uint64()) {
				count++
			}
		}
		return count
	}
	if count := passes(); count < 110 || count > 175 {
		t.Errorf("%d words got through", count)
	}
	filter.clear()
	wantEqual(t, "words that get through an empty filter", passes(), 0)
}

// BenchmarkFilter measures the scan's inner loop, with as many targets as a search typically has.
func BenchmarkFilter(b *testing.B) {
	random := rand.New(rand.NewPCG(7, 8))
	var filter addressFilter
	for range 3 * samplesPerSearch {
		filter.add(random.Uint64())
	}
	data := make([]byte, 256<<10)
	for at := 0; at < len(data); at += 8 {
		le.PutUint64(data[at:], random.Uint64())
	}
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		for at := filter.find(data, 0, 4); at < len(data); {
			at = filter.find(data, at+4, 4)
		}
	}
}
