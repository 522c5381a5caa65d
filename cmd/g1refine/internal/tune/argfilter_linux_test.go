package tune

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// fakeLauncher reads the filter's two files as the java launcher would, and prints the arguments that it found.
// Its own first argument is its main class.
const fakeLauncher = `read -r _ <"$PIPE"; cat "$ARGS"`

func TestTheFilterGivesArgumentsOnlyToChosenJVMs(t *testing.T) {
	f, err := startArgFilter([]string{"-Xms1g"}, func(p program) bool { return p.Name == "App" })
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	for _, name := range []string{"App", "Launcher"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(fakeLauncher), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	start := func(name, want string) {
		launcher := exec.CommandContext(t.Context(), "sh", name)
		launcher.Dir = dir
		launcher.Env = append(os.Environ(), "PIPE="+f.pipePath(), "ARGS="+f.argsPath())
		if got, err := launcher.Output(); err != nil || strings.TrimSpace(string(got)) != want {
			t.Errorf("%s got %q, want %q: %v", name, got, want, err)
		}
	}

	start("Launcher", "")
	start("App", "-Xms1g")
	start("Launcher", "")

	// Both start at once, as a server and its client do, and so wait on the same pipe.
	var both sync.WaitGroup
	both.Go(func() { start("App", "-Xms1g") })
	both.Go(func() { start("Launcher", "") })
	both.Wait()

	f.close()
	if _, err := os.Stat(f.dir); err == nil {
		t.Error("the filter's files are left behind")
	}
}
