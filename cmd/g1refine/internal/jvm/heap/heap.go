// Package heap names the fields whose stores dirty G1's cards, by reading a running JVM's memory from outside.
// It never writes to the JVM, stops it or signals it, and only names of classes and fields come out.
//
// G1 divides the heap into cards, usually of 512 bytes, and has a table with one byte for each. When the application
// stores a reference into an old object, the object's card changes from clean to dirty. The package works like this:
//
//  1. Read where this JVM keeps its regions, cards and classes, from the tables that HotSpot publishes for debuggers
//     (vmstructs.go, layout.go, class.go).
//  2. Survey the old generation, to give each 32 KB block a chance of being watched (survey.go).
//  3. In each round, copy some blocks and their cards twice, a few milliseconds apart (round.go).
//  4. Count every card that became dirty. Put it down to the reference on it that changed or, if none did, to one of
//     the fields that lie on it (explain.go, objects.go).
//  5. Weight each such sighting by the blocks and the time that it stands for, and add them up by field (tally.go).
//  6. Where the written object is part of a container such as a HashMap, follow references backwards to the
//     application's field that holds the container (owners.go, search.go, scan.go, containers.go).
//
// For example, a round watches 10 of 1,000 equally likely blocks for 4 ms, and 8 ms of the application's time have
// passed since the round before. One card becomes dirty, and on it a HashMap$Node's value has changed. That sighting
// stands for 1,000/10 × 8/4 = 200 cards of HashMap$Node.value. The search then finds the node in a Node[], the array
// in a HashMap, and the map in Shop.carts, which is the owner.
//
// All that a user reads from this package is in messages.go.
package heap

import (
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

// Options adjust the search for owners. The zero value is ready for use.
type Options struct {
	// LookThrough names the packages and classes that are no owners, beside the JDK's own.
	LookThrough []string
	// SearchLimit is the longest that one search for owners may take. Zero means [DefaultSearchLimit].
	SearchLimit time.Duration
	// OnLastSearch, if not nil, is called when the watch is over and the last search for owners begins.
	// It may call stop, at any time and from any goroutine, to end that search before its limit.
	OnLastSearch func(limit time.Duration, stop func())
}

// DefaultSearchLimit is enough for a heap of about 4 GB.
const DefaultSearchLimit = 10 * time.Second

// startUp is how much of a JVM's life is left out, since what it stores then says little about its load.
const startUp = 2 * time.Second

// Sample watches a JVM until ctx is done or the JVM has ended. If the JVM is still running, Sample then searches for
// the remaining owners, for up to opts.SearchLimit. An error says why the JVM cannot be read, and what to do about it.
func Sample(ctx context.Context, pid int, opts Options) (*result.Blame, error) {
	if !proc.CanSee() {
		return nil, ErrNotLinux
	}
	l, file, err := openWhenStarted(ctx, func() (*layout, *os.File, error) { return open(pid) })
	if err != nil {
		return nil, errCannotRead(pid, err)
	}
	defer func() { _ = file.Close() }() // It was only read.
	proc.Sleep(ctx, min(startUp-age(pid), startUp))
	if l.hasEnded() {
		return nil, errCannotRead(pid, ErrNoProcess)
	}
	return watch(ctx, l, process(pid), opts, rand.Uint64()), nil
}

// watch samples a JVM and finds the owners.
func watch(ctx context.Context, l *layout, sys system, opts Options, seed uint64) *result.Blame {
	runtime.LockOSThread() // The sampler paces itself by its thread's CPU time.
	defer runtime.UnlockOSThread()
	began := sys.now()
	finder := newOwnerFinder(l, opts, seed)
	s := newSampler(l, sys, seed)
	s.onSighting = finder.offer
	for ctx.Err() == nil && !l.hasEnded() {
		s.sampleOnce()
		finder.poll(ctx)
	}
	res := s.tally.result()
	res.Seconds = rounded(sys.now().Sub(began).Seconds())

	searching, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	if len(res.Stores) == 0 {
		stop()
	}
	finder.finish(searching, func(limit time.Duration) {
		if opts.OnLastSearch != nil && searching.Err() == nil {
			opts.OnLastSearch(limit, stop)
		}
	})
	finder.addOwners(res)
	return res
}

// openWhenStarted calls tryOpen until it has opened a JVM's memory. A launcher takes a moment to load the JVM's
// library, and the library takes another to fill its tables. So most faults count only once they have lasted a second.
func openWhenStarted(ctx context.Context, tryOpen func() (*layout, *os.File, error)) (*layout, *os.File, error) {
	const patience, retryInterval = time.Second, 50 * time.Millisecond
	var lastFault string
	var faultSince time.Time
	for {
		l, file, err := tryOpen()
		switch {
		case err == nil:
			return l, file, nil
		case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ESRCH):
			return nil, nil, ErrNoProcess
		case errors.Is(err, fs.ErrPermission):
			return nil, nil, errPermission
		case errors.Is(err, errNotG1) || errors.Is(err, errStopped) || ctx.Err() != nil:
			return nil, nil, err
		case err.Error() != lastFault:
			lastFault = err.Error()
			faultSince = time.Now()
		case !errors.Is(err, errStarting) && time.Since(faultSince) >= patience:
			return nil, nil, err
		}
		proc.Sleep(ctx, retryInterval)
	}
}

// libraryStart matches the line of /proc/PID/maps for the part of libjvm.so that has the ELF header.
var libraryStart = regexp.MustCompile(`(?m)^([0-9a-f]+)-\S+ \S+ 0+ .*/libjvm\.so( \(deleted\))?$`)

// open reads a JVM's layout. The layout reads the JVM's memory through the file, which the caller must close.
func open(pid int) (*layout, *os.File, error) {
	maps, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid))
	if err != nil {
		return nil, nil, err
	}
	if len(maps) == 0 { // The process has ended, and its parent has not yet waited for it.
		return nil, nil, fs.ErrNotExist
	}
	match := libraryStart.FindSubmatch(maps)
	if match == nil {
		return nil, nil, errNoJVM
	}
	if process(pid).isJVMStopped() {
		return nil, nil, errStopped
	}
	library, _ := strconv.ParseUint(string(match[1]), 16, 64) // The pattern admits only hexadecimal digits.
	file, err := os.Open(fmt.Sprintf("/proc/%d/mem", pid))
	if err != nil {
		return nil, nil, err
	}
	l, err := readLayout(memory{readerFor(pid, file)}, library)
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return l, file, nil
}

// process is the real [system], around the JVM that has this pid.
type process int

func (process) now() time.Time { return time.Now() }
