package heap

import (
	"fmt"
	"testing"
)

func TestArraysTheJDKAndNamedLibrariesAreContainers(t *testing.T) {
	lookThrough := containers{"lib.maps", "a.Bag"}
	for class, want := range map[string]bool{
		"a.Shop[]": true, "java.util.HashMap": true, "javax.x.Y": true, "jdk.x.Y": true, "sun.x.Y": true,
		"com.sun.x.Y": true, "lib.maps.Map": true, "lib.maps.sub.Map": true, "a.Bag": true, "a.Bag$Entry": true,
		"a.Shop": false, "javafx.x.Y": false, "com.sunny.Y": false, "lib.Map": false, "a.Bags": false, "$Proxy": false,
	} {
		wantEqual(t, class, lookThrough.includes(class), want)
	}
}

func TestOnlyAContainersInstanceFieldNeedsAnOwner(t *testing.T) {
	for written, want := range map[site]bool{
		{"java.util.HashMap", "table", false}: true,
		{"java.lang.System", "props", true}:   false,
		{"a.Shop", "prices", false}:           false,
	} {
		wantEqual(t, written.String(), containers{}.needsOwner(written), want)
	}
}

func TestASlotsRoleComesFromItsClassAndFromWhereItsFieldIsDeclared(t *testing.T) {
	const thread, hashMap = "java.lang.Thread", "java.util.HashMap"
	for _, test := range []struct {
		site       site
		declaredBy string
		want       role
	}{
		{site{"a.Shop[]", "", false}, "", insideContainer},
		{site{hashMap, "table", false}, hashMap, insideContainer},
		{site{thread, "name", false}, thread, insideContainer},
		{site{"java.util.Map$$Lambda", "arg$1", false}, "java.util.Map$$Lambda", insideContainer},
		{site{"a.Cache", "table", false}, hashMap, inheritedField},
		{site{"java.lang.System", "props", true}, "java.lang.System", otherRoot},
		{site{thread, "threadLocals", false}, thread, otherRoot},
		{site{"a.Worker", "inheritableThreadLocals", false}, thread, otherRoot},
		{site{"a.Shop$$Lambda", "arg$1", false}, "a.Shop$$Lambda", otherRoot},
		{site{"a.Shop", "threadLocals", false}, "a.Shop", applicationField},
		{site{"a.Shop", "INSTANCE", true}, "a.Shop", applicationField},
	} {
		s := slot{site: test.site, field: field{name: test.site.field, declaredBy: test.declaredBy}}
		wantEqual(t, test.site.String(), containers{}.roleOf(s), test.want)
	}
}

func TestALinksRankComesFromItsRoleAndWhetherItsHolderIsAlive(t *testing.T) {
	for _, test := range []struct {
		role                   role
		isStatic, isReferenced bool
		rank                   rank
		endsPath               bool
	}{
		{insideContainer, false, true, noOwner, false},
		{threadLocalKey, false, true, noOwner, false},
		{inheritedField, false, true, lesserOwner, false},
		{otherRoot, true, true, lesserOwner, true},
		{applicationField, false, false, unreferencedOwner, true},
		{applicationField, true, false, bestOwner, true},
		{applicationField, false, true, bestOwner, true},
	} {
		l := link{role: test.role, holder: &node{isReferenced: test.isReferenced}}
		l.slot.site.isStatic = test.isStatic
		wantEqual(t, fmt.Sprintf("rank of %+v", test), l.rank(), test.rank)
		wantEqual(t, fmt.Sprintf("end of the path with %+v", test), l.role.endsPath(), test.endsPath)
	}
}

func TestBackPointersAndALinkedHashMapsOrderLeadAwayFromTheRoot(t *testing.T) {
	own, other := &class{at: 8}, &class{at: 16}
	for _, test := range []struct {
		holder *class
		field  field
		want   bool
	}{
		{own, field{name: "parent"}, true},
		{own, field{name: "prev"}, true},
		{own, field{name: "previous"}, true},
		{own, field{name: "next"}, false},
		{other, field{name: "parent"}, false},
		{other, field{name: "after", declaredBy: "java.util.LinkedHashMap$Entry"}, true},
	} {
		s := slot{holder: object{class: test.holder}, field: test.field}
		wantEqual(t, test.field.name, leadsAway(s, &node{object: object{class: own}}), test.want)
	}
}
