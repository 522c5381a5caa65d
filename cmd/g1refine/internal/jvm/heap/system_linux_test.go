package heap

// These tests read their own process, into which they map a fake JVM as a file named libjvm.so.

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sys/unix"
)

// noPID is above the highest pid that Linux gives out.
const noPID = math.MaxInt32

var testsBegan = time.Now()

// load maps a copy of the JVM's memory into this process at its own addresses, until the test ends.
func (j *fakeJVM) load(t *testing.T) *os.File {
	file, err := os.Create(filepath.Join(t.TempDir(), "libjvm.so"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	if _, err := file.Write(j.memory); err != nil {
		t.Fatal(err)
	}
	size := uintptr(len(j.memory))
	at, _, errno := unix.Syscall6(unix.SYS_MMAP, libraryAt, size, unix.PROT_READ, unix.MAP_PRIVATE, file.Fd(), 0)
	if errno != 0 {
		t.Fatal(errno)
	}
	t.Cleanup(func() { _, _, _ = unix.Syscall(unix.SYS_MUNMAP, at, size, 0) })
	if at != libraryAt {
		t.Skip("this process uses the fake JVM's addresses for something else")
	}
	return file
}

// openMemoryFiles counts the descriptors that this process has for its own memory.
func openMemoryFiles() (count int) {
	descriptors, _ := filepath.Glob("/proc/self/fd/*")
	for _, descriptor := range descriptors {
		if target, _ := os.Readlink(descriptor); filepath.Base(target) == "mem" {
			count++
		}
	}
	return count
}

func TestAJVMIsSampledThroughProc(t *testing.T) {
	newFakeJVM(jdk17).load(t)
	res, err := Sample(cancelled(), os.Getpid(), Options{})
	if err != nil {
		t.Fatal(err)
	}
	wantOnlyAWarning(t, res, "too-few-stores")
	wantEqual(t, "files left open", openMemoryFiles(), 0)
}

func TestSampleSaysWhichProcessItCannotReadAndWhy(t *testing.T) {
	wantError := func(pid int, reason string) {
		t.Helper()
		_, err := Sample(cancelled(), pid, Options{})
		wantEqual(t, "error", fmt.Sprint(err), fmt.Sprintf("cannot read the heap of process %d: %s", pid, reason))
		wantEqual(t, "files left open", openMemoryFiles(), 0)
	}
	wantError(noPID, "there is no such process, or it has ended")
	wantError(os.Getpid(), "it is not a JVM, since it has not loaded libjvm.so; "+
		"give the pid of the java process itself, which jps shows")
	j := newFakeJVM(jdk17)
	j.tables.flags["UseG1GC"] = 0
	j.publish()
	j.load(t)
	wantError(os.Getpid(), "it does not use G1; run it with -XX:+UseG1GC")
}

// The JVM has no card table any more, so Sample returns as soon as it has waited. Its clock is simulated.
func TestSampleWaitsUntilTheJVMIsTwoSecondsOld(t *testing.T) {
	j := newFakeJVM(jdk17)
	j.put(j.barrierSetAt+8, uint64(0))
	j.load(t)
	synctest.Test(t, func(t *testing.T) {
		began, longest := time.Now(), max(0, 2*time.Second-age(os.Getpid()))
		_, err := Sample(context.Background(), os.Getpid(), Options{})
		waited, shortest := time.Since(began), 2*time.Second-age(os.Getpid())
		if !errors.Is(err, ErrNoProcess) || waited < shortest || waited > longest {
			t.Errorf("%v after %v, want a wait of %v to %v", err, waited, shortest, longest)
		}
	})
}

func TestAProcessesAgeCountsFromItsStart(t *testing.T) {
	least := time.Since(testsBegan)
	if got := age(os.Getpid()); got < least || got > time.Since(testsBegan)+time.Minute {
		t.Errorf("this process is %v old, and its tests began %v ago", got, least)
	}
	if own, ended := age(os.Getpid()), age(noPID); ended < own {
		t.Errorf("a process that has ended is %v old, and this one %v", ended, own)
	}
}

func TestARunningProcessIsNotStopped(t *testing.T) {
	wantEqual(t, "stopped", process(os.Getpid()).isJVMStopped(), false)
}

func TestAProcessIsStoppedByASignalOrADebuggerButNotByItsEnd(t *testing.T) {
	runtime.LockOSThread() // A traced process belongs to the thread that started it.
	defer runtime.UnlockOSThread()
	for name, test := range map[string]struct {
		script         string
		isTraced, want bool
	}{
		"a signal":   {"kill -STOP $$", false, true},
		"a debugger": {"true", true, true},
		"its end":    {"true", false, false},
	} {
		child := exec.CommandContext(t.Context(), "sh", "-c", test.script)
		child.SysProcAttr = &unix.SysProcAttr{Ptrace: test.isTraced}
		if err := child.Start(); errors.Is(err, unix.EPERM) && test.isTraced {
			t.Log("this system forbids tracing: ", err)
			continue
		} else if err != nil {
			t.Fatal(err)
		}
		// This waits until the child has stopped or ended, and leaves it in that state.
		err := error(unix.EINTR)
		for errors.Is(err, unix.EINTR) {
			err = unix.Waitid(unix.P_PID, child.Process.Pid, nil, unix.WSTOPPED|unix.WEXITED|unix.WNOWAIT, nil)
		}
		wantEqual(t, "stopped by "+name, process(child.Process.Pid).isJVMStopped(), test.want)
		if err := errors.Join(err, child.Process.Kill()); err != nil {
			t.Fatal(err)
		}
		_ = child.Wait() // It was killed.
	}
}

// The other thread works until it has used 30 ms of CPU time, however long that takes.
func TestAnotherThreadsWorkAddsNothingToAThreadsCPUTime(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var p process
	var other sync.WaitGroup
	cpuBefore := p.threadCPUTime()
	other.Go(func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		for began := p.threadCPUTime(); p.threadCPUTime()-began < 30*ms; {
			continue
		}
	})
	other.Wait()
	if cpu := p.threadCPUTime() - cpuBefore; cpu >= 30*ms {
		t.Errorf("the waiting thread used %v", cpu)
	}
}

// A signal may cut a sleep short, so the test allows for some more.
func TestASleepTakesTimeButNoneOfTheThreadsCPUTime(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var p process
	began, cpuBefore, sleeps := p.now(), p.threadCPUTime(), 0
	for ; p.now().Sub(began) < 50*ms; sleeps++ {
		p.sleep(50 * ms)
	}
	if cpu := p.threadCPUTime() - cpuBefore; sleeps > 20 || cpuBefore <= 0 || cpu > 25*ms {
		t.Errorf("%d sleeps used %v of CPU time, after %v", sleeps, cpu, cpuBefore)
	}
}

// The file here is not the process's memory and ends before the heap's address, so a read through it gives no bytes.
func TestReadsFrom8KBOnBypassTheFileWhereTheyCan(t *testing.T) {
	j := newFakeJVM(jdk17)
	j.put(heapAt+8*kb-1, byte(7))
	other := j.load(t)
	if _, err := unix.ProcessVMReadv(os.Getpid(), nil, nil, 0); err != nil {
		t.Skip("this system forbids process_vm_readv: ", err)
	}
	for name, test := range map[string]struct {
		pid              int
		at, length, want int64
	}{
		"small":               {os.Getpid(), heapAt, 8*kb - 1, 0},
		"large":               {os.Getpid(), heapAt, 8 * kb, 8 * kb},
		"partly unmapped":     {os.Getpid(), heapAt + heapSize - 4*kb, 8 * kb, 0},
		"of an ended process": {noPID, heapAt, 8 * kb, 0},
	} {
		data := make([]byte, test.length)
		n, _ := readerFor(test.pid, other).ReadAt(data, test.at)
		wantEqual(t, name, string(data[:n]), string(j.at(heapAt)[:test.want]))
	}
}
