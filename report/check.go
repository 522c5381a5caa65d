package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"

	"github.com/g1refine/g1refine/refine/gate"
	"github.com/g1refine/g1refine/refine/units"
	"github.com/g1refine/g1refine/report/internal/view"
)

// Outcomes writes a line for each check that failed, and then how many passed or failed.
func Outcomes(w io.Writer, outcomes []gate.Outcome, colour bool) error {
	p := newTextPage(w, colour)
	var failed int
	var skipped []string
	for _, o := range outcomes {
		switch {
		case o.Skipped:
			skipped = append(skipped, o.Subject)
		case !o.Passed:
			failed++
			// A failure is never wrapped, so that a script can find all of it with grep.
			text := fmt.Sprintf("%s (%s): %s: %s", o.Place, o.Subject, o.Limit, o.Message)
			p.line(p.paint(red, "FAIL") + " " + view.Safe(text))
		}
	}
	if len(skipped) > 0 {
		p.line(fmt.Sprintf("%s: the inputs lack %s of the baseline's tests or logs, such as %s",
			p.paint(yellow, "skipped"), units.Count(len(skipped)), view.Safe(skipped[0])))
	}
	checks := units.Plural(len(outcomes)-len(skipped), "check")
	if failed == 0 {
		p.line(p.paint(green, "ok") + ": " + checks + " passed")
	} else {
		p.line(units.Count(failed) + " of " + checks + " failed")
	}
	return p.flush()
}

// These types are the elements of a JUnit XML file.
type (
	junitSuites struct {
		XMLName xml.Name `xml:"testsuites"`
		junitCounts
		Suite junitSuite `xml:"testsuite"`
	}
	junitCounts struct {
		Name     string `xml:"name,attr"`
		Tests    int    `xml:"tests,attr"`
		Failures int    `xml:"failures,attr"`
		Errors   int    `xml:"errors,attr"`
	}
	junitSuite struct {
		junitCounts
		Cases []junitCase `xml:"testcase"`
	}
	junitCase struct {
		Class   string        `xml:"classname,attr"`
		Name    string        `xml:"name,attr"`
		Failure *junitMessage `xml:"failure"`
		Skipped *junitMessage `xml:"skipped"`
		Output  string        `xml:"system-out,omitempty"`
	}
	junitMessage struct {
		Message string `xml:"message,attr"`
		Text    string `xml:",chardata"`
	}
)

// JUnit writes a test case for each run and limit. CI servers keep a test's history by its class and name, so those
// are the same whether it passes or fails.
func JUnit(w io.Writer, outcomes []gate.Outcome) error {
	suite := junitSuite{junitCounts: junitCounts{Name: "g1refine"}, Cases: make([]junitCase, 0, len(outcomes))}
	for _, o := range outcomes {
		suite.add(o)
	}
	suite.Tests = len(suite.Cases)

	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	encoder := xml.NewEncoder(w)
	encoder.Indent("", "  ")
	if err := encoder.Encode(junitSuites{junitCounts: suite.junitCounts, Suite: suite}); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}

// add adds an outcome as a test case. A run that fails one limit with several findings is still one case.
func (s *junitSuite) add(o gate.Outcome) {
	c := junitCase{Class: view.Safe(cmp.Or(o.File, o.Place)), Name: view.Safe(o.Subject + ": " + o.Limit)}
	message := view.Safe(o.Message)
	switch {
	case o.Skipped:
		c.Skipped = &junitMessage{Message: message}
	case o.Passed:
		c.Output = message
	default:
		withPlace := view.Safe(o.Place) + ": " + message
		if len(s.Cases) > 0 {
			if last := s.Cases[len(s.Cases)-1]; last.Failure != nil && last.Class == c.Class && last.Name == c.Name {
				last.Failure.Text += "\n" + withPlace
				return
			}
		}
		s.Failures++
		c.Failure = &junitMessage{Message: message, Text: withPlace}
	}
	s.Cases = append(s.Cases, c)
}
