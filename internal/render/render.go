// Package render computes works: the exact manifest that one member is sent.
// Works are never stored. The package is pure.
package render

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Manifest is one revision of what a source sends to members, before anything
// is fitted to a cluster. It is kept as JSON, at a fraction of a map's size.
type Manifest struct {
	JSON []byte
	// Revision is a hash of JSON.
	Revision string
}

// NewManifest freezes an object.
func NewManifest(object *unstructured.Unstructured) (Manifest, error) {
	data, err := json.Marshal(object.Object)
	if err != nil {
		return Manifest{}, err
	}
	return Manifest{JSON: data, Revision: digest(data)}, nil
}

// Object returns a fresh copy of the manifest's object.
func (m Manifest) Object() (*unstructured.Unstructured, error) {
	object := &unstructured.Unstructured{}
	if err := object.UnmarshalJSON(m.JSON); err != nil {
		return nil, fmt.Errorf("reading revision %s: %w", m.Revision, err)
	}
	return object, nil
}

// Work is the manifest for one cluster, without its stamp.
type Work struct {
	Object *unstructured.Unstructured
	// Digest is a hash of Object.
	Digest string
}

// For returns the work of a cluster that is to run some replicas.
func For(manifest Manifest, replicas int32) (Work, error) {
	object, err := manifest.Object()
	if err != nil {
		return Work{}, err
	}
	if err := unstructured.SetNestedField(object.Object, int64(replicas), "spec", "replicas"); err != nil {
		return Work{}, err
	}
	frozen, err := NewManifest(object)
	return Work{Object: object, Digest: frozen.Revision}, err
}

// digest is stored in bindings and stamps. If it changed, so would every copy.
func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:12])
}
