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

	// refinement is set if the message is about refinement itself.
	refinement bool
	// openEnded is set if the message would still fit, with a wrong value, had its end been cut off.
	openEnded bool
	// showsEnd is set if a text that fits it cannot be a cut piece of any message.
	showsEnd bool
	// width is how many values its events have. Each value has a slot, and slots count from 1.
	width  uint8
	steps  []step
	fields []Field
	// slots has the slot of each field, or 0 if the message does not have that field.
	slots    [maxFields]uint8
	textSlot uint8

	tags, pattern, example string
}

// step is one piece of a compiled pattern: a literal text, and then whatever op says.
type step struct {
	literal string
	op      op
	// slot is where the value that op reads is kept, or 0 if it is not kept.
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

// A test checks that the formats and fields stay within these limits.
const (
	// maxWidth is the most values that one event can have.
	maxWidth  = 16
	maxFields = 128
)

// These are the indexes of two formats without a pattern, for events that are no message.
const (
	noValues = 254
	onlyText = 255
)

// formats has the compiled formats. It is indexed by a byte, so a lookup needs no bounds check.
var formats = func() (table [256]messageFormat) {
	count := copy(table[:noValues], declared)
	for i := range count {
		table[i].compile()
	}
	table[onlyText].addSlot(fieldText)
	return table
}()

// compile turns the pattern into steps, and works out what follows from them.
func (m *messageFormat) compile() {
	for rest := m.pattern; rest != ""; {
		var next step
		next, rest = m.compileStep(rest)
		m.steps = append(m.steps, next)
	}
	slices.Sort(m.fields)
	m.refinement = strings.Contains(m.tags, ",refine") || m.kind == KindThreadFailed

	last := m.steps[len(m.steps)-1]
	m.openEnded = last.slot != 0 && last.op != opChoice && last.op != opWord
	hasOptionalEnd := slices.Contains(last.choices, "")
	startsAnother := slices.ContainsFunc(declared, func(other messageFormat) bool {
		return other.pattern != m.pattern && strings.HasPrefix(other.pattern, m.pattern)
	})
	m.showsEnd = !m.openEnded && !hasOptionalEnd && !startsAnother
}

// compileStep compiles a pattern up to and including its first placeholder, and returns the rest.
func (m *messageFormat) compileStep(pattern string) (next step, rest string) {
	at := strings.IndexAny(pattern, "{~")
	if at < 0 {
		return step{literal: pattern}, ""
	}
	next.literal = pattern[:at]
	if pattern[at] == '~' {
		next.op = opSpaces
		return next, pattern[at+1:]
	}
	placeholder, rest, _ := strings.Cut(pattern[at+1:], "}")
	name, choices, isChoice := strings.Cut(placeholder, ":")
	next.op, next.slot = m.compilePlaceholder(name)
	if isChoice {
		next.op = opChoice
		next.choices = strings.Split(choices, "|")
	}
	return next, rest
}

// compilePlaceholder returns how to read the placeholder with this name, and the slot to keep it in.
func (m *messageFormat) compilePlaceholder(name string) (op, uint8) {
	switch name {
	case "_":
		return opDecimal, 0
	case "*":
		return opText, 0
	case "text":
		return opText, m.addSlot(fieldText)
	case "word":
		return opWord, m.addSlot(fieldText)
	case "numbers":
		return opNumbers, m.addSlot(fieldText)
	}
	field := fieldNamed(name)
	if field.IsDecimal() {
		return opDecimal, m.addSlot(field)
	}
	return opCount, m.addSlot(field)
}

func fieldNamed(name string) Field {
	for f := range fieldCount {
		if f.String() == name {
			return f
		}
	}
	panic("logparse: a pattern names the unknown field " + name)
}

// addSlot gives a field the format's next slot, and returns that.
func (m *messageFormat) addSlot(f Field) uint8 {
	m.width++
	if f == fieldText {
		m.textSlot = m.width
		return m.width
	}
	m.slots[f] = m.width
	if f != fieldUnit {
		m.fields = append(m.fields, f)
	}
	return m.width
}
