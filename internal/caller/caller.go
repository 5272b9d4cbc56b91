// Package caller acts for whoever has sent a request to the aggregated API: it
// checks their rights, relays their request under their name, and tells them of errors.
package caller

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/apiserver/pkg/endpoints/filters"
	"k8s.io/apiserver/pkg/endpoints/handlers/responsewriters"
	"k8s.io/apiserver/pkg/endpoints/request"
)

// Rights asks the hub what callers may do.
type Rights struct {
	Authorizer authorizer.UnconditionalAuthorizer
}

// Check returns nil if the hub would let the caller in ctx make a request.
func (r Rights) Check(ctx context.Context, info *request.RequestInfo) error {
	attributes, err := filters.GetAuthorizerAttributes(request.WithRequestInfo(ctx, info))
	if err != nil {
		return err
	}
	switch decision, reason, err := r.Authorizer.Authorize(ctx, attributes); {
	case decision == authorizer.DecisionAllow:
		return nil
	case err != nil:
		return apierrors.NewInternalError(err)
	default:
		return responsewriters.ForbiddenStatusError(attributes, reason)
	}
}

// Answer writes a value as JSON, which every Kubernetes client takes.
func Answer(w http.ResponseWriter, code int, object runtime.Object) {
	w.Header().Set("Content-Type", runtime.ContentTypeJSON)
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(object) // It fails only when the caller has gone.
}

// Fail writes an error as a Status.
func Fail(w http.ResponseWriter, err error) {
	known, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok {
		known = apierrors.NewInternalError(err)
	}
	status := responsewriters.ErrorToAPIStatus(known)
	if status.Details != nil && status.Details.RetryAfterSeconds > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(status.Details.RetryAfterSeconds)))
	}
	Answer(w, int(status.Code), status)
}

// Handler serves a request, unless it returns an error for the caller.
type Handler func(w http.ResponseWriter, r *http.Request, info *request.RequestInfo) error
