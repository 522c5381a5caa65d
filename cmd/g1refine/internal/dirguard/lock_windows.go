package dirguard

import (
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// lock opens a file in the directory without sharing it, since Windows cannot lock a directory. The file is deleted
// when it is closed.
func lock(dir *os.Root) (*os.File, error) {
	path := filepath.Join(dir.Name(), ".g1refine.lock")
	widePath, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	const notShared = 0
	handle, err := windows.CreateFile(widePath, windows.GENERIC_WRITE, notShared, nil, windows.OPEN_ALWAYS,
		windows.FILE_FLAG_DELETE_ON_CLOSE, 0)
	if errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
		return nil, ErrLocked
	}
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(handle), path), nil
}
