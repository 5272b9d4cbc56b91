package capacity

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/atoll-fleet/atoll/internal/placement"
)

// A limiter bounds a workload's replicas in a member, whatever room the nodes have.
// It says only what is left. A trial adds what the workload itself and its victims would give back.
type limiter interface {
	// governs reports whether it might have an allowance in a namespace. Table.govern must be called when that changes.
	governs(namespace string) bool
	allowances(namespace string, shape *Shape) []allowance
}

func (t *Table) govern(namespace string) {
	delete(t.governed, namespace)
	if slices.ContainsFunc(t.limiters, func(l limiter) bool { return l.governs(namespace) }) {
		insert(&t.governed, namespace, struct{}{})
	}
}

// An allowance is what is left of one thing that a namespace's pods share.
type allowance struct {
	// cause is the words for its running out, and tells it from all others.
	cause    string
	resource corev1.ResourceName
	// left may be negative. each is what one replica takes, and is positive.
	left, each int64
	// takenBy returns what any pod in the namespace takes.
	takenBy func(*load) int64
}

// refusal allows no replica, whoever gives way.
func refusal(cause string) allowance {
	return allowance{cause: cause, each: 1, takenBy: func(*load) int64 { return 0 }}
}

// allowances returns all that bound a shape, as they stand in the trial.
func (tr *trial) allowances(shape *Shape) (all []allowance) {
	if _, governed := tr.governed[tr.namespace]; !governed {
		return nil
	}
	for _, l := range tr.limiters {
		all = append(all, l.allowances(tr.namespace, shape)...)
	}
	for i := range all {
		for _, s := range tr.spent {
			all[i].left -= all[i].takenBy(s.load) * int64(s.count)
		}
	}
	return all
}

// allowed returns how many replicas the limiters allow, up to limit. If that is fewer, it fills in what stops one more.
func (tr *trial) allowed(shortfall *placement.Shortfall, shape *Shape, limit int32) (count int64) {
	if count = int64(limit); len(tr.governed) == 0 {
		return count
	}
	for _, a := range tr.allowances(shape) {
		if here := max(0, a.left) / a.each; here < count {
			count, *shortfall = here, placement.Shortfall{Cause: a.cause, Resource: a.resource}
			if a.resource != "" {
				shortfall.Amount = amount{a.resource, (here+1)*a.each - a.left}.quantity()
			}
		}
	}
	return count
}
