//go:build !linux

package sampler

import "math"

func allowedCPUs(int) float64 { return math.NaN() }
