package recording

import (
	"bytes"
	"cmp"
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

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
	"github.com/g1refine/g1refine/refine/recorded"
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

// record gives the JVM of each pid a log of text, and returns the files in the directory afterwards.
func record(t *testing.T, path, text string, hasFailed bool, pids ...int) string {
	t.Helper()
	set, err := New(path, true, 0)
	must(t, err)
	var first *File
	for _, pid := range pids {
		file := set.Add(pid)
		first = cmp.Or(first, file)
		write(t, file, text)
		must(t, file.Close())
	}
	must(t, set.Finish(first, hasFailed))
	return filesHere()
}

func write(t *testing.T, file *File, text string) {
	t.Helper()
	_, err := io.WriteString(file, text)
	must(t, err)
}

func filesHere() string {
	names, _ := filepath.Glob("*")
	return strings.Join(names, " ")
}

// logOf returns the text of a log, after the line that it must begin with.
func logOf(t *testing.T, path string) string {
	t.Helper()
	first, rest, _ := strings.Cut(textOf(t, path), "\n")
	if !strings.HasPrefix(first, "Recorded by g1refine: beside=gc") {
		t.Errorf("%s begins with %q", path, first)
	}
	return rest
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
			got := record(t, "gc"+extension, c.text, c.hasFailed, c.pids...)
			if got != strings.ReplaceAll(c.want, ".x", extension) {
				t.Errorf("step %d leaves %s", i, got)
			}
			if got := logOf(t, "gc"+extension); got != pause {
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
				fmt.Fprintf(&all, "[%dns][info][gc] Pause %x\n", time.Duration(second)*time.Second, random.Uint64())
			}
			_, err = io.WriteString(file, all.String()[start:])
		}
		must(t, set.Finish(file, false))
		text := logOf(t, file.Path())
		info, _ := os.Stat(file.Path())
		isFirstLines := strings.HasPrefix(all.String(), text) && strings.HasSuffix(text, "\n")
		if !errors.Is(err, ErrLimit) || !isFirstLines || info.Size() > limit || info.Size() < limit*9/10 {
			t.Errorf("%s has %d bytes under a limit of %d: %v", name, info.Size(), limit, err)
		}
		want := fmt.Sprintf("stops at %d.0 s", strings.Count(text, "\n"))
		if !strings.Contains(file.Explain(err).Error(), want) {
			t.Errorf("%v, want %s", file.Explain(err), want)
		}
	}
}

func TestAKeptCopyOfARecordingIsNotReplaced(t *testing.T) {
	t.Chdir(t.TempDir())
	record(t, "gc.log", pause, false, 4711)
	must(t, os.Rename("gc.log", "gc-1.log"))
	// This is how the release before the pid was recorded began a further JVM's log.
	must(t, os.WriteFile("gc-99.log", []byte("Recorded by g1refine: beside=gc.log\n"), 0o600))
	if got := OtherLogs("gc.log"); !slices.Equal(got, []string{"gc-99.log"}) {
		t.Error("the other logs are", got)
	}
	if got := record(t, "gc.log", pause, false, 4712); got != "gc-1.log gc.log" {
		t.Error(got)
	}
}

func TestTheNameGoesToTheApplication(t *testing.T) {
	t.Chdir(t.TempDir())
	set, err := New("gc.log", false, 0)
	must(t, err)
	want := func(step, files string) {
		t.Helper()
		if got := filesHere(); got != files {
			t.Errorf("%s: got %s, want %s", step, got, files)
		}
	}
	probe, known, unknown, fork, last := set.Add(1), set.Add(2), set.Add(3), set.Add(4), set.Add(5)
	write(t, probe, "[5ns][info][gc] Using G1\n")
	must(t, probe.Close())
	want("a JVM that ends at once", "gc-1.log")
	known.MarkAsHelper()
	write(t, known, pause)
	want("a known helper", "gc-1.log gc-2.log")
	write(t, unknown, pause)
	want("the first JVM to pause", "gc-1.log gc-2.log gc.log")
	unknown.MarkAsHelper()
	write(t, fork, pause)
	want("that turns out to be a helper", "gc-1.log gc-2.log gc-3.log gc.log")
	write(t, last, pause+pause)
	must(t, last.Close())
	last.Append(recorded.CPUs(2))
	must(t, set.Finish(last, false))
	want("another is the application", "gc-1.log gc-2.log gc-3.log gc-4.log gc.log")
	if got := logOf(t, "gc.log"); got != pause+pause+"Recorded by g1refine: cpus=2\n" || set.IsNameLost() {
		t.Errorf("gc.log has %q", got)
	}
}

const theirs = "the command's own line\n"

// takeOvers are the ways in which a command comes to write the file that we were asked for.
var takeOvers = map[string]func(path string) error{
	"as a JVM does": func(path string) error {
		_ = os.Rename(path, path+".0") // There may be no file yet.
		return os.WriteFile(path, []byte(theirs), 0o600)
	},
	"as a shell's > does": func(path string) error { return os.WriteFile(path, []byte(theirs), 0o600) },
	"after removing it": func(path string) error {
		return errors.Join(os.RemoveAll(path), os.WriteFile(path, []byte(theirs), 0o600))
	},
}

// writes is how often [wantBothFiles] writes to the recording.
const writes = 2

func TestTheCommandsOwnFileIsNeverReplaced(t *testing.T) {
	for how, takeOver := range takeOvers {
		for _, extension := range []string{".log", ".gz"} {
			// The command's write comes before our first, between our two, or after our last.
			for moment := range writes + 1 {
				for _, hasOld := range []bool{false, true} {
					t.Run(fmt.Sprint(how, extension, moment, hasOld), func(t *testing.T) {
						wantBothFiles(t, takeOver, extension, moment, hasOld)
					})
				}
			}
		}
	}
}

// wantBothFiles records one JVM, while takeOver writes the named file after moment of our writes. hasOld says that
// the recording replaces an earlier one.
func wantBothFiles(t *testing.T, takeOver func(string) error, extension string, moment int, hasOld bool) {
	t.Chdir(t.TempDir())
	path := "gc" + extension
	if hasOld {
		record(t, path, pause, false, 1, 2)
	}
	set, err := New(path, hasOld, 0)
	must(t, err)
	file := set.Add(7)
	for step := range writes + 1 {
		if step == moment {
			must(t, takeOver(path))
		}
		if step < writes {
			write(t, file, pause)
		}
	}
	must(t, errors.Join(file.Close(), set.Finish(file, false)))

	if own, _ := os.ReadFile(path); string(own) != theirs || !set.IsNameLost() {
		t.Errorf("the command's file has %q", own)
	}
	if got := logOf(t, "gc-7"+extension); got != pause+pause || file.Path() != "gc-7"+extension {
		t.Errorf("the recording is in %s, and has %q", file.Path(), got)
	}
	_, err = os.Stat(path + ".0")
	if isOldRotated := hasOld && moment == 0; err == nil && !isOldRotated {
		t.Error("the recording is also among the command's rotated files")
	}
}

func TestAnOldFileThatIsOpenForWritingStays(t *testing.T) {
	if !proc.CanSee() {
		t.Skip("only /proc shows who has a file open")
	}
	for flag, want := range map[int]string{os.O_RDONLY: "gc.log", os.O_WRONLY | os.O_APPEND: "gc-7.log gc.log"} {
		t.Chdir(t.TempDir())
		must(t, os.WriteFile("gc.log", []byte(theirs), 0o600))
		open, err := os.OpenFile("gc.log", flag, 0)
		must(t, err)
		if got := record(t, "gc.log", pause, false, 7); got != want {
			t.Errorf("with the flag %#x: got %s, want %s", flag, got, want)
		}
		must(t, open.Close())
	}
}

func TestALongLogThatIsOverwrittenSaysSo(t *testing.T) {
	t.Chdir(t.TempDir())
	set, err := New("gc.log", false, 0)
	must(t, err)
	file := set.Add(7)
	write(t, file, strings.Repeat(pause, maxBackupBytes/len(pause)+1))
	must(t, os.WriteFile("gc.log", []byte(theirs), 0o600))
	write(t, file, pause)
	must(t, set.Finish(file, false))
	if got := logOf(t, "gc-7.log"); got != recorded.OverwrittenLine+pause || textOf(t, "gc.log") != theirs {
		t.Errorf("the recording has %.200q", got)
	}
}
