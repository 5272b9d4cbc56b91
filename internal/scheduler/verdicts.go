package scheduler

import (
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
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

func (v *Verdicts) waiting() (count float64) {
	v.mu.RLock()
	defer v.mu.RUnlock()
	for _, verdict := range v.byKey {
		if verdict.Wait.Reason != "" {
			count++
		}
	}
	return count
}

type metrics struct {
	decisions prometheus.Histogram
	moves     *prometheus.CounterVec
}

func newMetrics(registry prometheus.Registerer, verdicts *Verdicts) metrics {
	factory := promauto.With(registry)
	factory.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "atoll_scheduler_waiting_bindings", Help: "Bindings with replicas that have no cluster, or nowhere to move to.",
	}, verdicts.waiting)
	return metrics{
		decisions: factory.NewHistogram(prometheus.HistogramOpts{
			Name: "atoll_scheduler_decision_duration_seconds", Help: "Time taken to decide on one demand.",
			Buckets: prometheus.ExponentialBuckets(25e-6, 4, 8),
		}),
		moves: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "atoll_scheduler_moves_total", Help: "Decisions that moved replicas between clusters.",
		}, []string{"reason"}),
	}
}
