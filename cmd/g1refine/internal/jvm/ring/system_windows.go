package ring

import (
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// lock opens a file that nobody else can open meanwhile.
func lock(dir *os.Root) (*os.File, error) {
	path := filepath.Join(dir.Name(), "lock")
	handle, err := windows.CreateFile(windows.StringToUTF16Ptr(path), windows.GENERIC_WRITE, 0, nil, windows.OPEN_ALWAYS, 0, 0)
	return os.NewFile(uintptr(handle), path), err
}

func isFull(lock *os.File) bool {
	var free uint64
	return windows.GetDiskFreeSpaceEx(windows.StringToUTF16Ptr(filepath.Dir(lock.Name())), &free, nil, nil) == nil && free < leastSpace
}

// isHardLinked need not look, as the temporary directory is the user's own.
func isHardLinked(fs.FileInfo) bool { return false }
