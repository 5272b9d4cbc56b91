package adopt

import (
	"errors"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/placement"
)

func cpus(n int64) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceCPU: *resource.NewQuantity(n, resource.DecimalSI)}
}

func TestPlacementReproducesTheCountsOrIsRefused(t *testing.T) {
	for name, c := range map[string]struct {
		shares placement.Shares
		// used is how many of each cluster's 100 CPUs are requested. A replica takes one.
		used     [2]int64
		taint    string
		whole    bool
		strategy v1alpha1.PlacementStrategy
		replicas int32
		refusal  string
	}{
		"one cluster, however full": {shares: placement.Shares{"a": 5}, used: [2]int64{99, 0}, strategy: v1alpha1.Spread, replicas: 5},
		"room to spare":             {shares: placement.Shares{"a": 5, "b": 2}, used: [2]int64{80, 10}, strategy: v1alpha1.Weighted, replicas: 7},
		"both past their headroom":  {shares: placement.Shares{"a": 5, "b": 2}, used: [2]int64{90, 81}, strategy: v1alpha1.Weighted, replicas: 7},
		"one past it":               {shares: placement.Shares{"a": 5, "b": 2}, used: [2]int64{81, 10}, refusal: "into a=4, b=3"},
		"one past it, equal counts": {shares: placement.Shares{"a": 2, "b": 2}, used: [2]int64{90, 10}, strategy: v1alpha1.Duplicate, replicas: 2},
		"nothing to divide":         {shares: placement.Shares{"a": 1, "b": 1}, whole: true, strategy: v1alpha1.Duplicate, replicas: 1},
		"set aside":                 {shares: placement.Shares{"a": 1}, taint: "team", strategy: v1alpha1.Spread, replicas: 1},
		"cordoned":                  {shares: placement.Shares{"a": 1}, taint: v1alpha1.CordonedTaint, refusal: "cordoned"},
	} {
		t.Run(name, func(t *testing.T) {
			a := &adopter{target: v1alpha1.ObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "shop", Name: "web"}}
			for i, name := range []string{"a", "b"} {
				r := &v1alpha1.ClusterRegistration{Status: v1alpha1.ClusterRegistrationStatus{Healthy: true, ObservedCapacity: cpus(100), AllocatedCapacity: cpus(c.used[i])}}
				if r.Name = name; c.taint != "" {
					r.Spec.Taints = []v1alpha1.Taint{{Key: c.taint, Effect: v1alpha1.TaintNoSchedule}}
				}
				a.fleet.Clusters = append(a.fleet.Clusters, r)
			}
			var needs interpreter.Needs
			if !c.whole {
				needs = interpreter.Needs{Division: interpreter.Divisible, Components: []v1alpha1.Component{{Requirements: v1alpha1.Requirements{Requests: cpus(1)}}}}
			}
			rules, replicas, err := a.reproduce(a.target, needs, c.shares)
			if c.refusal != "" {
				if !errors.As(err, new(BlockedError)) || !strings.Contains(err.Error(), c.refusal) {
					t.Errorf("got %v, want a refusal with %q", err, c.refusal)
				}
			} else if err != nil || rules.PlacementStrategy != c.strategy || replicas != c.replicas {
				t.Errorf("got %d by %s, %v; want %d by %s", replicas, rules.PlacementStrategy, err, c.replicas, c.strategy)
			}
		})
	}
}
