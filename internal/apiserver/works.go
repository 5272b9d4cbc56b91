package apiserver

import (
	"cmp"
	"context"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apiserver/pkg/endpoints/request"

	clusterv1alpha1 "github.com/atoll-fleet/atoll/api/cluster/v1alpha1"
	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/caller"
)

var worksResource = clusterv1alpha1.GroupVersion.WithResource("works").GroupResource()

// works computes a Work for each member of each binding.
type works struct {
	Inputs
	rights caller.Rights
}

func (*works) New() runtime.Object     { return &clusterv1alpha1.Work{} }
func (*works) NewList() runtime.Object { return &clusterv1alpha1.WorkList{} }
func (*works) Destroy()                {}
func (*works) NamespaceScoped() bool   { return true }
func (*works) GetSingularName() string { return "work" }

func (w *works) Get(ctx context.Context, name string, _ *metav1.GetOptions) (runtime.Object, error) {
	cluster, bindingName, _ := strings.Cut(name, ".")
	binding := w.Hub.Bindings.Get(types.NamespacedName{Namespace: request.NamespaceValue(ctx), Name: bindingName})
	for _, assignment := range sentTo(binding) {
		if assignment.Name != cluster {
			continue
		}
		if err := w.mayRead(ctx, binding.Spec.Source); err != nil {
			return nil, err
		}
		work := outline(binding, assignment)
		w.render(work, binding, assignment)
		return work, nil
	}
	return nil, apierrors.NewNotFound(worksResource, name)
}

// List leaves out the works of sources that the caller may not read.
func (w *works) List(ctx context.Context, options *internalversion.ListOptions) (runtime.Object, error) {
	bindings := w.Hub.Bindings.List()
	if namespace := request.NamespaceValue(ctx); namespace != "" {
		bindings = w.Hub.Bindings.In(namespace)
	}
	list := &clusterv1alpha1.WorkList{}
	for _, binding := range bindings {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for _, assignment := range sentTo(binding) {
			work := outline(binding, assignment)
			if options.LabelSelector != nil && !options.LabelSelector.Matches(labels.Set(work.Labels)) ||
				options.FieldSelector != nil && !options.FieldSelector.Matches(workFields(work)) {
				continue
			}
			if err := w.mayRead(ctx, binding.Spec.Source); apierrors.IsForbidden(err) || apierrors.IsNotFound(err) {
				break
			} else if err != nil {
				return nil, err
			}
			w.render(work, binding, assignment)
			list.Items = append(list.Items, *work)
		}
	}
	slices.SortFunc(list.Items, func(a, b clusterv1alpha1.Work) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return list, nil
}

// mayRead asks first about the source's whole kind, since that answer is cached for its neighbours.
func (w *works) mayRead(ctx context.Context, source v1alpha1.ObjectReference) error {
	kind := source.GroupVersionKind()
	mapping, err := w.Hub.Client.RESTMapper().RESTMapping(kind.GroupKind())
	if meta.IsNoMatchError(err) {
		return apierrors.NewNotFound(worksResource, source.String())
	} else if err != nil {
		return err
	}
	info := request.RequestInfo{
		IsResourceRequest: true, Verb: "get", APIGroup: kind.Group, APIVersion: kind.Version, Resource: mapping.Resource.Resource, Namespace: source.Namespace,
	}
	if err := w.rights.Check(ctx, &info); !apierrors.IsForbidden(err) {
		return err
	}
	info.Name = source.Name
	return w.rights.Check(ctx, &info)
}

// sentTo returns the assignments that have a work. binding may be nil.
func sentTo(binding *v1alpha1.ResourceBinding) []v1alpha1.Assignment {
	if binding == nil || binding.DeletionTimestamp != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(binding.Spec.Clusters), func(a v1alpha1.Assignment) bool { return a.Remove })
}

// outline returns a work without its manifest.
func outline(binding *v1alpha1.ResourceBinding, assignment v1alpha1.Assignment) *clusterv1alpha1.Work {
	status := binding.Status.Copy(assignment.Name)
	return &clusterv1alpha1.Work{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: binding.Namespace, Name: assignment.Name + "." + binding.Name, Labels: map[string]string{v1alpha1.ClusterLabel: assignment.Name},
			ResourceVersion: binding.ResourceVersion, CreationTimestamp: binding.CreationTimestamp,
		},
		Spec:   clusterv1alpha1.WorkSpec{Cluster: assignment.Name, Source: clusterv1alpha1.WorkSource(binding.Spec.Source), Revision: binding.Spec.RevisionOf(assignment)},
		Status: clusterv1alpha1.WorkStatus{State: string(status.State), Message: status.Message},
	}
}

func (w *works) render(work *clusterv1alpha1.Work, binding *v1alpha1.ResourceBinding, assignment v1alpha1.Assignment) {
	var data []byte
	manifest, err := w.Delivery.Preview(binding, assignment)
	if err == nil {
		data, err = manifest.MarshalJSON()
	}
	if err != nil {
		work.Status.Message = err.Error()
		return
	}
	work.Spec.Manifest = &runtime.RawExtension{Raw: data}
}

func (*works) ConvertToTable(_ context.Context, object, _ runtime.Object) (*metav1.Table, error) {
	type work = *clusterv1alpha1.Work
	return caller.Table(object, []caller.Column[work]{
		{Name: "Cluster", Cell: func(w work) string { return w.Spec.Cluster }},
		{Name: "Source", Cell: func(w work) string { return w.Spec.Source.Kind + "/" + w.Spec.Source.Name }},
		{Name: "State", Cell: func(w work) string { return w.Status.State }},
		{Name: "Revision", Cell: func(w work) string { return w.Spec.Revision }, Wide: true},
		{Name: "Message", Cell: func(w work) string { return w.Status.Message }, Wide: true},
	})
}
