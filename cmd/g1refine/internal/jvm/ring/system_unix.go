//go:build unix

package ring

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// lock holds in every container that sees the directory, and ends with our process.
func lock(dir *os.Root) (*os.File, error) {
	file, err := dir.Open(".")
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func isFull(lock *os.File) bool {
	var disk syscall.Statfs_t
	return syscall.Fstatfs(int(lock.Fd()), &disk) == nil && disk.Blocks > 0 && float64(disk.Bavail)*float64(disk.Bsize) < leastSpace
}

func isHardLinked(info fs.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Nlink > 1 }
