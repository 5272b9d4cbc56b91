package capacity

import (
	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// Declares reports whether a replica has the request that an adjustment replaces.
func Declares(r v1alpha1.Requirements, ref v1alpha1.RequestReference) bool {
	c := statedAt(r.Stated, ref.Position)
	return c != nil && ref.Declared.Equal(withDefaults(c.Requests, c.Limits)[ref.Resource])
}

// Adjust returns what a replica needs with some of its requests replaced.
func Adjust(r v1alpha1.Requirements, requests []v1alpha1.AdjustedRequest) v1alpha1.Requirements {
	if r.Stated == nil {
		return r
	}
	r.Stated = r.Stated.DeepCopy()
	for _, entry := range requests {
		if !Declares(r, entry.RequestReference) {
			continue
		}
		c, value := statedAt(r.Stated, entry.Position), corev1.ResourceList{entry.Resource: entry.Request}
		if c.Requests = withDefaults(value, c.Requests); entry.WithLimit {
			c.Limits = withDefaults(value, c.Limits)
		}
	}
	r.Requests = resourcehelper.PodRequests(podOf(r.Stated, nil), resourcehelper.PodResourcesOptions{})
	return r
}

func statedAt(stated *v1alpha1.StatedResources, position int32) *v1alpha1.ContainerResources {
	switch at := int(position); {
	case stated == nil || at < 0 || at >= len(stated.InitContainers)+len(stated.Containers):
		return nil
	case at < len(stated.InitContainers):
		return &stated.InitContainers[at]
	default:
		return &stated.Containers[at-len(stated.InitContainers)]
	}
}
