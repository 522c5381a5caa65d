package chart

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/g1refine/g1refine/refine"
)

func ratePanel(s *scene) *panel {
	p := s.timePanel("Refinement rate", "cards/ms")
	if p.note != "" {
		return p
	}
	t := newScene(s.Run, true).time
	p.step = t.StepS
	p.remark = "of one thread; gaps are idle time, pale bars the extremes"
	if s.isEstimated() {
		p.title, p.yLabel = "Estimated refinement rate", "cards/ms, estimated"
	}
	workers := slices.DeleteFunc(slices.Clone(t.Workers), func(w refine.WorkerTimeline) bool { return means(t, w.Rate).isEmpty() })
	switch {
	case len(workers) > 0 && workers[len(workers)-1].ID < len(palette):
		p.addWorkers(t, workers, func(i int) int { return workers[i].ID })
	case len(workers) > len(palette):
		p.addWorkerGroups(t, workers)
	case len(workers) > 0:
		p.addWorkers(t, workers, func(i int) int { return i })
	case len(s.Workers) == 0 && s.Total.RefinedCards != nil:
		p.addPool(s)
	}
	if len(p.legend) == 0 {
		return s.noWork(p)
	}
	s.underlayPauses(p)
	return p
}

func (p *panel) addWorkers(t *refine.Timeline, workers []refine.WorkerTimeline, colourOf func(int) int) {
	for i, w := range workers {
		p.addBand(t, w.Rate, pen{colour: palette[colourOf(i)]})
	}
	for i, w := range workers {
		p.addSteps("worker "+strconv.Itoa(w.ID), "cards/ms", means(t, w.Rate), pen{colour: palette[colourOf(i)], width: 1.7})
	}
}

// addWorkerGroups keeps many workers legible: thin lines coloured by id, under their mean.
func (p *panel) addWorkerGroups(t *refine.Timeline, workers []refine.WorkerTimeline) {
	all := t.Rate()
	p.addBand(t, all, pen{colour: tint(vermillion, 0.6)})
	groups := slices.Collect(slices.Chunk(workers, (len(workers)+len(ramp)-1)/len(ramp)))
	for i, group := range groups {
		thin := pen{colour: ramp[i*(len(ramp)-1)/(len(groups)-1)], width: 0.6}
		for _, w := range group {
			rate := means(t, w.Rate)
			p.reach(rate)
			p.layers = append(p.layers, func(s *surface) { s.steps(rate, thin) })
		}
		label := fmt.Sprintf("workers %d-%d", group[0].ID, group[len(group)-1].ID)
		if len(group) == 1 {
			label = "worker " + strconv.Itoa(group[0].ID)
		}
		p.legend = append(p.legend, legendEntry{label: label, pen: thin})
	}
	p.addSteps("mean of all", "cards/ms", means(t, all), pen{colour: vermillion, width: 2})
}

// addPool is for logs that name no worker.
func (p *panel) addPool(s *scene) {
	t, perThread := s.time, pen{colour: blue, width: 1.7}
	p.addBand(t, t.ThreadRate, perThread)
	if s.Design != refine.DesignSweeps {
		p.remark = "of one thread, between pauses; the log has no per-worker lines"
		p.addSteps("all workers", "cards/ms", means(t, t.ThreadRate), perThread)
		return
	}
	p.remark = "of each sweep, since JDK 26 logs no workers; gaps are idle time"
	p.addSteps("pool, all threads", "cards/ms", means(t, t.PoolRate), pen{colour: orange, width: 1.7})
	p.addSteps("pool, per thread", "cards/ms", means(t, t.ThreadRate), perThread)
}
