package whatif

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/manifest"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/override"
	"github.com/atoll-fleet/atoll/internal/render"
	"github.com/atoll-fleet/atoll/internal/selection"
	"github.com/atoll-fleet/atoll/internal/snapshot"
	"github.com/atoll-fleet/atoll/internal/source"
)

// Forecast is what applying some files would change.
type Forecast struct {
	Basis `json:",inline"`

	Changes []Change `json:"changes"`
}

// Plan applies some documents to a copy of the fleet. namespace is for those that name none.
func Plan(ctx context.Context, s *snapshot.Snapshot, documents []manifest.Document, namespace string) (*Forecast, error) {
	return planDocuments(ctx, s, documents, namespace, false)
}

// Replace is Plan for one object as the hub would store it, so a suspension that it lacks is lifted.
func Replace(ctx context.Context, s *snapshot.Snapshot, object *unstructured.Unstructured) (*Forecast, error) {
	data, err := object.MarshalJSON()
	if err != nil {
		return nil, err
	}
	documents, err := manifest.Parse(object.GetName(), bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return planDocuments(ctx, s, documents, object.GetNamespace(), true)
}

func planDocuments(ctx context.Context, s *snapshot.Snapshot, documents []manifest.Document, namespace string, whole bool) (*Forecast, error) {
	before, err := settled(ctx, s)
	if err != nil {
		return nil, err
	}
	a := newApplier(before, namespace)
	a.whole = whole
	if err := a.apply(ctx, documents); err != nil {
		return nil, err
	}
	after, err := restore(a.Snapshot, nil)
	if err != nil {
		return nil, err
	}
	after.catalog.earlier = before.demands
	if err := after.run(ctx); err != nil {
		return nil, err
	}

	f := &Forecast{Basis: before.basis(), Changes: []Change{}}
	f.Notes = append(f.Notes, a.notes...)
	unsized := 0
	for k := range sets.New(before.bound()...).Insert(after.bound()...) {
		c := planned(k, before, after)
		if len(c.Effects) > 0 {
			f.Changes = append(f.Changes, c)
		}
		if c.Has(Overridden) && after.catalog.objects[k].Reading != nil && runsPods(after.spec(k)) {
			unsized++
		}
	}
	sortChanges(f.Changes)
	if unsized > 0 {
		f.Notes = append(f.Notes, fmt.Sprintf("a snapshot has no specs of custom kinds, so %d of the overridden workloads are taken to keep their size", unsized))
	}
	for _, ref := range a.applied {
		if after.demands[render.BindingKey(ref)] == nil && !interpreter.Inert(ref.GroupVersionKind().GroupKind()) {
			f.Notes = append(f.Notes, fmt.Sprintf("no policy selects %s", ref))
		}
	}
	return f, nil
}

func planned(k key, before, after *world) Change {
	c := compare(k, before, after, (*world).shares)
	was, is := before.spec(k), after.spec(k)
	existed, gone := before.hub.Bindings.Get(k) != nil, after.hub.Bindings.Get(k) == nil
	if len(c.Effects) == 0 && !maps.Equal(c.Before, c.After) {
		c.add(Placed, len(c.Before) == 0 || !runsPods(is) && grows(c.Before, c.After))
		c.add(Removed, len(c.Effects) == 0 && !runsPods(is))
		c.add(Scaled, len(c.Effects) == 0)
	}
	if gone {
		c.Missing = 0
		return c
	}

	if existed {
		earlier, later := before.demands[k], after.demands[k]
		if valid(earlier) && valid(later) && is.Revision == later.Manifest.Revision {
			c.add(Resized, !sameSize(earlier, later))
			c.OverriddenIn = after.overriddenIn(k, earlier, later)
			c.add(Overridden, len(c.OverriddenIn) > 0)
		}
		c.add(Released, is.Released && !was.Released)
		if !is.Released && is.Policy != nil && (was.Released || !equality.Semantic.DeepEqual(was.Policy, is.Policy)) {
			c.Policy = is.Policy
			c.add(Reassigned, true)
		}
		if earlier != nil && later != nil {
			c.add(Suspended, suspendsMore(later.Suspend, earlier.Suspend))
			c.add(Resumed, suspendsMore(earlier.Suspend, later.Suspend))
		}
	}
	if wait := after.verdicts[k].wait; wait.Reason != "" && (len(c.Effects) > 0 || c.Missing > 0 || wait.Reason != before.verdicts[k].wait.Reason) {
		c.Reason, c.Message = wait.Reason, wait.Message
		c.add(Waiting, true)
	}
	// A new object with no replicas has no shares to show, and neither has a lower count of those that wait.
	c.add(Placed, len(c.Effects) == 0 && !existed)
	c.add(Scaled, len(c.Effects) == 0 && before.wanted(k) != c.Replicas)
	return c
}

func suspendsMore(s, than v1alpha1.Suspend) bool {
	return s.Scheduling && !than.Scheduling || s.Delivery && !than.Delivery || slices.ContainsFunc(s.DeliveryTo, func(name string) bool { return !than.Covers(name) })
}

// overriddenIn returns those of a binding's clusters in which two demands have different overrides.
func (w *world) overriddenIn(k key, earlier, later *source.Demand) (clusters []string) {
	if earlier.Manifest.Revision == later.Manifest.Revision {
		return nil
	}
	old, next := overridesOf(earlier), overridesOf(later)
	for _, a := range w.spec(k).Clusters {
		if state := w.fleet.State(a.Name); state != nil && !a.Remove && !equality.Semantic.DeepEqual(applying(old, state), applying(next, state)) {
			clusters = append(clusters, a.Name)
		}
	}
	return clusters
}

func applying(rules []override.Rule, in *members.State) (changes []v1alpha1.Overriders) {
	for _, rule := range rules {
		if clusters, err := selection.Clusters(rule.ClusterMatch); err == nil && clusters.Matches(in.Name, in.Registration.Spec.Region, in.Labels) {
			changes = append(changes, rule.Overriders)
		}
	}
	return changes
}
