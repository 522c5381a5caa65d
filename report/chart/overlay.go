package chart

import (
	"slices"
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/refine"
)

// overlaid is one quantity that runs can be set against each other in.
type overlaid struct {
	kind         Kind
	title, label string
	// isSparse says that values come only at pauses, so they are dots and not levels.
	isSparse bool
	of       func(*scene) track
}

var overlays = []overlaid{
	{Rate, "Refinement rate of one thread", "cards/ms", false, func(s *scene) track {
		if len(s.Workers) > 0 {
			return means(s.time, s.time.Rate())
		}
		return means(s.time, s.time.ThreadRate)
	}},
	{Backlog, "Backlog that pauses found", "cards", true, func(s *scene) track {
		found := maxima(s.time, s.time.PendingAtPause)
		if s.Backlog == nil {
			return found
		}
		return found.mapped(func(v float64) float64 { return v * s.Backlog.CardsPerUnit() })
	}},
	{Balance, "Cards made by the application", "cards/ms", false, func(s *scene) track { return means(s.time, s.time.Dirtied) }},
	{Balance, "Cards refined by workers", "cards/ms", false, func(s *scene) track { return means(s.time, s.time.ByWorkers) }},
	{Balance, "Cards refined by mutators", "cards/ms", false, func(s *scene) track { return means(s.time, s.time.ByMutators) }},
	{Pauses, "Pauses", "ms", true, func(s *scene) track {
		return longest(s.time, func(p refine.PauseTimeline) refine.Series { return p.LengthMs })
	}},
	{Pauses, "Card cost in pauses", "ms", true, func(s *scene) track {
		return longest(s.time, func(p refine.PauseTimeline) refine.Series { return p.CardMs })
	}},
}

// longest takes the largest value of any kind of pause.
func longest(t *refine.Timeline, pick func(refine.PauseTimeline) refine.Series) track {
	all := maxima(t, nil)
	for _, kind := range t.Pauses {
		for i, v := range maxima(t, pick(kind)).values {
			if isGap(all.values[i]) || v > all.values[i] {
				all.values[i] = v
			}
		}
	}
	return all
}

func overlay(subjects []Subject, kind Kind) section {
	s := section{title: strconv.Itoa(len(subjects)) + " runs"}
	var kinds, described, names []string
	var rates []*refine.Rate
	for i, subject := range subjects {
		names, rates = append(names, strconv.Itoa(i+1)), append(rates, subject.Run.Total.Rate)
		kinds = append(kinds, subject.Run.RateKind())
		described = append(described, subject.Label+" is "+subject.Run.RateKind())
	}
	if s.subtitle = "Rates are " + kinds[0] + "."; len(slices.Compact(kinds)) > 1 {
		s.subtitle = "Rates are not like for like: " + strings.Join(described, "; ") + "."
	}
	if kind == Distribution {
		p := boxPanel(names, rates)
		p.xLabel = "run"
		for i, subject := range subjects {
			p.legend = append(p.legend, legendEntry{names[i] + ": " + subject.Label, pen{colour: tint(ink, 0)}, true})
		}
		s.panels = []*panel{p}
	}
	for _, o := range overlays {
		if o.kind == kind || kind == Overview {
			s.panels = append(s.panels, o.panel(subjects))
		}
	}
	return s
}

func (o overlaid) panel(subjects []Subject) *panel {
	p := &panel{title: o.title, yLabel: o.label, xLabel: "seconds since each run's first line", height: 2 * panelHeight / 3}
	var without []string
	for i, subject := range subjects {
		var t track
		if s := newScene(subject.Run, o.kind == Rate); s.time != nil {
			t = o.of(s)
			t.start, p.xMax = 0, max(p.xMax, t.step*float64(len(t.values)))
		}
		line := pen{colour: palette[i], width: 1.3}
		switch {
		case t.isEmpty():
			without = append(without, subject.Label)
		case o.isSparse:
			p.reach(t)
			p.layers = append(p.layers, func(s *surface) { s.dots(line.colour, 2.4, s.centres(t)) })
			p.legend = append(p.legend, legendEntry{subject.Label, line, true})
		default:
			p.addSteps(subject.Label, o.label, t, line)
		}
	}
	if len(without) == len(subjects) {
		p.note = "Not logged in any of these runs, or there was no work."
	} else if len(without) > 0 {
		p.remark = "none logged in " + strings.Join(without, ", ")
	}
	return p
}
