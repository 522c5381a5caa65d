package wrapper

import (
	"fmt"
	"slices"
	"testing"
)

type transcript []string

func (t *transcript) HandleLine(line Line) {
	*t = append(*t, fmt.Sprintf("%s|%s|cut %v", line.Label, line.Text, line.Cut != NotCut))
}

func (t *transcript) HandleFragment(line Line, _ Stream, role Role) {
	*t = append(*t, fmt.Sprintf("%s|%s|partial %v", line.Label, line.Text, role == Partial))
}

func TestUnwrap(t *testing.T) {
	for text, want := range map[string]transcript{
		"a \r":                                       {"|a|cut false"},
		"\x00a\x00b\x00":                             {"|ab|cut false"},
		"a\x00\x00\x00b":                             {"|a|cut true", "|b|cut false"},
		"\x1b[1ma\x1b[0m-&amp;gt;b":                  {"|a->b|cut false"},
		"?a=1&copy=2; &#10; C:\\dir":                 {"|?a=1&copy=2; &#10; C:\\dir|cut false"},
		`{"pod":"web-1","message":"a\nb"}`:           {"web-1|a|cut false", "web-1|b|cut false"},
		"[pod/w/a] 2026-03-05T09:00:00Z stdout P a ": {"pod/w/a|a |partial true"},
	} {
		var got transcript
		new(Unwrapper).Unwrap(Line{Text: []byte(text)}, &got)
		if !slices.Equal(got, want) {
			t.Errorf("%q gave %q", text, got)
		}
	}
}

// FuzzRecordShape holds a record that is read by another's shape to the same record parsed alone.
func FuzzRecordShape(f *testing.F) {
	const record = `{"id":"9f","n":1.5,"pod":{"name":"a"},"tags":["x"],"message":"one"}`
	for _, other := range []string{
		`{"id":"","n":22,"pod":{"name":"web-1"},"tags":["x"],"message":"a \"b\" c\\"}`,
		`{"id":"a\",\"n\":1","n":2e3,"pod":{"name":"b"},"tags":["x"],"message":"two"}`,
		`{"id":"9f","n":1.5,"pod":{"name":"a"},"tags":["y"],"message":"one","log":"two"}`,
		`{"id":"9f","n":1.5,"pod":{"name":"a"},"tags":["x"],"message":"one}`,
		`{ "MESSAGE" : [104,105] , "_PID" : "" }`,
	} {
		f.Add(record, other)
		f.Add(other, other)
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		var alone, afterFirst transcript
		new(Unwrapper).Unwrap(Line{Text: []byte(second)}, &alone)
		u := new(Unwrapper)
		u.Unwrap(Line{Text: []byte(first)}, new(transcript))
		u.IsAtLineStart = [Streams]bool{}
		u.Unwrap(Line{Text: []byte(second)}, &afterFirst)
		if !slices.Equal(alone, afterFirst) {
			t.Errorf("alone it gives %q, and after the first %q", alone, afterFirst)
		}
	})
}
