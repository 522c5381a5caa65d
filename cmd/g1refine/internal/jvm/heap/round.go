package heap

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"sort"
	"time"
)

// watch is a block under observation.
type watch struct {
	at uint64
	// weight is how many blocks it stands for.
	weight      float64
	data, cards []byte
	copied      time.Time
	// The rest is from the second copy. Of the idle cards, which were dirty and did not change, some were cleaned.
	changed                []*sighting
	idle, cleaned, seconds float64
}

// sighting is a card that has changed.
type sighting struct {
	at      uint64
	data    []byte
	changes []change
	stores  []store
	// isDirtied says that the card table had it clean, and then not.
	isDirtied       bool
	weight, seconds float64
	batch           *batch
	// quiet is for how long it has since been seen not to change.
	quiet, age time.Duration
}

// change is a word that has changed to what may be a reference into another region.
type change struct {
	at, value uint64
	// klass and isYoung are the value's, noted before a collection can move it.
	klass   uint64
	isYoung bool
}

// sampler does rounds: it copies some blocks twice, with no collection between, and blames what differs.
type sampler struct {
	*walker
	tally
	random *rand.Rand
	now    func() time.Time
	buffer []byte
	rounds int
	// collection is the count at the round's start, and looked the time.
	collection uint64
	looked     time.Time
	// undecided are the cards that were written while dirty.
	undecided []*sighting
}

func newSampler(l *layout, seed uint64) *sampler {
	w := newWalker(l)
	return &sampler{walker: w, random: rand.New(rand.NewPCG(seed, 0)), now: time.Now, buffer: make([]byte, max(8<<20, w.blockSize))}
}

// round watches blocks while wait lasts. It must start between collections, of which there have been count.
func (s *sampler) round(watches []*watch, count uint64, wait func()) {
	const classLife = 64 // a class may be unloaded, and another take its place
	if s.rounds++; s.rounds%classLife == 0 {
		clear(s.known)
	}
	now := s.now()
	s.followUp(now.Sub(s.looked), count != s.collection)
	s.collection, s.looked = count, now
	watches = s.copy(watches)
	wait()
	after, cardMap := make([]byte, s.blockSize), s.cardMapAt()
	spoiled := slices.IndexFunc(watches, func(w *watch) bool { return !s.compare(w, after[:len(w.data)], cardMap) })
	var idle, cleaned, seconds float64
	for i, w := range watches {
		if i == spoiled {
			break
		}
		s.blame(w)
		idle, cleaned, seconds = idle+w.weight*w.idle, cleaned+w.weight*w.cleaned, seconds+w.seconds/float64(len(watches))
	}
	// Each round weighs the same, however many cards are dirty: refinement comes when they are many.
	if s.seconds += seconds; idle > 0 {
		s.batch().cleanings += cleaned / idle
		s.batch().seconds += seconds
	}
}

func (s *sampler) batch() *batch { return &s.batches[s.rounds%len(s.batches)] }

func (s *sampler) copy(watches []*watch) []*watch {
	buffer, cardMap := s.buffer, s.cardMapAt()
	return slices.DeleteFunc(watches, func(w *watch) bool {
		region := s.readRegion(w.at)
		if !region.isOld || region.top <= w.at || len(buffer) == 0 {
			return true
		}
		w.data, buffer = buffer[:min(s.blockSize, region.top-w.at)&^7], buffer[s.blockSize:]
		w.cards, w.copied = make([]byte, s.blockSize/s.cardSize), s.now()
		return !s.readCards(w.cards, cardMap, w.at) || !s.fill(w.data, w.at)
	})
}

// compare takes a block's second copy. It returns false if a collection has come, which changes references too.
func (s *sampler) compare(w *watch, after []byte, cardMap uint64) bool {
	w.seconds = s.now().Sub(w.copied).Seconds()
	cards := make([]byte, len(w.cards))
	if !s.fill(after, w.at) || !s.readCards(cards, cardMap, w.at) {
		return false
	}
	for from := uint64(0); from < uint64(len(after)); from += s.cardSize {
		card, to := from/s.cardSize, min(from+s.cardSize, uint64(len(after)))
		if changes := s.changes(w.at+from, w.data[from:to], after[from:to]); len(changes) > 0 {
			w.changed = append(w.changed, &sighting{
				at: w.at + from, data: bytes.Clone(after[from:to]), changes: s.lookAtSome(changes),
				isDirtied: w.cards[card] == cleanCard && cards[card] != cleanCard, weight: w.weight, seconds: w.seconds, batch: s.batch(),
			})
		} else if w.cards[card] == dirtyCard {
			if w.idle++; cards[card] != dirtyCard {
				w.cleaned++
			}
		}
	}
	count, isBetween := s.collections()
	return isBetween && count == s.collection
}

func (l *layout) changes(at uint64, before, after []byte) (list []change) {
	if bytes.Equal(before, after) {
		return nil
	}
	for i := uint64(0); i < uint64(len(after)); i += l.oop.width {
		value := l.oop.decode(after[i:])
		if value != l.oop.decode(before[i:]) && value-l.bottom < l.size && value%l.alignment == 0 && value^at >= l.regionSize {
			list = append(list, change{at: at + i, value: value})
		}
	}
	return list
}

// lookAtSome notes the values of a few of a card's changes, since each costs reads.
func (s *sampler) lookAtSome(list []change) []change {
	const most = 4
	s.random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	list = slices.Clone(list[:min(most, len(list))])
	for i, c := range list {
		list[i].klass, list[i].isYoung = s.klassOf(s.bytes(c.value, headerSize)), !s.readRegion(c.value).isOld
	}
	return list
}

// blame finds the references that changed in each of a block's cards.
func (s *sampler) blame(w *watch) {
	if len(w.changed) == 0 {
		return
	}
	objects := s.objects(w.at, w.data)
	for _, card := range w.changed {
		for _, c := range card.changes {
			i := sort.Search(len(objects), func(i int) bool { return objects[i].end > c.at })
			if i == len(objects) {
				card.stores = append(card.stores, store{})
			} else if site, ok := s.siteAt(objects[i], c.at); site.class != "" && s.class(c.klass) != nil {
				card.stores = append(card.stores, store{site, s.class(c.klass).name, c.isYoung})
			} else if site.class != "" || !ok {
				card.stores = append(card.stores, store{})
			}
		}
		if card.isDirtied {
			card.count(false)
		} else if len(card.stores) > 0 {
			s.undecided = append(s.undecided, card)
		}
	}
}

// followUp looks again at the cards that were written while dirty. One that is soon written again is hot: its stores cost
// only as often as it is cleaned. Otherwise the store counts, since it keeps the card in the next pauses' work.
func (s *sampler) followUp(since time.Duration, hasCollected bool) {
	const quietTime, patience = 100 * time.Millisecond, time.Second
	s.undecided = slices.DeleteFunc(s.undecided, func(card *sighting) bool {
		before := card.data
		card.data, card.age = s.bytes(card.at, uint64(len(before))), card.age+since
		isHot := card.age > patience
		if !hasCollected {
			isHot, card.quiet = len(s.changes(card.at, before, card.data)) > 0, card.quiet+since
		}
		if isHot || card.quiet >= quietTime {
			card.count(isHot)
		}
		return isHot || card.quiet >= quietTime
	})
}
