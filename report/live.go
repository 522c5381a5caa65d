package report

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
	"github.com/g1refine/g1refine/report/internal/cputime"
	"github.com/g1refine/g1refine/report/internal/view"
)

// Live shows a log that is being followed, one interval at a time.
type Live struct {
	// HasLogging says that the right logging is known to be on, so that none is suggested.
	HasLogging bool

	before    result.Counters
	rates     map[string][]float64 // by worker; 0 for an interval without work
	cpuBefore *cputime.Counters
	// load is what the last interval with a sample added. Samples keep their own pace, so an interval may have none.
	load *cputime.Counters
}

const sparklineLength = 30

// advance returns the totals, and what the interval added. Without a new sample, cpu is nil.
func (l *Live) advance(res *result.Result) (total, recent result.Counters, cpu *cputime.Counters) {
	total = res.Counters()
	recent, l.before = total.Since(l.before), total
	if l.rates == nil {
		l.rates = map[string][]float64{}
	}
	for _, w := range recent.Workers {
		earlier := l.rates[w.Worker]
		l.rates[w.Worker] = append(earlier[max(0, len(earlier)+1-sparklineLength):], *orZero(w.Rate()))
	}
	allCPU := cputime.Of(res)
	if added := allCPU.Since(l.cpuBefore); added != nil && added.SampledMs > 0 {
		cpu, l.load, l.cpuBefore = added, added, allCPU
	}
	return total, recent, cpu
}

// Screen returns the lines to show on a terminal of the given size.
func (l *Live) Screen(path string, res *result.Result, width, height int, colour bool) []string {
	total, recent, _ := l.advance(res)
	var text bytes.Buffer
	p := newTextPage(&text, colour)
	p.width = max(min(width, pageWidth), 3*labelWidth)
	p.heading(fmt.Sprintf("Watching %s: %s lines. Ctrl-C ends with a summary.", path, units.Whole(total.Lines)))
	if len(res.Runs) == 0 {
		p.paragraph("No refinement lines yet.")
		if !l.HasLogging {
			p.command("If none come, run the JVM with", refine.LogOption)
		}
		l.figures(p, total, recent, height)
	} else {
		run := res.Runs[len(res.Runs)-1]
		p.paragraph(view.Description(run))
		l.figures(p, total, recent, height-len(run.Findings))
		p.verdict(run)
		p.titles(run.Findings)
	}
	_ = p.flush() // a buffer cannot fail
	lines := strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
	return lines[:min(len(lines), max(1, height-1))]
}

func (l *Live) figures(p *textPage, total, recent result.Counters, height int) {
	const otherLines = 12
	p.table(l.table(total, recent, max(1, height-otherLines)))
	if l.load != nil {
		p.paragraph(l.processLoad())
	}
}

// table has a row for each worker in the log, and then for each thread that only the samples show.
func (l *Live) table(total, recent result.Counters, room int) *view.Table {
	rate := view.Estimated("cards/ms", slices.ContainsFunc(total.Workers, func(w result.WorkerCounters) bool { return w.TimeEstimated }))
	t := &view.Table{Columns: []view.Column{
		{Name: "worker", IsText: true}, {Name: "all cards", Expendable: 1}, {Name: "new cards"},
		{Name: "mean", Group: rate, Expendable: 2}, {Name: "now", Group: rate},
	}}
	if l.load != nil {
		t.Columns = append(t.Columns, view.Column{Name: "on CPU", Group: "of the time"}, view.Column{Name: "waiting", Group: "of the time"})
	}
	t.Columns = append(t.Columns, view.Column{Name: "recent rates", IsText: true, Expendable: 3})

	var peak float64
	for _, rates := range l.rates {
		peak = max(peak, slices.Max(rates))
	}
	for i, w := range total.Workers {
		now := recent.Workers[i]
		work := []string{w.Worker, units.Whole(w.Cards), units.Whole(now.Cards), units.Maybe(w.Rate(), units.Whole), units.Maybe(now.Rate(), units.Whole)}
		t.Rows = append(t.Rows, slices.Concat(work, l.loadCells(w.Worker), []string{sparkline(l.rates[w.Worker], peak)}))
	}
	for _, thread := range orZero(l.load).Threads {
		if _, isLogged := l.rates[thread.Worker]; !isLogged {
			t.Rows = append(t.Rows, slices.Concat([]string{thread.Worker, "", "", "", ""}, l.loadCells(thread.Worker), []string{""}))
		}
	}
	if len(t.Rows) == 0 {
		return nil
	}
	if hidden := len(t.Rows) - room; hidden > 0 {
		more := make([]string, len(t.Columns))
		more[0] = "+" + strconv.Itoa(hidden)
		t.Rows = append(t.Rows[:room], more)
	}
	return t
}

func (l *Live) loadCells(worker string) []string {
	if l.load == nil {
		return nil
	}
	thread := l.load.Thread(worker)
	if thread == nil {
		return []string{"", ""}
	}
	return []string{l.shareOfTime(thread.CPUMs), units.Maybe(thread.WaitMs, l.shareOfTime)}
}

func (l *Live) shareOfTime(ms float64) string { return units.Percent(ms / l.load.SampledMs) }

func (l *Live) processLoad() string {
	var refinementMs float64
	for _, thread := range l.load.Threads {
		refinementMs += thread.CPUMs
	}
	text := fmt.Sprintf("CPU now, where 100%% is one CPU: refinement %s, pause threads %s, whole process %s.",
		l.shareOfTime(refinementMs), units.Maybe(l.load.PauseThreadsMs, l.shareOfTime), units.Maybe(l.load.ProcessMs, l.shareOfTime))
	if ms := l.load.ThrottledMs; ms != nil && *ms > 0 {
		text += " It ran into its CPU quota."
	}
	return text
}

// sparkline shows an interval without work as a dot, since that is not a low rate.
func sparkline(rates []float64, peak float64) string {
	levels := []rune("▁▂▃▄▅▆▇█")
	line := []rune(strings.Repeat(" ", sparklineLength-len(rates)))
	for _, rate := range rates {
		if rate == 0 {
			line = append(line, '·')
		} else {
			line = append(line, levels[int(rate/peak*float64(len(levels)-1))])
		}
	}
	return string(line)
}
