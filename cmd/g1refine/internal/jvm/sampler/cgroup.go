package sampler

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"
)

// cgroup is a process's control group for CPU time, in version 1 or 2.
type cgroup struct {
	// dirs has the group's own directory and then those of its ancestors, whose quotas limit it too.
	dirs []string
	// initial has each directory's counters at the first reading, since a group may be older than the process.
	initial map[string]throttling
}

// throttling says how a CPU quota has held a group back.
type throttling struct {
	// ms is the time spent held back. It is summed over CPUs, so it can exceed the elapsed time.
	ms float64
	// throttledPeriods is in how many of the quota's periods the group used it up.
	throttledPeriods, periods uint64
}

// findCgroup returns a process's group. It looks among our own mounts first. The group of another container is not
// there, but is the top of that container's own hierarchy, under processRoot.
func findCgroup(root procfs.FS, process procfs.Proc, processRoot string) *cgroup {
	dirs := mountedDirs(root, process)
	if dirs == nil {
		dirs = []string{processRoot + "/sys/fs/cgroup", processRoot + "/sys/fs/cgroup/cpu"}
	}
	return &cgroup{dirs: dirs, initial: map[string]throttling{}}
}

// mountedDirs returns the directories of a process's group and its ancestors, or nil if we have no mount of them.
func mountedDirs(root procfs.FS, process procfs.Proc) []string {
	groups, _ := process.Cgroups() // Without them, nothing is found.
	mounts, _ := root.GetMounts()
	// Where both versions are mounted, the CPU controller is in version 1 if that lists it.
	index := slices.IndexFunc(groups, func(g procfs.Cgroup) bool { return slices.Contains(g.Controllers, "cpu") })
	isVersion1 := index >= 0
	if !isVersion1 {
		index = slices.IndexFunc(groups, func(g procfs.Cgroup) bool { return g.HierarchyID == 0 })
	}
	if index < 0 {
		return nil
	}
	groupPath := groups[index].Path
	if strings.HasPrefix(groupPath, "/..") { // The group is outside our cgroup namespace.
		return nil
	}
	for _, mount := range mounts {
		within, err := filepath.Rel(mount.Root, groupPath)
		if err != nil || !filepath.IsLocal(within) || !hasCPUController(mount, isVersion1) {
			continue
		}
		var dirs []string
		for ; within != "."; within = filepath.Dir(within) {
			dirs = append(dirs, filepath.Join(mount.MountPoint, within))
		}
		return append(dirs, mount.MountPoint)
	}
	return nil
}

func hasCPUController(mount *procfs.MountInfo, isVersion1 bool) bool {
	if !isVersion1 {
		return mount.FSType == "cgroup2"
	}
	_, hasCPU := mount.SuperOptions["cpu"]
	return mount.FSType == "cgroup" && hasCPU
}

// read returns the lesser of allowedCPUs and the tightest quota, and the throttling since the first reading. Each
// level of the hierarchy counts only the throttling by its own quota, so the worst level's is returned.
func (c *cgroup) read(allowedCPUs float64) (usableCPUs float64, worst throttling) {
	usableCPUs = allowedCPUs
	worst.ms = math.NaN()
	for _, dir := range c.dirs {
		if quota, ok := quotaOf(dir); ok && (quota < usableCPUs || math.IsNaN(usableCPUs)) {
			usableCPUs = quota
		}
		total, ok := throttlingOf(dir)
		if !ok {
			continue
		}
		if _, isKnown := c.initial[dir]; !isKnown {
			c.initial[dir] = total
		}
		if level := total.since(c.initial[dir]); math.IsNaN(worst.ms) || level.isWorseThan(worst) {
			worst = level
		}
	}
	return usableCPUs, worst
}

// since returns what has been added to the counters. They go back only if the group was made anew.
func (t throttling) since(earlier throttling) throttling {
	if t.periods < earlier.periods || t.throttledPeriods < earlier.throttledPeriods {
		return t
	}
	return throttling{
		ms:               t.ms - earlier.ms,
		throttledPeriods: t.throttledPeriods - earlier.throttledPeriods,
		periods:          t.periods - earlier.periods,
	}
}

// isWorseThan compares the throttled periods. Between equals it prefers the level that has a quota, and so periods.
func (t throttling) isWorseThan(other throttling) bool {
	if t.throttledPeriods != other.throttledPeriods {
		return t.throttledPeriods > other.throttledPeriods
	}
	return t.periods > other.periods
}

// readIn returns a file's text, or "" if it is not there. Each version of cgroups has only its own files.
func readIn(dir, name string) string {
	data, _ := os.ReadFile(filepath.Join(dir, name))
	return string(data)
}

// quotaOf returns a group's limit in CPUs, if it has one. Version 2 has the quota and the period in one file, and
// version 1 in two. No limit is "max" in version 2, and -1 in version 1.
func quotaOf(dir string) (cpus float64, ok bool) {
	text := readIn(dir, "cpu.max") + readIn(dir, "cpu.cfs_quota_us") + readIn(dir, "cpu.cfs_period_us")
	fields := strings.Fields(text)
	if len(fields) != 2 {
		return 0, false
	}
	quota, _ := strconv.ParseFloat(fields[0], 64) // "max" gives 0.
	period, _ := strconv.ParseFloat(fields[1], 64)
	return quota / period, quota > 0 && period > 0
}

// throttlingOf returns a group's counters since it was made, if it has them.
func throttlingOf(dir string) (t throttling, ok bool) {
	for line := range strings.Lines(readIn(dir, "cpu.stat")) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		count, _ := strconv.ParseUint(value, 10, 64)
		switch name {
		case "nr_periods":
			t.periods = count
		case "nr_throttled":
			t.throttledPeriods = count
		case "throttled_time": // Version 1 counts nanoseconds.
			t.ms = float64(count) / 1e6
			ok = true
		case "throttled_usec":
			t.ms = float64(count) / 1e3
			ok = true
		}
	}
	return t, ok
}
