package report

import (
	"io"
	"sync"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/report/internal/spool"
)

// Draft is a [Summary] or a [Diagnosis] that is given its runs one by one, as by
// [refine.Options.TakeRun], so that they need not all be in memory. Its text
// waits compressed and, past a megabyte of that, in a temporary file.
type Draft struct {
	format   Format
	runs     chan *refine.Run
	hasRuns  bool
	body     *spool.Spool
	rendered func() error // waits for the body
}

// draftQueue is how many runs may wait to be rendered.
const draftQueue = 64

// NewSummaryDraft starts a [Summary]. The caller closes it.
func NewSummaryDraft(style Style) *Draft { return newDraft(style, writeSummaries) }

// NewDiagnosisDraft starts a [Diagnosis]. The caller closes it.
func NewDiagnosisDraft(style Style) *Draft { return newDraft(style, writeDiagnoses) }

func newDraft(style Style, writeBody bodyWriter) *Draft {
	d := &Draft{format: style.Format, runs: make(chan *refine.Run, draftQueue), body: spool.New()}
	done := make(chan error, 1)
	go func() {
		done <- writeBody(d.body, d.queued, style)
		for range d.runs { // after an error, Add must not block
		}
	}()
	d.rendered = sync.OnceValue(func() error {
		close(d.runs)
		return <-done
	})
	return d
}

func (d *Draft) queued(yield func(*refine.Run) bool) {
	for run := range d.runs {
		if !yield(run) {
			return
		}
	}
}

// Add takes the next run, which must not change afterwards.
func (d *Draft) Add(run *refine.Run) {
	d.hasRuns = true
	d.runs <- run
}

// Write writes the whole, with the runs that were added in place of result's own. No run may follow.
func (d *Draft) Write(w io.Writer, result *refine.Result) error {
	if err := d.rendered(); err != nil {
		return err
	}
	copyBody := func(w io.Writer) error {
		_, err := d.body.WriteTo(w)
		return err
	}
	if d.format == JSON {
		return writeJSONAround(w, result, d.hasRuns, copyBody)
	}
	return copyBody(w)
}

// Close frees what the draft holds.
func (d *Draft) Close() {
	_ = d.rendered() // Write has reported it, or nobody wants the output
	d.body.Close()
}
