package source

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/decision"
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/placement"
	"github.com/atoll-fleet/atoll/internal/selection"
)

// readRules fits a placement, which one policy states for all of its objects, to this one's kind.
func (e *evaluation) readRules() (err error) {
	d, p := e.demand, e.placement
	switch {
	case d.FollowsOnly:
		p = v1alpha1.Placement{PlacementStrategy: v1alpha1.Duplicate}
	case d.Needs.Division == interpreter.Everywhere:
		// What only supports a workload must be wherever that could be.
		supports := interpreter.Inert(e.id.GroupKind) || e.id.Kind == "Ingress" || e.id.Kind == "PodDisruptionBudget"
		if supports && p.PlacementStrategy != v1alpha1.Duplicate || len(d.Follows) > 0 {
			p.MaxClusters, p.SpreadConstraints = nil, nil
		}
		p.PlacementStrategy, p.SpreadClusters, p.Weights = v1alpha1.Duplicate, nil, nil
		p.SpreadConstraints = slices.Clone(p.SpreadConstraints)
		for i := range p.SpreadConstraints {
			p.SpreadConstraints[i].MaxSkew = nil
		}
	case d.Needs.Once && p.PlacementStrategy == v1alpha1.Duplicate:
		p.PlacementStrategy = v1alpha1.Spread
	}
	if d.Needs.Stateful && !isWorkload(d.Source) {
		p.Failover = new(*cmp.Or(p.Failover, &v1alpha1.Failover{}))
		p.Failover.Trigger = *offUnlessEnabled(&p.Failover.Trigger)
		d.Anchored = !*p.Failover.Enabled
		// maxSkew asks for the way back, and failback's timers keep that from being hasty.
		if d.Anchored || !slices.ContainsFunc(p.SpreadConstraints, func(c v1alpha1.SpreadConstraint) bool { return c.MaxSkew != nil }) {
			p.Failback = offUnlessEnabled(p.Failback)
		}
	}
	if d.Rules, err = placement.Compile(p); err != nil {
		return e.blame(err)
	}
	if d.Rollout, err = readRollout(e.placement.Rollout, d.Object.GetAnnotations()); err != nil {
		return e.blame(err)
	}
	return nil
}

// blame says whose placement has the field that an error begins with.
func (e *evaluation) blame(err error) error {
	if len(e.contenders) > 0 {
		return fmt.Errorf("%s: spec.%w", e.contenders[0].String(), err)
	}
	return fmt.Errorf("spec.%w", err)
}

// offUnlessEnabled makes consent explicit: a timer set for a policy's
// Deployments must not be what moves its database.
func offUnlessEnabled(t *v1alpha1.Trigger) *v1alpha1.Trigger {
	explicit := *cmp.Or(t, &v1alpha1.Trigger{})
	explicit.Enabled = new(ptr.Deref(explicit.Enabled, false))
	return &explicit
}

func readRollout(spec *v1alpha1.Rollout, annotations map[string]string) (rollout decision.Rollout, err error) {
	if spec == nil {
		return rollout, nil
	}
	rollout.Paused, rollout.Resumed = annotations[v1alpha1.RolloutPausedAnnotation] == "true", annotations[v1alpha1.RolloutResumedAnnotation]
	rollout.Resumed = fmt.Sprintf("%.64s", rollout.Resumed)
	for i, s := range spec.Stages {
		stage := decision.Stage{Name: s.Name}
		if stage.Clusters, err = selection.Clusters(s.ClusterMatch); err != nil {
			return rollout, fmt.Errorf("rollout.stages[%d]: %w", i, err)
		}
		if s.Soak != nil {
			stage.Soak = s.Soak.Duration
		}
		rollout.Stages = append(rollout.Stages, stage)
	}
	return rollout, nil
}
