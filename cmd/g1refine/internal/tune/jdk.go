package tune

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// jdk is another JDK to run the command on.
type jdk struct {
	// given is the path as the user wrote it.
	given, launcher string
	// version is without the build, as in "21.0.10".
	version string
}

var fullVersion = regexp.MustCompile(`full version "([^"]+)"`)

// findJDK takes a JDK's home, or its launcher.
func findJDK(ctx context.Context, path string) (*jdk, error) {
	launcher, err := exec.LookPath(filepath.Join(path, "bin", "java"))
	if err != nil && isLauncher(path) {
		launcher, err = exec.LookPath(path)
	}
	if err == nil {
		launcher, err = filepath.Abs(launcher)
	}
	if err == nil {
		launcher, err = filepath.EvalSymlinks(launcher)
	}
	if err != nil {
		return nil, fmt.Errorf("%q is neither a JVM option nor the path of a JDK", path)
	}
	// The launcher answers this itself. It starts no JVM, which would act on the user's option variables.
	answer, _ := exec.CommandContext(ctx, launcher, "-fullversion").CombinedOutput()
	version := fullVersion.FindSubmatch(answer)
	if version == nil {
		return nil, fmt.Errorf("%s -fullversion gives no version, but %.200q", launcher, answer)
	}
	return &jdk{path, launcher, withoutBuild(string(version[1]))}, nil
}

func isLauncher(path string) bool { return strings.TrimSuffix(filepath.Base(path), ".exe") == "java" }

func withoutBuild(version string) string { return version[:strings.IndexAny(version+"+", "+-")] }

// adapt returns a command, and the environment that it needs to run on this JDK. A nil one changes nothing.
func (j *jdk) adapt(command []string) (adapted, env []string) {
	if j == nil {
		return command, nil
	}
	adapted = slices.Clone(command)
	if isLauncher(adapted[0]) {
		adapted[0] = j.launcher
	}
	bin := filepath.Dir(j.launcher)
	return adapted, []string{"JAVA_HOME=" + filepath.Dir(bin), "PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH")}
}
