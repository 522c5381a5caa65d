package attach

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
)

// askByJcmd is for systems without Linux's /proc.
func (c *Client) askByJcmd(ctx context.Context, command string) (string, error) {
	if c.jcmd == "" {
		jcmd, err := findJcmd()
		if err != nil {
			return "", err
		}
		// jcmd reads the counters from the JVM's file in the temporary directory, without attaching.
		counters, _ := runJcmd(ctx, jcmd, c.PID, "PerfCounter.print") // A failure shows as no counters.
		if err := checkCounters(counters); err != nil {
			return "", err
		}
		if wouldSignalNativeHost(c.PID) {
			return "", errNativeHost
		}
		c.jcmd = jcmd
	}
	return runJcmd(ctx, c.jcmd, c.PID, command)
}

func findJcmd() (string, error) {
	path, err := exec.LookPath("jcmd")
	if home := os.Getenv("JAVA_HOME"); err != nil && home != "" {
		path, err = exec.LookPath(filepath.Join(home, "bin", "jcmd"))
	}
	if err != nil {
		return "", errors.New("jcmd is not on PATH or in JAVA_HOME; it comes with a JDK, but not with a JRE")
	}
	return path, nil
}

// These match lines of the answer to PerfCounter.print.
var (
	printedCapability     = regexp.MustCompile(`(?m)^sun\.rt\.jvmCapabilities="([01])`)
	printedReducedSignals = regexp.MustCompile(`(?m)^java\.rt\.vm(Args|Flags)=.*(-Xrs\b|\+ReduceSignalUsage)`)
)

// attachesBySignal is false on Windows, where jcmd starts a thread in the JVM instead.
const attachesBySignal = runtime.GOOS != "windows"

// checkCounters returns nil if a JVM's performance counters show that jcmd cannot harm it.
func checkCounters(counters string) error {
	capability := printedCapability.FindStringSubmatch(counters)
	switch {
	case capability == nil:
		return fmt.Errorf("%w: it is not a JVM, or is another user's, or has no performance counters", ErrNotListening)
	case capability[1] == "0":
		return errDisabled
	case attachesBySignal && printedReducedSignals.MatchString(counters):
		return errNoSignalsByJcmd
	}
	return nil
}

// wouldSignalNativeHost reports whether a JVM has no socket yet, and runs in an executable other than java.
func wouldSignalNativeHost(pid int) bool {
	if !attachesBySignal {
		return false
	}
	if _, err := os.Lstat(filepath.Join(os.TempDir(), ".java_pid"+strconv.Itoa(pid))); err == nil {
		return false
	}
	name := proc.Name(pid)
	return name != "" && name != "java"
}

// jcmdNoise matches what jcmd prints around the answer.
var jcmdNoise = regexp.MustCompile(`(?m)^(\d+:|\s+at .*|Command executed successfully)\r?\n`)

// runJcmd returns jcmd's answer to a command. It hides the user's option variables, because jcmd is a JVM too, and
// would rotate the user's logs or take their ports.
func runJcmd(ctx context.Context, jcmd string, pid int, command string) (string, error) {
	cmd := exec.CommandContext(ctx, jcmd, strconv.Itoa(pid), command)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains(optionVariables, strings.ToUpper(name)) // Windows ignores case.
	})
	cmd.SysProcAttr = proc.OwnGroup()
	output, err := cmd.CombinedOutput()
	answer := jcmdNoise.ReplaceAllString(string(output), "")
	if err != nil {
		return "", fmt.Errorf("jcmd failed (%w): %s", err, Excerpt(answer))
	}
	return answer, nil
}
