package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/refine/units"
)

// Text writes a value, or is empty if the log does not give it.
func Text[T any](value *T, write func(T) string) string { return phrase("%s", value, write) }

// phrase puts a value in place of the template's %s, or is empty if the log does not give the value.
func phrase[T any](template string, value *T, write func(T) string) string {
	if value == nil {
		return ""
	}
	return fmt.Sprintf(template, write(*value))
}

// Estimated marks a column's name if its figures are estimates.
func Estimated(name string, isEstimated bool) string {
	if isEstimated {
		return "est. " + name
	}
	return name
}

// join leaves out the phrases that are empty.
func join(separator string, phrases ...string) string {
	return strings.Join(slices.DeleteFunc(phrases, func(p string) bool { return p == "" }), separator)
}

func counted(noun string) func(uint64) string {
	return func(n uint64) string { return units.Plural(n, noun) }
}
