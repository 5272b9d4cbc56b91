package autoscale

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/apiserver/pkg/endpoints/handlers"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/warning"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/utils/ptr"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/autoscale/podstore"
	"github.com/atoll-fleet/atoll/internal/caller"
)

// minWatch is how long a watch lasts at least, if its caller does not say.
const minWatch = 30 * time.Minute

var podsResource = corev1.SchemeGroupVersion.WithResource("pods")

// servePods serves the merged pods to those who may read pods in that namespace of the hub.
func (s *Service) servePods(w http.ResponseWriter, r *http.Request, info *request.RequestInfo) error {
	if err := s.Rights.Check(r.Context(), info); err != nil {
		return err
	}
	switch {
	case resourceOf(info) != podsResource:
		return errNoRoute(info)
	case info.Subresource != "" || !slices.Contains([]string{"get", "list", "watch"}, info.Verb):
		refusal := apierrors.NewMethodNotSupported(podsResource.GroupResource(), info.Verb)
		refusal.ErrStatus.Message = "merged pods are read-only and have no subresources: use the member's proxy"
		return refusal
	}
	s.feeds.start(r.Context())
	for _, state := range s.Fleet.States() {
		if err := s.feeds.behind(state); err != nil && opens(state, info.Namespace) {
			warning.AddWarning(r.Context(), "", fmt.Sprintf("%v; its pods are as last seen, if at all", err))
		}
	}

	storage := podStorage{s.pods, s.guard}
	scope := &handlers.RequestScope{
		Namer:      handlers.ContextBasedNaming{Namer: meta.NewAccessor()},
		Serializer: scheme.Codecs.WithoutConversion(), ParameterCodec: scheme.ParameterCodec,
		Typer: scheme.Scheme, Convertor: podConvertor{scheme.Scheme}, TableConvertor: storage,
		Resource: podsResource, Kind: corev1.SchemeGroupVersion.WithKind("Pod"), MetaGroupVersion: metav1.SchemeGroupVersion,
	}
	if info.Verb == "get" {
		handlers.GetResource(storage, scope)(w, r)
	} else {
		handlers.ListResource(storage, storage, scope, info.Verb == "watch", minWatch)(w, r)
	}
	return nil
}

// podConvertor tells the library's handlers which fields can be selected by.
type podConvertor struct{ runtime.ObjectConvertor }

func (podConvertor) ConvertFieldLabel(_ schema.GroupVersionKind, label, value string) (string, string, error) {
	if known := new(podstore.Pod).Fields(); !known.Has(label) {
		return "", "", fmt.Errorf("merged pods cannot be selected by %q, only by %v", label, slices.Sorted(maps.Keys(known)))
	}
	return label, value, nil
}

// podStorage is the store as the library's handlers take it.
type podStorage struct {
	store *podstore.Store
	guard *guard
}

func (podStorage) NewList() runtime.Object { return &corev1.PodList{} }

func (p podStorage) Get(ctx context.Context, name string, _ *metav1.GetOptions) (runtime.Object, error) {
	if pod := p.store.Get(types.NamespacedName{Namespace: request.NamespaceValue(ctx), Name: name}); pod != nil {
		return pod, nil
	}
	return nil, apierrors.NewNotFound(podsResource.GroupResource(), name)
}

// List answers in one page, which a server may, and only for the present.
func (p podStorage) List(ctx context.Context, options *internalversion.ListOptions) (runtime.Object, error) {
	query := queryOf(ctx, options)
	list := p.store.List(query)
	if options.Continue != "" || options.ResourceVersionMatch == metav1.ResourceVersionMatchExact && options.ResourceVersion != list.ResourceVersion {
		return nil, apierrors.NewResourceExpired("only the present version of the merged pods can be listed")
	}
	p.served(query)
	return list, nil
}

func (p podStorage) served(query podstore.Query) {
	if query.All() {
		p.guard.listed(time.Now())
	}
}

func (p podStorage) Watch(ctx context.Context, options *internalversion.ListOptions) (watch.Interface, error) {
	start := podstore.Start{Bookmarks: options.AllowWatchBookmarks}
	if options.ResourceVersion != "" {
		var err error
		if start.After, err = strconv.ParseUint(options.ResourceVersion, 10, 64); err != nil {
			return nil, apierrors.NewBadRequest(fmt.Sprintf("%q is not a resource version", options.ResourceVersion))
		}
	}
	query := queryOf(ctx, options)
	if start.Initial = ptr.Deref(options.SendInitialEvents, start.After == 0); start.Initial {
		p.served(query)
	}
	return p.store.Watch(ctx, query, start), nil
}

func queryOf(ctx context.Context, options *internalversion.ListOptions) podstore.Query {
	return podstore.Query{Namespace: request.NamespaceValue(ctx), Labels: options.LabelSelector, Fields: options.FieldSelector}
}

func (podStorage) ConvertToTable(_ context.Context, object, _ runtime.Object) (*metav1.Table, error) {
	return caller.Table(object, []caller.Column[*corev1.Pod]{
		{Name: "Cluster", Cell: func(pod *corev1.Pod) string { return pod.Annotations[v1alpha1.ClusterLabel] }},
		{Name: "Phase", Cell: func(pod *corev1.Pod) string { return string(pod.Status.Phase) }},
	})
}
