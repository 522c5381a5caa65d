package heap

// This file has the rules for what is part of a container, and what can be its owner.

import (
	"slices"
	"strings"
)

// containers lists the packages and classes that are looked through, beside arrays and the JDK's own classes.
type containers []string

var jdkPackages = []string{"java", "javax", "jdk", "sun", "com.sun"}

// includes reports whether a class is a container's. A name covers its sub-packages and its nested classes.
func (c containers) includes(class string) bool {
	isWithin := func(name string) bool {
		rest, ok := strings.CutPrefix(class, name)
		return ok && (rest == "" || rest[0] == '.' || rest[0] == '$')
	}
	isArray := strings.HasSuffix(class, "[]")
	return isArray || slices.ContainsFunc(jdkPackages, isWithin) || slices.ContainsFunc(c, isWithin)
}

// needsOwner reports whether a written site says too little by itself.
func (c containers) needsOwner(s site) bool { return !s.isStatic && c.includes(s.class) }

// role says what a link means for the path that it is on.
type role uint8

const (
	// insideContainer is an array's element, or a field of a class that is looked through.
	insideContainer role = iota
	// threadLocalKey leads from an entry of a thread's map to its ThreadLocal, whose holder is the better owner.
	threadLocalKey
	// inheritedField is a field that an application's class inherits from a container, such as the table of a subclass
	// of HashMap. The path goes on, but this field is the owner if no better one is found.
	inheritedField
	// otherRoot ends a path outside the application's own fields: at Thread.threadLocals, at a static field of a class
	// that is looked through, or at a variable that a lambda has captured.
	otherRoot
	// applicationField ends a path at a field that the application declares.
	applicationField
)

func (r role) endsPath() bool { return r >= otherRoot }

// roleOf returns the role of a link that goes through a slot.
func (c containers) roleOf(s slot) role {
	isContainer := c.includes(s.site.class)
	switch {
	case isThreadLocalMap(s), isContainer && s.site.isStatic:
		return otherRoot
	case isContainer:
		return insideContainer
	case strings.Contains(s.site.class, "$$Lambda"):
		return otherRoot
	case c.includes(s.field.declaredBy):
		return inheritedField
	default:
		return applicationField
	}
}

// isThreadLocalMap reports whether a slot is where a thread keeps the values of its thread-locals.
func isThreadLocalMap(s slot) bool {
	return s.field.declaredBy == "java.lang.Thread" &&
		(s.field.name == "threadLocals" || s.field.name == "inheritableThreadLocals")
}

// rank orders the owners that are found for one sample.
type rank uint8

const (
	noOwner rank = iota
	// lesserOwner is an inheritedField or an otherRoot.
	lesserOwner
	// unreferencedOwner is an applicationField of an object that nothing is known to refer to. The object may be
	// garbage, or be held only by a local variable.
	unreferencedOwner
	// bestOwner is an applicationField that is static, or whose object is referred to. It ends the search for a sample.
	bestOwner
)

func (l *link) rank() rank {
	switch {
	case l.role < inheritedField:
		return noOwner
	case l.role < applicationField:
		return lesserOwner
	case l.slot.site.isStatic || l.holder.isReferenced:
		return bestOwner
	default:
		return unreferencedOwner
	}
}

// threadLocalEntry is the class that pairs a ThreadLocal with its value for one thread.
const threadLocalEntry = "java.lang.ThreadLocal$ThreadLocalMap$Entry"

// isChainLink reports whether a slot links two objects of one class, as in a list or a tree.
func isChainLink(s slot, held *node) bool { return s.holder.class.at == held.class.at }

// backPointers are the usual names of the field by which a node of a tree or a list points at the node that holds it.
var backPointers = []string{"parent", "prev", "previous"}

// leadsAway reports whether a slot's holder is further from the container's root than the node that it points at.
// Following such links would only visit ever more of the container's nodes. The same goes for the links that keep a
// LinkedHashMap's entries in order, since its table holds them all.
func leadsAway(s slot, held *node) bool {
	isBackPointer := isChainLink(s, held) && slices.Contains(backPointers, s.field.name)
	return isBackPointer || s.field.declaredBy == "java.util.LinkedHashMap$Entry"
}
