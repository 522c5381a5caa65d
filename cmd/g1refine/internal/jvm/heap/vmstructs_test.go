package heap

import (
	"debug/elf"
	"slices"
	"strings"
	"testing"
)

func TestNumbersAreReadInTheirOwnWidths(t *testing.T) {
	m := memory{strings.NewReader("\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09")}
	got := []uint64{m.u16(1), m.u32(1), m.u64(1)}
	wantEqual(t, "numbers", got, []uint64{0x0201, 0x04030201, 0x0807060504030201})
}

func TestWhatCannotBeReadComesBackAsZeros(t *testing.T) {
	m := memory{strings.NewReader("abcd")}
	for at, want := range map[uint64]string{1: "bcd", 2: "cd\x00", 9: "\x00\x00\x00"} {
		data := []byte("xyz")
		if isWhole := m.fill(data, at); string(data) != want || isWhole != (at == 1) {
			t.Errorf("at %d: %q and %v, want %q", at, data, isWhole, want)
		}
	}
}

func TestANameEndsAtAZeroOrAfter128Bytes(t *testing.T) {
	m := memory{strings.NewReader("one\x00" + strings.Repeat("x", 200))}
	wantEqual(t, "names", []string{m.cString(0), m.cString(4)}, []string{"one", strings.Repeat("x", 128)})
}

func TestALibrarysSymbolsAreReadFromMemory(t *testing.T) {
	for libc, base := range map[string]uint64{"glibc": 0, "musl": libraryAt} {
		j := newFakeJVM(jdk17)
		const names = "\x00one\x00two\x00"
		symbols := []elf.Sym64{
			{Name: 1, Value: 100},
			{Name: 5, Value: 200},
			{Name: 1, Value: 300},    // Of two symbols with one name, the first counts.
			{Name: 9, Value: 400},    // This name is just outside the table, so the symbols have ended.
			{Name: 2, Value: 0xdead}, // This is other data.
		}
		j.writeLibrary(symbolTable(j.add(symbols)-base, j.add([]byte(names))-base, uint64(len(names))))
		want := map[string]uint64{"one": libraryAt + 100, "two": libraryAt + 200}
		wantEqual(t, libc, memory{j}.exports(libraryAt), want)
	}
}

func TestTheSymbolsEndWhereMemoryDoes(t *testing.T) {
	j := newFakeJVM(jdk17)
	table := j.add([]elf.Sym64{{Name: 0, Value: 100}, {Name: 2, Value: 200}, {Name: 4, Value: 300}})
	j.writeLibrary(symbolTable(table, j.add([]byte("a\x00b\x00c\x00")), 6))
	j.unreadable = table + elf.Sym64Size
	wantEqual(t, "symbols", memory{j}.exports(libraryAt), map[string]uint64{"a": libraryAt + 100})
}

func TestTheDynamicSectionIsReadToItsEndMarker(t *testing.T) {
	j := newFakeJVM(jdk17)
	entries := []elf.Dyn64{{Tag: int64(elf.DT_NEEDED), Val: 7}, {Tag: int64(elf.DT_STRSZ), Val: 9}}
	j.writeLibrary(append(entries, elf.Dyn64{}, elf.Dyn64{Tag: int64(elf.DT_SYMTAB), Val: 11}))
	want := map[elf.DynTag]uint64{elf.DT_NEEDED: 7, elf.DT_STRSZ: 9}
	wantEqual(t, "entries", memory{j}.dynamicSection(libraryAt), want)
}

func TestEveryKindOfTableIsRead(t *testing.T) {
	j := newFakeJVM(jdk17)
	j.tables = fakeTables{
		members:       map[string]uint64{"JVMFlag::_name": 8, "JVMFlag::_addr": 16, "Klass::_first": 0},
		statics:       map[string]uint64{"Universe::_heap": 0x7000},
		types:         map[string]uint64{"JVMFlag": 24, "Klass": 200},
		intConstants:  map[string]int64{"small": 5, "negative": -2},
		longConstants: map[string]int64{"large": 1 << 40},
		flags:         map[string]uint32{"Early": 11, "Late": 12},
	}
	j.publish()
	m := memory{j}
	v, err := readVMStructs(m, libraryAt)
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "flags", []uint64{m.u32(v.values["Early"]), m.u32(v.values["Late"])}, []uint64{11, 12})
	delete(v.values, "Early")
	delete(v.values, "Late")
	wantEqual(t, "tables", v, &vmStructs{values: map[string]uint64{
		"JVMFlag::_name": 8, "JVMFlag::_addr": 16, "Klass::_first": 0, "Universe::_heap": 0x7000,
		"JVMFlag": 24, "Klass": 200, "small": 5, "negative": 0xffff_fffe, "large": 1 << 40,
		"JVMFlag::flags":    j.tables.statics["JVMFlag::flags"],
		"JVMFlag::numFlags": j.tables.statics["JVMFlag::numFlags"],
	}})
}

// The entries of types and of flags both have their name in the second of three words, so one table serves for both.
func TestATableIsReadForAtMost16384Entries(t *testing.T) {
	for _, table := range []string{"types", "flags"} {
		j := newFakeJVM(jdk17)
		entries := slices.Repeat([]uint64{0, j.cString("JVMFlag"), 24}, 16383)
		entries = append(entries, 0, j.cString("last"), 1, 0, j.cString("beyond"), 1)
		variables := j.writeTables()
		if table == "types" {
			variables["Types"] = j.add(entries)
		} else {
			j.put(j.tables.statics["JVMFlag::flags"], j.add(entries))
			j.put(j.tables.statics["JVMFlag::numFlags"], uint64(16385))
		}
		j.writeLibrary(j.exportsOf(variables))
		if v, err := readVMStructs(memory{j}, libraryAt); err != nil || !v.has("last") || v.has("beyond") {
			t.Errorf("the table of %s does not end after the entry last: %v", table, err)
		}
	}
}

func TestTheNewestOfANamesFormsIsTaken(t *testing.T) {
	v := &vmStructs{values: map[string]uint64{
		"new": 1, "old": 2, "zero": 0, "HeapRegion::_top": 3, "G1HeapRegion::_end": 4, "HeapRegion::_end": 5,
	}}
	got := []uint64{
		v.need("new", "old"), v.need("newer", "old"), v.need("zero", "old"),
		v.need("G1HeapRegion::_top", "old"), v.need("G1HeapRegion::_end"), v.need("gone", "long gone"), v.need("lost"),
	}
	wantEqual(t, "values", got, []uint64{1, 2, 0, 3, 4, 0, 0})
	wantEqual(t, "missing names", v.missing, []string{"gone", "lost"})
}

func TestABitThatAReleaseLacksHasNoMask(t *testing.T) {
	v := &vmStructs{values: map[string]uint64{"first": 0, "fourth": 3}}
	wantEqual(t, "masks", []uint64{v.bit("first"), v.bit("fourth"), v.bit("absent")}, []uint64{1, 8, 0})
	wantEqual(t, "missing names", v.missing, nil)
}
