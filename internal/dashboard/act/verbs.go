package act

import (
	"context"
	"fmt"
	"strings"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/fleet"
	"github.com/atoll-fleet/atoll/internal/client/rebalancing"
	"github.com/atoll-fleet/atoll/internal/client/status"
	"github.com/atoll-fleet/atoll/internal/client/steering"
	"github.com/atoll-fleet/atoll/internal/client/suspension"
	"github.com/atoll-fleet/atoll/internal/enroll"
	"github.com/atoll-fleet/atoll/internal/snapshot"
)

// dryRun is a client whose writes are checked, and not stored.
type dryRun struct {
	client.Client
	watcher client.WithWatch
}

func (d dryRun) Watch(ctx context.Context, list client.ObjectList, opts ...client.ListOption) (watch.Interface, error) {
	return d.watcher.Watch(ctx, list, opts...)
}

// witness keeps the hub's answer to the last patch.
type witness struct {
	client.Client
	patched client.Object
}

func (w *witness) Patch(ctx context.Context, object client.Object, patch client.Patch, opts ...client.PatchOption) error {
	w.patched = object
	return w.Client.Patch(ctx, object, patch, opts...)
}

// after is that of a result. It is nil if nothing was patched.
func (w *witness) after(ref v1alpha1.ObjectReference) func(*snapshot.Snapshot) (*unstructured.Unstructured, error) {
	if w.patched == nil {
		return nil
	}
	return func(*snapshot.Snapshot) (*unstructured.Unstructured, error) {
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(w.patched)
		object := &unstructured.Unstructured{Object: fields}
		object.SetGroupVersionKind(ref.GroupVersionKind())
		return object, err
	}
}

func scale(ctx context.Context, hub client.WithWatch, a Action) (result, error) {
	object, err := fleet.ReadObject(ctx, hub, a.Object)
	if err != nil {
		return result{}, err
	}
	current := &unstructured.Unstructured{}
	current.SetGroupVersionKind(autoscalingv1.SchemeGroupVersion.WithKind("Scale"))
	if err := hub.SubResource("scale").Get(ctx, object, current); err != nil {
		return result{}, fmt.Errorf("read the scale of %s: %w", a.Object, err)
	}
	from, _, _ := unstructured.NestedInt64(current.Object, "spec", "replicas") // A count of 0 is left out.
	patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec":{"replicas":%d}}`, *a.Replicas))
	if err := hub.SubResource("scale").Patch(ctx, object.DeepCopy(), patch, client.FieldOwner("atoll-dashboard")); err != nil {
		return result{}, fmt.Errorf("scale %s: %w", a.Object, err)
	}
	count := status.Count(int(*a.Replicas), "replica")
	return result{
		lines: []string{fmt.Sprintf("%s will go from %d to %s.", a.Object, from, count)}, done: fmt.Sprintf("%s now asks for %s", a.Object, count),
		after: func(s *snapshot.Snapshot) (*unstructured.Unstructured, error) {
			path := ".spec.replicas"
			if kind := s.FindKind(object.GroupVersionKind()); kind != nil && kind.Subresources != nil && kind.Subresources.Scale != nil {
				path = kind.Subresources.Scale.SpecReplicasPath
			}
			return object, unstructured.SetNestedField(object.Object, int64(*a.Replicas), strings.Split(strings.TrimPrefix(path, "."), ".")...)
		},
	}, nil
}

func suspend(ctx context.Context, hub client.WithWatch, a Action) (result, error) {
	r, err := editSuspension(ctx, hub, a, suspension.Suspend)
	if a.Scope.Scheduling {
		r.lines = append(r.lines, "No share will change, even in an outage.")
	}
	if a.Scope.Annotation() != "" {
		r.lines = append(r.lines, "Nothing will be written to the copies, even if they are changed or deleted.")
	}
	return r, err
}

func resume(ctx context.Context, hub client.WithWatch, a Action) (result, error) {
	r, err := editSuspension(ctx, hub, a, suspension.Resume)
	if err != nil {
		return r, err
	}
	r.lines = append(r.lines, "What has changed meanwhile is then acted on. Resuming scheduling also lifts a hold, whoever set it.")
	remaining, err := suspension.ByPolicy(ctx, hub, a.Object, a.Scope)
	if remaining != "" {
		r.lines, r.done = append(r.lines, "But "+remaining+"."), r.done+", but "+remaining
	}
	return r, err
}

func editSuspension(ctx context.Context, hub client.Client, a Action, edit suspension.Edit) (result, error) {
	seen := &witness{Client: hub}
	now, err := suspension.Write(ctx, seen, a.Object, edit, a.Scope)
	state := suspension.Describe(now)
	return result{lines: []string{"Afterwards, " + state + "."}, done: fmt.Sprintf("%s: %s", a.Object, state), after: seen.after(a.Object)}, err
}

func cordon(ctx context.Context, hub client.WithWatch, a Action) (result, error) {
	return taint(ctx, hub, a, enroll.Cordon, "cordoned", "New replicas will keep away from it. Those that are there stay.")
}

func drain(ctx context.Context, hub client.WithWatch, a Action) (result, error) {
	return taint(ctx, hub, a, enroll.Drain, "draining", "It will be cordoned, and its replicas will leave as their replacements become ready. "+
		"What has nowhere to go, is stateful or tolerates the drain keeps running there.")
}

func uncordon(ctx context.Context, hub client.WithWatch, a Action) (result, error) {
	return taint(ctx, hub, a, enroll.Uncordon, "uncordoned", "It will take replicas again, and any drain ends.")
}

func taint(ctx context.Context, hub client.Client, a Action, edit func(context.Context, client.Client, string) (bool, error), done, effect string) (result, error) {
	seen := &witness{Client: hub}
	if changed, err := edit(ctx, seen, a.Object.Name); err != nil || !changed {
		already := a.Object.Name + " is already " + done
		return result{lines: []string{already + "."}, done: already}, err
	}
	return result{lines: []string{effect}, done: a.Object.Name + " is " + done, after: seen.after(a.Object)}, nil
}

func pauseRollout(ctx context.Context, hub client.WithWatch, a Action) (result, error) {
	return steer(ctx, hub, a, steering.Pause, "No further stage will get the change. Clusters that have it keep it, and scaling and failover go on.")
}

func resumeRollout(ctx context.Context, hub client.WithWatch, a Action) (result, error) {
	return steer(ctx, hub, a, steering.Resume, "The change will go on to further stages. It halts again if a cluster still fails on it.")
}

func steer(ctx context.Context, hub client.WithWatch, a Action, how steering.Steering, effect string) (result, error) {
	done, err := steering.Target{Hub: hub, Ref: a.Object}.Steer(ctx, how)
	return result{lines: []string{effect}, done: fmt.Sprintf("The rollout of %s: %s", a.Object, done)}, err
}

func approve(ctx context.Context, hub client.WithWatch, a Action) (result, error) {
	plan, err := rebalancing.Approve.Make(ctx, hub, a.Object.Name)
	if err != nil {
		return result{}, err
	}
	t := &plan.Spec.Transfer
	head := fmt.Sprintf("In %s, in %s:", t.Cluster, status.Count(int(t.Steps), "step"))
	return result{lines: append([]string{head}, rebalancing.Describe(t)...), done: "The plan " + plan.Name + " is approved"}, nil
}
