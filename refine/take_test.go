package refine_test

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/g1refine/g1refine/logparse/input"
	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/result"
)

func analyzeListing(t *testing.T, stdin io.Reader, opts refine.Options, paths ...string) *result.Result {
	t.Helper()
	listing, err := input.List(t.Context(), paths, input.Options{Stdin: stdin})
	if err != nil {
		t.Fatal(err)
	}
	defer listing.Close()
	res, err := refine.AnalyzeListing(t.Context(), listing, opts)
	if err != nil {
		t.Fatal(err)
	}
	return res
}

func TestTakenRunsAreFinishedAndThoseOfTheResult(t *testing.T) {
	paths := []string{logs + "awkward", logs + "tests", logs + "releases"}
	want := analyzePaths(t, paths...)
	for _, jobs := range []int{1, 3} {
		taken := 0
		got := analyzeListing(t, nil, refine.Options{Jobs: jobs, TakeRun: func(run *result.Run) {
			// The run is compared at once, so that a JMH score that arrived after it was taken would be missed.
			if diff := cmp.Diff(want.Runs[taken], run, cmp.AllowUnexported(result.Test{})); diff != "" {
				t.Errorf("%d jobs, run %d: %s", jobs, run.Number, diff)
			}
			taken++
		}}, paths...)
		if taken != len(want.Runs) || len(got.Runs) > 0 || !cmp.Equal(got.Inputs, want.Inputs) ||
			!cmp.Equal(got.Warnings, want.Warnings) {
			t.Errorf("%d jobs: %d of %d runs taken, %d kept, %v",
				jobs, taken, len(want.Runs), len(got.Runs), got.Warnings)
		}
	}
}

// life returns the log of a JVM that refines the given number of cards, without its shutdown.
func life(pid, cards int) string {
	return fmt.Sprintf("[0.001s][%d][1][info][gc] Using G1\n"+
		"[5.000s][%[1]d][2][trace][gc,refine] Deactivated worker 0, cards: 1, refined %d, rate 1.00c/ms\n", pid, cards)
}

func stopping(pid, worker int) string {
	return fmt.Sprintf("[6.000s][%d][3][debug][gc,refine] Stopping %d\n", pid, worker)
}

// jvmAtATime gives one JVM's lines for each Read.
type jvmAtATime struct {
	lives []string
	given atomic.Int64
}

func (r *jvmAtATime) Read(p []byte) (int, error) {
	i := int(r.given.Load())
	if i == len(r.lives) {
		return 0, io.EOF
	}
	n := copy(p, r.lives[i])
	r.lives[i] = r.lives[i][n:]
	if r.lives[i] == "" {
		r.given.Add(1)
	}
	return n, nil
}

func TestRunsAreTakenWhileTheInputIsRead(t *testing.T) {
	const jvms = 3000
	for name, c := range map[string]struct {
		text     func(i int) string
		mostHeld int
	}{
		"restarts":             {func(i int) string { return life(7, i) }, 1},
		"pids that stop":       {func(i int) string { return life(i, i) + stopping(i, 0) }, 129},
		"pids that are killed": {func(i int) string { return life(i, i) }, 1024},
	} {
		stdin := &jvmAtATime{}
		for i := 1; i <= jvms; i++ {
			stdin.lives = append(stdin.lives, c.text(i))
		}
		taken, held := 0, 0
		analyzeListing(t, stdin, refine.Options{Jobs: 1, TakeRun: func(run *result.Run) {
			taken++
			held = max(held, int(stdin.given.Load())-taken)
			if run.Number != taken || *run.Total.RefinedCards != uint64(taken) {
				t.Fatalf("%s: run %d with %d cards came as number %d", name, run.Number, *run.Total.RefinedCards, taken)
			}
		}}, "-")
		if taken != jvms || held > c.mostHeld {
			t.Errorf("%s: %d runs taken, with up to %d held back", name, taken, held)
		}
	}
}

func TestARunWaitsForAnEarlierOneThatIsStillOpen(t *testing.T) {
	text := life(1, 10) + life(2, 20) + life(2, 30) + life(2, 40) +
		"[5.500s][1][2][trace][gc,refine] Deactivated worker 0, cards: 1, refined 5, rate 1.00c/ms\n"
	var cards []uint64
	analyzeListing(t, strings.NewReader(text), refine.Options{TakeRun: func(run *result.Run) {
		cards = append(cards, *run.Total.RefinedCards)
	}}, "-")
	if !slices.Equal(cards, []uint64{10 + 5, 20, 30, 40}) {
		t.Error(cards)
	}
}

func TestAFleetThatShutsDownAtOnceKeepsItsRuns(t *testing.T) {
	const jvms = 500
	var text strings.Builder
	for pid := 1; pid <= jvms; pid++ {
		text.WriteString(life(pid, pid))
	}
	for worker := range 2 {
		for pid := 1; pid <= jvms; pid++ {
			text.WriteString(stopping(pid, worker))
		}
		text.WriteString(life(jvms+1+worker, 1))
	}
	if runs := analyzeText(t, text.String()).Runs; len(runs) != jvms+2 {
		t.Errorf("%d runs", len(runs))
	}
}

func TestALateShutdownLineMakesNoRun(t *testing.T) {
	const others = 200
	text := life(1, 1) + life(2, 2) + stopping(2, 0) // The first goes on, and must not keep the second open.
	for pid := 3; pid < 3+others; pid++ {
		text += life(pid, pid)
	}
	text += stopping(2, 1) + "Mar 05 09:00:00 db systemd-journald[3]: Suppressed 120 messages from app.service\n"
	runs := analyzeText(t, text).Runs
	if len(runs) != 2+others || runs[0].Gaps != 1 || runs[1].Gaps != 0 {
		t.Errorf("%d runs; the first two have %d and %d gaps", len(runs), runs[0].Gaps, runs[1].Gaps)
	}
	reused := analyzeText(t, text+life(2, 9)+stopping(2, 0)).Runs
	if len(reused) != 3+others || *reused[2+others].EndS != 6 {
		t.Errorf("%d runs once the pid is used again", len(reused))
	}
}

func TestAnInputAmongOthersHoldsFewRunsBack(t *testing.T) {
	const jvms = 3000
	stdin := &jvmAtATime{lives: slices.Repeat([]string{life(7, 1)}, jvms)}
	taken, held := 0, 0
	analyzeListing(t, stdin, refine.Options{Jobs: 2, TakeRun: func(run *result.Run) {
		taken++
		if run.Number != taken {
			t.Fatalf("run %d came as number %d", run.Number, taken)
		}
		held = max(held, int(stdin.given.Load())-taken)
	}}, logs+"releases/jdk21.log", "-", logs+"releases/jdk27.log")
	if taken != jvms+2 || held > 150 { // It may get 64 runs ahead, and a few blocks are being decoded.
		t.Errorf("%d runs taken, with up to %d held back", taken, held)
	}
}

func TestLargeMembersOfATarDoNotWaitForEachOther(t *testing.T) {
	const members, jvms = 4, 400
	// Over 4 MB, so that it is read straight from the archive.
	padding := "[5.000s][7][1][info][gc,heap] " + strings.Repeat("x", 80) + "\n"
	text := strings.Repeat(life(7, 1)+strings.Repeat(padding, 100), jvms)
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	var err error
	for i := range members {
		err = errors.Join(err, w.WriteHeader(&tar.Header{Name: fmt.Sprintf("%c.log", 'a'+i), Size: int64(len(text))}))
		_, writeErr := io.WriteString(w, text)
		err = errors.Join(err, writeErr)
	}
	path := filepath.Join(t.TempDir(), "logs.tar")
	if err := errors.Join(err, w.Close(), os.WriteFile(path, archive.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	taken := 0
	analyzeListing(t, nil, refine.Options{Jobs: members, TakeRun: func(*result.Run) { taken++ }}, path)
	if taken != members*jvms {
		t.Errorf("%d runs", taken)
	}
}
