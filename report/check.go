package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"

	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/units"
	"github.com/g1refine/g1refine/report/internal/view"
)

// Outcomes writes a line for each limit that failed, and then the count.
func Outcomes(w io.Writer, outcomes []compare.Outcome, colour bool) error {
	p := newTextPage(w, colour)
	var failed int
	var skipped []string
	for _, o := range outcomes {
		if o.Skipped {
			skipped = append(skipped, view.Safe(o.Subject))
		} else if !o.Passed {
			failed++
			// Not wrapped, so that each failure is one line to grep for.
			p.line(p.paint(red, "FAIL") + " " + view.Safe(fmt.Sprintf("%s (%s): %s: %s", o.Place, o.Subject, o.Limit, o.Message)))
		}
	}
	if len(skipped) > 0 {
		p.line(p.paint(yellow, "skipped") + fmt.Sprintf(": %d in the baseline with no run now, such as %s", len(skipped), skipped[0]))
	}
	if checks := units.Plural(len(outcomes)-len(skipped), "check"); failed == 0 {
		p.line(p.paint(green, "ok") + ": " + checks + " passed")
	} else {
		p.line(fmt.Sprintf("%d of %s failed", failed, checks))
	}
	return p.flush()
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suite junitSuite `xml:"testsuite"`
}

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
}

type junitSuite struct {
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitFailure `xml:"failure"`
	Skipped *junitFailure `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit writes a test case for each limit and run. CI servers keep a test's history by its
// class and name, so those are the same whether it passes or fails.
func JUnit(w io.Writer, outcomes []compare.Outcome) error {
	suite := junitSuite{junitCounts: junitCounts{Name: "g1refine"}}
	var last *junitCase
	for _, o := range outcomes {
		message := view.Safe(o.Message)
		placed := view.Safe(o.Place) + ": " + message
		c := junitCase{Class: view.Safe(cmp.Or(o.File, o.Place)), Name: view.Safe(o.Subject + ": " + o.Limit)}
		switch {
		case o.Skipped:
			c.Skipped = &junitFailure{Message: message}
		case o.Passed:
			c.Output = message
		case last != nil && last.Failure != nil && last.Class == c.Class && last.Name == c.Name: // a further finding
			last.Failure.Text += "\n" + placed
			continue
		default:
			suite.Failures++
			c.Failure = &junitFailure{message, placed}
		}
		suite.Cases, last = append(suite.Cases, c), &c
	}
	suite.Tests = len(suite.Cases)
	text, err := xml.MarshalIndent(junitSuites{junitCounts: suite.junitCounts, Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}
