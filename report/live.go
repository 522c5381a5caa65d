package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/units"
	"github.com/g1refine/g1refine/report/internal/view"
)

// Live shows a log that is being followed, one interval at a time.
type Live struct {
	before refine.Counters
	rates  map[string][]float64 // by worker; 0 for an interval without work
}

const sparklineLength = 30

func (l *Live) advance(result *refine.Result) (total, recent refine.Counters) {
	total = result.Counters()
	recent, l.before = total.Since(l.before), total
	if l.rates == nil {
		l.rates = map[string][]float64{}
	}
	for _, w := range recent.Workers {
		rates := l.rates[w.Worker]
		rates = append(rates, 0)
		if rate := w.Rate(); rate != nil {
			rates[len(rates)-1] = *rate
		}
		l.rates[w.Worker] = slices.Delete(rates, 0, max(0, len(rates)-sparklineLength))
	}
	return total, recent
}

// Screen returns the lines to show on a terminal of the given size.
func (l *Live) Screen(path string, result *refine.Result, width, height int, colour bool) []string {
	total, recent := l.advance(result)
	var text bytes.Buffer
	p := newTextPage(&text, colour)
	p.width = max(min(width, pageWidth), 3*labelWidth)
	p.heading(fmt.Sprintf("Watching %s: %s lines. Ctrl-C ends with a summary.", path, units.Whole(total.Lines)))
	if len(result.Runs) == 0 {
		p.paragraph("No refinement lines yet.")
		p.command("If none come, run the JVM with", refine.LogOption)
	} else {
		run := result.Runs[len(result.Runs)-1]
		p.paragraph(view.Description(run))
		const otherLines = 10
		p.table(l.table(total, recent, max(1, height-otherLines-len(run.Findings))))
		p.verdict(run, true)
	}
	_ = p.flush() // a buffer cannot fail
	lines := strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
	return lines[:min(len(lines), max(1, height-1))]
}

func (l *Live) table(total, recent refine.Counters, room int) *view.Table {
	if len(total.Workers) == 0 {
		return nil
	}
	rate := "cards/ms"
	if slices.ContainsFunc(total.Workers, func(w refine.WorkerCounters) bool { return w.TimeEstimated }) {
		rate = "est. " + rate
	}
	t := &view.Table{Columns: []view.Column{
		{Name: "worker", IsText: true}, {Name: "all cards", Expendable: 1}, {Name: "new cards"},
		{Name: "mean", Group: rate, Expendable: 2}, {Name: "now", Group: rate}, {Name: "recent rates", IsText: true, Expendable: 3},
	}}
	var peak float64
	for _, rates := range l.rates {
		peak = max(peak, slices.Max(rates))
	}
	for i, w := range total.Workers[:min(len(total.Workers), room)] {
		t.Rows = append(t.Rows, []string{
			w.Worker, units.Whole(w.Cards), units.Whole(recent.Workers[i].Cards), units.Maybe(w.Rate(), units.Whole),
			units.Maybe(recent.Workers[i].Rate(), units.Whole), sparkline(l.rates[w.Worker], peak),
		})
	}
	if hidden := len(total.Workers) - room; hidden > 0 {
		t.Rows = append(t.Rows, []string{"+" + strconv.Itoa(hidden), "", "", "", "", ""})
	}
	return t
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

// liveRecord is what one interval added, and where the latest run stands.
type liveRecord struct {
	Time         string         `json:"time"`
	UptimeS      *float64       `json:"uptime_s"`
	Lines        float64        `json:"lines"`
	Workers      []liveWorker   `json:"workers"`
	MutatorCards *float64       `json:"mutator_cards"`
	Pauses       *float64       `json:"pauses"`
	PauseMs      *float64       `json:"pause_ms"`
	Verdict      refine.Verdict `json:"verdict"`
	Findings     []string       `json:"findings"`
}

type liveWorker struct {
	Worker       string   `json:"worker"`
	RefinedCards float64  `json:"refined_cards"`
	Rate         *float64 `json:"rate"`
	Estimated    bool     `json:"estimated"`
}

// Record writes one line on what was added since the last, as JSON or as Text's name=value pairs.
func (l *Live) Record(w io.Writer, result *refine.Result, now time.Time, f Format) error {
	_, recent := l.advance(result)
	record := liveRecord{
		Time: now.UTC().Format("2006-01-02T15:04:05.000Z"), Lines: recent.Lines, Workers: []liveWorker{}, Findings: []string{},
		MutatorCards: recent.MutatorCards, Pauses: recent.Pauses, PauseMs: recent.PauseMs, Verdict: refine.VerdictUnknown,
	}
	for _, worker := range recent.Workers {
		record.Workers = append(record.Workers, liveWorker{worker.Worker, worker.Cards, worker.Rate(), worker.TimeEstimated})
	}
	if len(result.Runs) > 0 {
		run := result.Runs[len(result.Runs)-1]
		if record.Verdict = run.Verdict; run.IsUptime {
			record.UptimeS = run.EndS
		}
		for _, finding := range run.Findings {
			record.Findings = append(record.Findings, finding.ID)
		}
	}
	if f == JSON {
		return json.NewEncoder(w).Encode(record)
	}
	_, err := fmt.Fprintln(w, record.pairs())
	return err
}

func (r *liveRecord) pairs() string {
	line := "time=" + r.Time
	add := func(name string, v *float64) {
		if v != nil {
			line += " " + name + "=" + strconv.FormatFloat(*v, 'f', -1, 64)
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
	if line += " verdict=" + string(r.Verdict); len(r.Findings) > 0 {
		line += " findings=" + strings.Join(r.Findings, ",")
	}
	return line
}

// Final writes the closing summary: as one more line for JSON, so that the stream stays NDJSON.
func (*Live) Final(w io.Writer, result *refine.Result, style Style) error {
	if style.Format == JSON {
		return json.NewEncoder(w).Encode(result)
	}
	return Summary(w, result, style)
}
