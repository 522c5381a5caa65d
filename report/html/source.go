package html

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/report/internal/view"
)

// Source is how to read a run again, for the commands that a page offers where it holds too little.
type Source struct {
	// Arguments are the inputs, with any flags that choose among them.
	Arguments []string
	// Run is the run's number among them, or 0 if there is no need to say.
	Run int
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// shellWords quotes for a POSIX shell, so that pasting a file's name runs nothing.
func (s Source) shellWords() string {
	words := s.Arguments
	if s.Run > 0 {
		words = append([]string{"--run", strconv.Itoa(s.Run)}, words...)
	}
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = view.Safe(word)
		if !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(quoted[i], "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
