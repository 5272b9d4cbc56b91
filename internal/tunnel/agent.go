package tunnel

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"github.com/go-logr/logr"
	"github.com/hashicorp/yamux"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

const (
	// MaxRedialPause is the longest that an agent waits between two attempts. It is
	// short because a member is out of the fleet's reach meanwhile.
	MaxRedialPause = 2 * time.Second
	minRedialPause = 50 * time.Millisecond

	attachTimeout = 10 * time.Second
)

// errStandBy is a manager's answer to an agent that it has no use for at present.
var errStandBy = errors.New("standing by")

// An Agent keeps one member's tunnel open.
type Agent struct {
	// Cluster is the member's name in the fleet.
	Cluster string
	// Secret, in the member's system namespace, holds a kubeconfig for the hub. It is
	// read before each attempt, so that a new token is taken up as the old is revoked.
	Secret string
	// Member reaches the member's own API server.
	Member *rest.Config

	ready atomic.Bool
}

// Run attaches to the hub, again and again, until ctx ends.
func (a *Agent) Run(ctx context.Context) error {
	proxy, proxyErr := newProxy(a.Member)
	core, err := corev1client.NewForConfig(a.Member)
	if err := cmp.Or(proxyErr, err); err != nil {
		return fmt.Errorf("the member's credentials: %w", err)
	}
	secret := &hubSecret{secrets: core.Secrets(v1alpha1.SystemNamespace), name: a.Secret}
	logger := logr.FromContextOrDiscard(ctx).WithValues("cluster", a.Cluster)
	var reported string
	for pause := minRedialPause; ; pause = min(2*pause, MaxRedialPause/2) {
		socket, err := a.attach(ctx, secret)
		a.ready.Store(err == nil || errors.Is(err, errStandBy))
		if err == nil {
			logger.Info("Tunnel is open")
			opened := time.Now()
			err, reported = serveStreams(ctx, socket, proxy), ""
			if time.Since(opened) > MaxRedialPause {
				pause = minRedialPause
			}
		}
		switch {
		case ctx.Err() != nil || err.Error() == reported:
		case errors.Is(err, errStandBy):
			logger.Info("No tunnel is needed", "cause", err.Error())
		default:
			logger.Error(err, "No tunnel; trying again")
		}
		reported = err.Error()
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(wait.Jitter(pause, 1)):
		}
	}
}

func (a *Agent) attach(ctx context.Context, secret *hubSecret) (*websocket.Conn, error) {
	config, err := secret.config(ctx)
	if err != nil {
		return nil, err
	}
	server, transport, err := upgradable(config)
	if err != nil {
		return nil, fmt.Errorf("the hub's kubeconfig: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, attachTimeout)
	defer cancel()
	socket, response, err := websocket.Dial(ctx, server.JoinPath(attachPath(a.Cluster)).String(), &websocket.DialOptions{ //nolint:bodyclose // Dial sees to it.
		HTTPClient: &http.Client{
			Transport: transport,
			// The transport would give the token to wherever a redirect leads.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		HTTPHeader:   http.Header{digestHeader: {digestOf([]byte(config.BearerToken))}},
		Subprotocols: []string{subprotocol},
	})
	if err != nil && response != nil && response.StatusCode != http.StatusSwitchingProtocols {
		return nil, refusal(response)
	}
	return socket, err
}

func refusal(response *http.Response) error {
	var status metav1.Status
	switch {
	case response.StatusCode == http.StatusUnauthorized:
		status.Message = "it rejects the token; `atoll join --tunnel` issues a new one"
	case json.NewDecoder(response.Body).Decode(&status) == nil && status.Message != "":
	case response.StatusCode == http.StatusNotFound || response.StatusCode == http.StatusServiceUnavailable:
		status.Message = "no manager is serving " + AttachGroup
	default:
		status.Message = "that is no API server's answer"
	}
	if response.StatusCode == http.StatusConflict {
		return fmt.Errorf("%w: %s", errStandBy, status.Message)
	}
	return fmt.Errorf("the hub answers %s: %s", response.Status, status.Message)
}

// serveStreams returns why the tunnel has ended.
func serveStreams(ctx context.Context, socket *websocket.Conn, proxy http.Handler) error {
	session, err := multiplex(ctx, socket, yamux.Server)
	if err != nil {
		return err
	}
	defer func() { _ = session.Close() }()
	server := &http.Server{Handler: proxy, ErrorLog: quiet()}
	return fmt.Errorf("the tunnel has closed: %w", server.Serve(session))
}

// quiet drops net/http's notes on broken connections, of which the manager learns by itself.
func quiet() *log.Logger { return log.New(io.Discard, "", 0) }
