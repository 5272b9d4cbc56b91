package rebalancer

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/conditions"
	"github.com/atoll-fleet/atoll/internal/hub"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/rebalance"
)

// policy is a RebalancePolicy, compiled.
type policy struct {
	*rebalance.Policy
	object    *v1alpha1.RebalancePolicy
	workloads labels.Selector
}

// compile returns a selector that matches all if unset. The schema admits none that fails, and such a one would match nothing.
func compile(selector *metav1.LabelSelector) labels.Selector {
	compiled, err := metav1.LabelSelectorAsSelector(cmp.Or(selector, &metav1.LabelSelector{}))
	if err != nil {
		return labels.Nothing()
	}
	return compiled
}

func newPolicy(object *v1alpha1.RebalancePolicy) *policy {
	return &policy{rebalance.NewPolicy(object.Name, &object.Spec), object, compile(object.Spec.WorkloadSelector)}
}

func (p *policy) selects(namespace string, set labels.Set) bool {
	return (len(p.object.Spec.Namespaces) == 0 || slices.Contains(p.object.Spec.Namespaces, namespace)) && p.workloads.Matches(set)
}

func reaches(object *v1alpha1.RebalancePolicy, state *members.State) bool {
	return object.DeletionTimestamp == nil && compile(object.Spec.ClusterSelector).Matches(labels.Set(state.Labels))
}

// policiesOf returns those that select a member, by name. With none it returns the
// defaults, without a name: they start nothing, and show what could be reclaimed.
func (r *Rebalancer) policiesOf(state *members.State) (policies []*policy) {
	for _, object := range r.Hub.RebalancePolicies.List() {
		if reaches(object, state) {
			policies = append(policies, newPolicy(object))
		}
	}
	slices.SortFunc(policies, func(a, b *policy) int { return cmp.Compare(a.Name, b.Name) })
	if len(policies) == 0 {
		return []*policy{newPolicy(&v1alpha1.RebalancePolicy{})}
	}
	return policies
}

func (r *Rebalancer) reviewPolicies() {
	for _, object := range r.Hub.RebalancePolicies.List() {
		r.policies.AddAfter(object.Name, actingPause)
	}
}

// reconcilePolicy writes a policy's status, once each of its members has been heard on it.
func (r *Rebalancer) reconcilePolicy(ctx context.Context, name string) (time.Duration, error) {
	object := r.Hub.RebalancePolicies.Get(types.NamespacedName{Name: name})
	if object == nil {
		return 0, nil
	}
	var t tally
	for _, state := range r.Fleet.States() {
		if !reaches(object, state) {
			continue
		}
		latest, heard := r.readingOf(object, state)
		if !heard {
			return 0, nil
		}
		t.add(state.Name, latest)
	}
	status := v1alpha1.RebalancePolicyStatus{ObservedGeneration: object.Generation}
	status.Conditions = conditions.Succeed(object.Status.Conditions, t.conditions(), object.Generation, metav1.Now())
	if equality.Semantic.DeepEqual(object.Status, status) {
		return 0, nil
	}
	_, err := r.Hub.RebalancePolicies.PatchStatus(ctx, r.Hub.Client, object, hub.Set("/status", status))
	return 0, client.IgnoreNotFound(err)
}

func (r *Rebalancer) readingOf(object *v1alpha1.RebalancePolicy, state *members.State) (_ reading, heard bool) {
	if state.Registration.Spec.Prometheus == nil {
		return reading{problem: problemOf(errNoPrometheus)}, true
	}
	l := r.lane(state.Name)
	if l == nil || l.outcome.Load() == nil {
		return reading{}, false
	}
	o := l.outcome.Load()
	if o.policies == nil {
		return reading{problem: o.Problem}, true
	}
	latest := o.policies[object.UID]
	return latest, latest.generation == object.Generation
}

// tally gathers how a policy fares in its members.
type tally struct {
	read, partial []string
	// problems are in the order of their first members.
	problems []rebalance.Reason
	troubled map[rebalance.Reason][]string
}

func (t *tally) add(cluster string, r reading) {
	switch {
	case r.problem != rebalance.Reason{}:
		if t.troubled == nil {
			t.troubled = map[rebalance.Reason][]string{}
		}
		if t.troubled[r.problem] == nil {
			t.problems = append(t.problems, r.problem)
		}
		t.troubled[r.problem] = append(t.troubled[r.problem], cluster)
	case r.Partial:
		t.read, t.partial = append(t.read, cluster), append(t.partial, cluster)
	default:
		t.read = append(t.read, cluster)
	}
}

func (t *tally) conditions() (all []metav1.Condition) {
	var causes []string
	reason := ""
	for _, problem := range t.problems {
		causes = append(causes, "nothing is changed in "+strings.Join(t.troubled[problem], ", ")+": "+problem.Message)
		if reason == "" || reason == v1alpha1.ReasonNoPrometheus {
			reason = problem.Code
		}
	}
	switch message := strings.Join(causes, "; "); {
	case reason == v1alpha1.ReasonNoPrometheus:
		all = conditions.Stalled(reason, message+"; set that, or narrow clusterSelector")
	case reason != "":
		all = conditions.Reconciling(reason, message+"; this ends with the next whole answer")
	case len(t.read) == 0:
		all = conditions.Reconciling(v1alpha1.ReasonNoMatchingCluster, "clusterSelector matches no member; this ends when one joins")
	default:
		all = conditions.Ready(v1alpha1.ReasonActive, "usage is known in every member that it selects")
	}
	switch {
	case len(t.partial) > 0:
		return append(all, conditions.New(v1alpha1.ConditionHistoryComplete, false, v1alpha1.ReasonHistoryPartial,
			"history is partial in "+strings.Join(t.partial, ", ")+": without kube-state-metrics, only the pods that still run have one"))
	case len(t.read) > 0:
		return append(all, conditions.New(v1alpha1.ConditionHistoryComplete, true, v1alpha1.ReasonHistoryComplete, "pods that have gone count too"))
	}
	return all
}
