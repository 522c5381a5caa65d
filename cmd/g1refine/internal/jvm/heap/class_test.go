package heap

import (
	"fmt"
	"math"
	"slices"
	"testing"
)

func (j *fakeJVM) newClasses(t *testing.T) *classes { return new(newClasses(j.layout(t))) }

func (j *fakeJVM) fieldsOf(t *testing.T, class string) classFields {
	cs := j.newClasses(t)
	return *cs.fieldsOf(cs.class(j.classes[class]))
}

func TestAClassIsReadFromItsKlass(t *testing.T) {
	j := newFakeJVM(jdk17)
	j.addClass(chunkClass, objectClass, 41)
	cs := j.newClasses(t)
	for _, want := range []class{
		{name: "a.Outer$Node", internalName: nodeClass, layoutHelper: 48},
		{name: "a.Base[]", internalName: arrayClass, layoutHelper: -0x8000_0000 + 0x10_0c_02},
		{name: "java.lang.Class", internalName: "java/lang/Class", layoutHelper: 32, isMirror: true},
		{name: "jdk.internal.vm.StackChunk", internalName: chunkClass, layoutHelper: 41, isStackChunk: true},
	} {
		want.at = j.classes[want.internalName]
		wantEqual(t, want.name, cs.class(want.at), &want)
	}
}

func TestAnArraysLayoutHelperHasAByteForItsHeadersSize(t *testing.T) {
	c := &class{layoutHelper: primitiveArray | 0xf8<<16 | 11<<8 | 3}
	wantEqual(t, "header's size and elements' shift", []uint64{c.arrayHeaderSize(), c.elementShift()}, []uint64{248, 3})
}

func TestOtherMemoryDoesNotPassForAClass(t *testing.T) {
	j := newFakeJVM(jdk17)
	for name, test := range map[string]struct {
		change  func(klass uint64)
		isClass bool
	}{
		"not in its own list of supertypes": {func(k uint64) { j.put(k+klassOwnEntry, j.classes[nodeClass]) }, false},
		"not a subtype of Object":           {func(k uint64) { j.put(k+klassSupers, j.classes[nodeClass]) }, false},
		"without a name":                    {func(k uint64) { j.put(k+klassName, j.symbol("")) }, false},
		"too deep to be in its own list": {
			func(k uint64) { j.put(k+klassSuperCheck, uint32(klassSecondaryCache)) }, true,
		},
	} {
		klass := j.addClass("a/Suspect", objectClass, 16)
		test.change(klass)
		wantEqual(t, name, j.newClasses(t).class(klass) != nil, test.isClass)
	}
}

func TestAClassIsComparedWithTheJVMAgainOnceItHasExpired(t *testing.T) {
	j := newFakeJVM(jdk17)
	cs, at := j.newClasses(t), j.classes[nodeClass]
	first := cs.class(at)
	cs.expire()
	if cs.class(at) != first {
		t.Error("a class that has not changed was read again")
	}

	j.renameNodeClass('b')
	wantEqual(t, "name before it has expired", cs.class(at).name, "a.Outer$Node")
	cs.expire()
	wantEqual(t, "name", cs.class(at).name, "b.Outer$Node")

	j.put(at+klassLayoutHelper, int32(64))
	cs.expire()
	wantEqual(t, "size", cs.class(at).instanceSize(), 64)

	clear(j.at(at)[:klassSize])
	cs.expire()
	wantEqual(t, "an unloaded class", cs.class(at), nil)
}

func TestUnusedClassesAreDroppedWhenThereAreOver16384(t *testing.T) {
	j := newFakeJVM(jdk17)
	for count, want := range map[uint64]int{16384: 16384, 16385: 1} {
		cs := j.newClasses(t)
		for at := range count - 1 {
			cs.kept[at] = &class{}
		}
		cs.class(j.classes[nodeClass])
		cs.class(heapAt) // This is no class, and takes no room.
		cs.expire()
		if len(cs.kept) != want || cs.kept[j.classes[nodeClass]] == nil {
			t.Errorf("%d of %d classes were kept, want %d with the one in use", len(cs.kept), count, want)
		}
	}
}

func TestClassesAreNamedAsInJava(t *testing.T) {
	for internal, want := range map[string]string{
		"a/b/C$D":                "a.b.C$D",
		"[Ljava/lang/Object;":    "java.lang.Object[]",
		"I":                      "I",
		"[LI;":                   "I[]",
		"Lab":                    "Lab",
		"a/B$$Lambda+0x00007f0c": "a.B$$Lambda",
		"[[I":                    "int[][]",
		"[Z":                     "boolean[]",
		"[B":                     "byte[]",
		"[C":                     "char[]",
		"[S":                     "short[]",
		"[J":                     "long[]",
		"[F":                     "float[]",
		"[D":                     "double[]",
	} {
		wantEqual(t, internal, javaName(internal), want)
	}
}

func TestAClassHasItsOwnAndItsInheritedReferenceFields(t *testing.T) {
	inBothReleases(t, func(t *testing.T, j *fakeJVM) {
		j.addClass("a/Child", nodeClass, 400,
			reference("second", 72, static|final),
			reference("first", 64, static),
			reference("far", 392, final),
			number("size", 56),
			fakeField{name: "owner", signature: "Ljava/lang/Thread;", offset: 48},
			fakeField{name: "vmdata", signature: "Ljava/lang/Object;", offset: 80, isInjected: true},
			fakeField{name: "numbers", signature: "[I", offset: 40},
			// These two names are special only in java.lang.ref.Reference.
			reference("referent", 88, 0),
			reference("discovered", 96, 0),
		)
		wantEqual(t, "fields", j.fieldsOf(t, "a/Child"), classFields{
			instance: []field{
				{offset: 16, name: "link", declaredBy: "a.Base"},
				{offset: 24, name: "next", declaredBy: "a.Outer$Node"},
				{offset: 40, name: "numbers", declaredBy: "a.Child"},
				{offset: 48, name: "owner", declaredBy: "a.Child", holdsThread: true},
				{offset: 88, name: "referent", declaredBy: "a.Child"},
				{offset: 96, name: "discovered", declaredBy: "a.Child"},
				{offset: 392, name: "far", declaredBy: "a.Child", isFinal: true},
			},
			static: []field{
				{offset: 64, name: "first", declaredBy: "a.Child"},
				{offset: 72, name: "second", declaredBy: "a.Child", isFinal: true},
			},
		})
	})
}

func TestAClassesFieldsAreReadOnce(t *testing.T) {
	j := newFakeJVM(jdk17)
	cs := j.newClasses(t)
	node := cs.class(j.classes[nodeClass])
	cs.fieldsOf(node)
	j.end()
	wantEqual(t, "fields that are known", len(cs.fieldsOf(node).instance), 2)
}

func TestAReferentIsWeakUnlessItsReferenceIsSoft(t *testing.T) {
	j := newFakeJVM(jdk17)
	j.addClass("java/lang/ref/Reference", objectClass, 40,
		reference("referent", 16, 0), reference("queue", 24, 0), reference("discovered", 32, 0))
	j.addClass("java/lang/ref/WeakReference", "java/lang/ref/Reference", 40)
	j.addClass("java/lang/ref/SoftReference", "java/lang/ref/Reference", 40)
	j.addClass("a/SoftValue", "java/lang/ref/SoftReference", 40)
	for class, isSoft := range map[string]bool{
		"java/lang/ref/WeakReference": false, "java/lang/ref/SoftReference": true, "a/SoftValue": true,
	} {
		got := j.fieldsOf(t, class)
		wantEqual(t, class, got, classFields{isSoftReference: isSoft, instance: []field{
			{offset: 16, name: "referent", declaredBy: "java.lang.ref.Reference", isWeak: !isSoft},
			{offset: 24, name: "queue", declaredBy: "java.lang.ref.Reference"},
		}})
	}
}

// The constant pool has three entries, of which the first is unused.
func TestAFieldThatCannotBeNamedMakesItsClassAndItsSubclassesPartial(t *testing.T) {
	j := newFakeJVM(jdk27)
	klass := j.addClass("a/Odd", objectClass, 32, reference("good", 16, 0))
	j.addClass("a/Heir", "a/Odd", 32)
	good := fieldRow{name: 1, signature: 2, offset: 16}
	for name, row := range map[string]fieldRow{
		"flat":                         {name: 1, signature: 2, offset: 24, flags: 1 << flatBit},
		"no name":                      {name: 0, signature: 2, offset: 24},
		"a name outside the pool":      {name: 3, signature: 2, offset: 24},
		"a signature outside the pool": {name: 1, signature: 3, offset: 24},
	} {
		j.setFieldTable(klass, row, good)
		want := classFields{isPartial: true, instance: []field{{offset: 16, name: "good", declaredBy: "a.Odd"}}}
		wantEqual(t, name, j.fieldsOf(t, "a/Odd"), want)
		wantEqual(t, name+", inherited", j.fieldsOf(t, "a/Heir"), want)
	}
	j.put(klass+klassFields, uint64(0))
	wantEqual(t, "no table", j.fieldsOf(t, "a/Odd"), classFields{isPartial: true})
	wantEqual(t, "no table in the superclass", j.fieldsOf(t, "a/Heir"), classFields{isPartial: true})
}

// A field such as List<Item> items has one more number in its row, which is the index of its generic signature.
func TestAFieldOfAGenericTypeIsNamedLikeAnyOther(t *testing.T) {
	j := newFakeJVM(jdk27)
	klass := j.addClass("a/Cart", objectClass, 24, reference("items", 16, 0))
	stream := slices.Concat(encodeUnsigned5(1, 0), encodeUnsigned5(1, 2, 16, 0, 1<<genericBit, 2))
	j.put(klass+klassFields, j.add(uint32(len(stream)), stream))
	want := classFields{instance: []field{{offset: 16, name: "items", declaredBy: "a.Cart"}}}
	wantEqual(t, "fields", j.fieldsOf(t, "a/Cart"), want)
}

func TestDamagedClassesAreReadWithinBounds(t *testing.T) {
	j := newFakeJVM(jdk17)
	j.addClass("a/Loop", "a/Loop", 24, reference("only", 16, 0))
	wantEqual(t, "fields of its own superclass", len(j.fieldsOf(t, "a/Loop").instance), 256)

	j = newFakeJVM(jdk27)
	j.put(j.u64(j.classes[nodeClass]+klassFields), uint32(math.MaxUint32))
	var longest uint64
	j.onRead = func(read span) { longest = max(longest, read.to-read.from) }
	j.fieldsOf(t, nodeClass)
	wantEqual(t, "bytes read of an endless table", longest, mb)
}

// Each field with a generic signature adds one number after the rows. Six of those are as long as a row.
func TestTheOldTableOfFieldsEndsBeforeItsGenericSignatures(t *testing.T) {
	const generic = 0x800
	j := newFakeJVM(jdk17)
	l := j.layout(t)
	for _, test := range []struct{ fields, generics int }{{1, 0}, {1, 1}, {7, 5}, {6, 6}, {7, 7}, {13, 12}} {
		var numbers []uint16
		var want []fieldRow
		for i := range test.fields {
			access := uint64(final)
			if i < test.generics {
				access |= generic
			}
			// The offset is in the two last numbers, above a tag of two bits: 0x3_0041 >> 2 is 0xc010.
			numbers = append(numbers, uint16(access), 7, 8, 9, 0x41, 3)
			want = append(want, fieldRow{name: 7, signature: 8, offset: 0xc010, access: access, flags: access})
		}
		numbers = append(numbers, make([]uint16, test.generics)...)
		j.put(j.classes[nodeClass]+klassFields, j.add(uint32(len(numbers)), numbers))
		rows, _ := l.readFieldTable(j.classes[nodeClass])
		wantEqual(t, fmt.Sprintf("%+v", test), rows, want)
	}
}

func TestTheStreamOfFieldsMustEndWithItsLastRow(t *testing.T) {
	l := newFakeJVM(jdk27).layout(t)
	const twoOptions, injected = 1<<initializedBit | 1<<genericBit, 1 << injectedBit
	stream := slices.Concat(
		encodeUnsigned5(1, 1), // One field is declared, and one is injected.
		encodeUnsigned5(3, 4, 300, final, twoOptions, 77, 78),
		encodeUnsigned5(5, 6, 24, 0, injected),
	)
	rows := []fieldRow{{3, 4, 300, final, twoOptions}, {5, 6, 24, 0, injected}}
	for name, test := range map[string]struct {
		data []byte
		rows []fieldRow
		ok   bool
	}{
		"whole":             {stream, rows, true},
		"ended by a zero":   {slices.Concat(stream, []byte{0}), rows, true},
		"with more to come": {slices.Concat(stream, []byte{1, 0}), nil, false},
		"cut short":         {stream[:len(stream)-1], nil, false},
		"of no fields":      {encodeUnsigned5(0, 0), nil, true},
		"empty":             {nil, nil, false},
		// A damaged count must not keep the parser busy.
		"of endless fields": {slices.Repeat([]byte{255}, 10), nil, false},
	} {
		got, ok := l.parseFieldStream(test.data)
		wantEqual(t, name, got, test.rows)
		wantEqual(t, name+" parses", ok, test.ok)
	}
}

func TestUnsigned5NumbersHaveOneToFiveBytes(t *testing.T) {
	for _, test := range []struct {
		data []byte
		want uint64
		left unsigned5
	}{
		{[]byte{1, 9}, 0, unsigned5{data: []byte{9}}},
		{[]byte{191, 9}, 190, unsigned5{data: []byte{9}}},
		{[]byte{192, 1, 9}, 191, unsigned5{data: []byte{9}}},
		{[]byte{237, 2, 9}, 236 + 1*64, unsigned5{data: []byte{9}}},
		{[]byte{201, 201, 201, 201, 201, 9}, 200 * (1 + 1<<6 + 1<<12 + 1<<18 + 1<<24), unsigned5{data: []byte{9}}},
		{[]byte{200}, 0, unsigned5{data: []byte{}, isCutShort: true}},
		{[]byte{200, 0, 9}, 0, unsigned5{data: []byte{0, 9}, isCutShort: true}},
	} {
		stream := unsigned5{data: test.data}
		wantEqual(t, fmt.Sprintf("%d", test.data), stream.next(), test.want)
		wantEqual(t, fmt.Sprintf("after %d", test.data), stream, test.left)
	}
}
