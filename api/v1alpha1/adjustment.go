package v1alpha1

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// AdjustmentAnnotation holds an Adjustment, in JSON, on each workload in a member whose requests have been moved.
	AdjustmentAnnotation = "atoll.io/adjustment"
	// RebalanceFieldManager is the name under which the rebalancer writes to members.
	RebalanceFieldManager = "atoll-rebalancer"
)

// Adjustment is how a workload's requests in one member differ from those that it declares.
type Adjustment struct {
	// Requests has an entry for each request that differs.
	// +listType=atomic
	// +optional
	Requests []AdjustedRequest `json:"requests,omitempty"`

	// Time is when it last changed.
	Time metav1.Time `json:"time"`

	// Held pauses the workload's rollouts for the moment in which its template changes, so that no pod is replaced.
	// +optional
	Held bool `json:"held,omitempty"`
}

// Void reports whether the adjustment asks for nothing.
func (a *Adjustment) Void() bool {
	return !a.Held && !slices.ContainsFunc(a.Requests, func(r AdjustedRequest) bool { return !r.Request.Equal(r.Declared) })
}

// RequestReference names one request in a pod template.
type RequestReference struct {
	// Container is the container's name.
	// +kubebuilder:validation:MaxLength=63
	Container string `json:"container"`

	// Position is its index, counting the init containers first.
	// +kubebuilder:validation:Minimum=0
	Position int32 `json:"position"`

	// Resource is cpu or memory.
	// +kubebuilder:validation:Enum=cpu;memory
	Resource corev1.ResourceName `json:"resource"`

	// Declared is the request as the workload's owner gave it. Once they give another, the adjustment lapses.
	Declared resource.Quantity `json:"declared"`

	// WithLimit is set if the limit moves along, as it must in a Guaranteed pod.
	// +optional
	WithLimit bool `json:"withLimit,omitempty"`
}

// AdjustedRequest is a request and its value.
type AdjustedRequest struct {
	RequestReference `json:",inline"`

	// Request takes the place of Declared.
	Request resource.Quantity `json:"request"`
}

// ClusterAdjustment is the adjustment of a binding's copy in one member.
type ClusterAdjustment struct {
	// Cluster is the member.
	Cluster string `json:"cluster"`

	Adjustment `json:",inline"`
}

// AdjustmentIn returns a member's adjustment, or nil.
func (s *ResourceBindingSpec) AdjustmentIn(cluster string) *Adjustment {
	for i := range s.Adjustments {
		if s.Adjustments[i].Cluster == cluster {
			return &s.Adjustments[i].Adjustment
		}
	}
	return nil
}
