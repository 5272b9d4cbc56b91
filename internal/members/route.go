package members

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/tunnel"
)

const (
	// agentGrace is how long an agent has to attach once the hub has kept it out, as
	// under a new leader. It covers a hung attempt at the old one, and the time that
	// the aggregator takes to find the new. An outage can begin only after it.
	agentGrace = 30 * time.Second
	// agentReturn is how soon a new leader expects an agent that was well. Its API
	// has first to start and be found, and what is placed without a member stays so.
	agentReturn = 8 * time.Second
	// redialGrace is how long a tunnel may be gone before that is an outage, which is
	// then timed from its loss. An agent that is well needs no more.
	redialGrace = 2*tunnel.MaxRedialPause + confirmAfter
)

var errTunnelsDisabled = errors.New("its agent cannot attach, since the manager serves no aggregated API: " +
	"run the manager with --api-bind-address, or join the member again with --tunnel=false")

// A route is how a member is reached: by a kubeconfig, or through one tunnel.
// A session lasts no longer than its route.
type route struct {
	kubeconfig string
	tunnel     *tunnel.Tunnel
}

func (f *Fleet) routeTo(registration *v1alpha1.ClusterRegistration) (route, error) {
	if registration.Spec.Tunnel == nil {
		kubeconfig, err := f.kubeconfig(registration)
		return route{kubeconfig: string(kubeconfig)}, err
	}
	if f.tunnels == nil {
		return route{}, fault{v1alpha1.ReasonTunnelsDisabled, errTunnelsDisabled}
	}
	open, err := f.tunnels.Tunnel(registration)
	switch {
	case errors.Is(err, tunnel.ErrNoToken):
		return route{}, fault{v1alpha1.ReasonUnauthorized, err}
	case err != nil:
		return route{}, fault{v1alpha1.ReasonAgentDisconnected, err}
	}
	return route{tunnel: open}, nil
}

func (r route) config(allowedPlugins []string) (*rest.Config, error) {
	if r.tunnel != nil {
		return r.tunnel.Config(), nil
	}
	return restConfig([]byte(r.kubeconfig), allowedPlugins)
}

func secretOf(registration *v1alpha1.ClusterRegistration) types.NamespacedName {
	return types.NamespacedName{Namespace: v1alpha1.SystemNamespace, Name: registration.Spec.KubeconfigSecretRef.Name}
}

func (f *Fleet) kubeconfig(registration *v1alpha1.ClusterRegistration) ([]byte, error) {
	name := secretOf(registration)
	secret := f.hub.Kubeconfigs.Get(name)
	if secret == nil {
		return nil, fault{v1alpha1.ReasonKubeconfigMissing, fmt.Errorf("the kubeconfig's Secret %s does not exist", name)}
	}
	kubeconfig := secret.Data[v1alpha1.KubeconfigKey]
	if len(kubeconfig) == 0 {
		return nil, fault{v1alpha1.ReasonKubeconfigMissing, fmt.Errorf("the Secret %s has no key %q", name, v1alpha1.KubeconfigKey)}
	}
	return kubeconfig, nil
}

// hubAnswers reports whether the API server that carries every tunnel is there.
func (f *Fleet) hubAnswers(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	return f.hub.Client.Get(ctx, types.NamespacedName{Name: metav1.NamespaceSystem}, &corev1.Namespace{}) == nil
}

// findRoute returns the member's present route. It starts the agent's grace if the
// member has come from another leader, or has been well without a tunnel so far.
func (m *member) findRoute(state *State) (route, error) {
	was := m.tunnelled
	m.tunnelled = state.Registration.Spec.Tunnel != nil
	inherited := !state.Judged && state.Registration.CreationTimestamp.Time.Before(m.fleet.started)
	if m.tunnelled && !was && (inherited || state.Healthy) {
		m.excusedUntil = time.Now().Add(agentGrace)
	}
	return m.fleet.routeTo(state.Registration)
}

// excused reports whether a failed check may be the hub's fault and not the
// member's. It then counts for nothing, and the member stays as it was: unjudged,
// under a new leader, and so neither failed over nor given anything new.
func (m *member) excused(ctx context.Context, err error) bool {
	state := m.fleet.State(m.name)
	if !m.tunnelled || m.fleet.tunnels == nil || state == nil || state.Judged && !state.Healthy {
		return false
	}
	if !m.fleet.tunnels.IsOpen() || !m.fleet.hubAnswers(ctx) {
		m.excusedUntil = time.Now().Add(agentGrace)
		return true
	}
	return errors.Is(err, tunnel.ErrNoAgent) && time.Now().Before(m.excusedUntil)
}
