//go:build unix

package attach

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
)

func TestJcmdGetsNoneOfTheUsersOptions(t *testing.T) {
	bin := t.TempDir()
	t.Setenv("PATH", bin)
	t.Setenv("JAVA_HOME", "")
	for _, name := range []string{"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"} {
		t.Setenv(name, "-Xlog:gc:file=app.log")
	}
	client := Client{PID: 1 << 30} // No process has this pid.
	if _, err := client.askByJcmd(t.Context(), "VM.version"); err == nil {
		t.Fatal("there is no jcmd yet")
	}
	const standIn = `#!/bin/sh
echo "$1:"
case $2 in
PerfCounter.print) echo 'sun.rt.jvmCapabilities="11"';;
*) echo "$2 [$JAVA_TOOL_OPTIONS$JDK_JAVA_OPTIONS$_JAVA_OPTIONS]";;
esac
`
	if err := os.WriteFile(filepath.Join(bin, "jcmd"), []byte(standIn), 0o700); err != nil {
		t.Fatal(err)
	}
	if answer, err := client.askByJcmd(t.Context(), "VM.flags -all"); answer != "VM.flags -all []\n" || err != nil {
		t.Errorf("%q, %v", answer, err)
	}

	// This test's own process stands in for a program that embeds a JVM.
	host := Client{PID: os.Getpid()}
	if _, err := host.askByJcmd(t.Context(), "VM.version"); proc.CanSee() && !errors.Is(err, errNativeHost) {
		t.Errorf("a native host gives %v", err)
	}
}
