package harness

import (
	"bytes"
	"path"
	"path/filepath"
	"strings"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/result"
)

// jtregReader reads what jtreg writes about one test. A .jtr file has the test's properties, and then a
// section for each action, with the output of that action's JVM:
//
//	execStatus=Passed. Execution successful
//	test=gc/g1/TestA.java
//	#section:script_messages
//	#section:compile
//	#section:main
//	Mode: agentvm
//
// With -verbose:all, and for a failed test under OpenJDK's "make test", the console shows the same in
// other words, and with the status last:
//
//	TEST: gc/g1/TestA.java
//	TEST JDK: /opt/jdk
//	ACTION: compile -- Passed. Compilation successful
//	ACTION: main -- Passed. Execution successful
//	TEST RESULT: Passed. Execution successful
type jtregReader struct {
	test      *result.Test
	build     string
	isConsole bool
	hasEnded  bool

	// action is the name of the section being read, or "" before the first.
	action string
	// isAgent reports that the action runs in a JVM that jtreg reuses.
	isAgent bool
}

// helperActions has the role of the JVMs in each kind of section that does not run the test itself. All
// other sections do: main, testng, junit, applet, shell, and driver, which shows its children's output.
var helperActions = map[string]result.HelperRole{
	"script_messages": result.HelperProbe, // It has the output of "java -version".
	"build":           result.HelperBuildTool,
	"compile":         result.HelperBuildTool,
	"clean":           result.HelperBuildTool,
}

func newResultFileReader() *jtregReader {
	return &jtregReader{test: &result.Test{Harness: result.HarnessJtreg, Params: map[string]string{}}}
}

func newConsoleReader(testName string) *jtregReader {
	j := newResultFileReader()
	j.test.Name = testName
	j.isConsole = true
	return j
}

func (j *jtregReader) context() Context {
	context := Context{Build: j.build, Role: helperActions[j.action], IsAgent: j.isAgent}
	if j.test.Name != "" {
		context.Test = j.test
	}
	return context
}

func (j *jtregReader) read(line []byte) Boundary {
	if action, ok := j.actionBegunBy(line); ok {
		j.action = action
		j.isAgent = false
		return NewJVM
	}
	if status, ok := bytes.CutPrefix(line, []byte("TEST RESULT: ")); ok && j.isConsole {
		j.setStatus(status)
		j.hasEnded = true
		return NewJVM
	}
	switch {
	case bytes.HasPrefix(line, []byte("Mode: agentvm")):
		j.isAgent = true
	case bytes.Contains(line, []byte(" VM (")) && bytes.Contains(line, []byte("build ")):
		j.build = debugBuildIn(line)
	case j.action == "" && !j.isConsole:
		j.readProperty(line)
	}
	return None
}

// actionBegunBy returns the name of the action whose heading line is, if it is one.
func (j *jtregReader) actionBegunBy(line []byte) (action string, ok bool) {
	if !j.isConsole {
		name, isHeading := bytes.CutPrefix(line, []byte("#section:"))
		if !isHeading {
			return "", false
		}
		return string(name), true
	}
	rest, isHeading := bytes.CutPrefix(line, []byte("ACTION: "))
	if !isHeading {
		return "", false
	}
	name, _, hasStatus := bytes.Cut(rest, []byte(" -- "))
	return string(name), hasStatus
}

// propertyEscapes undoes the backslashes that Java's properties files put before "#", ":" and "=".
var propertyEscapes = strings.NewReplacer(`\\`, `\`, `\`, "")

func (j *jtregReader) readProperty(line []byte) {
	name, value, _ := bytes.Cut(line, []byte("="))
	switch string(name) {
	case "test":
		j.test.Name = propertyEscapes.Replace(string(value))
	case "execStatus":
		j.setStatus(value)
	}
}

// setStatus takes text such as "Failed. Unexpected exit from test".
func (j *jtregReader) setStatus(text []byte) {
	status, _, _ := strings.Cut(string(text), ".")
	j.test.Status = new(strings.ToLower(status))
}

// MayCutLines reports whether the harness may cut its JVMs' output in the middle of a line. jtreg does so
// when a test prints too much.
func (h *Reader) MayCutLines() bool { return h.jtreg != nil }

// MayBeCut reports whether only the next event can show that e's line is whole. A line that ends in a
// number is such a line, because it still looks whole with its last digits cut off.
func (h *Reader) MayBeCut(e *logparse.Event) bool {
	return h.MayCutLines() && (e.IsOpenEnded() || e.Kind == logparse.KindUnrecognized)
}

// IsCut reports whether jtreg cut previous short. It marks a cut with an empty line and then "...".
func IsCut(previous, next *logparse.Event) bool {
	return next.Kind == logparse.KindText && next.Line == previous.Line+2 && string(next.Text()) == "..."
}

// JtregDirs knows jtreg's work and report directories among some files. Besides a .jtr file for each test,
// they hold dozens of files that jtreg keeps for itself, about which a user needs no warning.
type JtregDirs struct {
	roots       map[string]bool
	resultFiles map[string]bool
}

// FindJtregDirs looks for jtreg's directories in the paths of all the files that are to be read.
// A work directory has a subdirectory jtData, and a report directory has reportdir.dat or
// text/timeStats.txt.
func FindJtregDirs(paths []string) *JtregDirs {
	dirs := &JtregDirs{roots: map[string]bool{}, resultFiles: map[string]bool{}}
	for _, file := range paths {
		file = rootedPath(file)
		if workDir, _, ok := strings.Cut(file, "/jtData/"); ok {
			dirs.roots[workDir] = true
		}
		for _, marker := range []string{"/reportdir.dat", "/text/timeStats.txt"} {
			if reportDir, ok := strings.CutSuffix(file, marker); ok {
				dirs.roots[reportDir] = true
			}
		}
		if strings.HasSuffix(file, ".jtr") {
			dirs.resultFiles[file] = true
		}
	}
	return dirs
}

// rootedPath returns file with forward slashes and a leading one, so that each of its names follows a slash.
func rootedPath(file string) string { return "/" + filepath.ToSlash(file) }

// Contains reports whether file is in one of jtreg's directories, or is one of its argument files.
func (d *JtregDirs) Contains(file string) bool {
	if path.Ext(file) == ".jta" {
		return true
	}
	file = rootedPath(file)
	for {
		slash := strings.LastIndexByte(file, '/')
		if slash < 0 {
			return false
		}
		file = file[:slash]
		if d.roots[file] {
			return true
		}
	}
}

// IsCopy reports whether file is the XML form, written with -xml, of a .jtr file that is also to be read.
func (d *JtregDirs) IsCopy(file string) bool {
	original, isXML := strings.CutSuffix(rootedPath(file), ".xml")
	return isXML && d.resultFiles[original]
}

// RoleOfFile returns the role of every JVM in file, if its place shows that. jtreg's jtData/agent.trace has
// what the agents log while they start and while they wait for a test.
func RoleOfFile(file string) result.HelperRole {
	if strings.Contains(rootedPath(file), "/jtData/") {
		return result.HelperAgent
	}
	return result.NoHelper
}
