package result

import (
	"math"
	"slices"
	"testing"
)

// fork makes a JMH fork of the benchmark "a.B.c" with one parameter.
func fork(number int, size string) *Run {
	return &Run{
		Number: number, Verdict: VerdictHealthy, Sources: []string{"jmh.txt"},
		Test: &Test{
			Harness: HarnessJMH,
			Name:    "a.B.c",
			Params:  map[string]string{"size": size},
			Mode:    new("avgt"),
			Fork:    &number,
		},
	}
}

func wantNear(t *testing.T, what string, got *float64, want float64) {
	t.Helper()
	if got == nil {
		t.Errorf("%s is unknown, want %v", what, want)
	} else if math.Abs(*got-want) > 1e-9 {
		t.Errorf("%s is %v, want %v", what, *got, want)
	}
}

func TestACasesFiguresAreOverAllItsTime(t *testing.T) {
	short, long, warmup := fork(1, "1"), fork(2, "1"), fork(3, "1")
	short.StartS, short.EndS = new(5.0), new(15.0)
	short.Total = Work{RefinedCards: new(uint64(1000)), Rate: &Rate{Mean: 100}} // 10 ms
	short.Cost = Cost{
		StoppedShare:     new(0.4),
		ApplicationShare: new(0.8),
		WorkersThreads:   new(2.0),
		WorkersMeasured:  true,
	}
	long.StartS, long.EndS = new(0.0), new(30.0)
	long.Total = Work{RefinedCards: new(uint64(9000)), Rate: &Rate{Mean: 300}} // 30 ms
	long.Cost = Cost{StoppedShare: new(0.2), WorkersThreads: new(1.0), WorkersMeasured: true}
	warmup.Test.IsWarmupFork = true
	warmup.StartS, warmup.EndS = new(0.0), new(100.0)
	warmup.Cost.StoppedShare = new(1.0)
	warmup.Verdict = VerdictAttention

	c := Cases([]*Run{short, long, warmup})[0]
	wantNear(t, "the rate", c.Rate, (1000+9000)/(10+30))
	wantNear(t, "the share in pauses", c.PauseShareOfTime, (0.4*10+0.2*30)/40)
	wantNear(t, "the application's CPUs", c.ApplicationCPUs, 0.8) // The long fork does not say, which is not 0.
	wantNear(t, "the workers' CPUs", c.WorkersCPUs, (2.0*10+1*30)/40)
	if len(c.Runs) != 3 || c.Verdict != VerdictHealthy || c.Score != nil {
		t.Errorf("%+v", c)
	}
	if c.IsRateEstimated || c.IsPauseLowerBound || c.IsApplicationEstimated || c.IsWorkersUpperBound {
		t.Errorf("every figure is measured: %+v", c)
	}

	long.Total.Rate.Basis = BasisEstimated
	long.Cost.Basis = new(CostPendingOnly)
	long.Cost.ApplicationEstimated = true
	long.Cost.WorkersMeasured = false
	c = Cases([]*Run{short, long})[0]
	if !c.IsRateEstimated || !c.IsPauseLowerBound || !c.IsApplicationEstimated || !c.IsWorkersUpperBound {
		t.Errorf("one fork's estimates make the case's figures estimates: %+v", c)
	}
}

func TestACasesScoreIsJMHsOwnWhereThereIsOne(t *testing.T) {
	first, second := fork(1, "1"), fork(2, "1")
	first.Test.Score, first.Test.Unit = new(10.0), new("ns/op")
	second.Test.Score, second.Test.Unit = new(20.0), new("ns/op")
	runs := []*Run{first, second}
	wantNear(t, "without a table", Cases(runs)[0].Score, 15)

	first.Test.BenchmarkScore, second.Test.BenchmarkScore = new(16.0), new(16.0)
	wantNear(t, "with a table", Cases(runs)[0].Score, 16)

	second.Test.BenchmarkScore = new(21.0)
	wantNear(t, "with two tables", Cases(runs)[0].Score, 15)

	second.Test.Unit = new("us/op")
	if score := Cases(runs)[0].Score; score != nil {
		t.Errorf("scores in different units have the mean %v", *score)
	}
}

func TestACaseIsAsBadAsItsWorstRun(t *testing.T) {
	for _, c := range []struct {
		verdicts  []Verdict
		want      Verdict
		attention int
	}{
		{[]Verdict{VerdictHealthy, VerdictHealthy}, VerdictHealthy, 0},
		{[]Verdict{VerdictUnknown, VerdictHealthy}, VerdictUnknown, 0},
		{[]Verdict{VerdictAttention, VerdictUnknown, VerdictHealthy}, VerdictAttention, 1},
	} {
		var runs []*Run
		for i, verdict := range c.verdicts {
			run := fork(i+1, "1")
			run.Verdict = verdict
			run.Test.Status = new([]string{StatusPassed, StatusFailed, StatusPassed}[i])
			runs = append(runs, run)
		}
		got := Cases(runs)[0]
		if got.Verdict != c.want || got.AttentionRuns != c.attention || *got.Status != StatusFailed {
			t.Errorf("%v: %+v", c.verdicts, got)
		}
	}
}

func TestNoTwoCasesHaveOneName(t *testing.T) {
	runs := []*Run{fork(1, "1"), fork(2, "2"), fork(3, "1"), fork(4, "2"), fork(5, "3"), fork(6, "3"), fork(7, "1")}
	runs[3].Test.Mode = new("ss")
	runs[0].JDK = new("21") // The other fork of this case has no header, and stays with it.
	runs[4].JDK, runs[5].JDK, runs[5].Build = new("21"), new("21"), new("fastdebug")
	runs[6].Helper = new(HelperProbe)
	for number, path := range []string{"gc.log", "gc.log", "other.log"} {
		runs = append(runs, &Run{Number: 8 + number, Sources: []string{path}})
	}
	cases := Cases(runs)
	var names []string
	for _, c := range cases {
		names = append(names, c.Name)
	}
	want := []string{
		"a.B.c size=1",
		"a.B.c size=2 (avgt)",
		"a.B.c size=2 (ss)",
		"a.B.c size=3 (JDK 21)",
		"a.B.c size=3 (JDK 21 fastdebug)",
		"a.B.c size=1 (helper: probe)",
		"gc.log (run 8)",
		"gc.log (run 9)",
		"other.log",
	}
	if !slices.Equal(names, want) {
		t.Errorf("got  %q\nwant %q", names, want)
	}
	if name := cases[0].RunName(1); name != "fork 3 (run 3)" {
		t.Error(name)
	}
}

func TestTheMostPressingReasonIsWhyThereAreNoRuns(t *testing.T) {
	for _, c := range []struct {
		inputs []ReasonCode
		want   ReasonCode
	}{
		{nil, ReasonNoInput},
		{[]ReasonCode{ReasonEmpty, ""}, ""},
		{[]ReasonCode{ReasonOutOfRange, ReasonUnreadable}, ReasonUnreadable},
		{[]ReasonCode{ReasonNotChosen, ReasonOutOfRange}, ReasonOutOfRange},
		{[]ReasonCode{ReasonForksFailed, ReasonNotChosen}, ReasonNotChosen},
		{[]ReasonCode{ReasonEmpty, ReasonForksFailed}, ReasonForksFailed},
		{[]ReasonCode{ReasonHelpersOnly, ReasonJDK8, ReasonEmpty}, ReasonJDK8},
		{[]ReasonCode{ReasonHelpersOnly}, ReasonHelpersOnly},
	} {
		var res Result
		for _, code := range c.inputs {
			var in Input
			if code != "" {
				in.NoRun = &Reason{Code: code}
			}
			res.Inputs = append(res.Inputs, in)
		}
		if got := res.WhyNoRuns(); got != c.want {
			t.Errorf("%v: got %q, want %q", c.inputs, got, c.want)
		}
	}
}
