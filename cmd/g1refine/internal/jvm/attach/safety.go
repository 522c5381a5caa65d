package attach

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
)

// This file decides whether SIGQUIT is safe for a process. It follows signal_thread_entry in HotSpot's os.cpp.

var (
	// Linux keeps 15 bytes of a thread's name. Up to JDK 25 those are the first ones, and later the middle is cut out.
	signalThread   = regexp.MustCompile(`^Signal (Dispatch|\.\.atcher)$`)
	listenerThread = regexp.MustCompile(`^Attach Listener$`)

	// These match files in /proc/PID/maps. One that has been deleted or replaced ends in " (deleted)", and does not.
	mappedLibrary  = regexp.MustCompile(`(?m) (/.*/libjvm\.so)$`)
	mappedCounters = regexp.MustCompile(`(?m) (/.*/hsperfdata_[^/]*/\d+)$`)

	// attachCapability matches the performance counter whose first digit says whether attaching is allowed.
	attachCapability = regexp.MustCompile(`sun\.rt\.jvmCapabilities\x00+([01])`)
	// catchesQuit matches the mask of caught signals in /proc/PID/status if it has SIGQUIT, the third bit.
	catchesQuit = regexp.MustCompile(`(?m)^SigCgt:\s*[0-9a-f]*[4-7c-f]$`)
)

// awaitSafety is [target.checkSafety] that gives a process which has only just started the time to become a JVM.
func (t *target) awaitSafety(ctx context.Context) (err error) {
	const longestStartUp = 4 * time.Second
	proc.Await(time.Until(t.startTime().Add(longestStartUp)), func() bool {
		err = t.checkSafety()
		mayBeStarting := errors.Is(err, errNotAJVM) || errors.Is(err, errNoSignals)
		return !mayBeStarting || ctx.Err() != nil || !proc.IsAlive(t.PID)
	})
	return cmp.Or(err, ctx.Err())
}

// checkSafety returns nil only if SIGQUIT will make the process open its socket, and do nothing else.
func (t *target) checkSafety() error {
	status, _ := t.read("status") // If it cannot be read, SIGQUIT counts as not caught.
	maps, err := t.read("maps")
	switch {
	case err != nil:
		return fmt.Errorf("nothing shows that it is a JVM: %w; run g1refine as its user and group, "+
			"or with CAP_SYS_PTRACE", err)
	case !bytes.Contains(maps, []byte("/libjvm.so")):
		return errNotAJVM
	case !t.isJavaLauncher():
		// The handler of SIGQUIT may be the program's own. Nothing outside the process shows whose it is.
		return errNativeHost
	case !catchesQuit.Match(status) || !proc.HasThread(t.PID, signalThread) || !proc.HasThread(t.PID, proc.VMThread):
		return errNoSignals
	case proc.HasThread(t.PID, listenerThread):
		return t.checkSocketReopens(maps)
	default:
		return t.checkAttachIsAllowed(maps)
	}
}

// isJavaLauncher reports whether the process's executable is java, or another launcher that is built like it, such as
// jshell or one from jpackage. Such a launcher is small, and only calls the JDK's JLI_Launch.
func (t *target) isJavaLauncher() bool {
	executable, err := os.Open(fmt.Sprintf("/proc/%d/exe", t.PID))
	if err != nil {
		return t.isNamedJava() // It may be executable without being readable.
	}
	defer func() { _ = executable.Close() }() // It was only read.
	const maxLauncherBytes = 4 << 20
	content, _ := io.ReadAll(io.LimitReader(executable, maxLauncherBytes))
	return bytes.Contains(content, []byte("JLI_Launch\x00"))
}

func (t *target) isNamedJava() bool {
	path, _ := t.Executable()
	return strings.TrimSuffix(filepath.Base(path), " (deleted)") == "java"
}

// checkSocketReopens decides for a JVM that did open its socket, which has since been deleted. The code that opens
// another came with JDK 14 and some updates of JDK 11, and is known by one of its messages.
func (t *target) checkSocketReopens(maps []byte) error {
	if !bytes.Contains(t.readMapped(maps, mappedLibrary), []byte("Restart Attach Listener")) {
		return errSocketGone
	}
	return nil
}

// checkAttachIsAllowed goes by the JVM's performance counters or, without those, by its options.
func (t *target) checkAttachIsAllowed(maps []byte) error {
	if capability := attachCapability.FindSubmatch(t.readMapped(maps, mappedCounters)); capability != nil {
		if string(capability[1]) == "0" {
			return errDisabled
		}
		return nil
	}
	options, err := t.visibleOptions()
	if err != nil || !t.isNamedJava() { // Another launcher may add options that we cannot see.
		return errMayBeDisabled
	}
	wereDeleted := bytes.Contains(maps, []byte("/hsperfdata_"))
	return checkOptions(options, wereDeleted || !t.userHasName())
}

// checkOptions decides for a JVM whose performance counters cannot be read, by all the options that we can see.
// isAbsenceExplained says that something other than an option is why there are no counters.
func checkOptions(options []string, isAbsenceExplained bool) error {
	has := func(flag string) bool {
		return slices.Contains(options, "-XX:"+flag) || slices.Contains(options, flag) // A flags file has no prefix.
	}
	switch {
	case has("+DisableAttachMechanism"):
		return errDisabled
	case isAbsenceExplained || has("+PerfDisableSharedMem") || has("-UsePerfData"):
		return nil
	default:
		// No option that we can see switched the counters off. So there are others, which may forbid attaching.
		return errMayBeDisabled
	}
}

// optionVariables are the environment variables that a JVM or its launcher takes options from.
var optionVariables = []string{"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"}

// optionFile matches an option that names a file with more options. Its second group is the file.
var optionFile = regexp.MustCompile(`^(@|-XX:Flags=|-XX:VMOptionsFile=)(.+)`)

// visibleOptions returns the words of the JVM's option variables and command line, in the order that the JVM reads
// them, with those of the files that they name. It fails if such a file cannot be read, or has changed since the JVM
// started.
func (t *target) visibleOptions() ([]string, error) {
	arguments, argumentsErr := t.CmdLine()
	environment, environmentErr := t.Environ()
	inVariable := map[string][]string{}
	for _, setting := range environment {
		name, value, _ := strings.Cut(setting, "=")
		inVariable[name] = splitOptions(value)
	}
	options := slices.Concat(
		inVariable["JAVA_TOOL_OPTIONS"], inVariable["JDK_JAVA_OPTIONS"], arguments, inVariable["_JAVA_OPTIONS"])

	const maxFiles = 20 // A file may name another, or itself.
	files := 0
	for i := 0; i < len(options); i++ {
		match := optionFile.FindStringSubmatch(options[i])
		if match == nil {
			continue
		}
		files++
		text, err := t.readFile(match[2], t.startTime().Add(2*time.Second))
		if err != nil || files > maxFiles {
			return options, errMayBeDisabled
		}
		options = slices.Insert(options, i+1, splitOptions(string(text))...)
	}
	return options, errors.Join(argumentsErr, environmentErr)
}

// splitOptions splits text at spaces, and drops quotes. It may split a quoted option in two, which can only make a
// check more careful.
func splitOptions(text string) []string {
	return strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(text))
}

// userHasName reports whether the process's user has a name in its container. A JVM keeps its performance counters
// under that name, and has none without it.
func (t *target) userHasName() bool {
	uid := t.uid
	ranges, _ := t.read("uid_map")
	for line := range strings.Lines(string(ranges)) {
		var inside, outside, length int
		_, err := fmt.Sscan(line, &inside, &outside, &length)
		if err == nil && t.uid >= outside && t.uid < outside+length {
			uid = t.uid - outside + inside
		}
	}
	passwd, _ := t.readFile("/etc/passwd", anyTime) // A minimal image may have none.
	return regexp.MustCompile(fmt.Sprintf(`(?m)^[^:]*:[^:]*:%d:`, uid)).Match(passwd)
}
