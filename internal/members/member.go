package members

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/tunnel"
)

const (
	probeInterval = 15 * time.Second
	// confirmAfter is the usual pause before a failed probe is tried again, and confirmRefusal that after a refused connection.
	confirmAfter, confirmRefusal = time.Second, 50 * time.Millisecond
	// retryInterval is how often a member is tried during an outage.
	retryInterval = 2 * time.Second
	// minProbeGap keeps a stream of failing writes from becoming a stream of probes.
	minProbeGap = 250 * time.Millisecond
)

var errNoReadyNodes = errors.New("it answers, but none of its nodes is ready")

// member is the loop that owns one member's connection. It shares nothing that
// blocks with any other.
type member struct {
	fleet *Fleet
	name  string
	uid   types.UID
	poked chan struct{}
	// rerouted is a poke that is heeded even between failing probes.
	rerouted chan struct{}
	stop     context.CancelFunc
	// These are looked up once, so that a last probe cannot bring back the series of a member that has left.
	probes   prometheus.Observer
	failures prometheus.Counter

	session      *Session
	route        route // that the session was made from
	failingSince time.Time
	tunnelled    bool
	excusedUntil time.Time
}

func (m *member) poke() { signal(m.poked) }

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// pause waits between probes, until poked has a value or the member's route changes.
func (m *member) pause(ctx context.Context, d time.Duration, poked <-chan struct{}) {
	sleep(ctx, min(d, minProbeGap))
	select {
	case <-ctx.Done():
	case <-poked:
	case <-m.rerouted:
	case <-time.After(d - minProbeGap):
	}
}

func (m *member) run(ctx context.Context) {
	defer m.disconnect()
	for {
		started := time.Now()
		id, err := m.check(ctx)
		if ctx.Err() != nil {
			return
		}
		m.probes.Observe(time.Since(started).Seconds())
		if err != nil {
			m.failures.Inc()
		}

		switch {
		case err == nil:
			m.failingSince, m.excusedUntil = time.Time{}, time.Time{}
			m.fleet.judge(m, verdict{identity: id, session: m.session, probed: started, since: time.Now()})
			m.pause(ctx, probeInterval, m.poked)
		case m.excused(ctx, err):
			m.failingSince = time.Time{}
			m.pause(ctx, confirmAfter, nil)
		case m.failingSince.IsZero():
			m.failingSince = started
			m.pause(ctx, untilConfirmation(err), nil)
		case errors.Is(err, tunnel.ErrNoAgent) && time.Since(m.failingSince) < redialGrace:
			m.pause(ctx, confirmAfter, nil)
		default:
			if !errors.Is(err, errNoReadyNodes) {
				m.disconnect()
			}
			m.fleet.judge(m, verdict{identity: id, session: m.session, probed: started, since: m.failingSince, err: err})
			m.pause(ctx, retryInterval, nil)
		}
	}
}

// check probes the member, after connecting if there is no session or its
// route has changed. The old session serves until the new one is synced.
func (m *member) check(ctx context.Context) (identity, error) {
	state := m.fleet.State(m.name)
	if state == nil {
		return identity{}, errors.New("it is no longer registered")
	}
	route, err := m.findRoute(state)
	if err != nil {
		return identity{}, err
	}
	session, fresh := m.session, m.session == nil || route != m.route
	if fresh {
		if session, err = m.dial(ctx, state.Registration, route); err != nil {
			return identity{}, err
		}
	}

	session.Table.SetCeiling(state.Registration.Spec.CapacityCeiling)
	id, err := session.probe()
	if err == nil {
		err = m.fleet.vouch(state.Registration, id.clusterID)
	}
	switch {
	case err == nil && fresh:
		err = session.sync(m.fleet.kindsIn(m.name))
	case err == nil:
		err = errors.Join(session.watchErr(), session.rediscover())
	}
	if err != nil {
		if fresh {
			session.close()
		}
		return identity{}, err
	}

	if fresh {
		m.fleet.ledger.Attach(m.name, session.Table)
		m.disconnect()
		m.session, m.route = session, route
	}
	if session.Table.ReadyNodes() == 0 {
		return id, fault{v1alpha1.ReasonNoReadyNodes, errNoReadyNodes}
	}
	return id, nil
}

func (m *member) dial(ctx context.Context, registration *v1alpha1.ClusterRegistration, route route) (*Session, error) {
	invalid := func(err error) error {
		return fault{v1alpha1.ReasonKubeconfigInvalid, fmt.Errorf("the kubeconfig in Secret %s cannot be used: %w", secretOf(registration), err)}
	}
	config, err := route.config(m.fleet.allowedPlugins)
	if err != nil {
		return nil, invalid(err)
	}
	session, err := newSession(ctx, config, hooks{
		hubID:   m.fleet.hub.ID,
		suspect: m.poke,
		changed: func() { m.fleet.announce(m.name) },
		copy:    func(c *Copy) { m.fleet.announceCopy(m.name, c) },
		refused: func(err error) {
			m.fleet.log.Info("Member's room is counted without all that it depends on", "cluster", m.name, "cause", err.Error())
			m.fleet.hub.Events.Eventf(registration, nil, corev1.EventTypeWarning, "IncompleteView", "Watch", "%.900s", err)
		},
	})
	if err != nil {
		return nil, invalid(err)
	}
	return session, nil
}

func (m *member) disconnect() {
	if m.session != nil {
		m.fleet.ledger.Detach(m.name, m.session.Table)
		m.session.close()
		m.session = nil
	}
}
