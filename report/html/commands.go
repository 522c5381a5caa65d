package html

import (
	"regexp"
	"strings"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/report/internal/view"
)

var (
	plainWord    = regexp.MustCompile(`^[\w@%+=:,./-]+$`)
	needsLogging = regexp.MustCompile(`gc\+\w|uptimenanos|Not logged`)
)

// shellWords quotes for a POSIX shell, so that pasting a file's name runs nothing.
func shellWords(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = view.Safe(word)
		if !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(quoted[i], "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// commandsFor gives whole, to be copied, what some sentences ask for by a part of it, such as "log gc+phases=debug".
func commandsFor(sentences string) (commands []view.Fact) {
	if needsLogging.MatchString(sentences) {
		commands = append(commands, view.Fact{Label: "To log what is missing, run the JVM with", Text: refine.LogOption})
	}
	if strings.Contains(sentences, "g1refine record") {
		commands = append(commands, view.Fact{Label: "To record a run, put this before its java command:", Text: "g1refine record -o gc.log --"})
	}
	return commands
}
