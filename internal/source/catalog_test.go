package source

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/hub"
	"github.com/atoll-fleet/atoll/internal/kinds"
	"github.com/atoll-fleet/atoll/internal/members"
)

func parse(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(text), object); err != nil {
		t.Fatal(err)
	}
	return object
}

// catalogOf returns a catalog whose watches have caught up with a hub that has some objects.
func catalogOf(objects ...*unstructured.Unstructured) *Catalog {
	h := &hub.Hub{ID: "hub-1", Bindings: hub.NewStore[*v1alpha1.ResourceBinding]()}
	c := NewCatalog(h, kinds.NewRegistry(h), &members.Fleet{}, []schema.GroupKind{{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}})
	storeOf := func(kind schema.GroupVersionKind) *hub.Untyped {
		if c.watches.open[kind] == nil {
			c.watches.open[kind] = &watch{kind: kind, store: hub.NewStore[*unstructured.Unstructured]()}
		}
		return c.watches.open[kind].store
	}
	storeOf(serviceKind)
	for _, object := range objects {
		storeOf(object.GroupVersionKind()).Wrote(object)
	}
	return c
}

// demandFor has the catalog look at one of its objects.
func demandFor(t *testing.T, c *Catalog, object *unstructured.Unstructured) *Demand {
	t.Helper()
	id := idOf(referenceTo(object))
	if again, err := c.evaluate(t.Context(), id); again != 0 || err != nil {
		t.Fatalf("%v is to be looked at again in %s: %v", id, again, err)
	}
	demand, _ := c.Demand(id.key())
	return demand
}
