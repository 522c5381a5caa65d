package jvm

import (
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

	"github.com/prometheus/procfs"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/attach"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/ring"
	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/harness"
)

// This file finds JVMs that are already running, and starts to record one.

// A running JVM's ring is five files of 4 MB. Even with a tiny young generation it takes seconds to fill them.
const (
	attachedRotatedFiles = 4
	attachedFileSize     = "4M"
)

// Attach checks that pid is a JVM with G1 that attaching does not harm, and fetches its version, CPUs and flags.
func Attach(ctx context.Context, pid int) (*Process, error) {
	if !proc.IsAlive(pid) {
		return nil, fmt.Errorf("no such process: %d", pid)
	}
	p := &Process{client: attach.Client{PID: pid, MayWake: true}, rotatedFiles: attachedRotatedFiles}
	if err := p.fetchFacts(ctx); err != nil {
		return nil, err
	}
	info, _ := p.client.Ask(ctx, "VM.info") // Without it, some facts are merely unknown.
	p.facts.addInfo(info)
	return p, nil
}

// Uses reports whether the JVM logs to a file, or has it open for another reason.
func (p *Process) Uses(ctx context.Context, path string) bool {
	if proc.CanSee() {
		file, err := os.Stat(path)
		return err == nil && proc.HasOpen(p.client.PID, file)
	}
	absolute, _ := filepath.Abs(path)
	outputs, _ := p.outputs(ctx) // If the JVM does not answer, Start fails.
	return slices.Contains(outputs, absolute)
}

// Start switches logging on. If it succeeds, [Process.Record] must be called to switch it off again.
//
// The ring goes in the JVM's own temporary directory. The JVM's socket there shows that both it and we can use that
// directory, even if the JVM is in another container.
func (p *Process) Start(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx) // If this were cut short, it could leave logging on.
	temp, err := p.client.OpenTempDir()
	if err != nil {
		return err
	}
	defer func() { _ = temp.Close() }() // Closing a directory loses nothing.
	p.clearAllLeftovers(ctx, temp.Path)

	var dir *ring.Dir
	err = temp.AsUser(func() (err error) {
		dir, err = ring.Make(temp.Root, temp.Path, ring.Private)
		return err
	})
	if err != nil {
		return fmt.Errorf("cannot make a directory for the log of JVM %d: %w", p.client.PID, err)
	}
	p.ring = dir.Ring(proc.OwnPID(p.client.PID))
	err = p.startLogging(ctx, dir)
	if err == nil {
		return nil
	}
	stopErr := p.stopLogging(ctx, dir) // Logging may be half on.
	if stopErr != nil {
		p.Warn(stopErr.Error())
	}
	return cmp.Or(err, dir.Close(stopErr == nil))
}

// clearAllLeftovers clears what dead recorders have left in the JVM's temporary directory, in ours, and wherever the
// JVM still logs to.
func (p *Process) clearAllLeftovers(ctx context.Context, jvmTempDir string) {
	clearLeftovers(ctx, p.client.PID, jvmTempDir)
	clearLeftovers(ctx, os.Getpid(), os.TempDir())
	outputs, _ := p.outputs(ctx) // If the JVM does not answer, the next command fails.
	for _, output := range outputs {
		ringDir := filepath.Dir(output)
		clearLeftovers(ctx, p.client.PID, filepath.Dir(ringDir))
	}
}

func (p *Process) startLogging(ctx context.Context, dir *ring.Dir) error {
	answer, err := p.client.Ask(ctx, fmt.Sprintf(
		`VM.log output="file=%s" output_options="filecount=%d,filesize=%s" what=%s decorators=%s`,
		dir.Pattern(), p.rotatedFiles, attachedFileSize, refine.LogSelectors, refine.LogDecorators))
	if err != nil {
		return err
	}
	// VM.log gives its errors as ordinary answers, so only the list shows whether it worked.
	path, err := p.outputIn(ctx, dir)
	if err == nil && path == "" {
		return fmt.Errorf("JVM %d cannot write in %s: %s", p.client.PID, dir.Path, attach.Excerpt(answer))
	}
	return err
}

// Record writes whole lines to out until ctx is done or the JVM has ended, and then switches logging off. It stops
// early if lines are being lost, and copyErr then says why. stopErr says that something of ours is left in the JVM.
func (p *Process) Record(ctx context.Context, out io.Writer) (copyErr, stopErr error) {
	copyErr, stopErr = p.record(ctx, out)
	return copyErr, errors.Join(stopErr, p.ring.Dir.Close(stopErr == nil))
}

// Listed is a running JVM that uses G1.
type Listed struct {
	PID, UID int
	// Program is its main class, jar or module. The arguments are left out, since they may be secret.
	Program string
}

// g1ThreadName matches the names of threads that only a JVM with G1 has.
var g1ThreadName = regexp.MustCompile(`^G1 (Conc#|Main Marker)`)

// List returns the running JVMs that use G1, by pid. It knows them by the names of their threads, so it also finds
// those of other users and of containers, and touches none.
func List() ([]Listed, error) {
	all, err := procfs.AllProcs()
	if err != nil || !proc.CanSee() {
		return nil, errors.New(`this system has no /proc to find JVMs in, but "jps" lists them`)
	}
	var jvms []Listed
	for _, process := range all {
		status, err := process.NewStatus()
		if err != nil || !proc.HasThread(process.PID, g1ThreadName) {
			continue
		}
		effectiveUID := int(status.UIDs[1])
		jvms = append(jvms, Listed{PID: process.PID, UID: effectiveUID, Program: ProgramOf(process.PID)})
	}
	slices.SortFunc(jvms, func(a, b Listed) int { return cmp.Compare(a.PID, b.PID) })
	return jvms, nil
}

// takesValue matches the options of the java launcher whose value is the next argument.
var takesValue = regexp.MustCompile(`^(-cp|-classpath|-p|--(class-path|(upgrade-)?module-path|add-\w+|limit-modules|` +
	`patch-module|enable-native-access|source))$`)

// programAndArguments returns the part of a java command line that begins with the main class, jar or module. It
// returns nil if the executable is not java, or if the command line names no program.
func programAndArguments(commandLine []string) []string {
	if len(commandLine) == 0 || !strings.HasSuffix(commandLine[0], "java") {
		return nil
	}
	for i := 1; i < len(commandLine); i++ {
		argument := strings.TrimPrefix(commandLine[i], "--module=")
		switch {
		case argument == "-version" || argument == "--version": // The launcher prints that, and runs nothing.
			return []string{harness.VersionProbe}
		case takesValue.MatchString(argument):
			i++
		case !strings.HasPrefix(argument, "-") && !strings.HasPrefix(argument, "@"):
			return slices.Concat([]string{argument}, commandLine[i+1:])
		}
	}
	return nil
}

// programOf returns the main class, jar or module of a command line, or else its executable.
func programOf(commandLine []string) string {
	if words := programAndArguments(commandLine); words != nil {
		return words[0]
	}
	if len(commandLine) == 0 {
		return ""
	}
	return commandLine[0]
}

// JavaCommandOf returns what a JVM with this command line would give as its java_command, or "" if that is unclear.
func JavaCommandOf(commandLine []string) string {
	return strings.Join(programAndArguments(commandLine), " ")
}

// ProgramOf returns the main class, jar or module that a process runs, or else its executable. It returns "" if the
// process has ended.
func ProgramOf(pid int) string { return programOf(proc.Arguments(pid)) }
