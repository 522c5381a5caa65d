package tune

// This file recognises the judged JVM among all those that a command starts, in each new trial.

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm"
	"github.com/g1refine/g1refine/refine/harness"
)

// program is what a JVM runs. The zero value is for a JVM that ended before it could be asked.
type program struct {
	// Name is the main class or the jar's file name.
	Name string `json:"name"`
	// Arguments is only a digest of the program's arguments, since they may be secret.
	Arguments string `json:"arguments"`
}

// parseProgram takes a JVM's java_command property: the main class or the jar, followed by the arguments.
func parseProgram(javaCommand string) program {
	name := harness.ProgramOf(javaCommand)
	if name == "" {
		return program{}
	}
	_, arguments, _ := strings.Cut(javaCommand, name)
	digest := sha256.Sum256([]byte(arguments))
	return program{Name: name, Arguments: fmt.Sprintf("%x", digest[:2])}
}

func namesOf(programs []program) []string {
	names := make([]string, len(programs))
	for i, p := range programs {
		names[i] = p.Name
	}
	return names
}

// serialNumber matches the part of a name that is new in every run, as in Maven's surefirebooter-20260101123000_3.jar.
var serialNumber = regexp.MustCompile(`\d{6,}(_\d+)?`)

// hasNameOf reports whether two programs have the same name, apart from any serial number.
func (p program) hasNameOf(other program) bool {
	return serialNumber.ReplaceAllString(p.Name, "") == serialNumber.ReplaceAllString(other.Name, "")
}

// lookalikes returns the indexes of the programs that are most like this one. Those are the ones with the same name and
// arguments; failing that, with the same name; and failing that, the ones where either name is unknown.
func (p program) lookalikes(programs []program) []int {
	for _, isAlike := range []func(program) bool{
		func(other program) bool { return other == p },
		p.hasNameOf,
		func(other program) bool { return p.Name == "" || other.Name == "" },
	} {
		var indexes []int
		for i, other := range programs {
			if isAlike(other) {
				indexes = append(indexes, i)
			}
		}
		if indexes != nil {
			return indexes
		}
	}
	return nil
}

// judgedJVM says which of a trial's JVMs is measured.
type judgedJVM struct {
	program
	// laterLookalikes is how many JVMs with the same program start after it. Counting from the end is the safer
	// way, because work that is done in only some trials, such as a build, comes first.
	laterLookalikes int
}

// judgedAt describes the JVM at an index, so that it can be found among the JVMs of other trials.
func judgedAt(programs []program, index int) *judgedJVM {
	lookalikes := programs[index].lookalikes(programs)
	return &judgedJVM{program: programs[index], laterLookalikes: len(lookalikes) - 1 - slices.Index(lookalikes, index)}
}

// indexIn returns the judged JVM's index among the JVMs of a trial, or -1 if it did not run.
func (j *judgedJVM) indexIn(programs []program) int {
	lookalikes := j.lookalikes(programs)
	if j.laterLookalikes >= len(lookalikes) {
		return -1
	}
	return lookalikes[len(lookalikes)-1-j.laterLookalikes]
}

// mayBe reports whether a JVM that is only just starting may turn out to be the judged one. It must have the same name.
// Its arguments may be new, as a port is, but must not be those of another JVM in the base's trial.
func (j *judgedJVM) mayBe(starting program, basePrograms []program) bool {
	// A JVM that runs a source file names the class that compiles the file, and not the file itself.
	if strings.HasSuffix(starting.Name, ".java") && strings.HasPrefix(j.Name, "com.sun.tools.javac.launcher.") {
		return true
	}
	return starting == j.program || j.hasNameOf(starting) && !slices.Contains(basePrograms, starting)
}

// programOfArgs returns the program that the java command will run with these arguments, or the zero value if there is
// none. readFile returns the text of a file that an argument of the form @file names.
func programOfArgs(args []string, readFile func(path string) string) program {
	commandLine := []string{"java"}
	for _, arg := range args {
		// The launcher expands such a file only among its own options, and not among the program's arguments.
		if path, isFile := strings.CutPrefix(arg, "@"); isFile && jvm.JavaCommandOf(commandLine) == "" {
			commandLine = append(commandLine, splitArgFile(readFile(path))...)
		} else {
			commandLine = append(commandLine, arg)
		}
	}
	return parseProgram(jvm.JavaCommandOf(commandLine))
}

// argFileToken matches a comment or an argument in an @file. An argument may have quoted parts, which can hold spaces.
var argFileToken = regexp.MustCompile(`#.*|(?:"(?:[^"\\]|\\(?s:.))*"|'(?:[^'\\]|\\(?s:.))*'|[^\s"'#])+`)

// splitArgFile returns the arguments in an @file, without their quotes. It leaves escapes as they are, since they occur
// in paths of the class path and do not change which argument is the program.
func splitArgFile(text string) []string {
	var args []string
	unquote := strings.NewReplacer(`"`, "", `'`, "")
	for _, token := range argFileToken.FindAllString(text, -1) {
		if !strings.HasPrefix(token, "#") {
			args = append(args, unquote.Replace(token))
		}
	}
	return args
}
