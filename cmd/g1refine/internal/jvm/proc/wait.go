package proc

import (
	"context"
	"time"
)

// Sleep returns early when ctx is done.
func Sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// Await polls for what another process is about to do.
func Await(longest time.Duration, isDone func() bool) {
	for end := time.Now().Add(longest); !isDone() && time.Now().Before(end); {
		time.Sleep(25 * time.Millisecond)
	}
}
