package kinds

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/hub"
)

// Fixed returns a registry that needs no hub. It knows any further kind as far as that is built in.
func Fixed(known map[schema.GroupVersionKind]*Kind) *Registry {
	return &Registry{kinds: known, crds: hub.NewStore[*unstructured.Unstructured](), interpreters: hub.NewStore[*v1alpha1.ResourceInterpreter]()}
}

// Definitions returns the hub's CRDs, without their schemas and in no order.
func (r *Registry) Definitions() ([]apiextensionsv1.CustomResourceDefinition, error) {
	objects := r.crds.List()
	crds := make([]apiextensionsv1.CustomResourceDefinition, len(objects))
	for i, object := range objects {
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &crds[i]); err != nil {
			return nil, err
		}
	}
	return crds, nil
}

// Interpreters returns the hub's ResourceInterpreters, in no order. They are shared.
func (r *Registry) Interpreters() []*v1alpha1.ResourceInterpreter { return r.interpreters.List() }
