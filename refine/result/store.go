package result

// Store is a field, or a type of array, whose stores dirty cards.
type Store struct {
	// Class is the written object's own, as Java writes it: "a.b.Outer$Inner", or "java.lang.Object[]" with a nil Field.
	Class    string  `json:"class"`
	Field    *string `json:"field"`
	IsStatic bool    `json:"static"`
	// Share is its part of the dirtied cards, from 0 to 1, give or take Margin.
	Share  float64 `json:"share"`
	Margin float64 `json:"margin"`
	// YoungShare is the part of Share whose values were young, which the next pause must scan.
	YoungShare float64 `json:"young_share"`
	// Values are what was stored, the weightiest first.
	Values []StoredValue `json:"values"`
}

// StoredValue is a class of what was stored, with its part of the field's cards.
type StoredValue struct {
	Class string  `json:"class"`
	Share float64 `json:"share"`
}

// Name is the field with its class, or the array's type.
func (s *Store) Name() string {
	if s.Field == nil {
		return s.Class
	}
	return s.Class + "." + *s.Field
}

// Blame is what was seen in a running JVM's heap.
type Blame struct {
	Schema   int       `json:"schema"`
	Warnings []Warning `json:"warnings"`
	// Seconds is for how long it was watched.
	Seconds float64 `json:"sampled_s"`
	// Cards is how many were seen to change.
	Cards uint64 `json:"cards_seen"`
	// UnparsedShare is the part of the dirtied cards that no field could be found for. It is nil with too few cards.
	UnparsedShare *float64 `json:"unparsed_share"`
	// Stores are the weightiest first. If there are none, a warning says why.
	Stores []Store `json:"stores"`
}
