package heap

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

// watched returns a block of some length, as a round would see it if the application ran during its gap.
func (j *fakeJVM) watched(at, length uint64, application func()) *watchedBlock {
	cards := func() []byte { return slices.Clone(j.at(j.cardAddress(at))[:(length+cardSize-1)/cardSize]) }
	b := &watchedBlock{pickedBlock: pickedBlock{at: at, weight: 1}, gap: ms}
	b.before, b.cardsBefore = slices.Clone(j.at(at)[:length]), cards()
	application()
	b.after, b.cardsAfter = slices.Clone(j.at(at)[:length]), cards()
	b.timesDirtied = make([]uint8, len(b.cardsAfter))
	for i, card := range b.cardsAfter {
		if b.cardsBefore[i] == clean && card == dirty {
			b.timesDirtied[i] = 1
		}
	}
	return b
}

// explanation is a sighting that has only the address of its slot.
type explanation struct {
	evidence    evidence
	at, valueAt uint64
	cards       float64
	wasPending  bool
}

func explanationsOf(sightings []sighting) (list []explanation) {
	for _, s := range sightings {
		list = append(list, explanation{s.evidence, s.slot.at, s.valueAt, s.cards, s.wasPending})
	}
	return list
}

// explain returns the sightings of a block whose period is as long as its gap, so that each card counts as one.
func (s *sampler) explain(b *watchedBlock) []explanation {
	return explanationsOf(s.explainBlock(b, period{length: ms}))
}

// One element of the array is written. Its block stands for 10, and its gap of 2 ms for a period of 8 ms, in which
// there were 3 pauses and refinement cleaned each dirty card 250 × 0.008 = 2 times. So a card that counts once stands
// for 10 × 8/2 = 40.
func TestWhatACardCountsFor(t *testing.T) {
	const firstElement, written = arrayAt + cardSize, arrayAt + cardSize + 8
	changed := func(value uint64, cards float64, wasPending bool) []explanation {
		return []explanation{{changedReference, written, value, cards, wasPending}}
	}
	inBothReleases(t, func(t *testing.T, j *fakeJVM) {
		j.putHumongous(arrayAt, arrayClass)
		s := j.newSampler(t)
		s.refinement = cleaningRate{cleaned: 250, seconds: 1}
		for name, test := range map[string]struct {
			before, after, timesDirtied byte
			oldValue, newValue          uint64
			want                        []explanation
		}{
			"dirtied":               {clean, dirty, 1, 0, nodesAt, changed(nodesAt, 40, false)},
			"dirtied twice":         {clean, dirty, 2, 0, nodesAt, changed(nodesAt, 80, false)},
			"dirtied, and now null": {clean, dirty, 1, nodesAt, 0, changed(0, 40, false)},
			"dirtied with no change": {
				clean, dirty, 1, nodesAt, nodesAt, []explanation{{inferredField, firstElement, 0, 40, false}},
			},
			"dirtied and refined":      {clean, clean, 0, 0, nodesAt, changed(nodesAt, 40, false)},
			"set to null":              {clean, clean, 0, nodesAt, 0, nil},
			"set within its region":    {clean, clean, 0, 0, arrayAt, nil},
			"marked by refinement":     {clean, waiting, 0, 0, 0, nil},
			"always dirty":             {dirty, dirty, 0, 0, nodesAt, changed(nodesAt, 10*(3+2), false)},
			"always waiting":           {waiting, waiting, 0, edenAt, edenAt + 16, changed(edenAt+16, 10*3, true)},
			"given a new object":       {dirty, dirty, 0, survivorAt, edenAt, changed(edenAt, 40, true)},
			"written and then cleaned": {dirty, clean, 0, 0, nodesAt, nil},
			"waiting and then dirty":   {waiting, dirty, 0, 0, nodesAt, nil},
		} {
			j.write(written, test.oldValue)
			block := j.watched(arrayAt, 2*cardSize, func() { j.write(written, test.newValue) })
			block.weight, block.gap = 10, 2*ms
			block.cardsBefore[1], block.cardsAfter[1] = test.before, test.after
			block.timesDirtied[1] = test.timesDirtied
			got := s.explainBlock(block, period{length: 8 * ms, pauses: 3})
			wantEqual(t, name, explanationsOf(got), test.want)
		}
	})
}

func TestAFractionOfACardStillCounts(t *testing.T) {
	j := newFakeJVM(jdk17)
	array := j.newArray(arrayClass, edenAt, 0)
	j.mark(array)
	block := j.watched(array, 24, func() { j.write(array+20, edenAt) })
	want := []explanation{{changedReference, array + 20, edenAt, 0.5, true}}
	wantEqual(t, "sightings", j.newSampler(t).explain(block), want)
}

func TestEachFurtherYoungObjectOnACardCountsForLess(t *testing.T) {
	inBothReleases(t, func(t *testing.T, j *fakeJVM) {
		j.write(nodesAt, edenAt) // This is on another card.
		j.write(nodesAt+cardSize, edenAt)
		j.write(nodesAt+cardSize+8, survivorAt)
		j.write(nodesAt+2*cardSize-j.width(), edenAt)
		stores := []change{
			{oldValue: edenAt, newValue: edenAt + 16}, // This slot has been counted since the last pause.
			{oldValue: 0, newValue: survivorAt},
			{oldValue: survivorAt, newValue: edenAt},
			{oldValue: 0, newValue: edenAt},
		}
		young, cards := j.newSampler(t).youngStoreCards(j.watched(nodesAt, 2*cardSize, func() {}), 1, stores)
		wantEqual(t, "young stores", young, stores[2:])
		wantEqual(t, "cards", cards, 1./3+1./4)
	})
}

func TestACardIsPutDownToTheChangeThatTheBarrierWouldMarkItFor(t *testing.T) {
	j := newFakeJVM(jdk17)
	node := j.newObject(nodesAt, nodeClass)
	block := j.watched(node, nodeSize, func() {
		j.write(node+linkOffset, node)
		j.store(node+nextOffset, edenAt)
	})
	want := []explanation{{changedReference, node + nextOffset, edenAt, 1, false}}
	wantEqual(t, "sightings", j.newSampler(t).explain(block), want)
}

// Both elements change, and only the second change counts. The sampler would choose the first if it could.
func TestAChangeThatDoesNotCountIsNotBlamedForAnotherOnItsCard(t *testing.T) {
	const first, second = spareOldAt + 16, spareOldAt + 20
	for name, test := range map[string]struct {
		card                    byte
		firstValue, secondValue uint64
		wasPending              bool
	}{
		"dirtied and refined": {clean, spareOldAt, nodesAt, false},
		"always dirty":        {dirty, spareOldAt, nodesAt, false},
		"given a new object":  {dirty, nodesAt, edenAt, true},
	} {
		j := newFakeJVM(jdk17)
		array := j.newArray(arrayClass, 0, 0)
		*j.card(array) = test.card
		block := j.watched(array, 24, func() {
			j.write(first, test.firstValue)
			j.write(second, test.secondValue)
		})
		got := j.newSampler(t).explainBlock(block, period{length: ms, pauses: 1})
		want := []explanation{{changedReference, second, test.secondValue, 1, test.wasPending}}
		wantEqual(t, name, explanationsOf(got), want)
	}
}

func TestAChangeThatDoesNotCountHidesNoEarlierOneOnItsCard(t *testing.T) {
	j := newFakeJVM(jdk17)
	node := j.newObject(nodesAt, nodeClass)
	block := j.watched(node, nodeSize, func() {
		j.store(node+linkOffset, edenAt)
		j.write(node+nextOffset, node)
	})
	want := []explanation{{changedReference, node + linkOffset, edenAt, 1, false}}
	wantEqual(t, "sightings", j.newSampler(t).explain(block), want)
}

// The JVM may overwrite a dead object with a filler at any time.
func TestABlocksObjectsAreThoseOfItsFirstCopy(t *testing.T) {
	j := newFakeJVM(jdk17)
	node := j.newObject(nodesAt, nodeClass)
	block := j.watched(node, nodeSize, func() {
		j.store(node+nextOffset, edenAt)
		j.putHeader(node, bytesClass, nodeSize-arrayHeader)
	})
	want := []explanation{{changedReference, node + nextOffset, edenAt, 1, false}}
	wantEqual(t, "sightings", j.newSampler(t).explain(block), want)
}

func TestOfSeveralChangesOnACardEachIsChosenEquallyOften(t *testing.T) {
	s := &sampler{random: rand.New(rand.NewPCG(1, 2))}
	var times [3]float64
	for range 3000 {
		times[s.sightingOfOne([]change{{newValue: 0}, {newValue: 1}, {newValue: 2}}, 1).valueAt]++
	}
	if slices.Min(times[:]) < 900 {
		t.Errorf("the changes were chosen %v times", times)
	}
}

func TestANumberThatLooksLikeAReferenceIsNoStore(t *testing.T) {
	j := newFakeJVM(jdk17)
	node := j.newObject(nodesAt, nodeClass)
	block := j.watched(node, nodeSize, func() { j.write(node+countOffset, edenAt) })
	wantEqual(t, "sightings", j.newSampler(t).explain(block), nil)
}

// Parsing a block starts with a read of its region's record.
func TestABlockIsParsedOnlyIfItMayHaveAStore(t *testing.T) {
	const at = spareOldAt
	for name, test := range map[string]struct {
		value    uint64
		isParsed bool
	}{"a reference into its own region": {spareOldAt, false}, "one into another": {nodesAt, true}} {
		j := newFakeJVM(jdk17)
		j.pad(spareOldAt, 2*blockSize)
		s := j.newSampler(t)
		block := j.watched(at, blockSize, func() { j.write(at+blockSize-8, test.value) })
		hasRead := false
		j.onRead = func(span) { hasRead = true }
		s.explain(block)
		wantEqual(t, name, hasRead, test.isParsed)
	}
}

func TestChangedWordsAreFoundOnEveryCard(t *testing.T) {
	inBothReleases(t, func(t *testing.T, j *fakeJVM) {
		const length = 3*cardSize + 64
		want := []uint64{0, cardSize - j.width(), 2 * cardSize, length - j.width()}
		block := j.watched(nodesAt, length, func() {
			for _, offset := range want {
				j.write(nodesAt+offset, edenAt)
			}
		})
		wantEqual(t, "offsets", j.newSampler(t).changedWords(block), want)
	})
}

// The written slot is on card 2 of the block. Its object starts on card 1, unless it starts elsewhere.
func TestAStoreIntoAFieldMayHaveMarkedTheHeadersCard(t *testing.T) {
	// A card's state is its value at the end of the gap, and how often it became dirty.
	type state struct{ value, timesDirtied byte }
	untouched, dirtied, refined, stillDirty := state{clean, 0}, state{dirty, 1}, state{clean, 1}, state{dirty, 0}
	const at = nodesAt + blockSize
	instance, array := &class{layoutHelper: 2048}, &class{layoutHelper: referenceArray}
	s := newFakeJVM(jdk17).newSampler(t)
	for name, test := range map[string]struct {
		class              *class
		start              uint64
		first, second, own state
		want               uint64
	}{
		"neither card is marked":       {instance, at + 600, untouched, untouched, untouched, 2},
		"both became dirty":            {instance, at + 600, untouched, dirtied, dirtied, 2},
		"the header's became dirty":    {instance, at + 600, untouched, refined, stillDirty, 1},
		"only the header's is marked":  {instance, at + 600, untouched, stillDirty, untouched, 1},
		"both were marked":             {instance, at + 600, untouched, stillDirty, stillDirty, 2},
		"in an array":                  {array, at + 600, untouched, dirtied, untouched, 2},
		"a header that starts a block": {instance, at, dirtied, untouched, untouched, 0},
		"a header before the block":    {instance, at - 8, dirtied, dirtied, untouched, 2},
	} {
		block := &watchedBlock{
			pickedBlock:  pickedBlock{at: at},
			cardsAfter:   []byte{test.first.value, test.second.value, test.own.value},
			timesDirtied: []byte{test.first.timesDirtied, test.second.timesDirtied, test.own.timesDirtied},
		}
		written := slot{at: at + 2*cardSize + 8, holder: object{at: test.start, class: test.class}}
		wantEqual(t, name, s.markedCard(block, written), test.want)
	}
}

func TestARegionsKindIsKeptUnlessItWasFree(t *testing.T) {
	j := newFakeJVM(jdk17)
	s := j.newSampler(t)
	kinds := func() []regionKind {
		return []regionKind{s.kindOfRegion(edenAt), s.kindOfRegion(freeAt), s.kindOfRegion(edenAt + 4)}
	}
	wantEqual(t, "at first", kinds(), []regionKind{edenRegion, freeRegion, freeRegion})
	j.setRegion(edenAt, oldTag, edenAt)
	j.setRegion(freeAt, edenTag, freeAt)
	wantEqual(t, "later", kinds(), []regionKind{edenRegion, edenRegion, freeRegion})
}

// The second card becomes dirty with no lasting change. Each case allocates objects from the offset where the padding
// ends, and more padding follows them.
func TestACardWithNoChangeIsPutDownToAWritableSlotOnIt(t *testing.T) {
	const from, to = cardSize, 2 * cardSize
	none := explanation{evidence: noField, cards: 1}
	inferredAt := func(offset uint64) explanation {
		return explanation{evidence: inferredField, at: spareOldAt + offset, cards: 1}
	}
	for name, test := range map[string]struct {
		start uint64
		class string
		want  explanation
	}{
		"a field before the card":         {from - 24, "a/Long", none},
		"a field that starts the card":    {from - 16, "a/Long", inferredAt(from)},
		"a field that ends the card":      {from - 8, "a/Far", inferredAt(to - 8)},
		"a field beyond the card":         {from - 8, "a/Further", none},
		"a header that starts the card":   {from, "a/Further", inferredAt(to + 8)},
		"a header that ends the card":     {to - 16, "a/Long", inferredAt(to)},
		"a header after the card":         {to, "a/Long", none},
		"a final field":                   {from, "a/Frozen", none},
		"an array that ends before":       {from - 48, arrayClass, none},
		"an array that goes onto it":      {from - 40, arrayClass, inferredAt(from)},
		"an array that starts on it":      {from + 8, arrayClass, inferredAt(from + 24)},
		"only an array's header":          {to - 16, arrayClass, none},
		"an empty array":                  {from, objectsClass, none},
		"flattened values":                {from - 24, "a/Line", explanation{evidence: unparsed, cards: 1}},
		"flattened values that end there": {from - 32, "a/Line", none},
		"an object of no class":           {from, "", explanation{evidence: unparsed, cards: 1}},
	} {
		j := newFakeJVM(jdk27)
		j.addFlatClasses()
		j.addArrayClass(objectsClass)
		j.addClass("a/Long", objectClass, 64, reference("near", 16, 0))
		j.addClass("a/Far", objectClass, 600, reference("far", 512, 0))
		j.addClass("a/Further", objectClass, 600, reference("further", 520, 0))
		j.addClass("a/Frozen", objectClass, 24, reference("value", 16, final))
		j.pad(spareOldAt, test.start)
		switch test.class {
		case arrayClass:
			j.newArray(arrayClass, 0, 0, 0, 0)
		case objectsClass:
			j.newArray(objectsClass)
		case "":
			j.allocate(spareOldAt, 16)
		default:
			j.newObject(spareOldAt, test.class)
		}
		j.pad(spareOldAt, 4*cardSize)
		block := j.watched(spareOldAt, 4*cardSize, func() { j.mark(spareOldAt + from) })
		wantEqual(t, name, j.newSampler(t).explain(block), []explanation{test.want})
	}
}

func TestEachSiteOnACardHasOneSlotChosenAtRandom(t *testing.T) {
	j := newFakeJVM(jdk17)
	nodes := j.newObjects(nodesAt, nodeClass, 3)
	s := newSampler(j.layout(t), j, 1)
	objects := s.objectsIn(nodesAt, s.bytes(nodesAt, 3*nodeSize))
	var times [3]int
	for range 3000 {
		slots, _ := s.writableSlots(objects, nodesAt, nodesAt+cardSize)
		if names := sitesOf(slots); !slices.Equal(names, []string{linkField, nextField}) {
			t.Fatalf("the slots are %v", names)
		}
		times[slices.Index(nodes, slots[1].holder.at)]++
	}
	if slices.Min(times[:]) < 900 {
		t.Errorf("the nodes were chosen %v times", times)
	}
}

func TestTheLikeliestFieldsAreThoseOnNearlyAsManyCardsAsTheCommonest(t *testing.T) {
	candidate := func(name string) slot {
		return slot{site: site{class: name}, field: field{holdsThread: name == "thread"}}
	}
	// The counts are from before this card, which adds one to each.
	for name, test := range map[string]struct {
		counts map[string]float64
		want   []string
	}{
		"no evidence":            {map[string]float64{"a": 0, "b": 0}, []string{"a", "b"}},
		"90% and 89%":            {map[string]float64{"a": 89, "b": 99, "c": 88}, []string{"a", "b"}},
		"a thread among them":    {map[string]float64{"a": 99, "thread": 89}, []string{"thread"}},
		"a thread that is rarer": {map[string]float64{"a": 99, "thread": 88}, []string{"a"}},
	} {
		cardsWith, wantCounts := inference{{class: "elsewhere"}: 500}, inference{{class: "elsewhere"}: 500}
		var candidates []slot
		for _, class := range slices.Sorted(maps.Keys(test.counts)) {
			candidates = append(candidates, candidate(class))
			cardsWith[site{class: class}] = test.counts[class]
			wantCounts[site{class: class}] = test.counts[class] + 1
		}
		wantEqual(t, name, sitesOf(cardsWith.likeliest(candidates)), test.want)
		wantEqual(t, name+", the counts", cardsWith, wantCounts)
	}
}

// Both fields of the Node are on the card, but only next has been on earlier ones.
func TestACardWithNoChangeIsAlwaysPutDownToTheLikeliestField(t *testing.T) {
	j := newFakeJVM(jdk17)
	node := j.newObject(nodesAt, nodeClass)
	block := j.watched(node, nodeSize, func() { j.mark(node) })
	s := newSampler(j.layout(t), j, 1)
	s.inference[site{class: "a.Outer$Node", field: "next"}] = 100
	for range 20 {
		wantEqual(t, "sightings", s.explain(block), []explanation{{inferredField, node + nextOffset, 0, 1, false}})
	}
}

func TestInferenceStartsAgainAfter16384Sites(t *testing.T) {
	for sites, want := range map[int]int{16384: 16384, 16385: 0} {
		cardsWith := inference{}
		for i := range sites {
			cardsWith[site{class: fmt.Sprint(i)}] = 1
		}
		cardsWith.likeliest(nil)
		wantEqual(t, fmt.Sprint("sites left of ", sites), len(cardsWith), want)
	}
}

// The array has 4,096 cards. Of each 128, the one a quarter of the way in is read: 32, 160, 288 and so on.
func TestEvenlySpacedCardsOfANewArrayAreRead(t *testing.T) {
	inBothReleases(t, func(t *testing.T, j *fakeJVM) {
		j.putHumongous(arrayAt, arrayClass)
		card := func(n uint64) uint64 { return arrayAt + n*cardSize }
		j.store(card(31), nodesAt)
		j.mark(card(32))
		j.write(card(161)-j.width(), nodesAt)
		j.write(card(288), arrayAt) // The barrier ignores this reference within one region.
		j.write(card(289), nodesAt)
		j.write(card(416)+8, nodesAt)
		j.write(card(416)+16, edenAt)
		j.store(card(544), nodesAt)
		j.unreadable = j.cardAddress(card(544))
		*j.card(card(4000)) = waiting
		s := j.newSampler(t)
		wantEqual(t, "sightings", explanationsOf(s.explainNewArray(s.readObject(arrayAt))), []explanation{
			{inferredField, card(32), 0, 128, false},
			{inferredField, card(160), nodesAt, 128, false},
			{inferredField, card(416), nodesAt, 128, false},
			{inferredField, card(4000), 0, 128, false},
		})
	})
}

// The array takes one card and a half. Of the 32 places that are read, 22 are on the first.
func TestWhatIsAroundANewArraysElementsIsNoValue(t *testing.T) {
	j := newFakeJVM(jdk27)
	array := j.newArray(arrayClass, make([]uint64, (768-arrayHeader)/8)...)
	s := j.newSampler(t)
	o := s.readObject(array)
	j.write(array+8, edenAt)
	j.store(array+768, edenAt)
	j.mark(array)
	want := slices.Concat(
		slices.Repeat([]explanation{{inferredField, array + 16, 0, 1.5 / 32, false}}, 22),
		slices.Repeat([]explanation{{inferredField, array + 512, 0, 1.5 / 32, false}}, 10),
	)
	wantEqual(t, "sightings", explanationsOf(s.explainNewArray(o)), want)
}

// The array takes two cards, and the only reference is in the first element of the second.
func TestANewArraysFirstCardIsReadOnlyToItsEnd(t *testing.T) {
	j := newFakeJVM(jdk27)
	array := j.newArray(arrayClass, make([]uint64, (2*cardSize-arrayHeader)/8)...)
	j.write(array+cardSize, edenAt)
	s := j.newSampler(t)
	want := slices.Repeat([]explanation{{inferredField, array + cardSize, edenAt, 2. / 32, false}}, 16)
	wantEqual(t, "sightings", explanationsOf(s.explainNewArray(s.readObject(array))), want)
}

func TestAStoredValueIsDescribedUnlessAPauseMayHaveMovedIt(t *testing.T) {
	j := newFakeJVM(jdk17)
	sightings := []sighting{
		{valueAt: 0},
		{valueAt: j.newObject(edenAt, objectClass)},
		{valueAt: j.newObject(survivorAt, "a/Base")},
		{valueAt: j.newObject(nodesAt, nodeClass)},
		{valueAt: freeAt},
		{valueAt: j.putHeader(heapAt-64, nodeClass, 0)},
	}
	s := j.newSampler(t)
	values := func() (got []storedValue) {
		for _, seen := range s.withValues(sightings, 0) {
			got = append(got, seen.value)
		}
		return got
	}
	want := []storedValue{{}, {"java.lang.Object", true}, {"a.Base", true}, {"a.Outer$Node", false}, {}, {}}
	wantEqual(t, "values", values(), want)
	j.collect()
	wantEqual(t, "values after a pause", values(), make([]storedValue, 6))
}
