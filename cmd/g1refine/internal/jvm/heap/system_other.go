//go:build !linux

package heap

import (
	"errors"
	"time"
)

// CheckSystem returns an error where no JVM can be read.
func CheckSystem() error {
	return errors.New("a JVM's heap can be read only on Linux; run the application and g1refine there, or in one container")
}

func age(int) time.Duration     { return 0 }
func threadTime() time.Duration { return 0 }
