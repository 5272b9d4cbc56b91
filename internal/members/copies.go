package members

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/hub"
	"github.com/atoll-fleet/atoll/internal/render"
)

// Copy is an object in a member.
type Copy struct {
	Ref      v1alpha1.ObjectReference
	UID      types.UID
	Version  string
	Deleting bool
	Stamp    render.Stamp
	// Companions are the keys of its companions' bindings, with commas between.
	Companions string
	// Managers says who owns which fields, status aside.
	Managers []metav1.ManagedFieldsEntry
	// JSON is the object without its managed fields.
	JSON []byte
}

// newCopy trims an object, which it uses up.
func newCopy(object *rawObject) *Copy {
	c := &Copy{
		Ref:        v1alpha1.ObjectReference{APIVersion: object.APIVersion, Kind: object.Kind, Namespace: object.Namespace, Name: object.Name},
		UID:        object.UID,
		Version:    object.ResourceVersion,
		Deleting:   object.DeletionTimestamp != nil,
		Stamp:      render.StampOn(object),
		Companions: object.Annotations[v1alpha1.CompanionsAnnotation],
		Managers:   slices.DeleteFunc(object.ManagedFields, func(e metav1.ManagedFieldsEntry) bool { return e.Subresource == "status" }),
	}
	object.ManagedFields = nil
	object.parts["apiVersion"], object.parts["kind"], object.parts["metadata"] = encode(object.APIVersion), encode(object.Kind), encode(&object.ObjectMeta)
	c.JSON = encode(object.parts)
	return c
}

// Object returns the copy, without its managed fields.
func (c *Copy) Object() (*unstructured.Unstructured, error) {
	object := &unstructured.Unstructured{}
	return object, object.UnmarshalJSON(c.JSON)
}

// Copies is the objects of one kind in one member that bear this hub's label.
// Nothing else of that kind is ever cached.
type Copies struct {
	*mirrorState
	// Objects and Metadata are clients for the kind. The latter's answers are far smaller.
	Objects  dynamic.NamespaceableResourceInterface
	Metadata metadata.Getter

	notify func(*Copy)

	lock    sync.RWMutex
	items   map[types.NamespacedName]*Copy
	version string
}

func keyOf(ref v1alpha1.ObjectReference) types.NamespacedName {
	return types.NamespacedName{Namespace: ref.Namespace, Name: ref.Name}
}

// Get returns a copy, or nil. current is false while the cache has yet to show
// the write that returned the version since.
func (c *Copies) Get(ref v1alpha1.ObjectReference, since string) (found *Copy, current bool) {
	c.lock.RLock()
	defer c.lock.RUnlock()
	return c.items[keyOf(ref)], since == "" || !hub.Newer(since, c.version)
}

// Fetch reads an object from the member itself, whatever its labels. It returns nil if there is none.
func (c *Copies) Fetch(ctx context.Context, ref v1alpha1.ObjectReference) (*Copy, error) {
	live, err := c.Objects.Namespace(ref.Namespace).Get(ctx, ref.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	fields := parts{}
	for name, value := range live.Object {
		fields[name] = encode(value)
	}
	object, err := readObject(live.GroupVersionKind(), fields)
	if err != nil {
		return nil, err
	}
	return newCopy(object), nil
}

// List returns all copies, in no order.
func (c *Copies) List() []*Copy {
	c.lock.RLock()
	defer c.lock.RUnlock()
	return slices.Collect(maps.Values(c.items))
}

// Naming returns the copies whose Companions contain some text.
func (c *Copies) Naming(text string) (naming []*Copy) {
	c.lock.RLock()
	defer c.lock.RUnlock()
	for _, item := range c.items {
		if strings.Contains(item.Companions, text) {
			naming = append(naming, item)
		}
	}
	return naming
}

func (c *Copies) replace(items []*Copy, version string) {
	next := make(map[types.NamespacedName]*Copy, len(items))
	for _, item := range items {
		next[keyOf(item.Ref)] = item
	}
	c.lock.Lock()
	previous := c.items
	c.items, c.version = next, version
	c.lock.Unlock()

	for key, item := range previous {
		if next[key] == nil {
			c.notify(item)
		}
	}
	for _, item := range items {
		c.notify(item)
	}
}

func (c *Copies) set(item *Copy, version string) {
	c.lock.Lock()
	previous := c.items[keyOf(item.Ref)]
	c.items[keyOf(item.Ref)], c.version = item, version
	c.lock.Unlock()

	if previous != nil && previous.Stamp.Binding != item.Stamp.Binding {
		c.notify(previous)
	}
	c.notify(item)
}

func (c *Copies) remove(item *Copy, version string) {
	// Listeners see the last state before anyone can see it gone: it may say how a Job ended.
	item.Deleting = true
	c.notify(item)
	c.lock.Lock()
	delete(c.items, keyOf(item.Ref))
	c.version = version
	c.lock.Unlock()
	c.notify(item)
}
