// Package metrics serves a followed log's figures to Prometheus.
package metrics

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/g1refine/g1refine/refine/result"
)

// Handler serves the metrics of whatever current returns at each scrape. A
// figure that the log does not give has no series.
func Handler(current func() *result.Result) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector(current))
	const maxScrapes = 8
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: maxScrapes})
}

type collector func() *result.Result

// Describe sends nothing: which series there are depends on the log.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	res := c()
	s := sink(out)
	s.counters(res.Counters())
	if cpu := res.CPUCounters(); cpu != nil {
		s.cpu(cpu)
	}
	if len(res.Runs) > 0 {
		s.gauges(res.Runs[len(res.Runs)-1])
	}
}

type sink chan<- prometheus.Metric

func (s sink) send(kind prometheus.ValueType, name, help string, value *float64, labels prometheus.Labels) {
	if value != nil {
		s <- prometheus.MustNewConstMetric(prometheus.NewDesc("g1refine_"+name, help, nil, labels), kind, *value)
	}
}

func (s sink) counter(name, help string, value *float64, labels prometheus.Labels) {
	s.send(prometheus.CounterValue, name+"_total", help, value, labels)
}

func (s sink) gauge(name, help string, value float64, labels prometheus.Labels) {
	s.send(prometheus.GaugeValue, name, help, &value, labels)
}

func seconds(ms *float64) *float64 {
	if ms == nil {
		return nil
	}
	return new(*ms / 1000)
}

func withBasis(labels prometheus.Labels, isEstimated bool) prometheus.Labels {
	if isEstimated {
		labels["basis"] = string(result.BasisEstimated)
	}
	return labels
}

func (s sink) counters(c result.Counters) {
	for _, w := range c.Workers {
		s.counter("refined_cards", "Cards that a worker refined.", &w.Cards, withBasis(prometheus.Labels{"worker": w.Worker}, w.CardsEstimated))
		s.counter("busy_seconds", "Elapsed time that a worker spent refining.", seconds(w.Ms),
			withBasis(prometheus.Labels{"worker": w.Worker}, w.TimeEstimated))
		s.counter("activations", "Times that a worker was activated.", w.Activations, prometheus.Labels{"worker": w.Worker})
	}
	s.counter("mutator_refined_cards", "Cards that application threads refined.", c.MutatorCards, nil)
	s.counter("mutator_seconds", "Elapsed time that application threads spent refining.", seconds(c.MutatorMs), nil)
	s.counter("pauses", "Pauses of every kind.", c.Pauses, nil)
	s.counter("pause_seconds", "Time spent in pauses.", seconds(c.PauseMs), nil)
	s.counter("cost_pause_seconds", "Time that pauses spent on cards; without phase rows, only on pending ones.", seconds(c.AllCardsMs), nil)
	s.counter("cost_pending_seconds", "Time that pauses spent on pending cards.", seconds(c.PendingCardsMs), nil)
	s.counter("lines", "Lines read from the log.", &c.Lines, nil)
	s.counter("unrecognized_lines", "Lines tagged refine that were torn or unknown.", &c.UnrecognizedLines, nil)
	s.counter("lost_lines", "Lines that the JVM or a carrier reported dropping.", &c.LostLines, nil)
	s.counter("gaps", "Places where lines are known to be missing.", &c.Gaps, nil)
	s.counter("runs", "JVM runs seen in the log.", &c.Runs, nil)
}

func (s sink) cpu(c *result.CPUCounters) {
	for _, t := range c.Threads {
		s.counter("cpu_seconds", "CPU time of a refinement thread.", seconds(&t.CPUMs), prometheus.Labels{"worker": t.Worker})
		s.counter("cpu_wait_seconds", "Time that a refinement thread waited for a CPU.", seconds(t.WaitMs), prometheus.Labels{"worker": t.Worker})
	}
	s.counter("pause_threads_cpu_seconds", "CPU time of the threads that do the pauses' work.", seconds(c.PauseThreadsMs), nil)
	s.counter("process_cpu_seconds", "CPU time of the whole JVM.", seconds(c.ProcessMs), nil)
	s.counter("throttled_seconds", "Time that a CPU quota held the JVM's control group back, summed over CPUs.", seconds(c.ThrottledMs), nil)
}

func (s sink) gauges(run *result.Run) {
	if run.CPU != nil && run.CPU.Basis == result.CPUBasisSampled && run.CPU.CPUs != nil {
		s.gauge("available_cpus", "CPUs that the JVM's affinity and quota allow it.", *run.CPU.CPUs, nil)
	}
	if b := run.Backlog; b != nil && b.Unit != nil {
		perUnit := run.CardsPerUnit()
		s.gauge("backlog_cards", "Dirty cards waiting, as last logged.", float64(b.Last)*perUnit, withBasis(prometheus.Labels{}, perUnit > 1))
		if z := run.Controller.Zones; z != nil {
			for zone, limit := range map[string]uint64{"green": z.Green, "yellow": z.Yellow, "red": z.Red} {
				s.gauge("zone_cards", "A zone's limit, up to JDK 19.", float64(limit)*perUnit, withBasis(prometheus.Labels{"zone": zone}, perUnit > 1))
			}
		}
	}
	if target := run.Controller.TargetCards; target != nil {
		s.gauge("target_cards", "The backlog that the controller aims for, from JDK 20.", float64(target.Last), nil)
	}
	if wanted := run.Controller.WantedThreads; wanted != nil {
		s.gauge("wanted_threads", "Workers that the controller wants, from JDK 20.", float64(wanted.Last), nil)
	}
	for line, share := range map[string]*float64{
		"stopped": run.Cost.StoppedShare, "stopped_at_most": run.Cost.StoppedShareAtMost,
		"application": run.Cost.ApplicationShare, "workers": run.Cost.WorkersShare,
	} {
		s.send(prometheus.GaugeValue, "cost_share", "What cards cost the latest run: of the time, of one thread, or of the CPUs.", share, prometheus.Labels{"line": line})
	}
	for _, f := range run.Findings {
		s.gauge("finding", "1 for each finding in the latest run.", 1, prometheus.Labels{"id": f.ID, "severity": string(f.Severity)})
	}
}
