// Package attach sends diagnostic commands to a running HotSpot JVM, and refuses where that could harm it.
//
// A JVM takes commands on a Unix socket, which it opens when it gets SIGQUIT and finds a trigger file.
// That signal kills most other programs and a JVM with -Xrs, and makes a JVM that will not open
// the socket print a thread dump. So it is sent only to a process that is seen to be safe.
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

// Client talks to one JVM.
type Client struct {
	PID int
	// MayWake lets it signal a JVM that does not listen yet.
	MayWake bool

	jcmd string // its path, once the JVM has been found safe for it
}

// answerTimeout allows for a long pause, during which a JVM answers nothing.
const answerTimeout = 60 * time.Second

// Ask returns the answer to a command such as "VM.flags -all". Some commands give their errors as answers.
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
