package report_test

import (
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report"
)

func TestNamesOfFieldsStayText(t *testing.T) {
	res := &result.Blame{Stores: []result.Store{{
		Class: "=a.B\x1b[2J", Field: new("<b>|"), IsStatic: true, Share: 0.6, Margin: 0.02, YoungShare: 1,
		Values: []result.StoredValue{{Class: "a.C", Share: 0.7}, {Class: "int[]", Share: 0.29}, {Class: "a.Rare", Share: 0.01}},
	}}}
	for format, want := range map[report.Format]string{
		report.Text:     `60%  2%  static =a.B\x1b[2J.<b>|   100%  C 70%, int[] 29%` + "\n",
		report.Markdown: `| static =a.B\\x1b\[2J.&lt;b&gt;\| |`,
		report.CSV:      `'=a.B\x1b[2J,<b>|,true,0.6,0.02,1,a.C 0.7; int[] 0.29; a.Rare 0.01`,
		report.JSON:     `"class": "=a.B\u001b[2J"`,
	} {
		var out strings.Builder
		if err := report.Stores(&out, res, report.Style{Format: format}); err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("%s: %v, no %q in\n%s", format, err, want, &out)
		}
	}
}
