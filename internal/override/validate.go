package override

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/selection"
)

var pointerForm = regexp.MustCompile(`^(/([^/~]|~[01])+)+$`)

// Validate finds the mistakes in a rule that need no object or cluster to show.
// Its error starts with the field at fault.
func Validate(rule v1alpha1.OverrideRule) error {
	if _, err := selection.Clusters(rule.ClusterMatch); err != nil {
		return err
	}
	for _, s := range steps(rule.Overriders) {
		if err := s.validate(); err != nil {
			return fmt.Errorf("%s: %w", s.field, err)
		}
	}
	return nil
}

// checkVariables checks the form of the variables in every string of a value.
func checkVariables(values ...any) error {
	var loose any
	if err := recode(values, &loose); err != nil {
		return err
	}
	_, err := variables(anyCluster).inValue(loose)
	return err
}

func checkKeys(keys []string) error {
	for _, key := range keys {
		if strings.HasPrefix(key, ownPrefix) {
			return fmt.Errorf("%s: %w", key, errOwnKey)
		}
		// Kubernetes lets the prefix of an annotation's key have capitals.
		if problems := validation.IsQualifiedName(strings.ToLower(key)); len(problems) > 0 {
			return fmt.Errorf("%q is not a valid key: %s", key, problems[0])
		}
	}
	return nil
}

// segments takes a JSON pointer apart.
func segments(pointer string) ([]string, error) {
	if !pointerForm.MatchString(pointer) {
		return nil, fmt.Errorf("%q is not a path below the object's root, such as /spec/paused", pointer)
	}
	parts := strings.Split(pointer[1:], "/")
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(strings.ReplaceAll(part, "~1", "/"), "~0", "~")
	}
	return parts, nil
}

func checkReadable(pointer string) error {
	_, err := segments(pointer)
	return err
}

func checkWritable(pointer string) error {
	path, err := segments(pointer)
	switch {
	case err != nil:
		return err
	case len(path) > 2 && path[0] == "metadata" && slices.Contains(openMetadata, path[1]):
		return checkKeys(path[2:3])
	case slices.Contains(fixedFields, path[0]):
		return fmt.Errorf("%s: %w", pointer, errFixed)
	}
	return nil
}

func checkOperation(op v1alpha1.PatchOperation) error {
	checkPath, checkFrom, takesValue := checkWritable, (func(string) error)(nil), false
	switch op.Op {
	case v1alpha1.PatchAdd, v1alpha1.PatchReplace:
		takesValue = true
	case v1alpha1.PatchTest:
		checkPath, takesValue = checkReadable, true
	case v1alpha1.PatchMove:
		checkFrom = checkWritable
	case v1alpha1.PatchCopy:
		checkFrom = checkReadable
	case v1alpha1.PatchRemove:
	default:
		return fmt.Errorf("%q is not an operation of JSON patch", op.Op)
	}
	if takesValue != (op.Value != nil) {
		return errors.New("add, replace and test need a value, and the others take none")
	}
	if err := checkPath(op.Path); err != nil {
		return err
	}
	if checkFrom != nil {
		return checkFrom(op.From)
	}
	return checkVariables(op.Value)
}

func checkMergePatch(patch map[string]any) error {
	for _, name := range fixedFields {
		value, present := patch[name]
		metadata, isMap := value.(map[string]any)
		if present && (name != "metadata" || !isMap) {
			return fmt.Errorf("%s: %w", name, errFixed)
		}
		for _, field := range slices.Sorted(maps.Keys(metadata)) {
			entries, isMap := metadata[field].(map[string]any)
			if !isMap || !slices.Contains(openMetadata, field) {
				return fmt.Errorf("metadata.%s: %w", field, errFixed)
			}
			if err := checkKeys(slices.Sorted(maps.Keys(entries))); err != nil {
				return err
			}
		}
	}
	return checkVariables(patch)
}
