package heap

// This file has a fake JVM: memory that is laid out as HotSpot's is, and a clock that the tests' applications run on.

import (
	"debug/elf"
	"encoding/binary"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/g1refine/g1refine/refine/result"
)

// flavour is one of the two extremes of what JVMs do.
type flavour struct {
	// isNew gives compact headers, uncompressed references and a stream of fields, as JDK 27 has with a large heap.
	// Otherwise the JVM is like JDK 17.
	isNew bool
	// without is a name that the JVM's tables lack.
	without string
}

// inBothFlavours runs a test on an old and on a new JVM.
func inBothFlavours(t *testing.T, test func(*testing.T, *fakeJVM)) {
	t.Run("old", func(t *testing.T) { test(t, newFakeJVM(flavour{})) })
	t.Run("new", func(t *testing.T) { test(t, newFakeJVM(flavour{isNew: true})) })
}

// The library and the JVM's own structures are below heapAt. The heap has eight regions, which start out as follows.
const (
	libraryAt  = 0x1000
	regionSize = 1 << 20
	cardSize   = 512
	heapAt     = 1 << 20
	nodesAt    = heapAt                // an old region that is full of Nodes
	spareOldAt = heapAt + regionSize   // an old region for a test's own objects
	arrayAt    = heapAt + 2*regionSize // a humongous Base[] of two regions
	freeAt     = heapAt + 4*regionSize // two free regions
	survivorAt = heapAt + 6*regionSize
	edenAt     = heapAt + 7*regionSize // starts with youngCount plain Objects
	heapSize   = 8 * regionSize

	nodeCount, youngCount = 20_000, 1000
)

// These are HotSpot's tags for regions, and its access flags.
const (
	freeTag, edenTag, survivorTag, startsTag, continuesTag, oldTag = 0, 2, 3, 4, 5, 8
	static, final                                                  = 0x8, 0x10
)

// A Node inherits link, and declares next and count. The static field last is in its class's mirror.
const (
	linkOffset, nextOffset, countOffset, nodeSize = 16, 24, 32, 48
	staticOffset, mirrorSize                      = 64, 80
	arrayHeader                                   = 16
	nodeClass, arrayClass, objectClass            = "a/Outer$Node", "[La/Base;", "java/lang/Object"
)

// fakeJVM implements both the memory and the [system] that a sampler uses.
type fakeJVM struct {
	flavour
	memory []byte
	random *rand.Rand
	// free is where the next of the JVM's own structures goes.
	free uint64
	// classes has the address of each Klass, and regions that of each region's tag and top.
	classes                  map[string]uint64
	regions                  []uint64
	statics                  map[string]uint64
	cardsAt, collectedHeapAt uint64
	nodes                    []uint64
	mirror                   uint64

	// application is called for each millisecond that passes, with its number.
	application func(ms int)
	elapsed     time.Duration
	cpuNanos    atomic.Int64
	isStopped   bool
}

// ReadAt charges a microsecond of CPU time for the call, and a nanosecond for each byte.
func (j *fakeJVM) ReadAt(data []byte, at int64) (int, error) {
	j.cpuNanos.Add(1000 + int64(len(data)))
	if at < libraryAt || at >= int64(len(j.memory)) {
		return 0, io.EOF
	}
	return copy(data, j.memory[at:]), nil
}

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

func (j *fakeJVM) put(at uint64, value any) { _, _ = binary.Encode(j.memory[at:], le, value) }

// add allocates one of the JVM's own structures, which has the values one after the other.
func (j *fakeJVM) add(values ...any) uint64 {
	at := (j.free + 7) &^ 7
	j.free = at
	for _, value := range values {
		j.put(j.free, value)
		j.free += uint64(binary.Size(value))
	}
	return at
}

func (j *fakeJVM) cString(text string) uint64 { return j.add([]byte(text), byte(0)) }
func (j *fakeJVM) symbol(text string) uint64  { return j.add(uint16(len(text)), []byte(text)) }

type fakeField struct {
	name, signature string
	offset, access  uint16
}

// reference declares a field of type Object.
func reference(name string, offset, access uint16) fakeField {
	return fakeField{name, "Ljava/lang/Object;", offset, access}
}

// addClass adds a Klass, whose members are at the offsets that publish gives.
func (j *fakeJVM) addClass(name, super string, layoutHelper int32, fields ...fakeField) {
	pool := []uint64{uint64(1 + 2*len(fields)), 0}
	var rows []uint16
	stream := []byte{byte(len(fields)) + 1, 0 + 1} // Each number in the stream is stored plus one.
	for _, f := range fields {
		index := uint16(len(pool) - 1)
		pool = append(pool, j.symbol(f.name), j.symbol(f.signature))
		rows = append(rows, f.access, index, index+1, 0, f.offset<<2|1, 0)
		// The flag 4 says that the index of a generic signature follows. It is 300, which is 236 + 64 × 1.
		stream = append(stream, byte(index+1), byte(index+2), byte(f.offset+1), byte(f.access+1), 4+1, 236+1, 1+1)
	}
	table := j.add(uint32(len(rows)), rows)
	if j.isNew {
		table = j.add(uint32(len(stream)+1), stream, byte(0))
	}
	constants, symbol := j.add(pool), j.symbol(name)
	j.classes[name] = j.add()
	const ownEntryOffset = 56
	j.add(layoutHelper, uint32(ownEntryOffset), symbol, j.classes[super], j.classes[objectClass], table, constants,
		uint64(0), j.classes[name])
}

// width is the size of a reference.
func (j *fakeJVM) width() uint64 {
	if j.isNew {
		return 8
	}
	return 4
}

func (j *fakeJVM) addArrayClass(name string) {
	const referenceArrayTag = -2 << 30
	j.addClass(name, objectClass, referenceArrayTag|arrayHeader<<16|int32(j.width()/4+1))
}

func (j *fakeJVM) putHeader(at uint64, class string, length uint64) uint64 {
	const unlocked = 1
	if j.isNew {
		j.put(at, j.classes[class]>>3<<42|unlocked)
		j.put(at+8, uint32(length))
	} else {
		j.put(at, []uint32{unlocked, 0, uint32(j.classes[class] >> 3), uint32(length)})
	}
	return at
}

func (j *fakeJVM) setRegion(bottom, tag, top uint64) {
	j.put(j.regions[(bottom-heapAt)/regionSize], []uint64{tag, top})
}

// allocate takes memory from the top of a region.
func (j *fakeJVM) allocate(bottom, size uint64) uint64 {
	topAt := j.regions[(bottom-heapAt)/regionSize] + 8
	at := le.Uint64(j.memory[topAt:])
	j.put(topAt, at+size)
	return at
}

// newObject allocates an instance. Its reference fields, which are at offsets 16, 24 and so on, get the values.
func (j *fakeJVM) newObject(region uint64, class string, values ...uint64) uint64 {
	size := uint64(le.Uint32(j.memory[j.classes[class]:]))
	at := j.putHeader(j.allocate(region, size), class, 0)
	for i, value := range values {
		j.write(at+16+8*uint64(i), value)
	}
	return at
}

// newArray allocates an array in the spare region.
func (j *fakeJVM) newArray(class string, elements ...uint64) uint64 {
	length := uint64(len(elements))
	at := j.putHeader(j.allocate(spareOldAt, (arrayHeader+length*j.width()+7)&^7), class, length)
	for i, element := range elements {
		j.write(j.element(at, uint64(i)), element)
	}
	return at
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
	length := (2*regionSize - arrayHeader) / j.width()
	j.putHeader(at, class, length)
	j.setRegion(at, startsTag, at+regionSize)
	j.setRegion(at+regionSize, continuesTag, at+2*regionSize)
	return length
}

func (j *fakeJVM) element(array, index uint64) uint64 { return array + arrayHeader + index*j.width() }

func newFakeJVM(f flavour) *fakeJVM {
	j := &fakeJVM{
		flavour: f,
		memory:  make([]byte, heapAt+heapSize),
		random:  rand.New(rand.NewPCG(1, 2)),
		free:    2 * libraryAt,
		classes: map[string]uint64{},
	}
	j.addClass(objectClass, "", 16)
	j.addClass("java/lang/Class", objectClass, 32)
	j.addClass("a/Base", objectClass, 24, reference("link", linkOffset, 0))
	j.addClass(
		nodeClass,
		"a/Base",
		nodeSize,
		reference(
			"next",
			nextOffset,
			0,
		),
		fakeField{"count", "J", countOffset, 0},
		reference("last", staticOffset, static),
	)
	j.addArrayClass(arrayClass)

	for i, tag := range []uint64{oldTag, oldTag, freeTag, freeTag, freeTag, freeTag, survivorTag, edenTag} {
		j.regions = append(j.regions, j.add(tag, heapAt+uint64(i)*regionSize))
	}
	j.mirror = j.newMirror(nodesAt, nodeClass, 0)
	for range nodeCount {
		j.nodes = append(j.nodes, j.newObject(nodesAt, nodeClass))
	}
	j.putHumongous(arrayAt, arrayClass)
	for range youngCount {
		j.newObject(edenAt, objectClass)
	}

	j.cardsAt = j.add(make([]byte, heapSize/cardSize))
	j.cleanCards()
	j.collectedHeapAt = j.add([]uint64{0, 0, heapAt, heapSize / 8, j.add(j.regions)})
	zero, three := j.add(uint64(0)), j.add(uint64(3))
	j.statics = map[string]uint64{
		"Universe::_collectedHeap":          j.add(j.collectedHeapAt),
		"BarrierSet::_barrier_set":          j.add(j.add(j.add(j.cardsAt))),
		"HeapRegion::GrainBytes":            j.add(uint64(regionSize)),
		"CompressedOops::_base":             zero,
		"CompressedOops::_shift":            three,
		"CompressedKlassPointers::_base":    zero,
		"CompressedKlassPointers::_shift":   three,
		"java_lang_Class::_klass_offset":    j.add(uint32(16)),
		"java_lang_Class::_oop_size_offset": j.add(uint32(24)),
	}
	j.publish()
	return j
}

// publish writes the JVM's tables, and a library that exports them.
func (j *fakeJVM) publish() {
	flag := func(name string, value uint32) []uint64 { return []uint64{j.cString(name), j.add(value)} }
	flags := slices.Concat(flag("UseG1GC", 1), flag("ObjectAlignmentInBytes", 8), flag("GCCardSizeInBytes", cardSize))
	fieldTable := "InstanceKlass::_fields"
	if j.isNew {
		flags = append(flags, flag("UseCompactObjectHeaders", 1)...)
		fieldTable = "InstanceKlass::_fieldinfo_stream"
	} else {
		flags = append(flags, flag("UseCompressedOops", 1)...)
	}
	j.statics["JVMFlag::flags"] = j.add(j.add(flags))
	j.statics["JVMFlag::numFlags"] = j.add(uint64(len(flags) / 2))
	members := map[string]uint64{
		"JVMFlag::_name": 0, "JVMFlag::_addr": 8,
		"CollectedHeap::_total_collections": 0, "CollectedHeap::_is_gc_active": 8, "CollectedHeap::_reserved": 16,
		"MemRegion::_start": 0, "MemRegion::_word_size": 8,
		"G1CollectedHeap::_hrm": 32, "HeapRegionManager::_regions": 0, "G1HeapRegionTable::_base": 0,
		"HeapRegion::_type": 0, "HeapRegionType::_tag": 0, "HeapRegion::_top": 8,
		"CardTableBarrierSet::_card_table": 0, "CardTable::_byte_map": 0, "oopDesc::_compressed_klass": 8,
		"Klass::_layout_helper": 0, "Klass::_super_check_offset": 4, "Klass::_name": 8, "Klass::_super": 16,
		"Klass::_primary_supers[0]": 24, fieldTable: 32, "InstanceKlass::_constants": 40,
		"Klass::_secondary_super_cache": 48,
		"ConstantPool::_length":         0, "Array<u2>::_data": 4, "Symbol::_length": 0, "Symbol::_body": 2,
	}
	var structs []uint64
	for isStatic, values := range []map[string]uint64{members, j.statics} {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			if class, member, _ := strings.Cut(name, "::"); name != j.without {
				structs = append(structs, j.cString(class), values[name], j.cString(member), uint64(isStatic))
			}
		}
	}
	tableOf := func(values map[string]int64) uint64 {
		var table []uint64
		for _, name := range slices.Sorted(maps.Keys(values)) {
			table = append(table, j.cString(name), uint64(values[name]))
		}
		return j.add(table, uint64(0))
	}
	j.export(map[string]uint64{
		"Structs": j.add(structs, uint64(0)), "StructEntryArrayStride": 32, "StructEntryTypeNameOffset": 0,
		"StructEntryOffsetOffset": 8, "StructEntryAddressOffset": 8, "StructEntryFieldNameOffset": 16,
		"StructEntryIsStaticOffset": 24,

		"Types":                tableOf(map[string]int64{"JVMFlag": 16, "ConstantPool": 8}),
		"TypeEntryArrayStride": 16, "TypeEntrySizeOffset": 8,

		"IntConstantEntryArrayStride": 16, "IntConstantEntryValueOffset": 8,
		"IntConstants": tableOf(map[string]int64{
			"HeapRegionType::OldMask":               oldTag,
			"HeapRegionType::EdenTag":               edenTag,
			"HeapRegionType::SurvTag":               survivorTag,
			"HeapRegionType::StartsHumongousTag":    startsTag,
			"HeapRegionType::ContinuesHumongousTag": continuesTag,
			"Klass::_lh_array_tag_shift":            30,
			"Klass::_lh_array_tag_obj_value":        -2,
			"Klass::_lh_array_tag_type_value":       -1,
			"JVM_ACC_FIELD_INTERNAL":                1024,
			"FIELDINFO_TAG_SIZE":                    2,
			"markWord::klass_shift":                 42,
			"FieldInfo::FieldFlags::_ff_injected":   1,
			"FieldInfo::FieldFlags::_ff_generic":    2,
		}),
	})
}

// export writes an ELF library with a variable for each value, whose name has HotSpot's prefix.
func (j *fakeJVM) export(values map[string]uint64) {
	names := []byte{0}
	var symbols []elf.Sym64
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if name != j.without {
			symbols = append(symbols, elf.Sym64{Name: uint32(len(names)), Value: j.add(values[name]) - libraryAt})
			names = append(names, "gHotSpotVM"+name+"\x00"...)
		}
	}
	dynamic := j.add([]elf.Dyn64{
		{Tag: int64(elf.DT_STRTAB), Val: j.add(names)},
		{Tag: int64(elf.DT_STRSZ), Val: uint64(len(names))},
		{Tag: int64(elf.DT_SYMTAB), Val: j.add(symbols, elf.Sym64{Name: 1 << 31})},
		{},
	})
	j.put(libraryAt, elf.Header64{Ident: [16]byte{elf.EI_CLASS: byte(elf.ELFCLASS64)}, Phoff: 64, Phnum: 1})
	j.put(libraryAt+64, elf.Prog64{Type: uint32(elf.PT_DYNAMIC), Vaddr: dynamic - libraryAt})
}

// write changes a word to a reference, with no write barrier.
func (j *fakeJVM) write(at, value uint64) {
	if j.isNew {
		le.PutUint64(j.memory[at:], value)
	} else {
		le.PutUint32(j.memory[at:], uint32(value>>3))
	}
}

func (j *fakeJVM) card(at uint64) *byte { return &j.memory[j.cardsAt+(at-heapAt)/cardSize] }

// mark does what the write barrier does to the card of an address.
func (j *fakeJVM) mark(at uint64) {
	if *j.card(at) == cleanCard {
		*j.card(at) = dirtyCard
	}
}

func (j *fakeJVM) store(at, value uint64) {
	j.write(at, value)
	j.mark(at)
}

var allClean = slices.Repeat([]byte{cleanCard}, heapSize/cardSize)

func (j *fakeJVM) cleanCards() { copy(j.memory[j.cardsAt:], allClean) }

// collect counts a pause, which cleans all cards.
func (j *fakeJVM) collect() {
	j.put(j.collectedHeapAt, le.Uint32(j.memory[j.collectedHeapAt:])+1)
	j.cleanCards()
}

func (j *fakeJVM) setCollecting(isCollecting bool) { j.put(j.collectedHeapAt+8, isCollecting) }

func (j *fakeJVM) anyYoung() uint64 { return edenAt + 16*j.random.Uint64N(youngCount) }
func (j *fakeJVM) anyNode() uint64  { return j.nodes[j.random.IntN(len(j.nodes))] }

// anyElement returns the address of an element of the humongous array.
func (j *fakeJVM) anyElement() uint64 {
	return j.element(arrayAt, j.random.Uint64N((2*regionSize-arrayHeader)/j.width()))
}

func (j *fakeJVM) layout(t testing.TB) *layout {
	t.Helper()
	l, err := readLayout(memory{j}, libraryAt)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

// blame watches an application for some simulated time, and then searches for the owners.
func (j *fakeJVM) blame(t testing.TB, d time.Duration, application func(ms int)) *result.Blame {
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
	finder.finish(t.Context(), func(time.Duration) {})
	finder.addOwners(res)
	return res
}
