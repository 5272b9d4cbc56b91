package arbiter

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/capacity"
	"github.com/atoll-fleet/atoll/internal/placement"
	"github.com/atoll-fleet/atoll/internal/source"
)

// rival is a less urgent binding.
type rival struct {
	key    types.NamespacedName
	spec   *v1alpha1.ResourceBindingSpec
	demand *source.Demand
	// name is the key as text, made once since sorting compares it often.
	name string
}

// divisible reports whether any one of its pods can be made to go by itself.
func (v rival) divisible() bool {
	return isOneOf(v.spec.Target, "Deployment.apps", "ReplicaSet.apps") && !v.demand.Rules.AllOrNothing
}

// loses returns the assignments that it would lose from, if it had to give way in a member.
func (v rival) loses(cluster string) []v1alpha1.Assignment {
	return slices.DeleteFunc(slices.Clone(v.spec.Clusters), func(a v1alpha1.Assignment) bool {
		return a.Running() == 0 || a.Name != cluster && !v.demand.Rules.AllOrNothing
	})
}

// preemptible reports whether a binding's replicas may be taken in a member. demand may be nil.
func preemptible(spec *v1alpha1.ResourceBindingSpec, demand *source.Demand, cluster string) bool {
	return demand != nil && demand.Invalid == nil && !demand.Anchored && !demand.Suspend.Scheduling && !demand.Suspend.Covers(cluster) &&
		!spec.Released && spec.Finished == nil && spec.ReplicaOwner != v1alpha1.ReplicasByMember
}

// unwritable are the states of a copy whose count would not fall.
var unwritable = []v1alpha1.CopyState{v1alpha1.CopyRenderFailed, v1alpha1.CopyRefused, v1alpha1.CopyHeld, v1alpha1.CopyConflict}

// rivals are those from which one demand may take.
type rivals struct {
	*Arbiter
	r *Ruling
	// all has the youngest first.
	all     []rival
	budgets *budgets
	behind  map[*placement.Victim]rival
	// podless counts each one's replicas in each member that have no pod on a node.
	podless map[placed]int32
}

type placed struct {
	key     types.NamespacedName
	cluster string
}

func newRivals(a *Arbiter, r *Ruling, mayPreempt bool) *rivals {
	rs := &rivals{Arbiter: a, r: r, budgets: newBudgets(a, r), behind: map[*placement.Victim]rival{}, podless: map[placed]int32{}}
	if !mayPreempt {
		return rs
	}
	for key, spec := range a.books.below(r.Spec.Priority) {
		demand, _ := a.Catalog.Demand(key)
		if demand == nil || key == r.Key {
			continue
		}
		// A binding's priority may have yet to follow its class's.
		if priority, _ := a.Priority(demand, nil); priority < r.Spec.Priority {
			rs.all = append(rs.all, rival{key, spec, demand, key.String()})
		}
	}
	slices.SortFunc(rs.all, func(x, y rival) int {
		return cmp.Or(y.demand.Object.GetCreationTimestamp().Compare(x.demand.Object.GetCreationTimestamp().Time), cmp.Compare(y.name, x.name))
	})
	return rs
}

// in returns the victims that there could be in a member.
func (rs *rivals) in(cluster string, survey *capacity.Survey) (victims []*placement.Victim) {
	for _, v := range rs.all {
		assignment, _ := v.spec.Assignment(cluster)
		if assignment.Running() == 0 || !preemptible(v.spec, v.demand, cluster) || slices.Contains(unwritable, rs.Copies.Get(v.key, cluster).State) {
			continue
		}
		occupants := survey.Occupants(v.key, OwnerOf(v.spec.Target))
		var budgets []*placement.Budget
		var replicas, ready int32
		for _, lost := range v.loses(cluster) {
			budgets = append(budgets, rs.budgets.of(v, lost.Name)...)
			seen := rs.Copies.Get(v.key, lost.Name)
			if seen.Status == "" {
				seen.Ready = lost.Running() // Unknown is not unready.
			}
			replicas, ready = replicas+lost.Running(), ready+seen.Ready
		}
		budgets = append(budgets, rs.budgets.of(v, "")...)
		enlist := func(replicas, disrupts int32, occupants ...capacity.Occupant) {
			victim := &placement.Victim{Priority: v.spec.Priority, Replicas: replicas, Budgets: budgets, Disrupts: disrupts}
			survey.Enlist(victim, occupants...)
			victims, rs.behind[victim] = append(victims, victim), v
		}
		if !v.divisible() {
			if len(occupants) > 0 {
				pods := sizeIn(v.spec, rs.books.size(v.key)).pods(cluster)
				enlist(replicas*pods, min(ready, replicas)*pods, occupants...)
			}
			continue
		}

		// In a rollout there may be seats and pods for one replica, or two pods.
		seats := len(occupants) - len(podsAmong(occupants))
		pods := occupants[seats:min(len(occupants), seats+int(replicas))]
		podless := int(replicas) - len(pods)
		rs.podless[placed{v.key, cluster}] = int32(podless)
		for _, seat := range occupants[:min(seats, podless)] {
			enlist(1, 0, seat)
		}
		for _, pod := range pods {
			enlist(1, min(ready, 1), pod)
		}
	}
	return victims
}

func podsAmong(occupants []capacity.Occupant) (pods []v1alpha1.PodReference) {
	for _, o := range occupants {
		if o.Pod.Name != "" {
			pods = append(pods, o.Pod)
		}
	}
	return pods
}

// ask adds what the chosen victims of one member mean for their bindings.
func (rs *rivals) ask(asked []v1alpha1.Victim, cluster string, survey *capacity.Survey, chosen []*placement.Victim) []v1alpha1.Victim {
	entry := func(v rival, cluster string) *v1alpha1.Victim {
		at := slices.IndexFunc(asked, func(other v1alpha1.Victim) bool { return other.Source == v.spec.Source && other.Cluster == cluster })
		if at < 0 {
			id := fmt.Sprintf("%.8s-%x-%d", rs.r.Spec.SourceUID, rs.r.now.UnixMilli(), len(asked))
			at, asked = len(asked), append(asked, v1alpha1.Victim{Source: v.spec.Source, Eviction: v1alpha1.Eviction{ID: id, Cluster: cluster, Time: stamp(rs.r.now)}})
		}
		return &asked[at]
	}
	for _, victim := range chosen {
		v := rs.behind[victim]
		e := entry(v, cluster)
		e.Pods = append(e.Pods, podsAmong(survey.Behind(victim))...)
		switch {
		case !v.divisible():
			for _, lost := range v.loses(cluster) {
				entry(v, lost.Name).Replicas = lost.Running()
			}
		case len(e.Pods) == 0:
			e.Replicas++
		default:
			// Its controller gives up the replicas that have no node before any that has one.
			e.Replicas = int32(len(e.Pods)) + rs.podless[placed{v.key, cluster}]
		}
	}
	return asked
}
