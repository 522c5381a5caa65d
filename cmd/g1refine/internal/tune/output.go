package tune

// This file reads what a trial's command printed: its score, its crashes, and its last words.

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/refine/harness"
)

// output is what matters in all that a command printed.
type output struct {
	// scorePattern is the user's --score, or nil. scoreText is the text that it last found, or nil.
	scorePattern *regexp.Regexp
	scoreText    *string
	jmh          harness.JMHOutput
	// tail is the last few lines, which may say why the command failed.
	tail []string
	// crashes has each kind of uncaught exception or fatal error, once.
	crashes []string
}

const (
	tailLines     = 4
	maxTailLength = 200
	maxCrashes    = 100
	// maxLineLength is where a line is cut into pieces, which are then read as lines.
	maxLineLength = 1 << 20
)

func readOutput(path string, scorePattern *regexp.Regexp) (*output, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // It was only read from.
	o := &output{scorePattern: scorePattern}
	lines := bufio.NewReaderSize(file, maxLineLength)
	for {
		line, _, err := lines.ReadLine()
		if errors.Is(err, io.EOF) {
			return o, nil
		}
		if err != nil {
			return nil, err
		}
		o.addLine(line)
	}
}

// optionsNotice is how a JVM repeats the variables that our flags reach it by. A score must not be found in it.
var optionsNotice = regexp.MustCompile(`^(NOTE: )?Picked up \w+_OPTIONS`)

// crashNotice is how a JVM says that it, or one of its threads, has died. The command may still end with status 0: if
// the thread was not the main one, or if the JVM was not the last command of a script or a pipe.
var crashNotice = regexp.MustCompile(
	`Exception in thread ".*?" ([\w.$]+)|(java\.lang\.OutOfMemoryError)|(fatal error) has been detected`)

func (o *output) addLine(raw []byte) {
	o.jmh.ReadLine(raw)
	line := string(raw)
	words := strings.Fields(line)
	if len(words) == 0 || optionsNotice.MatchString(line) {
		return
	}
	if o.scorePattern != nil {
		for _, match := range o.scorePattern.FindAllStringSubmatch(line, -1) {
			// The score is the first group, or the whole match if the pattern has no group.
			o.scoreText = &match[min(1, len(match)-1)]
		}
	}
	if match := crashNotice.FindStringSubmatch(line); match != nil {
		crash := cmp.Or(match[1:]...)
		if !slices.Contains(o.crashes, crash) && len(o.crashes) < maxCrashes {
			o.crashes = append(o.crashes, crash)
		}
	}
	if isStackFrame := words[0] == "at" || words[0] == "..."; !isStackFrame {
		if len(o.tail) == tailLines {
			o.tail = o.tail[1:]
		}
		o.tail = append(o.tail, fmt.Sprintf("%.*s", maxTailLength, strings.Join(words, " ")))
	}
}

// score is what a trial printed about its own speed. It is either the user's or JMH's.
type score struct {
	// text is the user's score. It stays text, since what its commas mean may show only in another trial's score.
	text string
	// jmhMean is the geometric mean of JMH's results, and jmhResults is how many there are.
	jmhMean    float64
	jmhResults int

	unit          string
	lowerIsBetter bool
}

// jmhScore returns the geometric mean of the results in JMH's last table, or nil if there is none.
// If they mix throughputs and times, those unlike the first are inverted, so that all improve in the same direction.
func (o *output) jmhScore() *score {
	// JMH prints a result too small for its column as 0, which would make the whole mean 0.
	results := filter(o.jmh.Scores(), func(r harness.JMHScore) bool { return r.Score > 0 })
	if len(results) == 0 {
		return nil
	}
	s := &score{jmhMean: 1, jmhResults: len(results), unit: results[0].Unit, lowerIsBetter: results[0].LowerIsBetter()}
	for _, r := range results {
		exponent := 1 / float64(len(results))
		if r.LowerIsBetter() != s.lowerIsBetter {
			exponent = -exponent
		}
		s.jmhMean *= math.Pow(r.Score, exponent)
		if r.Unit != s.unit {
			s.unit = ""
		}
	}
	return s
}

// These match numbers whose thousands are grouped by commas, as in 1,234.5, and by points, as in 1.234,5.
var (
	groupedByCommas = regexp.MustCompile(`^-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$`)
	groupedByPoints = regexp.MustCompile(`^-?[1-9]\d{0,2}(\.\d{3})+(,\d+)?$`)
)

// provesDecimalComma reports whether the score has a comma that cannot be a separator of thousands, as in 12,5.
func (s *score) provesDecimalComma() bool {
	return strings.Contains(s.text, ",") && !groupedByCommas.MatchString(s.text)
}

// number returns the score's value, or NaN if its text is no number. hasDecimalComma says whether any score of the
// experiment proves that the command writes a decimal comma, in which case 900,250 is 900.25.
func (s *score) number(hasDecimalComma bool) float64 {
	if s.jmhResults > 0 {
		return s.jmhMean
	}
	hasOneSeparator := strings.Count(s.text, ",")+strings.Count(s.text, ".") == 1
	var text string
	switch {
	case hasDecimalComma && groupedByPoints.MatchString(s.text):
		text = strings.NewReplacer(".", "", ",", ".").Replace(s.text)
	case s.provesDecimalComma(), hasDecimalComma && hasOneSeparator:
		text = strings.ReplaceAll(s.text, ",", ".")
	default:
		text = strings.ReplaceAll(s.text, ",", "")
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsInf(value, 0) {
		return math.NaN()
	}
	return value
}
