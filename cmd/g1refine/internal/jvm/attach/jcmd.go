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

// askByJcmd serves systems without Linux's /proc.
func (c *Client) askByJcmd(ctx context.Context, command string) (string, error) {
	if c.jcmd == "" {
		jcmd, err := exec.LookPath("jcmd")
		if home := os.Getenv("JAVA_HOME"); err != nil && home != "" {
			jcmd, err = exec.LookPath(filepath.Join(home, "bin", "jcmd"))
		}
		if err != nil {
			return "", errors.New("jcmd is not on PATH or in JAVA_HOME; it comes with a JDK, not a JRE")
		}
		// jcmd reads these from the JVM's file in the temporary directory, without attaching.
		counters, _ := runJcmd(ctx, jcmd, c.PID, "PerfCounter.print") // a failure shows as no counters
		if err := checkCounters(counters); err != nil {
			return "", err
		}
		c.jcmd = jcmd
	}
	return runJcmd(ctx, c.jcmd, c.PID, command)
}

var (
	printedCapability = regexp.MustCompile(`(?m)^sun\.rt\.jvmCapabilities="([01])`)
	printedFewSignals = regexp.MustCompile(`(?m)^java\.rt\.vm(Args|Flags)=.*(-Xrs\b|\+ReduceSignalUsage)`)
)

func checkCounters(counters string) error {
	capability := printedCapability.FindStringSubmatch(counters)
	switch {
	case capability == nil:
		return fmt.Errorf("%w: it is not a JVM, or is another user's, or shares no performance counters", ErrNotListening)
	case capability[1] == "0":
		return errDisabled
	case runtime.GOOS != "windows" && printedFewSignals.MatchString(counters): // Windows attaches without a signal
		return errors.New("it runs with -Xrs, and jcmd would kill it if its socket is gone")
	}
	return nil
}

// jcmdNoise is what jcmd prints around the answer.
var jcmdNoise = regexp.MustCompile(`(?m)^(\d+:|\s+at .*|Command executed successfully)\r?\n`)

// runJcmd hides the user's JVM options from jcmd. It is a JVM too, and would rotate their logs or take their ports.
func runJcmd(ctx context.Context, jcmd string, pid int, command string) (string, error) {
	cmd := exec.CommandContext(ctx, jcmd, strconv.Itoa(pid), command)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains(optionVariables, strings.ToUpper(name)) // Windows ignores case
	})
	cmd.SysProcAttr = proc.OwnGroup()
	output, err := cmd.CombinedOutput()
	answer := jcmdNoise.ReplaceAllString(string(output), "")
	if err != nil {
		return "", fmt.Errorf("jcmd failed (%w): %s", err, Excerpt(answer))
	}
	return answer, nil
}
