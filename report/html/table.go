package html

import "github.com/g1refine/g1refine/report/internal/view"

// table is a [view.Table] on a page. One that is nil is left out.
type table struct {
	*view.Table
	// Key names its order in the address. A table without one cannot be sorted.
	Key, Title string
	// Links, if any, are those of the rows.
	Links []*link
}

// link leads to an element of the page. With the script, it also puts State into the address.
type link struct{ Anchor, State string }
