package sampler

import (
	"cmp"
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
	// dirs are the group's own and then its ancestors', whose quotas bind it too.
	dirs []string
	// first has each one's counters at the first round, since a group may be older than the process.
	first map[string]throttling
}

// throttling says in how many of its periods a CPU quota was used up. ms is summed over CPUs, so it is no share of time.
type throttling struct {
	ms                 float64
	throttled, periods int64
}

// findCgroup looks among our own mounts. The group of another container is not there, but at the top of that container's.
func findCgroup(root procfs.FS, process procfs.Proc, theirRoot string) *cgroup {
	dirs := mountedDirs(root, process)
	if dirs == nil {
		dirs = []string{theirRoot + "/sys/fs/cgroup", theirRoot + "/sys/fs/cgroup/cpu"}
	}
	return &cgroup{dirs, map[string]throttling{}}
}

func mountedDirs(root procfs.FS, process procfs.Proc) (dirs []string) {
	groups, _ := process.Cgroups()
	mounts, _ := root.GetMounts()
	// Where both versions are mounted, the controller is in version 1 if that lists it.
	index := slices.IndexFunc(groups, func(g procfs.Cgroup) bool { return slices.Contains(g.Controllers, "cpu") })
	isVersion1 := index >= 0
	if !isVersion1 {
		index = slices.IndexFunc(groups, func(g procfs.Cgroup) bool { return g.HierarchyID == 0 })
	}
	if index < 0 || strings.HasPrefix(groups[index].Path, "/..") { // the latter is outside our namespace
		return nil
	}
	for _, mount := range mounts {
		_, hasCPU := mount.SuperOptions["cpu"]
		isRightKind := isVersion1 && mount.FSType == "cgroup" && hasCPU || !isVersion1 && mount.FSType == "cgroup2"
		if within, err := filepath.Rel(mount.Root, groups[index].Path); isRightKind && err == nil && filepath.IsLocal(within) {
			for ; within != "."; within = filepath.Dir(within) {
				dirs = append(dirs, filepath.Join(mount.MountPoint, within))
			}
			return append(dirs, mount.MountPoint)
		}
	}
	return nil
}

// read lowers cpus to the tightest quota, and returns the throttling of the group that has had the most.
// Each counts only the throttling by its own quota.
func (c *cgroup) read(cpus float64) (available float64, most throttling) {
	most.ms = math.NaN()
	for _, dir := range c.dirs {
		if quota, ok := quotaOf(dir); ok && (quota < cpus || math.IsNaN(cpus)) {
			cpus = quota
		}
		total, ok := throttlingOf(dir)
		if !ok {
			continue
		}
		if _, isKnown := c.first[dir]; !isKnown {
			c.first[dir] = total
		}
		first := c.first[dir]
		t := throttling{total.ms - first.ms, total.throttled - first.throttled, total.periods - first.periods}
		if math.IsNaN(most.ms) || cmp.Or(cmp.Compare(t.throttled, most.throttled), cmp.Compare(t.periods, most.periods)) > 0 {
			most = t
		}
	}
	return cpus, most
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

func throttlingOf(dir string) (t throttling, ok bool) {
	for line := range strings.Lines(readIn(dir, "cpu.stat")) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		count, _ := strconv.ParseInt(value, 10, 64)
		switch name {
		case "nr_periods":
			t.periods = count
		case "nr_throttled":
			t.throttled = count
		case "throttled_time": // version 1 counts nanoseconds
			t.ms, ok = float64(count)/1e6, true
		case "throttled_usec":
			t.ms, ok = float64(count)/1e3, true
		}
	}
	return t, ok
}
