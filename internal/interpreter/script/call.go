package script

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// results are what a function returned. None of the operations has more than two.
type results struct {
	machine       *machine
	first, second lua.LValue
}

// call runs an operation's function on an object and any further JSON values.
// An error from read is laid at the line that returned.
func call[T any](s *Set, op Operation, read func(results) (T, error), obj *unstructured.Unstructured, more ...any) (T, error) {
	var result, none T
	if !s.Has(op) {
		return none, fmt.Errorf("the interpreter has no script for %s", op)
	}
	f, object, arguments := s.functions[op], obj.GetNamespace()+"/"+obj.GetName(), append([]any{obj.Object}, more...)
	if err := f.breaker.paused(object, arguments); err != nil {
		return none, err
	}
	err := f.protect(func(m *machine) error {
		returned, err := f.run(m, arguments)
		if err == nil {
			result, err = read(returned)
		}
		return err
	})
	f.breaker.record(object, arguments, err)
	if err == nil {
		return result, nil
	}
	// A script can put any part of its input in a message, in any encoding, so none of it is safe.
	if !err.Limit && obj.GroupVersionKind().GroupKind() == (schema.GroupKind{Kind: "Secret"}) {
		err.Message = "failed; the message is withheld, since the object is a Secret"
	}
	return none, err
}

func (f *function) run(m *machine, arguments []any) (results, error) {
	defined, err := f.load(m)
	if err != nil {
		return results{}, err
	}
	m.returnLine = 0
	m.push(defined)
	for _, argument := range arguments {
		v, err := m.toLua(argument, 0)
		if err != nil {
			return results{}, err
		}
		m.push(v)
	}
	m.state.Call(len(arguments), 2)
	return results{machine: m, first: m.state.Get(-2), second: m.state.Get(-1)}, nil
}
