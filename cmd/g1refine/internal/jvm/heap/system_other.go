//go:build !linux

package heap

import (
	"io"
	"os"
	"time"
)

// Sample refuses to run on other systems, so these are never called. They only let the package build.

func age(int) time.Duration                      { return 0 }
func (process) sleep(time.Duration)              {}
func (process) threadCPUTime() time.Duration     { return 0 }
func (process) isJVMStopped() bool               { return false }
func readerFor(_ int, file *os.File) io.ReaderAt { return file }
