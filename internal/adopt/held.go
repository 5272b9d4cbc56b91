package adopt

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/fleet"
	"github.com/atoll-fleet/atoll/internal/decision"
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/override"
	"github.com/atoll-fleet/atoll/internal/placement"
	"github.com/atoll-fleet/atoll/internal/render"
)

// A hold is a binding that is older than some of its copies, as after a restore of the hub.
type hold struct {
	binding *v1alpha1.ResourceBinding
	source  *unstructured.Unstructured
	kind    interpreter.Interpreter
	rules   []override.Rule
	copies  []heldCopy
	// running is what members run, and decided what the hub would have them run.
	running, decided placement.Shares
	// follows is set if a recovery has the binding record what runs. moves then says how a decision would differ, if it would.
	follows bool
	moves   string
}

// Follows reports whether a recovery has a binding record what the members run, and how a decision would differ from that.
func Follows(binding *v1alpha1.ResourceBinding) (follows bool, moves string) {
	switch scheduled := meta.FindStatusCondition(binding.Status.Conditions, v1alpha1.ConditionScheduled); {
	case scheduled == nil:
		return false, ""
	case scheduled.Reason == v1alpha1.ReasonDiffersFromMembers:
		return true, scheduled.Message
	default:
		return scheduled.Reason == v1alpha1.ReasonRecovering, ""
	}
}

// A heldCopy is one of the binding's copies, and what resuming would do to it.
type heldCopy struct {
	memberCopy

	newer bool
	// changes have the hub's value on the left.
	changes []difference
}

func (a *adopter) isNewer(c memberCopy, binding *v1alpha1.ResourceBinding) bool {
	ours, theirs := render.StampFor(a.hubID, binding), render.StampOn(c)
	return ours.Owns(theirs) && (ours.Before(theirs) || binding.Status.HeldBy == c.cluster+"/"+theirs.ID())
}

// inspect looks at a binding's copies in every member, since any of them can hold it.
func (a *adopter) inspect(ctx context.Context, binding *v1alpha1.ResourceBinding) (h *hold, err error) {
	spec := &binding.Spec
	h = &hold{binding: binding, running: placement.Shares{}, decided: placement.Shares{}}
	h.follows, h.moves = Follows(binding)
	if h.source, err = get(ctx, a.hub, spec.Source); err != nil || h.source == nil && !h.removes() {
		return nil, orBlocked(err, "the hub has a binding for %s, but not the object: apply it first", spec.Source)
	}
	if h.kind, err = InterpreterOf(ctx, a.hub, spec.Target.GroupVersionKind()); err != nil {
		return nil, err
	}
	if !h.removes() {
		if h.rules, err = a.fleet.Rules(h.source, spec.Source.GroupVersionKind(), spec.Target.GroupVersionKind()); err != nil {
			return nil, err
		}
	}
	for _, cluster := range a.fleet.Clusters {
		if share, _ := spec.Assignment(cluster.Name); share.Running() > 0 {
			h.decided[cluster.Name] = share.Running()
		}
		switch c, err := a.copyIn(ctx, cluster.Name, spec.Target); {
		case err != nil && (ctx.Err() != nil || strings.HasPrefix(binding.Status.HeldBy, cluster.Name+"/")):
			return nil, blocked("the copy that holds %s cannot be read: %w", spec.Source, err)
		case err != nil:
			a.progress.Printf("Going on without a member, which holds %s again if it has a newer copy: %v", spec.Source, err)
			delete(h.decided, cluster.Name)
		case c.Unstructured != nil && render.StampFor(a.hubID, binding).Owns(render.StampOn(c)):
			if err := a.examine(ctx, h, c); err != nil {
				return nil, fmt.Errorf("%s in %s: %w", spec.Target, c.cluster, err)
			}
		}
	}
	return h, nil
}

func (a *adopter) examine(ctx context.Context, h *hold, c memberCopy) error {
	live, needs, err := unscaled(h.kind, c.Unstructured)
	if err != nil {
		return err
	}
	if count := countOf(needs); count > 0 {
		h.running[c.cluster] = count
	}
	held := heldCopy{memberCopy: c, newer: a.isNewer(c, h.binding)}
	if held.newer && !h.removes() && h.binding.Spec.Finished == nil { // What has finished is never written again.
		delivered, count, err := a.rehearse(ctx, h, h.source, c)
		if err != nil {
			return err
		}
		held.changes = differences(delivered, live)
		// A binding that follows has the share that runs, so only an override can make these differ.
		if h.follows && count != countOf(needs) && h.binding.Spec.ReplicaOwner != v1alpha1.ReplicasByMember {
			held.changes = append(held.changes, difference{"replicas", fmt.Sprint(count), fmt.Sprint(countOf(needs))})
		}
	}
	h.copies = append(h.copies, held)
	return nil
}

// rehearse returns the manifest that a copy would have once a source is delivered over
// it, and apart from that its replica count. Only the member can say, since it alone knows its defaults.
func (a *adopter) rehearse(ctx context.Context, h *hold, source *unstructured.Unstructured, c memberCopy) (*unstructured.Unstructured, int32, error) {
	manifestOf := h.kind.Manifest
	if fleet.IsWorkload(h.binding.Spec.Source) {
		manifestOf = deploymentOf
	}
	object, err := manifestOf(source)
	if err != nil {
		return nil, 0, err
	}
	frozen, err := render.NewManifest(object, h.rules...)
	if err != nil {
		return nil, 0, err
	}
	rendered, err := render.For(frozen, h.kind, &h.binding.Spec, fleet.Describe(a.fleet.Cluster(c.cluster)))
	if err != nil {
		return nil, 0, err
	}
	work, err := h.kind.Retain(rendered.Object, c.Unstructured)
	if err != nil {
		return nil, 0, err
	}
	// If the change is to a field that cannot change, the work itself has to show it.
	err = a.members[c.cluster].Apply(ctx, client.ApplyConfigurationFromUnstructured(work), client.FieldOwner(v1alpha1.FieldManager), client.ForceOwnership, client.DryRunAll)
	if err != nil && !apierrors.IsInvalid(err) {
		return nil, 0, fmt.Errorf("try the hub's spec: %w", err)
	}
	manifest, needs, err := unscaled(h.kind, work)
	return manifest, countOf(needs), err
}

// removes reports whether the source has been deleted, so that resuming would delete the copies.
func (h *hold) removes() bool { return h.binding.DeletionTimestamp != nil }

// rewrites reports whether resuming would change more of a copy than its replica count.
func (h *hold) rewrites() bool {
	return slices.ContainsFunc(h.copies, func(c heldCopy) bool { return len(c.changes) > 0 })
}

// rescales reports whether resuming would change how many replicas the fleet runs.
func (h *hold) rescales() bool {
	spec := &h.binding.Spec
	switch {
	case spec.Whole || spec.ReplicaOwner == v1alpha1.ReplicasByMember:
		return false
	case h.follows:
		return h.moves != "" && decision.SharesOf(spec).Total() != int64(spec.Replicas)
	}
	return h.running.Total() != h.decided.Total()
}

// differs reports whether resuming would change anything that runs.
func (h *hold) differs() bool { return h.rewrites() || h.rescales() || h.moves != "" }

func (h *hold) explain() (lines []string) {
	source := h.binding.Spec.Source
	rest := slices.DeleteFunc(slices.Clone(h.copies), func(c heldCopy) bool { return len(c.changes) == 0 })
	for len(rest) > 0 {
		changes := rest[0].changes
		var alike []string
		rest = slices.DeleteFunc(rest, func(c heldCopy) bool {
			same := slices.Equal(c.changes, changes)
			if same {
				alike = append(alike, c.cluster)
			}
			return same
		})
		lines = append(lines, fmt.Sprintf("%s differs from its copy in %s:", source, join(alike)))
		for _, d := range changes {
			lines = append(lines, fmt.Sprintf("  %s: %s on the hub, %s in the member", d.path, d.left, d.right))
		}
	}
	if spec := &h.binding.Spec; h.moves != "" {
		lines = append(lines, fmt.Sprintf("%s: %s", source, h.moves))
	} else if !h.follows && !spec.Whole && spec.ReplicaOwner != v1alpha1.ReplicasByMember && !maps.Equal(h.running, h.decided) {
		lines = append(lines, fmt.Sprintf("%s has the replicas [%s] on the hub, and [%s] in the members", source, h.decided, h.running))
	}
	return lines
}
