package whatif

import (
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/atoll-fleet/atoll/internal/render"
	"github.com/atoll-fleet/atoll/internal/snapshot"
)

// rest is a world that is at rest, as its replays see it. They only read it, so many may run at once.
type rest struct {
	*world
	saved *snapshot.Snapshot
	// workloads have the verdicts on the bindings that run pods. on has their keys by cluster.
	workloads map[key]verdict
	on        map[string][]key
	bindings  map[key]*snapshot.Binding
}

func atRest(w *world) *rest {
	r := &rest{world: w, saved: w.save(), workloads: map[key]verdict{}, on: map[string][]key{}, bindings: map[key]*snapshot.Binding{}}
	for i, b := range r.saved.Bindings {
		k := render.BindingKey(b.Spec.Source)
		r.bindings[k] = &r.saved.Bindings[i]
		if _, known := w.demands[k]; known && runsPods(&b.Spec) {
			r.workloads[k] = w.verdicts[k]
			for _, a := range b.Spec.Clusters {
				r.on[a.Name] = append(r.on[a.Name], k)
			}
		}
	}
	return r
}

// A replay plays one outage after another in one copy of a world. To undo one takes
// work only for what it has touched, where a new copy would take it for the whole fleet.
type replay struct {
	before *rest
	after  *world
	lost   []string
}

// play begins again from rest, and runs until the loss of some members has taken its course.
// It returns the workloads that have been ruled on, in order.
func (p *replay) play(ctx context.Context, lost []string) ([]key, error) {
	if err := p.rewind(); err != nil {
		return nil, err
	}
	w := p.after
	for _, name := range lost {
		if state := w.fleet.byName[name]; state.Healthy {
			state.Judged, state.Healthy, state.Since = true, false, w.now
			w.ledger.Detach(name, w.tables[name])
			p.lost = append(p.lost, name)
		}
		for _, k := range p.before.on[name] {
			w.enqueue(k)
		}
	}
	err := w.run(ctx)
	return slices.DeleteFunc(slices.SortedFunc(maps.Keys(w.ruled), compareKeys), func(k key) bool {
		_, is := p.before.workloads[k]
		return !is
	}), err
}

func (p *replay) rewind() (err error) {
	if p.after == nil {
		// Companions take no room, so their demands need not follow their users.
		if p.after, err = restore(p.before.saved, p.before.demands); err == nil {
			maps.Copy(p.after.verdicts, p.before.workloads)
		}
		return err
	}
	w := p.after
	for _, name := range p.lost {
		state, was := w.fleet.byName[name], p.before.fleet.byName[name]
		if state.Judged, state.Healthy, state.Since = was.Judged, true, was.Since; w.tables[name] != nil {
			w.ledger.Attach(name, w.tables[name])
		}
	}
	for _, table := range w.tables {
		table.Rewind()
	}
	for _, c := range w.observed {
		delete(w.copies, c)
	}
	for k := range w.ruled {
		w.arbiter.Forget(k)
		delete(w.verdicts, k)
		if v, is := p.before.workloads[k]; is {
			w.verdicts[k] = v
		}
		if saved := p.before.bindings[k]; saved != nil {
			w.restoreBinding(saved)
		} else if binding := w.hub.Bindings.Get(k); binding != nil {
			w.hub.Bindings.Gone(binding)
			w.arbiter.Review(k, nil)
		}
	}
	p.lost, w.now, w.observed, w.ruled, w.histories = nil, p.before.saved.Time.Time, nil, sets.New[key](), map[key]*history{}
	return nil
}
