package report_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report"
)

func writtenStores(t *testing.T, res *result.Blame, style report.Style) string {
	t.Helper()
	var out strings.Builder
	if err := report.Stores(&out, res, style); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// tomcatStores is like what a Tomcat server gives, with one row of every other kind.
func tomcatStores() *result.Blame {
	const session = "org.apache.catalina.session.StandardSession"
	owner := func(share float64, value string, path ...string) result.Owner {
		return result.Owner{
			Class:      session,
			Field:      "attributes",
			Share:      share,
			YoungShare: 1,
			Path:       append([]string{session + ".attributes"}, path...),
			Values: []result.StoredValue{
				{Class: value, Share: 0.8},
				{Class: "int[]", Share: 0.16},
				{Class: "a.Rare", Share: 0.04},
			},
		}
	}
	const node = "java.util.concurrent.ConcurrentHashMap$Node"
	return &result.Blame{
		StoreSampling: result.StoreSampling{
			Cards: 1200, Seconds: 10, UnexplainedShare: new(0.03),
			OwnerSearch: &result.OwnerSearch{Seconds: 10, SearchedShare: 0.8, HeapShare: 0.4},
		},
		Stores: []result.Store{
			{
				Class: node, Field: new("val"), Share: 0.5, Margin: 0.02, IsInContainer: true,
				Owners: []result.Owner{owner(1, "java.util.Date", node+".val")},
			},
			{
				Class:         "java.lang.Object[]",
				Share:         0.4,
				Margin:        0.04,
				IsInContainer: true,
				Values: []result.StoredValue{
					{Class: "a.b.AnExceedinglyAndNeedlesslyLongNameForAClass", Share: 1},
				},
				Owners: []result.Owner{
					owner(0.75, "java.lang.String", "java.util.ArrayDeque.elements", "java.lang.Object[]"),
				},
			},
			{Class: "a.Pool", Field: new("holder"), IsStatic: true, Share: 0.06, Margin: 0.01, IsInferred: true},
			{Class: "a.Noise", Field: new("one"), Share: 0.006, Margin: 0.01},
			{Class: "a.Noise", Field: new("two"), Share: 0.004, Margin: 0.01},
		},
	}
}

func TestTheTableOfStoresLeadsWithTheOwner(t *testing.T) {
	out := writtenStores(t, tomcatStores(), report.Style{Format: report.Text, Details: true})
	for line := range strings.Lines(out) {
		if utf8.RuneCountInString(line) > 100+len("\n") {
			t.Errorf("too wide: %s", line)
		}
	}
	const owner = "org.apache.catalina.session.StandardSession.attributes"
	words := strings.Join(strings.Fields(out), " ")
	for _, want := range []string{
		owner + " 50% 2% ConcurrentHashMap$Node.val Date, int[] (young) " +
			owner + " 30% 3% ArrayDeque.elements[] String, int[] (young) " +
			"java.lang.Object[] 10% 1% (no owner found) ...",
		"LongNameForAClass static a.Pool.holder 6% 1% (the field itself) not seen (inferred) " +
			"2 other fields 1% Share is",
		"Inferred means", "No field explains 3% of the cards.",
		"after 10 s. It had read 40% of the old generation, and was done with 80% of the cards",
		"StandardSession.attributes > java.util.ArrayDeque.elements > java.lang.Object[] Stored 80% java.lang.String",
	} {
		if !strings.Contains(words, want) {
			t.Errorf("no %q in\n%s", want, out)
		}
	}
	if short := writtenStores(t, tomcatStores(), report.Style{Format: report.Text}); strings.Contains(short, "Path") {
		t.Errorf("paths are shown without details:\n%s", short)
	}
}

func TestWithoutContainersTheTableOfStoresSaysNothingOfOwners(t *testing.T) {
	res := &result.Blame{Stores: []result.Store{{Class: "a.Node", Field: new("next"), Share: 1}}}
	out := writtenStores(t, res, report.Style{Format: report.Text})
	if !strings.Contains(out, "a.Node.next") || strings.Contains(out, "inside") || strings.Contains(out, "owner") {
		t.Error(out)
	}
}

func TestStoresAsCSV(t *testing.T) {
	out := writtenStores(t, tomcatStores(), report.Style{Format: report.CSV})
	for _, want := range []string{
		"class,field,static,share,margin,young_share,values,inferred,owners\n",
		"java.lang.Object[],,false,0.4,0.04,0,a.b.AnExceedinglyAndNeedlesslyLongNameForAClass 1,false," +
			"org.apache.catalina.session.StandardSession.attributes 0.75\n",
		"a.Pool,holder,true,0.06,0.01,0,,true,\n",
	} {
		if !strings.Contains(out, want) {
			t.Errorf("no %q in\n%s", want, out)
		}
	}
}

func TestNamesOfFieldsStayText(t *testing.T) {
	const class, field = "=a.B\x1b[2J", "<b>|"
	res := &result.Blame{Stores: []result.Store{{
		Class: class, Field: new(field), Share: 0.6, Values: []result.StoredValue{{Class: class, Share: 1}},
		Owners: []result.Owner{{Class: class, Field: field, Share: 1, Path: []string{class, field}}},
	}}}
	for format, want := range map[report.Format]string{
		report.Text:     `=a.B\x1b[2J.<b>|`,
		report.Markdown: `| =a.B\\x1b\[2J.&lt;b&gt;\| |`,
		report.CSV:      `'=a.B\x1b[2J,<b>|,false,0.6,0,0,'=a.B\x1b[2J 1,false,'=a.B\x1b[2J.<b>| 1`,
		report.JSON:     `"class": "=a.B\u001b[2J"`,
	} {
		out := writtenStores(t, res, report.Style{Format: format, Details: true})
		if !strings.Contains(out, want) || strings.Contains(out, "\x1b") {
			t.Errorf("%s: no %q in\n%s", format, want, out)
		}
	}
}
