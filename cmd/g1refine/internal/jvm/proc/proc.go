// Package proc hides how systems differ in looking at processes and ending them.
package proc

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// HasOpen reports whether a process has a file open, under any name. Without Linux's /proc it finds none.
func HasOpen(pid int, file os.FileInfo) bool {
	descriptors, _ := filepath.Glob(filepath.Join("/proc", strconv.Itoa(pid), "fd", "*")) // the pattern is well-formed
	return slices.ContainsFunc(descriptors, func(descriptor string) bool {
		info, err := os.Stat(descriptor)
		return err == nil && os.SameFile(info, file)
	})
}
