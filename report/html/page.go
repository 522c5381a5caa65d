package html

import (
	"fmt"
	"io"

	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/internal/view"
)

// MaxChartedRuns is how many runs of one page should have timelines.
const MaxChartedRuns = 20

// Options say where a page stands.
type Options struct {
	// Index, if not empty, is the path of an index to link back to.
	Index string
	// Arguments returns the inputs and flags that read a run again, for the commands that a page offers where it
	// holds too little. If it is nil, the run's own files do.
	Arguments func(*result.Run) []string
}

type pageData struct {
	Title, Index string
	Runs         []*article
	// Ranked has the runs with the worst first, if there are several.
	Ranked   []compare.Ranked
	Warnings []string
}

// Write writes a page for the runs of a result.
func Write(w io.Writer, res *result.Result, opts Options) error {
	runs := res.Runs
	page := pageData{Title: "G1 refinement", Index: opts.Index, Warnings: inputNotes(res)}
	if len(runs) == 1 {
		page.Title += ": " + runs[0].Title()
	} else {
		page.Ranked = compare.Rank(runs)
	}
	for _, run := range runs {
		arguments := run.Sources
		if opts.Arguments != nil {
			arguments = opts.Arguments(run)
		}
		page.Runs = append(page.Runs, newArticle(run, len(runs), arguments))
	}
	return templates().ExecuteTemplate(w, "page.html", page)
}

// inputNotes lists what was wrong with the inputs.
func inputNotes(res *result.Result) []string {
	const most = 100
	var notes []string
	for _, in := range res.Inputs {
		if in.Error != nil {
			notes = append(notes, in.Path+" could not be read: "+*in.Error)
		}
	}
	for i := range res.Warnings {
		notes = append(notes, view.WarningText(&res.Warnings[i]))
	}
	if len(notes) > most {
		notes = append(notes[:most], fmt.Sprintf("and %d more, which the JSON form lists", len(notes)-most))
	}
	return notes
}
