// Package heap names the fields whose stores dirty G1's cards, by reading a running JVM's memory from outside.
//
// A survey of the card table says where to look. A round copies some blocks of the old generation twice, and notes the words that
// changed to point into another region. The walker finds their objects and fields, and the tally turns them into shares.
// Every layout comes from the tables that HotSpot exports. Nothing is written, and the JVM is neither stopped nor signalled.
package heap

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"github.com/g1refine/g1refine/refine/result"
)

// Sample watches a JVM until ctx is done or the JVM has ended, and returns what it has seen by then.
// It waits for a JVM that is still starting. An error says why the JVM cannot be read, and what to do.
func Sample(ctx context.Context, pid int) (*result.Blame, error) {
	res, err := sampleProcess(ctx, pid)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ESRCH):
		err = errors.New("there is no such process, or it has ended")
	case errors.Is(err, fs.ErrPermission):
		err = errors.New("permission denied; run as the JVM's user or as root (in a container, with CAP_SYS_PTRACE), " +
			"or give g1refine the command to start, where kernel.yama.ptrace_scope allows only that")
	case err == nil:
		return res, nil
	}
	return nil, fmt.Errorf("cannot read the heap of process %d: %w", pid, err)
}

// libraryStart matches the mapping of libjvm.so that has its ELF header.
var libraryStart = regexp.MustCompile(`(?m)^([0-9a-f]+)-\S+ \S+ 0+ .*/libjvm\.so( \(deleted\))?$`)

func sampleProcess(ctx context.Context, pid int) (*result.Blame, error) {
	if runtime.GOOS != "linux" {
		return nil, errors.New("that works only on Linux; run g1refine there, beside the JVM")
	}
	file, err := os.Open(fmt.Sprintf("/proc/%d/mem", pid))
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	// A launcher takes a moment to load the library, and may start itself again first.
	const patience, retry = time.Second, 50 * time.Millisecond
	for start := time.Now(); ; sleep(ctx, retry) {
		maps, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid))
		if err != nil {
			return nil, err
		}
		err = errors.New("it is not a JVM: it has not loaded libjvm.so; give the pid of java itself, which jps or pgrep shows")
		if match := libraryStart.FindSubmatch(maps); match != nil {
			library, _ := strconv.ParseUint(string(match[1]), 16, 64)
			var res *result.Blame
			if res, err = sample(ctx, file, library); err == nil || errors.Is(err, errNotG1) {
				return res, err
			}
		}
		if ctx.Err() != nil || time.Since(start) > patience && !errors.Is(err, errStarting) {
			return nil, err
		}
	}
}

const (
	// duty is the part of the time that is spent working, and surveyDuty the part of it on surveys.
	duty, surveyDuty = 0.18, 0.04
	// The gap between two copies is as long as it can be, yet short against the life of a dirty card.
	leastGap, mostGap, gapsPerLife = time.Millisecond / 2, 30 * time.Millisecond, 5
	// A round works for about as long as its gap, up to roundWork, so that there are many.
	roundWork     = 8 * time.Millisecond
	maxRoundBytes = 16 << 20
	// classLife is the rounds for which a class is remembered: it may be unloaded, and another take its place.
	classLife = 64
)

// sample does rounds on the memory of a JVM whose libjvm.so starts at library.
func sample(ctx context.Context, jvm io.ReaderAt, library uint64) (*result.Blame, error) {
	l, err := readLayout(memory{jvm}, library)
	if err != nil {
		return nil, err
	}
	var (
		w               = newWalker(l)
		random          = rand.New(rand.NewPCG(rand.Uint64(), 0))
		buffer          = make([]byte, maxRoundBytes)
		where           survey
		sum             tally
		nextSurvey      time.Time
		blocks          = 1.0
		looks, between  float64 // at the JVM, and those that found it between collections
		first, _        = l.collections()
		start, hasEnded = time.Now(), false
	)
	for number := 0; ctx.Err() == nil; {
		began := time.Now()
		if began.After(nextSurvey) {
			where.update(w)
			nextSurvey = began.Add(time.Duration(float64(time.Since(began)) / surveyDuty))
		}
		surveyed := time.Now()
		count, isBetween := l.collections()
		if hasEnded = l.u64(l.cardTableAt) == 0; hasEnded {
			break
		}
		var waited time.Duration
		if looks++; isBetween {
			between++
			sum.pauseRate = float64(count-first+1) / (time.Since(start).Seconds() * between / looks)
			gap := time.Duration(float64(time.Second) / gapsPerLife / (sum.pauseRate + sum.refinementRate(-1)))
			gap = min(max(gap, leastGap), mostGap)
			if number++; number%classLife == 0 {
				clear(w.known)
			}
			r := round{walker: w, random: random, batch: &sum.batches[number%len(sum.batches)], collections: count}
			r.watches = where.pick(int(blocks), random)
			r.begin(buffer)
			waited = sleep(ctx, gap-time.Since(surveyed))
			r.compare()
			r.blame()
			ratio := float64(min(gap, roundWork)) / float64(time.Since(surveyed)-waited)
			blocks = min(max(blocks*min(max(ratio, 0.7), 1.4), 1), float64(maxRoundBytes/w.blockSize-1))
		}
		// The rest varies, so that rounds cannot fall into step with the application.
		worked := time.Since(began) - waited
		sleep(ctx, max(leastGap, time.Duration((float64(worked)/duty-float64(time.Since(began)))*(0.5+random.Float64()))))
	}
	res := sum.result()
	res.Seconds = time.Since(start).Round(time.Millisecond).Seconds()
	res.HasEnded = hasEnded
	return res, nil
}

// sleep returns how long it took.
func sleep(ctx context.Context, d time.Duration) time.Duration {
	start := time.Now()
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return time.Since(start)
}
