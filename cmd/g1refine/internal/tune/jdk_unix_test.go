//go:build unix

package tune

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestAnotherJDKReplacesJavaAndComesFirstInThePath(t *testing.T) {
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	bin := filepath.Join(home, "bin")
	launcher := filepath.Join(bin, "java")
	if err := os.Mkdir(bin, 0o700); err != nil {
		t.Fatal(err)
	}
	script := "#!/bin/sh\necho 'openjdk full version \"21.0.10+7-LTS\"'\n"
	if err := os.WriteFile(launcher, []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}

	for _, path := range []string{home, launcher} {
		c, err := ParseCandidate(t.Context(), "-Da "+path)
		if err != nil {
			t.Fatal(err)
		}
		if c.jdk.version != "21.0.10" || c.label() != "the JDK in "+path+" -Da" {
			t.Errorf("%q has the version %q", c.label(), c.jdk.version)
		}
		wantEnv := []string{"JAVA_HOME=" + home, "PATH=" + bin + ":" + os.Getenv("PATH")}
		for program, want := range map[string]string{"/usr/bin/java": launcher, "./test.sh": "./test.sh"} {
			command, env := c.jdk.adapt([]string{program, "x"})
			if !slices.Equal(command, []string{want, "x"}) || !slices.Equal(env, wantEnv) {
				t.Errorf("%s became %q with %q", program, command, env)
			}
		}
	}
}
