package heap

// The heap is sampled in blocks. They are larger than the least only where there would be too many.
const leastBlockSize, mostBlockSize, maxBlocks = 32 << 10, 16 << 20, 1 << 18

// object is an instance or an array in the heap.
type object struct {
	at, end uint64
	class   *class
}

// walker finds the objects of a block. It steps from one to the next, from a start before the block.
type walker struct {
	*layout
	// known are the classes read so far, by address.
	known     map[uint64]*class
	blockSize uint64
	// landmarks are, for each block, the object that an earlier walk found at its start.
	landmarks []landmark
	// window is a copy of the heap from windowAt on, in buffer or in a block's own copy.
	window, buffer []byte
	windowAt       uint64
	found          []object
}

type landmark struct{ at, klass uint64 }

func newWalker(l *layout) *walker {
	w := &walker{layout: l, known: map[uint64]*class{}, blockSize: leastBlockSize, buffer: make([]byte, leastBlockSize)}
	for l.size/w.blockSize > maxBlocks {
		w.blockSize *= 2
	}
	w.landmarks = make([]landmark, l.size/w.blockSize)
	return w
}

func (w *walker) blockOf(address uint64) uint64 { return (address - w.bottom) / w.blockSize }

// objects returns those that overlap a block, whose copy is data, or none unless they fill it.
// Headers within the block come from the copy, so a collection since then cannot pass off other objects as these.
func (w *walker) objects(block uint64, data []byte) []object {
	w.window, w.found = nil, w.found[:0]
	start, end := w.startBefore(block), block+uint64(len(data))
	for at, next := start, w.blockOf(start+w.blockSize-1); at < end; {
		if at >= block && at+headerSize <= end {
			w.window, w.windowAt = data, block
		}
		o := w.objectAt(at)
		if o.class == nil {
			clear(w.landmarks[w.blockOf(start) : w.blockOf(block)+1])
			return nil
		}
		for ; w.bottom+next*w.blockSize < min(o.end, end); next++ {
			w.landmarks[next] = landmark{at, o.class.at}
		}
		if at = o.end; at > block {
			w.found = append(w.found, o)
		}
	}
	return w.found
}

// startBefore returns a near address, up to a block's, at which an object starts.
func (w *walker) startBefore(block uint64) uint64 {
	isHumongous := w.readRegion(block).continues
	for at := block; at > w.bottom; at -= w.blockSize {
		if (at-w.bottom)%w.regionSize == 0 && !w.readRegion(at).continues {
			return at
		}
		if mark := w.landmarks[w.blockOf(at)]; mark.at != 0 && w.klassOf(w.bytes(mark.at, headerSize)) == mark.klass {
			return mark.at
		}
		if !isHumongous && at < block {
			if start, ok := w.findStart(at, block); ok {
				return start
			}
		}
	}
	return w.bottom
}

// findStart saves walking from the bottom of a large region. It looks just after from for a row of objects that ends before limit.
// Data may look like one header, but hardly like a row of them, each where the last one's size says.
func (w *walker) findStart(from, limit uint64) (start uint64, ok bool) {
	const reach, row = 512, 8
	const ageBits, unlocked = 0x7c, 1 // the first one's mark must have no hash, which any number could pass for
	data := w.bytes(from, reach)
	for i := uint64(0); i < reach; i += w.alignment {
		for at, n := from+i, 0; le.Uint32(data[i:])&^ageBits == unlocked && at != 0 && at < limit; at, n = w.objectAt(at).end, n+1 {
			if n == row {
				return at, true
			}
		}
	}
	return 0, false
}

// objectAt returns an object without a class if none is at the address.
func (w *walker) objectAt(at uint64) object {
	if at < w.windowAt || at+headerSize > w.windowAt+uint64(len(w.window)) {
		w.window, w.windowAt = w.buffer, at
		w.fill(w.window, at)
	}
	header := w.window[at-w.windowAt:]
	c := w.class(w.klassOf(header))
	if c == nil {
		return object{}
	}
	size := uint64(c.helper) &^ 7 // the low bits are flags
	switch {
	case c.helper < 0:
		length := uint64(le.Uint32(header[w.klassOffset+w.klass.width:]))
		size = uint64(c.helper>>16&0xff) + length<<(c.helper&0x3f)
	case c.isMirror:
		size = 8 * w.u32(at+w.ownSize)
	case c.isStackChunk: // a virtual thread's frames, and a bit for each reference that they could hold
		words := w.u32(at + w.fieldsOf(c).stackSize)
		size += 8 * (words + (words*8/w.oop.width+63)/64)
	}
	if size == 0 || size > w.bottom+w.size-at {
		return object{}
	}
	return object{at, at + (size+w.alignment-1)&^(w.alignment-1), c}
}

// site is a field of a class, or with no field a type of array.
type site struct {
	class, field string
	isStatic     bool
}

// siteAt names the reference at an address in an object. It returns no site for a primitive, and false if it cannot tell.
func (w *walker) siteAt(o object, address uint64) (s site, ok bool) {
	c, offset := o.class, address-o.at
	if c.helper < 0 {
		tag := c.helper >> w.tagShift
		if tag == w.referenceTag && offset >= uint64(c.helper>>16&0xff) {
			s.class = c.name
		}
		return s, tag == w.referenceTag || tag == w.primitiveTag
	}
	f := w.fieldsOf(c)
	if name, ok := f.instance[offset]; ok {
		return site{class: c.name, field: name}, true
	}
	if c.isMirror {
		if owner := w.class(w.u64(o.at + w.mirrored)); owner != nil && owner.helper >= 0 {
			if f = w.fieldsOf(owner); f.static[offset] != "" {
				return site{owner.name, f.static[offset], true}, true
			}
		}
	}
	return s, !f.isPartial
}
