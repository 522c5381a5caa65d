package jvm

import (
	"archive/zip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
	"github.com/g1refine/g1refine/refine/harness"
	"github.com/g1refine/g1refine/refine/recorded"
	"github.com/g1refine/g1refine/refine/result"
)

// This file works out what each of a command's JVMs was for. Package harness makes the decisions, and this file gets
// it the evidence: what each JVM runs, and what JMH prints.

// identify notes what a JVM runs, unless javaCommand is "". It then marks the logs of the JVMs that are known by now
// to be helpers, so that the file which the user named leads to the application even while it is recorded.
func (r *recorder) identify(jvm *launchedJVM, javaCommand string) {
	if javaCommand == "" {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	jvm.javaCommand = javaCommand
	program := harness.ProgramOf(javaCommand)
	if harness.RoleOfProgram(program) != result.NoHelper {
		jvm.file.MarkAsHelper()
	}
	if harness.IsJMHFork(program) && !r.hasSeenFork { // Only this shows that an earlier JVM is JMH's own.
		r.hasSeenFork = true
		for i, role := range r.roles() {
			if role != result.NoHelper {
				r.jvms[i].file.MarkAsHelper()
			}
		}
	}
}

// roles returns the role of each of r.jvms. The caller holds r.mu, or is the only one left.
func (r *recorder) roles() []result.HelperRole {
	programs := make([]string, len(r.jvms))
	for i, jvm := range r.jvms {
		programs[i] = harness.ProgramOf(jvm.javaCommand)
	}
	return harness.Roles(programs)
}

// mainJVM returns the JVM whose log is to have the name that the user gave, or nil if there was no JVM.
//
// That is the first JVM which is not a helper, and which paused at least a tenth as often as the one that paused most.
// The second condition passes over launchers that are not known by name. If none paused, it is the longest-lived.
func (r *recorder) mainJVM(roles []result.HelperRole) *launchedJVM {
	var candidates []*launchedJVM
	for i, jvm := range r.jvms {
		if roles[i] == result.NoHelper {
			candidates = append(candidates, jvm)
		}
	}
	if len(candidates) == 0 {
		candidates = r.jvms
	}
	mostPauses := 0
	var longestLived *launchedJVM
	for _, jvm := range candidates {
		mostPauses = max(mostPauses, jvm.file.Pauses())
		if longestLived == nil || jvm.uptime > longestLived.uptime {
			longestLived = jvm
		}
	}
	for _, jvm := range candidates {
		if mostPauses > 0 && 10*jvm.file.Pauses() >= mostPauses {
			return jvm
		}
	}
	return longestLived
}

// label ends each helper's log with its role, and each JMH fork's log with its benchmark.
func (r *recorder) label(roles []result.HelperRole) {
	var forks []*launchedJVM
	for i, jvm := range r.jvms {
		if roles[i] != result.NoHelper {
			jvm.file.Append(recorded.Helper(roles[i]))
		}
		if harness.IsJMHFork(harness.ProgramOf(jvm.javaCommand)) {
			forks = append(forks, jvm)
		}
	}
	if len(forks) == 0 {
		return
	}
	tests := r.jmh.forks(r.jmhOutputFile(roles))
	switch {
	case len(tests) == 0:
		r.warn("the logs of JMH's forks lack their benchmarks' names and scores, because g1refine did not see JMH's " +
			"output; redirect the output of g1refine record to a file, and it reads them from there")
	case len(tests) != len(forks):
		r.warn(fmt.Sprintf("the logs of JMH's forks lack their benchmarks' names and scores, because JMH reported "+
			"%d forks and %d were recorded, so they cannot be paired", len(tests), len(forks)))
	default:
		for i, fork := range forks {
			fork.file.Append(recorded.Test(*tests[i]))
		}
	}
}

// jmhOutputFile returns the file that JMH's option -o sends its output to, or "".
func (r *recorder) jmhOutputFile(roles []result.HelperRole) string {
	for i, jvm := range r.jvms {
		words := strings.Fields(jvm.javaCommand)
		if at := slices.Index(words, "-o"); roles[i] == result.HelperLauncher && at >= 0 && at+1 < len(words) {
			return words[at+1]
		}
	}
	return ""
}

// jmhTap gets at what JMH prints, which alone has the benchmarks' parameters and scores.
//
// A command should keep its own stdout, since a pipe in place of a terminal changes how many programs behave. So:
//
//   - If stdout is a regular file, the command writes to it directly, and it is read back at the end.
//   - Otherwise, if the command looks as if it runs JMH, its stdout passes through us.
//   - Otherwise its output is not seen.
type jmhTap struct {
	output harness.JMHOutput
	// file is the regular file that the command writes to, or nil. Its output begins at offset.
	file   *os.File
	offset int64
}

// tapJMHOutput returns a tap on the command's stdout, and changes that if it has to.
func tapJMHOutput(command *proc.Command) *jmhTap {
	tap := new(jmhTap)
	file, isFile := command.Stdout.(*os.File)
	if isFile && proc.CanSee() {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			tap.file = file
			tap.offset = info.Size()
			return tap
		}
	}
	// A writer that is not a file gets its output through a pipe anyway.
	if command.Stdout == nil || isFile && !mayRunJMH(command.Args) {
		return tap
	}
	// If both streams go to one place they must share one pipe, or their lines would change order.
	sharesStderr := isSameStream(command.Stdout, command.Stderr)
	command.Stdout = io.MultiWriter(&tap.output, command.Stdout)
	if sharesStderr {
		command.Stderr = command.Stdout
	}
	return tap
}

func isSameStream(a, b io.Writer) bool {
	fileA, isFileA := a.(*os.File)
	fileB, isFileB := b.(*os.File)
	if !isFileA || !isFileB {
		return a == b
	}
	infoA, errA := fileA.Stat()
	infoB, errB := fileB.Stat()
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// forks returns the forks that JMH reported, after the command has ended. outputFile is JMH's own file, or "".
func (t *jmhTap) forks(outputFile string) []*result.Test {
	if t.file != nil {
		// Our own descriptor is open only for writing.
		t.read(fmt.Sprintf("/proc/self/fd/%d", t.file.Fd()), t.offset)
	}
	if len(t.output.Forks()) == 0 && outputFile != "" {
		t.read(outputFile, 0)
	}
	return t.output.Forks()
}

// read takes the output in a regular file from offset on. Output that cannot be read merely has no forks.
func (t *jmhTap) read(path string, offset int64) {
	file, size := openRegular(path)
	if file == nil {
		return
	}
	defer func() { _ = file.Close() }() // It was only read.
	_, _ = io.Copy(&t.output, io.NewSectionReader(file, offset, size-offset))
}

// openRegular opens a file and returns its size. It returns nil for anything else, such as a pipe, which could block.
func openRegular(path string) (file *os.File, size int64) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, 0
	}
	file, err = os.Open(path)
	if err != nil {
		return nil, 0
	}
	return file, info.Size()
}

// mentionOfJMH matches JMH's name, and the jar that its Maven archetype builds.
var mentionOfJMH = regexp.MustCompile(`(?i)jmh|benchmarks\.jar`)

// benchmarkList is the file that JMH's annotation processor puts among the compiled benchmarks.
const benchmarkList = "META-INF/BenchmarkList"

// mayRunJMH reports whether a command mentions JMH, or names compiled benchmarks. It also looks into the scripts and
// the @argument files that the command names. A wrong yes only puts a pipe between the command and its stdout.
func mayRunJMH(args []string) bool {
	text := strings.Join(args, " ") + " " + os.Getenv("CLASSPATH")
	for _, word := range wordsOf(text) {
		text += " " + scriptText(word)
	}
	return mentionOfJMH.MatchString(text) || slices.ContainsFunc(wordsOf(text), hasBenchmarks)
}

// wordsOf splits a command line, or a script, into the words and class path entries that may be files.
func wordsOf(text string) []string {
	separators := " \t\r\n\"';" + string(os.PathListSeparator)
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
}

// scriptText returns the start of the file that word names, if that is a script or an @argument file, and else "".
func scriptText(word string) string {
	path, isArgumentFile := strings.CutPrefix(word, "@")
	file, _ := openRegular(path)
	if file == nil {
		return ""
	}
	defer func() { _ = file.Close() }() // It was only read.
	const maxBytes = 64 << 10
	start, _ := io.ReadAll(io.LimitReader(file, maxBytes))
	if isArgumentFile || strings.HasPrefix(string(start), "#!") || filepath.Ext(path) == ".sh" {
		return string(start)
	}
	return ""
}

// hasBenchmarks reports whether path is a jar or a directory of classes with JMH benchmarks in it.
func hasBenchmarks(path string) bool {
	if filepath.Ext(path) != ".jar" {
		_, err := os.Stat(filepath.Join(path, benchmarkList))
		return err == nil
	}
	file, size := openRegular(path)
	if file == nil {
		return false
	}
	defer func() { _ = file.Close() }() // It was only read.
	jar, err := zip.NewReader(file, size)
	return err == nil && slices.ContainsFunc(jar.File, func(f *zip.File) bool { return f.Name == benchmarkList })
}
