package input

import (
	"cmp"
	"context"
	"io"
	"os"
	"runtime"
	"slices"
	"sync/atomic"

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
	w := &walker{filter: filter, stdin: cmp.Or[io.Reader](opts.Stdin, os.Stdin), seen: map[string]bool{}}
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
	err := cmp.Or(group.Wait(), ctx.Err())
	listing.release = e.release
	if err != nil {
		listing.Close()
		return nil, err
	}
	files := slices.Concat(expanded...)
	for _, f := range files {
		f.progress = &listing.progress
	}
	listing.Sets = groupRotated(files)
	noteSiblings(listing.Sets)
	return listing, nil
}
