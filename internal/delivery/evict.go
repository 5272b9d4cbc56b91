package delivery

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/conditions"
	"github.com/atoll-fleet/atoll/internal/members"
)

// Preemption frees room on certain nodes, so it is certain pods that must go when
// a copy's count falls. They are marked first, and the member's controller then
// nearly always picks them. Any that it spares are evicted. Pods are known by
// their UIDs and judged as the member has them now, so no step is taken twice.

// controllerTurn is how long the controller of a copy that does not become ready
// has to choose its pods. An eviction beside its choice might take one more.
const controllerTurn = 5 * time.Second

var lowestCost = strconv.Itoa(math.MinInt32)

// evictions is how far a lane has come with one copy's.
type evictions struct {
	// gone are the pods that are known to need nothing more.
	gone []types.UID
	// lowered is since when the member's controller has known of the lower count.
	lowered time.Time
	// refusal stands until retryAt.
	refusal string
	retryAt time.Time
}

// turnOver starts on a new generation of the binding, and forgets the pods that it no longer names.
func (e *evictions) turnOver(named []v1alpha1.Eviction) {
	e.lowered = time.Time{}
	e.gone = slices.DeleteFunc(e.gone, func(uid types.UID) bool {
		return !slices.ContainsFunc(named, func(eviction v1alpha1.Eviction) bool {
			return slices.ContainsFunc(eviction.Pods, func(pod v1alpha1.PodReference) bool { return pod.UID == uid })
		})
	})
}

// doomed returns the pods that are to go from the member, and may not have yet.
func (j *job) doomed() (pods []v1alpha1.PodReference) {
	if j.memberScales() {
		return nil // The count does not fall, so they would only be made again.
	}
	for _, eviction := range j.binding.Spec.Evictions {
		for _, pod := range eviction.Pods {
			if eviction.Cluster == j.cluster && eviction.Replicas > 0 && !slices.Contains(j.notes.evictions.gone, pod.UID) {
				pods = append(pods, pod)
			}
		}
	}
	return pods
}

// lingering reads the doomed pods from the member, and returns those that are not on their way out.
func (j *job) lingering(ctx context.Context) (pods []*corev1.Pod, err error) {
	for _, ref := range j.doomed() {
		pod, err := j.session.Core.Pods(j.binding.Namespace).Get(ctx, ref.Name, metav1.GetOptions{})
		switch {
		case client.IgnoreNotFound(err) != nil:
			return nil, fmt.Errorf("reading the preempted pod %s: %w", ref.Name, err)
		case err != nil, pod.UID != ref.UID, pod.DeletionTimestamp != nil, pod.Status.Phase == corev1.PodSucceeded, pod.Status.Phase == corev1.PodFailed:
			j.notes.evictions.gone = append(j.notes.evictions.gone, ref.UID)
		default:
			pods = append(pods, pod)
		}
	}
	return pods, nil
}

// markDoomed makes the doomed pods their controller's first choice. It comes before any write that may lower the count.
func (j *job) markDoomed(ctx context.Context) error {
	pods, err := j.lingering(ctx)
	if err != nil {
		return err
	}
	for _, pod := range pods {
		if pod.Annotations[corev1.PodDeletionCost] == lowestCost {
			continue
		}
		// A UID cannot be changed, so a later pod of the name refuses the patch.
		patch, err := json.Marshal(metav1.PartialObjectMetadata{
			ObjectMeta: metav1.ObjectMeta{UID: pod.UID, Annotations: map[string]string{corev1.PodDeletionCost: lowestCost}},
		})
		if err != nil {
			return err
		}
		_, err = j.session.Core.Pods(pod.Namespace).Patch(ctx, pod.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: v1alpha1.FieldManager})
		j.count("patch", err)
		// A pod that may not be marked can still be evicted.
		if client.IgnoreNotFound(err) != nil && !refused(err) {
			return fmt.Errorf("marking the preempted pod %s: %w", pod.Name, err)
		}
	}
	return nil
}

// evictSpared evicts the doomed pods that have outlasted the fall of a copy's count.
// It returns when to look again, and leaves in the notes why the member refuses, if it does.
func (j *job) evictSpared(ctx context.Context, found *members.Copy) (again time.Duration, err error) {
	progress := &j.notes.evictions
	if len(j.doomed()) == 0 || !j.lowered(found) {
		progress.lowered, progress.refusal = time.Time{}, ""
		return 0, nil
	}
	progress.lowered = cmp.Or(progress.lowered, time.Now())
	wait := time.Until(progress.retryAt)
	if j.observe(found).State != v1alpha1.CopyReady {
		wait = max(wait, time.Until(progress.lowered.Add(controllerTurn)))
	}
	if wait > 0 {
		return wait, nil
	}

	pods, err := j.lingering(ctx)
	if err != nil {
		return 0, err
	}
	if len(pods) > 0 && !j.roomIsAwaited() {
		progress.refusal = ""
		return recheck, nil
	}
	var refusal string
	for _, pod := range pods {
		switch err := j.evict(ctx, pod); {
		case client.IgnoreNotFound(err) == nil:
			progress.gone = append(progress.gone, pod.UID)
		case apierrors.IsTooManyRequests(err), apierrors.IsInternalError(err), refused(err): // The second is for a pod with two budgets.
			refusal = cmp.Or(refusal, conditions.Clip(fmt.Sprintf("the preempted pod %s runs on until the member lets it be evicted: %v", pod.Name, err)))
		default:
			return 0, fmt.Errorf("evicting the preempted pod %s: %w", pod.Name, err)
		}
	}
	if progress.refusal = refusal; refusal == "" {
		return 0, nil
	}
	progress.retryAt = time.Now().Add(recheck)
	return recheck, nil
}

// roomIsAwaited reports whether anyone still waits for room in the member. A
// preemptor may have been deleted, or have made do with the pods that did go.
func (j *job) roomIsAwaited() bool {
	return slices.ContainsFunc(j.hub.Bindings.List(), func(b *v1alpha1.ResourceBinding) bool {
		return b.DeletionTimestamp == nil && b.Spec.Nomination != nil && slices.Contains(b.Spec.Nomination.Clusters, j.cluster)
	})
}

// lowered reports whether a copy's controller has seen a count that is within its share.
func (j *job) lowered(found *members.Copy) bool {
	live, err := found.Object()
	if err != nil {
		return false
	}
	count, ok := j.replicasOf(live)
	return ok && count <= j.assignment.Running() && j.observe(found).Observed
}

func (j *job) evict(ctx context.Context, pod *corev1.Pod) error {
	eviction := &policyv1.Eviction{
		ObjectMeta:    metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name},
		DeleteOptions: &metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &pod.UID}},
	}
	// The client would otherwise sit out a budget's Retry-After, and keep a worker from others.
	err := j.session.Core.RESTClient().Post().Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("eviction").
		MaxRetries(0).Body(eviction).Do(ctx).Error()
	j.count("evict", err)
	return err
}
