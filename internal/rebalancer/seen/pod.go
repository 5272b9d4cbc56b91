package seen

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/utils/ptr"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/capacity"
	"github.com/atoll-fleet/atoll/internal/rebalance"
)

// Pod is what is kept of one.
type Pod struct {
	rebalance.Pod
	UID         types.UID
	Terminating bool
	// Bound is when it got its node.
	Bound time.Time
	// Refusal is the kubelet's, of a resize that can never be made.
	Refusal string

	owner           v1alpha1.WorkloadReference
	resources       rebalance.PodResources
	priority        int32
	finished, ready bool
	// resizable is set if a resize would restart nothing, and resizing while one has yet to show in its status.
	resizable, resizing bool
	unschedulable       time.Time
	failure             rebalance.Failure
}

func (p *Pod) key() types.NamespacedName {
	return types.NamespacedName{Namespace: p.owner.Namespace, Name: p.Name}
}

func trimPod(pod *corev1.Pod) *Pod {
	p := &Pod{
		Pod:         rebalance.Pod{Name: pod.Name, Node: pod.Spec.NodeName},
		UID:         pod.UID,
		Terminating: pod.DeletionTimestamp != nil,
		owner:       v1alpha1.WorkloadReference(capacity.OwnerOf(pod)),
		resources:   resourcesOf(&pod.Spec),
		priority:    ptr.Deref(pod.Spec.Priority, 0),
		finished:    pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed,
		resizable:   pod.Spec.OS == nil || pod.Spec.OS.Name != corev1.Windows,
	}
	p.resources.Footprint = rebalance.AmountsOf(resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{}))
	p.resources.Guaranteed = pod.Status.QOSClass == corev1.PodQOSGuaranteed
	for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		p.resizable = p.resizable && !slices.ContainsFunc(c.ResizePolicy, func(policy corev1.ContainerResizePolicy) bool {
			return policy.RestartPolicy == corev1.RestartContainer
		})
	}
	for _, c := range pod.Status.Conditions {
		p.readCondition(c)
	}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		p.readStatus(&status, pod.CreationTimestamp.Time)
	}
	return p
}

func (p *Pod) readCondition(c corev1.PodCondition) {
	switch holds := c.Status == corev1.ConditionTrue; {
	case c.Type == corev1.PodReady:
		p.ready = holds
	case c.Type == corev1.PodScheduled && holds:
		p.Bound = c.LastTransitionTime.Time
	case c.Type == corev1.PodScheduled && c.Reason == corev1.PodReasonUnschedulable && p.Node == "":
		p.unschedulable = c.LastTransitionTime.Time
	case c.Type == corev1.PodResizePending && holds && c.Reason == corev1.PodReasonInfeasible:
		p.resizing, p.Refusal = true, "its node finds the resize infeasible: "+c.Message
	case c.Type == corev1.PodResizePending || c.Type == corev1.PodResizeInProgress:
		p.resizing = p.resizing || holds
	}
}

func (p *Pod) readStatus(status *corev1.ContainerStatus, created time.Time) {
	if c := p.container(status.Name); c != nil && status.Resources != nil {
		p.resizing = p.resizing || rebalance.AmountsOf(status.Resources.Requests) != c.Request
	}
	for _, end := range []*corev1.ContainerStateTerminated{status.LastTerminationState.Terminated, status.State.Terminated} {
		if end != nil && end.Reason == "OOMKilled" {
			p.fail(rebalance.Failure{What: "container " + status.Name + " has been killed for lack of memory", Time: later(end.FinishedAt.Time, created)})
		}
	}
	if status.State.Waiting != nil && status.State.Waiting.Reason == "CrashLoopBackOff" {
		p.fail(rebalance.Failure{What: "container " + status.Name + " keeps crashing", Time: ongoing})
	} else if end := status.LastTerminationState.Terminated; end != nil && end.ExitCode != 0 && status.RestartCount >= crashLoopRestarts {
		p.fail(rebalance.Failure{What: "container " + status.Name + " has crashed again and again", Time: end.FinishedAt.Time})
	}
}

// crashLoopRestarts tells a crash loop, between its pauses, from an accident.
const crashLoopRestarts = 3

// ongoing is the time of a failure that has not ended.
var ongoing = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

func (p *Pod) fail(f rebalance.Failure) {
	if f.Time.After(p.failure.Time) {
		p.failure = f
	}
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func (p *Pod) container(name string) *rebalance.Container { return containerIn(&p.resources, name) }

func containerIn(pod *rebalance.PodResources, name string) *rebalance.Container {
	if at := slices.IndexFunc(pod.Containers, func(c rebalance.Container) bool { return c.Name == name }); at >= 0 {
		return &pod.Containers[at]
	}
	return nil
}

// Has reports whether the pod's spec has all of some requests.
func (p *Pod) Has(requests []v1alpha1.AdjustedRequest) bool {
	return !slices.ContainsFunc(requests, func(entry v1alpha1.AdjustedRequest) bool {
		r, c := rebalance.ResourceOf(entry.Resource), p.container(entry.Container)
		return c != nil && c.Request[r] != r.Amount(entry.Request)
	})
}

// resourcesOf reads a pod's spec or a template's, in which a limit stands in for a missing request.
func resourcesOf(spec *corev1.PodSpec) (pod rebalance.PodResources) {
	var sidecars rebalance.Amounts
	for position, c := range slices.Concat(spec.InitContainers, spec.Containers) {
		container := rebalance.Container{
			Name: c.Name, Position: int32(position), Request: rebalance.AmountsOf(c.Resources.Requests), Limit: rebalance.AmountsOf(c.Resources.Limits),
		}
		lasts := position >= len(spec.InitContainers) || ptr.Deref(c.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways
		for _, r := range rebalance.Resources {
			if _, stated := c.Resources.Requests[r.Name()]; !stated {
				container.Request[r] = container.Limit[r]
			}
			if !lasts {
				pod.Startup[r] = max(pod.Startup[r], sidecars[r]+container.Request[r])
			}
		}
		if lasts {
			pod.Containers, sidecars = append(pod.Containers, container), sidecars.Plus(1, container.Request)
		}
	}
	if spec.Resources != nil {
		requests, limits := rebalance.AmountsOf(spec.Resources.Requests), rebalance.AmountsOf(spec.Resources.Limits)
		for _, r := range rebalance.Resources {
			pod.PodLevel[r] = requests[r] > 0 || limits[r] > 0
		}
	}
	return pod
}
