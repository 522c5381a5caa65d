//go:build unix

// Command bench builds large logs, and times g1refine on them beside the last
// release, mawk, rg and wc. "make bench" runs it from the root of the repository.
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

type bench struct {
	binary, release string
	dir             string
	size, rounds    int
	only            regexp.Regexp
}

func main() {
	log.SetFlags(0)
	var b bench
	flag.StringVar(&b.binary, "binary", "bin/g1refine", "the g1refine to time")
	flag.StringVar(&b.release, "release", "6a66702", "the git revision to build and compare with")
	flag.IntVar(&b.rounds, "rounds", 5, "how often to run each command; the median counts")
	megabytes := flag.Int("mb", 1000, "the size of each log")
	flag.TextVar(&b.only, "only", regexp.MustCompile(""), "run only on the inputs whose file name matches this regexp")
	flag.Parse()
	b.size = *megabytes * 1e6
	if err := b.run(); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run() (err error) {
	b.binary, err = filepath.Abs(b.binary)
	if err != nil {
		return err
	}
	b.dir, err = os.MkdirTemp("", "g1refine-bench-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(b.dir) }()
	if err := b.buildRelease(); err != nil {
		return err
	}
	fmt.Printf("%d MB a log, %d cores, median of %d rounds in turns, files cached.\n\n", b.size/1e6, runtime.NumCPU(), b.rounds)
	fmt.Printf("| Input | Command | Seconds | Peak MB | %s | `mawk` | `rg -c` | `wc -l` |\n|:--|:--|--:|--:|--:|--:|--:|--:|\n", b.release)
	for _, in := range b.inputs() {
		if !b.only.MatchString(in.file) {
			continue
		}
		if err := b.measure(in); err != nil {
			return fmt.Errorf("%s: %w", in.file, err)
		}
	}
	if b.only.MatchString("-") {
		return b.measurePiped()
	}
	return nil
}

// buildRelease builds the revision as "make build" would have.
func (b *bench) buildRelease() error {
	_, err := timed(b.shell(`mkdir release && git -C "$ROOT" archive "$REVISION" | tar -xC release && make -C release build`))
	return err
}
