package adopt

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/render"
)

const pollInterval = 250 * time.Millisecond

// await looks until there is no more cause to wait.
func (a *adopter) await(ctx context.Context, what v1alpha1.ObjectReference, look func() (cause string, err error)) error {
	for started := time.Now(); ; {
		switch cause, err := look(); {
		case err != nil || cause == "":
			return err
		case a.Timeout > 0 && time.Since(started) > a.Timeout:
			return blocked("gave up on %s after %s: %s; run the command again to go on", what, a.Timeout, cause)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}

func (a *adopter) awaitPolicy(ctx context.Context, ref v1alpha1.ObjectReference) error {
	return a.await(ctx, ref, func() (string, error) {
		object, err := get(ctx, a.hub, ref)
		if err != nil || object == nil {
			return "", orBlocked(err, "%s has been deleted", ref)
		}
		var policy v1alpha1.PropagationPolicy // The cluster-wide kind has the same fields.
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &policy); err != nil {
			return "", err
		}
		switch ready := meta.FindStatusCondition(policy.Status.Conditions, v1alpha1.ConditionReady); {
		case ready == nil || policy.Status.ObservedGeneration != policy.Generation:
			return "the manager has not taken it in: is `atoll manager` running?", nil
		case meta.IsStatusConditionTrue(policy.Status.Conditions, v1alpha1.ConditionStalled):
			return "", blocked("the manager rejects %s: %s", ref, ready.Message)
		case ready.Status != metav1.ConditionTrue:
			return ready.Reason + ": " + ready.Message, nil
		}
		return "", nil
	})
}

func (a *adopter) awaitBinding(ctx context.Context, source v1alpha1.ObjectReference, look func(*v1alpha1.ResourceBinding) (cause string, err error)) error {
	return a.await(ctx, source, func() (string, error) {
		var binding v1alpha1.ResourceBinding
		switch err := a.hub.Get(ctx, render.BindingKey(source), &binding); {
		case apierrors.IsNotFound(err):
			return "the manager has not placed it", nil
		case err != nil:
			return "", fmt.Errorf("read the binding of %s: %w", source, err)
		}
		return look(&binding)
	})
}

// awaitReady waits for each source's binding in turn.
func (a *adopter) awaitReady(ctx context.Context, sources ...v1alpha1.ObjectReference) error {
	a.progress.Print("Waiting for the manager")
	for _, source := range sources {
		if err := a.awaitBinding(ctx, source, unready); err != nil {
			return err
		}
	}
	return nil
}

func unready(b *v1alpha1.ResourceBinding) (cause string, _ error) {
	ready := meta.FindStatusCondition(b.Status.Conditions, v1alpha1.ConditionReady)
	// A Job is ready only at its end, and a claim once something has used it.
	delivered := b.Spec.Whole && len(b.Status.Clusters) > 0 && !slices.ContainsFunc(b.Status.Clusters, func(c v1alpha1.CopyStatus) bool {
		return c.State != v1alpha1.CopyProgressing && c.State != v1alpha1.CopyReady
	})
	follows, _ := Follows(b)
	switch {
	case ready == nil || b.Status.ObservedGeneration != b.Generation:
		return "the manager has not reported on it", nil
	case ready.Status == metav1.ConditionTrue, delivered && ready.Reason == v1alpha1.ReasonProgressing, b.Spec.Finished != nil:
		return "", nil
	case ready.Reason != string(v1alpha1.CopyHeld) && !follows && !b.Spec.Released && meta.IsStatusConditionTrue(b.Status.Conditions, v1alpha1.ConditionStalled):
		return "", blocked("%s is on the hub, but has stalled: %s: %s", b.Spec.Source, ready.Reason, ready.Message)
	}
	return ready.Reason + ": " + ready.Message, nil
}
