package cases

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"
)

// excluded stands in an expected object for a value that is not to be compared, such as a time.
const excluded = "{{EXCLUDE}}"

func unmarshal(data json.RawMessage, into any) error {
	unknown, err := kjson.UnmarshalStrict(data, into, kjson.DisallowUnknownFields)
	return cmp.Or(err, errors.Join(unknown...))
}

// value compares typed results, and so quantities by what they are worth.
func value[T any](got T) output {
	return func(data json.RawMessage) (string, error) {
		var want T
		if err := unmarshal(data, &want); err != nil || equality.Semantic.DeepEqual(want, got) {
			return "", err
		}
		return diff(want, got)
	}
}

func inAnyOrder[T any](got []T, key func(T) string) output {
	sorted := func(items []T) []T {
		return slices.SortedStableFunc(slices.Values(items), func(a, b T) int { return cmp.Compare(key(a), key(b)) })
	}
	return func(data json.RawMessage) (string, error) {
		var want []T
		if err := unmarshal(data, &want); err != nil || equality.Semantic.DeepEqual(sorted(want), sorted(got)) {
			return "", err
		}
		return diff(sorted(want), sorted(got))
	}
}

func object(got *unstructured.Unstructured) output {
	return func(data json.RawMessage) (string, error) {
		var want map[string]any
		if err := unmarshal(data, &want); err != nil {
			return "", err
		}
		return compareFields(want, got.Object)
	}
}

// status takes an empty list or map to be the same as none. Karmada drops most
// of them from a status, and its cases expect that.
func status(got map[string]any) output {
	return func(data json.RawMessage) (string, error) {
		var want map[string]any
		if err := unmarshal(data, &want); err != nil {
			return "", err
		}
		dropEmpty(want)
		dropEmpty(got)
		return compareFields(want, got)
	}
}

func compareFields(want, got map[string]any) (string, error) {
	dropExcluded(want, got)
	if equality.Semantic.DeepEqual(want, got) {
		return "", nil
	}
	return diff(want, got)
}

// dropEmpty removes the fields that hold nothing, and reports whether that leaves value empty too.
func dropEmpty(value any) bool {
	switch v := value.(type) {
	case map[string]any:
		maps.DeleteFunc(v, func(_ string, field any) bool { return dropEmpty(field) })
		return len(v) == 0
	case []any:
		for _, item := range v {
			dropEmpty(item)
		}
		return len(v) == 0
	}
	return false
}

// dropExcluded removes from both values the fields that want excludes.
func dropExcluded(want, got any) {
	switch want := want.(type) {
	case map[string]any:
		gotFields, _ := got.(map[string]any)
		for name, field := range want {
			if field == excluded {
				delete(want, name)
				delete(gotFields, name)
			}
			dropExcluded(field, gotFields[name])
		}
	case []any:
		gotItems, _ := got.([]any)
		for i := range min(len(want), len(gotItems)) {
			dropExcluded(want[i], gotItems[i])
		}
	}
}

// diff returns the lines of YAML in which two values differ, with a few around them.
func diff(want, got any) (string, error) {
	var lines [2][]string
	for i, v := range []any{want, got} {
		text, err := yaml.Marshal(v)
		if err != nil {
			return "", err
		}
		lines[i] = slices.Collect(strings.Lines(string(text)))
	}
	text, err := difflib.GetUnifiedDiffString(difflib.UnifiedDiff{A: lines[0], B: lines[1], Context: 3})
	if err == nil && text == "" {
		err = errors.New("differs from the result in the type of a value")
	}
	return strings.TrimSuffix(text, "\n"), err
}
