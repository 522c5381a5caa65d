package heap

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"io"
	"strings"
)

// memory is a JVM's address space. What cannot be read is zero, which no check takes for a pointer or a size.
type memory struct{ io.ReaderAt }

var le = binary.LittleEndian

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

// text reads one of the JVM's own C strings.
func (m memory) text(at uint64) string {
	text, _, _ := bytes.Cut(m.bytes(at, 128), []byte{0})
	return string(text)
}

// maxEntries ends a table whose end is damaged. The longest has about 2,000.
const maxEntries = 1 << 14

// exports returns the addresses of a library's symbols. They come from memory, since the file
// may be in another mount namespace, or have been replaced by an upgrade.
func (m memory) exports(library uint64) map[string]uint64 {
	decode := func(at uint64, v any) bool {
		return binary.Read(io.NewSectionReader(m, int64(at), 64), le, v) == nil
	}
	var header elf.Header64
	if !decode(library, &header) || elf.Class(header.Ident[elf.EI_CLASS]) != elf.ELFCLASS64 {
		return nil
	}
	var segment elf.Prog64
	for i := uint64(0); i < uint64(header.Phnum) && elf.ProgType(segment.Type) != elf.PT_DYNAMIC; i++ {
		decode(library+header.Phoff+i*uint64(header.Phentsize), &segment)
	}
	dynamic := map[elf.DynTag]uint64{}
	var entry elf.Dyn64
	for i := uint64(0); i < maxEntries && decode(library+segment.Vaddr+i*16, &entry) && entry.Tag != 0; i++ {
		dynamic[elf.DynTag(entry.Tag)] = entry.Val
	}
	names, table := dynamic[elf.DT_STRTAB], dynamic[elf.DT_SYMTAB]
	if table < library { // glibc relocates these, and musl does not
		names, table = names+library, table+library
	}
	symbols := map[string]uint64{}
	var symbol elf.Sym64
	for i := uint64(0); i < maxEntries && decode(table+i*elf.Sym64Size, &symbol) && uint64(symbol.Name) < dynamic[elf.DT_STRSZ]; i++ {
		if name := m.text(names + uint64(symbol.Name)); symbols[name] == 0 {
			symbols[name] = library + symbol.Value
		}
	}
	return symbols
}

// tables are what HotSpot publishes for debuggers, by name: a member's offset or a static one's address
// ("Klass::_name"), a type's size ("JVMFlag"), a constant, and a flag's address ("UseG1GC").
type tables struct {
	values map[string]uint64
	// missing are the names that were needed, and are not there.
	missing []string
}

var errNotHotSpot = errors.New("its libjvm.so is not that of a 64-bit HotSpot JVM, so it has no G1 heap that can be read")

func readTables(m memory, library uint64) (*tables, error) {
	symbols := m.exports(library)
	if symbols["gHotSpotVMStructs"] == 0 {
		return nil, errNotHotSpot
	}
	t := &tables{values: map[string]uint64{}}
	each := func(kind, key string, add func(name string, member func(string) uint64)) {
		prefix := "gHotSpotVM" + kind
		at, stride := m.u64(symbols[prefix+"s"]), m.u64(symbols[prefix+"EntryArrayStride"])
		member := func(name string) uint64 { return m.u64(at + m.u64(symbols[prefix+"Entry"+name+"Offset"])) }
		for i := 0; i < maxEntries && member(key) != 0; i, at = i+1, at+stride {
			add(m.text(member(key)), member)
		}
	}
	each("Struct", "TypeName", func(name string, member func(string) uint64) {
		name += "::" + m.text(member("FieldName"))
		if t.values[name] = member("Offset"); uint32(member("IsStatic")) != 0 {
			t.values[name] = member("Address")
		}
	})
	each("Type", "TypeName", func(name string, member func(string) uint64) { t.values[name] = member("Size") })
	each("IntConstant", "Name", func(name string, member func(string) uint64) { t.values[name] = uint64(uint32(member("Value"))) })
	each("LongConstant", "Name", func(name string, member func(string) uint64) { t.values[name] = member("Value") })

	flags, size := m.u64(t.need("JVMFlag::flags")), t.need("JVMFlag")
	name, address := t.need("JVMFlag::_name"), t.need("JVMFlag::_addr")
	for i := range min(m.u64(t.need("JVMFlag::numFlags")), maxEntries) {
		t.values[m.text(m.u64(flags+i*size+name))] = m.u64(flags + i*size + address)
	}
	return t, nil
}

func (t *tables) has(name string) bool {
	_, ok := t.values[name]
	return ok
}

// need returns the value of a name, or of one that it has in older releases.
func (t *tables) need(names ...string) uint64 {
	for _, name := range names {
		for _, name := range []string{name, strings.Replace(name, "G1HeapRegion", "HeapRegion", 1)} {
			if t.has(name) {
				return t.values[name]
			}
		}
	}
	t.missing = append(t.missing, names[0])
	return 0
}

// bit returns the mask for a constant that is a bit's position, or 0 in a release without it.
func (t *tables) bit(name string) uint64 {
	if !t.has(name) {
		return 0
	}
	return 1 << t.values[name]
}
