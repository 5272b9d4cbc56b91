package arbiter

import (
	"maps"
	"math/big"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/quota"
)

// usage is a running sum of what a namespace's bindings take of one bound.
type usage struct {
	each map[types.NamespacedName]int64
	sum  big.Int
	// stale are the bindings that have changed since they were summed.
	stale sets.Set[types.NamespacedName]
	// prices are those that a budget has been summed with.
	prices map[string]*v1alpha1.Cost
}

// left returns what the rest of a binding's namespace leaves of each of its bounds.
func (b books) left(key types.NamespacedName, bounds []quota.Bound, costs func(cluster string) *v1alpha1.Cost) (left []int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	before, all := b.usages[key.Namespace], b.namespaces[key.Namespace]
	kept := map[corev1.ResourceName]*usage{}
	for _, bound := range bounds {
		u := before[bound.Key]
		if u == nil || u.repriced(costs) {
			u = &usage{each: map[types.NamespacedName]int64{}, stale: sets.KeySet(all), prices: map[string]*v1alpha1.Cost{}}
		}
		u.update(bound, all, costs)
		rest := big.NewInt(bound.Limit + u.each[key])
		if rest.Sub(rest, &u.sum).Sign() < 0 {
			rest.SetInt64(0)
		}
		kept[bound.Key], left = u, append(left, rest.Int64())
	}
	if b.usages[key.Namespace] = kept; len(kept) == 0 || len(all) == 0 {
		delete(b.usages, key.Namespace)
	}
	return left
}

func (u *usage) repriced(costs func(cluster string) *v1alpha1.Cost) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(u.prices)), func(cluster string) bool {
		was, is := u.prices[cluster], costs(cluster)
		return was != is && (was == nil || is == nil || !maps.Equal(was.Hourly, is.Hourly))
	})
}

func (u *usage) update(bound quota.Bound, all specs, costs func(cluster string) *v1alpha1.Cost) {
	price := func(cluster string) *v1alpha1.Cost {
		if _, read := u.prices[cluster]; !read && bound.IsBudget() {
			u.prices[cluster] = costs(cluster)
		}
		return u.prices[cluster]
	}
	for key := range u.stale {
		u.sum.Sub(&u.sum, big.NewInt(u.each[key]))
		if delete(u.each, key); all[key] != nil {
			u.each[key] = bound.Use(price, all[key])
			u.sum.Add(&u.sum, big.NewInt(u.each[key]))
		}
	}
	u.stale = sets.New[types.NamespacedName]()
}
