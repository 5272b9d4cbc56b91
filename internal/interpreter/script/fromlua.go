package script

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	lua "github.com/yuin/gopher-lua"
)

// A result's size is that of its strings and keys, and a little for each value.
// Even the largest object that an API server stores is well within the limit.
const (
	maxResult       = 8 << 20
	resultValueCost = 16
	resultTableCost = 64
)

// reader converts one Lua value into a JSON value.
type reader struct {
	machine *machine
	path    []string
	size    int
}

// fromLua converts a value, which errors call by name.
func (m *machine) fromLua(v lua.LValue, name string) (any, error) {
	r := reader{machine: m, path: []string{name}}
	return r.value(v, nil)
}

func (r *reader) fault(what string) error {
	return errors.New(strings.Join(r.path, ".") + " " + what)
}

func (r *reader) grow(bytes int) {
	r.machine.step(1)
	if r.size += bytes; r.size > maxResult {
		r.machine.stop(fmt.Sprintf("%s is larger than %d MiB", r.path[0], maxResult>>20))
	}
}

// value converts v, which stands where the input had was.
func (r *reader) value(v lua.LValue, was any) (any, error) {
	r.grow(resultValueCost)
	switch v := v.(type) {
	case *lua.LNilType:
		return nil, nil
	case lua.LBool:
		return bool(v), nil
	case lua.LString:
		return r.text(v)
	case lua.LNumber:
		return r.number(v, was)
	case *lua.LTable:
		return r.table(v, was)
	}
	return nil, r.fault("is " + typeOf(v))
}

func (r *reader) text(s lua.LString) (string, error) {
	r.grow(len(s))
	if !utf8.ValidString(string(s)) {
		return "", r.fault("has text that is not UTF-8")
	}
	return string(s), nil
}

func (r *reader) number(n lua.LNumber, was any) (any, error) {
	if exact, ok := was.(int64); ok && lua.LNumber(exact) == n {
		return exact, nil
	}
	if was == float64(n) { // As an integer, a large one would be written with other digits.
		return was, nil
	}
	if exact, ok := r.machine.inputs.integers[n]; ok {
		return exact, nil
	}
	switch f := float64(n); {
	case math.IsNaN(f), math.IsInf(f, 0):
		return nil, r.fault("is not a finite number")
	case f == math.Trunc(f) && math.Abs(f) < math.MaxInt64:
		return int64(f), nil
	default:
		return f, nil
	}
}

func (r *reader) table(t *lua.LTable, was any) (any, error) {
	r.grow(resultTableCost)
	if len(r.path) > maxNesting+1 {
		return nil, fmt.Errorf("%s contains itself, or nests more than %d deep", r.path[0], maxNesting)
	}
	origin, given := r.machine.inputs.origins[t]
	first, _ := t.Next(lua.LNil)
	if !given && first == lua.LNil && isEmpty(was) {
		origin = was
	}
	items, wasList := origin.([]any)
	if first.Type() == lua.LTNumber || first == lua.LNil && wasList {
		return r.list(t, items)
	}
	fields, _ := origin.(map[string]any)
	return r.fields(t, fields)
}

func (r *reader) child(name string, v lua.LValue, was any) (any, error) {
	r.path = append(r.path, name)
	value, err := r.value(v, was)
	r.path = r.path[:len(r.path)-1]
	return value, err
}

func (r *reader) list(t *lua.LTable, origin []any) (any, error) {
	length := t.Len()
	for key, _ := t.Next(lua.LNil); key != lua.LNil; key, _ = t.Next(key) {
		if n, ok := key.(lua.LNumber); !ok || n < 1 || n > lua.LNumber(length) || n != lua.LNumber(int(n)) {
			return nil, r.fault("is neither a list nor a map with text for keys")
		}
	}
	for length < len(origin) && origin[length] == nil {
		length++
	}
	list := []any{}
	for i := range length {
		var was any
		if i < len(origin) {
			was = origin[i]
		}
		v := t.RawGetInt(i + 1)
		if v == lua.LNil && (i >= len(origin) || was != nil) {
			return nil, r.fault(fmt.Sprintf("is a list that lacks item %d", i+1))
		}
		item, err := r.child(strconv.Itoa(i+1), v, was)
		if err != nil {
			return nil, err
		}
		list = append(list, item)
	}
	return list, nil
}

func (r *reader) fields(t *lua.LTable, origin map[string]any) (any, error) {
	fields := make(map[string]any, len(origin))
	for name, was := range origin {
		if was == nil {
			r.grow(resultValueCost + len(name))
			fields[name] = nil
		}
	}
	for key, v := t.Next(lua.LNil); key != lua.LNil; key, v = t.Next(key) {
		s, ok := key.(lua.LString)
		if !ok {
			return nil, r.fault("is neither a list nor a map with text for keys")
		}
		name, err := r.text(s)
		if err != nil {
			return nil, err
		}
		if r.isShapeless(v) && !isEmpty(origin[name]) {
			continue
		}
		if fields[name], err = r.child(name, v, origin[name]); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

// isShapeless reports whether v is an empty table of the script's own making.
// It could be a list or a map, and a schema would refuse the wrong one, so it is left out.
func (r *reader) isShapeless(v lua.LValue) bool {
	t, ok := v.(*lua.LTable)
	if !ok {
		return false
	}
	_, given := r.machine.inputs.origins[t]
	first, _ := t.Next(lua.LNil)
	return !given && first == lua.LNil
}

// isEmpty reports whether a JSON value is an empty list or map.
func isEmpty(value any) bool {
	switch v := value.(type) {
	case []any:
		return len(v) == 0
	case map[string]any:
		return len(v) == 0
	}
	return false
}
