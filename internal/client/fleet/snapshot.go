// Package fleet reads a hub's objects for commands, once or continually.
package fleet

import (
	"context"
	"fmt"
	"maps"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/install"
)

const pageSize = 500

// The resources that a Snapshot may lack.
const (
	Clusters                   = "clusterregistrations"
	Removals                   = "pendingremovals"
	Bindings                   = "resourcebindings"
	PropagationPolicies        = "propagationpolicies"
	ClusterPropagationPolicies = "clusterpropagationpolicies"
	OverridePolicies           = "overridepolicies"
	ClusterOverridePolicies    = "clusteroverridepolicies"
	Quotas                     = "fleetquotas"
	Plans                      = "rebalanceplans"
	Autoscalers                = "horizontalpodautoscalers"
	Events                     = "events"
)

// A Query says what to read.
type Query struct {
	// Namespace bounds the namespaced kinds. Empty means all namespaces.
	Namespace string
	// Policies also reads the propagation and override policies.
	Policies bool
	// Activity also reads quotas, rebalance plans, HPAs and the manager's Events. The client must know those kinds.
	Activity bool
}

// A Snapshot holds the answer to a Query. Each list is ordered by namespace and name.
type Snapshot struct {
	Namespace string
	Clusters  []*v1alpha1.ClusterRegistration
	Workloads []*v1alpha1.GlobalWorkload
	Bindings  []*v1alpha1.ResourceBinding
	Removals  []*v1alpha1.PendingRemoval
	Policies  []Policy
	Overrides []Override

	Quotas      []*v1alpha1.FleetQuota
	Plans       []*v1alpha1.RebalancePlan
	Autoscalers []*autoscalingv2.HorizontalPodAutoscaler
	Events      []*corev1.Event

	// Forbidden names the resources that the caller may not list.
	Forbidden []string
}

// Read answers a query once.
func Read(ctx context.Context, hub client.WithWatch, query Query) (Snapshot, error) {
	m := newMirror(hub, query)
	if err := m.load(ctx); err != nil {
		return Snapshot{}, err
	}
	return m.snapshot(), nil
}

// A mirror is a local copy of some of a hub's resources.
type mirror struct {
	hub       client.WithWatch
	namespace string
	tables    []*table
}

// A table is a local copy of one resource.
type table struct {
	resource  string
	empty     client.ObjectList
	namespace string
	selector  fields.Selector
	// optional is set until the table is first read. After that, a refusal is an
	// outage: an API server that has just started refuses for a moment.
	optional  bool
	forbidden bool

	objects map[string]client.Object
	version string
}

func newMirror(hub client.WithWatch, query Query) *mirror {
	tables := []*table{
		{resource: Clusters, empty: new(v1alpha1.ClusterRegistrationList), optional: true},
		{resource: Removals, empty: new(v1alpha1.PendingRemovalList), optional: true},
		{resource: "globalworkloads", empty: new(v1alpha1.GlobalWorkloadList), namespace: query.Namespace},
		{resource: Bindings, empty: new(v1alpha1.ResourceBindingList), namespace: query.Namespace, optional: true},
	}
	if query.Policies {
		tables = append(tables,
			&table{resource: PropagationPolicies, empty: new(v1alpha1.PropagationPolicyList), namespace: query.Namespace, optional: true},
			&table{resource: ClusterPropagationPolicies, empty: new(v1alpha1.ClusterPropagationPolicyList), optional: true},
			&table{resource: OverridePolicies, empty: new(v1alpha1.OverridePolicyList), namespace: query.Namespace, optional: true},
			&table{resource: ClusterOverridePolicies, empty: new(v1alpha1.ClusterOverridePolicyList), optional: true},
		)
	}
	if query.Activity {
		tables = append(tables,
			&table{resource: Quotas, empty: new(v1alpha1.FleetQuotaList), namespace: query.Namespace, optional: true},
			&table{resource: Plans, empty: new(v1alpha1.RebalancePlanList), optional: true},
			&table{resource: Autoscalers, empty: new(autoscalingv2.HorizontalPodAutoscalerList), namespace: query.Namespace, optional: true},
			&table{
				resource: Events, empty: new(corev1.EventList), namespace: query.Namespace, optional: true,
				selector: fields.OneTermEqualSelector("reportingComponent", v1alpha1.FieldManager),
			},
		)
	}
	return &mirror{hub: hub, namespace: query.Namespace, tables: tables}
}

func (m *mirror) load(ctx context.Context) error {
	for _, t := range m.tables {
		err := t.load(ctx, m.hub)
		t.forbidden = t.optional && apierrors.IsForbidden(err)
		if err != nil && !t.forbidden {
			return install.ExplainList(fmt.Errorf("read the hub: %w", err))
		}
		t.optional = t.forbidden
	}
	return nil
}

func (t *table) newList() client.ObjectList {
	list, _ := t.empty.DeepCopyObject().(client.ObjectList)
	return list
}

func (t *table) load(ctx context.Context, hub client.Reader) error {
	objects := map[string]client.Object{}
	for next := ""; ; {
		page := t.newList()
		if err := hub.List(ctx, page, &client.ListOptions{Namespace: t.namespace, FieldSelector: t.selector, Limit: pageSize, Continue: next}); err != nil {
			return err
		}
		err := meta.EachListItem(page, func(item runtime.Object) error {
			if object, ok := item.(client.Object); ok {
				objects[sortKey(object)] = object
			}
			return nil
		})
		if err != nil {
			return err
		}
		if next = page.GetContinue(); next == "" {
			t.objects, t.version = objects, page.GetResourceVersion()
			return nil
		}
	}
}

// sortKey has a space in it, which sorts before all that a namespace's name can hold.
func sortKey(object client.Object) string { return object.GetNamespace() + " " + object.GetName() }

func (m *mirror) snapshot() Snapshot {
	s := Snapshot{Namespace: m.namespace}
	for _, t := range m.tables {
		if t.forbidden {
			s.Forbidden = append(s.Forbidden, t.resource)
		}
		for _, key := range slices.Sorted(maps.Keys(t.objects)) {
			switch object := t.objects[key].(type) {
			case *v1alpha1.ClusterRegistration:
				s.Clusters = append(s.Clusters, object)
			case *v1alpha1.GlobalWorkload:
				s.Workloads = append(s.Workloads, object)
			case *v1alpha1.ResourceBinding:
				s.Bindings = append(s.Bindings, object)
			case *v1alpha1.PendingRemoval:
				s.Removals = append(s.Removals, object)
			case *v1alpha1.FleetQuota:
				s.Quotas = append(s.Quotas, object)
			case *v1alpha1.RebalancePlan:
				s.Plans = append(s.Plans, object)
			case *autoscalingv2.HorizontalPodAutoscaler:
				s.Autoscalers = append(s.Autoscalers, object)
			case *corev1.Event:
				s.Events = append(s.Events, object)
			case *v1alpha1.PropagationPolicy:
				s.Policies = append(s.Policies, Policy{object.ObjectMeta, PolicyKind, object.Spec, object.Status})
			case *v1alpha1.ClusterPropagationPolicy:
				s.Policies = append(s.Policies, Policy{object.ObjectMeta, ClusterPolicyKind, object.Spec, object.Status})
			case *v1alpha1.OverridePolicy:
				s.Overrides = append(s.Overrides, Override{object.ObjectMeta, v1alpha1.OverridePolicyKind, object.Spec, object.Status})
			case *v1alpha1.ClusterOverridePolicy:
				s.Overrides = append(s.Overrides, Override{object.ObjectMeta, v1alpha1.ClusterOverridePolicyKind, object.Spec, object.Status})
			}
		}
	}
	return s
}
