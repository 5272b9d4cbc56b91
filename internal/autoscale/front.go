package autoscale

import (
	"errors"
	"net/http"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/endpoints/request"

	clusterv1alpha1 "github.com/atoll-fleet/atoll/api/cluster/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/caller"
)

// Front serves the API server that autoscalers use. It is the hub, with the
// caller's own rights, but for pods, autoscalers and scale.
func (s *Service) Front(w http.ResponseWriter, r *http.Request, outer *request.RequestInfo) error {
	r, err := caller.Below(clusterv1alpha1.FrontPath, r)
	if err != nil {
		return err
	}
	if s.Hub.Hosted {
		return apierrors.NewServiceUnavailable(hostedHub.Message)
	}
	paths := request.RequestInfoFactory{APIPrefixes: sets.NewString("api", "apis"), GrouplessAPIPrefixes: sets.NewString("api")}
	info, err := paths.NewRequestInfo(r)
	if err != nil {
		return apierrors.NewBadRequest(err.Error())
	}
	r = r.WithContext(request.WithRequestInfo(r.Context(), info))

	switch {
	case !info.IsResourceRequest:
	case info.APIGroup == outer.APIGroup:
		return apierrors.NewForbidden(resourceOf(info).GroupResource(), info.Name, errors.New("the front does not lead back to its own API: ask the hub"))
	case info.APIGroup == "" && info.Resource == "pods":
		return s.servePods(w, r, info)
	case info.Subresource == "scale":
		return s.serveScale(w, r, info)
	case slices.ContainsFunc(s.Kinds, func(kind schema.GroupKind) bool { return kind.Group == info.APIGroup }):
		if kind, err := s.kindOf(info); err != nil {
			return err
		} else if slices.Contains(s.Kinds, kind.GroupKind()) {
			return s.serveAutoscalers(w, r, info)
		}
	}
	s.relay.Serve(w, r, nil)
	return nil
}

func resourceOf(info *request.RequestInfo) schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: info.APIGroup, Version: info.APIVersion, Resource: info.Resource}
}

func (s *Service) kindOf(info *request.RequestInfo) (schema.GroupVersionKind, error) {
	kind, err := s.Hub.Client.RESTMapper().KindFor(resourceOf(info))
	if meta.IsNoMatchError(err) {
		err = errNoRoute(info)
	}
	return kind, err
}

func errNoRoute(info *request.RequestInfo) error {
	return apierrors.NewGenericServerResponse(http.StatusNotFound, info.Verb, schema.GroupResource{}, "", "", 0, false)
}
