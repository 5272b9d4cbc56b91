package delivery

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/render"
)

// keepsCopies reports whether a binding's copies stay where they would otherwise
// be removed. Some kinds take data with them, and go only when a policy asks for that.
func keepsCopies(binding *v1alpha1.ResourceBinding) bool {
	policy := binding.Spec.OnDeletion
	return policy == v1alpha1.DeletionKeep && binding.DeletionTimestamp != nil ||
		policy != v1alpha1.DeletionRemoveAll && interpreter.Protected(binding.Spec.Target.GroupVersionKind().GroupKind())
}

// remove deletes the copy of a binding that has recorded the intent.
func (j *job) remove(ctx context.Context) result {
	if failure, waiting := j.notes.backingOff(); waiting {
		return failure
	}
	if wait := j.untilAllHeard(); wait > 0 {
		return result{again: wait}
	}
	if j.binding.DeletionTimestamp != nil {
		if leave, err := j.leavesCopies(ctx, j.binding); err != nil || leave {
			return result{again: time.Second}
		}
	}
	if j.listing() {
		return result{again: time.Second}
	}
	// A companion leaves last, unless it is deleted from under a user that stays.
	switch usage, user := j.usage(); {
	case usage > usedByLive || usage == usedByLive && (j.binding.DeletionTimestamp == nil || time.Since(j.binding.DeletionTimestamp.Time) < userNotice):
		return j.waitFor(v1alpha1.CopyRemoving, user.Ref.String()+" still uses it")
	case usage == usedByStray && j.assignment.Remove: // Its binding is discarded next, which must not undo this.
		return outcome(v1alpha1.CopyRemoved, "", 0)
	}
	j.notes.delivered = ""
	gone, err := j.delete(ctx, j.copies, j.binding.Spec.Target, j.stampOf(j.binding))
	switch {
	case err != nil:
		return j.failed(err)
	case gone:
		return outcome(v1alpha1.CopyRemoved, "", 0)
	}
	return outcome(v1alpha1.CopyRemoving, "the member has not let the copy go yet: see its finalizers", recheck)
}

// delete removes an object if it bears the stamp, or an earlier one of the same
// binding, and reports whether no such object remains. It trusts no cache, and
// its preconditions pin the very object whose stamp it read.
func (j *job) delete(ctx context.Context, copies *members.Copies, target v1alpha1.ObjectReference, stamp render.Stamp) (gone bool, err error) {
	const attempts = 4 // The member's controllers move the version too.
	for range attempts {
		found, err := copies.Fetch(ctx, target)
		switch {
		case err != nil:
			return false, err
		case found == nil || !stamp.Owns(found.Stamp) || stamp.Before(found.Stamp):
			return true, nil
		case j.binding != nil && found.Stamp.UID == j.binding.UID && stamp.UID != j.binding.UID:
			return true, nil // A later binding has taken it up.
		case found.Deleting:
			return false, nil
		}
		err = copies.Metadata.Namespace(target.Namespace).Delete(ctx, target.Name, metav1.DeleteOptions{
			Preconditions:     &metav1.Preconditions{UID: &found.UID, ResourceVersion: &found.Version},
			PropagationPolicy: new(metav1.DeletePropagationBackground),
		})
		j.count("delete", err)
		if client.IgnoreNotFound(err) != nil && !apierrors.IsConflict(err) {
			return false, err
		}
	}
	return false, nil
}

// carryOutRemovals settles the PendingRemovals that earlier bindings of this
// name left for the member. They share the binding's queue key, so none can race
// with a delivery that claims the same copy.
func (j *job) carryOutRemovals(ctx context.Context) (again time.Duration, err error) {
	if j.hub.Paused() {
		return 0, nil
	}
	for _, removal := range j.removals.get(post{j.key, j.cluster}) {
		settled, failure := j.carryOut(ctx, removal.Spec)
		if failure == nil && settled {
			failure = client.IgnoreNotFound(j.hub.Client.Delete(ctx, removal, client.Preconditions{UID: &removal.UID}))
			if failure == nil {
				j.hub.Removals.Gone(removal)
			}
		} else {
			again = recheck
		}
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("carrying out PendingRemoval %s: %w", removal.Name, failure))
		}
	}
	return again, err
}

func (j *job) carryOut(ctx context.Context, spec v1alpha1.PendingRemovalSpec) (settled bool, err error) {
	// What runs once starts afresh, and so claims nothing.
	if j.binding != nil && j.binding.DeletionTimestamp == nil && !j.binding.Spec.Once {
		if j.claims(j.key, j.cluster, spec.Target) {
			return true, nil
		}
		// The binding may have been waiting for this very member, so the scheduler gets a moment first.
		if time.Since(j.session.Synced) < members.ConnectGrace {
			return false, nil
		}
	}
	if usage, _ := j.usage(); usage == usedByLeaving || j.listing() || j.suspended() {
		return false, nil
	}
	if j.session.Lacks(spec.Target.GroupVersionKind().GroupKind()) {
		return true, nil
	}
	copies, err := j.session.Copies(spec.Target.GroupVersionKind())
	if err != nil {
		return false, err
	}
	b := spec.Binding
	return j.delete(ctx, copies, spec.Target, render.Stamp{Hub: j.hub.ID, Binding: j.key, UID: b.UID, Created: b.Created.Time, Generation: b.Generation})
}

func postOf(removal *v1alpha1.PendingRemoval) post {
	return post{types.NamespacedName{Namespace: removal.Spec.Binding.Namespace, Name: removal.Spec.Binding.Name}, removal.Spec.ClusterName}
}

// removalIndex finds PendingRemovals by binding and member.
type removalIndex struct {
	mu     sync.RWMutex
	byPost map[post][]*v1alpha1.PendingRemoval
}

func (x *removalIndex) get(at post) []*v1alpha1.PendingRemoval {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return slices.Clone(x.byPost[at])
}

func (x *removalIndex) update(before, after *v1alpha1.PendingRemoval) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.byPost == nil {
		x.byPost = map[post][]*v1alpha1.PendingRemoval{}
	}
	if before != nil {
		at := postOf(before)
		x.byPost[at] = slices.DeleteFunc(x.byPost[at], func(r *v1alpha1.PendingRemoval) bool { return r.UID == before.UID })
		if len(x.byPost[at]) == 0 {
			delete(x.byPost, at)
		}
	}
	if after != nil {
		x.byPost[postOf(after)] = append(x.byPost[postOf(after)], after)
	}
}
