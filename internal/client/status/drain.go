package status

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/fleet"
	"github.com/atoll-fleet/atoll/internal/render"
)

// Drain is how far the draining of a cluster has come.
type Drain struct {
	// Remaining have yet to leave.
	Remaining []Holdout
	// Staying are not going to.
	Staying []Holdout
}

// A Holdout is an object that still has a copy in a draining cluster.
type Holdout struct {
	Source v1alpha1.ObjectReference
	// Whole is set for an object without replicas.
	Whole    bool
	Replicas int32
	Why      string
}

// Size says how much of the object is in the cluster.
func (h Holdout) Size() string {
	if h.Whole {
		return "1 copy"
	}
	return Count(int(h.Replicas), "replica")
}

// DrainOf fails if the cluster is not being drained. The snapshot must have the
// bindings and policies of all namespaces.
func DrainOf(s fleet.Snapshot, name string) (Drain, error) {
	cluster, err := drainingCluster(s, name)
	if err != nil {
		return Drain{}, err
	}
	var drain Drain
	stays := staying(s, cluster)
	for _, binding := range s.Bindings {
		share, listed := binding.Spec.Assignment(name)
		holdout := Holdout{Source: binding.Spec.Source, Whole: binding.Spec.Whole, Replicas: share.Running()}
		switch why, settled := stays[client.ObjectKeyFromObject(binding)]; {
		case !listed, settled && why == "":
		case settled:
			holdout.Why = why
			drain.Staying = append(drain.Staying, holdout)
		default:
			holdout.Why = whyRemaining(binding)
			drain.Remaining = append(drain.Remaining, holdout)
		}
	}
	return drain, nil
}

// staying says why each copy that a drain need not wait for stays. The reason is
// empty for what has moved off an unhealthy cluster, and is removed when that returns.
func staying(s fleet.Snapshot, cluster *v1alpha1.ClusterRegistration) map[types.NamespacedName]string {
	why, held := map[types.NamespacedName]string{}, map[types.NamespacedName]*v1alpha1.ResourceBinding{}
	var users []types.NamespacedName
	for _, binding := range s.Bindings {
		key := client.ObjectKeyFromObject(binding)
		switch share, listed := binding.Spec.Assignment(cluster.Name); {
		case !listed:
		case share.Replicas == 0 && !cluster.Status.Healthy:
			why[key], users = "", append(users, key)
			held[key] = binding
		case !share.Remove && binding.DeletionTimestamp == nil:
			held[key] = binding
			if reason := whyStaying(s, binding, cluster); reason != "" {
				why[key], users = reason, append(users, key)
			}
		}
	}
	for ; len(users) > 0; users = users[1:] {
		user := held[users[0]]
		for _, companion := range user.Spec.Companions {
			key := render.BindingKey(companion)
			if held[key] == nil || why[key] != "" {
				continue
			}
			if _, known := why[key]; why[users[0]] != "" {
				why[key], users = "is a companion of "+user.Spec.Source.String(), append(users, key)
			} else if !known {
				why[key], users = "", append(users, key)
			}
		}
	}
	return why
}

func whyStaying(s fleet.Snapshot, binding *v1alpha1.ResourceBinding, cluster *v1alpha1.ClusterRegistration) string {
	placement, placed := s.PlacementOf(binding)
	scheduled := meta.FindStatusCondition(binding.Status.Conditions, v1alpha1.ConditionScheduled)
	switch spec := &binding.Spec; {
	case spec.Finished != nil:
		return "has finished"
	case spec.Released, spec.Policy != nil && !placed && s.SeesAllPolicies():
		return "no policy selects it"
	case placed && !slices.ContainsFunc(cluster.Spec.Taints, func(taint v1alpha1.Taint) bool {
		return taint.Effect == v1alpha1.TaintNoExecute && !taint.ToleratedBy(placement.Tolerations)
	}):
		return "tolerates " + v1alpha1.DrainedTaint
	case scheduled == nil || scheduled.Reason != v1alpha1.ReasonStateful || binding.Status.ObservedGeneration != binding.Generation:
		return ""
	case spec.Once:
		return "runs to its end where it started"
	}
	return "is stateful, and moves only if its policy sets failover.enabled"
}

func drainingCluster(s fleet.Snapshot, name string) (*v1alpha1.ClusterRegistration, error) {
	cluster := s.Cluster(name)
	switch {
	case slices.Contains(s.Forbidden, fleet.Clusters):
		return nil, fmt.Errorf("%s is draining, but you may not list clusters to follow that", name)
	case slices.Contains(s.Forbidden, fleet.Bindings):
		return nil, fmt.Errorf("%s is draining, but you may not list the bindings of all namespaces to follow that", name)
	case cluster == nil:
		return nil, fmt.Errorf("%s has left the fleet", name)
	case !slices.ContainsFunc(cluster.Spec.Taints, func(t v1alpha1.Taint) bool { return t.Key == v1alpha1.DrainedTaint }):
		return nil, fmt.Errorf("the drain was called off: %s no longer has the taint %s", name, v1alpha1.DrainedTaint)
	default:
		return cluster, nil
	}
}

func whyRemaining(binding *v1alpha1.ResourceBinding) string {
	for _, kind := range []string{v1alpha1.ConditionScheduled, v1alpha1.ConditionReady} {
		if c := meta.FindStatusCondition(binding.Status.Conditions, kind); c != nil && c.Status != metav1.ConditionTrue {
			return stateOf(c).summary()
		}
	}
	return "the manager has not moved it yet"
}

// Summary says in a few words what is yet to leave.
func (d Drain) Summary() string {
	var replicas, whole int
	for _, holdout := range d.Remaining {
		if holdout.Whole {
			whole++
		} else {
			replicas += int(holdout.Replicas)
		}
	}
	workloads := Count(replicas, "replica") + " of " + Count(len(d.Remaining)-whole, "workload")
	switch whole {
	case 0:
		return workloads + " to go"
	case len(d.Remaining):
		return Count(whole, "object") + " to go"
	}
	return workloads + " and " + Count(whole, "other object") + " to go"
}
