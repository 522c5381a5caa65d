package diagnose

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/g1refine/g1refine/refine/internal/diagnose/causes"
)

var update = flag.Bool("update", false, "rewrite the table of findings in docs/findings.md")

const findingsPage, pausesPage = "../../../docs/findings.md", "../../../docs/pauses.md"

func readPage(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestDocsTableOfFindingsIsMadeFromTheRules(t *testing.T) {
	const heading = "| Finding | When it holds |\n|:--|:--|\n"
	page := readPage(t, findingsPage)
	before, rest, found := strings.Cut(page, heading)
	if !found {
		t.Fatalf("%s has no table of findings", findingsPage)
	}
	_, after, _ := strings.Cut(rest, "\n\n")
	want := before + heading
	for _, r := range rules {
		want += fmt.Sprintf("| `%s` | %s |\n", r.id, r.words.threshold)
	}
	want += "\n" + after
	if *update {
		if err := os.WriteFile(findingsPage, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(want, page); diff != "" {
		t.Errorf("%s is out of date; run make golden:\n%s", findingsPage, diff)
	}
}

// Sentences are looked up by value, so a new cause or option without its words would fail only on some log.
func TestEverythingHasItsWordsAndIsInTheManual(t *testing.T) {
	manual := readPage(t, findingsPage) + readPage(t, pausesPage)
	check := func(id string, hasWords bool) {
		t.Helper()
		if isInManual := strings.Contains(manual, "`"+id+"`"); !hasWords || !isInManual {
			t.Errorf("%s has words: %v; is in the manual: %v", id, hasWords, isInManual)
		}
	}
	for _, c := range causes.All {
		check(c.ID, causeWords[c].evidence != nil)
	}
	for _, w := range kindsOfWork {
		check(w.id, workNames[w.id] != "")
	}
	for _, r := range rules {
		check(r.id, r.words.describe != nil && (r.causes == nil) == (r.words.cause == nil))
	}
	for _, list := range adviceFor {
		for _, adv := range list {
			check(adv.option.ID, optionWords[adv.option] != nil)
		}
	}
}
