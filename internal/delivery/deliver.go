package delivery

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/placement"
	"github.com/atoll-fleet/atoll/internal/render"
)

// neverVersion is a resource version that no delivered object has. An API server
// ignores it when it creates and refuses it when it updates, so one apply both
// looks and creates, with no gap in which someone else's object could be overwritten.
const neverVersion = "1"

// deliver makes the member's copy match the work, and reports on it.
func (j *job) deliver(ctx context.Context) result {
	target := j.binding.Spec.Target
	if target.Namespace != "" && target.Namespace != j.binding.Namespace {
		return outcome(v1alpha1.CopyRefused, "a binding reaches only its own namespace", 0)
	}
	found, current := j.copies.Get(target, j.notes.written)
	if !current {
		return result{again: recheck} // The write's own event comes first.
	}
	manifest, available := j.revisions.Get(j.key, j.binding.Spec.Revision)
	if !available {
		return j.withoutManifest(found)
	}
	if j.notes.digest == "" {
		work, err := render.For(manifest, j.assignment.Running())
		if err != nil {
			return outcome(v1alpha1.CopyRefused, err.Error(), 0)
		}
		j.notes.digest = work.Digest
	}
	if found != nil && j.intact(found, manifest) {
		j.notes.succeeded()
		return observe(found)
	}

	r := j.mend(ctx, found, manifest)
	if r.State != "" && r.State != v1alpha1.CopyConflict && found != nil {
		r.Ready = observe(found).Ready
	}
	return r
}

// withoutManifest leaves the copy as it is. After a restart the manifest is
// moments away, unless the source was edited meanwhile to something that cannot be placed.
func (j *job) withoutManifest(found *members.Copy) result {
	if j.revisions.Kept(j.key) != j.binding.Spec.Revision {
		return result{again: recheck}
	}
	if found != nil && j.stampOf(j.binding).Owns(found.Stamp) {
		return observe(found)
	}
	return outcome(v1alpha1.CopyPending, "the revision that was decided on is no longer on the hub: this ends when the present one can be placed", 0)
}

// intact reports whether a copy needs no write.
func (j *job) intact(found *members.Copy, manifest render.Manifest) bool {
	stamp := found.Stamp
	if found.Deleting || stamp.UID != j.binding.UID || stamp.Digest != j.notes.digest || stamp.Generation == 0 {
		return false
	}
	fields := hashOwned(found.Managers)
	if j.notes.delivered != j.notes.digest || j.notes.fields != fields {
		work, err := render.For(manifest, j.assignment.Running())
		if err != nil || len(lostFields(work.Object, found.Managers)) > 0 {
			return false
		}
	}
	j.notes.delivered, j.notes.fields = j.notes.digest, fields
	return true
}

// mend writes a copy that is missing, out of date or has drifted, if it may.
func (j *job) mend(ctx context.Context, found *members.Copy, manifest render.Manifest) result {
	target := j.binding.Spec.Target
	if !placement.AllowsNamespace(j.state.Registration.Spec.AllowedNamespaces, target.Namespace) {
		return outcome(v1alpha1.CopyRefused, fmt.Sprintf("the member's allowedNamespaces do not include %s", target.Namespace), 0)
	}
	if failure, waiting := j.notes.backingOff(); waiting {
		return failure
	}
	if wait := j.untilAllHeard(); wait > 0 {
		return result{again: wait}
	}
	work, err := render.For(manifest, j.assignment.Running())
	if err != nil {
		return outcome(v1alpha1.CopyRefused, err.Error(), 0)
	}

	// The cache shows only this hub's copies, so look first where another's has been.
	looked := found == nil && (j.notes.contended || j.binding.Status.Copy(j.cluster).State == v1alpha1.CopyConflict)
	if looked {
		if found, err = j.fetch(ctx, j.copies, target); err != nil {
			return j.failed(err)
		}
	}
	switch {
	case found != nil && !j.stampOf(j.binding).Owns(found.Stamp):
		return outcome(v1alpha1.CopyConflict, j.describeConflict(found), recheck)
	case found != nil && found.Deleting:
		return outcome(v1alpha1.CopyProgressing, "the copy is being deleted, and will be made again once its finalizers let it go", recheck)
	}

	var drift string
	if j.notes.delivered == work.Digest || found != nil && found.Stamp.UID == j.binding.UID && found.Stamp.Digest == work.Digest {
		drift = describeDrift(work.Object, found)
		if wait := j.notes.untilRepair(); wait > 0 {
			return outcome(v1alpha1.CopyContested, drift+" again: Atoll repairs it ever more slowly, until that stops", wait)
		}
	}
	err = j.apply(ctx, work, found, looked)
	if apierrors.IsConflict(err) && !j.notes.contended {
		j.notes.contended = true
		return j.mend(ctx, nil, manifest)
	}
	if err != nil {
		return j.failed(err)
	}
	if drift != "" {
		j.notes.repairs, j.notes.repaired = j.notes.repairs+1, time.Now()
		j.repairs.WithLabelValues(j.cluster).Inc()
		j.warn(ctx, "DriftRepaired", drift)
	}
	return result{again: time.Nanosecond}
}

// apply writes a work over the copy that was found, and over no other object.
func (j *job) apply(ctx context.Context, work render.Work, found *members.Copy, looked bool) error {
	stamp, target := j.stampOf(j.binding), j.binding.Spec.Target
	stamp.Digest = work.Digest
	stamp.Put(work.Object)
	if found != nil {
		work.Object.SetUID(found.UID)
	} else {
		if !looked || j.notes.failures == 0 { // Not every server ignores it.
			work.Object.SetResourceVersion(neverVersion)
		}
		if err := j.ensureNamespace(ctx, target.Namespace); err != nil {
			return err
		}
	}
	data, err := work.Object.MarshalJSON()
	if err != nil {
		return err
	}
	options := metav1.PatchOptions{FieldManager: v1alpha1.FieldManager, Force: new(true)}
	written, err := j.copies.Metadata.Namespace(target.Namespace).Patch(ctx, target.Name, types.ApplyPatchType, data, options)
	j.count("apply", err)
	if err != nil {
		if apierrors.IsNotFound(err) {
			j.namespaces.forget(target.Namespace)
		}
		return err
	}
	j.notes.succeeded()
	j.notes.contended = false
	j.notes.delivered, j.notes.fields, j.notes.written = work.Digest, hashOwned(written.ManagedFields), written.ResourceVersion
	return nil
}

// fetch reads an object from the member itself. It returns nil if there is none.
func (j *job) fetch(ctx context.Context, copies *members.Copies, target v1alpha1.ObjectReference) (*members.Copy, error) {
	object, err := copies.Objects.Namespace(target.Namespace).Get(ctx, target.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return members.NewCopy(object), nil
}

func (j *job) describeConflict(found *members.Copy) string {
	owner := "was not made by Atoll"
	switch stamp := found.Stamp; {
	case stamp.Hub == j.hub.ID:
		owner = "belongs to the binding " + stamp.Binding.String()
	case stamp.Hub != "":
		owner = "belongs to another hub"
	}
	return fmt.Sprintf("%s already exists and %s, so it is left alone: delete it, or place this elsewhere", found.Ref, owner)
}
