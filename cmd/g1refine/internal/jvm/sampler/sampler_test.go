//go:build unix

package sampler

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// pid is past the largest that Linux gives, so no real process has it.
const pid = 5_000_000

// fakeProc is a directory laid out as /proc is, with one process.
type fakeProc struct {
	*testing.T
	dir string
}

func newFakeProc(t *testing.T) fakeProc {
	p := fakeProc{t, t.TempDir()}
	p.write("%d/stat", stat(95, 0))
	return p
}

func (p fakeProc) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

// path puts the pid in place of %d.
func (p fakeProc) path(name string) string {
	return filepath.Join(p.dir, strings.ReplaceAll(name, "%d", fmt.Sprint(pid)))
}

func (p fakeProc) write(name, text string) {
	p.must(os.MkdirAll(filepath.Dir(p.path(name)), 0o700))
	p.must(os.WriteFile(p.path(name), []byte(text+"\n"), 0o600))
}

func stat(userTicks, systemTicks int) string {
	return fmt.Sprintf("1 (a (b) c) S 0 0 0 0 0 0 0 0 0 0 %d %d 0 0 20 0 3 0 777 900%s", userTicks, systemTicks,
		strings.Repeat(" 0", 29))
}

func (p fakeProc) thread(id int, name, schedstat string) {
	p.write(fmt.Sprintf("%%d/task/%d/comm", id), name)
	p.write(fmt.Sprintf("%%d/task/%d/stat", id), stat(3, 1))
	if schedstat != "" {
		p.write(fmt.Sprintf("%%d/task/%d/schedstat", id), schedstat)
	}
}

// end empties the file that the sampler holds open, since the kernel would give nothing more.
func (p fakeProc) end(id int) {
	dir := p.path(fmt.Sprintf("%%d/task/%d", id))
	p.must(os.Truncate(dir+"/schedstat", 0))
	p.must(os.RemoveAll(dir))
}

func (p fakeProc) sampler() *Sampler {
	s, err := newIn(p.dir, pid)
	p.must(err)
	p.Cleanup(s.close)
	return s
}

func (p fakeProc) wantLines(s *Sampler, want ...string) {
	p.Helper()
	s.survey()
	s.measure()
	const lead = "[1000123456ns][info][g1refine] Sampled by g1refine: "
	if diff := cmp.Diff(lead+strings.Join(want, "\n"+lead)+"\n", string(s.Sample().Lines(1000123456))); diff != "" {
		p.Error(diff)
	}
}

func TestARoundHasEachRefinementThreadAndTheProcess(t *testing.T) {
	p := newFakeProc(t)
	p.thread(11, "G1 Refi..ontrol", "1000000 0 1")
	p.thread(12, "G1 Refi..ers#10", "12345000 3210000 9")
	p.thread(13, "GC Thread#0", "80000000 1500000 9")
	p.thread(14, "GC Thread#1", "100000 500000 9")
	p.thread(15, "G1 Conc#0", "7000000 0 9")
	p.thread(16, "G1 Refinery", "7000000 0 9")
	p.wantLines(p.sampler(),
		"thread 11 cpu 1.000ms wait 0.000ms name G1 Refi..ontrol",
		"thread 12 cpu 12.345ms wait 3.210ms name G1 Refi..ers#10",
		"process cpu 950.000ms, pause threads cpu 80.100ms wait 2.000ms, throttled nanms, cpus nan")
}

func TestWithoutSchedulerStatisticsThereIsNoWait(t *testing.T) {
	p := newFakeProc(t)
	p.thread(11, "G1 Refine#0", "")
	p.thread(12, "GC Thread#0", "0 0 0")
	p.wantLines(p.sampler(), "thread 11 cpu 40.000ms wait nanms name G1 Refine#0",
		"process cpu 950.000ms, pause threads cpu 40.000ms wait nanms, throttled nanms, cpus nan")
}

func TestAThreadCountsOnceItHasItsOwnNameAndAfterItHasEnded(t *testing.T) {
	const process = "process cpu 950.000ms, pause threads cpu 0.000ms wait 0.000ms, throttled nanms, cpus nan"
	const first = "thread 11 cpu 5.000ms wait 0.000ms name G1 Refine#0"
	p := newFakeProc(t)
	p.thread(11, "G1 Refine#0", "5000000 0 1")
	p.thread(12, "G1 Refine#0", "0 0 0")
	s := p.sampler()
	for range 3 {
		p.wantLines(s, first, process)
	}
	p.thread(12, "G1 Refine#1", "2000000 0 1")
	p.end(11)
	p.wantLines(s, first, "thread 12 cpu 2.000ms wait 0.000ms name G1 Refine#1", process)
}

func TestFreeingTheHeapAtExitIsNoThreadsWork(t *testing.T) {
	want := []string{
		"thread 11 cpu 5.000ms wait 0.000ms name G1 Refi..kers#0",
		"process cpu 950.000ms, pause threads cpu 0.000ms wait 0.000ms, throttled nanms, cpus nan",
	}
	p := newFakeProc(t)
	p.thread(11, "G1 Refi..kers#0", "5000000 0 1")
	s := p.sampler()
	p.wantLines(s, want...)
	p.write("%d/stat", strings.Replace(stat(99, 0), "777 900", "777 0", 1))
	p.thread(11, "G1 Refi..kers#0", "75000000 0 2")
	p.wantLines(s, want...)
}

func TestTheLastReadingIsEmittedWhenTheJVMIsGone(t *testing.T) {
	p := newFakeProc(t)
	p.thread(11, "G1 Refine#0", "1000000 0 1")
	s := p.sampler()
	var cpu []float64
	s.Run(t.Context(), func(time.Time) {
		cpu = append(cpu, s.followed[0].usage.CPUMs)
		if len(cpu) == 1 {
			p.thread(11, "G1 Refine#0", "2000000 0 1")
			time.Sleep(time.Millisecond) // so that the next reading is later on any clock
			s.measure()
			p.end(11)
			p.must(os.RemoveAll(p.path("%d")))
		}
	})
	if diff := cmp.Diff([]float64{1, 2}, cpu); diff != "" {
		t.Error(diff)
	}
}

func TestControlGroups(t *testing.T) {
	for name, c := range map[string]struct {
		groups, root, kind string
		files              map[string]string
		counter, was, is   string
		cpus               float64
	}{
		"version 2, limited above": {
			"0::/pod/app", "/", "cgroup2 cgroup2 rw",
			map[string]string{"pod/app/cpu.max": "max 100000", "pod/app/cpu.stat": "throttled_usec 0",
				"pod/cpu.max": "150000 100000"},
			"pod/cpu.stat", "throttled_usec 1000", "throttled_usec 251000", 1.5,
		},
		"version 1, in a container": {
			"3:cpuset:/\n2:cpu,cpuacct:/docker/a\n0::/", "/docker/a", "cgroup cgroup rw,cpu,cpuacct",
			map[string]string{"cpu.cfs_quota_us": "50000", "cpu.cfs_period_us": "100000"},
			"cpu.stat", "throttled_time 1000000", "throttled_time 251000000", 0.5,
		},
		"seen from another container": {
			"0::/../app",
			"/",
			"cgroup2 cgroup2 rw",
			map[string]string{"../%d/root/sys/fs/cgroup/cpu.max": "50000 100000"},
			"../%d/root/sys/fs/cgroup/cpu.stat", "throttled_usec 0", "throttled_usec 250000", 0.5,
		},
		"a quota over the affinity": {
			"0::/", "/", "cgroup2 cgroup2 rw", map[string]string{"cpu.max": "800000 100000"},
			"cpu.stat", "throttled_usec 0", "throttled_usec 250000", 4,
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newFakeProc(t)
			p.write("%d/cgroup", c.groups)
			p.write("self/mountinfo",
				"1 0 0:1 / / rw - ext4 /dev/a rw\n2 1 0:2 "+c.root+" "+p.path("cg")+" rw - "+c.kind)
			for file, text := range c.files {
				p.write("cg/"+file, text)
			}
			p.write("cg/"+c.counter, "nr_periods 5\nnr_throttled 1\n"+c.was)
			group := p.sampler().cgroup
			group.read(math.NaN())
			p.write("cg/"+c.counter, "nr_periods 15\nnr_throttled 4\n"+c.is)
			if cpus, got := group.read(4); cpus != c.cpus || got != (throttling{250, 3, 10}) {
				t.Errorf("%v CPUs, %+v", cpus, got)
			}
		})
	}
}

func TestOfflineCPUsAreNotAvailable(t *testing.T) {
	for allowed, want := range map[string]string{"0-127": "2.00", "1": "1.00"} {
		p := newFakeProc(t)
		p.write("stat", "cpu0 1 0 0 0 0 0 0 0 0 0\ncpu1 1 0 0 0 0 0 0 0 0 0")
		p.write("%d/status", "Cpus_allowed_list:\t"+allowed)
		p.wantLines(p.sampler(),
			"process cpu 950.000ms, pause threads cpu 0.000ms wait 0.000ms, throttled nanms, cpus "+want)
	}
}
