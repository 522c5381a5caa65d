package heap

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// store is a kind of store. The zero one stands for those that did not parse.
type store struct {
	site
	value   string
	isYoung bool
}

// cards is what was seen of a kind of store.
type cards struct {
	seen float64
	// dirtied estimates the cards that it made dirty, in all of the heap.
	dirtied float64
	// hot estimates those that it writes all the time, times the seconds for which they were watched.
	hot float64
}

// batch sums some of the rounds.
type batch struct {
	stores map[store]cards
	// cleanings is how often a dirty card was cleaned in seconds.
	cleanings, seconds float64
}

// count shares the card among its stores.
func (card *sighting) count(isHot bool) {
	if card.batch.stores == nil {
		card.batch.stores = map[store]cards{}
	}
	part := 1 / float64(len(card.stores))
	for _, s := range card.stores {
		c := card.batch.stores[s]
		if c.seen += part; isHot {
			c.hot += part * card.weight * card.seconds
		} else {
			c.dirtied += part * card.weight
		}
		card.batch.stores[s] = c
	}
}

// tally deals the rounds out to batches, whose differences give the margin of error.
type tally struct {
	batches [16]batch
	// pauseRate is the collections in a second of the application's time.
	pauseRate float64
	// seconds is for how long blocks were watched.
	seconds float64
}

// studentT is the 95% quantile for that many batches.
const studentT = 2.13

// refinementRate is how often in a second a dirty card is cleaned between pauses, by all batches but one.
func (t *tally) refinementRate(without int) float64 {
	cleaned, seconds := 0.0, math.SmallestNonzeroFloat64
	for i, b := range t.batches {
		if i != without {
			cleaned, seconds = cleaned+b.cleanings, seconds+b.seconds
		}
	}
	return cleaned / seconds
}

// shares divides the dirtied cards by all batches but one. A hot card
// is never seen clean, yet is dirtied anew as often as any dirty card is cleaned.
func (t *tally) shares(without int) (byStore map[store]float64, bySite map[site]float64, total float64) {
	byStore, bySite = map[store]float64{}, map[site]float64{}
	rate, total := t.pauseRate+t.refinementRate(without), math.SmallestNonzeroFloat64
	for i, b := range t.batches {
		for s, c := range b.stores {
			if i != without {
				byStore[s] += c.dirtied + rate*c.hot
				total += c.dirtied + rate*c.hot
			}
		}
	}
	for s := range byStore {
		byStore[s] /= total
		bySite[s.site] += byStore[s]
	}
	return byStore, bySite, total
}

const (
	// With fewer cards in all, or for a field, its share would be noise.
	leastCards, leastFieldCards = 100, 3
	// So would shares with a wider margin.
	mostMargin = 0.3
	// Fewer cards in a second take about a thousandth of a core.
	leastRate = 1000
	// With a larger part that did not parse, the rest says little.
	mostUnparsed         = 0.5
	maxStores, maxValues = 20, 5
)

func (t *tally) result() *result.Blame {
	res := &result.Blame{Schema: result.Schema, Warnings: []result.Warning{}, Stores: []result.Store{}}
	warn := func(code, message string) {
		res.Warnings = append(res.Warnings, result.Warning{Code: code, Message: message, Count: 1})
	}
	seen, all := map[site]float64{}, 0.0
	for _, b := range t.batches {
		for s, c := range b.stores {
			seen[s.site], all = seen[s.site]+c.seen, all+c.seen
		}
	}
	res.Cards = uint64(math.Round(all))
	if res.Cards < leastCards {
		warn("too-few-stores", fmt.Sprintf("too few stores seen (%s): the application stores few references into old objects, "+
			"or was not watched for long enough under load, after its first 2 s", units.Plural(res.Cards, "card")))
		return res
	}
	byStore, bySite, total := t.shares(-1)
	unparsed := bySite[site{}]
	if res.UnparsedShare = new(rounded(unparsed)); unparsed > mostUnparsed {
		warn("unparsed", fmt.Sprintf("no field is named, since %s of the changed cards did not parse; "+
			"this JVM may lay out its objects in a way that g1refine does not know", units.Percent(unparsed)))
		return res
	}
	if total < leastRate*t.seconds {
		warn("too-few-stores", "too few stores to cost much: by estimate, these dirty less than one card a millisecond")
	}
	variances := map[site]float64{} // by the jackknife
	for i := range t.batches {
		_, others, _ := t.shares(i)
		for s, share := range bySite {
			variances[s] += (others[s] - share) * (others[s] - share) * (1 - 1/float64(len(t.batches)))
		}
	}
	for _, variance := range variances {
		if studentT*math.Sqrt(variance) > mostMargin {
			warn("too-few-stores", "too few stores seen to tell their shares apart: watch for longer, under a steady load")
			return res
		}
	}
	for _, s := range weightiest(bySite, func(s site) string { return s.class + s.field }) {
		if s.class != "" && seen[s] >= leastFieldCards && rounded(bySite[s]) > 0 && len(res.Stores) < maxStores {
			// What was never seen may still be 3 in all, and what did not parse may all be this field's.
			margin := max(studentT*math.Sqrt(variances[s]), 3/all) + unparsed
			res.Stores = append(res.Stores, describe(s, bySite[s], min(1, margin), byStore))
		}
	}
	return res
}

func describe(s site, share, margin float64, byStore map[store]float64) result.Store {
	out := result.Store{Class: s.class, IsStatic: s.isStatic, Share: rounded(share), Margin: math.Ceil(margin*1e3) / 1e3}
	if s.field != "" {
		out.Field = &s.field
	}
	values := map[string]float64{}
	for kind, part := range byStore {
		if kind.site == s {
			if values[kind.value] += part / share; kind.isYoung {
				out.YoungShare += part / share
			}
		}
	}
	out.YoungShare = rounded(out.YoungShare)
	for _, class := range weightiest(values, func(class string) string { return class })[:min(maxValues, len(values))] {
		out.Values = append(out.Values, result.StoredValue{Class: class, Share: rounded(values[class])})
	}
	return out
}

func weightiest[K comparable](shares map[K]float64, name func(K) string) []K {
	return slices.SortedFunc(maps.Keys(shares), func(a, b K) int {
		return cmp.Or(cmp.Compare(shares[b], shares[a]), cmp.Compare(name(a), name(b)))
	})
}

func rounded(share float64) float64 { return math.Round(share*1e3) / 1e3 }
