package input

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// following runs a script beside a follower, on a clock of their own. The script's
// settle lets the follower catch up. Files are joined by "|", or by "~" after a gap.
func following(t *testing.T, tree files, script func(settle func())) string {
	t.Helper()
	inTree(t, tree)
	var got strings.Builder
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		var follower sync.WaitGroup
		follower.Go(func() {
			err := Follow(ctx, "gc.log", func(r io.Reader, afterGap bool) error {
				got.WriteString(map[bool]string{false: "|", true: "~"}[afterGap])
				_, err := io.Copy(&got, r)
				return err
			})
			if err != nil {
				t.Error(err)
			}
		})
		synctest.Wait()
		script(func() {
			time.Sleep(3 * pollInterval)
			synctest.Wait()
		})
		cancel()
		follower.Wait()
	})
	return got.String()
}

func appendTo(t *testing.T, path, text string) {
	t.Helper()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	must(t, err)
	_, err = file.WriteString(text)
	must(t, errors.Join(err, file.Close()))
}

func TestFollow(t *testing.T) {
	rotate := func(to, text string) {
		_ = os.Remove(to) // as the JVM does, whether it is there or not
		must(t, os.Rename("gc.log", to))
		appendTo(t, "gc.log", text)
	}
	write := func(path, text string) { must(t, os.WriteFile(path, []byte(text), 0o600)) }
	replace := func(path, text string) { // as rsync does
		write("temporary", text)
		must(t, os.Rename("temporary", path))
	}
	long := noise(2000)
	for _, c := range []struct {
		name   string
		tree   files
		script func(settle func())
		want   string
	}{
		{"a file that comes later, in halves", nil, func(settle func()) {
			settle()
			appendTo(t, "gc.log", "ha")
			settle()
			appendTo(t, "gc.log", "lf\n")
		}, "|half\n"},
		{"several rotations between two looks", files{"gc.log": "a", "gc.log.0": "old", "gc.log.3": "old"},
			func(settle func()) {
				appendTo(t, "gc.log", "b")
				rotate("gc.log.1", "c")
				rotate("gc.log.2", "d")
				rotate("gc.log.3", "e")
				settle()
				rotate("gc.log.0", "f")
			}, "|ab|c|d|e|f"},
		{"a ring that goes all the way round", files{"gc.log": "a"}, func(func()) {
			rotate("gc.log.0", "lost")
			rotate("gc.log.0", "c")
			rotate("gc.log.0", "d")
		}, "|a~c|d"},
		{"truncation, and growth past the old end", files{"gc.log": "abc"}, func(settle func()) {
			must(t, os.WriteFile("gc.log", []byte("x"), 0o600))
			settle()
			must(t, os.WriteFile("gc.log", []byte("longer"), 0o600))
		}, "|abc|x|longer"},
		{"copytruncate", files{"gc.log": "ab"}, func(func()) {
			appendTo(t, "gc.log.1", "abcd")
			must(t, os.WriteFile("gc.log", []byte("e"), 0o600))
		}, "|abcd|e"},
		{"a writer that stays with the renamed file", files{"gc.log": "a"}, func(settle func()) {
			rotate("gc.log.1", "")
			settle()
			appendTo(t, "gc.log.1", "b")
			appendTo(t, "gc.log", "c")
		}, "|ab|c"},
		{"replacement by longer copies, and by another text", files{"gc.log": long[:5000]}, func(settle func()) {
			for _, text := range []string{long[:5000], long[:9001], long[:7000], long, "other"} {
				replace("gc.log", text)
				settle()
			}
		}, "|" + long + "|other"},
		{"a longer copy that is written slowly in place", files{"gc.log": long[:5000]}, func(settle func()) {
			write("gc.log", "")
			for text := range slices.Chunk([]byte(long), 3000) {
				settle()
				appendTo(t, "gc.log", string(text))
			}
		}, "|" + long},
		{"deletion, then a slow copy", files{"gc.log": long[:5000]}, func(settle func()) {
			must(t, os.Remove("gc.log"))
			write("gc.log", long[:100])
			settle()
			appendTo(t, "gc.log", long[100:])
		}, "|" + long},
		{"a shorter text that only starts alike", files{"gc.log": long}, func(settle func()) {
			write("gc.log", long[:700])
			settle()
			appendTo(t, "gc.log", long[9000:9500])
		}, "|" + long + "|" + long[:700] + long[9000:9500]},
		{"a copy of a set that was rotated meanwhile", files{"gc.log": "ab"}, func(func()) {
			replace("gc.log.0", "abcd")
			replace("gc.log", "e")
		}, "|abcd|e"},
		{"deletion", files{"gc.log": "a"}, func(settle func()) {
			must(t, os.Remove("gc.log"))
			settle()
			appendTo(t, "gc.log", "b")
		}, "|a|b"},
	} {
		if got := following(t, c.tree, c.script); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
