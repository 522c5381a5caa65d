package sampler

import (
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"
)

// cgroup is a process's control group for CPU time, in version 1 or 2.
type cgroup struct {
	// dirs are the group's own and then its ancestors', whose quotas bind it too.
	dirs []string
	// firstThrottledMs is each one's counter at the first round.
	firstThrottledMs map[string]float64
}

// findCgroup returns a group without directories if none is mounted where we can see it.
func findCgroup(root procfs.FS, process procfs.Proc) *cgroup {
	groups, _ := process.Cgroups()
	mounts, _ := root.GetMounts()
	// Where both versions are mounted, the controller is in version 1 if that lists it.
	index := slices.IndexFunc(groups, func(g procfs.Cgroup) bool { return slices.Contains(g.Controllers, "cpu") })
	isVersion1 := index >= 0
	if !isVersion1 {
		index = slices.IndexFunc(groups, func(g procfs.Cgroup) bool { return g.HierarchyID == 0 })
	}
	c := &cgroup{firstThrottledMs: map[string]float64{}}
	if index < 0 || strings.HasPrefix(groups[index].Path, "/..") { // the latter is outside our namespace
		return c
	}
	for _, mount := range mounts {
		_, hasCPU := mount.SuperOptions["cpu"]
		isRightKind := isVersion1 && mount.FSType == "cgroup" && hasCPU || !isVersion1 && mount.FSType == "cgroup2"
		if within, err := filepath.Rel(mount.Root, groups[index].Path); isRightKind && err == nil && filepath.IsLocal(within) {
			for ; within != "."; within = filepath.Dir(within) {
				c.dirs = append(c.dirs, filepath.Join(mount.MountPoint, within))
			}
			c.dirs = append(c.dirs, mount.MountPoint)
			break
		}
	}
	return c
}

// read lowers cpus to the tightest quota, and returns the most that any of the groups has been throttled.
// Each counts only the throttling by its own quota.
func (c *cgroup) read(cpus float64) (available, throttledMs float64) {
	throttledMs = math.NaN()
	for _, dir := range c.dirs {
		if quota, ok := quotaOf(dir); ok && (quota < cpus || math.IsNaN(cpus)) {
			cpus = quota
		}
		total, ok := throttledMsOf(dir)
		if !ok {
			continue
		}
		if _, isKnown := c.firstThrottledMs[dir]; !isKnown {
			c.firstThrottledMs[dir] = total
		}
		if ms := total - c.firstThrottledMs[dir]; ms > throttledMs || math.IsNaN(throttledMs) {
			throttledMs = ms
		}
	}
	return cpus, throttledMs
}

func readIn(dir, name string) string {
	data, _ := os.ReadFile(filepath.Join(dir, name)) // each version has only its own files
	return string(data)
}

// quotaOf returns a group's limit in CPUs. No limit is "max" in version 2, and -1 in version 1.
func quotaOf(dir string) (cpus float64, ok bool) {
	fields := strings.Fields(readIn(dir, "cpu.max") + readIn(dir, "cpu.cfs_quota_us") + readIn(dir, "cpu.cfs_period_us"))
	if len(fields) != 2 {
		return 0, false
	}
	quota, _ := strconv.ParseFloat(fields[0], 64)
	period, _ := strconv.ParseFloat(fields[1], 64)
	return quota / period, quota > 0 && period > 0
}

var throttledLine = regexp.MustCompile(`(?m)^throttled_(time|usec) (\d+)$`)

func throttledMsOf(dir string) (ms float64, ok bool) {
	line := throttledLine.FindStringSubmatch(readIn(dir, "cpu.stat"))
	if line == nil {
		return 0, false
	}
	count, err := strconv.ParseFloat(line[2], 64)
	if line[1] == "time" {
		return count / 1e6, err == nil // version 1 counts nanoseconds
	}
	return count / 1e3, err == nil
}
