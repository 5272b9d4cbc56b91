package interpreter

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

type daemonSet struct{ templated }

func (daemonSet) Manifest(source *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	manifest := portable(source)
	dropAnnotations(manifest, appsv1.DeprecatedTemplateGeneration)
	return manifest, nil
}

func (daemonSet) Needs(manifest *unstructured.Unstructured) (Needs, error) {
	template, err := read[corev1.PodTemplateSpec](manifest.Object, "spec", "template")
	needs := podNeeds(manifest, Everywhere, 0, &template)
	needs.Components = nil
	return needs, err
}

func (daemonSet) Observe(live []byte) (Observation, error) {
	object, err := readCopy[struct {
		UpdateStrategy appsv1.DaemonSetUpdateStrategy `json:"updateStrategy"`
	}, appsv1.DaemonSetStatus](live)
	if err != nil {
		return Observation{}, err
	}
	status := object.Status
	c := counts{status.DesiredNumberScheduled, status.CurrentNumberScheduled, status.UpdatedNumberScheduled, status.NumberReady, status.NumberAvailable}
	updated := c.Updated >= c.Wanted || object.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType
	return reporting(object.judgeAt(status.ObservedGeneration, updated && c.Available >= c.Wanted, "").whole(), c)
}

func (daemonSet) Aggregate(source *unstructured.Unstructured, fleet Fleet) (map[string]any, error) {
	reports, err := reportsOf[counts](fleet)
	if err != nil {
		return nil, err
	}
	var c counts
	for _, r := range counted(fleet, reports) {
		c = c.plus(r.status.credit(r.Copy, r.status.Wanted))
	}
	// Under OnDelete, Argo CD reads nothing but the generation.
	onDelete := at[string](source.Object, "spec", "updateStrategy", "type") == string(appsv1.OnDeleteDaemonSetStrategyType)
	looksFinished := func() bool { return onDelete || c.Updated >= c.Wanted && c.Available >= c.Wanted }
	switch {
	case fleet.ready():
		c = allOf(c.Wanted)
	case fleet.hopeless() && !onDelete && looksFinished():
		c = c.oneShort()
	}
	status := appsv1.DaemonSetStatus{
		ObservedGeneration:     fleet.observedGeneration(source, lastObserved(source), looksFinished()),
		DesiredNumberScheduled: c.Wanted,
		CurrentNumberScheduled: c.Replicas,
		UpdatedNumberScheduled: c.Updated,
		NumberReady:            c.Ready,
		NumberAvailable:        c.Available,
		NumberUnavailable:      c.Wanted - c.Available,
	}
	for _, c := range fleet.conditions(source) {
		status.Conditions = append(status.Conditions, appsv1.DaemonSetCondition{
			Type: appsv1.DaemonSetConditionType(c.Type), Status: corev1.ConditionStatus(c.Status),
			Reason: c.Reason, Message: c.Message, LastTransitionTime: c.LastTransitionTime,
		})
	}
	return fieldsOf(status)
}
