package heap

import (
	"errors"
	"fmt"
	"math/bits"
)

// layout is where one JVM keeps what is read here. An address ends in At; the other numbers are offsets, unless they say so.
type layout struct {
	memory
	collectionsAt, isCollectingAt, cardTableAt, regionsAt uint64

	bottom, size                    uint64 // of the reserved heap
	regionSize, cardSize, alignment uint64
	cardMap                         uint64
	regionType, regionTop           uint64
	oldMask, continuesTag           uint64

	oop, klass         pointerFormat
	klassOffset        uint64
	markShift          uint64 // of a class in the mark word; 0 without compact headers
	mirrored, ownSize  uint64 // in a java.lang.Class
	helper, name       uint64 // in a Klass, as are the next two rows
	super, root        uint64
	check, checkCache  uint64
	fields, constants  uint64 // in an InstanceKlass
	poolLength, pool   uint64
	arrayData          uint64
	textLength, text   uint64 // in a Symbol
	tagShift           uint64 // of an array's kind in its layout helper
	referenceTag       int32
	primitiveTag       int32
	hasFieldStream     bool
	offsetShift        uint64 // of a field's offset, without the stream
	optional, injected uint64 // masks of a field's flags, as is flat
	flat               uint64
}

// pointerFormat is how references, or pointers to classes, are stored.
type pointerFormat struct{ width, base, shift uint64 }

func (f pointerFormat) decode(data []byte) uint64 {
	if f.width == 8 {
		return le.Uint64(data)
	}
	return f.base + uint64(le.Uint32(data))<<f.shift
}

var (
	errStarting = errors.New("it had not finished starting")
	errNotG1    = errors.New("it does not use G1, whose cards these are; run it with -XX:+UseG1GC")
)

func readLayout(m memory, library uint64) (*layout, error) {
	t, err := readTables(m, library)
	if err != nil {
		return nil, err
	}
	// A JVM works this out after its heap and its pointers' formats. Its tables are empty at the very first.
	ownSize := m.u32(t.need("java_lang_Class::_oop_size_offset"))
	if ownSize == 0 && (len(t.missing) == 0 || !t.has("Klass::_name")) {
		return nil, errStarting
	}
	isOn := func(flag string) bool { return m.bytes(t.values[flag], 1)[0] != 0 }
	if len(t.missing) == 0 && !isOn("UseG1GC") {
		return nil, errNotG1
	}
	format := func(isCompressed bool, owner, member string) pointerFormat {
		if !isCompressed {
			return pointerFormat{width: 8}
		}
		at := func(name string) uint64 {
			return t.need(owner+"::"+name, owner+"::"+member+"."+name, "Universe::"+member+"."+name)
		}
		return pointerFormat{4, m.u64(at("_base")), m.u32(at("_shift"))}
	}
	heap := m.u64(t.need("Universe::_collectedHeap"))
	reserved := heap + t.need("CollectedHeap::_reserved")
	regions := heap + t.need("G1CollectedHeap::_hrm") + t.need("G1HeapRegionManager::_regions")
	l := &layout{
		memory:         m,
		collectionsAt:  heap + t.need("CollectedHeap::_total_collections"),
		isCollectingAt: heap + t.need("CollectedHeap::_is_stw_gc_active", "CollectedHeap::_is_gc_active"),
		cardTableAt:    m.u64(t.need("BarrierSet::_barrier_set")) + t.need("CardTableBarrierSet::_card_table"),
		regionsAt:      m.u64(regions + t.need("G1HeapRegionTable::_base")),

		bottom: m.u64(reserved + t.need("MemRegion::_start")), size: 8 * m.u64(reserved+t.need("MemRegion::_word_size")),
		regionSize: m.u64(t.need("G1HeapRegion::GrainBytes")), alignment: m.u32(t.need("ObjectAlignmentInBytes")),
		cardSize: t.values["CardTable::card_size"], cardMap: t.need("CardTable::_byte_map"),
		regionType:   t.need("G1HeapRegion::_type") + t.need("G1HeapRegionType::_tag"),
		regionTop:    t.need("G1HeapRegion::_top", "G1ContiguousSpace::_top"),
		oldMask:      t.need("G1HeapRegionType::OldMask") | t.need("G1HeapRegionType::HumongousMask") | t.values["HeapRegionType::ArchiveMask"],
		continuesTag: t.need("G1HeapRegionType::ContinuesHumongousTag"),

		oop:         format(isOn("UseCompressedOops"), "CompressedOops", "_narrow_oop"),
		klass:       format(isOn("UseCompressedClassPointers") || !t.has("oopDesc::_metadata._klass"), "CompressedKlassPointers", "_narrow_klass"),
		klassOffset: t.need("oopDesc::_compressed_klass", "oopDesc::_metadata._compressed_klass"),
		mirrored:    m.u32(t.need("java_lang_Class::_klass_offset")), ownSize: ownSize,
		helper: t.need("Klass::_layout_helper"), name: t.need("Klass::_name"),
		super: t.need("Klass::_super"), root: t.need("Klass::_primary_supers[0]"),
		check: t.need("Klass::_super_check_offset"), checkCache: t.need("Klass::_secondary_super_cache"),
		fields: t.need("InstanceKlass::_fieldinfo_stream", "InstanceKlass::_fields"), constants: t.need("InstanceKlass::_constants"),
		poolLength: t.need("ConstantPool::_length"), pool: t.need("ConstantPool"), arrayData: t.need("Array<u2>::_data"),
		textLength: t.need("Symbol::_length"), text: t.need("Symbol::_body"),
		tagShift:       t.need("Klass::_lh_array_tag_shift"),
		referenceTag:   int32(t.need("Klass::_lh_array_tag_ref_value", "Klass::_lh_array_tag_obj_value")),
		primitiveTag:   int32(t.need("Klass::_lh_array_tag_type_value")),
		hasFieldStream: t.has("InstanceKlass::_fieldinfo_stream"),
	}
	if l.cardSize == 0 {
		l.cardSize = m.u32(t.need("GCCardSizeInBytes"))
	}
	if isOn("UseCompactObjectHeaders") {
		l.markShift, l.klassOffset = t.need("markWord::klass_shift"), 4
	}
	if l.hasFieldStream {
		const flag = "FieldInfo::FieldFlags::_ff_"
		l.injected, l.flat = 1<<t.need(flag+"injected"), t.bit(flag+"flat")
		l.optional = t.bit(flag+"initialized") | t.bit(flag+"generic") | t.bit(flag+"contended") | l.flat | t.bit(flag+"null_marker")
	} else {
		l.injected, l.offsetShift = t.need("JVM_ACC_FIELD_INTERNAL"), t.need("FIELDINFO_TAG_SIZE")
	}
	return l, l.validate(t.missing)
}

const unknownLayout = "it lays out its memory in a way that this g1refine does not know (%s); JDK 11 to 28 are known"

func (l *layout) validate(missing []string) error {
	isPower := func(n, least, most uint64) bool { return bits.OnesCount64(n) == 1 && least <= n && n <= most }
	switch {
	case len(missing) > 0:
		return fmt.Errorf(unknownLayout, "it has no "+missing[0])
	case !isPower(l.regionSize, 1<<20, 1<<30) || !isPower(l.cardSize, 128, 4096) || !isPower(l.alignment, 8, 256) ||
		l.size < l.regionSize || l.size > maxBlocks*min(l.regionSize, mostBlockSize) || l.size%l.regionSize != 0 ||
		l.klassOffset > 8 || max(l.regionType, l.regionTop) > 1<<10:
		return fmt.Errorf(unknownLayout, "its sizes make no sense")
	}
	return nil
}

func (l *layout) hasEnded() bool { return l.u64(l.cardTableAt) == 0 }

// collections returns how many there have been, and false during one or once the JVM has ended.
func (l *layout) collections() (count uint64, isBetween bool) {
	count = l.u32(l.collectionsAt)
	isCollecting := []byte{0}
	return count, l.fill(isCollecting, l.isCollectingAt) && isCollecting[0] == 0
}

// What a card's byte says. From JDK 26 it has other values too, for a card that waits for the next pause.
const (
	dirtyCard = 0
	cleanCard = 0xff
)

// cardMapAt is the address of the cards that the application marks. From JDK 26, two tables take turns.
func (l *layout) cardMapAt() uint64 { return l.u64(l.u64(l.cardTableAt) + l.cardMap) }

// readCards reads the cards of the heap from an address on.
func (l *layout) readCards(cards []byte, cardMap, from uint64) bool {
	return l.fill(cards, cardMap+(from-l.bottom)/l.cardSize)
}

// region is one of G1's. Humongous ones are old.
type region struct {
	isOld bool
	// continues says that a humongous object reaches into it from the region before.
	continues bool
	top       uint64
}

// readRegion reads the region that holds an address of the heap.
func (l *layout) readRegion(address uint64) region {
	at := l.u64(l.regionsAt + (address-l.bottom)/l.regionSize*8)
	if at == 0 {
		return region{}
	}
	data := l.bytes(at, max(l.regionType, l.regionTop)+8)
	tag := uint64(le.Uint32(data[l.regionType:]))
	return region{tag&l.oldMask != 0, tag == l.continuesTag, le.Uint64(data[l.regionTop:])}
}

// headerSize covers an object's class and an array's length in any layout.
const headerSize = 24

// klassOf returns the address of the class in an object's header.
func (l *layout) klassOf(header []byte) uint64 {
	if l.markShift != 0 {
		return l.klass.base + le.Uint64(header)>>l.markShift<<l.klass.shift
	}
	return l.klass.decode(header[l.klassOffset:])
}
