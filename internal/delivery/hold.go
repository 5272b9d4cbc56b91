package delivery

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/render"
)

func (d *Dispatcher) stampOf(binding *v1alpha1.ResourceBinding) render.Stamp {
	return render.StampFor(d.hub.ID, binding)
}

// held reports whether any member has a copy from a later state of the hub than
// the hub itself knows. The hub has then been restored from a backup, and
// delivering what it remembers would roll the fleet back.
func (j *job) held(ctx context.Context) (result, bool) {
	heldBy := j.newerStamp()
	recovering, paused := j.hub.Recovering()
	if heldBy == "" && !paused {
		return result{}, false
	}
	if heldBy != "" && heldBy != j.binding.Status.HeldBy {
		// A cache that is behind the last leader's writes looks just the same.
		live := &v1alpha1.ResourceBinding{}
		if err := j.hub.Client.Get(ctx, j.key, live); err != nil || live.UID != j.binding.UID || live.Generation != j.binding.Generation {
			return result{again: time.Second}, true
		}
	}
	cluster, _, _ := strings.Cut(heldBy, "/")
	source := j.binding.Spec.Source
	cause := fmt.Sprintf(
		"the copy in %s is newer than the hub's record, as after a restore from backup, so nothing is delivered or deleted: "+
			"bring the hub's spec up to date, then run `atoll adopt %s/%s --cluster %[1]s`", cluster, strings.ToLower(source.Kind), source.Name)
	if recovering {
		j.notes.delivered = "" // What a recovery does to the stamp is no drift.
		cause = "the hub is recovering, so nothing is delivered or deleted: run `atoll recover finish` once its members and manifests are back"
	}
	r := outcome(v1alpha1.CopyHeld, cause, 0)
	r.HeldBy = heldBy
	found, _ := j.copies.Get(j.binding.Spec.Target, "")
	return j.withStatus(r, found), true
}

// newerStamp returns the stamp that holds the binding, if any. One that has held
// it goes on doing so when edits carry the binding's generation past it.
func (j *job) newerStamp() (heldBy string) {
	ours, target, recorded := j.stampOf(j.binding), j.binding.Spec.Target, j.binding.Status.HeldBy
	for _, state := range j.fleet.States() {
		found, known := copyIn(state, target)
		if !known && strings.HasPrefix(recorded, state.Name+"/") {
			return recorded
		}
		if found == nil || !ours.Owns(found.Stamp) {
			continue
		}
		if id := state.Name + "/" + found.Stamp.ID(); id == recorded {
			return recorded
		} else if heldBy == "" && ours.Before(found.Stamp) {
			heldBy = id
		}
	}
	return heldBy
}

func copyIn(state *members.State, target v1alpha1.ObjectReference) (found *members.Copy, known bool) {
	if state.Session == nil {
		return nil, false
	}
	copies, err := state.Session.Copies(target.GroupVersionKind())
	if err != nil || copies.Err() != nil {
		return nil, false
	}
	found, _ = copies.Get(target, "")
	return found, true
}

// untilAllHeard gives members that are still connecting a moment to show a newer
// stamp, before anything is written for a binding that is older than the connection.
func (j *job) untilAllHeard() (wait time.Duration) {
	for _, state := range j.fleet.States() {
		if !state.Judged && j.binding.CreationTimestamp.Add(time.Second).Before(state.Appeared) {
			wait = max(wait, time.Until(state.Appeared.Add(members.ConnectGrace)))
		}
	}
	return wait
}
