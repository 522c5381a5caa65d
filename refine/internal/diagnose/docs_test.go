package diagnose

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the table in docs/reference.md")

func TestDocsTableIsMadeOfTheRules(t *testing.T) {
	const path, heading = "../../../docs/reference.md", "| Finding | Holds where |\n|:--|:--|\n"
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	before, rest, found := strings.Cut(string(data), heading)
	if !found {
		t.Fatalf("%s has no table of rules", path)
	}
	_, after, _ := strings.Cut(rest, "\n\n")
	page := before + heading
	for _, rule := range rules {
		page += fmt.Sprintf("| `%s` | %s |\n", rule.id, rule.words.threshold)
	}
	page += "\n" + after
	if *update {
		err = os.WriteFile(path, []byte(page), 0o644)
	} else if diff := cmp.Diff(page, string(data)); diff != "" {
		t.Errorf("%s is out of date; run make golden:\n%s", path, diff)
	}
	if err != nil {
		t.Fatal(err)
	}
}
