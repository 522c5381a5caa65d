package refine_test

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/g1refine/g1refine/refine/gate"
	"github.com/g1refine/g1refine/refine/result"
)

// failures returns a line for each check that failed.
func failures(outcomes []gate.Outcome) string {
	var failed []string
	for _, o := range outcomes {
		if !o.Passed {
			failed = append(failed, o.Limit+": "+o.Message)
		}
	}
	return strings.Join(failed, "\n")
}

// Users keep results of schema 1 as baselines, so this file must load for ever. Never regenerate it.
func TestSchema1AlwaysLoads(t *testing.T) {
	saved := testLog(t, "results/schema1.json")
	res, err := result.Load(strings.NewReader(saved))
	if err != nil {
		t.Fatal(err)
	}
	if got := cardsByRun(res); !slices.Equal(got[:3], []uint64{1794304, 819195, 1801147}) {
		t.Error(got)
	}
	if got := res.Runs[3].Test.Label(); got != "gc/g1/TestFailing.java" {
		t.Error(got)
	}
	matchRuns(t, "schema1.json", rawRuns(t, saved), res)
}

func TestLoadFiguresKeepsOnlyWhatShrinkReturns(t *testing.T) {
	// PowerShell saves a command's output as UTF-16.
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	saved, err := utf16.String(testLog(t, "results/schema1.json"))
	if err != nil {
		t.Fatal(err)
	}
	res, err := result.LoadFigures(strings.NewReader(saved), func(run *result.Run) *result.Run {
		if run.Workers != nil || run.Verdict == "" {
			t.Errorf("run %d has %d workers and the verdict %q", run.Number, len(run.Workers), run.Verdict)
		}
		return &result.Run{Total: run.Total}
	})
	if err != nil {
		t.Fatal(err)
	}
	if cards := res.Runs[1].Total.RefinedCards; *cards != 819195 || res.Runs[1].Pauses != nil || len(res.Inputs) == 0 {
		t.Errorf("%d cards, pauses %v, %d inputs", *cards, res.Runs[1].Pauses, len(res.Inputs))
	}
}

func TestLoadRefusesWhatItCannotRead(t *testing.T) {
	manyRuns := `{"schema": 1, "runs": [` + strings.Repeat("{\"verdict\": \"healthy\"},\n", 5000)
	for _, c := range []struct{ text, want string }{
		{`{"schema": 2, "runs": "new"}`, "upgrade g1refine"},
		{`{"runs": []}`, "not a g1refine result"},
		{`[1]`, "not a g1refine result"},
		{"", "ends too soon"},
		{"{\"schema\": 1,\n\"runs\": [}\n\n", "line 2:"},
		{`{"schema": 1, "runs": [null]}`, "not a g1refine result"},
		{"{\"schema\": 1, \"runs\": []}\n{}", "line 2: not a g1refine result: there is more text"},
		{manyRuns, "line 5001: not a g1refine result: the file ends too soon"},
		{manyRuns + "{\"run\": \"one\"}\n\n\n]}", "line 5001: not a g1refine result: /runs/5000/run has"},
		{manyRuns + "{\n\"run\": 1,,\n\n\n}]}", "line 5002:"},
	} {
		if _, err := result.Load(strings.NewReader(c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60q: got %v, want %q", c.text, err, c.want)
		}
	}

	broken := errors.New("the disk failed")
	if _, err := result.Load(
		io.MultiReader(strings.NewReader(manyRuns), iotest.ErrReader(broken)),
	); !errors.Is(
		err,
		broken,
	) {
		t.Error(err)
	}
}

func TestCountersGoOnAcrossRestarts(t *testing.T) {
	text := testLog(t, "one-run/decorators/default.log")
	once, twice := analyzeText(t, text).Counters(), analyzeText(t, text+anotherJVM(text)).Counters()
	// From expected.json: worker 0 refined 353702 cards at 1087.563 cards/ms.
	w := twice.Since(once).Workers[0]
	if twice.Workers[0].Cards != 2*353702 || w.Cards != 353702 || int(*w.Rate()) != 1087 || twice.Runs != 2 {
		t.Errorf("%+v", w)
	}
}
