//go:build !windows

package spool

import "os"

func createUnnamed() (*os.File, error) {
	file, err := os.CreateTemp("", "g1refine-")
	if err == nil {
		_ = os.Remove(file.Name()) // at worst it stays behind
	}
	return file, err
}
