package main

import (
	"bytes"
	"flag"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/result"
)

var update = flag.Bool("update", false, "rewrite golden files and the docs' outputs")

// root is the repository's, which tests also use from other directories.
var root, _ = filepath.Abs("../..")

func testdata(name string) string { return filepath.Join(root, "testdata", filepath.FromSlash(name)) }

type outcome struct {
	status         int
	stdout, stderr string
}

func g1refineWith(t *testing.T, stdin io.Reader, args ...string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	status := run(t.Context(), args, environment{stdin: stdin, stdout: &stdout, stderr: &stderr})
	return outcome{status, stdout.String(), stderr.String()}
}

func g1refine(t *testing.T, args ...string) outcome {
	t.Helper()
	return g1refineWith(t, nil, args...)
}

// want fails unless the command ended so, and printed all the texts on either stream.
func (o outcome) want(t *testing.T, status int, texts ...string) outcome {
	t.Helper()
	if o.status != status {
		t.Fatalf("the status is %d, want %d\n%s%s", o.status, status, o.stdout, o.stderr)
	}
	for _, text := range texts {
		if !strings.Contains(o.stdout+o.stderr, text) {
			t.Errorf("no %q in\n%s%s", text, o.stdout, o.stderr)
		}
	}
	return o
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

func load(t *testing.T, text string) *result.Result {
	t.Helper()
	res, err := result.Load(strings.NewReader(text))
	must(t, err)
	return res
}

func filesIn(t *testing.T, pattern string) []string {
	t.Helper()
	names, err := filepath.Glob(pattern)
	must(t, err)
	return names
}
