package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/g1refine/g1refine/refine"
)

// commandLine lists the commands. One tagged ends-on-signal takes signals itself, and winds up.
type commandLine struct {
	Summary    summaryCommand    `cmd:"" default:"withargs" help:"Show each worker's work and rate, and the verdict (the default)."`
	Diagnose   diagnoseCommand   `cmd:"" help:"Say whether refinement keeps up, and what to change."`
	Pauses     pausesCommand     `cmd:"" help:"Say why the longest pauses were slow, from any G1 log."`
	Plot       plotCommand       `cmd:"" help:"Draw a chart as PNG, SVG or PDF."`
	Report     reportCommand     `cmd:"" help:"Write findings, charts and tables as one offline HTML page."`
	Events     eventsCommand     `cmd:"" help:"Stream every recognised event."`
	Compare    compareCommand    `cmd:"" help:"Set runs side by side."`
	Tune       tuneCommand       `cmd:"" ends-on-signal:"" help:"Try flags on a real JVM, and say which to keep."`
	Batch      batchCommand      `cmd:"" help:"Process trees of test logs into an index, exports and a page per run."`
	Check      checkCommand      `cmd:"" help:"Hold runs to limits or a baseline, as a CI gate."`
	Watch      watchCommand      `cmd:"" ends-on-signal:"" help:"Follow a live log or a running JVM, and serve its metrics if asked."`
	Record     recordCommand     `cmd:"" ends-on-signal:"" help:"Switch the right logging on for a command or a running JVM, then summarise."`
	Blame      blameCommand      `cmd:"" ends-on-signal:"" help:"Name the fields whose stores dirty the cards, from a running JVM's heap."`
	Completion completionCommand `cmd:"" help:"Print a completion script for bash, zsh or fish."`

	globalFlags
}

type globalFlags struct {
	Jobs      uint16           `short:"j" placeholder:"N" help:"Read with N jobs at once (default: one per core). Results do not depend on it."`
	Quiet     bool             `short:"q" xor:"chatter" help:"Print only errors on stderr."`
	Verbose   bool             `short:"v" xor:"chatter" help:"Print every warning, and each file read."`
	LogFormat string           `enum:"text,json" default:"text" help:"Form of the messages on stderr: ${enum}."`
	Version   kong.VersionFlag `help:"Print the version and commit."`
}

const description = `Reads HotSpot's GC log (JDK 9 and later), and says what G1's concurrent refinement did, whether it kept up, and what to change.

Make a log with "g1refine record", or run the JVM with

  ` + refine.LogOption + `

Examples:

  g1refine gc.log
  g1refine diagnose logs/
  g1refine pauses --gc 21 gc.log
  g1refine plot -o rates.png gc.log.gz
  kubectl logs my-pod | g1refine --from 10m
  g1refine record -o gc.log --pid 4711 --for 60s
  g1refine blame --pid 4711

Exit status: 0 done, 1 check failed, 2 wrong usage, 3 an input or output failed, 4 no refinement lines (for pauses and compare: no G1 pauses either).`

// examples formats a command's examples for its help.
func examples(lines ...string) string { return "Examples:\n\n  " + strings.Join(lines, "\n  ") }

// errHandled means that parsing did the whole job, as for --help.
var errHandled = errors.New("handled")

func parse(args []string, cli *commandLine, stdout io.Writer) (*kong.Context, error) {
	handled := false
	var printed bytes.Buffer // kong drops some errors of writing, and takes others for wrong usage
	parser, err := kong.New(cli,
		kong.Name("g1refine"), kong.Description(description), kong.Vars{"version": versionText()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 100}), kong.Configuration(loadLimits),
		kong.TypeMapper(reflect.TypeFor[string](), kong.MapperFunc(decodeString)),
		kong.Writers(&printed, io.Discard), kong.Exit(func(int) { handled = true }),
	)
	if err != nil {
		return nil, err
	}
	var parsed *kong.Context
	if len(args) == 0 {
		handled, err = answerShell(parser)
	}
	if !handled && err == nil {
		parsed, err = parser.Parse(args)
	}
	if handled {
		_, err := printed.WriteTo(stdout)
		return nil, cmp.Or(err, errHandled)
	}
	if err == nil {
		return parsed, nil
	}
	if slices.Contains(args, "--log-format=json") || strings.Contains(strings.Join(args, " "), "--log-format json") {
		cli.LogFormat = "json"
	}
	return nil, usageError(err.Error() + `; see "g1refine --help"`)
}

// decodeString keeps a file name's bytes, where kong's own would replace those that are not UTF-8.
func decodeString(ctx *kong.DecodeContext, target reflect.Value) error {
	token, err := ctx.Scan.PopValue("string")
	if err == nil {
		target.SetString(fmt.Sprint(token.Value))
	}
	return err
}

// The Makefile sets these. A plain go build leaves them empty, and the build information stands in.
var version, commit string

// versionText returns what --version prints.
func versionText() string {
	var moduleVersion, revision, modified string
	if info, ok := debug.ReadBuildInfo(); ok {
		if info.Main.Version != "(devel)" {
			moduleVersion = info.Main.Version
		}
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				revision = setting.Value
			} else if setting.Key == "vcs.modified" && setting.Value == "true" {
				modified = "-dirty"
			}
		}
	}
	return fmt.Sprintf("g1refine %s, commit %s, %s %s/%s", cmp.Or(version, moduleVersion, "devel"),
		cmp.Or(commit, revision+modified, "unknown"), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
