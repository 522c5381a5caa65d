package jvm

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/attach"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/ring"
	"github.com/g1refine/g1refine/refine/harness"
	"github.com/g1refine/g1refine/refine/result"
)

func TestLoggingThatStaysOnIsToldInOneLineWithItsCause(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	deaf := Process{client: attach.Client{PID: os.Getpid()}}
	text := deaf.stopLogging(ctx, &ring.Dir{Name: "ring", Path: "/tmp/ring"}).Error()
	if !strings.Contains(text, "may still log to /tmp/ring") || !strings.Contains(text, "cannot attach") ||
		strings.Contains(text, "\n") {
		t.Errorf("%q", text)
	}
}

func TestAListedProgramHasNoArguments(t *testing.T) {
	for command, want := range map[string]string{
		"java -Xmx1g -cp lib App secret":                  "App",
		"/opt/bin/java -Dkey=secret -jar app.jar secret":  "app.jar",
		"java --add-opens a/b=c -p mods -m app/a.App":     "app/a.App",
		"java -cp @classpath --module=app/a.App --secret": "app/a.App",
		"java @all":            "java",
		"/opt/idea/bin/idea x": "/opt/idea/bin/idea",
		"":                     "",
	} {
		if got := programOf(strings.Fields(command)); got != want {
			t.Errorf("%s: %s", command, got)
		}
	}
}

// The JVM logs at even milliseconds, and its lines are read up to 100 ms late. Notes come at odd ones.
func TestNotesLandAmongTheJVMsLinesByTime(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var got, want, unread strings.Builder
	log := merger{out: &got}
	read := func() {
		if _, err := log.Write([]byte(unread.String())); err != nil {
			t.Fatal(err)
		}
		unread.Reset()
	}
	for ms := 1; ms < 20_000; ms++ {
		at := time.Duration(ms) * time.Millisecond
		line := fmt.Sprintf("[%dns][info][gc]\n", at)
		switch isIdle := ms/2000%2 == 1; {
		case ms%2 == 0 && !isIdle && random.IntN(10) == 0:
			want.WriteString(line)
			unread.WriteString(line)
		case ms%2 == 1 && random.IntN(100) == 0:
			want.WriteString(line)
			if err := log.addNote(at, []byte(line)); err != nil {
				t.Fatal(err)
			}
		}
		if ms%100 == 0 {
			read()
		}
	}
	read()
	log.writeAllNotes()
	if got.String() != want.String() {
		t.Error("the lines are out of order")
	}
}

func TestAScriptsCheckOfTheVersionIsAHelper(t *testing.T) {
	var programs []string
	for _, command := range []string{"java -Xmx128m -version", "java --version", "java -cp a.jar App -version"} {
		programs = append(programs, harness.ProgramOf(JavaCommandOf(strings.Fields(command))))
	}
	want := []result.HelperRole{result.HelperProbe, result.HelperProbe, result.NoHelper}
	if got := harness.Roles(programs); !slices.Equal(got, want) {
		t.Errorf("%q have the roles %q", programs, got)
	}
}
