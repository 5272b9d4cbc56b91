package whatif

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/capacity"
	"github.com/atoll-fleet/atoll/internal/decision"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/render"
	"github.com/atoll-fleet/atoll/internal/snapshot"
)

const (
	// lookahead is how far a run goes beyond the longest timer that is set for an outage. It covers the default timers.
	lookahead = 5 * time.Minute
	// maxWrites is more than any one binding needs in a run that comes to rest.
	maxWrites = 10000
)

// history is what has befallen a binding in one run.
type history struct {
	writes int
	// changed is when its shares first did.
	changed     time.Time
	preemptions []Preemption
}

// settled returns the world that a snapshot is heading for if nothing else happens.
func settled(ctx context.Context, s *snapshot.Snapshot) (*world, error) {
	w, err := restore(withoutTerminating(s), nil)
	if err != nil {
		return nil, err
	}
	for _, k := range w.bound() {
		w.undelivered[k] = w.spec(k)
	}
	return w, w.run(ctx)
}

func withoutTerminating(s *snapshot.Snapshot) *snapshot.Snapshot {
	s = new(*s)
	s.Members = slices.Clone(s.Members)
	for i, m := range s.Members {
		if m.Inventory == nil {
			continue
		}
		inventory := *m.Inventory
		inventory.PodGroups = slices.Clone(inventory.PodGroups)
		for j, group := range inventory.PodGroups {
			inventory.PodGroups[j].Pods = slices.DeleteFunc(slices.Clone(group.Pods), func(p capacity.PodRecord) bool {
				return p.GoneBy != nil && s.Time.Sub(p.GoneBy.Time) < capacity.Overstay
			})
		}
		s.Members[i].Inventory = &inventory
	}
	return s
}

// run goes on until nothing more is to be expected. As in a real fleet, decisions are much
// quicker than members, and members than timers.
func (w *world) run(ctx context.Context) error {
	for start := w.now; ; {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case w.refresh(ctx, true):
		case w.due.Len() > 0:
			for w.due.Len() > 0 && ctx.Err() == nil {
				if err := w.rule(w.due.next()); err != nil {
					return err
				}
			}
		case len(w.undelivered) > 0:
			w.deliver()
		case w.refresh(ctx, false):
		case !w.advance(start.Add(w.longestTimer() + lookahead)):
			return nil
		}
	}
}

// refresh takes in the demands that have changed, and reports whether there were any.
func (w *world) refresh(ctx context.Context, patient bool) bool {
	if w.catalog == nil {
		return false
	}
	fresh := w.catalog.refresh(ctx, patient)
	maps.Copy(w.demands, fresh)
	for k := range fresh {
		w.enqueue(k)
	}
	return len(fresh) > 0
}

func (w *world) longestTimer() (longest time.Duration) {
	if !slices.ContainsFunc(w.fleet.states, func(state *members.State) bool { return !state.Healthy }) {
		return 0
	}
	for _, d := range w.demands {
		if valid(d) && d.Rules.Failover != nil {
			for _, timer := range []*metav1.Duration{d.Rules.Failover.After, d.Rules.Failover.PreemptAfter} {
				longest = max(longest, cmp.Or(timer, &metav1.Duration{}).Duration)
			}
		}
	}
	return longest
}

// advance moves the clock to when something is next due, unless that is after the end.
func (w *world) advance(end time.Time) bool {
	var next time.Time
	for _, v := range w.verdicts {
		if v.revisit.After(w.now) {
			next = decision.Sooner(next, v.revisit)
		}
	}
	if next.IsZero() || next.After(end) {
		return false
	}
	w.now = next
	for k, v := range w.verdicts {
		if v.revisit.Equal(next) {
			w.enqueue(k)
		}
	}
	return true
}

func (w *world) enqueue(k key) {
	if !w.due.keys.Has(k) {
		w.due.add(w.arbiter.Ticket(k))
	}
}

func (w *world) wakeParked() {
	for k, v := range w.verdicts {
		if v.parked {
			w.enqueue(k)
		}
	}
}

// rule is the scheduler's step, with a hub that takes every write at once.
func (w *world) rule(k key) error {
	demand, known := w.demands.Demand(k)
	binding := w.hub.Bindings.Get(k)
	w.ruled.Insert(k)
	if delete(w.verdicts, k); w.arbiter.Review(k, binding) {
		w.wakeParked()
	}
	if demand == nil {
		if known && binding != nil && !binding.Spec.Released {
			released := binding.Spec
			released.Released = true
			return w.write(k, released)
		}
		return nil
	}

	r := w.arbiter.Rule(k, demand, binding, w.now)
	r.Plan.Release()
	w.verdicts[k] = verdict{r.Wait, r.Parked, r.Revisit}
	switch {
	case demand.FollowsOnly && len(r.Spec.Clusters) == 0 && (demand.Invalid == nil || len(demand.Follows) == 0):
		if binding != nil {
			w.hub.Bindings.Gone(binding)
			delete(w.undelivered, k)
		}
		w.arbiter.Review(k, nil)
	case binding == nil || !same(&binding.Spec, &r.Spec):
		return w.write(k, r.Spec)
	}
	return nil
}

// same tries quicker ways before the one that is sure.
func same(a, b *v1alpha1.ResourceBindingSpec) bool {
	alike := slices.EqualFunc(a.Clusters, b.Clusters, func(x, y v1alpha1.Assignment) bool { return x.Name == y.Name && x.Replicas == y.Replicas })
	return alike && (reflect.DeepEqual(a, b) || equality.Semantic.DeepEqual(a, b))
}

func (w *world) write(k key, spec v1alpha1.ResourceBindingSpec) error {
	before := cmp.Or(w.hub.Bindings.Get(k), &v1alpha1.ResourceBinding{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(w.now).Rfc3339Copy()}})
	binding := w.store(k, before.CreationTimestamp, before.Generation+1, spec)
	w.arbiter.Charge(k, &binding.Spec)
	w.undelivered[k] = cmp.Or(w.undelivered[k], &before.Spec)
	if w.enqueue(k); spec.Nomination != nil {
		for _, victim := range spec.Nomination.Victims {
			w.enqueue(render.BindingKey(victim.Source))
		}
	}

	h := cmp.Or(w.histories[k], &history{})
	if w.histories[k] = h; h.changed.IsZero() && !maps.Equal(decision.SharesOf(&before.Spec), decision.SharesOf(&spec)) {
		h.changed = w.now
	}
	for _, e := range spec.Evictions {
		if e.Replicas > 0 && !has(before.Spec.Evictions, e) {
			h.preemptions = append(h.preemptions, Preemption{Cluster: e.Cluster, Replicas: e.Replicas, By: w.preemptor(e.ID)})
		}
	}
	if h.writes++; h.writes > maxWrites {
		return fmt.Errorf("the fleet does not come to rest: the decision on %s keeps changing", spec.Source)
	}
	return nil
}

// preemptor returns who has asked for an eviction.
func (w *world) preemptor(id string) v1alpha1.ObjectReference {
	for _, b := range w.hub.Bindings.List() {
		if n := b.Spec.Nomination; n != nil && slices.ContainsFunc(n.Victims, func(v v1alpha1.Victim) bool { return v.ID == id }) {
			return b.Spec.Source
		}
	}
	return v1alpha1.ObjectReference{}
}
