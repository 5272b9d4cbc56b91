package interpreter

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

const boundByController = "pv.kubernetes.io/bound-by-controller"

// binderAnnotations record how one cluster bound and provisioned a claim or a volume.
var binderAnnotations = []string{
	"pv.kubernetes.io/bind-completed",
	boundByController,
	"pv.kubernetes.io/migrated-to",
	"volume.beta.kubernetes.io/storage-provisioner",
	"volume.kubernetes.io/selected-node",
	"volume.kubernetes.io/storage-provisioner",
	"volume.kubernetes.io/storage-resizer",
}

type claim struct{ plain }

// Manifest leaves each member to choose the volume and the class that no user chose.
func (claim) Manifest(source *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	author, err := authorshipOf(source)
	if err != nil {
		return nil, err
	}
	manifest := portable(source)
	spec := objectAt(manifest.Object, "spec")
	if author.byHub("spec", "volumeName") || annotated(source, boundByController) {
		delete(spec, "volumeName")
	}
	if author.byHub("spec", "storageClassName") {
		delete(spec, "storageClassName")
	}
	dropAnnotations(manifest, binderAnnotations...)
	return manifest, nil
}

func (claim) Needs(*unstructured.Unstructured) (Needs, error) { return Needs{Stateful: true}, nil }

func (claim) Observe(live []byte) (Observation, error) {
	object, err := readCopy[struct{}, corev1.PersistentVolumeClaimStatus](live)
	if err != nil {
		return Observation{}, err
	}
	status := object.Status
	o := object.judge(status.Phase == corev1.ClaimBound, "the claim is not bound yet")
	if status.Phase == corev1.ClaimLost {
		o.State, o.Message = v1alpha1.CopyFailed, "the claim has lost its volume"
	}
	return reporting(o.whole(), corev1.PersistentVolumeClaimStatus{Phase: status.Phase, AccessModes: status.AccessModes, Capacity: status.Capacity})
}

func (claim) Aggregate(source *unstructured.Unstructured, fleet Fleet) (map[string]any, error) {
	previous, reports, err := gather[corev1.PersistentVolumeClaimStatus](source, fleet)
	if err != nil {
		return nil, err
	}
	// The smallest volume speaks for all.
	var status corev1.PersistentVolumeClaimStatus
	for _, r := range reports {
		if size := r.status.Capacity.Storage(); !size.IsZero() && (status.Capacity == nil || size.Cmp(*status.Capacity.Storage()) < 0) {
			status = r.status
		}
	}
	if status.Capacity == nil {
		status.AccessModes, status.Capacity = previous.AccessModes, previous.Capacity
	}
	switch {
	case fleet.failed():
		status.Phase = corev1.ClaimLost
	case fleet.ready(), previous.Phase == corev1.ClaimBound:
		// It stays bound, since the hub lets no other claim be enlarged.
		status.Phase = corev1.ClaimBound
	default:
		status.Phase = corev1.ClaimPending
	}
	for _, c := range fleet.conditions(source) {
		status.Conditions = append(status.Conditions, corev1.PersistentVolumeClaimCondition{
			Type: corev1.PersistentVolumeClaimConditionType(c.Type), Status: corev1.ConditionStatus(c.Status),
			Reason: c.Reason, Message: c.Message, LastTransitionTime: c.LastTransitionTime,
		})
	}
	return fieldsOf(status)
}

type volume struct{ plain }

// Manifest keeps a reservation that a user made for a claim, by name alone.
func (volume) Manifest(source *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	manifest := portable(source)
	spec := objectAt(manifest.Object, "spec")
	if annotated(source, boundByController) {
		delete(spec, "claimRef")
	}
	dropKeys(spec, "claimRef", "uid", "resourceVersion")
	dropAnnotations(manifest, binderAnnotations...)
	return manifest, nil
}

func (volume) Needs(*unstructured.Unstructured) (Needs, error) { return Needs{Stateful: true}, nil }

// Retain keeps the member's binding. The reference is applied as a whole, so the
// reservation by name would otherwise strike out the UID that the member added.
func (volume) Retain(work, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	wanted, bound := objectAt(work.Object, "spec", "claimRef"), objectAt(live.Object, "spec", "claimRef")
	if wanted == nil || at[string](wanted, "namespace") != at[string](bound, "namespace") || at[string](wanted, "name") != at[string](bound, "name") {
		return work, nil
	}
	retained := work.DeepCopy()
	return retained, unstructured.SetNestedMap(retained.Object, bound, "spec", "claimRef")
}
