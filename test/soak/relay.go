package main

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	"github.com/atoll-fleet/atoll/test/rig"
)

// A relay stands between the manager and a member, and answers as a member in trouble would.
type relay struct {
	server  *httptest.Server
	forward *httputil.ReverseProxy
	// fault is nil while all is well.
	fault    atomic.Pointer[fault]
	requests atomic.Int64
}

func newRelay(ctx context.Context, member *rest.Config) (*relay, error) {
	target, err := url.Parse(member.Host)
	if err != nil {
		return nil, err
	}
	transport, err := rest.TransportFor(rest.AnonymousClientConfig(member))
	if err != nil {
		return nil, err
	}
	r := &relay{forward: &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(target) },
		Transport: transport, FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
		// A dead member gives no answer, not even 502.
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	}}
	return r, r.listen(ctx, "127.0.0.1:0")
}

func (r *relay) listen(ctx context.Context, address string) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return err
	}
	r.server = &httptest.Server{Listener: listener, EnableHTTP2: true, Config: &http.Server{Handler: r, ErrorLog: r.forward.ErrorLog}}
	r.server.StartTLS()
	return nil
}

// refuseFor has connections refused, as they are where no load balancer stands before a dead member.
func (r *relay) refuseFor(ctx context.Context, length time.Duration) error {
	address := r.server.Listener.Addr().String()
	r.close()
	return errors.Join(rig.Pause(ctx, length), insist(ctx, func(ctx context.Context) error { return r.listen(ctx, address) }))
}

func (r *relay) config(token string) *rest.Config {
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: r.server.Certificate().Raw})
	return &rest.Config{Host: r.server.URL, BearerToken: token, TLSClientConfig: rest.TLSClientConfig{CAData: authority}}
}

func (r *relay) close() {
	r.server.CloseClientConnections()
	r.server.Close()
}

func (r *relay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	f, turn := r.fault.Load(), r.requests.Add(1)
	switch {
	case f == nil || turn%4 >= f.quarters:
		r.forward.ServeHTTP(w, request)
	case f.kind == slowAnswers:
		if rig.Pause(request.Context(), time.Duration(turn%7+1)*time.Second) == nil {
			r.forward.ServeHTTP(w, request)
		}
	case f.kind == throttledAnswers:
		w.Header().Set("Retry-After", "1")
		refuse(w, apierrors.NewTooManyRequests("the member is busy", 1))
	default:
		// The worst of errors is that for a write which has taken effect.
		if request.Method != http.MethodGet && turn%2 == 0 {
			r.forward.ServeHTTP(httptest.NewRecorder(), request)
		}
		refuse(w, apierrors.NewInternalError(io.ErrUnexpectedEOF))
	}
}

func refuse(w http.ResponseWriter, err *apierrors.StatusError) {
	status := err.Status()
	status.APIVersion, status.Kind = "v1", "Status"
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(int(status.Code))
	_ = json.NewEncoder(w).Encode(status) // The caller may have gone.
}
