package status

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/cli/fleet"
)

// Drain is how far the draining of a cluster has come.
type Drain struct {
	// Remaining have yet to leave.
	Remaining []Holdout
	// Staying tolerate the drain.
	Staying []Holdout
}

// A Holdout is an object that still has a copy in a draining cluster.
type Holdout struct {
	Source   v1alpha1.ObjectReference
	Replicas int32
	Why      string
}

// DrainOf fails if the cluster is not being drained. The snapshot must have the
// bindings of all namespaces.
func DrainOf(s fleet.Snapshot, name string) (Drain, error) {
	cluster, err := drainingCluster(s, name)
	if err != nil {
		return Drain{}, err
	}
	tolerant := map[types.UID]bool{}
	for _, w := range s.Workloads {
		tolerant[w.UID] = !slices.ContainsFunc(cluster.Spec.Taints, func(taint v1alpha1.Taint) bool {
			return taint.Effect == v1alpha1.TaintNoExecute && !tolerates(w.Spec.Tolerations, taint)
		})
	}
	var drain Drain
	for _, binding := range s.Bindings {
		i := slices.IndexFunc(binding.Spec.Clusters, func(a v1alpha1.Assignment) bool { return a.Name == name })
		if i < 0 {
			continue
		}
		switch share := binding.Spec.Clusters[i]; {
		case share.Replicas == 0 && !cluster.Status.Healthy:
			// It has moved. The copy cannot be removed until the cluster returns.
		case tolerant[binding.Spec.SourceUID] && !share.Remove:
			drain.Staying = append(drain.Staying, Holdout{binding.Spec.Source, share.Running(), "tolerates " + v1alpha1.DrainedTaint})
		default:
			drain.Remaining = append(drain.Remaining, Holdout{binding.Spec.Source, share.Running(), whyRemaining(binding)})
		}
	}
	return drain, nil
}

func drainingCluster(s fleet.Snapshot, name string) (*v1alpha1.ClusterRegistration, error) {
	i := slices.IndexFunc(s.Clusters, func(c *v1alpha1.ClusterRegistration) bool { return c.Name == name })
	switch {
	case slices.Contains(s.Forbidden, fleet.Clusters):
		return nil, fmt.Errorf("%s is draining, but you may not list clusters to follow that", name)
	case i < 0:
		return nil, fmt.Errorf("%s has left the fleet", name)
	case !slices.ContainsFunc(s.Clusters[i].Spec.Taints, func(t v1alpha1.Taint) bool { return t.Key == v1alpha1.DrainedTaint }):
		return nil, fmt.Errorf("the drain was called off: %s no longer has the taint %s", name, v1alpha1.DrainedTaint)
	default:
		return s.Clusters[i], nil
	}
}

func tolerates(tolerations []v1alpha1.Toleration, taint v1alpha1.Taint) bool {
	return slices.ContainsFunc(tolerations, func(t v1alpha1.Toleration) bool {
		return (t.Key == "" || t.Key == taint.Key) && (t.Effect == "" || t.Effect == taint.Effect) &&
			(t.Operator == v1alpha1.TolerationExists || t.Value == taint.Value)
	})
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
	replicas := 0
	for _, holdout := range d.Remaining {
		replicas += int(holdout.Replicas)
	}
	return fmt.Sprintf("%s of %s to go", Count(replicas, "replica"), Count(len(d.Remaining), "workload"))
}
