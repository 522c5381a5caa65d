package heap

// This file reads HotSpot's records of classes: their names, their objects' sizes and their reference fields.

import (
	"cmp"
	"maps"
	"math/bits"
	"slices"
	"strings"
)

// class is what is needed of a Klass to step over its objects and to name their references.
type class struct {
	// at is the address of the Klass.
	at uint64
	// name is as Java writes it, and internalName as the JVM does.
	name, internalName string
	// layoutHelper is HotSpot's summary of an object's size. If it is positive, it is an instance's size in bytes,
	// with flags in the lowest three bits. For an array it is negative, and its bytes are, from the highest: a tag,
	// the header's size, the elements' type, and the logarithm of an element's size.
	layoutHelper int32
	// isMirror and isStackChunk mark the two classes whose instances differ in size.
	isMirror, isStackChunk bool
	// fields is nil until [classes.fieldsOf] has read them.
	fields *classFields
}

func (c *class) isArray() bool           { return c.layoutHelper < 0 }
func (c *class) instanceSize() uint64    { return uint64(c.layoutHelper) &^ 7 }
func (c *class) arrayHeaderSize() uint64 { return uint64(c.layoutHelper >> 16 & 0xff) }
func (c *class) elementShift() uint64    { return uint64(c.layoutHelper & 0x3f) }

func (l *layout) isReferenceArray(c *class) bool {
	return c.isArray() && c.layoutHelper>>l.klass.arrayTagShift == l.klass.referenceArrayTag
}

// classFields are the reference fields of a class, each list in the order of their offsets.
type classFields struct {
	// instance includes the inherited fields. The offsets of static fields count from the start of the class's mirror.
	instance, static []field
	// isSoftReference reports that the class is SoftReference or extends it.
	isSoftReference bool
	// stackSizeOffset is where a stack chunk has its size.
	stackSizeOffset uint64
	// isPartial reports that there may be further references: in flattened values, or in a table that did not parse.
	isPartial bool
}

// field is a field that holds a reference.
type field struct {
	offset uint64
	name   string
	// declaredBy is the name of the class that declares the field, which may be a superclass of the object's.
	declaredBy  string
	isFinal     bool
	holdsThread bool
	// isWeak reports that the field does not keep its object alive. A soft reference does, while memory lasts.
	isWeak bool
}

// classes reads classes, and keeps them by their addresses.
//
// When the JVM unloads a class, it often puts the next class at the same address. So a kept class is compared with the
// JVM's memory again, the first time that it is used after each call of expire.
type classes struct {
	*layout
	kept map[uint64]*class
	// current has the answers since the last call of expire. It has nil for an address that holds no class.
	current map[uint64]*class
}

func newClasses(l *layout) classes {
	return classes{layout: l, kept: map[uint64]*class{}, current: map[uint64]*class{}}
}

// expire says that classes may have been unloaded since they were last used.
func (cs *classes) expire() {
	const maxKept = 1 << 14
	if len(cs.kept) > maxKept {
		maps.DeleteFunc(cs.kept, func(at uint64, _ *class) bool { return cs.current[at] == nil })
	}
	clear(cs.current)
}

// class returns the class whose Klass is at an address, or nil if there is none. Any address may be asked for.
func (cs *classes) class(at uint64) *class {
	c, isCurrent := cs.current[at]
	if isCurrent {
		return c
	}
	c = cs.kept[at]
	if c == nil || !cs.isStillLoaded(c) {
		c = cs.readClass(at)
	}
	cs.current[at] = c
	if c != nil {
		cs.kept[at] = c
	}
	return c
}

// isStillLoaded compares the name's text and not its address, because the JVM reuses the memory of names too.
func (l *layout) isStillLoaded(c *class) bool {
	return int32(l.u32(c.at+l.klass.layoutHelper)) == c.layoutHelper && l.nameOfKlass(c.at) == c.internalName
}

func (l *layout) readClass(at uint64) *class {
	if !l.isKlass(at) {
		return nil
	}
	internalName := l.nameOfKlass(at)
	name := javaName(internalName)
	if name == "" {
		return nil
	}
	return &class{
		at:           at,
		name:         name,
		internalName: internalName,
		layoutHelper: int32(l.u32(at + l.klass.layoutHelper)),
		isMirror:     name == "java.lang.Class",
		isStackChunk: name == "jdk.internal.vm.StackChunk",
	}
}

// isKlass reports whether a Klass is at an address. The test is strict, because if other memory passed for a class,
// the application's data could come out as that class's name.
//
// A Klass has a list of its supertypes, which starts with Object. It also has the offset of its own entry in that
// list. If the class is too deep in the hierarchy to be listed, that offset is the one of the secondary cache.
func (l *layout) isKlass(at uint64) bool {
	ownEntry := l.u32(at + l.klass.superCheckOffset)
	if ownEntry != l.klass.secondaryCache && l.u64(at+ownEntry) != at {
		return false
	}
	return l.nameOfKlass(l.u64(at+l.klass.primarySupers)) == "java/lang/Object"
}

func (l *layout) nameOfKlass(at uint64) string { return l.symbol(l.u64(at + l.klass.name)) }

// symbol returns the text of the Symbol at an address.
func (l *layout) symbol(at uint64) string {
	return string(l.bytes(at+l.klass.symbolText, l.u16(at+l.klass.symbolLength)))
}

var primitiveTypes = map[string]string{
	"Z": "boolean", "B": "byte", "C": "char", "S": "short", "I": "int", "J": "long", "F": "float", "D": "double",
}

// javaName turns "[La/B;" into "a.B[]". It drops the address that ends the name of a hidden class, such as a lambda's.
func javaName(internal string) string {
	name := strings.TrimLeft(internal, "[")
	dimensions := len(internal) - len(name)
	if dimensions > 0 {
		name = cmp.Or(primitiveTypes[name], strings.TrimSuffix(strings.TrimPrefix(name, "L"), ";"))
	}
	name, _, _ = strings.Cut(name, "+0x")
	return strings.ReplaceAll(name, "/", ".") + strings.Repeat("[]", dimensions)
}

// fieldsOf returns the reference fields of a class that is no array.
func (cs *classes) fieldsOf(c *class) *classFields {
	if c.fields != nil {
		return c.fields
	}
	c.fields = &classFields{}
	const maxDepth = 256 // Damaged memory could make a class its own superclass.
	declarer := c
	for depth := 0; declarer != nil && depth < maxDepth; depth++ {
		if declarer.name == "java.lang.ref.SoftReference" {
			c.fields.isSoftReference = true
		}
		cs.addFields(c, declarer)
		declarer = cs.class(cs.u64(declarer.at + cs.klass.super))
	}
	byOffset := func(a, b field) int { return cmp.Compare(a.offset, b.offset) }
	slices.SortFunc(c.fields.instance, byOffset)
	slices.SortFunc(c.fields.static, byOffset)
	return c.fields
}

// addFields adds to c the fields that declarer declares, which is c itself or a superclass.
func (l *layout) addFields(c, declarer *class) {
	const accessStatic, accessFinal = 0x8, 0x10
	pool := l.u64(declarer.at + l.klass.constantPool)
	poolLength := l.u32(pool + l.klass.poolLength)
	constant := func(index uint64) string { return l.symbol(l.u64(pool + l.klass.poolEntries + 8*index)) }
	rows, isWhole := l.readFieldTable(declarer.at)
	if !isWhole {
		c.fields.isPartial = true
	}
	for _, row := range rows {
		if row.flags&l.field.injectedMask != 0 {
			continue // The JVM has added this field for itself.
		}
		if row.flags&l.field.flatMask != 0 || row.name == 0 || max(row.name, row.signature) >= poolLength {
			c.fields.isPartial = true
			continue
		}
		signature := constant(row.signature)
		if isPrimitive := len(signature) < 2; isPrimitive {
			if c.isStackChunk && constant(row.name) == "size" {
				c.fields.stackSizeOffset = row.offset
			}
			continue
		}
		f := field{
			offset:      row.offset,
			name:        constant(row.name),
			declaredBy:  declarer.name,
			isFinal:     row.access&accessFinal != 0,
			holdsThread: signature == "Ljava/lang/Thread;",
		}
		isOfReference := f.declaredBy == "java.lang.ref.Reference"
		f.isWeak = isOfReference && f.name == "referent" && !c.fields.isSoftReference
		switch {
		case isOfReference && f.name == "discovered":
			// Only the GC links objects through this field, and it does so while the application runs.
		case row.access&accessStatic == 0:
			c.fields.instance = append(c.fields.instance, f)
		case declarer == c:
			c.fields.static = append(c.fields.static, f)
		}
	}
}

// fieldRow is a row in a class's table of fields. Its name and signature are indexes into the constant pool.
type fieldRow struct{ name, signature, offset, access, flags uint64 }

// readFieldTable returns the fields that a Klass declares, and reports whether its table could be parsed.
func (l *layout) readFieldTable(klass uint64) (rows []fieldRow, ok bool) {
	const maxLength = 1 << 20
	array := l.u64(klass + l.klass.fieldTable)
	length := min(l.u32(array), maxLength)
	if l.field.isStream {
		return l.parseFieldStream(l.bytes(array+l.klass.arrayData, length))
	}
	return l.parseFieldArray(l.bytes(array+l.klass.arrayData, 2*length)), true
}

// parseFieldArray parses the table of JDK 20 and earlier. Each row has six 16-bit numbers: the access flags, the name,
// the signature, the initial value and the two halves of the offset. After the rows comes one more number for each
// field that has a generic signature.
func (l *layout) parseFieldArray(data []byte) (rows []fieldRow) {
	const rowSize, hasGenericSignature = 12, 0x800
	for at, end := 0, len(data); at+rowSize <= end; at += rowSize {
		number := func(i int) uint64 { return uint64(le.Uint16(data[at+2*i:])) }
		rows = append(rows, fieldRow{
			access:    number(0),
			flags:     number(0),
			name:      number(1),
			signature: number(2),
			offset:    (number(4) | number(5)<<16) >> l.field.offsetShift,
		})
		if number(0)&hasGenericSignature != 0 {
			end -= 2
		}
	}
	return rows
}

// parseFieldStream parses the table of JDK 21 and later, which fieldInfo.hpp describes.
func (l *layout) parseFieldStream(data []byte) (rows []fieldRow, ok bool) {
	stream := unsigned5{data: data}
	declared := stream.next()
	injected := stream.next()
	for range declared + injected {
		var row fieldRow
		for _, number := range []*uint64{&row.name, &row.signature, &row.offset, &row.access, &row.flags} {
			*number = stream.next()
		}
		for range bits.OnesCount64(row.flags & l.field.optionalMask) {
			stream.next()
		}
		if stream.isCutShort {
			return nil, false
		}
		rows = append(rows, row)
	}
	if stream.isCutShort || len(stream.data) > 1 { // One zero may follow the last row.
		return nil, false
	}
	return rows, true
}

// unsigned5 reads numbers in HotSpot's UNSIGNED5 coding. A number has one to five bytes, the least significant first.
// Each byte is a digit of base 64 plus one, and a byte under 192 is the last.
type unsigned5 struct {
	data []byte
	// isCutShort reports that the data ended within a number.
	isCutShort bool
}

func (s *unsigned5) next() uint64 {
	var n uint64
	for i := 0; len(s.data) > 0 && s.data[0] != 0; i++ {
		digit := s.data[0]
		s.data = s.data[1:]
		n += uint64(digit-1) << (6 * i)
		if digit < 192 || i == 4 {
			return n
		}
	}
	s.isCutShort = true
	return 0
}
