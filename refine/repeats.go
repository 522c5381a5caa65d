package refine

import (
	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/position"
	"github.com/g1refine/g1refine/refine/internal/repeat"
	"github.com/g1refine/g1refine/refine/internal/split"
	"github.com/g1refine/g1refine/refine/internal/warn"
)

// dropRepeats routes an event, unless its JVM's filter drops it as a repeat or holds it until later lines tell.
func (a *Analyzer) dropRepeats(e *logparse.Event) error {
	seam := a.reading.seam
	a.reading.seam = repeat.NoSeam
	for {
		jvm := a.splitter.Writer(e)
		if jvm == nil {
			return a.route(e, nil)
		}
		switch jvm.Repeats.Sift(e, jvm, seam) {
		case repeat.New:
			return a.route(e, jvm)
		case repeat.Taken:
			a.warnOfRepeats(jvm)
			return nil
		case repeat.Interrupts:
			if err := a.settle(jvm, e); err != nil {
				return err
			}
		}
	}
}

// settle drops or routes the lines that a JVM's filter holds; next is the line after them, if there is one.
func (a *Analyzer) settle(jvm *split.JVM, next *logparse.Event) error {
	released, inDoubt := jvm.Repeats.Settle(next, jvm)
	a.warnOfRepeats(jvm)
	if len(released) == 0 {
		return nil
	}
	first := released[0]
	jvm.Repeats.Remember(first)
	if inDoubt {
		jvm.MarkDoubt(position.Place{Path: a.reading.Path, Line: first.Line})
	}
	err := a.route(first, a.splitter.Writer(first))
	for i := 1; i < len(released) && err == nil; i++ {
		err = a.dropRepeats(released[i])
	}
	return err
}

// settleAll is for a point past which no line can be held: the end of a file, or of a test's JVM.
func (a *Analyzer) settleAll() error {
	for {
		jvm := a.splitter.Holding()
		if jvm == nil {
			return nil
		}
		if err := a.settle(jvm, nil); err != nil {
			return err
		}
	}
}

func (a *Analyzer) warnOfRepeats(jvm *split.JVM) {
	dropped := jvm.Repeats.TakeDropped()
	for range dropped.Count {
		a.warnings.Add(warn.Duplicate, position.Place{Path: a.reading.Path, Line: dropped.FirstLine},
			"lines come twice, and were counted once; pieces of the log overlap, or the JVM logs to two outputs that end in this one")
	}
}
