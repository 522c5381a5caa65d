package report

import (
	"io"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine"
)

func TestADraftWritesTheRunsThatItTook(t *testing.T) {
	for want, draft := range map[string]*Draft{
		"\n2,gc.log,21.0.10-internal-adhoc.conda.src,total,": NewSummaryDraft(Style{Format: CSV}),
		"## Run 2: gc.log": NewDiagnosisDraft(Style{Format: Markdown}),
	} {
		result := analyzed(t, "releases/jdk21.log", 2, refine.Options{})
		for _, run := range result.Runs {
			draft.Add(run)
		}
		var out strings.Builder
		err := draft.Write(&out, &refine.Result{})
		draft.Close()
		if err != nil || strings.Count(out.String(), want) != 1 {
			t.Errorf("no %q in %s: %v", want, &out, err)
		}
	}
	if err := NewDiagnosisDraft(Style{Format: CSV}).Write(io.Discard, &refine.Result{}); err == nil {
		t.Error("a diagnosis was written as CSV")
	}
}
