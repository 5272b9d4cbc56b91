package interpreter

import (
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
)

type cronJob struct{ plain }

func (cronJob) Needs(manifest *unstructured.Unstructured) (Needs, error) {
	spec, err := read[batchv1.CronJobSpec](manifest.Object, "spec")
	return runNeeds(manifest, &spec.JobTemplate.Spec, ptr.Deref(spec.Suspend, false)), err
}

func (cronJob) Dependencies(manifest *unstructured.Unstructured) ([]Dependency, error) {
	return podDependencies(manifest, "spec", "jobTemplate", "spec", "template", "spec")
}

func (cronJob) Observe(live []byte) (Observation, error) {
	object, err := readCopy[struct{}, batchv1.CronJobStatus](live)
	if err != nil {
		return Observation{}, err
	}
	return reporting(object.judge(true, "").whole(), object.Status)
}

func (cronJob) Aggregate(source *unstructured.Unstructured, fleet Fleet) (map[string]any, error) {
	status, reports, err := gather[batchv1.CronJobStatus](source, fleet)
	if err != nil {
		return nil, err
	}
	status.Active = nil
	for _, r := range counted(fleet, reports) {
		for _, run := range r.status.Active {
			// A member's UIDs and versions mean nothing on the hub.
			status.Active = append(status.Active, corev1.ObjectReference{APIVersion: run.APIVersion, Kind: run.Kind, Namespace: run.Namespace, Name: run.Name})
		}
	}
	for _, r := range reports {
		status.LastScheduleTime = latest(status.LastScheduleTime, r.status.LastScheduleTime)
		status.LastSuccessfulTime = latest(status.LastSuccessfulTime, r.status.LastSuccessfulTime)
	}
	return fieldsOf(status)
}
