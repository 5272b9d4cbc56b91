package interpreter

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// Manifests are edited as maps. A trip through Go types would lose the fields
// that a newer hub has, and add empty ones, which Atoll would then own.

// read converts the object at a path. What is missing reads as zero.
func read[T any](object map[string]any, path ...string) (T, error) {
	var out T
	value, _, err := unstructured.NestedFieldNoCopy(object, path...)
	if err != nil || value == nil {
		return out, err
	}
	fields, ok := value.(map[string]any)
	if !ok {
		return out, fmt.Errorf("%s is not an object", strings.Join(path, "."))
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &out); err != nil {
		return out, fmt.Errorf("reading %s: %w", strings.Join(path, "."), err)
	}
	return out, nil
}

// fieldsOf is the reverse of read.
func fieldsOf[T any](value T) (map[string]any, error) {
	return runtime.DefaultUnstructuredConverter.ToUnstructured(&value)
}

// at returns the value at a path without copying it, or zero if there is none of that type.
func at[T any](object map[string]any, path ...string) T {
	value, _, _ := unstructured.NestedFieldNoCopy(object, path...)
	typed, _ := value.(T)
	return typed
}

// objectAt returns the object at a path, or nil. Changing it changes the whole.
func objectAt(object map[string]any, path ...string) map[string]any {
	return at[map[string]any](object, path...)
}

// itemsAt returns the objects in the list at a path. Changing one changes the whole.
func itemsAt(object map[string]any, path ...string) []map[string]any {
	var items []map[string]any
	for _, item := range at[[]any](object, path...) {
		if fields, ok := item.(map[string]any); ok {
			items = append(items, fields)
		}
	}
	return items
}

// countAt returns the replica count at a path.
func countAt(object map[string]any, fallback int32, path ...string) (int32, error) {
	value, _, err := unstructured.NestedFieldNoCopy(object, path...)
	if err != nil || value == nil {
		return fallback, err
	}
	count, ok := value.(int64)
	if !ok || count < 0 || count > math.MaxInt32 {
		return 0, fmt.Errorf("%s is %v, and must be a whole number from 0 to %d", strings.Join(path, "."), value, math.MaxInt32)
	}
	return int32(count), nil
}

// withCount returns a copy of a manifest with a replica count at a path.
func withCount(manifest *unstructured.Unstructured, count int32, path ...string) (*unstructured.Unstructured, error) {
	revised := manifest.DeepCopy()
	if err := unstructured.SetNestedField(revised.Object, int64(count), path...); err != nil {
		return nil, fmt.Errorf("setting %s: %w", strings.Join(path, "."), err)
	}
	return revised, nil
}

// dropKeys removes keys from a map in parent, and the map if that empties it.
func dropKeys(parent map[string]any, name string, keys ...string) {
	fields := objectAt(parent, name)
	for _, key := range keys {
		delete(fields, key)
	}
	if len(fields) == 0 {
		delete(parent, name)
	}
}

// dropItems removes objects from a list in parent, and the list if that empties it.
func dropItems(parent map[string]any, name string, drop func(item map[string]any) bool) {
	kept := slices.DeleteFunc(at[[]any](parent, name), func(item any) bool {
		fields, ok := item.(map[string]any)
		return ok && drop(fields)
	})
	if len(kept) == 0 {
		delete(parent, name)
		return
	}
	parent[name] = kept
}

// walk visits every object within a JSON value, outermost first.
func walk(value any, visit func(map[string]any)) {
	switch value := value.(type) {
	case map[string]any:
		visit(value)
		for _, field := range value {
			walk(field, visit)
		}
	case []any:
		for _, item := range value {
			walk(item, visit)
		}
	}
}
