package adopt

import (
	"context"
	"errors"
	"io"
	"log"
	"maps"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/fleet"
)

// Take says what the hub's object may take over from its copies.
type Take int

// The values of Take.
const (
	TakeNothing Take = iota
	TakeCount
	TakeAll
)

// Claim is a binding whose copies a recovery has claimed.
type Claim struct {
	Hub     client.Client
	HubID   string
	Fleet   fleet.Snapshot
	Binding *v1alpha1.ResourceBinding
	// Holders are the members that have the copies.
	Holders map[string]client.Client
	Take    Take
	Timeout time.Duration
}

// Settle resumes delivery if that changes nothing that runs, and otherwise returns why not.
// It reports whether it has changed the hub's object to that end.
func (c Claim) Settle(ctx context.Context) (updated bool, obstacles []string, err error) {
	a := &adopter{
		Options: Options{Timeout: c.Timeout, Out: io.Discard, Clusters: slices.Sorted(maps.Keys(c.Holders))},
		hub:     client.WithFieldOwner(c.Hub, fieldManager), hubID: c.HubID, fleet: c.Fleet, members: c.Holders, progress: log.New(io.Discard, "", 0),
	}
	a.fleet.Clusters = slices.DeleteFunc(slices.Clone(c.Fleet.Clusters), func(r *v1alpha1.ClusterRegistration) bool { return c.Holders[r.Name] == nil })
	h, err := a.inspectClaim(ctx, c.Binding)
	if err == nil && h.mayTake(c.Take) {
		if updated, err = a.take(ctx, h); err == nil {
			h, err = a.inspectAgain(ctx, h)
		}
	}
	switch {
	case err != nil:
	case h.differs():
		return updated, h.explain(), nil
	default:
		err = a.lift(ctx, h)
	}
	if errors.As(err, new(BlockedError)) {
		return updated, []string{err.Error()}, nil
	}
	return updated, nil, err
}

// inspectClaim leaves no copy out, since one that is not compared would stay claimed without a word.
func (a *adopter) inspectClaim(ctx context.Context, binding *v1alpha1.ResourceBinding) (*hold, error) {
	h, err := a.inspect(ctx, binding)
	switch {
	case err != nil:
		return nil, err
	case h.removes():
		return nil, blocked("it has been deleted from the hub, so resuming would delete its copies")
	case len(h.copies) < len(a.members) && !binding.Spec.Once:
		return nil, blocked("not all of its copies could be read")
	}
	return h, nil
}

// mayTake takes content only if every copy differs. Otherwise an override is missing, or a rollout was under way.
func (h *hold) mayTake(take Take) bool {
	if h.rewrites() {
		return take == TakeAll && !slices.ContainsFunc(h.copies, func(c heldCopy) bool { return len(c.changes) == 0 })
	}
	return take != TakeNothing && h.rescales()
}

// take brings the source up to the first copy that can serve as its model.
func (a *adopter) take(ctx context.Context, h *hold) (updated bool, refusal error) {
	for _, c := range h.copies {
		a.Clusters = []string{c.cluster}
		source, err := a.caughtUp(ctx, h)
		if err == nil {
			return true, a.update(ctx, h, source)
		}
		if refusal = err; !errors.As(err, new(BlockedError)) {
			break
		}
	}
	return false, refusal
}

func (a *adopter) inspectAgain(ctx context.Context, h *hold) (*hold, error) {
	var latest *v1alpha1.ResourceBinding
	err := a.awaitBinding(ctx, h.binding.Spec.Source, func(b *v1alpha1.ResourceBinding) (string, error) {
		if latest = b; b.Spec.Lags(h.source.GetGeneration()) || b.Status.ObservedGeneration != b.Generation {
			return "the manager has not reported on its present spec", nil
		}
		return "", nil
	})
	if err != nil {
		return nil, err
	}
	return a.inspectClaim(ctx, latest)
}
