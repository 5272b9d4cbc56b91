package scheduler

import (
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

type metrics struct {
	decisions, latency prometheus.Histogram
	moves              *prometheus.CounterVec
	preempted          prometheus.Counter
}

func newMetrics(registry prometheus.Registerer, verdicts *Verdicts, q *queue) metrics {
	factory := promauto.With(registry)
	gauge := func(name, help string, value func() float64) {
		factory.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, value)
	}
	gauge("atoll_scheduler_waiting_bindings", "Bindings with replicas that have no cluster, or nowhere to move to.",
		verdicts.sum(func(Verdict) int32 { return 1 }))
	gauge("atoll_scheduler_unplaced_replicas", "Replicas that have no cluster.",
		verdicts.sum(func(v Verdict) int32 { return v.Unplaced }))
	gauge("atoll_scheduler_stranded_replicas", "Replicas that ought to leave their cluster, and have nowhere to go.",
		verdicts.sum(func(v Verdict) int32 { return v.Stranded }))
	gauge("atoll_scheduler_queue_depth", "Demands that wait for their turn to be decided on.",
		func() float64 { return float64(q.backlog()) })
	m := metrics{
		decisions: factory.NewHistogram(prometheus.HistogramOpts{
			Name: "atoll_scheduler_decision_duration_seconds", Help: "Time taken to decide on one demand.",
			Buckets: prometheus.ExponentialBuckets(25e-6, 4, 8),
		}),
		latency: factory.NewHistogram(prometheus.HistogramOpts{
			Name: "atoll_scheduler_latency_seconds", Help: "Time from seeing a demand change until the hub has stored the new decision.",
			Buckets: prometheus.ExponentialBuckets(0.005, 2, 15),
		}),
		moves: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "atoll_scheduler_moves_total", Help: "Decisions that moved replicas between clusters.",
		}, []string{"reason"}),
		preempted: factory.NewCounter(prometheus.CounterOpts{
			Name: "atoll_scheduler_preempted_replicas_total", Help: "Replicas given up to more urgent work.",
		}),
	}
	// A series that begins at 1 shows no increase.
	for _, reason := range []string{
		v1alpha1.ReasonFailedOver, v1alpha1.ReasonFailedBack, v1alpha1.ReasonEvicted, v1alpha1.ReasonRescheduled,
		v1alpha1.ReasonRebalanced, v1alpha1.ReasonPreempted, v1alpha1.ReasonPlacementChanged, v1alpha1.ReasonRequirementsChanged,
	} {
		m.moves.WithLabelValues(reason)
	}
	return m
}

// stored accounts for a ruling, given the binding as the hub now has it.
func (m metrics) stored(r ruling, binding *v1alpha1.ResourceBinding) {
	var earlier []v1alpha1.Eviction
	if r.Binding != nil {
		if r.Binding.Generation == binding.Generation {
			return
		}
		earlier = r.Binding.Spec.Evictions
	}
	if !r.changed.IsZero() {
		m.latency.Observe(time.Since(r.changed).Seconds())
	}
	for _, e := range binding.Spec.Evictions {
		if e.Replicas > 0 && !slices.ContainsFunc(earlier, func(old v1alpha1.Eviction) bool { return old.ID == e.ID }) {
			m.preempted.Add(float64(e.Replicas))
		}
	}
}
