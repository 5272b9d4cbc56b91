package delivery

import (
	"errors"
	"fmt"
	"strings"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/members"
)

var errSuspended = errors.New("delivery is suspended")

// suspended reports whether nothing may be written to the member on the binding's behalf.
func (j *job) suspended() bool { return j.binding != nil && j.binding.Spec.Suspended.Covers(j.cluster) }

// withhold reports on a copy, which may be nil, that would be written but for a suspension.
func (j *job) withhold(found *members.Copy) result {
	undone := "is not brought in line with the hub"
	switch {
	case !j.owns(found):
		undone = "is not made"
	case j.assignment.Remove:
		undone = "is not removed"
	}
	r := outcome(v1alpha1.CopySuspended, fmt.Sprintf("delivery is suspended, so the copy %s: %s", undone, j.howToResume()), 0)
	if j.owns(found) {
		seen := j.observe(found)
		r.Ready, r.Serving, r.Status = seen.Ready, seen.Serving, seen.Status
	}
	return r
}

// withholdRemoval reports on a copy that has lost its share while delivery is suspended.
func (j *job) withholdRemoval() result {
	switch found, current := j.copies.Get(j.binding.Spec.Target, j.notes.written); {
	case !current:
		return result{again: recheck}
	case j.owns(found):
		return j.withhold(found)
	}
	return outcome(v1alpha1.CopyRemoved, "", 0)
}

func (j *job) howToResume() string {
	spec := &j.binding.Spec
	command := fmt.Sprintf("run `atoll resume %s/%s`", strings.ToLower(spec.Source.Kind), spec.Source.Name)
	switch {
	case spec.Policy != nil:
		return fmt.Sprintf("%s, or resume %s if that suspends it", command, spec.Policy)
	case spec.Source == spec.Target:
		return command + ", or resume the objects that use it"
	}
	return command
}
