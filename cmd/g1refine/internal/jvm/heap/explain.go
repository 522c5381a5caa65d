package heap

// This file turns the two copies of a block into sightings: which cards count, for how much, and for which field.

import (
	"bytes"
	"slices"
)

// evidence says how the field that dirtied a card is known.
type evidence uint8

const (
	// changedReference means that the field was seen to change.
	changedReference evidence = iota
	// inferredField means that no reference was seen to change, and the field was chosen among those on the card.
	inferredField
	// noField means that the card's objects have no field that could have been written.
	noField
	// unparsed means that the card's objects could not be decoded.
	unparsed
)

// sighting is a card that was seen to be written.
type sighting struct {
	evidence evidence
	// slot is where the store went. It is the zero slot with noField and unparsed.
	slot slot
	// cards is the number of cards, in the whole heap and the whole period, that this one stands for.
	cards float64
	// wasPending reports that the card was already waiting for the next pause. The JVM does not count it as dirtied.
	wasPending bool
	// valueAt is the address of what was stored, or 0 if that is unknown. [sampler.withValues] fills in value.
	valueAt uint64
	value   storedValue
}

// storedValue describes the object that a store referred to. Its class is empty if that is unknown.
type storedValue struct {
	class   string
	isYoung bool
}

// change is a slot whose reference differs between the two copies.
type change struct {
	slot               slot
	oldValue, newValue uint64
}

// cardData returns the two copies of the data on one of the block's cards.
func (b *watchedBlock) cardData(card, cardSize uint64) (before, after []byte) {
	from, to := card*cardSize, min((card+1)*cardSize, uint64(len(b.before)))
	return b.before[from:to], b.after[from:to]
}

func (b *watchedBlock) hasChanged(card, cardSize uint64) bool {
	return !bytes.Equal(b.cardData(card, cardSize))
}

func (b *watchedBlock) becameDirty(card uint64) bool { return b.timesDirtied[card] > 0 }

// explainBlock returns the sightings in a block. A card counts in one of four ways:
//
//  1. It was seen to go from clean to dirty. It counts each time, whether or not a changed reference explains it.
//  2. It was clean, and has a new reference into another region. So it was dirtied and then refined between two
//     looks, and counts once.
//  3. It was not clean, and has gained a reference to a new object; see [sampler.youngStoreCards].
//  4. It was not clean, is still not, and has another new reference into another region. Such a card may be written so
//     often that it is never seen clean. It counts as often as G1 cleaned such cards during the period.
func (s *sampler) explainBlock(b *watchedBlock, p period) []sighting {
	changedWords := s.changedWords(b)
	if !s.mayHaveStores(b, changedWords) {
		return nil
	}
	objects := s.objectsIn(b.at, b.before)
	changes := s.changesByCard(b, objects, changedWords)
	once := b.cardsPerSighting(p)

	var sightings []sighting
	for card := range uint64(len(b.cardsBefore)) {
		stores := s.crossRegion(changes[card])
		switch {
		case b.becameDirty(card):
			cards := once * float64(b.timesDirtied[card])
			sightings = append(sightings, s.explainDirtied(b, card, objects, changes[card], cards))
		case len(stores) == 0:
		case b.cardsBefore[card] == cleanCard:
			sightings = append(sightings, s.sightingOfOne(stores, once))
		default:
			if seen := s.explainRewritten(b, card, stores, p); seen.cards > 0 {
				sightings = append(sightings, seen)
			}
		}
	}
	return sightings
}

// cardsPerSighting returns the number of cards that one which is written during a block's gap stands for.
func (b *watchedBlock) cardsPerSighting(p period) float64 {
	return b.weight * float64(p.length) / float64(b.gap)
}

// explainRewritten covers a card that was not clean, and has had some stores. The sighting may count for no cards.
func (s *sampler) explainRewritten(b *watchedBlock, card uint64, stores []change, p period) sighting {
	if youngStores, cards := s.youngStoreCards(b, card, stores); cards > 0 {
		seen := s.sightingOfOne(youngStores, cards*b.cardsPerSighting(p))
		seen.wasPending = true
		return seen
	}
	switch before, after := b.cardsBefore[card], b.cardsAfter[card]; {
	case before == dirtyCard && after == dirtyCard:
		return s.sightingOfOne(stores, b.weight*(p.pauses+s.refinement.perSecond()*p.length.Seconds()))
	case before == after: // From JDK 26, refinement leaves alone a card that waits for the next pause.
		seen := s.sightingOfOne(stores, b.weight*p.pauses)
		seen.wasPending = true
		return seen
	}
	return sighting{}
}

// changedWords returns the offsets of the reference-sized words that differ between a block's copies.
func (s *sampler) changedWords(b *watchedBlock) (offsets []uint64) {
	format, cardSize := s.object.reference, s.heap.cardSize
	for card := range uint64(len(b.cardsBefore)) {
		if !b.hasChanged(card, cardSize) {
			continue
		}
		before, after := b.cardData(card, cardSize)
		for i := uint64(0); i < uint64(len(after)); i += format.width {
			if format.decode(before[i:]) != format.decode(after[i:]) {
				offsets = append(offsets, card*cardSize+i)
			}
		}
	}
	return offsets
}

// mayHaveStores reports whether a block is worth parsing. In most blocks only numbers change, if anything.
func (s *sampler) mayHaveStores(b *watchedBlock, changedWords []uint64) bool {
	for card := range uint64(len(b.cardsBefore)) {
		if b.becameDirty(card) {
			return true
		}
	}
	return slices.ContainsFunc(changedWords, func(offset uint64) bool {
		return s.isCrossRegion(b.at+offset, s.object.reference.decode(b.after[offset:]))
	})
}

// changesByCard keeps the changed words that are references, and lists each under the card that its store marked.
func (s *sampler) changesByCard(b *watchedBlock, objects []object, changedWords []uint64) map[uint64][]change {
	changes := map[uint64][]change{}
	for _, offset := range changedWords {
		holder, ok := objectAround(objects, b.at+offset)
		if !ok {
			continue
		}
		if written, ok := s.slotAt(holder, b.at+offset); ok {
			card := s.markedCard(b, written)
			changes[card] = append(changes[card], change{
				slot:     written,
				oldValue: s.object.reference.decode(b.before[offset:]),
				newValue: s.object.reference.decode(b.after[offset:]),
			})
		}
	}
	return changes
}

// markedCard returns the card that a store into a slot marked. That is usually the slot's own card, but for a field,
// compiled code may mark the card of the object's header.
func (s *sampler) markedCard(b *watchedBlock, written slot) uint64 {
	own := (written.at - b.at) / s.heap.cardSize
	if written.holder.class.isArray() || written.holder.at < b.at || b.becameDirty(own) {
		return own
	}
	header := (written.holder.at - b.at) / s.heap.cardSize
	if b.becameDirty(header) || b.cardsAfter[own] == cleanCard && b.cardsAfter[header] != cleanCard {
		return header
	}
	return own
}

// crossRegion returns the changes that the write barrier does not ignore.
func (s *sampler) crossRegion(changes []change) []change {
	return slices.DeleteFunc(slices.Clone(changes), func(c change) bool {
		return !s.isCrossRegion(c.slot.at, c.newValue)
	})
}

// sightingOfOne puts a card down to one of its changes, chosen at random.
func (s *sampler) sightingOfOne(changes []change, cards float64) sighting {
	chosen := changes[s.random.IntN(len(changes))]
	return sighting{evidence: changedReference, slot: chosen.slot, valueAt: chosen.newValue, cards: cards}
}

// youngStoreCards returns the stores that added a reference to a new object to a card that was not clean, and how
// many cards they count for.
//
// The JVM does not count such a store, but it has the same cost as one that dirties a card. Each pause scans the cards
// that point to young objects, and marks them again until those objects die or are promoted. Where a field keeps
// getting new objects, nearly all its cards are therefore marked at all times, and hardly any is seen to become dirty.
//
// The first new object on a card since the last pause counts as one card, the second as half, the third as a third,
// and so on. A card stays marked until the last of its objects is gone, and that series is how the longest of several
// random lifetimes grows.
func (s *sampler) youngStoreCards(b *watchedBlock, card uint64, stores []change) (young []change, cards float64) {
	for _, store := range stores {
		if s.isInEden(store.newValue) && !s.isInEden(store.oldValue) {
			young = append(young, store)
		}
	}
	if len(young) == 0 {
		return nil, 0
	}
	before, _ := b.cardData(card, s.heap.cardSize)
	earlier := 0
	for word := range slices.Chunk(before, int(s.object.reference.width)) {
		if s.isInEden(s.object.reference.decode(word)) {
			earlier++
		}
	}
	for i := range young {
		cards += 1 / float64(earlier+i+1)
	}
	return young, cards
}

func (s *sampler) isInEden(address uint64) bool { return s.kindOfRegion(address) == edenRegion }

// kindOfRegion returns the kind of the region that a reference points into. A region that is in use keeps its kind
// until a pause, so the answers are kept in regionKinds until then.
func (s *sampler) kindOfRegion(address uint64) regionKind {
	if !s.couldBeObject(address) {
		return freeRegion
	}
	index := s.regionIndex(address)
	if s.regionKinds[index] == freeRegion {
		s.regionKinds[index] = s.readRegion(address).kind
	}
	return s.regionKinds[index]
}

// explainDirtied explains a card that was seen to become dirty, by the best evidence that there is.
func (s *sampler) explainDirtied(
	b *watchedBlock, card uint64, objects []object, changes []change, cards float64,
) sighting {
	if stores := s.crossRegion(changes); len(stores) > 0 {
		return s.sightingOfOne(stores, cards)
	}
	// A reference that is now null, or points into its own region, may have pointed elsewhere in between.
	// Also, an array copy dirties every card that it writes, whatever the values are.
	if len(changes) > 0 {
		return s.sightingOfOne(changes, cards)
	}
	from := b.at + card*s.heap.cardSize
	candidates, isComplete := s.writableSlots(objects, from, from+s.heap.cardSize)
	switch {
	case !isComplete:
		return sighting{evidence: unparsed, cards: cards}
	case len(candidates) == 0:
		return sighting{evidence: noField, cards: cards}
	}
	likeliest := s.inference.likeliest(candidates)
	chosen := likeliest[s.random.IntN(len(likeliest))]
	return sighting{evidence: inferredField, slot: chosen, cards: cards}
}

// writableSlots returns the slots that a store could have marked the card from one address to another for: the
// elements of arrays, and the fields that are not final. There is one slot for each site, chosen at random.
// isComplete is false if the card may have further slots that could not be decoded.
func (s *sampler) writableSlots(objects []object, from, to uint64) (slots []slot, isComplete bool) {
	seen := map[site]int{}
	add := func(candidate slot) {
		seen[candidate.site]++
		i := slices.IndexFunc(slots, func(other slot) bool { return other.site == candidate.site })
		if i < 0 {
			slots = append(slots, candidate)
		} else if s.random.IntN(seen[candidate.site]) == 0 {
			slots[i] = candidate
		}
	}
	for _, o := range objects {
		switch {
		case o.end <= from || o.at >= to:
		case s.hasUnnamedSlots(o):
			return nil, false
		case o.class.isArray():
			firstElement := max(from, o.at+o.class.arrayHeaderSize())
			if element, ok := s.slotAt(o, firstElement); ok && firstElement < min(o.end, to) {
				add(element)
			}
		default:
			for _, candidate := range s.fieldSlots(o) {
				// A store may mark the card of the header, so every field counts where the object starts on the card.
				isOnCard := o.at >= from || from <= candidate.at && candidate.at < to
				if isOnCard && !candidate.field.isFinal {
					add(candidate)
				}
			}
		}
	}
	return slots, len(objects) > 0
}

// inference chooses the field for a card that became dirty with no lasting change. It counts, for each site, the
// number of such cards that the site was on. The field that is written is on all of its cards, while the objects
// that happen to lie beside it vary.
type inference map[site]float64

// likeliest returns those of a card's writable slots that fit the evidence so far equally well.
func (cardsWith inference) likeliest(candidates []slot) []slot {
	const nearlyAsOften = 0.9
	if len(cardsWith) > maxSites {
		clear(cardsWith)
	}
	var most float64
	for _, candidate := range candidates {
		cardsWith[candidate.site]++
		most = max(most, cardsWith[candidate.site])
	}
	candidates = slices.DeleteFunc(candidates, func(c slot) bool { return cardsWith[c.site] < nearlyAsOften*most })
	// A field of type Thread typically says who holds a lock, and is cleared again within microseconds.
	if slices.ContainsFunc(candidates, func(c slot) bool { return c.field.holdsThread }) {
		return slices.DeleteFunc(candidates, func(c slot) bool { return !c.field.holdsThread })
	}
	return candidates
}

// explainNewArray returns sightings for a humongous array that was allocated since the last survey, as by toArray.
// Its cards were clean then. So each that is not clean now, or that holds a reference into another region, has been
// dirtied. An evenly spaced sample of the cards is read.
func (s *sampler) explainNewArray(array object) []sighting {
	const sampleSize = batchCount
	format, cardSize := s.object.reference, s.heap.cardSize
	cardsPerSample := float64(array.end-array.at) / float64(cardSize) / sampleSize
	phase, cardsAt := s.random.Float64(), s.cardsAt()
	var sightings []sighting
	for i := range sampleSize {
		cardStart := array.at + uint64((float64(i)+phase)*cardsPerSample)*cardSize
		from := max(cardStart, array.at+array.class.arrayHeaderSize())
		data := s.bytes(from, min(cardStart+cardSize, array.end)-from)
		seen := sighting{evidence: inferredField, cards: cardsPerSample}
		seen.slot, _ = s.slotAt(array, from)
		for ; uint64(len(data)) >= format.width && seen.valueAt == 0; data = data[format.width:] {
			if value := format.decode(data); s.isCrossRegion(from, value) {
				seen.valueAt = value
			}
		}
		card := []byte{cleanCard}
		if s.readCards(card, cardsAt, from) && (card[0] != cleanCard || seen.valueAt != 0) {
			sightings = append(sightings, seen)
		}
	}
	return sightings
}

// withValues fills in the class and the generation of each stored value. collection is the JVM's count of collections
// when the values were read. If that count has changed, the values may have moved, and they stay unknown.
func (s *sampler) withValues(sightings []sighting, collection uint64) []sighting {
	described := slices.Clone(sightings)
	for i := range described {
		seen := &described[i]
		if !s.couldBeObject(seen.valueAt) {
			continue
		}
		if c := s.class(s.klassOf(seen.valueAt)); c != nil {
			seen.value = storedValue{class: c.name, isYoung: s.kindOfRegion(seen.valueAt).isYoung()}
		}
	}
	if s.hasCollectedSince(collection) {
		return sightings
	}
	return described
}
