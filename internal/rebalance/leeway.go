package rebalance

import (
	"fmt"
	"math"

	corev1 "k8s.io/api/core/v1"
)

// leeway is how far a pod's requests for one resource may move, in one direction.
type leeway struct {
	// each is by container, and pod bounds their sum.
	each []int64
	pod  int64
	// bound is the words for what last narrowed it.
	bound string
}

func newLeeway(w *Workload, r Resource) leeway {
	l := leeway{each: make([]int64, len(w.Containers)), pod: most}
	for i, c := range w.Containers {
		if c.Declared[r] > 0 && w.Policy.stride(r, c.Request[r]) > 0 {
			l.each[i] = most
		}
	}
	switch {
	case !w.Policy.Moves[r]:
		l.pod, l.bound = 0, "the policy's resources"
	case w.PodLevel[r]:
		l.pod, l.bound = 0, "pod-level resources"
	case l.total() == 0:
		l.bound = "the lack of a request in its template"
	}
	return l
}

func (l *leeway) total() (sum int64) {
	for _, each := range l.each {
		sum += each
	}
	return min(sum, l.pod)
}

// narrow lowers one of the leeway's figures, in whole units and never below nothing.
func (l *leeway) narrow(figure *int64, r Resource, to int64, bound string) {
	before := l.total()
	if *figure = min(*figure, max(0, to)/r.unit()*r.unit()); l.total() < before {
		l.bound = bound
	}
}

// cuts returns what a workload could give up. The caller has seen to it that its history is long enough.
func (w *Workload) cuts(r Resource) leeway {
	l := newLeeway(w, r)
	for i, c := range w.Containers {
		keep := func(floor int64, bound string) { l.narrow(&l.each[i], r, c.Request[r]-floor, bound) }
		keep(r.Sized(w.series(c, r)), "its usage")
		keep(w.Policy.Minimums[r], "the policy's minimum")
		keep(w.leastInRange(corev1.LimitTypeContainer, r, c.Limit[r]), "a LimitRange")
	}
	keep := func(floor int64, bound string) { l.narrow(&l.pod, r, w.requested(r)-floor, bound) }
	keep(w.Startup[r], "an init container")
	keep(w.leastInRange(corev1.LimitTypePod, r, w.limited(r)), "a LimitRange")

	// Below usage over target, the autoscaler would add replicas, and nothing would be freed.
	for _, t := range w.targets(r) {
		var peak, requested int64
		figure := &l.pod
		for i, c := range w.Containers {
			if t.covers(c) {
				peak, requested = peak+w.series(c, r).Peak, requested+c.Request[r]
			}
			if t.Container == c.Name {
				figure = &l.each[i]
			}
		}
		if requested > 0 {
			l.narrow(figure, r, requested-r.up(float64(peak)*100/float64(t.Percent)), fmt.Sprintf("its HPA's target of %d%%", t.Percent))
		}
	}
	return l
}

// leastInRange returns the least request that the namespace's LimitRanges allow beside a limit.
func (w *Workload) leastInRange(of corev1.LimitType, r Resource, limit int64) (least int64) {
	for _, item := range w.Ranges {
		if item.Type != of {
			continue
		}
		least = max(least, r.Amount(item.Min[r.Name()]))
		if ratio := item.MaxLimitRequestRatio[r.Name()]; ratio.Sign() > 0 && !w.Guaranteed {
			least = max(least, int64(math.Ceil(float64(limit)*1000/float64(ratio.MilliValue()))))
		}
	}
	return least
}

// raises returns what a workload could take on. Limits stay as they are, except in a Guaranteed pod.
func (w *Workload) raises(r Resource) leeway {
	l := newLeeway(w, r)
	for i, c := range w.Containers {
		if !w.Guaranteed && c.Limit[r] > 0 {
			l.narrow(&l.each[i], r, c.Limit[r]-w.shyOfLimits(r)-c.Request[r], "its limit")
		}
		l.narrow(&l.each[i], r, w.mostInRange(corev1.LimitTypeContainer, r)-c.Request[r], "a LimitRange")
	}
	l.narrow(&l.pod, r, w.mostInRange(corev1.LimitTypePod, r)-w.requested(r), "a LimitRange")
	return l
}

// shyOfLimits returns how far requests must stay below limits for the pod to remain Burstable.
func (w *Workload) shyOfLimits(r Resource) int64 {
	for _, c := range w.Containers {
		if c.Limit[CPU] == 0 || c.Limit[Memory] == 0 {
			return 0
		}
	}
	return r.unit()
}

func (w *Workload) mostInRange(of corev1.LimitType, r Resource) int64 {
	ceiling := int64(most)
	for _, item := range w.Ranges {
		if q, bounded := item.Max[r.Name()]; bounded && item.Type == of {
			ceiling = min(ceiling, r.Amount(q))
		}
	}
	return ceiling
}
