package heap

import (
	"debug/elf"
	"encoding/binary"
	"io"
	"maps"
	"slices"
	"strings"
	"time"
)

// fakeJVM is the memory of a small JVM: its library and metadata, and from heapAt a heap of four regions.
// The first is old, the next two hold a humongous array, and the last is young.
type fakeJVM struct {
	flavour
	memory  []byte
	free    uint64
	members map[string]uint64
	statics map[string]uint64
	classes map[string]uint64
	top     uint64
	// isEager has every card refined between two rounds.
	isEager bool
	// The objects.
	nodes                         []uint64
	mirror, array, young, cardsAt uint64
}

// flavour is one of two ends of what JVMs do.
type flavour struct {
	// isNew gives compact headers, wide references and a stream of fields, as JDK 27 has with a large heap.
	isNew bool
	// without is a name that its tables lack.
	without string
}

const (
	libraryAt, heapAt, fakeRegion            = 0x1000, 1 << 20, 1 << 20
	oldTag, startsTag, continuesTag, edenTag = 8, 4, 5, 2
	// A Node's fields, the first inherited; and a static one's, in the mirror.
	nodeSize, linkOffset, nextOffset, countOffset, staticOffset = 48, 16, 24, 32, 64
	arrayHeader                                                 = 16
)

func (j *fakeJVM) ReadAt(data []byte, at int64) (int, error) {
	if at < libraryAt || at >= int64(len(j.memory)) {
		return 0, io.EOF
	}
	return copy(data, j.memory[at:]), nil
}

func (j *fakeJVM) put(at uint64, value any) { _, _ = binary.Encode(j.memory[at:], le, value) }

// add allocates the values one after the other.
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

func (j *fakeJVM) addClass(name, super string, helper int32, fields ...fakeField) {
	pool := []uint64{uint64(1 + 2*len(fields)), 0}
	rows, stream := []uint16{}, []byte{byte(len(fields)) + 1, 1}
	for _, f := range fields {
		index := uint16(len(pool) - 1)
		pool = append(pool, j.symbol(f.name), j.symbol(f.signature))
		rows = append(rows, f.access, index, index+1, 0, f.offset<<2|1, 0)
		// Each has a generic signature, whose index 300 is 236 + 64 x 1: one more than each digit is stored.
		stream = append(stream, byte(index+1), byte(index+2), byte(f.offset+1), byte(f.access+1), 4+1, 237, 2)
	}
	table := j.add(uint32(len(rows)), rows)
	if j.isNew {
		table = j.add(uint32(len(stream)+1), stream, byte(0))
	}
	constants, symbol := j.add(pool), j.symbol(name)
	j.classes[name] = j.add()
	j.add(helper, uint32(56), symbol, j.classes[super], j.classes["java/lang/Object"], table, constants, uint64(0), j.classes[name])
}

func (j *fakeJVM) putObject(at uint64, class string, length uint32) uint64 {
	if j.isNew {
		j.put(at, j.classes[class]>>3<<42|1)
		j.put(at+8, length)
	} else {
		j.put(at, []uint32{1, 0, uint32(j.classes[class] >> 3), length})
	}
	return at
}

func (j *fakeJVM) addOld(class string, size uint64) uint64 {
	j.top += size
	return j.putObject(j.top-size, class, 0)
}

func newFakeJVM(f flavour) *fakeJVM {
	j := &fakeJVM{flavour: f, memory: make([]byte, heapAt+4*fakeRegion), free: 2 * libraryAt, top: heapAt, classes: map[string]uint64{}}
	logWidth := int32(2)
	if f.isNew {
		logWidth = 3
	}
	j.addClass("java/lang/Object", "", 16)
	j.addClass("java/lang/Class", "java/lang/Object", 32)
	j.addClass("a/Base", "java/lang/Object", 24, fakeField{"link", "La/Base;", linkOffset, 0})
	j.addClass("a/Outer$Node", "a/Base", nodeSize,
		fakeField{"next", "La/Base;", nextOffset, 0}, fakeField{"count", "J", countOffset, 0}, fakeField{"last", "[I", staticOffset, 8})
	j.addClass("[La/Base;", "java/lang/Object", -2<<30|arrayHeader<<16|logWidth)

	j.mirror = j.addOld("java/lang/Class", 80)
	j.put(j.mirror+16, []uint64{j.classes["a/Outer$Node"], 80 / 8})
	for range 20_000 {
		j.nodes = append(j.nodes, j.addOld("a/Outer$Node", nodeSize))
	}
	j.array = j.putObject(heapAt+fakeRegion, "[La/Base;", (2*fakeRegion-arrayHeader)>>logWidth)
	j.young = heapAt + 3*fakeRegion
	for i := range uint64(1000) {
		j.putObject(j.young+16*i, "java/lang/Object", 0)
	}
	regions := j.add(j.add(uint64(oldTag), j.top), j.add(uint64(startsTag), j.array+fakeRegion), j.add(uint64(continuesTag), j.young),
		j.add(uint64(edenTag), j.young+fakeRegion))
	j.cardsAt = j.add(make([]byte, 4*fakeRegion/512))
	j.cleanCards()
	zero, three := j.add(uint64(0)), j.add(uint64(3))
	j.statics = map[string]uint64{
		"Universe::_collectedHeap": j.add(j.add([]uint64{0, 0, heapAt, 4 * fakeRegion / 8, regions})),
		"BarrierSet::_barrier_set": j.add(j.add(j.add(j.cardsAt))),
		"HeapRegion::GrainBytes":   j.add(uint64(fakeRegion)),
		"CompressedOops::_base":    zero, "CompressedOops::_shift": three,
		"CompressedKlassPointers::_base": zero, "CompressedKlassPointers::_shift": three,
		"java_lang_Class::_klass_offset": j.add(uint32(16)), "java_lang_Class::_oop_size_offset": j.add(uint32(24)),
	}
	j.publish()
	return j
}

// publish writes the tables, and the library's symbols for them.
func (j *fakeJVM) publish() {
	flag := func(name string, value uint32) []uint64 { return []uint64{j.cString(name), j.add(value)} }
	flags := slices.Concat(flag("UseG1GC", 1), flag("ObjectAlignmentInBytes", 8), flag("GCCardSizeInBytes", 512))
	fieldTable := "InstanceKlass::_fields"
	if j.isNew {
		flags, fieldTable = append(flags, flag("UseCompactObjectHeaders", 1)...), "InstanceKlass::_fieldinfo_stream"
	} else {
		flags = append(flags, flag("UseCompressedOops", 1)...)
	}
	j.statics["JVMFlag::flags"], j.statics["JVMFlag::numFlags"] = j.add(j.add(flags)), j.add(uint64(len(flags)/2))
	j.members = map[string]uint64{
		"JVMFlag::_name": 0, "JVMFlag::_addr": 8, "CollectedHeap::_total_collections": 0, "CollectedHeap::_is_gc_active": 8,
		"CollectedHeap::_reserved": 16, "MemRegion::_start": 0, "MemRegion::_word_size": 8, "G1CollectedHeap::_hrm": 32,
		"HeapRegionManager::_regions": 0, "G1HeapRegionTable::_base": 0, "HeapRegion::_type": 0, "HeapRegionType::_tag": 0,
		"HeapRegion::_top": 8, "CardTableBarrierSet::_card_table": 0, "CardTable::_byte_map": 0, "oopDesc::_compressed_klass": 8,
		"Klass::_layout_helper": 0, "Klass::_super_check_offset": 4, "Klass::_name": 8, "Klass::_super": 16,
		"Klass::_primary_supers[0]": 24, fieldTable: 32, "InstanceKlass::_constants": 40, "Klass::_secondary_super_cache": 48,
		"ConstantPool::_length": 0, "Array<u2>::_data": 4, "Symbol::_length": 0, "Symbol::_body": 2,
	}
	var structs []uint64
	for isStatic, values := range []map[string]uint64{j.members, j.statics} {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			if owner, member, _ := strings.Cut(name, "::"); name != j.without {
				structs = append(structs, j.cString(owner), values[name], j.cString(member), uint64(isStatic))
			}
		}
	}
	pairs := func(values map[string]int64) (table []uint64) {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			table = append(table, j.cString(name), uint64(values[name]))
		}
		return append(table, 0)
	}
	exports := map[string]uint64{
		"Structs": j.add(structs, uint64(0)), "StructEntryArrayStride": 32, "StructEntryTypeNameOffset": 0, "StructEntryOffsetOffset": 8,
		"StructEntryAddressOffset": 8, "StructEntryFieldNameOffset": 16, "StructEntryIsStaticOffset": 24,
		"Types": j.add(pairs(map[string]int64{"JVMFlag": 16, "ConstantPool": 8})), "TypeEntryArrayStride": 16, "TypeEntrySizeOffset": 8,
		"IntConstantEntryArrayStride": 16, "IntConstantEntryValueOffset": 8, "IntConstants": j.add(pairs(map[string]int64{
			"HeapRegionType::OldMask": oldTag, "HeapRegionType::HumongousMask": startsTag, "HeapRegionType::ContinuesHumongousTag": continuesTag,
			"Klass::_lh_array_tag_shift": 30, "Klass::_lh_array_tag_obj_value": -2, "Klass::_lh_array_tag_type_value": -1,
			"JVM_ACC_FIELD_INTERNAL": 1024, "FIELDINFO_TAG_SIZE": 2, "markWord::klass_shift": 42,
			"FieldInfo::FieldFlags::_ff_injected": 1, "FieldInfo::FieldFlags::_ff_generic": 2,
		})),
	}
	names, symbols := []byte{0}, []elf.Sym64{}
	for _, name := range slices.Sorted(maps.Keys(exports)) {
		if name != j.without {
			symbols = append(symbols, elf.Sym64{Name: uint32(len(names)), Value: j.add(exports[name]) - libraryAt})
			names = append(names, "gHotSpotVM"+name+"\x00"...)
		}
	}
	dynamic := j.add([]elf.Dyn64{
		{Tag: int64(elf.DT_STRTAB), Val: j.add(names)}, {Tag: int64(elf.DT_STRSZ), Val: uint64(len(names))},
		{Tag: int64(elf.DT_SYMTAB), Val: j.add(symbols, elf.Sym64{Name: 1 << 31})}, {},
	})
	j.put(libraryAt, elf.Header64{Ident: [16]byte{elf.EI_CLASS: byte(elf.ELFCLASS64)}, Phoff: 64, Phnum: 1})
	j.put(libraryAt+64, elf.Prog64{Type: uint32(elf.PT_DYNAMIC), Vaddr: dynamic - libraryAt})
}

// write changes a word to a reference, with no barrier.
func (j *fakeJVM) write(at, value uint64) {
	if j.isNew {
		le.PutUint64(j.memory[at:], value)
	} else {
		le.PutUint32(j.memory[at:], uint32(value>>3))
	}
}

func (j *fakeJVM) store(at, value uint64) {
	j.write(at, value)
	j.memory[j.cardsAt+(at-heapAt)/512] = dirtyCard
}

func (j *fakeJVM) cleanCards() {
	for i := range uint64(4 * fakeRegion / 512) {
		j.memory[j.cardsAt+i] = cleanCard
	}
}

func (j *fakeJVM) collect() { j.memory[le.Uint64(j.memory[j.statics["Universe::_collectedHeap"]:])]++ }

// watch does rounds 40 ms apart by a clock of its own, in each of which the application does its work.
func (j *fakeJVM) watch(rounds, blocks int, work func(round int)) (*sampler, error) {
	l, err := readLayout(memory{j}, libraryAt)
	if err != nil {
		return nil, err
	}
	s, where, now := newSampler(l, 1), survey{}, time.Now()
	s.now = func() time.Time { return now }
	for i := range rounds {
		where.update(s.walker)
		if j.isEager {
			j.cleanCards()
		}
		count, _ := l.collections()
		s.round(where.pick(blocks, s.random), count, func() { work(i); now = now.Add(40 * time.Millisecond) })
	}
	return s, nil
}
