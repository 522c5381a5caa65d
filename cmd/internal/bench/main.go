//go:build unix

// Command bench builds large logs, and times g1refine on them beside wc, rg and
// mawk. "make bench" runs it from the root of the repository.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
)

func main() {
	log.SetFlags(0)
	binary := flag.String("binary", "bin/g1refine", "the g1refine to time")
	megabytes := flag.Int("mb", 1000, "the size of each log")
	rounds := flag.Int("rounds", 5, "how often to run each command; the median counts")
	only := flag.String("only", "", "run only the parts whose name matches this regexp")
	flag.Parse()
	if err := runParts(*binary, *megabytes, *rounds, *only); err != nil {
		log.Fatal(err)
	}
}

func runParts(binary string, megabytes, rounds int, only string) error {
	pattern, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	if binary, err = filepath.Abs(binary); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "g1refine-bench-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	b := &bench{binary: binary, dir: dir, size: megabytes * 1e6, rounds: rounds}
	fmt.Printf("%d MB a log, %d cores, median of %d interleaved rounds, files cached.\n", megabytes, runtime.NumCPU(), rounds)
	for _, part := range []struct {
		name string
		run  func() error
	}{
		{"dense", b.dense}, {"sparse", b.sparse}, {"carriers", b.carriers}, {"compressed", b.compressed},
		{"scaling", b.scaling}, {"runs", b.runs}, {"batch", b.batch},
	} {
		if !pattern.MatchString(part.name) {
			continue
		}
		if err := part.run(); err != nil {
			return fmt.Errorf("%s: %w", part.name, err)
		}
	}
	return nil
}
