package input

import (
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"
)

// Limits lie far above anything real. They turn a hostile or broken input into
// a quick refusal.
const (
	maxLayers       = 8
	maxWindow       = 128 << 20
	maxMembers      = 1_000_000
	maxHeldInMemory = 512 << 20
)

var (
	errTooDeep        = fmt.Errorf("archives and compression are nested more than %d deep", maxLayers)
	errWindowTooLarge = fmt.Errorf("decompressing it needs a window over the limit of %d MiB; "+
		"decompress it into a pipe instead", maxWindow>>20)
	errTooManyMembers = fmt.Errorf("the archives hold more than %d files", maxMembers)
	errTooLargeToHold = fmt.Errorf("archives in a pipe or in another archive are held in memory, and these "+
		"exceed the limit of %d MiB; give them as files instead", maxHeldInMemory>>20)
	errOverlapping = errors.New("its entries overlap, as in a zip bomb")
)

// ErrDamaged is wrapped by the error for an archive or a compressed file that is
// cut short or corrupt. What came before the damage has been read.
var ErrDamaged = errors.New("cut short or corrupt")

func damaged(format string, cause error) error {
	switch {
	case cause == nil, errors.Is(cause, ErrDamaged), errors.Is(cause, errWindowTooLarge):
		return cause
	case errors.Is(cause, zstd.ErrWindowSizeExceeded), errors.Is(cause, zstd.ErrDecoderSizeExceeded), errors.Is(cause, xz.ErrMemlimit):
		return errWindowTooLarge
	case errors.Is(cause, io.EOF), errors.Is(cause, xz.ErrBuf):
		cause = io.ErrUnexpectedEOF
	}
	return fmt.Errorf("the %s data is %w: %w", format, ErrDamaged, cause)
}
