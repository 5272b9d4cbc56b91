package apiserver

import (
	"context"
	"maps"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"

	clusterv1alpha1 "github.com/atoll-fleet/atoll/api/cluster/v1alpha1"
	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/caller"
	"github.com/atoll-fleet/atoll/internal/hub"
)

var clustersResource = clusterv1alpha1.GroupVersion.WithResource("clusters").GroupResource()

// clusters shows ClusterRegistrations one for one, so their versions, pages and watches are the hub's.
type clusters struct{ registrations dynamic.ResourceInterface }

func newClusters(h *hub.Hub) clusters {
	return clusters{h.Dynamic.Resource(v1alpha1.GroupVersion.WithResource("clusterregistrations"))}
}

func (clusters) New() runtime.Object     { return &clusterv1alpha1.Cluster{} }
func (clusters) NewList() runtime.Object { return &clusterv1alpha1.ClusterList{} }
func (clusters) Destroy()                {}
func (clusters) NamespaceScoped() bool   { return false }
func (clusters) GetSingularName() string { return "cluster" }

func (c clusters) Get(ctx context.Context, name string, options *metav1.GetOptions) (runtime.Object, error) {
	registration, err := c.registrations.Get(ctx, name, *options)
	if apierrors.IsNotFound(err) {
		return nil, apierrors.NewNotFound(clustersResource, name)
	} else if err != nil {
		return nil, err
	}
	return clusterOf(registration)
}

func (c clusters) List(ctx context.Context, options *internalversion.ListOptions) (runtime.Object, error) {
	var versioned metav1.ListOptions
	if err := internalversion.Convert_internalversion_ListOptions_To_v1_ListOptions(options, &versioned, nil); err != nil {
		return nil, err
	}
	registrations, err := c.registrations.List(ctx, versioned)
	if err != nil {
		return nil, err
	}
	list := &clusterv1alpha1.ClusterList{ListMeta: metav1.ListMeta{ResourceVersion: registrations.GetResourceVersion(), Continue: registrations.GetContinue()}}
	for i := range registrations.Items {
		cluster, err := clusterOf(&registrations.Items[i])
		if err != nil {
			return nil, err
		}
		list.Items = append(list.Items, *cluster)
	}
	return list, nil
}

func (c clusters) Watch(ctx context.Context, options *internalversion.ListOptions) (watch.Interface, error) {
	var versioned metav1.ListOptions
	if err := internalversion.Convert_internalversion_ListOptions_To_v1_ListOptions(options, &versioned, nil); err != nil {
		return nil, err
	}
	source, err := c.registrations.Watch(ctx, versioned)
	if err != nil {
		return nil, err
	}
	events := make(chan watch.Event)
	watcher := watch.NewProxyWatcher(events)
	go func() {
		defer close(events)
		defer source.Stop()
		shown := shownClusters{}
		for event := range source.ResultChan() {
			if event, news := shown.translate(event); news {
				select {
				case events <- event:
				case <-watcher.StopChan():
					return
				}
			}
		}
	}()
	return watcher, nil
}

// shownClusters is what one watch last said of each cluster.
type shownClusters map[string]*clusterv1alpha1.Cluster

// translate turns a registration's event into a cluster's. Most are no news: they only give the time of a probe.
func (shown shownClusters) translate(event watch.Event) (_ watch.Event, news bool) {
	registration, ok := event.Object.(*unstructured.Unstructured)
	if !ok {
		return event, true
	}
	cluster, err := clusterOf(registration)
	if err != nil {
		return watch.Event{Type: watch.Error, Object: &apierrors.NewInternalError(err).ErrStatus}, true
	}
	before := shown[cluster.Name]
	switch shown[cluster.Name] = cluster; event.Type {
	case watch.Bookmark:
		cluster.Annotations = registration.GetAnnotations()
	case watch.Deleted:
		delete(shown, cluster.Name)
	case watch.Modified:
		if before != nil && before.Spec == cluster.Spec && before.Status == cluster.Status && maps.Equal(before.Labels, cluster.Labels) {
			return event, false
		}
	}
	return watch.Event{Type: event.Type, Object: cluster}, true
}

func clusterOf(object *unstructured.Unstructured) (*clusterv1alpha1.Cluster, error) {
	var r v1alpha1.ClusterRegistration
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &r); err != nil {
		return nil, err
	}
	cluster := &clusterv1alpha1.Cluster{
		ObjectMeta: metav1.ObjectMeta{Name: r.Name, UID: r.UID, ResourceVersion: r.ResourceVersion, CreationTimestamp: r.CreationTimestamp, Labels: r.Labels},
		Spec:       clusterv1alpha1.ClusterSpec{Region: r.Spec.Region, Zone: r.Spec.Zone, Provider: r.Spec.Provider},
		Status:     clusterv1alpha1.ClusterStatus{Healthy: r.Status.Healthy, KubernetesVersion: r.Status.KubernetesVersion, ReadyNodes: r.Status.ReadyNodes},
	}
	if ready := meta.FindStatusCondition(r.Status.Conditions, v1alpha1.ConditionReady); ready != nil {
		if cluster.Status.Reason = ready.Reason; !r.Status.Healthy {
			cluster.Status.Message = ready.Message
		}
	}
	return cluster, nil
}

func (clusters) ConvertToTable(_ context.Context, object, _ runtime.Object) (*metav1.Table, error) {
	type cluster = *clusterv1alpha1.Cluster
	return caller.Table(object, []caller.Column[cluster]{
		{Name: "Region", Cell: func(c cluster) string { return c.Spec.Region }},
		{Name: "Status", Cell: func(c cluster) string { return c.Status.Reason }},
		{Name: "Nodes", Cell: func(c cluster) string { return strconv.Itoa(int(c.Status.ReadyNodes)) }},
		{Name: "Version", Cell: func(c cluster) string { return c.Status.KubernetesVersion }},
		{Name: "Message", Cell: func(c cluster) string { return c.Status.Message }, Wide: true},
	})
}
