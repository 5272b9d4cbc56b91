package status

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/fleet"
	"github.com/atoll-fleet/atoll/internal/client/terminal"
	"github.com/atoll-fleet/atoll/internal/override"
	"github.com/atoll-fleet/atoll/internal/selection"
)

// Outcome is how a rollout has ended.
type Outcome int

// The values of Outcome.
const (
	Underway Outcome = iota
	Done
	Stuck
)

// Rollout is how far an object's latest change has come.
type Rollout struct {
	Outcome Outcome
	State
	// Binding is nil until the object has one.
	Binding *v1alpha1.ResourceBinding
	// Placement is nil if nothing that the caller may read places the object.
	Placement *v1alpha1.Placement

	snapshot fleet.Snapshot
	// current is set when the binding's status answers the object as it is.
	current bool
}

// RolloutOf describes the rollout of a source. The snapshot must have the policies
// and the source's binding, and must be no newer than the source.
func RolloutOf(s fleet.Snapshot, ref v1alpha1.ObjectReference, source metav1.Object) Rollout {
	r := Rollout{snapshot: s}
	if binding := s.BindingOf(ref); binding != nil && binding.Spec.SourceUID == source.GetUID() {
		r.Binding = binding
	}
	r.Placement = placementOf(s, ref, source, r.Binding)
	if cause := r.behind(ref, source); cause != "" {
		r.State = State{Reason: ReasonUnobserved, Message: cause}
		return r
	}
	conditions := r.Binding.Status.Conditions
	ready := meta.FindStatusCondition(conditions, v1alpha1.ConditionReady)
	r.State, r.current = stateOf(ready), true
	switch {
	case ready.Status == metav1.ConditionTrue:
		r.Outcome = Done
	case meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionStalled):
		r.Outcome = Stuck
	}
	return r
}

func placementOf(s fleet.Snapshot, ref v1alpha1.ObjectReference, source metav1.Object, binding *v1alpha1.ResourceBinding) *v1alpha1.Placement {
	if fleet.IsWorkload(ref) {
		if i := slices.IndexFunc(s.Workloads, func(w *v1alpha1.GlobalWorkload) bool { return w.UID == source.GetUID() }); i >= 0 {
			return &s.Workloads[i].Spec.Placement
		}
		return nil
	}
	if binding != nil && binding.Spec.Policy != nil && !binding.Spec.Released {
		if placement, known := s.PlacementOf(binding); known {
			return &placement
		}
		return nil
	}
	if policies := s.Selecting(ref.GroupVersionKind(), source); len(policies) > 0 {
		return &policies[0].Spec.Placement
	}
	return nil
}

// behind says what the manager has yet to take in, if anything.
func (r Rollout) behind(ref v1alpha1.ObjectReference, source metav1.Object) string {
	b := r.Binding
	switch {
	case b == nil && r.Placement == nil:
		return "it has no binding, and no policy that you may read selects it"
	case b == nil:
		return "the manager has not placed it yet"
	case b.Spec.Released && r.Placement != nil:
		return "the manager has not taken it up again yet"
	case b.Spec.Lags(source.GetGeneration()):
		return "the manager has not decided on this spec yet"
	case b.Status.ObservedGeneration != b.Generation || meta.FindStatusCondition(b.Status.Conditions, v1alpha1.ConditionReady) == nil:
		return "the manager has not reported on its last decision yet"
	case !b.Spec.Released && b.Spec.Rollout != nil && b.Spec.Rollout.FailedIn != "" &&
		b.Spec.Rollout.Resumed != fmt.Sprintf("%.64s", source.GetAnnotations()[v1alpha1.RolloutResumedAnnotation]):
		return "the manager has not resumed it yet"
	}
	for _, p := range r.snapshot.Selecting(ref.GroupVersionKind(), source) {
		if p.Status.ObservedGeneration < p.Generation {
			return fmt.Sprintf("the manager has not taken in %s yet", p.Reference())
		}
	}
	for _, o := range r.snapshot.Overriding(source, ref.GroupVersionKind(), b.Spec.Target.GroupVersionKind()) {
		if o.Status.ObservedGeneration < o.Generation {
			return fmt.Sprintf("the manager has not taken in %s %s yet", o.Kind, o.Name)
		}
	}
	return ""
}

// Stages returns the object's stages, as far as they are known.
func (r Rollout) Stages() []v1alpha1.Stage {
	if r.Placement == nil || r.Placement.Rollout == nil {
		return nil
	}
	return r.Placement.Rollout.Stages
}

// Summary is the rollout's state in one line.
func (r Rollout) Summary() string { return terminal.Safe(r.summary()) }

// A RolloutRow is how far a change has come in one cluster.
type RolloutRow struct {
	Stage    string `json:"stage"`
	Cluster  string `json:"cluster"`
	Revision string `json:"revision"`
	Ready    int32  `json:"ready"`
	Running  int32  `json:"running"`
	State    string `json:"state"`
	Soak     string `json:"soak"`
}

// Rows returns one for each cluster, in the order of the stages. There are none
// while the binding is out of date.
func (r Rollout) Rows(now time.Time) (rows []RolloutRow) {
	if !r.current {
		return nil
	}
	stages := append(slices.Clone(r.Stages()), v1alpha1.Stage{})
	clusters := slices.Clone(r.Binding.Spec.Clusters)
	slices.SortStableFunc(clusters, func(a, b v1alpha1.Assignment) int { return r.stageOf(a.Name) - r.stageOf(b.Name) })
	for _, a := range clusters {
		stage, soak := "?", none
		if i := r.stageOf(a.Name); i >= 0 {
			stage, soak = r.stageText(stages[i]), r.soakText(stages[i], now)
		}
		seen := r.Binding.Status.Copy(a.Name)
		if seen.StaleSince != nil {
			seen.State, seen.ReadyReplicas = "Silent", 0
		}
		rows = append(rows, RolloutRow{stage, a.Name, r.revisionText(a), seen.ReadyReplicas, a.Running(), string(seen.State), soak})
	}
	return rows
}

// Table returns the rows as text.
func (r Rollout) Table(now time.Time) string {
	rows := r.Rows(now)
	if len(rows) == 0 {
		return ""
	}
	var table terminal.Table
	table.Row("STAGE", "CLUSTER", "REVISION", "READY", "STATE", "SOAK")
	for _, row := range rows {
		table.Row(row.Stage, row.Cluster, row.Revision, fmt.Sprintf("%d/%d", row.Ready, row.Running), row.State, row.Soak)
	}
	return table.String()
}

// stageOf returns the index of a cluster's stage, or -1 if the caller may not read what decides it.
func (r Rollout) stageOf(name string) int {
	cluster, registration := override.Cluster{Name: name}, r.snapshot.Cluster(name)
	if registration != nil {
		cluster = fleet.Describe(registration)
	}
	if r.Placement == nil && r.Binding.Spec.Rollout != nil {
		return -1
	}
	for i, stage := range r.Stages() {
		selector, err := selection.Clusters(stage.ClusterMatch)
		switch {
		case err != nil, registration == nil && (len(stage.Regions) > 0 || stage.ClusterSelector != nil):
			return -1
		case selector.Matches(name, cluster.Region, cluster.Labels):
			return i
		}
	}
	return len(r.Stages())
}

func (r Rollout) stageText(stage v1alpha1.Stage) string {
	switch {
	case stage.Name != "":
		return stage.Name
	case len(r.Stages()) > 0:
		return "(last)"
	}
	return none
}

func (r Rollout) revisionText(a v1alpha1.Assignment) string {
	switch progress := r.Binding.Spec.Rollout; {
	case progress == nil && r.Outcome == Done, progress != nil && a.Revision == progress.Stable:
		return "stable"
	case a.Revision == "":
		return "new"
	}
	return "superseded"
}

func (r Rollout) soakText(stage v1alpha1.Stage, now time.Time) string {
	if stage.Soak == nil || stage.Soak.Duration == 0 {
		return none
	}
	switch soak, progress := compact(stage.Soak.Duration), r.Binding.Spec.Rollout; {
	case progress != nil && slices.Contains(progress.Passed, stage.Name):
		return soak + ", passed"
	case progress != nil && progress.Stage == stage.Name && progress.ReadySince != nil:
		left := min(max(0, progress.ReadySince.Add(stage.Soak.Duration).Sub(now)), stage.Soak.Duration)
		return fmt.Sprintf("%s, %s left", soak, compact(left.Round(time.Second)))
	default:
		return soak
	}
}

// compact writes a duration as people do: 10m, not 10m0s.
func compact(d time.Duration) string {
	return strings.Replace(strings.Replace(d.String(), "m0s", "m", 1), "h0m", "h", 1)
}
