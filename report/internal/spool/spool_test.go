package spool

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// fill writes 5 MB that do not compress, in uneven pieces, and calls midway half-way through.
func fill(t *testing.T, s *Spool, midway func()) {
	t.Helper()
	want := make([]byte, 5<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(want)
	random := rand.New(rand.NewPCG(1, 2))
	for _, half := range [][]byte{want[:len(want)/2], want[len(want)/2:]} {
		for len(half) > 0 {
			n, _ := s.Write(half[:min(len(half), random.IntN(100_000))])
			half = half[n:]
		}
		midway()
		midway = func() {}
	}
	var got bytes.Buffer
	if n, err := s.WriteTo(&got); err != nil || n != int64(len(want)) || !bytes.Equal(got.Bytes(), want) {
		t.Errorf("%d of %d bytes came back, or other ones: %v", n, len(want), err)
	}
}

func setTempDir(t *testing.T, dir string) {
	t.Helper()
	t.Setenv("TMPDIR", dir)
	t.Setenv("TMP", dir)
}

func TestMostGoesToAFileThatLeavesNoTrace(t *testing.T) {
	dir := t.TempDir()
	setTempDir(t, dir)
	s := New()
	defer s.Close()
	fill(t, s, func() {})
	if s.store.tail.Len() > maxInMemory {
		t.Errorf("%d bytes are in memory", s.store.tail.Len())
	}
	if runtime.GOOS == "windows" {
		s.Close()
	}
	if left, err := os.ReadDir(dir); len(left) > 0 || err != nil {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

func TestNothingIsLostWithoutATemporaryDirectory(t *testing.T) {
	setTempDir(t, filepath.Join(t.TempDir(), "missing"))
	s := New()
	defer s.Close()
	fill(t, s, func() {})
}

func TestNothingIsLostWhenTheFileTakesNoMore(t *testing.T) {
	path := filepath.Join(t.TempDir(), "spool")
	file, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	s := New()
	s.store.file = file
	defer s.Close()
	fill(t, s, func() {
		s.Close()
		if s.store.file, err = os.Open(path); err != nil || s.store.inFile == 0 { // read-only from here on
			t.Fatal(s.store.inFile, err)
		}
	})
}
