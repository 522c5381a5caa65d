package split

import "slices"

// idRanges are the unbroken stretches of a JVM's collection ids, in the order read. A whole log has one.
type idRanges []idRange

type idRange struct{ first, last uint64 }

// maxIDRanges bounds memory: the last range takes in all further ids.
const maxIDRanges = 64

// follows allows for a cut inside a collection, and for the id that a concurrent cycle takes between two.
func follows(id, last uint64) bool { return last <= id && id <= last+2 }

func (rs *idRanges) add(id uint64) {
	if n := len(*rs); n == 0 || n < maxIDRanges && !follows(id, (*rs)[n-1].last) {
		*rs = append(*rs, idRange{id, id})
	}
	r := &(*rs)[len(*rs)-1]
	r.first, r.last = min(r.first, id), max(r.last, id)
}

// lack reports whether there are later collections, but not this one. A JVM's first few do not count,
// since a log without the tag gc shows no Full GC.
func (rs idRanges) lack(id uint64) bool {
	hasEarlier := id > maxIDStep || slices.ContainsFunc(rs, func(r idRange) bool { return r.last <= id })
	return hasEarlier && !rs.include(id) && slices.ContainsFunc(rs, func(r idRange) bool { return r.first > id })
}

// leadInto reports whether one of these ends where one of the others begins, and is not among them.
func (rs idRanges) leadInto(others idRanges) bool {
	for _, r := range rs {
		for _, other := range others {
			if follows(other.first, r.last) && !others.include(r.first) {
				return true
			}
		}
	}
	return false
}

// include leaves out the last id of each, which the next piece may share.
func (rs idRanges) include(id uint64) bool {
	return slices.ContainsFunc(rs, func(r idRange) bool { return r.first <= id && id < r.last })
}
