package heap

// This file chooses the written objects whose owners are searched for, schedules the searches, and adds up the owners.

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/g1refine/g1refine/refine/result"
)

// ownerSample is a written object whose owner is to be found.
type ownerSample struct {
	written slot
	value   storedValue
	// cards is the number of cards that the sample stands for, and batch is the batch of the tally that they are in.
	cards float64
	batch int
	// priority decides which samples the reservoir keeps.
	priority float64

	state sampleState
	// owner and path are the best that has been found and checked so far, unless rank is noOwner.
	rank  rank
	owner ownerField
	path  []string
}

type sampleState uint8

const (
	// sampleOpen means that the search for the sample has not ended.
	sampleOpen sampleState = iota
	// sampleRetried means that the old generation gave no owner, and that the search goes on through eden.
	sampleRetried
	// sampleDone means that the search has ended: with the best kind of owner, or with nothing more to scan for.
	sampleDone
	// sampleMoved means that the written object was moved or freed before an owner was found. Such a sample says
	// nothing about owners, and is left out.
	sampleMoved
)

// ownerField identifies an owner.
type ownerField struct {
	site
	isThreadLocal bool
}

func (s *ownerSample) isOpen() bool { return s.state <= sampleRetried }

func (s *ownerSample) giveUpAsMoved() {
	s.state = sampleMoved
	if s.rank != noOwner {
		s.state = sampleDone
	}
}

// setOwner takes the owner from a checked path, whose steps lead from the owner towards the written object.
func (s *ownerSample) setOwner(path []step, r rank) {
	root := path[0].via.slot
	s.rank = r
	s.owner = ownerField{site: root.site}
	if isThreadLocalMap(root) {
		s.owner = ownerField{site: site{class: root.field.declaredBy, field: root.field.name}, isThreadLocal: true}
	}
	s.path = []string{s.owner.String()}
	for _, step := range path[1:] {
		if step.via.role == threadLocalKey {
			s.owner.isThreadLocal = true
		} else {
			s.path = append(s.path, step.via.slot.site.String())
		}
	}
	// A run of one field, as in a list, is given once. Otherwise paths would differ by their length alone.
	s.path = slices.Compact(append(s.path, s.written.site.String()))
	if r == bestOwner {
		s.state = sampleDone
	}
}

// samplesPerSearch gives an owner's share a margin of about 3 points. A scan takes hardly longer for more targets.
const samplesPerSearch = 1000

// reservoir keeps a bounded sample of weighted sightings, by Duffield, Lund and Thorup's priority sampling.
// A sighting's priority is its weight divided by a uniform random number. Those with the highest priorities are kept,
// and each then stands for at least the highest priority that was dropped. Sums of weights stay unbiased.
type reservoir struct {
	samples        []*ownerSample
	highestDropped float64
}

func (r *reservoir) add(seen sighting, batch int, random *rand.Rand) {
	priority := seen.cards / (1 - random.Float64())
	if priority <= r.highestDropped {
		return
	}
	sample := &ownerSample{written: seen.slot, value: seen.value, cards: seen.cards, batch: batch, priority: priority}
	r.samples = append(r.samples, sample)
	if len(r.samples) == 2*samplesPerSearch {
		r.trim()
	}
}

func (r *reservoir) trim() {
	if len(r.samples) <= samplesPerSearch {
		return
	}
	slices.SortFunc(r.samples, func(a, b *ownerSample) int { return cmp.Compare(b.priority, a.priority) })
	r.highestDropped = r.samples[samplesPerSearch].priority
	r.samples = slices.Delete(r.samples, samplesPerSearch, len(r.samples))
}

// take returns the samples, and empties the reservoir.
func (r *reservoir) take() []*ownerSample {
	r.trim()
	samples := r.samples
	for _, sample := range samples {
		sample.cards = max(sample.cards, r.highestDropped)
	}
	*r = reservoir{}
	return samples
}

// ownerFinder runs the searches for one JVM. It searches now and then while the JVM is watched, because written objects
// die or move, and because the JVM may end at any time. Its methods are for the sampler's goroutine.
type ownerFinder struct {
	// search belongs to another goroutine while running is not nil.
	search     *search
	containers containers
	// timeLimit is the longest that one search may take.
	timeLimit time.Duration
	random    *rand.Rand
	reservoir reservoir
	tally     ownerTally

	began, nextSearch time.Time
	// running is the search in the background, if there is one.
	running *backgroundSearch
}

type backgroundSearch struct {
	stop context.CancelFunc
	// took delivers the search's duration when it has ended.
	took chan time.Duration
}

func newOwnerFinder(l *layout, opts Options, seed uint64) *ownerFinder {
	return &ownerFinder{
		search:     newSearch(l, opts.LookThrough),
		containers: opts.LookThrough,
		timeLimit:  cmp.Or(opts.SearchLimit, DefaultSearchLimit),
		random:     rand.New(rand.NewPCG(seed, 1)),
		tally:      ownerTally{sites: map[site]*siteOwners{}},
		began:      time.Now(),
		nextSearch: time.Now().Add(minSearchInterval),
	}
}

// offer considers a sighting for the next search.
func (f *ownerFinder) offer(seen sighting, batch int) {
	if seen.slot.holder.class == nil || !f.containers.needsOwner(seen.slot.site) {
		return
	}
	// The search runs in another goroutine, so it gets a class of its own to fill in.
	own := *seen.slot.holder.class
	own.fields = nil
	seen.slot.holder.class = &own
	f.reservoir.add(seen, batch, f.random)
}

const (
	minSearchInterval = time.Second
	maxSearchInterval = 30 * time.Second
	// restPerSearchTime keeps the searches to a sixth of one CPU in the long run.
	restPerSearchTime = 5
)

// poll collects a search that has ended, and starts one that is due.
func (f *ownerFinder) poll(ctx context.Context) {
	if f.running != nil {
		select {
		case took := <-f.running.took:
			f.collect(took)
			f.running.stop()
			f.running = nil
			interval := min(max(time.Since(f.began)/4, minSearchInterval), maxSearchInterval)
			f.nextSearch = time.Now().Add(max(interval, restPerSearchTime*took))
		default:
		}
		return
	}
	if time.Now().Before(f.nextSearch) || len(f.reservoir.samples) == 0 {
		return
	}
	// The end of the watch does not stop the search. It is finish that does, and then goes on with it.
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), f.timeLimit)
	samples := f.reservoir.take()
	took := make(chan time.Duration, 1)
	f.running = &backgroundSearch{stop: stop, took: took}
	go func() { took <- f.timedSearch(ctx, samples) }()
}

func (f *ownerFinder) timedSearch(ctx context.Context, samples []*ownerSample) time.Duration {
	began := time.Now()
	f.search.run(ctx, samples)
	return time.Since(began)
}

// finish searches for the samples that are left, until the time limit or until ctx is done.
// It calls onSearch first, unless there is nothing to search for.
func (f *ownerFinder) finish(ctx context.Context, onSearch func(limit time.Duration)) {
	var took time.Duration
	if f.running != nil {
		f.running.stop()
		took = <-f.running.took
		f.running = nil
	}
	samples := f.reservoir.take()
	if len(samples)+len(f.search.samples) > 0 && !f.search.hasEnded() {
		onSearch(f.timeLimit)
		ctx, stop := context.WithTimeout(ctx, f.timeLimit)
		defer stop()
		took += f.timedSearch(ctx, samples)
	}
	f.collect(took)
}

// collect adds the outcome of a search to the tally, and prepares for the next.
func (f *ownerFinder) collect(took time.Duration) {
	defer f.search.reset()
	f.tally.searchTime += took
	// A search that the JVM's end has cut short has found only the easy owners. Earlier searches stand for it better.
	if f.search.hasEnded() && len(f.tally.sites) > 0 {
		return
	}
	f.tally.heapShare = max(f.tally.heapShare, f.search.circledShare())
	for _, sample := range f.search.samples {
		f.tally.add(sample)
	}
}

// ownerTally has the sums of all searches.
type ownerTally struct {
	sites      map[site]*siteOwners
	searchTime time.Duration
	// heapShare is the largest share of the old generation that one search has scanned.
	heapShare float64
}

// siteOwners has the sums of the samples of one written site.
type siteOwners struct {
	all estimate
	// cutShortCards are those of the samples whose search was stopped before it had found any owner.
	cutShortCards float64
	owners        map[ownerField]*ownerSums
}

type ownerSums struct {
	estimate
	// cardsByPath is keyed by the names on a path, joined by pathSeparator.
	cardsByPath map[string]float64
	values      valueTally
}

// pathSeparator cannot be in the name of a Java class or field.
const pathSeparator = ";"

func (t *ownerTally) add(sample *ownerSample) {
	const maxPaths = 64
	sums := t.sites[sample.written.site]
	if sample.state == sampleMoved || sums == nil && len(t.sites) == maxSites {
		return
	}
	if sums == nil {
		sums = &siteOwners{owners: map[ownerField]*ownerSums{}}
		t.sites[sample.written.site] = sums
	}
	sums.all.add(sample.cards, sample.batch)
	if sample.rank == noOwner {
		if sample.state == sampleOpen {
			sums.cutShortCards += sample.cards
		}
		return
	}
	owner := sums.owners[sample.owner]
	if owner == nil {
		if len(sums.owners) == maxSites {
			return
		}
		owner = &ownerSums{cardsByPath: map[string]float64{}}
		sums.owners[sample.owner] = owner
	}
	owner.add(sample.cards, sample.batch)
	owner.values.add(sample.value, sample.cards)
	path := strings.Join(sample.path, pathSeparator)
	if len(owner.cardsByPath) < maxPaths || owner.cardsByPath[path] > 0 {
		owner.cardsByPath[path] += sample.cards
	}
}

// addOwners gives a result's stores their owners, and says how far the searches got.
func (f *ownerFinder) addOwners(res *result.Blame) {
	var inContainers, searched, found float64 // These are shares of all dirtied cards.
	for i := range res.Stores {
		store := &res.Stores[i]
		if !f.containers.needsOwner(siteOf(store)) {
			continue
		}
		store.IsInContainer = true
		inContainers += store.Share
		sums := f.tally.sites[siteOf(store)]
		if sums == nil {
			continue
		}
		searched += store.Share * (1 - sums.cutShortCards/sums.all.cards)
		store.Owners = sums.result()
		for _, owner := range store.Owners {
			found += store.Share * owner.Share
		}
	}
	if inContainers == 0 {
		return
	}
	res.OwnerSearch = &result.OwnerSearch{
		Seconds:       rounded(f.tally.searchTime.Seconds()),
		SearchedShare: rounded(searched / inContainers),
		FoundShare:    rounded(min(1, found/inContainers)),
		HeapShare:     rounded(f.tally.heapShare),
	}
}

// result returns the owners that several samples agree on. One alone may have come through garbage.
func (s *siteOwners) result() []result.Owner {
	owners := []result.Owner{}
	cardsOf := func(sums *ownerSums) float64 { return sums.cards }
	for _, field := range largestFirst(s.owners, cardsOf, ownerField.String) {
		sums := s.owners[field]
		share, margin := sums.shareOf(&s.all)
		if sums.sightings < minSightingsForRow || rounded(share) == 0 || len(owners) == maxOwners {
			continue
		}
		owner := result.Owner{
			Class:         field.class,
			Field:         field.field,
			IsStatic:      field.isStatic,
			IsThreadLocal: field.isThreadLocal,
			Share:         rounded(share),
			Margin:        roundedUp(margin),
			Path:          strings.Split(namesByCards(sums.cardsByPath)[0], pathSeparator),
		}
		owner.Values, owner.YoungShare = sums.values.result()
		owners = append(owners, owner)
	}
	return owners
}
