package tune

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// output is what matters of all that a command printed.
type output struct {
	// match is the text that the user's pattern last found.
	match *string
	// jmh has the rows of JMH's last table.
	jmh []score
	// tail is the last few lines, which may say why the command failed.
	tail []string
	// crashes has each kind of uncaught exception, and of fatal error, once.
	crashes []string
}

const (
	tailLines     = 4
	maxTailLength = 200
	// A longer line is read in pieces.
	maxLineLength = 1 << 20
)

func readOutput(path string, pattern *regexp.Regexp) (o output, err error) {
	file, err := os.Open(path)
	if err != nil {
		return o, err
	}
	defer func() { _ = file.Close() }() // only read from
	lines := bufio.NewReaderSize(file, maxLineLength)
	for {
		line, _, err := lines.ReadLine()
		if errors.Is(err, io.EOF) {
			return o, nil
		} else if err != nil {
			return o, err
		}
		o.add(string(line), pattern)
	}
}

// optionsNotice is what a JVM says of the variables that logging and flags reach it by.
var optionsNotice = regexp.MustCompile(`^(NOTE: )?Picked up \w+_OPTIONS`)

// crashNotice is how a JVM tells that it, or one of its threads, died. The command may still end with
// status 0: if the thread was not the main one, or the JVM was not the last in a script or a pipe.
var crashNotice = regexp.MustCompile(`Exception in thread ".*?" ([\w.$]+)|(java\.lang\.OutOfMemoryError)|(fatal error) has been detected`)

const maxCrashes = 100

func (o *output) add(line string, pattern *regexp.Regexp) {
	fields := strings.Fields(line)
	if len(fields) == 0 || optionsNotice.MatchString(line) {
		return
	}
	if pattern != nil {
		for _, found := range pattern.FindAllStringSubmatch(line, -1) {
			o.match = &found[min(1, len(found)-1)]
		}
	}
	if found := crashNotice.FindStringSubmatch(line); found != nil {
		if crash := cmp.Or(found[1:]...); !slices.Contains(o.crashes, crash) && len(o.crashes) < maxCrashes {
			o.crashes = append(o.crashes, crash)
		}
	}
	if fields[0] == "Benchmark" && slices.Contains(fields, "Mode") && slices.Contains(fields, "Score") {
		o.jmh = []score{}
	} else if row, ok := parseJMHRow(fields); ok && o.jmh != nil {
		o.jmh = append(o.jmh, row)
	}
	if isStackFrame := fields[0] == "at" || fields[0] == "..."; !isStackFrame {
		o.tail = append(o.tail[max(0, len(o.tail)-tailLines+1):], fmt.Sprintf("%.*s", maxTailLength, strings.Join(fields, " ")))
	}
}

// jmhRow is "name [parameters] mode [count] score [± error] unit". Secondary results have a colon in their name.
var jmhRow = regexp.MustCompile(`^[^:\s]+ (?:.* )?(thrpt|avgt|sample|ss) (?:\d+ )?(\d+[.,]\d+) (?:\S+ \S+ )?(\S+/\S+)$`)

func parseJMHRow(fields []string) (score, bool) {
	found := jmhRow.FindStringSubmatch(strings.Join(fields, " "))
	if found == nil {
		return score{}, false
	}
	value, err := strconv.ParseFloat(strings.Replace(found[2], ",", ".", 1), 64)
	return score{value: value, unit: found[3], lowerIsBetter: found[1] != "thrpt"}, err == nil && value > 0
}

// jmhScore is the geometric mean of the table's rows, each turned to point the way of the first.
func (o *output) jmhScore() *score {
	if len(o.jmh) == 0 {
		return nil
	}
	mean := o.jmh[0]
	mean.value, mean.parts = 1, len(o.jmh)
	for _, row := range o.jmh {
		exponent := 1 / float64(mean.parts)
		if row.lowerIsBetter != mean.lowerIsBetter {
			exponent = -exponent
		}
		mean.value *= math.Pow(row.value, exponent)
		if row.unit != mean.unit {
			mean.unit = ""
		}
	}
	return &mean
}
