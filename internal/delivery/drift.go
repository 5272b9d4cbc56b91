package delivery

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/members"
)

// Drift is judged by ownership and not by value. Whoever changes or removes a
// field takes it out of Atoll's managed fields, while defaults, sidecars and the
// rewrites of a member's own admission do not. So no dry run and no schema is
// needed, and what a member adds is never fought over.

// fieldSet is a tree of managed fields, in the format FieldsV1.
type fieldSet map[string]fieldSet

func isOurs(e metav1.ManagedFieldsEntry) bool {
	return e.Manager == v1alpha1.FieldManager && e.Operation == metav1.ManagedFieldsOperationApply
}

func rawFields(e metav1.ManagedFieldsEntry) []byte {
	if e.FieldsV1 == nil {
		return nil
	}
	return e.FieldsV1.GetRawBytes()
}

func fieldsOf(e metav1.ManagedFieldsEntry) (fields fieldSet) {
	_ = json.Unmarshal(rawFields(e), &fields) // What cannot be read is not owned.
	return fields
}

func ours(managers []metav1.ManagedFieldsEntry) (entry metav1.ManagedFieldsEntry) {
	if at := slices.IndexFunc(managers, isOurs); at >= 0 {
		entry = managers[at]
	}
	return entry
}

// hashOwned changes whenever the set of fields that Atoll owns does.
func hashOwned(managers []metav1.ManagedFieldsEntry) uint64 {
	h := fnv.New64a()
	_, _ = h.Write(rawFields(ours(managers))) // A hash never fails.
	return h.Sum64()
}

// lostFields returns the paths of the work's fields that Atoll does not own.
func lostFields(work *unstructured.Unstructured, managers []metav1.ManagedFieldsEntry) []string {
	owned, others := fieldsOf(ours(managers)), fieldSet{}
	for _, manager := range managers {
		if !isOurs(manager) {
			others.merge(fieldsOf(manager))
		}
	}
	return append(unowned(work, owned), supplanted("", work.Object, owned, others)...)
}

func (f fieldSet) merge(other fieldSet) {
	for name, fields := range other {
		if f[name] == nil {
			f[name] = fieldSet{}
		}
		f[name].merge(fields)
	}
}

// supplanted returns the maps without leaves, such as `emptyDir: {}`, that others
// have overwritten or put another field in place of. That Atoll does not own one
// proves nothing: a server may not have recorded it, and adding to it takes it away.
func supplanted(path string, value any, owned, others fieldSet) (paths []string) {
	if len(owned) == 0 || len(others) == 0 {
		return nil
	}
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			at, mine, theirs := path+"."+key, owned["f:"+key], others["f:"+key]
			switch _, isMap := value[key].(map[string]any); {
			case mine != nil:
				paths = append(paths, supplanted(at, value[key], mine, theirs)...)
			case !isMap || at == ".status" || len(walk(at, value[key], nil)) > 0:
			case theirs == nil && others.addsTo(value), theirs != nil && len(theirs) == 0:
				paths = append(paths, at)
			}
		}
	case []any:
		for i, item := range value {
			paths = append(paths, supplanted(path+"["+strconv.Itoa(i)+"]", item, owned.item(item), others.item(item))...)
		}
	}
	return paths
}

// addsTo reports whether the set holds a field that an object lacks.
func (f fieldSet) addsTo(object map[string]any) bool {
	for name := range f {
		if key, isField := strings.CutPrefix(name, "f:"); isField && object[key] == nil {
			return true
		}
	}
	return false
}

func unowned(work *unstructured.Unstructured, fields fieldSet) []string {
	if len(fields) == 0 {
		fields = nil
	}
	// An object's identity is never among its managed fields.
	identity := []string{".apiVersion", ".kind", ".metadata.name", ".metadata.namespace"}
	return slices.DeleteFunc(walk("", work.Object, fields), func(path string) bool { return slices.Contains(identity, path) })
}

// walk returns the leaves of a JSON value that fields does not hold. A nil set
// holds nothing, and an empty one holds the value whole.
func walk(path string, value any, fields fieldSet) (missing []string) {
	if value == nil || fields != nil && len(fields) == 0 {
		return nil
	}
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			missing = append(missing, walk(path+"."+key, value[key], fields["f:"+key])...)
		}
	case []any:
		for i, item := range value {
			missing = append(missing, walk(path+"["+strconv.Itoa(i)+"]", item, fields.item(item))...)
		}
	default:
		if fields == nil {
			missing = append(missing, path)
		}
	}
	return missing
}

// item finds a list's item by its value, or by its keys. A key that the item
// leaves out, such as a port's protocol, was defaulted and matches anything.
func (f fieldSet) item(item any) fieldSet {
	object, isObject := item.(map[string]any)
	if !isObject {
		return f["v:"+encode(item)]
	}
	var matches fieldSet
	for name, fields := range f {
		var keys map[string]json.RawMessage
		if text, keyed := strings.CutPrefix(name, "k:"); !keyed || json.Unmarshal([]byte(text), &keys) != nil {
			continue
		}
		maps.DeleteFunc(keys, func(key string, want json.RawMessage) bool {
			return object[key] == nil || encode(object[key]) == string(want)
		})
		if len(keys) == 0 {
			if matches == nil {
				matches = fieldSet{}
			}
			maps.Copy(matches, fields)
		}
	}
	return matches
}

func encode(value any) string {
	data, _ := json.Marshal(value) // It came from JSON.
	return string(data)
}

// describeDrift says what happened to a copy, and who did it where that is known.
func (w wanted) describeDrift(found *members.Copy) string {
	if found == nil {
		return "someone deleted the copy"
	}
	lost := w.lost(found)
	if len(lost) == 0 {
		return "someone changed the copy's stamp"
	}
	owned, all := fieldsOf(ours(found.Managers)), unowned(w.Object, nil)
	for _, manager := range found.Managers {
		theirs := fieldsOf(manager)
		notTheirs, replaced := unowned(w.Object, theirs), supplanted("", w.Object.Object, owned, theirs)
		if at := slices.IndexFunc(lost, func(path string) bool {
			return slices.Contains(all, path) && !slices.Contains(notTheirs, path) || !isOurs(manager) && slices.Contains(replaced, path)
		}); at >= 0 {
			return fmt.Sprintf("the field manager %q changed %s", manager.Manager, lost[at])
		}
	}
	return "someone removed " + lost[0]
}
