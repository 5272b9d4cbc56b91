package status

import (
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/conditions"
	"github.com/atoll-fleet/atoll/internal/decision"
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/source"
)

// part is one member's part in a binding.
type part struct {
	v1alpha1.Assignment
	status v1alpha1.CopyStatus
	region string
	seen   interpreter.Observation
	// current is set when the member holds the binding's own revision and share.
	current bool
	// unjoined is set when the member has no registration.
	unjoined bool
}

func (p part) silent() bool { return p.status.StaleSince != nil }

func (p part) ready() int32 {
	if p.silent() {
		return 0
	}
	return min(p.status.ReadyReplicas, p.Running())
}

// picture is all that status is drawn from.
type picture struct {
	binding    *v1alpha1.ResourceBinding
	parts      []part
	wait, snag decision.Wait
	note       string
	duplicate  bool
	failsOver  bool
	paused     bool
	// outdated is set when the binding holds on to an earlier revision than its source's.
	outdated bool
}

// summarize is a pure function.
func (p picture) summarize() source.Summary {
	s := source.Summary{Duplicate: p.duplicate}
	var ready int64
	for _, part := range p.parts {
		// Replicas that are leaving serve until the last.
		ready += int64(part.ready())
		if part.Replicas > 0 {
			s.Copies = append(s.Copies, interpreter.Copy{
				Cluster: part.Name, Share: part.Replicas, Current: part.current && !p.outdated, Silent: part.silent(), Observation: part.seen,
			})
			s.Placements = append(s.Placements, v1alpha1.PlacementStatus{
				ClusterName: part.Name, Region: part.region, Replicas: part.Replicas,
				ReadyReplicas: min(part.ready(), part.Replicas), StaleSince: part.status.StaleSince,
			})
		}
	}
	for i, placed := range s.Placements {
		switch {
		case !p.duplicate:
			s.Replicas += placed.Replicas
			s.ReadyReplicas = int32(min(ready, int64(s.Replicas)))
		case i == 0:
			s.Replicas, s.ReadyReplicas = placed.Replicas, placed.ReadyReplicas
		default:
			s.Replicas, s.ReadyReplicas = min(s.Replicas, placed.Replicas), min(s.ReadyReplicas, placed.ReadyReplicas)
		}
	}
	s.Conditions = append(p.readiness(), p.scheduled())
	return s
}

func (p picture) scheduled() metav1.Condition {
	if p.wait.Reason != "" {
		return conditions.New(v1alpha1.ConditionScheduled, false, p.wait.Reason, p.wait.Message)
	}
	if move := p.binding.Spec.LastMove; move != nil {
		return conditions.New(v1alpha1.ConditionScheduled, true, move.Reason, strings.TrimSuffix(move.Message+"; "+p.note, "; "))
	}
	return conditions.New(v1alpha1.ConditionScheduled, true, v1alpha1.ReasonPlaced, p.note)
}

// readiness names the gravest thing that stands between the demand and being ready.
func (p picture) readiness() []metav1.Condition {
	if ended := p.ended(); ended != nil {
		return ended
	}
	if troubled := p.where(func(c part) bool { return !c.silent() && c.status.State.NeedsAttention() }); len(troubled) > 0 {
		return conditions.Stalled(string(troubled[0].status.State), describe(troubled, func(c part) string { return c.status.Message }))
	}
	if p.binding.DeletionTimestamp != nil {
		left := p.where(func(c part) bool { return c.status.State != v1alpha1.CopyRemoved })
		return conditions.Reconciling(v1alpha1.ReasonDeleting, describe(left, func(c part) string { return withCause("removing the copy", c) }))
	}
	// While nothing is decided, nothing fails over either.
	if slices.Contains([]string{v1alpha1.ReasonInvalidSpec, v1alpha1.ReasonNotSelected, v1alpha1.ReasonBindingRefused}, p.wait.Reason) {
		return conditions.Stalled(p.wait.Reason, p.wait.Message)
	}
	if silent := p.where(func(c part) bool { return c.Replicas > 0 && c.silent() }); len(silent) > 0 {
		return conditions.Reconciling(v1alpha1.ReasonClusterSilent, describe(silent, func(c part) string {
			if c.unjoined {
				return "no longer registered, so its replicas count as unready until it joins again or they are placed elsewhere"
			}
			text := fmt.Sprintf("unhealthy since %s, so its replicas count as unready until it recovers", c.status.StaleSince.UTC().Format(time.RFC3339))
			if p.failsOver {
				text += " or they fail over"
			}
			return text
		}))
	}
	switch p.wait.Reason {
	case "", v1alpha1.ReasonStateful:
	case v1alpha1.ReasonInsufficientCapacity, v1alpha1.ReasonNoAvailableCluster, v1alpha1.ReasonSpreadUnsatisfied,
		v1alpha1.ReasonQuotaExceeded, v1alpha1.ReasonPreempting, v1alpha1.ReasonSchedulingSuspended:
		return conditions.Reconciling(p.wait.Reason, p.wait.Message)
	default:
		return conditions.Stalled(p.wait.Reason, p.wait.Message)
	}

	behind := p.where(func(c part) bool { return c.Replicas > 0 && c.status.State != v1alpha1.CopyReady })
	switch progress := p.binding.Spec.Rollout; {
	case len(behind) > 0 && p.snag.Reason != "":
		return conditions.Reconciling(p.snag.Reason, p.snag.Message)
	case progress != nil:
		return p.rollingOut(progress, behind)
	case len(behind) == 0 && p.binding.Spec.Whole:
		return conditions.Ready(v1alpha1.ReasonAvailable, "every copy is ready")
	case len(behind) == 0:
		return conditions.Ready(v1alpha1.ReasonAvailable, "every replica is ready")
	}
	reason := v1alpha1.ReasonProgressing
	if slices.ContainsFunc(p.parts, func(c part) bool { return c.Leaving > 0 && !c.silent() }) {
		reason = v1alpha1.ReasonMoving
	}
	return conditions.Reconciling(reason, describe(behind, p.lag))
}

// lag says how far behind a member is.
func (p picture) lag(c part) string {
	switch {
	case c.status.State == v1alpha1.CopyPending:
		return withCause("not delivered yet", c)
	case p.binding.Spec.Whole:
		return withCause("in progress", c)
	}
	return withCause(fmt.Sprintf("rolling out, %d of %d ready", c.ready(), c.Running()), c)
}

// ended returns the conditions of an object that has run its course or of a halted rollout, or nil.
func (p picture) ended() []metav1.Condition {
	spec := &p.binding.Spec
	switch {
	case p.binding.DeletionTimestamp != nil || spec.Released:
	case spec.Finished != nil && spec.Finished.Failed:
		return conditions.Stalled(v1alpha1.ReasonFailed, spec.Finished.Cluster+": "+spec.Finished.Message)
	case spec.Finished != nil:
		return conditions.Ready(v1alpha1.ReasonFinished, "it has run to its end in "+spec.Finished.Cluster)
	case spec.Rollout != nil && spec.Rollout.FailedIn != "":
		cause := "the new revision failed in " + spec.Rollout.FailedIn
		if failed := p.where(func(c part) bool { return c.Name == spec.Rollout.FailedIn }); len(failed) > 0 {
			cause = withCause(cause, failed[0])
		}
		return conditions.Stalled(v1alpha1.ReasonRolloutHalted, cause+", so no further cluster gets it: apply the old manifest or a mended one, or run `atoll rollout resume`")
	}
	return nil
}

func (p picture) rollingOut(progress *v1alpha1.RolloutProgress, behind []part) []metav1.Condition {
	stage := "the last stage"
	if progress.Stage != "" {
		stage = fmt.Sprintf("stage %q", progress.Stage)
	}
	switch {
	case p.paused:
		return conditions.Reconciling(v1alpha1.ReasonRolloutPaused, "paused at "+stage+": run `atoll rollout resume` to go on")
	case progress.ReadySince != nil:
		return conditions.Reconciling(v1alpha1.ReasonRollingOut, fmt.Sprintf("%s is soaking since %s", stage, progress.ReadySince.UTC().Format(time.RFC3339)))
	case len(behind) > 0:
		stage += ": " + describe(behind, p.lag)
	}
	return conditions.Reconciling(v1alpha1.ReasonRollingOut, stage)
}

func (p picture) where(test func(part) bool) []part {
	return slices.DeleteFunc(slices.Clone(p.parts), func(c part) bool { return !test(c) })
}

// describe says one thing of each member, once for all those of which it is the same.
func describe(parts []part, say func(part) string) string {
	var texts []string
	names := map[string][]string{}
	for _, c := range parts {
		text := say(c)
		if names[text] == nil {
			texts = append(texts, text)
		}
		names[text] = append(names[text], c.Name)
	}
	for i, text := range texts {
		texts[i] = strings.Join(names[text], ", ") + ": " + text
	}
	return strings.Join(texts, "; ")
}

func withCause(text string, c part) string {
	if c.status.Message == "" {
		return text
	}
	return text + " (" + c.status.Message + ")"
}
