package tune

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/refine/result"
)

// Candidate is a change to try: flags, another JDK, or both. The zero value changes nothing.
type Candidate struct {
	flags []string
	jdk   *jdk
}

// ParseCandidate takes JVM options apart at spaces. A word that is no option is a JDK's home, or its java launcher.
func ParseCandidate(ctx context.Context, text string) (Candidate, error) {
	var c Candidate
	var path []string
	for word := range strings.FieldsSeq(text) {
		if strings.HasPrefix(word, "-") {
			c.flags = append(c.flags, word)
		} else {
			path = append(path, word)
		}
	}
	if path == nil && c.flags == nil {
		return c, errors.New("it has no flag and no JDK")
	}
	if path == nil {
		return c, nil
	}
	var err error
	c.jdk, err = findJDK(ctx, strings.Join(path, " "))
	return c, err
}

// planned returns the steps of a run's plan that flags can take.
func planned(run *result.Run) (candidates []Candidate) {
	for _, step := range run.Plan {
		if len(step.Flags) > 0 {
			candidates = append(candidates, Candidate{flags: step.Flags})
		}
	}
	return candidates
}

const baseLabel = "base"

func (c Candidate) label() string {
	switch {
	case c.jdk != nil:
		return strings.Join(slices.Concat([]string{"the JDK in " + c.jdk.given}, c.flags), " ")
	case c.flags != nil:
		return strings.Join(c.flags, " ")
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
	return fmt.Sprintf("try-%s-%x", readable[max(0, len(readable)-maxReadable):], hash[:3])
}
