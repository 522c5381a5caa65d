package jvm

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/attach"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
	"github.com/g1refine/g1refine/refine"
)

// unloggable is what would end a log's name for the JVM, or what it would replace.
var unloggable = regexp.MustCompile(`["\n]|%(p|t|hn)`)

// CheckLogPath refuses an absolute path that cannot be given to a JVM.
func CheckLogPath(path string) error {
	if unloggable.MatchString(path) {
		return errors.New("the JVM cannot log to a path with a quote, a newline, %p, %t or %hn in it")
	}
	return nil
}

func temporaryName(path string) string { return path + ".tmp-" + rand.Text()[:6] }

func outputArgument(path string) string { return `output="file=` + path + `"` }

func (p *Process) logsTo(ctx context.Context, path string) (bool, error) {
	list, err := p.client.Ask(ctx, "VM.log list")
	return strings.Contains(list, " file="+path+" "), err
}

// StartLogging adds a log output of its own, in place of any file at path, and returns
// the file for Annotate to append to. If it fails, all is as it was.
func (p *Process) StartLogging(ctx context.Context, path string) (*os.File, error) {
	if err := p.checkPath(ctx, path); err != nil {
		return nil, err
	}
	aside := temporaryName(path)
	hadFile := os.Rename(path, aside) == nil
	var file *os.File
	err := p.addOutput(ctx, path, "filecount=0")
	if err == nil {
		file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	}
	if err != nil {
		_ = p.StopLogging(ctx, path) // it may be half on; the first error is the one to tell
		if hadFile {
			err = errors.Join(err, os.Rename(aside, path))
		}
		return nil, err
	}
	if hadFile {
		_ = os.Remove(aside) // at worst the old log stays, under another name
	}
	return file, nil
}

// checkPath refuses a file that the JVM has a use for, and a directory that is not the same for it as for us.
func (p *Process) checkPath(ctx context.Context, path string) error {
	pid := p.client.PID
	isTaken, err := p.logsTo(ctx, path)
	if err != nil {
		return err
	}
	if file, err := os.Stat(path); isTaken || err == nil && proc.HasOpen(pid, file) {
		return fmt.Errorf("JVM %d already logs to %s; choose another file", pid, path)
	}
	dir, err := filepath.EvalSymlinks(filepath.Dir(path))
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	if !attach.SeesAsWeDo(pid, dir) {
		return fmt.Errorf("JVM %d does not see %s as we do; if it is in a container, run g1refine in it too", pid, dir)
	}
	return nil
}

func (p *Process) addOutput(ctx context.Context, path, options string) error {
	answer, err := p.client.Ask(ctx, fmt.Sprintf(`VM.log %s output_options=%q what=%s decorators=%s`,
		outputArgument(path), options, refine.LogSelectors, refine.LogDecorators))
	if err != nil {
		return err
	}
	isOn, err := p.logsTo(ctx, path)
	if err == nil && !isOn {
		return fmt.Errorf("JVM %d cannot write %s: %s", p.client.PID, path, attach.Excerpt(answer))
	}
	return err
}

// StopLogging removes the output at path, and no other.
func (p *Process) StopLogging(ctx context.Context, path string) error {
	if p.HasEnded() {
		return nil
	}
	isOn, err := p.logsTo(ctx, path)
	if err == nil && isOn {
		_, offErr := p.client.Ask(ctx, "VM.log "+outputArgument(path)+" what=all=off")
		isOn, err = p.logsTo(ctx, path)
		err = cmp.Or(offErr, err)
	}
	if (err != nil || isOn) && !p.endsSoon(ctx) {
		return errors.Join(err, fmt.Errorf("JVM %d may still be logging; stop that with: jcmd %[1]d VM.log '%s' what=all=off",
			p.client.PID, outputArgument(path)))
	}
	return nil
}

// endsSoon allows for a JVM that fails to answer because it is on its way out, as after a Ctrl-C that reached it too.
func (p *Process) endsSoon(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	p.awaitEnd(ctx)
	return p.HasEnded()
}
