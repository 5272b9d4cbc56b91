package source

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/conditions"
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

func TestAfterARestartWhatIsNotPlacedIsLookedAtFirst(t *testing.T) {
	var objects []*unstructured.Unstructured
	for _, name := range []string{"placed-1", "placed-2", "placed-3", "placed-4", "new", "edited", "waiting"} {
		objects = append(objects, parse(t, "{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: shop, generation: 2, name: "+name+"}}"))
	}
	c := catalogOf(objects...)
	queue := c.watches.queue(deploymentKind.GroupKind())
	for _, object := range objects {
		name, key := object.GetName(), idOf(referenceTo(object)).key()
		binding := &v1alpha1.ResourceBinding{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
		binding.Spec.Source, binding.Spec.SourceGeneration = referenceTo(object), 2
		binding.Status.Conditions = []metav1.Condition{conditions.New(v1alpha1.ConditionScheduled, name != "waiting", "", "")}
		if name == "edited" {
			binding.Spec.SourceGeneration = 1
		}
		if name != "new" {
			c.hub.Bindings.Wrote(binding)
		}
	}
	synced := c.watches.get(deploymentKind)
	c.replaceWatch(synced, &watch{kind: synced.kind, store: synced.store})

	first := sets.New[string]()
	for range 3 {
		id, _ := queue.Get()
		first.Insert(id.Name)
	}
	if !first.HasAll("new", "edited", "waiting") || queue.Len() != 4 {
		t.Errorf("%v come first, and %d after", sets.List(first), queue.Len())
	}
}

func TestAPolicyIsNotTalliedWhileItsObjectsAreListed(t *testing.T) {
	c := catalogOf()
	override := &policy{selectors: []v1alpha1.ResourceSelector{{APIVersion: "apps/v1", Kind: "Deployment"}}}
	if _, settled := c.readinessOf(override); settled {
		t.Error("it is tallied before GlobalWorkloads are listed")
	}
	c.replaceWatch(nil, &watch{kind: workloadKind, store: hub.NewStore[*unstructured.Unstructured]()})
	if _, settled := c.readinessOf(override); !settled {
		t.Error("it is not tallied after")
	}
}
