//go:build !linux

package heap

import "time"

func age(int) time.Duration     { return 0 }
func threadTime() time.Duration { return 0 }
