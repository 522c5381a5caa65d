package main

import (
	"path/filepath"
	"testing"
)

func TestPlotSaysWhenAPDFHasNoTemporaryDirectory(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"TMPDIR", "TMP"} {
		t.Setenv(name, filepath.Join(dir, "missing"))
	}
	g1refine(t, "plot", "-o", filepath.Join(dir, "p.pdf"), jdk21).want(t, exitInputOutput, "cannot draw a PDF", "TMPDIR")
	if left := filesIn(t, filepath.Join(dir, "*")); left != nil {
		t.Error("left behind:", left)
	}
	g1refine(t, "plot", "-o", filepath.Join(dir, "p.png"), jdk21).want(t, 0)
}
