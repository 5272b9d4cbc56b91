package capacity

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// A load is what one pod takes of its node and of its namespace's quotas.
type load struct {
	requests, limits []amount
	ports            []v1alpha1.HostPort
	scope            Scope
}

// weigh sets all that follows from a pod's resources.
func (l *load) weigh(pod *corev1.Pod) {
	options := resourcehelper.PodResourcesOptions{UseStatusResources: true, InPlacePodLevelResourcesVerticalScalingEnabled: true}
	l.requests, l.limits = podAmounts(resourcehelper.PodRequests(pod, options)), amounts(resourcehelper.PodLimits(pod, options))
	asks := func(r corev1.ResourceRequirements) bool {
		return asksForCompute(r.Requests) || asksForCompute(r.Limits)
	}
	l.scope.BestEffort = pod.Spec.Resources == nil || !asks(*pod.Spec.Resources)
	for c := range containersOf(&pod.Spec) {
		l.scope.BestEffort = l.scope.BestEffort && !asks(c.Resources)
	}
}

func asksForCompute(list corev1.ResourceList) bool {
	return list.Cpu().Sign() > 0 || list.Memory().Sign() > 0
}

func (l *load) equal(other *load) bool {
	return l.scope == other.scope && slices.Equal(l.requests, other.requests) && slices.Equal(l.limits, other.limits) && slices.Equal(l.ports, other.ports)
}

// takes reports whether it has all of some ports.
func (l *load) takes(ports []v1alpha1.HostPort) bool {
	return !slices.ContainsFunc(ports, func(port v1alpha1.HostPort) bool { return !slices.Contains(l.ports, port) })
}

// hostPortsOf returns the ports that a pod holds for as long as it runs, in a fixed order.
func hostPortsOf(spec *corev1.PodSpec) (ports []v1alpha1.HostPort) {
	for c, lasts := range containersOf(spec) {
		for _, p := range c.Ports {
			port := v1alpha1.HostPort{Port: p.HostPort, Protocol: cmp.Or(p.Protocol, corev1.ProtocolTCP), IP: p.HostIP}
			if spec.HostNetwork {
				port.Port = cmp.Or(p.HostPort, p.ContainerPort)
			}
			if port.IP == "0.0.0.0" {
				port.IP = ""
			}
			if lasts && port.Port > 0 {
				ports = append(ports, port)
			}
		}
	}
	slices.SortFunc(ports, comparePorts)
	return slices.Compact(ports)
}

func comparePorts(a, b v1alpha1.HostPort) int {
	return cmp.Or(cmp.Compare(a.Port, b.Port), cmp.Compare(a.Protocol, b.Protocol), cmp.Compare(a.IP, b.IP))
}

// clashes reports whether a port cannot be on one node with any of some others.
func clashes(port v1alpha1.HostPort, others []v1alpha1.HostPort) bool {
	return slices.ContainsFunc(others, func(other v1alpha1.HostPort) bool {
		return port.Port == other.Port && port.Protocol == other.Protocol && (port.IP == other.IP || port.IP == "" || other.IP == "")
	})
}
