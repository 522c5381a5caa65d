package heap

// This file decides which blocks a round watches, and notices large arrays that have just been allocated.

import (
	"bytes"
	"math/rand/v2"
	"slices"
)

// survey is a map of the old generation. It gives each block a chance of being watched that grows with the dirty
// cards that were lately seen there. The chances only affect the margins, not the expected shares, because whatever
// is seen in a block is weighted by the inverse of the block's chance.
type survey struct {
	*walker
	// recentDirtyCards has a moving sum of the dirty cards in each block of the heap.
	recentDirtyCards []float32
	// nextCardsAt is where the next update goes on reading cards, since a large card table takes several updates.
	nextCardsAt uint64
	// blocks has the address of each block that can be watched, and cumulativeScores the running sum of their scores.
	blocks           []uint64
	cumulativeScores []float64
	// largeArrays has the humongous objects at the last update, by address. It is nil before the first.
	largeArrays map[uint64]object
}

func newSurvey(w *walker) *survey {
	return &survey{walker: w, recentDirtyCards: make([]float32, len(w.landmarks))}
}

// update reads the regions and the card table again. It returns the humongous arrays of references that have been
// allocated since the last update. No round can have seen the stores into those, since they were not on the map.
func (s *survey) update() (newArrays []object) {
	regions, arrays := s.regionsWithReferences()
	s.countDirtyCards(regions)
	s.score(regions)

	known := s.largeArrays
	s.largeArrays = map[uint64]object{}
	for _, array := range arrays {
		s.largeArrays[array.at] = array
		if known != nil && known[array.at] != array && s.isReferenceArray(array.class) {
			newArrays = append(newArrays, array)
		}
	}
	return newArrays
}

// regionsWithReferences returns the old regions, and those of the humongous objects that can hold references.
// It also returns those objects.
func (w *walker) regionsWithReferences() (regions []region, humongous []object) {
	var humongousEnd uint64
	for i := range w.regionCount() {
		r := w.readRegion(w.heap.bottom + i*w.heap.regionSize)
		if r.kind == startsHumongous {
			// An object has no class until the JVM has cleared its memory. A later call will find it.
			if o := w.readObject(r.bottom); o.class != nil && w.canHoldReferences(o) {
				humongous = append(humongous, o)
				humongousEnd = o.end
			}
		}
		if r.top > r.bottom && (r.kind == oldRegion || r.kind.isOld() && r.bottom < humongousEnd) {
			regions = append(regions, r)
		}
	}
	return regions, humongous
}

func (w *walker) canHoldReferences(o object) bool {
	return !o.class.isArray() || w.isReferenceArray(o.class) || w.hasUnnamedSlots(o)
}

// blocksOf returns the part of recentDirtyCards that is for a region's objects.
func (s *survey) blocksOf(r region) []float32 {
	return s.recentDirtyCards[s.blockIndex(r.bottom) : s.blockIndex(r.top-1)+1]
}

// countDirtyCards adds the cards that are dirty now to recentDirtyCards.
func (s *survey) countDirtyCards(regions []region) {
	const maxCardsPerUpdate = 1 << 20
	const decay = 0.9
	cards := make([]byte, s.heap.regionSize/s.heap.cardSize)
	cardsPerBlock := int(s.blockSize / s.heap.cardSize)
	cardsAt := s.cardsAt()
	first := max(0, slices.IndexFunc(regions, func(r region) bool { return r.bottom >= s.nextCardsAt }))
	for n := 0; n < len(regions) && n*len(cards) < maxCardsPerUpdate; n++ {
		r := regions[(first+n)%len(regions)]
		s.nextCardsAt = r.top
		if !s.readCards(cards, cardsAt, r.bottom) {
			continue
		}
		blocks := s.blocksOf(r)
		for i := range blocks {
			// Cards that are not clean include those that wait for the next pause, from JDK 26.
			clean := bytes.Count(cards[i*cardsPerBlock:][:cardsPerBlock], []byte{cleanCard})
			blocks[i] = decay*blocks[i] + float32(cardsPerBlock-clean)
		}
	}
}

// score gives each block the sum of three parts: its own dirty cards, the mean of its region, and the mean of the
// heap. So a block whose cards happen to be clean still has a fair chance.
func (s *survey) score(regions []region) {
	s.blocks = s.blocks[:0]
	s.cumulativeScores = s.cumulativeScores[:0]
	var heapSum float64
	for _, r := range regions {
		blocks := s.blocksOf(r)
		var regionSum float64
		for _, dirty := range blocks {
			regionSum += float64(dirty)
		}
		heapSum += regionSum
		for i, dirty := range blocks {
			s.blocks = append(s.blocks, r.bottom+uint64(i)*s.blockSize)
			s.cumulativeScores = append(s.cumulativeScores, float64(dirty)+regionSum/float64(len(blocks)))
		}
	}
	heapMean := (heapSum + 1) / float64(len(s.blocks)) // The 1 keeps scores above 0 where all cards are clean.
	var total float64
	for i, score := range s.cumulativeScores {
		total += score + heapMean
		s.cumulativeScores[i] = total
	}
}

// pickedBlock is a block that a round is to watch.
type pickedBlock struct {
	at uint64
	// weight is the inverse of the chance that the block had, and so the number of blocks that it stands for.
	weight float64
}

// pick draws at most n blocks, by systematic sampling: it lays the scores end to end, and takes the blocks under n
// evenly spaced points. A block whose score is longer than the spacing is always taken, and stands only for itself.
func (s *survey) pick(n int, random *rand.Rand) []pickedBlock {
	if len(s.blocks) == 0 {
		return nil
	}
	total := s.cumulativeScores[len(s.blocks)-1]
	spacing := total / float64(n)
	var picks []pickedBlock
	for point := spacing * random.Float64(); point < total; point += spacing {
		i, _ := slices.BinarySearch(s.cumulativeScores, point)
		if len(picks) > 0 && picks[len(picks)-1].at == s.blocks[i] {
			continue
		}
		score := s.cumulativeScores[i]
		if i > 0 {
			score -= s.cumulativeScores[i-1]
		}
		picks = append(picks, pickedBlock{at: s.blocks[i], weight: max(1, spacing/score)})
	}
	return picks
}
