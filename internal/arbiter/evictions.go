package arbiter

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/capacity"
	"github.com/atoll-fleet/atoll/internal/render"
)

const (
	// evictionLife is how long an eviction's pods are expected to go, and its record kept.
	evictionLife = 2 * time.Minute
	// heedWait is how long other searches wait for a victim to take in what it has been asked.
	heedWait = 10 * time.Second
)

// giveWay takes from a binding what more urgent ones have asked of it.
//
// A preemption is one write, of the preemptor's nomination. Each victim derives its
// loss from that and records having done so, so a restart neither loses nor repeats any.
func (a *Arbiter) giveWay(r *Ruling, priority int32) {
	if r.Binding == nil {
		return
	}
	nominees, asked := a.books.read(a.books.nominees), map[string]bool{}
	maps.DeleteFunc(nominees, func(_ types.NamespacedName, nominee *v1alpha1.ResourceBindingSpec) bool {
		return !slices.ContainsFunc(nominee.Nomination.Victims, func(victim v1alpha1.Victim) bool { return render.BindingKey(victim.Source) == r.Key })
	})
	var losses []string
	for _, key := range slices.SortedFunc(maps.Keys(nominees), func(x, y types.NamespacedName) int { return cmp.Compare(x.String(), y.String()) }) {
		nominee, stored := nominees[key], a.Hub.Bindings.Get(key)
		for _, victim := range nominee.Nomination.Victims {
			if render.BindingKey(victim.Source) != r.Key {
				continue
			}
			if asked[victim.ID] = true; heeded(&r.Spec, victim) || stored == nil || !asks(stored.Spec.Nomination, victim) {
				continue
			}
			e := victim.Eviction
			// It may have become more urgent, or another object, since it was chosen; or that was too long ago.
			if priority >= nominee.Priority || !preemptible(&r.Spec, r.Demand, e.Cluster) || e.Time.Before(&r.Binding.CreationTimestamp) || r.now.Sub(e.Time.Time) > evictionLife {
				e.Replicas, e.Pods = 0, nil
			}
			e.Replicas, e.Time = shrink(&r.Spec, e), stamp(r.now)
			if r.Spec.Evictions = append(slices.Clone(r.Spec.Evictions), e); e.Replicas > 0 {
				losses = append(losses, fmt.Sprintf("%d in %s to %s", e.Replicas, e.Cluster, nominee.Source))
			}
		}
	}
	if len(losses) > 0 {
		r.Moved = true
		r.Spec.LastMove = &v1alpha1.Move{Reason: v1alpha1.ReasonPreempted, Message: "replicas were preempted: " + strings.Join(losses, ", "), Time: stamp(r.now)}
	}
	r.Spec.Evictions = slices.DeleteFunc(slices.Clone(r.Spec.Evictions), func(e v1alpha1.Eviction) bool {
		end := e.Time.Add(evictionLife)
		if r.now.Before(end) || asked[e.ID] {
			r.revisitAt(later(end, r.now.Add(Recheck)))
			return false
		}
		return true
	})
}

func heeded(spec *v1alpha1.ResourceBindingSpec, victim v1alpha1.Victim) bool {
	return slices.ContainsFunc(spec.Evictions, func(e v1alpha1.Eviction) bool { return e.ID == victim.ID })
}

func asks(n *v1alpha1.Nomination, victim v1alpha1.Victim) bool {
	return n != nil && slices.ContainsFunc(n.Victims, func(other v1alpha1.Victim) bool { return other.ID == victim.ID })
}

// shrink takes replicas from a member, first those that were leaving anyway, and returns how many there were.
func shrink(spec *v1alpha1.ResourceBindingSpec, e v1alpha1.Eviction) (taken int32) {
	spec.Clusters = slices.Clone(spec.Clusters)
	for i := range spec.Clusters {
		if a := &spec.Clusters[i]; a.Name == e.Cluster {
			taken = min(e.Replicas, a.Running())
			leaving := min(taken, a.Leaving)
			a.Leaving, a.Replicas = a.Leaving-leaving, a.Replicas-(taken-leaving)
		}
	}
	return taken
}

// unheeded returns until when to wait for victims that have yet to take in what
// they were asked, or zero. A search before then would choose the same pods again.
func (a *Arbiter) unheeded(r *Ruling) (until time.Time) {
	for key, nominee := range a.books.read(a.books.nominees) {
		patience := heedWait
		if key == r.Key {
			patience = evictionLife
		}
		for _, victim := range nominee.Nomination.Victims {
			spec := a.books.get(render.BindingKey(victim.Source))
			if end := victim.Time.Add(patience); spec != nil && !heeded(spec, victim) && r.now.Before(end) {
				until = later(until, end)
			}
		}
	}
	return until
}

// doomed returns, by member, the pods that evictions name.
func (a *Arbiter) doomed(now time.Time) map[string]map[types.UID]capacity.Owner {
	clusters := map[string]map[types.UID]capacity.Owner{}
	for _, spec := range a.books.read(a.books.evicting) {
		for _, e := range spec.Evictions {
			if clusters[e.Cluster] == nil {
				clusters[e.Cluster] = map[types.UID]capacity.Owner{}
			}
			for _, pod := range e.Pods {
				if now.Sub(e.Time.Time) < evictionLife {
					clusters[e.Cluster][pod.UID] = OwnerOf(spec.Target)
				}
			}
		}
	}
	return clusters
}
