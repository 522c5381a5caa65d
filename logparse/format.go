package logparse

import (
	"slices"
	"strings"
)

// messageFormat is the format of one message of the log. Its pattern is the message's text, with these
// placeholders for the parts that vary:
//
//	{name}       a number that is kept as the Field with that name
//	{_}          a number that is not kept
//	{text}       a pause's title, a version, or else free text up to the end; kept as the event's text
//	{*}          free text up to the end, which is not kept
//	{name:a|b}   one of the choices; {text:a|b} keeps the choice, and a Field keeps its index
//	{_:a|b}      one of the choices, which is not kept
//	{word}       letters, digits and underscores; kept as the event's text
//	{numbers}    decimal numbers with spaces between them; kept as the event's text
//	~            any number of spaces
//
// Any message may start with "GC(N) ", and spaces at its ends do not count.
type messageFormat struct {
	kind  Kind
	phase Phase
	// first and last are the JDK releases that use it. A last of 0 means that it is still in use.
	first, last uint8
	// commonplace is set if an application might print the same words.
	commonplace bool

	// The members from here to the texts are worked out by compile.

	// id is its index in formats.
	id uint8
	// refinement is set if the message is about refinement itself.
	refinement bool
	// openEnded is set if the message would still fit, with a wrong value, had its end been cut off.
	openEnded bool
	// showsEnd is set if a text that fits it cannot be a cut piece of any message.
	showsEnd bool
	// width is how many values its events have. Each has a slot, which is its index among them.
	width  uint8
	steps  []step
	fields []Field
	// slots has the slot of each field, or noSlot if the message does not have that field.
	slots [256]uint8

	tags, pattern, example string
}

// step is one piece of a compiled pattern: a literal text, and then whatever op says.
type step struct {
	literal string
	op      op
	// field is what the value that op reads is kept as, or notKept.
	field Field
	// slot is where that value is kept, or noSlot.
	slot    uint8
	choices []string
}

// op says what a step reads after its literal.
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
	// maxWidth is the most values that one event can have, with the one that a trailer adds. A test
	// checks that the formats stay within it.
	maxWidth = 16
	// noSlot stands for the slot of a value that is not kept.
	noSlot = maxWidth
)

// formats has the declared formats, compiled.
var formats = func() []messageFormat {
	table := slices.Clone(declared)
	for id := range table {
		table[id].id = uint8(id)
		table[id].compile()
	}
	return table
}()

// These two formats have no pattern, and are for events that are no message.
var (
	noValues = formatWithoutPattern(254)
	onlyText = formatWithoutPattern(255, fieldText)
)

func formatWithoutPattern(id uint8, fields ...Field) *messageFormat {
	m := &messageFormat{id: id, slots: noSlots}
	for _, f := range fields {
		m.addSlot(f)
	}
	return m
}

var noSlots = [256]uint8(slices.Repeat([]uint8{noSlot}, 256))

// compile turns the pattern into steps, and works out what follows from them.
func (m *messageFormat) compile() {
	for rest := m.pattern; rest != ""; {
		var next step
		next, rest = compileStep(rest)
		m.steps = append(m.steps, next)
	}
	m.assignSlots()
	m.refinement = strings.Contains(m.tags, ",refine") || m.kind == KindThreadFailed

	last := m.steps[len(m.steps)-1]
	m.openEnded = last.slot != noSlot && last.op != opChoice && last.op != opWord
	hasOptionalEnd := slices.Contains(last.choices, "")
	startsAnother := slices.ContainsFunc(declared, func(other messageFormat) bool {
		return other.pattern != m.pattern && strings.HasPrefix(other.pattern, m.pattern)
	})
	m.showsEnd = !m.openEnded && !hasOptionalEnd && !startsAnother
}

// compileStep compiles a pattern up to and including its first placeholder, and returns the rest.
func compileStep(pattern string) (next step, rest string) {
	at := strings.IndexAny(pattern, "{~")
	if at < 0 {
		return step{literal: pattern, field: notKept}, ""
	}
	next = step{literal: pattern[:at], field: notKept}
	if pattern[at] == '~' {
		next.op = opSpaces
		return next, pattern[at+1:]
	}
	placeholder, rest, _ := strings.Cut(pattern[at+1:], "}")
	name, choices, isChoice := strings.Cut(placeholder, ":")
	next.op, next.field = compilePlaceholder(name)
	if isChoice {
		next.op = opChoice
		next.choices = strings.Split(choices, "|")
	}
	return next, rest
}

// compilePlaceholder returns how to read the placeholder with this name, and what to keep it as.
func compilePlaceholder(name string) (op, Field) {
	switch name {
	case "_":
		return opDecimal, notKept
	case "*":
		return opText, notKept
	case "text":
		return opText, fieldText
	case "word":
		return opWord, fieldText
	case "numbers":
		return opNumbers, fieldText
	}
	field := fieldNamed(name)
	if field.IsDecimal() {
		return opDecimal, field
	}
	return opCount, field
}

func fieldNamed(name string) Field {
	for f := range fieldCount {
		if f.String() == name {
			return f
		}
	}
	panic("logparse: a pattern names the unknown field " + name)
}

// assignSlots gives the first slots to the counts, so that a layout can store them one after another,
// as it reads them.
func (m *messageFormat) assignSlots() {
	m.slots = noSlots
	for _, step := range m.steps {
		if step.op == opCount {
			m.addSlot(step.field)
		}
	}
	for _, step := range m.steps {
		if step.op != opCount && step.field != notKept {
			m.addSlot(step.field)
		}
	}
	for i := range m.steps {
		m.steps[i].slot = m.slots[m.steps[i].field]
	}
	slices.Sort(m.fields)
}

// addSlot gives a field the format's next slot.
func (m *messageFormat) addSlot(f Field) {
	m.slots[f] = m.width
	m.width++
	if f != fieldUnit && f != fieldText {
		m.fields = append(m.fields, f)
	}
}

// textSlot returns the slot of the format's text, or noSlot if it keeps none.
func (m *messageFormat) textSlot() uint8 { return m.slots[fieldText] }
