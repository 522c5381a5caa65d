package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestCheckTakesAGlobAsTheShellWould(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "g/good.log", read(t, testdata("apps/lucene-jdk25.log.gz")))
	write(t, "g/empty.log", "[0.001s][info][gc] Using G1\n")
	for _, inputs := range []string{
		"g/empty.log g/good.log", "g/*.log", "./g/*.log", "**/*.log", "g/{empty,good}.log",
	} {
		g1refine(
			t,
			strings.Fields(
				"check "+inputs,
			)...).want(t, exitCheckFailed, "empty.log): input: it has no refinement lines")
	}
	for _, inputs := range []string{"g", "[g]", "g/good*"} { // a file that is merely found need have no run
		g1refine(t, "check", inputs).want(t, exitDone)
	}
}

func TestJUnitNamesDoNotDependOnTheOutcome(t *testing.T) {
	t.Chdir(t.TempDir())
	healthy, troubled := read(
		t,
		testdata("causes/steady-jdk17.log.gz"),
	), read(
		t,
		testdata("scenarios/jdk17-one-worker.log"),
	)
	write(t, "gc.log", healthy)
	g1refine(t, "--format", "json", "-o", "base.json", "gc.log").want(t, exitDone)
	cases := func(log string, status int) []string {
		write(t, "gc.log", log)
		g1refine(
			t,
			"check",
			"--junit",
			"j.xml",
			"--fail-on",
			"warning",
			"--max-mutator-share",
			"0.1",
			"--baseline",
			"base.json",
			"gc.log",
		).want(t, status)
		return regexp.MustCompile(`<testcase [^>]*>|tests="\d+"`).FindAllString(read(t, "j.xml"), -1)
	}
	if passing, failing := cases(
		healthy,
		exitDone,
	), cases(
		troubled,
		exitCheckFailed,
	); !slices.Equal(passing, failing) ||
		len(passing) < 5 {
		t.Errorf("passing: %q\nfailing: %q", passing, failing)
	}
	for _, finding := range []string{"mutator-refinement", "workers-saturated"} {
		if !regexp.MustCompile(`gc\.log:\d+: ` + finding).MatchString(read(t, "j.xml")) {
			t.Errorf("no place of %s in %s", finding, read(t, "j.xml"))
		}
	}
}

func TestCheckLimitsTheCostOfCards(t *testing.T) {
	// Cards stop the first for 8.1% of the time.
	// The second has no phase rows: pending cards take 3% of its time, and pauses 7.1%.
	const whole, bounded = "apps/jgrapht-jdk21.log.gz", "apps/caffeine-jdk21.log.gz"
	for _, c := range []struct {
		log, limit string
		status     int
		says       string
	}{
		{whole, "--max-stopped-share=0.085", exitDone, ""},
		{whole, "--max-stopped-share=0.075", exitCheckFailed, "is 0.08"},
		{bounded, "--max-stopped-share=0.075", exitDone, ""},
		{bounded, "--max-stopped-share=0.05", exitCheckFailed, "cannot answer this without gc+phases=debug"},
		{bounded, "--max-stopped-share=0.02", exitCheckFailed, "at least 0.0"},
		{"releases/jdk21.log", "--max-application-share=0.11", exitDone, ""}, // 352 ms of 3.33 s
		{"releases/jdk21.log", "--max-application-share=0.1", exitCheckFailed, "is 0.10"},
		{whole, "--max-stopped-share=5", exitUsage, "from 0 to 1"},
	} {
		g1refine(t, "check", c.limit, testdata(c.log)).want(t, c.status, c.says)
	}
}
