// Package status turns a snapshot of a hub into what commands say about it. It
// reads no clock and makes no request.
package status

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/fleet"
)

// probeOverdue is four of the manager's probe intervals.
const probeOverdue = time.Minute

// ReasonUnobserved stands in for a status that the manager has yet to write.
const ReasonUnobserved = "Unobserved"

// Report is what `atoll status` prints. Scripts read it, so fields are only ever
// added, and its lists are never null.
type Report struct {
	// Namespace is the one whose workloads are listed. Empty means all.
	Namespace       string     `json:"namespace,omitempty"`
	Clusters        []Cluster  `json:"clusters"`
	Workloads       []Workload `json:"workloads"`
	Objects         []Object   `json:"objects"`
	PendingRemovals []Removal  `json:"pendingRemovals"`
	// Forbidden names the resources whose lists are empty only for want of rights.
	Forbidden []string `json:"forbidden,omitempty"`
	Warnings  []string `json:"warnings,omitempty"`
}

// State is the gist of a condition.
type State struct {
	Reason  string       `json:"reason"`
	Message string       `json:"message,omitempty"`
	Since   *metav1.Time `json:"since,omitempty"`
}

// Cluster is a member.
type Cluster struct {
	Name    string `json:"name"`
	Region  string `json:"region"`
	Hub     bool   `json:"hub,omitempty"`
	Healthy bool   `json:"healthy"`
	State
	// Stale says that the figures are only the last that were seen.
	Stale         bool                       `json:"stale"`
	LastProbeTime *metav1.Time               `json:"lastProbeTime,omitempty"`
	ReadyNodes    int32                      `json:"readyNodes"`
	Capacity      corev1.ResourceList        `json:"capacity,omitempty"`
	Allocated     corev1.ResourceList        `json:"allocated,omitempty"`
	Taints        []v1alpha1.Taint           `json:"taints,omitempty"`
	StrayCount    int32                      `json:"strayCount,omitempty"`
	Strays        []v1alpha1.ObjectReference `json:"strays,omitempty"`
}

// Workload is a GlobalWorkload.
type Workload struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Ready     bool   `json:"ready"`
	State
	Strategy      v1alpha1.PlacementStrategy `json:"strategy"`
	Replicas      int32                      `json:"replicas"`
	ReadyReplicas int32                      `json:"readyReplicas"`
	Placements    []v1alpha1.PlacementStatus `json:"placements"`
	// Scheduling says why replicas wait, or else why they last moved.
	Scheduling *State `json:"scheduling,omitempty"`
	// Rollout is set while a change is on its way through the stages.
	Rollout *v1alpha1.RolloutProgress `json:"rollout,omitempty"`
}

// Removal is a deletion that waits for a member.
type Removal struct {
	ClusterName string                   `json:"clusterName"`
	Target      v1alpha1.ObjectReference `json:"target"`
	Since       metav1.Time              `json:"since"`
}

// NewReport describes a snapshot.
func NewReport(s fleet.Snapshot, now time.Time) Report {
	r := Report{
		Namespace: s.Namespace, Forbidden: s.Forbidden, Warnings: Warnings(s, now),
		Clusters: []Cluster{}, Workloads: []Workload{}, Objects: []Object{}, PendingRemovals: []Removal{},
	}
	for _, c := range s.Clusters {
		r.Clusters = append(r.Clusters, newCluster(c, now))
	}
	rollouts := map[types.UID]*v1alpha1.RolloutProgress{}
	for _, b := range s.Bindings {
		if fleet.IsWorkload(b.Spec.Source) {
			rollouts[b.Spec.SourceUID] = b.Spec.Rollout
		} else {
			r.Objects = append(r.Objects, newObject(s, b))
		}
	}
	for _, w := range s.Workloads {
		r.Workloads = append(r.Workloads, newWorkload(w, rollouts[w.UID]))
	}
	for _, p := range s.Removals {
		if s.Namespace == "" || s.Namespace == p.Spec.Target.Namespace {
			r.PendingRemovals = append(r.PendingRemovals, Removal{p.Spec.ClusterName, p.Spec.Target, p.CreationTimestamp})
		}
	}
	return r
}

// Warnings returns what casts doubt on a whole snapshot.
func Warnings(s fleet.Snapshot, now time.Time) []string {
	var probed, joined time.Time
	for _, c := range s.Clusters {
		if probe := c.Status.LastProbeTime; probe != nil && probe.After(probed) {
			probed = probe.Time
		}
		if joined.IsZero() || c.CreationTimestamp.Time.Before(joined) {
			joined = c.CreationTimestamp.Time
		}
	}
	switch {
	case !probed.IsZero() && now.Sub(probed) > probeOverdue:
		return []string{fmt.Sprintf("no cluster has been probed since %s, so this may be out of date: is `atoll manager` running?", probed.UTC().Format(time.RFC3339))}
	case probed.IsZero() && !joined.IsZero() && now.Sub(joined) > probeOverdue:
		return []string{"no cluster has ever been probed: is `atoll manager` running?"}
	default:
		return nil
	}
}

func newCluster(r *v1alpha1.ClusterRegistration, now time.Time) Cluster {
	c := Cluster{
		Name: r.Name, Region: r.Spec.Region, Taints: r.Spec.Taints,
		Hub: r.Status.Hub, Healthy: r.Status.Healthy, LastProbeTime: r.Status.LastProbeTime, ReadyNodes: r.Status.ReadyNodes,
		Capacity: r.Status.ObservedCapacity, Allocated: r.Status.AllocatedCapacity,
		StrayCount: r.Status.StrayCount, Strays: r.Status.Strays,
		State: State{Reason: ReasonUnobserved, Message: "the manager has not probed it yet"},
	}
	if ready := meta.FindStatusCondition(r.Status.Conditions, v1alpha1.ConditionReady); ready != nil {
		c.State = stateOf(ready)
	}
	answers := c.Healthy || c.Reason == v1alpha1.ReasonNoReadyNodes
	c.Stale = !answers || c.LastProbeTime == nil || now.Sub(c.LastProbeTime.Time) > probeOverdue
	return c
}

func newWorkload(g *v1alpha1.GlobalWorkload, rollout *v1alpha1.RolloutProgress) Workload {
	w := Workload{
		Namespace: g.Namespace, Name: g.Name, Strategy: g.Spec.PlacementStrategy,
		Replicas: ptr.Deref(g.Spec.Replicas, 1), ReadyReplicas: g.Status.ReadyReplicas,
		Placements: append([]v1alpha1.PlacementStatus{}, g.Status.Placements...), Rollout: rollout,
	}
	ready := meta.FindStatusCondition(g.Status.Conditions, v1alpha1.ConditionReady)
	switch {
	case g.DeletionTimestamp != nil && (ready == nil || ready.Reason != v1alpha1.ReasonDeleting):
		w.State = State{Reason: v1alpha1.ReasonDeleting, Message: "its copies are to be removed", Since: g.DeletionTimestamp}
	case ready == nil, ready.Status == metav1.ConditionTrue && g.Status.ObservedGeneration < g.Generation:
		w.State = State{Reason: ReasonUnobserved, Message: "the manager has not reported on this spec yet"}
	default:
		w.Ready, w.State = ready.Status == metav1.ConditionTrue, stateOf(ready)
	}
	if scheduled := meta.FindStatusCondition(g.Status.Conditions, v1alpha1.ConditionScheduled); scheduled != nil {
		w.Scheduling = new(stateOf(scheduled))
	}
	return w
}

func stateOf(c *metav1.Condition) State {
	return State{Reason: c.Reason, Message: c.Message, Since: &c.LastTransitionTime}
}

func (s State) summary() string {
	if s.Message == "" {
		return s.Reason
	}
	return s.Reason + ": " + s.Message
}
