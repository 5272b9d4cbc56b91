package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/cli/fleet"
	"github.com/atoll-fleet/atoll/internal/cli/status"
	"github.com/atoll-fleet/atoll/internal/cli/terminal"
	"github.com/atoll-fleet/atoll/internal/render"
)

func newRolloutCommand(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rollout",
		Short: "Follow, pause and resume the rollout of a change",
		Long: `Follow, pause and resume the rollout of a GlobalWorkload, or of an object that a
policy places. To roll back, apply the old manifest.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(
		newRolloutStatusCommand(streams),
		steeringCommand(streams, pause, &cobra.Command{
			Use:   "pause KIND/NAME",
			Short: "Keep a change from reaching further stages",
			Long: `Keep a change from reaching further stages. Clusters that have it keep it, and
scaling and failover go on. A change that is made while paused reaches no stage.`,
		}),
		steeringCommand(streams, resume, &cobra.Command{
			Use:   "resume KIND/NAME",
			Short: "Let a paused or halted rollout go on",
			Long: `Let a paused or halted rollout go on. It halts again if a cluster that holds
replicas still fails on the new revision.`,
		}),
	)
	return cmd
}

// A rolloutTarget is the object that a rollout command is about.
type rolloutTarget struct {
	hub client.WithWatch
	ref v1alpha1.ObjectReference
}

func (t rolloutTarget) query() fleet.Query {
	return fleet.Query{Namespace: render.BindingKey(t.ref).Namespace, Policies: true}
}

// look reads the source after the snapshot, so that no decision can seem newer than it is.
func (t rolloutTarget) look(ctx context.Context, snapshot fleet.Snapshot) (status.Rollout, *metav1.PartialObjectMetadata, error) {
	source := &metav1.PartialObjectMetadata{}
	source.SetGroupVersionKind(t.ref.GroupVersionKind())
	switch err := t.hub.Get(ctx, client.ObjectKey{Namespace: t.ref.Namespace, Name: t.ref.Name}, source); {
	case apierrors.IsNotFound(err):
		return status.Rollout{}, nil, lastingError{fmt.Errorf("the hub has no %s", t.ref)}
	case err != nil:
		return status.Rollout{}, nil, err
	case slices.Contains(snapshot.Forbidden, fleet.Bindings):
		return status.Rollout{}, nil, lastingError{fmt.Errorf("you may not list the bindings in %s, where the rollout is recorded", snapshot.Namespace)}
	}
	return status.RolloutOf(snapshot, t.ref, source), source, nil
}

// lastingError is one that trying again does not mend.
type lastingError struct{ error }

// annotationEdits are annotations to set, or if nil to remove.
type annotationEdits map[string]*string

// A steering works out what to change on a source, and what to say afterwards.
type steering func(rollout status.Rollout, paused bool) (edits annotationEdits, done string, err error)

func pause(rollout status.Rollout, paused bool) (annotationEdits, string, error) {
	// A policy that the caller may not read shows its stages only by a rollout.
	switch underway := rollout.Binding != nil && rollout.Binding.Spec.Rollout != nil; {
	case rollout.Placement == nil && !underway:
		return nil, "", errors.New("has no stages to pause: no policy that you may read selects it")
	case len(rollout.Stages()) == 0 && !underway:
		return nil, "", errors.New("has no stages, so a change reaches every cluster at once and cannot be paused: set rollout.stages in its placement")
	case paused:
		return nil, "already paused", nil
	}
	return annotationEdits{v1alpha1.RolloutPausedAnnotation: new("true")}, "paused", nil
}

func resume(rollout status.Rollout, paused bool) (annotationEdits, string, error) {
	edits := annotationEdits{}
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

func steeringCommand(streams genericiooptions.IOStreams, steer steering, cmd *cobra.Command) *cobra.Command {
	flags := addHubFlags(cmd, streams)
	cmd.Flags().Lookup("namespace").Hidden = false
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		hub, ref, err := flags.object(args)
		if err != nil {
			return err
		}
		done, err := rolloutTarget{hub, ref}.steer(cmd.Context(), steer)
		if err != nil {
			return err
		}
		_, err = fmt.Fprintln(streams.Out, terminal.Safe(ref.String()), done)
		return err
	}
	return cmd
}

func (t rolloutTarget) steer(ctx context.Context, steer steering) (done string, err error) {
	snapshot, err := fleet.Read(ctx, t.hub, t.query())
	if err != nil {
		return "", err
	}
	rollout, source, err := t.look(ctx, snapshot)
	if err != nil {
		return "", err
	}
	edits, done, err := steer(rollout, source.Annotations[v1alpha1.RolloutPausedAnnotation] == "true")
	if err != nil {
		return "", fmt.Errorf("%s %w", t.ref, err)
	}
	if len(edits) == 0 {
		return done, nil
	}
	patch, err := json.Marshal(map[string]map[string]annotationEdits{"metadata": {"annotations": edits}})
	if err != nil {
		return "", err
	}
	return done, t.hub.Patch(ctx, source, client.RawPatch(types.MergePatchType, patch), client.FieldOwner("atoll-rollout"))
}
