package attach

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
)

// maxCommandBytes is the longest argument that HotSpot's listener takes.
const maxCommandBytes = 1024

// askBySocket speaks version 1 of the attach protocol, which every JDK takes. A request is the
// version, an operation and three arguments, each ended by NUL. The reply is a status line and the output.
func (c *Client) askBySocket(ctx context.Context, command string) (string, error) {
	if len(command) > maxCommandBytes {
		return "", fmt.Errorf("a JVM takes commands of up to %d bytes; use a shorter path", maxCommandBytes)
	}
	conn, err := c.connect(ctx)
	if err != nil {
		return "", err
	}
	defer func() { _ = conn.Close() }() // The reply has been read by then.
	stopWatching := context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })
	defer stopWatching()

	name, _, _ := strings.Cut(command, " ")
	if _, err := io.WriteString(conn, "1\x00jcmd\x00"+command+"\x00\x00\x00"); err != nil {
		return "", fmt.Errorf("it did not take %s: %w", name, err)
	}
	reply, err := io.ReadAll(conn)
	status, answer, _ := strings.Cut(string(reply), "\n")
	switch {
	case ctx.Err() != nil:
		return "", fmt.Errorf("it did not answer %s: %w", name, ctx.Err())
	case err != nil || status == "":
		return "", fmt.Errorf("it closed the connection during %s; a JVM does that when it ends, "+
			"or if g1refine runs as another user or group", name)
	case status != "0":
		return "", fmt.Errorf("%s failed: %s", name, Excerpt(answer))
	}
	return answer, nil
}

// connect carries out the steps in the package's comment.
func (c *Client) connect(ctx context.Context) (net.Conn, error) {
	t, err := inspect(c.PID)
	if err != nil {
		return nil, err
	}
	conn, err := t.dial(ctx)
	if !c.MayWake || !errors.Is(err, ErrNotListening) {
		return conn, err
	}
	if err := t.awaitSafety(ctx); err != nil {
		return nil, err
	}
	if err := t.wake(); err != nil {
		return nil, err
	}
	return t.dial(ctx)
}

// dial connects to the JVM's socket. It checks who answers, because the socket may be that of a JVM with the same pid
// in another container that shares the directory.
func (t *target) dial(ctx context.Context) (net.Conn, error) {
	temp, err := t.openTempDir()
	if err != nil {
		return nil, err
	}
	defer func() { _ = temp.Close() }() // Closing a directory loses nothing.
	conn, peer, err := temp.dial(ctx, t.socket)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, ErrNotListening
	case err != nil:
		return nil, fmt.Errorf("its socket %s/%s does not answer: %w", temp.Path, t.socket, err)
	case peer != t.PID:
		return nil, errors.Join(fmt.Errorf("%s/%s is another process's socket", temp.Path, t.socket), conn.Close())
	}
	return conn, nil
}

// wakeTimeout is how long a JVM may take to open its socket.
const wakeTimeout = 20 * time.Second

// wake makes the JVM open its socket. It cannot be cancelled: a JVM that gets to the signal
// and finds the trigger file gone prints a thread dump.
func (t *target) wake() error {
	temp, err := t.openTempDir() // A JVM that was still starting may only now show where that is.
	if err != nil {
		return err
	}
	defer func() { _ = temp.Close() }() // Closing a directory loses nothing.
	err = temp.create(t.trigger)
	if errors.Is(err, fs.ErrExist) {
		// The file may be left over. But if another tool is attaching, a second signal would cause a thread dump.
		if t.awaitSocket(temp, 2*time.Second) {
			return nil
		}
		err = errors.Join(temp.Remove(t.trigger), temp.create(t.trigger))
	}
	if err != nil {
		return fmt.Errorf("attaching needs a file in %s, which the JVM's user cannot write: %w", temp.Path, err)
	}
	if !t.awaitSocket(temp, 0) {
		err = proc.Signal(t.PID, syscall.SIGQUIT)
	}
	if err == nil && !t.awaitSocket(temp, wakeTimeout) && proc.IsAlive(t.PID) {
		return fmt.Errorf("it did not open %s within %s; it may be in a long pause", t.socket, wakeTimeout)
	}
	_ = temp.Remove(t.trigger) // The JVM has no more use for it, and another tool may have removed it.
	return err
}

// create makes an empty file as the JVM's user, since the JVM ignores anyone else's trigger file.
func (d *TempDir) create(name string) error {
	return d.AsUser(func() error {
		file, err := d.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		return cmp.Or(err, file.Close())
	})
}

// awaitSocket reports whether the JVM's socket is there, or appears within the timeout.
func (t *target) awaitSocket(temp *TempDir, timeout time.Duration) bool {
	exists := false
	proc.Await(timeout, func() bool {
		_, err := temp.Lstat(t.socket)
		exists = err == nil
		return exists || !proc.IsAlive(t.PID)
	})
	return exists
}
