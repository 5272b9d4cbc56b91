package autoscale

import (
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/autoscale/podstore"
)

// holdFor is how long a gap in the controller's view holds decreases after it was
// last noticed. It spans one sync period, and the lag of the controller's caches.
const holdFor = 20 * time.Second

// target is a placed workload whose scale an autoscaler has read. That is the
// one place where a kind of any sort says which pods are its own.
type target struct {
	binding  *v1alpha1.ResourceBinding
	selector labels.Selector
	// gap is the last reason not to believe a decrease, and holds until heldUntil.
	gap       error
	heldUntil time.Time
}

// holders returns the members that have a share of a binding's replicas.
func holders(binding *v1alpha1.ResourceBinding) (names []string) {
	for _, a := range binding.Spec.Clusters {
		if a.Replicas > 0 {
			names = append(names, a.Name)
		}
	}
	return names
}

// placed returns the sum of the shares.
func (t target) placed() (replicas int32) {
	for _, a := range t.binding.Spec.Clusters {
		replicas += a.Replicas
	}
	return replicas
}

// moving reports whether some of the replicas may be new because Atoll has moved them.
func (t target) moving(now time.Time) bool {
	const warmUp = 5 * time.Minute // the HPA's own allowance for a pod's first metrics
	spec := &t.binding.Spec
	return spec.Displaced != nil || spec.LastMove != nil && now.Sub(spec.LastMove.Time.Time) < warmUp ||
		slices.ContainsFunc(spec.Clusters, func(a v1alpha1.Assignment) bool { return a.Leaving > 0 })
}

func (t target) pods() podstore.Query {
	return podstore.Query{Namespace: t.binding.Namespace, Labels: t.selector}
}

// targets are kept by namespace and by the name of their binding, for as long as that lasts.
type targets struct {
	mu         sync.RWMutex
	namespaces map[string]map[string]target
}

func newTargets() *targets { return &targets{namespaces: map[string]map[string]target{}} }

// learn records a target, and reports whether that changes which pods are whose.
// current is called under the lock, so that no change to the binding is missed.
func (ts *targets) learn(current func() *v1alpha1.ResourceBinding, selector labels.Selector) (t target, news bool) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	binding := current()
	if binding == nil {
		return target{}, false
	}
	if ts.namespaces[binding.Namespace] == nil {
		ts.namespaces[binding.Namespace] = map[string]target{}
	}
	t, known := ts.namespaces[binding.Namespace][binding.Name]
	news = !known || t.selector.String() != selector.String() || t.binding.Generation != binding.Generation
	t.binding, t.selector = binding, selector
	ts.namespaces[binding.Namespace][binding.Name] = t
	return t, news
}

// update takes in a binding's change, and reports whether it is a target's. after is nil if it has gone.
func (ts *targets) update(before, after *v1alpha1.ResourceBinding) bool {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	all := ts.namespaces[before.Namespace]
	t, known := all[before.Name]
	if t.binding = after; known && after != nil {
		all[before.Name] = t
	} else if delete(all, before.Name); len(all) == 0 {
		delete(ts.namespaces, before.Namespace)
	}
	return known
}

// hold notes a gap in what is seen of a target.
func (ts *targets) hold(t target, gap error, now time.Time) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if latest, known := ts.namespaces[t.binding.Namespace][t.binding.Name]; known {
		latest.gap, latest.heldUntil = gap, now.Add(holdFor)
		ts.namespaces[t.binding.Namespace][t.binding.Name] = latest
	}
}

// selectedBy returns the targets whose pods are asked for with exactly this selector.
func (ts *targets) selectedBy(namespace string, selector labels.Selector) (found []target) {
	ts.mu.RLock()
	defer ts.mu.RUnlock()
	text := selector.String()
	for _, t := range ts.namespaces[namespace] {
		if text != "" && t.selector.String() == text {
			found = append(found, t)
		}
	}
	return found
}

// disown reports whether a pod has a target's labels in a member that has no
// share of it: one whose replicas have gone elsewhere, or a stranger's.
func (ts *targets) disown(pod *podstore.Pod) (disowned bool) {
	ts.mu.RLock()
	defer ts.mu.RUnlock()
	for _, t := range ts.namespaces[pod.Namespace] {
		if !t.selector.Matches(pod.Labels) {
			continue
		}
		if a, _ := t.binding.Spec.Assignment(pod.Cluster); a.Replicas > 0 {
			return false
		}
		disowned = true
	}
	return disowned
}
