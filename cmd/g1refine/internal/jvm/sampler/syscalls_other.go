//go:build !linux

package sampler

import "math"

func allowedCPUs(int) float64 { return math.NaN() }

func processMs(int) (ms float64, ok bool) { return 0, false }
