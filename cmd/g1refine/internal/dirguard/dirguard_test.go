package dirguard

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func testOwner(dir string) Owner {
	return Owner{
		Command: "demo",
		Marker:  "marker",
		Writes:  func(name string) bool { return name == "index.html" },
		Wrote: func(name string) bool {
			content, _ := os.ReadFile(filepath.Join(dir, name))
			return string(content) == "ours"
		},
	}
}

func TestClaimRefusesOnlyFilesThatWouldBeReplaced(t *testing.T) {
	for name, c := range map[string]struct {
		files   map[string]string
		refused string
	}{
		"an empty directory":        {},
		"an unrelated file":         {files: map[string]string{"notes.txt": "theirs"}},
		"an earlier run":            {files: map[string]string{"marker": "ours", "index.html": "ours"}},
		"a page without the marker": {map[string]string{"index.html": "ours"}, "index.html"},
		"a page put there later":    {map[string]string{"marker": "ours", "index.html": "theirs"}, "index.html"},
		"a file named as a marker":  {map[string]string{"marker": "theirs"}, "marker"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			for name, content := range c.files {
				if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			guard, err := Claim(dir, testOwner(dir))
			switch {
			case err == nil:
				guard.Release()
				if c.refused != "" {
					t.Errorf("%s would have been replaced", c.refused)
				}
			case c.refused == "" || !strings.Contains(err.Error(), c.refused+" already exists, and demo did not"):
				t.Errorf("unexpected error: %v", err)
			}
			if entries, _ := os.ReadDir(dir); len(entries) != len(c.files) {
				t.Errorf("the directory now holds %v", entries)
			}
		})
	}
}

func TestOneCommandAtATime(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "directory")
	first, err := Claim(dir, testOwner(dir))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Claim(dir, testOwner(dir)); !errors.Is(err, ErrLocked) {
		t.Errorf("a second claim gave %v", err)
	}
	first.Release()
	second, err := Claim(dir, testOwner(dir))
	if err != nil {
		t.Fatalf("a claim after the release gave %v", err)
	}
	second.Release()
}
