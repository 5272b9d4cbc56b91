package scheduler

import (
	"sync"

	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/internal/decision"
)

// Verdict says that one version of a demand is answered by one generation of a binding.
type Verdict struct {
	Demand     uint64
	Binding    types.UID
	Generation int64
	// Wait is why replicas have no cluster, and Snag why some that have one do not run.
	Wait, Snag decision.Wait
	// Note is what else there is to know of a decision that nothing waits for.
	Note string
	// Unplaced counts the replicas that wait for a cluster, and Stranded those that wait for one to move to.
	Unplaced, Stranded int32

	// bound is set once any verdict on the demand has had a binding.
	bound bool
}

// Verdicts holds the latest verdict on each demand.
type Verdicts struct {
	mu        sync.RWMutex
	byKey     map[types.NamespacedName]Verdict
	listeners []func(key types.NamespacedName)
}

func newVerdicts() *Verdicts { return &Verdicts{byKey: map[types.NamespacedName]Verdict{}} }

// OnChange has listen called with the key of each new verdict.
func (v *Verdicts) OnChange(listen func(key types.NamespacedName)) {
	v.listeners = append(v.listeners, listen)
}

// Get returns the latest verdict, or the zero one.
func (v *Verdicts) Get(key types.NamespacedName) Verdict {
	v.mu.RLock()
	defer v.mu.RUnlock()
	return v.byKey[key]
}

func (v *Verdicts) set(key types.NamespacedName, verdict Verdict) {
	v.mu.Lock()
	verdict.bound = verdict.Binding != "" || v.byKey[key].bound
	changed := v.byKey[key] != verdict
	v.byKey[key] = verdict
	v.mu.Unlock()
	if changed {
		for _, listen := range v.listeners {
			listen(key)
		}
	}
}

func (v *Verdicts) forget(key types.NamespacedName) {
	v.mu.Lock()
	defer v.mu.Unlock()
	delete(v.byKey, key)
}

// sum returns a function that adds up a figure over the verdicts on demands that wait.
func (v *Verdicts) sum(figure func(Verdict) int32) func() float64 {
	return func() (total float64) {
		v.mu.RLock()
		defer v.mu.RUnlock()
		for _, verdict := range v.byKey {
			if verdict.Wait.Reason != "" {
				total += float64(figure(verdict))
			}
		}
		return total
	}
}
