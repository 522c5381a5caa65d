package attach

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// AsUser has root do something as the JVM's user. What it makes is then the JVM's, and where that user may not
// write, it fails. A JVM in a user namespace, or of JDK 9 or 10, also takes commands from nobody else.
func (u user) AsUser(do func() error) error {
	if os.Geteuid() != 0 || u.uid == 0 {
		return do()
	}
	// The raw calls change one thread alone. Its real id stays, which lets it change back.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for _, change := range []struct{ call, to, back int }{{unix.SYS_SETRESGID, u.gid, os.Getegid()}, {unix.SYS_SETRESUID, u.uid, 0}} {
		const same = ^uintptr(0)
		if _, _, errno := unix.RawSyscall(uintptr(change.call), same, uintptr(change.to), same); errno != 0 {
			return fmt.Errorf("cannot act as user %d: %w", u.uid, errno)
		}
		defer unix.RawSyscall(uintptr(change.call), same, uintptr(change.back), same) //nolint:errcheck // it had that id
	}
	return do()
}

// dial connects to the very file that it has seen to be a socket, and returns the pid of the process that listens there.
func (d *TempDir) dial(ctx context.Context, name string) (conn net.Conn, pid int, err error) {
	socket, err := d.OpenFile(name, unix.O_PATH, 0) // this opens a link itself
	if err != nil {
		return nil, 0, err
	}
	defer func() { _ = socket.Close() }() // only a name
	if info, err := socket.Stat(); err != nil || info.Mode().Type() != fs.ModeSocket {
		return nil, 0, errors.New("it is a link, or no socket")
	}
	if err := d.AsUser(func() (err error) {
		conn, err = new(net.Dialer).DialContext(ctx, "unix", fmt.Sprintf("/proc/self/fd/%d", socket.Fd()))
		return err
	}); err != nil {
		return nil, 0, err
	}
	raw, _ := conn.(*net.UnixConn).SyscallConn() // it is open
	_ = raw.Control(func(fd uintptr) {           // after a fault the pid is 0, which is nobody's
		if peer, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED); err == nil {
			pid = int(peer.Pid)
		}
	})
	return conn, pid, nil
}
