//go:build unix

package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// input is a file or folder, and the commands to time on it.
type input struct {
	name, file string
	create     func(path string) error
	commands   []string
	hasPeers   bool   // mawk, rg and wc are timed beside the first command
	packer     string // a program that compresses it
	rounds     int    // if fewer than usual
}

var (
	denseSeed = seed{"testdata/releases/jdk17-with-8277814.log", func(line string) bool {
		return strings.Contains(line, "refine") || strings.Contains(line, "gc,init") || strings.Contains(line, "[gc ")
	}}
	sparseSeed = seed{"testdata/releases/jdk21.log", func(string) bool { return true }}
	pausesSeed = seed{sparseSeed.path, func(line string) bool { return !strings.Contains(line, "refine") }}
)

const shortLog = "testdata/scenarios/jdk21-pause-percent-1.log" // 97 KB

func (b *bench) inputs() []input {
	grown := func(s seed, write lineWriter) func(string) error {
		return fileOf(func(w io.Writer) error { return grow(w, s, b.size, write) })
	}
	dense, summary := grown(denseSeed, plain), []string{"summary"}
	runs, pages := max(b.size/100_000, 1), max(b.size*3/1_000_000, 1)
	return []input{
		{name: "dense", file: "dense", create: dense, hasPeers: true, commands: []string{
			"summary", "summary --jobs 1", "events", "events --format csv", "plot -o rate.png", "report -o report.html",
		}},
		{name: "sparse", file: "sparse", create: grown(sparseSeed, plain), hasPeers: true, commands: summary},
		{name: "sparse, no refinement lines", file: "pauses", create: grown(pausesSeed, plain), hasPeers: true, commands: []string{"pauses"}},
		{name: "in application text", file: "application", create: grown(sparseSeed, amidApplication()), hasPeers: true, commands: summary},
		{name: "dense, 256 workers", file: "workers", create: grown(denseSeed, spreadOver(256)), commands: []string{"summary", "plot -o rate.png"}},
		{name: "dense, gzip", file: "gzip", create: dense, packer: "gzip", commands: summary},
		{name: "dense, zstd", file: "zstd", create: dense, packer: "zstd", commands: summary},
		{name: fmt.Sprintf("%d short runs in a file", runs), file: "runs", create: manyRuns(runs), commands: summary},
		{name: fmt.Sprintf("%d short logs", runs), file: "logs", create: manyLogs(runs), commands: []string{"batch --no-pages -o out"}},
		{name: fmt.Sprintf("%d short logs", pages), file: "pages", create: manyLogs(pages), rounds: 1, commands: []string{"batch -o out"}},
	}
}

func fileOf(fill func(io.Writer) error) func(path string) error {
	return func(path string) error {
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		return errors.Join(fill(file), file.Close())
	}
}

// manyRuns gives each copy of the short log its own pid.
func manyRuns(count int) func(string) error {
	return fileOf(func(w io.Writer) error {
		text, err := os.ReadFile(shortLog)
		for i := 0; i < count && err == nil; i++ {
			_, err = w.Write(bytes.ReplaceAll(text, []byte("s]["), fmt.Appendf(nil, "s][%d][%[1]d][", 10_000+i)))
		}
		return err
	})
}

func manyLogs(count int) func(string) error {
	return func(dir string) error {
		text, err := os.ReadFile(shortLog)
		for i := 0; i < count && err == nil; i++ {
			path := fmt.Sprintf("%s/%03d/test%02d.log", dir, i/100, i%100)
			err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, text, 0o666))
		}
		return err
	}
}
