package stream

import (
	"fmt"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// countingRun counts a JVM's lines.
type countingRun struct {
	jvm       *JVM
	sink      *countingSink
	lines     int
	isEnded   bool
	isJumbled bool
}

func (r *countingRun) Add(batch Batch) error {
	r.lines += len(batch.Events)
	if batch.MissingCollections > 0 {
		r.sink.warnings.Add(fmt.Sprint("missing-", batch.MissingCollections), record.Place{Path: batch.Path}, "")
	}
	return nil
}

func (r *countingRun) End() {
	if r.isEnded {
		return
	}
	r.isEnded = true
	r.isJumbled = r.jvm.IsJumbled()
	r.jvm.Warn(&r.sink.warnings)
}

type countingSink struct {
	runs     []*countingRun
	warnings record.Warnings
}

func (s *countingSink) Begin(jvm *JVM, _ *logparse.Event) (Run, error) {
	run := &countingRun{jvm: jvm, sink: s}
	s.runs = append(s.runs, run)
	return run, nil
}

func (*countingSink) Note(*logparse.Event) error { return nil }

func (s *countingSink) Gap(_ *logparse.Event, affected []Run) error {
	s.warnings.Add(fmt.Sprint("gap-in-", len(affected)), record.Place{}, "")
	return nil
}

// nextFile marks the end of a file in a test's text.
const nextFile = "\f"

// outcome passes text through a stream, and describes the result in words. First comes each run's number of lines,
// followed by "?" if the run is jumbled. Then come the codes of the warnings.
func outcome(t *testing.T, text string) string {
	t.Helper()
	sink := new(countingSink)
	s := &Stream{Sink: sink, Warnings: &sink.warnings}
	add := func(events []logparse.Event) error {
		if taken, err := s.Add(events); err != nil || taken < len(events) {
			return fmt.Errorf("line %d was not taken: %w", events[taken].Line, err)
		}
		return nil
	}
	for file := range strings.SplitSeq(text, nextFile) {
		s.BeginInput("gc.log", 0)
		_, err := logparse.Read(t.Context(), strings.NewReader(file), logparse.Options{Jobs: 1}, add)
		must(t, err)
		must(t, s.Flush())
	}
	var words []string
	for _, r := range sink.runs {
		r.End()
		word := fmt.Sprint(r.lines)
		if r.isJumbled {
			word += "?"
		}
		words = append(words, word)
	}
	for _, w := range sink.warnings {
		words = append(words, w.Code)
	}
	return strings.Join(words, " ")
}

// noClock stands for the time of a line that has none.
const noClock = -1

// at returns a line with this uptime in milliseconds.
func at(ms int, message string, args ...any) string {
	if ms == noClock {
		return "[debug][gc,refine] " + fmt.Sprintf(message, args...) + "\n"
	}
	return fmt.Sprintf("[%d.%03ds] ", ms/1000, ms%1000) + fmt.Sprintf(message, args...) + "\n"
}

// opening returns a line that starts a worker.
func opening(ms, worker int) string {
	return at(ms, "Activated worker %d, on threshold: 9, current: 10", worker)
}

// closing returns a line that stops worker 0. It has no rate, and so no measured figure.
func closing(ms, cards int) string {
	return at(ms, "Deactivated worker 0, off threshold: 5, current: 4, refined cards: %d", cards)
}

// rated is [closing] with a rate.
func rated(ms, cards int) string {
	return at(ms, "Deactivated worker 0, cards: 4, refined %d, rate 912.34c/ms", cards)
}

func pause(ms, id int) string {
	return at(ms, "GC(%d) Pause Young (Normal) (G1 Evacuation Pause) 30M->10M(64M) 2.000ms", id)
}

func stop(ms int) string { return at(ms, "Stopping 0") }

func each(from, to int, line func(i int) string) string {
	var text strings.Builder
	for i := from; i < to; i++ {
		text.WriteString(line(i))
	}
	return text.String()
}

// ticks returns a different line for each of these milliseconds.
func ticks(from, to int) string { return each(from, to, func(i int) string { return closing(i, i) }) }

// pauseLines returns a pause for each of these GC ids, a second apart.
func pauseLines(from, to int) string {
	return each(from, to, func(id int) string { return pause(1000*id+500, id) })
}

// cases are logs, each with the [outcome] that it should have. They mostly come in pairs, on either side of a limit,
// and the name of the second then says only how it differs.
type cases []struct{ name, want, text string }

func (cs cases) run(t *testing.T) {
	t.Helper()
	for _, c := range cs {
		if got := outcome(t, c.text); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestOnlyAProvedRepeatIsDropped(t *testing.T) {
	const using = "[0.001s][info][gc] Using G1\n"
	life := func(lines int) string { return ticks(100, 100+lines) + stop(100+lines) }
	figures := func(count, cards int) string {
		return using + each(0, count, func(i int) string { return rated(50, cards+i) })
	}
	pair := opening(900, 0) + closing(900, 512)
	bare := func(lines int) string { return each(0, lines, func(i int) string { return closing(noClock, i) }) }
	other := func(lag int) string {
		return rated(5000, 777) + ticks(5001, 5000+lag) + strings.Replace(rated(0, 777), "0.000s", "1767225600000ms", 1)
	}
	cases{
		{"an overlap", "600 duplicate", ticks(0, 500) + ticks(497, 600)},
		{"a piece inside", "600 duplicate", ticks(0, 500) + ticks(200, 300) + ticks(500, 600)},
		{"two pieces inside", "600 duplicate", ticks(0, 500) + ticks(300, 310) + ticks(100, 110) + ticks(500, 600)},
		{"an overlap that is remembered", "11000 duplicate", ticks(50_000, 60_000) + ticks(52_000, 61_000)},
		{"one that is not", "20000? out-of-order", ticks(50_000, 60_000) + ticks(51_000, 61_000)},
		{"a whole log that is not", "9001 9001? out-of-order", life(9000) + life(9000)},
		{"a span twice in a millisecond", "6", pair + pair + nextFile + pair},
		{"a line twice, out of turn", "2 duplicate", pair + closing(900, 512)},
		{"a late line like an earlier one", "5", pair + opening(901, 1) + pair},
		{"a late line among its originals", "91 duplicate",
			ticks(0, 50) + closing(40, 1) + ticks(50, 90) + ticks(45, 50) + closing(40, 1) + ticks(50, 90)},
		{"a line after 20 that are older", "22 duplicate",
			rated(200, 500) + ticks(10, 30) + closing(300, 1) + rated(200, 500)},
		{"after 100, past which none is sought", "103",
			rated(200, 500) + ticks(10, 110) + closing(300, 1) + rated(200, 500)},
		{"alike lines before an overlap", "210 duplicate",
			ticks(0, 9) + strings.Repeat(pair, 100) + closing(901, 1) + nextFile + strings.Repeat(pair, 100) +
				closing(901, 1)},
		{"too many alike to try", "1611? maybe-duplicate",
			ticks(0, 9) + strings.Repeat(pair, 400) + closing(901, 1) + nextFile + strings.Repeat(pair, 400) +
				closing(901, 1)},
		{"killed JVMs that begin alike", "47", ticks(90, 130) + ticks(90, 95) + closing(95, 1) + closing(131, 1)},
		{"killed JVMs that are alike", "40? maybe-duplicate", ticks(90, 110) + ticks(90, 110)},
		{"a rate twice, at a file's end", "1 duplicate", rated(900, 200) + nextFile + rated(900, 200)},
		{"that of a few cards", "2", rated(900, 50) + nextFile + rated(900, 50)},
		{"a pause twice", "4 duplicate", pauseLines(0, 3) + pauseLines(2, 4)},
		{"two JVMs with two figures alike", "3 3", figures(2, 1000) + figures(2, 1000)},
		{"a copy with three", "4 duplicate", figures(3, 1000) + figures(3, 1000)},
		{"two JVMs with 12 lines alike", "13 13", life(12) + life(12)},
		{"two with 40", "41 41 maybe-duplicate", life(40) + life(40)},
		{"a copy with 60", "61 duplicate", life(60) + life(60)},
		{"two JVMs that only begin alike", "81 71", life(80) + ticks(100, 170) + closing(170, 1)},
		{"the end of a short JVM again", "71 10", life(70) + ticks(150, 160)},
		{"that of a longer one", "201 duplicate", life(200) + ticks(280, 300) + stop(300)},
		{"no clock, and a file that starts out of turn", "2? maybe-duplicate gap",
			opening(noClock, 0) + nextFile + opening(noClock, 0)},
		{"no clock, and a long likeness", "240? maybe-duplicate", bare(200) + bare(20) + nextFile + bare(20)},
		{"one that can change no verdict", "940 maybe-duplicate", bare(900) + bare(20) + nextFile + bare(20)},
		{"a copy under another clock", "4 duplicate", other(4)},
		{"a like line under it, much later", "21", other(20)},
	}.run(t)
}

func TestEachLineOfTwoOutputsHasOneCopy(t *testing.T) {
	twice := func(text string) string { return text + text }
	pair := func(ms int) string { return opening(ms, 0) + closing(ms, 512) }
	start := each(1, 4, func(ms int) string { return twice(opening(ms, 0)) + twice(closing(ms, 512)) })
	others := func(lines int) string { return each(0, lines, func(i int) string { return opening(10, 1+i) }) }
	cases{
		{"a span's copy", "8 duplicate", start + twice(pair(10))},
		{"a span logged twice", "10 duplicate", start + twice(twice(pair(10)))},
		{"40 lines later", "48 duplicate", start + others(40) + twice(pair(10))},
		{"after the output has ended", "110 duplicate", start + others(100) + twice(pair(10))},
		{"an output of pauses alone", "8 duplicate",
			each(0, 4, func(id int) string { return twice(pause(id, id)) }) + twice(pair(10))},
	}.run(t)
}

func TestRestartsAndGaps(t *testing.T) {
	const using, version = "[0.001s][info][gc] Using G1\n", "[0.009s][info][gc,init] CardTable entry size: 512\n"
	turns := func(count int) string {
		return each(0, count, func(i int) string { return opening(i, 0) + opening(i+1, 0) + closing(i+1, i) })
	}
	calm := func(from, to int) string {
		return each(from, to, func(i int) string { return opening(i, 0) + closing(i, i) })
	}
	ids := func(numbers ...int) string {
		return each(0, len(numbers), func(i int) string { return pause(1000*i, numbers[i]) })
	}
	cases{
		{"a line half a second late", "5", ticks(500, 503) + closing(700, 1) + closing(200, 1)},
		{"uptime that starts over", "6 1",
			ticks(500, 503) + closing(2500, 1) + closing(2600, 1) + closing(9000, 1) + closing(200, 1)},
		{"back by 5 s, late in life", "4", ticks(900_000, 900_003) + closing(895_000, 1)},
		{"back by 20 s", "3 1", ticks(900_000, 900_003) + closing(880_000, 1)},
		{"a worker's span after its end", "4 1", ticks(90, 93) + stop(93) + closing(94, 1)},
		{"another's, a little late", "5", ticks(90, 93) + stop(93) + opening(88, 1)},
		{"another's, much earlier", "4 1", ticks(90, 93) + stop(93) + opening(60, 1)},
		{"the same without a clock", "2 2", closing(noClock, 1) + stop(noClock) + closing(noClock, 1) + stop(noClock)},
		{"lines among a header's", "5", using + ticks(2, 5) + version},
		{"too many for that", "7 1", using + ticks(2, 8) + version},
		{"a start after the last line", "1 1",
			"[2026-01-01T10:00:00.900+0000]" + closing(900, 1) + "[2026-01-01T10:00:02.700+0000]" + closing(700, 1)},
		{"ids that marking took", "2", ids(0, 4)},
		{"ids that are missing", "2 missing-5", ids(0, 6)},
		{"two clashes far apart", "14", ids(3, 4, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 14)},
		{"two close together", "8? interleaved", ids(3, 4, 4, 5, 6, 7, 8, 8)},
		{"a few lines lost", "792 gap", turns(4) + calm(10, 400)},
		{"workers that keep restarting", "192? interleaved", turns(4) + calm(10, 100)},
		{"two clocks that take turns", "9? interleaved",
			ticks(0, 3) + each(0, 3, func(i int) string { return closing(500_000+i, 1) + closing(3+i, 1) })},
	}.run(t)
}

func TestPiecesOutOfOrderAreNotJudged(t *testing.T) {
	otherJVM := func(text string) string { return strings.ReplaceAll(text, "2.000ms", "3.000ms") }
	dated := func(text, date string) string {
		return strings.ReplaceAll(text, "[", "[2026-01-01T10:00:"+date+"+0000][")
	}
	shuffled := func(times int) string {
		return pauseLines(100, 110) +
			each(0, times, func(i int) string { return pause(103_600+i, 103) + pause(104_600+i, 104) })
	}
	cases{
		{"the newest file first", "10? 30? out-of-order", pauseLines(30, 40) + pauseLines(0, 30)},
		{"a restart after a log's end", "10 20", pauseLines(30, 40) + pauseLines(0, 20)},
		{"the same without ids", "10? 2? out-of-order", ticks(9000, 9010) + closing(100, 1) + closing(8500, 1)},
		{"a restart without ids", "10 2", ticks(9000, 9010) + closing(100, 1) + closing(6000, 1)},
		{"an older piece that overlaps", "60 70? out-of-order",
			pauseLines(30, 90) + pauseLines(0, 5) + pauseLines(5, 70)},
		{"a piece that fills a hole", "30? 10? missing-10 out-of-order",
			pauseLines(0, 10) + pauseLines(20, 40) + pauseLines(10, 20)},
		{"one that leaps over the first", "10? 35? missing-5 missing-10 out-of-order",
			pauseLines(30, 40) + pauseLines(0, 10) + pauseLines(15, 30) + pauseLines(40, 50)},
		{"the middle of another JVM", "40 10", pauseLines(0, 40) + otherJVM(pauseLines(10, 20))},
		{"one start, by both clocks", "1? 1? out-of-order",
			dated(closing(30_000, 1), "30.000") + dated(closing(1000, 1), "01.005")},
		{"starts a tenth of a second apart", "1 1",
			dated(closing(30_000, 1), "30.000") + dated(closing(1000, 1), "01.100")},
		{"short files joined by name", "16? out-of-order", shuffled(3)},
		{"JVMs that take turns", "30? interleaved", shuffled(10)},
	}.run(t)
}

// by adds decorators to every line of text.
func by(id, text string) string { return strings.ReplaceAll(text, "s] ", "s]"+id+" ") }

func TestWritersAreToldApart(t *testing.T) {
	pids := func(from, to int, text string) string {
		return each(from, to, func(pid int) string { return by(fmt.Sprintf("[%d][1]", pid), text) })
	}
	ones := func(count int) string { return strings.Repeat("1 ", count) }
	// A lone number proves to be a pid when it writes both a pause and a worker's line.
	lone := func(before, between int) string {
		return by("[7]", ticks(0, before)) + by("[8]", opening(30_000, 1)) +
			by("[7]", each(0, between, func(i int) string { return closing(30_000, i) })) +
			by("[8]", pause(30_001, 0))
	}
	quiet := func(ms int) string {
		stopped := at(ms, "Deactivated worker 1, cards: 4, refined 1, rate 1.00c/ms")
		return by("[7]", closing(1, 1)) + by("[8]", opening(2, 1)+stopped+pause(ms, 0))
	}
	cases{
		{"containers", "2 1", "web-1 | " + pause(1000, 0) + "web-2 | " + pause(1000, 0) + "web-1 | " + pause(2000, 1)},
		{"the files of a rotated set", "2", "gc.log.0:" + pause(1000, 0) + "gc.log:" + pause(2000, 1)},
		{"an application's open line", "2", pause(1000, 0) + "loading | " + pause(6000, 1)},
		{"a label at another uptime", "1 1", pause(1000, 0) + "loading | " + pause(21_000, 1)},
		{"1,024 at once", "2 " + ones(1022) + "1", pids(1, 1025, closing(1, 1)) + pids(1, 2, closing(2, 1))},
		{"one more", ones(1025) + "jvm-limit", pids(1, 1026, closing(1, 1)) + pids(1, 2, closing(2, 1))},
		{"a slow shutdown", "2 " + ones(99) + "1",
			pids(1, 2, stop(5)) + pids(2, 102, closing(1, 1)) + pids(1, 2, at(6, "Stopping 1"))},
		{"one that is too slow", ones(200) + "1",
			pids(1, 2, stop(5)) + pids(2, 202, closing(1, 1)) + pids(1, 2, at(6, "Stopping 1"))},
		{"a pid that soon shows", "10400 2", lone(10_000, 400)},
		{"one that takes too long", "611 1", lone(10, 600)},
		{"one that comes too late", "25003", lone(25_000, 1)},
		{"one that shows within 10 s", "1 3", quiet(5000)},
		{"one that is quiet for longer", "3 1", quiet(15_000)},
	}.run(t)
}

func TestAGapExcusesWhatFollowsInTheJVMsThatItAffects(t *testing.T) {
	const (
		ownGap      = "[2.000s][7][1][warning][]     12 messages dropped due to async logging\n"
		shippersGap = "Lost by g1refine: the JVM rotated lines away unread\n"
	)
	before := by("[8][1]", opening(1000, 0)) + by("[7][1]", opening(1000, 0))
	again := func(pid int) string { return by(fmt.Sprintf("[%d][1]", pid), opening(3000, 0)) }
	cases{
		{"no gap", "1 2 gap", before + again(7)},
		{"the JVM's own gap", "1 2 gap-in-1", before + ownGap + again(7)},
		{"another JVM's gap", "2 1 gap-in-1 gap", before + ownGap + again(8)},
		{"a gap in the whole log", "2 2 gap-in-2", before + shippersGap + again(7) + again(8)},
		{"collections that the gap explains", "2 gap-in-1", pause(1000, 0) + shippersGap + pause(9000, 9)},
		{"a worker after missing collections", "4 missing-8",
			pause(1000, 0) + opening(1001, 0) + pause(9000, 9) + opening(9001, 0)},
	}.run(t)
}

func TestASilenceMayHideARestart(t *testing.T) {
	dated := func(ms int, message string) string { return fmt.Sprintf("[%dms] %s\n", 1767225600000+ms, message) }
	span := func(ms, worker, threshold int) string {
		return dated(ms, fmt.Sprintf("Activated worker %d, on threshold: %d, current: %d", worker, threshold, ms)) +
			dated(ms, fmt.Sprintf("Deactivated worker %d, off threshold: 5, current: 4, refined cards: 9", worker))
	}
	life := span(0, 0, 768) + span(500, 0, 9000)
	pause := dated(4000, "GC(0) Pause Young (Normal) (G1 Evacuation Pause) 30M->10M(64M) 2.000ms")
	cases{
		{"the first threshold again, after a silence", "6 maybe-restart", life + span(1600, 0, 768)},
		{"after under a second", "6", life + span(1400, 0, 768)},
		{"a threshold that has grown", "6", life + span(3000, 0, 769)},
		{"a worker that is never the first", "6", life + span(3000, 1, 768)},
		{"a log with a header", "7", "[1767225600000ms][info][gc] Using G1\n" + life + span(3000, 0, 768)},
		{"a log with GC ids", "7", life + span(3000, 0, 768) + pause},
		{"a log with a pid", "6", strings.ReplaceAll(life+span(3000, 0, 768), "ms] ", "ms][7][1] ")},
		{"a log with uptimes", "3", opening(0, 0) + closing(1, 1) + opening(3000, 0)},
	}.run(t)
}

func TestGCIDsShowARestartOfAShortRun(t *testing.T) {
	cases{
		{"id 0 again, early in life", "3 1", pause(300, 0) + pause(600, 1) + pause(900, 2) + pause(440, 0)},
		{"too late in life for that", "4? out-of-order",
			pause(300, 0) + pause(600, 1) + pause(900, 2) + pause(460, 0)},
		{"after too few collections", "3? out-of-order", pause(300, 0) + pause(900, 1) + pause(440, 0)},
		{"a log that lacks only its first pause, and that pause", "3? 1? out-of-order",
			pause(9000, 1) + pause(9500, 2) + pause(20_000, 3) + pause(8500, 0)},
	}.run(t)
}

func TestAWorkerMayStartAgainAfterTheClockIsSetBack(t *testing.T) {
	start := func(ms int) string {
		return fmt.Sprintf("[%dms] Activated worker 0, on threshold: 9, current: %d\n", 1767225600000+ms, ms)
	}
	cases{
		{"a step back", "2 clock-step", start(5000) + start(3900)},
		{"a late line", "2 gap", start(5000) + start(4100)},
	}.run(t)
}

func TestAPausesDetailDoesNotMoveTheClock(t *testing.T) {
	detail := at(30_000, "GC(0) User=0.01s Sys=0.00s Real=0.01s")
	cases{
		{"a detail far ahead", "4", pause(1000, 0) + closing(1001, 1) + detail + closing(5000, 2)},
		{"another line as far ahead", "3 1", pause(1000, 0) + closing(1001, 1) + closing(30_000, 3) + closing(5000, 2)},
	}.run(t)
}

func TestAThirdOutputsCopiesAreDroppedToo(t *testing.T) {
	// Without a clock, nothing but the known outputs shows that a line which says this little is a copy.
	twice := each(0, 3, func(id int) string { return strings.Repeat(pause(noClock, id), 2) })
	other := at(noClock, "Concurrent refinement: wanted 0, cards: 9, predicted: 9, time: 30.00ms")
	cases{
		{"two outputs", "4 duplicate", twice + other + other},
		{"three", "4 duplicate", twice + other + other + other},
	}.run(t)
}

func TestThreeThreadsShowThatLoneNumbersAreThreadIDs(t *testing.T) {
	threads := by("[7]", pause(1000, 0)) + by("[8]", opening(1001, 0))
	// The last line would prove pids, and so make the waiting lines other JVMs', if they still waited.
	proof := by("[8]", pause(1003, 1))
	cases{
		{"two threads", "1 2", threads + proof},
		{"three", "3 1", threads + by("[9]", opening(1002, 1)) + proof},
	}.run(t)
}

// The last line proves that the numbers are pids. Lines that have stopped waiting by then count as the first JVM's.
func TestOnlyTheSecondNumbersOwnLinesEndALongWait(t *testing.T) {
	start := by("[7]", closing(1, 1)) + by("[8]", opening(2, 1))
	proof := by("[8]", pause(15_001, 0))
	stopped := at(15_000, "Deactivated worker 1, cards: 4, refined 1, rate 1.00c/ms")
	cases{
		{"a line of the second number, 15 s later", "3 1", start + by("[8]", stopped) + proof},
		{"one of the first number", "2 2", start + by("[7]", closing(15_000, 2)) + proof},
	}.run(t)
}
