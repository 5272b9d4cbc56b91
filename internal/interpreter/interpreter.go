// Package interpreter knows what objects of each kind mean: what they need, how
// their replicas are set, what they depend on and how they fare. Built-in kinds
// are known in Go. A custom kind is known by its scale subresource and ordinary
// conditions, and by whatever scripts a ResourceInterpreter or the library has for it.
package interpreter

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// Interpreter reads and revises the objects of one kind. It does no I/O, is safe
// for concurrent use, and never changes an object that it is given.
type Interpreter interface {
	// Manifest returns a hub object as members are to get it: without status,
	// and without whatever the hub assigned or members assign for themselves.
	Manifest(source *unstructured.Unstructured) (*unstructured.Unstructured, error)
	// Needs says what a manifest asks of a cluster.
	Needs(manifest *unstructured.Unstructured) (Needs, error)
	// Dependencies lists what a manifest names and cannot do without.
	Dependencies(manifest *unstructured.Unstructured) ([]Dependency, error)
	// Revise returns a Divisible manifest with another replica count.
	Revise(manifest *unstructured.Unstructured, replicas int32) (*unstructured.Unstructured, error)
	// Retain returns a work with the values that its live copy is to keep. It
	// returns the work itself when there are none.
	Retain(work, live *unstructured.Unstructured) (*unstructured.Unstructured, error)
	// Observe reads a live copy, given as JSON.
	Observe(live []byte) (Observation, error)
	// Aggregate returns the status that the hub object should have, or nil to
	// leave it as it is. Given the same fleet and its own last result in source,
	// it returns the same again, times included.
	Aggregate(source *unstructured.Unstructured, fleet Fleet) (map[string]any, error)
}

// Division is how an object is shared out among clusters.
type Division int

const (
	// Everywhere is for an object without replicas: each eligible cluster gets it.
	Everywhere Division = iota
	// Divisible is for an object whose replicas are divided by the strategy.
	Divisible
	// Indivisible is for an object whose pods must all be in one cluster.
	Indivisible
)

// Needs is what an object asks of a cluster.
type Needs struct {
	Division Division
	// Components has exactly one entry for a Divisible object, and none for one that goes Everywhere.
	Components []v1alpha1.Component
	// PodLabels are the labels of each sort of pod that it runs, by which Services select it.
	PodLabels []map[string]string
	// PriorityClassName is that of its pods.
	PriorityClassName string
	// Stateful objects do not move unless their policy says so.
	Stateful bool
	// Once is set for an object that runs to an end, and must not run again.
	Once bool
}

// Dependency is one object by name, or some by label.
type Dependency struct {
	v1alpha1.ObjectReference
	LabelSelector *metav1.LabelSelector
}

// Observation is how one copy fares. It is comparable.
type Observation struct {
	// State is CopyProgressing, CopyReady or CopyFailed. An object that runs
	// once is progressing until it has finished.
	State   v1alpha1.CopyState
	Message string
	// Observed is set once the member's controller has seen the copy's present spec.
	Observed bool
	// Finished is set when an object that runs once has ended, well or not.
	Finished bool
	// Refusing is set while the member refuses to make its pods, as under a quota.
	Refusing bool
	// Progressed is set once a pod of an object that runs once has ended.
	Progressed bool
	// Ready is the ready count that the member reports, and Serving the count
	// that can be relied on under the present spec. An object that is not
	// Divisible counts as one replica: ready when its State is, or while it runs.
	Ready, Serving int32
	// Status is as much of the copy's status as Aggregate needs, in JSON.
	Status string
}

// Fleet is how all of an object's copies fare.
type Fleet struct {
	// Copies has one entry for each cluster that holds a share, by name.
	// Clusters that are only being drained are left out.
	Copies []Copy
	// Duplicate is set when each copy has the full count, so that the worst speaks for all.
	Duplicate bool
	// Readiness is Atoll's own verdict: the condition Ready, then Reconciling or Stalled if true.
	// The status must look finished exactly when Ready is true, and failed when the
	// reason is RolloutFailed, RolloutHalted or Failed.
	Readiness []metav1.Condition
	Now       metav1.Time
}

// Copy is one cluster's part in a Fleet.
type Copy struct {
	Cluster string
	// Share is the cluster's replica count by the scheduler's decision. The
	// copy may run more: replicas that are leaving, or a member HPA's.
	Share int32
	// Current is set when the member holds the source's present revision and
	// share. A staged rollout or a slow member keeps it unset.
	Current bool
	// Silent is set when the member does not answer. Its Observation is then
	// stale or zero, and its replicas must not be counted as ready.
	Silent bool
	// Observation is zero until the copy has been seen.
	Observation
}
