// Package chart draws runs as a picture: a PNG, an SVG or a PDF.
//
// A picture never invents a value. A time without data is a gap. If a log does not have what a chart needs, the
// picture shows another chart that the log does have, and says so under its heading.
//
// What a chart shows is decided in package panel. This package lays the panels out, and paints them with gonum/plot's
// canvases.
package chart

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/internal/panel"
	"github.com/g1refine/g1refine/report/internal/view"
)

// MaxRuns is how many runs one picture can hold and stay legible. An overlay holds as many sides.
const MaxRuns = 8

// Subject is a run to draw. A chart over time needs the run's [result.Run.Timeline].
type Subject struct {
	// Label names the run. If it is empty, the run's own title does.
	// In an overlay, the runs with the same label are one side.
	Label string
	Run   *result.Run
}

// Options say what to draw. The zero value draws each worker's rate as a PNG.
type Options struct {
	// Kind is one of the kinds of the plot command, such as "rate", "cost", "heap" or "overview".
	Kind string
	// Format is "png", "svg" or "pdf".
	Format string
	// Title, if not empty, heads the picture in place of the runs' names.
	Title string
	// Overlay draws all sides on the same axes, instead of each run under the one before.
	// The kind "timeline" cannot be overlaid, and ignores it.
	Overlay bool
	// LogScale puts the values on a logarithmic scale.
	LogScale bool
	// Warn, if not nil, is called with a message for each run that has no chart of the kind asked for.
	Warn func(message string)
}

// kindOverview stands for all the kinds over time.
const kindOverview = "overview"

// substitutes are the kinds to draw in place of one that a log does not have, the most useful first.
var substitutes = []panel.Kind{
	panel.KindRate, panel.KindCost, panel.KindPauses, panel.KindBacklog, panel.KindDistribution, panel.KindBalance,
	panel.KindCPU, panel.KindPrediction,
}

// Write draws a picture of some runs.
func Write(w io.Writer, subjects []Subject, opts Options) error {
	opts.Kind = cmp.Or(opts.Kind, string(panel.KindRate))
	opts.Format = cmp.Or(opts.Format, "png")
	opts.Overlay = opts.Overlay && panel.Kind(opts.Kind) != panel.KindTimeline
	write, isFormat := writers[opts.Format]
	if !isFormat {
		return fmt.Errorf("%q is not a format for charts", opts.Format)
	}
	if opts.kinds() == nil {
		return fmt.Errorf("%q is not a kind of chart", opts.Kind)
	}
	sides := groupIntoSides(subjects, opts.Overlay)
	if len(sides) == 0 || len(sides) > MaxRuns {
		return fmt.Errorf("a chart takes 1 to %d runs or sides, not %d", MaxRuns, len(sides))
	}

	sections := opts.sections(sides)
	if len(sections) == 1 {
		sections[0].title = cmp.Or(opts.Title, sections[0].title)
	} else if opts.Title != "" {
		sections = slices.Insert(sections, 0, section{title: opts.Title})
	}
	return write(&picture{sections: sections, isASCIIOnly: opts.Format == "pdf"}, w)
}

// groupIntoSides gathers the runs of each label for an overlay. Otherwise each run is a side by itself.
func groupIntoSides(subjects []Subject, isOverlay bool) []compare.Side {
	var sides []compare.Side
	for _, subject := range subjects {
		label := cmp.Or(subject.Label, view.Heading(subject.Run, len(subjects)))
		i := slices.IndexFunc(sides, func(side compare.Side) bool { return side.Label == label })
		if i >= 0 && isOverlay {
			sides[i].Runs = append(sides[i].Runs, subject.Run)
		} else {
			sides = append(sides, compare.Side{Label: label, Runs: []*result.Run{subject.Run}})
		}
	}
	return sides
}

// kinds returns the kinds of panel that o.Kind stands for, or nil if it is unknown.
func (o *Options) kinds() []panel.Kind {
	kind := panel.Kind(o.Kind)
	switch {
	case o.Kind == kindOverview:
		return panel.KindsOverTime
	case kind == panel.KindDistribution, slices.Contains(panel.KindsOverTime, kind):
		return []panel.Kind{kind}
	default:
		return nil
	}
}

// sections returns one section for an overlay, and otherwise one for each run.
func (o *Options) sections(sides []compare.Side) []section {
	scale := panel.ScaleLinear
	if o.LogScale {
		scale = panel.ScaleLog
	}
	var sections []section
	if o.Overlay {
		var labels []string
		for _, side := range sides {
			labels = append(labels, side.Label)
		}
		s := section{title: strings.Join(labels, " vs "), paragraphs: []string{describeSides(sides)}}
		o.fill(&s, func(kinds ...panel.Kind) []*panel.Panel { return panel.Overlay(sides, scale, kinds...) })
		sections = append(sections, s)
	} else {
		for _, side := range sides {
			run := side.Runs[0]
			s := section{title: side.Label, paragraphs: []string{view.Description(run)}}
			o.fill(&s, func(kinds ...panel.Kind) []*panel.Panel { return panel.Of(run, scale, kinds...) })
			sections = append(sections, s)
		}
	}
	for _, s := range sections {
		for _, p := range s.panels {
			if o.Kind == kindOverview {
				p.Height = min(p.Height, 2.0/3)
			} else if len(sections) == 1 && len(s.panels) <= 3 {
				p.Height *= 1.3 // A few panels by themselves have room to be taller.
			}
		}
	}
	return sections
}

// fill gives a section the panels that were asked for. If none of those has anything to draw, the section gets the
// first substitute that does, with a paragraph that says why.
func (o *Options) fill(s *section, panelsOf func(...panel.Kind) []*panel.Panel) {
	wanted := panelsOf(o.kinds()...)
	s.panels = panel.Drawn(wanted)
	if len(s.panels) > 0 {
		return
	}
	reason := wanted[0].Missing.Reason
	message := fmt.Sprintf("There is no %s chart. %s", o.Kind, reason)
	for _, kind := range substitutes {
		s.panels = panel.Drawn(panelsOf(kind))
		if len(s.panels) > 0 {
			message = fmt.Sprintf("The %s chart is drawn in place of the %s chart. %s", kind, o.Kind, reason)
			break
		}
	}
	s.paragraphs = append(s.paragraphs, message)
	if o.Warn != nil {
		o.Warn(s.title + ": " + message)
	}
}

// describeSides names the sides' JDKs and the first few settings that are known to differ between them.
func describeSides(sides []compare.Side) string {
	const mostSettings = 8
	var jdks []string
	for _, side := range sides {
		for _, run := range side.Runs {
			jdks = append(jdks, view.JDK(run))
		}
	}
	settings := differingSettings(sides)
	if len(settings) > mostSettings {
		settings = append(settings[:mostSettings], "The compare command lists more.")
	}
	sentences := []string{strings.Join(slices.Compact(jdks), " vs ") + "."}
	sentences = append(sentences, settings...)
	return strings.Join(append(sentences, panel.RatesCaveat(sides)), " ")
}

// differingSettings returns a sentence for each setting, other than the JDK, in which the sides are known to differ.
func differingSettings(sides []compare.Side) []string {
	var sentences []string
	for _, setting := range compare.Differences(sides) {
		if setting.IsCertain && setting.Kind != compare.SettingRelease {
			sentences = append(sentences, setting.Name+": "+strings.Join(setting.Values, " vs ")+".")
		}
	}
	return sentences
}
