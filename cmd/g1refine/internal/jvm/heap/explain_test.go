package heap

import (
	"math"
	"slices"
	"testing"
	"time"
)

// One element of the array is written. Its block stands for 10, and its gap of 2 ms for a period of 8 ms, in which
// there were 3 pauses and refinement cleaned each dirty card 125 × 0.008 = 1 time. So a card that counts once stands
// for 10 × 8/2 = 40.
func TestWhatACardCountsFor(t *testing.T) {
	for name, test := range map[string]struct {
		before, after, timesDirtied byte
		oldValue, newValue          uint64
		cards                       float64
		evidence                    evidence
		wasPending                  bool
	}{
		"dirtied":                  {cleanCard, dirtyCard, 1, 0, nodesAt, 40, changedReference, false},
		"dirtied twice":            {cleanCard, dirtyCard, 2, 0, nodesAt, 80, changedReference, false},
		"dirtied, and now null":    {cleanCard, dirtyCard, 1, nodesAt, 0, 40, changedReference, false},
		"dirtied with no change":   {cleanCard, dirtyCard, 1, nodesAt, nodesAt, 40, inferredField, false},
		"dirtied and refined":      {cleanCard, cleanCard, 0, 0, nodesAt, 40, changedReference, false},
		"set to null":              {cleanCard, cleanCard, 0, nodesAt, 0, 0, 0, false},
		"set within its region":    {cleanCard, cleanCard, 0, 0, arrayAt, 0, 0, false},
		"marked by refinement":     {cleanCard, waiting, 0, 0, 0, 0, 0, false},
		"always dirty":             {dirtyCard, dirtyCard, 0, 0, nodesAt, 10 * (3 + 1), changedReference, false},
		"always waiting":           {waiting, waiting, 0, edenAt, edenAt + 16, 10 * 3, changedReference, true},
		"given a new object":       {dirtyCard, dirtyCard, 0, survivorAt, edenAt, 40, changedReference, true},
		"written and then cleaned": {dirtyCard, cleanCard, 0, 0, nodesAt, 0, 0, false},
	} {
		j := newFakeJVM(jdk17).populate()
		s := newSampler(j.layout(t), j, 1)
		s.refinement = cleaningRate{cleaned: 125, seconds: 1}
		block := &watchedBlock{
			pickedBlock:  pickedBlock{at: arrayAt, weight: 10},
			gap:          2 * time.Millisecond,
			cardsBefore:  []byte{test.before},
			cardsAfter:   []byte{test.after},
			timesDirtied: []byte{test.timesDirtied},
		}
		j.write(j.element(arrayAt, 5), test.oldValue)
		block.before = s.bytes(arrayAt, cardSize)
		j.write(j.element(arrayAt, 5), test.newValue)
		block.after = s.bytes(arrayAt, cardSize)

		var got sighting
		if sightings := s.explainBlock(block, period{length: 8 * time.Millisecond, pauses: 3}); len(sightings) > 0 {
			got = sightings[0]
		}
		if math.Abs(got.cards-test.cards) > 1e-9 || got.evidence != test.evidence || got.wasPending != test.wasPending {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

// The card is dirty for 5 ms of every 10, and is clean at both ends of the gap.
func TestCardsAreLookedAtWithinAGap(t *testing.T) {
	j := newFakeJVM(jdk17).populate()
	j.application = func(ms int) {
		if j.cleanCards(); ms%10 >= 3 && ms%10 < 8 {
			j.mark(arrayAt)
		}
	}
	s := newSampler(j.layout(t), j, 1)
	s.gap = 20 * time.Millisecond
	s.refinement = cleaningRate{cleaned: 50, seconds: 1}
	blocks := s.copyBlocks([]pickedBlock{{at: arrayAt, weight: 1}})
	if !s.followCards(blocks, 0) || !slices.Equal(blocks[0].timesDirtied[:2], []byte{2, 0}) || blocks[0].gap != s.gap {
		t.Errorf("dirtied %v times in %v", blocks[0].timesDirtied[:2], blocks[0].gap)
	}
}
