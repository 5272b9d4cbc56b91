package adopt

import (
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/fleet"
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/placement"
	"github.com/atoll-fleet/atoll/internal/render"
)

// reproduce returns rules and a replica count that the planner turns into the shares that run today.
func (a *adopter) reproduce(source v1alpha1.ObjectReference, needs interpreter.Needs, shares placement.Shares) (v1alpha1.Placement, int32, error) {
	if needs.Once && len(shares) > 1 {
		return v1alpha1.Placement{}, 0, blocked("a %s runs in one cluster: name only one", source.Kind)
	}
	var outcome placement.Plan
	for _, c := range a.candidates(needs, shares) {
		rules, err := placement.Compile(c.rules)
		if err != nil {
			return v1alpha1.Placement{}, 0, err
		}
		demand := placement.Demand{Key: render.BindingKey(source).String(), Namespace: a.target.Within(), Replicas: c.replicas, Rules: rules}
		if outcome = placement.Place(a.clusters(needs, shares), demand); maps.Equal(outcome.Shares, shares) {
			return c.rules, c.replicas, nil
		}
	}
	for _, v := range outcome.Verdicts {
		if v.Reason != placement.Eligible {
			return v1alpha1.Placement{}, 0, blocked("%s can be given nothing now, since %s", v.Cluster, obstacle(v.Reason, source))
		}
	}
	return v1alpha1.Placement{}, 0, blocked(
		"the scheduler would turn %s into %s, since it fills no cluster past %d%% while another has room: free some room, or give each cluster the same count",
		shares, outcome.Shares, placement.ComfortablePercent)
}

func obstacle(reason placement.Reason, source v1alpha1.ObjectReference) string {
	switch reason {
	case placement.Tainted:
		return "it is cordoned or drained"
	case placement.NamespaceNotAllowed:
		return "its allowedNamespaces do not include " + source.Within()
	}
	return "the manager does not find it healthy"
}

type candidate struct {
	rules    v1alpha1.Placement
	replicas int32
}

// candidates returns the placements that could give the shares, the most natural first.
func (a *adopter) candidates(needs interpreter.Needs, shares placement.Shares) (all []candidate) {
	base := v1alpha1.Placement{ClusterNames: slices.Sorted(maps.Keys(shares)), PlacementStrategy: v1alpha1.Spread}
	weighted, counts := base, slices.Collect(maps.Values(shares))
	for _, name := range base.ClusterNames {
		weighted.Weights = append(weighted.Weights, v1alpha1.Weight{ClusterNames: []string{name}, Weight: shares[name]})
		// The object runs there already, whatever the cluster is set aside for.
		for _, taint := range a.fleet.Cluster(name).Spec.Taints {
			if taint.Key != v1alpha1.CordonedTaint && taint.Key != v1alpha1.DrainedTaint && !taint.ToleratedBy(base.Tolerations) {
				base.Tolerations = append(base.Tolerations, v1alpha1.Toleration{Key: taint.Key, Operator: v1alpha1.TolerationEqual, Value: taint.Value, Effect: taint.Effect})
			}
		}
	}
	if len(shares) == 1 {
		return []candidate{{base, counts[0]}}
	}
	if needs.Division == interpreter.Divisible {
		weighted.PlacementStrategy, weighted.Tolerations = v1alpha1.Weighted, base.Tolerations
		all = append(all, candidate{weighted, int32(min(shares.Total(), math.MaxInt32))})
	}
	if slices.Min(counts) == slices.Max(counts) {
		base.PlacementStrategy = v1alpha1.Duplicate
		all = append(all, candidate{base, counts[0]})
	}
	return all
}

// clusters describes the holders to the planner, from the totals in their registrations.
func (a *adopter) clusters(needs interpreter.Needs, shares placement.Shares) (clusters []placement.Cluster) {
	total := int32(min(shares.Total(), math.MaxInt32))
	for _, name := range slices.Sorted(maps.Keys(shares)) {
		registration := a.fleet.Cluster(name)
		c := placement.Cluster{
			Name: name, Region: registration.Spec.Region, Labels: fleet.Describe(registration).Labels,
			Taints: registration.Spec.Taints, AllowedNamespaces: registration.Spec.AllowedNamespaces,
			Room: placement.Room{Fits: total, Comfortable: total},
		}
		if needs.Division == interpreter.Divisible {
			c.Room.Comfortable = comfortable(registration.Status, needs.Components[0].Requirements.Requests, shares[name], total)
		}
		if !registration.Status.Healthy {
			c.Health = placement.Silent
		}
		clusters = append(clusters, c)
	}
	return clusters
}

// comfortable counts the replicas, up to a limit, that leave a cluster its headroom. Those that run there are room for themselves.
func comfortable(status v1alpha1.ClusterRegistrationStatus, requests corev1.ResourceList, running, limit int32) int32 {
	each := corev1.ResourceList{corev1.ResourcePods: *resource.NewQuantity(1, resource.DecimalSI)}
	maps.Copy(each, requests)
	count := float64(limit)
	for name, request := range each {
		if capacity, allocated := status.ObservedCapacity[name], status.AllocatedCapacity[name]; !request.IsZero() && !capacity.IsZero() {
			spare := capacity.AsApproximateFloat64()*placement.ComfortablePercent/100 - allocated.AsApproximateFloat64()
			count = min(count, float64(running)+spare/request.AsApproximateFloat64())
		}
	}
	return int32(max(0, count))
}
