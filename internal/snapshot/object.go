package snapshot

import (
	"cmp"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/render"
	"github.com/atoll-fleet/atoll/internal/source"
)

// Object is an object on the hub that is placed, or that a policy could place.
type Object struct {
	// Content is its metadata. Where there is no Reading, it also has a spec with all values blank but those that placement needs.
	Content *unstructured.Unstructured `json:"content"`
	// Revision is that of the whole object, if something asks for it.
	Revision string   `json:"revision,omitempty"`
	Reading  *Reading `json:"reading,omitempty"`
}

// Reference returns which object it is.
func (o Object) Reference() v1alpha1.ObjectReference {
	c := o.Content
	return v1alpha1.ObjectReference{APIVersion: c.GetAPIVersion(), Kind: c.GetKind(), Namespace: c.GetNamespace(), Name: c.GetName()}
}

// Reading is what an interpreter has made of an object. It is saved in place of
// a spec in which secrets cannot be told from the rest.
type Reading struct {
	// Division is Divisible or Indivisible. It is unset for an object that goes everywhere.
	Division          string               `json:"division,omitempty"`
	Components        []v1alpha1.Component `json:"components,omitempty"`
	PodLabels         []map[string]string  `json:"podLabels,omitempty"`
	PriorityClassName string               `json:"priorityClassName,omitempty"`
	NeverPreempts     bool                 `json:"neverPreempts,omitempty"`
	Stateful          bool                 `json:"stateful,omitempty"`
	Once              bool                 `json:"once,omitempty"`
	Dependencies      []Dependency         `json:"dependencies,omitempty"`
	// Overridden is what one replica runs in each member where overrides change that.
	Overridden map[string][]v1alpha1.Component `json:"overridden,omitempty"`
	// Failed is set if it could not be read. A script's error might quote the object.
	Failed bool `json:"failed,omitempty"`
}

// Dependency is as interpreter.Dependency.
type Dependency struct {
	v1alpha1.ObjectReference `json:",inline"`

	LabelSelector *metav1.LabelSelector `json:"labelSelector,omitempty"`
}

var divisions = []string{interpreter.Everywhere: "", interpreter.Divisible: "Divisible", interpreter.Indivisible: "Indivisible"}

// Needs returns what the interpreter did.
func (r *Reading) Needs() (interpreter.Needs, error) {
	if r.Failed {
		return interpreter.Needs{}, errors.New("its kind's interpreter fails on it, and its binding says how")
	}
	return interpreter.Needs{
		Division: interpreter.Division(slices.Index(divisions, r.Division)), Components: r.Components, PodLabels: r.PodLabels,
		PriorityClassName: r.PriorityClassName, Stateful: r.Stateful, Once: r.Once,
	}, nil
}

// templated are the kinds whose specs are known field by field.
var templated = []string{
	"Deployment.apps", "StatefulSet.apps", "ReplicaSet.apps", "DaemonSet.apps", "Job.batch", "CronJob.batch", "Pod", "ReplicationController",
}

// directives are the annotations that decisions depend on.
var directives = []string{v1alpha1.HoldAnnotation, v1alpha1.HoldDeliveryAnnotation, v1alpha1.RolloutPausedAnnotation, v1alpha1.RolloutResumedAnnotation}

// NewObject saves an object. kind is nil if its kind has no working interpreter, and
// demand if nothing asks for it. scripted is set if a ResourceInterpreter targets its kind.
func NewObject(object *unstructured.Unstructured, kind interpreter.Interpreter, scripted bool, demand *source.Demand) Object {
	o := Object{Content: metadataOf(object)}
	if demand = cmp.Or(demand, &source.Demand{}); demand.Invalid == nil {
		o.Revision = demand.Manifest.Revision
	}
	name := object.GroupVersionKind().GroupKind().String()
	if name == "GlobalWorkload."+v1alpha1.GroupVersion.Group {
		spec, _, _ := unstructured.NestedMap(object.Object, "spec") // The schema has vouched for it.
		if template, has := spec["template"]; has {
			spec["template"] = blank(neededOfOthers, "/spec/template", template)
		}
		o.Content.Object["spec"] = spec
		return o
	}

	o.Reading = &Reading{Failed: true}
	if kind == nil {
		return o
	}
	manifest, err := kind.Manifest(object)
	switch {
	case err != nil:
		return o
	case slices.Contains(templated, name) && !scripted:
		o.Reading, o.Content.Object["spec"] = nil, blank(neededOf(name == "Pod"), "/spec", manifest.Object["spec"])
		return o
	case name == "Service":
		selector, _, _ := unstructured.NestedFieldCopy(object.Object, "spec", "selector")
		o.Content.Object["spec"] = map[string]any{"selector": selector}
	case name == "Secret":
		o.Content.Object["type"] = object.Object["type"]
	}
	needs, needsErr := kind.Needs(manifest)
	dependencies, err := kind.Dependencies(manifest)
	if needsErr == nil && err == nil {
		o.Reading = &Reading{
			Division: divisions[needs.Division], Components: needs.Components, PodLabels: needs.PodLabels,
			PriorityClassName: needs.PriorityClassName, NeverPreempts: render.NeverPreempts(manifest),
			Stateful: needs.Stateful, Once: needs.Once, Overridden: demand.Overridden,
		}
		for _, d := range dependencies {
			o.Reading.Dependencies = append(o.Reading.Dependencies, Dependency(d))
		}
	}
	return o
}

func metadataOf(object *unstructured.Unstructured) *unstructured.Unstructured {
	kept := &unstructured.Unstructured{}
	kept.SetGroupVersionKind(object.GroupVersionKind())
	kept.SetNamespace(object.GetNamespace())
	kept.SetName(object.GetName())
	kept.SetUID(object.GetUID())
	kept.SetGeneration(object.GetGeneration())
	kept.SetCreationTimestamp(object.GetCreationTimestamp())
	kept.SetLabels(object.GetLabels())
	annotations := object.GetAnnotations()
	for key := range annotations {
		if !slices.Contains(directives, key) {
			annotations[key] = "" // The key stays, since an override's patch may count on it.
		}
	}
	kept.SetAnnotations(annotations)
	return kept
}
