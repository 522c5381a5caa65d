package heap

// This file has the tables in which a fake JVM describes itself, and the ELF library that exports them.

import (
	"debug/elf"
	"maps"
	"slices"
	"strings"
)

// fakeTables has what a JVM publishes, by name. A test may change them, and then call [fakeJVM.publish].
type fakeTables struct {
	// members has offsets, statics has addresses, and types has sizes.
	members, statics, types     map[string]uint64
	intConstants, longConstants map[string]int64
	flags                       map[string]uint32
}

func (f *fakeTables) remove(name string) {
	delete(f.members, name)
	delete(f.statics, name)
	delete(f.intConstants, name)
	delete(f.flags, name)
}

// internalAccess marks an injected field up to JDK 20. The others are the positions of a field's flags after that.
const (
	internalAccess                                        = 0x400
	initializedBit, injectedBit, genericBit, contendedBit = 0, 1, 2, 4
	flatBit, nullMarkerBit                                = 6, 7
)

// describe fills the tables, with the names that the JVM's release uses.
func (j *fakeJVM) describe() {
	// named returns the one of three names that JDK 11, 17 or 27 has.
	named := func(names ...string) string { return names[slices.Index([]release{jdk11, jdk17, jdk27}, j.release)] }
	region := named("HeapRegion", "HeapRegion", "G1HeapRegion")
	oops := named("Universe::_narrow_oop.", "CompressedOops::_narrow_oop.", "CompressedOops::")
	klasses := named("Universe::_narrow_klass.", "CompressedKlassPointers::_narrow_klass.", "CompressedKlassPointers::")
	tagOffset, topOffset := j.regionOffsets()
	t := &j.tables
	t.members = map[string]uint64{
		"JVMFlag::_name": 8, "JVMFlag::_addr": 16,
		"CollectedHeap::_total_collections": 8, "CollectedHeap::_reserved": 24, "G1CollectedHeap::_hrm": 48,
		"MemRegion::_start": 8, "MemRegion::_word_size": 16,
		region + "Manager::_regions": 8, "G1HeapRegionTable::_base": 16,
		region + "::_type": tagOffset - 4, region + "Type::_tag": 4,
		"CardTableBarrierSet::_card_table": 8, "CardTable::_byte_map": 16,
		"Klass::_layout_helper": klassLayoutHelper, "Klass::_super_check_offset": klassSuperCheck,
		"Klass::_name": klassName, "Klass::_super": klassSuper, "Klass::_primary_supers[0]": klassSupers,
		"Klass::_secondary_super_cache": klassSecondaryCache, "InstanceKlass::_constants": klassConstants,
		"ConstantPool::_length": 8, "Array<u2>::_data": 4, "Symbol::_length": 4, "Symbol::_body": 6,
	}
	t.members[named("G1ContiguousSpace", region, region)+"::_top"] = topOffset
	t.statics = map[string]uint64{
		"Universe::_collectedHeap":          j.add(j.collectedHeapAt),
		"BarrierSet::_barrier_set":          j.add(j.barrierSetAt),
		region + "::GrainBytes":             j.add(uint64(regionSize)),
		oops + "_base":                      j.add(uint64(referenceBase)),
		oops + "_shift":                     j.addInt(referenceShift),
		klasses + "_base":                   j.add(uint64(klassBase)),
		klasses + "_shift":                  j.addInt(klassShift),
		"java_lang_Class::_klass_offset":    j.addInt(16),
		"java_lang_Class::_oop_size_offset": j.addInt(24),
	}
	t.types = map[string]uint64{"JVMFlag": 24, "ConstantPool": 16}
	t.intConstants = map[string]int64{
		region + "Type::OldMask":               oldTag,
		region + "Type::EdenTag":               edenTag,
		region + "Type::SurvTag":               survivorTag,
		region + "Type::StartsHumongousTag":    startsTag,
		region + "Type::ContinuesHumongousTag": continuesTag,
		"Klass::_lh_array_tag_shift":           30,
		"Klass::_lh_array_tag_type_value":      -1,
	}
	t.flags = map[string]uint32{"UseG1GC": 1, "ObjectAlignmentInBytes": 8}
	if j.release < jdk27 {
		t.addOldNames()
	} else {
		t.addNewNames()
	}
}

func (f *fakeTables) addOldNames() {
	f.members["CollectedHeap::_is_gc_active"] = 16
	f.members["InstanceKlass::_fields"] = klassFields
	f.members["oopDesc::_metadata._klass"] = 8
	f.members["oopDesc::_metadata._compressed_klass"] = 8
	maps.Copy(f.intConstants, map[string]int64{
		"CardTable::card_size":           cardSize,
		"HeapRegionType::ArchiveMask":    32,
		"Klass::_lh_array_tag_obj_value": -2,
		"JVM_ACC_FIELD_INTERNAL":         internalAccess,
		"FIELDINFO_TAG_SIZE":             2,
	})
	f.flags["UseCompressedOops"] = 1
	f.flags["UseCompressedClassPointers"] = 1
}

func (f *fakeTables) addNewNames() {
	f.members["CollectedHeap::_is_stw_gc_active"] = 16
	f.members["InstanceKlass::_fieldinfo_stream"] = klassFields
	f.members["oopDesc::_compressed_klass"] = 8
	maps.Copy(f.intConstants, map[string]int64{
		"Klass::_lh_array_tag_ref_value":         -2,
		"FieldInfo::FieldFlags::_ff_initialized": initializedBit,
		"FieldInfo::FieldFlags::_ff_injected":    injectedBit,
		"FieldInfo::FieldFlags::_ff_generic":     genericBit,
		"FieldInfo::FieldFlags::_ff_stable":      3,
		"FieldInfo::FieldFlags::_ff_contended":   contendedBit,
		"FieldInfo::FieldFlags::_ff_flat":        flatBit,
		"FieldInfo::FieldFlags::_ff_null_marker": nullMarkerBit,
	})
	f.longConstants = map[string]int64{"markWord::klass_shift": 42}
	f.flags["GCCardSizeInBytes"] = cardSize
	f.flags["UseCompressedOops"] = 0
	f.flags["UseCompactObjectHeaders"] = 1
}

// junk fills the upper half of a word whose lower half is a C++ int, so that a read of the whole word goes wrong.
const junk = 0xdead << 32

func (j *fakeJVM) addInt(value uint32) uint64 { return j.add(junk | uint64(value)) }

// publish writes the JVM's tables, and a library that exports them.
func (j *fakeJVM) publish() { j.writeLibrary(j.exportsOf(j.writeTables())) }

// writeTables returns the values of the variables that describe the tables, by their names without HotSpot's prefix.
// The first word of every entry is unused.
func (j *fakeJVM) writeTables() map[string]uint64 {
	t := &j.tables
	var flags, structs, types, ints, longs []uint64
	for _, name := range slices.Sorted(maps.Keys(t.flags)) {
		flags = append(flags, 0, j.cString(name), j.addInt(t.flags[name]))
	}
	t.statics["JVMFlag::flags"] = j.add(j.add(flags))
	t.statics["JVMFlag::numFlags"] = j.add(uint64(len(t.flags)))
	for _, name := range slices.Sorted(maps.Keys(t.members)) {
		class, member, _ := strings.Cut(name, "::")
		structs = append(structs, 0, j.cString(class), j.cString(member), junk, t.members[name], 0)
	}
	for _, name := range slices.Sorted(maps.Keys(t.statics)) {
		class, member, _ := strings.Cut(name, "::")
		structs = append(structs, 0, j.cString(class), j.cString(member), junk|1, 0, t.statics[name])
	}
	for _, name := range slices.Sorted(maps.Keys(t.types)) {
		types = append(types, 0, j.cString(name), t.types[name])
	}
	for _, name := range slices.Sorted(maps.Keys(t.intConstants)) {
		ints = append(ints, 0, j.cString(name), junk|uint64(uint32(t.intConstants[name])))
	}
	for _, name := range slices.Sorted(maps.Keys(t.longConstants)) {
		longs = append(longs, 0, j.cString(name), uint64(t.longConstants[name]))
	}
	endMarker := make([]uint64, 6)
	return map[string]uint64{
		"Structs": j.add(structs, endMarker), "StructEntryArrayStride": 48,
		"StructEntryTypeNameOffset": 8, "StructEntryFieldNameOffset": 16, "StructEntryIsStaticOffset": 24,
		"StructEntryOffsetOffset": 32, "StructEntryAddressOffset": 40,

		"Types": j.add(types, endMarker), "TypeEntryArrayStride": 24,
		"TypeEntryTypeNameOffset": 8, "TypeEntrySizeOffset": 16,

		"IntConstants": j.add(ints, endMarker), "IntConstantEntryArrayStride": 24,
		"IntConstantEntryNameOffset": 8, "IntConstantEntryValueOffset": 16,

		"LongConstants": j.add(longs, endMarker), "LongConstantEntryArrayStride": 24,
		"LongConstantEntryNameOffset": 8, "LongConstantEntryValueOffset": 16,
	}
}

// exportsOf allocates a variable for each value, and returns the entries of a dynamic section that exports them.
func (j *fakeJVM) exportsOf(variables map[string]uint64) []elf.Dyn64 {
	names := []byte{0}
	var symbols []elf.Sym64
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		symbols = append(symbols, elf.Sym64{Name: uint32(len(names)), Value: j.add(variables[name]) - libraryAt})
		names = append(names, "gHotSpotVM"+name+"\x00"...)
	}
	return symbolTable(j.add(symbols, elf.Sym64{Name: 1 << 31}), j.add(names), uint64(len(names)))
}

func symbolTable(symbolsAt, namesAt, namesSize uint64) []elf.Dyn64 {
	return []elf.Dyn64{
		{Tag: int64(elf.DT_STRTAB), Val: namesAt},
		{Tag: int64(elf.DT_STRSZ), Val: namesSize},
		{Tag: int64(elf.DT_SYMTAB), Val: symbolsAt},
	}
}

// writeLibrary writes the headers of an ELF library, in which the dynamic section is the third of four segments.
func (j *fakeJVM) writeLibrary(dynamic []elf.Dyn64) {
	ident := [16]byte{elf.EI_CLASS: byte(elf.ELFCLASS64)}
	j.put(libraryAt, elf.Header64{Ident: ident, Phoff: 64, Phentsize: 56, Phnum: 4})
	j.put(libraryAt+64, []elf.Prog64{
		{Type: uint32(elf.PT_LOAD)},
		{Type: uint32(elf.PT_LOAD)},
		{Type: uint32(elf.PT_DYNAMIC), Vaddr: j.add(dynamic, elf.Dyn64{}) - libraryAt},
		{Type: uint32(elf.PT_NOTE)},
	})
}
