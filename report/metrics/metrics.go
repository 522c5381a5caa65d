// Package metrics serves the figures of a log that is being followed to Prometheus.
//
// Counters add up all the runs in the log, so that they keep growing when the JVM restarts. Gauges describe the
// latest run. A figure that the log does not give has no series, and one that is estimated has basis="estimated".
package metrics

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/g1refine/g1refine/refine/result"
)

// Handler serves the metrics of whatever result current returns at each scrape.
func Handler(current func() *result.Result) http.Handler {
	const mostScrapesAtOnce = 8
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector(current))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: mostScrapesAtOnce})
}

// collector is a [prometheus.Collector] of the result that it returns.
type collector func() *result.Result

// Describe sends nothing, which tells Prometheus's library that the series are not known in advance.
func (collector) Describe(chan<- *prometheus.Desc) {}

// Collect sends every series that the current result supports.
func (c collector) Collect(out chan<- prometheus.Metric) {
	res := c()
	s := sink(out)
	counters := res.Counters()
	for _, worker := range counters.Workers {
		s.workerCounters(worker)
	}
	s.runCounters(counters)
	s.inputCounters(counters)
	if cpu := res.CPUCounters(); cpu != nil {
		s.cpuCounters(cpu)
	}
	if len(res.Runs) > 0 {
		latest := res.Runs[len(res.Runs)-1]
		s.controllerGauges(latest)
		s.diagnosisGauges(latest)
	}
}

// sink takes series. It skips any whose value is nil.
type sink chan<- prometheus.Metric

func (s sink) send(kind prometheus.ValueType, name, help string, value *float64, labels prometheus.Labels) {
	if value != nil {
		s <- prometheus.MustNewConstMetric(prometheus.NewDesc("g1refine_"+name, help, nil, labels), kind, *value)
	}
}

func (s sink) counter(name string, value *float64, labels prometheus.Labels, help string) {
	s.send(prometheus.CounterValue, name+"_total", help, value, labels)
}

func (s sink) gauge(name string, value *float64, labels prometheus.Labels, help string) {
	s.send(prometheus.GaugeValue, name, help, value, labels)
}

// seconds converts from milliseconds, since Prometheus's convention is base units.
func seconds(ms *float64) *float64 {
	if ms == nil {
		return nil
	}
	return new(*ms / 1000)
}

func ofWorker(name string) prometheus.Labels { return prometheus.Labels{"worker": name} }

// withBasis adds a label to those of a figure that is an estimate.
func withBasis(labels prometheus.Labels, isEstimated bool) prometheus.Labels {
	if isEstimated {
		labels["basis"] = string(result.BasisEstimated)
	}
	return labels
}

func (s sink) workerCounters(w result.WorkerCounters) {
	s.counter("refined_cards", &w.Cards, withBasis(ofWorker(w.Worker), w.CardsEstimated),
		"Cards that a refinement worker has refined.")
	s.counter("busy_seconds", seconds(w.Ms), withBasis(ofWorker(w.Worker), w.TimeEstimated),
		"Elapsed time that a refinement worker has spent refining, including any wait for a CPU.")
	s.counter("activations", w.Activations, ofWorker(w.Worker),
		"How often a refinement worker has been activated.")
}

func (s sink) runCounters(c result.Counters) {
	s.counter("mutator_refined_cards", c.MutatorCards, nil,
		"Cards that application threads have refined.")
	s.counter("mutator_seconds", seconds(c.MutatorMs), nil,
		"Elapsed time that application threads have spent refining.")
	s.counter("pauses", c.Pauses, nil,
		"GC pauses of every kind.")
	s.counter("pause_seconds", seconds(c.PauseMs), nil,
		"Time spent in GC pauses.")
	s.counter("cost_pause_seconds", seconds(c.AllCardsMs), nil,
		"Time that cards have added to GC pauses. Without gc+phases=debug, only dirty cards not yet refined count.")
	s.counter("cost_pending_seconds", seconds(c.PendingWallMs), nil,
		"Time that GC pauses have spent on dirty cards not yet refined.")
}

func (s sink) inputCounters(c result.Counters) {
	s.counter("lines", &c.Lines, nil,
		"Lines read from the log.")
	s.counter("unrecognized_lines", &c.UnrecognizedLines, nil,
		"Lines tagged refine that were damaged, or in an unknown format.")
	s.counter("lost_lines", &c.LostLines, nil,
		"Lines that the JVM or a log collector has reported dropping.")
	s.counter("gaps", &c.Gaps, nil,
		"Places in the log where lines are known to be missing.")
	s.counter("runs", &c.Runs, nil,
		"JVM runs seen in the log.")
}

func (s sink) cpuCounters(c *result.CPUCounters) {
	for _, t := range c.Threads {
		s.counter("cpu_seconds", seconds(&t.CPUMs), ofWorker(t.Worker),
			"CPU time of a refinement thread.")
		s.counter("cpu_wait_seconds", seconds(t.WaitMs), ofWorker(t.Worker),
			"Time that a refinement thread has waited for a CPU.")
	}
	s.counter("pause_threads_cpu_seconds", seconds(c.PauseThreadsMs), nil,
		"CPU time of the threads that do the work of GC pauses.")
	s.counter("process_cpu_seconds", seconds(c.ProcessMs), nil,
		"CPU time of the whole JVM.")
	s.counter("throttled_seconds", seconds(c.ThrottledMs), nil,
		"Time that a CPU quota has held the JVM's control group back, summed over CPUs.")
}

func (s sink) controllerGauges(run *result.Run) {
	if b := run.Backlog; b != nil && b.Unit != nil {
		// Up to JDK 13 the log counts buffers, which give only an estimate of the cards.
		cardsPerUnit := run.CardsPerUnit()
		isEstimated := cardsPerUnit > 1
		s.gauge("backlog_cards", new(float64(b.Last)*cardsPerUnit), withBasis(prometheus.Labels{}, isEstimated),
			"Dirty cards waiting to be refined, as last logged.")
		if z := run.Controller.Zones; z != nil {
			for zone, limit := range map[string]uint64{"green": z.Green, "yellow": z.Yellow, "red": z.Red} {
				labels := withBasis(prometheus.Labels{"zone": zone}, isEstimated)
				s.gauge("zone_cards", new(float64(limit)*cardsPerUnit), labels,
					"Up to JDK 19, the backlog at which workers start (green), all run (yellow), "+
						"and application threads join in (red).")
			}
		}
	}
	if target := run.Controller.TargetCards; target != nil {
		s.gauge("target_cards", new(float64(target.Last)), nil,
			"From JDK 20, how many dirty cards G1 aims to leave for a pause.")
	}
	if wanted := run.Controller.WantedThreads; wanted != nil {
		s.gauge("wanted_threads", new(float64(wanted.Last)), nil,
			"From JDK 20, how many refinement workers G1 last asked for.")
	}
}

func (s sink) diagnosisGauges(run *result.Run) {
	if run.CPU != nil && run.CPU.Basis == result.CPUBasisSampled {
		s.gauge("available_cpus", run.CPU.CPUs, nil,
			"How many CPUs the JVM's affinity and quota allow it.")
	}
	for part, share := range map[string]*float64{
		"stopped":         run.Cost.StoppedShare,
		"stopped_at_most": run.Cost.StoppedShareAtMost,
		"application":     run.Cost.ApplicationShare,
		"workers":         run.Cost.WorkersShare,
	} {
		s.gauge("cost_share", share, prometheus.Labels{"line": part},
			"The cost of card processing in the latest run: GC pauses as a share of the time (stopped), "+
				"application threads in CPUs, and workers as a share of all CPUs.")
	}
	for _, f := range run.Findings {
		s.gauge("finding", new(1.0), prometheus.Labels{"id": f.ID, "severity": string(f.Severity)},
			"1 for each finding in the latest run.")
	}
}
