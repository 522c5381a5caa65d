//go:build unix

package tune

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// writeScript writes a shell script that can be run.
func writeScript(t *testing.T, path, script string) {
	t.Helper()
	writeFile(t, path, "#!/bin/sh\n"+script+"\n")
	must(t, os.Chmod(path, 0o700))
}

func TestAJDKIsFoundByItsHomeOrItsLauncher(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	t.Chdir(dir)
	launcher := filepath.Join(dir, "my jdk", "bin", "java")
	writeScript(t, launcher, `[ "$1" = -fullversion ] && echo 'openjdk full version "21.0.10+7-LTS"' >&2`)
	// A home may itself be called java, as /usr/java is.
	must(t, os.Symlink("my jdk", "java"))

	for _, path := range []string{"my jdk", launcher, "./java"} {
		c, err := ParseCandidate(t.Context(), "-Da "+path)
		must(t, err)
		if want := (jdk{givenPath: path, launcher: launcher, version: "21.0.10"}); *c.jdk != want {
			t.Errorf("got %+v, want %+v", *c.jdk, want)
		}
		if c.label() != "the JDK in "+path+" -Da" {
			t.Errorf("the label is %q", c.label())
		}
	}
	if c, err := ParseCandidate(t.Context(), "my jdk"); err != nil || c.label() != "the JDK in my jdk" {
		t.Errorf("without a flag, the label is %q: %v", c.label(), err)
	}
}

func TestAProgramThatIsNoJavaLauncherIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	writeScript(t, "./other", `echo 'full version "21"'`)
	writeScript(t, "./java", "printf '%0300d' 0")
	writeScript(t, "jdk/bin/java", "printf broken")
	for path, want := range map[string]string{
		"jdk":         `/jdk/bin/java -fullversion printed no version, but "broken"`,
		"./other":     `"./other" is neither a JVM option nor the path of a JDK`,
		"absent/java": `"absent/java" is neither a JVM option nor the path of a JDK`,
		"./java":      `/java -fullversion printed no version, but "` + strings.Repeat("0", 200) + `"`,
	} {
		if _, err := ParseCandidate(t.Context(), path); !strings.HasSuffix(fmt.Sprint(err), want) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestARelativeJDKIsRefusedIfTheWorkingDirectoryIsGone(t *testing.T) {
	dir := t.TempDir()
	writeScript(t, filepath.Join(dir, "java"), `echo 'full version "21"'`)
	gone := filepath.Join(dir, "gone")
	must(t, os.Mkdir(gone, 0o700))
	t.Chdir(gone)
	must(t, os.Remove(gone))
	_, err := ParseCandidate(t.Context(), "../java")
	if fmt.Sprint(err) != `"../java" is neither a JVM option nor the path of a JDK` {
		t.Errorf("the error is %v", err)
	}
}
