package override

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// containers returns an object's containers and init containers: those of one
// name, or all. They are known by their shape, so any kind's are found.
func containers(object *unstructured.Unstructured, name string) []map[string]any {
	var found []map[string]any
	var search func(field string, value any)
	search = func(field string, value any) {
		switch value := value.(type) {
		case []any:
			for _, item := range value {
				own, isNamed := nameOf(item)
				if !isNamed || (field != "containers" && field != "initContainers") {
					search("", item)
				} else if name == "" || name == own {
					found = append(found, item.(map[string]any))
				}
			}
		case map[string]any:
			for _, inner := range slices.Sorted(maps.Keys(value)) {
				if !slices.Contains(fixedFields, inner) {
					search(inner, value[inner])
				}
			}
		}
	}
	search("", object.Object)
	return found
}

func nameOf(item any) (string, bool) {
	fields, _ := item.(map[string]any)
	name, isNamed := fields["name"].(string)
	return name, isNamed
}

// setList leaves no empty list behind, since a member would not store one.
func setList(container map[string]any, field string, items []any) {
	if container[field] = items; len(items) == 0 {
		delete(container, field)
	}
}

type envOverrider v1alpha1.EnvOverride

func (o envOverrider) validate() error { return checkVariables(o.Value, o.ValueFrom) }

func (o envOverrider) apply(object *unstructured.Unstructured, vars variables) error {
	written := corev1.EnvVar{ValueFrom: o.ValueFrom}
	if o.Value != nil {
		written.Value = *o.Value
	}
	var entry map[string]any
	if err := recode(written, &entry); err != nil {
		return err
	}
	if _, err := vars.inValue(entry); err != nil {
		return err
	}
	entry["name"] = o.Name

	same := func(item any) bool { name, _ := nameOf(item); return name == o.Name }
	for _, container := range containers(object, o.Container) {
		env, _ := container["env"].([]any)
		// A later variable may refer to this one, so it keeps its place.
		at := slices.IndexFunc(env, same)
		if env = slices.DeleteFunc(env, same); at < 0 {
			at = len(env)
		}
		if !o.Remove {
			env = slices.Insert(env, at, runtime.DeepCopyJSONValue(entry))
		}
		setList(container, "env", env)
	}
	return nil
}

type listOverrider struct {
	field  string
	change v1alpha1.ListOverride
}

func (o listOverrider) validate() error { return checkVariables(o.change) }

func (o listOverrider) apply(object *unstructured.Unstructured, vars variables) error {
	change, err := expand(o.change, vars)
	if err != nil {
		return err
	}
	for _, container := range containers(object, change.Container) {
		items, _ := container[o.field].([]any)
		if change.Set != nil {
			items = appendText(nil, change.Set)
		}
		items = slices.DeleteFunc(items, func(item any) bool {
			text, isText := item.(string)
			return isText && slices.Contains(change.Remove, text)
		})
		setList(container, o.field, appendText(items, change.Append))
	}
	return nil
}

func appendText(items []any, texts []string) []any {
	for _, text := range texts {
		items = append(items, text)
	}
	return items
}
