// Package resize makes the rebalancer's writes to a member.
package resize

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	appsclient "k8s.io/client-go/kubernetes/typed/apps/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/rebalancer/seen"
)

// Member is one member's clients.
type Member struct {
	apps appsclient.AppsV1Interface
	core coreclient.CoreV1Interface
}

// In returns those of a session.
func In(s *members.Session) Member { return Member{s.Apps, s.Core} }

var options = metav1.PatchOptions{FieldManager: v1alpha1.RebalanceFieldManager}

// patcher is the part of a typed client that patches.
type patcher[T client.Object] interface {
	Patch(ctx context.Context, name string, kind types.PatchType, data []byte, options metav1.PatchOptions, subresources ...string) (T, error)
}

// edit changes an object as it was read, and no later state of it.
func edit[T client.Object](ctx context.Context, to patcher[T], object T, change func(), subresources ...string) (T, error) {
	before, _ := object.DeepCopyObject().(client.Object)
	change()
	patch, err := client.StrategicMergeFrom(before, client.MergeFromWithOptimisticLock{}).Data(object)
	if err != nil {
		return object, err
	}
	return to.Patch(ctx, object.GetName(), types.StrategicMergePatchType, patch, options, subresources...)
}

// Decide returns the adjustment for a workload as it is now, or nil to leave it so.
type Decide func(*seen.Object) (*v1alpha1.Adjustment, error)

// Adjust patches a workload that Atoll did not place.
func (m Member) Adjust(ctx context.Context, ref v1alpha1.WorkloadReference, uid types.UID, decide Decide) error {
	if ref.Kind == "StatefulSet" {
		sets := m.apps.StatefulSets(ref.Namespace)
		s, err := sets.Get(ctx, ref.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		return adjust(ctx, sets, s, seen.TrimStatefulSet(s), uid, decide, &s.Spec.Template.Spec, func(held bool) {
			if strategy := &s.Spec.UpdateStrategy; strategy.Type != appsv1.OnDeleteStatefulSetStrategyType {
				strategy.RollingUpdate = cmp.Or(strategy.RollingUpdate, &appsv1.RollingUpdateStatefulSetStrategy{})
				if strategy.RollingUpdate.Partition = new(int32); held {
					*strategy.RollingUpdate.Partition = math.MaxInt32
				}
			}
		})
	}
	deployments := m.apps.Deployments(ref.Namespace)
	d, err := deployments.Get(ctx, ref.Name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	return adjust(ctx, deployments, d, seen.TrimDeployment(d), uid, decide, &d.Spec.Template.Spec, func(held bool) { d.Spec.Paused = held })
}

func adjust[T client.Object](ctx context.Context, to patcher[T], object T, now *seen.Object, uid types.UID, decide Decide, spec *corev1.PodSpec, hold func(bool)) error {
	if now.UID != uid {
		return apierrors.NewNotFound(appsv1.Resource(now.Kind), now.Name)
	}
	adjustment, err := decide(now)
	if adjustment == nil {
		return err
	}
	record, err := json.Marshal(adjustment)
	if err != nil {
		return err
	}
	object, err = edit(ctx, to, object, func() {
		setRequests(spec, adjustment.Requests)
		if adjustment.Held != now.Held() {
			hold(adjustment.Held)
		}
		annotations := labels.Merge(object.GetAnnotations(), labels.Set{v1alpha1.AdjustmentAnnotation: string(record)})
		if adjustment.Void() {
			delete(annotations, v1alpha1.AdjustmentAnnotation)
		}
		object.SetAnnotations(annotations)
	})
	if err != nil || !adjustment.Void() {
		return err
	}
	return disown(ctx, to, object)
}

// disown gives the restored fields up, or their owner's next server-side apply of another value would conflict.
func disown[T client.Object](ctx context.Context, to patcher[T], object T) error {
	at := slices.IndexFunc(object.GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool { return e.Manager == v1alpha1.RebalanceFieldManager })
	if at < 0 {
		return nil
	}
	patch := fmt.Appendf(nil, `[{"op":"test","path":"/metadata/managedFields/%d/manager","value":%q},{"op":"remove","path":"/metadata/managedFields/%[1]d"}]`,
		at, v1alpha1.RebalanceFieldManager)
	if _, err := to.Patch(ctx, object.GetName(), types.JSONPatchType, patch, options); !apierrors.IsInvalid(err) {
		return err
	}
	return nil // The list has changed meanwhile, and the requests are restored all the same.
}

// Resize gives a running pod some requests.
func (m Member) Resize(ctx context.Context, namespace, name string, requests []v1alpha1.AdjustedRequest) error {
	pod, err := m.core.Pods(namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil || hasRequests(&pod.Spec, requests) {
		return err
	}
	_, err = edit(ctx, m.core.Pods(namespace), pod, func() { setRequests(&pod.Spec, requests) }, "resize")
	return err
}

// MarkToGo makes some pods the first that their ReplicaSet gives up.
func (m Member) MarkToGo(ctx context.Context, namespace string, pods []string) error {
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:"%d"}}}`, corev1.PodDeletionCost, math.MinInt32+1)
	for _, name := range pods {
		if _, err := m.core.Pods(namespace).Patch(ctx, name, types.MergePatchType, patch, options); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

func setRequests(spec *corev1.PodSpec, requests []v1alpha1.AdjustedRequest) {
	for _, entry := range requests {
		for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
			at := slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == entry.Container })
			if at < 0 {
				continue
			}
			resources := &containers[at].Resources
			if entry.WithLimit {
				resources.Limits = with(resources.Limits, entry)
			}
			resources.Requests = with(resources.Requests, entry)
		}
	}
}

func with(list corev1.ResourceList, entry v1alpha1.AdjustedRequest) corev1.ResourceList {
	if list == nil {
		list = corev1.ResourceList{}
	}
	list[entry.Resource] = entry.Request
	return list
}

func hasRequests(spec *corev1.PodSpec, requests []v1alpha1.AdjustedRequest) bool {
	adjusted := spec.DeepCopy()
	setRequests(adjusted, requests)
	return equality.Semantic.DeepEqual(spec, adjusted)
}
