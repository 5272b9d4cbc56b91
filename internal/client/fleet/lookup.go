package fleet

import (
	appsv1 "k8s.io/api/apps/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/override"
	"github.com/atoll-fleet/atoll/internal/render"
)

// WorkloadKind is the kind of a GlobalWorkload.
const WorkloadKind = "GlobalWorkload"

// WorkloadRef returns the reference to a GlobalWorkload.
func WorkloadRef(namespace, name string) v1alpha1.ObjectReference {
	return v1alpha1.ObjectReference{APIVersion: v1alpha1.GroupVersion.String(), Kind: WorkloadKind, Namespace: namespace, Name: name}
}

// IsWorkload reports whether a source is a GlobalWorkload.
func IsWorkload(source v1alpha1.ObjectReference) bool {
	return source.GroupVersionKind() == v1alpha1.GroupVersion.WithKind(WorkloadKind)
}

// TargetOf returns what members get of a source.
func TargetOf(source v1alpha1.ObjectReference) v1alpha1.ObjectReference {
	if IsWorkload(source) {
		source.APIVersion, source.Kind = appsv1.SchemeGroupVersion.String(), "Deployment"
	}
	return source
}

// BindingOf returns a source's binding, or nil.
func (s Snapshot) BindingOf(source v1alpha1.ObjectReference) *v1alpha1.ResourceBinding {
	key := render.BindingKey(source)
	for _, b := range s.Bindings {
		if b.Name == key.Name && b.Namespace == key.Namespace {
			return b
		}
	}
	return nil
}

// Cluster returns a member's registration, or nil.
func (s Snapshot) Cluster(name string) *v1alpha1.ClusterRegistration {
	for _, c := range s.Clusters {
		if c.Name == name {
			return c
		}
	}
	return nil
}

// Describe returns a member as selectors and overrides see it.
func Describe(member *v1alpha1.ClusterRegistration) override.Cluster {
	return override.Cluster{Name: member.Name, Region: member.Spec.Region, Labels: member.SelectorLabels()}
}
