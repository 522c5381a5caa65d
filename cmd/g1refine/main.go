// Command g1refine reads HotSpot's GC log, and says what G1's concurrent
// refinement did, whether it kept up, and what to change.
//
// Run "g1refine --help" for the commands.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
)

func main() {
	// A closed pipe then shows as an error from Write, which ends a command quietly.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, proc.Ending()...)
	os.Exit(run(context.Background(), os.Args[1:], environment{os.Stdin, os.Stdout, os.Stderr, signals}))
}
