package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// StoresHeading is the title of the table of [Stores].
const StoresHeading = "Fields whose stores dirty the cards"

// These are the widest that two columns of the table of stores get. They leave the first column at least 20 of the
// 100 columns of a terminal.
const (
	maxWrittenWidth = 32
	maxStoredWidth  = 30
)

// Stores returns a row for each field to look at, led by the owner where there is one, or nil if there are no stores.
// The last row stands for all those that are too small to matter.
func Stores(stores []result.Store) *Table {
	const maxRows = 12
	if len(stores) == 0 {
		return nil
	}
	rows := result.TabulateStores(stores).Head(maxRows)
	t := &Table{Columns: []Column{
		{Name: "field", IsText: true},
		{Name: "share"},
		{Name: "±"},
		{Name: "written inside it", IsText: true},
		{Name: "what is stored", IsText: true},
	}}
	for _, row := range rows.Rows {
		t.Rows = append(t.Rows, []string{
			leadingField(&row),
			units.Percent(row.Share),
			units.Percent(row.Margin),
			cutFromLeft(writtenField(&row), maxWrittenWidth),
			storedInBrief(&row),
		})
	}
	if rows.FoldedRows > 0 {
		label := units.Plural(rows.FoldedRows, "other field")
		t.Rows = append(t.Rows, []string{label, units.Percent(rows.FoldedShare), "", "", ""})
	}
	if !slices.ContainsFunc(rows.Rows, isInContainer) {
		const writtenColumn = 3
		t.Drop(writtenColumn)
	}
	t.Legend = storesLegend(rows.Rows)
	return t
}

// storesLegend explains the columns, and those of the marks that the rows have.
func storesLegend(rows []result.StoreRow) []string {
	legend := []string{
		"Share is of all the cards that the application dirtied, give or take ± percentage points.",
	}
	add := func(applies func(result.StoreRow) bool, sentence string) {
		if slices.ContainsFunc(rows, applies) {
			legend = append(legend, sentence)
		}
	}
	add(isInContainer,
		"Where a collection or an array is written, the row names its owner: the application's field that holds it.")
	add(func(r result.StoreRow) bool { return lacksOwner(&r) },
		"No owner is found for an object that is garbage by now, is held only by a local variable, "+
			"or lies far down a linked list.")
	add(func(r result.StoreRow) bool { return isMostlyYoung(&r) && !r.Store.IsInferred },
		"A reference to a young object costs most, since each pause scans its card until the object dies "+
			"or is promoted.")
	add(func(r result.StoreRow) bool { return r.Store.IsInferred },
		"Inferred means that the cards became dirty but no reference was seen to change, as when a lock is taken "+
			"and released, or an array is copied. The field is then a likely one among those on the cards.")
	return legend
}

func isInContainer(row result.StoreRow) bool { return row.Owner != nil || row.Store.IsInContainer }

func lacksOwner(row *result.StoreRow) bool { return row.Owner == nil && row.Store.IsInContainer }

func isMostlyYoung(row *result.StoreRow) bool {
	_, youngShare := row.Stored()
	return youngShare > 0.5
}

// leadingField returns the field that a row is about, with its kind unless it is a plain field.
func leadingField(row *result.StoreRow) string {
	switch {
	case row.Owner != nil && row.Owner.IsThreadLocal:
		return "thread-local " + row.Name()
	case row.Owner != nil && row.Owner.IsStatic, row.Owner == nil && row.Store.IsStatic:
		return "static " + row.Name()
	}
	return row.Name()
}

// writtenField says what is written inside a row's owner. An array inside a container is named by the container's
// field for it, since "ArrayDeque.elements[]" says more than "Object[]".
func writtenField(row *result.StoreRow) string {
	switch store := row.Store; {
	case lacksOwner(row):
		return "(no owner found)"
	case row.Owner == nil:
		return "(the field itself)"
	case store.Field != nil:
		return withoutPackage(store.Class) + "." + *store.Field
	}
	if path := row.Owner.Path; len(path) > 2 {
		holder := path[len(path)-2]
		if dot := strings.LastIndexByte(holder, '.'); dot >= 0 && !strings.HasSuffix(holder, "[]") {
			if name := withoutPackage(holder[:dot]) + holder[dot:] + "[]"; len(name) <= maxWrittenWidth {
				return name
			}
		}
	}
	return withoutPackage(row.Store.Class)
}

func withoutPackage(class string) string { return class[strings.LastIndexByte(class, '.')+1:] }

// cutFromLeft shortens a name to a width. It keeps the end, which says most.
func cutFromLeft(name string, width int) string {
	const mark = "..."
	excess := runewidth.StringWidth(name) - width
	if excess <= 0 {
		return name
	}
	return runewidth.TruncateLeft(name, excess+len(mark), mark)
}

// storedInBrief names the commonest classes of what was stored, as many as fit their column.
func storedInBrief(row *result.StoreRow) string {
	const minShare = 0.05
	values, _ := row.Stored()
	mark := ""
	switch {
	case row.Store.IsInferred:
		mark = " (inferred)"
	case isMostlyYoung(row):
		mark = " (young)"
	}
	if len(values) == 0 {
		return "not seen" + mark
	}
	room := maxStoredWidth - len(mark)
	names := cutFromLeft(withoutPackage(values[0].Class), room)
	for _, value := range values[1:] {
		longer := names + ", " + withoutPackage(value.Class)
		if value.Share < minShare || runewidth.StringWidth(longer) > room {
			break
		}
		names = longer
	}
	return names + mark
}

// StoreHeading returns the heading for the [StoreFacts] of a row.
func StoreHeading(row *result.StoreRow) string {
	return fmt.Sprintf("%s ±%s  %s", units.Percent(row.Share), units.Percent(row.Margin), leadingField(row))
}

// StoreFacts returns all that is known of a row, with whole names: the path to the written field, and what is stored.
func StoreFacts(row *result.StoreRow) []Fact {
	values, youngShare := row.Stored()
	var facts []Fact
	switch {
	case row.Owner != nil:
		for i, field := range row.Owner.Path {
			if i > 0 {
				field = "> " + field
			}
			facts = append(facts, Fact{Label: "Path", Text: field})
		}
	case lacksOwner(row):
		facts = append(facts, Fact{Label: "Path", Text: "No owner was found."})
	}
	for _, value := range values {
		facts = append(facts, Fact{Label: "Stored", Text: units.Percent(value.Share) + " " + value.Class})
	}
	if len(values) > 0 {
		facts = append(facts, Fact{Label: "Young", Text: units.Percent(youngShare) + " of the stored objects"})
	}
	evidence := "The reference was seen to change."
	if row.Store.IsInferred {
		evidence = "It is inferred from the objects on the cards, since no reference was seen to change."
	}
	return append(facts, Fact{Label: "Evidence", Text: evidence})
}

// BlameNotes returns the sentences that belong under the table of the blame command.
func BlameNotes(blame *result.Blame) []string {
	notes := []string{fmt.Sprintf("The shares are estimated from %s, seen in %s. A JVM's first 2 s never count.",
		units.Plural(blame.Cards, "dirtied card"), units.Duration(blame.Seconds))}
	if share := blame.UnexplainedShare; share != nil && *share > 0 {
		notes = append(notes, "No field explains "+units.Percent(*share)+" of the cards.")
	}
	return append(notes, ownerSearchNotes(blame.OwnerSearch)...)
}

// StoreNotes returns the sentences that belong under the table of a run's stores, or nil if it has none.
func StoreNotes(run *result.Run) []string {
	if len(run.Stores) == 0 {
		return nil
	}
	explained := units.Percent(run.ExplainedShare())
	notes := []string{"The fields that were found explain " + explained + " of the dirtied cards."}
	if run.SampledShareOfJVMCount() != nil {
		notes[0] = "The fields that were found explain " + explained + " of the cards that the JVM counted as dirtied."
	}
	if run.ExplainedShare() < result.MinExplainedShare {
		notes = append(notes, "That is too little to give advice from.")
	}
	if run.StoreSampling != nil {
		notes = append(notes, ownerSearchNotes(run.StoreSampling.OwnerSearch)...)
	}
	return notes
}

// ownerSearchNotes says how far the search for owners got, if it left many cards unsearched.
func ownerSearchNotes(search *result.OwnerSearch) []string {
	const nearlyAll = 0.95
	if search == nil || search.SearchedShare >= nearlyAll {
		return nil
	}
	return []string{
		fmt.Sprintf("The search for owners ended early, after %s. It had read %s of the old generation, "+
			"and was done with %s of the cards that need an owner.",
			units.Duration(search.Seconds), units.Percent(search.HeapShare), units.Percent(search.SearchedShare)),
		`"g1refine blame --search-for DURATION" gives it longer, for as long as the JVM runs.`,
	}
}
