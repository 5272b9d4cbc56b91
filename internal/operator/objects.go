package operator

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/operator/blueprint"
)

// A comparison is an object as it should be, and as the host has it.
type comparison struct {
	wanted *unstructured.Unstructured
	// found is nil if there is none, or if it is foreign: not this ControlPlane's.
	found   client.Object
	foreign bool
	current bool
}

func (p *pass) compare(ctx context.Context, object client.Object) (*comparison, error) {
	kind, err := p.host.GroupVersionKindFor(object)
	if err != nil {
		return nil, err
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return nil, err
	}
	delete(fields, "status")
	c := &comparison{wanted: &unstructured.Unstructured{Object: fields}}
	c.wanted.SetGroupVersionKind(kind)
	// The digest shows that a field is no longer wanted, which the remaining fields cannot.
	annotations := map[string]string{}
	maps.Copy(annotations, object.GetAnnotations())
	annotations[v1alpha1.DigestAnnotation] = blueprint.Digest(object)
	c.wanted.SetAnnotations(annotations)

	live := &unstructured.Unstructured{}
	live.SetGroupVersionKind(kind)
	switch err := p.host.Get(ctx, client.ObjectKeyFromObject(object), live); {
	case apierrors.IsNotFound(err):
		return c, nil
	case err != nil:
		return nil, fmt.Errorf("read the %s %s: %w", kind.Kind, object.GetName(), err)
	case live.GetLabels()[v1alpha1.ControlPlaneLabel] != p.hub.Name:
		c.foreign = true
		return c, nil
	}
	c.current = holds(live.Object, c.wanted.Object)
	c.found, err = p.typed(live)
	return c, err
}

func (p *pass) typed(object *unstructured.Unstructured) (client.Object, error) {
	typed, err := p.host.Scheme().New(object.GroupVersionKind())
	if err != nil {
		return nil, err
	}
	return typed.(client.Object), runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed)
}

// holds reports whether a JSON value has all of another. What the host has defaulted or others have added does not count.
func holds(found, wanted any) bool {
	switch wanted := wanted.(type) {
	case nil:
		return true
	case map[string]any:
		fields, _ := found.(map[string]any)
		for key, value := range wanted {
			if !holds(fields[key], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := found.([]any)
		for _, item := range wanted {
			at := slices.IndexFunc(items, func(candidate any) bool { return holds(candidate, item) })
			if at < 0 {
				return false
			}
			items = items[at+1:]
		}
		return true
	}
	return found == wanted
}

// apply makes the object current, unless it is.
func (p *pass) apply(ctx context.Context, c *comparison) (err error) {
	kind, name := c.wanted.GetKind(), c.wanted.GetName()
	if c.foreign {
		return stall(v1alpha1.ReasonNameTaken, "a %s named %s exists, and is not this ControlPlane's: remove it, or give the ControlPlane another name", kind, name)
	} else if c.current {
		return nil
	}
	applied := c.wanted.DeepCopy()
	if err := p.host.Apply(ctx, client.ApplyConfigurationFromUnstructured(applied), client.ForceOwnership); err != nil {
		return explain(kind, name, err)
	}
	logr.FromContextOrDiscard(ctx).Info("Applied", "kind", kind, "object", name)
	c.current = true
	c.found, err = p.typed(applied)
	return err
}

// keep applies an object if need be. It returns what the host then has, even if that refused a change.
func (p *pass) keep(ctx context.Context, object client.Object) (client.Object, error) {
	c, err := p.compare(ctx, object)
	if err != nil {
		return nil, err
	}
	err = p.apply(ctx, c)
	return c.found, err
}

// explain tells the host's refusal of a write from a fault that may pass.
func explain(kind, name string, err error) error {
	switch {
	case err == nil:
		return nil
	case apierrors.IsInvalid(err), apierrors.IsForbidden(err), apierrors.IsBadRequest(err):
		return stall(v1alpha1.ReasonHostRefused, "the host refuses the %s %s: %v", kind, name, err)
	}
	return fmt.Errorf("write the %s %s: %w", kind, name, err)
}
