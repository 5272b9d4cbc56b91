package delivery

import (
	"slices"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/conditions"
	"github.com/atoll-fleet/atoll/internal/members"
)

// observe reads how a copy fares.
func (j *job) observe(found *members.Copy) result {
	if j.kind.Err != nil {
		return outcome(v1alpha1.CopyUnreadable, j.kind.Err.Error(), 0)
	}
	if j.notes.observedVersion != found.Version {
		seen, err := j.kind.Observe(found.JSON)
		if err != nil {
			return outcome(v1alpha1.CopyUnreadable, err.Error(), maxRetry)
		}
		seen.Message = conditions.Clip(seen.Message)
		j.notes.observedVersion, j.notes.observed = found.Version, seen
	}
	return result{Observation: Observation{Observation: j.notes.observed}}
}

// withStatus adds to a problem what the copy, which runs on meanwhile, reports.
func (j *job) withStatus(r result, found *members.Copy) result {
	if r.State != "" && j.owns(found) {
		seen := j.observe(found)
		r.Ready, r.Status = seen.Ready, seen.Status
	}
	return r
}

// ended reports on an object that runs once, if it has run. Its member may delete
// it as soon as it ends, and that is no drift to be repaired.
func (j *job) ended(found *members.Copy) (result, bool) {
	spec := &j.binding.Spec
	if !spec.Once {
		return result{}, false
	}
	if spec.Finished != nil {
		return result{Observation: Finished(spec.Finished)}, true
	}
	last := found
	if !j.owns(found) {
		last = j.farewell(j.key)
	}
	if last != nil && last.Stamp.UID == j.binding.UID {
		r := j.observe(last)
		r.Current = true
		return r, r.Finished || r.State == v1alpha1.CopyUnreadable // It may have ended.
	}

	seen := j.Board.Get(j.key, j.cluster)
	if seen.Binding != j.binding.UID {
		seen = Observation{}
	}
	switch {
	case seen.Finished:
		return result{Observation: seen}, true
	case j.owns(found) && len(j.removals.get(post{j.key, j.cluster})) > 0:
		return outcome(v1alpha1.CopyPending, "an earlier run of this name is being removed", recheck), true
	case j.owns(found) && spec.Adopt != v1alpha1.AdoptIfIdentical && spec.Adopt != v1alpha1.AdoptAlways:
		// Taking it over would pass its end off as this object's.
		return outcome(v1alpha1.CopyConflict, found.Ref.String()+" is left from an earlier run of this name: delete it in the member", 0), true
	case j.owns(found) || !seen.Started && !slices.Contains(spec.StartedIn, j.cluster):
		return result{}, false
	}
	lost := &v1alpha1.Finish{Failed: true, Message: "the copy was deleted while Atoll could not see it, so how it ended is unknown, and it is not run again"}
	return result{Observation: Finished(lost)}, true
}

// Finished returns the observation that stands for a recorded end.
func Finished(finish *v1alpha1.Finish) (o Observation) {
	o.State, o.Message, o.Status = v1alpha1.CopyFailed, finish.Message, finish.Status
	o.Current, o.Observed, o.Finished = true, true, true
	if !finish.Failed {
		o.State, o.Ready, o.Serving = v1alpha1.CopyReady, 1, 1
	}
	return o
}
