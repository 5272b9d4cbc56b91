package hub

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// TearingDown reports whether a binding or its source is going only because
// what holds it is: Atoll's CRDs, the system namespace or the source's CRD. One
// such deletion takes everything with it, and must not reach the members.
func (h *Hub) TearingDown(ctx context.Context, binding *v1alpha1.ResourceBinding) (bool, error) {
	if binding.Namespace == v1alpha1.SystemNamespace {
		var system corev1.Namespace
		if going, err := h.going(ctx, v1alpha1.SystemNamespace, &system); going || err != nil {
			return going, err
		}
	}
	crds := []string{"resourcebindings." + v1alpha1.GroupVersion.Group}
	if kind := binding.Spec.Source.GroupVersionKind(); !builtIn(kind.Group) {
		mapping, err := h.Client.RESTMapper().RESTMapping(kind.GroupKind())
		if err != nil {
			return meta.IsNoMatchError(err), ignoreNoMatch(err)
		}
		crds = append(crds, mapping.Resource.GroupResource().String())
	}
	for _, name := range crds {
		crd := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition"}}
		if going, err := h.going(ctx, name, crd); going || err != nil {
			return going, err
		}
	}
	return false, nil
}

func builtIn(group string) bool {
	return clientgoscheme.Scheme.IsGroupRegistered(group) || group == "apiextensions.k8s.io" || group == "apiregistration.k8s.io"
}

// going reports whether a cluster-scoped object is gone or being deleted.
func (h *Hub) going(ctx context.Context, name string, object client.Object) (bool, error) {
	err := h.Client.Get(ctx, client.ObjectKey{Name: name}, object)
	if client.IgnoreNotFound(err) != nil {
		return false, fmt.Errorf("checking whether %s is being deleted: %w", name, err)
	}
	return err != nil || object.GetDeletionTimestamp() != nil, nil
}

func ignoreNoMatch(err error) error {
	if meta.IsNoMatchError(err) {
		return nil
	}
	return err
}
