package adopt

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/fleet"
	"github.com/atoll-fleet/atoll/internal/decision"
	"github.com/atoll-fleet/atoll/internal/override"
	"github.com/atoll-fleet/atoll/internal/render"
)

// resume ends the hold on a binding, and on those of its companions.
func (a *adopter) resume(ctx context.Context, binding *v1alpha1.ResourceBinding) error {
	holds, err := a.inspectAll(ctx, binding)
	if err != nil {
		return err
	}
	updates := map[*hold]*unstructured.Unstructured{}
	for _, h := range holds {
		switch differs := h.differs(); {
		case h.removes() && a.From != FromHub:
			return blocked("%s has been deleted from the hub, so resuming would delete its copies: choose --from-hub for that", h.binding.Spec.Source)
		case differs && a.From == Undecided:
			return blocked("resuming would roll the members back to the hub's spec: " +
				"choose --from-member to bring the hub up to the copy first, or --from-hub to roll back")
		case h.binding.Spec.Rollout != nil && a.From != FromHub:
			return blocked("the hub's record has %s in the middle of a rollout, so resuming would take its later stages back: "+
				"remove rollout from its placement until it is resumed, or choose --from-hub", h.binding.Spec.Source)
		case differs && a.From == FromMember:
			if updates[h], err = a.caughtUp(ctx, h); err != nil {
				return err
			}
		}
	}
	if a.DryRun {
		a.progress.Printf("%s would be resumed", binding.Spec.Source)
		return nil
	}
	var sources []v1alpha1.ObjectReference
	for _, h := range holds {
		if updates[h] != nil {
			if err := a.update(ctx, h, updates[h]); err != nil {
				return err
			}
		}
		if err := a.lift(ctx, h); err != nil {
			return err
		}
		if binding.DeletionTimestamp == nil && !h.removes() {
			sources = append(sources, h.binding.Spec.Source)
		}
	}
	if err := a.awaitReady(ctx, sources...); err != nil {
		return err
	}
	return a.say("%s resumed", binding.Spec.Source)
}

// inspectAll returns the holds, those of companions first, and shows how each differs.
func (a *adopter) inspectAll(ctx context.Context, binding *v1alpha1.ResourceBinding) (holds []*hold, _ error) {
	var held []*v1alpha1.ResourceBinding
	for _, companion := range binding.Spec.Companions {
		if b := a.fleet.BindingOf(companion); b != nil && b.Status.HeldBy != "" {
			held = append(held, b)
		}
	}
	for _, b := range append(held, binding) {
		h, err := a.inspect(ctx, b)
		if err != nil {
			return nil, err
		}
		for _, line := range h.explain() {
			if err := a.say("%s", line); err != nil {
				return nil, err
			}
		}
		holds = append(holds, h)
	}
	return holds, nil
}

// caughtUp returns the source as it must be to give what the members run.
func (a *adopter) caughtUp(ctx context.Context, h *hold) (updated *unstructured.Unstructured, err error) {
	rules, _ := a.fleet.PlacementOf(h.binding)
	updated = h.source
	if h.rewrites() {
		if rules.Rollout != nil && !h.follows {
			return nil, blocked("%s has stages, so the later ones would go back to the hub's revision for a time: "+
				"remove rollout from its placement until it is resumed", h.binding.Spec.Source)
		}
		if updated, err = a.rewritten(ctx, h); err != nil {
			return nil, err
		}
	}
	if !h.rescales() {
		return updated, nil
	}
	replicas := int64(h.binding.Spec.Replicas) + h.running.Total() - h.decided.Total()
	switch {
	case rules.PlacementStrategy == v1alpha1.Duplicate:
		replicas = int64(h.running[a.Clusters[0]])
	case h.follows:
		replicas = decision.SharesOf(&h.binding.Spec).Total()
	}
	if !fleet.IsWorkload(h.binding.Spec.Source) {
		return h.kind.Revise(updated, int32(max(0, replicas)))
	}
	updated = updated.DeepCopy()
	return updated, unstructured.SetNestedField(updated.Object, max(0, replicas), "spec", "replicas")
}

// rewritten returns the source with the content of the first cluster's copy.
func (a *adopter) rewritten(ctx context.Context, h *hold) (*unstructured.Unstructured, error) {
	source := h.binding.Spec.Source
	i := slices.IndexFunc(h.copies, func(c heldCopy) bool { return c.cluster == a.Clusters[0] && len(c.changes) > 0 })
	if i < 0 {
		other := h.copies[slices.IndexFunc(h.copies, func(c heldCopy) bool { return len(c.changes) > 0 })]
		return nil, blocked("%s has nothing newer of %s to take, but %s has: name that cluster first", a.Clusters[0], source, other.cluster)
	}
	model := h.copies[i].memberCopy
	if inMidStep(model) {
		return nil, blocked("the rebalancer has paused %s in %s, in a step that it never ended: let the copy roll out, with --from-hub", source, model.cluster)
	}
	live, _, err := unscaled(h.kind, model.Unstructured)
	if err != nil {
		return nil, err
	}
	if fitted, err := override.Apply(live, h.rules, fleet.Describe(a.fleet.Cluster(model.cluster))); err != nil || fitted != live {
		return nil, blocked("overrides apply to %s in %s, so its copy does not show what the source should be: "+
			"name a cluster without overrides, or bring the hub up to date by hand", source, model.cluster)
	}
	if fleet.IsWorkload(source) {
		return a.rewrittenWorkload(ctx, h, model, live)
	}
	delivered, _, err := a.rehearse(ctx, h, h.source, model)
	if err != nil {
		return nil, err
	}
	return withChanges(h.source, delivered, live)
}

func inMidStep(c memberCopy) bool {
	var adjustment v1alpha1.Adjustment
	return json.Unmarshal([]byte(c.GetAnnotations()[v1alpha1.AdjustmentAnnotation]), &adjustment) == nil && adjustment.Held
}

// rewrittenWorkload keeps the short form where that says all.
func (a *adopter) rewrittenWorkload(ctx context.Context, h *hold, model memberCopy, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if image, _, _ := unstructured.NestedString(h.source.Object, "spec", "image"); image != "" {
		short, err := inShortForm(h.source, live)
		if err != nil {
			return nil, err
		}
		delivered, _, err := a.rehearse(ctx, h, short, model)
		if err != nil || len(differences(delivered, live)) == 0 {
			return short, err
		}
	}
	return withTemplate(h.source, live)
}

// withChanges does to an object what turns before into after.
func withChanges(object, before, after *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	patch, err := client.MergeFrom(before).Data(after)
	if err != nil {
		return nil, err
	}
	data, err := object.MarshalJSON()
	if err != nil {
		return nil, err
	}
	if data, err = jsonpatch.MergePatch(data, patch); err != nil {
		return nil, err
	}
	changed := &unstructured.Unstructured{}
	return changed, changed.UnmarshalJSON(data)
}

// update writes a source, and waits until the binding has it. Were the hold to end sooner, the old spec would be delivered.
func (a *adopter) update(ctx context.Context, h *hold, updated *unstructured.Unstructured) error {
	source := h.binding.Spec.Source
	if err := a.hub.Patch(ctx, updated, client.MergeFrom(h.source)); err != nil {
		return fmt.Errorf("update %s on the hub: %w", source, err)
	}
	if err := a.say("%s updated from %s", source, a.Clusters[0]); err != nil {
		return err
	}
	h.source = updated
	return a.awaitBinding(ctx, source, func(b *v1alpha1.ResourceBinding) (string, error) {
		switch {
		case h.rewrites() && b.Spec.Revision == h.binding.Spec.Revision:
			return "the manager has not taken the new spec", nil
		case b.Spec.Rollout != nil:
			return "", blocked("%s has stages, so the later ones would go back to the hub's revision for a time: "+
				"remove rollout from its policy until it is resumed", source)
		}
		return "", nil
	})
}

// awaitDecision waits until the binding answers the source that was compared with the copies.
func (a *adopter) awaitDecision(ctx context.Context, h *hold) error {
	if h.removes() {
		return nil
	}
	return a.awaitBinding(ctx, h.binding.Spec.Source, func(b *v1alpha1.ResourceBinding) (string, error) {
		switch _, moves := Follows(b); {
		case b.Spec.Lags(h.source.GetGeneration()) || h.follows && b.Status.ObservedGeneration != b.Generation:
			return "the manager has not decided on its present spec", nil
		case moves != "" && a.From != FromHub:
			return "", blocked("%s stays held, since %s: make its placement allow what runs, or choose --from-hub", b.Spec.Source, moves)
		}
		return "", nil
	})
}

// lift takes the generation off the newer copies, which then count as older
// than any binding. The copy on record goes last, so that the hold ends only once.
func (a *adopter) lift(ctx context.Context, h *hold) error {
	if err := a.awaitDecision(ctx, h); err != nil {
		return err
	}
	for _, onRecord := range []bool{false, true} {
		for _, c := range h.copies {
			if !c.newer || strings.HasPrefix(h.binding.Status.HeldBy, c.cluster+"/") != onRecord {
				continue
			}
			if err := a.members[c.cluster].Patch(ctx, c.Unstructured, lifting(c.memberCopy, h.binding), client.FieldOwner(fieldManager)); err != nil {
				return fmt.Errorf("%s: edit the stamp of %s: %w", c.cluster, h.binding.Spec.Target, err)
			}
			if err := a.say("%s in %s no longer holds delivery", h.binding.Spec.Target, c.cluster); err != nil {
				return err
			}
		}
	}
	return nil
}

func lifting(c memberCopy, binding *v1alpha1.ResourceBinding) client.Patch {
	annotations := fmt.Sprintf(`%q:null,%q:null`, v1alpha1.GenerationAnnotation, v1alpha1.RecoveredFromAnnotation)
	if render.StampOn(c).RecoveredFrom != "" {
		// Without the UID a Job would pass for an earlier run of its name, and with the digest the next write for a repair.
		annotations += fmt.Sprintf(`,%q:%q,%q:null`, v1alpha1.BindingUIDAnnotation, binding.UID, v1alpha1.DigestAnnotation)
	}
	return client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"metadata":{"uid":%q,"annotations":{%s}}}`, c.GetUID(), annotations))
}
