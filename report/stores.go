package report

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
	"github.com/g1refine/g1refine/report/internal/view"
)

// Stores writes the fields whose stores dirty the cards, as Text, Markdown, JSON or CSV.
func Stores(w io.Writer, res *result.Blame, style Style) error {
	switch style.Format {
	case JSON:
		return newJSONEncoder(w, "").Encode(res)
	case CSV:
		return writeCSV(w, result.Store{}, res.Stores, storeRow)
	}
	return writePage(w, style, func(p page) {
		if len(res.Stores) == 0 {
			return
		}
		p.heading(view.StoresHeading)
		p.table(view.Stores(res.Stores))
		p.separate()
		p.paragraph(fmt.Sprintf("From %s seen to change in %s; %s did not parse. ± is the margin at 95%% confidence. "+
			"Young is the part whose values were young objects: the next pause must scan those cards.",
			units.Plural(res.Cards, "card"), units.Duration(res.Seconds), units.Maybe(res.UnparsedShare, units.Percent)))
	})
}

func storeRow(row *csvRow, s result.Store) {
	var values []string
	for _, v := range s.Values {
		values = append(values, v.Class+" "+inFull(v.Share))
	}
	row.text("class", &s.Class)
	row.text("field", s.Field)
	row.add("static", strconv.FormatBool(s.IsStatic))
	row.number("share", &s.Share)
	row.number("margin", &s.Margin)
	row.number("young_share", &s.YoungShare)
	row.text("values", new(strings.Join(values, "; ")))
}
