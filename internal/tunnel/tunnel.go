package tunnel

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/hashicorp/yamux"
	"k8s.io/client-go/rest"
)

// Together these stay within an agent's attachTimeout.
const (
	// challengeTimeout is how long an agent has to answer when another wants its place.
	challengeTimeout = 3 * time.Second
	// standbyWait is how long the other's request is held, so that it need not poll to take over at once.
	standbyWait = 5 * time.Second
)

// A Tunnel is one unbroken connection from a member's agent.
type Tunnel struct {
	credential credential
	session    *yamux.Session
	close      context.CancelCauseFunc
}

// Config returns a new configuration for clients of the member. It has no
// credential, since the agent adds the member's own.
func (t *Tunnel) Config() *rest.Config {
	return &rest.Config{
		// The name can never resolve, so a client that overlooks Dial reaches nothing.
		Host:  "http://tunnel.invalid",
		Dial:  t.dial,
		Proxy: func(*http.Request) (*url.URL, error) { return nil, nil }, // Not the environment's.
	}
}

func (t *Tunnel) dial(context.Context, string, string) (net.Conn, error) {
	opened, err := t.session.OpenStream()
	if err != nil {
		return nil, fmt.Errorf("the tunnel is broken: %w", err)
	}
	return stream{opened}, nil
}

// endures reports whether the agent answers, and is still there a while later.
func (t *Tunnel) endures() bool {
	pong := make(chan error, 1)
	go func() {
		_, err := t.session.Ping()
		pong <- err
	}()
	select {
	case err := <-pong:
		if err != nil {
			return false
		}
	case <-time.After(challengeTimeout):
		return false
	}
	select {
	case <-t.session.CloseChan():
		return false
	case <-time.After(standbyWait):
		return true
	}
}

// stream closes as net/http expects of a connection: at once, and for reading too.
// A yamux stream only tells its peer, and reads on until that one closes as well.
type stream struct{ *yamux.Stream }

func (s stream) Close() error {
	go func() { _ = s.Stream.Close() }() // It fails only along with the session.
	return s.SetDeadline(time.Now())
}
