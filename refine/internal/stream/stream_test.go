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
	isRunning map[uint64]bool
	isEnded   bool
	isJumbled bool
}

func (r *countingRun) Add(events []logparse.Event) (int, error) {
	for i := range events {
		e := &events[i]
		if i > 0 && r.IsOutOfTurn(e) {
			return i, nil
		}
		r.jvm.At.Advance(e)
		r.lines++
		if id := workerOf(e); e.Kind == logparse.KindActivated || e.Kind == logparse.KindDeactivated && r.isRunning[id] {
			r.isRunning[id] = e.Kind == logparse.KindActivated
		}
	}
	return len(events), nil
}

func (r *countingRun) IsOutOfTurn(e *logparse.Event) bool {
	isRunning, isKnown := r.isRunning[workerOf(e)]
	return isKnown && roles[e.Kind] == ofWorker && isRunning == (e.Kind == logparse.KindActivated)
}

func (r *countingRun) Interrupt() {}

func (r *countingRun) MissCollections(_ *logparse.Event, count uint32) {
	r.sink.warnings.Add(fmt.Sprint("missing-", count), r.jvm.At.Place, "")
}

func (r *countingRun) End() {
	if !r.isEnded {
		r.jvm.Warn(&r.sink.warnings)
		r.isEnded, r.isJumbled = true, r.jvm.IsJumbled()
	}
}

type countingSink struct {
	runs     []*countingRun
	warnings record.Warnings
}

func (s *countingSink) Begin(jvm *JVM, _ *logparse.Event) (Run, error) {
	s.runs = append(s.runs, &countingRun{jvm: jvm, sink: s, isRunning: map[uint64]bool{}})
	return s.runs[len(s.runs)-1], nil
}

func (*countingSink) Note(*logparse.Event, Run) error { return nil }

// nextFile marks a file's end in a test's text.
const nextFile = "\f"

func feed(t *testing.T, text string) (*Stream, *countingSink) {
	t.Helper()
	sink := new(countingSink)
	s := &Stream{Sink: sink, Warnings: &sink.warnings}
	for file := range strings.SplitSeq(text, nextFile) {
		must(t, s.Flush())
		s.BeginInput("gc.log", 0)
		_, err := logparse.Read(t.Context(), strings.NewReader(file), logparse.Options{Jobs: 1}, func(events []logparse.Event) error {
			if taken, err := s.Add(events); err != nil || taken < len(events) {
				return fmt.Errorf("line %d was not taken: %w", events[taken].Line, err)
			}
			return nil
		})
		must(t, err)
	}
	return s, sink
}

// outcome gives each run's count of lines, with ? if it cannot be judged, and then the warnings' codes.
func outcome(t *testing.T, text string) string {
	t.Helper()
	s, sink := feed(t, text)
	must(t, s.Flush())
	var words []string
	for _, r := range sink.runs {
		r.End()
		words = append(words, fmt.Sprint(r.lines, map[bool]string{true: "?"}[r.isJumbled]))
	}
	for _, w := range sink.warnings {
		words = append(words, w.Code)
	}
	return strings.Join(words, " ")
}

// noClock is a time for a line without one.
const noClock = -1

func at(ms int, message string, args ...any) string {
	if ms == noClock {
		return "[debug][gc,refine] " + fmt.Sprintf(message, args...) + "\n"
	}
	return fmt.Sprintf("[%d.%03ds] ", ms/1000, ms%1000) + fmt.Sprintf(message, args...) + "\n"
}

func opening(ms, worker int) string {
	return at(ms, "Activated worker %d, on threshold: 9, current: 10", worker)
}

// closing has no rate, so nothing in it is measured.
func closing(ms, cards int) string {
	return at(ms, "Deactivated worker 0, off threshold: 5, current: 4, refined cards: %d", cards)
}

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

// ticks has a line for each of these milliseconds.
func ticks(from, to int) string { return each(from, to, func(i int) string { return closing(i, i) }) }

func collections(from, to int) string {
	return each(from, to, func(id int) string { return pause(1000*id+500, id) })
}

type cases map[string]struct{ text, want string }

// The cases come in pairs, on either side of a limit.
func (cs cases) run(t *testing.T) {
	for name, c := range cs {
		if got := outcome(t, c.text); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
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
		"an overlap":                                   {ticks(0, 500) + ticks(497, 600), "600 duplicate"},
		"a piece inside":                               {ticks(0, 500) + ticks(200, 300) + ticks(500, 600), "600 duplicate"},
		"an overlap that is remembered":                {ticks(50_000, 60_000) + ticks(52_000, 61_000), "11000 duplicate"},
		"one that is not":                              {ticks(50_000, 60_000) + ticks(51_000, 61_000), "20000? out-of-order"},
		"a whole log that is not":                      {life(9000) + life(9000), "9001 9001? out-of-order"},
		"a span twice in a millisecond":                {pair + pair + nextFile + pair, "6"},
		"a line twice, out of turn":                    {pair + closing(900, 512), "2 duplicate"},
		"a late line like an earlier one":              {pair + opening(901, 1) + pair, "5"},
		"a late line among its originals":              {ticks(0, 50) + closing(40, 1) + ticks(50, 90) + ticks(45, 50) + closing(40, 1) + ticks(50, 90), "91 duplicate"},
		"a line after 20 that are older":               {rated(200, 500) + ticks(10, 30) + closing(300, 1) + rated(200, 500), "22 duplicate"},
		"after 100, past which none is sought":         {rated(200, 500) + ticks(10, 110) + closing(300, 1) + rated(200, 500), "103"},
		"alike lines before an overlap":                {ticks(0, 9) + strings.Repeat(pair, 100) + closing(901, 1) + nextFile + strings.Repeat(pair, 100) + closing(901, 1), "210 duplicate"},
		"too many alike to try":                        {ticks(0, 9) + strings.Repeat(pair, 400) + closing(901, 1) + nextFile + strings.Repeat(pair, 400) + closing(901, 1), "1611? maybe-duplicate"},
		"killed JVMs that begin alike":                 {ticks(90, 130) + ticks(90, 95) + closing(95, 1) + closing(131, 1), "47"},
		"killed JVMs that are alike":                   {ticks(90, 110) + ticks(90, 110), "40? maybe-duplicate"},
		"a rate twice, at a file's end":                {rated(900, 200) + nextFile + rated(900, 200), "1 duplicate"},
		"that of a few cards":                          {rated(900, 50) + nextFile + rated(900, 50), "2"},
		"a pause twice":                                {collections(0, 3) + collections(2, 4), "4 duplicate"},
		"two JVMs with two figures alike":              {figures(2, 1000) + figures(2, 1000), "3 3"},
		"a copy with three":                            {figures(3, 1000) + figures(3, 1000), "4 duplicate"},
		"two JVMs with 12 lines alike":                 {life(12) + life(12), "13 13"},
		"two with 40":                                  {life(40) + life(40), "41 41 maybe-duplicate"},
		"a copy with 60":                               {life(60) + life(60), "61 duplicate"},
		"two JVMs that only begin alike":               {life(80) + ticks(100, 170) + closing(170, 1), "81 71"},
		"the end of a short JVM again":                 {life(70) + ticks(150, 160), "71 10"},
		"that of a longer one":                         {life(200) + ticks(280, 300) + stop(300), "201 duplicate"},
		"no clock, and a file that starts out of turn": {opening(noClock, 0) + nextFile + opening(noClock, 0), "2? maybe-duplicate gap"},
		"no clock, and a long likeness":                {bare(200) + bare(20) + nextFile + bare(20), "240? maybe-duplicate"},
		"one that can change no verdict":               {bare(900) + bare(20) + nextFile + bare(20), "940 maybe-duplicate"},
		"a copy under another clock":                   {other(4), "4 duplicate"},
		"a like line under it, much later":             {other(20), "21"},
	}.run(t)
}

func TestEachLineOfTwoOutputsHasOneCopy(t *testing.T) {
	twice := func(text string) string { return text + text }
	pair := func(ms int) string { return opening(ms, 0) + closing(ms, 512) }
	start := each(1, 4, func(ms int) string { return twice(opening(ms, 0)) + twice(closing(ms, 512)) })
	others := func(lines int) string { return each(0, lines, func(i int) string { return opening(10, 1+i) }) }
	cases{
		"a span's copy":              {start + twice(pair(10)), "8 duplicate"},
		"a span logged twice":        {start + twice(twice(pair(10))), "10 duplicate"},
		"40 lines later":             {start + others(40) + twice(pair(10)), "48 duplicate"},
		"after the output has ended": {start + others(100) + twice(pair(10)), "110 duplicate"},
		"an output of pauses alone":  {each(0, 4, func(id int) string { return twice(pause(id, id)) }) + twice(pair(10)), "8 duplicate"},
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
		"a line half a second late":     {ticks(500, 503) + closing(700, 1) + closing(200, 1), "5"},
		"uptime that starts over":       {ticks(500, 503) + closing(2500, 1) + closing(2600, 1) + closing(9000, 1) + closing(200, 1), "6 1"},
		"back by 5 s, late in life":     {ticks(900_000, 900_003) + closing(895_000, 1), "4"},
		"back by 20 s":                  {ticks(900_000, 900_003) + closing(880_000, 1), "3 1"},
		"a worker's span after its end": {ticks(90, 93) + stop(93) + closing(94, 1), "4 1"},
		"another's, a little late":      {ticks(90, 93) + stop(93) + opening(88, 1), "5"},
		"another's, much earlier":       {ticks(90, 93) + stop(93) + opening(60, 1), "4 1"},
		"the same without a clock":      {closing(noClock, 1) + stop(noClock) + closing(noClock, 1) + stop(noClock), "2 2"},
		"lines among a header's":        {using + ticks(2, 5) + version, "5"},
		"too many for that":             {using + ticks(2, 8) + version, "7 1"},
		"a start after the last line":   {"[2026-01-01T10:00:00.900+0000]" + closing(900, 1) + "[2026-01-01T10:00:02.700+0000]" + closing(700, 1), "1 1"},
		"ids that marking took":         {ids(0, 4), "2"},
		"ids that are missing":          {ids(0, 6), "2 missing-5"},
		"two clashes far apart":         {ids(3, 4, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 14), "14"},
		"two close together":            {ids(3, 4, 4, 5, 6, 7, 8, 8), "8? interleaved"},
		"a few lines lost":              {turns(4) + calm(10, 400), "792 gap"},
		"workers that keep restarting":  {turns(4) + calm(10, 100), "192? interleaved"},
		"two clocks that take turns":    {ticks(0, 3) + each(0, 3, func(i int) string { return closing(500_000+i, 1) + closing(3+i, 1) }), "9? interleaved"},
	}.run(t)
}

func TestPiecesOutOfOrderAreNotJudged(t *testing.T) {
	otherJVM := func(text string) string { return strings.ReplaceAll(text, "2.000ms", "3.000ms") }
	dated := func(text, date string) string {
		return strings.ReplaceAll(text, "[", "[2026-01-01T10:00:"+date+"+0000][")
	}
	shuffled := func(times int) string {
		return collections(100, 110) + each(0, times, func(i int) string { return pause(103_600+i, 103) + pause(104_600+i, 104) })
	}
	cases{
		"the newest file first":            {collections(30, 40) + collections(0, 30), "10? 30? out-of-order"},
		"a restart after a log's end":      {collections(30, 40) + collections(0, 20), "10 20"},
		"the same without ids":             {ticks(9000, 9010) + closing(100, 1) + closing(8500, 1), "10? 2? out-of-order"},
		"a restart without ids":            {ticks(9000, 9010) + closing(100, 1) + closing(6000, 1), "10 2"},
		"an older piece that overlaps":     {collections(30, 90) + collections(0, 5) + collections(5, 70), "60 70? out-of-order"},
		"a piece that fills a hole":        {collections(0, 10) + collections(20, 40) + collections(10, 20), "30? 10? missing-10 out-of-order"},
		"one that leaps over the first":    {collections(30, 40) + collections(0, 10) + collections(15, 30) + collections(40, 50), "10? 35? missing-5 missing-10 out-of-order"},
		"the middle of another JVM":        {collections(0, 40) + otherJVM(collections(10, 20)), "40 10"},
		"one start, by both clocks":        {dated(closing(30_000, 1), "30.000") + dated(closing(1000, 1), "01.005"), "1? 1? out-of-order"},
		"starts a tenth of a second apart": {dated(closing(30_000, 1), "30.000") + dated(closing(1000, 1), "01.100"), "1 1"},
		"short files joined by name":       {shuffled(3), "16? out-of-order"},
		"JVMs that take turns":             {shuffled(10), "30? interleaved"},
	}.run(t)
}

func by(id, text string) string { return strings.ReplaceAll(text, "s] ", "s]"+id+" ") }

func TestWritersAreToldApart(t *testing.T) {
	pids := func(from, to int, text string) string {
		return each(from, to, func(pid int) string { return by(fmt.Sprintf("[%d][1]", pid), text) })
	}
	ones := func(count int) string { return strings.Repeat("1 ", count) }
	// A lone number proves to be a pid when it writes both a pause and a worker's line.
	lone := func(before, between int) string {
		return by("[7]", ticks(0, before)) + by("[8]", opening(30_000, 1)) + by("[7]", each(0, between, func(i int) string { return closing(30_000, i) })) +
			by("[8]", pause(30_001, 0))
	}
	quiet := func(ms int) string {
		return by("[7]", closing(1, 1)) + by("[8]", opening(2, 1)) + by("[8]", at(ms, "Deactivated worker 1, cards: 4, refined 1, rate 1.00c/ms")+pause(ms, 0))
	}
	cases{
		"containers":                   {"web-1 | " + pause(1000, 0) + "web-2 | " + pause(1000, 0) + "web-1 | " + pause(2000, 1), "2 1"},
		"the files of a rotated set":   {"gc.log.0:" + pause(1000, 0) + "gc.log:" + pause(2000, 1), "2"},
		"an application's open line":   {pause(1000, 0) + "loading | " + pause(6000, 1), "2"},
		"a label at another uptime":    {pause(1000, 0) + "loading | " + pause(21_000, 1), "1 1"},
		"1,024 at once":                {pids(1, 1025, closing(1, 1)) + pids(1, 2, closing(2, 1)), "2 " + ones(1022) + "1"},
		"one more":                     {pids(1, 1026, closing(1, 1)) + pids(1, 2, closing(2, 1)), ones(1025) + "jvm-limit"},
		"a slow shutdown":              {pids(1, 2, stop(5)) + pids(2, 102, closing(1, 1)) + pids(1, 2, at(6, "Stopping 1")), "2 " + ones(99) + "1"},
		"one that is too slow":         {pids(1, 2, stop(5)) + pids(2, 202, closing(1, 1)) + pids(1, 2, at(6, "Stopping 1")), ones(200) + "1"},
		"a pid that soon shows":        {lone(10_000, 400), "10400 2"},
		"one that takes too long":      {lone(10, 600), "611 1"},
		"one that comes too late":      {lone(25_000, 1), "25003"},
		"one that shows within 10 s":   {quiet(5000), "1 3"},
		"one that is quiet for longer": {quiet(15_000), "3 1"},
	}.run(t)
}
