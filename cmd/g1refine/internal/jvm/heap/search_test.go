package heap

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// newShopSearch returns a JVM that has the classes of containers and no objects, and a search of it.
func newShopSearch(t *testing.T) (*fakeJVM, *search) {
	j := newFakeJVM(jdk17)
	j.addContainerClasses()
	return j, newSearch(j.layout(t), nil)
}

func (s *search) nodeAt(at uint64) *node { return s.nodeFor(s.readObject(at)) }

// addSample adds a sample of an object's first slot.
func (s *search) addSample(written uint64) *ownerSample {
	first, _ := s.slotAt(s.readObject(written), written+16)
	sample := &ownerSample{written: first, cards: 1}
	s.samples = append(s.samples, sample)
	return sample
}

// know adds the links for the references at some addresses, as if a scan had found them.
func (s *search) know(slots ...uint64) {
	for _, at := range slots {
		found, _ := s.slotInHeap(at)
		held := s.nodeAt(s.readReference(at))
		held.isReferenced = true
		held.holders = append(held.holders, link{found, held.at, s.nodeFor(found.holder), s.containers.roleOf(found)})
	}
}

// knownChain returns an entry and so many more that each point to the one before, and adds those links.
func (s *search) knownChain(j *fakeJVM, links int) []uint64 {
	entries := []uint64{j.newObject(spareOldAt, entryClass)}
	for i := range links {
		entries = append(entries, j.newChain(entries[i], 1))
		s.know(entries[i+1] + 24)
	}
	return entries
}

func addressesOf(nodes []*node) (addresses []uint64) {
	for _, n := range nodes {
		addresses = append(addresses, n.at)
	}
	return addresses
}

// pathCounts returns the number of checked paths through each of some objects.
func (s *search) pathCounts(objects ...uint64) (counts []int) {
	for _, at := range objects {
		counts = append(counts, s.nodes[at].paths)
	}
	return counts
}

func TestStepsLeadToTheNearestHoldersFirstAndEndAtAnOwner(t *testing.T) {
	j, s := newShopSearch(t)
	e0 := j.newObject(spareOldAt, entryClass)
	e1 := j.newObject(spareOldAt, entryClass, 0, e0)
	e2 := j.newObject(spareOldAt, entryClass, 0, e1)
	byValue := j.newObject(spareOldAt, entryClass, e1)
	table := j.newArray(entriesClass, e0, e1)
	shop := j.newObject(spareOldAt, "a/Shop", table, e2)
	mirror := j.newMirror(spareOldAt, "a/Shop", shop)
	j.write(e0+24, e2)
	s.know(e1+24, table+16, e2+24, byValue+16, table+20, shop+16, shop+24, e0+24, mirror+staticOffset)
	type summary struct {
		at, via                     uint64
		previous, chain, chainLinks int
	}
	sample := s.addSample(e0)
	for range 2 {
		var got []summary
		for _, step := range s.reachable(sample) {
			var via uint64
			if step.via != nil {
				via = step.via.slot.at
			}
			got = append(got, summary{step.node.at, via, step.previous, step.chain, step.chainLinks})
		}
		wantEqual(t, "steps", got, []summary{
			{e0, 0, 0, 0, 0},
			{e1, e1 + 24, 0, 0, 1},
			{table, table + 16, 0, 2, 0},
			{e2, e2 + 24, 1, 0, 2},
			{byValue, byValue + 16, 1, 4, 0}, // Another field starts another chain.
			{shop, shop + 16, 2, 5, 0},
			{shop, shop + 24, 3, 6, 0}, // An owner has a step for each of its fields.
		})
	}
}

func TestAtMost256ObjectsAreFollowedForASample(t *testing.T) {
	j, s := newShopSearch(t)
	entries := s.knownChain(j, 260)
	wantEqual(t, "steps", len(s.reachable(s.addSample(entries[0]))), 256)
}

func TestAChainIsFollowedOnlyWhileNoWayOutIsBeingTried(t *testing.T) {
	j, s := newShopSearch(t)
	entries := s.knownChain(j, 8)
	sample := s.addSample(entries[0])
	targets := func() []uint64 { return addressesOf(s.targetsAmong(s.reachable(sample))) }
	giveUp := func(objects ...uint64) {
		for _, at := range objects {
			s.nodes[at].isGivenUp = true
		}
	}
	wantEqual(t, "with no way out", targets(), entries[:7])
	table := j.newArray(entriesClass, entries[1])
	s.know(table + 16)
	wantEqual(t, "with a way out", targets(), []uint64{table})
	hashMap := j.newObject(spareOldAt, mapClass, table)
	s.know(hashMap + 16)
	wantEqual(t, "with a longer one", targets(), []uint64{table, hashMap})
	giveUp(table)
	wantEqual(t, "when only its end is being tried", targets(), []uint64{hashMap})
	giveUp(hashMap)
	wantEqual(t, "when it is a dead end", targets(), entries[:7])
	giveUp(entries[:6]...)
	wantEqual(t, "when one near entry is left", targets(), entries[6:7])
	giveUp(entries[6])
	wantEqual(t, "when only far entries are left", targets(), entries[7:])
}

func TestOneLinkMakesAChainAndItNeedNotStartAtTheWrittenObject(t *testing.T) {
	for _, links := range []int{1, 2} {
		j, s := newShopSearch(t)
		entries := s.knownChain(j, links)
		written := j.newArray(objectsClass, 0)
		j.write(entries[0]+16, written)
		table := j.newArray(entriesClass, entries[links])
		s.know(entries[0]+16, table+16)
		targets := addressesOf(s.targetsAmong(s.reachable(s.addSample(written))))
		wantEqual(t, fmt.Sprintf("targets with %d links", links), targets, []uint64{written, table})
	}
}

// The scan has passed 20 regions, and this is review 5.
func TestAnObjectIsScannedForUntilItsCircleEnds(t *testing.T) {
	for name, test := range map[string]struct {
		node               node
		role               role
		isWorth, isGivenUp bool
	}{
		"new":                       {node{lastReview: 4}, insideContainer, true, false},
		"in its circle":             {node{giveUpAt: 21, lastReview: 4}, insideContainer, true, false},
		"at its circle's end":       {node{giveUpAt: 20, lastReview: 4}, insideContainer, false, true},
		"after a break":             {node{giveUpAt: 20, lastReview: 3}, insideContainer, true, false},
		"given up":                  {node{isGivenUp: true}, insideContainer, false, true},
		"full":                      {node{hits: 128}, insideContainer, false, false},
		"a subclass of a map":       {node{}, inheritedField, true, false},
		"a thread":                  {node{}, otherRoot, false, false},
		"an owner":                  {node{isReferenced: true}, applicationField, false, false},
		"an owner that may be dead": {node{}, applicationField, true, false},
	} {
		s := &search{regionsVisited: 20, reviews: 5}
		isWorth := s.isWorthScanningFor(step{node: &test.node, via: &link{holder: &test.node, role: test.role}})
		wantEqual(t, name+" is worth scanning for", isWorth, test.isWorth)
		wantEqual(t, name+" is given up", test.node.isGivenUp, test.isGivenUp)
	}
}

// The heap has 8 regions.
func TestATargetsCircleStartsAgainAfterABreak(t *testing.T) {
	_, s := newShopSearch(t)
	n := &node{}
	var got []uint64
	for _, review := range []int{1, 2, 3, 5} {
		s.reviews, s.regionsVisited = review, 100*uint64(review)
		s.addTarget(n)
		got = append(got, n.giveUpAt)
	}
	wantEqual(t, "ends of the circle", got, []uint64{108, 108, 108, 508})
}

func TestAReviewAimsAtTheOpenSamplesObjectsAndReturnsEachAsFreshOnce(t *testing.T) {
	j, s := newShopSearch(t)
	entries := j.newObjects(spareOldAt, entryClass, 4)
	for i, state := range []sampleState{sampleOpen, sampleRetried, sampleDone, sampleMoved} {
		s.addSample(entries[i]).state = state
	}
	type outcome struct {
		fresh, targets []uint64
		isOpen         bool
	}
	review := func() outcome {
		fresh, isOpen := s.review()
		targets := slices.DeleteFunc(slices.Clone(entries), func(at uint64) bool {
			return !s.targets.mayHave(s.object.reference.encode(at))
		})
		return outcome{addressesOf(fresh), targets, isOpen}
	}
	wantEqual(t, "the first", review(), outcome{entries[:2], entries[:2], true})
	wantEqual(t, "nodes", slices.Sorted(maps.Keys(s.nodes)), entries[:2])
	s.know(j.newMirror(nodesAt, "a/Shop", entries[0]) + staticOffset)
	wantEqual(t, "when one has its owner", review(), outcome{nil, entries[1:2], true})
	s.examine(j.newObject(nodesAt, mapClass, entries[0])+16, entries[0])
	wantEqual(t, "links to what is no target any more", len(s.nodes[entries[0]].holders), 1)
	s.regionsVisited = 8
	j.setCollecting(true)
	wantEqual(t, "after a circle, in a pause", review(), outcome{nil, []uint64{}, true})
	j.setCollecting(false)
	wantEqual(t, "after the pause", review(), outcome{nil, []uint64{}, false})
	wantEqual(t, "the state of the sample with no owner", s.samples[1].state, sampleDone)
}

func TestASampleStaysOpenWhileItsBestPathIsUnchecked(t *testing.T) {
	j, s := newShopSearch(t)
	written := j.newObject(spareOldAt, entryClass)
	shop := j.newObject(spareOldAt, "a/Shop", written, written)
	s.know(shop+16, shop+24, j.newMirror(nodesAt, "a/Shop", shop)+staticOffset)
	s.nodes[written].hits = 128
	j.write(shop+16, 0)
	sample := s.addSample(written)
	_, isOpen := s.review()
	wantEqual(t, "open after a broken path", isOpen, true)
	s.review()
	wantEqual(t, "path", sample.describe(), "a.Shop.stock > "+valueField)
}

func TestASampleStaysOpenIfAPauseCameWhileItsPathWasChecked(t *testing.T) {
	j, s := newShopSearch(t)
	written := j.newObject(spareOldAt, entryClass)
	owner := j.newMirror(nodesAt, "a/Shop", written) + staticOffset
	s.know(owner)
	s.nodes[written].isGivenUp = true
	sample := s.addSample(written)
	j.onRead = func(read span) {
		if read.from == owner {
			j.collect()
		}
	}
	s.review()
	wantEqual(t, "state", sample.state, sampleOpen)
}

func TestASearchReadsClassesAfreshWhenItStartsAndAfterEachPause(t *testing.T) {
	j, s := newShopSearch(t)
	var names []string
	renameThen := func(letter byte, action func()) {
		s.class(j.classes[nodeClass])
		j.renameNodeClass(letter)
		action()
		names = append(names, s.class(j.classes[nodeClass]).name[:1])
	}
	renameThen('b', func() { s.run(t.Context(), nil) })
	j.collect()
	renameThen('c', func() { s.review() })
	renameThen('d', func() { s.review() })
	j.collect()
	renameThen('e', func() { s.review() })
	renameThen('f', func() { s.review() })
	wantEqual(t, "first letters", names, []string{"b", "c", "c", "e", "e"})
}

func TestTheNearestOwnerOfTheHighestRankIsTakenOnce(t *testing.T) {
	j, s := newShopSearch(t)
	written := j.newObject(spareOldAt, entryClass)
	cache := j.newObject(spareOldAt, "a/Cache", written)
	builder := j.newObject(spareOldAt, "a/Builder", written)
	shop := j.newObject(spareOldAt, "a/Shop", cache)
	s.know(cache+16, builder+16, shop+16)
	sample := s.addSample(written)
	for range 2 {
		wantEqual(t, "is settled", s.takeBestOwner(sample, s.reachable(sample)), true)
		wantEqual(t, "path", sample.describe(), "a.Builder.map > "+valueField)
		wantEqual(t, "paths through each", s.pathCounts(written, cache, builder, shop), []int{1, 0, 1, 0})
	}
	s.know(j.newMirror(nodesAt, "a/Shop", shop) + staticOffset)
	s.takeBestOwner(sample, s.reachable(sample))
	wantEqual(t, "a better path", sample.describe(), "a.Shop.prices > a.Cache.table > "+valueField)
	wantEqual(t, "paths through each", s.pathCounts(written, cache, builder, shop), []int{2, 1, 1, 1})
}

func TestAPathThroughAThreadsEntryCountsForItsThreadLocalToo(t *testing.T) {
	entry := node{holders: []link{{holder: &node{}, role: threadLocalKey}, {holder: &node{}, role: insideContainer}}}
	entry.countPath()
	entry.countPath()
	got := []int{entry.paths, entry.holders[0].holder.paths, entry.holders[1].holder.paths}
	wantEqual(t, "paths through the entry, its key and its holder", got, []int{2, 2, 0})
}

func TestABrokenLinkIsDroppedAndItsObjectIsSearchedForAfresh(t *testing.T) {
	for name, test := range map[string]struct {
		cut func(j *fakeJVM, shop, hashMap uint64)
		// isNearOwner reports that the link from the shop to the map is cut, and not that from the map to the entry.
		isNearOwner bool
	}{
		"the owner's field":  {func(j *fakeJVM, shop, _ uint64) { j.write(shop+16, 0) }, true},
		"the owner":          {func(j *fakeJVM, shop, _ uint64) { j.putHeader(shop, entryClass, 0) }, true},
		"a field on the way": {func(j *fakeJVM, _, hashMap uint64) { j.write(hashMap+16, 0) }, false},
	} {
		j, s := newShopSearch(t)
		written := j.newObject(spareOldAt, entryClass)
		hashMap := j.newObject(spareOldAt, mapClass, written)
		shop := j.newObject(spareOldAt, "a/Shop", hashMap)
		array := j.newArray(objectsClass, written, hashMap)
		s.know(hashMap+16, shop+16, array+16, array+20)
		held := s.nodes[written]
		if test.isNearOwner {
			held = s.nodes[hashMap]
		}
		held.hits, held.giveUpAt, held.isGivenUp, held.isNearSearched = 5, 9, true, true
		test.cut(j, shop, hashMap)
		sample := s.addSample(written)
		steps := s.reachable(sample)
		want := node{object: held.object, isReferenced: true, hits: 5 + 16, lastWalk: 1}
		want.holders = []link{held.holders[1]}
		wantEqual(t, name+" is settled", s.takeBestOwner(sample, steps), false)
		wantEqual(t, name, *held, want)
	}
}

func TestASampleWhoseObjectHasMovedIsGivenUp(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*fakeJVM)
		want   sampleState
	}{
		"in its place":      {func(*fakeJVM) {}, sampleDone},
		"in a freed region": {func(j *fakeJVM) { j.freeRegions(spareOldAt) }, sampleMoved},
		"of another length": {func(j *fakeJVM) { j.putHeader(spareOldAt, objectsClass, 4) }, sampleMoved},
		"of another class":  {func(j *fakeJVM) { j.putHeader(spareOldAt, arrayClass, 2) }, sampleMoved},
		"overwritten":       {func(j *fakeJVM) { j.putHeader(spareOldAt, "", 2) }, sampleMoved},
	} {
		for _, hasOwner := range []bool{false, true} {
			j, s := newShopSearch(t)
			written := j.newArray(objectsClass, 0, 0)
			sample := s.addSample(written)
			s.nodeAt(written).isGivenUp = !hasOwner
			if hasOwner {
				s.know(j.newMirror(nodesAt, "a/Shop", written) + staticOffset)
			}
			test.change(j)
			s.review()
			wantEqual(t, fmt.Sprintf("%s, with an owner: %v", name, hasOwner), sample.state, test.want)
		}
	}
}

// The array ends where a region begins that is still in use.
func TestAnObjectIsGoneIfTheRegionOfItsHeaderIsFree(t *testing.T) {
	j, s := newShopSearch(t)
	j.putHumongous(freeAt, arrayClass)
	o := s.readObject(freeAt)
	j.freeRegions(freeAt, freeAt+regionSize)
	wantEqual(t, "is there", s.isStillThere(o), false)
}

// The JVM has unloaded the object's class, and has put another of the same size at its address.
func TestAnObjectIsGoneIfItsClassHasAnotherName(t *testing.T) {
	j, s := newShopSearch(t)
	o := s.readObject(j.newObject(nodesAt, nodeClass))
	wantEqual(t, "there at first", s.isStillThere(o), true)
	j.renameNodeClass('b')
	s.expire()
	wantEqual(t, "there afterwards", s.isStillThere(o), false)
}

// A pause may move the object just after its header has been read.
func TestASampleStaysOpenIfAPauseCameWhileItsObjectWasChecked(t *testing.T) {
	for _, hasOwner := range []bool{false, true} {
		j, s := newShopSearch(t)
		written := j.newObject(spareOldAt, entryClass)
		sample := s.addSample(written)
		s.nodeAt(written).isGivenUp = !hasOwner
		if hasOwner {
			s.know(j.newMirror(nodesAt, "a/Shop", written) + staticOffset)
		}
		j.onRead = func(read span) {
			if read.from == written {
				j.collect()
			}
		}
		s.review()
		wantEqual(t, fmt.Sprint("state, with an owner: ", hasOwner), sample.state, sampleOpen)
	}
}

func TestOnlySamplesWithNoOwnerAreRetriedThroughEdenAndOnlyOnce(t *testing.T) {
	j, s := newShopSearch(t)
	entries := j.newObjects(spareOldAt, entryClass, 3)
	table := j.newArray(entriesClass, entries[0])
	s.know(table + 16)
	objects := append([]uint64{table}, entries...)
	for _, at := range objects {
		s.nodeAt(at).isGivenUp = true
	}
	unowned, owned, moved := s.addSample(entries[0]), s.addSample(entries[1]), s.addSample(entries[2])
	unowned.state, owned.state, moved.state = sampleDone, sampleDone, sampleMoved
	owned.rank = lesserOwner
	wantEqual(t, "any is reopened", s.retryWithEden(), true)
	wantEqual(t, "states", []sampleState{unowned.state, owned.state, moved.state},
		[]sampleState{sampleRetried, sampleDone, sampleMoved})
	givenUp := slices.DeleteFunc(slices.Clone(objects), func(at uint64) bool { return !s.nodes[at].isGivenUp })
	wantEqual(t, "objects that stay given up", givenUp, entries[1:3])

	unowned.state = sampleDone
	wantEqual(t, "any is reopened a second time", s.retryWithEden(), false)
	wantEqual(t, "any is reopened of no samples", (&search{}).retryWithEden(), false)
}

func TestEachRunSearchesEdenAgain(t *testing.T) {
	j, s := newShopSearch(t)
	s.run(t.Context(), nil)
	written := j.newObject(spareOldAt, entryClass)
	j.newMirror(edenAt, "a/Shop", written)
	sample := s.addSample(written)
	s.run(t.Context(), nil)
	wantEqual(t, "rank", sample.rank, bestOwner)
	// The first circle reads the entry, and the second the mirror too.
	wantEqual(t, "bytes circled", s.bytesCircled, 32+32+80)
}

func TestLargeArraysAreScannedBeforeTheCirclesBegin(t *testing.T) {
	j, s := newShopSearch(t)
	written := j.newObject(spareOldAt, entryClass)
	j.write(j.element(arrayAt, j.putHumongous(arrayAt, entriesClass)-1), written)
	s.know(j.newMirror(nodesAt, "a/Shop", arrayAt) + staticOffset)
	s.oldBytes = 1000
	sample := s.addSample(written)
	s.run(t.Context(), nil)
	wantEqual(t, "rank", sample.rank, bestOwner)
	wantEqual(t, "bytes circled", s.bytesCircled, 0)
	wantEqual(t, "bytes of the old generation", s.oldBytes, 80+32+2*mb)
}

func TestASearchReadsNoMoreThanItMust(t *testing.T) {
	j, s := newShopSearch(t)
	j.putHumongous(arrayAt, arrayClass)
	written := j.newObject(spareOldAt, entryClass)
	j.newMirror(spareOldAt, "a/Shop", written)
	sample := s.addSample(written)
	wantEqual(t, "reads when it is stopped", j.heapReads(1, func() { s.run(cancelled(), nil) }), nil)
	wantEqual(t, "long reads when the owner is near", j.heapReads(64*kb, func() { s.run(t.Context(), nil) }), nil)
	wantEqual(t, "rank", sample.rank, bestOwner)
}

func TestASearchEndsWithTheJVM(t *testing.T) {
	j, s := newShopSearch(t)
	s.addSample(j.newObject(spareOldAt, entryClass))
	j.end()
	wantEqual(t, "goes on", s.followNear(t.Context()), false)
}

func TestOnlyObjectsOnSeveralPathsAreKeptForTheNextSamples(t *testing.T) {
	j, s := newShopSearch(t)
	hashMap := j.newObject(spareOldAt, mapClass)
	shop, builder := j.newObject(spareOldAt, "a/Shop", hashMap), j.newObject(spareOldAt, "a/Builder", hashMap)
	s.know(builder+16, shop+16)
	s.addSample(hashMap)
	s.bytesCircled = 100
	kept := s.nodes[hashMap]
	kept.hits = 7
	kept.paths, s.nodes[shop].paths, s.nodes[builder].paths = 3, 2, 1
	s.reset()
	wantEqual(t, "nodes", slices.Sorted(maps.Keys(s.nodes)), []uint64{hashMap, shop})
	wantEqual(t, "holders", kept.holderSlots(), []uint64{shop + 16})
	wantEqual(t, "paths, hits, samples and bytes circled",
		[]int{kept.paths, kept.hits, len(s.samples), int(s.bytesCircled)}, []int{0, 0, 0, 0})
}

// searchFor prepares a search for the first slot of an object.
func (j *fakeJVM) searchFor(t *testing.T, written uint64, lookThrough ...string) (*search, *ownerSample) {
	t.Helper()
	s := newSearch(j.layout(t), lookThrough)
	return s, s.addSample(written)
}

// describe returns a sample's path, with the kind of its owner.
func (s *ownerSample) describe() string {
	text := strings.Join(s.path, " > ")
	if s.owner.isStatic {
		text = "static " + text
	}
	if s.owner.isThreadLocal {
		text = "thread-local " + text
	}
	return text
}

// addThreadLocal gives a thread an entry with a value, and returns the entry's ThreadLocal.
func (j *fakeJVM) addThreadLocal(value uint64) uint64 {
	j.addClass("java/lang/Thread", objectClass, 24, reference("threadLocals", 16, 0))
	j.addClass("a/Worker", "java/lang/Thread", 24)
	threadLocal := j.newObject(spareOldAt, threadLocalClass)
	j.newObject(spareOldAt, "a/Worker", j.newObject(spareOldAt, threadEntryClass, threadLocal, value))
	return threadLocal
}

func TestWhatCountsAsAnOwner(t *testing.T) {
	const array = " > java.lang.Object[]"
	const entryValue = " > java.lang.ThreadLocal$ThreadLocalMap$Entry.value"
	// Each case builds the holders of an array in the spare region.
	for name, test := range map[string]struct {
		build       func(j *fakeJVM, held uint64)
		lookThrough []string
		want        string
	}{
		"nothing": {build: func(*fakeJVM, uint64) {}},
		"a static field": {
			build: func(j *fakeJVM, held uint64) { j.newMirror(nodesAt, "a/Shop", held) },
			want:  "static a.Shop.INSTANCE" + array,
		},
		"an object that only a local variable holds": {
			build: func(j *fakeJVM, held uint64) { j.newObject(nodesAt, "a/Shop", held) },
			want:  "a.Shop.prices" + array,
		},
		"a live object before a nearer dead one": {
			build: func(j *fakeJVM, held uint64) {
				j.newObject(spareOldAt, "a/Builder", held)
				j.newMirror(nodesAt, "a/Shop", j.newObject(survivorAt, "a/Shop", 0, held))
			},
			want: "a.Shop.stock" + array,
		},
		"a new object": {
			build: func(j *fakeJVM, held uint64) { j.newObject(edenAt, "a/Shop", held) },
			want:  "a.Shop.prices" + array,
		},
		"an element of a humongous array": {
			build: func(j *fakeJVM, held uint64) {
				j.write(j.element(arrayAt, 200_000), held)
				j.newObject(nodesAt, "a/Shop", arrayAt)
			},
			want: "a.Shop.prices > a.Base[]" + array,
		},
		"not a number that looks like a reference": {
			build: func(j *fakeJVM, held uint64) { j.write(j.nodes[0]+countOffset, held) },
		},
		"not what is left in a freed region": {
			build: func(j *fakeJVM, held uint64) {
				j.newObject(survivorAt, "a/Shop", held)
				j.setRegion(survivorAt, freeTag, survivorAt)
			},
		},
		"not a weak reference": {
			build: func(j *fakeJVM, held uint64) {
				j.newObject(nodesAt, "a/Shop", j.newObject(nodesAt, referenceClass, held))
			},
		},
		"a subclass of SoftReference": {
			build: func(j *fakeJVM, held uint64) {
				j.addClass("java/lang/ref/SoftReference", referenceClass, 24)
				j.addClass("lib/SoftValue", "java/lang/ref/SoftReference", 24)
				j.newObject(nodesAt, "a/Shop", j.newObject(nodesAt, "lib/SoftValue", held))
			},
			want: "a.Shop.prices > lib.SoftValue.referent" + array,
		},
		"a library's field": {
			build: func(j *fakeJVM, held uint64) {
				j.newObject(nodesAt, "a/Shop", j.newObject(nodesAt, "lib/sub/Bag", held))
			},
			// A package does not cover others whose names only start alike.
			lookThrough: []string{"li", "lib.su"},
			want:        "lib.sub.Bag.items" + array,
		},
		"the holder of a library that is looked through": {
			build: func(j *fakeJVM, held uint64) {
				j.newObject(nodesAt, "a/Shop", j.newObject(nodesAt, "lib/sub/Bag", held))
			},
			lookThrough: []string{"lib"},
			want:        "a.Shop.prices > lib.sub.Bag.items" + array,
		},
		"the holder of a subclass of a container": {
			build: func(j *fakeJVM, held uint64) {
				j.newObject(nodesAt, "a/Shop", j.newObject(nodesAt, "a/Cache", held))
			},
			want: "a.Shop.prices > a.Cache.table" + array,
		},
		"a subclass of a container that has no holder": {
			build: func(j *fakeJVM, held uint64) { j.newObject(nodesAt, "a/Cache", held) },
			want:  "a.Cache.table" + array,
		},
		"the field with a ThreadLocal": {
			build: func(j *fakeJVM, held uint64) { j.newMirror(nodesAt, "a/Shop", j.addThreadLocal(held)) },
			want:  "thread-local static a.Shop.INSTANCE" + entryValue + array,
		},
		"the thread, where no field has the ThreadLocal": {
			build: func(j *fakeJVM, held uint64) { j.addThreadLocal(held) },
			want:  "thread-local java.lang.Thread.threadLocals" + entryValue + array,
		},
		"the holder of a short list": {
			build: func(j *fakeJVM, held uint64) { j.newObject(nodesAt, "a/Shop", j.newChain(held, 200)) },
			want:  "a.Shop.prices > java.util.HashMap$Node.next" + array,
		},
		"not the holder of a long list": {
			build: func(j *fakeJVM, held uint64) { j.newObject(nodesAt, "a/Shop", j.newChain(held, 300)) },
		},
	} {
		t.Run(name, func(t *testing.T) {
			inBothReleases(t, func(t *testing.T, j *fakeJVM) {
				j.populate()
				j.addContainerClasses()
				j.addClass("lib/sub/Bag", objectClass, 24, reference("items", 16, 0))
				held := j.newArray(objectsClass, 0, 0)
				test.build(j, held)
				s, sample := j.searchFor(t, held, test.lookThrough...)
				s.run(t.Context(), nil)
				if got := sample.describe(); got != test.want || sample.state != sampleDone {
					t.Errorf("%q in state %d, want %q", got, sample.state, test.want)
				}
			})
		})
	}
}

// newChain returns the first of so many linked entries, the last of which points to an object.
func (j *fakeJVM) newChain(last uint64, length int) uint64 {
	for range length {
		last = j.newObject(spareOldAt, entryClass, 0, last)
	}
	return last
}

func TestAPathIsCheckedBeforeItIsReported(t *testing.T) {
	for name, test := range map[string]struct {
		change func(j *fakeJVM, held, hashMap uint64)
		want   sampleState
	}{
		"a link is cut": {func(j *fakeJVM, _, hashMap uint64) { j.write(hashMap+16, 0) }, sampleDone},
		"a holder is freed": {
			func(j *fakeJVM, _, _ uint64) { j.setRegion(survivorAt, freeTag, survivorAt) }, sampleDone,
		},
		"the object has moved": {func(j *fakeJVM, held, _ uint64) { j.putHeader(held, mapClass, 0) }, sampleMoved},
	} {
		j := newFakeJVM(jdk17).populate()
		j.addContainerClasses()
		held := j.newArray(objectsClass, 0, 0)
		hashMap := j.newObject(survivorAt, mapClass, held)
		s, sample := j.searchFor(t, held)
		s.followNear(t.Context())
		s.circleOn(t.Context())
		if len(s.nodes[held].holders) != 1 {
			t.Fatal("the first link was not found")
		}
		j.newObject(nodesAt, "a/Shop", hashMap)
		test.change(j, held, hashMap)
		s.run(t.Context(), nil)
		if sample.rank != noOwner || sample.state != test.want {
			t.Errorf("%s: %q in state %d", name, sample.describe(), sample.state)
		}
	}
}

func TestALaterSearchStartsFromTheSharedPaths(t *testing.T) {
	j := newFakeJVM(jdk17).populate()
	j.addContainerClasses()
	hashMap, entries := j.newMap(10)
	shop := j.newObject(nodesAt, "a/Shop", hashMap)
	j.newMirror(survivorAt, "a/Shop", shop)
	s, _ := j.searchFor(t, entries[0])
	_, second := j.searchFor(t, entries[2])
	s.run(t.Context(), []*ownerSample{second})

	s.reset()
	_, third := j.searchFor(t, entries[4])
	if s.run(t.Context(), []*ownerSample{third}); third.owner.field != "prices" || s.bytesCircled > 0 {
		t.Errorf("%q, after a scan of %d bytes", third.describe(), s.bytesCircled)
	}

	j.write(shop+16, 0)
	j.write(shop+24, hashMap)
	_, fourth := j.searchFor(t, entries[6])
	if s.run(t.Context(), []*ownerSample{fourth}); fourth.owner.field != "stock" {
		t.Errorf("%q, after the map has changed hands", fourth.describe())
	}
}

// The written entry is in a long list, and in a table whose map is far away.
func TestAListIsNotFollowedWhileThereIsAWayOut(t *testing.T) {
	j := newFakeJVM(jdk17).populate()
	j.addContainerClasses()
	written := j.newObject(spareOldAt, entryClass)
	table := j.newArray(entriesClass, written)
	j.newChain(written, 200)
	j.newMirror(survivorAt, "a/Shop", j.newObject(survivorAt, mapClass, table))
	s, sample := j.searchFor(t, written)
	if s.run(t.Context(), nil); sample.rank != bestOwner || len(s.nodes) > 10 {
		t.Errorf("%q, through %d objects", sample.describe(), len(s.nodes))
	}
}

// The way out of the list is a dead end, which takes a whole circle to learn. Then the list is taken up again.
func TestAListIsTakenUpAgainAfterADeadEnd(t *testing.T) {
	j := newFakeJVM(jdk17).populate()
	j.addContainerClasses()
	written := j.newObject(spareOldAt, entryClass)
	head := j.newChain(written, 3)
	j.newArray(entriesClass, head)
	j.newMirror(survivorAt, "a/Shop", j.newChain(head, 1))
	s, sample := j.searchFor(t, written)
	if s.run(t.Context(), nil); sample.rank != bestOwner {
		t.Errorf("%q", sample.describe())
	}
}

// The written entry is in the middle of a tree that is one long branch, and each entry is far from the next.
func TestATreeIsClimbedByItsParents(t *testing.T) {
	j := newFakeJVM(jdk17).populate()
	j.addContainerClasses()
	const treeEntry = "java/util/TreeMap$Entry"
	j.addClass(treeEntry, objectClass, 32*kb, reference("left", 16, 0), reference("parent", 24, 0))
	entries := []uint64{j.newObject(spareOldAt, treeEntry)}
	j.newMirror(spareOldAt, "a/Shop", entries[0])
	for i := range 20 {
		entries = append(entries, j.newObject(spareOldAt, treeEntry, 0, entries[i]))
		j.write(entries[i]+16, entries[i+1])
	}
	s, sample := j.searchFor(t, entries[5])
	if s.run(t.Context(), nil); sample.rank != bestOwner || s.nodes[entries[6]] != nil {
		t.Errorf("%q, through %d objects", sample.describe(), len(s.nodes))
	}
}

func TestNoPathIsTakenDuringAPause(t *testing.T) {
	j := newFakeJVM(jdk17).populate()
	j.addContainerClasses()
	held := j.newArray(objectsClass, 0, 0)
	j.newMirror(spareOldAt, "a/Shop", held)
	s, sample := j.searchFor(t, held)
	j.setCollecting(true)
	if s.followNear(t.Context()); sample.rank != noOwner || !sample.isOpen() {
		t.Errorf("%q in state %d", sample.describe(), sample.state)
	}
	j.setCollecting(false)
	if s.followNear(t.Context()); sample.rank != bestOwner || s.bytesCircled > 0 {
		t.Errorf("%q, after a scan of %d bytes", sample.describe(), s.bytesCircled)
	}
}
