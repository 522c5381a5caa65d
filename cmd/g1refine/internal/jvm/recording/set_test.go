package recording

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
)

const pause = "[5ns][info][gc] GC(0) Pause Young (Normal) 9M->1M(20M) 1.000ms\n"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func textOf(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	var text io.Reader = bytes.NewReader(data)
	switch strings.ToLower(filepath.Ext(path)) {
	case ".gz":
		text, err = gzip.NewReader(text)
	case ".zst":
		text, err = zstd.NewReader(text, zstd.WithDecoderConcurrency(1))
	}
	must(t, err)
	data, err = io.ReadAll(text)
	must(t, err)
	return string(data)
}

// record gives each pid a log of text, and returns what is in the directory then.
func record(t *testing.T, path, text string, hasFailed bool, pids ...int) string {
	t.Helper()
	set, err := New(path, true, 0)
	must(t, err)
	for _, pid := range pids {
		file := set.Add(pid)
		_, err := io.WriteString(file, text)
		must(t, errors.Join(err, file.Close()))
	}
	_, err = set.Finish(hasFailed)
	must(t, err)
	names, _ := filepath.Glob("*")
	return strings.Join(names, " ")
}

func TestReplacingTakesTheOldRecordingAndNothingElse(t *testing.T) {
	for _, extension := range []string{".log", ".log.gz", ".zst", ".GZ"} {
		t.Chdir(t.TempDir())
		record(t, "gc-2"+extension, pause, false, 1) // a recording of its own
		for i, c := range []struct {
			text      string
			hasFailed bool
			pids      []int
			want      string
		}{
			{pause, false, []int{1, 2, 3}, "gc-2-2.x gc-2.x gc-3.x gc.x"},
			{"[5ns][info][gc] Using G1\n", true, []int{4, 5}, "gc-2-2.x gc-2.x gc-3.x gc.x"},
			{"", false, nil, "gc-2-2.x gc-2.x gc-3.x gc.x"},
			{pause, true, []int{6, 7}, "gc-2.x gc-7.x gc.x"},
		} {
			if got := record(t, "gc"+extension, c.text, c.hasFailed, c.pids...); got != strings.ReplaceAll(c.want, ".x", extension) {
				t.Errorf("step %d leaves %s", i, got)
			}
			if got := textOf(t, "gc"+extension); got != pause {
				t.Errorf("step %d leaves %q", i, got)
			}
		}
	}
}

func TestAFileAtItsLimitIsTheFirstWholeLines(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range slices.Repeat([]string{"gc.log", "gc.gz", "gc.zst"}, 5) {
		limit := 10_000 + random.Int64N(200_000)
		set, err := New(filepath.Join(t.TempDir(), name), false, limit)
		must(t, err)
		file := set.Add(1)
		var all strings.Builder
		for second := 0; err == nil; {
			start := all.Len()
			for range random.IntN(500) {
				second++
				fmt.Fprintf(&all, "[%dns][info][gc] %x\n", time.Duration(second)*time.Second, random.Uint64())
			}
			_, err = io.WriteString(file, all.String()[start:])
		}
		_, finishErr := set.Finish(false)
		must(t, finishErr)
		text := textOf(t, file.Path)
		info, _ := os.Stat(file.Path)
		if !errors.Is(err, ErrLimit) || !strings.HasPrefix(all.String(), text) || !strings.HasSuffix(text, "\n") || info.Size() > limit || info.Size() < limit*9/10 {
			t.Errorf("%s has %d bytes under a limit of %d: %v", name, info.Size(), limit, err)
		}
		if want := fmt.Sprintf("stops at %d.0 s", strings.Count(text, "\n")); !strings.Contains(file.Explain(err).Error(), want) {
			t.Errorf("%v, want %s", file.Explain(err), want)
		}
	}
}
