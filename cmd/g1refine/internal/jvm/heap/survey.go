package heap

import (
	"bytes"
	"math/rand/v2"
	"slices"
)

// survey says where to look: it gives each block of the old generation a chance that follows its dirty cards.
type survey struct {
	// heat is each block's count of dirty cards, smoothed over the surveys so far.
	heat []float32
	// blocks are the old ones' addresses, and reach the running sum of their scores.
	blocks []uint64
	reach  []float64
}

// update reads the card table. A block's score is its own heat, plus its region's mean, plus the heap's, since
// refinement may just have cleaned its cards. So no block is without a chance.
func (s *survey) update(w *walker) {
	const memory = 0.9
	if s.heat == nil {
		s.heat = make([]float32, len(w.landmarks))
	}
	s.blocks, s.reach = s.blocks[:0], s.reach[:0]
	cards, cardMap, perBlock := make([]byte, w.regionSize/w.cardSize), w.cardMapAt(), w.blockSize/w.cardSize
	var total float64
	for at := w.bottom; at < w.bottom+w.size; at += w.regionSize {
		r := w.readRegion(at)
		if !r.isOld || r.top <= at || r.top > at+w.regionSize || !w.readCards(cards, cardMap, at) {
			continue
		}
		heat := s.heat[w.blockOf(at) : w.blockOf(r.top-1)+1]
		var sum float64
		for i := range uint64(len(heat)) {
			heat[i] = memory*heat[i] + float32(bytes.Count(cards[i*perBlock:][:perBlock], []byte{dirtyCard}))
			sum += float64(heat[i])
		}
		for i, h := range heat {
			total += float64(h) + sum/float64(len(heat))
			s.blocks, s.reach = append(s.blocks, at+uint64(i)*w.blockSize), append(s.reach, total)
		}
	}
	for i := range s.reach {
		s.reach[i] += (total/2 + 1) * float64(i+1) / float64(len(s.reach))
	}
}

// pick draws at most n blocks, evenly spaced by score, in random order. Each weighs the inverse of its chance.
func (s *survey) pick(n int, random *rand.Rand) (picks []*watch) {
	if len(s.blocks) == 0 {
		return nil
	}
	total := s.reach[len(s.reach)-1]
	step, last := total/float64(n), -1
	for point := step * random.Float64(); point < total; point += step {
		i, _ := slices.BinarySearch(s.reach, point)
		if i == last {
			continue
		}
		score := s.reach[i]
		if last = i; i > 0 {
			score -= s.reach[i-1]
		}
		picks = append(picks, &watch{at: s.blocks[i], weight: max(1, step/score)})
	}
	random.Shuffle(len(picks), func(i, j int) { picks[i], picks[j] = picks[j], picks[i] })
	return picks
}
