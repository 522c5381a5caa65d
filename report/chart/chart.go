// Package chart draws runs as PNG, SVG or PDF.
//
// A chart never invents a value: a stretch without data is a gap, and a chart
// without data says what is not logged.
package chart

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/internal/panel"
	"github.com/g1refine/g1refine/report/internal/view"
)

// MaxRuns is how many runs one picture can hold and stay legible or, in an overlay, how many sides.
const MaxRuns = 8

// Subject is a run to draw. It needs its [result.Run.Timeline].
type Subject struct {
	// Label names the run; if empty, its own title does. In an overlay, the runs of one label are one side.
	Label string
	Run   *result.Run
}

// Options say what to draw. The zero value draws each worker's rate as a PNG.
type Options struct {
	// Kind is one of those of the plot command, such as "rate", "cost" or "pauses".
	Kind string
	// Format is "png", "svg" or "pdf".
	Format string
	Title  string
	// Overlay draws all sides on the same axes, in place of each run under another.
	Overlay  bool
	LogScale bool
}

// Write draws a picture.
func Write(w io.Writer, subjects []Subject, opts Options) error {
	opts.Kind, opts.Format = cmp.Or(opts.Kind, "rate"), cmp.Or(opts.Format, "png")
	opts.Overlay = opts.Overlay && opts.Kind != "timeline"
	var sides []compare.Side
	for _, s := range subjects {
		label := cmp.Or(s.Label, view.Heading(s.Run, len(subjects)))
		i := slices.IndexFunc(sides, func(side compare.Side) bool { return side.Label == label })
		if i < 0 || !opts.Overlay {
			i, sides = len(sides), append(sides, compare.Side{Label: label})
		}
		sides[i].Runs = append(sides[i].Runs, s.Run)
	}
	if len(sides) == 0 || len(sides) > MaxRuns {
		return fmt.Errorf("a chart takes 1 to %d runs or sides, not %d", MaxRuns, len(sides))
	}
	f := &picture{sections: opts.sections(sides), isASCIIOnly: opts.Format == "pdf"}
	switch {
	case writers[opts.Format] == nil:
		return fmt.Errorf("%q is not a format for charts", opts.Format)
	case len(f.sections[0].panels) == 0:
		return fmt.Errorf("%q is not a kind of chart", opts.Kind)
	case len(f.sections) == 1:
		f.sections[0].title = cmp.Or(opts.Title, f.sections[0].title)
	case opts.Title != "":
		f.sections = slices.Insert(f.sections, 0, section{title: opts.Title})
	}
	return writers[opts.Format](f, w)
}

func (o Options) sections(sides []compare.Side) (sections []section) {
	scale, kinds := panel.ScaleLinear, []string{o.Kind}
	if o.LogScale {
		scale = panel.ScaleLog
	}
	if o.Kind == "overview" {
		kinds = []string{"cost", "rate", "timeline", "backlog", "balance", "pauses", "cpu", "prediction"}
	}
	var labels []string
	for _, side := range sides {
		labels = append(labels, side.Label)
		if !o.Overlay {
			sections = append(sections, section{side.Label, view.Description(side.Runs[0]), panel.Of(side.Runs[0], scale, kinds...)})
		}
	}
	if o.Overlay {
		sections = []section{{strings.Join(labels, " vs "), describe(sides), panel.Overlay(sides, scale, kinds...)}}
	}
	for i, s := range sections {
		sections[i].panels = panel.Drawn(s.panels)
		if o.Kind == "rate" && !o.Overlay && s.panels[0].Note != "" { // where no worker refines, the pauses have all the cards
			if cost := panel.Of(sides[i].Runs[0], scale, "cost")[0]; cost.Note == "" {
				sections[i].panels = []*panel.Panel{s.panels[0], cost}
			}
		}
		for _, p := range sections[i].panels {
			if len(kinds) > 1 {
				p.Height = min(p.Height, 2.0/3)
			} else if len(sections) == 1 && len(s.panels) <= 3 {
				p.Height *= 1.3 // a picture by itself has room
			}
		}
	}
	return sections
}

// describe names the sides' JDKs, and the first few settings that are known to differ.
func describe(sides []compare.Side) string {
	const most, absent = 8, "not logged"
	var jdks, sentences []string
	flags, isRecorded := map[string]string{}, true
	for _, side := range sides {
		for _, run := range side.Runs {
			jdks, isRecorded = append(jdks, view.JDK(run)), isRecorded && len(run.Config.Flags) > 0
			maps.Copy(flags, run.Config.Flags)
		}
	}
	for _, comparison := range compare.Compare(sides) {
		for _, setting := range comparison.Config {
			sentence := setting.Name + ": " + strings.Join(setting.Values, " vs ") + "."
			if _, isFlag := flags[setting.Name]; isFlag && isRecorded { // a recording has every flag that was set
				sentence = strings.ReplaceAll(sentence, absent, "not set")
			} else if known := slices.DeleteFunc(setting.Values, func(v string) bool { return v == absent }); len(slices.Compact(known)) < 2 {
				continue
			}
			if setting.Name != "JDK" && setting.Name != "design" && !slices.Contains(sentences, sentence) {
				sentences = append(sentences, sentence)
			}
		}
	}
	if len(sentences) > most {
		sentences = append(sentences[:most], "The compare command lists more.")
	}
	return strings.Join(slices.Compact(jdks), " vs ") + ". " + strings.Join(append(sentences, panel.RateKinds(sides)), " ")
}
