package logparse

import (
	"os"
	"testing"
)

func BenchmarkFile(b *testing.B) {
	data, _ := os.ReadFile(os.Getenv("F"))
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		Read(b.Context(), sectionOf(data), Options{Jobs: 1}, func([]Event) error { return nil })
	}
}
