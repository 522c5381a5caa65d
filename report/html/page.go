package html

import (
	"fmt"
	"io"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/report/internal/view"
)

// MaxChartedRuns is how many runs of one page should have timelines.
const MaxChartedRuns = 20

// Options say where a page stands.
type Options struct {
	// Index, if not empty, is the path of an index to link back to.
	Index string
	// SourceOf says how to read a run again. If it is nil, the run's own files do.
	SourceOf func(*refine.Run) Source
}

type pageData struct {
	frame
	Index string
	Runs  []*article
	// Ranked has the runs with the worst first, if there are several.
	Ranked   []*article
	Warnings []string
}

// Page is [Write] with only [Options.Index].
func Page(w io.Writer, result *refine.Result, index string) error {
	return Write(w, result, Options{Index: index})
}

// Write writes the runs of a result: verdict, periods and plan first, then findings, the worst pauses,
// charts, tables and notes. A result without runs gives what the pauses of [refine.Result.WithoutRefinement] show.
func Write(w io.Writer, result *refine.Result, opts Options) error {
	runs := result.Runs
	if len(runs) == 0 {
		runs = result.WithoutRefinement
	}
	title := "G1 refinement"
	if len(runs) == 1 {
		title += ": " + runs[0].Title()
	}
	page := pageData{frame: newFrame(title), Index: opts.Index, Warnings: inputNotes(result)}
	articleOf := map[*refine.Run]*article{}
	for i, run := range runs {
		a := &article{Run: run, Anchor: fmt.Sprintf("run-%d", run.Number), Heading: view.Heading(run, len(runs))}
		if len(result.Runs) == 0 {
			a.Anchor, a.Heading, a.IsPausesOnly = fmt.Sprintf("jvm-%d", i+1), view.Heading(run, 1), true
		}
		source := Source{Arguments: run.Sources}
		if opts.SourceOf != nil {
			source = opts.SourceOf(run)
		}
		if err := a.fill(source); err != nil {
			return err
		}
		page.Runs, articleOf[run] = append(page.Runs, a), a
	}
	if len(runs) > 1 {
		for _, ranked := range refine.Rank(runs) {
			page.Ranked = append(page.Ranked, articleOf[ranked.Run])
		}
	}
	return templates().ExecuteTemplate(w, "page.html", page)
}

// inputNotes lists what was wrong with the inputs.
func inputNotes(result *refine.Result) []string {
	const most = 100
	var notes []string
	for _, in := range result.Inputs {
		if in.Error != nil {
			notes = append(notes, in.Path+" could not be read: "+*in.Error)
		}
	}
	for i := range result.Warnings {
		notes = append(notes, view.WarningText(&result.Warnings[i]))
	}
	if len(notes) > most {
		notes = append(notes[:most], fmt.Sprintf("and %d more, which the JSON form lists", len(notes)-most))
	}
	return notes
}
