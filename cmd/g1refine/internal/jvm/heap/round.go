package heap

// This file has the sampling loop. It takes two copies of some blocks in each round, and paces the rounds.

import (
	"math"
	"math/rand/v2"
	"time"
)

const (
	// roundsCPUShare and surveysCPUShare are the shares of one CPU that the rounds and the surveys may use.
	roundsCPUShare  = 0.14
	surveysCPUShare = 0.04
	// The gap is the time between a block's two copies. It stays between these bounds.
	minGap = time.Millisecond / 2
	maxGap = 40 * time.Millisecond
	// maxRest limits the mean wait between two rounds, so that the end of a watch is soon noticed.
	maxRest = 200 * time.Millisecond
	// minRoundCPU keeps the fixed cost of a round small beside its useful work.
	minRoundCPU = time.Millisecond / 2
	// maxRoundBytes limits the size of the blocks that one round watches.
	maxRoundBytes = 8 << 20
)

// system is what the sampler needs of the operating system. Tests supply one whose time is simulated.
type system interface {
	now() time.Time
	sleep(d time.Duration)
	// threadCPUTime is the CPU time of the calling thread, which other work on a busy machine does not add to.
	threadCPUTime() time.Duration
	// isJVMStopped reports whether a signal or a debugger has stopped the JVM.
	isJVMStopped() bool
}

// sampler estimates how many cards each site dirties. It is for one goroutine.
type sampler struct {
	*walker
	system system
	random *rand.Rand
	survey *survey
	tally  *tally
	// inference and regionKinds are for explaining cards; see explain.go.
	inference   inference
	regionKinds map[uint64]regionKind
	// onSighting is told of every card that is counted, with the batch that it went into.
	onSighting func(seen sighting, batch int)

	nextSurvey, lastLook time.Time
	// gap and blocksPerRound are adjusted after each round.
	gap            time.Duration
	blocksPerRound float64
	buffer         []byte
	// unsampledTime is the application's time, outside pauses, that no round stands for yet.
	// lastCollection is the count of collections at the last round that succeeded.
	unsampledTime  time.Duration
	lastCollection uint64
	refinement     cleaningRate
}

func newSampler(l *layout, sys system, seed uint64) *sampler {
	w := newWalker(l)
	s := &sampler{
		walker:         w,
		system:         sys,
		random:         rand.New(rand.NewPCG(seed, 0)),
		survey:         newSurvey(w),
		tally:          newTally(),
		inference:      inference{},
		regionKinds:    map[uint64]regionKind{},
		onSighting:     func(sighting, int) {},
		lastLook:       sys.now(),
		gap:            4 * time.Millisecond,
		blocksPerRound: 4,
		buffer:         make([]byte, 2*max(maxRoundBytes, w.blockSize)),
	}
	s.lastCollection, _ = l.collections()
	return s
}

// sampleOnce does one round, unless the JVM is in a pause or is stopped. Then it rests, to keep to its share of a CPU.
func (s *sampler) sampleOnce() {
	began := s.system.now()
	sinceLastLook := began.Sub(s.lastLook)
	s.lastLook = began
	if !began.Before(s.nextSurvey) {
		if s.system.isJVMStopped() {
			s.tally.stoppedTime += sinceLastLook
			s.system.sleep(maxGap)
			return
		}
		s.updateSurvey()
	}
	cpuBefore := s.system.threadCPUTime()
	// The looks come at random moments. So those that fall between pauses measure the application's share of the time.
	if collection, isBetween := s.collections(); isBetween {
		s.unsampledTime += sinceLastLook
		succeeded := s.round(collection)
		s.adjust(succeeded, s.system.threadCPUTime()-cpuBefore)
	}
	allowed := time.Duration(float64(s.system.threadCPUTime()-cpuBefore) / roundsCPUShare)
	rest := min(max(allowed-s.system.now().Sub(began), minGap), maxRest)
	// The rest varies, so that the rounds cannot fall into step with the application.
	s.system.sleep(time.Duration(float64(rest) * (0.5 + s.random.Float64())))
}

// updateSurvey updates the survey, and counts the cards of the large arrays that are new in it.
func (s *sampler) updateSurvey() {
	began, cpuBefore := s.system.now(), s.system.threadCPUTime()
	s.expire()
	clear(s.regionKinds)
	for _, array := range s.survey.update() {
		collection, _ := s.collections()
		for _, seen := range s.withValues(s.explainNewArray(array), collection) {
			s.tally.nextBatch() // The array was not found by chance, so the batches should not differ because of it.
			s.count(seen)
		}
	}
	s.nextSurvey = began.Add(time.Duration(float64(s.system.threadCPUTime()-cpuBefore) / surveysCPUShare))
}

// watchedBlock is a block with its two copies, and those of its cards.
type watchedBlock struct {
	pickedBlock
	before, after           []byte
	cardsBefore, cardsAfter []byte
	// cardsRead is when cardsBefore were read, and gap is the time from then until cardsAfter were.
	cardsRead time.Time
	gap       time.Duration
	// timesDirtied counts, for each card, how often it was seen to go from clean to dirty.
	timesDirtied []uint8
	// The first look at the cards after cardsBefore shows how fast refinement cleans them.
	cardsAtFirstLook []byte
	timeToFirstLook  time.Duration
}

// round watches some blocks for one gap, and counts the cards that were written. It must start between pauses, and
// collection is the JVM's count of collections at that moment. It reports false if a pause came before the second
// copies were taken. Nothing is counted then, since a pause changes references and cards too.
//
// A store writes the reference first and its card afterwards. So the cards are read within the two copies of the data:
// then a lasting store whose card is seen to become dirty is also seen in the data.
func (s *sampler) round(collection uint64) bool {
	blocks := s.copyBlocks(s.survey.pick(int(s.blocksPerRound), s.random))
	if !s.followCards(blocks, collection) {
		return false
	}

	period := s.takePeriod(collection)
	s.expire()
	if period.pauses > 0 {
		clear(s.regionKinds)
	}
	s.refinement.observe(blocks, s.heap.cardSize, period.length)
	var sightings []sighting
	for _, block := range blocks {
		sightings = append(sightings, s.explainBlock(block, period)...)
	}
	s.tally.nextBatch()
	s.tally.applicationTime += period.length
	for _, seen := range s.withValues(sightings, collection) {
		s.count(seen)
	}
	return true
}

// period is the time that a round stands for. All of the application's time is given to some round. So a phase with
// frequent pauses, in which few rounds succeed and their gaps are short, counts for as long as it lasted.
type period struct {
	// length is the application's time, without the pauses.
	length time.Duration
	pauses float64
}

// takePeriod returns the period for a round that has succeeded. That is normally all the time since the last such
// round. An unusually long time is spread over the next few rounds, so that no single sighting weighs too much.
func (s *sampler) takePeriod(collection uint64) period {
	const gapsPerUsualPeriod, roundsToSpreadOver = 10, 6
	p := period{
		length: min(s.unsampledTime, max(gapsPerUsualPeriod*s.gap, s.unsampledTime/roundsToSpreadOver)),
		pauses: float64(collection - min(collection, s.lastCollection)),
	}
	s.unsampledTime -= p.length
	s.lastCollection = collection
	return p
}

func (s *sampler) count(seen sighting) {
	s.tally.add(seen)
	s.onSighting(seen, s.tally.batch)
}

// copyBlocks takes the first copies. It leaves out blocks that are no longer in the old generation.
func (s *sampler) copyBlocks(picks []pickedBlock) []*watchedBlock {
	var blocks []*watchedBlock
	buffer, cardsAt := s.buffer, s.cardsAt()
	for _, pick := range picks {
		r := s.readRegion(pick.at)
		if !r.kind.isOld() || r.top <= pick.at || len(buffer) == 0 {
			continue
		}
		size := min(s.blockSize, r.top-pick.at)
		cardCount := (size + s.heap.cardSize - 1) / s.heap.cardSize
		block := &watchedBlock{
			pickedBlock:  pick,
			before:       buffer[:size],
			after:        buffer[s.blockSize:][:size],
			cardsBefore:  make([]byte, cardCount),
			timesDirtied: make([]uint8, cardCount),
		}
		if s.fill(block.before, block.at) && s.readCards(block.cardsBefore, cardsAt, block.at) {
			block.cardsRead = s.system.now()
			block.cardsAfter = block.cardsBefore
			blocks = append(blocks, block)
			buffer = buffer[2*s.blockSize:]
		}
	}
	return blocks
}

// followCards waits out the gap. If refinement is quick, it looks at the blocks' cards several times meanwhile, so that
// none is dirtied and cleaned unseen. That costs little beside a copy of the data. It reports false if a pause came.
func (s *sampler) followCards(blocks []*watchedBlock, collection uint64) bool {
	const looksPerCardLife = 8
	cardLives := s.gap.Seconds() * s.refinement.perSecond()
	looks := min(max(int(cardLives*looksPerCardLife), 1), looksPerCardLife, int(s.gap/minGap))
	for look := 1; ; look++ {
		s.system.sleep(s.gap / time.Duration(looks))
		cardsAt := s.cardsAt()
		for _, block := range blocks {
			if !s.lookAtCards(block, cardsAt) || look == looks && !s.fill(block.after, block.at) {
				return false
			}
		}
		if s.hasCollectedSince(collection) {
			return false
		}
		if look == looks {
			return true
		}
	}
}

// lookAtCards reads a block's cards again, and counts those that have become dirty since the last look.
func (s *sampler) lookAtCards(b *watchedBlock, cardsAt uint64) bool {
	cards := make([]byte, len(b.cardsBefore))
	if !s.readCards(cards, cardsAt, b.at) {
		return false
	}
	b.gap = max(s.system.now().Sub(b.cardsRead), time.Microsecond)
	for i, card := range cards {
		if b.cardsAfter[i] == cleanCard && card == dirtyCard {
			b.timesDirtied[i]++
		}
	}
	b.cardsAfter = cards
	if b.cardsAtFirstLook == nil {
		b.cardsAtFirstLook = cards
		b.timeToFirstLook = b.gap
	}
	return true
}

// adjust sets the gap and the size of the next round, from how the last one went.
func (s *sampler) adjust(succeeded bool, cpuTime time.Duration) {
	// A long gap sees more stores, but is more likely to meet a pause. These factors let about one round in eight fail.
	const afterSuccess, afterPause = 1.1, 0.5
	seconds := s.gap.Seconds() * afterPause
	if succeeded {
		seconds = s.gap.Seconds() * afterSuccess
	}
	seconds = min(seconds, 1/s.refinement.perSecond()) // It is also no longer than the life of a dirty card.
	s.gap = min(max(time.Duration(seconds*float64(time.Second)), minGap), maxGap)

	// A round should use the CPU time that its gap earns. Then one gap follows the next, and few bursts are missed.
	wanted := max(float64(s.gap)*roundsCPUShare, float64(minRoundCPU))
	growth := min(max(wanted/float64(cpuTime+1), 0.5), 1.3)
	maxBlocksPerRound := float64(uint64(len(s.buffer)) / (2 * s.blockSize))
	s.blocksPerRound = min(max(s.blocksPerRound*growth, 1), maxBlocksPerRound)
}

// cleaningRate estimates how often refinement cleans a dirty card, as a moving mean over the last few seconds.
type cleaningRate struct {
	// cleaned sums, over rounds, the share of the dirty cards that were cleaned. seconds sums the time that took.
	cleaned, seconds float64
}

// observe takes in a round that stands for some time. It looks only at the dirty cards whose data did not change,
// since one that is being written may have been cleaned and dirtied again. Each round weighs the same however many
// cards are dirty, because refinement runs just when they are many.
func (r *cleaningRate) observe(blocks []*watchedBlock, cardSize uint64, elapsed time.Duration) {
	const timeConstant = 2 * time.Second
	decay := math.Exp(-float64(elapsed) / float64(timeConstant))
	r.cleaned *= decay
	r.seconds *= decay
	var dirty, cleaned, gaps float64
	for _, block := range blocks {
		for i, card := range block.cardsBefore {
			if card != dirtyCard || block.hasChanged(uint64(i), cardSize) {
				continue
			}
			dirty += block.weight
			gaps += block.weight * block.timeToFirstLook.Seconds()
			if block.cardsAtFirstLook[i] != dirtyCard {
				cleaned += block.weight
			}
		}
	}
	if dirty > 0 {
		r.cleaned += cleaned / dirty
		r.seconds += gaps / dirty
	}
}

// perSecond returns the rate, or 0 while no dirty card has been seen.
func (r *cleaningRate) perSecond() float64 {
	if r.seconds == 0 {
		return 0
	}
	return r.cleaned / r.seconds
}
