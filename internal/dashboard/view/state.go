package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/fleet"
	"github.com/atoll-fleet/atoll/internal/client/rebalancing"
	"github.com/atoll-fleet/atoll/internal/client/status"
)

// State is all that watches have shown of a hub at one moment. It never changes.
type State struct {
	Shell Shell

	hub      fleet.Snapshot
	now      time.Time
	clusters []status.Cluster
	removals []status.Removal
	// rows are ordered by what needs attention first.
	rows []*Row
}

// A Row is a placed object, whichever door it came by.
type Row struct {
	Object v1alpha1.ObjectReference `json:"object"`
	Tone   Tone                     `json:"tone"`
	status.State
	Policy    *v1alpha1.PolicyReference `json:"policy,omitempty"`
	Companion bool                      `json:"companion"`
	// Replicas is how many it should have, of which Unplaced have no cluster.
	Replicas      int32                      `json:"replicas"`
	ReadyReplicas int32                      `json:"readyReplicas"`
	Unplaced      int32                      `json:"unplaced"`
	Placements    []v1alpha1.PlacementStatus `json:"placements"`
	// Wait is set while it is in the queue.
	Wait *status.State `json:"wait,omitempty"`

	// binding is nil if there is none yet, or the user may not list it.
	binding *v1alpha1.ResourceBinding
	created time.Time
}

// NewState digests what has been seen. outage is set if that is no longer current.
func NewState(identity Identity, hub fleet.Snapshot, outage error, now time.Time) *State {
	report := status.NewReport(hub, now)
	identity.Namespaces = listOf(identity.Namespaces)
	s := &State{Shell: Shell{Identity: identity, Warnings: listOf(report.Warnings)}, hub: hub, now: now, clusters: report.Clusters}
	if outage != nil {
		s.Shell.Outage, s.Shell.Warnings = outage.Error(), []string{}
	}
	s.removals = filtered(report.PendingRemovals, func(r status.Removal) bool { return s.covers(r.Target.Namespace) })
	bindings := make(map[v1alpha1.ObjectReference]*v1alpha1.ResourceBinding, len(hub.Bindings))
	for _, b := range hub.Bindings {
		bindings[b.Spec.Source] = b
	}
	for i, w := range report.Workloads {
		ref := fleet.WorkloadRef(w.Namespace, w.Name)
		s.add(&Row{
			Object: ref, State: w.State, Replicas: w.Replicas, ReadyReplicas: w.ReadyReplicas, Placements: w.Placements,
			binding: bindings[ref], created: hub.Workloads[i].CreationTimestamp.Time,
		}, w.Ready, hub.Workloads[i].Status.Conditions)
	}
	for _, o := range report.Objects {
		b := bindings[o.ObjectReference]
		s.add(&Row{
			Object: o.ObjectReference, State: o.State, Replicas: o.Replicas, ReadyReplicas: o.ReadyReplicas, Placements: o.Placements,
			Policy: o.Policy, Companion: o.Companion, binding: b, created: b.CreationTimestamp.Time,
		}, o.Ready, b.Status.Conditions)
	}
	slices.SortFunc(s.rows, func(a, b *Row) int {
		x, y := a.Object, b.Object
		return cmp.Or(severity[a.Tone]-severity[b.Tone], strings.Compare(x.Namespace, y.Namespace), strings.Compare(x.Name, y.Name), strings.Compare(x.Kind, y.Kind))
	})
	s.Shell.Proposals = len(filtered(s.plans(), awaitsApproval))
	return s
}

// patience is how long a state may last and still be taken for one that passes.
const patience = 2 * time.Minute

// passing are the reasons that should end by themselves.
var passing = []string{v1alpha1.ReasonProgressing, v1alpha1.ReasonMoving, v1alpha1.ReasonRollingOut, v1alpha1.ReasonDeleting, status.ReasonUnobserved}

func (s *State) add(r *Row, ready bool, conditions []metav1.Condition) {
	var placed int32
	for _, p := range r.Placements {
		placed += p.Replicas
	}
	r.Replicas = max(r.Replicas, placed) // A duplicate has its count in each cluster.
	released := r.binding != nil && r.binding.Spec.Released
	if c := meta.FindStatusCondition(conditions, v1alpha1.ConditionScheduled); c != nil && c.Status == metav1.ConditionFalse && !released && !r.Companion {
		r.Wait, r.Unplaced = &status.State{Reason: c.Reason, Message: c.Message, Since: &c.LastTransitionTime}, r.Replicas-placed
		s.Shell.Waiting++
	}
	recent := r.Since == nil || s.now.Sub(r.Since.Time) < patience
	if r.Since == nil && meta.FindStatusCondition(conditions, v1alpha1.ConditionReady) == nil {
		recent = s.now.Sub(r.created) < patience // It has never been reported on.
	}
	soaking := r.Reason == v1alpha1.ReasonRollingOut && r.ReadyReplicas >= r.Replicas
	switch {
	case released:
		r.Tone = Idle
	case ready:
		r.Tone = Good
	case recent && slices.Contains(passing, r.Reason), soaking:
		r.Tone = Busy
	case slices.Contains([]string{v1alpha1.ReasonSchedulingSuspended, v1alpha1.ReasonRolloutPaused, string(v1alpha1.CopySuspended)}, r.Reason):
		r.Tone = Warn // Someone has asked for it.
	case meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionStalled), placed > 0 && r.ReadyReplicas == 0:
		r.Tone = Bad
	default:
		r.Tone = Warn
	}
	s.rows = append(s.rows, r)
}

// prominent is false for a companion that merely follows its users.
func (r *Row) prominent() bool { return !r.Companion || r.Tone == Bad }

func (r *Row) runsIn(cluster string) bool {
	return slices.ContainsFunc(r.Placements, func(p v1alpha1.PlacementStatus) bool { return p.ClusterName == cluster })
}

// covers reports whether a namespace is among those that are followed.
func (s *State) covers(namespace string) bool {
	return len(s.Shell.Namespaces) == 0 || slices.Contains(s.Shell.Namespaces, namespace)
}

// forbidden returns a gap if the user may not list some of the resources.
func (s *State) forbidden(resources ...string) *Gap {
	closed := filtered(resources, func(resource string) bool { return slices.Contains(s.hub.Forbidden, resource) })
	if len(closed) == 0 {
		return nil
	}
	return &Gap{GapForbidden, fmt.Sprintf("you may not list %s on the hub", strings.Join(closed, " or "))}
}

// narrowed returns a gap if only some namespaces are followed.
func (s *State) narrowed(hidden string) *Gap {
	if len(s.Shell.Namespaces) == 0 {
		return nil
	}
	return &Gap{GapOff, fmt.Sprintf("this dashboard follows only %s, so it does not show %s", strings.Join(s.Shell.Namespaces, ", "), hidden)}
}

// clusterEventsGap allows for Kubernetes keeping the Events of what has no namespace in "default".
func (s *State) clusterEventsGap() *Gap {
	if gap := s.forbidden(fleet.Events); gap != nil || s.covers(metav1.NamespaceDefault) {
		return gap
	}
	return s.narrowed("the events of clusters and plans")
}

// Standing changes whenever a member's health or taints do, which outdates any simulation.
func (s *State) Standing() string {
	return fmt.Sprint(mapped(s.clusters, func(c status.Cluster) string { return fmt.Sprint(c.Name, c.Healthy, c.Taints) }))
}

// plans returns those that touch a followed namespace.
func (s *State) plans() []*v1alpha1.RebalancePlan {
	return filtered(s.hub.Plans, func(plan *v1alpha1.RebalancePlan) bool {
		return slices.ContainsFunc(plan.Spec.Transfer.Parties(), func(p v1alpha1.Party) bool { return s.covers(p.Namespace) })
	})
}

// awaitsApproval leaves out a plan that goes ahead unasked.
func awaitsApproval(plan *v1alpha1.RebalancePlan) bool {
	return rebalancing.Approve.Awaits(plan) && cmp.Or(plan.Status.Phase, v1alpha1.RebalanceProposed) == v1alpha1.RebalanceProposed
}
