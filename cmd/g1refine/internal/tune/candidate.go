package tune

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Candidate is a change to try: flags, another JDK, or both. The zero value changes nothing.
type Candidate struct {
	moves []*move
	jdk   *jdk
}

// move turns one knob. A candidate has at most one for each.
type move struct {
	knob    string
	options []string
	// bolder goes further the same way.
	bolder *move
}

func (c Candidate) options() (options []string) {
	for _, m := range c.moves {
		options = append(options, m.options...)
	}
	return options
}

// with returns the two together, unless they turn the same knob.
func (c Candidate) with(single Candidate) []Candidate {
	if slices.ContainsFunc(c.moves, func(m *move) bool { return m.knob == single.moves[0].knob }) {
		return nil
	}
	byKnob := func(a, b *move) int { return strings.Compare(a.knob, b.knob) }
	return []Candidate{{moves: slices.SortedFunc(slices.Values(slices.Concat(c.moves, single.moves)), byKnob)}}
}

func (c Candidate) isPartOf(other Candidate) bool {
	return len(c.moves) < len(other.moves) && !slices.ContainsFunc(c.moves, func(m *move) bool { return !slices.Contains(other.moves, m) })
}

// further returns the candidate with each of its moves in turn made bolder.
func (c Candidate) further() (bolder []Candidate) {
	for i, m := range c.moves {
		if m.bolder != nil {
			bolder = append(bolder, Candidate{moves: slices.Replace(slices.Clone(c.moves), i, i+1, m.bolder)})
		}
	}
	return bolder
}

// ParseCandidate takes JVM options apart at spaces. A word that is no option is a JDK's home, or its java launcher.
func ParseCandidate(ctx context.Context, text string) (Candidate, error) {
	given := &move{}
	c := Candidate{moves: []*move{given}}
	var path []string
	for word := range strings.FieldsSeq(text) {
		if strings.HasPrefix(word, "-") {
			given.options = append(given.options, word)
		} else {
			path = append(path, word)
		}
	}
	if path == nil && given.options == nil {
		return c, errors.New("it has no flag and no JDK")
	}
	if path == nil {
		return c, nil
	}
	var err error
	c.jdk, err = findJDK(ctx, strings.Join(path, " "))
	return c, err
}

const baseLabel, candidatePrefix = "base", "try-"

func (c Candidate) label() string {
	switch {
	case c.jdk != nil:
		return strings.Join(slices.Concat([]string{"the JDK in " + c.jdk.given}, c.options()), " ")
	case c.moves != nil:
		return strings.Join(c.options(), " ")
	default:
		return baseLabel
	}
}

var unsafeInName = regexp.MustCompile(`(-XX:|[^A-Za-z0-9])+`)

// dirName is readable, and ends in a hash since +Flag and -Flag would read alike.
func (c Candidate) dirName() string {
	const maxReadable = 48
	label := c.label()
	if label == baseLabel {
		return label
	}
	readable, hash := strings.Trim(unsafeInName.ReplaceAllString(label, "-"), "-"), sha256.Sum256([]byte(label))
	return fmt.Sprintf("%s%s-%x", candidatePrefix, readable[max(0, len(readable)-maxReadable):], hash[:3])
}
