//go:build unix

package jvm

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
)

func runScript(t *testing.T, l Launch, script string) (status int, stdout string) {
	t.Helper()
	var out strings.Builder
	l.Command = []string{"sh", "-c", script}
	l.Log = filepath.Join(t.TempDir(), "gc.log")
	l.Stdout = &out
	outcome, err := l.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return outcome.Status, strings.TrimSpace(out.String())
}

func TestFlagsFollowTheUsersOwn(t *testing.T) {
	t.Setenv("_JAVA_OPTIONS", "-Dreplaced")
	l := Launch{Env: []string{"_JAVA_OPTIONS=-Dmine"}, Flags: []string{"-XX:NewSize=9m", "-Dname=it's"}}
	_, out := runScript(t, l, `echo "$_JAVA_OPTIONS"; echo "$JDK_JAVA_OPTIONS"`)
	last, first, _ := strings.Cut(out, "\n")
	if last != `-Dmine '-XX:NewSize=9m' '-Dname=it'"'"'s'` || !strings.HasSuffix(first, "'-XX:NewSize=9m'") {
		t.Error(out)
	}
}

func TestAnIsolatedCommandLeavesNothingBehind(t *testing.T) {
	for name, c := range map[string]struct {
		limit  time.Duration
		script string
		status int
	}{
		"it ends":        {0, "sleep 600 & echo $!", 0},
		"it is asked to": {time.Second, "sleep 600 & echo $!; wait", 128 + 15},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			status, out := runScript(t, Launch{Isolate: true, Limit: c.limit}, c.script)
			pid, err := strconv.Atoi(out)
			if err != nil || status != c.status {
				t.Fatalf("status %d, output %q", status, out)
			}
			for tries := 0; proc.IsAlive(pid); tries++ { // a signal takes a moment
				time.Sleep(10 * time.Millisecond)
				if tries == 2000 {
					t.Fatal("the command's child is left")
				}
			}
		})
	}
}
