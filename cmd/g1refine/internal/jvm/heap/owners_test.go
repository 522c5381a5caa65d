package heap

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/g1refine/g1refine/refine/result"
)

const (
	mapClass     = "java/util/HashMap"
	entryClass   = "java/util/HashMap$Node"
	entriesClass = "[Ljava/util/HashMap$Node;"
	objectsClass = "[Ljava/lang/Object;"
	valueField   = "java.util.HashMap$Node.value"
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
	j.addClass("a/Padding", objectClass, 4*nearBytes)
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

// searchFor prepares a search for the first slot of an object.
func (j *fakeJVM) searchFor(t *testing.T, written uint64, lookThrough ...string) (*search, *ownerSample) {
	t.Helper()
	s := newSearch(j.layout(t), lookThrough)
	first, ok := s.slotAt(s.readObject(written), written+16)
	if !ok {
		t.Fatal("the object has no slot")
	}
	sample := &ownerSample{written: first, cards: 1}
	s.samples = []*ownerSample{sample}
	return s, sample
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
	const entryClass = "java/lang/ThreadLocal$ThreadLocalMap$Entry"
	j.addClass("java/lang/ThreadLocal", objectClass, 16)
	j.addClass(entryClass, "java/lang/ref/Reference", 32, reference("value", 24, 0))
	j.addClass("java/lang/Thread", objectClass, 24, reference("threadLocals", 16, 0))
	j.addClass("a/Worker", "java/lang/Thread", 24)
	threadLocal := j.newObject(spareOldAt, "java/lang/ThreadLocal")
	j.newObject(spareOldAt, "a/Worker", j.newObject(spareOldAt, entryClass, threadLocal, value))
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
				j.newObject(nodesAt, "a/Shop", j.newObject(nodesAt, "java/lang/ref/Reference", held))
			},
		},
		"a subclass of SoftReference": {
			build: func(j *fakeJVM, held uint64) {
				j.addClass("java/lang/ref/SoftReference", "java/lang/ref/Reference", 24)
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
				j.addClass("java/lang/ref/Reference", objectClass, 24, reference("referent", 16, 0))
				j.addClass("lib/sub/Bag", objectClass, 24, reference("items", 16, 0))
				j.addClass("a/Cache", mapClass, 24)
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
	j.addClass(treeEntry, objectClass, 2*nearBytes, reference("left", 16, 0), reference("parent", 24, 0))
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

func TestASampleThatHasMovedIsLeftOutOfTheShares(t *testing.T) {
	tally := ownerTally{sites: map[site]*siteOwners{}}
	for batch := range 4 {
		tally.add(&ownerSample{cards: 3, batch: batch, state: sampleDone, rank: bestOwner})
		tally.add(&ownerSample{cards: 1, batch: batch, state: sampleDone})
		tally.add(&ownerSample{cards: 9, batch: batch, state: sampleMoved})
	}
	if owners := tally.sites[site{}].result(); len(owners) != 1 || owners[0].Share != 3./4 {
		t.Errorf("%+v", owners)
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

// finderWithSamples returns a finder that has been offered so many sightings of an array, which a static field holds.
func finderWithSamples(t *testing.T, count int) (*fakeJVM, *ownerFinder, *result.Blame) {
	j := newFakeJVM(jdk17).populate()
	j.addContainerClasses()
	held := j.newArray(objectsClass, 0, 0)
	j.newMirror(nodesAt, "a/Shop", held)
	_, sample := j.searchFor(t, held)
	finder := newOwnerFinder(j.layout(t), Options{SearchLimit: time.Hour}, 1)
	for i := range count {
		finder.offer(sighting{slot: sample.written, cards: 1}, i%batchCount)
	}
	return j, finder, &result.Blame{Stores: []result.Store{{Class: "java.lang.Object[]", Share: 1}}}
}

func TestASearchThatIsCutShortSaysSo(t *testing.T) {
	_, finder, res := finderWithSamples(t, 10)
	ctx, stop := context.WithCancel(t.Context())
	finder.finish(ctx, func(time.Duration) { stop() })
	finder.addOwners(res)
	if search := res.OwnerSearch; len(res.Stores[0].Owners) > 0 || search.SearchedShare+search.HeapShare != 0 {
		t.Errorf("%+v, %+v", res.Stores, search)
	}
}

func TestOwnersAreKeptWhenTheJVMEnds(t *testing.T) {
	j, finder, res := finderWithSamples(t, 10)
	finder.nextSearch = time.Now()
	for finder.poll(t.Context()); finder.running != nil; finder.poll(t.Context()) {
		time.Sleep(time.Millisecond)
	}
	j.memory = nil
	finder.finish(t.Context(), func(time.Duration) { t.Error("it searches a JVM that has ended") })
	finder.addOwners(res)
	if owners := res.Stores[0].Owners; len(owners) != 1 || owners[0].Share != 1 || res.OwnerSearch.SearchedShare != 1 {
		t.Errorf("%+v, %+v", owners, res.OwnerSearch)
	}
}

func TestAnOwnerNeedsSeveralSamples(t *testing.T) {
	for samples, want := range map[int]int{2: 0, 3: 1} {
		_, finder, res := finderWithSamples(t, samples)
		finder.finish(t.Context(), func(time.Duration) {})
		if finder.addOwners(res); len(res.Stores[0].Owners) != want {
			t.Errorf("with %d samples: %+v", samples, res.Stores[0].Owners)
		}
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

func TestTheFilterFindsEveryTarget(t *testing.T) {
	for _, width := range []uint64{4, 8} {
		var filter addressFilter
		data := make([]byte, 21*width)
		var want, got []int
		for _, word := range []uint64{0, 3, 9, 20} {
			filter.add(0x1000 + 8*word)
			le.PutUint32(data[word*width:], uint32(0x1000+8*word))
			want = append(want, int(word*width))
		}
		for at := filter.find(data, 0, width); at < len(data); at = filter.find(data, at+int(width), width) {
			got = append(got, at)
		}
		if !slices.Equal(got, want) {
			t.Errorf("width %d: found at %v, want %v", width, got, want)
		}
	}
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
