package view

import (
	"strings"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// StoresHeading is the title of the table of [Stores].
const StoresHeading = "Fields whose stores dirty the cards"

// Stores returns a row for each field, or nil if there is none.
func Stores(stores []result.Store) *Table {
	if len(stores) == 0 {
		return nil
	}
	t := &Table{Columns: []Column{
		{Name: "share"}, {Name: "±"}, {Name: "field", IsText: true}, {Name: "young"}, {Name: "what is stored", IsText: true},
	}}
	for _, s := range stores {
		name := s.Name()
		if s.IsStatic {
			name = "static " + name
		}
		t.Rows = append(t.Rows, []string{
			units.Percent(s.Share), units.Percent(s.Margin), name, units.Percent(s.YoungShare), storedValues(s.Values),
		})
	}
	return t
}

// storedValues names the commonest classes, without their packages.
func storedValues(values []result.StoredValue) string {
	const most, leastShare = 3, 0.05
	var names []string
	for i, v := range values[:min(most, len(values))] {
		name := v.Class[strings.LastIndexByte(v.Class, '.')+1:]
		switch {
		case v.Share > 1-leastShare:
			return name
		case i == 0 || v.Share >= leastShare:
			names = append(names, name+" "+units.Percent(v.Share))
		}
	}
	return strings.Join(names, ", ")
}

// StoreNotes returns the sentences that belong under the table of a run's stores.
func StoreNotes(run *result.Run) []string {
	if len(run.Stores) == 0 {
		return nil
	}
	return []string{"These fields explain " + units.Percent(run.ExplainedShare()) + " of the dirtied cards."}
}
