package arbiter

import (
	"maps"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/quota"
)

func TestRunningSumsAreThoseOfTheWholeNamespace(t *testing.T) {
	cpu := quota.Bound{Key: corev1.ResourceCPU, Limit: 20_000}
	all := []quota.Bound{cpu, {Quota: "other", Key: cpu.Key, Limit: 9000}, {Key: corev1.ResourcePods, Limit: 9}, {Limit: 5e9}}
	names, clusters := rapid.SampledFrom([]string{"x", "y", "z"}), rapid.SampledFrom([]string{"a", "b"})
	rapid.Check(t, func(t *rapid.T) {
		b, prices := newBooks(), map[string]*v1alpha1.Cost{}
		costs := func(cluster string) *v1alpha1.Cost { return prices[cluster] }
		t.Repeat(map[string]func(*rapid.T){
			"set": func(t *rapid.T) {
				b.set(named(names.Draw(t, "name")), &v1alpha1.ResourceBindingSpec{
					Requirements: v1alpha1.Requirements{Requests: cpus(rapid.SampledFrom([]int64{1, 2, 1 << 60}).Draw(t, "size"))},
					Clusters:     []v1alpha1.Assignment{{Name: clusters.Draw(t, "cluster"), Replicas: rapid.Int32Range(0, 4).Draw(t, "replicas")}},
				}, size{})
			},
			"delete": func(t *rapid.T) { b.set(named(names.Draw(t, "name")), nil, size{}) },
			"price": func(t *rapid.T) {
				cluster, price := clusters.Draw(t, "cluster"), rapid.SampledFrom([]v1alpha1.Price{"0.1", "0.5", ""}).Draw(t, "price")
				if prices[cluster] = nil; price != "" {
					prices[cluster] = &v1alpha1.Cost{Hourly: map[corev1.ResourceName]v1alpha1.Price{corev1.ResourceCPU: price}}
				}
			},
			"ask": func(t *rapid.T) {
				key, bounds := named(names.Draw(t, "name")), all[rapid.IntRange(0, len(all)).Draw(t, "bounds"):]
				others := b.in(key.Namespace)
				delete(others, key)
				for i, got := range b.left(key, bounds, costs) {
					if want := max(0, bounds[i].Limit-bounds[i].Use(costs, slices.Collect(maps.Values(others))...)); got != want {
						t.Fatalf("%d is left of %v, want %d", got, bounds[i], want)
					}
				}
			},
		})
	})
}
