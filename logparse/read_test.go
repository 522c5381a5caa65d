package logparse

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/g1refine/g1refine/logparse/internal/linetemplate"
	"github.com/g1refine/g1refine/logparse/internal/scan"
)

var variedLogs = []string{
	"one-run/decorators/all.log", "one-run/decorators/none.log", "one-run/decorators/timemillis.log",
	"one-run/decorators/uptimenanos.log", "one-run/decorators/utctime-pid-tags.log",
	"one-run/wrapped/kubernetes-cri.log", "one-run/wrapped/docker-json.log", "one-run/wrapped/journald.log",
	"one-run/wrapped/application-output.log", "one-run/wrapped/nul-hole.log", "one-run/wrapped/powershell-utf16.log",
	"awkward/decimal-comma-jdk27.log", "awkward/two-jvms.log", "releases/jdk09.log", "tests/jmh/two-forks.txt",
}

func TestEventsDoNotDependOnJobsOrBlockSize(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range variedLogs {
		data := testLog(t, name)
		want := withoutTemplates(t, data)
		for range 4 {
			opts := Options{Jobs: 1 + random.IntN(8), blockSize: 1 + random.IntN(1<<(5+random.IntN(14)))}
			for _, r := range []io.Reader{sectionOf(data), iotest.HalfReader(bytes.NewReader(data))} {
				if got := transcript(t, r, opts); got != want {
					t.Fatalf("%s with %+v from a %T:\n%s", name, opts, r, firstDifference(got, want))
				}
			}
		}
	}
}

func TestTemplatesReadWhatTheFullParserReadsWhateverTheDigits(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, name := range variedLogs {
		data := testLog(t, name)
		for i, c := range data {
			if scan.IsDigit(c) && random.IntN(6) == 0 {
				data[i] = byte('0' + random.IntN(10))
			} else if c != '\n' && random.IntN(2000) == 0 {
				data[i] = byte(random.IntN(256))
			}
		}
		if got, want := transcript(t, sectionOf(data), Options{}), withoutTemplates(t, data); got != want {
			t.Errorf("%s:\n%s", name, firstDifference(got, want))
		}
	}
}

func TestWhatCameBeforeAnErrorIsHandled(t *testing.T) {
	broken := errors.New("broken")
	events := 0
	r := io.MultiReader(strings.NewReader(strings.Repeat(jvmLine+"\n", 5000)), iotest.ErrReader(broken))
	totals, err := Read(t.Context(), r, Options{blockSize: 999}, func(batch []Event) error {
		events += len(batch)
		return nil
	})
	if !errors.Is(err, broken) || events != 5000 || totals.Lines != 5000 {
		t.Errorf("got %d events, %+v, %v", events, totals, err)
	}
}

// endless repeats a line for ever.
type endless struct{ at int }

func (e *endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = (jvmLine + "\n")[e.at%(len(jvmLine)+1)]
		e.at++
	}
	return len(p), nil
}

func TestReadStops(t *testing.T) {
	enough := errors.New("enough")
	if _, err := Read(
		t.Context(),
		&endless{},
		Options{Jobs: 4},
		func([]Event) error { return enough },
	); !errors.Is(
		err,
		enough,
	) {
		t.Errorf("after the handler's error: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := Read(ctx, &endless{}, Options{Jobs: 4}, func([]Event) error {
		cancel()
		return nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
}

func TestALiveLineIsNotHeldBack(t *testing.T) {
	r, w := io.Pipe()
	go func() { _, _ = io.WriteString(w, jvmLine+"\n") }()
	// The pipe is closed only once the event has come, so holding it back would hang.
	totals, err := Read(t.Context(), r, Options{}, func([]Event) error { return w.Close() })
	if err != nil || totals.Lines != 1 {
		t.Errorf("got %+v, %v", totals, err)
	}
}

func TestDecodingAllocatesNothing(t *testing.T) {
	for _, name := range slices.DeleteFunc(slices.Clone(variedLogs),
		func(name string) bool { return strings.Contains(name, "utf16") }) {
		data := slices.Grow(testLog(t, name), linetemplate.Padding)
		d, out := new(decoder), new(batch)
		for range 3 {
			d.decodeLines(data, out)
		}
		if allocations := testing.AllocsPerRun(3, func() { d.decodeLines(data, out) }); allocations > 3 {
			t.Errorf("%s: %v allocations for %d lines", name, allocations, out.lines)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	for _, name := range []string{
		"releases/jdk17-with-8277814.log", "releases/jdk21.log", "releases/jdk27.log",
		"one-run/decorators/all.log", "one-run/wrapped/journald.log", "one-run/wrapped/docker-json.log",
	} {
		data := bytes.Repeat(testLog(b, name), 20)
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				if _, err := Read(
					b.Context(),
					sectionOf(data),
					Options{Jobs: 1},
					func([]Event) error { return nil },
				); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// withRandomIDs wraps each line of a log by a format that takes a random id, a pod's number and the line.
func withRandomIDs(log []byte, format string) []byte {
	random := rand.New(rand.NewPCG(5, 6))
	var wrapped []byte
	for line := range bytes.Lines(log) {
		id := strconv.FormatUint(random.Uint64(), 36)
		wrapped = fmt.Appendf(wrapped, format+"\n", id, random.IntN(3), bytes.TrimSpace(line))
	}
	return wrapped
}

func TestLinesWithRandomIDsAreReadAsTheFullParserReadsThem(t *testing.T) {
	formats := []string{
		`{"id":"%s","kubernetes":{"pod_name":"web-%d"},"message":%q}`,
		`{"id":"%s","padding":"` + strings.Repeat(
			"x",
			linetemplate.MaxLength,
		) + `","pid":%d,"log":%q,"stream":"stdout"}`,
		"%s logs/gc-%d.log:%s",
		"%s Iteration   %d: %s",
		`%s,%d,"%s"`,
	}
	for _, name := range []string{"one-run/decorators/all.log", "releases/jdk21.log", "awkward/two-jvms.log"} {
		log := testLog(t, name)
		// The decoder gives up on whole lines only after a few thousand of them.
		log = bytes.Repeat(log, 1+5000/bytes.Count(log, []byte("\n")))
		for _, format := range formats {
			data := withRandomIDs(log, format)
			if got, want := transcript(t, sectionOf(data), Options{Jobs: 1}), withoutTemplates(t, data); got != want {
				t.Errorf("%s as %.40s:\n%s", name, format, firstDifference(got, want))
			}
		}
	}
}
