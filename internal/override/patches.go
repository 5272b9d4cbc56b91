package override

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

type metadataOverrider struct {
	field  string
	change v1alpha1.MetadataOverride
}

func (o metadataOverrider) validate() error {
	if err := checkKeys(append(slices.Sorted(maps.Keys(o.change.Set)), o.change.Remove...)); err != nil {
		return err
	}
	return checkVariables(o.change.Set)
}

func (o metadataOverrider) apply(object *unstructured.Unstructured, vars variables) error {
	set, err := expand(o.change.Set, vars)
	if err != nil {
		return err
	}
	metadata := child(object.Object, "metadata")
	entries := child(metadata, o.field)
	for _, key := range o.change.Remove {
		delete(entries, key)
	}
	for key, value := range set {
		entries[key] = value
	}
	if len(entries) == 0 {
		delete(metadata, o.field)
	}
	return nil
}

type mergePatcher json.RawMessage

func (p mergePatcher) validate() error {
	var patch map[string]any
	if utiljson.Unmarshal(p, &patch) != nil {
		return errors.New("a merge patch must be a map")
	}
	return checkMergePatch(patch)
}

func (p mergePatcher) apply(object *unstructured.Unstructured, vars variables) error {
	patch, err := expand(json.RawMessage(p), vars)
	if err != nil {
		return err
	}
	return rewriteJSON(object, func(document []byte) ([]byte, error) { return jsonpatch.MergePatch(document, patch) })
}

type jsonPatcher v1alpha1.PatchOperation

func (p jsonPatcher) validate() error { return checkOperation(v1alpha1.PatchOperation(p)) }

func (p jsonPatcher) apply(object *unstructured.Unstructured, vars variables) (err error) {
	if p.Value, err = expand(p.Value, vars); err == nil {
		err = rewriteJSON(object, p.patch)
	}
	switch {
	case err == nil:
		return nil
	case p.From != "":
		return fmt.Errorf("%s %s to %s: %w", p.Op, p.From, p.Path, err)
	}
	return fmt.Errorf("%s %s: %w", p.Op, p.Path, err)
}

func (p jsonPatcher) patch(document []byte) ([]byte, error) {
	data, err := json.Marshal([]jsonPatcher{p})
	if err != nil {
		return nil, err
	}
	patch, err := jsonpatch.DecodePatch(data)
	if err != nil {
		return nil, err
	}
	// Unlike the library's defaults, these options keep to the RFC.
	return patch.ApplyWithOptions(document, &jsonpatch.ApplyOptions{})
}

var errMisfit = errors.New("the patch does not fit the object")

// rewriteJSON words a patch's errors itself, since the library's may quote the document.
func rewriteJSON(object *unstructured.Unstructured, patch func(document []byte) ([]byte, error)) (err error) {
	defer func() {
		if recover() != nil { // The library panics on some patches, such as a test of a list against one with a null.
			err = errMisfit
		}
	}()
	document, err := json.Marshal(object.Object)
	if err != nil {
		return err
	}
	var patched map[string]any
	switch document, err = patch(document); {
	case errors.Is(err, jsonpatch.ErrTestFailed):
		return errors.New("the object has another value there")
	case errors.Is(err, jsonpatch.ErrMissing), errors.Is(err, jsonpatch.ErrInvalidIndex):
		return errors.New("the object has no such path")
	case err != nil, utiljson.Unmarshal(document, &patched) != nil:
		return errMisfit
	}
	object.Object = patched
	return nil
}
