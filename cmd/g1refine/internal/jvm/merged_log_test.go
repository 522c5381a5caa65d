package jvm

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
)

// readerFunc lets a test write while a file is half read.
type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(buffer []byte) (int, error) { return f(buffer) }

func TestAMergedLogKeepsLinesWholeAndBreaksAtGaps(t *testing.T) {
	merged := newMergedLog()
	sample := readerFunc(func([]byte) (int, error) {
		_, _ = merged.Write([]byte("sample\n")) // it cannot fail
		return 0, io.EOF
	})
	go func() {
		defer close(merged.pieces)
		for i, file := range []io.Reader{
			io.MultiReader(strings.NewReader("one\ntw"), sample, strings.NewReader("o\n")),
			strings.NewReader("three\n"),
			strings.NewReader("five\ntorn"),
		} {
			if err := merged.copyLines(file, i == 2); err != nil {
				t.Error(err)
			}
		}
	}()
	var stretches []string
	for !merged.hasEnded {
		text, _ := io.ReadAll(iotest.OneByteReader(merged)) // its only error is io.EOF
		stretches = append(stretches, string(text))
	}
	if diff := cmp.Diff([]string{"one\nsample\ntwo\nthree\n", "five\n"}, stretches); diff != "" {
		t.Error(diff)
	}
}
