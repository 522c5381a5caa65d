// Command remedies tests g1refine's advice on real JVMs. It runs each workload
// several times as it is, and as often with the top remedy for its finding.
// "make remedies" runs it from the root of the repository.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/refine"
)

func main() {
	log.SetFlags(0)
	l := &lab{}
	flag.IntVar(&l.runs, "runs", 5, "runs a side")
	flag.StringVar(&l.h2, "h2", "/usr/share/java/h2.jar", "the H2 database's jar")
	only := flag.String("only", "", "run only the experiments whose name matches this regexp")
	flag.Parse()
	if err := l.runAll(context.Background(), flag.Args(), *only); err != nil {
		log.Fatal(err)
	}
}

func (l *lab) runAll(ctx context.Context, javas []string, only string) error {
	pattern, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	if len(javas) == 0 {
		return errors.New("name the java launchers to try")
	}
	if l.dir, err = os.MkdirTemp("", "g1refine-remedies-"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(l.dir) }()
	if output, err := exec.CommandContext(ctx, "javac", "--release", "9", "-d", l.dir, "testdata/workload/Churn.java").CombinedOutput(); err != nil {
		return fmt.Errorf("javac: %w: %s", err, output)
	}
	fmt.Print("| JDK | Workload | Finding | Top remedy | Runs with it | Its figure | Throughput | Pause time | Mean pause |\n" +
		"|--:|:--|:--|:--|--:|--:|--:|--:|--:|\n")
	for _, java := range javas {
		release, err := releaseOf(ctx, java)
		if err != nil {
			return err
		}
		for _, e := range experiments {
			if release < e.first || release > e.last || !pattern.MatchString(e.name) {
				continue
			}
			row, err := l.run(ctx, java, e)
			if err != nil {
				return fmt.Errorf("JDK %d, %s: %w", release, e.name, err)
			}
			fmt.Printf("| %d | %s | `%s` | %s |\n", release, e.name, e.finding, row)
		}
	}
	return nil
}

func releaseOf(ctx context.Context, java string) (int, error) {
	output, err := exec.CommandContext(ctx, java, "-version").CombinedOutput()
	version := regexp.MustCompile(`version "(\d+)`).FindSubmatch(output)
	if version == nil {
		return 0, errors.Join(err, fmt.Errorf("%s -version gave no version", java))
	}
	return strconv.Atoi(string(version[1]))
}

func findingOf(run *refine.Run, id string) *refine.Finding {
	i := slices.IndexFunc(run.Findings, func(f refine.Finding) bool { return f.ID == id })
	if i < 0 {
		return nil
	}
	return &run.Findings[i]
}

// run returns an experiment's cells. The remedy is the one for the first run that has the finding.
func (l *lab) run(ctx context.Context, java string, e experiment) (string, error) {
	var flags []string
	var before, after []trial
	for len(after) < l.runs {
		if len(before) < l.runs {
			t, err := l.try(ctx, java, e, nil)
			if err != nil {
				return "", err
			}
			before = append(before, t)
			if f := findingOf(t.run, e.finding); flags == nil && f != nil && len(f.Remedies) > 0 && len(f.Remedies[0].Flags) > 0 {
				flags = f.Remedies[0].Flags
			}
		}
		if flags == nil && len(before) == l.runs {
			return "not found, or no flag to try | | | | | ", nil
		}
		if flags != nil {
			t, err := l.try(ctx, java, e, flags)
			if err != nil {
				return "", err
			}
			after = append(after, t)
		}
	}
	return strings.Join(append([]string{"`" + strings.ReplaceAll(strings.Join(flags, " "), "-XX:", "") + "`"}, judge(e, before, after)...), " | "), nil
}
