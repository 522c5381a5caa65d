package heap

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/g1refine/g1refine/refine/result"
)

const (
	linkField = "a.Outer$Node.link"
	nextField = "a.Outer$Node.next"
	baseArray = "a.Base[]"
)

// blame watches an application for some simulated time, and then searches for the owners. Unlike watch, it starts no
// search in the background, so its result depends on the seed alone.
func (j *fakeJVM) blame(t *testing.T, d time.Duration, application func(ms int)) *result.Blame {
	t.Helper()
	l := j.layout(t)
	j.application = application
	seed := j.random.Uint64()
	finder := newOwnerFinder(l, Options{SearchLimit: time.Hour}, seed)
	s := newSampler(l, j, seed)
	s.onSighting = finder.offer
	for end := j.elapsed + d; j.elapsed < end; {
		s.sampleOnce()
	}
	res := s.tally.result()
	j.setCollecting(false) // The search waits for the end of a pause, and the application has no more time to end one.
	finder.finish(t.Context(), func(time.Duration) {})
	finder.addOwners(res)
	return res
}

func storeNamed(res *result.Blame, name string) result.Store {
	if i := slices.IndexFunc(res.Stores, func(s result.Store) bool { return s.Name() == name }); i >= 0 {
		return res.Stores[i]
	}
	return result.Store{}
}

// wantShares checks that a result has just these stores, each within 4 points of its share.
func wantShares(t *testing.T, res *result.Blame, want map[string]float64) {
	t.Helper()
	for name, share := range want {
		if got := storeNamed(res, name); got.Class == "" || math.Abs(got.Share-share) > 0.04 {
			t.Errorf("%s has %v, want %.3f", name, got.Share, share)
		}
	}
	for _, store := range res.Stores {
		// Now and then a store writes the value that was there, and so has to be inferred.
		if _, isWanted := want[store.Name()]; !isWanted && (!store.IsInferred || store.Share > 0.005) {
			t.Errorf("%s has %v, and is innocent", store.Name(), store.Share)
		}
	}
}

func wantOnlyAWarning(t *testing.T, res *result.Blame, code string) {
	t.Helper()
	if len(res.Stores) > 0 || len(res.Warnings) != 1 || res.Warnings[0].Code != code {
		t.Errorf("%+v, want only the warning %s", res, code)
	}
}

// collectEvery makes a pause come so many milliseconds apart. The tests' applications store so little between two that
// nearly every store finds its card clean.
func (j *fakeJVM) collectEvery(interval, ms int) {
	if ms%interval == 0 {
		j.collect()
	}
}

// plant makes 10 stores that dirty a card, and more that do not.
func (j *fakeJVM) plant() {
	for range 5 {
		j.store(j.anyNode()+linkOffset, j.anyYoung())
	}
	for range 3 {
		j.store(j.anyElement(), j.anyNode())
	}
	for range 2 {
		j.store(j.anyNode()+nextOffset, arrayAt+8*j.random.Uint64N(2))
	}
	j.write(j.anyNode()+countOffset, j.anyYoung()) // a number that looks like a reference
	j.write(j.anyNode()+nextOffset, j.anyNode())   // a reference within one region
	j.write(j.anyNode()+linkOffset, 0)
}

func TestPlantedStoresAreFound(t *testing.T) {
	inBothReleases(t, func(t *testing.T, j *fakeJVM) {
		j.populate()
		res := j.blame(t, 3*time.Second, func(ms int) {
			j.collectEvery(20, ms)
			j.plant()
		})
		wantShares(t, res, map[string]float64{linkField: 0.5, baseArray: 0.3, nextField: 0.2})
		for name, want := range map[string]result.Store{
			linkField: {YoungShare: 1, Values: []result.StoredValue{{Class: "java.lang.Object", Share: 1}}},
			baseArray: {YoungShare: 0, Values: []result.StoredValue{{Class: "a.Outer$Node", Share: 1}}},
		} {
			got := storeNamed(res, name)
			if got.YoungShare != want.YoungShare || !slices.Equal(got.Values, want.Values) || got.IsInferred {
				t.Errorf("%s is %+v, want %+v", name, got, want)
			}
		}
		// Of the 10 stores a millisecond, about 3% find their card dirty.
		if rate := *res.DirtyingRate; rate < 9 || rate > 10.5 || *res.UnexplainedShare != 0 || len(res.Warnings) > 0 {
			t.Errorf("%v cards/ms, %v unexplained, %v", rate, *res.UnexplainedShare, res.Warnings)
		}
	})
}

func TestAStaticFieldIsNamed(t *testing.T) {
	inBothReleases(t, func(t *testing.T, j *fakeJVM) {
		j.populate()
		res := j.blame(t, 5*time.Second, func(ms int) {
			j.collectEvery(10, ms)
			j.store(j.mirror+staticOffset, j.anyYoung())
		})
		if len(res.Stores) != 1 || res.Stores[0].Name() != "a.Outer$Node.last" || !res.Stores[0].IsStatic {
			t.Errorf("%+v", res)
		}
		// The one card is dirtied once after each pause.
		if rate := *res.DirtyingRate; rate < 0.08 || rate > 0.22 || res.Warnings[0].Code != codeTooFewStores {
			t.Errorf("%v cards/ms, %v", rate, res.Warnings)
		}
	})
}

// addLocks fills the spare region with locks and their accounts, and returns the locks. Every third account has a
// neighbour of another class, with a field that is never written.
func (j *fakeJVM) addLocks(owner fakeField) (locks []uint64) {
	j.addClass("a/Lock", objectClass, 32, owner, reference("waiters", 24, 0))
	j.addClass("a/Account", objectClass, 168, reference("lock", 16, final))
	j.addClass("a/Neighbour", objectClass, 400, reference("name", 16, 0))
	for i := range 3000 {
		lock := j.newObject(spareOldAt, "a/Lock")
		j.newObject(spareOldAt, "a/Account", lock)
		if i%3 == 0 {
			j.newObject(spareOldAt, "a/Neighbour")
		}
		locks = append(locks, lock)
	}
	return locks
}

func TestStoresThatAreUndoneAreInferred(t *testing.T) {
	for signature, want := range map[string]map[string]float64{
		"Ljava/lang/Thread;": {"a.Lock.owner": 0.8, baseArray: 0.2},
		// Nothing tells these two fields apart, so they share the cards.
		"Ljava/lang/Object;": {"a.Lock.owner": 0.4, "a.Lock.waiters": 0.4, baseArray: 0.2},
	} {
		j := newFakeJVM(jdk17).populate()
		locks := j.addLocks(fakeField{name: "owner", signature: signature, offset: 16})
		res := j.blame(t, 3*time.Second, func(ms int) {
			j.collectEvery(20, ms)
			for range 4 {
				j.mark(locks[j.random.IntN(len(locks))] + 16)
			}
			j.store(j.anyElement(), j.anyNode())
		})
		wantShares(t, res, want)
		if owner := storeNamed(res, "a.Lock.owner"); !owner.IsInferred || len(owner.Values) > 0 {
			t.Errorf("%+v", owner)
		}
	}
}

// Refinement cleans every card 10 ms after it was dirtied, and no pause comes.
func TestUndoneStoresAreSeenThoughRefinementIsQuick(t *testing.T) {
	j := newFakeJVM(jdk17).populate()
	locks := j.addLocks(fakeField{name: "owner", signature: "Ljava/lang/Thread;", offset: 16})
	var queue []uint64
	res := j.blame(t, 10*time.Second, func(int) {
		lock, element := locks[j.random.IntN(len(locks))]+16, j.anyElement()
		j.mark(lock)
		j.store(element, j.anyNode())
		for queue = append(queue, lock, element); len(queue) > 2*10; queue = queue[1:] {
			*j.card(queue[0]) = cleanCard
		}
	})
	wantShares(t, res, map[string]float64{"a.Lock.owner": 0.5, baseArray: 0.5})
}

func TestCardsWithNoWritableFieldAreUnexplained(t *testing.T) {
	j := newFakeJVM(jdk17).populate()
	j.addClass("a/Frozen", objectClass, 512, reference("value", 16, final))
	for range 2000 {
		j.newObject(spareOldAt, "a/Frozen")
	}
	res := j.blame(t, 3*time.Second, func(ms int) {
		j.collectEvery(20, ms)
		for range 3 {
			j.mark(spareOldAt + 512*j.random.Uint64N(2000))
		}
		j.store(j.anyElement(), j.anyNode())
	})
	wantShares(t, res, map[string]float64{baseArray: 0.25})
	if math.Abs(*res.UnexplainedShare-0.75) > 0.04 || *res.UnparsedShare != 0 {
		t.Errorf("%v unexplained, %v unparsed", *res.UnexplainedShare, *res.UnparsedShare)
	}
}

// Each object starts on one card and has its field on the next.
func TestAStoreThatMarksTheHeadersCardCountsOnce(t *testing.T) {
	j := newFakeJVM(jdk17).populate()
	j.addClass("a/Padding", objectClass, 496)
	j.addClass("a/Wide", objectClass, 1024, reference("unused", 16, 0), reference("far", 24, 0))
	j.newObject(spareOldAt, "a/Padding")
	var objects []uint64
	for range 1000 {
		objects = append(objects, j.newObject(spareOldAt, "a/Wide"))
	}
	res := j.blame(t, 15*time.Second, func(ms int) {
		j.collectEvery(20, ms)
		object := objects[j.random.IntN(len(objects))]
		j.write(object+24, j.anyNode())
		j.mark(object)
		j.store(j.anyElement(), j.anyNode())
	})
	wantShares(t, res, map[string]float64{"a.Wide.far": 0.5, baseArray: 0.5})
}

// Every 500 ms a new array dirties half of its 4,096 cards, which are refined at once.
// That is 2,048 cards to the 500 of the nodes.
func TestANewLargeArrayIsCounted(t *testing.T) {
	inBothReleases(t, func(t *testing.T, j *fakeJVM) {
		j.populate()
		j.addArrayClass("[Ljava/lang/Object;")
		res := j.blame(t, 4*time.Second, func(ms int) {
			j.collectEvery(20, ms)
			j.store(j.anyNode()+linkOffset, j.anyYoung())
			switch ms % 500 {
			case 100:
				for i := range j.putHumongous(freeAt, "[Ljava/lang/Object;") / 2 {
					j.write(j.element(freeAt, i), j.nodes[0])
				}
			case 400:
				j.freeRegions(freeAt, freeAt+regionSize)
			}
		})
		wantShares(t, res, map[string]float64{"java.lang.Object[]": 2048. / 2548, linkField: 500. / 2548})
		if array := res.Stores[0]; !array.IsInferred || array.Values[0].Class != "a.Outer$Node" {
			t.Errorf("%+v", array)
		}
	})
}

// A busy second has pauses for half of its time, and stores 6 times a millisecond between them. A calm second has
// hardly any, and stores once a millisecond. So the busy seconds make 3,000 of every 4,000 cards.
func TestPhasesWeighByTheirTime(t *testing.T) {
	j := newFakeJVM(jdk17).populate()
	res := j.blame(t, 20*time.Second, func(ms int) {
		isBusy := ms/1000%2 == 0
		isInPause := isBusy && ms%24 >= 12
		j.setCollecting(isInPause)
		switch {
		case isInPause:
			j.collect()
		case isBusy:
			for range 6 {
				j.store(j.anyElement(), j.anyNode())
			}
		default:
			j.collectEvery(200, ms)
			j.store(j.anyNode()+linkOffset, j.anyYoung())
		}
	})
	wantShares(t, res, map[string]float64{baseArray: 0.75, linkField: 0.25})
}

// The JVM puts the new class, and even its name, where the old one was.
func TestAClassThatReplacesAnUnloadedOneHasItsOwnName(t *testing.T) {
	j := newFakeJVM(jdk17).populate()
	res := j.blame(t, 3*time.Second, func(ms int) {
		j.collectEvery(20, ms)
		if ms == 1000 {
			j.renameNodeClass('b')
		}
		for range 4 {
			j.store(j.anyNode()+linkOffset, j.anyYoung())
		}
	})
	wantShares(t, res, map[string]float64{linkField: 1. / 3, "b.Outer$Node.link": 2. / 3})
}

// The 50 hot cards are cleaned every 25 ms and are dirty again at once, which makes 2 cards a millisecond.
func TestAHotCardCountsAsOftenAsItIsCleaned(t *testing.T) {
	cleaners := map[string]func(*fakeJVM){"pauses": (*fakeJVM).collect, "refinement": (*fakeJVM).cleanCards}
	for name, clean := range cleaners {
		t.Run(name, func(t *testing.T) {
			j := newFakeJVM(jdk17).populate()
			res := j.blame(t, 10*time.Second, func(ms int) {
				if ms%25 == 0 {
					clean(j)
				}
				for card := range uint64(50) {
					j.store(j.element(arrayAt, card*cardSize/j.width()), j.anyNode())
				}
				for range 8 {
					j.store(j.anyNode()+linkOffset, j.anyYoung())
				}
			})
			wantShares(t, res, map[string]float64{baseArray: 0.2, linkField: 0.8})
		})
	}
}

// As from JDK 26, the nodes' cards are marked for the next pause at all times, so no store makes one dirty.
func TestYoungStoresCountOnCardsThatPausesKeepMarked(t *testing.T) {
	j := newFakeJVM(jdk27).populate()
	var written []uint64
	res := j.blame(t, 12*time.Second, func(ms int) {
		if ms%20 == 1 {
			j.collect()
			for at := uint64(nodesAt); at < nodesAt+regionSize; at += cardSize {
				*j.card(at) = waiting
			}
			for _, at := range written {
				j.write(at, survivorAt)
			}
			written = nil
		}
		for range 3 {
			written = append(written, j.anyNode()+linkOffset)
			j.store(written[len(written)-1], j.anyYoung())
		}
		j.store(j.anyElement(), j.anyNode())
	})
	wantShares(t, res, map[string]float64{linkField: 0.75, baseArray: 0.25})
	if rate := *res.DirtyingRate; math.Abs(rate-1) > 0.15 {
		t.Errorf("the rate to hold against the JVM's count is %v cards/ms, want 1", rate)
	}
}

func TestAPausesChangesAreNoStores(t *testing.T) {
	j := newFakeJVM(jdk17).populate()
	res := j.blame(t, time.Second, func(int) {
		j.collect()
		j.plant()
	})
	if wantOnlyAWarning(t, res, codeTooFewStores); res.Cards != 0 {
		t.Errorf("%d cards were seen", res.Cards)
	}
}

func TestFewStoresNameNoField(t *testing.T) {
	j := newFakeJVM(jdk17).populate()
	wantOnlyAWarning(t, j.blame(t, 9*time.Millisecond, func(int) { j.plant() }), codeTooFewStores)
}

func TestOneBurstNamesNoField(t *testing.T) {
	j := newFakeJVM(jdk17).populate()
	res := j.blame(t, 2*time.Second, func(ms int) {
		j.store(j.anyNode()+linkOffset, j.anyYoung())
		for at := j.element(arrayAt, 0); ms == 1500 && at < arrayAt+2*regionSize; at += cardSize {
			j.store(at, j.anyYoung())
		}
	})
	wantOnlyAWarning(t, res, codeTooFewStores)
}

func TestAStoppedJVMIsCalledStopped(t *testing.T) {
	j := newFakeJVM(jdk17).populate()
	res := j.blame(t, 3*time.Second, func(ms int) { j.isStopped = ms >= 1000 })
	wantOnlyAWarning(t, res, codeStopped)

	// The time for which it was stopped does not dilute the rate.
	j = newFakeJVM(jdk17).populate()
	res = j.blame(t, 4*time.Second, func(ms int) {
		j.isStopped = ms >= 2000
		if !j.isStopped {
			j.collectEvery(20, ms)
			j.plant()
		}
	})
	if len(res.Warnings) != 1 || !strings.Contains(res.Warnings[0].Message, "stopped for 2 s") ||
		*res.DirtyingRate < 9 {
		t.Errorf("%v, with %v cards/ms", res.Warnings, *res.DirtyingRate)
	}
}

func TestAWatchEndsWithTheJVM(t *testing.T) {
	j := newFakeJVM(jdk17).populate()
	l := j.layout(t)
	j.application = func(ms int) {
		if ms == 1000 {
			j.end()
		} else if j.memory != nil {
			j.collectEvery(20, ms)
			j.store(j.anyNode()+linkOffset, j.anyYoung())
		}
	}
	res := watch(context.Background(), l, j, Options{}, 1)
	if wantShares(t, res, map[string]float64{linkField: 1}); res.Seconds < 1 || res.Seconds > 1.1 {
		t.Errorf("it watched for %v s", res.Seconds)
	}
}

// watchArray watches an application that stores into the humongous array, which a static field holds. The watch is
// stopped after some time, when atEnd is called. It runs in a bubble of package synctest, whose clock keeps in step
// with the JVM's.
func watchArray(t *testing.T, length int, opts Options, atEnd func(*fakeJVM)) (res *result.Blame) {
	synctest.Test(t, func(t *testing.T) {
		j := newFakeJVM(jdk17).populate()
		j.newMirror(spareOldAt, nodeClass, arrayAt)
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		j.application = func(now int) {
			time.Sleep(ms)
			synctest.Wait()
			if now < length {
				j.collectEvery(20, now)
				for range 4 {
					j.store(j.anyElement(), j.anyNode())
				}
			} else if now == length {
				stop()
				atEnd(j)
			}
		}
		res = watch(ctx, j.layout(t), j, opts, 1)
	})
	return res
}

func TestTheLastSearchComesAfterTheWatchAndCanBeStopped(t *testing.T) {
	var limits []time.Duration
	for name, test := range map[string]struct {
		onLastSearch func(limit time.Duration, stop func())
		found        float64
	}{
		"unannounced": {nil, 1},
		"announced":   {func(limit time.Duration, _ func()) { limits = append(limits, limit) }, 1},
		"stopped":     {func(_ time.Duration, stop func()) { stop() }, 0},
	} {
		res := watchArray(t, 900, Options{SearchLimit: time.Minute, OnLastSearch: test.onLastSearch}, func(*fakeJVM) {})
		wantEqual(t, name, res.OwnerSearch.FoundShare, test.found)
	}
	wantEqual(t, "limits that were announced", limits, []time.Duration{time.Minute})
}

func TestThereIsNoLastSearchIfNoStoreIsNamed(t *testing.T) {
	opts := Options{OnLastSearch: func(time.Duration, func()) { t.Error("a search was announced") }}
	if res := watchArray(t, 60, opts, func(*fakeJVM) {}); res.Cards == 0 || len(res.Stores) > 0 {
		t.Errorf("%+v, want some cards and no store", res)
	}
}

func TestOwnersThatWereFoundDuringTheWatchOutlastTheJVM(t *testing.T) {
	res := watchArray(t, 1500, Options{}, (*fakeJVM).end)
	wantEqual(t, "owners", ownerNames(res.Stores[0].Owners), []string{"last"})
}

func TestAJVMThatIsStartingIsTriedAgain(t *testing.T) {
	renamed := errUnknownLayout("it has no name")
	for name, test := range map[string]struct {
		// faults are the outcomes of the attempts, and the last one repeats.
		faults []error
		want   error
		took   time.Duration
	}{
		"ready":                {[]error{nil}, nil, 0},
		"ready later":          {[]error{errNoJVM, errNotHotSpot, errStarting, nil}, nil, 150 * ms},
		"no such process":      {[]error{&fs.PathError{Err: syscall.ENOENT}}, ErrNoProcess, 0},
		"ended while read":     {[]error{&fs.PathError{Err: syscall.ESRCH}}, ErrNoProcess, 0},
		"another user's":       {[]error{&fs.PathError{Err: syscall.EACCES}}, errPermission, 0},
		"another collector":    {[]error{errStarting, errors.Join(errNotG1)}, errNotG1, 50 * ms},
		"stopped":              {[]error{errStopped}, errStopped, 0},
		"no JVM for a second":  {[]error{errNoJVM}, errNoJVM, time.Second},
		"a fault that changes": {[]error{errNoJVM, errNoJVM, renamed}, renamed, 1100 * ms},
		"starting to the end":  {[]error{errors.Join(errStarting)}, errStarting, 5025 * ms},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 5025*ms)
			defer cancel()
			began, attempts := time.Now(), 0
			_, _, err := openWhenStarted(ctx, func() (*layout, *os.File, error) {
				attempts++
				return nil, nil, test.faults[min(attempts, len(test.faults))-1]
			})
			wantEqual(t, name, fmt.Sprint(err), fmt.Sprint(test.want))
			wantEqual(t, name+", the time taken", time.Since(began), test.took)
		})
	}
}

func TestTheLibraryIsFoundByTheMappingOfItsFirstByte(t *testing.T) {
	const others = "1000-2000 r--p 00000000 08:01 7   /jdk/lib/libjava.so\n" +
		"2000-3000 r--p 00000000 08:01 8   /jdk/lib/libjvm.so.debug\n" +
		"3000-4000 r--p 00000000 08:01 9   /jdk/lib/notlibjvm.so\n" +
		"4000-5000 r-xp 00001000 08:01 10  /jdk/lib/server/libjvm.so\n"
	for line, want := range map[string][]string{
		"": nil,
		"7f0a00-7f0b00 r--p 00000000 08:01 10  /my jdk/lib/server/libjvm.so\n":        {"7f0a00"},
		"7f0a00-7f0b00 r--p 00000000 08:01 10  /jdk/lib/server/libjvm.so (deleted)\n": {"7f0a00"},
	} {
		var got []string
		for _, match := range libraryStart.FindAllStringSubmatch(others+line+others, -1) {
			got = append(got, match[1])
		}
		wantEqual(t, line, got, want)
	}
}

func TestTheSamplerKeepsToItsShareOfACPU(t *testing.T) {
	j := newFakeJVM(jdk17).populate()
	j.blame(t, 3*time.Second, func(ms int) {
		j.collectEvery(100, ms)
		j.store(j.anyNode()+linkOffset, j.anyYoung())
	})
	if share := float64(j.threadCPUTime()) / float64(j.elapsed); share < 0.1 || share > 0.22 {
		t.Errorf("it used %v of a CPU", share)
	}
}

func TestWhatDoesNotParseIsReported(t *testing.T) {
	for _, lost := range []int{nodeCount / 10, nodeCount} {
		j := newFakeJVM(jdk17).populate()
		for _, node := range j.nodes[nodeCount-lost:] {
			j.put(node+8, uint32(edenAt>>3)) // as if its class had been unloaded
		}
		res := j.blame(t, 2*time.Second, func(ms int) {
			j.collectEvery(20, ms)
			for range 4 {
				j.store(j.anyNode()+linkOffset, j.anyYoung())
			}
		})
		// A block is lost whole, and has 3.4% of the nodes.
		want := float64(lost) / nodeCount
		if got := *res.UnparsedShare; got < want-0.02 || got > want+0.06 || *res.UnexplainedShare < got {
			t.Errorf("%v did not parse and %v is unexplained, want %v", got, *res.UnexplainedShare, want)
		}
		if lost == nodeCount {
			wantOnlyAWarning(t, res, codeUnparsed)
		}
	}
}

// FuzzDamagedMemory overwrites words of the JVM's tables, classes and first objects, before and while it is watched.
func FuzzDamagedMemory(f *testing.F) {
	for seed := range uint64(30) {
		f.Add(seed%2 == 0, seed, uint8(1+seed%7))
	}
	f.Fuzz(func(t *testing.T, isNew bool, seed uint64, wordsAtATime uint8) {
		j := newFakeJVM(map[bool]release{false: jdk17, true: jdk27}[isNew]).populate()
		random := rand.New(rand.NewPCG(seed, 0))
		damage := func() {
			for range wordsAtATime % 8 {
				places := []uint64{
					libraryAt + random.Uint64N(j.free-libraryAt),
					j.classes[objectClass] + random.Uint64N(1000),
					heapAt + random.Uint64N(4000),
				}
				values := []uint64{0, math.MaxUint64, random.Uint64(), 1 << random.IntN(64)}
				values = append(values, libraryAt+random.Uint64N(j.free-libraryAt))
				j.put(places[random.IntN(len(places))]&^3, values[random.IntN(len(values))])
			}
		}
		damage()
		if _, err := readLayout(memory{j}, libraryAt); err != nil {
			return
		}
		res := j.blame(t, 100*time.Millisecond, func(ms int) {
			j.plant()
			if ms%10 == 0 {
				damage()
			}
		})
		sum := 0.0
		for _, store := range res.Stores {
			sum += store.Share
			if isSane := store.Share > 0 && store.Margin > 0 && store.Margin <= 1 && sum < 1.02; !isSane {
				t.Errorf("%+v", store)
			}
		}
	})
}
