// Package chart draws runs as PNG, SVG or PDF.
//
// A chart never invents a value: a stretch without data is a gap, and a chart
// without data says what is not logged.
package chart

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
	"github.com/g1refine/g1refine/report/internal/panel"
	"github.com/g1refine/g1refine/report/internal/view"
)

// Kind is what a chart shows.
type Kind string

// Kinds of chart.
const (
	// Rate is cards/ms over time, a series for each worker.
	Rate Kind = "rate"
	// Timeline has a lane for each worker.
	Timeline Kind = "timeline"
	// Backlog is pending cards against the zones or the target, with the threads wanted.
	Backlog Kind = "backlog"
	// Balance is cards made against cards refined.
	Balance Kind = "balance"
	// Distribution is the spread of each worker's rates.
	Distribution Kind = "distribution"
	// Pauses is what cards cost inside each pause.
	Pauses Kind = "pauses"
	// CPU is the time that refinement threads ran and waited for a CPU, where that was sampled.
	CPU Kind = "cpu"
	// Prediction is the time to the next collection, as the controller predicted it and as it was.
	Prediction Kind = "prediction"
	// Overview stacks the time charts on one axis.
	Overview Kind = "overview"
)

// Format is a picture's file format, named by its extension.
type Format string

// Formats.
const (
	PNG Format = "png"
	SVG Format = "svg"
	PDF Format = "pdf"
)

// MaxRuns is how many runs one picture can hold and stay legible.
const MaxRuns = 8

// Subject is a run to draw. It needs its [result.Run.Timeline].
type Subject struct {
	// Label names the run; if empty, its own title does.
	Label string
	Run   *result.Run
}

// Options say what to draw.
type Options struct {
	Kind   Kind
	Format Format
	// Overlay draws all runs on the same axes, in place of one under another.
	Overlay bool
}

// Write draws up to [MaxRuns] runs.
func Write(w io.Writer, subjects []Subject, opts Options) error {
	if len(subjects) == 0 || len(subjects) > MaxRuns {
		return fmt.Errorf("a chart takes 1 to %d runs, not %d", MaxRuns, len(subjects))
	}
	runs := make([]panel.Labelled, len(subjects))
	for i, s := range subjects {
		runs[i] = panel.Labelled{Label: cmp.Or(s.Label, view.Heading(s.Run, len(subjects))), Run: s.Run}
	}
	f := &figure{width: pictureWidth, isASCIIOnly: opts.Format == PDF}
	if opts.Overlay && opts.Kind != Timeline {
		f.sections = []section{{units.Plural(len(runs), "run"), panel.RateKinds(runs), opts.Kind.panels(func(kinds ...string) []*panel.Panel {
			return panel.Overlay(runs, kinds...)
		})}}
	} else {
		for _, r := range runs {
			f.sections = append(f.sections, section{r.Label, view.Description(r.Run), opts.Kind.panelsOf(r.Run)})
		}
	}
	panels := f.sections[0].panels
	if len(panels) == 0 {
		return fmt.Errorf("%q is not a kind of chart", opts.Kind)
	}
	if len(f.sections) == 1 && len(panels) <= 2 {
		panels[0].Height *= 1.5 // a picture by itself has room
	}
	return f.write(w, opts.Format)
}

func (k Kind) panelsOf(run *result.Run) []*panel.Panel {
	return k.panels(func(kinds ...string) []*panel.Panel { return panel.Of(run, kinds...) })
}

func (k Kind) panels(of func(kinds ...string) []*panel.Panel) []*panel.Panel {
	if k != Overview {
		return of(string(k))
	}
	// Many logs cannot have the last two, so an overview does not miss them.
	panels := append(of("rate", "timeline", "backlog", "balance", "pauses"),
		slices.DeleteFunc(of("cpu", "prediction"), func(p *panel.Panel) bool { return p.Note != "" })...)
	for _, p := range panels {
		p.Height = min(p.Height, 2.0/3)
	}
	return panels
}
