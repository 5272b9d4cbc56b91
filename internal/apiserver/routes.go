package apiserver

import (
	"context"
	"net/http"

	apidiscoveryv2 "k8s.io/api/apidiscovery/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/endpoints"
	"k8s.io/apiserver/pkg/endpoints/discovery"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/server"

	clusterv1alpha1 "github.com/atoll-fleet/atoll/api/cluster/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/caller"
)

// routes are the requests that bypass the library's REST storage. Its form of a
// proxy refuses whatever has dryRun in its query, and metrics are no objects.
type routes struct {
	streams map[stream]caller.Handler
	groups  map[schema.GroupVersion]Group
}

type stream struct{ resource, subresource string }

func newRoutes() routes {
	return routes{streams: map[stream]caller.Handler{}, groups: map[schema.GroupVersion]Group{}}
}

// find goes by the very reading of the path on which the caller was authorized.
func (rs routes) find(info *request.RequestInfo) caller.Handler {
	version := schema.GroupVersion{Group: info.APIGroup, Version: info.APIVersion}
	switch {
	case !info.IsResourceRequest:
		return nil
	case version != clusterv1alpha1.GroupVersion:
		return rs.groups[version].Handler
	case info.Namespace != "":
		return nil // A right in one namespace must open nothing that is cluster-wide.
	}
	return rs.streams[stream{info.Resource, info.Subresource}]
}

// before serves the routes, and leaves the rest to next. All requests end with
// the term, since a server's shutdown leaves watches and upgraded connections open.
func (rs routes) before(term context.Context, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(term, cancel)()
		r = r.WithContext(ctx)

		info, _ := request.RequestInfoFrom(ctx)
		if handle := rs.find(info); handle == nil {
			next.ServeHTTP(w, r)
		} else if err := handle(w, r, info); err != nil {
			caller.Fail(w, err)
		}
	})
}

// Group is an API whose handler does its own routing.
type Group struct {
	schema.GroupVersion
	// Resources are what discovery lists.
	Resources []metav1.APIResource
	Handler   caller.Handler
}

// announce adds the group to discovery, in both of its forms.
func (g Group) announce(generic *server.GenericAPIServer) error {
	resources, err := endpoints.ConvertGroupVersionIntoToDiscovery(g.Resources)
	if err != nil {
		return err
	}
	generic.AggregatedDiscoveryGroupManager.AddGroupVersion(g.Group, apidiscoveryv2.APIVersionDiscovery{
		Version: g.Version, Resources: resources, Freshness: apidiscoveryv2.DiscoveryFreshnessCurrent,
	})
	version := metav1.GroupVersionForDiscovery{GroupVersion: g.String(), Version: g.Version}
	generic.DiscoveryGroupManager.AddGroup(metav1.APIGroup{Name: g.Group, Versions: []metav1.GroupVersionForDiscovery{version}, PreferredVersion: version})
	lister := discovery.APIResourceListerFunc(func() []metav1.APIResource { return append([]metav1.APIResource{}, g.Resources...) })
	generic.Handler.NonGoRestfulMux.Handle("/apis/"+g.String(), discovery.NewAPIVersionHandler(generic.Serializer, g.GroupVersion, lister))
	return nil
}
