package source

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/conditions"
	"github.com/atoll-fleet/atoll/internal/hub"
	"github.com/atoll-fleet/atoll/internal/placement"
)

const (
	// tallyDelay gathers many objects' comings and goings into one write of their policy.
	tallyDelay   = time.Second
	objectsShown = 50
)

// tally is what a policy has come to.
type tally struct {
	generation int64
	matched    []v1alpha1.ObjectReference
	lost       []v1alpha1.LostObject
	readiness  []metav1.Condition
}

func (c *Catalog) reportPolicy(ctx context.Context, id policyID) (time.Duration, error) {
	p := c.policies.get(id)
	if p == nil || p.deleted {
		return 0, nil
	}
	readiness, settled := c.readinessOf(p)
	if !settled {
		return policyDelay, nil
	}
	t := tally{generation: p.generation, readiness: readiness}
	c.mu.RLock()
	for _, e := range c.entries {
		switch at := slices.Index(e.contenders, id); {
		case e.demand == nil:
		case at == 0 || slices.Contains(e.overrides, id):
			t.matched = append(t.matched, e.demand.Source)
		case at > 0:
			t.lost = append(t.lost, v1alpha1.LostObject{ObjectReference: e.demand.Source, To: e.contenders[0].PolicyReference})
		}
	}
	c.mu.RUnlock()
	slices.SortFunc(t.matched, compareReferences)
	slices.SortFunc(t.lost, func(a, b v1alpha1.LostObject) int { return compareReferences(a.ObjectReference, b.ObjectReference) })
	return 0, p.report(ctx, c.hub.Client, t)
}

// readinessOf says whether a policy can do what it says. It is not settled while
// the objects of its kinds are still being looked at.
func (c *Catalog) readinessOf(p *policy) (readiness []metav1.Condition, settled bool) {
	invalid := p.invalid
	if invalid == nil && p.propagation != nil {
		_, placementErr := placement.Compile(p.propagation.Placement)
		_, rolloutErr := readRollout(p.propagation.Rollout, nil)
		invalid = errors.Join(placementErr, rolloutErr)
	}
	if invalid != nil {
		return conditions.Stalled(v1alpha1.ReasonInvalidSpec, invalid.Error()), true
	}

	// An override has no watch of its own. It counts what other policies place, and GlobalWorkloads.
	if p.propagation == nil && (c.Unlisted() > 0 || c.watches.busy(workloadKind.GroupKind())) {
		return nil, false
	}
	readiness = conditions.Ready(v1alpha1.ReasonActive, "the policy is in force")
	for i, s := range slices.Backward(p.selectors) {
		kind := kindOf(s)
		w := c.watches.get(kind) // First, since a watch that catches up makes its kind busy.
		if c.watches.busy(kind.GroupKind()) {
			return nil, false
		}
		if p.propagation == nil {
			continue
		}
		about := fmt.Sprintf("resourceSelectors[%d] selects %s %s, and ", i, s.APIVersion, s.Kind)
		switch refusal := c.refusal(kind.GroupKind()); {
		case refusal != nil:
			readiness = conditions.Stalled(v1alpha1.ReasonKindNotAllowed, about+refusal.Error())
		case errors.Is(w.err, errSyncing):
			return nil, false
		case errors.Is(w.err, errNotServed):
			readiness = conditions.Reconciling(v1alpha1.ReasonKindNotFound, about+"the hub does not serve that: this ends when its CRD is installed")
		case w.err != nil:
			readiness = conditions.Stalled(v1alpha1.ReasonKindNotWatched, about+w.err.Error())
		case !w.namespaced && p.id.Namespace != "":
			readiness = conditions.Stalled(v1alpha1.ReasonKindNotAllowed, about+"that is cluster-scoped: use a ClusterPropagationPolicy")
		}
	}
	return readiness, true
}

func propagationStatus(recorded v1alpha1.PropagationPolicyStatus, t tally) v1alpha1.PropagationPolicyStatus {
	return v1alpha1.PropagationPolicyStatus{
		ObservedGeneration: t.generation,
		MatchedCount:       int32(len(t.matched)),
		Matched:            t.matched[:min(len(t.matched), objectsShown)],
		LostCount:          int32(len(t.lost)),
		Lost:               t.lost[:min(len(t.lost), objectsShown)],
		Conditions:         conditions.Succeed(recorded.Conditions, t.readiness, t.generation, metav1.Now()),
	}
}

func overrideStatus(recorded v1alpha1.OverridePolicyStatus, t tally) v1alpha1.OverridePolicyStatus {
	return v1alpha1.OverridePolicyStatus{
		ObservedGeneration: t.generation,
		MatchedCount:       int32(len(t.matched)),
		Conditions:         conditions.Succeed(recorded.Conditions, t.readiness, t.generation, metav1.Now()),
	}
}

func writeStatus[T hub.Object, Status any](ctx context.Context, c client.Client, store *hub.Store[T], object T, recorded, next Status) error {
	if equality.Semantic.DeepEqual(recorded, next) {
		return nil
	}
	_, err := store.PatchStatus(ctx, c, object, hub.Set("/status", next))
	return client.IgnoreNotFound(err)
}
