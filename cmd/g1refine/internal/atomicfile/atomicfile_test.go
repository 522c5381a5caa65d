package atomicfile

import (
	"errors"
	"io"
	"os"
	"strings"
	"testing"
)

func TestAFileIsReplacedWholeOrNotAtAll(t *testing.T) {
	t.Chdir(t.TempDir())
	var w Writer
	long := strings.Repeat("new", 100_000)
	for _, c := range []struct {
		text, want string
		then       func() error
	}{
		{"old", "old", func() error { return nil }},
		{long, "old", func() error { return errors.New("broken") }},
		{long, "old", func() error { w.Abandon(); return nil }},
	} {
		err := w.Write("out", func(out io.Writer) error {
			_, err := io.WriteString(out, c.text)
			return errors.Join(err, c.then())
		})
		got, _ := os.ReadFile("out")
		entries, _ := os.ReadDir(".")
		if string(got) != c.want || len(entries) != 1 || (err == nil) != (c.text == c.want) {
			t.Errorf("%d bytes among %d files: %v", len(got), len(entries), err)
		}
	}
}

func TestAFaultNamesItsOwnFile(t *testing.T) {
	t.Chdir(t.TempDir())
	var w Writer
	for path, want := range map[string]string{
		"out": "open input: ", "missing/out": "cannot write missing/out: ", ".": "cannot write .: ",
	} {
		err := w.Write(path, func(io.Writer) error {
			_, err := os.ReadFile("input")
			return err
		})
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

// Closing the file behind the writer's back makes every later call on it fail, so the error names the first.
func TestAFileIsSyncedBeforeItGetsItsName(t *testing.T) {
	t.Chdir(t.TempDir())
	var w Writer
	err := w.write("out", func(io.Writer) (err error) {
		for file := range w.temporary {
			err = file.Close()
		}
		return err
	}, syncFile)
	pathErr, _ := errors.AsType[*os.PathError](err)
	if entries, _ := os.ReadDir("."); pathErr == nil || pathErr.Op != "sync" || len(entries) > 0 {
		t.Errorf("%v, leaving %v", err, entries)
	}
}

func TestOnlyOurOwnLeftoversAreRemoved(t *testing.T) {
	t.Chdir(t.TempDir())
	var killed Writer
	file, err := killed.create(".")
	if err != nil {
		t.Fatal(err)
	}
	err = errors.Join(file.Close(), os.WriteFile(".g1refine-notes.tmp", nil, 0o600), RemoveLeftovers("."),
		RemoveLeftovers("missing"))
	if entries, _ := os.ReadDir("."); err != nil || len(entries) != 1 || entries[0].Name() != ".g1refine-notes.tmp" {
		t.Errorf("%v, leaving %v", err, entries)
	}
}
