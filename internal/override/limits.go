package override

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

const (
	// maxSize is the largest request that an API server takes.
	maxSize   = 3 << 20
	ownPrefix = "atoll.io/"
)

var (
	fixedFields  = []string{"apiVersion", "kind", "metadata", "status"}
	openMetadata = []string{"labels", "annotations"}

	errFixed      = errors.New("an override cannot change apiVersion, kind, status or metadata, other than single labels and annotations")
	errOwnKey     = errors.New("keys under " + ownPrefix + " are Atoll's own")
	errPrivileged = errors.New("only a ClusterOverridePolicy may select RBAC kinds, ResourceQuota, LimitRange or FleetQuota")
	errTooLarge   = fmt.Errorf("the result is larger than the limit of %d MiB", maxSize>>20)
)

// Privileged reports whether a kind grants or bounds rights, which puts it
// beyond a namespaced override.
func Privileged(kind schema.GroupKind) bool {
	switch kind.Group {
	case rbacv1.GroupName:
		return true
	case v1alpha1.GroupVersion.Group:
		return kind.Kind == "FleetQuota"
	}
	return kind.Group == "" && (kind.Kind == "ResourceQuota" || kind.Kind == "LimitRange")
}

// checkReach holds a rule to its policy's scope, since it may come from storage
// rather than from Select.
func (r Rule) checkReach(object *unstructured.Unstructured) error {
	switch {
	case r.Policy.Kind == v1alpha1.ClusterOverridePolicyKind:
		return nil
	case r.Namespace == "" || r.Namespace != object.GetNamespace():
		return fmt.Errorf("the object is outside the policy's namespace %q", r.Namespace)
	case Privileged(object.GroupVersionKind().GroupKind()):
		return errPrivileged
	}
	return nil
}

// fixedPart returns all that must be the same after an override, by path.
// That includes Atoll's labels and annotations in templates, by which it knows its pods.
func fixedPart(object map[string]any) map[string]any {
	fixed := map[string]any{"apiVersion": object["apiVersion"], "kind": object["kind"], "status": object["status"]}
	metadata, _ := object["metadata"].(map[string]any)
	for name, value := range metadata {
		if !slices.Contains(openMetadata, name) {
			fixed["metadata."+name] = value
		}
	}
	gatherOwnKeys(object, "", fixed)
	return fixed
}

func gatherOwnKeys(fields map[string]any, path string, into map[string]any) {
	open := strings.HasSuffix(path, "metadata.labels.") || strings.HasSuffix(path, "metadata.annotations.")
	for name, value := range fields {
		if open && strings.HasPrefix(name, ownPrefix) {
			into[path+name] = value
		} else if inner, isMap := value.(map[string]any); isMap {
			gatherOwnKeys(inner, path+name+".", into)
		}
	}
}

// checkResult judges an object after a step, against its fixed part from before.
func checkResult(object, before map[string]any) error {
	if remaining(object, maxSize) < 0 {
		return errTooLarge
	}
	after := fixedPart(object)
	for _, side := range []map[string]any{before, after} {
		for _, path := range slices.Sorted(maps.Keys(side)) {
			switch {
			case reflect.DeepEqual(before[path], after[path]):
			case strings.Contains(path, ownPrefix):
				return fmt.Errorf("%s: %w", path, errOwnKey)
			default:
				return fmt.Errorf("%s: %w", path, errFixed)
			}
		}
	}
	return checkMetadata(object)
}

// checkMetadata matters because Unstructured reads labels with one bad entry as none at all.
func checkMetadata(object map[string]any) error {
	metadata, _ := object["metadata"].(map[string]any)
	for _, field := range openMetadata {
		entries, _ := metadata[field].(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			text, isText := entries[key].(string)
			if !isText {
				return fmt.Errorf("metadata.%s[%s]: the value is not text", field, key)
			}
			if field == "labels" && len(validation.IsValidLabelValue(text)) > 0 {
				return fmt.Errorf("metadata.labels[%s]: a label's value is at most 63 letters, digits, '-', '_' and '.'", key)
			}
		}
	}
	return nil
}

// remaining takes about the length of a value's JSON from a budget, and stops once that is spent.
func remaining(value any, budget int) int {
	const punctuation = 3
	budget -= punctuation
	switch value := value.(type) {
	case string:
		budget -= len(value)
	case []any:
		for i := 0; i < len(value) && budget >= 0; i++ {
			budget = remaining(value[i], budget)
		}
	case map[string]any:
		for name, inner := range value {
			if budget = remaining(inner, budget-len(name)-punctuation); budget < 0 {
				break
			}
		}
	}
	return budget
}
