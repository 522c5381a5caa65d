package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// walker turns arguments into files, without opening any.
type walker struct {
	filter  nameFilter
	stdin   io.Reader
	skipDir string
	// visited has the canonical path of all that was added, so that each file is read once, and
	// links cannot make a loop.
	visited map[string]bool

	files  []*File
	onDisk []string
}

// visit notes a path, and reports whether it is new.
func (w *walker) visit(canonicalPath string) bool {
	isNew := !w.visited[canonicalPath]
	w.visited[canonicalPath] = true
	return isNew
}

// canonical returns a path as an absolute one without links, as far as that can be found.
func canonical(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		name = resolved
	}
	if absolute, err := filepath.Abs(name); err == nil {
		return absolute
	}
	return name
}

// addArgument adds what the user named. A name is taken as a glob only if no file has it.
func (w *walker) addArgument(ctx context.Context, argument string) {
	f := &File{Path: argument, Name: filepath.Base(argument), isNamed: true}
	if argument == "-" {
		if w.visit(argument) {
			w.addPipe(f, func() (io.Reader, func(), error) { return w.stdin, noRelease, nil })
		}
		return
	}
	info, err := os.Stat(argument)
	if err != nil && strings.ContainsAny(argument, "*?[{") {
		w.addGlob(ctx, f)
		return
	}
	w.add(ctx, f, canonical(argument), info, err)
}

// add adds a file or directory that was named or found, given the results of [os.Stat] for it.
func (w *walker) add(ctx context.Context, f *File, canonicalPath string, info fs.FileInfo, statErr error) {
	if !w.visit(canonicalPath) {
		return
	}
	switch {
	case statErr != nil:
		f.err = withoutPath(statErr)
		w.files = append(w.files, f)
	case info.IsDir():
		w.addDirectory(ctx, f, canonicalPath)
	case info.Mode().IsRegular():
		f.Size = info.Size()
		f.ModTime = info.ModTime()
		f.open = openOnDisk(f.Path)
		w.files = append(w.files, f)
		w.onDisk = append(w.onDisk, f.Path)
	case f.isNamed: // A pipe that was merely found is passed over, since reading it could block for ever.
		w.addPipe(f, openOnDisk(f.Path))
	}
}

func (w *walker) addPipe(f *File, open opener) {
	f.Size = -1
	f.isPipe = true
	f.open = open
	w.files = append(w.files, f)
}

func (w *walker) addGlob(ctx context.Context, pattern *File) {
	matches, err := doublestar.FilepathGlob(pattern.Path, doublestar.WithNoFollow())
	if err != nil || len(matches) == 0 {
		pattern.err = errors.New("no such file, and no file matches it as a pattern")
		w.files = append(w.files, pattern)
	}
	slices.Sort(matches)
	for _, match := range matches {
		if _, err := os.Stat(match); err == nil {
			w.addArgument(ctx, match)
		}
	}
}

// addDirectory adds the regular files under dir. Links come last, so that a file which is there
// under its own name too is known by that.
func (w *walker) addDirectory(ctx context.Context, dir *File, canonicalPath string) {
	if dir.isNamed {
		dir.Name = "" // The names of its files start below it.
	}
	entries, err := os.ReadDir(dir.Path)
	if err != nil {
		dir.isNamed = true // This keeps the user's globs from hiding the error.
		dir.err = withoutPath(err)
		w.files = append(w.files, dir)
	}
	var others, links []fs.DirEntry
	for _, entry := range entries {
		if isLink(entry) {
			links = append(links, entry)
		} else {
			others = append(others, entry)
		}
	}
	for _, entry := range slices.Concat(others, links) {
		if ctx.Err() != nil {
			return
		}
		w.addEntry(ctx, dir, canonicalPath, entry)
	}
}

func isLink(entry fs.DirEntry) bool { return entry.Type()&fs.ModeSymlink != 0 }

func (w *walker) addEntry(ctx context.Context, dir *File, canonicalDir string, entry fs.DirEntry) {
	f := &File{Path: filepath.Join(dir.Path, entry.Name()), Name: path.Join(dir.Name, entry.Name())}
	if isClutter(f.Name) || w.filter.excludes(f.Name) {
		return
	}
	canonicalPath := filepath.Join(canonicalDir, entry.Name())
	if isLink(entry) {
		canonicalPath = canonical(f.Path)
	}
	info, err := os.Stat(f.Path)
	isDanglingLink := err != nil && isLink(entry)
	if canonicalPath != w.skipDir && !isDanglingLink {
		w.add(ctx, f, canonicalPath, info, err)
	}
}

// isClutter reports whether a name that was found is one that never holds a log: macOS's resource
// forks, git's store, and Java's own archives.
func isClutter(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if part == "__MACOSX" || part == ".git" || strings.HasPrefix(part, "._") {
			return true
		}
	}
	return slices.Contains([]string{".jar", ".war", ".ear"}, path.Ext(name))
}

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

// matchesAny reports whether a pattern matches the name, or a directory or archive that it lies in.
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
