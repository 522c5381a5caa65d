package refine_test

import (
	"github.com/g1refine/g1refine/refine"
	"os"
	"testing"
)

func BenchmarkFile(b *testing.B) {
	for b.Loop() {
		refine.AnalyzeWith(b.Context(), refine.Options{Jobs: 1}, os.Getenv("F"))
	}
}
