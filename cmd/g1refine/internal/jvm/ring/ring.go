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

	"github.com/prometheus/procfs"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
	"github.com/g1refine/g1refine/logparse/input"
	"github.com/g1refine/g1refine/refine/recorded"
)

// Ring is one JVM's temporary log: the file that it writes, and those that it has rotated out.
type Ring struct {
	Dir  *Dir
	name string
	// OwnPID is the pid that the JVM knows itself by.
	OwnPID int
}

// IsEmpty reports whether the JVM has logged nothing, as when it refused an option.
func (r Ring) IsEmpty() bool {
	info, err := r.Dir.root.Lstat(r.name)
	return err != nil || info.Size() == 0
}

// Writer returns our pid for the JVM, or 0 if it has ended or is out of our sight.
func (r Ring) Writer() int {
	info, _ := r.Dir.root.Lstat(r.name) // nil is the same as no file
	if !proc.CanSee() && proc.IsAlive(r.OwnPID) || proc.IsHiddenJava(r.OwnPID) || r.OwnPID != os.Getpid() && proc.HasOpen(r.OwnPID, info) {
		return r.OwnPID
	}
	contained := proc.Find(func(p procfs.Proc) bool { return proc.OwnPID(p.PID) == r.OwnPID && proc.HasOpen(p.PID, info) })
	return append(contained, 0)[0]
}

// Copy writes the log to out as it grows, whole lines at a time, until ctx is done and all that was logged is copied.
// rotated is the most files that the JVM keeps beside the one that it writes.
func (r Ring) Copy(ctx context.Context, out io.Writer, rotated int) error {
	return input.Drain(ctx, unlinked{r.Dir.root}, r.name, rotated, func(file io.Reader, afterGap bool) (err error) {
		if afterGap {
			_, err = io.WriteString(out, recorded.GapLine)
		}
		batches := bufio.NewScanner(file)
		batches.Buffer(make([]byte, 64<<10), 1<<20)
		batches.Split(func(data []byte, _ bool) (int, []byte, error) {
			if end := bytes.LastIndexByte(data, '\n') + 1; end > 0 {
				return end, data[:end], nil
			}
			return 0, nil, nil
		})
		for err == nil && batches.Scan() {
			_, err = out.Write(batches.Bytes())
		}
		return errors.Join(err, batches.Err())
	})
}

// Remove is for when the JVM has stopped logging, or it would complain of each rotation that fails.
func (r Ring) Remove() {
	rotated, _ := fs.Glob(r.Dir.root.FS(), r.name+".*") // the pattern is well-formed
	for _, name := range append(rotated, r.name) {
		_ = r.Dir.root.Remove(name) // at worst it goes with the directory
	}
}

// unlinked gives only the files that a JVM made: no link, and no pipe that would block us.
type unlinked struct{ *os.Root }

func (u unlinked) Stat(name string) (fs.FileInfo, error) { return u.Lstat(name) }

func (u unlinked) Open(name string) (*os.File, error) {
	file, err := u.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() || isHardLinked(info) {
		return nil, errors.Join(errors.New("it is a link, or not a regular file"), file.Close())
	}
	return file, nil
}
