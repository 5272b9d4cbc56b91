package members

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/override"
	"github.com/atoll-fleet/atoll/internal/tunnel"
)

const outagesTracked = 8

// State is what is known of a member at one moment. It is never changed.
type State struct {
	Name         string
	Registration *v1alpha1.ClusterRegistration
	// Labels are the registration's, as selectors see them.
	Labels map[string]string

	// Appeared is when this manager began to connect to the member, or for one
	// behind a tunnel when its agent should have dialled.
	Appeared time.Time
	// Judged is false until a first probe has succeeded or been confirmed to
	// fail. Until then the member is neither healthy nor unhealthy.
	Judged  bool
	Healthy bool
	// Reason and Message say why it is unhealthy.
	Reason, Message string
	// Since is the start of the present outage, or the end of the last.
	Since     time.Time
	Outages   []time.Time
	LastProbe time.Time

	ClusterID, Version string
	// Session is nil while the member is silent. One without ready nodes is
	// unhealthy and not silent.
	Session *Session
}

// newState takes up a member's history from its recorded status.
func newState(registration *v1alpha1.ClusterRegistration, now time.Time) State {
	s := State{Name: registration.Name, Appeared: now, ClusterID: registration.Status.ClusterID, Version: registration.Status.KubernetesVersion}
	switch {
	case registration.Spec.Tunnel == nil:
	case registration.Status.Healthy:
		s.Appeared = now.Add(agentReturn)
	default:
		s.Appeared = now.Add(tunnel.MaxRedialPause)
	}
	for _, start := range registration.Status.RecentOutages {
		s.Outages = append(s.Outages, start.Time)
	}
	return s.with(registration)
}

func (s State) with(registration *v1alpha1.ClusterRegistration) State {
	s.Registration, s.Labels = registration, registration.SelectorLabels()
	return s
}

// Variables returns the member as overrides see it.
func (s *State) Variables() override.Cluster {
	return override.Cluster{Name: s.Name, Region: s.Registration.Spec.Region, Labels: s.Labels}
}

// verdict is the outcome of a probe that succeeded, or confirmed a failure.
type verdict struct {
	identity
	session *Session
	probed  time.Time
	// since is when the member came to be as it is, if that is a change.
	since time.Time
	err   error
}

func (s State) after(v verdict) State {
	known := s.Judged
	if recorded := meta.FindStatusCondition(s.Registration.Status.Conditions, v1alpha1.ConditionReady); !known && recorded != nil {
		known, s.Healthy, s.Since = true, s.Registration.Status.Healthy, recorded.LastTransitionTime.Time
	}
	if healthy := v.err == nil; !known || healthy != s.Healthy {
		if s.Healthy {
			recent := s.Outages[max(0, len(s.Outages)+1-outagesTracked):]
			s.Outages = slices.Concat(recent, []time.Time{v.since})
		}
		s.Healthy, s.Since = healthy, v.since
	}

	s.Judged, s.Session, s.LastProbe = true, v.session, v.probed
	s.Reason, s.Message = v1alpha1.ReasonHealthy, ""
	if v.err != nil {
		s.Reason, s.Message = describe(v.err)
	}
	if v.clusterID != "" {
		s.ClusterID, s.Version = v.clusterID, v.version
	}
	return s
}
