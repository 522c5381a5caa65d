package jvm

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/g1refine/g1refine/refine"
)

// Launch is a command whose JVMs are to log.
type Launch struct {
	Command []string
	// Log is the absolute path for the first JVM's log. Others get their pid before its extension.
	Log       string
	Overwrite bool
	// Limit, if not 0, is when to ask the command to end.
	Limit          time.Duration
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Signals are passed on to the command.
	Signals chan os.Signal

	prefix string // of the names that JVMs open their logs under
	logs   []string
}

// optionsVariable is read by the java launcher from JDK 9 on. JAVA_TOOL_OPTIONS
// would reach JDK 8 as well, which refuses to start with -Xlog.
const optionsVariable = "JDK_JAVA_OPTIONS"

func temporaryName(path string) string { return path + ".tmp-" + rand.Text()[:6] }

// Run runs the command to its end, and returns its exit status and the logs
// written. The status is -1 if the command did not start.
func (l *Launch) Run(ctx context.Context) (status int, logs []string, err error) {
	l.prefix = temporaryName(l.Log) + "-"
	// A JVM that cannot open its log refuses to start, so find that out first.
	if err := errors.Join(os.WriteFile(l.prefix, nil, 0o666), os.Remove(l.prefix)); err != nil {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		return 0, nil, fmt.Errorf("cannot write %s: %w", l.Log, err)
	}
	option := fmt.Sprintf(`-Xlog:%s:file="%s%%p":%s:filecount=0`, refine.LogSelectors, l.prefix, refine.LogDecorators)
	quoted := "'" + strings.ReplaceAll(option, "'", `'"'"'`) + "'"

	cmd := exec.CommandContext(ctx, l.Command[0], l.Command[1:]...)
	cmd.Env = append(os.Environ(), optionsVariable+"="+strings.TrimSpace(os.Getenv(optionsVariable)+" "+quoted))
	cmd.Stdin, cmd.Stdout, cmd.Stderr = l.Stdin, l.Stdout, l.Stderr
	if l.Signals != nil {
		signal.Notify(l.Signals, passedOn...)
	}
	if err := cmd.Start(); err != nil {
		return -1, nil, err
	}
	l.supervise(cmd)
	l.nameLogs(true)
	if wait, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
		return 128 + int(wait.Signal()), l.logs, nil
	}
	return cmd.ProcessState.ExitCode(), l.logs, nil
}

// supervise ignores errors from signalling, which mean that the command has just ended.
func (l *Launch) supervise(cmd *exec.Cmd) {
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // the status is in ProcessState
		close(ended)
	}()
	var limit <-chan time.Time
	if l.Limit > 0 {
		limit = time.After(l.Limit)
	}
	ticker := time.NewTicker(200 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case <-ended:
			return
		case sig := <-l.Signals:
			_ = cmd.Process.Signal(sig)
		case <-limit:
			_ = terminate(cmd.Process)
		case <-ticker.C:
			l.nameLogs(false)
		}
	}
}

// nameLogs gives new logs their lasting names. A JVM goes on writing to a renamed
// file, so it can be watched; where an open file cannot be renamed, that waits for the end.
func (l *Launch) nameLogs(isLast bool) {
	dir, prefix := filepath.Split(l.prefix)
	entries, _ := os.ReadDir(dir) // it was writable a moment ago
	var pids []int
	for _, entry := range entries {
		if rest, ok := strings.CutPrefix(entry.Name(), prefix); ok {
			if pid, err := strconv.Atoi(rest); err == nil {
				pids = append(pids, pid)
			}
		}
	}
	slices.Sort(pids)
	for _, pid := range pids {
		opened, lasting := l.prefix+strconv.Itoa(pid), l.nameFor(pid)
		if os.Rename(opened, lasting) == nil {
			l.logs = append(l.logs, lasting)
		} else if isLast {
			l.logs = append(l.logs, opened)
		}
	}
}

func (l *Launch) nameFor(pid int) string {
	extension := filepath.Ext(l.Log)
	stem := strings.TrimSuffix(l.Log, extension) + "-" + strconv.Itoa(pid)
	name := l.Log
	for attempt := 0; ; attempt++ {
		_, err := os.Lstat(name)
		if !slices.Contains(l.logs, name) && (err != nil || l.Overwrite && name == l.Log) {
			return name
		}
		if name = stem + extension; attempt > 0 {
			name = stem + "-" + strconv.Itoa(attempt+1) + extension
		}
	}
}
