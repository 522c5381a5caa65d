package input

import (
	"context"
	"errors"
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
	seen    map[string]bool // canonical paths: each is read once, and links cannot loop
	files   []*File
	onDisk  []string
}

func (w *walker) firstVisit(canonicalPath string) bool {
	if w.seen[canonicalPath] {
		return false
	}
	w.seen[canonicalPath] = true
	return true
}

func canonical(p string) string {
	if resolved, err := filepath.EvalSymlinks(p); err == nil {
		p = resolved
	}
	if absolute, err := filepath.Abs(p); err == nil {
		return absolute
	}
	return p
}

func (w *walker) addArgument(ctx context.Context, p string) {
	f := &File{Path: p, Name: filepath.Base(p), explicit: true}
	switch info, err := os.Stat(p); {
	case p == "-":
		f.Size, f.oneShot = -1, true
		f.open = func() (io.Reader, func(), error) { return w.stdin, noRelease, nil }
		if w.firstVisit(p) {
			w.files = append(w.files, f)
		}
	case err != nil && strings.ContainsAny(p, "*?[{"):
		w.addGlob(ctx, f)
	default:
		w.add(ctx, f, canonical(p), info, err)
	}
}

// add takes what os.Stat says of a file or directory that was named or found.
func (w *walker) add(ctx context.Context, f *File, resolved string, info fs.FileInfo, err error) {
	switch {
	case !w.firstVisit(resolved):
	case err != nil:
		f.err = withoutPath(err)
		w.files = append(w.files, f)
	case info.IsDir():
		w.walk(ctx, f, resolved)
	case info.Mode().IsRegular():
		f.Size, f.open = info.Size(), openOnDisk(f.Path)
		w.files, w.onDisk = append(w.files, f), append(w.onDisk, f.Path)
	case f.explicit:
		f.Size, f.open, f.oneShot = -1, openOnDisk(f.Path), true
		w.files = append(w.files, f)
	}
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

// walk adds the regular files under dir. Links come last, so that a file is
// known by its own name where it has one.
func (w *walker) walk(ctx context.Context, dir *File, resolved string) {
	if dir.explicit {
		dir.Name = "" // names start below it
	}
	entries, err := os.ReadDir(dir.Path)
	if err != nil {
		dir.explicit, dir.err = true, withoutPath(err)
		w.files = append(w.files, dir)
	}
	for _, links := range []bool{false, true} {
		for _, entry := range entries {
			if (entry.Type()&fs.ModeSymlink != 0) == links && ctx.Err() == nil {
				f := &File{Path: filepath.Join(dir.Path, entry.Name()), Name: path.Join(dir.Name, entry.Name())}
				w.addEntry(ctx, f, filepath.Join(resolved, entry.Name()), links)
			}
		}
	}
}

func (w *walker) addEntry(ctx context.Context, f *File, resolved string, isLink bool) {
	if isClutter(f.Name) || w.filter.excludes(f.Name) {
		return
	}
	if isLink {
		resolved = canonical(f.Path)
	}
	if info, err := os.Stat(f.Path); resolved != w.skipDir && (err == nil || !isLink) {
		w.add(ctx, f, resolved, info, err)
	}
}
