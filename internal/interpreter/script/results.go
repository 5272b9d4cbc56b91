package script

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"

	lua "github.com/yuin/gopher-lua"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Components and dependencies are recorded in a binding, which must stay small.
const (
	maxComponents   = 256
	maxDependencies = 1024
)

// decodeSteps is the charge for decoding one item of a list.
const decodeSteps = 50

// fields returns the first result, which must be a map.
func (r results) fields(name string) (map[string]any, error) {
	value, err := r.machine.fromLua(r.first, name)
	if err != nil {
		return nil, err
	}
	fields, ok := value.(map[string]any)
	if !ok {
		return nil, fmt.Errorf("returned %s, not the %s", shapeOf(r.first), name)
	}
	return fields, nil
}

func shapeOf(v lua.LValue) string {
	if v.Type() == lua.LTTable {
		return "a list"
	}
	return typeOf(v)
}

// list decodes the first result, which must be a list.
func list[T any](r results, name string) ([]T, error) {
	t, ok := r.first.(*lua.LTable)
	if !ok {
		return nil, fmt.Errorf("returned %s, not a list of %s", typeOf(r.first), name)
	}
	value, err := r.machine.fromLua(t, name)
	if err != nil || isEmpty(value) {
		return nil, err
	}
	items, ok := value.([]any)
	if !ok {
		return nil, fmt.Errorf("returned a map, not a list of %s", name)
	}
	out := make([]T, len(items))
	for i, item := range items {
		r.machine.step(decodeSteps)
		if err := decode(item, fmt.Sprintf("%s.%d", name, i+1), &out[i], unmarshalStrict); err != nil {
			return nil, err
		}
	}
	return out, nil
}

func (r results) replicas() (Component, error) {
	n, ok := r.first.(lua.LNumber)
	if !ok {
		return Component{}, fmt.Errorf("returned %s, not a number of replicas", typeOf(r.first))
	}
	if n < 0 || n > math.MaxInt32 || float64(n) != math.Trunc(float64(n)) {
		return Component{}, fmt.Errorf("returned %s replicas, not a whole number from 0 to %d", n, math.MaxInt32)
	}
	c := Component{Replicas: int32(n)}
	value, err := r.machine.fromLua(r.second, "requirements")
	if err != nil {
		return Component{}, err
	}
	err = decode(value, "requirements", &c.Requirements, unmarshalStrict)
	return c, err
}

func (r results) completion() (Completion, error) {
	succeeded, finished := r.first.(lua.LBool)
	if !finished && r.first != lua.LNil {
		return Completion{}, fmt.Errorf("returned %s, not true, false or nil", typeOf(r.first))
	}
	message, ok := r.second.(lua.LString)
	if !ok && r.second != lua.LNil {
		return Completion{}, fmt.Errorf("returned %s as the message, not a string", typeOf(r.second))
	}
	if !finished {
		return Completion{}, nil
	}
	return Completion{Finished: true, Succeeded: bool(succeeded), Message: strings.ToValidUTF8(string(message), "\uFFFD")}, nil
}

func (r results) components() ([]Component, error) {
	if r.first == lua.LNil {
		return nil, nil
	}
	components, err := list[Component](r, "components")
	if len(components) > maxComponents {
		return nil, fmt.Errorf("returned %d components, and may return %d", len(components), maxComponents)
	}
	seen := map[string]bool{}
	for i, c := range components {
		if c.Replicas < 0 {
			return nil, fmt.Errorf("components.%d.replicas is negative", i+1)
		}
		if c.Name == "" || seen[c.Name] {
			return nil, fmt.Errorf("components.%d needs a name of its own", i+1)
		}
		seen[c.Name] = true
	}
	return components, err
}

func (r results) dependencies() ([]Dependency, error) {
	dependencies, err := list[Dependency](r, "dependencies")
	var distinct []Dependency
	seen := map[string]bool{}
	for i, d := range dependencies {
		if err := d.validate(); err != nil {
			return nil, fmt.Errorf("dependencies.%d %w", i+1, err)
		}
		if key := d.String(); !seen[key] {
			seen[key], distinct = true, append(distinct, d)
		}
	}
	if len(distinct) > maxDependencies {
		return nil, fmt.Errorf("returned %d dependencies, and may return %d", len(distinct), maxDependencies)
	}
	return distinct, err
}

func (d Dependency) validate() error {
	if version, err := schema.ParseGroupVersion(d.APIVersion); err != nil || version.Version == "" || d.Kind == "" {
		return errors.New("needs an apiVersion and a kind")
	}
	if d.Name == "" && d.LabelSelector == nil {
		return errors.New("needs a name or a labelSelector")
	}
	if _, err := metav1.LabelSelectorAsSelector(d.LabelSelector); err != nil {
		return fmt.Errorf("has a bad labelSelector: %w", err)
	}
	return nil
}

// revisionOf reads a result that must still be the same object as the original.
func revisionOf(original *unstructured.Unstructured) func(results) (*unstructured.Unstructured, error) {
	return func(r results) (*unstructured.Unstructured, error) {
		fields, err := r.fields("object")
		if err != nil {
			return nil, err
		}
		for _, path := range [][]string{{"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "namespace"}} {
			if !reflect.DeepEqual(field(original.Object, path), field(fields, path)) {
				return nil, errors.New("changed the object's " + strings.Join(path, "."))
			}
		}
		for _, name := range []string{"labels", "annotations"} {
			if _, _, err := unstructured.NestedNullCoercingStringMap(fields, "metadata", name); err != nil {
				return nil, fmt.Errorf("object.metadata.%s is not a map of strings", name)
			}
		}
		if _, ok := fields["status"].(map[string]any); !ok && fields["status"] != nil {
			return nil, errors.New("object.status is not a map")
		}
		return &unstructured.Unstructured{Object: fields}, nil
	}
}

// field returns the value at a path, or nil if there is none.
func field(value any, path []string) any {
	for _, name := range path {
		fields, _ := value.(map[string]any)
		value = fields[name]
	}
	return value
}
