// Package tunnel reaches members that the hub cannot dial. An agent in the member
// opens a WebSocket to the hub's API server, whose aggregator carries it to the
// leading manager. The manager opens streams in it, each a plain HTTP/1.1
// connection, and the agent proxies those to its own API server.
package tunnel

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"net/http"
	"time"

	"github.com/coder/websocket"
	"github.com/hashicorp/yamux"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// What the hub authorizes an agent for: to get this subresource, by its member's name.
const (
	AttachGroup       = "cluster.atoll.io"
	AttachResource    = "clusters"
	AttachSubresource = "attach"
)

const (
	subprotocol = "v1.tunnel.atoll.io"

	// digestHeader says which token an agent holds. The aggregator passes on only
	// whose it is, and goes on accepting a deleted one while its cache lasts.
	digestHeader = "Atoll-Token-Digest"

	// Together these find a hung peer within the time that a hung leader keeps its lease.
	keepAliveInterval = 5 * time.Second
	keepAliveTimeout  = 10 * time.Second
)

func attachPath(cluster string) string {
	return "/apis/" + AttachGroup + "/v1alpha1/" + AttachResource + "/" + cluster + "/" + AttachSubresource
}

func digestOf(token []byte) string {
	sum := sha256.Sum256(token)
	return hex.EncodeToString(sum[:])
}

// multiplex runs one side of a session, yamux.Client or yamux.Server, over a WebSocket.
func multiplex(ctx context.Context, socket *websocket.Conn, side func(io.ReadWriteCloser, *yamux.Config) (*yamux.Session, error)) (*yamux.Session, error) {
	config := yamux.DefaultConfig()
	config.KeepAliveInterval, config.ConnectionWriteTimeout = keepAliveInterval, keepAliveTimeout
	config.StreamCloseTimeout = time.Minute
	config.LogOutput = io.Discard // Whatever matters ends the session, and is reported then.
	conn := abruptConn{websocket.NetConn(ctx, socket, websocket.MessageBinary), socket}
	session, err := side(conn, config)
	if err != nil {
		_ = conn.Close()
	}
	return session, err
}

// abruptConn closes without the handshake, for which a hung peer would keep it waiting.
type abruptConn struct {
	io.ReadWriter
	socket *websocket.Conn
}

func (c abruptConn) Close() error { return c.socket.CloseNow() }

// refuse answers as an API server would, so that clients show the message.
func refuse(w http.ResponseWriter, code int, reason metav1.StatusReason, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(metav1.Status{ // It fails only if the caller has gone.
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"},
		Status:   metav1.StatusFailure, Code: int32(code), Reason: reason, Message: message,
	})
}
