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
	if p == "-" {
		w.addStdin()
		return
	}
	info, err := os.Stat(p)
	if err != nil && strings.ContainsAny(p, "*?[{") {
		w.addGlob(ctx, p)
		return
	}
	resolved := canonical(p)
	if !w.firstVisit(resolved) {
		return
	}
	f := &File{Path: p, Name: filepath.Base(p), explicit: true}
	switch {
	case err != nil:
		f.err = withoutPath(err)
	case info.IsDir():
		w.walk(ctx, p, resolved, "")
		return
	case info.Mode().IsRegular():
		f.Size, f.open = info.Size(), openOnDisk(p)
		w.onDisk = append(w.onDisk, p)
	default:
		f.Size, f.open, f.oneShot = -1, openOnDisk(p), true
	}
	w.files = append(w.files, f)
}

func (w *walker) addGlob(ctx context.Context, pattern string) {
	matches, err := doublestar.FilepathGlob(pattern, doublestar.WithNoFollow())
	if err != nil || len(matches) == 0 {
		w.files = append(w.files, &File{
			Path: pattern, Name: filepath.Base(pattern), explicit: true,
			err: errors.New("no such file, and no file matches it as a pattern"),
		})
	}
	slices.Sort(matches)
	for _, match := range matches {
		if _, err := os.Stat(match); err == nil {
			w.addArgument(ctx, match)
		}
	}
}

func (w *walker) addStdin() {
	if !w.firstVisit("-") {
		return
	}
	stdin := w.stdin
	if stdin == nil {
		stdin = os.Stdin
	}
	w.files = append(w.files, &File{
		Path: "-", Name: "-", Size: -1, oneShot: true, explicit: true,
		open: func() (io.Reader, func(), error) { return stdin, func() {}, nil },
	})
}

// walk adds the regular files under dir. Links come last, so that a file is
// known by its own name where it has one.
func (w *walker) walk(ctx context.Context, dir, resolved, name string) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		w.files = append(w.files, &File{Path: dir, Name: name, explicit: true, err: withoutPath(err)})
	}
	for _, links := range []bool{false, true} {
		for _, entry := range entries {
			if (entry.Type()&fs.ModeSymlink != 0) == links && ctx.Err() == nil {
				w.addEntry(ctx, filepath.Join(dir, entry.Name()), filepath.Join(resolved, entry.Name()),
					path.Join(name, entry.Name()), links)
			}
		}
	}
}

func (w *walker) addEntry(ctx context.Context, p, resolved, name string, isLink bool) {
	if isClutter(name) || w.filter.excludes(name) {
		return
	}
	if isLink {
		resolved = canonical(p)
	}
	info, err := os.Stat(p)
	switch {
	case err != nil && isLink, resolved == w.skipDir, !w.firstVisit(resolved):
	case err != nil:
		w.files = append(w.files, &File{Path: p, Name: name, err: withoutPath(err)})
	case info.IsDir():
		w.walk(ctx, p, resolved, name)
	case info.Mode().IsRegular():
		w.files = append(w.files, &File{Path: p, Name: name, Size: info.Size(), open: openOnDisk(p)})
		w.onDisk = append(w.onDisk, p)
	}
}
