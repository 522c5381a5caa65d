package heap

// This file searches backwards from written objects to the application's fields that hold them.

import (
	"context"
	"maps"
	"slices"
)

const (
	// maxNodesPerSample limits the objects that are followed for one sample. It is enough for a tree or a skip list.
	maxNodesPerSample = 256
	// maxNodes bounds the memory of a search, to about 15 MB.
	maxNodes = 48 << 10
	// An object may have millions of references to it. These limit the ones that are examined, the ones that are kept,
	// and the kept ones that come from the same field.
	maxHitsPerNode   = 128
	maxLinksPerNode  = 12
	maxLinksPerField = 3
	// nearBytes is how far to each side of an object its holder is looked for first.
	nearBytes = 16 << 10
	// bytesPerReview is how much of the heap is scanned before the newly found holders are followed.
	bytesPerReview = 16 << 20
)

// search finds the owners of some samples. Nothing in the heap points backwards, so the only way to find an object's
// holders is to scan memory for its address. The search does that for all its targets at once:
//
//  1. The first targets are the written objects.
//  2. Scan the memory near each new target. G1 copies an object soon after its holder, so most are found there.
//  3. Once, scan the humongous arrays, where the tables of large maps are.
//  4. Scan the rest of the heap in circles. A target is given up when the scan has gone once around since it was added.
//  5. Whenever a holder is found, [search.review] makes it a target too, unless it ends the path.
//  6. If some samples still have no owner, go around once more for them, this time through eden too.
//
// For example, a ConcurrentHashMap$Node was written. Step 3 finds it in a Node[]. Step 4 finds that array in
// ConcurrentHashMap.table, and step 2 finds the map in Sessions.byID, which is the application's. The last target is
// the Sessions object itself: a reference to it suggests that it is not garbage.
type search struct {
	*walker
	containers containers
	samples    []*ownerSample
	// nodes has every object that has been a target or a holder, by address.
	nodes map[uint64]*node
	// targets has the addresses that the scan looks for now.
	targets *addressFilter
	// reviews and walks count the calls of review and reachable.
	reviews, walks int

	// regionsVisited counts the regions that the circular scan has passed. It starts at the bottom of the heap.
	regionsVisited uint64
	// skipUntil is the end of a humongous array of numbers that the scan is passing over.
	skipUntil    uint64
	includesEden bool
	// bytesCircled is how much the circular scan has read, and oldBytes how much the old generation has to read.
	bytesCircled, oldBytes uint64
	// lastCollection is the count of collections at the last review.
	lastCollection uint64
	// These are buffers, which are kept to save allocations.
	chunk, blockBuffer []byte
	steps              []step
}

func newSearch(l *layout, c containers) *search {
	w := newWalker(l)
	return &search{
		walker:      w,
		containers:  c,
		nodes:       map[uint64]*node{},
		targets:     &addressFilter{},
		chunk:       make([]byte, 256<<10),
		blockBuffer: make([]byte, w.blockSize),
	}
}

// node is an object on the way from a written object to its owner.
type node struct {
	object
	holders []link
	// isReferenced reports that some strong reference to the object has been found.
	isReferenced bool
	// hits counts the places where the object's address was found.
	hits           int
	isNearSearched bool
	// giveUpAt is the value of regionsVisited at which the whole heap will have been scanned for the object, if it
	// stays a target. It is 0 until the object becomes one. isGivenUp reports that this has happened.
	giveUpAt  uint64
	isGivenUp bool
	// lastReview is the last review that made the node a target, and lastWalk the last call of reachable that met it.
	lastReview, lastWalk int
	// paths counts the checked paths that lead through the object.
	paths int
}

func (n *node) isFull() bool { return n.hits >= maxHitsPerNode || len(n.holders) >= maxLinksPerNode }

// searchAgain gives a node a whole new circle of the scan.
func (n *node) searchAgain() {
	n.giveUpAt = 0
	n.isGivenUp = false
}

// countPath notes that a checked path leads through a node. A thread-local's entry takes its key along, which is kept
// even if the path did not use it.
func (n *node) countPath() {
	n.paths++
	for _, l := range n.holders {
		if l.role == threadLocalKey {
			l.holder.paths++
		}
	}
}

// link is a step from an object to its holder. It is real for as long as its slot holds its value.
type link struct {
	slot   slot
	value  uint64
	holder *node
	role   role
}

// reset prepares for a new set of samples. It keeps the objects that several paths have shared, such as a large map and
// its owner, since those take longest to find. Their links are checked again whenever they are used.
func (s *search) reset() {
	s.samples = nil
	s.bytesCircled = 0
	maps.DeleteFunc(s.nodes, func(_ uint64, n *node) bool { return n.paths < 2 })
	for _, n := range s.nodes {
		n.holders = slices.DeleteFunc(n.holders, func(l link) bool { return s.nodes[l.holder.at] != l.holder })
		n.paths = 0
		n.hits = 0
	}
}

// run adds some samples, and searches until all are done, ctx is done or the JVM has ended. It leaves its findings
// in the samples. If it is called again, it goes on where it stopped.
func (s *search) run(ctx context.Context, samples []*ownerSample) {
	s.samples = append(s.samples, samples...)
	s.includesEden = false
	s.expire()
	if !s.followNear(ctx) {
		return
	}
	regions, humongous := s.regionsWithReferences()
	s.oldBytes = 0
	for _, r := range regions {
		s.oldBytes += r.top - r.bottom
	}
	for _, o := range humongous {
		s.scan(ctx, o.at, o.end)
	}
	for s.followNear(ctx) {
		s.circleOn(ctx)
	}
}

// followNear follows the holders that are near their targets, for as long as there are any. It reports whether the
// search should go on.
func (s *search) followNear(ctx context.Context) bool {
	for ctx.Err() == nil && !s.hasEnded() {
		fresh, isOpen := s.review()
		if !isOpen && !s.retryWithEden() {
			return false
		}
		if isOpen && len(fresh) == 0 {
			return true
		}
		for _, n := range fresh {
			s.scanNear(ctx, n)
		}
	}
	return false
}

// retryWithEden reopens the samples that have no owner, once, and reports whether there were any. Eden comes last
// because it is large and mostly garbage.
func (s *search) retryWithEden() bool {
	if s.includesEden {
		return false
	}
	s.includesEden = true
	isAnyReopened := false
	for _, sample := range s.samples {
		if sample.state != sampleDone || sample.rank != noOwner {
			continue
		}
		sample.state = sampleRetried
		isAnyReopened = true
		for _, step := range s.reachable(sample) {
			step.node.searchAgain()
		}
	}
	return isAnyReopened
}

// review takes stock of the links that have been found. It gives each open sample the best owner that it can check,
// closes the samples that can gain no more, and sets the targets for the others. It returns the targets whose
// surroundings have yet to be scanned, and reports whether any sample is still open.
func (s *search) review() (fresh []*node, isOpen bool) {
	if collection, _ := s.collections(); collection != s.lastCollection {
		s.lastCollection = collection
		s.expire()
	}
	s.reviews++
	s.targets.clear()
	for _, sample := range s.samples {
		if !sample.isOpen() {
			continue
		}
		steps := s.reachable(sample)
		mustRetry := !s.takeBestOwner(sample, steps)
		if !sample.isOpen() {
			continue
		}
		targets := s.targetsAmong(steps)
		for _, n := range targets {
			s.addTarget(n)
			if !n.isNearSearched {
				n.isNearSearched = true
				fresh = append(fresh, n)
			}
		}
		if len(targets) > 0 || mustRetry || !s.closeSample(sample) {
			isOpen = true
		}
	}
	return fresh, isOpen
}

// step is a node that can be reached from a sample, with the way there.
type step struct {
	node *node
	// via is the link that leads to the node, from the step with the index previous. The first step has neither.
	via      *link
	previous int
	// A chain is a run of objects of one class that are linked by one field, as in a list. chain is the index of the
	// step at which this one's chain starts, and chainLinks is the number of links since then.
	chain, chainLinks int
}

// isContinuedBy reports whether a link from a step's object goes on with the step's chain.
func (s step) isContinuedBy(l *link) bool {
	return l.holder.class.at == s.node.class.at && (s.chainLinks == 0 || s.via.slot.site == l.slot.site)
}

// reachable returns the steps from a sample's written object along the known links, the nearest first.
// The list is valid until the next call.
func (s *search) reachable(sample *ownerSample) []step {
	s.walks++
	first := s.nodeFor(sample.written.holder)
	first.lastWalk = s.walks
	steps := s.steps[:0]
	steps = append(steps, step{node: first})
	for i := 0; i < len(steps); i++ {
		if steps[i].via != nil && steps[i].via.role.endsPath() {
			continue
		}
		holders := steps[i].node.holders
		for j := range holders {
			via := &holders[j]
			next := step{node: via.holder, via: via, previous: i, chain: len(steps)}
			if last := steps[i]; last.isContinuedBy(via) {
				next.chain = last.chain
				next.chainLinks = last.chainLinks + 1
			}
			if via.role.endsPath() {
				steps = append(steps, next)
			} else if via.holder.lastWalk != s.walks && len(steps) < maxNodesPerSample {
				via.holder.lastWalk = s.walks
				steps = append(steps, next)
			}
		}
	}
	s.steps = steps
	return steps
}

// targetsAmong returns the nodes that the scan should look for. A chain can be endless, and there is usually a
// shorter way: an entry of an LRU cache is held by its neighbours, but also by a map. So a chain is followed only while
// no way out of it is being tried, and beyond its first few links only when nothing else is left.
//
// For example, the entry E0 was written, and these links have been found. An arrow points from a holder.
//
//	E2 -next-> E1 -next-> E0
//	table ---> E1
//
// E0, E1 and E2 form one chain, which starts at E0. The table starts a chain of its own, and is a way out of the first.
// While the table is worth scanning for, it is the only target. If it is given up, as the old table of a map that has
// grown would be, the three entries become targets again. Had the scan found E3 to E9 too, those after E6 would wait
// until E0 to E6 are given up.
func (s *search) targetsAmong(steps []step) (targets []*node) {
	// These two are indexed by a chain's first step.
	hasLinks, hasWayOut := make([]bool, len(steps)), make([]bool, len(steps))
	for _, step := range steps {
		if step.chainLinks > 0 {
			hasLinks[step.chain] = true
		}
		if !s.isWorthScanningFor(step) {
			continue
		}
		for chain := step.chain; chain > 0; {
			chain = steps[steps[chain].previous].chain
			hasWayOut[chain] = true
		}
	}
	const firstFewLinks = 6
	var farTargets []*node
	for _, step := range steps {
		switch {
		case !s.isWorthScanningFor(step) || hasLinks[step.chain] && hasWayOut[step.chain]:
		case step.chainLinks <= firstFewLinks:
			targets = append(targets, step.node)
		default:
			farTargets = append(farTargets, step.node)
		}
	}
	if len(targets) == 0 {
		return farTargets
	}
	return targets
}

// isWorthScanningFor reports whether more references to a step's object could improve a sample's owner.
// It gives the object up if its circle of the scan has just ended.
func (s *search) isWorthScanningFor(step step) bool {
	n := step.node
	if s.isUnderWay(n) && s.regionsVisited >= n.giveUpAt {
		n.isGivenUp = true
	}
	if n.isGivenUp || n.isFull() {
		return false
	}
	if step.via != nil && step.via.role.endsPath() {
		return step.via.rank() == unreferencedOwner
	}
	return true
}

// isUnderWay reports whether a node has been a target without a break since its giveUpAt was set.
func (s *search) isUnderWay(n *node) bool { return n.giveUpAt != 0 && n.lastReview >= s.reviews-1 }

func (s *search) addTarget(n *node) {
	if !s.isUnderWay(n) {
		n.giveUpAt = s.regionsVisited + s.regionCount()
	}
	n.lastReview = s.reviews
	s.targets.add(s.object.reference.encode(n.at))
}

// takeBestOwner gives a sample the owner of the highest rank among the steps, if that beats the one that it has and
// its path is still there. It reports false if the sample must be looked at again.
func (s *search) takeBestOwner(sample *ownerSample, steps []step) bool {
	best, bestRank := 0, sample.rank
	for i := 1; i < len(steps); i++ {
		if steps[i].via.rank() > bestRank {
			best, bestRank = i, steps[i].via.rank()
		}
	}
	if best == 0 {
		return true
	}
	var path []step // from the owner towards the written object
	for i := best; i != 0; i = steps[i].previous {
		path = append(path, steps[i])
	}

	collection, _ := s.collections()
	hasMoved := !s.isStillThere(sample.written.holder)
	broken := slices.IndexFunc(path, func(step step) bool { return !s.stillHolds(step.via) })
	switch {
	case s.hasCollectedSince(collection):
		return false
	case hasMoved:
		sample.giveUpAsMoved()
	case broken >= 0:
		s.dropLink(steps[path[broken].previous].node, path[broken].via)
		return false
	default:
		sample.setOwner(path, bestRank)
		steps[0].node.countPath()
		for _, step := range path {
			step.node.countPath()
		}
	}
	return true
}

// dropLink forgets a link that is no longer there. Its holder may have moved, so the node is searched for afresh.
func (s *search) dropLink(n *node, broken *link) {
	at := broken.slot.at
	// The list is copied, because the steps of the current review point into it.
	n.holders = slices.DeleteFunc(slices.Clone(n.holders), func(l link) bool { return l.slot.at == at })
	n.searchAgain()
	n.isNearSearched = false
	n.hits += maxHitsPerNode / 8 // This ends the search for an object whose holders keep changing.
}

// closeSample ends the search for a sample that has no targets left. It reports false if a pause got in the way.
func (s *search) closeSample(sample *ownerSample) bool {
	collection, _ := s.collections()
	hasMoved := !s.isStillThere(sample.written.holder)
	switch {
	case s.hasCollectedSince(collection):
		return false
	case hasMoved:
		sample.giveUpAsMoved()
	default:
		sample.state = sampleDone
	}
	return true
}

// isStillThere reports whether an object of the same class and size is at the same address, in a region that is in use.
func (s *search) isStillThere(o object) bool {
	if o.at >= s.readRegion(o.at).top {
		return false
	}
	now := s.readObject(o.at)
	return now.end == o.end && now.class.internalName == o.class.internalName
}

func (s *search) stillHolds(l *link) bool {
	return s.readReference(l.slot.at) == l.value && s.isStillThere(l.slot.holder)
}
