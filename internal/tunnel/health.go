package tunnel

import (
	"context"
	"errors"
	"net"
	"net/http"
)

// ServeHealth serves /healthz and /readyz until ctx ends. The agent is ready while
// it has the tunnel, or a manager has told it to stand by.
func (a *Agent) ServeHealth(ctx context.Context, listener net.Listener) error {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if !a.ready.Load() {
			http.Error(w, "the agent has not reached a manager: its log says why", http.StatusServiceUnavailable)
		}
	})
	server := &http.Server{Handler: mux, ReadHeaderTimeout: attachTimeout, ErrorLog: quiet()}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
