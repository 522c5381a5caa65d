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
	"github.com/g1refine/g1refine/refine/result"
)

// facts are what a JVM says of itself when asked, and does not log.
type facts struct {
	version, build, cpus string
	release              int // 0 if it does not say
	// program is the main class or jar, with its arguments. Those may be secret, so it is not recorded.
	program string
	// extraFlags are kept besides the usual ones.
	extraFlags []string
	flags      map[string]flag
}

type flag struct {
	value string
	// origin is how the user set it, or "".
	origin string
}

var (
	versionLine = regexp.MustCompile(`VM version (\S+)`)
	releaseLine = regexp.MustCompile(`(?m)^JDK (\d+)`)
	programLine = regexp.MustCompile(`(?m)^java_command: ([^\r\n]*)`)
	cpusLine    = regexp.MustCompile(`CPUs: \d+ total, (\d+) available|initial active (\d+)`)
	buildWord   = regexp.MustCompile(`vm_info:(.*(fastdebug|slowdebug))?`)
)

var errNotG1 = errors.New("only G1 has concurrent refinement")

// fetchFacts also sets the clock. None of its commands stops the JVM's threads.
func (p *Process) fetchFacts(ctx context.Context) error {
	answers := map[string]string{}
	for _, command := range []string{"VM.version", "VM.flags -all", "VM.command_line", "VM.uptime"} {
		answer, err := p.client.Ask(ctx, command)
		if err != nil {
			return err
		}
		answers[command] = answer
	}
	p.clock.observeAnswer(answers["VM.uptime"])
	p.facts.program = submatch(programLine, answers["VM.command_line"])

	release, _ := strconv.Atoi(submatch(releaseLine, answers["VM.version"]))
	if release > 0 && release <= 8 {
		return fmt.Errorf("JVM %d is JDK 8 or older, which has no unified logging; it takes JDK 9 or later", p.client.PID)
	}
	flags := parseFlags(answers["VM.flags -all"], answers["VM.command_line"])
	if len(flags) == 0 {
		return fmt.Errorf("JVM %d gave no flags: %s", p.client.PID, attach.Excerpt(answers["VM.flags -all"]))
	}
	if flags["UseG1GC"].value != "true" {
		return fmt.Errorf("JVM %d does not use G1%s; %w", p.client.PID, otherCollector(flags), errNotG1)
	}
	addLockedFlags(flags, release)
	maps.DeleteFunc(flags, func(name string, _ flag) bool {
		return !keptFlag.MatchString(name) && !slices.Contains(p.facts.extraFlags, name)
	})
	p.facts.version, p.facts.release, p.facts.flags = submatch(versionLine, answers["VM.version"]), release, flags
	return nil
}

// fetchHeader gets the rest of what a log has at its start, for one that begins later.
func (p *Process) fetchHeader(ctx context.Context) {
	info, _ := p.client.Ask(ctx, "VM.info") // without it, these are merely unknown
	p.facts.cpus = submatch(cpusLine, info)
	if build := buildWord.FindStringSubmatch(info); build != nil {
		p.facts.build = cmp.Or(build[2], "release")
	}
}

// submatch returns whichever group matched, or "".
func submatch(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return cmp.Or(match[1:]...)
	}
	return ""
}

var (
	// A line of VM.flags has the type, name, value, kind and origin: "uintx NewRatio = 2 {product} {default}".
	flagLine = regexp.MustCompile(`(?m)^ *\w+ +(\w+) +:?= (.*?) *\{[^{}]*\}(?: *\{([^{}]*)\})?\r?$`)
	keptFlag = regexp.MustCompile(`^(G1\w*Refinement\w*|G1RSetUpdatingPauseTimePercent|G1UpdateBufferSize|MaxGCPauseMillis|ParallelGCThreads|` +
		`GCCardSizeInBytes|(Max)?NewSize|NewRatio|G1(Max)?NewSizePercent|InitialHeapSize|MaxHeapSize|MaxTenuringThreshold|G1HeapRegionSize|` +
		`G1ConcRSLogCacheSize|G1IHOP|InitiatingHeapOccupancyPercent)$`)
	userOrigin    = regexp.MustCompile(`command line|environment|config file|management|attach|jimage`)
	argumentsLine = regexp.MustCompile(`(?m)^jvm_args: (.*)`)
	argumentName  = regexp.MustCompile(`(?:^| )(?:-XX:[+-]?(\w+)|(-Xm[nsx]))`)

	flagsOfShorthand = map[string][]string{"-Xmn": {"NewSize", "MaxNewSize"}, "-Xms": {"InitialHeapSize"}, "-Xmx": {"MaxHeapSize"}}
)

// parseFlags reads the answers to "VM.flags -all" and VM.command_line. It needs the latter because a flag from an
// option variable loses its origin when the JVM rounds it, and hides that it was on the command line too, which is what counts.
func parseFlags(all, commandLine string) map[string]flag {
	given := map[string]int{}
	for _, argument := range argumentName.FindAllStringSubmatch(submatch(argumentsLine, commandLine), -1) {
		for _, name := range append(flagsOfShorthand[argument[2]], argument[1]) {
			given[name]++
		}
	}
	flags := map[string]flag{}
	for _, line := range flagLine.FindAllStringSubmatch(all, -1) {
		name, value, origin := line[1], line[2], userOrigin.FindString(line[3])
		if given[name] > 1 {
			origin = "command line"
		} else if given[name] == 1 && origin == "" {
			origin = "environment"
		}
		flags[name] = flag{value, origin}
	}
	return flags
}

func otherCollector(flags map[string]flag) string {
	for _, collector := range []string{"Serial", "Parallel", "ConcMarkSweep", "Z", "Shenandoah", "Epsilon"} {
		if flags["Use"+collector+"GC"].value == "true" {
			return " but -XX:+Use" + collector + "GC"
		}
	}
	return ""
}

// addLockedFlags adds the experimental and diagnostic flags that a JVM hides until they are unlocked.
// Nobody can have set a locked flag, so it has its default, which is known for releases up to 27.
func addLockedFlags(flags map[string]flag, release int) {
	const lastKnownRelease = 27
	for _, locked := range []struct {
		name, value string
		since       int
	}{{"G1NewSizePercent", "5", 9}, {"G1MaxNewSizePercent", "60", 9}, {"G1UseConcRefinement", "true", 20}} {
		if _, isShown := flags[locked.name]; !isShown && release >= locked.since && release <= lastKnownRelease {
			flags[locked.name] = flag{value: locked.value}
		}
	}
}

// ignoredFlags are those that the user set, in a way that this JVM does not heed.
func (f *facts) ignoredFlags() []string {
	config := result.Config{FlagOrigins: map[string]string{}}
	for name, flag := range f.flags {
		if flag.origin != "" {
			config.FlagOrigins[name] = flag.origin
		}
	}
	return config.IgnoredFlags(f.release)
}

func (f *facts) lines() []byte {
	var all []string
	add := func(name, value string) { all = append(all, name+"="+value) }
	if f.version != "" && f.build != "" {
		add("version", f.version+" ("+f.build+")")
	} else if f.version != "" {
		add("version", f.version)
	}
	if f.cpus != "" {
		add("cpus", f.cpus)
	}
	names := slices.Sorted(maps.Keys(f.flags))
	ignored := f.ignoredFlags()
	add("SetByUser", strings.Join(slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return f.flags[name].origin == "" || slices.Contains(ignored, name)
	}), ","))
	for _, name := range names {
		add(name, f.flags[name].value)
		if origin := f.flags[name].origin; origin != "" {
			add("origin", name+":"+origin)
		}
	}
	return factLines(all)
}

func factLines(facts []string) (lines []byte) {
	for _, fact := range facts {
		lines = fmt.Appendf(lines, "Recorded by g1refine: %s\n", fact)
	}
	return lines
}
