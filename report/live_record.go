package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/internal/cputime"
)

// liveRecord is what one interval added, and where the latest run stands.
type liveRecord struct {
	Time         string            `json:"time"`
	UptimeS      *float64          `json:"uptime_s"`
	Lines        float64           `json:"lines"`
	Workers      []liveWorker      `json:"workers"`
	MutatorCards *float64          `json:"mutator_cards"`
	Pauses       *float64          `json:"pauses"`
	PauseMs      *float64          `json:"pause_ms"`
	CPU          *cputime.Counters `json:"cpu"`
	Verdict      result.Verdict    `json:"verdict"`
	Findings     []string          `json:"findings"`
}

type liveWorker struct {
	Worker       string   `json:"worker"`
	RefinedCards float64  `json:"refined_cards"`
	Rate         *float64 `json:"rate"`
	Estimated    bool     `json:"estimated"`
}

// Record writes one line on what was added since the last, as JSON or as Text's name=value pairs.
func (l *Live) Record(w io.Writer, res *result.Result, now time.Time, f Format) error {
	_, recent, cpu := l.advance(res)
	record := liveRecord{
		Time: now.UTC().Format("2006-01-02T15:04:05.000Z"), Lines: recent.Lines, Workers: []liveWorker{}, Findings: []string{},
		MutatorCards: recent.MutatorCards, Pauses: recent.Pauses, PauseMs: recent.PauseMs, CPU: cpu, Verdict: result.VerdictUnknown,
	}
	for _, worker := range recent.Workers {
		record.Workers = append(record.Workers, liveWorker{worker.Worker, worker.Cards, worker.Rate(), worker.TimeEstimated})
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

// Final writes the closing summary: as one more line for JSON, so that the stream stays NDJSON.
func (*Live) Final(w io.Writer, res *result.Result, style Style) error {
	if style.Format == JSON {
		return json.NewEncoder(w).Encode(res)
	}
	return Summary(w, res, style)
}
