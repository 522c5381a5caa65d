package ring

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
	"github.com/g1refine/g1refine/logparse/input"
	"github.com/g1refine/g1refine/refine/recorded"
)

// Ring is one JVM's temporary log: the file that it writes to, and those that it has rotated.
type Ring struct {
	Dir *Dir
	// OwnPID is the pid that the JVM knows itself by.
	OwnPID int
	name   string
}

// IsEmpty reports whether the JVM has logged nothing, as when it has refused an option.
func (r Ring) IsEmpty() bool {
	info, err := r.Dir.root.Lstat(r.name)
	return err != nil || info.Size() == 0
}

// Writer returns the pid that we know the ring's JVM by, or 0 if the JVM has ended or /proc does not show it.
func (r Ring) Writer() int {
	if !proc.CanSee() {
		if proc.IsAlive(r.OwnPID) {
			return r.OwnPID
		}
		return 0
	}
	info, _ := r.Dir.root.Lstat(r.name) // After an error it is nil, which no process has open.
	// A JVM in a container may know itself by our own pid, and we have the file open too.
	hasRingOpen := r.OwnPID != os.Getpid() && proc.HasOpen(r.OwnPID, info)
	if hasRingOpen || proc.IsHiddenJava(r.OwnPID) {
		return r.OwnPID
	}
	inContainers := proc.Find(func(pid int) bool { return proc.OwnPID(pid) == r.OwnPID && proc.HasOpen(pid, info) })
	if len(inContainers) == 0 {
		return 0
	}
	return inContainers[0]
}

// Copy writes the log to out as it grows, in whole lines, until ctx is done and all that was logged has been copied.
// rotatedFiles is how many files the JVM keeps besides the one that it writes to. If the ring has gone round before it
// could be read, Copy writes [recorded.GapLine].
func (r Ring) Copy(ctx context.Context, out io.Writer, rotatedFiles int) error {
	copyFile := func(file io.Reader, isAfterGap bool) error {
		if isAfterGap {
			if _, err := io.WriteString(out, recorded.GapLine); err != nil {
				return err
			}
		}
		return copyWholeLines(out, file)
	}
	return input.Drain(ctx, regularFiles{r.Dir.root}, r.name, rotatedFiles, copyFile)
}

// copyWholeLines copies as many whole lines at a time as have arrived. It leaves out a last line that has no end.
func copyWholeLines(out io.Writer, in io.Reader) error {
	const maxLineBytes = 1 << 20
	batches := bufio.NewScanner(in)
	batches.Buffer(make([]byte, 64<<10), maxLineBytes)
	batches.Split(func(data []byte, _ bool) (advance int, batch []byte, err error) {
		if end := bytes.LastIndexByte(data, '\n') + 1; end > 0 {
			return end, data[:end], nil
		}
		return 0, nil, nil
	})
	for batches.Scan() {
		if _, err := out.Write(batches.Bytes()); err != nil {
			return err
		}
	}
	return batches.Err()
}

// Remove removes the ring's files. The JVM must have stopped logging, or it would complain at each rotation.
func (r Ring) Remove() {
	rotated, _ := fs.Glob(r.Dir.root.FS(), r.name+".*") // The pattern is well formed.
	for _, name := range append(rotated, r.name) {
		_ = r.Dir.root.Remove(name) // At worst it goes with the directory.
	}
}

// regularFiles opens only files of the kind that a JVM makes. A link could lead to a file that only root may read,
// and a pipe would block us.
type regularFiles struct{ *os.Root }

func (dir regularFiles) Stat(name string) (fs.FileInfo, error) { return dir.Lstat(name) }

func (dir regularFiles) Open(name string) (*os.File, error) {
	file, err := dir.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() || isHardLinked(info) {
		return nil, errors.Join(errors.New("it is a link, or not a regular file"), file.Close())
	}
	return file, nil
}
