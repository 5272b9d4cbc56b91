// Package snapshot is the file in which a fleet is saved: all that decisions
// depend on, and no secret. Later releases must open what earlier ones wrote, so
// fields may be added but never changed.
package snapshot

import (
	"slices"

	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/capacity"
	"github.com/atoll-fleet/atoll/internal/delivery"
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/rebalance"
)

// Type is what a snapshot of this version begins with.
var Type = metav1.TypeMeta{APIVersion: "cluster.atoll.io/v1alpha1", Kind: "Snapshot"}

const (
	// Resource is what RBAC calls snapshots.
	Resource = "snapshots"
	// Name is that of the only one.
	Name = "fleet"
	// KindParameter asks the hub for the objects of a further kind, as KindID writes it. It may be repeated.
	KindParameter = "kind"
)

// Snapshot is a fleet at one moment.
type Snapshot struct {
	metav1.TypeMeta `json:",inline"`

	Time metav1.Time `json:"time"`
	// Partial is set when its taker could not read every workload.
	Partial bool     `json:"partial,omitempty"`
	Hub     Hub      `json:"hub"`
	Kinds   []Kind   `json:"kinds"`
	Members []Member `json:"members"`

	PriorityClasses   []schedulingv1.PriorityClass   `json:"priorityClasses,omitempty"`
	FleetQuotas       []v1alpha1.FleetQuota          `json:"fleetQuotas,omitempty"`
	DisruptionBudgets []policyv1.PodDisruptionBudget `json:"disruptionBudgets,omitempty"`
	Interpreters      []v1alpha1.ResourceInterpreter `json:"interpreters,omitempty"`
	Policies          []Policy                       `json:"policies,omitempty"`
	Objects           []Object                       `json:"objects,omitempty"`
	Bindings          []Binding                      `json:"bindings,omitempty"`
}

// Hub is what decisions ask of the hub itself, and of the manager's flags.
type Hub struct {
	ID     string `json:"id"`
	Hosted bool   `json:"hosted,omitempty"`
	// Autoscalers are kinds, as KIND.GROUP.
	Autoscalers []string `json:"autoscalers,omitempty"`
	// Reconnected is when it last went from no healthy member to one.
	Reconnected metav1.Time `json:"reconnected,omitzero"`
}

// Kind is one version of a kind that the hub serves.
type Kind struct {
	APIVersion string   `json:"apiVersion"`
	Kind       string   `json:"kind"`
	Plural     string   `json:"plural"`
	ShortNames []string `json:"shortNames,omitempty"`
	Namespaced bool     `json:"namespaced,omitempty"`
	// Subresources are those of its CRD.
	Subresources *apiextensionsv1.CustomResourceSubresources `json:"subresources,omitempty"`
	// Listed is set when the snapshot has its objects.
	Listed bool `json:"listed,omitempty"`
	// Unreadable is set when it should have them, but the hub failed to list them.
	Unreadable bool `json:"unreadable,omitempty"`
}

// GroupVersionKind returns which kind it is.
func (k Kind) GroupVersionKind() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(k.APIVersion, k.Kind)
}

// KindID writes a kind as apps/v1/Deployment or v1/Pod.
func KindID(kind schema.GroupVersionKind) string {
	return kind.GroupVersion().String() + "/" + kind.Kind
}

// KindsOf returns the served versions of a CRD.
func KindsOf(crd *apiextensionsv1.CustomResourceDefinition) (kinds []Kind) {
	for _, version := range crd.Spec.Versions {
		if names := crd.Spec.Names; version.Served {
			kinds = append(kinds, Kind{
				APIVersion: crd.Spec.Group + "/" + version.Name, Kind: names.Kind, Plural: names.Plural, ShortNames: names.ShortNames,
				Namespaced: crd.Spec.Scope == apiextensionsv1.NamespaceScoped, Subresources: version.Subresources,
			})
		}
	}
	return kinds
}

// FindKind returns the snapshot's own entry for a kind, or nil if the hub does not serve it.
func (s *Snapshot) FindKind(kind schema.GroupVersionKind) *Kind {
	if at := slices.IndexFunc(s.Kinds, func(k Kind) bool { return k.Kind == kind.Kind && k.GroupVersionKind() == kind }); at >= 0 {
		return &s.Kinds[at]
	}
	return nil
}

// Gaps says of each unreadable kind that it is missing.
func (s *Snapshot) Gaps() (notes []string) {
	for _, k := range s.Kinds {
		if k.Unreadable {
			notes = append(notes, "the hub could not list "+KindID(k.GroupVersionKind())+", so those objects are left out: the manager's log says why")
		}
	}
	return notes
}

// Member is a registered cluster.
type Member struct {
	Name   string            `json:"name"`
	Labels map[string]string `json:"labels,omitempty"`
	// Spec is the registration's, without the means to reach the member.
	Spec    v1alpha1.ClusterRegistrationSpec `json:"spec"`
	Healthy bool                             `json:"healthy"`
	// Since is when its health last changed. It is unset until the member has been judged.
	Since   metav1.Time   `json:"since,omitzero"`
	Outages []metav1.Time `json:"outages,omitempty"`
	// Lacks are those of the hub's kinds that it does not serve, as KindID writes them.
	Lacks []string `json:"lacks,omitempty"`
	// Inventory is nil while its room is not known.
	Inventory *capacity.Inventory `json:"inventory,omitempty"`
	// Rebalancing is nil if it has no Prometheus.
	Rebalancing *rebalance.Report `json:"rebalancing,omitempty"`
}

// Register takes over all of a registration that is no secret.
func (m *Member) Register(r *v1alpha1.ClusterRegistration) {
	m.Name, m.Labels, m.Spec = r.Name, r.Labels, r.Spec
	m.Spec.KubeconfigSecretRef, m.Spec.Tunnel, m.Spec.Prometheus, m.Spec.ClusterID = v1alpha1.SecretReference{}, nil, nil, ""
}

// Policy is a policy of any of the four kinds. It has one of the two specs.
type Policy struct {
	Kind        string                          `json:"kind"`
	Namespace   string                          `json:"namespace,omitempty"`
	Name        string                          `json:"name"`
	Propagation *v1alpha1.PropagationPolicySpec `json:"propagation,omitempty"`
	Override    *v1alpha1.OverridePolicySpec    `json:"override,omitempty"`
}

// Selectors returns those of its spec.
func (p Policy) Selectors() []v1alpha1.ResourceSelector {
	if p.Propagation != nil {
		return p.Propagation.ResourceSelectors
	}
	return p.Override.ResourceSelectors
}

// Binding is a decision, and what has come of it.
type Binding struct {
	Created    metav1.Time                  `json:"created,omitzero"`
	Generation int64                        `json:"generation"`
	Spec       v1alpha1.ResourceBindingSpec `json:"spec"`
	Copies     []Copy                       `json:"copies,omitempty"`
}

// NewBinding saves a binding, without what members have written in it. observed is asked about each of its clusters.
func NewBinding(b *v1alpha1.ResourceBinding, observed func(cluster string) delivery.Observation) Binding {
	saved := Binding{Created: b.CreationTimestamp, Generation: b.Generation, Spec: b.Spec}
	if end := b.Spec.Finished; end != nil {
		saved.Spec.Finished = &v1alpha1.Finish{Cluster: end.Cluster, Failed: end.Failed}
	}
	for _, a := range b.Spec.Clusters {
		if o := observed(a.Name); o.Binding == b.UID {
			saved.Copies = append(saved.Copies, Copy{
				Cluster: a.Name, Generation: o.Generation, State: o.State, Ready: o.Ready, Serving: o.Serving,
				Started: o.Started, Progressed: o.Progressed, Finished: o.Finished, Refusing: o.Refusing,
			})
		}
	}
	return saved
}

// Copy is how an object fares in one member. Its fields are those of a delivery.Observation.
type Copy struct {
	Cluster    string             `json:"cluster"`
	Generation int64              `json:"generation"`
	State      v1alpha1.CopyState `json:"state"`
	Ready      int32              `json:"ready,omitempty"`
	Serving    int32              `json:"serving,omitempty"`
	Started    bool               `json:"started,omitempty"`
	Progressed bool               `json:"progressed,omitempty"`
	Finished   bool               `json:"finished,omitempty"`
	Refusing   bool               `json:"refusing,omitempty"`
}

// Observation returns the copy as delivery would post it.
func (c Copy) Observation(binding types.UID) delivery.Observation {
	return delivery.Observation{Binding: binding, Generation: c.Generation, Started: c.Started, Observation: interpreter.Observation{
		State: c.State, Ready: c.Ready, Serving: c.Serving, Progressed: c.Progressed, Finished: c.Finished, Refusing: c.Refusing,
	}}
}

// Identity returns no more of an object's metadata than its name.
func Identity(object metav1.Object) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: object.GetNamespace(), Name: object.GetName()}
}
