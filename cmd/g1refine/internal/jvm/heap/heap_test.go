package heap

import (
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/result"
)

func blame(t *testing.T, j *fakeJVM, rounds, blocks int, work func(round int)) *result.Blame {
	t.Helper()
	s, err := j.watch(rounds, blocks, work)
	if err != nil {
		t.Fatal(err)
	}
	return s.result()
}

func (j *fakeJVM) anyYoung(random *rand.Rand) uint64 { return j.young + 16*random.Uint64N(1000) }
func (j *fakeJVM) anyNode(random *rand.Rand) uint64  { return j.nodes[random.IntN(len(j.nodes))] }

// plant makes 50 stores that dirty a card, and more that do not.
func (j *fakeJVM) plant(random *rand.Rand) {
	for range 25 {
		j.store(j.anyNode(random)+linkOffset, j.anyYoung(random))
	}
	for range 15 {
		j.store(j.array+arrayHeader+8*random.Uint64N(2*fakeRegion/8-2), j.anyNode(random))
	}
	for range 9 {
		j.store(j.anyNode(random)+nextOffset, j.array)
	}
	j.store(j.mirror+staticOffset, j.anyYoung(random))
	for range 30 {
		j.write(j.anyNode(random)+countOffset, j.anyYoung(random)) // a number
		j.write(j.anyNode(random)+nextOffset, j.anyNode(random))   // within a region
		j.write(j.anyNode(random)+linkOffset, 0)
	}
}

func TestPlantedStoresAreFound(t *testing.T) {
	for _, isNew := range []bool{false, true} {
		j, random := newFakeJVM(flavour{isNew: isNew}), rand.New(rand.NewPCG(1, 2))
		j.isEager = true
		res := blame(t, j, 200, 30, func(int) { j.plant(random) })
		want := []struct {
			name, value  string
			share, young float64
		}{
			{"a.Outer$Node.link", "java.lang.Object", 25. / 50, 1},
			{"a.Base[]", "a.Outer$Node", 15. / 50, 0},
			{"a.Outer$Node.next", "a.Base[]", 9. / 50, 0},
			{"a.Outer$Node.last", "java.lang.Object", 1. / 50, 1},
		}
		if len(res.Stores) != len(want) || *res.UnparsedShare != 0 {
			t.Fatalf("new %v: %+v", isNew, res)
		}
		for i, w := range want {
			s := res.Stores[i]
			if s.Name() != w.name || math.Abs(s.Share-w.share) > 0.04 || s.Margin <= 0 || s.Margin > 0.05 || s.YoungShare != w.young ||
				s.IsStatic != (i == 3) || len(s.Values) != 1 || s.Values[0] != (result.StoredValue{Class: w.value, Share: 1}) {
				t.Errorf("new %v: %s is %+v, want %+v", isNew, s.Name(), s, w)
			}
		}
	}
}

// Of 10 rounds' 200 stores to the array, nearly each dirties a card. The hot nodes' 50 cards are cleaned, and so dirtied, once.
func TestAHotCardCountsAsOftenAsItIsCleaned(t *testing.T) {
	j, random := newFakeJVM(flavour{}), rand.New(rand.NewPCG(1, 2))
	res := blame(t, j, 300, 60, func(round int) {
		if round%10 == 0 {
			j.cleanCards()
		}
		for _, node := range j.nodes[:50*512/nodeSize] {
			j.store(node+linkOffset, j.anyYoung(random))
		}
		for range 20 {
			j.store(j.array+arrayHeader+8*random.Uint64N(2*fakeRegion/8-2), j.anyNode(random))
		}
	})
	if len(res.Stores) != 2 || res.Stores[1].Name() != "a.Outer$Node.link" || math.Abs(res.Stores[1].Share-50./250) > 0.04 {
		t.Errorf("%+v", res)
	}
}

func wantOnlyAWarning(t *testing.T, res *result.Blame, code string) {
	t.Helper()
	if len(res.Stores) > 0 || len(res.Warnings) != 1 || res.Warnings[0].Code != code {
		t.Errorf("%+v, want only the warning %s", res, code)
	}
}

func TestACollectionsChangesAreNoStores(t *testing.T) {
	j, random := newFakeJVM(flavour{}), rand.New(rand.NewPCG(1, 2))
	res := blame(t, j, 50, 100, func(int) { j.plant(random); j.collect() })
	if wantOnlyAWarning(t, res, "too-few-stores"); res.Cards != 0 {
		t.Errorf("%d cards were seen", res.Cards)
	}
}

func TestFewStoresNameNoField(t *testing.T) {
	j, random := newFakeJVM(flavour{}), rand.New(rand.NewPCG(1, 2))
	wantOnlyAWarning(t, blame(t, j, 1, 100, func(int) { j.plant(random) }), "too-few-stores")
}

func TestOneBurstNamesNoField(t *testing.T) {
	j, random := newFakeJVM(flavour{}), rand.New(rand.NewPCG(1, 2))
	j.isEager = true
	res := blame(t, j, 32, 100, func(round int) {
		for range 10 {
			j.store(j.anyNode(random)+linkOffset, j.anyYoung(random))
		}
		for at := j.array + arrayHeader; round == 3 && at < j.array+fakeRegion; at += 512 {
			j.store(at, j.anyYoung(random))
		}
	})
	if len(res.Stores) > 0 || len(res.Warnings) == 0 {
		t.Errorf("%+v", res)
	}
}

// Its count of collections reads as 0, which would make nonsense of their rate, and so of hot cards' shares.
func TestNoRoundStartsOnAJVMThatHasEnded(t *testing.T) {
	j := newFakeJVM(flavour{})
	s, err := j.watch(0, 0, nil)
	if err != nil {
		t.Fatal(err)
	}
	if s.hasEnded() {
		t.Error("a running JVM passes for one that has ended")
	}
	j.memory = nil
	if _, isBetween := s.collections(); isBetween || !s.hasEnded() {
		t.Error("it passes for a JVM between collections")
	}
}

func TestWhatDoesNotParseIsReported(t *testing.T) {
	for _, lost := range []int{2_000, 20_000} {
		j, random := newFakeJVM(flavour{}), rand.New(rand.NewPCG(1, 2))
		for _, node := range j.nodes[len(j.nodes)-lost:] {
			j.put(node+8, uint32(j.young>>3)) // as if its class had been unloaded
		}
		j.isEager = true
		res := blame(t, j, 100, 100, func(int) {
			for range 50 {
				j.store(j.anyNode(random)+linkOffset, j.anyYoung(random))
			}
		})
		// A block is lost whole, and is 3.4% of the nodes.
		if want := float64(lost) / 20_000; *res.UnparsedShare < want-0.02 || *res.UnparsedShare > want+0.06 {
			t.Errorf("%v did not parse, want %v", *res.UnparsedShare, want)
		}
		if lost == len(j.nodes) {
			wantOnlyAWarning(t, res, "unparsed")
		} else if s := res.Stores[0]; s.Share+s.Margin < 1 {
			t.Errorf("the margin of %+v leaves out the truth", s)
		}
	}
}

func TestAJVMThatCannotBeReadSaysWhy(t *testing.T) {
	for without, want := range map[string]string{"Structs": "HotSpot", "Symbol::_body": "does not know (it has no Symbol::_body)"} {
		if _, err := newFakeJVM(flavour{without: without}).watch(0, 0, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("without %s: %v, want %q", without, err, want)
		}
	}
	j := newFakeJVM(flavour{})
	j.put(j.statics["java_lang_Class::_oop_size_offset"], uint32(0))
	if _, err := j.watch(0, 0, nil); !errors.Is(err, errStarting) {
		t.Errorf("while starting: %v", err)
	}
}

func TestJavaName(t *testing.T) {
	for internal, want := range map[string]string{
		"a/B$C": "a.B$C", "[[I": "int[][]", "[Ljava/lang/Object;": "java.lang.Object[]", "I": "I", "[LI;": "I[]", "Lab": "Lab",
		"a/B$$Lambda+0x00007f0c": "a.B$$Lambda",
	} {
		if got := javaName(internal); got != want {
			t.Errorf("%s is %s, want %s", internal, got, want)
		}
	}
}

// checkDamaged overwrites words of the JVM's tables, classes and first objects, before and while it is watched.
func checkDamaged(t *testing.T, isNew bool, seed uint64, damage uint8) {
	j, random := newFakeJVM(flavour{isNew: isNew}), rand.New(rand.NewPCG(seed, 0))
	spoil := func() {
		for range damage % 8 {
			at := []uint64{2*libraryAt + random.Uint64N(j.cardsAt-2*libraryAt), j.free - random.Uint64N(6000), heapAt + random.Uint64N(4000)}
			value := []uint64{0, math.MaxUint64, random.Uint64(), random.Uint64N(heapAt), 1 << random.IntN(64)}
			j.put(at[random.IntN(len(at))]&^3, value[random.IntN(len(value))])
		}
	}
	spoil()
	s, err := j.watch(8, 100, func(int) { j.plant(random); spoil() })
	if err != nil {
		return
	}
	sum := 0.0
	for _, store := range s.result().Stores {
		if sum += store.Share; !(store.Share > 0 && store.Margin > 0 && store.Margin <= 1 && sum < 1.02) {
			t.Errorf("seed %d: %+v", seed, store)
		}
	}
}

func FuzzDamagedMemory(f *testing.F) {
	for seed := range uint64(40) {
		f.Add(seed%2 == 0, seed, uint8(1+seed%7))
	}
	f.Fuzz(checkDamaged)
}
