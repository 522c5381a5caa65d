//go:build unix

package dirguard

import (
	"errors"
	"os"
	"syscall"
)

// lock takes flock(2) on the directory itself. That leaves no file behind, and holds in every container that sees
// the directory.
func lock(dir *os.Root) (*os.File, error) {
	file, err := dir.Open(".")
	if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		err = ErrLocked
	}
	if err != nil {
		_ = file.Close() // Nothing was written.
		return nil, err
	}
	return file, nil
}
