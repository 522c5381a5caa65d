package attach

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/procfs"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
)

// target is a process as Linux's /proc shows it.
type target struct {
	procfs.Proc
	user
	// socket and trigger are in its temporary directory, and named for the pid that it knows itself by.
	socket, trigger string
}

// user has a JVM's ids, as we know them.
type user struct{ uid, gid int }

func inspect(pid int) (*target, error) {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return nil, fmt.Errorf("/proc does not show it, so nothing says that it is a JVM: %w", err)
	}
	status, statusErr := process.NewStatus()
	stat, statErr := process.Stat()
	t := &target{Proc: process, user: user{int(status.UIDs[1]), int(status.GIDs[1])}}
	switch {
	case statusErr != nil || statErr != nil:
		return nil, cmp.Or(statusErr, statErr)
	case status.TGID != pid:
		return nil, fmt.Errorf("it is a thread of process %d", status.TGID)
	case os.Geteuid() != 0 && os.Geteuid() != t.uid:
		return nil, fmt.Errorf("it belongs to user %d; run g1refine as that user, or as root", t.uid)
	case stat.State == "T" || stat.State == "t":
		return nil, errors.New("it is stopped")
	}
	ownPID := strconv.Itoa(proc.OwnPID(pid))
	t.socket, t.trigger = ".java_pid"+ownPID, ".attach_pid"+ownPID
	return t, nil
}

// startTime is to the second, and never late. It is long ago if unknown.
func (t *target) startTime() time.Time {
	stat, _ := t.Stat()
	started, _ := stat.StartTime()
	return time.Unix(int64(started), 0)
}

func (t *target) read(name string) ([]byte, error) {
	return os.ReadFile(fmt.Sprintf("/proc/%d/%s", t.PID, name))
}

// readMapped reads the file that a line of the memory map names.
func (t *target) readMapped(maps []byte, name *regexp.Regexp) []byte {
	match := name.FindSubmatch(maps)
	if match == nil {
		return nil
	}
	data, _ := t.readFile(string(match[1]), anyTime) // unreadable counts as absent
	return data
}

// caughtQuit matches a mask of caught signals that has SIGQUIT, the third bit.
var caughtQuit = regexp.MustCompile(`(?m)^SigCgt:\s*[0-9a-f]*[4-7c-f]$`)

// visibleOptions are the words of the command line and of the variables that a JVM takes options from, in the JVM's order,
// with those of the files that they name. It fails if one cannot be read, or has changed since the JVM started.
func (t *target) visibleOptions() ([]string, error) {
	arguments, cmdErr := t.CmdLine()
	environment, envErr := t.Environ()
	inVariable := map[string][]string{}
	for _, setting := range environment {
		name, value, _ := strings.Cut(setting, "=")
		inVariable[name] = splitOptions(value)
	}
	options := slices.Concat(inVariable["JAVA_TOOL_OPTIONS"], inVariable["JDK_JAVA_OPTIONS"], arguments, inVariable["_JAVA_OPTIONS"])
	const mostFiles = 20 // a file may name another, or itself
	for i, files := 0, 0; i < len(options); i++ {
		if named := optionFile.FindStringSubmatch(options[i]); named != nil {
			text, err := t.readFile(named[2], t.startTime().Add(2*time.Second))
			if files++; err != nil || files > mostFiles {
				return options, errMayBeClosed
			}
			options = slices.Insert(options, i+1, splitOptions(string(text))...)
		}
	}
	return options, errors.Join(cmdErr, envErr)
}

var optionFile = regexp.MustCompile(`^(@|-XX:Flags=|-XX:VMOptionsFile=)(.+)`)

// hasName reports whether the process's user has a name in its container. A JVM's counters go by that name.
func (t *target) hasName() bool {
	passwd, _ := t.readFile("/etc/passwd", anyTime) // a distroless image may have none
	uid := t.uid
	ranges, _ := t.read("uid_map")
	for line := range strings.Lines(string(ranges)) {
		var inside, outside, length int
		if _, err := fmt.Sscan(line, &inside, &outside, &length); err == nil && t.uid >= outside && t.uid < outside+length {
			uid = t.uid - outside + inside
		}
	}
	return regexp.MustCompile(fmt.Sprintf(`(?m)^[^:]*:[^:]*:%d:`, uid)).Match(passwd)
}
