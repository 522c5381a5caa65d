package attach

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
)

var (
	// Linux keeps 15 bytes of a thread's name. Up to JDK 25 they are the first; later the middle is cut out.
	signalThread   = regexp.MustCompile(`^Signal (Dispatch|\.\.atcher)$`)
	listenerThread = regexp.MustCompile(`^Attach Listener$`)

	// A file that has been deleted or replaced does not match, as " (deleted)" follows its name.
	mappedLibrary  = regexp.MustCompile(`(?m) (/.*/libjvm\.so)$`)
	mappedCounters = regexp.MustCompile(`(?m) (/.*/hsperfdata_[^/]*/\d+)$`)

	// The first digit of this counter says whether the JVM takes attaches.
	attachCapability = regexp.MustCompile(`sun\.rt\.jvmCapabilities\x00+([01])`)
)

var (
	errNotAJVM     = errors.New("it is not a JVM")
	errNoSignals   = errors.New("attaching takes SIGQUIT, which could kill it: it runs with -Xrs and its socket in /tmp is gone, or it is still starting, or it is not HotSpot 9 or later")
	errDisabled    = errors.New(`it runs with -XX:+DisableAttachMechanism, and would print a thread dump; start it under "g1refine record --" instead`)
	errSocketGone  = errors.New("its socket in /tmp is gone, and nothing shows that this JDK would open another instead of printing a thread dump")
	errMayBeClosed = errors.New("it shares no performance counters to show that it takes attaches, and if not it would print a thread dump; " +
		`if you know that it does, run "jcmd PID VM.version" once, or start it with -XX:+StartAttachListener`)
)

// awaitSafety gives a process that has only just begun the time to become a JVM.
func (t *target) awaitSafety(ctx context.Context) (err error) {
	const startUp = 4 * time.Second
	proc.Await(time.Until(t.startTime().Add(startUp)), func() bool {
		err = t.checkSafety()
		mayBeStarting := errors.Is(err, errNotAJVM) || errors.Is(err, errNoSignals)
		return !mayBeStarting || ctx.Err() != nil || !proc.IsAlive(t.PID)
	})
	return cmp.Or(err, ctx.Err())
}

// checkSafety returns nil only if SIGQUIT will make the process listen, and do nothing else.
// It follows signal_thread_entry in HotSpot's os.cpp.
func (t *target) checkSafety() error {
	status, _ := t.read("status") // unreadable counts as not caught
	maps, err := t.read("maps")
	switch {
	case err != nil:
		return fmt.Errorf("nothing shows that it is a JVM: %w; run g1refine as its user and group, or with CAP_SYS_PTRACE", err)
	case !bytes.Contains(maps, []byte("/libjvm.so")):
		return errNotAJVM
	case !caughtQuit.Match(status) || !proc.HasThread(t.PID, signalThread) || !proc.HasThread(t.PID, proc.VMThread):
		return errNoSignals
	case proc.HasThread(t.PID, listenerThread):
		// The code that opens a lost socket again came with JDK 14 and some updates of 11, and has this message.
		if !bytes.Contains(t.readMapped(maps, mappedLibrary), []byte("Restart Attach Listener")) {
			return errSocketGone
		}
		return nil
	}
	if capability := attachCapability.FindSubmatch(t.readMapped(maps, mappedCounters)); capability != nil {
		if string(capability[1]) == "0" {
			return errDisabled
		}
		return nil
	}
	options, err := t.visibleOptions()
	launcher, _ := t.Executable() // unknown counts as another program, which may pass options of its own
	if err != nil || strings.TrimSuffix(filepath.Base(launcher), " (deleted)") != "java" {
		return errMayBeClosed
	}
	return checkOptions(options, bytes.Contains(maps, []byte("/hsperfdata_")) || !t.hasName())
}

// checkOptions decides for a JVM whose counters cannot be read, and whose options are in sight.
// isExplained says that something other than an option is why they cannot.
func checkOptions(options []string, isExplained bool) error {
	has := func(flag string) bool { // a flags file leaves the prefix out
		return slices.Contains(options, "-XX:"+flag) || slices.Contains(options, flag)
	}
	switch {
	case has("+DisableAttachMechanism"):
		return errDisabled
	case !isExplained && !has("+PerfDisableSharedMem") && !has("-UsePerfData"):
		return errMayBeClosed // nothing in sight switched the counters off, so something out of sight did
	}
	return nil
}

// optionVariables are those that a JVM or its launcher takes options from.
var optionVariables = []string{"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"}

// splitOptions may split a quoted option in two, which can only make a check more careful.
func splitOptions(text string) []string {
	return strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(text))
}
