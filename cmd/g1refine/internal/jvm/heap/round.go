package heap

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"time"
)

// watch is a block under observation.
type watch struct {
	at uint64
	// weight is how many blocks it stands for.
	weight float64
	// data is the first copy, and then the second.
	data                    []byte
	cardsBefore, cardsAfter []byte
	copied                  time.Time
	seconds                 float64 // between the copies
	// changes has a list for each card that has any.
	changes [][]change
}

// change is a word that has changed to what may be a reference into another region.
type change struct {
	at, value uint64
	// klass and isYoung are the value's, noted before a collection can move it.
	klass   uint64
	isYoung bool
}

// round copies some blocks twice, with no collection between, and blames what differs.
type round struct {
	*walker
	random      *rand.Rand
	batch       *batch
	watches     []*watch
	collections uint64
	regions     map[uint64]region
}

func (r *round) isUndisturbed() bool {
	count, isBetween := r.layout.collections()
	return isBetween && count == r.collections
}

func (r *round) region(address uint64) region {
	index := (address - r.bottom) / r.regionSize
	found, ok := r.regions[index]
	if !ok {
		found = r.readRegion(address)
		r.regions[index] = found
	}
	return found
}

// begin takes the first copies, into buffer.
func (r *round) begin(buffer []byte) {
	r.regions = map[uint64]region{}
	cardMap := r.cardMapAt()
	r.watches = slices.DeleteFunc(r.watches, func(w *watch) bool {
		region := r.region(w.at)
		if !region.isOld || region.top <= w.at {
			return true
		}
		w.data, buffer = buffer[:min(r.blockSize, region.top-w.at)&^7], buffer[r.blockSize:]
		w.cardsBefore, w.copied = make([]byte, r.blockSize/r.cardSize), time.Now()
		return !r.readCards(w.cardsBefore, cardMap, w.at) || !r.fill(w.data, w.at)
	})
}

// compare takes the second copies. If a collection comes, it keeps those that were done by then.
func (r *round) compare() {
	r.regions = map[uint64]region{} // free ones have become young
	after, cardMap := make([]byte, r.blockSize), r.cardMapAt()
	for i, w := range r.watches {
		w.cardsAfter, w.seconds = make([]byte, len(w.cardsBefore)), time.Since(w.copied).Seconds()
		isRead := r.fill(after[:len(w.data)], w.at) && r.readCards(w.cardsAfter, cardMap, w.at)
		var idle, cleaned float64
		for card, from := 0, uint64(0); isRead && from < uint64(len(w.data)); card, from = card+1, from+r.cardSize {
			to := min(from+r.cardSize, uint64(len(w.data)))
			if changes := r.changes(w.at+from, w.data[from:to], after[from:to]); len(changes) > 0 {
				w.changes = append(w.changes, changes)
				copy(w.data[from:to], after[from:to])
			} else if w.cardsBefore[card] == dirtyCard {
				if idle++; w.cardsAfter[card] != dirtyCard {
					cleaned++
				}
			}
		}
		if !isRead || !r.isUndisturbed() {
			r.watches = r.watches[:i]
			return
		}
		r.batch.cleaned += w.weight * cleaned
		r.batch.dirtySeconds += w.weight * idle * w.seconds
	}
}

// changes returns a few of a card's changes, taken at random: each costs a read.
func (r *round) changes(at uint64, before, after []byte) (list []change) {
	const most = 4
	if bytes.Equal(before, after) {
		return nil
	}
	for i := uint64(0); i < uint64(len(after)); i += r.oop.width {
		value := r.oop.decode(after[i:])
		if value != r.oop.decode(before[i:]) && value-r.bottom < r.size && value%r.alignment == 0 &&
			(value-r.bottom)/r.regionSize != (at-r.bottom)/r.regionSize {
			list = append(list, change{at: at + i, value: value})
		}
	}
	r.random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	list = list[:min(most, len(list))]
	for i, c := range list {
		// A region that was free a moment ago has been given to the application, which allocates young objects.
		list[i].klass, list[i].isYoung = r.klassOf(r.bytes(c.value, headerSize)), !r.region(c.value).isOld
	}
	return list
}

// blame shares each changed card among the references that changed in it.
func (r *round) blame() {
	var objects []object
	for _, w := range r.watches {
		if len(w.changes) == 0 {
			continue
		}
		var isParsed bool
		objects, isParsed = r.objects(objects[:0], w.at, w.data)
		for _, changes := range w.changes {
			stores, isDirtied := []store{{}}, w.isDirtied(changes[0].at, r.cardSize)
			if isParsed {
				stores = stores[:0]
				for _, c := range changes {
					i, _ := slices.BinarySearchFunc(objects, c.at, func(o object, at uint64) int { return int(o.end) - int(at+1) })
					if s, ok := r.storeOf(objects[i], c); ok {
						// Compiled code marks the card of an instance's header, whichever its field is in.
						isDirtied = isDirtied || objects[i].class.helper > 0 && w.isDirtied(max(objects[i].at, w.at), r.cardSize)
						stores = append(stores, s)
					}
				}
			}
			r.batch.add(stores, w, isDirtied)
		}
	}
}

func (w *watch) isDirtied(address, cardSize uint64) bool {
	card := (address - w.at) / cardSize
	return w.cardsBefore[card] == cleanCard && w.cardsAfter[card] != cleanCard
}

// storeOf returns false for a change to a primitive, and the zero store for one that does not parse.
func (r *round) storeOf(o object, c change) (store, bool) {
	site, ok := r.siteAt(o, c.at)
	if site.class == "" {
		return store{}, !ok
	}
	if value := r.class(c.klass); value != nil {
		return store{site, value.name, c.isYoung}, true
	}
	return store{}, true
}
