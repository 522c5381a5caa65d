package main

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/atomicfile"
	"github.com/g1refine/g1refine/refine/rank"
	"github.com/g1refine/g1refine/refine/result"
)

const tinyLog = "[1.000s] Activated worker 0, current: 9\n" +
	"[1.100s] Deactivated worker 0, cards: 1, refined 100, rate 1.00c/ms\n"

func TestBatch(t *testing.T) {
	t.Chdir(t.TempDir())
	var archive bytes.Buffer
	zipper := zip.NewWriter(&archive)
	member, err := zipper.Create("../../../escaped.log")
	must(t, err)
	_, err = io.WriteString(member, tinyLog)
	must(t, errors.Join(err, zipper.Close()))
	for name, text := range map[string]string{
		"a/gc.log":           tinyLog,
		"b/gc.log":           read(t, testdata("scenarios/jdk17-one-worker.log")),
		"b/notes.txt":        "words\n",
		"bad.gz":             "\x1f\x8b\x08 cut",
		"more.zip":           archive.String(),
		"out/mine.txt":       tinyLog,
		"out/runs/mine.html": "mine",
	} {
		write(t, name, text)
	}
	g1refine(t, "batch", "-o", "out", ".").
		want(t, exitInputOutput, "3 runs in 5 files", "bad.gz", "b/gc.log", "critical")
	first, index := read(t, "out/summary.json"), read(t, "out/index.html")
	if pages := filesIn(t, "out/runs/*.g1refine.*"); len(pages) != 6 || len(filesIn(t, "../*escaped*")) > 0 {
		t.Error(pages)
	}
	if !strings.Contains(index, "this is not a GC log") ||
		strings.Index(index, ">b/gc.log<") > strings.Index(index, ">a/gc.log<") {
		t.Error("the index lacks the file without a run, or the worst run is not first")
	}
	rows, err := csv.NewReader(strings.NewReader(read(t, "out/summary.csv"))).ReadAll()
	if err != nil || len(rows) != 4 || strings.Count(read(t, "out/workers.csv"), "\n") != 4 {
		t.Error(rows, err)
	}

	g1refine(t, "batch", "-o", "out", "--no-pages", "--jobs", "1", ".").want(t, exitInputOutput)
	if read(t, "out/summary.json") != first || len(filesIn(t, "out/runs/*")) != 1 ||
		read(t, "out/runs/mine.html") != "mine" {
		t.Error("a second batch gave another result, kept stale pages, or touched a file that is not ours")
	}
	g1refine(t, "batch", "-o", "out", "--no-pages", "--include", "*.log", "--exclude", "b", ".").
		want(t, 0, "2 runs in 2 files")
}

func TestBatchRefusesToReplaceAStrangersFile(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "site/index.html", "mine")
	g1refine(t, "batch", "-o", "site", jdk21).want(t, exitInputOutput, "batch did not write it")
	if read(t, "site/index.html") != "mine" || len(filesIn(t, "site/*")) != 1 {
		t.Error("the directory changed")
	}
}

func TestBatchRemovesWhatAKilledOneLeft(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"gc.log", "out/.g1refine-ABCDEFGH23.tmp", "out/runs/.g1refine-ZZZZZZZZZZ.tmp"} {
		write(t, name, tinyLog)
	}
	write(t, "out/runs/.g1refine-mine.tmp", "mine")
	g1refine(t, "batch", "-o", "out", ".").want(t, 0, "1 run in 1 file")
	left := append(filesIn(t, "out/.*.tmp"), filesIn(t, "out/runs/.*.tmp")...)
	if len(left) != 1 || read(t, left[0]) != "mine" {
		t.Error("left behind:", left)
	}
}

func wellFormed(t *testing.T, text string) {
	t.Helper()
	for decoder := xml.NewDecoder(strings.NewReader(text)); ; {
		if _, err := decoder.Token(); errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			t.Fatal(err)
		}
	}
}

func TestTextFromOutsideStaysText(t *testing.T) {
	t.Chdir(t.TempDir())
	const name = "=1+1<img src=x>\x1b[31m\"|&\xff日本.log"
	log := "[0.001s][info][gc,init] Version: @SUM(A1)<script>x</script>\x07 (release)\n" +
		"[0.5s][debug][gc,refine] <b>\x1b]0;x\n" +
		read(t, testdata("awkward/selector-trace-jdk21.log"))
	if os.WriteFile(name, []byte(log), 0o600) != nil {
		t.Skip("this file system refuses such a name")
	}
	outputs := map[string]string{}
	for _, line := range []string{
		"summary",
		"diagnose --format markdown",
		"summary --format csv",
		"events --format csv",
		"check --junit junit.xml",
		"plot -o p.svg",
		"plot -o p.png",
		"plot -o p.pdf",
		"report -o r.html",
		"batch -o out",
		"compare " + jdk21,
	} {
		o := g1refine(t, append(strings.Fields(line), name)...)
		outputs[line] = o.stdout + o.stderr
		if o.status > exitCheckFailed {
			t.Errorf("%s: %+v", line, o)
		}
	}
	written := []string{"junit.xml", "p.svg", "r.html", "out/index.html", "out/summary.csv", "out/workers.csv"}
	for _, path := range append(written, filesIn(t, "out/runs/*.html")...) {
		outputs[path] = read(t, path)
	}
	for what, text := range outputs {
		isMarkup := strings.HasSuffix(what, "ml") && !strings.Contains(what, " ") || what == "p.svg"
		if strings.ContainsAny(text, "\x1b\x07") ||
			isMarkup && (strings.Contains(text, "<img") || strings.Contains(text, "<script>x")) {
			t.Errorf("%s has live text", what)
		}
		if strings.Contains(what, "csv") &&
			(strings.Contains(text, `"=1`) || strings.Contains(text, ",@SUM") || !strings.Contains(text, "'=1+1")) {
			t.Errorf("%s has a formula", what)
		}
	}
	if markdown := g1refine(t, "--format", "markdown", name).stdout; strings.Contains(markdown, "<") {
		t.Error(markdown)
	}
	wellFormed(t, outputs["junit.xml"])
	wellFormed(t, outputs["p.svg"])
}

func BenchmarkBatchWithPages(b *testing.B) {
	args := []string{"batch", "-q", "-o", b.TempDir(), testdata("scenarios"), testdata("releases")}
	for b.Loop() {
		if status := run(b.Context(), args, environment{stdout: io.Discard, stderr: io.Discard}); status != 0 {
			b.Fatal("the status is", status)
		}
	}
}

func TestABatchPageSuggestsACommandThatReadsItsOwnRun(t *testing.T) {
	t.Chdir(t.TempDir())
	var archive bytes.Buffer
	zipper := zip.NewWriter(&archive)
	for _, name := range []string{"gc[1].log", "gc1.log"} {
		member, err := zipper.Create(name)
		must(t, err)
		_, err = io.WriteString(member, tinyLog)
		must(t, err)
	}
	must(t, zipper.Close())
	write(t, "logs.zip", archive.String())
	arguments := append([]string{"--format", "json"}, argumentsFor([]string{"logs.zip!/gc[1].log"})...)
	runs := load(t, g1refine(t, arguments...).want(t, exitDone).stdout).Runs
	if len(runs) != 1 || runs[0].Sources[0] != "logs.zip!/gc[1].log" {
		t.Errorf("%q gives %d runs", arguments, len(runs))
	}
}

func TestTwoBatchesCannotShareADirectory(t *testing.T) {
	t.Chdir(t.TempDir())
	first, err := claimBatchDir(new(atomicfile.Writer), "out")
	must(t, err)
	g1refine(t, "batch", "--no-pages", "-o", "out", jdk21).want(t, exitInputOutput, "another g1refine command")
	first.guard.Release()
	g1refine(t, "batch", "--no-pages", "-o", "out", jdk21).want(t, exitDone)
}

func TestBatchPrintsOnlyTheWorstOfManyTests(t *testing.T) {
	t.Chdir(t.TempDir())
	for i := range 22 {
		write(t, fmt.Sprintf("logs/calm%d.log", i), tinyLog)
	}
	write(t, "logs/worst.log", read(t, testdata("scenarios/jdk17-one-worker.log")))
	o := g1refine(t, "batch", "--no-pages", "-o", "out", "logs").want(t, exitDone, "worst.log", "3 more rows")
	if rows := strings.Count(o.stdout, "calm"); rows != 20-1 {
		t.Errorf("%d calm logs in\n%s", rows, o.stdout)
	}
}

func TestRunsWithTheSameFindingsKeepTheirOwnTitles(t *testing.T) {
	briefs := newBatch(nil, nil, 1).briefs
	severities := []result.Severity{result.SeverityWarning, result.SeverityWarning, result.SeverityCritical}
	for i, severity := range severities {
		finding := result.Finding{ID: "costly-cards", Severity: severity, Title: fmt.Sprint(i)}
		briefs.add(&result.Run{Findings: []result.Finding{finding}})
	}
	briefs.restoreTitles(rank.Runs(briefs.runs))
	for i, run := range briefs.runs {
		if got := run.Findings[0]; got.Title != fmt.Sprint(i) || got.Severity != severities[i] {
			t.Errorf("run %d has %+v", i, got)
		}
	}
}
