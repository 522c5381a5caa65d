package jvm

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/prometheus/procfs"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
)

// Listed is a running JVM that uses G1.
type Listed struct {
	PID, UID int
	// Program is its main class, jar or module, without the arguments, which may be secret.
	Program string
}

// List finds JVMs by the names of their threads, so it sees other users' and containers' too, and touches none.
func List() (jvms []Listed, err error) {
	all, err := procfs.AllProcs()
	if err != nil || !proc.CanSee() {
		return nil, errors.New(`this system has no /proc to find JVMs in; "jps" lists them`)
	}
	for _, process := range all {
		if status, err := process.NewStatus(); err == nil && proc.HasThread(process.PID, g1Thread) {
			arguments, _ := process.CmdLine()
			jvms = append(jvms, Listed{process.PID, int(status.UIDs[1]), programOf(arguments)})
		}
	}
	slices.SortFunc(jvms, func(a, b Listed) int { return a.PID - b.PID })
	return jvms, nil
}

var (
	g1Thread   = regexp.MustCompile(`^G1 (Conc#|Main Marker)`)
	takesValue = regexp.MustCompile(`^(-cp|-classpath|-p|--(class-path|(upgrade-)?module-path|add-\w+|limit-modules|patch-module|enable-native-access|source))$`)
)

// programOf gives the launcher itself if that is not java, or if a file names the program.
func programOf(arguments []string) string {
	for i := 1; i < len(arguments) && strings.HasSuffix(arguments[0], "java"); i++ {
		switch argument := strings.TrimPrefix(arguments[i], "--module="); {
		case takesValue.MatchString(argument):
			i++
		case !strings.HasPrefix(argument, "-") && !strings.HasPrefix(argument, "@"):
			return argument
		}
	}
	return append(arguments, "")[0]
}

// ProgramOf returns the main class, jar or module that a process runs, or "" if the process has ended.
func ProgramOf(pid int) string {
	process, _ := procfs.NewProc(pid)
	arguments, _ := process.CmdLine()
	return programOf(arguments)
}
