package tune

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// program is what a JVM runs. The zero value is for one that did not say.
type program struct {
	// Name is the main class or the jar.
	Name string `json:"name"`
	// Arguments is only a digest of them, since they may be secret.
	Arguments string `json:"arguments"`
}

func parseProgram(javaCommand string) program {
	name, _, _ := strings.Cut(javaCommand, " ")
	if jar, _, isJar := strings.Cut(javaCommand, ".jar"); isJar && filepath.IsAbs(jar) { // its path may have spaces
		name = jar + ".jar"
	}
	if name == "" {
		return program{}
	}
	digest := sha256.Sum256([]byte(javaCommand[len(name):]))
	return program{filepath.Base(name), fmt.Sprintf("%x", digest[:2])}
}

var (
	// These hand their work to a daemon, which keeps the flags that it was started with.
	daemonClient = regexp.MustCompile(`^(gradle-(wrapper|launcher|gradle-cli-main|cli-main).*\.jar|org\.gradle\..*\.Gradle(Wrapper)?Main|org\.mvndaemon\..*Client)$`)
	daemon       = regexp.MustCompile(`^(org\.gradle\..*Daemon|org\.mvndaemon\..*Daemon)$`)
	buildTool    = regexp.MustCompile(`^(org\.codehaus\.plexus\.classworlds\.|org\.apache\.(maven\.wrapper|tools\.ant)\.|com\.sun\.tools\.|sun\.tools\.|` +
		`org\.jetbrains\.kotlin\.(cli|daemon|preloading)\.|sbt-launch|xsbt\.boot\.)`)
)

func (p program) isBuildTool() bool {
	return daemonClient.MatchString(p.Name) || daemon.MatchString(p.Name) || buildTool.MatchString(p.Name)
}

// hasUnseenDaemon reports whether a client ran without starting its daemon.
func hasUnseenDaemon(programs []program) bool {
	has := func(pattern *regexp.Regexp) bool {
		return slices.ContainsFunc(programs, func(p program) bool { return pattern.MatchString(p.Name) })
	}
	return has(daemonClient) && !has(daemon)
}

// judged says which of a run's JVMs is measured.
type judged struct {
	program
	// fromLast tells it from others that run the same. It counts back, since what is done only once comes first.
	fromLast int
}

// alike returns the JVMs that run the same with the same arguments, or else with any, or else those that do not say.
func (p program) alike(programs []program) (places []int) {
	for _, isAlike := range []func(program) bool{
		func(q program) bool { return q == p },
		func(q program) bool { return q.Name == p.Name },
		func(q program) bool { return p.Name == "" || q.Name == "" },
	} {
		for i, q := range programs {
			if isAlike(q) {
				places = append(places, i)
			}
		}
		if places != nil {
			break
		}
	}
	return places
}

func judgedAt(programs []program, place int) *judged {
	places := programs[place].alike(programs)
	return &judged{programs[place], len(places) - 1 - slices.Index(places, place)}
}

// placeIn returns -1 if it did not run.
func (j *judged) placeIn(programs []program) int {
	places := j.alike(programs)
	if j.fromLast >= len(places) {
		return -1
	}
	return places[len(places)-1-j.fromLast]
}
