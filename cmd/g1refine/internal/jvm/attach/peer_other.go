//go:build !linux

package attach

import (
	"errors"
	"net"
)

func peerPID(net.Conn) (int, error) { return 0, errors.ErrUnsupported }
