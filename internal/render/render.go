// Package render computes works: the exact manifest that one member is sent.
// Works are never stored. The package is pure.
package render

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/override"
)

// overridesKey is where a manifest's JSON holds its overrides, beside the object's own fields.
const overridesKey = "atoll.io/overrides"

// Manifest is one revision of what a source sends to members, before anything
// is fitted to a cluster. It is kept as JSON, at a fraction of a map's size.
type Manifest struct {
	JSON []byte
	// Revision is a hash of JSON.
	Revision string
}

// NewManifest freezes an object with the overrides that apply to it, so that an
// edit of either makes a new revision.
func NewManifest(object *unstructured.Unstructured, overrides ...override.Rule) (Manifest, error) {
	if _, taken := object.Object[overridesKey]; taken {
		return Manifest{}, fmt.Errorf("the top-level field %q is reserved for Atoll", overridesKey)
	}
	if len(overrides) == 0 {
		return freeze(object.Object)
	}
	fields := maps.Clone(object.Object)
	fields[overridesKey] = overrides
	data, err := json.Marshal(fields)
	if err != nil {
		return Manifest{}, err
	}
	return ReadManifest(data)
}

func freeze(fields map[string]any) (Manifest, error) {
	data, err := json.Marshal(fields)
	return Manifest{JSON: data, Revision: digest(data)}, err
}

// ReadManifest takes a manifest's JSON back, however it was formatted meanwhile.
func ReadManifest(data []byte) (Manifest, error) {
	object := &unstructured.Unstructured{}
	if err := object.UnmarshalJSON(data); err != nil {
		return Manifest{}, err
	}
	return freeze(object.Object)
}

// Concealed returns the manifest with a revision that changes along with a
// version and tells nothing of the content. A hash of a Secret could be guessed at.
func (m Manifest) Concealed(version string, overrides []override.Rule) (Manifest, error) {
	data, err := json.Marshal(overrides)
	m.Revision = digest(append(data, version...))
	return m, err
}

// Open returns a fresh copy of the manifest's object, and its overrides.
func (m Manifest) Open() (*unstructured.Unstructured, []override.Rule, error) {
	object := &unstructured.Unstructured{}
	if err := object.UnmarshalJSON(m.JSON); err != nil {
		return nil, nil, fmt.Errorf("reading revision %s: %w", m.Revision, err)
	}
	if object.Object[overridesKey] == nil {
		return object, nil, nil
	}
	delete(object.Object, overridesKey)
	var frozen struct {
		Overrides []override.Rule `json:"atoll.io/overrides"`
	}
	if err := json.Unmarshal(m.JSON, &frozen); err != nil {
		return nil, nil, fmt.Errorf("reading the overrides of revision %s: %w", m.Revision, err)
	}
	return object, frozen.Overrides, nil
}

// Work is the manifest for one cluster, without its stamp.
type Work struct {
	Object *unstructured.Unstructured
	// Digest is a hash of Object.
	Digest string
}

// For returns one member's work: the manifest, then the member's share of the
// replicas, then the overrides, then the rebalancer's adjustment.
func For(manifest Manifest, kind interpreter.Interpreter, spec *v1alpha1.ResourceBindingSpec, cluster override.Cluster) (Work, error) {
	object, overrides, err := manifest.Open()
	if err != nil {
		return Work{}, err
	}
	if assignment, _ := spec.Assignment(cluster.Name); !spec.Whole {
		if object, err = kind.Revise(object, assignment.Running()); err != nil {
			return Work{}, err
		}
	}
	if object, err = override.Apply(object, overrides, cluster); err != nil {
		return Work{}, err
	}
	if adjustment := spec.AdjustmentIn(cluster.Name); adjustment != nil {
		if err := adjust(object, *adjustment); err != nil {
			return Work{}, err
		}
	}
	leavePriorityToClasses(object)
	if len(spec.Companions) > 0 {
		keys := make([]string, len(spec.Companions))
		for i, companion := range spec.Companions {
			keys[i] = BindingKey(companion).String()
		}
		object.SetAnnotations(merged(object.GetAnnotations(), map[string]string{v1alpha1.CompanionsAnnotation: strings.Join(keys, ",")}))
	}
	frozen, err := NewManifest(object)
	return Work{Object: object, Digest: frozen.Revision}, err
}

// digest is stored in bindings and stamps. If it changed, so would every copy.
func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:12])
}
