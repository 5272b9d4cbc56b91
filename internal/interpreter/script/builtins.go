package script

import (
	"errors"
	"slices"
	"sort"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

const (
	// catchSteps is the charge for catching an error, for which the runtime walks the stack.
	catchSteps = 500
	// movesPerStep is how many bytes or entries can be scanned or moved for one step.
	movesPerStep = 16
	// maxDateFormat bounds the length of os.date's result.
	maxDateFormat = 256
)

// try calls the function at the bottom of the stack with the values above it.
// It returns the error that was raised, if any. A limit is not caught.
func (m *machine) try() (raised lua.LValue, failed bool) {
	err := m.state.PCall(m.state.GetTop()-1, lua.MultRet, nil)
	if m.exceeded != "" {
		m.stop(m.exceeded)
	}
	e, failed := errors.AsType[*lua.ApiError](err)
	if !failed {
		m.state.Insert(lua.LTrue, 1)
		return lua.LNil, false
	}
	m.step(catchSteps)
	m.allocateString(len(lua.LVAsString(e.Object)))
	return e.Object, true
}

func (m *machine) pcall() int {
	m.state.CheckAny(1)
	if raised, failed := m.try(); failed {
		return m.push(lua.LFalse, raised)
	}
	return m.state.GetTop()
}

func (m *machine) xpcall() int {
	handler := m.state.CheckFunction(2)
	m.state.SetTop(1)
	if raised, failed := m.try(); failed {
		return m.push(lua.LFalse, m.call(handler, raised))
	}
	return m.state.GetTop()
}

// call calls a function for its first result.
func (m *machine) call(f *lua.LFunction, args ...lua.LValue) lua.LValue {
	m.push(f)
	m.state.Call(m.push(args...), 1)
	result := m.state.Get(-1)
	m.state.Pop(1)
	return result
}

func (m *machine) tostring() int { return m.push(lua.LString(text(m.state.CheckAny(1)))) }

// text leaves out the address of a table or function, which differs from call to call.
func text(v lua.LValue) string {
	if v.Type() == lua.LTTable || v.Type() == lua.LTFunction {
		return v.Type().String()
	}
	return v.String()
}

func (m *machine) unpack() int {
	t := m.state.CheckTable(1)
	count := 0
	for i, last := m.state.OptInt(2, 1), m.state.OptInt(3, t.Len()); i <= last; i++ {
		m.step(1)
		count += m.push(t.RawGetInt(i))
	}
	return count
}

// date is the runtime's os.date, always in UTC.
func (m *machine) date(stock lua.LGFunction) int {
	format := m.state.OptString(1, "%c")
	if len(format) > maxDateFormat {
		m.state.ArgError(1, "the format is too long")
	}
	present := m.state.Get(2) == lua.LNil
	if present {
		m.state.SetTop(1)
	}
	m.state.Replace(1, lua.LString("!"+strings.TrimPrefix(format, "!")))
	stock(m.state)
	m.allocate(tableCost)
	if t, ok := m.state.Get(-1).(*lua.LTable); ok {
		t.Metatable = m.library.tableMeta
	} else if made := m.state.ToString(-1); present && !slices.Contains(m.times, made) {
		m.times = append(m.times, made)
	}
	return 1
}

func tableFunctions() builtins {
	return builtins{
		"concat": (*machine).tableConcat, "insert": (*machine).tableInsert,
		"remove": (*machine).tableRemove, "sort": (*machine).tableSort,
	}
}

func (m *machine) tableConcat() int {
	t := m.state.CheckTable(1)
	var parts []string
	for i, last := m.state.OptInt(3, 1), m.state.OptInt(4, t.Len()); i <= last; i++ {
		v := t.RawGetInt(i)
		if !lua.LVCanConvToString(v) {
			m.state.RaiseError("cannot concatenate %s at index %d", typeOf(v), i)
		}
		parts = append(parts, v.String())
	}
	return m.push(m.join(parts, m.state.OptString(2, "")))
}

func (m *machine) tableInsert() int {
	t := m.state.CheckTable(1)
	if m.state.GetTop() <= 2 {
		m.allocate(entryCost)
		t.Append(m.state.CheckAny(2))
		return 0
	}
	position := m.state.CheckInt(2)
	m.allocateKey(t.Len(), lua.LNumber(position))
	m.step(t.Len() / movesPerStep)
	t.Insert(position, m.state.Get(3))
	return 0
}

func (m *machine) tableRemove() int {
	t := m.state.CheckTable(1)
	length := t.Len()
	position := m.state.OptInt(2, length)
	if position < 1 || position > length {
		return 0
	}
	m.step((length - position) / movesPerStep)
	return m.push(t.Remove(position))
}

func (m *machine) tableSort() int {
	t, less := m.state.CheckTable(1), m.state.OptFunction(2, nil)
	m.step(t.Len())
	items := make([]lua.LValue, t.Len())
	for i := range items {
		items[i] = t.RawGetInt(i + 1)
	}
	sort.SliceStable(items, func(i, j int) bool {
		m.step(1)
		if less == nil {
			return m.state.LessThan(items[i], items[j])
		}
		return lua.LVAsBool(m.call(less, items[i], items[j]))
	})
	for i, item := range items {
		t.RawSetInt(i+1, item)
	}
	return 0
}
