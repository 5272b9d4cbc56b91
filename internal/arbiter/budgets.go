package arbiter

import (
	"slices"
	"time"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/atoll-fleet/atoll/internal/decision"
	"github.com/atoll-fleet/atoll/internal/placement"
	"github.com/atoll-fleet/atoll/internal/source"
)

// budgetLag is how long a member's budget may take to show an eviction.
const budgetLag = 10 * time.Second

// budgets are the PodDisruptionBudgets that one search meets. A member's holds in that member, and the hub's over the whole fleet.
type budgets struct {
	*Arbiter
	r    *Ruling
	read map[budgetScope][]budget
}

// budgetScope has no cluster for the hub.
type budgetScope struct{ cluster, namespace string }

type budget struct {
	*placement.Budget
	selector labels.Selector
}

func newBudgets(a *Arbiter, r *Ruling) *budgets {
	return &budgets{Arbiter: a, r: r, read: map[budgetScope][]budget{}}
}

// covers reports whether the budget selects the pods of a demand, which may be nil.
func (b budget) covers(demand *source.Demand) bool {
	return demand != nil && slices.ContainsFunc(demand.Needs.PodLabels, func(pod map[string]string) bool { return b.selector.Matches(labels.Set(pod)) })
}

// of returns those that cover a rival in a member, or with "" on the hub.
func (bs *budgets) of(v rival, cluster string) (covering []*placement.Budget) {
	scope := budgetScope{cluster, v.key.Namespace}
	if _, read := bs.read[scope]; !read && cluster == "" {
		bs.read[scope] = bs.onHub(scope.namespace)
	} else if !read {
		bs.read[scope] = bs.inMember(scope)
	}
	for _, b := range bs.read[scope] {
		if b.covers(v.demand) {
			covering = append(covering, b.Budget)
		}
	}
	return covering
}

func (bs *budgets) inMember(scope budgetScope) (all []budget) {
	for _, found := range bs.Ledger.Budgets(scope.cluster, scope.namespace) {
		b := budget{&placement.Budget{Allowed: found.Allowed}, found.Selector}
		for key, spec := range bs.books.read(bs.books.evicting) {
			demand, _ := bs.Catalog.Demand(key)
			for _, e := range spec.Evictions {
				if shown := e.Time.Add(budgetLag); key.Namespace == scope.namespace && e.Cluster == scope.cluster && bs.r.now.Before(shown) && b.covers(demand) {
					b.Allowed -= int32(len(e.Pods))
					bs.r.revisitAt(shown)
				}
			}
		}
		all = append(all, b)
	}
	return all
}

func (bs *budgets) onHub(namespace string) (all []budget) {
	for _, object := range bs.Hub.Budgets.In(namespace) {
		selector, err := metav1.LabelSelectorAsSelector(object.Spec.Selector)
		if err != nil {
			continue // The hub admits no such selector.
		}
		b := budget{&placement.Budget{}, selector}
		var expected, healthy int64
		for key, spec := range bs.books.in(namespace) {
			if demand, _ := bs.Catalog.Demand(key); !b.covers(demand) {
				continue
			}
			shares, pods := decision.SharesOf(spec), int64(sizeIn(spec, bs.books.size(key)).pods(""))
			expected += pods * max(int64(spec.Replicas), shares.Total())
			for cluster, share := range shares {
				if state := bs.Fleet.State(cluster); state != nil && state.Healthy {
					healthy += pods * int64(min(share, bs.Copies.Get(key, cluster).Ready))
				}
			}
		}
		// Pods that become ready free no room, so nothing else would bring the demand back.
		if b.Allowed = int32(healthy - mustRemain(object.Spec, expected)); healthy < expected {
			bs.r.revisitAt(bs.r.now.Add(Recheck))
		}
		all = append(all, b)
	}
	return all
}

// mustRemain rounds as the disruption controller does.
func mustRemain(spec policyv1.PodDisruptionBudgetSpec, expected int64) int64 {
	scaled := func(value *intstr.IntOrString) int64 {
		count, _ := intstr.GetScaledValueFromIntOrPercent(value, int(expected), true) // The hub has validated it.
		return int64(count)
	}
	switch {
	case spec.MaxUnavailable != nil:
		return max(0, expected-scaled(spec.MaxUnavailable))
	case spec.MinAvailable != nil:
		return scaled(spec.MinAvailable)
	}
	return 0
}
