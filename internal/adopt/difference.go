package adopt

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/atoll-fleet/atoll/internal/interpreter"
)

const unset = "unset"

// A difference is one field in which two manifests disagree, with its values in JSON.
type difference struct{ path, left, right string }

// differences never holds a Secret's values.
func differences(left, right *unstructured.Unstructured) (found []difference) {
	l, r := map[string]string{}, map[string]string{}
	flatten(l, "", left.Object)
	flatten(r, "", right.Object)
	all := maps.Clone(l)
	maps.Copy(all, r)
	show := func(value string) string {
		switch {
		case value == "":
			return unset
		case isSecret(referenceTo(left)):
			return withheld
		case len(value) > 80:
			return fmt.Sprintf("%.77s...", value)
		}
		return value
	}
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if l[path] != r[path] {
			found = append(found, difference{path, show(l[path]), show(r[path])})
		}
	}
	return found
}

func flatten(into map[string]string, path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, child := range value {
			flatten(into, path+"."+key, child)
		}
	case []any:
		for i, child := range value {
			flatten(into, fmt.Sprintf("%s[%d]", path, i), child)
		}
	default:
		encoded, _ := json.Marshal(value) // It was decoded from JSON.
		into[path] = string(encoded)
	}
}

// conflict returns the first difference that would keep a manifest from taking
// over an object as it is. As in delivery, annotations and further labels do not.
func conflict(manifest, existing *unstructured.Unstructured) (difference, bool) {
	for _, d := range differences(manifest, existing) {
		if !strings.HasPrefix(d.path, ".metadata.") || strings.HasPrefix(d.path, ".metadata.labels.") && d.left != unset && d.right != unset {
			return d, true
		}
	}
	return difference{}, false
}

// unscaled returns an object's manifest without its replica count, and what it needs with it.
func unscaled(kind interpreter.Interpreter, object *unstructured.Unstructured) (*unstructured.Unstructured, interpreter.Needs, error) {
	manifest, err := kind.Manifest(object)
	if err != nil {
		return nil, interpreter.Needs{}, err
	}
	needs, err := kind.Needs(manifest)
	if err == nil && needs.Division == interpreter.Divisible {
		manifest, err = kind.Revise(manifest, 0)
	}
	return manifest, needs, err
}

// countOf is 1 for an object that has no replicas to divide.
func countOf(needs interpreter.Needs) int32 {
	if needs.Division == interpreter.Divisible {
		return needs.Components[0].Replicas
	}
	return 1
}
