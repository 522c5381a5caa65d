package jvm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/attach"
	"github.com/g1refine/g1refine/refine/jvmflags"
	"github.com/g1refine/g1refine/refine/recorded"
	"github.com/g1refine/g1refine/refine/result"
)

// This file asks a JVM about itself with diagnostic commands, and parses the answers.

// facts are what a JVM says about itself when it is asked, and does not log.
type facts struct {
	version string
	// release is the JDK's feature release, such as 21. It and cpus are 0 if the JVM does not say.
	release int
	cpus    uint64
	// javaCommand is the main class or jar, with its arguments. Those may be secret, so it is never recorded.
	javaCommand string
	// config has the flags that are to be recorded, and the origins of those that the user set.
	config result.Config
}

// These match parts of the answers to the commands that are named beside them.
var (
	versionLine     = regexp.MustCompile(`VM version (\S+)`)                                      // VM.version
	releaseLine     = regexp.MustCompile(`(?m)^JDK (\d+)`)                                        // VM.version
	javaCommandLine = regexp.MustCompile(`(?m)^java_command: ([^<\r\n][^\r\n]*)`)                 // VM.command_line
	jvmArgsLine     = regexp.MustCompile(`(?m)^jvm_args: (.*)`)                                   // VM.command_line
	cpusLine        = regexp.MustCompile(`CPUs: \d+ total, (\d+) available|initial active (\d+)`) // VM.info
	buildLine       = regexp.MustCompile(`vm_info:(.*(fastdebug|slowdebug))?`)                    // VM.info

	// flagLine has a flag's type, name, value, kind and origin, as in "uintx NewRatio = 2 {product} {default}".
	flagLine = regexp.MustCompile(`(?m)^ *\w+ +(\w+) +:?= (.*?) *\{[^{}]*\}(?: *\{([^{}]*)\})?\r?$`)
	// userOrigin matches the origins that mean that the user set the flag.
	userOrigin = regexp.MustCompile(`command line|environment|config file|management|attach|jimage`)
)

// recordedFlag matches the flags that every recording has: those that bear on the cost of cards.
var recordedFlag = regexp.MustCompile(`^(` + strings.Join([]string{
	`G1\w*Refinement\w*`, "G1RSetUpdatingPauseTimePercent", "G1UpdateBufferSize", "G1ConcRSLogCacheSize",
	"GCCardSizeInBytes", "G1HeapRegionSize", "G1RSetRegionEntries",
	"MaxGCPauseMillis", "ParallelGCThreads", "MaxTenuringThreshold", "G1IHOP", "InitiatingHeapOccupancyPercent",
	"NewSize", "MaxNewSize", "NewRatio", "G1NewSizePercent", "G1MaxNewSizePercent", "InitialHeapSize", "MaxHeapSize",
}, "|") + `)$`)

var errNotG1 = errors.New("only G1 has concurrent refinement")

// fetchFacts sets p.facts, and tells p.log the JVM's uptime. None of its commands stops the JVM's threads.
func (p *Process) fetchFacts(ctx context.Context) error {
	var version, allFlags, commandLine, uptime string
	for _, question := range []struct {
		command string
		answer  *string
	}{
		{"VM.version", &version},
		{"VM.flags -all", &allFlags},
		{"VM.command_line", &commandLine},
		{"VM.uptime", &uptime},
	} {
		var err error
		*question.answer, err = p.client.Ask(ctx, question.command)
		if err != nil {
			return err
		}
	}
	p.log.observeAnswer(uptime)
	p.facts.javaCommand = submatch(javaCommandLine, commandLine)

	pid := p.client.PID
	release, _ := strconv.Atoi(submatch(releaseLine, version))
	if release > 0 && release <= 8 {
		return fmt.Errorf("JVM %d is JDK 8 or older, which has no -Xlog; recording needs JDK 9 or later", pid)
	}
	config := parseFlags(allFlags, commandLine)
	if len(config.Flags) == 0 {
		return fmt.Errorf("JVM %d did not list its flags, but answered: %s", pid, attach.Excerpt(allFlags))
	}
	if config.Flags["UseG1GC"] != "true" {
		return fmt.Errorf("JVM %d does not use G1 but %s; %w", pid, collectorOf(config.Flags), errNotG1)
	}
	addLockedFlags(config.Flags, release)
	maps.DeleteFunc(config.Flags, func(name, _ string) bool {
		return !recordedFlag.MatchString(name) && !slices.Contains(p.extraFlags, name)
	})
	p.facts.version = submatch(versionLine, version)
	p.facts.release = release
	p.facts.config = config
	return nil
}

// addInfo takes the answer to VM.info, which has the rest of what a JVM logs when it starts.
func (f *facts) addInfo(info string) {
	f.cpus, _ = strconv.ParseUint(submatch(cpusLine, info), 10, 64)
	if build := buildLine.FindStringSubmatch(info); build != nil && f.version != "" {
		f.version += " (" + cmp.Or(build[2], "release") + ")"
	}
}

// submatch returns the first group of the pattern that is not empty in its first match, or "".
func submatch(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return cmp.Or(match[1:]...)
	}
	return ""
}

// collectorOf names the collector of a JVM that does not use G1.
func collectorOf(flags map[string]string) string {
	for _, name := range []string{"SerialGC", "ParallelGC", "ConcMarkSweepGC", "ZGC", "ShenandoahGC", "EpsilonGC"} {
		if flags["Use"+name] == "true" {
			return name
		}
	}
	return "another collector"
}

// parseFlags reads the answers to "VM.flags -all" and "VM.command_line".
//
// The first has each flag's origin, but that is not enough, for two reasons. A flag from an option variable loses its
// origin when the JVM rounds its value. And a flag that was also on the command line shows only the variable, although
// the command line is what counts for G1. So the arguments are searched for the flag too.
func parseFlags(allFlags, commandLine string) result.Config {
	timesGiven := map[string]int{}
	for argument := range strings.FieldsSeq(submatch(jvmArgsLine, commandLine)) {
		for _, setting := range jvmflags.ParseArg(argument) {
			timesGiven[string(setting.Name)]++
		}
	}
	config := result.Config{Flags: map[string]string{}, FlagOrigins: map[string]string{}}
	for _, line := range flagLine.FindAllStringSubmatch(allFlags, -1) {
		name, value, origin := line[1], line[2], userOrigin.FindString(line[3])
		config.Flags[name] = value
		switch {
		case timesGiven[name] > 1:
			config.FlagOrigins[name] = "command line"
		case origin != "":
			config.FlagOrigins[name] = origin
		case timesGiven[name] == 1:
			config.FlagOrigins[name] = "environment"
		}
	}
	return config
}

// addLockedFlags adds the experimental and diagnostic flags that a JVM hides until they are unlocked. Nobody can have
// set a locked flag, so it has its default. The defaults are known only for the releases that we have checked.
func addLockedFlags(flags map[string]string, release int) {
	const firstChecked, lastChecked = 9, 27
	if release < firstChecked || release > lastChecked {
		return
	}
	flags["G1NewSizePercent"] = cmp.Or(flags["G1NewSizePercent"], "5")
	flags["G1MaxNewSizePercent"] = cmp.Or(flags["G1MaxNewSizePercent"], "60")
	if release >= 20 {
		flags["G1UseConcRefinement"] = cmp.Or(flags["G1UseConcRefinement"], "true")
	}
}

// ignoredFlags returns the flags that the user set in a place where this JVM's G1 does not look.
func (f *facts) ignoredFlags() []string { return f.config.IgnoredFlags(f.release) }

// lines returns the facts as they are written to a recording.
func (f *facts) lines() []byte {
	var general, flags []recorded.Fact
	if f.version != "" {
		general = append(general, recorded.Version(f.version))
	}
	if f.cpus > 0 {
		general = append(general, recorded.CPUs(f.cpus))
	}
	var setByUser []string
	for _, name := range slices.Sorted(maps.Keys(f.config.Flags)) {
		flags = append(flags, recorded.Flag{Name: name, Value: f.config.Flags[name]})
		origin, isSet := f.config.FlagOrigins[name]
		if !isSet {
			continue
		}
		flags = append(flags, recorded.FlagOrigin{Flag: name, Origin: origin})
		if !slices.Contains(f.ignoredFlags(), name) {
			setByUser = append(setByUser, name)
		}
	}
	general = append(general, recorded.Flag{Name: recorded.SetByUserFlag, Value: strings.Join(setByUser, ",")})
	return recorded.Lines(slices.Concat(general, flags)...)
}
