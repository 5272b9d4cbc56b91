package arbiter

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

const (
	// concurrentFailbacks spares a member that has just recovered a stampede.
	concurrentFailbacks = 5
	// turnLength keeps a workload that never becomes ready from holding up the rest.
	turnLength = time.Minute
)

// turnstile holds the workloads that are failing back, and since when. Only the
// deciding goroutine uses it.
type turnstile map[types.NamespacedName]time.Time

func (t turnstile) open(now time.Time) bool {
	maps.DeleteFunc(t, func(_ types.NamespacedName, since time.Time) bool { return now.Sub(since) >= turnLength })
	return len(t) < concurrentFailbacks
}

func (t turnstile) enter(key types.NamespacedName, now time.Time) { t[key] = now }

// leave ends a workload's turn if its move has ended, and reports whether it did.
func (t turnstile) leave(key types.NamespacedName, binding *v1alpha1.ResourceBinding) bool {
	_, inside := t[key]
	if !inside || binding != nil && slices.ContainsFunc(binding.Spec.Clusters, func(a v1alpha1.Assignment) bool { return a.Leaving > 0 }) {
		return false
	}
	delete(t, key)
	return true
}
