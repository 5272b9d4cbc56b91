package decision

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/placement"
	"github.com/atoll-fleet/atoll/internal/selection"
)

// recoveryLimit bounds how long a rollout waits for failed-over replicas, since
// the new revision may be just what they need.
const recoveryLimit = 10 * time.Minute

// Rollout is how changes are staged. Without stages they are not.
type Rollout struct {
	Stages []Stage
	Paused bool
	// Resumed is a token. A new one ends a halt.
	Resumed string
}

// Stage is a group of clusters that get a revision together.
type Stage struct {
	Name     string
	Clusters selection.ClusterSelector
	Soak     time.Duration
}

// place calls the planner. In the middle of a rollout, a lost cluster's replicas
// go to clusters on the stable revision if those have room for them.
func (d *decider) place(replan bool) placement.Plan {
	plan, progress := placement.Place(d.fleet, d.Demand), d.Previous.Rollout
	losing := slices.ContainsFunc(d.fleet, func(c placement.Cluster) bool { return c.Health == placement.Lost && d.Demand.Current[c.Name] > 0 })
	// New rules and larger replicas are to be judged against every cluster as it is.
	if progress == nil || !losing || replan || d.Demand.Resized {
		return plan
	}
	fleet := slices.Clone(d.fleet)
	for _, a := range d.Previous.Clusters {
		if i := d.index(a.Name); !a.Remove && d.Previous.RevisionOf(a) != progress.Stable && fleet[i].Health == placement.Healthy {
			fleet[i].Health = placement.Silent
		}
	}
	stable := placement.Place(fleet, d.Demand)
	if stable.Stranded > 0 || stable.Unplaced > 0 {
		return plan
	}
	stable.Verdicts = plan.Verdicts
	return stable
}

// stage settles which revision each member runs. An assignment without a
// revision has the spec's, so a rollout ends by doing nothing.
func (d *decider) stage() {
	progress := d.Spec.Rollout
	if d.Previous.Revision != d.Revision {
		stable := d.Previous.Revision
		if progress != nil {
			stable = progress.Stable
		}
		progress = &v1alpha1.RolloutProgress{Stable: stable, Resumed: d.Rollout.Resumed}
	}
	d.Spec.Revision, d.Spec.Rollout = d.Revision, nil
	// Going back to the stable revision is not staged: it has been everywhere already.
	if progress == nil || len(d.Rollout.Stages) == 0 || progress.Stable == d.Revision {
		return
	}
	// Where nothing runs there is nothing to protect, but a scale to zero does not end a halt.
	if len(d.Demand.Current) == 0 && progress.FailedIn == "" {
		return
	}

	for i, a := range d.Spec.Clusters {
		if revision := d.carriedOver(a, progress.Stable); revision != d.Revision && !a.Remove {
			d.Spec.Clusters[i].Revision = revision
		}
	}
	d.watchForFailure(progress)
	if !d.advance(progress) {
		d.Spec.Rollout = progress
		return
	}
	for i := range d.Spec.Clusters {
		d.Spec.Clusters[i].Revision = ""
	}
}

// carriedOver returns the revision that a member runs until its stage moves it on.
func (d *decider) carriedOver(a v1alpha1.Assignment, stable string) string {
	was, listed := d.was(a.Name)
	failingOver := d.Moved && d.Spec.LastMove.Reason == v1alpha1.ReasonFailedOver
	// A copy without a share may have been left on a revision that is older still.
	revived := was.Replicas == 0 && was.Revision != ""
	if !listed || was.Remove || a.Replicas > was.Replicas && (failingOver || revived) {
		return stable
	}
	return d.Previous.RevisionOf(was)
}

// stateOf returns the state of a member's copy, if that is known for the revision that it is to run.
func (d *decider) stateOf(a v1alpha1.Assignment) v1alpha1.CopyState {
	if was, listed := d.was(a.Name); !listed || was.Running() != a.Running() || d.Previous.RevisionOf(was) != d.Spec.RevisionOf(a) {
		return v1alpha1.CopyPending
	}
	if d.fleet[d.index(a.Name)].Health != placement.Healthy {
		return v1alpha1.CopyPending
	}
	return d.Members[d.index(a.Name)].State
}

// watchForFailure halts the rollout when the new revision fails anywhere. The halt
// is recorded, so that it outlasts the loss of the cluster that showed the failure.
func (d *decider) watchForFailure(progress *v1alpha1.RolloutProgress) {
	// A copy that runs nothing is ready whatever its revision.
	a, _ := d.Spec.Assignment(progress.FailedIn)
	recovered := a.Replicas > 0 && a.Revision == "" && d.stateOf(a) == v1alpha1.CopyReady
	if recovered || progress.Resumed != d.Rollout.Resumed {
		progress.FailedIn, progress.Resumed = "", d.Rollout.Resumed
	}
	// A failure counts even if this very decision takes the cluster's share away.
	failures := []v1alpha1.CopyState{v1alpha1.CopyFailed, v1alpha1.CopyRefused, v1alpha1.CopyRenderFailed}
	for _, was := range d.Previous.Clusters {
		m := d.Members[d.index(was.Name)]
		if was.Replicas > 0 && d.Previous.RevisionOf(was) == d.Revision && m.Health == placement.Healthy && slices.Contains(failures, m.State) {
			progress.FailedIn = cmp.Or(progress.FailedIn, was.Name)
		}
	}
}

// advance works on the first stage that is not done, and reports whether all are.
func (d *decider) advance(progress *v1alpha1.RolloutProgress) (done bool) {
	for index, stage := range append(slices.Clone(d.Rollout.Stages), Stage{}) {
		holders := d.holdersIn(index)
		behind := slices.ContainsFunc(holders, func(a *v1alpha1.Assignment) bool { return a.Revision != "" })
		if len(holders) == 0 || !behind && slices.Contains(progress.Passed, stage.Name) {
			continue
		}
		// After a restart, a member that has not been judged may be one that was lost and passed over.
		unjudged := slices.ContainsFunc(holders, func(a *v1alpha1.Assignment) bool { return d.Members[d.index(a.Name)].Since.IsZero() })
		if unjudged && d.Previous.Revision == d.Revision {
			return false
		}
		if progress.Stage != stage.Name {
			progress.Stage, progress.ReadySince = stage.Name, nil
		}
		if progress.FailedIn != "" {
			progress.ReadySince = nil
			return false
		}
		if behind {
			progress.ReadySince = nil
			progress.Passed = slices.DeleteFunc(progress.Passed, func(name string) bool { return name == stage.Name })
			d.promote(holders)
			return false
		}
		if !d.soaked(progress, stage, holders) {
			return false
		}
		progress.Passed, progress.ReadySince = append(progress.Passed, stage.Name), nil
	}
	return progress.FailedIn == ""
}

// holdersIn returns the assignments that a stage waits for. A lost member is not among them.
func (d *decider) holdersIn(stage int) (holders []*v1alpha1.Assignment) {
	for i, a := range d.Spec.Clusters {
		c := &d.fleet[d.index(a.Name)]
		first := slices.IndexFunc(d.Rollout.Stages, func(s Stage) bool { return s.Clusters.Matches(c.Name, c.Region, c.Labels) })
		if first < 0 {
			first = len(d.Rollout.Stages)
		}
		if first == stage && a.Replicas > 0 && c.Health != placement.Lost {
			holders = append(holders, &d.Spec.Clusters[i])
		}
	}
	return holders
}

// promote gives a stage the new revision, but lets a failover come up on the stable one first.
func (d *decider) promote(holders []*v1alpha1.Assignment) {
	if d.Rollout.Paused {
		return
	}
	if move := d.Spec.LastMove; move != nil && move.Reason == v1alpha1.ReasonFailedOver && d.Now.Before(move.Time.Add(recoveryLimit)) &&
		slices.ContainsFunc(holders, func(a *v1alpha1.Assignment) bool {
			return a.Revision != "" && d.stateOf(*a) != v1alpha1.CopyReady && !d.stateOf(*a).NeedsAttention()
		}) {
		d.revisitAt(move.Time.Add(recoveryLimit))
		return
	}
	for _, a := range holders {
		a.Revision = ""
	}
}

// soaked reports whether a stage has been ready for long enough. A copy whose
// state is not known just now neither passes the soak nor restarts it.
func (d *decider) soaked(progress *v1alpha1.RolloutProgress, stage Stage, holders []*v1alpha1.Assignment) bool {
	known := true
	for _, a := range holders {
		switch state := d.stateOf(*a); {
		case state == "":
			known = false
		case state != v1alpha1.CopyReady:
			progress.ReadySince = nil
			return false
		}
	}
	if !known || stage.Soak == 0 {
		return known
	}
	if progress.ReadySince == nil {
		// The API keeps whole seconds, and a soak may be longer than asked but not shorter.
		progress.ReadySince = new(metav1.NewTime(d.Now.Add(time.Second)).Rfc3339Copy())
	}
	end := progress.ReadySince.Add(stage.Soak)
	if d.Now.Before(end) {
		d.revisitAt(end)
		return false
	}
	return true
}
