// Package dashboard serves the fleet to a browser on this machine, with the rights of one kubeconfig.
//
// The files in web/ hold no data and are open to all. All else is under /api/ and needs the
// token, which the browser gets in the fragment of its first address and so never sends in a URL.
package dashboard

import (
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/atoll-fleet/atoll/internal/dashboard/live"
	"github.com/atoll-fleet/atoll/internal/snapshot"
	"github.com/atoll-fleet/atoll/internal/whatif"
)

const readTimeout = 10 * time.Second

//go:embed web
var files embed.FS

type server struct {
	hub *live.Hub
	// All pages share these.
	snapshot *live.Slow[snapshot.Snapshot]
	capacity *live.Slow[whatif.Capacity]
}

// Serve runs a dashboard until ctx ends. Once the hub has been read, announce is told the address to open.
func Serve(ctx context.Context, address string, opts live.Options, announce func(url string) error) error {
	if err := CheckAddress(address); err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()
	if err := CheckAddress(listener.Addr().String()); err != nil { // The hosts file decides what localhost is.
		return err
	}
	hub, err := live.Connect(ctx, opts)
	if err != nil {
		return err
	}

	group, running := errgroup.WithContext(ctx)
	token := rand.Text()
	web := &http.Server{Handler: newHandler(running, hub, token), ReadHeaderTimeout: readTimeout, BaseContext: func(net.Listener) context.Context { return running }}
	context.AfterFunc(running, func() { _ = web.Close() })
	group.Go(func() error { return hub.Follow(running) })
	group.Go(func() error {
		for state, changed := hub.State(); state == nil; state, changed = hub.State() {
			select {
			case <-changed:
			case <-running.Done():
				return running.Err()
			}
		}
		if err := announce(fmt.Sprintf("http://%s/#token=%s", listener.Addr(), token)); err != nil {
			return err
		}
		return web.Serve(listener)
	})
	if err := group.Wait(); ctx.Err() == nil && !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func newHandler(ctx context.Context, hub *live.Hub, token string) http.Handler {
	s := &server{hub: hub, snapshot: live.NewSlow(ctx, hub, hub.Snapshot), capacity: fromSnapshot(ctx, hub, whatif.Measure)}
	api, mux := http.NewServeMux(), http.NewServeMux()
	for path, open := range s.pages() {
		api.Handle("GET /api/pages"+path, s.stream(open))
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, files, "web/index.html") })
	}
	api.Handle("POST /api/preview", action(s.preview))
	api.Handle("POST /api/apply", action(s.apply))
	mux.Handle("/api/", withToken(token, api))
	mux.Handle("GET /web/", http.FileServerFS(files))
	return guard(mux)
}

// fromSnapshot is the answer to a question about a fresh snapshot.
func fromSnapshot[T any](ctx context.Context, hub *live.Hub, ask func(context.Context, *snapshot.Snapshot) (*T, error)) *live.Slow[T] {
	return live.NewSlow(ctx, hub, func(ctx context.Context) (*T, error) {
		taken, err := hub.Snapshot(ctx)
		if err != nil {
			return nil, err
		}
		return ask(ctx, taken)
	})
}
