package heap

import (
	"fmt"
	"testing"
)

func TestTheLayoutIsReadUnderEachReleasesNames(t *testing.T) {
	for _, r := range []release{jdk11, jdk17, jdk27} {
		j := newFakeJVM(r)
		want := layout{
			heap: heapLayout{
				bottom: heapAt, size: 8 * mb, regionSize: mb, cardSize: 512,
				collectionCountAt: j.collectedHeapAt + 8, isCollectingAt: j.collectedHeapAt + 16,
				cardTableAt: j.barrierSetAt + 8, cardsOffset: 16,
				regionsAt: j.regionTableAt, regionTagOffset: 12, regionTopOffset: 24,
				edenTag: 2, survivorTag: 3, startsHumongousTag: 12, continuesHumongousTag: 13, oldMask: 16 | 32,
			},
			object: objectLayout{
				alignment: 8, klassOffset: 8, mirrorKlassOffset: 16, mirrorSizeOffset: 24,
				reference: pointerFormat{width: 4, base: referenceBase, shift: 3},
				klass:     pointerFormat{width: 4, base: klassBase, shift: 2},
			},
			klass: klassLayout{
				layoutHelper: 8, superCheckOffset: 12, name: 16, super: 24, secondaryCache: 32, primarySupers: 40,
				fieldTable: 56, constantPool: 64, poolLength: 8, poolEntries: 16, arrayData: 4,
				symbolLength: 4, symbolText: 6, arrayTagShift: 30, referenceArrayTag: -2, primitiveArrayTag: -1,
			},
			field: fieldLayout{offsetShift: 2, injectedMask: 0x400},
		}
		if r == jdk27 {
			want.heap.regionTagOffset, want.heap.regionTopOffset = 24, 8
			want.heap.oldMask = 16
			want.object.reference = pointerFormat{width: 8}
			want.object.klassOffset = 4
			want.object.markKlassShift = 42
			want.field = fieldLayout{isStream: true, injectedMask: 1 << 1, flatMask: 1 << 6, optionalMask: 0b1101_0101}
		}
		got := *j.layout(t)
		got.memory = memory{}
		wantEqual(t, fmt.Sprint("JDK ", r), got, want)
	}
}

func TestFlagsChangeTheLayout(t *testing.T) {
	j := newFakeJVM(jdk27)
	j.tables.flags["UseCompactObjectHeaders"] = 0
	j.tables.flags["UseCompressedOops"] = 1
	j.tables.flags["ObjectAlignmentInBytes"] = 16
	j.tables.flags["GCCardSizeInBytes"] = 1024
	j.publish()
	l := j.layout(t)
	wantEqual(t, "size of a card", l.heap.cardSize, 1024)
	wantEqual(t, "objects", l.object, objectLayout{
		alignment: 16, klassOffset: 8, mirrorKlassOffset: 16, mirrorSizeOffset: 24,
		reference: pointerFormat{width: 4, base: referenceBase, shift: 3},
		klass:     pointerFormat{width: 4, base: klassBase, shift: 2},
	})
}

func TestAJVMThatCannotBeReadSaysWhy(t *testing.T) {
	const (
		notHotSpot = "it is not a 64-bit HotSpot JVM, so it has no G1 heap that g1refine can read"
		starting   = "the JVM had not finished starting"
		unknown    = "this JVM lays out its memory in a way that g1refine does not know (%s); " +
			"g1refine knows JDK 11 to 28"
	)
	const lastOffset = "java_lang_Class::_oop_size_offset"
	without := func(names ...string) func(*fakeJVM) {
		return func(j *fakeJVM) {
			for _, name := range names {
				j.tables.remove(name)
			}
			j.publish()
		}
	}
	for name, test := range map[string]struct {
		change func(*fakeJVM)
		want   string
	}{
		"another vendor's JVM":   {func(j *fakeJVM) { j.writeLibrary(j.exportsOf(nil)) }, notHotSpot},
		"a 32-bit JVM":           {func(j *fakeJVM) { j.put(libraryAt+4, byte(1)) }, notHotSpot},
		"an unreadable library":  {func(j *fakeJVM) { j.unreadable = libraryAt }, notHotSpot},
		"tables not yet filled":  {without("Klass::_name"), starting},
		"offsets not yet set":    {func(j *fakeJVM) { j.put(j.tables.statics[lastOffset], uint32(0)) }, starting},
		"another collector":      {without("UseG1GC"), "it does not use G1; run it with -XX:+UseG1GC"},
		"a renamed member":       {without("Symbol::_body"), fmt.Sprintf(unknown, "it has no Symbol::_body")},
		"a renamed offset":       {without(lastOffset), fmt.Sprintf(unknown, "it has no "+lastOffset)},
		"flags that are unknown": {without("JVMFlag::_addr"), fmt.Sprintf(unknown, "it has no JVMFlag::_addr")},
		"an empty heap":          {func(j *fakeJVM) { j.reserve(0) }, fmt.Sprintf(unknown, "its sizes make no sense")},
	} {
		j := newFakeJVM(jdk17)
		test.change(j)
		_, err := readLayout(memory{j}, libraryAt)
		wantEqual(t, name, fmt.Sprint(err), test.want)
	}
}

func TestSizesMustBeWithinHotSpotsLimits(t *testing.T) {
	const gb, tb = 1 << 30, 1 << 40
	for name, test := range map[string]struct {
		set       func(l *layout, value uint64)
		good, bad []uint64
	}{
		"size of a region": {
			func(l *layout, v uint64) { l.heap.regionSize, l.heap.size = v, 4*v },
			[]uint64{mb, gb}, []uint64{0, mb / 2, 3 * mb, 2 * gb},
		},
		"size of a card": {
			func(l *layout, v uint64) { l.heap.cardSize = v }, []uint64{128, 4096}, []uint64{64, 384, 8192},
		},
		"size of a heap of 1 MB regions": {
			func(l *layout, v uint64) { l.heap.size = v }, []uint64{mb, 256 * gb},
			[]uint64{0, mb + 8, mb + mb/2, 256*gb + mb},
		},
		"size of a heap of 32 MB regions": {
			func(l *layout, v uint64) { l.heap.regionSize, l.heap.size = 32*mb, v },
			[]uint64{4 * tb}, []uint64{4*tb + 32*mb},
		},
		"offset of a tag": {func(l *layout, v uint64) { l.heap.regionTagOffset = v }, []uint64{1024}, []uint64{1025}},
		"offset of a top": {func(l *layout, v uint64) { l.heap.regionTopOffset = v }, []uint64{1024}, []uint64{1025}},
		"alignment": {
			func(l *layout, v uint64) { l.object.alignment = v }, []uint64{8, 256}, []uint64{4, 24, 512},
		},
		"offset of class": {func(l *layout, v uint64) { l.object.klassOffset = v }, []uint64{4, 8}, []uint64{9}},
	} {
		for want, values := range map[bool][]uint64{true: test.good, false: test.bad} {
			for _, value := range values {
				l := layout{heap: heapLayout{size: 8 * mb, regionSize: mb, cardSize: 512}}
				l.object.alignment = 8
				test.set(&l, value)
				wantEqual(t, fmt.Sprintf("a %s of %d is plausible", name, value), l.isPlausible(), want)
			}
		}
	}
}

func TestPointersAreDecodedByTheirFormat(t *testing.T) {
	compressed, plain := pointerFormat{width: 4, base: 0x7000_0000_0000, shift: 3}, pointerFormat{width: 8}
	data := []byte{1, 0, 0, 0, 2, 0, 0, 0}
	wantEqual(t, "compressed", compressed.decode(data), 0x7000_0000_0008)
	wantEqual(t, "compressed null", compressed.decode(make([]byte, 4)), 0)
	wantEqual(t, "plain", plain.decode(data), 0x2_0000_0001)
	wantEqual(t, "encoded", compressed.encode(0x7000_0000_0028), 5)
}

func TestAPauseIsNoticedWhileItLastsAndAfterwards(t *testing.T) {
	type state struct {
		count                                  uint64
		isBetween, hasCollectedSince1, isEnded bool
	}
	j := newFakeJVM(jdk17)
	l := j.layout(t)
	now := func() state {
		count, isBetween := l.collections()
		return state{count, isBetween, l.hasCollectedSince(1), l.hasEnded()}
	}
	j.collect()
	wantEqual(t, "after one pause", now(), state{1, true, false, false})
	j.setCollecting(true)
	wantEqual(t, "in a pause that is not counted yet", now(), state{1, false, true, false})
	j.collect()
	j.setCollecting(false)
	wantEqual(t, "after two pauses", now(), state{2, true, true, false})
	j.end()
	wantEqual(t, "after the JVM's end", now(), state{0, false, true, true})
}

func TestCardsAreReadFromTheTableThatIsInUse(t *testing.T) {
	j := newFakeJVM(jdk27)
	l := j.layout(t)
	j.useNewCardTable()
	j.mark(spareOldAt + 512)
	cards := make([]byte, 3)
	wantEqual(t, "could be read", l.readCards(cards, l.cardsAt(), spareOldAt), true)
	wantEqual(t, "cards", cards, []byte{clean, dirty, clean})
}

func TestARegionIsReadByItsTagAndTop(t *testing.T) {
	const bottom = spareOldAt
	inBothReleases(t, func(t *testing.T, j *fakeJVM) {
		l := j.layout(t)
		for name, test := range map[string]struct {
			tag            uint32
			top            uint64
			want           region
			isYoung, isOld bool
		}{
			"free":       {freeTag, bottom + 64, region{freeRegion, bottom, bottom}, false, false},
			"eden":       {edenTag, bottom + 64, region{edenRegion, bottom, bottom + 64}, true, false},
			"survivor":   {survivorTag, bottom + 64, region{survivorRegion, bottom, bottom + 64}, true, false},
			"old":        {oldTag, bottom + 64, region{oldRegion, bottom, bottom + 64}, false, true},
			"starts":     {startsTag, bottom + 64, region{startsHumongous, bottom, bottom + 64}, false, true},
			"continues":  {continuesTag, bottom + 64, region{continuesHumongous, bottom, bottom + 64}, false, true},
			"a low top":  {oldTag, bottom - 8, region{oldRegion, bottom, bottom}, false, true},
			"a high top": {oldTag, bottom + mb + 8, region{oldRegion, bottom, bottom + mb}, false, true},
			"an odd top": {oldTag, bottom + 15, region{oldRegion, bottom, bottom + 8}, false, true},
		} {
			j.setRegion(bottom, test.tag, test.top)
			got := l.readRegion(bottom + mb - 1)
			wantEqual(t, name, got, test.want)
			wantEqual(t, name+" is young", got.kind.isYoung(), test.isYoung)
			wantEqual(t, name+" is old", got.kind.isOld(), test.isOld)
		}
		j.put(j.regionTableAt+8, uint64(0))
		wantEqual(t, "not committed", l.readRegion(bottom), region{freeRegion, bottom, bottom})
	})
}

func TestAnArchiveRegionIsOld(t *testing.T) {
	j := newFakeJVM(jdk17)
	j.setRegion(freeAt, archiveTag, freeAt+64)
	wantEqual(t, "region", j.layout(t).readRegion(freeAt), region{oldRegion, freeAt, freeAt + 64})
}

func TestOnlyAReferenceIntoAnotherRegionDirtiesACard(t *testing.T) {
	l := newFakeJVM(jdk17).layout(t)
	for value, want := range map[uint64]bool{
		0:                     false,
		heapAt - 8:            false,
		heapAt:                true,
		spareOldAt - 8:        true,
		spareOldAt:            false,
		spareOldAt + mb - 8:   false,
		spareOldAt + mb:       true,
		spareOldAt + mb + 1:   false,
		spareOldAt + mb + 4:   false,
		heapAt + heapSize - 8: true,
		heapAt + heapSize:     false,
	} {
		wantEqual(t, fmt.Sprintf("storing %#x", value), l.isCrossRegion(spareOldAt, value), want)
	}
}

func TestALargerAlignmentSpacesObjectsButDoesNotMoveTheirClass(t *testing.T) {
	inBothReleases(t, func(t *testing.T, j *fakeJVM) {
		j.tables.flags["ObjectAlignmentInBytes"] = 16
		j.publish()
		l := j.layout(t)
		got := []bool{l.couldBeObject(nodesAt + 8), l.couldBeObject(nodesAt + 16)}
		wantEqual(t, "an object could be at 8 and at 16", got, []bool{false, true})
		wantEqual(t, "Klass", l.klassOf(j.newObject(nodesAt, nodeClass)), j.classes[nodeClass])
	})
}

func TestAReferenceIsReadInItsWholeWidth(t *testing.T) {
	inBothReleases(t, func(t *testing.T, j *fakeJVM) {
		j.write(nodesAt, edenAt)
		wantEqual(t, "reference", j.layout(t).readReference(nodesAt), edenAt)
	})
}

func TestAnObjectsClassIsFoundInEveryKindOfHeader(t *testing.T) {
	inBothReleases(t, func(t *testing.T, j *fakeJVM) {
		wantEqual(t, "Klass", j.layout(t).klassOf(j.newObject(nodesAt, nodeClass)), j.classes[nodeClass])
	})
	j := newFakeJVM(jdk17)
	j.tables.flags["UseCompressedClassPointers"] = 0
	j.publish()
	j.put(nodesAt, []uint64{unlocked, j.classes[nodeClass]})
	wantEqual(t, "uncompressed Klass", j.layout(t).klassOf(nodesAt), j.classes[nodeClass])
}
