//go:build unix

package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
)

const (
	shortSeed = "testdata/scenarios/jdk21-pause-percent-1.log" // 98 KB
	perFolder = 100
)

// shortRuns is how many of the short seed make about one log's worth.
func (b *bench) shortRuns() int { return max(b.size/100_000, perFolder) }

func copies(n int, text func(i int) []byte) func(io.Writer) error {
	return func(w io.Writer) (err error) {
		for i := 0; i < n && err == nil; i++ {
			_, err = w.Write(text(i))
		}
		return err
	}
}

func (b *bench) runs() error {
	text, err := os.ReadFile(shortSeed)
	if err != nil {
		return err
	}
	same := func(int) []byte { return text }
	withPID := func(i int) []byte {
		return bytes.ReplaceAll(text, []byte("s]["), fmt.Appendf(nil, "s][%d][%[1]d][", 10_000+i))
	}
	n := b.shortRuns()
	err = errors.Join(b.create("runs.log", copies(n, same)), b.create("fewer.log", copies(n/10, same)),
		b.create("pids.log", copies(n, withPID)), b.settle())
	if err != nil {
		return err
	}
	size := n * len(text)
	return errors.Join(b.table(fmt.Sprintf("%d runs of %d KB in one file", n, len(text)/1000),
		sized(summary("`summary`", "runs.log"), size),
		sized(summary("`summary`, a tenth of the runs", "fewer.log"), size/10),
		sized(summary("`summary`, each with its own pid", "pids.log"), n*len(withPID(0))),
		sized(summary("`summary --format json`", "--format json runs.log"), size),
		sized(summary("`events`", "events runs.log"), size),
		sized(summary("`plot`", "plot -o rate.png runs.log"), size),
	), b.shell("rm runs.log fewer.log pids.log").Run())
}

func (b *bench) batch() error {
	text, err := os.ReadFile(shortSeed)
	if err != nil {
		return err
	}
	same := func(int) []byte { return text }
	logs := b.shortRuns()
	for i := 0; i < logs && err == nil; i++ {
		err = b.create(fmt.Sprintf("tree/%03d/test%02d.log", i/perFolder, i%perFolder), copies(1, same))
	}
	s, seedErr := readSeed(shortSeed, nil)
	err = errors.Join(err, seedErr, b.create("runs.log", copies(logs, same)),
		b.create("one-run.log", func(w io.Writer) error { return s.write(w, logs*len(text), plain) }), b.settle())
	if err != nil {
		return err
	}
	const batch = "batch --no-pages -o out "
	err = b.table(fmt.Sprintf("`batch --no-pages`, %d logs of %d KB", logs, len(text)/1000),
		summary("in one file, as one run", batch+"one-run.log"),
		summary("in one file, as so many runs", batch+"runs.log"),
		summary("a file each", batch+"tree"),
	)
	var pages timing
	if err = errors.Join(err, pages.run(b.shell("exec $G1 batch -o pages tree/000"))); err == nil {
		fmt.Printf("\nA page with its plot takes %.0f ms of wall time (%d logs, peak %.0f MB).\n", pages.median()*1000/perFolder, perFolder, pages.peakMB)
	}
	return err
}
