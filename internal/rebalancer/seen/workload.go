package seen

import (
	"cmp"
	"slices"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/rebalance"
)

// Workload is an object with all that belongs to it.
type Workload struct {
	*Object
	// Pods are in the order of their names, and include those that are terminating.
	Pods       []*Pod
	Autoscaler *rebalance.Autoscaler
}

// Abilities is what a member's Kubernetes can do to a running pod.
type Abilities struct{ Resize, LowerMemoryLimit bool }

// Describe returns what the member tells of a workload. The hub and the metrics have more to add.
func (w *Workload) Describe(member Abilities) *rebalance.Workload {
	d := &rebalance.Workload{
		WorkloadReference: w.WorkloadReference, UID: w.UID, Replicas: w.Replicas, Excluded: w.excluded(),
		PodResources: w.template, Shape: w.shape, Update: w.Update, InPlace: member.Resize, Autoscaler: w.Autoscaler,
	}
	if w.Rolling || w.Held() {
		d.Unsettled = "it is being rolled out or scaled"
	}
	for i, p := range slices.DeleteFunc(slices.Clone(w.Pods), func(p *Pod) bool { return p.Terminating }) {
		if i == 0 {
			d.PodResources = w.completedBy(p)
		}
		d.Priority, d.InPlace, d.Unready = p.priority, d.InPlace && p.resizable, d.Unready || !p.ready
		if p.failure.Time.After(d.Failure.Time) {
			d.Failure = p.failure
		}
		if p.resizing || !w.matches(p) {
			d.Unsettled = cmp.Or(d.Unsettled, "some of its pods do not run with the requests of its template")
		}
		switch {
		case p.Node != "":
			d.Pods = append(d.Pods, p.Pod)
		case p.unschedulable.IsZero():
			d.Unsettled = cmp.Or(d.Unsettled, "some of its pods have no node yet")
		case !w.Rolling: // A rollout's extra pods are no replicas.
			if d.Unschedulable++; d.Unschedulable == 1 || p.unschedulable.Before(d.UnschedulableSince) {
				d.UnschedulableSince = p.unschedulable
			}
		}
	}
	d.InPlace = d.InPlace && (member.LowerMemoryLimit || !d.Guaranteed)
	if a := w.Adjustment; a != nil {
		d.Changed = a.Time.Time
		if slices.ContainsFunc(a.Requests, func(r v1alpha1.AdjustedRequest) bool { return r.Request.Cmp(r.Declared) > 0 }) {
			d.Received = a.Time.Time
		}
	}
	return d
}

func (w *Workload) excluded() rebalance.Reason {
	switch {
	case w.OptedOut:
		return OptOut
	case w.Controller != "":
		return rebalance.Reason{Code: rebalance.Unsupported, Message: "it is managed by a " + w.Controller + ", which would put its requests back"}
	case w.Paused && !w.Held():
		return rebalance.Reason{Code: rebalance.Suspended, Message: "its rollouts are paused or partitioned"}
	}
	return rebalance.Reason{}
}

// OptOut is the reason of a workload whose annotation keeps the rebalancer away.
var OptOut = rebalance.Reason{Code: rebalance.OptedOut, Message: "it has the annotation " + v1alpha1.RebalanceAnnotation}

// completedBy returns a pod's resources, which have all that admission has added. Only what the template states can be changed.
func (w *Workload) completedBy(p *Pod) rebalance.PodResources {
	pod := p.resources
	pod.Containers = slices.Clone(pod.Containers)
	for i := range pod.Containers {
		c, stated := &pod.Containers[i], w.container(pod.Containers[i].Name)
		for _, r := range rebalance.Resources {
			if stated != nil && stated.Request[r] > 0 {
				c.Position, c.Request[r], c.Declared[r] = stated.Position, stated.Request[r], stated.Declared[r]
			}
		}
	}
	return pod
}

func (w *Workload) matches(p *Pod) bool {
	for _, stated := range w.template.Containers {
		c := p.container(stated.Name)
		for _, r := range rebalance.Resources {
			if c == nil || stated.Request[r] > 0 && c.Request[r] != stated.Request[r] {
				return false
			}
		}
	}
	return true
}
