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
	"github.com/g1refine/g1refine/refine/recorded"
	"github.com/g1refine/g1refine/refine/result"
)

// facts are what a JVM says of itself when asked, and does not log.
type facts struct {
	version, cpus string
	release       int // 0 if it does not say
	// program is the main class or jar, with its arguments. Those may be secret, so it is not recorded.
	program string
	// extraFlags are kept besides the usual ones.
	extraFlags []string
	// Config has the flags, and the origins of those that the user set.
	result.Config
}

var (
	versionLine    = regexp.MustCompile(`VM version (\S+)`)
	releaseLine    = regexp.MustCompile(`(?m)^JDK (\d+)`)
	programLine    = regexp.MustCompile(`(?m)^java_command: ([^\r\n]*)`)
	cpusLine       = regexp.MustCompile(`CPUs: \d+ total, (\d+) available|initial active (\d+)`)
	otherCollector = regexp.MustCompile(` Use((?:Serial|Parallel|ConcMarkSweep|Z|Shenandoah|Epsilon)GC) +:?= true`)
	buildWord      = regexp.MustCompile(`vm_info:(.*(fastdebug|slowdebug))?`)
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
	p.log.observeAnswer(answers["VM.uptime"])
	p.facts.program = submatch(programLine, answers["VM.command_line"])

	release, _ := strconv.Atoi(submatch(releaseLine, answers["VM.version"]))
	if release > 0 && release <= 8 {
		return fmt.Errorf("JVM %d is JDK 8 or older, which has no unified logging; it takes JDK 9 or later", p.client.PID)
	}
	config := parseFlags(answers["VM.flags -all"], answers["VM.command_line"])
	if len(config.Flags) == 0 {
		return fmt.Errorf("JVM %d gave no flags: %s", p.client.PID, attach.Excerpt(answers["VM.flags -all"]))
	}
	if config.Flags["UseG1GC"] != "true" {
		other := cmp.Or(submatch(otherCollector, answers["VM.flags -all"]), "another collector")
		return fmt.Errorf("JVM %d does not use G1 but %s; %w", p.client.PID, other, errNotG1)
	}
	addLockedFlags(config.Flags, release)
	maps.DeleteFunc(config.Flags, func(name, _ string) bool {
		return !keptFlag.MatchString(name) && !slices.Contains(p.facts.extraFlags, name)
	})
	p.facts.version, p.facts.release, p.facts.Config = submatch(versionLine, answers["VM.version"]), release, config
	return nil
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
func parseFlags(all, commandLine string) result.Config {
	given := map[string]int{}
	for _, argument := range argumentName.FindAllStringSubmatch(submatch(argumentsLine, commandLine), -1) {
		for _, name := range append(flagsOfShorthand[argument[2]], argument[1]) {
			given[name]++
		}
	}
	config := result.Config{Flags: map[string]string{}, FlagOrigins: map[string]string{}}
	for _, line := range flagLine.FindAllStringSubmatch(all, -1) {
		name, origin := line[1], userOrigin.FindString(line[3])
		config.Flags[name] = line[2]
		if given[name] > 1 {
			config.FlagOrigins[name] = "command line"
		} else if given[name] == 1 || origin != "" {
			config.FlagOrigins[name] = cmp.Or(origin, "environment")
		}
	}
	return config
}

// addLockedFlags adds the experimental and diagnostic flags that a JVM hides until they are unlocked.
// Nobody can have set a locked flag, so it has its default, which is known for releases up to 27.
func addLockedFlags(flags map[string]string, release int) {
	if release < 9 || release > 27 {
		return
	}
	flags["G1NewSizePercent"] = cmp.Or(flags["G1NewSizePercent"], "5")
	flags["G1MaxNewSizePercent"] = cmp.Or(flags["G1MaxNewSizePercent"], "60")
	if release >= 20 {
		flags["G1UseConcRefinement"] = cmp.Or(flags["G1UseConcRefinement"], "true")
	}
}

// lines returns the facts as they are written to a recording.
func (f *facts) lines() []byte {
	var all, flags []recorded.Fact
	if f.version != "" {
		all = append(all, recorded.Version(f.version))
	}
	if cpus, err := strconv.ParseUint(f.cpus, 10, 64); err == nil {
		all = append(all, recorded.CPUs(cpus))
	}
	var setByUser []string
	for _, name := range slices.Sorted(maps.Keys(f.Flags)) {
		flags = append(flags, recorded.Flag{Name: name, Value: f.Flags[name]})
		if origin, isSet := f.FlagOrigins[name]; isSet {
			flags = append(flags, recorded.FlagOrigin{Flag: name, Origin: origin})
			if !slices.Contains(f.IgnoredFlags(f.release), name) {
				setByUser = append(setByUser, name)
			}
		}
	}
	all = append(all, recorded.Flag{Name: recorded.SetByUserFlag, Value: strings.Join(setByUser, ",")})
	return recorded.Lines(append(all, flags...)...)
}
