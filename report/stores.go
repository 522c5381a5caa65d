package report

import (
	"encoding/csv"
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
		return writeStoresCSV(w, res.Stores)
	}
	p, err := newPage(w, style)
	if err != nil || len(res.Stores) == 0 {
		return err
	}
	p.heading(view.StoresHeading)
	p.table(view.Stores(res.Stores))
	p.separate()
	p.paragraph(fmt.Sprintf("From %s seen to change in %s; %s did not parse. ± is the margin at 95%% confidence. "+
		"Young is the part whose values were young objects: the next pause must scan those cards.",
		units.Plural(res.Cards, "card"), units.Duration(res.Seconds), units.Maybe(res.UnparsedShare, units.Percent)))
	return p.flush()
}

func writeStoresCSV(w io.Writer, stores []result.Store) error {
	number := func(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }
	rows := [][]string{{"class", "field", "static", "share", "margin", "young_share", "values"}}
	for _, s := range stores {
		var values []string
		for _, v := range s.Values {
			values = append(values, v.Class+" "+number(v.Share))
		}
		rows = append(rows, []string{
			textCell(s.Class), textCell(*orZero(s.Field)), strconv.FormatBool(s.IsStatic),
			number(s.Share), number(s.Margin), number(s.YoungShare), textCell(strings.Join(values, "; ")),
		})
	}
	return csv.NewWriter(w).WriteAll(rows)
}
