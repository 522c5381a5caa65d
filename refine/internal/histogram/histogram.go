// Package histogram keeps percentiles of any number of samples in little memory.
package histogram

import "math"

// A bucket spans under 0.8% of its value: 128 of them to each power of two.
const (
	subBits     = 7
	minExponent = -10
	buckets     = 44 << subBits
	// Buckets are allocated a page at a time, as samples fall in them.
	pageSize = 32
)

// bucket keeps its largest sample, so that a percentile is a value that occurred.
type bucket struct {
	count   uint64
	largest float64
}

// Histogram counts positive samples. The zero value is empty.
type Histogram struct {
	pages    [buckets / pageSize]*[pageSize]bucket
	count    uint64
	min, max float64
}

// Add counts a sample, which must be positive and finite.
func (h *Histogram) Add(v float64) {
	if h.count == 0 || v < h.min {
		h.min = v
	}
	if v > h.max {
		h.max = v
	}
	h.count++
	const bias, mantissaBits = 1023, 52
	index := int(math.Float64bits(v)>>(mantissaBits-subBits)) - (bias+minExponent)<<subBits
	index = min(max(index, 0), buckets-1)
	b := &h.page(index / pageSize)[index%pageSize]
	b.count++
	if v > b.largest {
		b.largest = v
	}
}

func (h *Histogram) page(i int) *[pageSize]bucket {
	if h.pages[i] == nil {
		h.pages[i] = new([pageSize]bucket)
	}
	return h.pages[i]
}

// Merge adds other's samples.
func (h *Histogram) Merge(other *Histogram) {
	if other.count == 0 {
		return
	}
	if h.count == 0 || other.min < h.min {
		h.min = other.min
	}
	h.max = max(h.max, other.max)
	h.count += other.count
	for i, from := range &other.pages {
		if from == nil {
			continue
		}
		into := h.page(i)
		for j := range from {
			if from[j].count > 0 {
				into[j] = bucket{into[j].count + from[j].count, max(into[j].largest, from[j].largest)}
			}
		}
	}
}

// Clone returns a copy that can be added to on its own.
func (h *Histogram) Clone() (clone Histogram) {
	clone.Merge(h)
	return clone
}

// Count returns the number of samples.
func (h *Histogram) Count() uint64 { return h.count }

// Range returns the smallest and the largest sample, exactly.
func (h *Histogram) Range() (smallest, largest float64) { return h.min, h.max }

// Percentile returns the nearest-rank percentile, or a sample at most 0.8% over it.
func (h *Histogram) Percentile(percent uint64) float64 {
	rank := (h.count*percent + 99) / 100
	if rank <= 1 {
		return h.min
	}
	var seen uint64
	for _, page := range &h.pages {
		if page == nil {
			continue
		}
		for i := range page {
			if seen += page[i].count; seen >= rank {
				return page[i].largest
			}
		}
	}
	return h.max
}
