//go:build unix

package ring

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/g1refine/g1refine/refine/recorded"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tempRoot(t *testing.T) *os.Root {
	t.Helper()
	root, err := os.OpenRoot(t.TempDir())
	must(t, err)
	t.Cleanup(func() { must(t, root.Close()) })
	return root
}

func makeIn(t *testing.T, parent *os.Root) *Dir {
	t.Helper()
	dir, err := Make(parent, parent.Name(), Shared)
	must(t, err)
	return dir
}

// copied returns what is in the ring now.
func copied(r Ring, rotated int) (string, error) {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	var out strings.Builder
	err := r.Copy(ctx, &out, rotated)
	return out.String(), err
}

func TestOnlyADeadRecordersDirectoryIsAbandoned(t *testing.T) {
	parent := tempRoot(t)
	live, dead := makeIn(t, parent), makeIn(t, parent)
	must(t, errors.Join(dead.Close(false), parent.Mkdir("g1refine-1", 0o700), parent.Symlink(dead.Name, "g1refine-2")))
	found := Abandoned(parent, parent.Name())
	if len(found) != 1 || found[0].Name != dead.Name || Abandoned(parent, parent.Name()) != nil {
		t.Fatal(found)
	}
	must(t, errors.Join(found[0].Close(true), live.Close(true)))
	if entries, _ := os.ReadDir(parent.Name()); len(entries) != 2 {
		t.Error(entries)
	}
}

func TestNoLinkOrPipeIsRead(t *testing.T) {
	parent := tempRoot(t)
	secret := filepath.Join(parent.Name(), "secret")
	must(t, os.WriteFile(secret, []byte("secret\n"), 0o600))
	for name, plant := range map[string]func(path string) error{
		"link":      func(path string) error { return os.Symlink(secret, path) },
		"hard link": func(path string) error { return os.Link(secret, path) },
		"pipe":      func(path string) error { return syscall.Mkfifo(path, 0o600) },
	} {
		dir := makeIn(t, parent)
		path := func(pid string) string { return strings.Replace(dir.Pattern(), "%p", pid, 1) }
		must(t, errors.Join(plant(path("1")), plant(path("2.0")), os.WriteFile(path("2"), []byte("line\n"), 0o600)))
		if text, err := copied(dir.Ring(1), 4); text != "" || err == nil {
			t.Errorf("a %s as the log gives %q, %v", name, text, err)
		}
		if text, err := copied(dir.Ring(2), 4); text != "line\n" || err != nil {
			t.Errorf("a %s as a rotated file gives %q, %v", name, text, err)
		}
		must(t, dir.Close(true))
	}
}

func TestARingIsCopiedFromItsStartAndDrained(t *testing.T) {
	// A full ring may have gone round.
	for rotated, want := range map[int]string{3: "a\nb\nc\n", 2: recorded.GapLine + "a\nb\nc\n"} {
		dir := makeIn(t, tempRoot(t))
		r := dir.Ring(7)
		for _, file := range [][2]string{{".0", "a\n"}, {".1", "b\n"}, {"", "c\ntorn"}} {
			must(t, dir.root.WriteFile(r.name+file[0], []byte(file[1]), 0o600))
		}
		text, err := copied(r, rotated)
		if left, _ := filepath.Glob(dir.Path + "/gc*"); text != want || err != nil || len(left) != 1 {
			t.Errorf("%q, %v, leaving %v", text, err, left)
		}
		must(t, dir.Close(true))
	}
}
