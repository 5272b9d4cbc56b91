package cases

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/interpreter/script"
	"github.com/atoll-fleet/atoll/internal/manifest"
)

// interpreter is one document of a scripts file.
type interpreter struct {
	document manifest.Document
	target   schema.GroupVersionKind
	set      *script.Set
}

func load(path string) ([]interpreter, error) {
	documents, err := manifest.ReadFile(path)
	if err != nil {
		return nil, err
	}
	interpreters := make([]interpreter, len(documents))
	for i, document := range documents {
		if interpreters[i], err = compile(document); err != nil {
			return nil, err
		}
	}
	return interpreters, nil
}

func compile(document manifest.Document) (interpreter, error) {
	var object v1alpha1.ResourceInterpreter
	if err := document.Decode(&object); err != nil {
		return interpreter{}, err
	}
	if object.Kind != "ResourceInterpreter" && object.Kind != "ResourceInterpreterCustomization" {
		return interpreter{}, document.Errorf("kind", "the kind is %q, not ResourceInterpreter or ResourceInterpreterCustomization", object.Kind)
	}
	set, err := script.Compile(object.Name, object.Spec)
	if e, ok := errors.AsType[*script.Error](err); ok {
		err = &manifest.Error{File: document.File, Line: lineOf(document, e), Err: e}
	}
	return interpreter{document: document, target: object.Spec.Target.GroupVersionKind(), set: set}, err
}

// lineOf returns the file's line for a script's, given that the script is a literal block, as is usual.
func lineOf(document manifest.Document, e *script.Error) int {
	return document.LineOf("spec.customizations."+e.Script+".luaScript") + e.Line
}

// choose returns the first interpreter that has a script for the operation and the object's kind.
func choose(interpreters []interpreter, op script.Operation, obj *unstructured.Unstructured) (interpreter, error) {
	for _, i := range interpreters {
		if i.target == obj.GroupVersionKind() && i.set.Has(op) {
			return i, nil
		}
	}
	return interpreter{}, fmt.Errorf("%s has no script for %s on apiVersion %q, kind %q", scriptsFile, op, obj.GetAPIVersion(), obj.GetKind())
}

// locate adds to a script's error where in its file the line is.
func (i interpreter) locate(err error) error {
	if e, ok := errors.AsType[*script.Error](err); ok {
		return &manifest.Error{File: i.document.File, Line: lineOf(i.document, e), Err: e}
	}
	return err
}
