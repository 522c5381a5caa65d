package recorded

import (
	"encoding/json"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/result"
)

// eventsOf reads lines as an analysis does.
func eventsOf(t *testing.T, lines string) []*logparse.Event {
	t.Helper()
	var all []*logparse.Event
	keep := func(events []logparse.Event) error {
		for i := range events {
			all = append(all, events[i].Clone())
		}
		return nil
	}
	if _, err := logparse.Read(t.Context(), strings.NewReader(lines), logparse.Options{Jobs: 1}, keep); err != nil {
		t.Fatal(err)
	}
	return all
}

// wantToSurvive checks that a fact is read back, as it was written and as log shippers would deliver it.
func wantToSurvive(t *testing.T, fact Fact) {
	t.Helper()
	line := string(Lines(fact))
	docker, _ := json.Marshal(map[string]string{"log": line, "stream": "stdout"})
	for _, delivered := range []string{
		line,
		strings.Replace(line, "\n", "\r\n", 1),
		string(docker) + "\n",
		"2026-01-02T03:04:05.000000006Z stdout F " + line,
	} {
		events := eventsOf(t, delivered)
		if len(events) != 1 || events[0].Kind != logparse.KindRecordedFact {
			t.Fatalf("%.300q is not read as one fact", delivered)
		}
		if diff := cmp.Diff(fact, Parse(string(events[0].Text()))); diff != "" {
			t.Errorf("%.300q: %s", delivered, diff)
		}
	}
}

func factsNamed(name string) []Fact {
	owner := result.Owner{Class: name, Field: "f", Share: 1, Path: []string{name, name}}
	return []Fact{
		Store{Class: name, Field: &name, Share: 1, Owners: []result.Owner{owner}, Values: []result.StoredValue{}},
		Test{Harness: "jmh", Name: name, Params: map[string]string{name: name}, Score: new(1.5)},
	}
}

func TestEveryFactIsReadBack(t *testing.T) {
	for _, fact := range []Fact{
		Version("21.0.10+7 (release)"),
		CPUs(4),
		Flag{"MaxHeapSize", "1073741824"},
		Flag{SetByUserFlag, ""},
		FlagOrigin{"NewSize", "command line"},
		Beside{File: `my "gc" [1] pid 2.log`, PID: 4711},
		Helper("launcher"),
		StoreSampling{Seconds: 9.5, Cards: 700, OwnerSearch: &result.OwnerSearch{FoundShare: 0.5}},
	} {
		wantToSurvive(t, fact)
	}
}

func TestAnyNameIsReadBack(t *testing.T) {
	for _, name := range []string{
		"a.B$C", "java.lang.Object[][]", "a.B$$Lambda/0x000078", "größe.类", "😀",
		strings.Repeat("long.", 2000) + "N",
		`a"b\c`, "<b>&amp;", "a\nb\x1b[0m", "Pause Young} [1.0s][info][gc] Using Serial", "a\u00a0b\u200b–\\_",
	} {
		for _, fact := range factsNamed(name) {
			wantToSurvive(t, fact)
		}
	}
}

// These lines are as earlier releases wrote them.
func TestStoredLinesKeepTheirMeaning(t *testing.T) {
	for text, want := range map[string]Fact{
		"cpus=2":                          CPUs(2),
		"origin=MaxHeapSize:command line": FlagOrigin{"MaxHeapSize", "command line"},
		"beside=my+gc.log":                Beside{File: "my gc.log"},
		"SetByUser=NewSize,MaxNewSize":    Flag{SetByUserFlag, "NewSize,MaxNewSize"},
		`store={"class":"Object[]","field":null,"share":0.5}`: Store{Class: "Object[]", Share: 0.5},
	} {
		if diff := cmp.Diff(want, Parse(text)); diff != "" {
			t.Errorf("%s: %s", text, diff)
		}
	}
}

func TestADamagedFactIsNil(t *testing.T) {
	for _, text := range []string{
		"cpus=two", "origin=NewSize", "beside=%", `store={"class":"A`, "store={}", "test={}",
	} {
		if fact := Parse(text); fact != nil {
			t.Errorf("%s gives %#v", text, fact)
		}
	}
}

func TestSamplesAndGapsAreReadBack(t *testing.T) {
	sample := Sample{
		RefinementThreads: []Thread{{ID: 4711, Name: "G1 Refine#0", Usage: Usage{CPUMs: 12.345, WaitMs: math.NaN()}}},
		PauseThreads:      Usage{CPUMs: 80.1, WaitMs: 2},
		ProcessCPUMs:      950, ThrottledMs: 9, ThrottledPeriods: 3, Periods: 10, UsableCPUs: 0.5,
	}
	events := eventsOf(t, string(sample.Lines(time.Second))+GapLine)
	if len(events) != 3 || events[2].Kind != logparse.KindGap {
		t.Fatalf("got %d events", len(events))
	}
	thread, process := events[0], events[1]
	if at, _ := thread.Time(); at != time.Second || string(thread.Text()) != "G1 Refine#0" {
		t.Errorf("the thread is %q at %v", thread.Text(), at)
	}
	if _, isGiven := thread.Decimal(logparse.FieldWaitMs); isGiven {
		t.Error("NaN is read as a number")
	}
	for _, c := range []struct {
		event *logparse.Event
		field logparse.Field
		want  float64
	}{
		{thread, logparse.FieldCPUMs, 12.345},
		{process, logparse.FieldCPUMs, 950},
		{process, logparse.FieldPauseCPUMs, 80.1},
		{process, logparse.FieldThrottledMs, 9},
		{process, logparse.FieldUsableCPUs, 0.5},
	} {
		if got, _ := c.event.Decimal(c.field); got != c.want {
			t.Errorf("%v is %v, want %v", c.field, got, c.want)
		}
	}
}

func FuzzNames(f *testing.F) {
	f.Add("a.B[]")
	f.Fuzz(func(t *testing.T, name string) {
		Parse(name) // It must not panic.
		for _, fact := range factsNamed("x" + strings.ToValidUTF8(name, "?")) {
			wantToSurvive(t, fact)
		}
	})
}
