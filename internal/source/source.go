// Package source holds the two front doors. A GlobalWorkload, or any object
// that a policy selects or that a placed object needs, becomes a demand, and its
// status goes back out. Nothing beyond this package knows which door was used.
package source

import (
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/decision"
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/placement"
	"github.com/atoll-fleet/atoll/internal/render"
)

var (
	workloadKind   = v1alpha1.GroupVersion.WithKind("GlobalWorkload")
	deploymentKind = appsv1.SchemeGroupVersion.WithKind("Deployment")
)

func isWorkload(source v1alpha1.ObjectReference) bool {
	return source.GroupVersionKind() == workloadKind
}

// Demand is what one object on the hub asks of the fleet. It is never changed.
type Demand struct {
	// Object is the object on the hub, as it was when it last asked for something new.
	Object         *unstructured.Unstructured
	Source, Target v1alpha1.ObjectReference
	// Version tells this demand from the object's earlier ones.
	Version uint64
	// Policy is nil for a GlobalWorkload, and for an object that only follows its users.
	Policy *v1alpha1.PolicyReference

	// Suspend joins what its placement, its annotations and its users ask for.
	// HeldBy is the hold annotation's value.
	Suspend v1alpha1.Suspend
	HeldBy  string

	// Invalid is set when the object cannot be understood. The fields below must then be ignored.
	Invalid error

	Manifest render.Manifest
	Handling v1alpha1.Handling
	// Replicas is 1 for a whole object.
	Replicas int32
	// Needs is of the manifest as it is, and Overridden of each cluster where overrides change that.
	Needs      interpreter.Needs
	Overridden map[string][]v1alpha1.Component
	// Companions are the objects on the hub that it depends on, in order.
	Companions []v1alpha1.ObjectReference

	// Rules has the defaults for the object's kind filled in.
	Rules *placement.Rules
	// Anchored is set for a stateful object whose policy does not let it move.
	Anchored bool
	// Follows are the clusters where objects that depend on it are. It goes there whatever the rules say.
	Follows []string
	// FollowsOnly is set when it goes nowhere else.
	FollowsOnly bool
	Rollout     decision.Rollout

	// PriorityClassName names a class on the hub. RequiresClass is set when it must exist.
	PriorityClassName string
	RequiresClass     bool
	// NeverPreempts is set when its pods say so, whatever their class allows.
	NeverPreempts bool
}

// Whole reports whether the object has no replicas to divide.
func (d *Demand) Whole() bool { return d.Needs.Division != interpreter.Divisible }

// FailsOver reports whether other clusters stand in for one that is lost.
func (d *Demand) FailsOver() bool {
	off := d.Rules.Failover != nil && d.Rules.Failover.Enabled != nil && !*d.Rules.Failover.Enabled
	return !off && (d.Rules.PlacementStrategy != v1alpha1.Duplicate || d.Rules.Bounded())
}

// Placed reports whether an object's binding, which may be nil, says that all it asks for has a cluster.
// It does not notice the edit of a kind without generations, such as a ConfigMap.
func Placed(object *unstructured.Unstructured, binding *v1alpha1.ResourceBinding) bool {
	return binding != nil && object.GetDeletionTimestamp() == nil && binding.Spec.SourceGeneration == object.GetGeneration() &&
		binding.Status.ObservedGeneration == binding.Generation && meta.IsStatusConditionTrue(binding.Status.Conditions, v1alpha1.ConditionScheduled)
}

// Summary is how a demand fares over the whole fleet.
type Summary struct {
	Replicas, ReadyReplicas int32
	Placements              []v1alpha1.PlacementStatus
	// Conditions are Ready, then Reconciling or Stalled if true, then Scheduled.
	Conditions []metav1.Condition
	Copies     []interpreter.Copy
	Duplicate  bool
}

func referenceTo(object *unstructured.Unstructured) v1alpha1.ObjectReference {
	return v1alpha1.ObjectReference{APIVersion: object.GetAPIVersion(), Kind: object.GetKind(), Namespace: object.GetNamespace(), Name: object.GetName()}
}
