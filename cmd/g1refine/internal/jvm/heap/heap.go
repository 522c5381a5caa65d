// Package heap names the fields whose stores dirty G1's cards, by reading a running JVM's memory from outside.
//
// A survey of the card table says where to look. A round copies some blocks of the old generation twice, and notes the words that
// changed to point into another region. The walker finds their objects and fields, and the tally turns them into shares.
// Every layout comes from the tables that HotSpot exports. Nothing is written, and the JVM is neither stopped nor signalled.
package heap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
	"github.com/g1refine/g1refine/refine/result"
)

// Sample watches a JVM until ctx is done or the JVM has ended, and returns what it has seen by then.
// It waits out a JVM's start-up. An error says why the JVM cannot be read, and what to do.
func Sample(ctx context.Context, pid int) (*result.Blame, error) {
	if !proc.CanSee() {
		return nil, ErrNotLinux
	}
	// A launcher takes a moment to load the library, and that to fill its tables. So a fault counts only if it lasts.
	const patience, retry = time.Second, 50 * time.Millisecond
	for fault, since := "", time.Now(); ; proc.Sleep(ctx, retry) {
		res, err := sampleProcess(ctx, pid)
		switch {
		case err == nil:
			return res, nil
		case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ESRCH):
			err = ErrNoProcess
		case errors.Is(err, fs.ErrPermission):
			err = errors.New("permission denied; run as root (in a container, with CAP_SYS_PTRACE) or as the JVM's user, " +
				"and if kernel.yama.ptrace_scope is 1, let g1refine start the JVM: give its command after --")
		case ctx.Err() != nil || errors.Is(err, errNotG1):
		case err.Error() != fault:
			fault, since = err.Error(), time.Now()
			continue
		case errors.Is(err, errStarting) || time.Since(since) < patience:
			continue
		}
		return nil, fmt.Errorf("cannot read the heap of process %d: %w", pid, err)
	}
}

// Causes of Sample's errors.
var (
	ErrNotLinux  = errors.New("a JVM's heap can be read only on Linux; run the application and g1refine there, or in one container")
	ErrNoProcess = errors.New("there is no such process, or it has ended")
	errNoJVM     = errors.New("it is not a JVM, as it has not loaded libjvm.so; give the pid of java itself, which jps shows")
)

// libraryStart matches the mapping of libjvm.so that has its ELF header.
var libraryStart = regexp.MustCompile(`(?m)^([0-9a-f]+)-\S+ \S+ 0+ .*/libjvm\.so( \(deleted\))?$`)

func sampleProcess(ctx context.Context, pid int) (*result.Blame, error) {
	maps, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid))
	if err != nil || len(maps) == 0 {
		return nil, cmp.Or(err, fs.ErrNotExist)
	}
	match := libraryStart.FindSubmatch(maps)
	if match == nil {
		return nil, errNoJVM
	}
	library, _ := strconv.ParseUint(string(match[1]), 16, 64)
	file, err := os.Open(fmt.Sprintf("/proc/%d/mem", pid))
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	l, err := readLayout(memory{file}, library)
	if err != nil {
		return nil, err
	}
	proc.Sleep(ctx, min(startUp-age(pid), startUp))
	if l.hasEnded() {
		return nil, fs.ErrNotExist
	}
	return sample(ctx, l), nil
}

const (
	// startUp is left out: what a JVM stores then says little about its load.
	startUp = 2 * time.Second
	// duty is the part of a core that is used, and surveyDuty the most of it on surveys.
	duty, surveyDuty = 0.18, 0.03
	// leastGap and mostGap bound the time between a block's two copies.
	leastGap, mostGap = time.Millisecond / 2, 40 * time.Millisecond
	// A round works for about as long as its gap, up to roundWork, so that there are many.
	roundWork = 8 * time.Millisecond
)

// sample paces the rounds.
func sample(ctx context.Context, l *layout) *result.Blame {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	s, start, blocks := newSampler(l, rand.Uint64()), time.Now(), 4.0
	first, _ := l.collections()
	var where survey
	var nextSurvey time.Time
	var looks, looksBetween float64 // their ratio is the application's part of the time
	for ctx.Err() == nil && !l.hasEnded() {
		began, used := time.Now(), threadTime()
		if began.After(nextSurvey) {
			where.update(s.walker)
			nextSurvey = began.Add(time.Duration(float64(threadTime()-used) / surveyDuty))
		}
		looks++
		if count, isBetween := l.collections(); isBetween {
			looksBetween++
			now, before := time.Now(), threadTime()
			s.pauseRate = float64(count-first+1) / (now.Sub(start).Seconds() * looksBetween / looks)
			// A long gap sees more stores, but a pause spoils it, and it must be short against the life of a dirty card.
			gap := min(max(time.Duration(1e9/(4*s.pauseRate+2*s.refinementRate(-1))), leastGap), mostGap)
			s.round(where.pick(int(blocks), s.random), count, func() { proc.Sleep(ctx, gap-time.Since(now)) })
			growth := float64(min(gap, roundWork)) / float64(threadTime()-before+1)
			blocks = min(max(blocks*min(max(growth, 0.8), 1.5), 1), float64(uint64(len(s.buffer))/s.blockSize))
		}
		// The rest varies, so that rounds cannot fall into step with the application.
		rest := float64(threadTime()-used)/duty - float64(time.Since(began))
		proc.Sleep(ctx, max(leastGap, time.Duration(rest*(0.5+s.random.Float64()))))
	}
	res := s.result()
	res.Seconds = float64(time.Since(start).Milliseconds()) / 1000
	return res
}
