//go:build unix

package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const (
	denseSeed  = "testdata/releases/jdk17-with-8277814.log"
	sparseSeed = "testdata/releases/jdk21.log"
)

func (b *bench) create(name string, fill func(io.Writer) error) error {
	path := filepath.Join(b.dir, name)
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(fill(file), file.Close())
}

func (b *bench) createDense(name string, size int, dressed func(*seed) dress) error {
	s, err := readSeed(denseSeed, denseLines)
	if err != nil {
		return err
	}
	return b.create(name, func(w io.Writer) error { return s.write(w, size, dressed(s)) })
}

func as(d dress) func(*seed) dress { return func(*seed) dress { return d } }

// settle keeps the writing of new files out of the timings.
func (b *bench) settle() error { return b.shell("sync").Run() }

func summary(name, file string) command { return command{name: name, line: "exec $G1 " + file} }

func rivals(file string) []command {
	return []command{
		{name: "`mawk -f baseline.awk`", line: "exec mawk -f $AWK " + file, needs: "mawk"},
		{name: "`rg -c 'Deactivated worker'`", line: "exec rg -c 'Deactivated worker' " + file + " >count", needs: "rg"},
		{name: "`wc -l`", line: "exec wc -l " + file},
		summary("`g1refine summary`", file),
	}
}

func (b *bench) dense() error {
	if err := errors.Join(b.createDense("dense.log", b.size, as(plain)), b.settle()); err != nil {
		return err
	}
	return b.table("Dense log", append(rivals("dense.log"),
		summary("`g1refine summary --jobs 1`", "--jobs 1 dense.log"),
		summary("`g1refine events`", "events dense.log"),
		summary("`g1refine events --format csv`", "events --format csv dense.log"),
		summary("`g1refine plot`", "plot -o rate.png dense.log"),
	)...)
}

func (b *bench) createSparse() error {
	s, err := readSeed(sparseSeed, nil)
	if err != nil {
		return err
	}
	return b.create("sparse.log", func(w io.Writer) error { return s.write(w, b.size, plain) })
}

func (b *bench) sparse() error {
	if err := errors.Join(b.createSparse(), b.settle()); err != nil {
		return err
	}
	return errors.Join(b.table("Sparse log", rivals("sparse.log")...), b.shell("rm sparse.log").Run())
}

func (b *bench) carriers() error {
	err := errors.Join(
		b.createDense("dense.log", b.size, as(plain)), b.createDense("as-wall.log", b.size, as(wallClock)),
		b.createDense("as-journald.log", b.size, as(journald)), b.createDense("as-cri.log", b.size, as(cri)),
		b.createDense("as-docker.log", b.size, as(docker)), b.settle(),
	)
	if err != nil {
		return err
	}
	return errors.Join(b.table("Dense log, dressed",
		summary("default decorators", "dense.log"), summary("`time,uptime,pid,level,tags`", "as-wall.log"),
		summary("journald prefix", "as-journald.log"), summary("CRI", "as-cri.log"), summary("Docker JSON", "as-docker.log"),
	), b.shell("rm as-*.log").Run())
}

func (b *bench) compressed() error {
	if err := errors.Join(b.createDense("dense.log", b.size, as(plain)), b.createSparse()); err != nil {
		return err
	}
	for _, tool := range []string{"gzip", "zstd"} {
		for _, log := range []string{"Dense", "Sparse"} {
			if b.shell(tool+" -c "+strings.ToLower(log)+".log >packed && sync").Run() != nil {
				fmt.Printf("\nSkipping %s: it is not installed.\n", tool)
				break
			}
			piped := command{name: "`" + tool + " -dc`, piped into `wc -l`", line: tool + " -dc packed | wc -l"}
			if err := b.table(log+" log, "+tool, piped, summary("`g1refine summary`", "packed")); err != nil {
				return err
			}
		}
	}
	return b.shell("rm -f sparse.log packed").Run()
}

func (b *bench) scaling() error {
	const workers = 256
	err := errors.Join(
		b.createDense("dense.log", b.size, as(plain)), b.createDense("tenth.log", b.size/10, as(plain)),
		b.createDense("workers.log", b.size, func(s *seed) dress { return spreadOver(workers, s) }), b.settle(),
	)
	if err != nil {
		return err
	}
	err = b.table("Dense log, scaled",
		summary("as it is", "dense.log"),
		sized(summary("a tenth the size", "tenth.log"), b.size/10),
		summary(strconv.Itoa(workers)+" workers", "workers.log"),
		summary(strconv.Itoa(workers)+" workers, `plot`", "plot -o rate.png workers.log"),
	)
	return errors.Join(err, b.piped(), b.shell("rm workers.log tenth.log").Run())
}

// piped measures only memory, since writing the log takes longer than reading it.
func (b *bench) piped() error {
	s, err := readSeed(denseSeed, denseLines)
	if err != nil {
		return err
	}
	fmt.Print("\n| Dense log, piped | peak MB |\n|:--|--:|\n")
	for _, size := range []int{b.size / 10, b.size * 10} {
		r, w := io.Pipe()
		go func() { w.CloseWithError(s.write(w, size, plain)) }()
		cmd := b.shell("exec $G1")
		cmd.Stdin = r
		var t timing
		if err := t.run(cmd); err != nil {
			return err
		}
		fmt.Printf("| %d MB | %.0f |\n", size/1e6, t.peakMB)
	}
	return nil
}
