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
		if entries, _ := os.ReadDir("."); string(got) != c.want || len(entries) != 1 || (err == nil) != (c.text == c.want) {
			t.Errorf("%d bytes among %d files: %v", len(got), len(entries), err)
		}
	}
}
