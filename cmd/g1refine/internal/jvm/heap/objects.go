package heap

// This file finds the objects in a part of the heap, and names the references in them.

import (
	"cmp"
	"slices"
	"sort"
)

// The heap is read in blocks. A block is larger than minBlockSize only where there would be more than maxBlocks.
const (
	minBlockSize = 32 << 10
	maxBlockSize = 16 << 20
	maxBlocks    = 1 << 18
)

// object is an instance or an array that takes the addresses from at up to end.
type object struct {
	at, end uint64
	class   *class
}

// walker finds the objects of a block. Nothing in the heap marks where an object starts, so the walker takes a known
// start before the block, and steps from each object to the next by its size. It is for one goroutine.
type walker struct {
	classes
	blockSize uint64
	// landmarks has, for each block, the object that an earlier walk found at the block's first byte.
	landmarks []landmark
	// window is a copy of the heap from windowAt on, from which headers are read. It is buffer, or a caller's copy.
	window, buffer []byte
	windowAt       uint64
	found          []object
}

// landmark is the address of an object, with that of its Klass, which shows whether the object is still there.
type landmark struct{ at, klass uint64 }

func newWalker(l *layout) *walker {
	w := &walker{classes: newClasses(l), blockSize: minBlockSize, buffer: make([]byte, minBlockSize)}
	for l.heap.size/w.blockSize > maxBlocks {
		w.blockSize *= 2
	}
	w.landmarks = make([]landmark, l.heap.size/w.blockSize)
	return w
}

func (w *walker) blockIndex(address uint64) uint64 { return (address - w.heap.bottom) / w.blockSize }
func (w *walker) blockStart(index uint64) uint64   { return w.heap.bottom + index*w.blockSize }

// objectsIn returns the objects that overlap a block, in order, or nil if the block does not parse to its end. The
// list is valid until the next call. data is a copy of the block. The headers within the block are taken from it, so
// that a collection since the copy cannot put other objects in their place.
func (w *walker) objectsIn(block uint64, data []byte) []object {
	w.window = nil
	w.found = w.found[:0]
	start, end := w.startBefore(block), block+uint64(len(data))
	nextLandmark := w.blockIndex(start + w.blockSize - 1)
	for at := start; at < end; {
		if at >= block {
			w.window, w.windowAt = data, block
		}
		o := w.objectAt(at)
		if o.class == nil {
			clear(w.landmarks[w.blockIndex(start) : w.blockIndex(block)+1])
			return nil
		}
		for ; w.blockStart(nextLandmark) < min(o.end, end); nextLandmark++ {
			w.landmarks[nextLandmark] = landmark{at, o.class.at}
		}
		if o.end > block {
			w.found = append(w.found, o)
		}
		at = o.end
	}
	return w.found
}

// objectAround returns the one of the objects that holds an address, and reports whether there is one.
func objectAround(objects []object, address uint64) (object, bool) {
	i := sort.Search(len(objects), func(i int) bool { return objects[i].end > address })
	if i == len(objects) || objects[i].at > address {
		return object{}, false
	}
	return objects[i], true
}

// startBefore returns an address at or before a block at which an object starts, as near as it can find one.
func (w *walker) startBefore(block uint64) uint64 {
	r := w.readRegion(block)
	for r.kind == continuesHumongous && r.bottom > w.heap.bottom {
		r = w.readRegion(r.bottom - 1)
	}
	if r.kind == startsHumongous {
		return r.bottom
	}
	for at := block; at > r.bottom; at -= w.blockSize {
		if known := w.landmarks[w.blockIndex(at)]; known.at >= r.bottom && w.klassOf(known.at) == known.klass {
			return known.at
		}
		if at == block {
			continue
		}
		if start, ok := w.guessStart(at, block); ok {
			return start
		}
	}
	return r.bottom
}

// guessStart looks for the start of an object between from and limit, which saves a walk from the bottom of a large
// region. Data can look like one header, but hardly like a run of headers, each where the size of the last one says.
func (w *walker) guessStart(from, limit uint64) (start uint64, ok bool) {
	const bytesToTry, runLength = 512, 8
	// The first mark word must be that of an unlocked object with no hash, since any number could pass for a hash.
	const ageBits, unlocked = 0x7c, 1
	data := w.bytes(from, bytesToTry)
	for offset := uint64(0); offset < bytesToTry; offset += w.object.alignment {
		if le.Uint32(data[offset:])&^ageBits != unlocked {
			continue
		}
		at := from + offset
		for n := 0; at != 0 && at < limit; n++ {
			if n == runLength {
				return at, true
			}
			at = w.objectAt(at).end
		}
	}
	return 0, false
}

// objectAt returns the object whose header is at an address, or the zero object if there is no valid header.
func (w *walker) objectAt(at uint64) object {
	if at < w.windowAt || at+headerSize > w.windowAt+uint64(len(w.window)) {
		w.window, w.windowAt = w.buffer, at
		w.fill(w.window, at)
	}
	return w.objectWithHeader(at, w.window[at-w.windowAt:])
}

// readObject is like objectAt, but reads the header afresh and nothing after it.
func (w *walker) readObject(at uint64) object { return w.objectWithHeader(at, w.bytes(at, headerSize)) }

func (w *walker) objectWithHeader(at uint64, header []byte) object {
	c := w.class(w.klassIn(header))
	if c == nil {
		return object{}
	}
	size := c.instanceSize()
	switch {
	case c.isArray():
		length := uint64(le.Uint32(header[w.object.klassOffset+w.object.klass.width:]))
		size = c.arrayHeaderSize() + length<<c.elementShift()
	case c.isMirror:
		size = 8 * w.u32(at+w.object.mirrorSizeOffset)
	case c.isStackChunk:
		// A virtual thread's frames follow the fields, and then a bit for each reference that the frames could hold.
		stackWords := w.u32(at + w.fieldsOf(c).stackSizeOffset)
		bitmapWords := (stackWords*8/w.object.reference.width + 63) / 64
		size += 8 * (stackWords + bitmapWords)
	}
	if size == 0 || size > w.heap.bottom+w.heap.size-at {
		return object{}
	}
	alignment := w.object.alignment
	return object{at: at, end: at + (size+alignment-1)&^(alignment-1), class: c}
}

// site is what a row of the result names: a field of a class or, with no field, a type of array.
type site struct {
	class, field string
	isStatic     bool
}

func (s site) String() string {
	if s.field == "" {
		return s.class
	}
	return s.class + "." + s.field
}

// slot is a place in one object that holds a reference: a field, or an element of an array.
type slot struct {
	at     uint64
	holder object
	site   site
	// field is the zero field for an element of an array.
	field field
}

// slotAt returns the slot at an address within an object. It reports false if no reference is known to be there.
func (w *walker) slotAt(o object, at uint64) (slot, bool) {
	offset := at - o.at
	if o.class.isArray() {
		isElement := w.isReferenceArray(o.class) && offset >= o.class.arrayHeaderSize()
		return slot{at: at, holder: o, site: site{class: o.class.name}}, isElement
	}
	if f, ok := fieldAt(w.fieldsOf(o.class).instance, offset); ok {
		return instanceSlot(o, f), true
	}
	if mirrored := w.mirroredClass(o); mirrored != nil {
		if f, ok := fieldAt(w.fieldsOf(mirrored).static, offset); ok {
			return staticSlot(o, mirrored, f), true
		}
	}
	return slot{}, false
}

// fieldSlots returns all the slots of an object that is no array. Those of a mirror include its class's static fields.
func (w *walker) fieldSlots(o object) []slot {
	var slots []slot
	for _, f := range w.fieldsOf(o.class).instance {
		slots = append(slots, instanceSlot(o, f))
	}
	if mirrored := w.mirroredClass(o); mirrored != nil {
		for _, f := range w.fieldsOf(mirrored).static {
			slots = append(slots, staticSlot(o, mirrored, f))
		}
	}
	return slots
}

// hasUnnamedSlots reports whether an object may hold references that slotAt does not know.
func (w *walker) hasUnnamedSlots(o object) bool {
	if !o.class.isArray() {
		return w.fieldsOf(o.class).isPartial
	}
	tag := o.class.layoutHelper >> w.klass.arrayTagShift
	return tag != w.klass.referenceArrayTag && tag != w.klass.primitiveArrayTag
}

// mirroredClass returns the class whose static fields an object holds, or nil if it holds none.
func (w *walker) mirroredClass(o object) *class {
	if !o.class.isMirror {
		return nil
	}
	c := w.class(w.u64(o.at + w.object.mirrorKlassOffset))
	if c == nil || c.isArray() {
		return nil
	}
	return c
}

func fieldAt(fields []field, offset uint64) (field, bool) {
	i, ok := slices.BinarySearchFunc(fields, offset, func(f field, offset uint64) int {
		return cmp.Compare(f.offset, offset)
	})
	if !ok {
		return field{}, false
	}
	return fields[i], true
}

func instanceSlot(o object, f field) slot {
	return slot{at: o.at + f.offset, holder: o, field: f, site: site{class: o.class.name, field: f.name}}
}

func staticSlot(mirror object, c *class, f field) slot {
	name := site{class: c.name, field: f.name, isStatic: true}
	return slot{at: mirror.at + f.offset, holder: mirror, field: f, site: name}
}
