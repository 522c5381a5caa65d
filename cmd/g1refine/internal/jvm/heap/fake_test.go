package heap

// This file has a fake JVM: memory that is laid out as HotSpot's is, and a clock that the tests' applications run on.
// The tables in which it describes itself are in fake_tables_test.go.

import (
	"encoding/binary"
	"io"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// wantEqual compares two values with all their unexported fields, and allows for rounding errors in floats.
func wantEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	unexported := cmp.Exporter(func(reflect.Type) bool { return true })
	if diff := cmp.Diff(want, got, unexported, cmpopts.EquateApprox(1e-7, 0)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// alwaysAQuarter is a source of random numbers for which Float64 returns 0.25, and IntN returns 0.
type alwaysAQuarter struct{}

func (alwaysAQuarter) Uint64() uint64 { return 1 << 51 }

// release is the JDK that a fake JVM imitates.
type release int

const (
	// jdk11 and jdk17 compress references, and keep a class's fields in an array. They differ only in their names.
	jdk11 release = 11
	jdk17 release = 17
	// jdk27 has compact headers and a stream of fields. Its references are uncompressed, as with a large heap.
	jdk27 release = 27
)

// inBothReleases runs a test on an old and on a new JVM.
func inBothReleases(t *testing.T, test func(*testing.T, *fakeJVM)) {
	t.Run("JDK 17", func(t *testing.T) { test(t, newFakeJVM(jdk17)) })
	t.Run("JDK 27", func(t *testing.T) { test(t, newFakeJVM(jdk27)) })
}

const (
	kb, mb                          = 1 << 10, 1 << 20
	regionSize, blockSize, cardSize = mb, 32 * kb, 512
)

// The library and the JVM's own structures are below heapAt. The heap has eight regions, which start out empty.
const (
	libraryAt  = 8 << 30
	heapAt     = libraryAt + 2*mb
	nodesAt    = heapAt                // an old region, which populate fills with Nodes
	spareOldAt = heapAt + regionSize   // an old region for a test's own objects
	arrayAt    = heapAt + 2*regionSize // two free regions, where populate puts a humongous Base[]
	freeAt     = heapAt + 4*regionSize // two more free regions
	survivorAt = heapAt + 6*regionSize
	edenAt     = heapAt + 7*regionSize // where populate puts youngCount plain Objects
	heapSize   = 8 * regionSize

	nodeCount, youngCount = 20_000, 1000

	referenceBase, referenceShift = heapAt - mb, 3
	klassBase, klassShift         = libraryAt - 4*kb, 2
)

// These are HotSpot's tags for regions, its access flags, and the mark word of an object that is not locked.
const (
	freeTag, edenTag, survivorTag, startsTag, continuesTag, oldTag, archiveTag = 0, 2, 3, 12, 13, 16, 40

	static, final = 0x8, 0x10
	unlocked      = 1
)

// These are the values of a card. From JDK 26, waiting marks one that waits for the next pause.
const clean, dirty, waiting = 0xff, 0, 2

// These are the tags in the layout helpers of arrays. Only Project Valhalla has flat arrays.
const referenceArray, primitiveArray, flatArray = -2 << 30, -1 << 30, -3 << 29

// A Node inherits link, and declares next and count. The static field last is in its class's mirror.
const (
	linkOffset, nextOffset, countOffset, nodeSize = 16, 24, 32, 48
	staticOffset, mirrorSize                      = 64, 80
	arrayHeader                                   = 16
	nodeClass, arrayClass, objectClass            = "a/Outer$Node", "[La/Base;", "java/lang/Object"
	bytesClass, chunkClass                        = "[B", "jdk/internal/vm/StackChunk"
)

// fakeJVM implements both the memory and the [system] that a sampler uses.
type fakeJVM struct {
	release release
	// memory has the bytes from libraryAt on.
	memory []byte
	tables fakeTables
	random *rand.Rand
	// free is where the next of the JVM's own structures goes.
	free uint64
	// classes has the address of each Klass, and regions that of each region's record.
	classes map[string]uint64
	regions []uint64

	collectedHeapAt, barrierSetAt, regionTableAt, cardsAt uint64
	// nodes and mirror are the Nodes that populate has allocated, and their class's mirror.
	nodes  []uint64
	mirror uint64

	// onRead, if not nil, is called before each read.
	onRead func(read span)
	// unreadable, if not 0, is an address at which no read can start.
	unreadable uint64
	// application is called for each millisecond that passes, with its number.
	application func(ms int)
	elapsed     time.Duration
	cpuNanos    atomic.Int64
	isStopped   bool
}

// span is a range of addresses.
type span struct{ from, to uint64 }

func newFakeJVM(r release) *fakeJVM {
	j := &fakeJVM{
		release:     r,
		memory:      make([]byte, heapAt+heapSize-libraryAt),
		random:      rand.New(rand.NewPCG(1, 2)),
		free:        libraryAt + 4*kb,
		classes:     map[string]uint64{},
		application: func(int) {},
	}
	j.collectedHeapAt = j.add(make([]byte, 80))
	j.barrierSetAt = j.add(uint64(0), j.add(make([]byte, 24)))
	j.describe()
	j.reserve(8)
	for i, tag := range []uint32{oldTag, oldTag, freeTag, freeTag, freeTag, freeTag, survivorTag, edenTag} {
		bottom := heapAt + uint64(i)*regionSize
		j.setRegion(bottom, tag, bottom)
	}

	j.addClass(objectClass, "", 16)
	j.addClass("java/lang/Class", objectClass, 32)
	j.addClass("a/Base", objectClass, 24, reference("link", linkOffset, 0))
	j.addClass(nodeClass, "a/Base", nodeSize,
		reference("next", nextOffset, 0), number("count", countOffset), reference("last", staticOffset, static))
	j.addArrayClass(arrayClass)
	j.addClass(bytesClass, objectClass, primitiveArray|arrayHeader<<16|8<<8)
	j.publish()
	return j
}

// reserve gives the heap so many free regions. Only the first eight have any memory, and the others read as zeros.
func (j *fakeJVM) reserve(regions uint64) {
	j.regions = nil
	for range regions {
		j.regions = append(j.regions, j.add(make([]byte, 32)))
	}
	j.regionTableAt = j.add(j.regions)
	j.put(j.collectedHeapAt+32, []uint64{heapAt, regions * regionSize / 8})
	j.put(j.collectedHeapAt+72, j.regionTableAt)
	j.useNewCardTable()
}

// useNewCardTable gives the application a table of clean cards, as refinement does from JDK 26.
func (j *fakeJVM) useNewCardTable() {
	j.cardsAt = j.add(slices.Repeat([]byte{clean}, len(j.regions)*regionSize/cardSize))
	j.put(j.u64(j.barrierSetAt+8)+16, j.cardsAt)
}

// populate allocates the Nodes, the humongous array and the young objects that the tests' applications work on.
func (j *fakeJVM) populate() *fakeJVM {
	j.mirror = j.newMirror(nodesAt, nodeClass, 0)
	j.nodes = j.newObjects(nodesAt, nodeClass, nodeCount)
	j.putHumongous(arrayAt, arrayClass)
	j.newObjects(edenAt, objectClass, youngCount)
	return j
}

func (j *fakeJVM) layout(t testing.TB) *layout {
	t.Helper()
	l, err := readLayout(memory{j}, libraryAt)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

// ReadAt charges a microsecond of CPU time for the call, and a nanosecond for each byte.
func (j *fakeJVM) ReadAt(data []byte, at int64) (int, error) {
	j.cpuNanos.Add(1000 + int64(len(data)))
	from := uint64(at)
	if j.onRead != nil {
		j.onRead(span{from, from + uint64(len(data))})
	}
	if from-libraryAt >= uint64(len(j.memory)) || from == j.unreadable {
		return 0, io.EOF
	}
	n := copy(data, j.at(from))
	if n < len(data) {
		return n, io.EOF
	}
	return n, nil
}

// heapReads returns the ranges of the heap, of at least some length, that a function reads.
func (j *fakeJVM) heapReads(leastLength uint64, reader func()) (reads []span) {
	j.onRead = func(read span) {
		if read.from >= heapAt && read.to-read.from >= leastLength {
			reads = append(reads, read)
		}
	}
	reader()
	j.onRead = nil
	return reads
}

// end makes all the JVM's memory unreadable.
func (j *fakeJVM) end() { j.memory = nil }

func (j *fakeJVM) now() time.Time               { return time.Unix(0, 0).Add(j.elapsed) }
func (j *fakeJVM) threadCPUTime() time.Duration { return time.Duration(j.cpuNanos.Load()) }
func (j *fakeJVM) isJVMStopped() bool           { return j.isStopped }

func (j *fakeJVM) sleep(d time.Duration) {
	end := j.elapsed + max(d, 0)
	for ms := j.elapsed.Milliseconds() + 1; ms <= end.Milliseconds(); ms++ {
		j.application(int(ms))
	}
	j.elapsed = end
}

// at returns the memory from an address on.
func (j *fakeJVM) at(address uint64) []byte { return j.memory[address-libraryAt:] }
func (j *fakeJVM) u64(at uint64) uint64     { return le.Uint64(j.at(at)) }

// put writes a value of any type that [binary.Encode] takes, and returns its size.
func (j *fakeJVM) put(at uint64, value any) uint64 {
	size, err := binary.Encode(j.at(at), le, value)
	if err != nil {
		panic(err)
	}
	return uint64(size)
}

// add allocates one of the JVM's own structures, which has the values one after the other.
func (j *fakeJVM) add(values ...any) uint64 {
	at := (j.free + 7) &^ 7
	j.free = at
	for _, value := range values {
		j.free += j.put(j.free, value)
	}
	return at
}

func (j *fakeJVM) cString(text string) uint64 { return j.add([]byte(text), byte(0)) }

func (j *fakeJVM) symbol(text string) uint64 {
	const hashAndCount = uint32(0x1234_0001)
	return j.add(hashAndCount, uint16(len(text)), []byte(text))
}

type fakeField struct {
	name, signature    string
	offset, access     uint16
	isInjected, isFlat bool
}

// reference declares a field of type Object.
func reference(name string, offset, access uint16) fakeField {
	return fakeField{name: name, signature: "Ljava/lang/Object;", offset: offset, access: access}
}

// number declares a field of type int.
func number(name string, offset uint16) fakeField {
	return fakeField{name: name, signature: "I", offset: offset}
}

// These are the offsets of a Klass's members. The class's own entry is the second in its list of supertypes.
const (
	klassLayoutHelper, klassSuperCheck, klassName, klassSuper = 8, 12, 16, 24
	klassSecondaryCache, klassSupers, klassOwnEntry           = 32, 40, 48
	klassFields, klassConstants, klassSize                    = 56, 64, 72
)

// addClass adds a Klass, and returns its address. The layout helper of a class that is no array is its objects' size.
func (j *fakeJVM) addClass(name, super string, layoutHelper int32, fields ...fakeField) uint64 {
	klass := j.add(make([]byte, klassSize))
	j.classes[name] = klass
	constants := []uint64{0}
	var rows []fieldRow
	for _, f := range fields {
		index := uint64(len(constants))
		constants = append(constants, j.symbol(f.name), j.symbol(f.signature))
		rows = append(rows, j.rowFor(f, index))
	}
	j.put(klass+klassLayoutHelper, layoutHelper)
	j.put(klass+klassSuperCheck, uint32(klassOwnEntry))
	j.put(klass+klassName, j.symbol(name))
	j.put(klass+klassSuper, j.classes[super])
	j.put(klass+klassSupers, j.classes[objectClass])
	j.put(klass+klassOwnEntry, klass)
	j.put(klass+klassConstants, j.add(uint64(0), uint64(len(constants)), constants))
	j.setFieldTable(klass, rows...)
	return klass
}

// rowFor returns the row of a field whose name is at an index of the constant pool, and its signature at the next.
func (j *fakeJVM) rowFor(f fakeField, index uint64) fieldRow {
	row := fieldRow{name: index, signature: index + 1, offset: uint64(f.offset), access: uint64(f.access)}
	switch {
	case f.isInjected && j.release < jdk27:
		row.access |= internalAccess
	case f.isInjected:
		row.flags = 1 << injectedBit
	case f.isFlat:
		row.flags = 1 << flatBit
	}
	return row
}

func (j *fakeJVM) setFieldTable(klass uint64, rows ...fieldRow) {
	if j.release < jdk27 {
		var numbers []uint16
		for _, row := range rows {
			taggedOffset := uint16(row.offset<<2 | 1)
			numbers = append(numbers, uint16(row.access), uint16(row.name), uint16(row.signature), 0, taggedOffset, 0)
		}
		j.put(klass+klassFields, j.add(uint32(len(numbers)), numbers))
		return
	}
	stream := encodeUnsigned5(uint64(len(rows)), 0)
	for _, row := range rows {
		stream = append(stream, encodeUnsigned5(row.name, row.signature, row.offset, row.access, row.flags)...)
		if row.flags&(1<<flatBit) != 0 {
			const layoutKind = 1
			stream = append(stream, encodeUnsigned5(layoutKind)...)
		}
	}
	j.put(klass+klassFields, j.add(uint32(len(stream)+1), stream, byte(0)))
}

// encodeUnsigned5 writes numbers of up to four bytes, as HotSpot's UNSIGNED5::write_uint does.
func encodeUnsigned5(numbers ...uint64) (data []byte) {
	const lowCodes = 191
	for _, n := range numbers {
		for ; n >= lowCodes; n = (n - lowCodes) / 64 {
			data = append(data, byte(1+lowCodes+(n-lowCodes)%64))
		}
		data = append(data, byte(1+n))
	}
	return data
}

// width is the size of a reference.
func (j *fakeJVM) width() uint64 {
	if j.release == jdk27 {
		return 8
	}
	return 4
}

func (j *fakeJVM) addArrayClass(name string) {
	const objectType = 12
	j.addClass(name, objectClass, referenceArray|arrayHeader<<16|objectType<<8|int32(j.width()/4+1))
}

// putHeader writes an object's header, and returns the object's address. The length matters only for an array.
func (j *fakeJVM) putHeader(at uint64, class string, length uint64) uint64 {
	compressedKlass := (j.classes[class] - klassBase) >> klassShift
	if j.release == jdk27 {
		le.PutUint64(j.at(at), compressedKlass<<42|unlocked)
		le.PutUint32(j.at(at+8), uint32(length))
	} else {
		le.PutUint64(j.at(at), unlocked)
		le.PutUint64(j.at(at+8), length<<32|compressedKlass)
	}
	return at
}

// regionOffsets returns where a region's record has its tag and its top. Releases differ in which comes first.
func (j *fakeJVM) regionOffsets() (tag, top uint64) {
	if j.release == jdk27 {
		return 24, 8
	}
	return 12, 24
}

func (j *fakeJVM) setRegion(bottom uint64, tag uint32, top uint64) {
	tagOffset, topOffset := j.regionOffsets()
	record := j.regions[(bottom-heapAt)/regionSize]
	j.put(record+tagOffset, tag)
	j.put(record+topOffset, top)
}

// allocate takes memory from the top of a region.
func (j *fakeJVM) allocate(bottom, size uint64) uint64 {
	_, topOffset := j.regionOffsets()
	topAt := j.regions[(bottom-heapAt)/regionSize] + topOffset
	at := j.u64(topAt)
	le.PutUint64(j.at(topAt), at+size)
	return at
}

// newObject allocates an instance. Its reference fields, which are at offsets 16, 24 and so on, get the values.
func (j *fakeJVM) newObject(region uint64, class string, values ...uint64) uint64 {
	size := uint64(le.Uint32(j.at(j.classes[class] + klassLayoutHelper)))
	at := j.putHeader(j.allocate(region, size), class, 0)
	for i, value := range values {
		j.write(at+16+8*uint64(i), value)
	}
	return at
}

func (j *fakeJVM) newObjects(region uint64, class string, count int) (objects []uint64) {
	for range count {
		objects = append(objects, j.newObject(region, class))
	}
	return objects
}

// newArray allocates an array of references in the spare region.
func (j *fakeJVM) newArray(class string, elements ...uint64) uint64 {
	length := uint64(len(elements))
	at := j.putHeader(j.allocate(spareOldAt, (arrayHeader+length*j.width()+7)&^7), class, length)
	for i, element := range elements {
		j.write(j.element(at, uint64(i)), element)
	}
	return at
}

// pad allocates an array of bytes that takes some room, with its header.
func (j *fakeJVM) pad(region, size uint64) uint64 {
	return j.putHeader(j.allocate(region, size), bytesClass, size-arrayHeader)
}

// newMirror allocates the Class object of a class that has one static field.
func (j *fakeJVM) newMirror(region uint64, class string, staticValue uint64) uint64 {
	at := j.putHeader(j.allocate(region, mirrorSize), "java/lang/Class", 0)
	j.put(at+16, []uint64{j.classes[class], mirrorSize / 8})
	j.write(at+staticOffset, staticValue)
	return at
}

// putHumongous puts an array that fills two regions at an address, and returns its length.
func (j *fakeJVM) putHumongous(at uint64, class string) uint64 {
	length := uint64(2*regionSize - arrayHeader)
	if class != bytesClass {
		length /= j.width()
	}
	j.putHeader(at, class, length)
	j.setRegion(at, startsTag, at+regionSize)
	j.setRegion(at+regionSize, continuesTag, at+2*regionSize)
	return length
}

func (j *fakeJVM) freeRegions(bottoms ...uint64) {
	for _, bottom := range bottoms {
		j.setRegion(bottom, freeTag, bottom)
	}
}

func (j *fakeJVM) element(array, index uint64) uint64 { return array + arrayHeader + index*j.width() }

// write changes a word to a reference, with no write barrier.
func (j *fakeJVM) write(at, value uint64) {
	switch {
	case j.release == jdk27:
		le.PutUint64(j.at(at), value)
	case value == 0:
		le.PutUint32(j.at(at), 0)
	default:
		le.PutUint32(j.at(at), uint32((value-referenceBase)>>referenceShift))
	}
}

func (j *fakeJVM) cardAddress(at uint64) uint64 { return j.cardsAt + (at-heapAt)/cardSize }
func (j *fakeJVM) card(at uint64) *byte         { return &j.at(j.cardAddress(at))[0] }

// mark does what the write barrier does to the card of an address.
func (j *fakeJVM) mark(at uint64) {
	if *j.card(at) == clean {
		*j.card(at) = dirty
	}
}

func (j *fakeJVM) store(at, value uint64) {
	j.write(at, value)
	j.mark(at)
}

var allClean = slices.Repeat([]byte{clean}, heapSize/cardSize)

func (j *fakeJVM) cleanCards() { copy(j.at(j.cardsAt), allClean) }

// collect counts a pause, which cleans all cards.
func (j *fakeJVM) collect() {
	count := j.at(j.collectedHeapAt + 8)
	le.PutUint32(count, le.Uint32(count)+1)
	j.cleanCards()
}

func (j *fakeJVM) setCollecting(isCollecting bool) { j.put(j.collectedHeapAt+16, isCollecting) }

// renameNodeClass changes the first letter of Node's name in place. The JVM does as much when it unloads a class, and
// then puts the next class, and even its name, where the old one was.
func (j *fakeJVM) renameNodeClass(letter byte) {
	j.at(j.u64(j.classes[nodeClass] + klassName))[6] = letter
}

func (j *fakeJVM) anyYoung() uint64 { return edenAt + 16*j.random.Uint64N(youngCount) }
func (j *fakeJVM) anyNode() uint64  { return j.nodes[j.random.IntN(len(j.nodes))] }

// anyElement returns the address of an element of the humongous array.
func (j *fakeJVM) anyElement() uint64 {
	return j.element(arrayAt, j.random.Uint64N((2*regionSize-arrayHeader)/j.width()))
}
