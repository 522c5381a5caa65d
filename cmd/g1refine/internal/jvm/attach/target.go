package attach

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/prometheus/procfs"
)

// target is a process as Linux's /proc shows it.
type target struct {
	procfs.Proc
	uid int
	// socket and trigger are in the process's own /tmp, and named for the pid that it knows itself by.
	socket, trigger string
}

func inspect(pid int) (*target, error) {
	proc, err := procfs.NewProc(pid)
	if err != nil {
		return nil, fmt.Errorf("/proc does not show it, so nothing says that it is a JVM: %w", err)
	}
	status, err := proc.NewStatus()
	if err != nil {
		return nil, err
	}
	t := &target{Proc: proc, uid: int(status.UIDs[1])}
	stat, err := proc.Stat()
	switch {
	case err != nil:
		return nil, err
	case status.TGID != pid:
		return nil, fmt.Errorf("it is a thread of process %d", status.TGID)
	case os.Geteuid() != 0 && os.Geteuid() != t.uid:
		return nil, fmt.Errorf("it belongs to user %d; run g1refine as that user", t.uid)
	case stat.State == "T" || stat.State == "t":
		return nil, errors.New("it is stopped")
	}
	ownPID := strconv.Itoa(pid)
	if n := len(status.NSpids); n > 0 {
		ownPID = strconv.FormatUint(status.NSpids[n-1], 10)
	}
	tmp := rootOf(pid) + "/tmp"
	t.socket, t.trigger = tmp+"/.java_pid"+ownPID, tmp+"/.attach_pid"+ownPID
	return t, nil
}

// rootOf returns what to put before a process's absolute paths to reach its files, even in
// another container. It is empty where the system offers no such way.
func rootOf(pid int) string {
	root := "/proc/" + strconv.Itoa(pid) + "/root"
	if _, err := os.Stat(root); err != nil {
		return ""
	}
	return root
}

func (t *target) read(name string) ([]byte, error) {
	return os.ReadFile(filepath.Join("/proc", strconv.Itoa(t.PID), name))
}

// readMapped reads the file that a line of the memory map names.
func (t *target) readMapped(maps []byte, name *regexp.Regexp) []byte {
	match := name.FindSubmatch(maps)
	if match == nil {
		return nil
	}
	data, _ := os.ReadFile(rootOf(t.PID) + string(match[1])) // unreadable counts as absent
	return data
}

var caughtSignals = regexp.MustCompile(`SigCgt:\s*([0-9a-f]+)`)

func (t *target) catchesQuit() bool {
	status, _ := t.read("status") // unreadable counts as not caught
	caught := caughtSignals.FindSubmatch(status)
	if caught == nil {
		return false
	}
	mask, err := strconv.ParseUint(string(caught[1]), 16, 64)
	return err == nil && mask&(1<<(syscall.SIGQUIT-1)) != 0
}

func (t *target) hasThread(name *regexp.Regexp) bool {
	threads, _ := procfs.AllThreads(t.PID) // none, if it has ended
	return slices.ContainsFunc(threads, func(thread procfs.Proc) bool {
		comm, err := thread.Comm()
		return err == nil && name.MatchString(comm)
	})
}

// visibleOptions are the words of the command line and of the variables that a JVM takes options from.
func (t *target) visibleOptions() ([]string, error) {
	options, cmdErr := t.CmdLine()
	environment, envErr := t.Environ()
	for _, setting := range environment {
		if name, value, _ := strings.Cut(setting, "="); slices.Contains(optionVariables, name) {
			options = append(options, splitOptions(value)...)
		}
	}
	return options, errors.Join(cmdErr, envErr)
}

func (t *target) isAlive() bool {
	stat, err := t.Stat()
	return err == nil && stat.State != "Z"
}

func (t *target) signal(sig os.Signal) error {
	process, err := os.FindProcess(t.PID)
	if err != nil {
		return err
	}
	return errors.Join(process.Signal(sig), process.Release())
}
