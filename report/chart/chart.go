// Package chart draws runs as PNG, SVG or PDF.
//
// A chart never invents a value: a stretch without data is a gap, and a chart
// without data says what is not logged.
package chart

import (
	"bytes"
	"fmt"
	"image"
	"io"
	"slices"

	"git.sr.ht/~sbinet/gg"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/g1refine/g1refine/refine"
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

// Subject is a run to draw. It needs its [refine.Run.Timeline].
type Subject struct {
	// Label names the run; if empty, its own title does.
	Label string
	Run   *refine.Run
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
	if builders[opts.Kind] == nil {
		return fmt.Errorf("%q is not a kind of chart", opts.Kind)
	}
	subjects = slices.Clone(subjects)
	for i := range subjects {
		if subjects[i].Label == "" {
			subjects[i].Label = view.Heading(subjects[i].Run, len(subjects))
		}
	}
	f := &figure{width: pictureWidth, asciiOnly: opts.Format == PDF}
	if opts.Overlay && opts.Kind != Timeline {
		f.sections = []section{overlay(subjects, opts.Kind)}
	} else {
		for _, s := range subjects {
			f.sections = append(f.sections, section{s.Label, view.Description(s.Run), panelsOf(s.Run, opts.Kind)})
		}
	}
	if len(f.sections) == 1 && len(f.sections[0].panels) <= 2 {
		f.sections[0].panels[0].height *= 1.5 // a picture by itself has room
	}
	return f.write(w, opts.Format)
}

func (f *figure) write(w io.Writer, format Format) error {
	var canvas vg.CanvasWriterTo
	switch format {
	case PNG:
		canvas = pngCanvas(f.width, f.height())
	case PDF:
		canvas = vgpdf.New(f.width, f.height())
	case SVG:
		_, err := w.Write(f.svg())
		return err
	default:
		return fmt.Errorf("%q is not a format for charts", format)
	}
	f.draw(draw.NewCanvas(canvas, f.width, f.height()))
	_, err := canvas.WriteTo(w)
	return err
}

// pngCanvas sets up the drawing context itself, because vgimg would hold the pixels twice.
func pngCanvas(width, height vg.Length) vgimg.PngCanvas {
	const dotsPerInch = 120
	pixels := image.NewRGBA(image.Rect(0, 0, int(width.Dots(dotsPerInch)+0.5), int(height.Dots(dotsPerInch)+0.5)))
	context := gg.NewContextForRGBA(pixels)
	context.SetLineCapButt()
	context.InvertY()
	return vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseImageWithContext(pixels, context), vgimg.UseDPI(dotsPerInch))}
}

func (f *figure) svg() []byte {
	canvas := vgsvg.New(f.width, f.height())
	f.draw(draw.New(canvas))
	var out bytes.Buffer
	_, _ = canvas.WriteTo(&out) // a buffer cannot fail
	// Arial has the same metrics, and is what most machines have.
	return bytes.ReplaceAll(out.Bytes(), []byte(`"font-family:Liberation Sans;`), []byte(`"font-family:Liberation Sans,Arial,sans-serif;`))
}

var builders = map[Kind][]func(*scene) *panel{
	Rate:         {ratePanel},
	Timeline:     {lanesPanel},
	Backlog:      {backlogPanel, threadsPanel},
	Balance:      {balancePanel},
	Distribution: {distributionPanel},
	Pauses:       {pausesPanel},
	Overview:     {ratePanel, lanesPanel, backlogPanel, threadsPanel, balancePanel, pausesPanel},
}

func panelsOf(run *refine.Run, kind Kind) []*panel {
	s := newScene(run, false)
	var panels []*panel
	for _, build := range builders[kind] {
		p := build(s)
		if kind == Overview {
			p.height = min(p.height, 2*panelHeight/3)
		}
		panels = append(panels, p)
	}
	if len(run.Workers) > maxWorkers && kind != Balance && kind != Pauses {
		panels[0].remark = fmt.Sprintf("only the first %d workers are drawn; choose others with --worker", maxWorkers)
	}
	return panels
}
