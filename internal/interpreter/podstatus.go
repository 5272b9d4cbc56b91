package interpreter

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/conditions"
)

func (pod) Observe(live []byte) (Observation, error) {
	object, err := readCopy[struct {
		RestartPolicy corev1.RestartPolicy `json:"restartPolicy"`
	}, corev1.PodStatus](live)
	if err != nil {
		return Observation{}, err
	}
	status, once := object.Status, runsOnce(object.Spec.RestartPolicy)
	// An older kubelet reports no generation.
	generation := cmp.Or(status.ObservedGeneration, object.Metadata.Generation)
	o := object.judgeAt(generation, !once && podIsReady(status), podTrouble(status))
	switch {
	case once && status.Phase == corev1.PodSucceeded:
		o = Observation{State: v1alpha1.CopyReady, Observed: true, Finished: true}
	case podEnded(status):
		o = Observation{State: v1alpha1.CopyFailed, Observed: true, Finished: once, Message: cmp.Or(podTrouble(status), "the pod has ended")}
	}
	return reporting(o.running(once && status.Phase == corev1.PodRunning), corev1.PodStatus{
		Phase: status.Phase, Reason: status.Reason, Message: status.Message, StartTime: status.StartTime,
		PodIP: status.PodIP, PodIPs: status.PodIPs, Conditions: status.Conditions,
		InitContainerStatuses: briefly(status.InitContainerStatuses), ContainerStatuses: briefly(status.ContainerStatuses),
	})
}

func podEnded(status corev1.PodStatus) bool {
	return status.Phase == corev1.PodSucceeded || status.Phase == corev1.PodFailed
}

func podIsReady(status corev1.PodStatus) bool {
	return slices.ContainsFunc(status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// podTrouble says what keeps a pod from running, if its status does.
func podTrouble(status corev1.PodStatus) string {
	if status.Message != "" {
		return status.Message
	}
	for _, c := range slices.Concat(status.InitContainerStatuses, status.ContainerStatuses) {
		if waiting := c.State.Waiting; waiting != nil && waiting.Message != "" {
			return fmt.Sprintf("container %s: %s", c.Name, waiting.Message)
		}
		if ended := c.State.Terminated; ended != nil && ended.ExitCode != 0 {
			return fmt.Sprintf("container %s exited with code %d", c.Name, ended.ExitCode)
		}
	}
	for _, c := range status.Conditions {
		if c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse {
			return c.Message
		}
	}
	return ""
}

// briefly leaves out what the hub would check against a spec that is not the copy's.
func briefly(statuses []corev1.ContainerStatus) []corev1.ContainerStatus {
	var brief []corev1.ContainerStatus
	for _, s := range statuses {
		brief = append(brief, corev1.ContainerStatus{
			Name: s.Name, Image: s.Image, ImageID: s.ImageID, State: s.State, LastTerminationState: s.LastTerminationState,
			Ready: s.Ready, Started: s.Started, RestartCount: s.RestartCount,
		})
	}
	return brief
}

func (pod) Aggregate(source *unstructured.Unstructured, fleet Fleet) (map[string]any, error) {
	previous, reports, err := gather[corev1.PodStatus](source, fleet)
	if err != nil {
		return nil, err
	}
	spec, err := read[corev1.PodSpec](source.Object, "spec")
	if err != nil {
		return nil, err
	}
	once := runsOnce(spec.RestartPolicy)
	if once && podEnded(previous) {
		// The ending is true of every later spec, too.
		previous.ObservedGeneration = source.GetGeneration()
		return fieldsOf(previous)
	}
	run := report[corev1.PodStatus]{status: previous, Copy: Copy{Silent: true}}
	if reports = seen(reports); len(reports) > 0 {
		run = reports[0]
	}

	status := run.status
	status.QOSClass = previous.QOSClass
	status.ObservedGeneration = fleet.observedGeneration(source, previous.ObservedGeneration, false)
	status.Phase = podPhase(run.status.Phase, once, fleet)
	status.InitContainerStatuses = containerStatuses(spec.InitContainers, spec.RestartPolicy, previous.InitContainerStatuses, run.status.InitContainerStatuses, run.Silent)
	status.ContainerStatuses = containerStatuses(spec.Containers, spec.RestartPolicy, previous.ContainerStatuses, run.status.ContainerStatuses, run.Silent)
	status.Conditions = nil
	for _, c := range fleet.dated(source, podConditions(run, once, fleet)) {
		status.Conditions = append(status.Conditions, corev1.PodCondition{
			Type: corev1.PodConditionType(c.Type), Status: corev1.ConditionStatus(c.Status),
			Reason: c.Reason, Message: c.Message, LastTransitionTime: c.LastTransitionTime,
		})
	}
	return fieldsOf(status)
}

// podPhase holds back an ending until it is the fleet's.
func podPhase(phase corev1.PodPhase, once bool, fleet Fleet) corev1.PodPhase {
	succeeded, failed := fleet.ending()
	switch {
	case once && succeeded:
		return corev1.PodSucceeded
	case once && failed, !once && fleet.failed():
		return corev1.PodFailed
	case fleet.ready(), phase == corev1.PodSucceeded, phase == corev1.PodFailed:
		return corev1.PodRunning
	}
	return cmp.Or(phase, corev1.PodPending)
}

// podConditions returns the copy's conditions and Atoll's. A pod that runs once
// is Ready while it runs, as in any cluster, and shows its end by its phase.
func podConditions(run report[corev1.PodStatus], once bool, fleet Fleet) []metav1.Condition {
	ready := fleet.verdict()
	if once {
		ready = conditions.New(ready.Type, !run.Silent && podIsReady(run.status), ready.Reason, ready.Message)
	}
	var all []metav1.Condition
	for _, c := range run.status.Conditions {
		switch string(c.Type) {
		case v1alpha1.ConditionReady, v1alpha1.ConditionReconciling, v1alpha1.ConditionStalled:
		default:
			all = append(all, metav1.Condition{Type: string(c.Type), Status: metav1.ConditionStatus(c.Status), Reason: c.Reason, Message: c.Message})
		}
	}
	return slices.Concat(all, []metav1.Condition{ready}, fleet.unreadiness())
}

// containerStatuses reports on the hub pod's containers, and not on those that
// a member injected. The hub lets none that has ended for good start again.
func containerStatuses(containers []corev1.Container, policy corev1.RestartPolicy, previous, next []corev1.ContainerStatus, silent bool) []corev1.ContainerStatus {
	var statuses []corev1.ContainerStatus
	for _, container := range containers {
		named := func(s corev1.ContainerStatus) bool { return s.Name == container.Name }
		policy := corev1.RestartPolicy(ptr.Deref(container.RestartPolicy, corev1.ContainerRestartPolicy(policy)))
		was, is := slices.IndexFunc(previous, named), slices.IndexFunc(next, named)
		switch {
		case was >= 0 && endedForGood(previous[was], policy) && (is < 0 || next[is].State.Terminated == nil):
			statuses = append(statuses, previous[was])
		case is >= 0:
			status := next[is]
			status.Ready = status.Ready && !silent
			statuses = append(statuses, status)
		}
	}
	return statuses
}

func endedForGood(status corev1.ContainerStatus, policy corev1.RestartPolicy) bool {
	ended := status.State.Terminated
	return ended != nil && (policy == corev1.RestartPolicyNever || policy == corev1.RestartPolicyOnFailure && ended.ExitCode == 0)
}
