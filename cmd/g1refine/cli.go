package main

// This file has the command line: the list of commands, the flags that all share, --help and --version.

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

// commandLine lists the commands. A command with the tag ends-on-signal receives signals itself, so that it
// can finish its work when it is interrupted. Any other is simply abandoned.
type commandLine struct {
	Summary  summaryCommand  `cmd:"" group:"logs" default:"withargs"`
	Diagnose diagnoseCommand `cmd:"" group:"logs"`
	Pauses   pausesCommand   `cmd:"" group:"logs"`
	Report   reportCommand   `cmd:"" group:"logs"`
	Plot     plotCommand     `cmd:"" group:"logs"`
	Events   eventsCommand   `cmd:"" group:"logs"`

	Compare compareCommand `cmd:"" group:"many"`
	Batch   batchCommand   `cmd:"" group:"many"`
	Check   checkCommand   `cmd:"" group:"many"`

	Record recordCommand `cmd:"" group:"jvm" ends-on-signal:""`
	Watch  watchCommand  `cmd:"" group:"jvm" ends-on-signal:""`
	Blame  blameCommand  `cmd:"" group:"jvm" ends-on-signal:""`
	Tune   tuneCommand   `cmd:"" group:"jvm" ends-on-signal:""`

	Completion completionCommand `cmd:"" group:"other"`

	globalFlags
}

// commandSummaries has the line that --help shows for each command.
var commandSummaries = map[string]string{
	"summary":    "Show what each refinement worker did, what cards cost, and the verdict (the default).",
	"diagnose":   "Explain why cards cost what they do, and what to try.",
	"pauses":     "Explain why the longest GC pauses were slow.",
	"report":     "Write the findings, charts and tables as one offline HTML page.",
	"plot":       "Draw a chart as PNG, SVG or PDF.",
	"events":     "Convert the log's lines to JSON, CSV or a trace.",
	"compare":    "Compare runs, and say which differences are real.",
	"batch":      "Turn many test logs into an index, exports and a page for each run.",
	"check":      "Fail a CI job if a run breaks a limit or is worse than a baseline.",
	"record":     "Log a Java command or a running JVM, and then show the summary.",
	"watch":      "Follow a growing log or a running JVM, and serve Prometheus metrics.",
	"blame":      "Find which of the application's fields dirty the most cards.",
	"tune":       "Run a Java command with different JVM flags, and say which to keep.",
	"completion": "Print a completion script for bash, zsh or fish.",
}

var commandGroups = []kong.Group{
	{Key: "logs", Title: "Commands that explain a log:"},
	{Key: "many", Title: "Commands for several runs, tests and CI:"},
	{Key: "jvm", Title: "Commands that work with a JVM:"},
	{Key: "other", Title: "Other commands:"},
}

// globalFlags are those that every command takes.
type globalFlags struct {
	Jobs      uint16           `short:"j" placeholder:"N" help:"Use N threads (default: one for each CPU)."`
	Quiet     bool             `short:"q" xor:"chatter" help:"Print no warnings or progress, only errors."`
	Verbose   bool             `short:"v" xor:"chatter" help:"Print every warning, and name each file read."`
	LogFormat string           `enum:"text,json" default:"text" help:"Print warnings and errors as text or json."`
	Version   kong.VersionFlag `help:"Print the version and commit."`
}

const description = `g1refine reads the GC log of a JVM that uses G1 (JDK 9 or later). ` +
	`It tells you how much time G1 spends ` +
	`on tracking the references that your application stores, and what to change if that is too much.

Storing a reference marks a small block of the heap, called a card, as dirty. GC pauses must scan dirty cards. ` +
	`Refinement scans them earlier, while the application runs.

To make a log, use "g1refine record", or run the JVM with this option:

  ` + refine.LogOption + `

Examples:

  g1refine gc.log
  g1refine diagnose logs/
  g1refine pauses --gc 21 gc.log
  g1refine plot -o rates.png gc.log.gz
  kubectl logs my-pod | g1refine --from 10m
  g1refine record -o gc.log --pid 4711 --for 60s
  g1refine blame --pid 4711

Exit status:

  0  The command did its job, perhaps with warnings.
  1  A run failed "g1refine check".
  2  The command line is wrong.
  3  An input could not be read, or an output could not be written.
  4  No input has refinement lines. For pauses and compare, G1 pauses are enough.`

// examples formats a command's examples for its help.
func examples(lines ...string) string { return "Examples:\n\n  " + strings.Join(lines, "\n  ") }

// errHandled means that parsing the command line did the whole job, as it does for --help.
var errHandled = errors.New("handled")

// parse fills in cli from the arguments. Its error is [errHandled], a usage error, or one from writing to stdout.
func parse(args []string, cli *commandLine, stdout io.Writer) (*kong.Context, error) {
	// Kong prints into a buffer, because it drops some errors of writing and takes others for wrong usage.
	var printed bytes.Buffer
	isHandled := false
	parser, err := kong.New(cli,
		kong.Name("g1refine"),
		kong.ExplicitGroups(commandGroups),
		kong.Vars{"version": versionText(), "plotKinds": plotKinds},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 100}),
		kong.Configuration(loadLimits),
		kong.TypeMapper(reflect.TypeFor[string](), kong.MapperFunc(decodeString)),
		kong.Writers(&printed, io.Discard),
		kong.Exit(func(int) { isHandled = true }),
	)
	if err != nil {
		return nil, err
	}

	// These texts are set only now, because kong.New would search them for variables with a slow regexp.
	parser.Model.Help = description
	for _, command := range parser.Model.Children {
		command.Help = commandSummaries[command.Name]
	}

	// A completion script runs the command without arguments.
	if len(args) == 0 {
		isHandled, err = answerShell(parser)
	}
	var parsed *kong.Context
	if !isHandled && err == nil {
		parsed, err = parser.Parse(args)
	}
	switch {
	case isHandled:
		_, err := printed.WriteTo(stdout)
		return nil, cmp.Or(err, errHandled)
	case err != nil:
		if asksForJSONMessages(args) {
			cli.LogFormat = "json"
		}
		return nil, usageError(err.Error() + `; see "` + helpCommandFor(err) + `"`)
	default:
		return parsed, nil
	}
}

// asksForJSONMessages finds --log-format json in arguments that could not be parsed, so that the error can obey it.
func asksForJSONMessages(args []string) bool {
	return slices.Contains(args, "--log-format=json") || strings.Contains(strings.Join(args, " "), "--log-format json")
}

// helpCommandFor returns the command line that prints the help of the command that was being parsed.
func helpCommandFor(err error) string {
	parseErr, ok := errors.AsType[*kong.ParseError](err)
	if !ok || parseErr.Context == nil {
		return "g1refine --help"
	}
	command := parseErr.Context.Selected()
	if command == nil || !slices.Contains(parseErr.Context.Args, command.Name) {
		return "g1refine --help"
	}
	return "g1refine " + command.Name + " --help"
}

// decodeString keeps a file name's bytes as they are. Kong's own decoder replaces those that are not UTF-8.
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
