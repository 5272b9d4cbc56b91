package script

import (
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// The guards are globals with names that no script can write, and so cannot replace.
const (
	concatGuard  = "(concat)"
	tableGuard   = "(table)"
	keyGuard     = "(key)"
	spreadGuard  = "(spread)"
	closureGuard = "(closure)"
	returnGuard  = "(return)"
)

// guardConcat stands in for the operator "..".
func (m *machine) guardConcat() int {
	parts := make([]string, m.state.GetTop())
	for i := range parts {
		v := m.state.Get(i + 1)
		if !lua.LVCanConvToString(v) {
			m.state.RaiseError("cannot concatenate %s", typeOf(v))
		}
		parts[i] = v.String()
	}
	return m.push(m.join(parts, ""))
}

func (m *machine) join(parts []string, separator string) lua.LString {
	m.step(len(parts))
	length := -len(separator)
	for _, part := range parts {
		length += len(separator) + len(part)
		m.checkLength(length)
	}
	m.allocate(max(length, 0))
	return lua.LString(strings.Join(parts, separator))
}

// guardTable takes a table fresh from its constructor, and the number of its fields.
func (m *machine) guardTable() int {
	t := m.state.CheckTable(1)
	m.allocate(tableCost + m.state.CheckInt(2)*entryCost)
	t.Metatable = m.library.tableMeta
	return m.push(t)
}

// guardKey takes a computed key in a constructor, before it is used.
func (m *machine) guardKey() int {
	m.allocateKey(0, m.state.Get(1))
	return 1
}

// guardSpread takes the values with which a constructor ends, as in {...}.
func (m *machine) guardSpread() int {
	m.allocate(m.state.GetTop() * entryCost)
	return m.state.GetTop()
}

// guardEntry is the __newindex of every table.
func (m *machine) guardEntry() int {
	t, key := m.state.CheckTable(1), m.state.Get(2)
	m.allocateKey(t.Len(), key)
	m.state.RawSet(t, key, m.state.Get(3))
	return 0
}

func (m *machine) guardClosure() int {
	m.allocate(closureCost + len(m.state.CheckFunction(1).Upvalues)*upvalueCost)
	return 1
}

// guardReturn takes the line of a return statement, and then its values.
func (m *machine) guardReturn() int {
	m.returnLine = m.state.CheckInt(1)
	return m.state.GetTop() - 1
}
