// Package hub is the controllers' access to the hub: typed caches that read
// their own writes, and the few guarded writes that they all make.
package hub

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// Hub is the API server that holds all of Atoll's state.
type Hub struct {
	// ID is the UID of the hub's kube-system namespace, which outlives a
	// restore from backup and a reinstallation.
	ID string
	// Hosted is set when the hub is an ordinary cluster, with nodes of its own:
	// a Deployment that is put there would run there.
	Hosted bool
	// Config is what the clients were made from.
	Config *rest.Config
	// Client reads from the API server, never from a cache.
	Client    client.Client
	Dynamic   dynamic.Interface
	Informers cache.Informers
	Events    events.EventRecorder

	Registrations   *Store[*v1alpha1.ClusterRegistration]
	Kubeconfigs     *Store[*corev1.Secret]
	Bindings        *Store[*v1alpha1.ResourceBinding]
	Removals        *Store[*v1alpha1.PendingRemoval]
	PriorityClasses *Store[*schedulingv1.PriorityClass]
	Quotas          *Store[*v1alpha1.FleetQuota]
	Budgets         *Store[*policyv1.PodDisruptionBudget]
	// Recovery holds at most the ConfigMap that Recovering reads.
	Recovery *Store[*corev1.ConfigMap]

	RebalancePolicies *Store[*v1alpha1.RebalancePolicy]
	RebalancePlans    *Store[*v1alpha1.RebalancePlan]
}

// New returns a Hub whose stores are empty until Sync. informers must confine
// Secrets and ConfigMaps to the system namespace.
func New(ctx context.Context, config *rest.Config, live client.Client, untyped dynamic.Interface, informers cache.Informers, recorder events.EventRecorder) (*Hub, error) {
	var system corev1.Namespace
	if err := live.Get(ctx, client.ObjectKey{Name: metav1.NamespaceSystem}, &system); err != nil {
		return nil, fmt.Errorf("identifying the hub: %w", err)
	}
	var nodes corev1.NodeList
	if err := live.List(ctx, &nodes, client.Limit(1)); err != nil {
		return nil, fmt.Errorf("looking for nodes on the hub: %w", err)
	}
	return &Hub{
		Hosted:          len(nodes.Items) > 0,
		Config:          config,
		Dynamic:         untyped,
		ID:              string(system.UID),
		Client:          live,
		Informers:       informers,
		Events:          recorder,
		Registrations:   NewStore[*v1alpha1.ClusterRegistration](),
		Kubeconfigs:     NewStore[*corev1.Secret](),
		Bindings:        NewStore[*v1alpha1.ResourceBinding](),
		Removals:        NewStore[*v1alpha1.PendingRemoval](),
		PriorityClasses: NewStore[*schedulingv1.PriorityClass](),
		Quotas:          NewStore[*v1alpha1.FleetQuota](),
		Budgets:         NewStore[*policyv1.PodDisruptionBudget](),
		Recovery:        NewStore[*corev1.ConfigMap](),

		RebalancePolicies: NewStore[*v1alpha1.RebalancePolicy](),
		RebalancePlans:    NewStore[*v1alpha1.RebalancePlan](),
	}, nil
}

// Sync fills the stores. No controller runs before it has returned, since an
// unfilled store looks like an empty hub.
func (h *Hub) Sync(ctx context.Context) error {
	if err := h.Recovery.Follow(ctx, h.Informers, &corev1.ConfigMap{}); err != nil {
		return err
	}
	if err := h.Kubeconfigs.Follow(ctx, h.Informers, &corev1.Secret{}); err != nil {
		return err
	}
	if err := h.Registrations.Follow(ctx, h.Informers, &v1alpha1.ClusterRegistration{}); err != nil {
		return err
	}
	if err := h.PriorityClasses.Follow(ctx, h.Informers, &schedulingv1.PriorityClass{}); err != nil {
		return err
	}
	if err := h.Quotas.Follow(ctx, h.Informers, &v1alpha1.FleetQuota{}); err != nil {
		return err
	}
	if err := h.Budgets.Follow(ctx, h.Informers, &policyv1.PodDisruptionBudget{}); err != nil {
		return err
	}
	if err := h.RebalancePolicies.Follow(ctx, h.Informers, &v1alpha1.RebalancePolicy{}); err != nil {
		return err
	}
	if err := h.RebalancePlans.Follow(ctx, h.Informers, &v1alpha1.RebalancePlan{}); err != nil {
		return err
	}
	if err := h.Removals.Follow(ctx, h.Informers, &v1alpha1.PendingRemoval{}); err != nil {
		return err
	}
	return h.Bindings.Follow(ctx, h.Informers, &v1alpha1.ResourceBinding{})
}

// Cost returns a member's prices, or nil.
func (h *Hub) Cost(cluster string) *v1alpha1.Cost {
	if registration := h.Registrations.Get(client.ObjectKey{Name: cluster}); registration != nil {
		return registration.Spec.Cost
	}
	return nil
}
