package recovery

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/adopt"
	"github.com/atoll-fleet/atoll/internal/render"
)

// holder is the value of the annotation by which what runs nowhere is suspended. Status shows it.
const holder = "atoll recover, which found no copy of it"

// resume settles each claim.
func (f *finisher) resume(ctx context.Context) ([]Outcome, error) {
	autoscaled, err := f.autoscaled(ctx)
	if err != nil {
		return nil, err
	}
	keys := slices.Collect(maps.Keys(f.claimed))
	outcomes := make([]Outcome, len(keys))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrentRequests)
	for i, key := range keys {
		take := adopt.TakeNothing
		if f.FromMembers {
			take = adopt.TakeAll
		} else if autoscaled.Has(key) {
			take = adopt.TakeCount
		}
		group.Go(func() error {
			outcomes[i] = f.settle(ctx, key, take)
			return ctx.Err()
		})
	}
	return outcomes, group.Wait()
}

// settle leaves an object held if anything goes wrong with it, so that one of them holds up no other.
func (f *finisher) settle(ctx context.Context, key types.NamespacedName, take adopt.Take) Outcome {
	c, b := f.claimed[key], f.bindings[key]
	o := Outcome{Object: c.target, Clusters: slices.Sorted(maps.Keys(c.holders)), State: Stray, binding: key}
	if b == nil {
		return o
	}
	if o.Object, o.State = b.Spec.Source, Held; !follows(b) && b.DeletionTimestamp == nil {
		o.Causes = []string{scheduled(b).Message}
		return o
	}
	var err error
	o.Updated, o.Causes, err = adopt.Claim{Hub: f.watcher, HubID: f.hubID, Fleet: f.fleet, Binding: b, Holders: c.holders, Take: take, Timeout: f.Timeout}.Settle(ctx)
	if err != nil {
		o.Causes = []string{err.Error()}
	}
	if len(o.Causes) == 0 {
		o.State = Resumed
	}
	return o
}

// autoscaled returns the bindings whose count is an autoscaler's, and so was never the manifest's to give.
func (f *finisher) autoscaled(ctx context.Context) (sets.Set[types.NamespacedName], error) {
	var all autoscalingv2.HorizontalPodAutoscalerList
	if err := f.hub.List(ctx, &all); err != nil {
		return nil, fmt.Errorf("list the hub's autoscalers: %w", err)
	}
	keys := sets.New[types.NamespacedName]()
	for _, hpa := range all.Items {
		if target := hpa.Spec.ScaleTargetRef; v1alpha1.ScalesCentrally(hpa.Labels) {
			keys.Insert(render.BindingKey(v1alpha1.ObjectReference{APIVersion: target.APIVersion, Kind: target.Kind, Namespace: hpa.Namespace, Name: target.Name}))
		}
	}
	return keys, nil
}

// suspendAbsent keeps what runs nowhere from being placed when the pause ends. It may
// have been deleted since, or be a Job that has finished and been cleaned up.
func (f *finisher) suspendAbsent(ctx context.Context) (outcomes []Outcome, _ error) {
	patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, v1alpha1.HoldAnnotation, holder))
	for _, b := range f.fleet.Bindings {
		key, source := client.ObjectKeyFromObject(b), b.Spec.Source
		if len(b.Spec.Clusters) > 0 || f.claimed[key] != nil || b.Spec.Released || b.DeletionTimestamp != nil {
			continue
		}
		outcomes = append(outcomes, Outcome{Object: source, State: Suspended, binding: key})
		if scheduled(b).Reason == v1alpha1.ReasonSchedulingSuspended {
			continue
		}
		object := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Namespace: source.Namespace, Name: source.Name}}
		object.SetGroupVersionKind(source.GroupVersionKind())
		if err := f.hub.Patch(ctx, object, patch); client.IgnoreNotFound(err) != nil {
			return nil, fmt.Errorf("suspend %s: %w", source, err)
		}
	}
	return outcomes, f.await(ctx, func() string {
		for _, o := range outcomes {
			if b := f.bindings[o.binding]; b != nil && follows(b) && len(b.Spec.Clusters) == 0 {
				return fmt.Sprintf("it has not suspended %s", o.Object)
			}
		}
		return ""
	})
}
