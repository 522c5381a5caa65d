package input

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/g1refine/g1refine/logparse/internal/scan"
)

// nameFilter applies the user's globs to the names of files that were found.
type nameFilter struct{ include, exclude []string }

func (f nameFilter) validate() error {
	for _, pattern := range slices.Concat(f.include, f.exclude) {
		if !doublestar.ValidatePattern(pattern) {
			return fmt.Errorf("%q is not a valid glob", pattern)
		}
	}
	return nil
}

func (f nameFilter) excludes(name string) bool { return matchesAny(f.exclude, name) }
func (f nameFilter) includes(name string) bool {
	return len(f.include) == 0 || matchesAny(f.include, name)
}

// matchesAny tries the name, and each directory or archive that it lies in.
func matchesAny(patterns []string, name string) bool {
	name = strings.ReplaceAll(name, memberSeparator, "/")
	for ; name != "." && name != "/"; name = path.Dir(name) {
		for _, pattern := range patterns {
			subject := name
			if !strings.Contains(pattern, "/") {
				subject = path.Base(name)
			}
			if doublestar.MatchUnvalidated(strings.TrimSuffix(pattern, "/"), subject) {
				return true
			}
		}
	}
	return false
}

// isClutter reports whether a found name is one that never holds a log: macOS's
// resource forks, git's store, and Java's own archives.
func isClutter(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if part == "__MACOSX" || part == ".git" || strings.HasPrefix(part, "._") {
			return true
		}
	}
	return slices.Contains([]string{".jar", ".war", ".ear"}, path.Ext(name))
}

// looksBinary reports whether an input that starts with head is no text in any
// encoding that logparse takes. NULs say nothing: holes and UTF-16 have them.
func looksBinary(head []byte) bool {
	controls := 0
	for _, c := range head {
		if c != 0 && c < ' ' && c != '\x1b' && (c < '\b' || c > '\r') {
			controls++
		}
	}
	return controls > 2+len(head)/64 && !scan.IsMarkedUTF16(head)
}
