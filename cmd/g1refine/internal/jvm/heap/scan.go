package heap

// This file scans the heap for the addresses of a search's targets, and adds the links that it finds.

import (
	"context"
	"slices"
)

// scanNear scans the memory around an object. If the object is a node of a tree or a list that points back at its
// holder, that is scanned too.
func (s *search) scanNear(ctx context.Context, n *node) {
	r := s.readRegion(n.at)
	if r.kind != startsHumongous {
		s.scan(ctx, max(r.bottom+nearBytes, n.at)-nearBytes, min(r.top, n.at+nearBytes))
	}
	if n.class.isArray() {
		return
	}
	for _, field := range s.fieldSlots(n.object) {
		if !slices.Contains(backPointers, field.field.name) {
			continue
		}
		if holder := s.readReference(field.at); s.couldBeObject(holder) {
			s.scan(ctx, holder, holder+n.end-n.at)
		}
	}
}

// circleOn moves the circular scan on, as far as it goes between two reviews.
func (s *search) circleOn(ctx context.Context) {
	const maxRegionsPerReview = 256
	limit := s.bytesCircled + bytesPerReview
	for n := uint64(0); n < min(maxRegionsPerReview, s.regionCount()) && s.bytesCircled < limit; n++ {
		r := s.readRegion(s.heap.bottom + s.regionsVisited%s.regionCount()*s.heap.regionSize)
		if r.kind != continuesHumongous {
			s.skipUntil = 0
		}
		if r.kind == startsHumongous {
			if o := s.readObject(r.bottom); o.class != nil && !s.canHoldReferences(o) {
				s.skipUntil = o.end
			}
		}
		if r.bottom >= s.skipUntil && (r.kind != edenRegion || s.includesEden) {
			s.scan(ctx, r.bottom, r.top)
			if ctx.Err() != nil {
				return
			}
			s.bytesCircled += r.top - r.bottom
		}
		s.regionsVisited++
	}
}

// circledShare returns how much the circular scan has read for these samples, as a share of the old generation's size.
// That is approximate, since the scan also reads young regions, and it stays at 1 once the scan has gone around.
func (s *search) circledShare() float64 {
	if s.bytesCircled == 0 {
		return 0
	}
	return min(1, float64(s.bytesCircled)/float64(s.oldBytes))
}

// scan looks for the targets' addresses in a range of the heap.
func (s *search) scan(ctx context.Context, from, to uint64) {
	format := s.object.reference
	for at := from; at < to && ctx.Err() == nil; at += uint64(len(s.chunk)) {
		data := s.chunk[:min(uint64(len(s.chunk)), to-at)]
		s.fill(data, at)
		for offset := s.targets.find(data, 0, format.width); offset < len(data); {
			s.examine(at+uint64(offset), format.decode(data[offset:]))
			offset = s.targets.find(data, offset+int(format.width), format.width)
		}
	}
}

// examine looks at a word that may hold a target's address, and adds a link if it is a reference to the target.
func (s *search) examine(at, value uint64) {
	n := s.nodes[value]
	if n == nil || n.lastReview != s.reviews || n.isFull() {
		return
	}
	if slices.ContainsFunc(n.holders, func(l link) bool { return l.slot.at == at }) {
		return
	}
	n.hits++
	found, ok := s.slotInHeap(at)
	if !ok || found.holder.at == n.at || found.field.isWeak {
		return
	}
	n.isReferenced = true
	fromSameField := 0
	for _, l := range n.holders {
		if l.slot.site == found.site {
			fromSameField++
		}
	}
	role := s.containers.roleOf(found)
	if fromSameField >= maxLinksPerField || role == insideContainer && leadsAway(found, n) {
		return
	}
	limit := maxNodes
	if isChainLink(found, n) {
		limit = maxNodes * 3 / 4 // Long lists must leave room for the other paths.
	}
	if len(s.nodes) < limit || s.nodes[found.holder.at] != nil {
		n.holders = append(n.holders, link{slot: found, value: value, holder: s.nodeFor(found.holder), role: role})
	}
}

// slotInHeap returns the slot at an address, and reports whether there is one.
func (s *search) slotInHeap(at uint64) (slot, bool) {
	block := s.blockStart(s.blockIndex(at))
	data := s.blockBuffer[:at+s.object.reference.width-block]
	s.fill(data, block)
	holder, ok := objectAround(s.objectsIn(block, data), at)
	if !ok {
		return slot{}, false
	}
	return s.slotAt(holder, at)
}

// nodeFor returns the node of an object, which it adds if there is none.
func (s *search) nodeFor(o object) *node {
	n := s.nodes[o.at]
	if n != nil && n.end == o.end && n.class.at == o.class.at {
		return n
	}
	n = &node{object: o}
	s.nodes[o.at] = n
	if o.class.name == threadLocalEntry {
		s.linkToThreadLocal(n)
	}
	return n
}

// linkToThreadLocal links an entry of a thread's map to its key. An entry is a weak reference to that ThreadLocal.
func (s *search) linkToThreadLocal(entry *node) {
	for _, key := range s.fieldSlots(entry.object) {
		value := s.readReference(key.at)
		if key.field.name != "referent" || !s.couldBeObject(value) {
			continue
		}
		if threadLocal := s.readObject(value); threadLocal.class != nil && threadLocal.class.name != threadLocalEntry {
			toKey := link{slot: key, value: value, holder: s.nodeFor(threadLocal), role: threadLocalKey}
			entry.holders = append(entry.holders, toKey)
		}
	}
}

// addressFilter is a set of stored references that may also claim some that were never added. It has one bit for each
// value of a hash. Nearly every word of the heap is ruled out by one look at it, and it is small
// enough to stay in a CPU's cache.
type addressFilter struct {
	bits [filterWords]uint64
}

const filterWords = 1 << 15

func (f *addressFilter) clear() { clear(f.bits[:]) }

// filterKey returns the number of a stored reference's bit: the upper 21 bits of a Fibonacci hash.
func filterKey(stored uint64) uint32 { return uint32(stored) * 0x9e3779b1 >> 11 }

func (f *addressFilter) add(stored uint64) {
	key := filterKey(stored)
	f.bits[key/64] |= 1 << (key % 64)
}

func (f *addressFilter) mayHave(stored uint64) bool {
	key := filterKey(stored)
	return f.bits[key/64]&(1<<(key%64)) != 0
}

// find returns the offset of the first word of data, from an offset on, that may be in the set. It returns len(data)
// if there is none. width is the size of a word.
func (f *addressFilter) find(data []byte, offset int, width uint64) int {
	rest := data[offset:]
	if width == 8 {
		for len(rest) >= 8 && !f.mayHave(le.Uint64(rest)) {
			rest = rest[8:]
		}
		return len(data) - len(rest)
	}
	// Taking four words at a time lets the CPU overlap their look-ups.
	for len(rest) >= 16 && !f.mayHave(uint64(le.Uint32(rest))) && !f.mayHave(uint64(le.Uint32(rest[4:]))) &&
		!f.mayHave(uint64(le.Uint32(rest[8:]))) && !f.mayHave(uint64(le.Uint32(rest[12:]))) {
		rest = rest[16:]
	}
	for len(rest) >= 4 && !f.mayHave(uint64(le.Uint32(rest))) {
		rest = rest[4:]
	}
	return len(data) - len(rest)
}
