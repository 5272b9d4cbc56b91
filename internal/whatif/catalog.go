package whatif

import (
	"context"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/hub"
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/kinds"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/override"
	"github.com/atoll-fleet/atoll/internal/render"
	"github.com/atoll-fleet/atoll/internal/snapshot"
	"github.com/atoll-fleet/atoll/internal/source"
)

// catalog makes demands of a snapshot's objects, and makes up for what has been left out of them.
type catalog struct {
	*source.Offline
	objects map[key]snapshot.Object
	// earlier are the demands from before some files were applied, if any were.
	earlier demands
}

func newCatalog(s *snapshot.Snapshot, h *hub.Hub, states []*members.State) *catalog {
	c := &catalog{objects: map[key]snapshot.Object{}}
	readings := map[schema.GroupVersionKind]map[key]*snapshot.Reading{}
	for _, o := range s.Objects {
		c.objects[render.BindingKey(o.Reference())] = o
		kind := o.Content.GroupVersionKind()
		if readings[kind] == nil {
			readings[kind] = map[key]*snapshot.Reading{}
		}
		readings[kind][nameOf(o.Content)] = o.Reading
	}
	interpreters := make([]*v1alpha1.ResourceInterpreter, len(s.Interpreters))
	for i := range s.Interpreters {
		interpreters[i] = &s.Interpreters[i]
	}
	known := map[schema.GroupVersionKind]*kinds.Kind{}
	for _, k := range s.Kinds {
		// A GlobalWorkload is read as a Deployment, of which there may be no other.
		if kind := k.GroupVersionKind(); readings[kind] != nil || k.Kind == "Deployment" {
			known[kind] = kinds.Understand(kind, []apiextensionsv1.CustomResourceDefinitionVersion{{Name: kind.Version, Subresources: k.Subresources}}, interpreters)
			known[kind].Interpreter = recorded{known[kind].Interpreter, readings[kind]}
		}
	}
	var autoscalers []schema.GroupKind
	for _, name := range s.Hub.Autoscalers {
		autoscalers = append(autoscalers, schema.ParseGroupKind(name))
	}

	c.Offline = source.NewOffline(h, kinds.Fixed(known), states, autoscalers)
	for _, p := range s.Policies {
		c.AddPolicy(p.Kind, key{Namespace: p.Namespace, Name: p.Name}, p.Propagation, p.Override)
	}
	for _, o := range s.Objects {
		c.Add(o.Content)
	}
	return c
}

func nameOf(object *unstructured.Unstructured) key {
	return key{Namespace: object.GetNamespace(), Name: object.GetName()}
}

// refresh is Refresh, with the revisions of the whole objects. A blanked one would hash
// to another, and so start a rollout. After files are applied, a revision is new
// if it takes other room or has other overrides: no other edit bears on placement.
func (c *catalog) refresh(ctx context.Context, patient bool) demands {
	fresh := c.Refresh(ctx, patient)
	for k, d := range fresh {
		if d == nil || d.Invalid != nil {
			continue
		}
		d = new(*d)
		saved, before := c.objects[k], c.earlier[k]
		if fresh[k] = d; saved.Reading != nil {
			d.Overridden, d.NeverPreempts = saved.Reading.Overridden, saved.Reading.NeverPreempts
		}
		switch {
		case c.earlier == nil && saved.Revision != "":
			d.Manifest.Revision = saved.Revision
		case valid(before) && sameSize(before, d) && equality.Semantic.DeepEqual(overridesOf(before), overridesOf(d)):
			d.Manifest.Revision = before.Manifest.Revision
		}
	}
	return fresh
}

func valid(d *source.Demand) bool { return d != nil && d.Invalid == nil }

func sameSize(a, b *source.Demand) bool {
	return equality.Semantic.DeepEqual(a.PerReplica(""), b.PerReplica("")) && equality.Semantic.DeepEqual(a.Overridden, b.Overridden)
}

func overridesOf(d *source.Demand) []override.Rule {
	_, rules, _ := d.Manifest.Open() // The catalog has just made it.
	return rules
}

// recorded answers for an object that has a reading from that, since it has no spec to interpret.
type recorded struct {
	interpreter.Interpreter
	readings map[key]*snapshot.Reading
}

func (r recorded) Manifest(object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if r.readings[nameOf(object)] == nil {
		return r.Interpreter.Manifest(object)
	}
	return object, nil
}

func (r recorded) Needs(manifest *unstructured.Unstructured) (interpreter.Needs, error) {
	if reading := r.readings[nameOf(manifest)]; reading != nil {
		return reading.Needs()
	}
	return r.Interpreter.Needs(manifest)
}

func (r recorded) Revise(manifest *unstructured.Unstructured, replicas int32) (*unstructured.Unstructured, error) {
	if r.readings[nameOf(manifest)] == nil {
		return r.Interpreter.Revise(manifest, replicas)
	}
	return manifest, nil
}

func (r recorded) Dependencies(manifest *unstructured.Unstructured) (dependencies []interpreter.Dependency, _ error) {
	reading := r.readings[nameOf(manifest)]
	if reading == nil {
		return r.Interpreter.Dependencies(manifest)
	}
	for _, d := range reading.Dependencies {
		dependencies = append(dependencies, interpreter.Dependency(d))
	}
	return dependencies, nil
}
