package delivery

import (
	"errors"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/render"
)

const (
	firstLook = 20 * time.Millisecond
	// userNotice is how long a deleted companion's users have to follow, or to say that they still need it.
	userNotice = 3 * time.Second
)

// awaitCompanions holds a write back until each companion has had its turn in
// the member. One that met a conflict has: the member has its own.
func (j *job) awaitCompanions() (result, bool) {
	for _, companion := range j.binding.Spec.Companions {
		key := render.BindingKey(companion)
		binding, seen := j.hub.Bindings.Get(key), j.Board.Get(key, j.cluster)
		if slices.Contains(j.binding.Spec.FormerCompanions, companion) && (binding == nil || binding.DeletionTimestamp != nil) {
			continue // It is not coming.
		}
		absent := []v1alpha1.CopyState{v1alpha1.CopyPending, v1alpha1.CopySuspended, v1alpha1.CopyRemoving, v1alpha1.CopyRemoved}
		if !seen.Describes(binding) || slices.Contains(absent, seen.State) {
			return j.waitFor(v1alpha1.CopyPending, "its companion "+companion.String()+" comes first"+whyStalled(binding)), true
		}
	}
	return result{}, false
}

func whyStalled(binding *v1alpha1.ResourceBinding) string {
	if binding != nil {
		if stalled := meta.FindStatusCondition(binding.Status.Conditions, v1alpha1.ConditionStalled); stalled != nil {
			return ", and is stalled: " + stalled.Message
		}
	}
	return ""
}

// waitFor looks again soon, and says why only if the wait turns out to be long.
func (j *job) waitFor(state v1alpha1.CopyState, cause string) result {
	again := doubled(firstLook, j.notes.waits, recheck)
	if j.notes.waits++; again < time.Second {
		return result{again: again}
	}
	return outcome(state, cause, again)
}

// use is how the copies in a member stand to one of their companions. Zero is not at all.
type use int

const (
	// usedByStray is by a copy that the hub has let go of, and that runs on.
	usedByStray use = iota + 1
	usedByLive
	// usedByOutgoing is by a revision that is being replaced.
	usedByOutgoing
	usedByLeaving
)

// usage reads the stamps of the member's copies, and not the hub's records: a copy
// that was orphaned has no record, and still needs its companions.
func (j *job) usage() (most use, user *members.Copy) {
	name := j.key.String()
	for _, copies := range j.session.Watched() {
		for _, c := range copies.Naming(name) {
			if u := j.useBy(c); u > most && slices.Contains(strings.Split(c.Companions, ","), name) {
				most, user = u, c
			}
		}
	}
	return most, user
}

// listing reports whether some kind's copies, which may be users, have not been seen yet.
func (j *job) listing() bool {
	return slices.ContainsFunc(j.session.Watched(), func(c *members.Copies) bool { return errors.Is(c.Err(), members.ErrNotSynced) })
}

func (j *job) useBy(c *members.Copy) use {
	if c.Deleting || len(j.removals.get(post{c.Stamp.Binding, j.cluster})) > 0 {
		return usedByLeaving
	}
	binding := j.hub.Bindings.Get(c.Stamp.Binding)
	if binding == nil {
		return usedByStray
	}
	switch a, listed := binding.Spec.Assignment(j.cluster); {
	case !listed:
		return usedByStray
	case a.Remove || binding.DeletionTimestamp != nil:
		return usedByLeaving
	case slices.ContainsFunc(binding.Spec.FormerCompanions, func(former v1alpha1.ObjectReference) bool { return render.BindingKey(former) == j.key }):
		return usedByOutgoing
	}
	return usedByLive
}
