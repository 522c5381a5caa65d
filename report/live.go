package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
	"github.com/g1refine/g1refine/report/internal/view"
)

// Live shows a log that is being followed. Each call of Screen or Record ends an interval,
// and shows what the result has gained since the call before.
type Live struct {
	// HasLogging reports whether the right logging is known to be on, so that none need be suggested.
	HasLogging bool

	// before and cpuBefore are the totals at the end of the last interval.
	before    result.Counters
	cpuBefore *result.CPUCounters
	// rates has each worker's rate in recent intervals, with 0 for an interval without work.
	rates map[string][]float64
	// load is the CPU time of the last interval that had a sample. Samples keep their own pace, so not all do.
	load *result.CPUCounters
}

// sparklineLength is how many recent intervals the screen shows.
const sparklineLength = 30

// liveInterval is the totals at the end of an interval, and what the interval added to them.
type liveInterval struct {
	total, added result.Counters
	// addedCPU is nil if the interval had no new sample.
	addedCPU *result.CPUCounters
}

// advance ends the current interval.
func (l *Live) advance(res *result.Result) liveInterval {
	total := res.Counters()
	interval := liveInterval{total: total, added: total.Since(l.before)}
	l.before = total

	if l.rates == nil {
		l.rates = map[string][]float64{}
	}
	for _, w := range interval.added.Workers {
		rates := l.rates[w.Worker]
		if len(rates) == sparklineLength {
			rates = rates[1:]
		}
		l.rates[w.Worker] = append(rates, *orZero(w.Rate()))
	}

	totalCPU := res.CPUCounters()
	if added := totalCPU.Since(l.cpuBefore); added != nil && added.SampledMs > 0 {
		interval.addedCPU = added
		l.load = added
		l.cpuBefore = totalCPU
	}
	return interval
}

// Screen returns the lines to show on a terminal of the given size.
func (l *Live) Screen(path string, res *result.Result, width, height int, colour bool) []string {
	// otherLines is the room kept for what is above and below the table's rows, apart from the findings.
	const otherLines = 13

	interval := l.advance(res)
	var text bytes.Buffer
	p := newTextPage(&text, colour)
	p.fitTerminal(width)
	p.heading(fmt.Sprintf("Watching %s: %s read. Press Ctrl-C to stop and see a summary.",
		path, units.Plural(interval.total.Lines, "line")))
	if len(res.Runs) == 0 {
		p.paragraph("The JVM has logged nothing about refinement yet.")
		if !l.HasLogging {
			p.command("If it never does, run it with this option:", refine.LogOption)
		}
		l.layOutFigures(p, interval, height-otherLines)
	} else {
		run := res.Runs[len(res.Runs)-1]
		p.paragraph(view.Description(run))
		l.layOutFigures(p, interval, height-otherLines-len(run.Findings))
		p.verdict(run)
		p.titles(run.Findings)
	}
	_ = p.flush() // writing to a buffer cannot fail

	// The terminal's last line stays empty, or the screen would scroll.
	lines := strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
	return lines[:min(len(lines), max(1, height-1))]
}

func (l *Live) layOutFigures(p *textPage, interval liveInterval, mostRows int) {
	p.table(l.table(interval, max(1, mostRows)))
	if l.load != nil {
		p.paragraph(l.processLoad())
	}
}

// table has a row for each worker in the log, and then for each thread that only the CPU samples show.
// It is nil if there is no row.
func (l *Live) table(interval liveInterval, mostRows int) *view.Table {
	t := &view.Table{Columns: l.columns(interval.total.Workers)}
	var peak float64
	for _, rates := range l.rates {
		peak = max(peak, slices.Max(rates))
	}
	for i, total := range interval.total.Workers {
		added := interval.added.Workers[i]
		work := []string{
			total.Worker,
			units.Whole(total.Cards),
			units.Whole(added.Cards),
			units.Maybe(total.Rate(), units.Whole),
			units.Maybe(added.Rate(), units.Whole),
		}
		history := []string{sparkline(l.rates[total.Worker], peak)}
		t.Rows = append(t.Rows, slices.Concat(work, l.loadCells(total.Worker), history))
	}
	for _, thread := range orZero(l.load).Threads {
		if _, isLogged := l.rates[thread.Worker]; !isLogged {
			noWork := []string{thread.Worker, "", "", "", ""}
			t.Rows = append(t.Rows, slices.Concat(noWork, l.loadCells(thread.Worker), []string{""}))
		}
	}
	if len(t.Rows) == 0 {
		return nil
	}
	if hidden := len(t.Rows) - mostRows; hidden > 0 {
		more := make([]string, len(t.Columns))
		more[0] = units.Count(hidden) + " more"
		t.Rows = append(t.Rows[:mostRows], more)
	}
	return t
}

func (l *Live) columns(workers []result.WorkerCounters) []view.Column {
	const cards, cpus = "cards refined", "CPUs now"
	isEstimated := slices.ContainsFunc(workers, func(w result.WorkerCounters) bool { return w.TimeEstimated })
	rate := view.Estimated("cards/ms", isEstimated)
	all := []view.Column{
		{Name: "worker", IsText: true},
		{Name: "in all", Group: cards, Expendable: 1},
		{Name: "new", Group: cards},
		{Name: "mean", Group: rate, Expendable: 2},
		{Name: "now", Group: rate},
	}
	if l.load != nil {
		all = append(all, view.Column{Name: "used", Group: cpus}, view.Column{Name: "waited for", Group: cpus})
	}
	return append(all, view.Column{Name: "recent rates", IsText: true, Expendable: 3})
}

// loadCells returns a thread's cells under "CPUs now", or none if the table lacks those columns.
func (l *Live) loadCells(worker string) []string {
	if l.load == nil {
		return nil
	}
	thread := l.load.Thread(worker)
	if thread == nil {
		return []string{"", ""}
	}
	return []string{l.asCPUs(thread.CPUMs), units.Maybe(thread.WaitMs, l.asCPUs)}
}

// asCPUs writes a thread's time in the last sampled interval as a number of CPUs.
func (l *Live) asCPUs(ms float64) string { return units.CPUCount(ms / l.load.SampledMs) }

func (l *Live) processLoad() string {
	var refinementMs float64
	for _, thread := range l.load.Threads {
		refinementMs += thread.CPUMs
	}
	uses := []string{l.asCPUs(refinementMs) + " by refinement"}
	if ms := l.load.PauseThreadsMs; ms != nil {
		uses = append(uses, l.asCPUs(*ms)+" by GC pauses")
	}
	if ms := l.load.ProcessMs; ms != nil {
		uses = append(uses, l.asCPUs(*ms)+" by the whole JVM")
	}
	text := "CPUs in use now: " + units.List(uses) + "."
	if ms := l.load.ThrottledMs; ms != nil && *ms > 0 {
		text += " The JVM was held back by its CPU quota."
	}
	return text
}

// sparkline draws rates as bars, with the newest at the right. An interval without work is a dot, since it has no rate.
func sparkline(rates []float64, peak float64) string {
	bars := []rune("▁▂▃▄▅▆▇█")
	line := []rune(spaces(sparklineLength - len(rates)))
	for _, rate := range rates {
		if rate == 0 {
			line = append(line, '·')
		} else {
			line = append(line, bars[int(rate/peak*float64(len(bars)-1))])
		}
	}
	return string(line)
}

// liveRecord is what one interval added, and where the latest run stands.
type liveRecord struct {
	Time         string              `json:"time"`
	UptimeS      *float64            `json:"uptime_s"`
	Lines        float64             `json:"lines"`
	Workers      []liveWorker        `json:"workers"`
	MutatorCards *float64            `json:"mutator_cards"`
	Pauses       *float64            `json:"pauses"`
	PauseMs      *float64            `json:"pause_ms"`
	CPU          *result.CPUCounters `json:"cpu"`
	Verdict      result.Verdict      `json:"verdict"`
	Findings     []string            `json:"findings"`
}

type liveWorker struct {
	Worker       string   `json:"worker"`
	RefinedCards float64  `json:"refined_cards"`
	Rate         *float64 `json:"rate"`
	Estimated    bool     `json:"estimated"`
}

// Record writes one line for the interval, for programs to read: a JSON object, or for Text name=value pairs.
func (l *Live) Record(w io.Writer, res *result.Result, now time.Time, format Format) error {
	interval := l.advance(res)
	record := liveRecord{
		Time:         now.UTC().Format("2006-01-02T15:04:05.000Z"),
		Lines:        interval.added.Lines,
		Workers:      []liveWorker{},
		MutatorCards: interval.added.MutatorCards,
		Pauses:       interval.added.Pauses,
		PauseMs:      interval.added.PauseMs,
		CPU:          interval.addedCPU,
		Verdict:      result.VerdictUnknown,
		Findings:     []string{},
	}
	for _, worker := range interval.added.Workers {
		record.Workers = append(record.Workers, liveWorker{
			Worker: worker.Worker, RefinedCards: worker.Cards, Rate: worker.Rate(), Estimated: worker.TimeEstimated,
		})
	}
	if len(res.Runs) > 0 {
		run := res.Runs[len(res.Runs)-1]
		record.Verdict = run.Verdict
		if run.IsUptime {
			record.UptimeS = run.EndS
		}
		for _, finding := range run.Findings {
			record.Findings = append(record.Findings, finding.ID)
		}
	}
	if format == JSON {
		return json.NewEncoder(w).Encode(record)
	}
	_, err := fmt.Fprintln(w, record.pairs())
	return err
}

// pairs returns the record as name=value pairs, without the figures that are absent.
func (r *liveRecord) pairs() string {
	line := "time=" + r.Time
	add := func(name string, v *float64) {
		if v != nil {
			line += " " + name + "=" + inFull(*v)
		}
	}
	add("uptime_s", r.UptimeS)
	add("lines", &r.Lines)
	for _, w := range r.Workers {
		add("cards."+w.Worker, &w.RefinedCards)
		if w.Estimated {
			add("estimated_rate."+w.Worker, w.Rate)
		} else {
			add("rate."+w.Worker, w.Rate)
		}
	}
	add("mutator_cards", r.MutatorCards)
	add("pauses", r.Pauses)
	add("pause_ms", r.PauseMs)
	if cpu := r.CPU; cpu != nil {
		add("sampled_ms", &cpu.SampledMs)
		for _, thread := range cpu.Threads {
			add("cpu_ms."+thread.Worker, &thread.CPUMs)
			add("wait_ms."+thread.Worker, thread.WaitMs)
		}
		add("pause_threads_cpu_ms", cpu.PauseThreadsMs)
		add("process_cpu_ms", cpu.ProcessMs)
		add("throttled_ms", cpu.ThrottledMs)
	}
	line += " verdict=" + string(r.Verdict)
	if len(r.Findings) > 0 {
		line += " findings=" + strings.Join(r.Findings, ",")
	}
	return line
}

// Final writes the closing summary. As JSON it takes one line, so that the stream of records stays NDJSON.
func (*Live) Final(w io.Writer, res *result.Result, style Style) error {
	if style.Format == JSON {
		return json.NewEncoder(w).Encode(res)
	}
	return Summary(w, res, style)
}
