//go:build !linux

package attach

import (
	"context"
	"errors"
	"net"
)

// AsUser just calls do, since jcmd reaches only our own user's JVMs.
func (user) AsUser(do func() error) error { return do() }

// dial is never called, since sockets are used only where there is a /proc.
func (*TempDir) dial(context.Context, string) (net.Conn, int, error) {
	return nil, 0, errors.ErrUnsupported
}
