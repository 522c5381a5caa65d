package accum

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// lineAt returns a line with this uptime in seconds.
func lineAt(atS float64, message string, args ...any) string {
	return fmt.Sprintf("[%.3fs] %s\n", atS, fmt.Sprintf(message, args...))
}

const jvmStart = "[0.000s] Using G1\n"

const gapLine = "12 messages dropped due to async logging\n"

func flagLine(flag string) string { return "Recorded by g1refine: " + flag + "\n" }

// youngPause returns the line of a young pause that ends at the given second.
func youngPause(endS float64, id int, ms float64) string {
	return fmt.Sprintf("[%.3fs] GC(%d) Pause Young (Normal) (G1 Evacuation Pause) 30M->10M(64M) %.3fms\n", endS, id, ms)
}

func fullGC(endS float64, id int) string {
	return lineAt(endS, "GC(%d) Pause Full (System.gc()) 9M->1M(9M) 50.000ms", id)
}

func remarkPause(endS float64, id int, ms float64) string {
	return lineAt(endS, "GC(%d) Pause Remark 9M->1M(9M) %.3fms", id, ms)
}

// activation returns a line that starts a worker.
func activation(atS float64, worker int) string {
	return lineAt(atS, "Activated worker %d, on threshold: 9, current: 10", worker)
}

// ratedSpan returns the line that ends a span from JDK 20.
func ratedSpan(atS float64, worker, cards int, rate float64) string {
	return lineAt(atS, "Deactivated worker %d, cards: 9, refined %d, rate %.2fc/ms", worker, cards, rate)
}

// unratedSpan returns the line that ends a span up to JDK 17.
func unratedSpan(atS float64, worker, cards int) string {
	return lineAt(atS, "Deactivated worker %d, off threshold: 9, current: 8, refined cards: %d", worker, cards)
}

// totalsLines returns the JVM's own totals in a pause of JDK 15 to 25, and the cards that the pause found.
func totalsLines(atS float64, id, dirtied, byMutators, byWorkers, found int) string {
	prefix := fmt.Sprintf("[%.3fs] GC(%d) ", atS, id)
	const totals = "%s%s refinement: %.2fms, refined: %d, precleaned: 0, dirtied: %d\n"
	return fmt.Sprintf(totals, prefix, "Mutator", float64(byMutators)/100, byMutators, dirtied) +
		fmt.Sprintf(totals, prefix, "Concurrent", float64(byWorkers)/500, byWorkers, 0) +
		fmt.Sprintf("%sGC refinement: goal: 1000 + 0 / 20.00ms, actual: %d / 1.00ms,\n", prefix, found)
}

// costLine returns the line of JDK 21 to 25 on what 100 pending cards cost in a pause.
func costLine(atS float64, id int, ms float64) string {
	return lineAt(atS, "GC(%d) GC refinement: goal: 1000 + 0 / 20.00ms, actual: 100 / %.2fms,", id, ms)
}

// decisionLine returns a decision of the controller of JDK 20 to 25.
func decisionLine(atS float64, threads, backlog int, predictedMs float64) string {
	const line = "Concurrent refinement: wanted %d, cards: %d, predicted: 5000, time: %.2fms"
	return lineAt(atS, line, threads, backlog, predictedMs)
}

// sweepLine returns a "Refinement took" line of JDK 26, with 6 ms on dirty cards.
func sweepLine(atS, ms float64, refined int) string {
	return lineAt(atS, "Refinement took %.2fms (pre-sweep 0.10ms card refine 6.00ms) (scanned 50000 "+
		"clean 1 (1.00%%) not_clean %d (1.00%%) not_parsable 0 refers_to_cset 300 (1.00%%) "+
		"still_refers_to_cset 200 (1.00%%) no_cross_region 0 pending 0)", ms, refined)
}

// sweepStats returns a stats line of JDK 26. The prefix is a GC id, or is empty outside a pause.
func sweepStats(atS float64, prefix string, ms float64, refined int) string {
	return lineAt(atS, "%sRefinement: sweep: %.2fms, yield: 0.00ms refined: %d, dirtied: 0", prefix, ms, refined)
}

// wall returns a phase row that has one time.
func wall(name string, ms float64) string {
	return fmt.Sprintf("[1.000s] GC(3) %s: %.2fms\n", name, ms)
}

// threads returns the row of a phase in which each GC thread spent the given time.
func threads(name string, ms ...float64) string {
	var sum float64
	for _, one := range ms {
		sum += one
	}
	least, most := slices.Min(ms), slices.Max(ms)
	return fmt.Sprintf("[1.000s] GC(3) %s (ms): Min: %.2f, Avg: %.2f, Max: %.2f, Diff: %.2f, Sum: %.2f, Workers: %d\n",
		name, least, sum/float64(len(ms)), most, most-least, sum, len(ms))
}

// counted returns a row of counts.
func counted(name string, sum int) string {
	return fmt.Sprintf("[1.000s] GC(3) %s: Min: 0, Avg: 0.0, Max: 0, Diff: 0, Sum: %d, Workers: 2\n", name, sum)
}

// threadSample returns the sample of a refinement thread.
func threadSample(atS float64, id int, name string, cpuMs, waitMs float64) string {
	return lineAt(atS, "Sampled by g1refine: thread %d cpu %.3fms wait %.3fms name %s", id, cpuMs, waitMs, name)
}

// processSample returns the sample that ends a round, in which pauses took a tenth of the CPU time.
func processSample(atS, cpuMs float64) string {
	return lineAt(atS, "Sampled by g1refine: process cpu %.3fms, pause threads cpu %.3fms wait 0.000ms, "+
		"throttled %.3fms in 5 of 2 periods, cpus 2.25", cpuMs, cpuMs/10, cpuMs/100)
}

// noValue is what the JVM logs for a count that it does not have.
const noValue = "18446744073709551615"

// untimed returns a line without its time.
func untimed(line string) string {
	_, message, _ := strings.Cut(line, "]")
	return "[info][gc]" + message
}

// onWallClock returns the lines of a log with a date in place of each uptime.
func onWallClock(log string) string {
	start := time.Date(2026, 12, 25, 12, 0, 0, 0, time.UTC)
	var dated strings.Builder
	for line := range strings.Lines(log) {
		if line[0] != '[' {
			dated.WriteString(line)
			continue
		}
		uptime, message, _ := strings.Cut(line[1:], "]")
		age, _ := time.ParseDuration(uptime)
		dated.WriteString(start.Add(age).Format("[2006-01-02T15:04:05.000-0700]") + message)
	}
	return dated.String()
}

// pauseCPU returns the line that follows a pause that used 20 ms of CPU time.
func pauseCPU(atS float64, id int) string {
	return lineAt(atS, "GC(%d) User=0.02s Sys=0.00s Real=0.01s", id)
}

// bufferSpan returns the line that ends a span from JDK 10 to 13.
func bufferSpan(atS float64, buffers uint64) string {
	return lineAt(atS, "Deactivated worker 0, off threshold: 4, current: 2, processed: %d", buffers)
}

// cycleLine returns the line that ends a cycle of JDK 26.
func cycleLine(atS, ms float64) string { return lineAt(atS, "Concurrent Refine Cycle %.3fms", ms) }

// summaryLines returns a remembered-set summary that has the workers' CPU times, in seconds.
func summaryLines(atS float64, title, times string) string {
	return lineAt(atS, "%s RS summary", title) + lineAt(atS, "Concurrent refinement threads times (s)") +
		lineAt(atS, "%s", times)
}

// These lines are of JDK 19 or earlier, which steer by zones.
const (
	initialZones = "[0.000s] Initial Refinement Zones: green: 2, yellow: 10, red: 18, min yellow size: 8\n"
	updatedZones = "[1.000s] GC(3) Updated Refinement Zones: green: 5, yellow: 15, red: 25\n"
	zonesCost    = "[1.000s] GC(3) Concurrent refinement times: Logged Cards Scan time goal: 18.00ms " +
		"Logged Cards Scan time: 3.00ms HCC time: 2.00ms\n"
)

// These are the JVM's totals in a pause of JDK 15 to 25.
const (
	mutatorTotals = "[1.000s] GC(3) Mutator refinement: 1.00ms, refined: 100, precleaned: 0, dirtied: 50\n"
	workerTotals  = "[1.000s] GC(3) Concurrent refinement: 2.00ms, refined: 900, precleaned: 0, dirtied: 0\n"
	idleWorkers   = "[1.000s] GC(3) Concurrent refinement: 2.00ms, refined: 0, precleaned: 0, dirtied: 0\n"
)

// decisionOfJDK26 is a decision of the controller, which from that release estimates the backlog.
const decisionOfJDK26 = "[0.100s] Concurrent refinement: wanted 0, pending cards: 1 (pending-from-gc 0), " +
	"predicted: 1, goal 9, time-until-next-gc: 9.00ms pred-refine-rate 9.00c/ms log-rate 9.00c/ms\n"

// costWithoutTarget returns the cost line of a pause of JDK 21 to 25, where the controller has no target.
func costWithoutTarget(id int) string {
	return lineAt(1, "GC(%d) GC refinement: goal: %s + 0 / 20.00ms, actual: 5 / 1.00ms,", id, noValue)
}

// mixedPause returns the line of a mixed pause that ends at the given second.
func mixedPause(endS float64, id int, ms float64) string {
	return strings.Replace(youngPause(endS, id, ms), "Normal", "Mixed", 1)
}

// fruitlessPause is a young pause that frees nothing.
const fruitlessPause = "[1.000s] GC(3) Pause Young (Normal) (G1 Evacuation Pause) 30M->30M(64M) 1.000ms\n"

// targetLine returns the line with which the controller of JDK 20 and later sets its target.
func targetLine(atS float64, cards int) string {
	return lineAt(atS, "New pending cards target: %d", cards)
}

// interruption returns the line with which a pause says that it cut a sweep short.
func interruption(atS float64) string { return lineAt(atS, "Continue existing work") }

// poolOfFour is how JDK 26 says that it may start four workers.
const poolOfFour = "[0.000s] Concurrent Refine Sweep Using 1 of 4 Workers\n"

// sampleLogs returns a short log of each design of refinement, with the kinds of line that it has.
func sampleLogs() map[string]string {
	pause := totalsLines(1, 3, 9000, 1000, 7000, 1500) + wall("Merge Heap Roots", 5) +
		threads("Log Buffers", 4, 2) + counted("Dirty Cards", 1000) + wall("Evacuate Collection Set", 70) +
		threads("Scan Heap Roots", 60, 20) + counted("Scanned Cards", 3000) + youngPause(1, 3, 100) + pauseCPU(1, 3)
	otherPauses := remarkPause(2.6, 4, 5) + fullGC(2.7, 5) + mixedPause(2.9, 6, 20)
	return map[string]string{
		"JDK 17": jvmStart + initialZones + activation(0.1, 0) + activation(0.2, 2) + unratedSpan(0.5, 2, 700) +
			updatedZones + youngPause(1, 3, 100) + pauseCPU(1, 3) + unratedSpan(2.5, 0, 90_000) + otherPauses,
		"JDK 21": jvmStart + targetLine(0.1, 75) + decisionLine(0.1, 2, 70, 900) +
			lineAt(0.2, "Activated worker 1, current: 80") +
			lineAt(0.3, "Paused worker 1, cards: 60, refined 500, rate 50.00c/ms") +
			lineAt(0.4, "Resumed worker 1, current: 90") + ratedSpan(0.5, 1, 700, 20) + pause +
			ratedSpan(2.5, 0, 9, 3) + otherPauses + costLine(3, 7, 1) + ratedSpan(3.1, 0, 8, 2),
		"JDK 27": jvmStart + decisionOfJDK26 + sweepLine(0.5, 10, 4000) + sweepStats(0.5, "", 20, 4000) +
			cycleLine(0.5, 11) + sweepStats(0.6, "", 7, 300) + sweepStats(1, "GC(3) ", 0, 0) + youngPause(1, 3, 100) +
			cycleLine(1, 101) + otherPauses,
	}
}

// inNanoseconds returns the lines of a log with each uptime in nanoseconds, and slightly later.
// Times that were whole milliseconds are then no whole microseconds.
func inNanoseconds(log string) string {
	var finer strings.Builder
	for line := range strings.Lines(log) {
		uptime, message, _ := strings.Cut(line[1:], "]")
		age, _ := time.ParseDuration(uptime)
		fmt.Fprintf(&finer, "[%dns]%s", age+age/9999, message)
	}
	return finer.String()
}
