package proxied

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"

	"github.com/atoll-fleet/atoll/internal/client/fleet"
)

// Kinds are those that one server serves.
type Kinds struct {
	mapper     meta.RESTMapper
	categories restmapper.CategoryExpander
	// unlisted is set if some of the server's APIs are down.
	unlisted error
}

// Kinds asks the server once.
func (s *Server) Kinds(ctx context.Context) (*Kinds, error) {
	if s.kinds != nil {
		return s.kinds, nil
	}
	cached := memory.NewMemCacheClient(s.discovery)
	_, _, err := discovery.ToDiscoveryInterfaceWithContext(cached).ServerGroupsAndResourcesWithContext(ctx)
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return nil, fmt.Errorf("list its kinds: %w", err)
	}
	s.kinds = &Kinds{
		mapper:     restmapper.NewShortcutExpander(restmapper.NewDeferredDiscoveryRESTMapper(cached), cached, nil),
		categories: restmapper.NewDiscoveryCategoryExpander(cached),
		unlisted:   err,
	}
	return s.kinds, nil
}

// Find takes a kind as kubectl does. Its error satisfies meta.IsNoMatchError only
// if the server is known to lack the kind, which it is not while an API is down.
func (k *Kinds) Find(name string) (*meta.RESTMapping, error) {
	mapping, err := fleet.FindKind(k.mapper, name)
	if meta.IsNoMatchError(err) && k.unlisted != nil {
		return nil, fmt.Errorf("cannot tell whether it has the kind %q: %w", name, k.unlisted)
	}
	return mapping, err
}

// Expand is Find for a name that may also be a category, such as "all".
func (k *Kinds) Expand(name string) ([]*meta.RESTMapping, error) {
	names := []string{name}
	if resources, ok := k.categories.Expand(name); ok {
		names = nil
		for _, resource := range resources {
			if !slices.Contains(names, resource.String()) { // There is one for each version.
				names = append(names, resource.String())
			}
		}
	}
	mappings := make([]*meta.RESTMapping, len(names))
	for i, name := range names {
		var err error
		if mappings[i], err = k.Find(name); err != nil {
			return nil, err
		}
	}
	return mappings, nil
}

// Resource begins a request for a kind's objects. The namespace is ignored for a
// kind that has none, and empty means all.
func (s *Server) Resource(kind *meta.RESTMapping, namespace string) *rest.Request {
	root := "apis"
	if kind.Resource.Group == "" {
		root = "api"
	}
	return s.Get().AbsPath(root, kind.Resource.GroupVersion().String()).
		NamespaceIfScoped(namespace, Namespaced(kind) && namespace != metav1.NamespaceAll).
		Resource(kind.Resource.Resource)
}

// Namespaced reports whether a kind's objects are in namespaces.
func Namespaced(kind *meta.RESTMapping) bool { return kind.Scope.Name() == meta.RESTScopeNameNamespace }
