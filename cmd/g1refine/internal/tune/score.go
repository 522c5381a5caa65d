package tune

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

// score is what a run printed of its own speed.
type score struct {
	// text is the user's figure. What its commas mean shows only among all of an experiment's scores.
	text string
	// value is JMH's, the geometric mean of so many parts.
	value         float64
	parts         int
	unit          string
	lowerIsBetter bool
}

var (
	commaGroups = regexp.MustCompile(`^-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$`)
	pointGroups = regexp.MustCompile(`^-?[1-9]\d{0,2}(\.\d{3})+(,\d+)?$`)
)

func (s *score) provesDecimalComma() bool {
	return strings.Contains(s.text, ",") && !commaGroups.MatchString(s.text)
}

// read returns NaN for a text that is no number.
func (s *score) read(hasDecimalComma bool) float64 {
	if s.parts > 0 {
		return s.value
	}
	text := strings.ReplaceAll(s.text, ",", "")
	if hasDecimalComma && pointGroups.MatchString(s.text) {
		text = strings.NewReplacer(".", "", ",", ".").Replace(s.text)
	} else if isPlain := strings.Count(s.text, ",")+strings.Count(s.text, ".") == 1; s.provesDecimalComma() || hasDecimalComma && isPlain {
		text = strings.ReplaceAll(s.text, ",", ".")
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsInf(value, 0) {
		return math.NaN()
	}
	return value
}
