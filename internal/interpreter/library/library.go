// Package library holds the scripts that Atoll ships for well-known custom kinds.
package library

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/interpreter/script"
	"github.com/atoll-fleet/atoll/internal/manifest"
)

//go:embed */*/*/customizations.yaml
var files embed.FS

// sets compiles the library on first use. It is part of the program, and is
// tested, so a mistake in it is a bug and not an error to handle.
var sets = sync.OnceValue(func() map[schema.GroupVersionKind]*script.Set {
	compiled, err := compileAll()
	if err != nil {
		panic(fmt.Sprintf("the library of interpreters is broken: %v", err))
	}
	return compiled
})

// Lookup returns the shipped scripts for a kind, or nil if there are none.
func Lookup(gvk schema.GroupVersionKind) *script.Set {
	if _, err := fs.Stat(files, path.Join(gvk.Group, gvk.Version, gvk.Kind)); err != nil {
		return nil // A hub with none of these kinds never compiles them.
	}
	return sets()[gvk]
}

func compileAll() (map[schema.GroupVersionKind]*script.Set, error) {
	compiled := map[schema.GroupVersionKind]*script.Set{}
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		object, err := read(name)
		if err != nil {
			return err
		}
		target := object.Spec.Target
		if path.Dir(name) != path.Join(target.APIVersion, target.Kind) {
			return errors.New(name + " is not in the folder of its target")
		}
		compiled[target.GroupVersionKind()], err = script.Compile("library/"+object.Name, object.Spec)
		return err
	})
	return compiled, err
}

func read(name string) (*v1alpha1.ResourceInterpreter, error) {
	data, err := files.ReadFile(name)
	if err != nil {
		return nil, err
	}
	documents, err := manifest.Parse(name, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	if len(documents) != 1 {
		return nil, fmt.Errorf("%s has %d documents, not one", name, len(documents))
	}
	var object v1alpha1.ResourceInterpreter
	return &object, documents[0].Decode(&object)
}
