// Package attach sends diagnostic commands to a running HotSpot JVM, and refuses where that could harm it.
//
// A JVM takes commands on a Unix socket, which it does not open until it is asked to. On Linux that goes like this:
//
//  1. If the socket /tmp/.java_pidN is there, we connect to it (socket.go).
//  2. Otherwise we check in /proc that the process is safe to signal (safety.go). SIGQUIT ends most programs, and also
//     a JVM that runs with -Xrs. A JVM that will not open the socket prints a thread dump instead.
//  3. We make the trigger file /tmp/.attach_pidN, and send SIGQUIT. The JVM finds that file and opens the socket.
//
// N is the pid that the JVM knows itself by, and /tmp is the JVM's own, which may be in a container (target.go).
// Other systems have no /proc, so there the JDK's jcmd does the work, after a simpler check (jcmd.go).
package attach

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
)

// ErrNotListening means that the JVM has not opened its socket, though it may yet.
var ErrNotListening = errors.New("it does not listen for commands")

// These are the reasons for refusing to attach. Each follows "cannot attach to process N: ".
var (
	errNotAJVM    = errors.New("it is not a JVM")
	errNativeHost = errors.New("it is a native program that embeds a JVM, and attaching takes the signal SIGQUIT, " +
		"which could end it; add -XX:+StartAttachListener to its JVM's options, so that no signal is needed")
	errNoSignals = errors.New("attaching takes the signal SIGQUIT, which could end it; either it runs with -Xrs and " +
		"its socket in /tmp has been deleted, or it is still starting, or it is not HotSpot 9 or later")
	errNoSignalsByJcmd = errors.New("it runs with -Xrs, so jcmd would end it if its socket has been deleted")
	errDisabled        = errors.New("it runs with -XX:+DisableAttachMechanism, and would print a thread dump; " +
		`start it under "g1refine record --" instead`)
	errSocketGone = errors.New("its socket in /tmp has been deleted, and this JDK may print a thread dump instead " +
		"of opening another")
	errMayBeDisabled = errors.New("it has no performance counters that show whether attaching is allowed, and if " +
		`not it would print a thread dump; if you know that it is allowed, run "jcmd PID VM.version" once, ` +
		"or start it with -XX:+StartAttachListener")
)

// Client talks to one JVM.
type Client struct {
	PID int
	// MayWake allows it to signal a JVM that does not listen yet.
	MayWake bool

	// jcmd is the path of that tool, once the JVM has been found safe for it.
	jcmd string
}

// answerTimeout allows for a long GC pause, during which a JVM answers nothing.
const answerTimeout = 60 * time.Second

// Ask returns the answer to a command such as "VM.flags -all". Some commands give their errors as ordinary answers.
func (c *Client) Ask(ctx context.Context, command string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	ask := c.askByJcmd
	if proc.CanSee() {
		ask = c.askBySocket
	}
	answer, err := ask(ctx, command)
	if err != nil {
		return "", fmt.Errorf("cannot attach to process %d: %w", c.PID, err)
	}
	return strings.TrimSpace(answer), nil
}

// Excerpt shortens an answer to one line, for a message.
func Excerpt(answer string) string {
	return fmt.Sprintf("%.400s", strings.Join(strings.Fields(answer), " "))
}
