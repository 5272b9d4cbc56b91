package hub

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic/dynamicinformer"
	toolscache "k8s.io/client-go/tools/cache"
)

// Untyped is a store of a kind that Atoll has no Go type for, or does not trust
// to decode: one bad object would stop a typed informer for everyone.
type Untyped = Store[*unstructured.Unstructured]

// Watch says what to fill an Untyped store with.
type Watch struct {
	Resource schema.GroupVersionResource
	// Trim drops what is not needed of each object.
	Trim func(*unstructured.Unstructured)
	// Failed is told of each attempt to list or watch that fails. It may be nil.
	Failed func(error)
}

// FollowUntyped fills a store from an informer of its own, which runs until ctx
// ends. It returns once the store has caught up.
func (h *Hub) FollowUntyped(ctx context.Context, store *Untyped, watch Watch) error {
	store.trim = watch.Trim
	informer := dynamicinformer.NewFilteredDynamicInformer(h.Dynamic, watch.Resource, metav1.NamespaceAll, 0, nil, nil).Informer()
	if err := informer.SetTransform(func(item any) (any, error) {
		if object, ok := item.(*unstructured.Unstructured); ok {
			watch.Trim(object)
		}
		return item, nil
	}); err != nil {
		return err
	}
	if watch.Failed != nil {
		if err := informer.SetWatchErrorHandler(func(_ *toolscache.Reflector, err error) { watch.Failed(err) }); err != nil {
			return err
		}
	}
	go informer.RunWithContext(ctx)
	return store.follow(ctx, informer)
}
