//go:build !linux

package attach

import (
	"context"
	"errors"
	"net"
)

// AsUser has nothing to change, since jcmd reaches only our own user's JVMs.
func (user) AsUser(do func() error) error { return do() }

func (*TempDir) dial(context.Context, string) (net.Conn, int, error) {
	return nil, 0, errors.ErrUnsupported
}
