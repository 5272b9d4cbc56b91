package script

import (
	"fmt"
	"slices"

	lua "github.com/yuin/gopher-lua"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// Replicas returns an object's replica count, and what one replica needs.
func (s *Set) Replicas(obj *unstructured.Unstructured) (int32, Requirements, error) {
	c, err := call(s, InterpretReplica, results.replicas, obj)
	return c.Replicas, c.Requirements, err
}

// Components returns the groups of like pods that an object runs.
func (s *Set) Components(obj *unstructured.Unstructured) ([]Component, error) {
	return call(s, InterpretComponent, results.components, obj)
}

// Revise returns an object with another replica count.
func (s *Set) Revise(obj *unstructured.Unstructured, replicas int32) (*unstructured.Unstructured, error) {
	return call(s, ReviseReplica, revisionOf(obj), obj, int64(replicas))
}

// Retain returns the desired object with the values that the observed copy is to keep.
func (s *Set) Retain(desired, observed *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	return call(s, Retain, revisionOf(desired), desired, observed.Object)
}

// Healthy reports whether a copy is healthy.
func (s *Set) Healthy(observed *unstructured.Unstructured) (bool, error) {
	return call(s, InterpretHealth, func(r results) (bool, error) {
		healthy, ok := r.first.(lua.LBool)
		if !ok {
			return false, fmt.Errorf("returned %s, not true or false", typeOf(r.first))
		}
		return bool(healthy), nil
	}, observed)
}

// Completion is whether a copy that runs once has ended, and how.
type Completion struct {
	Finished, Succeeded bool
	Message             string
}

// Completion returns how a copy has ended, or zero while it runs.
func (s *Set) Completion(observed *unstructured.Unstructured) (Completion, error) {
	return call(s, InterpretCompletion, results.completion, observed)
}

// ReflectStatus returns as much of a copy's status as AggregateStatus needs.
func (s *Set) ReflectStatus(observed *unstructured.Unstructured) (map[string]any, error) {
	return call(s, InterpretStatus, func(r results) (map[string]any, error) { return r.fields("status") }, observed)
}

// Dependencies returns the objects that go wherever this one does, once each.
func (s *Set) Dependencies(obj *unstructured.Unstructured) ([]Dependency, error) {
	return call(s, InterpretDependency, results.dependencies, obj)
}

// AggregateStatus returns the whole object, with the status of all its copies.
// If that differs from the object's own only by times that the script read off
// the clock, the object's own is kept, so that nothing is written at rest.
func (s *Set) AggregateStatus(obj *unstructured.Unstructured, items []StatusItem) (*unstructured.Unstructured, error) {
	return call(s, AggregateStatus, func(r results) (*unstructured.Unstructured, error) {
		out, err := revisionOf(obj)(r)
		if err != nil {
			return nil, err
		}
		if before := obj.Object["status"]; before != nil && len(r.machine.times) > 0 && sameBut(r.machine.times, before, out.Object["status"]) {
			out.Object["status"] = runtime.DeepCopyJSONValue(before)
		}
		return out, nil
	}, obj, itemTables(items))
}

// itemTables keeps a nil list nil, which Karmada's scripts tell from an empty one.
func itemTables(items []StatusItem) any {
	if items == nil {
		return nil
	}
	tables := make([]any, len(items))
	for i, item := range items {
		tables[i] = item.table()
	}
	return tables
}

// sameBut reports whether two JSON values are equal, except where after has one of the times.
func sameBut(times []string, before, after any) bool {
	switch after := after.(type) {
	case map[string]any:
		fields, ok := before.(map[string]any)
		for name, value := range after {
			old, had := fields[name]
			ok = ok && had && sameBut(times, old, value)
		}
		return ok && len(fields) == len(after)
	case []any:
		items, ok := before.([]any)
		return ok && slices.EqualFunc(items, after, func(a, b any) bool { return sameBut(times, a, b) })
	case string:
		old, ok := before.(string)
		return ok && (old == after || slices.Contains(times, after))
	}
	return before == after
}
