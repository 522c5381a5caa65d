package logparse

// digits is a place in a line with up to eight of them.
type digits struct {
	// pairer joins neighbouring digits, and in the same multiplication moves them
	// to the end of their word, which drops the text that follows.
	pairer uint64
	at     uint16
	slot   uint8 // among an event's values, for a count
}

func digitsAt(at, count int) digits {
	return digits{at: uint16(at), pairer: (10<<8 + 1) << (64 - 8*count)}
}

func (d *digits) value(w *window) uint64 {
	return joinPairs(w.word(int(d.at)) & 0x0f0f0f0f0f0f0f0f * d.pairer)
}

// clockDigits is a time: the sum of two groups of digits, in their units, and
// perhaps of a date's minute. A group that is not there has the unit 0.
type clockDigits struct {
	high, low         digits
	highUnit, lowUnit int64
	dateAt            int // 0 unless it is a date
}

func (c *clockDigits) value(w *window) int64 {
	return int64(c.high.value(w))*c.highUnit + int64(c.low.value(w))*c.lowUnit
}
