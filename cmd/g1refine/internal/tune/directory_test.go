package tune

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/atomicfile"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/dirguard"
	"github.com/g1refine/g1refine/refine/compare"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// writeFile writes a file, and makes its directory if necessary.
func writeFile(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

// experimentWith returns an experiment of "java App" for a minute, whose directory has some files, by their paths.
func experimentWith(t *testing.T, files map[string]string) *Experiment {
	t.Helper()
	e := &Experiment{Dir: t.TempDir(), Command: []string{"java", "App"}, For: time.Minute, Files: &atomicfile.Writer{}}
	for path, text := range files {
		writeFile(t, filepath.Join(e.Dir, path), text)
	}
	return e
}

// ownWorkload is the tune.json of [experimentWith].
const ownWorkload = `{"command":["java","App"],"for":"1m0s"}` + "\n"

// claimBriefly claims an experiment's directory, and releases it again.
func claimBriefly(e *Experiment) error {
	release, err := e.Claim()
	if err == nil {
		release()
	}
	return err
}

func TestAClaimKeepsOtherCommandsOutUntilItIsReleased(t *testing.T) {
	e := experimentWith(t, nil)
	release, err := e.Claim()
	must(t, err)
	if err := claimBriefly(e); !errors.Is(err, dirguard.ErrLocked) {
		t.Errorf("the second claim gave %v", err)
	}
	release()
	must(t, claimBriefly(e))
}

func TestADirectoryIsRefusedIfTuneWouldReplaceAStrangersFile(t *testing.T) {
	const ownPage = `<head><meta name="generator" content="g1refine"></head>`
	for name, c := range map[string]struct {
		files   map[string]string
		refused string
	}{
		"other names": {map[string]string{"notes.txt": "", "basement": "", "retry-1": "", "trying": ""}, ""},
		"names that tune uses only within a trial": {
			map[string]string{"gc.log": "", "output.txt": "", "run.json": ""}, "",
		},
		"another generator's page": {
			map[string]string{"tune.json": ownWorkload, "index.html": `<meta name="generator" content="Hugo">`},
			"index.html",
		},
		"all ours": {map[string]string{
			"tune.json": ownWorkload, "result.json": `{"advice":""}`, "index.html": ownPage,
			"base/x": "", "try-a/x": "",
		}, ""},
		"another result":       {map[string]string{"tune.json": ownWorkload, "result.json": `"advice"`}, "result.json"},
		"another page":         {map[string]string{"tune.json": ownWorkload, "index.html": "g1refine"}, "index.html"},
		"a directory as page":  {map[string]string{"tune.json": ownWorkload, "index.html/x": ""}, "index.html"},
		"a base without mark":  {map[string]string{"base/x": ""}, "base"},
		"a trial without mark": {map[string]string{"try-a/x": ""}, "try-a"},
		"an unknown member":    {map[string]string{"tune.json": `{"command":["a"],"for":"0s","key":1}`}, "tune.json"},
		"no duration":          {map[string]string{"tune.json": `{"command":["a"],"for":"piano"}`}, "tune.json"},
		"no command":           {map[string]string{"tune.json": `{"for":"0s"}`}, "tune.json"},
	} {
		e := experimentWith(t, c.files)
		want := "<nil>"
		if c.refused != "" {
			want = filepath.Join(e.Dir, c.refused) + " already exists, and tune did not write it"
		}
		if got := fmt.Sprint(claimBriefly(e)); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestTheWorkloadMayChangeOnlyUntilATrialHasFinished(t *testing.T) {
	const (
		otherCommand = `{"command":["./test.sh"],"for":"1m0s"}`
		otherLength  = `{"command":["java","App"],"for":"0s"}`
	)
	for _, c := range []struct{ stored, trialFile, refusal string }{
		{ownWorkload, "base/1/run.json", ""},
		{otherCommand, "base/1/output.txt", ""},
		{otherCommand, "base/1/run.json", `"./test.sh" with --for 1m0s`},
		{otherLength, "try-a/2/run.json", `"java App" with --for 0s`},
	} {
		e := experimentWith(t, map[string]string{"tune.json": c.stored, c.trialFile: "{}"})
		wantErr, wantWorkload := "<nil>", ownWorkload
		if c.refusal != "" {
			wantErr = e.Dir + " holds runs of " + c.refusal + "; choose another directory"
			wantWorkload = c.stored
		}
		// The second claim shows that a refusal does not leave the directory locked.
		for range 2 {
			if got := fmt.Sprint(claimBriefly(e)); got != wantErr {
				t.Errorf("%+v: %s", c, got)
			}
		}
		if got := readFile(t, filepath.Join(e.Dir, "tune.json")); got != wantWorkload {
			t.Errorf("%+v: the workload is now %s", c, got)
		}
	}
}

func TestAWorkloadThatCannotBeReadIsNotTakenForAnother(t *testing.T) {
	e := experimentWith(t, map[string]string{"tune.json": "{", "base/1/run.json": "{}"})
	if got := failureText(e.recordWorkload(), e.Dir); got != "no failure: DIR/tune.json: unexpected EOF" {
		t.Error(got)
	}
}

// Trials are found by the names of their directories, so these must stay as every release has made them.
// The hash is the start of what sha256sum prints for the label.
func TestDirectoryNamesNeverChange(t *testing.T) {
	long := given("-XX:+UnlockDiagnosticVMOptions -XX:-G1UseConcRefinement -XX:NewSize=205m")
	for want, c := range map[string]Candidate{
		"base":                              {},
		"try-Xmn200m-36d52b":                given("-Xmn200m"),
		"try-MaxTenuringThreshold-0-d54fa6": given("-XX:MaxTenuringThreshold=0"),
		"try-Dmy-size-1-5-346024":           given("-Dmy_size=1.5"),
		"try-A-f55c78":                      given("-XX:+A"),
		"try-A-a7b355":                      given("-XX:-A"),
		"try-the-JDK-in-opt-jdk-27-33e858":  {jdk: &jdk{givenPath: "/opt/jdk-27/"}},

		// Only the last 48 characters are kept.
		"try-nosticVMOptions-G1UseConcRefinement-NewSize-205m-03b3e2": long,
	} {
		if got := (&Experiment{Dir: "out"}).trialDir(c, 12); got != filepath.Join("out", want, "12") {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestANewRoundFollowsTheLastThatAnySideBegan(t *testing.T) {
	for paths, want := range map[string]int{
		"":                                 1,
		"base/1/run.json":                  2,
		"base/9/run.json base/10/gc.log":   11,
		"base/2/run.json try-a/3/gc.log":   4,
		"base/2/run.json backup/7/gc.log":  3,
		"base/2/run.json base/old/gc.log":  3,
		"base/-4/run.json":                 1,
		"base/99999999999999999999/gc.log": 1,
	} {
		e := experimentWith(t, nil)
		for path := range strings.FieldsSeq(paths) {
			writeFile(t, filepath.Join(e.Dir, path), "")
		}
		if got := e.newRound(); got != want {
			t.Errorf("after %q: got %d, want %d", paths, got, want)
		}
	}
}

func TestAStoredRoundIsOneThatBothSidesFinished(t *testing.T) {
	files := map[string]string{"base/3/gc.log": "", "try-Xmn200m-36d52b/4/gc.log": ""}
	for _, round := range []string{"0", "1", "2", "4", "10"} {
		files["base/"+round+"/run.json"] = `{"programs":[]}`
	}
	for _, round := range []string{"0", "2", "3", "10", "11"} {
		files["try-Xmn200m-36d52b/"+round+"/run.json"] = `{"programs":[]}`
	}
	if got := experimentWith(t, files).storedRounds(given("-Xmn200m")); !slices.Equal(got, []int{2, 10}) {
		t.Error(got)
	}
}

// The base's trials of the rounds 1, 2, 3 and 10 ended at 100, 200, 300 and 1,000 s. The candidate's take 10 s.
func TestATrialOfTheFirstReleaseIsLeftOutIfItRanAfterTheBasesNext(t *testing.T) {
	const current, ofFirstRelease = `{"seconds":10,"programs":[]}`, `{"seconds":10}`
	rounds := []int{1, 2, 3, 10}
	for name, c := range map[string]struct {
		receipt string
		endS    []int64
		want    []int
	}{
		"the current release":       {current, []int64{5000, 5010, 5020, 5030}, rounds},
		"begun before round 2 ends": {ofFirstRelease, []int64{209, 219, 310, 1010}, rounds},
		"begun as round 2 ends":     {ofFirstRelease, []int64{210, 220, 310, 1010}, []int{10}},
		"continued later":           {ofFirstRelease, []int64{110, 5000, 5010, 5020}, []int{1, 10}},
	} {
		e := experimentWith(t, nil)
		store := func(side Candidate, round int, endS int64) {
			file := filepath.Join(e.trialDir(side, round), "run.json")
			writeFile(t, file, c.receipt)
			must(t, os.Chtimes(file, time.Time{}, time.Unix(1e9+endS, 0)))
		}
		for i, round := range rounds {
			store(Candidate{}, round, 100*int64(round))
			store(given("-Da"), round, c.endS[i])
		}
		if got := e.storedRounds(given("-Da")); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

// unpackRelease writes the files of the directory that a release made into dir, with the times that they had.
func unpackRelease(t *testing.T, release, dir string) {
	t.Helper()
	packed := readFile(t, "../../../../testdata/results/"+release+"/tune.tar.gz")
	unzipped, err := gzip.NewReader(strings.NewReader(packed))
	must(t, err)
	archive := tar.NewReader(unzipped)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return
		}
		must(t, err)
		text, err := io.ReadAll(archive)
		must(t, err)
		path := filepath.Join(dir, strings.TrimPrefix(header.Name, "out/"))
		writeFile(t, path, string(text))
		must(t, os.Chtimes(path, time.Time{}, header.ModTime))
	}
}

// Each release ran the base and a candidate in four rounds. The medians are of the scores in their output.txt files.
// The first release was then run again with -Dlater=1, whose trials share no round with the base's.
func TestTheDirectoryOfEachReleaseStillOpens(t *testing.T) {
	for release, c := range map[string]struct {
		flag                        string
		baseMedian, candidateMedian float64
	}{
		"6a66702": {"-Xmn200m", (703 + 722) / 2.0, (173 + 178) / 2.0},
		"0ade7ae": {"-XX:MaxTenuringThreshold=0", (603 + 633) / 2.0, (610 + 622) / 2.0},
	} {
		e := &Experiment{
			Command: []string{"sh", "run.sh"}, Candidates: []Candidate{given(c.flag)}, Rounds: 4,
			Score: regexp.MustCompile(`allocated (\d+)`),
		}
		told := listenTo(t, e)
		unpackRelease(t, release, e.Dir)
		must(t, claimBriefly(e))
		o, err := e.Run(t.Context())
		must(t, err)
		if told.progress != nil || e.storedTrials != 8 {
			t.Errorf("%s: it read %d trials, and ran %q", release, e.storedTrials, told.progress)
		}
		rows := filter(o.Comparison.Metrics, func(row compare.ComparedRow) bool { return row.ID == "score" })
		if scores := rows[0].Values; scores[0].Median != c.baseMedian || scores[1].Median != c.candidateMedian {
			t.Errorf("%s: the scores are %+v and %+v", release, scores[0], scores[1])
		}
		if rounds := e.storedRounds(given("-Dlater=1")); len(rounds) > 0 {
			t.Errorf("%s: the trials that were added later count for the rounds %v", release, rounds)
		}
	}
}
