package harness

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/refine/result"
)

// ProgramOf returns the main class or the jar's file name from a JVM's java_command property, which is
// that name followed by the program's arguments. It drops the arguments, the jar's directory and the
// class's module. It returns "" for an empty command.
func ProgramOf(javaCommand string) string {
	name, _, _ := strings.Cut(javaCommand, " ")
	// The property is not quoted, so only an absolute path shows that a space is part of the jar's name.
	if jar, _, isJar := strings.Cut(javaCommand, ".jar"); isJar && absolutePath.MatchString(jar) {
		name = jar + ".jar"
	}
	if name == "" {
		return ""
	}
	return path.Base(strings.ReplaceAll(name, `\`, "/"))
}

var absolutePath = regexp.MustCompile(`^([/\\]|[A-Za-z]:[/\\])`)

// VersionProbe stands for the program of "java -version", which runs no class. Launcher scripts often start with it.
const VersionProbe = "-version"

// helperPrograms lists the programs that are known to be helpers. In a pattern, * stands for any text.
// The first row that matches decides.
var helperPrograms = []struct {
	role     result.HelperRole
	patterns []string
}{
	{result.NoHelper, []string{
		"com.sun.tools.javac.launcher.*", // "java Main.java" compiles the application, and then runs it.
	}},
	{result.HelperProbe, []string{
		VersionProbe,
		"org.openjdk.jmh.runner.PrintPropertiesMain",
		"com.sun.javatest.regtest.agent.GetJDKProperties",
		"com.sun.javatest.regtest.agent.GetSystemProperty",
		"org.elasticsearch.tools.java_version_checker.*",
		"org.opensearch.tools.java_version_checker.*",
		"org.apache.catalina.util.ServerInfo",
		"org.apache.hadoop.util.PlatformName",
		"sun.tools.jcmd.*", "sun.tools.jps.*", "sun.tools.jstat.*",
		"sun.tools.jinfo.*", "sun.tools.jmap.*", "sun.tools.jstack.*",
	}},
	{result.HelperLauncher, []string{
		"org.openjdk.jmh.Main",
		"com.sun.javatest.regtest.Main", "jtreg.jar", "jtreg-*.jar",
		"org.apache.spark.launcher.Main",
		"org.elasticsearch.launcher.*", "org.elasticsearch.tools.launchers.*",
		"org.elasticsearch.server.launcher.*", "org.opensearch.tools.launchers.*",
		"org.apache.flink.runtime.util.bash.BashJavaUtils",
		"org.neo4j.server.startup.*",
		"dev.jbang.Main", "jbang.jar",
	}},
	{result.HelperBuildTool, slices.Concat(daemonClients, daemons, []string{
		"com.sun.tools.*", "sun.tools.*", // javac, javadoc, jar and the JDK's other tools
		"org.codehaus.plexus.classworlds.*", "org.apache.maven.wrapper.*", "maven-wrapper*.jar",
		"org.apache.tools.ant.launch.*", "org.apache.tools.ant.Main",
		"org.jetbrains.kotlin.cli.*", "org.jetbrains.kotlin.daemon.*", "org.jetbrains.kotlin.preloading.*",
		"sbt-launch*", "xsbt.boot.*", "scala.tools.nsc.Main", "dotty.tools.dotc.Main",
	})},
}

var (
	// daemonClients hand their work to one of the daemons, and start it only if it is not yet running.
	daemonClients = []string{
		"gradle-wrapper*.jar", "gradle-launcher*.jar", "gradle-gradle-cli-main*.jar", "gradle-cli-main*.jar",
		"org.gradle.*.GradleMain", "org.gradle.*.GradleWrapperMain", "org.mvndaemon.*Client",
	}
	daemons = []string{"org.gradle.*Daemon", "org.mvndaemon.*Daemon"}
)

func matchesAny(patterns []string, program string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		isMatch, _ := path.Match(pattern, program) // The patterns are constants, and well formed.
		return isMatch
	})
}

// RoleOfProgram returns the role of a JVM that runs program, a name from [ProgramOf], judging by that
// name alone. Where the command's other JVMs are known, [Roles] gives a better answer.
func RoleOfProgram(program string) result.HelperRole {
	for _, row := range helperPrograms {
		if matchesAny(row.patterns, program) {
			return row.role
		}
	}
	return result.NoHelper
}

// IsJMHFork reports whether program is what JMH runs in each JVM that it forks for a benchmark.
func IsJMHFork(program string) bool { return program == "org.openjdk.jmh.runner.ForkedMain" }

// Roles returns the role of each JVM that one command started. programs has a name from [ProgramOf]
// for each JVM, or "" where that is unknown. The first of these rules that applies decides:
//
//  1. If JMH forked a JVM, only its forks are the application. JMH's own JVM usually runs a jar with
//     a name of the user's choice, so its name cannot identify it.
//  2. If some JVM runs a program that is not a known helper, each JVM has the role of its program.
//  3. Otherwise the launchers and build tools did the work themselves, as in "mvn exec:java", and
//     only probes are helpers.
//
// So a command that did more than probe the JDK always has a JVM that is not a helper.
func Roles(programs []string) []result.HelperRole {
	roles := make([]result.HelperRole, len(programs))
	hasApplication := false
	for i, program := range programs {
		roles[i] = RoleOfProgram(program)
		if roles[i] == result.NoHelper && program != "" {
			hasApplication = true
		}
	}
	hasForks := slices.ContainsFunc(programs, IsJMHFork)
	for i, program := range programs {
		switch {
		case hasForks && roles[i] == result.NoHelper && !IsJMHFork(program):
			roles[i] = result.HelperLauncher
		case !hasApplication && roles[i] != result.HelperProbe:
			roles[i] = result.NoHelper
		}
	}
	return roles
}

// HasUnseenDaemon reports whether programs, those of one command, include the client of a build daemon
// but not the daemon. The work was then done by a JVM that had started earlier, with flags of its own.
func HasUnseenDaemon(programs []string) bool {
	includes := func(patterns []string) bool {
		return slices.ContainsFunc(programs, func(program string) bool { return matchesAny(patterns, program) })
	}
	return includes(daemonClients) && !includes(daemons)
}

// DropUnmarkedHelpers removes the helper JVMs from saved, if that result comes from a release that counted
// them as runs. It does nothing to a later result. current is a new analysis of the same tests.
//
// Such a result does not say which jtreg action started a JVM, so each file's JVMs are lined up with those
// of the current file of the same test. They are lined up from the end, because jtreg compiles a test
// before it runs it, and only if its classes are out of date. For example, saved runs for the probe, javac
// and the test line up with a current file that has a probe and the test, and only the last run is kept.
func DropUnmarkedHelpers(saved, current *result.Result) {
	knowsHelpers := slices.ContainsFunc(saved.Inputs, func(in result.Input) bool { return in.Helpers != nil })
	if knowsHelpers {
		return
	}
	isHelperFile := filesOfHelpers(saved, current)
	layouts := jtregLayouts(current)
	laterJVMs := map[string]int{} // How many of each file's saved runs come after the one at hand.
	isHelper := map[*result.Run]bool{}
	for _, run := range slices.Backward(saved.Runs) {
		if len(run.Sources) > 0 && isHelperFile[run.Sources[0]] {
			isHelper[run] = true
		}
		if isHelper[run] || !isJtregRun(run) {
			continue
		}
		file := run.Sources[0]
		if layout, isKnown := layouts[run.Test.Name]; isKnown {
			place := len(layout) - 1 - laterJVMs[file]
			isHelper[run] = place < 0 || layout[place] != result.NoHelper
		}
		laterJVMs[file]++
	}
	saved.Runs = slices.DeleteFunc(saved.Runs, func(run *result.Run) bool { return isHelper[run] })
}

// filesOfHelpers returns the paths of saved's inputs in which every JVM was a helper: jtreg's own files, and
// those that now have helpers but no run, such as the file of a test that uses another collector.
func filesOfHelpers(saved, current *result.Result) map[string]bool {
	hasOnlyHelpers := map[string]bool{}
	for _, in := range current.Inputs {
		if len(in.Helpers) > 0 && in.RefinementLines == 0 && in.NoRun != nil {
			hasOnlyHelpers[in.Name] = true
		}
	}
	paths := map[string]bool{}
	for _, in := range saved.Inputs {
		if hasOnlyHelpers[in.Name] || RoleOfFile(in.Path) != result.NoHelper {
			paths[in.Path] = true
		}
	}
	return paths
}

func isJtregRun(run *result.Run) bool {
	return run.Test != nil && run.Test.Harness == result.HarnessJtreg && len(run.Sources) > 0
}

// jtregLayouts returns, for each jtreg test, the role of each JVM in its file, in order. The helpers that
// were left out are among them. Helpers that were asked for count as the test's own, so that they are kept.
func jtregLayouts(res *result.Result) map[string][]result.HelperRole {
	testOfFile := map[string]string{}
	runsInFile := map[string]int{}
	for _, run := range res.Runs {
		if isJtregRun(run) {
			testOfFile[run.Sources[0]] = run.Test.Name
			runsInFile[run.Sources[0]]++
		}
	}
	layouts := map[string][]result.HelperRole{}
	for _, in := range res.Inputs {
		test, isTest := testOfFile[in.Path]
		if !isTest {
			continue
		}
		layout := make([]result.HelperRole, runsInFile[in.Path])
		for i, helper := range in.Helpers {
			layout = slices.Insert(layout, min(helper.RunsBefore+i, len(layout)), helper.Role)
		}
		layouts[test] = layout
	}
	return layouts
}
