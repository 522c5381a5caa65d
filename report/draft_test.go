package report

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/g1refine/g1refine/refine"
)

func TestADraftEqualsWritingAtOnce(t *testing.T) {
	all := analyzed(t, "awkward/selector-debug-jdk21.log", 301, refine.Options{})
	for _, count := range []int{0, 1, 2, 3, len(all.Runs)} {
		result, withoutRuns := *all, *all
		result.Runs, withoutRuns.Runs = all.Runs[:count], nil
		for _, c := range []struct {
			newDraft func(Style) *Draft
			write    func(io.Writer, *refine.Result, Style) error
			formats  []Format
		}{
			{NewSummaryDraft, Summary, []Format{Text, Markdown, JSON, CSV}},
			{NewDiagnosisDraft, Diagnosis, []Format{Text, Markdown, JSON}},
		} {
			for _, format := range c.formats {
				draft := c.newDraft(Style{Format: format})
				for _, run := range result.Runs {
					draft.Add(run)
				}
				var got, want bytes.Buffer
				err := errors.Join(draft.Write(&got, &withoutRuns), c.write(&want, &result, Style{Format: format}))
				if draft.Close(); err != nil || got.String() != want.String() {
					t.Errorf("%d runs as %s: %d bytes against %d: %v", count, format, got.Len(), want.Len(), err)
				}
			}
		}
	}
}

func TestOnlyARunAmongSeveralIsNumbered(t *testing.T) {
	for copies, isNumbered := range map[int]bool{1: false, 2: true, 3: true} {
		var out bytes.Buffer
		err := Summary(&out, analyzed(t, "awkward/selector-debug-jdk21.log", copies, refine.Options{}), Style{Format: Text})
		if heading, _, _ := bytes.Cut(out.Bytes(), []byte("\n")); err != nil || bytes.HasPrefix(heading, []byte("Run 1: ")) != isNumbered {
			t.Errorf("%d runs: %q, %v", copies, heading, err)
		}
	}
}

func TestADraftInAWrongFormatFailsWithoutBlocking(t *testing.T) {
	draft := NewDiagnosisDraft(Style{Format: CSV})
	defer draft.Close()
	for range 3 * draftQueue {
		draft.Add(&refine.Run{})
	}
	var out bytes.Buffer
	if err := draft.Write(&out, &refine.Result{}); err == nil || out.Len() > 0 {
		t.Errorf("%q, %v", &out, err)
	}
}
