package interpreter

import (
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/atoll-fleet/atoll/internal/conditions"
)

type disruptionBudget struct{ plain }

func (disruptionBudget) Observe(live []byte) (Observation, error) {
	object, err := readCopy[struct{}, policyv1.PodDisruptionBudgetStatus](live)
	if err != nil {
		return Observation{}, err
	}
	status := object.Status
	return reporting(object.judgeAt(status.ObservedGeneration, true, "").whole(), policyv1.PodDisruptionBudgetStatus{
		ExpectedPods: status.ExpectedPods, DesiredHealthy: status.DesiredHealthy,
		CurrentHealthy: status.CurrentHealthy, DisruptionsAllowed: status.DisruptionsAllowed,
	})
}

func (disruptionBudget) Aggregate(source *unstructured.Unstructured, fleet Fleet) (map[string]any, error) {
	previous, reports, err := gather[policyv1.PodDisruptionBudgetStatus](source, fleet)
	if err != nil {
		return nil, err
	}
	status := policyv1.PodDisruptionBudgetStatus{ObservedGeneration: fleet.observedGeneration(source, previous.ObservedGeneration, false)}
	for _, r := range counted(fleet, reports) {
		status.ExpectedPods += r.status.ExpectedPods
		status.DesiredHealthy += r.status.DesiredHealthy
		if !r.Silent {
			status.CurrentHealthy += r.status.CurrentHealthy
			status.DisruptionsAllowed += r.status.DisruptionsAllowed
		}
	}
	allowed := conditions.New(policyv1.DisruptionAllowedCondition, true, policyv1.SufficientPodsReason, "")
	if status.DisruptionsAllowed == 0 {
		allowed.Status, allowed.Reason = metav1.ConditionFalse, policyv1.InsufficientPodsReason
	}
	status.Conditions = fleet.dated(source, append(fleet.unreadiness(), allowed))
	return fieldsOf(status)
}
