package live

import (
	"context"
	"fmt"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/proxied"
	"github.com/atoll-fleet/atoll/internal/install"
)

// userName is empty if the hub does not tell. Any fault that matters shows in the next request.
func userName(ctx context.Context, hub client.Client) string {
	var review authenticationv1.SelfSubjectReview
	if err := hub.Create(ctx, &review); err != nil {
		return ""
	}
	return review.Status.UserInfo.Username
}

// findNamespaces returns none for all. Kubernetes cannot say in which namespaces a
// user has rights, so each that is known to them is tried.
func findNamespaces(ctx context.Context, hub client.Reader, opts Options, user string) ([]string, error) {
	open := []string{}
	try := func(namespace string) error {
		err := hub.List(ctx, &v1alpha1.GlobalWorkloadList{}, client.InNamespace(namespace), client.Limit(1))
		switch {
		case meta.IsNoMatchError(err):
			return install.ErrNotInstalled
		case err != nil:
			return fmt.Errorf("read the hub: %w", err)
		case namespace != "":
			open = append(open, namespace)
		}
		return nil
	}
	if err := try(opts.Namespace); opts.Namespace != "" || !apierrors.IsForbidden(err) {
		return open, err
	}

	candidates := sets.New(opts.Home)
	if namespace, _, err := serviceaccount.SplitUsername(user); err == nil {
		candidates.Insert(namespace)
	}
	var listed corev1.NamespaceList
	if err := hub.List(ctx, &listed); err != nil && !apierrors.IsForbidden(err) {
		return nil, fmt.Errorf("list the hub's namespaces: %w", err)
	}
	for _, namespace := range listed.Items {
		candidates.Insert(namespace.Name)
	}
	for _, namespace := range sets.List(candidates) {
		if err := try(namespace); err != nil && !apierrors.IsForbidden(err) {
			return nil, err
		}
	}
	if len(open) == 0 {
		return nil, fmt.Errorf("you may not list GlobalWorkloads in all namespaces, nor in %.200s: name yours with -n, or ask for the role atoll-view there",
			strings.Join(sets.List(candidates), ", "))
	}
	return open, nil
}

// unlessUnserved tells the hub's "no such path" from the manager's "no such object".
func unlessUnserved(err error) error {
	if apierrors.IsNotFound(err) && apierrors.IsUnexpectedServerError(err) {
		return proxied.ErrNotServed
	}
	return err
}
