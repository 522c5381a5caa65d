// Package recorded defines the lines that "g1refine record" adds to a JVM's own log. There are three kinds:
//
//	Recorded by g1refine: MaxHeapSize=1073741824
//	[1000123456ns][info][g1refine] Sampled by g1refine: thread 4711 cpu 12.345ms wait 3.210ms name G1 Refine#0
//	Lost by g1refine: the JVM rotated lines away unread
//
// The first is a [Fact] about the JVM, the second a [Sample] of its CPU time, and the third marks a gap.
//
// This package writes all three, and parses the text of a fact. Package logparse recognises the lines themselves, as
// it does HotSpot's, and this package's tests hold the two together.
//
// Users keep their recordings. So a new fact may be added, but no fact may change its name or its meaning.
//
// The package serves the g1refine command, and is not part of the library's stable interface.
package recorded

import (
	"encoding/json"
	"fmt"
	"math"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/g1refine/g1refine/refine/result"
)

// GapLine marks a place where the JVM overwrote some of its lines before they could be copied to the recording.
const GapLine = "Lost by g1refine: the JVM rotated lines away unread\n"

// OverwrittenLine begins a log whose earlier lines were lost, because another program wrote over its file.
const OverwrittenLine = "Lost by g1refine: another program wrote over the earlier lines\n"

const factPrefix = "Recorded by g1refine: "

// Fact is something that is known about a JVM, and that the JVM does not log. It is written as "name=value".
// The types in this package that implement it are all the facts there are.
type Fact interface {
	nameAndValue() (name, value string)
}

// Version is the JVM's version as its log would give it, such as "21.0.10+7 (release)".
type Version string

// CPUs is the number of CPUs that the JVM found available when it started.
type CPUs uint64

// Flag is the real value of one of the JVM's flags, as "jcmd VM.flags" prints it.
type Flag struct{ Name, Value string }

// SetByUserFlag is the name of a [Flag] that no JVM has. Its value lists, with commas between them, the flags that
// the user set and that G1 obeys. It is recorded as a flag because the results' JSON shows it among the flags.
const SetByUserFlag = "SetByUser"

// FlagOrigin says where the user set a flag, such as "command line" or "environment".
type FlagOrigin struct{ Flag, Origin string }

// Beside is the first line of each file of a recording. It shows which files belong together, so that
// "record --force" removes no others.
type Beside struct {
	// File is the base name of the file that the user asked for.
	File string
	// PID is the JVM's process id. It is 0 in recordings from before it was added. In those, the file that the user
	// asked for has no such line.
	PID int
}

// Helper says that the JVM is not the application but, for example, its launcher. The value is the JVM's role.
type Helper string

// Test is the benchmark that a JVM was forked for, with its parameters and scores.
type Test result.Test

// Store is one row of the table of fields that dirtied cards.
type Store result.Store

// StoreSampling says what the [Store] facts are based on.
type StoreSampling result.StoreSampling

// The names of the facts. They are in lower case, so that no JVM flag has one of them.
const (
	versionName       = "version"
	cpusName          = "cpus"
	originName        = "origin"
	besideName        = "beside"
	helperName        = "helper"
	testName          = "test"
	storeName         = "store"
	storeSamplingName = "store_sampling"
)

func (f Version) nameAndValue() (string, string)       { return versionName, string(f) }
func (f CPUs) nameAndValue() (string, string)          { return cpusName, strconv.FormatUint(uint64(f), 10) }
func (f Flag) nameAndValue() (string, string)          { return f.Name, f.Value }
func (f FlagOrigin) nameAndValue() (string, string)    { return originName, f.Flag + ":" + f.Origin }
func (f Helper) nameAndValue() (string, string)        { return helperName, string(f) }
func (f Test) nameAndValue() (string, string)          { return testName, encodeJSON(f) }
func (f Store) nameAndValue() (string, string)         { return storeName, encodeJSON(f) }
func (f StoreSampling) nameAndValue() (string, string) { return storeSamplingName, encodeJSON(f) }

// pidSeparator comes between the two parts of a [Beside]. The escaped name before it has no space.
const pidSeparator = " pid "

func (f Beside) nameAndValue() (string, string) {
	if f.PID == 0 {
		return besideName, url.QueryEscape(f.File)
	}
	return besideName, url.QueryEscape(f.File) + pidSeparator + strconv.Itoa(f.PID)
}

// Lines returns a line for each fact.
func Lines(facts ...Fact) []byte {
	var lines []byte
	for _, fact := range facts {
		name, value := fact.nameAndValue()
		lines = fmt.Appendf(lines, "%s%s=%s\n", factPrefix, name, value)
	}
	return lines
}

// BlameFacts returns the facts that store a table of the fields that dirtied cards.
func BlameFacts(blame *result.Blame) []Fact {
	facts := []Fact{StoreSampling(blame.StoreSampling)}
	for _, store := range blame.Stores {
		facts = append(facts, Store(store))
	}
	return facts
}

// Parse returns the fact in the text of a [logparse.KindRecordedFact] event, or nil if its value is damaged.
// Any name that is not that of another fact gives a [Flag].
func Parse(text string) Fact {
	name, value, _ := strings.Cut(text, "=")
	switch name {
	case versionName:
		return Version(value)
	case cpusName:
		if count, err := strconv.ParseUint(value, 10, 64); err == nil {
			return CPUs(count)
		}
	case originName:
		if flag, origin, ok := strings.Cut(value, ":"); ok {
			return FlagOrigin{Flag: flag, Origin: origin}
		}
	case besideName:
		escaped, number, _ := strings.Cut(value, pidSeparator)
		if file, err := url.QueryUnescape(escaped); err == nil {
			pid, _ := strconv.Atoi(number) // It is 0 if there is none.
			return Beside{File: file, PID: pid}
		}
	case helperName:
		return Helper(value)
	case testName:
		if test, ok := decodeJSON[Test](value); ok && test.Name != "" {
			return test
		}
	case storeName:
		if store, ok := decodeJSON[Store](value); ok && store.Class != "" {
			return store
		}
	case storeSamplingName:
		if sampling, ok := decodeJSON[StoreSampling](value); ok {
			return sampling
		}
	default:
		return Flag{Name: name, Value: value}
	}
	return nil
}

var (
	jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	// unsafeInLog matches what a reader of logs could take for something else inside a JSON string: a bracket for the
	// start of a decorator, an escaped backslash for a log shipper's escape, and a space for part of a JVM's message.
	// It also matches everything outside ASCII, which a shipper may recode.
	unsafeInLog = regexp.MustCompile(`\[|\\\\|[^!-~]`)
)

// encodeJSON returns a fact as JSON that survives in a log. Whatever [unsafeInLog] matches is written as \uXXXX.
// A fact that JSON cannot hold, because a number in it is not finite, gives "", which [Parse] takes as damaged.
func encodeJSON(fact Fact) string {
	text, _ := json.Marshal(fact)
	return jsonString.ReplaceAllStringFunc(string(text), func(literal string) string {
		return unsafeInLog.ReplaceAllStringFunc(literal, escapeFirstRune)
	})
}

// escapeFirstRune returns JSON's \uXXXX form of the first character of text.
func escapeFirstRune(text string) string {
	var escaped strings.Builder
	for _, unit := range utf16.Encode([]rune(text)[:1]) {
		fmt.Fprintf(&escaped, `\u%04x`, unit)
	}
	return escaped.String()
}

func decodeJSON[T Fact](text string) (fact T, ok bool) {
	err := json.Unmarshal([]byte(text), &fact)
	return fact, err == nil
}

// Sample is the CPU time that a JVM has used since it started. NaN stands for a figure that the system does not give.
type Sample struct {
	// RefinementThreads has the refinement workers and their control thread, including any that have ended.
	RefinementThreads []Thread
	// PauseThreads is the sum over the threads that work in GC pauses.
	PauseThreads Usage
	// ProcessCPUMs is the CPU time of all the JVM's threads.
	ProcessCPUMs float64
	// ThrottledMs is how long a cgroup's CPU quota has held the JVM back, summed over CPUs.
	ThrottledMs float64
	// ThrottledPeriods is in how many of the quota's Periods it ran out. Both are 0 without a quota.
	ThrottledPeriods, Periods uint64
	// UsableCPUs is the lesser of the JVM's CPU affinity and its quota.
	UsableCPUs float64
}

// Thread is one thread's part of a [Sample].
type Thread struct {
	ID   int
	Name string
	Usage
}

// Usage is the time that threads have spent on a CPU, and the time that they were ready to run but had no CPU.
type Usage struct{ CPUMs, WaitMs float64 }

// Lines returns a line for each refinement thread, and then one for the process. They have the decorators of the
// JVM's own lines, with the JVM's uptime at the moment of the sample.
func (s Sample) Lines(uptime time.Duration) []byte {
	prefix := fmt.Sprintf("[%dns][info][g1refine] Sampled by g1refine:", uptime.Nanoseconds())
	var lines []byte
	for _, thread := range s.RefinementThreads {
		lines = fmt.Appendf(lines, "%s thread %d %s name %s\n", prefix, thread.ID, thread.text(), thread.Name)
	}
	throttled := decimal(s.ThrottledMs, 3) + "ms"
	if s.Periods > 0 {
		throttled += fmt.Sprintf(" in %d of %d periods", s.ThrottledPeriods, s.Periods)
	}
	return fmt.Appendf(lines, "%s process cpu %sms, pause threads %s, throttled %s, cpus %s\n",
		prefix, decimal(s.ProcessCPUMs, 3), s.PauseThreads.text(), throttled, decimal(s.UsableCPUs, 2))
}

func (u Usage) text() string {
	return fmt.Sprintf("cpu %sms wait %sms", decimal(u.CPUMs, 3), decimal(u.WaitMs, 3))
}

// decimal formats a number as C's printf does, since that is what logparse reads in HotSpot's own lines.
func decimal(value float64, places int) string {
	if math.IsNaN(value) {
		return "nan"
	}
	return strconv.FormatFloat(value, 'f', places, 64)
}
