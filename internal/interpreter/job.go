package interpreter

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/conditions"
)

// The API server generates each of a Job's labels in two spellings.
const (
	legacyJobNameLabel       = "job-name"
	legacyControllerUIDLabel = "controller-uid"
)

type job struct{ templated }

func (job) Manifest(source *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	manifest := portable(source)
	dropAnnotations(manifest, "batch.kubernetes.io/job-tracking")
	spec := objectAt(manifest.Object, "spec")
	if at[bool](spec, "manualSelector") {
		return manifest, nil
	}
	generated := []string{batchv1.JobNameLabel, legacyJobNameLabel, batchv1.ControllerUidLabel, legacyControllerUIDLabel}
	delete(spec, "selector")
	dropKeys(objectAt(spec, "template", "metadata"), "labels", generated...)
	// A Job without labels is given those of its pods.
	dropLabels(manifest, generated...)
	return manifest, nil
}

func (job) Needs(manifest *unstructured.Unstructured) (Needs, error) {
	spec, err := read[batchv1.JobSpec](manifest.Object, "spec")
	if !ptr.Deref(spec.ManualSelector, false) {
		// The Service of an indexed Job selects by these, which the member will add.
		labels := map[string]string{batchv1.JobNameLabel: manifest.GetName(), legacyJobNameLabel: manifest.GetName()}
		maps.Copy(labels, spec.Template.Labels)
		spec.Template.Labels = labels
	}
	needs := runNeeds(manifest, &spec, ptr.Deref(spec.Suspend, false))
	needs.Once = true
	return needs, err
}

// runNeeds is what one run of a Job needs: the pods that it runs at one time.
func runNeeds(manifest *unstructured.Unstructured, spec *batchv1.JobSpec, suspended bool) Needs {
	pods := ptr.Deref(spec.Parallelism, 1)
	pods = min(pods, ptr.Deref(spec.Completions, pods))
	if suspended {
		pods = 0
	}
	needs := podNeeds(manifest, Indivisible, pods, &spec.Template)
	needs.Stateful = true
	return needs
}

func (job) Observe(live []byte) (Observation, error) {
	object, err := readCopy[struct {
		Suspend bool `json:"suspend"`
	}, batchv1.JobStatus](live)
	if err != nil {
		return Observation{}, err
	}
	status := object.Status
	uncounted := ptr.Deref(status.UncountedTerminatedPods, batchv1.UncountedTerminatedPods{})
	status.UncountedTerminatedPods = nil
	o := object.judge(false, "")
	o.Progressed = status.Succeeded+status.Failed > 0 || len(uncounted.Succeeded)+len(uncounted.Failed) > 0
	// A Job has no observedGeneration. Its controller starts it or marks it suspended.
	o.Observed = status.StartTime != nil || len(status.Conditions) > 0
	if failure := jobCondition(status, batchv1.JobFailed); failure != nil {
		o.State, o.Finished, o.Message = v1alpha1.CopyFailed, true, cmp.Or(failure.Message, failure.Reason)
	} else if jobCondition(status, batchv1.JobComplete) != nil {
		o.State, o.Finished, o.Message = v1alpha1.CopyReady, true, ""
	} else if object.Spec.Suspend {
		o.Message = "the Job is suspended"
	}
	return reporting(o.running(!o.Finished && ptr.Deref(status.Ready, status.Active) > 0), status)
}

// jobCondition returns a condition if it is true.
func jobCondition(status batchv1.JobStatus, conditionType batchv1.JobConditionType) *batchv1.JobCondition {
	for _, c := range status.Conditions {
		if c.Type == conditionType && c.Status == corev1.ConditionTrue {
			return &c
		}
	}
	return nil
}

// Aggregate builds the status afresh, since the hub holds it to rules that an
// older member's does not follow.
func (job) Aggregate(source *unstructured.Unstructured, fleet Fleet) (map[string]any, error) {
	previous, reports, err := gather[batchv1.JobStatus](source, fleet)
	if err != nil {
		return nil, err
	}
	if jobCondition(previous, batchv1.JobComplete) != nil || jobCondition(previous, batchv1.JobFailed) != nil {
		return fieldsOf(previous)
	}
	spec, err := read[batchv1.JobSpec](source.Object, "spec")
	if err != nil {
		return nil, err
	}
	run := report[batchv1.JobStatus]{status: previous, Copy: Copy{Silent: true}}
	if reports = seen(reports); len(reports) > 0 {
		run = reports[0]
	}

	status := jobProgress(&spec, previous, run)
	var own []metav1.Condition
	switch succeeded, failed := fleet.ending(); {
	case succeeded:
		own = jobEnding(run.status, fleet, batchv1.JobReasonCompletionsReached, batchv1.JobSuccessCriteriaMet, batchv1.JobComplete)
		stopJob(&status, fleet.Now)
		status.CompletionTime = latest(cmp.Or(run.status.CompletionTime, new(fleet.Now.Rfc3339Copy())), status.StartTime)
	case failed:
		own = jobEnding(run.status, fleet, v1alpha1.ReasonFailed, batchv1.JobFailureTarget, batchv1.JobFailed)
		stopJob(&status, fleet.Now)
	default:
		// Argo CD takes a Job with a false Suspended condition for finished, so only a true one is shown.
		if c := jobCondition(run.status, batchv1.JobSuspended); c != nil {
			own = append(own, conditions.New(string(c.Type), true, c.Reason, c.Message))
		}
	}
	for _, c := range fleet.conditions(source, own...) {
		status.Conditions = append(status.Conditions, batchv1.JobCondition{
			Type: batchv1.JobConditionType(c.Type), Status: corev1.ConditionStatus(c.Status), Reason: c.Reason, Message: c.Message,
			LastTransitionTime: c.LastTransitionTime, LastProbeTime: c.LastTransitionTime,
		})
	}
	return fieldsOf(status)
}

// ending says how an object that runs once has ended, if it has. An ending
// cannot be taken back, so a rollout that fails or halts is not one by itself.
func (f Fleet) ending() (succeeded, failed bool) {
	reason := f.verdict().Reason
	running := len(f.Copies) == 0 || slices.ContainsFunc(f.Copies, func(c Copy) bool { return !c.Finished })
	lost := slices.ContainsFunc(f.Copies, func(c Copy) bool { return c.Finished && c.State == v1alpha1.CopyFailed })
	return f.ready() && (reason == v1alpha1.ReasonFinished || !running), f.failed() && (reason == v1alpha1.ReasonFailed || lost)
}

// jobProgress returns a run's counts, as far as they may follow previous. They
// start again when a Job moves, but on the hub they must never fall.
func jobProgress(spec *batchv1.JobSpec, previous batchv1.JobStatus, run report[batchv1.JobStatus]) batchv1.JobStatus {
	status := batchv1.JobStatus{
		StartTime:   cmp.Or(previous.StartTime, run.status.StartTime),
		Active:      run.status.Active,
		Ready:       new(min(ptr.Deref(run.status.Ready, 0), run.status.Active)),
		Terminating: run.status.Terminating,
		Succeeded:   max(previous.Succeeded, run.status.Succeeded),
		Failed:      max(previous.Failed, run.status.Failed),
	}
	if run.Silent {
		status.Ready = new(int32(0))
	}
	if ptr.Deref(spec.Suspend, false) {
		status.StartTime = run.status.StartTime
	}
	if ptr.Deref(spec.CompletionMode, "") != batchv1.IndexedCompletion {
		return status
	}
	completions := ptr.Deref(spec.Completions, 0)
	if indexesWithin(run.status.CompletedIndexes, completions) {
		status.CompletedIndexes = run.status.CompletedIndexes
	}
	if spec.BackoffLimitPerIndex != nil && indexesWithin(ptr.Deref(run.status.FailedIndexes, ""), completions) {
		status.FailedIndexes = run.status.FailedIndexes
	}
	return status
}

// indexesWithin reports whether a rising list such as "1,3-5" fits a count of
// completions. An override or a change under way can give a copy more.
func indexesWithin(indexes string, completions int32) bool {
	last, err := strconv.Atoi(indexes[strings.LastIndexAny(indexes, ",-")+1:])
	return indexes == "" || err == nil && last < int(completions)
}

// jobEnding returns a final condition after the one that must announce it.
func jobEnding(run batchv1.JobStatus, fleet Fleet, reason string, interim, final batchv1.JobConditionType) []metav1.Condition {
	message := fleet.verdict().Message
	if c := jobCondition(run, final); c != nil {
		reason, message = cmp.Or(c.Reason, reason), cmp.Or(c.Message, message)
	}
	return []metav1.Condition{conditions.New(string(interim), true, reason, message), conditions.New(string(final), true, reason, message)}
}

func stopJob(status *batchv1.JobStatus, now metav1.Time) {
	status.Active, status.Ready, status.Terminating = 0, new(int32(0)), new(int32(0))
	status.StartTime = cmp.Or(status.StartTime, new(now.Rfc3339Copy()))
}

// latest returns the later of two times, either of which may be nil.
func latest(a, b *metav1.Time) *metav1.Time {
	if a == nil || a.Before(b) {
		return b
	}
	return a
}
