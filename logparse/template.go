package logparse

import (
	"slices"
	"strconv"
	"strings"
)

// shape is a row compiled for matching.
type shape struct {
	slots       [fieldCount]uint8 // a field's position among the event's values, from 1
	width       uint8             // how many values an event has
	kind        Kind
	phase       Phase
	first, last uint8
	refinement  bool
	hasTags     bool
	commonplace bool
	openEnded   bool
	showsEnd    bool // no cut message fits it
	opening     string
	steps       []step
	fields      []Field
}

// step is a literal, and then what op says.
type step struct {
	literal literal
	op      op
	slot    uint8
	choices []string
}

type op uint8

const (
	opNone op = iota
	opCount
	opDecimal
	opSkipNumber
	opSpaces
	opText
	opChoiceText
	opChoiceIndex
	opSkipChoice
	opSkipRest
	opWord
	opNumbers
)

func (o op) hasValue() bool {
	return o != opNone && o != opSkipNumber && o != opSpaces && o != opSkipChoice && o != opSkipRest
}

// maxWidth bounds the values of one event; a template's test holds rows to it.
const maxWidth = 16

// Shapes that no template describes follow the rows.
var (
	shapeNotice = uint8(len(rows))     // no values
	shapeText   = uint8(len(rows) + 1) // text only
)

// shapes is indexed by a byte, so that a lookup needs no bounds check.
var shapes = compileRows()

const maxFields = 64

// slots has each shape's slots in one cache line, for the events' accessors.
var slots = func() (table [256][maxFields]uint8) {
	for i := range shapes {
		copy(table[i][:fieldCount], shapes[i].slots[:])
	}
	return table
}()

func compileRows() (table [256]shape) {
	for i, r := range rows {
		table[i] = compile(r)
	}
	table[shapeText].addSlot(fieldText)
	return table
}

func compile(r row) shape {
	s := shape{
		kind: r.kind, phase: r.phase, first: r.first, last: r.last, commonplace: r.commonplace, hasTags: r.tags != "",
		refinement: strings.Contains(r.tags, ",refine") || r.kind == KindThreadFailed,
	}
	rest := r.template
	for {
		at := strings.IndexAny(rest, "{~")
		if at < 0 {
			break
		}
		next := step{literal: s.compileLiteral(rest[:at]), op: opSpaces}
		if rest[at] == '~' {
			rest = rest[at+1:]
		} else {
			var placeholder string
			placeholder, rest, _ = strings.Cut(rest[at+1:], "}")
			s.compilePlaceholder(&next, placeholder)
		}
		s.steps = append(s.steps, next)
	}
	if rest != "" {
		last := s.compileLiteral(rest)
		s.steps = append(s.steps, step{literal: last})
	}
	slices.Sort(s.fields)
	last := s.steps[len(s.steps)-1].op
	s.openEnded = last == opCount || last == opDecimal || last == opText || last == opNumbers
	s.showsEnd = !s.openEnded && !slices.Contains(s.steps[len(s.steps)-1].choices, "") &&
		!slices.ContainsFunc(rows, func(other row) bool {
			return other.template != r.template && strings.HasPrefix(other.template, r.template)
		})
	return s
}

// compileLiteral returns the end of text, and gives the rest steps of its own.
func (s *shape) compileLiteral(text string) literal {
	if len(s.steps) == 0 {
		s.opening = text
	}
	for ; len(text) > maxLiteralLength; text = text[maxLiteralLength:] {
		s.steps = append(s.steps, step{literal: newLiteral([]byte(text[:maxLiteralLength]))})
	}
	return newLiteral([]byte(text))
}

func (s *shape) compilePlaceholder(next *step, placeholder string) {
	name, choices, isChoice := strings.Cut(placeholder, ":")
	if isChoice {
		next.choices = strings.Split(choices, "|")
	}
	switch {
	case name == "_" && isChoice:
		next.op = opSkipChoice
	case name == "_":
		next.op = opSkipNumber
	case name == "*":
		next.op = opSkipRest
	case name == "word":
		next.op, next.slot = opWord, s.addSlot(fieldText)
	case name == "numbers":
		next.op, next.slot = opNumbers, s.addSlot(fieldText)
	default:
		s.compileField(next, name, isChoice)
	}
}

func (s *shape) compileField(next *step, name string, isChoice bool) {
	index := slices.Index(fieldNames[:], name)
	if index < 0 {
		panic("logparse: a template names the unknown field " + name)
	}
	field := Field(index)
	next.slot = s.addSlot(field)
	switch {
	case field == fieldText && isChoice:
		next.op = opChoiceText
	case field == fieldText:
		next.op = opText
	case isChoice:
		next.op = opChoiceIndex
	case field.IsDecimal():
		next.op = opDecimal
	default:
		next.op = opCount
	}
}

func (s *shape) addSlot(f Field) uint8 {
	s.width++
	s.slots[f] = s.width
	if f < listedFields {
		s.fields = append(s.fields, f)
	}
	return s.width - 1
}

// openings returns the texts that a message of this shape can start with, or
// nothing if it starts with a number.
func (s *shape) openings() []string {
	switch {
	case len(s.opening) >= 4:
		return []string{s.opening}
	case s.opening != "": // a short word, and a number
		var all []string
		for digit := range 10 {
			all = append(all, s.opening+strconv.Itoa(digit))
		}
		return all
	}
	return s.steps[0].choices
}
