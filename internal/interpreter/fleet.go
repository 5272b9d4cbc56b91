package interpreter

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/conditions"
)

// verdict is the fleet's Ready condition.
func (f Fleet) verdict() metav1.Condition {
	if ready := meta.FindStatusCondition(f.Readiness, v1alpha1.ConditionReady); ready != nil {
		return *ready
	}
	return conditions.New(v1alpha1.ConditionReady, false, v1alpha1.ReasonProgressing, "")
}

func (f Fleet) ready() bool { return f.verdict().Status == metav1.ConditionTrue }

func (f Fleet) failed() bool {
	switch f.verdict().Reason {
	case string(v1alpha1.CopyFailed), v1alpha1.ReasonRolloutHalted, v1alpha1.ReasonFailed:
		return !f.ready()
	}
	return false
}

// undeliverable is set when the source's present revision cannot reach a member.
// Nothing has ended, but a tool that waits for it should stop.
func (f Fleet) undeliverable() bool {
	reasons := []string{string(v1alpha1.CopyRefused), string(v1alpha1.CopyRenderFailed), v1alpha1.ReasonInvalidSpec}
	return !f.ready() && slices.Contains(reasons, f.verdict().Reason)
}

// hopeless is set when a tool that waits for the fleet should give up.
func (f Fleet) hopeless() bool { return f.failed() || f.undeliverable() }

// failedNow is set when the failure is that of the source's present revision.
// One of an earlier revision must not be laid on the change that is to mend it.
func (f Fleet) failedNow() bool {
	failed := func(c Copy) bool { return c.State == v1alpha1.CopyFailed }
	if f.verdict().Reason == string(v1alpha1.CopyFailed) && slices.ContainsFunc(f.Copies, failed) {
		return slices.ContainsFunc(f.Copies, func(c Copy) bool { return failed(c) && c.Current })
	}
	return f.failed()
}

// observedGeneration returns the generation of the source that the status can
// be said to describe, given the one that it described before.
//
// Some tools read nothing but counts and this number. If the counts look finished
// while the fleet is not, it stays one short, so that the counts can remain true.
func (f Fleet) observedGeneration(source *unstructured.Unstructured, previous int64, looksFinished bool) int64 {
	generation := source.GetGeneration()
	if f.ready() {
		return generation
	}
	if f.failedNow() || f.undeliverable() || !slices.ContainsFunc(f.Copies, func(c Copy) bool { return !c.heard() }) {
		previous = generation
	}
	if looksFinished {
		return max(0, min(previous, generation-1))
	}
	return previous
}

// conditions returns a kind's own conditions and then Atoll's, which are those
// that kstatus reads. Each keeps the time that it has in the source while its status holds.
func (f Fleet) conditions(source *unstructured.Unstructured, own ...metav1.Condition) []metav1.Condition {
	return f.dated(source, slices.Concat(own, f.Readiness))
}

func (f Fleet) dated(source *unstructured.Unstructured, next []metav1.Condition) []metav1.Condition {
	var previous []metav1.Condition
	for _, item := range itemsAt(source.Object, "status", "conditions") {
		if c, err := read[metav1.Condition](item); err == nil && !c.LastTransitionTime.IsZero() {
			previous = append(previous, c)
		}
	}
	return conditions.Succeed(previous, next, source.GetGeneration(), f.Now)
}

// unreadiness is Reconciling or Stalled alone, for kinds in which tools read
// another meaning into a condition named Ready.
func (f Fleet) unreadiness() []metav1.Condition {
	return slices.DeleteFunc(slices.Clone(f.Readiness), func(c metav1.Condition) bool { return c.Type == v1alpha1.ConditionReady })
}

// heard is set when the observation is news of the source's present revision.
func (c Copy) heard() bool { return c.Current && c.Observed && !c.Silent }

// done is set when the copy is all that is asked of it.
func (c Copy) done() bool { return c.heard() && c.State == v1alpha1.CopyReady }

// standing is lower for a copy that fares worse.
func (c Copy) standing() int {
	return slices.Index([]bool{c.State == v1alpha1.CopyFailed, c.Silent, !c.heard(), !c.done(), true}, true)
}

// report is a copy with its Status decoded, or zero if it has none.
type report[Status any] struct {
	Copy
	status Status
}

// reportsOf returns a report of each copy, worst first and then by name.
func reportsOf[Status any](fleet Fleet) ([]report[Status], error) {
	reports := make([]report[Status], len(fleet.Copies))
	for i, c := range fleet.Copies {
		reports[i].Copy = c
		if c.Status == "" {
			continue
		}
		if err := json.Unmarshal([]byte(c.Status), &reports[i].status); err != nil {
			return nil, fmt.Errorf("reading the status of the copy in %s: %w", c.Cluster, err)
		}
	}
	slices.SortFunc(reports, func(a, b report[Status]) int {
		return cmp.Or(cmp.Compare(a.standing(), b.standing()), cmp.Compare(a.Cluster, b.Cluster))
	})
	return reports, nil
}

// gather returns the source's present status and the reports of its copies,
// for a kind whose copies report in the type of its own status.
func gather[Status any](source *unstructured.Unstructured, fleet Fleet) (Status, []report[Status], error) {
	previous, err := read[Status](source.Object, "status")
	if err != nil {
		return previous, nil, err
	}
	reports, err := reportsOf[Status](fleet)
	return previous, reports, err
}

// seen leaves out the copies that have no status.
func seen[Status any](reports []report[Status]) []report[Status] {
	return slices.DeleteFunc(slices.Clone(reports), func(r report[Status]) bool { return r.Status == "" })
}

// counted returns the reports whose counts add up to the whole.
func counted[Status any](fleet Fleet, reports []report[Status]) []report[Status] {
	reports = seen(reports)
	if fleet.Duplicate && len(reports) > 1 {
		return reports[:1]
	}
	return reports
}
