package spool

import (
	"crypto/rand"
	"os"
	"path/filepath"
)

// createUnnamed cannot remove a file that is open, so it has Windows do that later.
func createUnnamed() (*os.File, error) {
	const deleteOnClose = 0x04000000 // FILE_FLAG_DELETE_ON_CLOSE
	return os.OpenFile(filepath.Join(os.TempDir(), "g1refine-"+rand.Text()), os.O_RDWR|os.O_CREATE|os.O_EXCL|deleteOnClose, 0o600)
}
