package main

import (
	gocmp "cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var (
	// In a console block, "$ g1refine ..." is run. Lines that follow it are what it prints.
	consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")
	shellWord    = regexp.MustCompile(`(?:'[^']*'|[^\s'])+`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation  = regexp.MustCompile(`[^\w -]`)
	localLink    = regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`)
)

func docPages(t *testing.T) []string {
	t.Helper()
	return append(filesIn(t, root+"/docs/*.md"), root+"/README.md", root+"/CHANGELOG.md", testdata("README.md"))
}

// inScratchClone makes a directory with the logs in it the current one.
func inScratchClone(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	must(t, os.Symlink(testdata(""), "testdata"))
}

func wordsOf(command string) []string {
	words := shellWord.FindAllString(command, -1)
	for i := range words {
		words[i] = strings.ReplaceAll(words[i], "'", "")
	}
	return words
}

// replay runs a block's commands, and returns the block with their real output.
func replay(t *testing.T, block string) (replayed string, commands int) {
	t.Helper()
	for _, step := range strings.Split("\n"+block, "\n$ ")[1:] {
		line, shown, _ := strings.Cut(step, "\n")
		command, comment, _ := strings.Cut(strings.Replace(line, "go run ./cmd/g1refine", "g1refine", 1), " #")
		words := wordsOf(command)
		if words[0] != "g1refine" {
			t.Fatalf("%q is not a command that can be replayed", line)
		}
		status := exitDone
		if strings.Contains(comment, "exits 1") {
			status = exitCheckFailed
		}
		output := g1refine(t, words[1:]...).want(t, status).stdout
		replayed += "$ " + line + "\n"
		if shown != "" {
			replayed += output
		}
		commands++
	}
	return replayed, commands
}

func TestDocsExamplesRun(t *testing.T) {
	total := 0
	for _, path := range docPages(t) {
		inScratchClone(t)
		page := read(t, path)
		replayed := consoleBlock.ReplaceAllStringFunc(page, func(block string) string {
			text, commands := replay(t, consoleBlock.FindStringSubmatch(block)[1])
			total += commands
			return "```console\n" + text + "```"
		})
		if *update {
			write(t, path, replayed)
		} else if diff := cmp.Diff(page, replayed); diff != "" {
			t.Errorf("%s shows other output; run make golden:\n%s", path, diff)
		}
	}
	if total < 10 {
		t.Errorf("only %d commands were found", total)
	}
}

// Commands in sh blocks need a JVM or a log of the reader's own, so they are only parsed here.
func TestDocsOtherCommandsParse(t *testing.T) {
	for _, path := range docPages(t) {
		for _, line := range regexp.MustCompile(`(?m)^g1refine [^|>#\n]*`).FindAllString(read(t, path), -1) {
			if args := wordsOf(line)[1:]; !strings.Contains(line, "--config") {
				if _, err := parse(args, new(commandLine), os.Stderr); err != nil {
					t.Errorf("%s: %s: %v", path, line, err)
				}
			}
		}
	}
}

// hasAnchor reports whether a page has a heading with this anchor. As on GitHub, a heading's anchor is its text in
// lower case, without punctuation, and with hyphens for spaces.
func hasAnchor(page, anchor string) bool {
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(match[1]), "")
		if strings.ReplaceAll(words, " ", "-") == anchor {
			return true
		}
	}
	return false
}

func TestDocsLinksLeadSomewhere(t *testing.T) {
	for _, path := range docPages(t) {
		for _, link := range localLink.FindAllStringSubmatch(read(t, path), -1) {
			target := filepath.Join(filepath.Dir(path), gocmp.Or(link[1], filepath.Base(path)))
			anchor := link[2]
			if _, err := os.Stat(target); err != nil || anchor != "" && !hasAnchor(read(t, target), anchor) {
				t.Errorf("%s: %s leads nowhere", path, link[0])
			}
		}
	}
}
