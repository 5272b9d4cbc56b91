package delivery

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/members"
)

// replicasOf returns an object's replica count, if it has one that can be read.
func (j *job) replicasOf(object *unstructured.Unstructured) (replicas int32, ok bool) {
	if j.kind.Err != nil || j.binding.Spec.Whole {
		return 0, false
	}
	needs, err := j.kind.Needs(object)
	if err != nil || len(needs.Components) != 1 {
		return 0, false
	}
	return needs.Components[0].Replicas, true
}

// rescale sets the replica count of a copy that cannot have its revision, and
// nothing else. A typo in a template must not be the end of scaling and failover.
func (j *job) rescale(ctx context.Context, found *members.Copy, replicas int32) (changed bool, err error) {
	if !j.owns(found) || found.Deleting || j.memberScales() {
		return false, nil
	}
	live, err := found.Object()
	if err != nil {
		return false, err
	}
	if count, ok := j.replicasOf(live); !ok || count == replicas {
		return false, nil
	}
	if j.suspended() {
		return false, errSuspended
	}
	if err := j.markDoomed(ctx); err != nil {
		return false, err
	}
	scaled, err := j.kind.Revise(live, replicas)
	if err != nil {
		return false, err
	}
	patch, err := client.MergeFromWithOptions(live, client.MergeFromWithOptimisticLock{}).Data(scaled)
	if err != nil {
		return false, err
	}
	options := metav1.PatchOptions{FieldManager: v1alpha1.FieldManager}
	written, err := j.copies.Metadata.Namespace(live.GetNamespace()).Patch(ctx, live.GetName(), types.MergePatchType, patch, options)
	j.count("patch", err)
	if err != nil {
		return false, err
	}
	j.notes.written, j.notes.delivered = written.ResourceVersion, ""
	return true, nil
}

// rescaleRefused gives a copy the count of the work that its member refuses. A
// failure adds nothing to the refusal, and is tried again with it.
func (j *job) rescaleRefused(ctx context.Context, found *members.Copy, want wanted) {
	if replicas, ok := j.replicasOf(want.Object); ok {
		_, _ = j.rescale(ctx, found, replicas)
	}
}
