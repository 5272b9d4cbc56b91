package apiserver

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/pager"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	clusterv1alpha1 "github.com/atoll-fleet/atoll/api/cluster/v1alpha1"
	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/caller"
	"github.com/atoll-fleet/atoll/internal/capacity"
	"github.com/atoll-fleet/atoll/internal/delivery"
	"github.com/atoll-fleet/atoll/internal/hub"
	"github.com/atoll-fleet/atoll/internal/kinds"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/rebalance"
	"github.com/atoll-fleet/atoll/internal/render"
	"github.com/atoll-fleet/atoll/internal/snapshot"
	"github.com/atoll-fleet/atoll/internal/source"
)

// concurrentSnapshots bounds the manager's memory, since each is a second copy of much that it holds.
const concurrentSnapshots = 2

var snapshotsResource = clusterv1alpha1.GroupVersion.WithResource(snapshot.Resource).GroupResource()

// SnapshotInputs is what snapshots are taken of.
type SnapshotInputs struct {
	Hub     *hub.Hub
	Fleet   *members.Fleet
	Ledger  *capacity.Ledger
	Catalog *source.Catalog
	Kinds   *kinds.Registry
	Copies  *delivery.Board
	// Rebalancing is as rebalancer.Rebalancer's Report.
	Rebalancing func(cluster string) *rebalance.Report
}

// HandleSnapshots serves the fleet as a file, of which each caller gets the part that it may read.
func (s *Server) HandleSnapshots(in SnapshotInputs) {
	slots := make(chan struct{}, concurrentSnapshots)
	s.HandleStream(snapshot.Resource, "", func(w http.ResponseWriter, r *http.Request, info *request.RequestInfo) error {
		if info.Verb != "get" {
			return apierrors.NewMethodNotSupported(snapshotsResource, info.Verb)
		} else if info.Name != snapshot.Name {
			return apierrors.NewNotFound(snapshotsResource, info.Name)
		}
		ctx := r.Context()
		select {
		case slots <- struct{}{}:
			defer func() { <-slots }()
		case <-ctx.Done():
			return apierrors.NewTooManyRequests("other snapshots are being taken", 1)
		}
		taken, err := in.take(ctx, r.URL.Query()[snapshot.KindParameter])
		if err == nil {
			err = restrict(ctx, taken, s.Rights)
		}
		if err != nil {
			return err
		}
		w.Header().Set("Content-Type", runtime.ContentTypeJSON)
		_ = taken.Write(w) // It fails only when the caller has gone.
		return nil
	})
}

// take saves everything, with the objects of some further kinds.
func (in SnapshotInputs) take(ctx context.Context, further []string) (*snapshot.Snapshot, error) {
	s := &snapshot.Snapshot{TypeMeta: snapshot.Type, Hub: snapshot.Hub{ID: in.Hub.ID, Hosted: in.Hub.Hosted}}
	for _, kind := range in.Catalog.Autoscalers() {
		s.Hub.Autoscalers = append(s.Hub.Autoscalers, kind.String())
	}
	for _, i := range in.Kinds.Interpreters() {
		s.Interpreters = append(s.Interpreters, v1alpha1.ResourceInterpreter{ObjectMeta: snapshot.Identity(i), Spec: i.Spec})
	}
	if err := in.saveKinds(s); err != nil {
		return nil, fmt.Errorf("discovering the hub's kinds: %w", err)
	}
	if err := in.savePolicies(ctx, s); err != nil {
		return nil, fmt.Errorf("listing policies: %w", err)
	}
	if err := in.saveObjects(ctx, s, further); err != nil {
		return nil, err
	}
	// What changes fastest is read last, and from memory.
	in.saveDecisions(s)
	in.saveMembers(s)
	s.Time = metav1.Now()
	return s, nil
}

func (in SnapshotInputs) saveKinds(s *snapshot.Snapshot) error {
	asked, err := discovery.NewDiscoveryClientForConfig(in.Hub.Config)
	if err != nil {
		return err
	}
	// An aggregated API that is down must not take what-if with it.
	_, lists, err := asked.ServerGroupsAndResources()
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return err
	}
	crds, err := in.Kinds.Definitions()
	for i := range crds {
		s.Kinds = append(s.Kinds, snapshot.KindsOf(&crds[i])...)
	}
	for _, list := range lists {
		for _, r := range list.APIResources {
			kind := snapshot.Kind{APIVersion: list.GroupVersion, Kind: r.Kind, Plural: r.Name, ShortNames: r.ShortNames, Namespaced: r.Namespaced}
			if !strings.Contains(r.Name, "/") && slices.Contains(r.Verbs, "watch") && s.FindKind(kind.GroupVersionKind()) == nil {
				s.Kinds = append(s.Kinds, kind)
			}
		}
	}
	return err
}

func (in SnapshotInputs) savePolicies(ctx context.Context, s *snapshot.Snapshot) error {
	var (
		propagation        v1alpha1.PropagationPolicyList
		clusterPropagation v1alpha1.ClusterPropagationPolicyList
		overrides          v1alpha1.OverridePolicyList
		clusterOverrides   v1alpha1.ClusterOverridePolicyList
	)
	for _, list := range []client.ObjectList{&propagation, &clusterPropagation, &overrides, &clusterOverrides} {
		if err := in.Hub.Client.List(ctx, list); err != nil {
			return err
		}
	}
	for _, p := range propagation.Items {
		s.Policies = append(s.Policies, snapshot.Policy{Kind: "PropagationPolicy", Namespace: p.Namespace, Name: p.Name, Propagation: &p.Spec})
	}
	for _, p := range clusterPropagation.Items {
		s.Policies = append(s.Policies, snapshot.Policy{Kind: "ClusterPropagationPolicy", Name: p.Name, Propagation: &p.Spec})
	}
	for _, p := range overrides.Items {
		s.Policies = append(s.Policies, snapshot.Policy{Kind: v1alpha1.OverridePolicyKind, Namespace: p.Namespace, Name: p.Name, Override: snapshot.Redact(&p.Spec)})
	}
	for _, p := range clusterOverrides.Items {
		s.Policies = append(s.Policies, snapshot.Policy{Kind: v1alpha1.ClusterOverridePolicyKind, Name: p.Name, Override: snapshot.Redact(&p.Spec)})
	}
	return nil
}

// saveObjects takes the kinds that are watched from the catalog, and lists the rest.
func (in SnapshotInputs) saveObjects(ctx context.Context, s *snapshot.Snapshot, further []string) error {
	watched, unlisted := in.Catalog.Watched()
	for i, k := range s.Kinds {
		kind := k.GroupVersionKind()
		scripted := slices.ContainsFunc(s.Interpreters, func(i v1alpha1.ResourceInterpreter) bool { return i.Spec.Target.GroupVersionKind() == kind })
		objects, cached := watched[kind]
		for _, object := range objects {
			in.saveObject(s, object, scripted)
		}
		s.Kinds[i].Listed = cached
		wanted := slices.Contains(unlisted, kind) || slices.Contains(further, snapshot.KindID(kind)) && in.Catalog.Refusal(kind.GroupKind()) == nil
		if cached || !wanted {
			continue
		}
		listKind(ctx, in.Hub.Dynamic, s, &s.Kinds[i], func(object *unstructured.Unstructured) { in.saveObject(s, object, scripted) })
	}
	return ctx.Err()
}

// listKind has all of a kind's objects saved, or none. One kind's broken webhook must not take what-if with it.
func listKind(ctx context.Context, from dynamic.Interface, s *snapshot.Snapshot, k *snapshot.Kind, save func(*unstructured.Unstructured)) {
	resource, others := from.Resource(k.GroupVersionKind().GroupVersion().WithResource(k.Plural)), len(s.Objects)
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return resource.List(ctx, options)
	})
	err := pages.EachListItem(ctx, metav1.ListOptions{}, func(item runtime.Object) error {
		if object, ok := item.(*unstructured.Unstructured); ok {
			save(object)
		}
		return nil
	})
	if k.Listed, k.Unreadable = err == nil, err != nil; k.Unreadable {
		s.Objects = s.Objects[:others]
		log.FromContext(ctx).Error(err, "Leaving a kind out of a snapshot", "kind", snapshot.KindID(k.GroupVersionKind()))
	}
}

// saveObject leaves out what is going, and the hub's own workings unless they are placed.
func (in SnapshotInputs) saveObject(s *snapshot.Snapshot, object *unstructured.Unstructured, scripted bool) {
	namespace := object.GetNamespace()
	demand, _ := in.Catalog.Demand(render.BindingKey(snapshot.Object{Content: object}.Reference()))
	if system := namespace == v1alpha1.SystemNamespace || strings.HasPrefix(namespace, "kube-"); object.GetDeletionTimestamp() == nil && (demand != nil || !system) {
		s.Objects = append(s.Objects, snapshot.NewObject(object, in.Kinds.Get(object.GroupVersionKind()).Interpreter, scripted, demand))
	}
}

func (in SnapshotInputs) saveDecisions(s *snapshot.Snapshot) {
	for _, c := range in.Hub.PriorityClasses.List() {
		s.PriorityClasses = append(s.PriorityClasses, schedulingv1.PriorityClass{ObjectMeta: snapshot.Identity(c), Value: c.Value, PreemptionPolicy: c.PreemptionPolicy})
	}
	for _, q := range in.Hub.Quotas.List() {
		s.FleetQuotas = append(s.FleetQuotas, v1alpha1.FleetQuota{ObjectMeta: snapshot.Identity(q), Spec: q.Spec})
	}
	for _, b := range in.Hub.Budgets.List() {
		s.DisruptionBudgets = append(s.DisruptionBudgets, policyv1.PodDisruptionBudget{ObjectMeta: snapshot.Identity(b), Spec: b.Spec})
	}
	for _, b := range in.Hub.Bindings.List() {
		if b.DeletionTimestamp == nil {
			s.Bindings = append(s.Bindings, snapshot.NewBinding(b, func(cluster string) delivery.Observation {
				return in.Copies.Get(client.ObjectKeyFromObject(b), cluster)
			}))
		}
	}
}

func (in SnapshotInputs) saveMembers(s *snapshot.Snapshot) {
	for _, state := range in.Fleet.States() {
		m := snapshot.Member{Healthy: state.Healthy, Since: metav1.NewTime(state.Since), Rebalancing: in.Rebalancing(state.Name)}
		m.Register(state.Registration)
		for _, start := range state.Outages {
			m.Outages = append(m.Outages, metav1.NewTime(start))
		}
		if inventory, known := in.Ledger.Inventory(state.Name); known && state.Healthy {
			m.Inventory, m.Lacks = &inventory, lacking(s.Kinds, state.Session.Kinds())
		}
		s.Members = append(s.Members, m)
	}
	s.Hub.Reconnected = metav1.NewTime(in.Fleet.Reconnected())
}

func lacking(all []snapshot.Kind, served []schema.GroupVersionKind) (ids []string) {
	for _, k := range all {
		if kind := k.GroupVersionKind(); kind.Group != v1alpha1.GroupVersion.Group && !slices.Contains(served, kind) {
			ids = append(ids, snapshot.KindID(kind))
		}
	}
	slices.Sort(ids)
	return ids
}

// restrict asks the hub once about each kind and namespace, and first about all namespaces together.
func restrict(ctx context.Context, s *snapshot.Snapshot, rights caller.Rights) (failure error) {
	type scope struct {
		kind      schema.GroupVersionKind
		namespace string
	}
	answers := map[scope]bool{}
	ask := func(kind schema.GroupVersionKind, namespace string) bool {
		allowed, asked := answers[scope{kind, namespace}]
		if !asked && failure == nil && s.FindKind(kind) != nil {
			err := rights.Check(ctx, &request.RequestInfo{
				IsResourceRequest: true, Verb: "list", APIGroup: kind.Group, APIVersion: kind.Version, Resource: s.FindKind(kind).Plural, Namespace: namespace,
			})
			if allowed = err == nil; !apierrors.IsForbidden(err) {
				failure = err
			}
			answers[scope{kind, namespace}] = allowed
		}
		return allowed
	}
	s.Restrict(func(kind schema.GroupVersionKind, namespace string) bool {
		return ask(kind, "") || ask(kind, namespace)
	})
	return failure
}
