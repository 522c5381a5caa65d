package periods

import "time"

// Starts yields, in order, the times so far at which a later period may yet be found to begin. They are fewer than maxPieces.
func (c *Cutter) Starts(yield func(time.Duration) bool) {
	for _, p := range c.pieces {
		if !yield(p.To) {
			return
		}
	}
}
