package input

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sync/errgroup"
)

// Options say where [List] looks.
type Options struct {
	// Stdin is what the path "-" reads; nil means [os.Stdin].
	Stdin io.Reader
	// Include and Exclude are globs on the names of files found in directories
	// and archives. One without a slash is tried on each part of a name.
	Include, Exclude []string
	// SkipDir is a directory not to enter, such as the one results go to.
	SkipDir string
}

// Listing is what [List] found.
type Listing struct {
	// Sets holds each rotated set, and each other file by itself, in a stable order.
	Sets []Set

	onDisk   []string
	progress atomic.Int64
	release  []func()
}

// Close releases the archives that were kept open.
func (l *Listing) Close() {
	for _, release := range l.release {
		release()
	}
	l.release = nil
}

// Progress returns how many stored bytes have been read, and how many there
// are, or -1 if a pipe hides that. Any goroutine may call it.
func (l *Listing) Progress() (done, total int64) {
	for _, set := range l.Sets {
		for _, f := range set.Files {
			if f.Size < 0 {
				return l.progress.Load(), -1
			}
			total += f.Size
		}
	}
	return min(l.progress.Load(), total), total
}

// Contains reports whether the file at path is one of the inputs, by any name.
func (l *Listing) Contains(path string) bool {
	target, err := os.Stat(path)
	return err == nil && slices.ContainsFunc(l.onDisk, func(input string) bool {
		info, err := os.Stat(input)
		return err == nil && os.SameFile(info, target)
	})
}

// List finds the logs in paths: files, directories, archives, globs or "-". A
// path that cannot be read becomes a file whose Read fails, so that it never
// stops the others. The error is for a bad glob in opts, or a done ctx.
func List(ctx context.Context, paths []string, opts Options) (*Listing, error) {
	filter := nameFilter{opts.Include, opts.Exclude}
	if err := filter.validate(); err != nil {
		return nil, err
	}
	w := &walker{filter: filter, stdin: opts.Stdin, seen: map[string]bool{}}
	if opts.SkipDir != "" {
		w.skipDir = canonical(opts.SkipDir)
	}
	for _, p := range paths {
		w.addArgument(ctx, p)
	}

	listing := &Listing{onDisk: w.onDisk}
	e := &expander{filter: filter}
	expanded := make([][]*File, len(w.files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	// Many files to a goroutine, since looking into one takes only microseconds.
	const filesPerTask = 64
	for start := 0; start < len(w.files); start += filesPerTask {
		group.Go(func() error {
			for i := start; i < min(start+filesPerTask, len(w.files)) && ctx.Err() == nil; i++ {
				expanded[i] = e.expand(ctx, w.files[i])
			}
			return ctx.Err()
		})
	}
	err := errors.Join(group.Wait(), ctx.Err())
	listing.release = e.release
	if err != nil {
		listing.Close()
		return nil, ctx.Err()
	}
	files := slices.Concat(expanded...)
	for _, f := range files {
		f.progress = &listing.progress
	}
	listing.Sets = groupRotated(files)
	noteSiblings(listing.Sets)
	return listing, nil
}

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
