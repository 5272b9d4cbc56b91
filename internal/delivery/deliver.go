package delivery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/interpreter/script"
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
	spec := &j.binding.Spec
	if render.BindingKey(spec.Target).Namespace != j.binding.Namespace {
		return outcome(v1alpha1.CopyRefused, "a binding reaches only its own namespace", 0)
	}
	found, current := j.copies.Get(spec.Target, j.notes.written)
	if !current {
		return result{again: recheck} // The write's own event comes first.
	}
	if r, ended := j.ended(found); ended {
		return r
	}
	r := j.converge(ctx, found)
	if j.suspended() || spec.Released || !j.owns(found) {
		return r
	}
	again, err := j.evictSpared(ctx, found)
	if again > 0 && (r.again == 0 || again < r.again) {
		r.again = again
	}
	r.Message, r.err = cmp.Or(r.Message, j.notes.evictions.refusal), errors.Join(r.err, err)
	return r
}

// converge writes the copy, which may be nil, unless it is as it should be or must be left alone.
func (j *job) converge(ctx context.Context, found *members.Copy) result {
	spec := &j.binding.Spec
	revision := spec.RevisionOf(j.assignment)
	var available bool
	if j.manifest, available = j.revisions.Get(j.key, revision); !available || spec.Released {
		return j.withoutManifest(ctx, found, revision)
	}

	intact, err := j.intact(found)
	if intact {
		j.notes.decided = time.Time{}
		j.notes.succeeded()
		r := j.observe(found)
		r.Current = revision == spec.Revision
		if !j.suspended() && len(j.notes.classes) > 0 {
			if r.err = j.provideClasses(ctx); r.Refusing {
				r.again = recheck // No watch would show that a class of the member's own has gone.
			}
		}
		return r
	}
	switch {
	case err != nil:
		return j.withStatus(outcome(v1alpha1.CopyRenderFailed, err.Error(), script.RetryAfter(err)), found)
	case j.suspended():
		return j.withhold(found)
	}
	return j.withStatus(j.mend(ctx, found), found)
}

// withoutManifest looks after a copy that cannot be rendered: nothing selects its
// source, or its revision is not at hand. After a restart the revision is moments
// away, unless the source was edited meanwhile to something that cannot be placed.
func (j *job) withoutManifest(ctx context.Context, found *members.Copy, revision string) result {
	switch released := j.binding.Spec.Released; {
	case !released && !j.revisions.Settled(j.key, revision):
		return result{again: recheck}
	case j.owns(found):
		seen := j.observe(found)
		// A copy that runs nothing may be held there by an override, which is lost with the revision.
		if !released && seen.Ready > 0 {
			if changed, err := j.rescale(ctx, found, j.assignment.Running()); errors.Is(err, errSuspended) {
				return j.withhold(found)
			} else if err != nil {
				return j.withStatus(j.failed(err), found)
			} else if changed {
				return result{again: recheck}
			}
		}
		return seen
	case released:
		return outcome(v1alpha1.CopyPending, "nothing selects the source", 0)
	}
	return outcome(v1alpha1.CopyPending, "the revision that was decided on is no longer on the hub: this ends when the present one can be placed", 0)
}

func (j *job) owns(found *members.Copy) bool {
	return found != nil && j.stampOf(j.binding).Owns(found.Stamp)
}

// intact reports whether a copy needs no write.
func (j *job) intact(found *members.Copy) (bool, error) {
	if j.notes.digest == "" {
		work, err := j.render()
		if err != nil {
			return false, err
		}
		j.notes.digest, j.notes.classes, j.rendered = work.Digest, j.classesOf(work), work
	}
	if found == nil || found.Deleting || found.Stamp.Digest != j.notes.digest || !j.stampOf(j.binding).Wrote(found.Stamp) {
		return false, nil
	}
	fields := hashOwned(found.Managers)
	if j.notes.delivered != j.notes.digest || j.notes.fields != fields {
		want, err := j.want(found)
		if err != nil || len(want.lost(found)) > 0 {
			return false, err
		}
	}
	j.notes.delivered, j.notes.fields = j.notes.digest, fields
	return true, nil
}

// mend writes a copy that is missing, out of date or has drifted, if it may.
func (j *job) mend(ctx context.Context, found *members.Copy) result {
	if r, blocked := j.blocked(); blocked {
		return r
	}
	// The cache shows only this hub's copies, so look first where another's has been.
	looked := found == nil && (j.notes.contended || j.binding.Status.Copy(j.cluster).State == v1alpha1.CopyConflict)
	if target := j.binding.Spec.Target; found == nil && target.Within() != target.Namespace {
		// A Namespace is made as any other that Atoll needs, with Pod Security labels, and then taken over.
		j.namespaces.forget(target.Name)
		if err := j.ensureNamespace(ctx, target.Name); err != nil {
			return j.failed(err)
		}
		looked = true
	}
	if looked {
		var err error
		if found, err = j.copies.Fetch(ctx, j.binding.Spec.Target); err != nil {
			return j.failed(err)
		}
	}
	if j.isStandIn(found) { // It yields to the class itself, which it could not be changed into.
		if err := j.removeStandIn(ctx, j.copies, found); err != nil {
			return j.failed(err)
		}
		found = nil
	}
	want, err := j.want(found)
	if err != nil {
		return outcome(v1alpha1.CopyRenderFailed, err.Error(), script.RetryAfter(err))
	}
	adopting := found != nil && !j.owns(found)
	if adopting {
		if r, refused := j.refuseAdoption(ctx, want, found); refused {
			return r
		}
	}
	if found != nil && found.Deleting {
		return outcome(v1alpha1.CopyProgressing, "the copy is being deleted, and will be made again once its finalizers let it go", recheck)
	}

	var drift string
	if j.notes.delivered == want.Digest || found != nil && found.Stamp.UID == j.binding.UID && found.Stamp.Digest == want.Digest {
		drift = want.describeDrift(found)
		if wait := j.notes.untilRepair(); wait > 0 {
			return outcome(v1alpha1.CopyContested, drift+" again: Atoll repairs it ever more slowly, until that stops"+j.ownerHint(drift), wait)
		}
	}
	written, err := j.apply(ctx, want, found, looked)
	if apierrors.IsConflict(err) && !j.notes.contended {
		j.notes.contended = true
		return j.mend(ctx, nil)
	}
	if err != nil {
		r := j.failed(err)
		if r.State == v1alpha1.CopyRefused {
			j.rescaleRefused(ctx, found, want)
		}
		return r
	}
	j.stopClock()
	if adopting {
		j.dismissInstallers(ctx, written)
	} else if drift != "" {
		j.notes.repairs, j.notes.repaired = j.notes.repairs+1, time.Now()
		j.repairs.WithLabelValues(j.cluster).Inc()
		j.warn(ctx, "DriftRepaired", drift)
	}
	return result{again: time.Nanosecond}
}

// blocked reports what must come before a write, if anything.
func (j *job) blocked() (result, bool) {
	if namespace := j.binding.Spec.Target.Within(); !placement.AllowsNamespace(j.state.Registration.Spec.AllowedNamespaces, namespace) {
		return outcome(v1alpha1.CopyRefused, fmt.Sprintf("the member's allowedNamespaces do not include %s", namespace), 0), true
	}
	if failure, waiting := j.notes.backingOff(); waiting {
		return failure, true
	}
	if wait := j.untilAllHeard(); wait > 0 {
		return result{again: wait}, true
	}
	return j.awaitCompanions()
}

// apply writes a work over the copy that was found, and over no other object.
func (j *job) apply(ctx context.Context, want wanted, found *members.Copy, looked bool) (*metav1.PartialObjectMetadata, error) {
	stamp, target := j.stampOf(j.binding), j.binding.Spec.Target
	stamp.Digest = want.Digest
	stamp.Put(want.Object)
	if err := j.provideClasses(ctx); err != nil {
		return nil, err
	}
	if found != nil {
		if err := j.markDoomed(ctx); err != nil {
			return nil, err
		}
		want.Object.SetUID(found.UID)
		if len(want.retained) > 0 || !j.owns(found) {
			want.Object.SetResourceVersion(found.Version) // What is written rests on what was read.
		}
	} else {
		if !looked || j.notes.failures == 0 { // Not every server ignores it.
			want.Object.SetResourceVersion(neverVersion)
		}
		if err := j.ensureNamespace(ctx, target.Namespace); err != nil {
			return nil, err
		}
	}
	data, err := want.Object.MarshalJSON()
	if err != nil {
		return nil, err
	}
	// An apply refuses unknown fields anyway. To warn of them too, the member would parse the work twice.
	options := metav1.PatchOptions{FieldManager: v1alpha1.FieldManager, Force: new(true), FieldValidation: metav1.FieldValidationIgnore}
	written, err := j.copies.Metadata.Namespace(target.Namespace).Patch(ctx, target.Name, types.ApplyPatchType, data, options)
	j.count("apply", err)
	if err != nil {
		if apierrors.IsNotFound(err) {
			j.namespaces.forget(target.Namespace)
		}
		return nil, withoutValues(err, target)
	}
	j.notes.succeeded()
	j.notes.contended = false
	j.notes.delivered, j.notes.fields, j.notes.written = want.Digest, hashOwned(written.ManagedFields), written.ResourceVersion
	return written, nil
}

// withoutValues keeps a server's complaint about a Secret from quoting it.
func withoutValues(err error, target v1alpha1.ObjectReference) error {
	refusal, answered := errors.AsType[*apierrors.StatusError](err)
	if !answered || target.APIVersion != "v1" || target.Kind != "Secret" {
		return err
	}
	status := refusal.ErrStatus
	status.Message = fmt.Sprintf("the member answered %d %s", status.Code, status.Reason)
	if status.Details != nil {
		for _, cause := range status.Details.Causes {
			status.Message += fmt.Sprintf(" (%s: %s)", cause.Field, cause.Type)
		}
	}
	return &apierrors.StatusError{ErrStatus: status}
}
