package script

import (
	"fmt"
	"slices"

	lua "github.com/yuin/gopher-lua"
)

const (
	// maxNesting bounds the depth of what goes into a script, and of what comes out.
	maxNesting = 100
	// maxExact is the greatest whole number below which a Lua number holds every one.
	maxExact = 1 << 53
)

// inputs remembers what Lua cannot hold: whether an empty table was a list or a
// map, nulls, and the last digits of large integers.
type inputs struct {
	origins  map[*lua.LTable]any
	integers map[lua.LNumber]int64
}

// toLua converts a JSON value. Keys go in sorted, which is the order that pairs keeps.
func (m *machine) toLua(value any, depth int) (lua.LValue, error) {
	if depth > maxNesting {
		return nil, fmt.Errorf("its input nests more than %d deep", maxNesting)
	}
	switch v := value.(type) {
	case nil:
		return lua.LNil, nil
	case bool:
		return lua.LBool(v), nil
	case string:
		return lua.LString(v), nil
	case float64:
		return lua.LNumber(v), nil
	case int64:
		if v > maxExact || v < -maxExact {
			m.inputs.integers[lua.LNumber(v)] = v
		}
		return lua.LNumber(v), nil
	case []any:
		return m.listToLua(v, depth)
	case map[string]any:
		return m.mapToLua(v, depth)
	}
	return nil, fmt.Errorf("its input has a %T, which is not a JSON value", value)
}

func (m *machine) listToLua(list []any, depth int) (lua.LValue, error) {
	t := m.newTable(len(list), 0)
	m.inputs.origins[t] = list
	for i, item := range list {
		v, err := m.toLua(item, depth+1)
		if err != nil {
			return nil, err
		}
		t.RawSetInt(i+1, v)
	}
	return t, nil
}

func (m *machine) mapToLua(fields map[string]any, depth int) (lua.LValue, error) {
	t := m.newTable(0, len(fields))
	m.inputs.origins[t] = fields
	keys := make([]string, 0, len(fields))
	for key := range fields {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	for _, key := range keys {
		v, err := m.toLua(fields[key], depth+1)
		if err != nil {
			return nil, err
		}
		t.RawSetString(key, v)
	}
	return t, nil
}
