package capacity

import (
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/utils/ptr"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// RequirementsOf returns what a pod of a template will need of a member. The namespace
// may be empty if it is not known.
//
// Label selectors are settled here, by whether they select the template's own pods,
// so that a new version label changes nothing. One that is not valid selects none:
// it is for the member to refuse.
func RequirementsOf(namespace string, template *corev1.PodTemplateSpec) v1alpha1.Requirements {
	spec := template.Spec.DeepCopy()
	r := v1alpha1.Requirements{
		NodeSelector: spec.NodeSelector, Tolerations: spec.Tolerations, HostPorts: hostPortsOf(spec),
		Stated: statedIn(spec), QuotaScope: quotaScopeOf(spec),
	}
	if requests := resourcehelper.PodRequests(podOf(r.Stated, nil), resourcehelper.PodResourcesOptions{}); len(requests) > 0 {
		r.Requests = requests
	}
	if len(spec.Containers) == 0 {
		r.Stated = nil
	}
	affinity := ptr.Deref(spec.Affinity, corev1.Affinity{})
	if affinity.NodeAffinity != nil {
		r.NodeAffinity = affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	}
	for _, term := range ptr.Deref(affinity.PodAntiAffinity, corev1.PodAntiAffinity{}).RequiredDuringSchedulingIgnoredDuringExecution {
		if selectsItself(term, namespace, template.Labels) {
			r.AntiAffinity = append(r.AntiAffinity, term.TopologyKey)
		}
	}
	slices.Sort(r.AntiAffinity)
	r.AntiAffinity = slices.Compact(r.AntiAffinity)
	for _, c := range spec.TopologySpreadConstraints {
		if c.WhenUnsatisfiable == corev1.DoNotSchedule {
			r.TopologySpread = append(r.TopologySpread, spreadOf(c, template.Labels))
		}
	}
	return r
}

func statedIn(spec *corev1.PodSpec) *v1alpha1.StatedResources {
	stated := &v1alpha1.StatedResources{Overhead: spec.Overhead, RuntimeClassName: ptr.Deref(spec.RuntimeClassName, "")}
	for _, c := range spec.Containers {
		stated.Containers = append(stated.Containers, v1alpha1.ContainerResources{Requests: c.Resources.Requests, Limits: c.Resources.Limits})
	}
	for _, c := range spec.InitContainers {
		stated.InitContainers = append(stated.InitContainers,
			v1alpha1.ContainerResources{Requests: c.Resources.Requests, Limits: c.Resources.Limits, Sidecar: isSidecar(&c)})
	}
	if spec.Resources != nil {
		stated.Requests, stated.Limits = spec.Resources.Requests, spec.Resources.Limits
	}
	return stated
}

func isSidecar(c *corev1.Container) bool {
	return ptr.Deref(c.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways
}

// containersOf yields a pod's containers of both kinds, and whether each runs for as long as the pod.
func containersOf(spec *corev1.PodSpec) iter.Seq2[*corev1.Container, bool] {
	return func(yield func(*corev1.Container, bool) bool) {
		for i := range spec.InitContainers {
			if !yield(&spec.InitContainers[i], isSidecar(&spec.InitContainers[i])) {
				return
			}
		}
		for i := range spec.Containers {
			if !yield(&spec.Containers[i], true) {
				return
			}
		}
	}
}

func matches(selector *metav1.LabelSelector, set labels.Set) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && parsed.Matches(set)
}

func selectsItself(term corev1.PodAffinityTerm, namespace string, podLabels labels.Set) bool {
	if !matches(term.LabelSelector, podLabels) || slices.ContainsFunc(term.MismatchLabelKeys, podLabels.Has) {
		return false
	}
	if namespace == "" || !namesNamespaces(term) || slices.Contains(term.Namespaces, namespace) {
		return true
	}
	// Of the namespace's labels in a member only its name is known. Any other might match.
	selector, err := metav1.LabelSelectorAsSelector(term.NamespaceSelector)
	if err != nil {
		return false
	}
	terms, selects := selector.Requirements()
	return selects && !slices.ContainsFunc(terms, func(r labels.Requirement) bool {
		return r.Key() == corev1.LabelMetadataName && !r.Matches(labels.Set{corev1.LabelMetadataName: namespace})
	})
}

func namesNamespaces(term corev1.PodAffinityTerm) bool {
	return len(term.Namespaces) > 0 || term.NamespaceSelector != nil
}

func spreadOf(c corev1.TopologySpreadConstraint, podLabels labels.Set) v1alpha1.TopologySpread {
	spread := v1alpha1.TopologySpread{TopologyKey: c.TopologyKey}
	// For kube-scheduler, a constraint whose selector is empty counts no pod.
	if !matches(c.LabelSelector, podLabels) || len(c.LabelSelector.MatchLabels)+len(c.LabelSelector.MatchExpressions)+len(c.MatchLabelKeys) == 0 {
		return spread
	}
	spread.MaxSkew, spread.MinDomains = max(0, c.MaxSkew), ptr.Deref(c.MinDomains, 0)
	spread.IgnoresNodeAffinity = ptr.Deref(c.NodeAffinityPolicy, "") == corev1.NodeInclusionPolicyIgnore
	spread.HonorsTaints = ptr.Deref(c.NodeTaintsPolicy, "") == corev1.NodeInclusionPolicyHonor
	return spread
}

func quotaScopeOf(spec *corev1.PodSpec) v1alpha1.QuotaScope {
	scope := v1alpha1.QuotaScope{PriorityClassName: spec.PriorityClassName, Deadline: spec.ActiveDeadlineSeconds != nil}
	if spec.Affinity == nil {
		return scope
	}
	for _, a := range []*corev1.PodAffinity{spec.Affinity.PodAffinity, (*corev1.PodAffinity)(spec.Affinity.PodAntiAffinity)} {
		if a != nil && (slices.ContainsFunc(a.RequiredDuringSchedulingIgnoredDuringExecution, namesNamespaces) ||
			slices.ContainsFunc(a.PreferredDuringSchedulingIgnoredDuringExecution, func(t corev1.WeightedPodAffinityTerm) bool {
				return namesNamespaces(t.PodAffinityTerm)
			})) {
			scope.CrossNamespaceAffinity = true
		}
	}
	return scope
}
