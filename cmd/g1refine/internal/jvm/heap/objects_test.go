package heap

import (
	"fmt"
	"slices"
	"testing"
)

func spansOf(objects []object) (spans []span) {
	for _, o := range objects {
		spans = append(spans, span{o.at, o.end})
	}
	return spans
}

// walk returns the objects in a block of some length, from a fresh copy of it.
func (w *walker) walk(block, length uint64) []span {
	return spansOf(w.objectsIn(block, w.bytes(block, length)))
}

func TestBlocksGrowWhereThereWouldBeOver262144(t *testing.T) {
	const gb = 1 << 30
	for size, want := range map[uint64]uint64{8 * mb: 32 * kb, 8 * gb: 32 * kb, 8*gb + mb: 64 * kb, 32 * gb: 128 * kb} {
		w := newWalker(&layout{heap: heapLayout{size: size}})
		wantEqual(t, fmt.Sprintf("blocks of a heap of %d bytes", size), w.blockSize, want)
		wantEqual(t, fmt.Sprintf("landmarks of a heap of %d bytes", size), uint64(len(w.landmarks)), size/want)
	}
}

func TestAnObjectsSizeComesFromItsClassAndHeader(t *testing.T) {
	inBothReleases(t, func(t *testing.T, j *fakeJVM) {
		j.addClass("a/Flagged", objectClass, 24|7)
		j.addClass("a/Interface", objectClass, 0)
		j.addClass("[J", objectClass, primitiveArray|24<<16|11<<8|3)
		w := newWalker(j.layout(t))
		const lastWords = heapAt + heapSize - 48
		for name, test := range map[string]struct {
			at           uint64
			class        string
			length, want uint64
		}{
			"an instance":                {nodesAt, nodeClass, 0, 48},
			"flags in the layout helper": {nodesAt, "a/Flagged", 0, 24},
			"an empty array":             {nodesAt, bytesClass, 0, 16},
			"one byte":                   {nodesAt, bytesClass, 1, 24},
			"eight bytes":                {nodesAt, bytesClass, 8, 24},
			"longs after a long header":  {nodesAt, "[J", 5, 24 + 5*8},
			"references":                 {nodesAt, arrayClass, 10, 16 + 10*j.width()},
			"up to the heap's end":       {lastWords, bytesClass, 32, 48},
			"beyond the heap's end":      {lastWords, bytesClass, 33, 0},
			"a class with no instances":  {nodesAt, "a/Interface", 5, 0},
			"no class":                   {nodesAt, "", 0, 0},
		} {
			var want object
			if test.want > 0 {
				want = object{test.at, test.at + test.want, w.class(j.classes[test.class])}
			}
			wantEqual(t, name, w.readObject(j.putHeader(test.at, test.class, test.length)), want)
		}
		mirror := j.newMirror(spareOldAt, nodeClass, 0)
		wantEqual(t, "size of a mirror", w.readObject(mirror).end-mirror, 80)
	})
}

func TestAnArraysLengthFollowsAnUncompressedClass(t *testing.T) {
	j := newFakeJVM(jdk17)
	j.tables.flags["UseCompressedClassPointers"] = 0
	j.tables.flags["ObjectAlignmentInBytes"] = 16
	j.publish()
	j.put(nodesAt, []uint64{unlocked, j.addClass("[J", objectClass, primitiveArray|24<<16|3), 2})
	// The 24 + 2 × 8 bytes are rounded up to the alignment.
	wantEqual(t, "size", newWalker(j.layout(t)).readObject(nodesAt).end-nodesAt, 48)
}

// A word of the bitmap covers 64 references, which is 32 words of the stack if they are compressed, or else 64.
func TestAStackChunkIncludesItsFramesAndTheirBitmap(t *testing.T) {
	inBothReleases(t, func(t *testing.T, j *fakeJVM) {
		j.addClass(chunkClass, objectClass, 32, number("size", 16), number("sp", 20))
		w := newWalker(j.layout(t))
		chunk := j.newObject(nodesAt, chunkClass)
		bitmapWords := map[uint64]uint64{0: 0, 32: 1, 33: 2, 64: 2, 65: 3}
		if j.release == jdk27 {
			bitmapWords = map[uint64]uint64{0: 0, 1: 1, 64: 1, 65: 2}
		}
		for stackWords, bitmap := range bitmapWords {
			j.put(chunk+16, []uint32{uint32(stackWords), 7})
			wantEqual(t, fmt.Sprint(stackWords, " words"), w.readObject(chunk).end-chunk, 32+8*(stackWords+bitmap))
		}
	})
}

func TestABlockHasTheObjectsThatOverlapIt(t *testing.T) {
	const b = spareOldAt + blockSize
	for name, test := range map[string]struct {
		sizes []uint64
		want  []span
	}{
		"from edge to edge": {[]uint64{blockSize, 48, 80, 16}, []span{{b, b + 48}, {b + 48, b + 128}}},
		"over both edges": {
			[]uint64{blockSize - 16, 24, 112, 40, 16}, []span{{b - 16, b + 8}, {b + 8, b + 120}, {b + 120, b + 160}},
		},
		"within one object":    {[]uint64{3 * blockSize}, []span{{spareOldAt, spareOldAt + 3*blockSize}}},
		"not parsed to an end": {[]uint64{blockSize, 48}, nil},
	} {
		j := newFakeJVM(jdk17)
		for _, size := range test.sizes {
			j.pad(spareOldAt, size)
		}
		w := newWalker(j.layout(t))
		wantEqual(t, name, w.walk(b, 128), test.want)
		wantEqual(t, name+", a second time", w.walk(b, 128), test.want)
	}
}

func TestHeadersAreTakenFromTheCopyOfTheBlock(t *testing.T) {
	j := newFakeJVM(jdk17)
	const b = spareOldAt + blockSize
	for _, size := range []uint64{blockSize, 40, 24} {
		j.pad(spareOldAt, size)
	}
	w := newWalker(j.layout(t))
	data := w.bytes(b, 64)
	j.putHeader(b, bytesClass, 200)
	j.putHeader(b+40, bytesClass, 200)
	wantEqual(t, "objects", spansOf(w.objectsIn(b, data)), []span{{b, b + 40}, {b + 40, b + 64}})
}

func TestHeadersBeforeTheBlockAreReadAfreshForEachWalk(t *testing.T) {
	j := newFakeJVM(jdk17)
	const b = spareOldAt + blockSize
	j.pad(spareOldAt, blockSize+64)
	w := newWalker(j.layout(t))
	w.walk(b, 64)
	j.putHeader(spareOldAt, bytesClass, blockSize+128-arrayHeader)
	wantEqual(t, "objects", w.walk(b, 64), []span{{spareOldAt, b + 128}})
}

func TestHeadersAreRead32KBAtATime(t *testing.T) {
	j := newFakeJVM(jdk17)
	const at = spareOldAt + 64
	w := newWalker(j.layout(t))
	reads := j.heapReads(1, func() {
		for _, header := range []uint64{at, at, at + 32*kb - 24, at + 32*kb - 16, at} {
			w.objectAt(header)
		}
	})
	wantEqual(t, "reads", reads, []span{{at, at + 32*kb}, {at + 32*kb - 16, at + 64*kb - 16}, {at, at + 32*kb}})
}

func TestAnAddressIsInAtMostOneObject(t *testing.T) {
	objects := []object{{at: 100, end: 116}, {at: 116, end: 140}}
	for address, want := range map[uint64]object{99: {}, 100: objects[0], 115: objects[0], 116: objects[1], 140: {}} {
		if got, ok := objectAround(objects, address); got != want || ok != (want != object{}) {
			t.Errorf("%d is in %v (%v), want %v", address, got, ok, want)
		}
	}
}

// The arrays are too long for a start to be guessed. In blocks, they begin at 0, 0.5, 2.5, 4 and 5.5.
func TestAWalkLeavesLandmarksForLaterOnes(t *testing.T) {
	j := newFakeJVM(jdk17)
	var arrays []uint64
	for _, halfBlocks := range []uint64{1, 4, 3, 3, 4} {
		arrays = append(arrays, j.pad(spareOldAt, halfBlocks*blockSize/2))
	}
	w := newWalker(j.layout(t))
	// starts returns, for each of the first seven blocks, the number of the array at which a walk would start.
	starts := func() (numbers []int) {
		for block := range uint64(7) {
			numbers = append(numbers, slices.Index(arrays, w.startBefore(spareOldAt+block*blockSize)))
		}
		return numbers
	}
	wantEqual(t, "at first", starts(), []int{0, 0, 0, 0, 0, 0, 0})
	w.walk(spareOldAt+blockSize, blockSize)
	wantEqual(t, "after a walk of block 1", starts(), []int{0, 1, 1, 1, 1, 1, 1})
	w.walk(spareOldAt+4*blockSize, blockSize)
	wantEqual(t, "after a walk of block 4", starts(), []int{0, 1, 1, 2, 3, 3, 3})
	w.walk(spareOldAt+6*blockSize, blockSize)
	wantEqual(t, "after a walk of block 6", starts(), []int{0, 1, 1, 2, 3, 3, 4})

	j.putHeader(arrays[4], nodeClass, 0)
	wantEqual(t, "when another object is in a landmark's place", starts(), []int{0, 1, 1, 2, 3, 3, 3})
	j.putHeader(arrays[4], bytesClass, 2*blockSize-arrayHeader)

	// The walk of block 5 starts at array 3, which now ends where no object starts.
	j.putHeader(arrays[3], bytesClass, 0)
	w.walk(spareOldAt+5*blockSize, blockSize)
	wantEqual(t, "after a walk that failed", starts(), []int{0, 1, 1, 2, 2, 2, 4})
}

func TestALandmarkAtARegionsBottomIsBetterThanAGuess(t *testing.T) {
	j := newFakeJVM(jdk17)
	array := j.pad(spareOldAt, 3*blockSize)
	for i := range uint64(20) { // The array's bytes happen to look like objects.
		j.putHeader(array+blockSize+16*i, objectClass, 0)
	}
	w := newWalker(j.layout(t))
	w.walk(array+blockSize, blockSize)
	known := landmark{array, j.classes[bytesClass]}
	wantEqual(t, "the region's landmarks", w.landmarks[32:35], []landmark{known, known, {}})
	wantEqual(t, "start", w.startBefore(array+2*blockSize), array)
}

func TestALandmarkFromAFreedHumongousObjectIsIgnored(t *testing.T) {
	j := newFakeJVM(jdk17)
	j.putHumongous(arrayAt, arrayClass)
	w := newWalker(j.layout(t))
	const second = arrayAt + regionSize
	wantEqual(t, "objects", w.walk(second+blockSize, 64), []span{{arrayAt, arrayAt + 2*regionSize}})
	j.setRegion(second, oldTag, second+2*blockSize)
	wantEqual(t, "start", w.startBefore(second+blockSize), second)
}

func TestAWalkOfAHumongousObjectStartsAtItsHeader(t *testing.T) {
	j := newFakeJVM(jdk17)
	j.putHumongous(arrayAt, bytesClass)
	j.setRegion(freeAt, continuesTag, freeAt+regionSize)
	for i := range uint64(20) { // The array's bytes happen to look like objects.
		j.putHeader(arrayAt+blockSize+16*i, objectClass, 0)
	}
	w := newWalker(j.layout(t))
	wantEqual(t, "in its first region", w.startBefore(arrayAt+2*blockSize), arrayAt)
	wantEqual(t, "in its third region", w.startBefore(freeAt+blockSize), arrayAt)
	j.setRegion(heapAt, continuesTag, heapAt+regionSize)
	wantEqual(t, "with no first region", w.startBefore(heapAt+blockSize), heapAt)
}

// The run of 16-byte objects begins in the second block. A guess is the ninth of them, or else the region's bottom.
func TestAStartIsGuessedFromARunOfEightHeaders(t *testing.T) {
	const second, third = spareOldAt + blockSize, spareOldAt + 2*blockSize
	for name, test := range map[string]struct {
		offset, mark uint64
		run          int
		block, want  uint64
	}{
		"at a block's start":     {0, unlocked, 8, third, second + 8*16},
		"within 512 bytes":       {504, unlocked, 8, third, second + 504 + 8*16},
		"after 512 bytes":        {512, unlocked, 8, third, spareOldAt},
		"too short":              {0, unlocked, 7, third, spareOldAt},
		"of aged objects":        {8, 0x7c | unlocked, 8, third, second + 8 + 8*16},
		"of locked objects":      {8, 0, 8, third, spareOldAt},
		"of objects with a hash": {8, 0x100 | unlocked, 8, third, spareOldAt},
		"two blocks earlier":     {0, unlocked, 8, third + blockSize, second + 8*16},
		"in the block itself":    {0, unlocked, 8, second, spareOldAt},
	} {
		j := newFakeJVM(jdk17)
		j.pad(spareOldAt, blockSize+test.offset)
		for _, o := range j.newObjects(spareOldAt, objectClass, test.run) {
			j.put(o, test.mark)
		}
		wantEqual(t, name, newWalker(j.layout(t)).startBefore(test.block), test.want)
	}
}

func TestAGuessedStartIsBeforeTheBlock(t *testing.T) {
	j := newFakeJVM(jdk17)
	j.newObjects(spareOldAt, objectClass, 20)
	w := newWalker(j.layout(t))
	for limit, want := range map[uint64]uint64{spareOldAt + 8*16: 0, spareOldAt + 8*16 + 8: spareOldAt + 8*16} {
		if start, ok := w.guessStart(spareOldAt, limit); start != want || ok != (want != 0) {
			t.Errorf("before %#x: %#x (%v), want %#x", limit, start, ok, want)
		}
	}
}

func TestASlotIsNamedByItsObjectAndOffset(t *testing.T) {
	j := newFakeJVM(jdk17)
	j.addClass("java/lang/Class", objectClass, 48, reference("name", 40, 0))
	node, mirror := j.newObject(nodesAt, nodeClass), j.newMirror(nodesAt, nodeClass, 0)
	array, bytes := j.newArray(arrayClass, 0, 0), j.pad(nodesAt, 32)
	// This object is no mirror, though it has a class's address where a mirror would.
	impostor := j.newObject(nodesAt, "a/Base")
	j.put(impostor+16, j.classes[nodeClass])
	// An array's Klass has no table of fields, whatever is at that offset.
	j.addClass("[La/Odd;", objectClass, referenceArray|arrayHeader<<16|2, reference("odd", staticOffset, static))
	arrayMirror, primitiveMirror := j.newMirror(nodesAt, "[La/Odd;", 0), j.newMirror(nodesAt, "", 0)

	link := field{offset: 16, name: "link", declaredBy: "a.Base"}
	last := field{offset: 64, name: "last", declaredBy: "a.Outer$Node"}
	name := field{offset: 40, name: "name", declaredBy: "java.lang.Class"}
	w := newWalker(j.layout(t))
	for what, test := range map[string]struct {
		holder, offset uint64
		site           site
		field          field
	}{
		"an inherited field":      {node, 16, site{class: "a.Outer$Node", field: "link"}, link},
		"a static field":          {mirror, 64, site{class: "a.Outer$Node", field: "last", isStatic: true}, last},
		"a mirror's own field":    {mirror, 40, site{class: "java.lang.Class", field: "name"}, name},
		"an element":              {array, 16, site{class: "a.Base[]"}, field{}},
		"half of a field":         {holder: node, offset: 20},
		"a number":                {holder: node, offset: 32},
		"a number in a mirror":    {holder: mirror, offset: 56},
		"an array's length":       {holder: array, offset: 12},
		"a byte":                  {holder: bytes, offset: 16},
		"in no mirror":            {holder: impostor, offset: 64},
		"in an array's mirror":    {holder: arrayMirror, offset: 64},
		"in a primitive's mirror": {holder: primitiveMirror, offset: 64},
	} {
		holder := w.readObject(test.holder)
		at := test.holder + test.offset
		got, ok := w.slotAt(holder, at)
		wantEqual(t, what+" is a slot", ok, test.site != site{})
		if ok {
			wantEqual(t, what, got, slot{at: at, holder: holder, site: test.site, field: test.field})
		}
	}
	wantEqual(t, "an array's name", site{class: baseArray}.String(), "a.Base[]")
	wantEqual(t, "a node's slots", sitesOf(w.fieldSlots(w.readObject(node))), []string{linkField, nextField})
	wantEqual(t, "a mirror's slots", sitesOf(w.fieldSlots(w.readObject(mirror))),
		[]string{"java.lang.Class.name", "a.Outer$Node.last"})
}

func sitesOf(slots []slot) (names []string) {
	for _, s := range slots {
		names = append(names, s.site.String())
	}
	return names
}

// addFlatClasses adds a class and an array that hold flattened values. It is for JDK 27.
func (j *fakeJVM) addFlatClasses() {
	j.tables.intConstants["Klass::_lh_array_tag_shift"] = 29
	j.tables.intConstants["Klass::_lh_array_tag_ref_value"] = referenceArray >> 29
	j.tables.intConstants["Klass::_lh_array_tag_type_value"] = primitiveArray >> 29
	j.publish()
	j.addClass("a/Line", objectClass, 32, fakeField{name: "from", signature: "La/Point;", offset: 16, isFlat: true})
	j.addClass("[La/Point;", objectClass, flatArray|arrayHeader<<16|3)
}

func TestFlattenedValuesMayHoldReferencesThatHaveNoName(t *testing.T) {
	j := newFakeJVM(jdk27)
	j.addFlatClasses()
	w := newWalker(j.layout(t))
	type answers struct{ hasUnnamedSlots, canHoldReferences bool }
	for class, want := range map[string]answers{
		nodeClass: {false, true}, arrayClass: {false, true}, bytesClass: {false, false},
		"a/Line": {true, true}, "[La/Point;": {true, true},
	} {
		o := w.readObject(j.putHeader(nodesAt, class, 1))
		wantEqual(t, class, answers{w.hasUnnamedSlots(o), w.canHoldReferences(o)}, want)
	}
}
