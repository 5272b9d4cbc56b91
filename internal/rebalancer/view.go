package rebalancer

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/history"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/placement"
	"github.com/atoll-fleet/atoll/internal/rebalance"
	"github.com/atoll-fleet/atoll/internal/rebalancer/seen"
	"github.com/atoll-fleet/atoll/internal/render"
)

// view is a member as one turn sees it.
type view struct {
	*lane
	*rebalance.Cluster
	state    *members.State
	policies []*policy
	// evidence is nil unless it has just come.
	evidence *evidence
	objects  map[v1alpha1.WorkloadReference]*seen.Workload
	// central are the hub's autoscalers, by the sources that they scale.
	central map[v1alpha1.WorkloadReference]*rebalance.Autoscaler
	budgets map[string][]rebalance.Allowance
	issued  map[v1alpha1.WorkloadReference][]issued
}

// look puts together what the member, the hub and the evidence say.
func (l *lane) look(state *members.State, e *evidence, now time.Time) *view {
	v := &view{
		lane: l, state: state, policies: l.policiesOf(state), evidence: e, objects: l.mirror.Workloads(),
		Cluster: &rebalance.Cluster{Name: l.name, Now: now, Nodes: l.session.Table.Vacancies()},
		central: map[v1alpha1.WorkloadReference]*rebalance.Autoscaler{}, budgets: map[string][]rebalance.Allowance{},
	}
	v.Relocate = func(w *rebalance.Workload, replicas int32) map[string]int32 {
		return l.Placer.Elsewhere(render.BindingKey(*w.Source), l.name, replicas, now)
	}
	for _, hpa := range l.HPAs.List() {
		if target := seen.TargetOf(hpa); v1alpha1.ScalesCentrally(hpa.Labels) {
			v.central[target] = seen.Join(v.central[target], seen.ReadAutoscaler(hpa))
		}
	}
	abilities := seen.Abilities{Resize: l.session.ResizesPods()}
	if running, err := version.ParseGeneric(state.Version); err == nil {
		abilities.LowerMemoryLimit = running.AtLeast(version.MajorMinor(1, 34))
	}

	maps.DeleteFunc(v.objects, func(ref v1alpha1.WorkloadReference, object *seen.Workload) bool {
		return !placement.AllowsNamespace(state.Registration.Spec.AllowedNamespaces, ref.Namespace) && !v.owed(object)
	})
	waiting := v.waiting()
	for ref, object := range v.objects {
		w, set := object.Describe(abilities), labels.Set(object.Labels)
		if object.Stamp.Hub != "" {
			set = v.addPlacement(w, set, l.bindingOf(object.Object))
		}
		if binding := waiting[ref]; binding != nil && w.Source != nil {
			addWaiting(w, binding)
		}
		v.add(w, set)
	}
	for ref, binding := range waiting {
		if v.objects[ref] == nil {
			w := absent(ref, binding)
			v.add(w, v.addSource(w, nil, binding))
		}
	}
	slices.SortFunc(v.Workloads, func(a, b *rebalance.Workload) int { return rebalance.Compare(a.WorkloadReference, b.WorkloadReference) })
	v.remember()
	return v
}

// owed reports whether a plan has yet to end a hold on a workload, which it does even if the namespace has been closed meanwhile.
func (v *view) owed(object *seen.Workload) bool {
	return object.Held() && len(v.orders()[object.WorkloadReference]) > 0
}

func (v *view) add(w *rebalance.Workload, set labels.Set) {
	v.Workloads = append(v.Workloads, w)
	w.Ranges, w.Allowances = v.session.Table.Ranges(w.Namespace), v.allowances(w)
	at := slices.IndexFunc(v.policies, func(p *policy) bool { return p.selects(w.Namespace, set) })
	if at < 0 {
		return
	}
	p := v.policies[at]
	w.Policy, w.Usage = p.Policy, v.reading(p).Readings[w.WorkloadReference]
	switch r := v.reading(p); {
	case p.Name == "":
		w.Barred = rebalance.Reason{Code: rebalance.NotSelected, Message: "no RebalancePolicy selects its cluster"}
	case !r.sound():
		w.Barred = rebalance.Reason{Code: rebalance.NoMetrics, Message: cmp.Or(r.problem.Message, "its usage is being read")}
	}
}

// reading returns the fresh one for a policy, which may be nil. Without one it is not sound.
func (v *view) reading(p *policy) reading {
	if v.evidence == nil || p == nil || v.evidence.policies[p.object.UID].generation != p.object.Generation {
		return reading{}
	}
	return v.evidence.policies[p.object.UID]
}

func (r reading) sound() bool { return !r.taken.IsZero() && r.problem == rebalance.Reason{} }

func (v *view) policy(name string) *policy {
	if at := slices.IndexFunc(v.policies, func(p *policy) bool { return p.Name == name && name != "" }); at >= 0 {
		return v.policies[at]
	}
	return nil
}

func (v *view) interval() time.Duration {
	interval := longestInterval
	for _, p := range v.policies {
		interval = min(interval, p.SustainedFor/4)
	}
	return max(interval, shortestInterval)
}

func (v *view) queries() []query {
	queries := make([]query, len(v.policies))
	for i, p := range v.policies {
		pods, namespaces := map[types.NamespacedName]v1alpha1.WorkloadReference{}, sets.New[string]()
		for _, w := range v.Workloads {
			if w.Policy != p.Policy {
				continue
			}
			for _, pod := range w.Pods {
				pods[types.NamespacedName{Namespace: w.Namespace, Name: pod.Name}] = w.WorkloadReference
				namespaces.Insert(w.Namespace)
			}
		}
		queries[i] = query{history.Query{
			Now: v.Now, History: p.History, Recent: p.SustainedFor, Namespaces: sets.List(namespaces), Pods: pods, SLOs: p.object.Spec.SLOs,
		}, p.object.UID, p.object.Generation}
	}
	return queries
}
