package heap

// This file reads another process's memory, and the tables in which HotSpot describes its own C++ types for debuggers.
// HotSpot calls those tables VMStructs, and fills them in vmStructs.cpp.

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"io"
	"strings"
)

// memory is a JVM's address space. Bytes that cannot be read come back as zeros, so a caller need not check each read:
// a zero is never a valid pointer or size, and fails the next check on the value.
type memory struct{ io.ReaderAt }

// le is the byte order of every platform that g1refine is built for.
var le = binary.LittleEndian

// fill reads len(data) bytes from an address, and reports whether all of them could be read.
func (m memory) fill(data []byte, at uint64) bool {
	n, _ := m.ReadAt(data, int64(at))
	clear(data[n:])
	return n == len(data)
}

func (m memory) bytes(at, size uint64) []byte {
	data := make([]byte, size)
	m.fill(data, at)
	return data
}

func (m memory) u16(at uint64) uint64 { return uint64(le.Uint16(m.bytes(at, 2))) }
func (m memory) u32(at uint64) uint64 { return uint64(le.Uint32(m.bytes(at, 4))) }
func (m memory) u64(at uint64) uint64 { return le.Uint64(m.bytes(at, 8)) }

// cString reads a name from the JVM's tables.
func (m memory) cString(at uint64) string {
	const maxNameLength = 128
	text, _, _ := bytes.Cut(m.bytes(at, maxNameLength), []byte{0})
	return string(text)
}

// decode reads an ELF structure, and reports whether it could be read.
func (m memory) decode(at uint64, structure any) bool {
	return binary.Read(io.NewSectionReader(m, int64(at), int64(binary.Size(structure))), le, structure) == nil
}

// maxEntries stops the reading of a table whose end marker is damaged. The longest real table has about 2,000 entries.
const maxEntries = 1 << 14

// exports returns the addresses of the dynamic symbols of the library that is loaded at an address. They are read from
// memory, because the library's file may be in another mount namespace, or may have been replaced by an upgrade.
func (m memory) exports(library uint64) map[string]uint64 {
	dynamic := m.dynamicSection(library)
	names, table := dynamic[elf.DT_STRTAB], dynamic[elf.DT_SYMTAB]
	if table < library { // glibc makes these two addresses absolute, and musl leaves them relative.
		names += library
		table += library
	}
	symbols := map[string]uint64{}
	for i := range uint64(maxEntries) {
		// The table does not state its length. It has ended where a name lies outside the table of names.
		var symbol elf.Sym64
		if !m.decode(table+i*elf.Sym64Size, &symbol) || uint64(symbol.Name) >= dynamic[elf.DT_STRSZ] {
			break
		}
		if name := m.cString(names + uint64(symbol.Name)); symbols[name] == 0 {
			symbols[name] = library + symbol.Value
		}
	}
	return symbols
}

// dynamicSection returns the entries of a library's dynamic section, or nil if it is no 64-bit ELF library.
func (m memory) dynamicSection(library uint64) map[elf.DynTag]uint64 {
	var header elf.Header64
	if !m.decode(library, &header) || elf.Class(header.Ident[elf.EI_CLASS]) != elf.ELFCLASS64 {
		return nil
	}
	var segment elf.Prog64
	for i := range uint64(header.Phnum) {
		m.decode(library+header.Phoff+i*uint64(header.Phentsize), &segment)
		if elf.ProgType(segment.Type) == elf.PT_DYNAMIC {
			break
		}
	}
	const entrySize = 16
	entries := map[elf.DynTag]uint64{}
	for i := range uint64(maxEntries) {
		var entry elf.Dyn64
		if !m.decode(library+segment.Vaddr+i*entrySize, &entry) || entry.Tag == 0 {
			break
		}
		entries[elf.DynTag(entry.Tag)] = entry.Val
	}
	return entries
}

// vmStructs holds what HotSpot publishes about itself, by name:
//
//	"Klass::_name"              the offset of a member
//	"Universe::_collectedHeap"  the address of a static member
//	"JVMFlag"                   the size of a type
//	"markWord::klass_shift"     the value of a constant
//	"UseG1GC"                   the address of a flag's value
type vmStructs struct {
	values map[string]uint64
	// missing lists the names that need was asked for and did not find.
	missing []string
}

// tableEntry returns a member of one entry in one of HotSpot's tables, such as its "Offset".
type tableEntry func(member string) uint64

func readVMStructs(m memory, library uint64) (*vmStructs, error) {
	symbols := m.exports(library)
	if symbols["gHotSpotVMStructs"] == 0 {
		return nil, errNotHotSpot
	}
	// Each table describes itself: exported variables hold its address, its stride and its members' offsets.
	// It ends with an entry that has no name.
	forEach := func(table, nameMember string, add func(name string, entry tableEntry)) {
		prefix := "gHotSpotVM" + table
		start, stride := m.u64(symbols[prefix+"s"]), m.u64(symbols[prefix+"EntryArrayStride"])
		for i := range uint64(maxEntries) {
			entry := func(member string) uint64 {
				return m.u64(start + i*stride + m.u64(symbols[prefix+"Entry"+member+"Offset"]))
			}
			if entry(nameMember) == 0 {
				return
			}
			add(m.cString(entry(nameMember)), entry)
		}
	}
	v := &vmStructs{values: map[string]uint64{}}
	forEach("Struct", "TypeName", func(name string, entry tableEntry) {
		name += "::" + m.cString(entry("FieldName"))
		if uint32(entry("IsStatic")) != 0 {
			v.values[name] = entry("Address")
		} else {
			v.values[name] = entry("Offset")
		}
	})
	forEach("Type", "TypeName", func(name string, entry tableEntry) { v.values[name] = entry("Size") })
	forEach("LongConstant", "Name", func(name string, entry tableEntry) { v.values[name] = entry("Value") })
	forEach("IntConstant", "Name", func(name string, entry tableEntry) {
		v.values[name] = uint64(uint32(entry("Value")))
	})

	flags, flagSize := m.u64(v.need("JVMFlag::flags")), v.need("JVMFlag")
	nameOffset, addressOffset := v.need("JVMFlag::_name"), v.need("JVMFlag::_addr")
	for i := range min(m.u64(v.need("JVMFlag::numFlags")), maxEntries) {
		flag := flags + i*flagSize
		v.values[m.cString(m.u64(flag+nameOffset))] = m.u64(flag + addressOffset)
	}
	return v, nil
}

func (v *vmStructs) has(name string) bool {
	_, ok := v.values[name]
	return ok
}

// need returns the value of the first of the names that this JVM has; the later ones are those of older releases.
// If the JVM has none of them, need notes the first as missing and returns 0.
func (v *vmStructs) need(names ...string) uint64 {
	for _, name := range names {
		if v.has(name) {
			return v.values[name]
		}
		// The names of G1's region types gained their prefix in JDK 23 and 24.
		if older := strings.Replace(name, "G1HeapRegion", "HeapRegion", 1); v.has(older) {
			return v.values[older]
		}
	}
	v.missing = append(v.missing, names[0])
	return 0
}

// bit returns the mask for a constant that is the position of a bit, or 0 in a release that lacks the constant.
func (v *vmStructs) bit(name string) uint64 {
	if !v.has(name) {
		return 0
	}
	return 1 << v.values[name]
}
