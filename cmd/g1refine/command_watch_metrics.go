package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/report/metrics"
)

// listenAddress binds to loopback unless a host is named.
func listenAddress(address string) string {
	if port := strings.TrimPrefix(address, ":"); !strings.Contains(port, ":") {
		return net.JoinHostPort("127.0.0.1", port)
	}
	return address
}

func (a *app) serveMetrics(ctx context.Context, address string, analyzer *refine.Analyzer) (stop func(), err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", listenAddress(address))
	if _, isBadAddress := errors.AsType[*net.AddrError](err); isBadAddress {
		return nil, usageError(fmt.Sprintf("--listen %s: give a port, or host:port", address))
	} else if err != nil {
		return nil, fmt.Errorf("cannot serve metrics: %w", err)
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", metrics.Handler(analyzer.Result))
	server := &http.Server{
		Handler: mux, ReadHeaderTimeout: 5 * time.Second, ReadTimeout: 10 * time.Second,
		WriteTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
	}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			a.log.Error().Msg("metrics are no longer served: " + err.Error())
		}
	}()
	a.log.Info().Msgf("serving metrics at http://%s/metrics", listener.Addr())
	return func() { _ = server.Close() }, nil // the process is about to end
}
