package heap

import (
	"math/bits"
	"strings"
)

// class is what is needed of a Klass to step over its objects and name their references.
type class struct {
	at   uint64
	name string
	// helper is an instance's size, or if negative an array's kind, header size and element size.
	helper int32
	// isMirror and isStackChunk mark the classes whose instances differ in size.
	isMirror, isStackChunk bool
	// fields are read on first need.
	fields *fields
}

// fields are the names of a class's references by their offsets, inherited ones too.
type fields struct {
	instance, static map[uint64]string
	// stackSize is the offset of a stack chunk's size.
	stackSize uint64
	// isPartial says that there may be references without a name: in flattened values, or because the table did not parse.
	isPartial bool
}

// class returns nil unless a class is at the address. Any address may be asked for.
func (w *walker) class(at uint64) *class {
	c, ok := w.known[at]
	if !ok {
		c = w.readClass(at)
		w.known[at] = c
	}
	return c
}

func (l *layout) readClass(at uint64) *class {
	// Nothing else may pass for a class, or a value could come out as its name. A class's list of
	// supertypes starts with Object, and has the class itself where it says, unless it is too deep.
	check := l.u32(at + l.check)
	if check != l.checkCache && l.u64(at+check) != at || l.symbol(l.u64(l.u64(at+l.root)+l.name)) != "java/lang/Object" {
		return nil
	}
	name := javaName(l.symbol(l.u64(at + l.name)))
	if name == "" {
		return nil
	}
	return &class{
		at: at, name: name, helper: int32(l.u32(at + l.helper)),
		isMirror: name == "java.lang.Class", isStackChunk: name == "jdk.internal.vm.StackChunk",
	}
}

func (l *layout) symbol(at uint64) string { return string(l.bytes(at+l.text, l.u16(at+l.textLength))) }

var primitives = map[string]string{"Z": "boolean", "B": "byte", "C": "char", "S": "short", "I": "int", "J": "long", "F": "float", "D": "double"}

// javaName turns "[La/B;" into "a.B[]". It drops the address that ends the name of a hidden class, such as a lambda's.
func javaName(internal string) string {
	name := strings.TrimLeft(internal, "[")
	dimensions := len(internal) - len(name)
	if primitive, ok := primitives[name]; ok && dimensions > 0 {
		name = primitive
	} else if dimensions > 0 {
		name = strings.TrimSuffix(strings.TrimPrefix(name, "L"), ";")
	}
	name, _, _ = strings.Cut(name, "+0x")
	return strings.ReplaceAll(name, "/", ".") + strings.Repeat("[]", dimensions)
}

func (w *walker) fieldsOf(c *class) *fields {
	if c.fields != nil {
		return c.fields
	}
	const static, maxDepth = 0x8, 256
	f := &fields{instance: map[uint64]string{}, static: map[uint64]string{}}
	for owner, depth := c, 0; owner != nil && depth < maxDepth; owner, depth = w.class(w.u64(owner.at+w.super)), depth+1 {
		pool := w.u64(owner.at + w.constants)
		poolLength := w.u32(pool + w.poolLength)
		constant := func(index uint64) string { return w.symbol(w.u64(pool + w.pool + 8*index)) }
		for _, d := range w.declaredFields(owner.at) {
			if d.flags&w.injected != 0 {
				continue // the JVM's own, which no application stores to
			}
			if d.flags&w.flat != 0 || d.name == 0 || max(d.name, d.signature) >= poolLength {
				f.isPartial = true
				continue
			}
			switch signature := constant(d.signature); {
			case c.isStackChunk && constant(d.name) == "size":
				f.stackSize = d.offset
			case len(signature) < 2: // a primitive
			case d.access&static == 0:
				f.instance[d.offset] = constant(d.name)
			case owner == c:
				f.static[d.offset] = constant(d.name)
			}
		}
	}
	c.fields = f
	return f
}

// declaration is a field's row in its class. Its name and signature are indexes into the constant pool.
type declaration struct{ name, signature, offset, access, flags uint64 }

// declaredFields returns a row without a name for a table that does not parse.
func (l *layout) declaredFields(klass uint64) (list []declaration) {
	const maxLength = 1 << 20
	array := l.u64(klass + l.fields)
	length := min(l.u32(array), maxLength)
	if !l.hasFieldStream {
		// Rows of six u2, then one u2 for each field that has a generic signature.
		const rowSize, hasGenericSignature = 12, 0x800
		for data := l.bytes(array+l.arrayData, 2*length); len(data) >= rowSize; data = data[rowSize:] {
			u2 := func(i int) uint64 { return uint64(le.Uint16(data[2*i:])) }
			list = append(list, declaration{u2(1), u2(2), (u2(4) | u2(5)<<16) >> l.offsetShift, u2(0), u2(0)})
			if u2(0)&hasGenericSignature != 0 {
				data = data[:max(rowSize, len(data)-2)]
			}
		}
		return list
	}
	s := unsigned5{data: l.bytes(array+l.arrayData, length)}
	for count := s.next() + s.next(); count > 0 && !s.isShort; count-- { // the class's own, and the injected
		d := declaration{s.next(), s.next(), s.next(), s.next(), s.next()}
		for range bits.OnesCount64(d.flags & l.optional) {
			s.next()
		}
		list = append(list, d)
	}
	if s.isShort || len(s.data) > 1 { // a zero may end it
		return []declaration{{}}
	}
	return list
}

// unsigned5 reads HotSpot's numbers of one to five bytes. Each byte is a digit plus one, of base 64, and one under 192 is the last.
type unsigned5 struct {
	data    []byte
	isShort bool
}

func (s *unsigned5) next() (n uint64) {
	for i := 0; len(s.data) > 0 && s.data[0] != 0; i++ {
		digit := s.data[0]
		s.data = s.data[1:]
		if n += uint64(digit-1) << (6 * i); digit < 192 || i == 4 {
			return n
		}
	}
	s.isShort = true
	return 0
}
