package input

import (
	"cmp"
	"context"
	"io"
	"os"
	"slices"
	"sync/atomic"
)

// Options say where [List] looks.
type Options struct {
	// Stdin is what the path "-" reads; nil means [os.Stdin].
	Stdin io.Reader
	// Include and Exclude are globs for the names of files that are found in directories and
	// archives. A glob without a slash is tried on each part of a name.
	Include, Exclude []string
	// SkipDir is a directory not to enter, such as the one results go to.
	SkipDir string
}

// Listing is what [List] found.
type Listing struct {
	// Sets holds each rotated set, and each other file by itself, in a stable order.
	Sets []Set

	// onDisk has the paths of the regular files among the inputs, archives included.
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

// Progress returns how many stored bytes have been read, and how many there are in all. The total
// is -1 if one of the inputs is a pipe. Any goroutine may call it.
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

// List finds the logs in paths, which may be files, directories, archives, globs or "-". A path that
// cannot be read becomes a file whose Read fails, so that it never stops the others. List itself
// fails only if opts has a bad glob, or ctx is done.
func List(ctx context.Context, paths []string, opts Options) (*Listing, error) {
	filter := nameFilter{include: opts.Include, exclude: opts.Exclude}
	if err := filter.validate(); err != nil {
		return nil, err
	}
	walker := &walker{filter: filter, stdin: cmp.Or[io.Reader](opts.Stdin, os.Stdin), visited: map[string]bool{}}
	if opts.SkipDir != "" {
		walker.skipDir = canonical(opts.SkipDir)
	}
	for _, path := range paths {
		walker.addArgument(ctx, path)
	}

	expander := &expander{filter: filter}
	files, err := expander.expandAll(ctx, walker.files)
	listing := &Listing{onDisk: walker.onDisk, release: expander.release}
	if err != nil {
		listing.Close()
		return nil, err
	}
	for _, f := range files {
		f.progress = &listing.progress
	}
	listing.Sets = groupRotated(files)
	noteSiblings(listing.Sets)
	return listing, nil
}
