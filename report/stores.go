package report

import (
	"io"
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/internal/view"
)

// Stores writes the fields whose stores dirty the cards, as Text, Markdown, JSON or CSV.
// With style.Details, each row is also written out with its whole path.
func Stores(w io.Writer, res *result.Blame, style Style) error {
	switch style.Format {
	case JSON:
		return newJSONEncoder(w).Encode(res)
	case CSV:
		return writeCSV(w, result.Store{}, res.Stores, storeRow)
	}
	return writePage(w, style, func(p page) {
		if len(res.Stores) == 0 {
			return
		}
		p.heading(view.StoresHeading)
		p.paragraph(view.WhatIsACard)
		p.table(view.Stores(res.Stores))
		p.aside(view.BlameNotes(res))
		if style.Details {
			for _, row := range result.TabulateStores(res.Stores).Rows {
				p.section(view.StoreHeading(&row), "", view.StoreFacts(&row))
			}
		}
	})
}

// storeRow fills in the CSV row of a written field. A list is written as "name share; name share".
func storeRow(row *csvRow, s result.Store) {
	var values, owners []string
	for _, value := range s.Values {
		values = append(values, value.Class+" "+inFull(value.Share))
	}
	for _, owner := range s.Owners {
		owners = append(owners, owner.Name()+" "+inFull(owner.Share))
	}
	row.text("class", &s.Class)
	row.text("field", s.Field)
	row.add("static", strconv.FormatBool(s.IsStatic))
	row.number("share", &s.Share)
	row.number("margin", &s.Margin)
	row.number("young_share", &s.YoungShare)
	row.text("values", new(strings.Join(values, "; ")))
	row.add("inferred", strconv.FormatBool(s.IsInferred))
	row.text("owners", new(strings.Join(owners, "; ")))
}
