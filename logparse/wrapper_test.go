package logparse

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const jvmLine = "[1.250s][trace][gc,refine] " + activated

func TestWrappers(t *testing.T) {
	for _, c := range []struct{ name, text, source string }{
		{"syslog", "Mar  5 09:00:00 db-7 java[812]: @\n", "db-7 java[812]"},
		{"RFC 5424", "<14>1 2026-03-05T09:00:00Z db-7 java 812 - - @\n", "db-7 java 812"},
		{"kubectl", "[pod/web-1/app] @\n", "pod/web-1/app"},
		{"Compose", "\x1b[36mweb-1  | \x1b[0m@\n", "web-1"},
		{"grep -n", "120:@\n", ""},
		{"grep -H", "gc.log.0:@\n", "gc.log.0"},
		{"grep -Hn", "my logs/gc-7.log:120:@\n", "my logs/gc-7.log"},
		{"grep -Hn on Windows", `C:\logs\gc.log:120:@` + "\n", `C:\logs\gc.log`},
		{"grep's context", "gc.log-119-@\n", "gc.log"},
		{"grep in CRI", "app/0.log:7:2026-03-05T09:00:00Z stdout F @\n", "app/0.log"},
		{"grep in Docker's", `a-json.log:{"log":"@\n"}` + "\n", "a-json.log"},
		{"a time and a colon", "2026/03/05T09:00:00.123:@\n", ""},
		{"stern", "web-7d9f8c6b5-xak2p app @\n", "web-7d9f8c6b5-xak2p app"},
		{"stern with more", "prod \x1b[31mdb-0\x1b[0m jvm 2026-03-05T09:00:00.1+01:00 @\n", "prod db-0 jvm"},
		{"unfinished words", "loading data @\n", ""},
		{"an unfinished sentence", "Reading data.csv:@\n", ""},
		{"grep in colour", "[1.250s][trace][gc,\x1b[01;31m\x1b[Krefine\x1b[m\x1b[K] " + activated + "\n", ""},
		{"mail", "> > @\r\n", ""},
		{"unfinished output", "41%...@\n", ""},
		{"BOM", "\xef\xbb\xbf@\n", ""},
		{"CSV export", `"2026-03-05","@","stdout"` + "\n", ""},
		{"logfmt", `level=info msg="@" pod=a` + "\n", ""},
		{"Docker", `{"log":"@\n","stream":"stdout","time":"2026-03-05T09:00:00Z"}` + "\n", ""},
		{"Docker, split", `{"log":"x\n","stream":"stdout"}` + "\n" +
			`{"log":"[1.250s][trace][gc,ref","stream":"stdout"}` + "\n" +
			`{"log":"ine] ` + activated + `\n","stream":"stdout"}` + "\n", ""},
		{"Fluent Bit", `{"log":"@","stream":"stdout","kubernetes":{"pod_name":"web-1","container_name":"app"}}` +
			"\n", "web-1 app"},
		{"journald", `{ "_PID" : "812", "MESSAGE" : "@", "_HOSTNAME" : "db-7" }` + "\n", "db-7 812"},
		{"Filebeat", `{"host":{"name":"db-7"},"log":{"offset":3},"message":"@"}` + "\n", "db-7"},
		{"Filebeat, by file", `{"log":{"file":{"path":"/a/gc.log"}},"message":"@"}` + "\n", "/a/gc.log"},
		{"Heroku", "2026-03-05T09:00:00+00:00 app[web.1]: @\n", "app[web.1]"},
		{"an unknown key", `{"ts":1,"entry":"@"}` + "\n", ""},
		{"JSON in JSON", `{"message":"{\"log\":\"@\\n\"}"}` + "\n", ""},
		{"CRI, split around stderr", "2026-03-05T09:00:00Z stdout P [1.250s][trace][gc,refine] Activated \n" +
			"2026-03-05T09:00:00Z stderr F oops\n2026-03-05T09:00:00Z stdout P worker 2, current: 11\n" +
			"2026-03-05T09:00:00Z stdout F 75\n", ""},
		{"a hole", strings.Repeat("\x00", 3*maxLineLength) + "@\n", ""},
		{"carriage returns", "[0.001s][info][gc,heap] Heap\r@\r", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			events := slices.DeleteFunc(
				eventsOf(t, strings.ReplaceAll(c.text, "@", jvmLine)),
				func(e *Event) bool { return e.Kind == KindText },
			)
			if len(events) != 1 {
				t.Fatalf("got %q", meanings(events))
			}
			if at, _ := events[0].Time(); meaning(events[0]) != "activated worker=2 pending=1175" ||
				at.Seconds() != 1.25 ||
				events[0].Source() != c.source {
				t.Error(describe(events[0]))
			}
		})
	}
}

func TestLabelsThatDifferOnlyInDigitsStayApart(t *testing.T) {
	var text string
	var want []string
	for i := range 12 {
		label := "web-" + string(rune('1'+i%3))
		text, want = text+label+"  | "+jvmLine+"\n", append(want, label)
	}
	for i, e := range eventsOf(t, text) {
		if e.Source() != want[i] {
			t.Errorf("line %d is from %q", i+1, e.Source())
		}
	}
}

func TestJournaldsByteArrays(t *testing.T) {
	events := eventsOf(t, `{"MESSAGE":[27,91,48,109,85,115,105,110,103,32,71,49]}`+"\n")
	if got := meanings(events); !slices.Equal(got, []string{`collector "G1"`}) {
		t.Errorf("got %q", got)
	}
}

func TestUTF16(t *testing.T) {
	text := strings.Repeat(jvmLine+"\r\n", 3)
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		for _, bom := range []unicode.BOMPolicy{unicode.UseBOM, unicode.IgnoreBOM} {
			data, err := unicode.UTF16(order, bom).NewEncoder().Bytes([]byte(text))
			if err != nil {
				t.Fatal(err)
			}
			if got, want := transcript(t, sectionOf(data), Options{}), withoutTemplates(t, []byte(text)); got != want {
				t.Errorf("%v, %v: %s", order, bom, firstDifference(got, want))
			}
		}
	}
}

func TestDamage(t *testing.T) {
	const whole = "activated worker=2 pending=1175"
	const closed = "[1.3s] Paused worker 2, cards: 1, refined 2, rate 3.00c/ms"
	for _, c := range []struct {
		name, text string
		want       []string
	}{
		{"a last number may be cut", jvmLine + "\n" + jvmLine, []string{whole, "truncated"}},
		{"a last line that ends in words is whole", closed,
			[]string{"paused worker=2 pending=1 refined_cards=2 rate=3"}},
		{"a cut refine line is not an unknown one", jvmLine[:40], []string{"truncated"}},
		{"a hole cuts a line", jvmLine + "\x00\x00" + jvmLine + "\n", []string{"truncated", whole}},
		{"a hole cuts a CRI line", "2026-03-05T09:00:00Z stdout F " + jvmLine + "\x00\x00\n", []string{"truncated"}},
		{"a split line never ends", "2026-03-05T09:00:00Z stdout P " + jvmLine + "\n", []string{"truncated"}},
		{"one line is written into another", jvmLine[:40] + jvmLine + "\n",
			[]string{whole, `unrecognized "Activated wor` + jvmLine + `"`}},
		{"ours is written into another", "[1.000s][info][gc,heap] Eden reg" + jvmLine + "\n", []string{whole}},
		{"too long", strings.Repeat("x", maxLineLength+1) + "\n" + jvmLine + "\n", []string{"line_too_long", whole}},
		{"just short enough", strings.Repeat("x", maxLineLength-len(jvmLine)) + jvmLine + "\n", []string{whole}},
	} {
		if got := meanings(eventsOf(t, c.text)); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestEveryMessageOfAnArrayOnOneLine(t *testing.T) {
	entry := `{"message":"` + jvmLine + `"}`
	if got := meanings(eventsOf(t, `{"events":[`+entry+","+entry+","+entry+"]}\n")); len(got) != 3 {
		t.Errorf("got %q", got)
	}
}
