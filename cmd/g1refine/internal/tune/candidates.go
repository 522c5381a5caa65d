package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/refine/jvmflags"
	"github.com/g1refine/g1refine/refine/result"
)

// Candidate is something to try: flags, another JDK, or both. The zero value changes nothing, and is the base.
type Candidate struct {
	// changes has at most one element for each knob, in the order of the knobs' names.
	changes []*change
	jdk     *jdk
}

// change turns one knob to one value.
type change struct {
	knob jvmflags.Knob
	args []string
	// bolder, if not nil, goes further in the same direction.
	bolder *change
}

// baseLabel names the unchanged command, in tables and in the directory.
const baseLabel = "base"

func (c Candidate) isBase() bool { return c.changes == nil && c.jdk == nil }

// args returns the candidate's JVM arguments.
func (c Candidate) args() []string {
	var args []string
	for _, ch := range c.changes {
		args = append(args, ch.args...)
	}
	return args
}

// label names the candidate. Its directory's name is made from this, so a new wording would orphan stored trials.
func (c Candidate) label() string {
	switch {
	case c.isBase():
		return baseLabel
	case c.jdk != nil:
		return strings.Join(append([]string{"the JDK in " + c.jdk.givenPath}, c.args()...), " ")
	default:
		return strings.Join(c.args(), " ")
	}
}

// canAdd reports whether another candidate turns only knobs that this one leaves alone.
func (c Candidate) canAdd(other Candidate) bool {
	for _, theirs := range other.changes {
		if slices.ContainsFunc(c.changes, func(ours *change) bool { return ours.knob == theirs.knob }) {
			return false
		}
	}
	return true
}

// plus returns the combination of two candidates, for which [Candidate.canAdd] must hold.
func (c Candidate) plus(other Candidate) Candidate {
	changes := slices.Concat(c.changes, other.changes)
	slices.SortFunc(changes, func(a, b *change) int { return cmp.Compare(a.knob, b.knob) })
	return Candidate{changes: changes}
}

// isPartOf reports whether another candidate has all of this one's changes, and more.
func (c Candidate) isPartOf(whole Candidate) bool {
	isMissing := func(ch *change) bool { return !slices.Contains(whole.changes, ch) }
	return len(c.changes) < len(whole.changes) && !slices.ContainsFunc(c.changes, isMissing)
}

// bolderVariants returns a candidate for each change that can go further, with that change made bolder.
func (c Candidate) bolderVariants() []Candidate {
	var variants []Candidate
	for i, ch := range c.changes {
		if ch.bolder != nil {
			changes := slices.Clone(c.changes)
			changes[i] = ch.bolder
			variants = append(variants, Candidate{changes: changes})
		}
	}
	return variants
}

// negligibleShare is the size below which a part of the cost of cards is not worth tuning.
const negligibleShare = 0.01

// costs says which parts of the cost of cards are worth tuning in a run.
type costs struct {
	inPauses, inApplication, inWorkers bool
}

// costsOf takes the cost in pauses at its upper bound. A recording lacks that figure only if the JVM never paused.
func costsOf(run *result.Run) costs {
	c := &run.Cost
	return costs{
		inPauses:      firstKnown(c.StoppedShareAtMost, c.StoppedShare) >= negligibleShare,
		inApplication: firstKnown(c.ApplicationShare) >= negligibleShare,
		inWorkers:     firstKnown(c.WorkersShare, c.WorkersThreads) >= negligibleShare,
	}
}

// costsLittle reports whether cards cost too little for a search to be worth its time.
func costsLittle(run *result.Run) bool { return costsOf(run) == costs{} }

// firstKnown returns the first of the figures that is not nil, or 0.
func firstKnown(figures ...*float64) float64 {
	if figure := cmp.Or(figures...); figure != nil {
		return *figure
	}
	return 0
}

// candidatesFor returns a candidate for each tuning option that suits a run's JVM and bears on what cards cost it.
// The likeliest come first, since the time may run out. To search a new option, add a row here.
func candidatesFor(run *result.Run) []Candidate {
	jvm := jvmflags.Describe(run)
	cost := costsOf(run)
	isRefiningCostly := cost.inApplication || cost.inWorkers
	hasIdleCPUs := jvm.Workers < jvm.CPUs
	isCoarsened := firstKnown(run.Cost.CoarseShare) > 0 || run.Cost.Coarsenings != nil && *run.Cost.Coarsenings > 0

	var candidates []Candidate
	for _, row := range []struct {
		option *jvmflags.Option
		// mayHelp says whether this run has a cost that the option can lower.
		mayHelp bool
		// spread makes the option's values into candidates.
		spread func([]*change) []Candidate
	}{
		{jvmflags.EnableWorkers, true, mildestFirst},
		{jvmflags.AddWorkers, hasIdleCPUs, allAtOnce},
		{jvmflags.GrowRememberedSets, isCoarsened, mildestFirst},
		{jvmflags.GrowYoung, true, mildestFirst},
		{jvmflags.StopRefining, isRefiningCostly, mildestFirst},
		{jvmflags.FreeZones, true, mildestFirst},
		{jvmflags.WidenZones, isRefiningCostly, allAtOnce},
		{jvmflags.TenureSooner, true, allAtOnce},
		{jvmflags.RaiseBudget, isRefiningCostly, mildestFirst},
		{jvmflags.ShrinkCards, true, mildestFirst},
		{jvmflags.TenureLater, true, mildestFirst},
		{jvmflags.LowerBudget, cost.inPauses, mildestFirst},
		{jvmflags.ShrinkYoung, cost.inPauses, mildestFirst},
		{jvmflags.RemoveWorkers, isRefiningCostly, mildestFirst},
		{jvmflags.AddWorkers, cost.inApplication && !hasIdleCPUs, mildestFirst},
		{jvmflags.GrowCards, true, mildestFirst},
		{jvmflags.GrowRegions, true, mildestFirst},
		{jvmflags.ShrinkRegions, true, mildestFirst},
		{jvmflags.GrowHotCardCache, isRefiningCostly, mildestFirst},
	} {
		if !row.mayHelp || !row.option.AppliesTo(jvm) {
			continue
		}
		var changes []*change
		for _, value := range row.option.Values(jvm) {
			changes = append(changes, &change{knob: row.option.Knob, args: row.option.Args(jvm, value)})
		}
		candidates = append(candidates, row.spread(changes)...)
	}
	return candidates
}

// mildestFirst makes one candidate, of the first change. The search goes on to the others only if that one does well.
func mildestFirst(changes []*change) []Candidate {
	for i := 1; i < len(changes); i++ {
		changes[i-1].bolder = changes[i]
	}
	return []Candidate{{changes: []*change{changes[0]}}}
}

// allAtOnce makes a candidate of every change, the boldest first.
// It is for an option whose mild value says little about its bold one.
func allAtOnce(changes []*change) []Candidate {
	var candidates []Candidate
	for _, ch := range slices.Backward(changes) {
		candidates = append(candidates, Candidate{changes: []*change{ch}})
	}
	return candidates
}

// ParseCandidate reads the value of --try. Words that start with "-" are JVM arguments. The other words together are
// the path of a JDK, or of its java launcher.
func ParseCandidate(ctx context.Context, text string) (Candidate, error) {
	var args, pathWords []string
	for word := range strings.FieldsSeq(text) {
		if strings.HasPrefix(word, "-") {
			args = append(args, word)
		} else {
			pathWords = append(pathWords, word)
		}
	}
	if args == nil && pathWords == nil {
		return Candidate{}, errors.New("it has no flag and no JDK")
	}
	c := Candidate{changes: []*change{{args: args}}}
	if pathWords == nil {
		return c, nil
	}
	var err error
	c.jdk, err = findJDK(ctx, strings.Join(pathWords, " "))
	return c, err
}

// jdk is another JDK to run the command on.
type jdk struct {
	// givenPath is as the user wrote it, and launcher is the real path of its java command.
	givenPath, launcher string
	// version is without the build number, as in "21.0.10".
	version string
}

var fullVersionLine = regexp.MustCompile(`full version "([^"]+)"`)

// findJDK takes the path of a JDK's home directory, or of its java launcher.
func findJDK(ctx context.Context, path string) (*jdk, error) {
	launcher, err := findLauncher(path)
	if err != nil {
		return nil, fmt.Errorf("%q is neither a JVM option nor the path of a JDK", path)
	}
	// The launcher answers this itself, without starting a JVM that the user's option variables could break.
	// If it fails, its output says why.
	answer, _ := exec.CommandContext(ctx, launcher, "-fullversion").CombinedOutput()
	version := fullVersionLine.FindSubmatch(answer)
	if version == nil {
		return nil, fmt.Errorf("%s -fullversion printed no version, but %.200q", launcher, answer)
	}
	return &jdk{givenPath: path, launcher: launcher, version: withoutBuild(string(version[1]))}, nil
}

func findLauncher(path string) (string, error) {
	launcher, err := exec.LookPath(filepath.Join(path, "bin", "java"))
	if err != nil && isLauncher(path) {
		launcher, err = exec.LookPath(path)
	}
	if err != nil {
		return "", err
	}
	launcher, err = filepath.Abs(launcher)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(launcher)
}

func isLauncher(path string) bool { return strings.TrimSuffix(filepath.Base(path), ".exe") == "java" }

// withoutBuild cuts a version such as "21.0.10+7-LTS" or "27-ea" down to its numbers.
func withoutBuild(version string) string {
	if end := strings.IndexAny(version, "+-"); end >= 0 {
		return version[:end]
	}
	return version
}

// adapt returns a command and the environment variables that make it run on this JDK. A nil JDK changes nothing.
func (j *jdk) adapt(command []string) (adapted, env []string) {
	if j == nil {
		return command, nil
	}
	adapted = slices.Clone(command)
	if isLauncher(adapted[0]) {
		adapted[0] = j.launcher
	}
	bin := filepath.Dir(j.launcher)
	path := bin + string(os.PathListSeparator) + os.Getenv("PATH")
	return adapted, []string{"JAVA_HOME=" + filepath.Dir(bin), "PATH=" + path}
}
