// Package dirguard reserves a directory for one g1refine command at a time, and keeps that command from replacing
// files that it did not write.
//
// The batch and tune commands [Claim] the directory that the user names. The record and watch commands [Lock] the
// temporary directory that their JVMs log to. A lock ends with the process that holds it, so a directory of ours
// that is not locked belongs to a command that has ended or was killed.
package dirguard

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// ErrLocked is the error of [Lock] for a directory that another command is using.
var ErrLocked = errors.New("another g1refine command is using it")

// Guard is the lock on a directory.
type Guard struct {
	file *os.File
}

// Lock reserves an open directory until [Guard.Release]. It does not wait for another holder, but returns [ErrLocked].
func Lock(dir *os.Root) (*Guard, error) {
	file, err := lock(dir)
	if err != nil {
		return nil, err
	}
	return &Guard{file: file}, nil
}

// Release lets other commands use the directory. It may be called more than once.
func (g *Guard) Release() {
	_ = g.file.Close() // Nothing was written to the file, so nothing can be lost.
}

// Owner describes the files that a command writes at the top of its directory.
type Owner struct {
	// Command is the command's name, for messages.
	Command string
	// Marker is the name of the file that shows that the command has used the directory before. The command
	// writes that file itself, as soon as [Claim] has succeeded.
	Marker string
	// Writes reports whether the command may write to a file or subdirectory of this name.
	Writes func(name string) bool
	// Wrote, if not nil, checks the content of the marker, and of each existing file that Writes accepts. It reports
	// whether the command wrote that file. If it is nil, the presence of the marker is proof enough.
	Wrote func(name string) bool
}

// Claim makes the directory at path if necessary, and locks it. It fails, leaving the directory's files as they were,
// if another command holds the lock or if the owner would replace a file that is not its own.
func Claim(path string, owner Owner) (*Guard, error) {
	if err := os.MkdirAll(path, 0o777); err != nil {
		return nil, cannotWrite(path, err)
	}
	dir, err := os.OpenRoot(path)
	if err != nil {
		return nil, cannotWrite(path, err)
	}
	defer func() { _ = dir.Close() }() // Closing a directory loses nothing.

	guard, err := Lock(dir)
	if errors.Is(err, ErrLocked) {
		return nil, fmt.Errorf("cannot write %s: %w; wait for it to end, or choose another directory", path, err)
	}
	if err != nil {
		// Some network file systems have no locks. The check of the files below still protects the user's own.
		guard = &Guard{}
	}
	if err := owner.checkFiles(path); err != nil {
		guard.Release()
		return nil, err
	}
	return guard, nil
}

// checkFiles returns an error that names the first file which the owner would replace but did not write.
func (o Owner) checkFiles(path string) error {
	entries, err := os.ReadDir(path)
	if err != nil {
		return cannotWrite(path, err)
	}
	hasMarker := slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == o.Marker })
	isMarked := hasMarker && o.wrote(o.Marker)
	for _, entry := range entries {
		name := entry.Name()
		if name != o.Marker && !o.Writes(name) {
			continue
		}
		if !isMarked || !o.wrote(name) {
			return fmt.Errorf("%s already exists, and %s did not write it; move it, or choose another directory",
				filepath.Join(path, name), o.Command)
		}
	}
	return nil
}

func (o Owner) wrote(name string) bool { return o.Wrote == nil || o.Wrote(name) }

func cannotWrite(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err // The message names the path only once.
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
