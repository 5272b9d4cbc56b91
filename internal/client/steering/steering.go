// Package steering pauses and resumes staged rollouts.
package steering

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/fleet"
	"github.com/atoll-fleet/atoll/internal/client/status"
	"github.com/atoll-fleet/atoll/internal/render"
)

// A Target is the object whose rollout is followed or steered.
type Target struct {
	Hub client.WithWatch
	Ref v1alpha1.ObjectReference
}

// Query says what Look needs of the hub.
func (t Target) Query() fleet.Query {
	return fleet.Query{Namespace: render.BindingKey(t.Ref).Namespace, Policies: true}
}

// Look reads the source after the snapshot, so that no decision can seem newer than it is.
func (t Target) Look(ctx context.Context, snapshot fleet.Snapshot) (status.Rollout, *metav1.PartialObjectMetadata, error) {
	source := &metav1.PartialObjectMetadata{}
	source.SetGroupVersionKind(t.Ref.GroupVersionKind())
	switch err := t.Hub.Get(ctx, client.ObjectKey{Namespace: t.Ref.Namespace, Name: t.Ref.Name}, source); {
	case apierrors.IsNotFound(err):
		return status.Rollout{}, nil, LastingError{fmt.Errorf("the hub has no %s", t.Ref)}
	case err != nil:
		return status.Rollout{}, nil, err
	case slices.Contains(snapshot.Forbidden, fleet.Bindings):
		return status.Rollout{}, nil, LastingError{fmt.Errorf("you may not list the bindings in %s, where the rollout is recorded", snapshot.Namespace)}
	}
	return status.RolloutOf(snapshot, t.Ref, source), source, nil
}

// LastingError is one that trying again does not mend.
type LastingError struct{ error }

// Edits are annotations to set, or if nil to remove.
type Edits map[string]*string

// A Steering works out what to change on a source, and what to say afterwards.
type Steering func(rollout status.Rollout, paused bool) (edits Edits, done string, err error)

// Pause keeps a change from reaching further stages.
func Pause(rollout status.Rollout, paused bool) (Edits, string, error) {
	// A policy that the caller may not read shows its stages only by a rollout.
	switch underway := rollout.Binding != nil && rollout.Binding.Spec.Rollout != nil; {
	case rollout.Placement == nil && !underway:
		return nil, "", errors.New("has no stages to pause: no policy that you may read selects it")
	case len(rollout.Stages()) == 0 && !underway:
		return nil, "", errors.New("has no stages, so a change reaches every cluster at once and cannot be paused: set rollout.stages in its placement")
	case paused:
		return nil, "already paused", nil
	}
	return Edits{v1alpha1.RolloutPausedAnnotation: new("true")}, "paused", nil
}

// Resume lets a paused or halted rollout go on.
func Resume(rollout status.Rollout, paused bool) (Edits, string, error) {
	edits := Edits{}
	if paused {
		edits[v1alpha1.RolloutPausedAnnotation] = nil
	}
	if b := rollout.Binding; b != nil && b.Spec.Rollout != nil && b.Spec.Rollout.FailedIn != "" {
		edits[v1alpha1.RolloutResumedAnnotation] = new(time.Now().UTC().Format(time.RFC3339Nano))
	}
	if len(edits) == 0 {
		return nil, "is neither paused nor halted", nil
	}
	return edits, "resumed", nil
}

// Steer edits the source as a steering says, and returns what to say of that.
func (t Target) Steer(ctx context.Context, steer Steering) (done string, err error) {
	snapshot, err := fleet.Read(ctx, t.Hub, t.Query())
	if err != nil {
		return "", err
	}
	rollout, source, err := t.Look(ctx, snapshot)
	if err != nil {
		return "", err
	}
	edits, done, err := steer(rollout, source.Annotations[v1alpha1.RolloutPausedAnnotation] == "true")
	if err != nil {
		return "", fmt.Errorf("%s %w", t.Ref, err)
	}
	if len(edits) == 0 {
		return done, nil
	}
	patch, err := json.Marshal(map[string]map[string]Edits{"metadata": {"annotations": edits}})
	if err != nil {
		return "", err
	}
	return done, t.Hub.Patch(ctx, source, client.RawPatch(types.MergePatchType, patch), client.FieldOwner("atoll-rollout"))
}
