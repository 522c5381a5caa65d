package result

import (
	"cmp"
	"math"
	"slices"
)

// Blame says which fields' stores dirtied the cards of a running JVM.
type Blame struct {
	Schema   int       `json:"schema"`
	Warnings []Warning `json:"warnings"`
	StoreSampling
	// Stores are in order of their shares, the largest first. If there are none, a warning says why.
	Stores []Store `json:"stores"`
}

// StoreSampling says what a list of stores is based on, and so how far it can be trusted.
type StoreSampling struct {
	// Seconds is how long the JVM was watched.
	Seconds float64 `json:"sampled_s"`
	// Cards is the size of the sample: the number of cards that were seen to be written.
	Cards uint64 `json:"cards_seen"`
	// UnexplainedShare is the share of the dirtied cards that no field was found for.
	// It is nil if too few cards were seen.
	UnexplainedShare *float64 `json:"unexplained_share"`
	// UnparsedShare is the share of the dirtied cards whose objects could not be decoded.
	// It is included in UnexplainedShare.
	UnparsedShare *float64 `json:"unparsed_share"`
	// DirtyingRate estimates how many cards the application dirtied per millisecond between pauses.
	DirtyingRate *float64 `json:"dirtying_rate"`
	// OwnerSearch is nil if no written object needed an owner.
	OwnerSearch *OwnerSearch `json:"owner_search"`
}

// OwnerSearch says how far the search for owners got.
type OwnerSearch struct {
	// Seconds is how long the search took.
	Seconds float64 `json:"search_s"`
	// SearchedShare is the share of the cards in containers whose search ran to its end.
	// It is under 1 if the time ran out, or if the JVM ended first.
	SearchedShare float64 `json:"searched_share"`
	// FoundShare is the share of the cards in containers for which an owner was found.
	FoundShare float64 `json:"found_share"`
	// HeapShare is the largest share of the old generation that one search read from end to end.
	HeapShare float64 `json:"heap_share"`
}

// Store is a field, or a type of array, whose stores dirty cards.
type Store struct {
	// Class is the written object's own class as Java writes it, such as "a.b.Outer$Inner".
	// For an array it is such as "java.lang.Object[]", and Field is nil.
	Class    string  `json:"class"`
	Field    *string `json:"field"`
	IsStatic bool    `json:"static"`
	// Share is this field's share of the dirtied cards, from 0 to 1, give or take Margin at 95% confidence.
	Share  float64 `json:"share"`
	Margin float64 `json:"margin"`
	// YoungShare is the share of this field's cards whose new value was a young object.
	// The next pause must scan such cards even if they have been refined.
	YoungShare float64 `json:"young_share"`
	// Values are the classes of what was stored, the commonest first.
	Values []StoredValue `json:"values"`
	// IsInferred reports that most of these cards became dirty with no lasting change to a reference,
	// so the field was worked out from the objects that lie on them.
	IsInferred bool `json:"inferred"`
	// IsInContainer reports that Class is an array or belongs to a package that is looked through, as the JDK's do.
	// Owners are searched for only then.
	IsInContainer bool `json:"container"`
	// Owners are the application's fields that hold the written objects, the commonest first.
	Owners []Owner `json:"owners"`
}

// StoredValue is a class of what was stored, with its share of one field's cards.
type StoredValue struct {
	Class string  `json:"class"`
	Share float64 `json:"share"`
}

// Owner is a field of the application that holds a container, such as a map, whose inner objects are written.
type Owner struct {
	Class    string `json:"class"`
	Field    string `json:"field"`
	IsStatic bool   `json:"static"`
	// IsThreadLocal reports that the container is the value of a ThreadLocal. The owner is then the field that holds
	// the ThreadLocal or, if that was not found, java.lang.Thread.threadLocals.
	IsThreadLocal bool `json:"thread_local"`
	// Share is this owner's share of one store's cards, give or take Margin at 95% confidence.
	Share  float64 `json:"share"`
	Margin float64 `json:"margin"`
	// Path is the commonest chain of references from the owner to the written object. It starts with the owner's
	// field and ends with the written field, each named as by [Store.Name].
	Path []string `json:"path"`
	// YoungShare and Values are like those of the store, for this owner's cards alone.
	YoungShare float64       `json:"young_share"`
	Values     []StoredValue `json:"values"`
}

// Name returns the field with its class, or the array's type.
func (s *Store) Name() string {
	if s.Field == nil {
		return s.Class
	}
	return s.Class + "." + *s.Field
}

// Name returns the field with its class.
func (o *Owner) Name() string { return o.Class + "." + o.Field }

// StoreTable is the list of stores as people read it: a row for each owner of each store, without the noise.
type StoreTable struct {
	// Rows are in order of their shares, the largest first.
	Rows []StoreRow
	// FoldedRows is the number of rows that were left out because their share is under their margin.
	// FoldedShare is their share of the dirtied cards together.
	FoldedRows  int
	FoldedShare float64
}

// StoreRow is the part of a store's cards that has one owner, or that has none.
type StoreRow struct {
	Store *Store
	// Owner is nil if the written class is the application's own, or if no owner was found.
	Owner *Owner
	// Share is the row's share of all dirtied cards, give or take Margin at 95% confidence.
	Share, Margin float64
}

// Name returns the name that the row leads with: its owner if it has one, and otherwise the written field.
func (r *StoreRow) Name() string {
	if r.Owner != nil {
		return r.Owner.Name()
	}
	return r.Store.Name()
}

// Stored returns the classes of what the row's stores referred to, and the share of those objects that were young.
func (r *StoreRow) Stored() (values []StoredValue, youngShare float64) {
	if r.Owner != nil {
		return r.Owner.Values, r.Owner.YoungShare
	}
	return r.Store.Values, r.Store.YoungShare
}

// TabulateStores splits each store by its owners, and folds the rows that are smaller than their margins.
func TabulateStores(stores []Store) StoreTable {
	var table StoreTable
	for i := range stores {
		for _, row := range rowsOf(&stores[i]) {
			if row.Share < row.Margin {
				table.FoldedRows++
				table.FoldedShare += row.Share
			} else {
				table.Rows = append(table.Rows, row)
			}
		}
	}
	slices.SortStableFunc(table.Rows, func(a, b StoreRow) int { return cmp.Compare(b.Share, a.Share) })
	return table
}

// Head returns the table with all but its first rows folded.
func (t StoreTable) Head(rows int) StoreTable {
	rows = min(rows, len(t.Rows))
	for _, row := range t.Rows[rows:] {
		t.FoldedRows++
		t.FoldedShare += row.Share
	}
	t.Rows = t.Rows[:rows]
	return t
}

// rowsOf returns a row for each of a store's owners, and one for the cards that have no owner.
func rowsOf(store *Store) []StoreRow {
	// A row's share is a product of two estimates, so their errors add in quadrature.
	rowFor := func(owner *Owner, share, margin float64) StoreRow {
		return StoreRow{
			Store:  store,
			Owner:  owner,
			Share:  store.Share * share,
			Margin: math.Hypot(store.Margin*share, store.Share*margin),
		}
	}
	var rows []StoreRow
	unownedShare, unownedMargin := 1.0, 0.0
	for i := range store.Owners {
		owner := &store.Owners[i]
		rows = append(rows, rowFor(owner, owner.Share, owner.Margin))
		unownedShare -= owner.Share
		unownedMargin = max(unownedMargin, owner.Margin)
	}
	const roundingError = 0.005
	if unownedShare > roundingError {
		rows = append(rows, rowFor(nil, unownedShare, unownedMargin))
	}
	return rows
}

// FieldToChange is a field to look at in the source code, with all the rows that lead with it added up.
type FieldToChange struct {
	// Name is as by [StoreRow.Name].
	Name string
	// IsOwner reports that the stores go into a container that the field holds, and not into the field itself.
	IsOwner bool
	// IsInferred reports that the field's largest row is inferred; see [Store.IsInferred].
	IsInferred bool
	// Share is the field's share of all dirtied cards.
	Share float64
}

// MinExplainedShare is the share of the dirtied cards that the stores must explain before advice is given from them.
const MinExplainedShare = 0.5

// FieldsToChange returns the fields that advice may name, the one with the largest share first.
// It returns nil if the run has no stores, or if they explain less than [MinExplainedShare] of the dirtied cards.
func (r *Run) FieldsToChange() []FieldToChange {
	if r.ExplainedShare() < MinExplainedShare {
		return nil
	}
	var fields []FieldToChange
	for _, row := range TabulateStores(r.Stores).Rows {
		i := slices.IndexFunc(fields, func(f FieldToChange) bool { return f.Name == row.Name() })
		if i < 0 {
			i = len(fields)
			fields = append(fields, FieldToChange{
				Name: row.Name(), IsOwner: row.Owner != nil, IsInferred: row.Store.IsInferred,
			})
		}
		fields[i].Share += row.Share
	}
	slices.SortStableFunc(fields, func(a, b FieldToChange) int { return cmp.Compare(b.Share, a.Share) })
	return fields
}

// ExplainedShare returns the share of the dirtied cards that the run's stores account for, from 0 to 1.
// Cards that the JVM counted and the sampling missed count as unexplained.
func (r *Run) ExplainedShare() float64 {
	var share float64
	for _, store := range r.Stores {
		share += store.Share
	}
	if sampled := r.SampledShareOfJVMCount(); sampled != nil {
		share *= min(*sampled, 1)
	}
	return min(share, 1)
}

// SampledShareOfJVMCount returns the dirtying rate that the sampling estimated, divided by the rate that the JVM
// logged. It returns nil if either is unknown: the JVM logs its rate from JDK 15.
func (r *Run) SampledShareOfJVMCount() *float64 {
	if r.StoreSampling == nil || r.StoreSampling.DirtyingRate == nil {
		return nil
	}
	if r.Stats == nil || r.Stats.DirtyingRate == nil || *r.Stats.DirtyingRate <= 0 {
		return nil
	}
	return new(*r.StoreSampling.DirtyingRate / *r.Stats.DirtyingRate)
}
