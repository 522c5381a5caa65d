package heap

// This file has every sentence that a user reads from this package.

import (
	"errors"
	"fmt"
	"time"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// ErrNotLinux is the error of [Sample] on any other system.
var ErrNotLinux = errors.New("a JVM's heap can be read only on Linux; " +
	"run the application and g1refine there, or together in one container")

// ErrNoProcess is wrapped by the error of [Sample] if the JVM ended before it could be watched.
var ErrNoProcess = errors.New("there is no such process, or it has ended")

// These are the other reasons that errCannotRead gives.
var (
	errNoJVM = errors.New("it is not a JVM, since it has not loaded libjvm.so; " +
		"give the pid of the java process itself, which jps shows")
	errNotHotSpot = errors.New("it is not a 64-bit HotSpot JVM, so it has no G1 heap that g1refine can read")
	errStarting   = errors.New("the JVM had not finished starting")
	errNotG1      = errors.New("it does not use G1; run it with -XX:+UseG1GC")
	errStopped    = errors.New("the JVM is stopped, by a signal such as Ctrl-Z or by a debugger, " +
		`so it stores nothing; let it run, for example with "kill -CONT", and try again`)
	errPermission = errors.New("permission denied; run g1refine as the JVM's user or as root, which in a container " +
		"needs CAP_SYS_PTRACE. If kernel.yama.ptrace_scope is 1, let g1refine start the JVM: give its command after --")
)

func errUnknownLayout(detail string) error {
	return fmt.Errorf("this JVM lays out its memory in a way that g1refine does not know (%s); "+
		"g1refine knows JDK 11 to 28", detail)
}

func errCannotRead(pid int, reason error) error {
	return fmt.Errorf("cannot read the heap of process %d: %w", pid, reason)
}

// These are the codes of the warnings.
const (
	codeTooFewStores = "too-few-stores"
	codeUnparsed     = "unparsed"
	codeStopped      = "stopped"
)

func warning(code, message string) result.Warning {
	return result.Warning{Code: code, Message: message, Count: 1}
}

func warnTooFewCards(seen uint64) result.Warning {
	return warning(codeTooFewStores, fmt.Sprintf("too few stores were seen to name a field (%s). "+
		"Either the application stores few references into old objects, or it was not watched for long enough "+
		"under load. A JVM's first %s are left out", units.Plural(seen, "card"), units.Duration(startUp.Seconds())))
}

func warnLowRate() result.Warning {
	return warning(codeTooFewStores, "these stores cost little: together they dirty less than one card a millisecond")
}

func warnWideMargins() result.Warning {
	return warning(codeTooFewStores, "too few stores were seen to tell which fields matter; "+
		"watch for longer, under a steady load")
}

func warnUnparsed(share float64) result.Warning {
	return warning(codeUnparsed, fmt.Sprintf("no field is named, because the objects on %s of the dirtied cards could "+
		"not be decoded; this JVM may lay out its objects in a way that g1refine does not know", units.Percent(share)))
}

func warnStopped(d time.Duration) result.Warning {
	return warning(codeStopped, fmt.Sprintf("the JVM was stopped for %s of the time that it was watched, "+
		"by a signal such as Ctrl-Z or by a debugger", units.Duration(d.Seconds())))
}
