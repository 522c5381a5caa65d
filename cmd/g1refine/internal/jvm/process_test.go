package jvm

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/attach"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/ring"
)

func TestLoggingThatStaysOnIsToldInOneLineWithItsCause(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	deaf := Process{client: attach.Client{PID: os.Getpid()}}
	text := deaf.stopLogging(ctx, &ring.Dir{Name: "ring", Path: "/tmp/ring"}).Error()
	if !strings.Contains(text, "may still log to /tmp/ring") || !strings.Contains(text, "cannot attach") ||
		strings.Contains(text, "\n") {
		t.Errorf("%q", text)
	}
}
