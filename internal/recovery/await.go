package recovery

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/adopt"
	"github.com/atoll-fleet/atoll/internal/client/fleet"
	"github.com/atoll-fleet/atoll/internal/decision"
	"github.com/atoll-fleet/atoll/internal/render"
)

const (
	pollInterval = 500 * time.Millisecond
	// lull is how long the bindings must stand before it is taken that no further one is
	// coming. It is twice the time for which the manager has a companion wait for its user.
	lull = 4 * time.Second
)

// await reads the hub until there is no more cause to wait for the manager.
func (f *finisher) await(ctx context.Context, look func() (cause string)) error {
	for started := time.Now(); ; {
		if err := f.readFleet(ctx); err != nil {
			return err
		}
		switch cause := look(); {
		case cause == "":
			return nil
		case f.Timeout > 0 && time.Since(started) > f.Timeout:
			return blocked("gave up on the manager after %s, since %s: see `atoll doctor`, and run this command again", f.Timeout, cause)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}

// awaitManager waits until the bindings say what runs.
func (f *finisher) awaitManager(ctx context.Context) error {
	f.progress.Printf("Claimed the copies of %d objects; waiting for the manager to record them", len(f.claimed))
	var last string
	var since time.Time
	return f.await(ctx, func() string {
		var outline strings.Builder
		for _, b := range f.fleet.Bindings {
			if key := client.ObjectKeyFromObject(b); f.paused || f.claimed[key] != nil {
				fmt.Fprintln(&outline, key, decision.SharesOf(&b.Spec), scheduled(b).Reason)
			}
		}
		cause := f.backlog()
		if now := outline.String(); now != last || cause != "" || since.IsZero() {
			last, since = now, time.Now()
		}
		if cause == "" && time.Since(since) < lull {
			return "its records keep changing"
		}
		if cause == "" && f.paused {
			return f.stragglers(ctx)
		}
		return cause
	})
}

// backlog names something that the manager has yet to take in.
func (f *finisher) backlog() string {
	for _, m := range f.members {
		if r := f.fleet.Cluster(m.registration.Name); r != nil {
			ready := meta.FindStatusCondition(r.Status.Conditions, v1alpha1.ConditionReady)
			if ready == nil || !r.Status.Healthy && ready.Reason != v1alpha1.ReasonNoReadyNodes {
				return "it has not reached " + r.Name
			}
		}
	}
	for _, p := range f.fleet.Policies {
		if p.Status.ObservedGeneration != p.Generation {
			return fmt.Sprintf("it has not read %s %s", p.Kind, p.Name)
		}
	}
	for _, w := range f.fleet.Workloads {
		source := fleet.WorkloadRef(w.Namespace, w.Name)
		if b := f.bindings[render.BindingKey(source)]; w.DeletionTimestamp == nil && (b == nil || b.Spec.Lags(w.Generation)) {
			return fmt.Sprintf("it has not read %s", source)
		}
	}
	for _, b := range f.fleet.Bindings {
		if c := f.claimed[client.ObjectKeyFromObject(b)]; (f.paused || c != nil) && !recorded(b, c) {
			return fmt.Sprintf("it has not recorded what runs of %s", b.Spec.Source)
		}
	}
	return ""
}

// recorded reports whether a binding says all that it is going to of some copies, which may be nil.
func recorded(b *v1alpha1.ResourceBinding, c *claim) bool {
	switch reason := scheduled(b).Reason; {
	case b.Spec.Released || b.DeletionTimestamp != nil:
		return true
	case b.Status.ObservedGeneration != b.Generation:
		return false
	case reason == v1alpha1.ReasonInvalidSpec || reason == v1alpha1.ReasonBindingRefused:
		return true
	case c == nil:
		return follows(b) || reason == v1alpha1.ReasonSchedulingSuspended && len(b.Spec.Clusters) == 0
	}
	for name := range c.holders {
		if !slices.ContainsFunc(b.Spec.Clusters, func(a v1alpha1.Assignment) bool { return a.Name == name && !a.Remove }) {
			return false
		}
	}
	return follows(b)
}

func follows(b *v1alpha1.ResourceBinding) bool {
	follows, _ := adopt.Follows(b)
	return follows
}

// scheduled returns that condition, or a zero one.
func scheduled(b *v1alpha1.ResourceBinding) metav1.Condition {
	if c := meta.FindStatusCondition(b.Status.Conditions, v1alpha1.ConditionScheduled); c != nil {
		return *c
	}
	return metav1.Condition{}
}
