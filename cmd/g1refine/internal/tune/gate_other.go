//go:build !linux

package tune

import (
	"errors"
	"os"
)

// canGateJVMs is false, since a [gate] needs Linux's /proc to see which launcher is waiting.
// So the other functions here are never called.
func canGateJVMs() bool { return false }

func makePipe(string) error                      { return errors.ErrUnsupported }
func openPipeIfAwaited(string) (*os.File, error) { return nil, errors.ErrUnsupported }
func suspend([]int)                              {}
func resume([]int)                               {}
