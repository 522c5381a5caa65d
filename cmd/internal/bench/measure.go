//go:build unix

package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// shell returns a command that runs in the bench's folder.
func (b *bench) shell(line string) *exec.Cmd {
	cmd := exec.CommandContext(context.Background(), "sh", "-c", line)
	root, _ := os.Getwd() // without it, the command reports what it misses
	cmd.Dir, cmd.Env = b.dir, append(os.Environ(), "G1="+b.binary, "ROOT="+root, "REVISION="+b.release)
	return cmd
}

type timing struct{ seconds, peakMB float64 }

func timed(cmd *exec.Cmd) (timing, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	began := time.Now()
	if err := cmd.Run(); err != nil {
		return timing{}, fmt.Errorf("%s: %w: %s", strings.Join(cmd.Args, " "), err, &stderr)
	}
	t := timing{seconds: time.Since(began).Seconds()}
	if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
		t.peakMB = float64(usage.Maxrss) / 1e3
		if runtime.GOOS == "darwin" {
			t.peakMB /= 1e3
		}
	}
	return t, nil
}

// measure makes an input, prints a line of the table for each of its commands, and removes it.
func (b *bench) measure(in input) error {
	if in.packer != "" && !isInstalled(in.packer) {
		return nil
	}
	if err := in.create(filepath.Join(b.dir, in.file)); err != nil {
		return err
	}
	path, prepare := in.file, "sync" // keeps the writing out of the timings
	if in.packer != "" {
		prepare = in.packer + " <" + path + " >packed && mv packed " + path + " && sync"
	}
	if _, err := timed(b.shell(prepare)); err != nil {
		return err
	}
	for i, args := range in.commands {
		// In the order of the table's columns; an empty one is left out.
		lines := [5]string{`exec "$G1" ` + args + " " + path, "exec release/bin/g1refine " + args + " " + path}
		if in.packer != "" {
			lines[4] = in.packer + " -dc <" + path + " | wc -l"
		} else if i == 0 && in.hasPeers {
			copy(lines[2:], peers(path))
		}
		if err := b.compare(in, args, lines[:]); err != nil {
			return err
		}
	}
	_, err := timed(b.shell("rm -rf out " + path))
	return err
}

func peers(path string) []string {
	lines := []string{
		`mawk -f "$ROOT/testdata/workload/baseline.awk" ` + path,
		"rg -c 'Deactivated worker' " + path + " >count || test $? = 1", // to /dev/null it would stop at the first
		"wc -l " + path,
	}
	for i, line := range lines {
		if !isInstalled(strings.Fields(line)[0]) {
			lines[i] = ""
		}
	}
	return lines
}

func isInstalled(program string) bool {
	_, err := exec.LookPath(program)
	if err != nil {
		fmt.Fprintln(os.Stderr, "Skipping", program+": it is not installed.")
	}
	return err == nil
}

// compare times the command lines in turns, so that a noisy machine slows all alike,
// and prints how many times as fast as each other one the first is.
func (b *bench) compare(in input, args string, lines []string) error {
	seconds, peakMB := make([][]float64, len(lines)), 0.0
	for range cmp.Or(in.rounds, b.rounds) {
		for i, line := range lines {
			if line == "" {
				continue
			}
			if err := os.RemoveAll(filepath.Join(b.dir, "out")); err != nil {
				return err
			}
			t, err := timed(b.shell(line))
			if err != nil {
				return err
			}
			seconds[i] = append(seconds[i], t.seconds)
			if i == 0 {
				peakMB = max(peakMB, t.peakMB)
			}
		}
	}
	median := func(all []float64) float64 { return slices.Sorted(slices.Values(all))[len(all)/2] }
	fmt.Printf("| %s | `%s` | %.2f | %.0f |", in.name, args, median(seconds[0]), peakMB)
	for _, other := range seconds[1:] {
		if len(other) > 0 {
			fmt.Printf(" %.2fx", median(other)/median(seconds[0]))
		}
		fmt.Print(" |")
	}
	fmt.Println()
	return nil
}

// measurePiped measures only memory, since writing the log takes longer than reading it.
func (b *bench) measurePiped() error {
	fmt.Print("\n| Piped | Command | Peak MB |\n|:--|:--|--:|\n")
	for _, command := range []string{"summary", "pauses"} {
		for _, size := range []int{b.size / 10, b.size * 5} {
			r, w := io.Pipe()
			go func() { w.CloseWithError(grow(w, sparseSeed, size, plain)) }()
			cmd := b.shell(`exec "$G1" ` + command + " -")
			cmd.Stdin = r
			t, err := timed(cmd)
			if err != nil {
				return err
			}
			fmt.Printf("| sparse, %d MB | `%s` | %.0f |\n", size/1e6, command, t.peakMB)
		}
	}
	return nil
}
