package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	strictjson "sigs.k8s.io/json"
)

// MaxUnknown is the most unknown fields that decoding reports.
const MaxUnknown = 100

// Document is one map of fields from a file. It need not be a Kubernetes object.
type Document struct {
	// File is the path as it was given, or <stdin>.
	File string
	// Line is the line on which the document starts, from 1.
	Line int
	// JSON is its content.
	JSON []byte

	root *place
}

// Error is a mistake at a line of a file.
type Error struct {
	File string
	Line int
	Err  error
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err) }
func (e *Error) Unwrap() error { return e.Err }

// LineOf returns the line of a field, given as spec.rules[0].name or
// metadata.labels[example.com/team]. For a field that is absent, it returns
// the line of the nearest one around it.
func (d Document) LineOf(path string) int {
	if d.root == nil {
		return d.Line
	}
	return d.root.find(path).line
}

// Errorf returns an *Error at the line of a field. The empty path stands for the whole document.
func (d Document) Errorf(path, format string, args ...any) error {
	return &Error{File: d.File, Line: d.LineOf(path), Err: fmt.Errorf(format, args...)}
}

// Decode fills in the value that into points to, as an API server would: names
// are case-sensitive, whole numbers in untyped maps become int64, and an
// unknown field is an error.
func (d Document) Decode(into any) error {
	unknown, err := d.DecodeKnown(into)
	if err != nil {
		return err
	}
	mistakes := make([]error, len(unknown))
	for i, path := range unknown {
		mistakes[i] = d.Errorf(path, "unknown field %q", path)
	}
	return errors.Join(mistakes...)
}

// DecodeKnown is Decode for a caller that deals with unknown fields itself. It
// returns the paths of the first MaxUnknown.
func (d Document) DecodeKnown(into any) (unknown []string, err error) {
	strict, err := strictjson.UnmarshalStrict(d.JSON, into, strictjson.DisallowUnknownFields)
	if err != nil {
		return nil, d.blame(err, reflect.TypeOf(into))
	}
	for _, mistake := range strict {
		if field, ok := errors.AsType[strictjson.FieldError](mistake); ok {
			unknown = append(unknown, field.FieldPath())
		}
	}
	return unknown, nil
}

// blame finds the field behind a decoding error. The error itself lacks list
// indexes, and has no path at all if it comes from a quantity or a duration.
// So this descends into whichever part, left alone in the document, fails alike.
func (d Document) blame(cause error, pointer reflect.Type) error {
	if pointer == nil || pointer.Kind() != reflect.Pointer {
		return cause
	}
	failsAlike := func(p part) bool {
		alone := slices.Concat([]byte(p.before), p.value, []byte(p.after))
		err := strictjson.UnmarshalCaseSensitivePreserveInts(alone, reflect.New(pointer.Elem()).Interface())
		return err != nil && err.Error() == cause.Error()
	}
	at := part{value: d.JSON}
	// A value that fails even when it is emptied is itself of the wrong type.
	for !failsAlike(at.emptied()) {
		parts := at.parts()
		i := slices.IndexFunc(parts, failsAlike)
		if i < 0 {
			break
		}
		at = parts[i]
	}
	if at.path == "" {
		return d.Errorf("", "%w", reword(cause))
	}
	return d.Errorf(at.path, "%s: %w", at.path[1:], reword(cause))
}

// part is a value, and the JSON around it that would put it at its path.
type part struct {
	path          string
	before, after string
	value         json.RawMessage
}

func (p part) emptied() part {
	switch {
	case bytes.HasPrefix(p.value, []byte("{")):
		p.value = []byte("{}")
	case bytes.HasPrefix(p.value, []byte("[")):
		p.value = []byte("[]")
	}
	return p
}

func (p part) parts() []part {
	var parts []part
	var fields object
	var items []json.RawMessage
	if json.Unmarshal(p.value, &fields) == nil {
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			key, _ := json.Marshal(name) // a string always encodes
			parts = append(parts, part{p.path + "." + name, p.before + "{" + string(key) + ":", "}" + p.after, fields[name]})
		}
	} else if json.Unmarshal(p.value, &items) == nil {
		for i, item := range items {
			parts = append(parts, part{fmt.Sprintf("%s[%d]", p.path, i), p.before + "[", "]" + p.after, item})
		}
	}
	return parts
}

// reword puts a mismatch of types in the file's terms rather than Go's.
func reword(err error) error {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err
	}
	found, known := map[string]string{
		"string": "text", "number": "a number", "bool": "true or false", "array": "a list", "object": "a map",
	}[mismatch.Value]
	if !known {
		found = "the " + mismatch.Value
	}
	switch mismatch.Type.Kind() {
	case reflect.String:
		if mismatch.Value == "number" || mismatch.Value == "bool" {
			found += ": put it in quotes"
		}
		return fmt.Errorf("expected text, found %s", found)
	case reflect.Bool:
		return fmt.Errorf("expected true or false, found %s", found)
	case reflect.Slice, reflect.Array:
		return fmt.Errorf("expected a list, found %s", found)
	case reflect.Map, reflect.Struct:
		return fmt.Errorf("expected a map, found %s", found)
	}
	return fmt.Errorf("expected a number (%s), found %s", mismatch.Type.Kind(), found)
}
