package status

import (
	"cmp"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/fleet"
	"github.com/atoll-fleet/atoll/internal/client/terminal"
)

// Object is anything placed that is not a GlobalWorkload.
type Object struct {
	v1alpha1.ObjectReference
	// Policy is unset for a companion, which goes where its users are.
	Policy    *v1alpha1.PolicyReference `json:"policy,omitempty"`
	Companion bool                      `json:"companion"`
	Released  bool                      `json:"released"`
	Finished  bool                      `json:"finished"`
	Ready     bool                      `json:"ready"`
	// Stalled says that only a person can bring progress.
	Stalled bool `json:"stalled"`
	State
	// Replicas and ReadyReplicas are over the whole fleet. Of an object without replicas, they count copies.
	Replicas      int32                      `json:"replicas"`
	ReadyReplicas int32                      `json:"readyReplicas"`
	Placements    []v1alpha1.PlacementStatus `json:"placements"`
	Scheduling    *State                     `json:"scheduling,omitempty"`
	Rollout       *v1alpha1.RolloutProgress  `json:"rollout,omitempty"`
}

func newObject(s fleet.Snapshot, b *v1alpha1.ResourceBinding) Object {
	o := Object{
		ObjectReference: b.Spec.Source, Policy: b.Spec.Policy, Companion: b.Spec.Policy == nil,
		Released: b.Spec.Released, Finished: b.Spec.Finished != nil, Rollout: b.Spec.Rollout,
		Stalled:    meta.IsStatusConditionTrue(b.Status.Conditions, v1alpha1.ConditionStalled),
		Placements: []v1alpha1.PlacementStatus{},
	}
	for _, a := range b.Spec.Clusters {
		seen := b.Status.Copy(a.Name)
		p := v1alpha1.PlacementStatus{ClusterName: a.Name, Replicas: a.Replicas, StaleSince: seen.StaleSince}
		if seen.StaleSince == nil {
			p.ReadyReplicas = min(seen.ReadyReplicas, a.Replicas)
			o.ReadyReplicas += min(seen.ReadyReplicas, a.Running()) // Replicas that are leaving serve until the last.
		}
		if cluster := s.Cluster(a.Name); cluster != nil {
			p.Region = cluster.Spec.Region
		}
		if a.Replicas > 0 {
			o.Replicas, o.Placements = o.Replicas+a.Replicas, append(o.Placements, p)
		}
	}
	o.Replicas, o.ReadyReplicas = max(o.Replicas, b.Spec.Replicas), min(o.ReadyReplicas, o.Replicas)

	if ready := meta.FindStatusCondition(b.Status.Conditions, v1alpha1.ConditionReady); ready == nil ||
		ready.Status == metav1.ConditionTrue && b.Status.ObservedGeneration < b.Generation {
		o.State = State{Reason: ReasonUnobserved, Message: "the manager has not reported on this decision yet"}
	} else {
		o.Ready, o.State = ready.Status == metav1.ConditionTrue, stateOf(ready)
	}
	if scheduled := meta.FindStatusCondition(b.Status.Conditions, v1alpha1.ConditionScheduled); scheduled != nil {
		o.Scheduling = new(stateOf(scheduled))
	}
	return o
}

func (r Report) objectsText(now time.Time) string {
	var table terminal.Table
	table.Row("OBJECT", "READY", "STATUS", "POLICY", "PLACEMENT")
	folded := 0
	for _, o := range r.Objects {
		if o.Companion && (!o.Stalled || o.Released) {
			folded++
			continue
		}
		name := o.ObjectReference
		if r.Namespace != "" {
			name.Namespace = ""
		}
		spread := joinMapped(o.Placements, func(p v1alpha1.PlacementStatus) string { return placementText(p, now) })
		table.Row(name.String(), fmt.Sprintf("%d/%d", o.ReadyReplicas, o.Replicas), o.Reason, o.policyText(), cmp.Or(spread, none))
		explain(&table, o.Ready, o.State, o.Scheduling)
	}
	footer := Count(folded, "companion") + " not shown. -o yaml lists all.\n"
	switch folded {
	case 0:
		return table.String()
	case len(r.Objects):
		return footer
	}
	return table.String() + footer
}

func (o Object) policyText() string {
	switch {
	case o.Companion:
		return "(companion)"
	case o.Released:
		return "(released)"
	case o.Policy.Kind == fleet.ClusterPolicyKind:
		return o.Policy.Name + " (cluster)"
	}
	return o.Policy.Name
}
