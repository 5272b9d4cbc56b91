// Package source holds the front doors: demands come in through them, and
// status goes out. Nothing beyond this package knows which door was used.
package source

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/placement"
	"github.com/atoll-fleet/atoll/internal/render"
)

// Demand is what one object on the hub asks of the fleet. It is never changed.
type Demand struct {
	// Object is the object on the hub.
	Object         *unstructured.Unstructured
	Source, Target v1alpha1.ObjectReference
	// Version changes whenever what is asked does.
	Version string

	// Invalid is set when the object cannot be understood. The fields below are then unset.
	Invalid error

	Manifest          render.Manifest
	Replicas          int32
	Requirements      v1alpha1.Requirements
	Rules             *placement.Rules
	PriorityClassName string
}

// Summary is how a demand fares over the whole fleet.
type Summary struct {
	Replicas, ReadyReplicas int32
	Placements              []v1alpha1.PlacementStatus
	Conditions              []metav1.Condition
}

// Door is a way in for demands. Each is known by the key of its binding.
type Door interface {
	// OnChange has listen called when a demand may have changed, come or gone.
	OnChange(listen func(key types.NamespacedName))
	// Demand returns a demand, or nil.
	Demand(key types.NamespacedName) *Demand
	// Hold keeps a demand's object from going before its copies have, or lets it go.
	Hold(ctx context.Context, demand *Demand, hold bool) error
	// Held reports whether the object is held as far as this door holds any.
	Held(demand *Demand) bool
	// Reported returns whether the object's status already says what the summary does.
	Reported(demand *Demand, summary Summary) bool
	// Report writes the object's status.
	Report(ctx context.Context, demand *Demand, summary Summary) error
}

func referenceTo(object *unstructured.Unstructured) v1alpha1.ObjectReference {
	return v1alpha1.ObjectReference{APIVersion: object.GetAPIVersion(), Kind: object.GetKind(), Namespace: object.GetNamespace(), Name: object.GetName()}
}
