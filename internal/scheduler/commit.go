package scheduler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/decision"
	"github.com/atoll-fleet/atoll/internal/hub"
	"github.com/atoll-fleet/atoll/internal/revisions"
)

var errSourceDeleted = errors.New("it has been deleted, and the cache has yet to show that")

// commit returns the write that records a ruling, or nil if the hub has it already.
func (s *Scheduler) commit(r ruling) write {
	if r.Demand.FollowsOnly && len(r.Spec.Clusters) == 0 && (r.Demand.Invalid == nil || len(r.Demand.Follows) == 0) {
		// A companion without users needs no record.
		if r.Binding == nil {
			return nil
		}
		return func(ctx context.Context) error { return s.discard(ctx, r.Binding) }
	}
	// A revision needs keeping once its source has moved on without it, and
	// before then where the next edit will be staged.
	keep := revisions.Pinned(&r.Spec)
	if r.Demand.Invalid == nil && len(r.Demand.Rollout.Stages) == 0 {
		keep = slices.DeleteFunc(keep, func(revision string) bool { return revision == r.Demand.Manifest.Revision })
	}
	if r.Binding != nil && len(r.changes()) == 0 && s.Catalog.Held(r.Demand, true) && slices.Equal(s.Revisions.Kept(r.Key), keep) {
		s.Verdicts.set(r.Key, r.verdict(r.Binding))
		return nil
	}

	return func(ctx context.Context) error {
		if err := s.Catalog.Hold(ctx, r.Demand, true); err != nil {
			return fmt.Errorf("adding the finalizer to %s: %w", r.Demand.Source, err)
		}
		binding, err := s.store(ctx, r)
		if apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
			return nil // The source's deletion is on the way.
		}
		if apierrors.IsForbidden(err) || apierrors.IsInvalid(err) && r.Binding == nil || apierrors.IsRequestEntityTooLargeError(err) {
			s.refused(r, err)
		}
		if err != nil {
			return fmt.Errorf("writing the binding of %s: %w", r.Demand.Source, err)
		}
		s.Verdicts.set(r.Key, r.verdict(binding))
		s.metrics.stored(r, binding)
		s.pulse.beat(time.Now())
		if r.Moved {
			s.announce(ctx, r)
		}
		if r.Binding != nil {
			if err := s.Revisions.Supersede(ctx, r.Binding, binding); err != nil {
				return err
			}
		}
		return s.Revisions.Keep(ctx, binding, keep)
	}
}

// refused gives back the room of a decision that the hub will not store, as under
// a quota on bindings, and has status say why.
func (s *Scheduler) refused(r ruling, err error) {
	r.Wait = decision.Wait{Reason: v1alpha1.ReasonBindingRefused, Message: "the hub refuses to store the decision: " + err.Error()}
	stored := cmp.Or(r.Binding, &v1alpha1.ResourceBinding{})
	s.Verdicts.set(r.Key, r.verdict(stored))
	s.arbiter.Charge(r.Key, &stored.Spec)
}

func (s *Scheduler) store(ctx context.Context, r ruling) (*v1alpha1.ResourceBinding, error) {
	if r.Binding == nil {
		return s.create(ctx, r)
	}
	changes := r.changes()
	if len(changes) == 0 {
		return r.Binding, nil
	}
	if len(r.Binding.OwnerReferences) == 0 {
		// The tie may have been cut to orphan the copies, by a deletion that the cache has yet to show.
		if live, err := s.liveSource(ctx, &r.Spec); err != nil || live == nil || live.DeletionTimestamp != nil {
			return r.Binding, err
		}
	}
	// The generation, unlike the resource version, does not move with status.
	ops := []hub.Op{hub.Expect("/metadata/generation", r.Binding.Generation), hub.Untrack()}
	return s.Hub.Bindings.Patch(ctx, s.Hub.Client, r.Binding, append(ops, changes...)...)
}

func (s *Scheduler) create(ctx context.Context, r ruling) (*v1alpha1.ResourceBinding, error) {
	if s.Verdicts.Get(r.Key).bound {
		// The last binding may have gone with its source, which a new one would bring back to life.
		if live, err := s.liveSource(ctx, &r.Spec); err != nil || live == nil || live.DeletionTimestamp != nil {
			return nil, cmp.Or(err, errSourceDeleted)
		}
	}
	binding := &v1alpha1.ResourceBinding{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: r.Key.Namespace, Name: r.Key.Name, Finalizers: []string{v1alpha1.Finalizer}, OwnerReferences: r.owners(),
		},
		Spec: *r.Spec.DeepCopy(),
	}
	if err := s.Hub.Client.Create(ctx, binding); err != nil {
		return nil, err
	}
	s.Hub.Bindings.Wrote(binding)
	return binding, nil
}

// changes returns what the binding lacks of the ruling.
func (r ruling) changes() (ops []hub.Op) {
	if !equality.Semantic.DeepEqual(r.Binding.Spec, r.Spec) {
		ops = append(ops, hub.Set("/spec", r.Spec))
	}
	if !slices.Contains(r.Binding.Finalizers, v1alpha1.Finalizer) {
		ops = append(ops, hub.Set("/metadata/finalizers", append(slices.Clone(r.Binding.Finalizers), v1alpha1.Finalizer)))
	}
	if len(r.Binding.OwnerReferences) == 0 {
		ops = append(ops, hub.Set("/metadata/ownerReferences", r.owners()))
	}
	return ops
}

// owners ties the binding to its source. The hub's garbage collector then turns
// the source's deletion into the binding's, and cuts the tie if asked to orphan.
func (r ruling) owners() []metav1.OwnerReference {
	source := r.Demand.Source
	return []metav1.OwnerReference{{APIVersion: source.APIVersion, Kind: source.Kind, Name: source.Name, UID: r.Spec.SourceUID}}
}

func (r ruling) verdict(binding *v1alpha1.ResourceBinding) Verdict {
	v := Verdict{Demand: r.Demand.Version, Binding: binding.UID, Generation: binding.Generation, Wait: r.Wait, Snag: r.Snag, Note: r.Note}
	if r.Wait.Reason != v1alpha1.ReasonSchedulingSuspended { // Someone wants those to wait.
		v.Unplaced, v.Stranded = r.Plan.Unplaced, r.Plan.Stranded
	}
	return v
}

func (s *Scheduler) announce(ctx context.Context, r ruling) {
	move, eventType := r.Spec.LastMove, corev1.EventTypeNormal
	if slices.Contains([]string{v1alpha1.ReasonFailedOver, v1alpha1.ReasonRescheduled, v1alpha1.ReasonPreempted}, move.Reason) {
		eventType = corev1.EventTypeWarning
	}
	s.metrics.moves.WithLabelValues(move.Reason).Inc()
	s.herald.announce(func() {
		s.Hub.Events.Eventf(r.Demand.Object, nil, eventType, move.Reason, "Schedule", "%.900s", move.Message)
	})
	logr.FromContextOrDiscard(ctx).Info("Moved replicas", "source", r.Demand.Source.String(), "reason", move.Reason, "move", move.Message)
}
