package apiserver

import (
	"fmt"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/endpoints/request"

	clusterv1alpha1 "github.com/atoll-fleet/atoll/api/cluster/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/caller"
	"github.com/atoll-fleet/atoll/internal/placement"
)

// proxy carries a request to a member, whose own RBAC judges the caller.
func (s *Server) proxy(w http.ResponseWriter, r *http.Request, info *request.RequestInfo) error {
	state := s.Fleet.State(info.Name)
	if state == nil {
		return apierrors.NewNotFound(clustersResource, info.Name)
	}
	// A ServiceAccount of the hub passes for the member's own of that name. That is
	// right only where the member has agreed that the namespace is one and the same.
	user, _ := request.UserFrom(r.Context())
	if namespace, _, err := serviceaccount.SplitUsername(user.GetName()); err == nil && !placement.AllowsNamespace(state.Registration.Spec.AllowedNamespaces, namespace) {
		return apierrors.NewForbidden(clustersResource, info.Name, fmt.Errorf("its allowedNamespaces do not include %s, the namespace of the calling ServiceAccount", namespace))
	}
	if state.Session == nil {
		return apierrors.NewServiceUnavailable(state.Silence().Error())
	}
	inner, err := caller.Below(clusterv1alpha1.ProxyPath(info.Name), r)
	if err != nil {
		return err
	}
	state.Session.Relay.Serve(w, inner, nil)
	return nil
}
