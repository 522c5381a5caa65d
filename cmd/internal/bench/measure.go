//go:build unix

package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

type bench struct {
	binary, dir  string
	size, rounds int
}

// command is a shell command, in which $G1 is our binary and $AWK the script to beat.
type command struct {
	name, line string
	// needs is a program without which the command is skipped.
	needs string
	// bytes is how much it reads, if that is not one log's worth.
	bytes int
}

func sized(c command, size int) command {
	c.bytes = size
	return c
}

type timing struct {
	seconds []float64
	peakMB  float64
}

func (t *timing) median() float64 { return slices.Sorted(slices.Values(t.seconds))[len(t.seconds)/2] }

func (b *bench) shell(line string) *exec.Cmd {
	cmd := exec.CommandContext(context.Background(), "sh", "-c", line)
	root, _ := os.Getwd() // without it, the script is reported missing
	cmd.Dir, cmd.Env = b.dir, append(os.Environ(), "G1="+b.binary, "AWK="+root+"/testdata/workload/baseline.awk")
	return cmd
}

func (t *timing) run(cmd *exec.Cmd) error {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	began := time.Now()
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w: %s", strings.Join(cmd.Args, " "), err, &stderr)
	}
	t.seconds = append(t.seconds, time.Since(began).Seconds())
	if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
		unit := 1e3
		if runtime.GOOS == "darwin" {
			unit = 1e6
		}
		t.peakMB = max(t.peakMB, float64(usage.Maxrss)/unit)
	}
	return nil
}

// table times the commands in turns, so that a noisy machine slows all alike, and
// prints each one's time per byte against that of the first.
func (b *bench) table(title string, commands ...command) error {
	commands = slices.DeleteFunc(commands, func(c command) bool {
		_, err := exec.LookPath(c.needs)
		if c.needs != "" && err != nil {
			fmt.Printf("\nSkipping %q: %s is not installed.\n", c.name, c.needs)
		}
		return c.needs != "" && err != nil
	})
	timings := make([]timing, len(commands))
	for range b.rounds {
		for i, c := range commands {
			if err := timings[i].run(b.shell(c.line)); err != nil {
				return err
			}
		}
	}
	perByte := func(i int) float64 {
		if commands[i].bytes > 0 {
			return timings[i].median() / float64(commands[i].bytes)
		}
		return timings[i].median() / float64(b.size)
	}
	fmt.Printf("\n| %s | seconds | time per byte | speed | peak MB |\n|:--|--:|--:|--:|--:|\n", title)
	for i, c := range commands {
		peak := "-" // a child's figure starts from ours, which hides a small program's
		if strings.Contains(c.line, "$G1") {
			peak = fmt.Sprintf("%.0f", timings[i].peakMB)
		}
		fmt.Printf("| %s | %.2f | %.2fx | %.1fx | %s |\n", c.name, timings[i].median(), perByte(i)/perByte(0), perByte(0)/perByte(i), peak)
	}
	return nil
}
