package heap

// This file searches backwards from written objects to the application's fields that hold them.

import (
	"context"
	"maps"
	"slices"
	"strings"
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
	// bytesPerStep is how much of the heap is scanned before the newly found holders are followed.
	bytesPerStep = 16 << 20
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
	// reviews and walks count the calls of review and reachable. A node notes the last of each that met it.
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
	giveUpAt             uint64
	isGivenUp            bool
	lastReview, lastWalk int
	// paths counts the checked paths that lead through the object.
	paths int
}

// link is a step from an object to its holder. It is real for as long as its slot holds its value.
type link struct {
	slot   slot
	value  uint64
	holder *node
	role   role
}

// role says what a link means for the path that it is on.
type role uint8

const (
	// insideContainer is an array's element, or a field of a class that is looked through.
	insideContainer role = iota
	// threadLocalKey leads from an entry of a thread's map to its ThreadLocal, whose holder is the better owner.
	threadLocalKey
	// inheritedField is a field that an application's class inherits from a container, such as the table of a subclass
	// of HashMap. The path goes on, but this field is the owner if no better one is found.
	inheritedField
	// otherRoot ends a path outside the application's own fields: at Thread.threadLocals, at a static field of a class
	// that is looked through, or at a variable that a lambda has captured.
	otherRoot
	// applicationField ends a path at a field that the application declares.
	applicationField
)

func (r role) endsPath() bool { return r >= otherRoot }

// rank orders the owners that are found for one sample.
type rank uint8

const (
	noOwner rank = iota
	// lesserOwner is an inheritedField or an otherRoot.
	lesserOwner
	// unreferencedOwner is an applicationField of an object that nothing is known to refer to. The object may be
	// garbage, or be held only by a local variable.
	unreferencedOwner
	// bestOwner is an applicationField that is static, or whose object is referred to. It ends the search for a sample.
	bestOwner
)

func (l *link) rank() rank {
	switch {
	case l.role < inheritedField:
		return noOwner
	case l.role < applicationField:
		return lesserOwner
	case l.slot.site.isStatic || l.holder.isReferenced:
		return bestOwner
	default:
		return unreferencedOwner
	}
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

// run adds some samples, and searches until all are settled, ctx is done or the JVM has ended. It leaves its findings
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
		if sample.state != sampleExhausted || sample.rank != noOwner {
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
// settles the samples that can gain no more, and sets the targets for the others. It returns the targets whose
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
		if len(targets) > 0 || mustRetry || !s.settle(sample) {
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
	steps := append(s.steps[:0], step{node: first})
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

func (n *node) isFull() bool { return n.hits >= maxHitsPerNode || len(n.holders) >= maxLinksPerNode }

// isUnderWay reports whether a node has been a target without a break since its giveUpAt was set.
func (s *search) isUnderWay(n *node) bool { return n.giveUpAt != 0 && n.lastReview >= s.reviews-1 }

// searchAgain gives a node a whole new circle of the scan.
func (n *node) searchAgain() {
	n.giveUpAt = 0
	n.isGivenUp = false
}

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
	n.holders = slices.DeleteFunc(n.holders, func(l link) bool { return l.slot.at == at })
	n.searchAgain()
	n.isNearSearched = false
	n.hits += maxHitsPerNode / 8 // This ends the search for an object whose holders keep changing.
}

// settle ends the search for a sample that has no targets left. It reports false if a pause got in the way.
func (s *search) settle(sample *ownerSample) bool {
	collection, _ := s.collections()
	hasMoved := !s.isStillThere(sample.written.holder)
	switch {
	case s.hasCollectedSince(collection):
		return false
	case hasMoved:
		sample.giveUpAsMoved()
	default:
		sample.state = sampleExhausted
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

// nodeFor returns the node of an object, which it adds if there is none.
func (s *search) nodeFor(o object) *node {
	n := s.nodes[o.at]
	if n != nil && n.end == o.end && n.class.at == o.class.at {
		return n
	}
	n = &node{object: o}
	s.nodes[o.at] = n
	if o.class.name == threadLocalEntry {
		s.linkToThreadLocal(n)
	}
	return n
}

const (
	threadLocalEntry = "java.lang.ThreadLocal$ThreadLocalMap$Entry"
	referenceClass   = "java.lang.ref.Reference"
)

// linkToThreadLocal links an entry of a thread's map to its key. An entry is a weak reference to that ThreadLocal.
func (s *search) linkToThreadLocal(entry *node) {
	for _, key := range s.fieldSlots(entry.object) {
		value := s.readReference(key.at)
		if key.field.name != "referent" || !s.couldBeObject(value) {
			continue
		}
		if threadLocal := s.readObject(value); threadLocal.class != nil && threadLocal.class.name != threadLocalEntry {
			toKey := link{slot: key, value: value, holder: s.nodeFor(threadLocal), role: threadLocalKey}
			entry.holders = append(entry.holders, toKey)
		}
	}
}

// scanNear scans the memory around an object. If the object is a node of a tree or a list that points back at its
// holder, that is scanned too.
func (s *search) scanNear(ctx context.Context, n *node) {
	r := s.readRegion(n.at)
	if r.kind != startsHumongous {
		s.scan(ctx, max(r.bottom+nearBytes, n.at)-nearBytes, min(r.top, n.at+nearBytes))
	}
	if n.class.isArray() {
		return
	}
	for _, field := range s.fieldSlots(n.object) {
		if !slices.Contains(backPointers, field.field.name) {
			continue
		}
		if holder := s.readReference(field.at); s.couldBeObject(holder) {
			s.scan(ctx, holder, holder+n.end-n.at)
		}
	}
}

// circleOn moves the circular scan on by one step.
func (s *search) circleOn(ctx context.Context) {
	const maxRegionsPerStep = 256
	limit := s.bytesCircled + bytesPerStep
	for n := uint64(0); n < min(maxRegionsPerStep, s.regionCount()) && s.bytesCircled < limit; n++ {
		r := s.readRegion(s.heap.bottom + s.regionsVisited%s.regionCount()*s.heap.regionSize)
		if r.kind != continuesHumongous {
			s.skipUntil = 0
		}
		if r.kind == startsHumongous {
			if o := s.readObject(r.bottom); o.class != nil && !s.canHoldReferences(o) {
				s.skipUntil = o.end
			}
		}
		if r.bottom >= s.skipUntil && (r.kind != edenRegion || s.includesEden) {
			s.scan(ctx, r.bottom, r.top)
			if ctx.Err() != nil {
				return
			}
			s.bytesCircled += r.top - r.bottom
		}
		s.regionsVisited++
	}
}

// circledShare returns the share of the old generation that the circular scan has read for these samples.
func (s *search) circledShare() float64 {
	if s.bytesCircled == 0 {
		return 0
	}
	return min(1, float64(s.bytesCircled)/float64(s.oldBytes))
}

// scan looks for the targets' addresses in a range of the heap.
func (s *search) scan(ctx context.Context, from, to uint64) {
	format := s.object.reference
	for at := from; at < to && ctx.Err() == nil; at += uint64(len(s.chunk)) {
		data := s.chunk[:min(uint64(len(s.chunk)), to-at)]
		s.fill(data, at)
		for offset := s.targets.find(data, 0, format.width); offset < len(data); {
			s.examine(at+uint64(offset), format.decode(data[offset:]))
			offset = s.targets.find(data, offset+int(format.width), format.width)
		}
	}
}

// examine looks at a word that may hold a target's address, and adds a link if it is a reference to the target.
func (s *search) examine(at, value uint64) {
	n := s.nodes[value]
	if n == nil || n.lastReview != s.reviews || n.isFull() {
		return
	}
	if slices.ContainsFunc(n.holders, func(l link) bool { return l.slot.at == at }) {
		return
	}
	n.hits++
	found, ok := s.slotInHeap(at)
	if !ok || found.holder.at == n.at || isWeak(found) {
		return
	}
	n.isReferenced = true
	fromSameField := 0
	for _, l := range n.holders {
		if l.slot.site == found.site {
			fromSameField++
		}
	}
	role := s.containers.roleOf(found)
	if fromSameField >= maxLinksPerField || role == insideContainer && leadsAway(found, n) {
		return
	}
	limit := maxNodes
	if isChainLink(found, n) {
		limit = maxNodes * 3 / 4 // Long lists must leave room for the other paths.
	}
	if len(s.nodes) < limit || s.nodes[found.holder.at] != nil {
		n.holders = append(n.holders, link{slot: found, value: value, holder: s.nodeFor(found.holder), role: role})
	}
}

// slotInHeap returns the slot at an address, and reports whether there is one.
func (s *search) slotInHeap(at uint64) (slot, bool) {
	block := s.blockStart(s.blockIndex(at))
	data := s.blockBuffer[:at+s.object.reference.width-block]
	s.fill(data, block)
	holder, ok := objectAround(s.objectsIn(block, data), at)
	if !ok {
		return slot{}, false
	}
	return s.slotAt(holder, at)
}

// isWeak reports whether a slot refers to an object without keeping it alive.
func isWeak(s slot) bool {
	return s.field.declaredBy == referenceClass && s.site.class != "java.lang.ref.SoftReference"
}

// isChainLink reports whether a slot links two objects of one class, as in a list or a tree.
func isChainLink(s slot, held *node) bool { return s.holder.class.at == held.class.at }

// backPointers are the usual names of the field by which a node of a tree or a list points at the node that holds it.
var backPointers = []string{"parent", "prev", "previous"}

// leadsAway reports whether a slot's holder is further from the container's root than the node that it points at.
// Following such links would only visit ever more of the container's nodes. The same goes for the links that keep a
// LinkedHashMap's entries in order, since its table holds them all.
func leadsAway(s slot, held *node) bool {
	isBackPointer := isChainLink(s, held) && slices.Contains(backPointers, s.field.name)
	return isBackPointer || s.field.declaredBy == "java.util.LinkedHashMap$Entry"
}

// containers lists the packages and classes that are looked through, beside arrays and the JDK's own classes.
type containers []string

var jdkPackages = []string{"java", "javax", "jdk", "sun", "com.sun"}

// includes reports whether a class is a container's. A name covers its sub-packages and its nested classes.
func (c containers) includes(class string) bool {
	isWithin := func(name string) bool {
		rest, ok := strings.CutPrefix(class, name)
		return ok && (rest == "" || rest[0] == '.' || rest[0] == '$')
	}
	return strings.HasSuffix(class, "[]") || slices.ContainsFunc(jdkPackages, isWithin) || slices.ContainsFunc(c, isWithin)
}

// needsOwner reports whether a written site says too little by itself.
func (c containers) needsOwner(s site) bool { return !s.isStatic && c.includes(s.class) }

func (c containers) roleOf(s slot) role {
	isContainer := c.includes(s.site.class)
	switch {
	case isThreadLocalMap(s), isContainer && s.site.isStatic:
		return otherRoot
	case isContainer:
		return insideContainer
	case strings.Contains(s.site.class, "$$Lambda"):
		return otherRoot
	case c.includes(s.field.declaredBy):
		return inheritedField
	default:
		return applicationField
	}
}

// isThreadLocalMap reports whether a slot is where a thread keeps the values of its thread-locals.
func isThreadLocalMap(s slot) bool {
	return s.field.declaredBy == "java.lang.Thread" &&
		(s.field.name == "threadLocals" || s.field.name == "inheritableThreadLocals")
}

// addressFilter is a set of stored references that may also claim some that were never added. It has one bit for each
// value of a reference's lower bits. Nearly every word of the heap is ruled out by one look at it, and it is small
// enough to stay in a CPU's cache.
type addressFilter struct {
	bits [filterWords]uint64
}

const filterWords = 1 << 15

func (f *addressFilter) clear() { clear(f.bits[:]) }

// filterKey spreads the significant bits of a stored reference. An uncompressed one always ends in three zeros.
func filterKey(stored uint64) uint32 { return uint32(stored) * 0x9e3779b1 >> 11 }

func (f *addressFilter) add(stored uint64) {
	key := filterKey(stored)
	f.bits[key/64] |= 1 << (key % 64)
}

func (f *addressFilter) mayHave(stored uint64) bool {
	key := filterKey(stored)
	return f.bits[key/64]&(1<<(key%64)) != 0
}

// find returns the offset of the first word of data, from an offset on, that may be in the set. It returns len(data)
// if there is none. width is the size of a word.
func (f *addressFilter) find(data []byte, offset int, width uint64) int {
	rest := data[offset:]
	if width == 8 {
		for len(rest) >= 8 && !f.mayHave(le.Uint64(rest)) {
			rest = rest[8:]
		}
		return len(data) - len(rest)
	}
	// Taking four words at a time lets the CPU overlap their look-ups.
	for len(rest) >= 16 && !f.mayHave(uint64(le.Uint32(rest))) && !f.mayHave(uint64(le.Uint32(rest[4:]))) &&
		!f.mayHave(uint64(le.Uint32(rest[8:]))) && !f.mayHave(uint64(le.Uint32(rest[12:]))) {
		rest = rest[16:]
	}
	for len(rest) >= 4 && !f.mayHave(uint64(le.Uint32(rest))) {
		rest = rest[4:]
	}
	return len(data) - len(rest)
}
