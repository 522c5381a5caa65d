package ring

import (
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

// isFull reports whether the file system of a directory has less than [minFreeBytes] left.
func isFull(dir *os.Root) bool {
	var free uint64
	err := windows.GetDiskFreeSpaceEx(windows.StringToUTF16Ptr(dir.Name()), &free, nil, nil)
	return err == nil && free < minFreeBytes
}

// isHardLinked reports false without looking, since no other user can write in the temporary directory.
func isHardLinked(fs.FileInfo) bool { return false }
