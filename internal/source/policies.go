package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/hub"
	"github.com/atoll-fleet/atoll/internal/override"
	"github.com/atoll-fleet/atoll/internal/selection"
)

const (
	// policyDelay lets the policies of one file all arrive before any acts on existing objects.
	policyDelay = 300 * time.Millisecond
	// overrideLinger keeps a deleted override in force for a moment. Deleted along
	// with its propagation policy, in either order, it then changes nothing.
	overrideLinger = 5 * time.Second
)

// policyID identifies a policy of any of the four kinds.
type policyID struct {
	v1alpha1.PolicyReference
	// Namespace is empty for a cluster-wide policy.
	Namespace string
}

// policy is one policy of any of the four kinds, made ready for use.
type policy struct {
	id         policyID
	uid        types.UID
	generation int64
	selectors  []v1alpha1.ResourceSelector
	// invalid is set when it cannot be made ready.
	invalid error
	deleted bool

	// A propagation policy has these two, and an override policy the third.
	propagation *v1alpha1.PropagationPolicySpec
	selector    selection.Selector
	override    *override.Policy

	// report writes its status, if that has changed.
	report func(context.Context, client.Client, tally) error
}

func (p *policy) names(kind schema.GroupKind) bool {
	return slices.ContainsFunc(p.selectors, func(s v1alpha1.ResourceSelector) bool { return kindOf(s).GroupKind() == kind })
}

// maySelect reports whether a policy selects an object as any of some kinds, or has selectors that cannot be read.
func (p *policy) maySelect(object metav1.Object, kinds []schema.GroupVersionKind) bool {
	selector, err := selection.Objects(p.id.Namespace, p.selectors)
	return err != nil || slices.ContainsFunc(kinds, func(kind schema.GroupVersionKind) bool { return selector.Match(kind, object) != selection.None })
}

func kindOf(s v1alpha1.ResourceSelector) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(s.APIVersion, s.Kind)
}

// policies is every propagation and override policy.
type policies struct {
	changed func(before, after *policy)

	mu          sync.RWMutex
	byNamespace map[string]map[policyID]*policy
	selected    map[schema.GroupVersionKind]int // by how many selectors of propagation policies
}

func newPolicies(changed func(before, after *policy)) *policies {
	return &policies{changed: changed, byNamespace: map[string]map[policyID]*policy{}, selected: map[schema.GroupVersionKind]int{}}
}

// sync is the one place that tells the namespaced kinds from their cluster-wide forms.
func (ps *policies) sync(ctx context.Context, h *hub.Hub) error {
	return errors.Join(
		follow(ctx, h, ps, "OverridePolicy", &v1alpha1.OverridePolicy{}, readOverride, overrideStatus,
			func(p *v1alpha1.OverridePolicy) (v1alpha1.OverridePolicySpec, v1alpha1.OverridePolicyStatus) {
				return p.Spec, p.Status
			}),
		follow(ctx, h, ps, "ClusterOverridePolicy", &v1alpha1.ClusterOverridePolicy{}, readOverride, overrideStatus,
			func(p *v1alpha1.ClusterOverridePolicy) (v1alpha1.OverridePolicySpec, v1alpha1.OverridePolicyStatus) {
				return p.Spec, p.Status
			}),
		follow(ctx, h, ps, "PropagationPolicy", &v1alpha1.PropagationPolicy{}, readPropagation, propagationStatus,
			func(p *v1alpha1.PropagationPolicy) (v1alpha1.PropagationPolicySpec, v1alpha1.PropagationPolicyStatus) {
				return p.Spec, p.Status
			}),
		follow(ctx, h, ps, "ClusterPropagationPolicy", &v1alpha1.ClusterPropagationPolicy{}, readPropagation, propagationStatus,
			func(p *v1alpha1.ClusterPropagationPolicy) (v1alpha1.PropagationPolicySpec, v1alpha1.PropagationPolicyStatus) {
				return p.Spec, p.Status
			}),
	)
}

func follow[T hub.Object, Spec, Status any](
	ctx context.Context, h *hub.Hub, ps *policies, kind string, example T,
	read func(*policy, metav1.Object, Spec), status func(Status, tally) Status, parts func(T) (Spec, Status),
) error {
	var none T
	store := hub.NewStore[T]()
	store.OnChange(func(before, after T) {
		object := cmp.Or(after, before)
		id := policyID{v1alpha1.PolicyReference{Kind: kind, Name: object.GetName()}, object.GetNamespace()}
		if after == none {
			ps.remove(id)
			return
		}
		if known := ps.get(id); known != nil && known.uid == after.GetUID() && known.generation == after.GetGeneration() {
			return
		}
		p := &policy{id: id, uid: after.GetUID(), generation: after.GetGeneration()}
		spec, _ := parts(after)
		read(p, after, spec)
		p.report = func(ctx context.Context, c client.Client, t tally) error {
			latest := store.Get(client.ObjectKeyFromObject(after))
			if latest == none {
				return nil
			}
			_, recorded := parts(latest)
			return writeStatus(ctx, c, store, latest, recorded, status(recorded, t))
		}
		ps.swap(id, func(*policy) *policy { return p })
	})
	return store.Follow(ctx, h.Informers, example)
}

func readPropagation(p *policy, _ metav1.Object, spec v1alpha1.PropagationPolicySpec) {
	p.selectors, p.propagation = spec.ResourceSelectors, &spec
	p.selector, p.invalid = selection.Objects(p.id.Namespace, spec.ResourceSelectors)
}

func readOverride(p *policy, object metav1.Object, spec v1alpha1.OverridePolicySpec) {
	p.selectors = spec.ResourceSelectors
	p.override, p.invalid = override.Compile(p.id.Kind, object, spec)
}

func (ps *policies) remove(id policyID) {
	var lingering *policy
	ps.swap(id, func(p *policy) *policy {
		if p != nil && p.override != nil {
			lingering = new(*p)
			lingering.deleted = true
		}
		return lingering
	})
	if lingering == nil {
		return
	}
	time.AfterFunc(overrideLinger, func() {
		ps.swap(id, func(p *policy) *policy {
			if p == lingering {
				return nil
			}
			return p
		})
	})
}

// swap replaces a policy, which may be nil, with another that may be.
func (ps *policies) swap(id policyID, next func(current *policy) *policy) {
	ps.mu.Lock()
	if ps.byNamespace[id.Namespace] == nil {
		ps.byNamespace[id.Namespace] = map[policyID]*policy{}
	}
	scope := ps.byNamespace[id.Namespace]
	before := scope[id]
	after := next(before)
	if scope[id] = after; after == nil {
		delete(scope, id)
	}
	if len(scope) == 0 {
		delete(ps.byNamespace, id.Namespace)
	}
	ps.count(before, -1)
	ps.count(after, +1)
	ps.mu.Unlock()
	if before != after {
		ps.changed(before, after)
	}
}

func (ps *policies) count(p *policy, delta int) {
	if p == nil || p.propagation == nil {
		return
	}
	for _, s := range p.selectors {
		if ps.selected[kindOf(s)] += delta; ps.selected[kindOf(s)] == 0 {
			delete(ps.selected, kindOf(s))
		}
	}
}

func (ps *policies) get(id policyID) *policy {
	ps.mu.RLock()
	defer ps.mu.RUnlock()
	return ps.byNamespace[id.Namespace][id]
}

func (ps *policies) selectedKinds() sets.Set[schema.GroupVersionKind] {
	ps.mu.RLock()
	defer ps.mu.RUnlock()
	return sets.KeySet(ps.selected)
}

// selecting returns the policies that name a kind.
func (ps *policies) selecting(kind schema.GroupVersionKind) (ids []policyID) {
	ps.mu.RLock()
	defer ps.mu.RUnlock()
	for _, scope := range ps.byNamespace {
		for id, p := range scope {
			if p.names(kind.GroupKind()) {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// reaching returns the policies that can reach into a namespace, in no order.
func (ps *policies) reaching(namespace string) []*policy {
	ps.mu.RLock()
	defer ps.mu.RUnlock()
	reach := slices.Collect(maps.Values(ps.byNamespace[""]))
	if namespace != "" {
		reach = slices.AppendSeq(reach, maps.Values(ps.byNamespace[namespace]))
	}
	return reach
}

// overridesOf returns the rules for an object that counts as any of some kinds.
// It is an error if an override that cannot be read may have been meant for it.
func (ps *policies) overridesOf(object metav1.Object, kinds ...schema.GroupVersionKind) (rules []override.Rule, from []policyID, err error) {
	var usable []*override.Policy
	for _, p := range ps.reaching(object.GetNamespace()) {
		switch {
		case p.propagation != nil || !slices.ContainsFunc(kinds, func(kind schema.GroupVersionKind) bool { return p.names(kind.GroupKind()) }):
		case p.invalid != nil:
			if p.maySelect(object, kinds) {
				return nil, nil, fmt.Errorf("%s is invalid, and may be meant for this object: %w", p.id.PolicyReference, p.invalid)
			}
		case len(override.Select([]*override.Policy{p.override}, object, kinds...)) > 0:
			usable, from = append(usable, p.override), append(from, p.id)
		}
	}
	return override.Select(usable, object, kinds...), from, nil
}

// policyChanged has the objects that a policy did or does name looked at again.
func (c *Catalog) policyChanged(before, after *policy) {
	c.watches.retry()
	id := cmp.Or(after, before).id
	c.statuses.AddAfter(id, 2*policyDelay)
	c.reconsider(func(object objectID) bool {
		names := func(p *policy) bool {
			return p != nil && (p.names(object.GroupKind) || object.GroupKind == workloadKind.GroupKind() && p.names(deploymentKind.GroupKind()))
		}
		return (id.Namespace == "" || id.Namespace == object.Namespace) && (names(before) || names(after))
	}, policyDelay)
}
