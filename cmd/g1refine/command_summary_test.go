package main

import (
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine"
)

// inOrder fails unless stdout has the texts in this order.
func (o outcome) inOrder(t *testing.T, texts ...string) outcome {
	t.Helper()
	rest := o.stdout
	for _, text := range texts {
		var isFound bool
		_, rest, isFound = strings.Cut(rest, text)
		if !isFound {
			t.Fatalf("no %q, in its turn, in\n%s", text, o.stdout)
		}
	}
	return o
}

// without fails if stdout has any of the texts.
func (o outcome) without(t *testing.T, texts ...string) outcome {
	t.Helper()
	for _, text := range texts {
		if strings.Contains(o.stdout, text) {
			t.Errorf("%q is in\n%s", text, o.stdout)
		}
	}
	return o
}

// The figures of worker 0 are those in expected.json.
func TestTheSummaryHasTheWorkersThenTheCostThenTheVerdict(t *testing.T) {
	detailed := []string{"Spans of work", "Backlog", "Controller", "Predictions", "write barrier"}
	g1refine(t, jdk21).want(t, exitDone).unwrapped().
		inOrder(t, "JDK 21.0.10, 2 CPUs", "Refinement workers", "0 40 368,362 45% 664 555",
			"Cost of card processing", "A card is", "Needs attention:", "g1refine diagnose").
		without(t, detailed...).without(t, "-Xlog")
	g1refine(t, "--details", jdk21).unwrapped().want(t, exitDone, detailed...).without(t, "can win more")
}

func TestTheSummaryOffersLoggingOnlyWhereItAddsSomething(t *testing.T) {
	for _, log := range []string{"awkward/selector-debug-jdk21.log", "awkward/selector-trace-jdk21.log"} {
		g1refine(t, testdata(log)).want(t, exitDone).
			inOrder(t, "Verdict unknown", "This log lacks", refine.LogOption).without(t, "not logged", "Note")
	}
	// No option makes JDK 27 name its workers.
	g1refine(t, "--details", testdata("releases/jdk27.log")).want(t, exitDone).without(t, "-Xlog")
}

func TestAHintCanBePasted(t *testing.T) {
	t.Chdir(t.TempDir())
	log := read(t, jdk21)
	write(t, "my gc.log", log)
	write(t, "b.log", read(t, testdata("releases/jdk25.log")))
	g1refine(t, "my gc.log").want(t, exitDone, "\n  g1refine diagnose 'my gc.log'\n")
	g1refine(t, "my gc.log", "b.log").
		inOrder(t, "diagnose --run 1 'my gc.log' b.log\n", "diagnose --run 2 'my gc.log' b.log\n")
	g1refine(t, "--run", "1", "my gc.log", "b.log").want(t, exitDone, "diagnose --run 1 'my gc.log' b.log\n")
	g1refine(t, "--run", "2", "my gc.log", "b.log").want(t, exitDone, "diagnose --run 2 'my gc.log' b.log\n")

	// The file's name alone would not give the same figures, and stdin cannot be read again.
	const unnamed = `run "g1refine diagnose" on the same input.`
	g1refine(t, "--from", "1s", "my gc.log").want(t, exitDone, unnamed)
	g1refineWith(t, strings.NewReader(log), "-").want(t, exitDone, unnamed, "stdin: JDK 21")
}

func TestManyRunsGetOneTable(t *testing.T) {
	jmh := testdata("harness/jmh-jdk21.txt.gz") // five cases of two forks each
	row := regexp.MustCompile(`\b\d+-\d+ +[\d,.]+ (ops/ms|ns/op) .* (healthy|attention|unknown)`)
	for _, command := range []string{"summary", "diagnose"} {
		o := g1refine(t, command, jmh).want(t, exitDone, "10 JVM runs", command+" --run ").without(t, "activations")
		if rows := row.FindAllString(o.stdout, -1); len(rows) != 5 {
			t.Errorf("%s has %d rows:\n%s", command, len(rows), o.stdout)
		}
	}
	g1refine(t, "--run", "5", jmh).want(t, exitDone, "Run 5: ", "JMH score", "activations").without(t, "JVM runs")
	g1refine(t, "--details", jmh).inOrder(t, "10 JVM runs", "\n\nRun 1: ", "\n\nRun 4: ", "\n\nRun 5: ", "\n\nRun 10: ")

	logs := filesIn(t, testdata("releases/jdk2[1-4].log"))
	g1refine(t, logs[:3]...).inOrder(t, "Run 1: ", "Run 3: ").without(t, "JVM runs")
	g1refine(t, logs...).inOrder(t, "4 JVM runs", "\njdk21.log  1 ", "\njdk24.log  4 ").without(t, "Run 1: ")
	g1refine(t, append([]string{"pauses"}, logs...)...).
		inOrder(t, "Run 1: ", "\n\nRun 2: ", "\n\nRun 3: ", "\n\nRun 4: ")
}

func TestTheShortPlanHasBlameAndAWholeTuneCommand(t *testing.T) {
	for _, format := range []string{"text", "markdown"} {
		o := g1refine(t, "diagnose", "--format", format, testdata("explain/spark-jdk21.log.gz")).
			want(t, exitDone, "g1refine blame --pid", "Trade-off:").without(t, "Price", "can win more")
		if !regexp.MustCompile(`g1refine tune -o \S+ --try=.* -- COMMAND`).MatchString(o.stdout) {
			t.Errorf("no tune command on one line in\n%s", o.stdout)
		}
	}
}

func TestAPeriodsTimesCanBeGivenToFromAndTo(t *testing.T) {
	period := regexp.MustCompile(`(?m)^(\S+) to (\S+) +attention`).
		FindStringSubmatch(g1refine(t, "diagnose", caffeine).stdout)
	if period == nil {
		t.Fatal("no period needs attention")
	}
	g1refine(t, "--from", period[1], "--to", period[2], caffeine).want(t, exitDone, "Refinement workers")
}

func TestAUsageErrorNamesTheCommandsOwnHelp(t *testing.T) {
	g1refine(t, "pauses", "--nothing").want(t, exitUsage, `see "g1refine pauses --help"`)
	g1refine(t, "--nothing").want(t, exitUsage, `see "g1refine --help"`)
}

func TestHelpSumsUpEveryCommand(t *testing.T) {
	help := g1refine(t, "--help").unwrapped().want(t, exitDone, "called a card")
	for command := range reflect.TypeFor[commandLine]().Fields() {
		name := strings.ToLower(command.Name)
		if _, isCommand := command.Tag.Lookup("cmd"); isCommand && commandSummaries[name] == "" {
			t.Errorf("%s has no summary", name)
		}
	}
	for name, summary := range commandSummaries {
		help.want(t, exitDone, name+" "+summary)
	}
}
