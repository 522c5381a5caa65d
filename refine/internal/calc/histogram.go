package calc

import (
	"math"
	"slices"
)

// A histogram's buckets are log-linear: each power of two is divided into 128 buckets of equal width, so a bucket
// spans less than 0.8% of its value. A sample's bucket is read straight from the bits of its float64: the exponent,
// followed by the first seven bits of the mantissa.
const (
	bucketBits = 7
	// The buckets cover 2^-10 to 2^34. A sample outside that range goes into the first or the last bucket.
	minExponent = -10
	bucketCount = 44 << bucketBits
	// Buckets are allocated a page at a time, as samples fall into them, so that a short run needs little memory.
	bucketsPerPage = 16
)

type bucket struct {
	count  uint64
	weight float64
	// largest is the bucket's largest sample. It stands for the bucket, so a percentile is a value that occurred.
	largest float64
}

type page [bucketsPerPage]bucket

// Histogram gives the percentiles of any number of samples in bounded memory. The zero value is empty.
type Histogram struct {
	// pages runs from the page of the smallest sample, whose number is firstPage, to that of the largest.
	// A page between them is nil until a sample falls into it.
	pages     []*page
	firstPage int

	count    uint64
	weight   float64
	min, max float64
}

// Add counts a sample, which must be finite and not negative.
func (h *Histogram) Add(v float64) { h.AddWeighted(v, 1) }

// AddWeighted counts a sample once for [Histogram.Percentile], and by its weight for [Histogram.WeightedPercentile].
func (h *Histogram) AddWeighted(v, weight float64) {
	if h.count == 0 || v < h.min {
		h.min = v
	}
	if v > h.max {
		h.max = v
	}
	h.count++
	h.weight += weight

	index := bucketIndex(v)
	p := h.page(index / bucketsPerPage)
	if p == nil {
		p = h.addPage(index / bucketsPerPage)
	}
	b := &p[index%bucketsPerPage]
	b.count++
	b.weight += weight
	if v > b.largest {
		b.largest = v
	}
}

func bucketIndex(v float64) int {
	const exponentBias, mantissaBits = 1023, 52
	exponentAndMantissa := int(math.Float64bits(v) >> (mantissaBits - bucketBits))
	index := exponentAndMantissa - (exponentBias+minExponent)<<bucketBits
	return min(max(index, 0), bucketCount-1)
}

// page returns the page with the given number, or nil if no sample has fallen into it.
func (h *Histogram) page(number int) *page {
	if i := number - h.firstPage; uint(i) < uint(len(h.pages)) {
		return h.pages[i]
	}
	return nil
}

func (h *Histogram) addPage(number int) *page {
	if len(h.pages) == 0 {
		h.firstPage = number
	}
	if missing := h.firstPage - number; missing > 0 {
		h.pages = slices.Concat(make([]*page, missing), h.pages)
		h.firstPage = number
	}
	i := number - h.firstPage
	if missing := i + 1 - len(h.pages); missing > 0 {
		h.pages = append(h.pages, make([]*page, missing)...)
	}
	h.pages[i] = new(page)
	return h.pages[i]
}

// Merge adds the samples of another histogram.
func (h *Histogram) Merge(other *Histogram) {
	if other.count == 0 {
		return
	}
	if h.count == 0 || other.min < h.min {
		h.min = other.min
	}
	h.max = max(h.max, other.max)
	h.count += other.count
	h.weight += other.weight
	for i, from := range other.pages {
		if from == nil {
			continue
		}
		into := h.page(other.firstPage + i)
		if into == nil {
			into = h.addPage(other.firstPage + i)
		}
		for j := range from {
			into[j].count += from[j].count
			into[j].weight += from[j].weight
			into[j].largest = max(into[j].largest, from[j].largest)
		}
	}
}

// Count returns the number of samples.
func (h *Histogram) Count() uint64 { return h.count }

// Range returns the smallest and the largest sample, exactly.
func (h *Histogram) Range() (smallest, largest float64) { return h.min, h.max }

// Percentile returns the nearest-rank percentile, or a sample that is at most 0.8% larger.
func (h *Histogram) Percentile(percent uint64) float64 {
	rank := (h.count*percent + 99) / 100
	if rank <= 1 {
		return h.min
	}
	return h.firstToReach(float64(rank), func(b *bucket) float64 { return float64(b.count) })
}

// WeightedPercentile returns the smallest sample that, together with all smaller ones, has the given percentage of
// the weight, or a sample that is at most 0.8% larger.
func (h *Histogram) WeightedPercentile(percent uint64) float64 {
	return h.firstToReach(h.weight*float64(percent)/100, func(b *bucket) float64 { return b.weight })
}

// firstToReach sums the buckets' sizes from the smallest sample up, and returns the sample at which they reach needed.
func (h *Histogram) firstToReach(needed float64, size func(*bucket) float64) float64 {
	var sum float64
	for _, p := range h.pages {
		if p == nil {
			continue
		}
		for i := range p {
			sum += size(&p[i])
			if p[i].count > 0 && sum >= needed {
				return p[i].largest
			}
		}
	}
	return h.max
}
