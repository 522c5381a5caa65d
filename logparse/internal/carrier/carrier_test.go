package carrier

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
