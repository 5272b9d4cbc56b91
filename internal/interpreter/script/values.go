package script

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "sigs.k8s.io/json"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// Requirements are what one replica needs. Their JSON, like that of the other
// types here, is the table that a script deals in.
type Requirements struct {
	v1alpha1.Requirements
	PriorityClassName string
	// Namespace is accepted for the sake of Karmada's scripts. Replicas always run in their object's.
	Namespace string
}

type requirementsTable struct {
	ResourceRequest corev1.ResourceList `json:"resourceRequest,omitempty"`
	NodeClaim       struct {
		HardNodeAffinity *corev1.NodeSelector      `json:"hardNodeAffinity,omitempty"`
		NodeSelector     map[string]string         `json:"nodeSelector,omitempty"`
		Tolerations      []corev1.Toleration       `json:"tolerations,omitempty"`
		HostPorts        []v1alpha1.HostPort       `json:"hostPorts,omitempty"`
		AntiAffinity     []string                  `json:"antiAffinity,omitempty"`
		TopologySpread   []v1alpha1.TopologySpread `json:"topologySpread,omitempty"`
	} `json:"nodeClaim,omitzero"`
	Namespace         string `json:"namespace,omitempty"`
	PriorityClassName string `json:"priorityClassName,omitempty"`
}

// MarshalJSON implements json.Marshaler.
func (r Requirements) MarshalJSON() ([]byte, error) {
	t := requirementsTable{ResourceRequest: r.Requests, Namespace: r.Namespace, PriorityClassName: r.PriorityClassName}
	t.NodeClaim.HardNodeAffinity, t.NodeClaim.NodeSelector, t.NodeClaim.Tolerations = r.NodeAffinity, r.NodeSelector, r.Tolerations
	t.NodeClaim.HostPorts, t.NodeClaim.AntiAffinity, t.NodeClaim.TopologySpread = r.HostPorts, r.AntiAffinity, r.TopologySpread
	return json.Marshal(t)
}

// UnmarshalJSON implements json.Unmarshaler.
func (r *Requirements) UnmarshalJSON(data []byte) error {
	var t requirementsTable
	if err := unmarshalStrict(data, &t); err != nil {
		return err
	}
	r.Requests, r.Namespace, r.PriorityClassName = t.ResourceRequest, t.Namespace, t.PriorityClassName
	r.NodeAffinity, r.NodeSelector, r.Tolerations = t.NodeClaim.HardNodeAffinity, t.NodeClaim.NodeSelector, t.NodeClaim.Tolerations
	r.HostPorts, r.AntiAffinity, r.TopologySpread = t.NodeClaim.HostPorts, t.NodeClaim.AntiAffinity, t.NodeClaim.TopologySpread
	for i, port := range r.HostPorts {
		r.HostPorts[i].Protocol = cmp.Or(port.Protocol, corev1.ProtocolTCP)
	}
	return nil
}

// Component is a group of like pods.
type Component struct {
	Name         string       `json:"name"`
	Replicas     int32        `json:"replicas"`
	Requirements Requirements `json:"replicaRequirements,omitzero"`
}

// Dependency is one object by name, or some by label. Its namespace is whatever
// the script said: the caller decides whether the object may reach it.
type Dependency struct {
	v1alpha1.ObjectReference `json:",inline"`
	LabelSelector            *metav1.LabelSelector `json:"labelSelector,omitempty"`
}

// String tells the dependency from any other.
func (d Dependency) String() string {
	name := d.APIVersion + " " + d.ObjectReference.String()
	if d.LabelSelector == nil {
		return name
	}
	return name + " " + metav1.FormatLabelSelector(d.LabelSelector)
}

// Health is the verdict on one copy.
type Health string

// The values of Health.
const (
	Healthy   Health = "Healthy"
	Unhealthy Health = "Unhealthy"
	Unknown   Health = "Unknown"
)

// StatusItem is how one cluster's copy fares.
type StatusItem struct {
	ClusterName string `json:"clusterName"`
	// Status is the copy's reflected status, or nil if it has none yet.
	Status map[string]any `json:"status,omitempty"`
	// Applied is unset for a copy that is silent, or not yet at the present revision.
	Applied        bool   `json:"applied"`
	AppliedMessage string `json:"appliedMessage,omitempty"`
	Health         Health `json:"health,omitempty"`
}

func (s StatusItem) table() map[string]any {
	t := map[string]any{"clusterName": s.ClusterName, "applied": s.Applied}
	if s.Status != nil {
		t["status"] = s.Status
	}
	if s.AppliedMessage != "" {
		t["appliedMessage"] = s.AppliedMessage
	}
	if s.Health != "" {
		t["health"] = string(s.Health)
	}
	return t
}

// unmarshalStrict refuses unknown fields: a misspelt one would silently ask for nothing.
func unmarshalStrict(data []byte, into any) error {
	unknown, err := kjson.UnmarshalStrict(data, into, kjson.DisallowUnknownFields)
	if err == nil && len(unknown) > 0 {
		return unknown[0]
	}
	return err
}

// decode fills a Go value from a JSON value, which errors call by name.
func decode(value any, name string, into any, unmarshal func([]byte, any) error) error {
	if err := checkQuantities(value, name); err != nil {
		return err
	}
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if err := unmarshal(data, into); err != nil {
		return fmt.Errorf("%s is not valid: %s", name, strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}

// quantity admits only quantities that are not negative, and that are quick to
// parse and add. Kubernetes' parser also takes 1e-999999999, and hours over it.
var quantity = regexp.MustCompile(`^\+?(\d{1,19}(\.\d{0,19})?|\.\d{1,19})([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,2})?$`)

func checkQuantity(value any, path ...string) error {
	if value != nil && !quantity.MatchString(fmt.Sprint(value)) {
		return errors.New(strings.Join(path, ".") + " is not a quantity of zero or more, such as 500m or 2Gi")
	}
	return nil
}

// checkQuantities checks every field that requirements or a pod template have a quantity in.
func checkQuantities(value any, path ...string) error {
	list, _ := value.([]any)
	for i, item := range list {
		if err := checkQuantities(item, append(path, strconv.Itoa(i+1))...); err != nil {
			return err
		}
	}
	fields, _ := value.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		check := checkQuantities
		if holdsQuantity(path[len(path)-1], name) {
			check = checkQuantity
		}
		if err := check(fields[name], append(path, name)...); err != nil {
			return err
		}
	}
	return nil
}

func holdsQuantity(parent, name string) bool {
	switch parent {
	case "resourceRequest", "requests", "limits", "overhead":
		return true
	case "emptyDir":
		return name == "sizeLimit"
	case "resourceFieldRef":
		return name == "divisor"
	}
	return false
}
