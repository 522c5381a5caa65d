package logparse

import (
	"slices"
	"strings"
)

// wording is one message of the log. In its template,
//
//	{name}       is a Field, by its String name
//	{_}          is a number that is not kept
//	{text}       is a pause's title, a version, or else free text to the end
//	{name:a|b}   is one of the choices, kept as text or as the choice's index
//	{_:a|b}      is one of the choices, not kept
//	{word}       is letters, digits and underscores, kept as text
//	{numbers}    is decimal numbers between spaces, kept as text
//	{*}          is free text to the end, not kept
//	~            is any number of spaces
//
// A message may start with "GC(N) ", and spaces at its ends do not count.
type wording struct {
	kind        Kind
	phase       Phase
	first, last uint8 // JDK releases; a last of 0 means "and later"
	commonplace bool  // an application might print the same words

	// What compile makes of the template.
	refinement bool
	openEnded  bool
	showsEnd   bool  // no cut message fits it
	width      uint8 // how many values an event has
	steps      []step
	fields     []Field
	// Each field's position among an event's values, from 1.
	countSlots, decimalSlots [maxFields]uint8
	textSlot                 uint8

	tags, template, example string
}

// step is a literal, and then what op says.
type step struct {
	literal string
	op      op
	slot    uint8 // where it is kept, from 1, or 0 if it is not
	choices []string
}

type op uint8

const (
	opNone op = iota
	opCount
	opDecimal
	opSpaces
	opChoice
	opText
	opWord
	opNumbers
)

const (
	// A test holds the wordings to these.
	maxWidth  = 16
	maxFields = 128
)

// Events that no template describes have the last two wordings.
const (
	noValues = 254
	onlyText = 255
)

// wordings is indexed by a byte, so that a lookup needs no bounds check.
var wordings = func() (table [256]wording) {
	for i := range copy(table[:noValues], declared) {
		table[i].compile()
	}
	table[onlyText].addSlot(fieldText)
	return table
}()

func (w *wording) compile() {
	w.refinement = strings.Contains(w.tags, ",refine") || w.kind == KindThreadFailed
	rest := w.template
	for {
		at := strings.IndexAny(rest, "{~")
		if at < 0 {
			break
		}
		next := step{literal: rest[:at], op: opSpaces}
		if rest[at] == '~' {
			rest = rest[at+1:]
		} else {
			var placeholder string
			placeholder, rest, _ = strings.Cut(rest[at+1:], "}")
			w.compilePlaceholder(&next, placeholder)
		}
		w.steps = append(w.steps, next)
	}
	if rest != "" {
		w.steps = append(w.steps, step{literal: rest})
	}
	slices.Sort(w.fields)
	last := w.steps[len(w.steps)-1]
	w.openEnded = last.slot != 0 && last.op != opChoice && last.op != opWord
	w.showsEnd = !w.openEnded && !slices.Contains(last.choices, "") &&
		!slices.ContainsFunc(declared, func(other wording) bool {
			return other.template != w.template && strings.HasPrefix(other.template, w.template)
		})
}

func (w *wording) compilePlaceholder(next *step, placeholder string) {
	name, choices, isChoice := strings.Cut(placeholder, ":")
	switch name {
	case "_":
		next.op = opDecimal
	case "*":
		next.op = opText
	case "text":
		next.op, next.slot = opText, w.addSlot(fieldText)
	case "word":
		next.op, next.slot = opWord, w.addSlot(fieldText)
	case "numbers":
		next.op, next.slot = opNumbers, w.addSlot(fieldText)
	default:
		field := fieldNamed(name)
		next.op, next.slot = opCount, w.addSlot(field)
		if field.IsDecimal() {
			next.op = opDecimal
		}
	}
	if isChoice {
		next.op, next.choices = opChoice, strings.Split(choices, "|")
	}
}

func fieldNamed(name string) Field {
	index := slices.IndexFunc(fieldTable[:], func(f fieldInfo) bool { return f.name == name })
	if index < 0 {
		panic("logparse: a template names the unknown field " + name)
	}
	return Field(index)
}

func (w *wording) addSlot(f Field) uint8 {
	w.width++
	switch {
	case f == fieldText:
		w.textSlot = w.width
	case f.IsDecimal():
		w.decimalSlots[f] = w.width
	default:
		w.countSlots[f] = w.width
	}
	if !fieldTable[f].isDetail {
		w.fields = append(w.fields, f)
	}
	return w.width
}
