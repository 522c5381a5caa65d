package jvm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/g1refine/g1refine/refine"
)

func outputArgument(path string) string { return `output="file=` + path + `"` }

func (p *Process) logsTo(ctx context.Context, path string) (bool, error) {
	list, err := p.run(ctx, "VM.log", "list")
	return strings.Contains(list, " file="+path+" "), err
}

// StartLogging adds a log output of its own, in place of any file at path, and
// keeps the JVM's facts in it. If it fails, all is as it was.
func (p *Process) StartLogging(ctx context.Context, path string) error {
	isTaken, err := p.logsTo(ctx, path)
	if err != nil {
		return err
	}
	if isTaken || hasOpen(p.pid, path) {
		return fmt.Errorf("JVM %d already logs to %s; choose another file", p.pid, path)
	}
	aside := temporaryName(path)
	hadFile := os.Rename(path, aside) == nil
	if err = p.addOutput(ctx, path); err != nil {
		_ = p.StopLogging(ctx, path) // it may be half on; the first error is the one to tell
		if hadFile {
			err = errors.Join(err, os.Rename(aside, path))
		}
		return err
	}
	if hadFile {
		_ = os.Remove(aside) // at worst the old log stays, under another name
	}
	return nil
}

func (p *Process) addOutput(ctx context.Context, path string) error {
	answer, err := p.run(ctx, "VM.log", outputArgument(path), "output_options=filecount=0",
		"what="+refine.LogSelectors, "decorators="+refine.LogDecorators)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	switch {
	case errors.Is(err, os.ErrNotExist) && answer != "":
		return fmt.Errorf("JVM %d cannot write %s: %s", p.pid, path, oneLine(answer))
	case errors.Is(err, os.ErrNotExist):
		return fmt.Errorf("JVM %d accepted %s, but the file is not there; if the JVM is in a container, run g1refine in it too", p.pid, path)
	case err != nil:
		return err
	}
	// One append, so that it lands between two of the JVM's lines.
	const lead = "Recorded by g1refine: "
	_, err = file.WriteString(lead + strings.Join(p.facts, "\n"+lead) + "\n")
	return errors.Join(err, file.Close())
}

// StopLogging removes the output that StartLogging added, and no other.
func (p *Process) StopLogging(ctx context.Context, path string) error {
	if !isAlive(p.pid) {
		return nil
	}
	isOn, err := p.logsTo(ctx, path)
	if err == nil && isOn {
		if _, err = p.run(ctx, "VM.log", outputArgument(path), "what=all=off"); err == nil {
			isOn, err = p.logsTo(ctx, path)
		}
	}
	if (err != nil || isOn) && isAlive(p.pid) {
		return errors.Join(err, fmt.Errorf("JVM %d may still be logging; stop that with: jcmd %d VM.log '%s' what=all=off",
			p.pid, p.pid, outputArgument(path)))
	}
	return nil
}
