package main

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// Golden files pin the form of each output. Package refine's tests vouch for the figures in them.
func TestGolden(t *testing.T) {
	t.Chdir(testdata(""))
	for name, line := range map[string]string{
		"summary.txt":         "releases/jdk09.log releases/jdk21.log awkward/selector-debug-jdk21.log",
		"summary-details.txt": "--details releases/jdk17.log releases/jdk27.log",
		"summary-many.txt":    "harness/jmh-jdk21.txt.gz",
		"summary-tests.txt":   "summary --run 1 tests/jmh/two-forks.txt",
		"summary.json":        "summary --format json scenarios/jdk17-one-worker.log",
		"summary.csv":         "summary --format csv releases/jdk11.log releases/jdk21.log releases/jdk26.log",
		"summary.md":          "summary --format markdown releases/jdk21.log",
		"diagnose.txt": "diagnose scenarios/jdk21-small-young.log scenarios/jdk21-h2-small-young.log " +
			"scenarios/jdk27-disabled.log",
		"diagnose.md":       "diagnose --format markdown scenarios/jdk17-one-worker.log",
		"pauses.txt":        "pauses releases/jdk09.log releases/jdk27.log apps/caffeine-jdk21.phases.log.gz",
		"pauses.md":         "pauses --format markdown --gc 21 apps/caffeine-jdk21.phases.log.gz",
		"pauses.json":       "pauses --format json --top 1 releases/jdk21.log",
		"events.ndjson":     "events --from 1.237 --to 1.265 releases/jdk21.log",
		"events.csv":        "events --format csv --to 0.14 one-run/decorators/all.log",
		"events.trace.json": "events --format trace --from 1.237 --to 1.265 releases/jdk21.log",
		"compare.txt":       "compare 17=releases/jdk17.log 21=releases/jdk21.log",
		"compare.md": "compare --format markdown old=releases/jdk2[0-3].log new=releases/jdk2[4-5].log " +
			"new=scenarios/jdk21-p*",
		"compare.json": "compare --format json scenarios/jdk21-default.log scenarios/jdk21-pause-percent-60.log",
		"check.txt": "check --fail-on warning --min-rate 700 --max-mutator-share 0.1 " +
			"scenarios/jdk21-default.log releases/jdk11.log",
		"check.junit.xml": "check --min-rate 300 --junit - releases/jdk21.log releases/jdk09.log",
	} {
		got, path := g1refine(t, strings.Fields(line)...).stdout, "golden/"+name
		if *update {
			write(t, path, got)
		}
		if diff := cmp.Diff(read(t, path), got); diff != "" || got == "" {
			t.Errorf("%s differs; if that is meant, run make golden:\n%s", path, diff)
		}
	}
}

var everyLog = []string{
	testdata("releases"), testdata("scenarios"), testdata("awkward"), testdata("one-run"), testdata("tests"),
}

// onEveryLog runs a command line on [everyLog].
func onEveryLog(t *testing.T, line string) outcome {
	t.Helper()
	return g1refine(t, append(strings.Fields(line), everyLog...)...)
}

func TestTextFitsAHundredColumnsWithoutColour(t *testing.T) {
	const hugeFigures = "[1.000s] Activated worker 100, current: 1\n" +
		"[90000.000s] Deactivated worker 100, cards: 1, refined 987654321987, rate 12345.00c/ms\n"
	text := g1refineWith(t, strings.NewReader(hugeFigures), "--details").want(t, 0).stdout
	text += g1refine(t, "compare", testdata("releases"), testdata("scenarios")).want(t, 0).stdout
	commands := []string{"summary", "summary --details", "diagnose", "diagnose --details", "pauses --details"}
	for _, line := range commands {
		text += onEveryLog(t, line).want(t, 0).stdout
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		// An option or a command stays in one piece, so that it can be copied.
		words := strings.TrimSpace(line)
		isToCopy := strings.HasPrefix(words, "-X") || strings.HasPrefix(words, "g1refine ")
		isTooWide := utf8.RuneCountInString(line) > 100 && !isToCopy
		isGarbled := strings.Contains(line, "NaN") || strings.Contains(line, "%!")
		if isTooWide || isGarbled || strings.Contains(line, "\x1b") {
			t.Errorf("%q", line)
		}
	}
}

// A published schema allows for later members; today's output must have none that it lacks.
var (
	asPublished      = strings.NewReplacer()
	onlyKnownMembers = strings.NewReplacer(`"required":`, `"additionalProperties": false, "required":`)
)

func validate(t *testing.T, schemaName, document string, rules *strings.Replacer) {
	t.Helper()
	compiler := jsonschema.NewCompiler()
	for _, path := range filesIn(t, root+"/docs/*.schema.json") {
		parsed, err := jsonschema.UnmarshalJSON(strings.NewReader(rules.Replace(read(t, path))))
		must(t, err)
		must(t, compiler.AddResource(filepath.Base(path), parsed))
	}
	schema, err := compiler.Compile(schemaName)
	must(t, err)
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(document))
	must(t, err)
	must(t, schema.Validate(value))
}

func TestJSONKeepsToItsSchema(t *testing.T) {
	validate(t, "result.schema.json", read(t, testdata("results/schema1.json")), asPublished)
	summary := onEveryLog(t, "summary --format json missing.log").want(t, exitInputOutput).stdout
	validate(t, "result.schema.json", summary, onlyKnownMembers)
	if onEveryLog(t, "diagnose --format json --jobs 1 missing.log").stdout != summary {
		t.Error("diagnose, on one core, gives other bytes than summary")
	}
}

func TestEveryEventIsJSON(t *testing.T) {
	lines := 0
	events := g1refine(t, "events", testdata("awkward"), testdata("releases/jdk26.log")).want(t, 0).stdout
	for line := range strings.Lines(events) {
		lines++
		if !json.Valid([]byte(line)) {
			t.Fatal(line)
		}
	}
	var trace struct {
		TraceEvents []struct {
			Ph  string
			Tid int
		}
	}
	must(t, json.Unmarshal([]byte(g1refine(t, "events", "--format", "trace", jdk21).stdout), &trace))
	spans := 0
	for _, e := range trace.TraceEvents {
		if e.Ph == "X" && e.Tid >= 100 {
			spans++
		}
	}
	if lines < 5000 || spans != 101 { // the spans of expected.json
		t.Errorf("%d lines, %d spans", lines, spans)
	}
}
