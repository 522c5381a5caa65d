package heap

// This file knows HotSpot's names for its own structures. When a new JDK renames one, add the name to its call of
// need. Only the names for reading the JVM's flags are elsewhere, in vmstructs.go.

import (
	"math/bits"
)

// layout says where one JVM keeps everything that this package reads. It does not change once it has been read, so
// goroutines may share it. A field whose name ends in At is an address in the JVM.
type layout struct {
	memory
	heap   heapLayout
	object objectLayout
	klass  klassLayout
	field  fieldLayout
}

// heapLayout locates G1's regions, its card table and its count of collections.
type heapLayout struct {
	// bottom and size are the start and the length in bytes of the reserved heap.
	bottom, size         uint64
	regionSize, cardSize uint64

	collectionCountAt, isCollectingAt uint64
	// cardTableAt holds the address of the CardTable, which has the address of its cards at cardsOffset.
	cardTableAt, cardsOffset uint64
	// regionsAt is an array of pointers to regions. Each has its type's tag and its top at these offsets.
	regionsAt, regionTagOffset, regionTopOffset uint64
	// These are the values and masks of a region's tag.
	edenTag, survivorTag, startsHumongousTag, continuesHumongousTag, oldMask uint64
}

// objectLayout describes the header and the references of a Java object.
type objectLayout struct {
	alignment        uint64
	reference, klass pointerFormat
	klassOffset      uint64
	// markKlassShift is the position of the class within the mark word, or 0 without compact headers.
	markKlassShift uint64
	// A mirror is a java.lang.Class object. It holds a pointer to its Klass, and its own size in words.
	mirrorKlassOffset, mirrorSizeOffset uint64
}

// klassLayout holds the offsets of members of a Klass, which is HotSpot's record of a class, and of what it points to.
type klassLayout struct {
	layoutHelper, name, super        uint64
	primarySupers                    uint64
	superCheckOffset, secondaryCache uint64
	fieldTable, constantPool         uint64
	poolLength, poolEntries          uint64 // in a ConstantPool
	arrayData                        uint64 // in an Array, such as the table of fields
	symbolLength, symbolText         uint64 // in a Symbol

	// An array's layout helper has one of these tags, from bit arrayTagShift upwards.
	arrayTagShift                        uint64
	referenceArrayTag, primitiveArrayTag int32
}

// fieldLayout describes the rows in a class's table of fields.
type fieldLayout struct {
	// isStream reports that the table is a compressed stream, as it is from JDK 21.
	isStream bool
	// offsetShift is the position of the field's offset in a row, where the table is no stream.
	offsetShift uint64
	// These are masks for a field's flags. In a stream, each flag of optionalMask adds a number to the row.
	injectedMask, flatMask, optionalMask uint64
}

// pointerFormat says how references, or pointers to classes, are stored: in 8 bytes, or compressed into 4.
type pointerFormat struct{ width, base, shift uint64 }

// decode returns the address that data starts with, or 0 for null.
func (f pointerFormat) decode(data []byte) uint64 {
	if f.width == 8 {
		return le.Uint64(data)
	}
	compressed := uint64(le.Uint32(data))
	if compressed == 0 {
		return 0
	}
	return f.base + compressed<<f.shift
}

// encode returns the number that is stored for an address.
func (f pointerFormat) encode(address uint64) uint64 { return (address - f.base) >> f.shift }

// readLayout reads the layout of the JVM whose libjvm.so is loaded at an address.
func readLayout(m memory, library uint64) (*layout, error) {
	v, err := readVMStructs(m, library)
	if err != nil {
		return nil, err
	}
	r := layoutReader{m, v}
	// A JVM computes this offset after it has set up its heap and its pointer formats. Earlier still, its tables
	// are empty.
	hasStarted := m.u32(v.need("java_lang_Class::_oop_size_offset")) != 0
	if !v.has("Klass::_name") || !hasStarted && len(v.missing) == 0 {
		return nil, errStarting
	}
	if len(v.missing) == 0 && !r.isOn("UseG1GC") {
		return nil, errNotG1
	}
	l := &layout{memory: m, heap: r.heap(), object: r.object(), klass: r.klass(), field: r.fields()}
	if len(v.missing) > 0 {
		return nil, errUnknownLayout("it has no " + v.missing[0])
	}
	if !l.isPlausible() {
		return nil, errUnknownLayout("its sizes make no sense")
	}
	return l, nil
}

// layoutReader looks up the parts of a layout.
type layoutReader struct {
	memory
	*vmStructs
}

// isOn reports whether the JVM has a boolean flag, and has it switched on.
func (r layoutReader) isOn(flag string) bool { return r.bytes(r.values[flag], 1)[0] != 0 }

func (r layoutReader) heap() heapLayout {
	heap := r.u64(r.need("Universe::_collectedHeap"))
	reserved := heap + r.need("CollectedHeap::_reserved")
	regionTable := heap + r.need("G1CollectedHeap::_hrm") + r.need("G1HeapRegionManager::_regions")
	cardSize := r.values["CardTable::card_size"] // This constant became a flag in JDK 18.
	if cardSize == 0 {
		cardSize = r.u32(r.need("GCCardSizeInBytes"))
	}
	return heapLayout{
		bottom:     r.u64(reserved + r.need("MemRegion::_start")),
		size:       8 * r.u64(reserved+r.need("MemRegion::_word_size")),
		regionSize: r.u64(r.need("G1HeapRegion::GrainBytes")),
		cardSize:   cardSize,

		collectionCountAt: heap + r.need("CollectedHeap::_total_collections"),
		isCollectingAt:    heap + r.need("CollectedHeap::_is_stw_gc_active", "CollectedHeap::_is_gc_active"),
		cardTableAt:       r.u64(r.need("BarrierSet::_barrier_set")) + r.need("CardTableBarrierSet::_card_table"),
		cardsOffset:       r.need("CardTable::_byte_map"),

		regionsAt:             r.u64(regionTable + r.need("G1HeapRegionTable::_base")),
		regionTagOffset:       r.need("G1HeapRegion::_type") + r.need("G1HeapRegionType::_tag"),
		regionTopOffset:       r.need("G1HeapRegion::_top", "G1ContiguousSpace::_top"),
		edenTag:               r.need("G1HeapRegionType::EdenTag"),
		survivorTag:           r.need("G1HeapRegionType::SurvTag"),
		startsHumongousTag:    r.need("G1HeapRegionType::StartsHumongousTag"),
		continuesHumongousTag: r.need("G1HeapRegionType::ContinuesHumongousTag"),
		oldMask:               r.need("G1HeapRegionType::OldMask") | r.values["HeapRegionType::ArchiveMask"],
	}
}

func (r layoutReader) object() objectLayout {
	// The newest releases have no uncompressed class pointers, and so no flag for them.
	isKlassCompressed := r.isOn("UseCompressedClassPointers") || !r.has("oopDesc::_metadata._klass")
	o := objectLayout{
		alignment:         r.u32(r.need("ObjectAlignmentInBytes")),
		reference:         r.pointerFormat(r.isOn("UseCompressedOops"), "CompressedOops", "_narrow_oop"),
		klass:             r.pointerFormat(isKlassCompressed, "CompressedKlassPointers", "_narrow_klass"),
		klassOffset:       r.need("oopDesc::_compressed_klass", "oopDesc::_metadata._compressed_klass"),
		mirrorKlassOffset: r.u32(r.need("java_lang_Class::_klass_offset")),
		mirrorSizeOffset:  r.u32(r.need("java_lang_Class::_oop_size_offset")),
	}
	if r.isOn("UseCompactObjectHeaders") {
		o.markKlassShift = r.need("markWord::klass_shift")
		o.klassOffset = 4 // The class is in the upper half of the mark word, and an array's length follows that.
	}
	return o
}

// pointerFormat reads the base and shift of compressed pointers, which three generations of HotSpot name differently.
func (r layoutReader) pointerFormat(isCompressed bool, class, member string) pointerFormat {
	if !isCompressed {
		return pointerFormat{width: 8}
	}
	addressOf := func(name string) uint64 {
		return r.need(class+"::"+name, class+"::"+member+"."+name, "Universe::"+member+"."+name)
	}
	return pointerFormat{width: 4, base: r.u64(addressOf("_base")), shift: r.u32(addressOf("_shift"))}
}

func (r layoutReader) klass() klassLayout {
	return klassLayout{
		layoutHelper:      r.need("Klass::_layout_helper"),
		name:              r.need("Klass::_name"),
		super:             r.need("Klass::_super"),
		primarySupers:     r.need("Klass::_primary_supers[0]"),
		superCheckOffset:  r.need("Klass::_super_check_offset"),
		secondaryCache:    r.need("Klass::_secondary_super_cache"),
		fieldTable:        r.need("InstanceKlass::_fieldinfo_stream", "InstanceKlass::_fields"),
		constantPool:      r.need("InstanceKlass::_constants"),
		poolLength:        r.need("ConstantPool::_length"),
		poolEntries:       r.need("ConstantPool"), // The entries follow the structure.
		arrayData:         r.need("Array<u2>::_data"),
		symbolLength:      r.need("Symbol::_length"),
		symbolText:        r.need("Symbol::_body"),
		arrayTagShift:     r.need("Klass::_lh_array_tag_shift"),
		referenceArrayTag: int32(r.need("Klass::_lh_array_tag_ref_value", "Klass::_lh_array_tag_obj_value")),
		primitiveArrayTag: int32(r.need("Klass::_lh_array_tag_type_value")),
	}
}

func (r layoutReader) fields() fieldLayout {
	if !r.has("InstanceKlass::_fieldinfo_stream") {
		return fieldLayout{injectedMask: r.need("JVM_ACC_FIELD_INTERNAL"), offsetShift: r.need("FIELDINFO_TAG_SIZE")}
	}
	const flag = "FieldInfo::FieldFlags::_ff_"
	f := fieldLayout{isStream: true, injectedMask: 1 << r.need(flag+"injected"), flatMask: r.bit(flag + "flat")}
	for _, name := range []string{"initialized", "generic", "contended", "flat", "null_marker"} {
		f.optionalMask |= r.bit(flag + name)
	}
	return f
}

// isPlausible reports whether the sizes that buffers and loops depend on are within HotSpot's own limits.
func (l *layout) isPlausible() bool {
	isPowerOfTwo := func(n, least, most uint64) bool { return bits.OnesCount64(n) == 1 && least <= n && n <= most }
	h := &l.heap
	if !isPowerOfTwo(h.regionSize, 1<<20, 1<<30) || !isPowerOfTwo(h.cardSize, 128, 4096) {
		return false
	}
	if h.size < h.regionSize || h.size%h.regionSize != 0 || h.size > maxBlocks*min(h.regionSize, maxBlockSize) {
		return false
	}
	if max(h.regionTagOffset, h.regionTopOffset) > 1<<10 {
		return false
	}
	return isPowerOfTwo(l.object.alignment, 8, 256) && l.object.klassOffset <= 8
}

// hasEnded reports whether the JVM's memory is gone.
func (l *layout) hasEnded() bool { return l.u64(l.heap.cardTableAt) == 0 }

// collections returns how many collections have started. isBetween is false during a pause, and once the JVM has ended.
func (l *layout) collections() (count uint64, isBetween bool) {
	count = l.u32(l.heap.collectionCountAt)
	isCollecting := []byte{0}
	return count, l.fill(isCollecting, l.heap.isCollectingAt) && isCollecting[0] == 0
}

// hasCollectedSince reports whether a collection may have moved objects since collections returned a count.
func (l *layout) hasCollectedSince(count uint64) bool {
	now, isBetween := l.collections()
	return !isBetween || now != count
}

// These are the values of a card. From JDK 26 there is also one for a card that has been refined, points to a young
// object, and waits for the next pause. The application's stores leave such a card as it is.
const (
	dirtyCard = 0
	cleanCard = 0xff
)

// cardsAt returns the address of the cards that the application marks. From JDK 26, two tables take turns.
func (l *layout) cardsAt() uint64 { return l.u64(l.u64(l.heap.cardTableAt) + l.heap.cardsOffset) }

// readCards fills cards with those of the heap from an address on. cardsAt is from [layout.cardsAt].
func (l *layout) readCards(cards []byte, cardsAt, from uint64) bool {
	return l.fill(cards, cardsAt+(from-l.heap.bottom)/l.heap.cardSize)
}

// regionKind says what G1 uses a region for.
type regionKind uint8

const (
	freeRegion regionKind = iota
	edenRegion
	survivorRegion
	oldRegion
	// A humongous object has regions of its own. It starts at the bottom of the first, and continues in the others.
	startsHumongous
	continuesHumongous
)

func (k regionKind) isYoung() bool { return k == edenRegion || k == survivorRegion }

// isOld reports whether stores into such a region dirty cards.
func (k regionKind) isOld() bool { return k >= oldRegion }

// region is one of G1's regions. Its objects lie from bottom up to top.
type region struct {
	kind        regionKind
	bottom, top uint64
}

func (l *layout) regionCount() uint64 { return l.heap.size / l.heap.regionSize }

// regionIndex returns the number of the region that holds an address of the heap.
func (l *layout) regionIndex(address uint64) uint64 {
	return (address - l.heap.bottom) / l.heap.regionSize
}

// readRegion reads the region that holds an address of the heap. One that is not committed counts as free.
func (l *layout) readRegion(address uint64) region {
	h := &l.heap
	index := l.regionIndex(address)
	r := region{bottom: h.bottom + index*h.regionSize}
	r.top = r.bottom
	at := l.u64(h.regionsAt + 8*index)
	if at == 0 {
		return r
	}
	data := l.bytes(at, max(h.regionTagOffset, h.regionTopOffset)+8)
	switch tag := uint64(le.Uint32(data[h.regionTagOffset:])); {
	case tag == h.edenTag:
		r.kind = edenRegion
	case tag == h.survivorTag:
		r.kind = survivorRegion
	case tag == h.startsHumongousTag:
		r.kind = startsHumongous
	case tag == h.continuesHumongousTag:
		r.kind = continuesHumongous
	case tag&h.oldMask != 0:
		r.kind = oldRegion
	default:
		return r
	}
	r.top = min(max(le.Uint64(data[h.regionTopOffset:]), r.bottom), r.bottom+h.regionSize) &^ 7
	return r
}

// couldBeObject reports whether an object could start at an address.
func (l *layout) couldBeObject(address uint64) bool {
	return address-l.heap.bottom < l.heap.size && address&(l.object.alignment-1) == 0
}

// isCrossRegion reports whether storing a value at an address dirties a card. G1's write barrier ignores null, and
// references within one region.
func (l *layout) isCrossRegion(at, value uint64) bool {
	return l.couldBeObject(value) && value^at >= l.heap.regionSize
}

// readReference returns the reference that is stored at an address.
func (l *layout) readReference(at uint64) uint64 {
	return l.object.reference.decode(l.bytes(at, l.object.reference.width))
}

// headerSize is enough bytes for an object's class and an array's length, in any layout.
const headerSize = 24

// klassIn returns the address of the Klass in an object's header.
func (l *layout) klassIn(header []byte) uint64 {
	o := &l.object
	if o.markKlassShift != 0 {
		return o.klass.base + le.Uint64(header)>>o.markKlassShift<<o.klass.shift
	}
	return o.klass.decode(header[o.klassOffset:])
}

// klassOf returns the address of the Klass of the object at an address.
func (l *layout) klassOf(object uint64) uint64 {
	const throughKlass = 16
	return l.klassIn(l.bytes(object, throughKlass))
}
