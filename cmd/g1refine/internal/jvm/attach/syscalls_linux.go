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

// AsUser calls do as the JVM's user, if we are root. What do makes then belongs to the JVM, and it cannot write where
// that user may not. Besides, a JVM in a user namespace, or of JDK 9 or 10, takes commands from no other user.
func (u user) AsUser(do func() error) error {
	if os.Geteuid() != 0 || u.uid == 0 {
		return do()
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	ourGID := os.Getegid()
	if err := setEffectiveID(unix.SYS_SETRESGID, u.gid); err != nil {
		return fmt.Errorf("cannot act as group %d: %w", u.gid, err)
	}
	defer func() { _ = setEffectiveID(unix.SYS_SETRESGID, ourGID) }() // It cannot fail once we are root again.
	if err := setEffectiveID(unix.SYS_SETRESUID, u.uid); err != nil {
		return fmt.Errorf("cannot act as user %d: %w", u.uid, err)
	}
	defer func() { _ = setEffectiveID(unix.SYS_SETRESUID, 0) }() // It cannot fail, since the real id is still root.
	return do()
}

// setEffectiveID changes the effective user or group id of this thread. It makes the system call itself, because Go's
// wrappers change every thread.
func setEffectiveID(systemCall uintptr, id int) error {
	const unchanged = ^uintptr(0)
	if _, _, errno := unix.RawSyscall(systemCall, unchanged, uintptr(id), unchanged); errno != 0 {
		return errno
	}
	return nil
}

// dial connects to a socket in the directory, and returns the pid of the process that listens there. It connects
// through a descriptor, so that the file cannot be swapped for a link after it has been checked.
func (d *TempDir) dial(ctx context.Context, name string) (conn net.Conn, pid int, err error) {
	socket, err := d.OpenFile(name, unix.O_PATH, 0) // If it is a link, this opens the link itself.
	if err != nil {
		return nil, 0, err
	}
	defer func() { _ = socket.Close() }() // It only names the file.
	if info, err := socket.Stat(); err != nil || info.Mode().Type() != fs.ModeSocket {
		return nil, 0, errors.New("it is a link, or not a socket")
	}
	err = d.AsUser(func() (err error) {
		conn, err = new(net.Dialer).DialContext(ctx, "unix", fmt.Sprintf("/proc/self/fd/%d", socket.Fd()))
		return err
	})
	if err != nil {
		return nil, 0, err
	}
	return conn, peerOf(conn.(*net.UnixConn)), nil
}

// peerOf returns the pid of the process at the other end of a connection, or 0, which no process has.
func peerOf(conn *net.UnixConn) (pid int) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0
	}
	_ = raw.Control(func(fd uintptr) {
		if peer, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED); err == nil {
			pid = int(peer.Pid)
		}
	})
	return pid
}
