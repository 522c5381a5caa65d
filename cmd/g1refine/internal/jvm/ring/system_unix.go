//go:build unix

package ring

import (
	"io/fs"
	"os"
	"syscall"
)

// isFull reports whether the file system of a directory has less than [minFreeBytes] left.
func isFull(dir *os.Root) bool {
	file, err := dir.Open(".")
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // Closing a directory loses nothing.
	var disk syscall.Statfs_t
	if err := syscall.Fstatfs(int(file.Fd()), &disk); err != nil || disk.Blocks == 0 {
		return false // Some file systems have no size.
	}
	return float64(disk.Bavail)*float64(disk.Bsize) < minFreeBytes
}

// isHardLinked reports whether a file has a second name.
func isHardLinked(info fs.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Nlink > 1 }
