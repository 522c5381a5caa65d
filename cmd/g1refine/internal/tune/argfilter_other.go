//go:build !linux

package tune

import (
	"errors"
	"os"
)

// canFilterArgs is false, since an [argFilter] needs Linux's /proc to see which launcher is waiting.
// So the other functions here are never called.
func canFilterArgs() bool { return false }

func makePipe(string) error                      { return errors.ErrUnsupported }
func openPipeIfAwaited(string) (*os.File, error) { return nil, errors.ErrUnsupported }
func suspend([]int)                              {}
func resume([]int)                               {}
