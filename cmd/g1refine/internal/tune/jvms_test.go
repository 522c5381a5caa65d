package tune

import (
	"slices"
	"strings"
	"testing"
)

// programs takes the java_command of each JVM, with ";" between them.
func programs(commands string) []program {
	var all []program
	for command := range strings.SplitSeq(commands, ";") {
		all = append(all, parseProgram(command))
	}
	return all
}

// Receipts store the digest, so it must never change. It is the start of what sha256sum prints for " a b".
func TestAProgramIsItsNameAndADigestOfItsArguments(t *testing.T) {
	digested := program{Name: "app.jar", Arguments: "53a7"}
	for command, want := range map[string]program{"/opt/app.jar a b": digested, "app.jar a b": digested, "": {}} {
		if got := parseProgram(command); got != want {
			t.Errorf("%q: got %+v, want %+v", command, got, want)
		}
	}
}

func TestTheJudgedJVMIsKnownByWhatItRuns(t *testing.T) {
	for _, c := range []struct {
		first  string
		judged int
		later  string
		want   int
	}{
		{"Build;Work;Idle", 1, "Work;Idle", 0},
		{"App server;App client", 0, "App client;App server", 1},
		{"bench.jar;ForkedMain 4001;ForkedMain 4002", 2, "bench.jar;ForkedMain 5001;ForkedMain 5002", 2},
		{"/tmp/a b/app.jar x;Idle", 0, "Idle;/tmp/c d/app.jar y", 1},
		{"Maven;/t/booter-20260101120000_3.jar a", 1, "Maven;/t/booter-20260101120500_3.jar b", 1},
		{"Work123456", 0, "Work654321_12;Idle", 0},
		{"Work12345", 0, "Work54321", -1},
		{"App a;App b", 1, "App c;App d;", 1},
		{"Work;Work", 0, "Work;Work;Work", 1},
		{"Work;Work", 0, "Work", -1},
		// A JVM without a name may have been any.
		{";;", 1, ";", 0},
		{"Build;Work", 1, ";Build", 0},
		{"Build;", 1, "Build;Work", 1},
		{"Build;Work", 1, "Build", -1},
	} {
		if got := judgedAt(programs(c.first), c.judged).indexIn(programs(c.later)); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestAStartingJVMIsKnownByItsCommandLine(t *testing.T) {
	files := map[string]string{
		"options": "-cp \"/a b/lib.jar\" # App\n-Dx='y z'\n",
		"whole":   "-Xmx1g\nApp server",
		"client":  "client",
	}
	for _, c := range []struct {
		// base has the JVMs of the base's trial, of which the last is judged.
		base, args string
		want       bool
	}{
		{"Launcher App;App server", "-Xmx128m -cp lib Launcher App", false},
		{"Launcher App;App server", "-Xmx1g -cp Launcher App server", true},
		{"Launcher App;App server", "--add-opens java.base/java.lang=ALL-UNNAMED App server", true},
		{"Launcher App;App server", "@options App server", true},
		{"Launcher App;App server", "@options Launcher App", false},
		{"Launcher App;App server", "@whole", true},
		{"Launcher App;App server", "-version", false},
		{"App client;App server", "App client", false},
		{"App client;App server", "App server", true},
		{"App client;App @client", "App @client", true},
		{"Launcher;Fork 4001", "Fork 5001", true},
		{"Launcher;/opt/app.jar", "-jar -Xmx1g /opt/app.jar", true},
		{"Launcher;app/a.Main", "-p mods -m app/a.Main", true},
		{"Launcher;app/a.Main", "--module=app/a.Main", true},
		{"Launcher;jdk.compiler/com.sun.tools.javac.launcher.Main App.java", "App.java", true},
		{"Launcher;jdk.compiler/com.sun.tools.javac.launcher.Main App.java", "Other", false},
		{"Launcher;App", "App.java", false},
		{"Launcher;com.sun.tools.javac.Main App.java", "App.java", false},
	} {
		base := programs(c.base)
		starting := programOfArgs(strings.Fields(c.args), func(path string) string { return files[path] })
		if got := judgedAt(base, len(base)-1).mayBe(starting, base); got != c.want {
			t.Errorf("%+v: taken for %+v", c, starting)
		}
	}
}

func TestAnArgumentFileIsSplitOutsideQuotesAndComments(t *testing.T) {
	for text, want := range map[string][]string{
		"a#b c\n# d\ne":       {"a", "e"},
		`-Da="b #c"d 'e  f'`:  {"-Da=b #cd", "e  f"},
		`"a\" b" 'c\' d' e`:   {`a\ b`, `c\ d`, "e"},
		"\"a\\\nb\" 'c\\\nd'": {"a\\\nb", "c\\\nd"},
	} {
		if got := splitArgFile(text); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func FuzzSplitArgFile(f *testing.F) {
	f.Add("-cp 'a b' \"x\\\" y\" # comment\nMain")
	f.Fuzz(func(t *testing.T, text string) {
		// Without quotes and comments, a file is only split at white space.
		want := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n\f\r", r) })
		if got := splitArgFile(text); !strings.ContainsAny(text, `"'#`) && !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
