package tunnel

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/coder/websocket"
	"github.com/go-logr/logr"
	"github.com/hashicorp/yamux"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/endpoints/request"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/hub"
)

var (
	// ErrNoAgent means that a member has no tunnel at present.
	ErrNoAgent = errors.New("its agent is not connected")
	// ErrNoToken comes with ErrNoAgent when no agent could connect.
	ErrNoToken = errors.New("the agent's token is revoked")

	errTaken    = errors.New("another agent of this member is connected")
	errDirect   = errors.New("the member is registered without a tunnel")
	errReplaced = errors.New("it did not answer, and another agent has taken its place")
	errLost     = errors.New("the connection was lost")
)

// Server holds the tunnels of one leader's term, at most one for each member.
type Server struct {
	ctx       context.Context
	hub       *hub.Hub
	log       logr.Logger
	listeners []func(cluster string)
	open      atomic.Bool

	mu      sync.Mutex
	tunnels map[string]*Tunnel
}

// credential is what an agent has attached with.
type credential struct {
	registration types.UID
	user, digest string
}

// NewServer returns a server whose tunnels end with ctx. It must be called before the hub is synced.
func NewServer(ctx context.Context, h *hub.Hub) *Server {
	s := &Server{ctx: ctx, hub: h, log: logr.FromContextOrDiscard(ctx), tunnels: map[string]*Tunnel{}}
	h.Registrations.OnChange(func(before, after *v1alpha1.ClusterRegistration) {
		if before != nil && (after == nil || before.UID != after.UID || before.Generation != after.Generation) {
			s.closeRevoked()
		}
	})
	h.Kubeconfigs.OnChange(func(before, _ *corev1.Secret) {
		if before != nil && before.Type == corev1.SecretTypeServiceAccountToken {
			s.closeRevoked()
		}
	})
	return s
}

// OnChange has listen called when a member's tunnel opens or ends. Listeners are
// added before the hub is synced, and must not block.
func (s *Server) OnChange(listen func(cluster string)) { s.listeners = append(s.listeners, listen) }

// Open records that the hub leads agents to this server.
func (s *Server) Open() { s.open.Store(true) }

// IsOpen is false until then, and no agent can be expected.
func (s *Server) IsOpen() bool { return s.open.Load() }

// Tunnel returns a member's tunnel, or an error that is ErrNoAgent.
func (s *Server) Tunnel(registration *v1alpha1.ClusterRegistration) (*Tunnel, error) {
	if t := s.holder(registration.Name); t != nil && !t.session.IsClosed() {
		return t, nil
	}
	if account := registration.Spec.Tunnel.ServiceAccountName; len(s.digests(account)) == 0 {
		return nil, fmt.Errorf("%w, because %w: ServiceAccount %s/%s has no token Secret; `atoll join --tunnel` issues a new one",
			ErrNoAgent, ErrNoToken, v1alpha1.SystemNamespace, account)
	}
	return nil, fmt.Errorf("%w: the agent's log, in the member's namespace %s, says why", ErrNoAgent, v1alpha1.SystemNamespace)
}

// Attach makes a request the tunnel of a member, and returns when that ends. The
// caller must be in the request's context, and authorized to attach.
func (s *Server) Attach(w http.ResponseWriter, r *http.Request, cluster string) {
	offered := credential{digest: r.Header.Get(digestHeader)}
	if caller, ok := request.UserFrom(r.Context()); ok {
		offered.user = caller.GetName()
	}
	if registration := s.hub.Registrations.Get(types.NamespacedName{Name: cluster}); registration != nil {
		offered.registration = registration.UID
	}
	incumbent, err := s.holder(cluster), s.vet(cluster, offered)
	// The first agent keeps its place for as long as it answers. If the last won, two would take turns for ever.
	if err == nil && incumbent != nil && incumbent.endures() {
		err = errTaken
	}
	switch {
	case errors.Is(err, errTaken) || errors.Is(err, errDirect):
		refuse(w, http.StatusConflict, metav1.StatusReasonConflict, err.Error())
		return
	case err != nil:
		refuse(w, http.StatusForbidden, metav1.StatusReasonForbidden, err.Error())
		return
	}

	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{subprotocol}})
	if err != nil {
		return // Accept has answered.
	}
	if socket.Subprotocol() != subprotocol {
		_ = socket.Close(websocket.StatusProtocolError, "this manager speaks "+subprotocol)
		return
	}
	if err := s.serve(cluster, socket, offered, incumbent); s.ctx.Err() == nil {
		s.log.Info("Tunnel has closed", "cluster", cluster, "cause", err.Error())
	}
}

// serve returns why the tunnel has ended.
func (s *Server) serve(cluster string, socket *websocket.Conn, offered credential, incumbent *Tunnel) error {
	ctx, cancel := context.WithCancelCause(s.ctx)
	defer cancel(nil)
	session, err := multiplex(ctx, socket, yamux.Client)
	if err != nil {
		return err
	}
	defer func() { _ = session.Close() }()
	// Streams go one way. This has any that the agent opens reset, where they would be buffered.
	if err := session.GoAway(); err != nil {
		return err
	}

	t := &Tunnel{credential: offered, session: session, close: cancel}
	if err := s.admit(cluster, t, incumbent); err != nil {
		return err
	}
	s.log.Info("Tunnel is open", "cluster", cluster)
	s.announce(cluster)
	select {
	case <-ctx.Done():
	case <-session.CloseChan():
		cancel(errLost)
	}
	s.release(cluster, t)
	s.announce(cluster)
	return context.Cause(ctx)
}

// vet returns why a credential does not open a member's tunnel, if it does not.
func (s *Server) vet(cluster string, c credential) error {
	registration := s.hub.Registrations.Get(types.NamespacedName{Name: cluster})
	switch {
	case registration == nil || registration.UID != c.registration:
		return fmt.Errorf("cluster %q is not registered", cluster)
	case registration.Spec.Tunnel == nil:
		return errDirect
	}
	account := registration.Spec.Tunnel.ServiceAccountName
	if !serviceaccount.MatchesUsername(v1alpha1.SystemNamespace, account, c.user) {
		return fmt.Errorf("only ServiceAccount %s/%s may attach cluster %q", v1alpha1.SystemNamespace, account, cluster)
	}
	if !slices.ContainsFunc(s.digests(account), func(d string) bool { return subtle.ConstantTimeCompare([]byte(d), []byte(c.digest)) == 1 }) {
		return fmt.Errorf("the token is in no Secret of ServiceAccount %s/%s", v1alpha1.SystemNamespace, account)
	}
	return nil
}

// digests returns those of the tokens that a ServiceAccount has now.
func (s *Server) digests(account string) (digests []string) {
	for _, secret := range s.hub.Kubeconfigs.In(v1alpha1.SystemNamespace) {
		token := secret.Data[corev1.ServiceAccountTokenKey]
		if secret.Type == corev1.SecretTypeServiceAccountToken && secret.Annotations[corev1.ServiceAccountNameKey] == account &&
			secret.DeletionTimestamp == nil && len(token) > 0 {
			digests = append(digests, digestOf(token))
		}
	}
	return digests
}

func (s *Server) holder(cluster string) *Tunnel {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tunnels[cluster]
}

// admit puts a tunnel in the place of a silent one, or of none. It vets the
// credential again under the lock, so that no revocation slips between.
func (s *Server) admit(cluster string, t, silent *Tunnel) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.vet(cluster, t.credential); err != nil {
		return err
	}
	if holder := s.tunnels[cluster]; holder != nil {
		if holder != silent {
			return errTaken
		}
		holder.close(errReplaced)
	}
	s.tunnels[cluster] = t
	return nil
}

func (s *Server) release(cluster string, t *Tunnel) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tunnels[cluster] == t {
		delete(s.tunnels, cluster)
	}
}

func (s *Server) closeRevoked() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for cluster, t := range s.tunnels {
		if err := s.vet(cluster, t.credential); err != nil {
			t.close(err)
			delete(s.tunnels, cluster)
		}
	}
}

func (s *Server) announce(cluster string) {
	for _, listen := range s.listeners {
		listen(cluster)
	}
}
