package v1alpha1

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// HoldAnnotation on a GlobalWorkload or any placed object suspends its
// scheduling, for as long as it is there. Its value says who holds it, and shows in status.
const HoldAnnotation = "atoll.io/hold"

// Failover says whether and when an unhealthy cluster's replicas go elsewhere.
type Failover struct {
	Trigger `json:",inline"`

	// PreemptAfter is how long the outage must last before those that find no
	// free room may preempt. The default is 2m.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^(0|([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4})$`
	// +optional
	PreemptAfter *metav1.Duration `json:"preemptAfter,omitempty"`
}

// Reschedule says whether and when replicas leave a healthy cluster that does not run them.
type Reschedule struct {
	Trigger `json:",inline"`

	// UnhealthyAfter also makes a workload leave a cluster where it has not been
	// ready for this long, while it is ready in another. Unset, it stays.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^(0|([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4})$`
	// +optional
	UnhealthyAfter *metav1.Duration `json:"unhealthyAfter,omitempty"`
}

// Suspend stops Atoll from acting on an object.
type Suspend struct {
	// Scheduling keeps every share as it is, whatever happens. What has no cluster yet gets none.
	// +optional
	Scheduling bool `json:"scheduling,omitempty"`

	DeliverySuspension `json:",inline"`
}

// DeliverySuspension names the members to which nothing of an object is written.
type DeliverySuspension struct {
	// Delivery stops all writes to the object's copies, in every member.
	// +optional
	Delivery bool `json:"delivery,omitempty"`

	// DeliveryTo does so in these members only.
	// +kubebuilder:validation:MaxItems=1024
	// +listType=set
	// +optional
	DeliveryTo []ClusterName `json:"deliveryTo,omitempty"`
}

// Covers reports whether delivery to a member is suspended.
func (s DeliverySuspension) Covers(cluster string) bool {
	return s.Delivery || slices.Contains(s.DeliveryTo, cluster)
}
