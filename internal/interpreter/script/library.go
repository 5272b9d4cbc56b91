package script

import (
	"maps"
	"slices"
	"sync"

	lua "github.com/yuin/gopher-lua"
)

// library is all that a script can call. It is a list of what is allowed: a
// function of the runtime's is in it only if its cost is small and fixed.
// Machines share it, so no script may ever get hold of one of its tables.
type library struct {
	globals module
	modules map[string]module

	globalsMeta, stringMeta, tableMeta *lua.LTable
}

type module map[string]lua.LValue

// standardLibrary builds the library once.
var standardLibrary = sync.OnceValue(newLibrary)

func newLibrary() *library {
	stock := lua.NewState()
	defer stock.Close()
	borrow := func(from string, names ...string) module {
		m := module{}
		for _, name := range names {
			m[name] = stock.GetField(stock.GetGlobal(from), name)
		}
		return m
	}
	metatable := func(handlers builtins) *lua.LTable {
		t := stock.NewTable()
		for event, handler := range handlers {
			t.RawSetString(event, builtin(handler))
		}
		return t
	}
	date := stock.GetField(stock.GetGlobal("os"), "date").(*lua.LFunction).GFunction

	return &library{
		globals: borrow("_G", "_VERSION", "assert", "error", "ipairs", "next", "pairs", "select", "tonumber", "type").with(builtins{
			"pcall": (*machine).pcall, "xpcall": (*machine).xpcall, "require": (*machine).require,
			"tostring": (*machine).tostring, "unpack": (*machine).unpack,
			"print":     func(*machine) int { return 0 },
			concatGuard: (*machine).guardConcat, tableGuard: (*machine).guardTable, keyGuard: (*machine).guardKey,
			spreadGuard: (*machine).guardSpread, closureGuard: (*machine).guardClosure, returnGuard: (*machine).guardReturn,
		}),
		modules: map[string]module{
			"math": borrow("math", "abs", "acos", "asin", "atan", "atan2", "ceil", "cos", "cosh", "deg", "exp", "floor", "fmod", "frexp",
				"huge", "ldexp", "log", "log10", "max", "min", "mod", "modf", "pi", "pow", "rad", "sin", "sinh", "sqrt", "tan", "tanh"),
			"os":     borrow("os", "time").with(builtins{"date": func(m *machine) int { return m.date(date) }}),
			"string": borrow("string", "byte", "len", "sub").with(stringFunctions()),
			"table":  borrow("table", "getn", "maxn").with(tableFunctions()),
			"kube":   module{}.with(kubeFunctions()),
		},
		globalsMeta: metatable(builtins{"__index": (*machine).global, "__newindex": (*machine).setGlobal}),
		stringMeta:  metatable(builtins{"__index": (*machine).stringMethod}),
		tableMeta:   metatable(builtins{"__newindex": (*machine).guardEntry}),
	}
}

// builtins are functions in Go, by name. Each takes its arguments from the
// machine's stack, and returns how many results it has left there.
type builtins map[string]func(*machine) int

func builtin(f func(*machine) int) *lua.LFunction {
	return &lua.LFunction{IsG: true, GFunction: func(state *lua.LState) int { return f(machineOf(state)) }}
}

func (m module) with(functions builtins) module {
	for name, f := range functions {
		m[name] = builtin(f)
	}
	return m
}

// global sets up a global when a script first reads it, so that a call pays
// only for what it uses.
func (m *machine) global() int {
	name := m.state.CheckString(2)
	value, ok := m.library.globals[name]
	switch {
	case m.settled[name] || name == "kube":
		return m.push(lua.LNil)
	case !ok:
		value = m.module(name)
	}
	m.settle(name, value)
	return m.push(value)
}

func (m *machine) setGlobal() int {
	m.settle(m.state.CheckString(2), m.state.Get(3))
	return 0
}

// settle sets a global, which from then on is the script's, even if it sets it to nil.
func (m *machine) settle(name string, value lua.LValue) {
	m.settled[name] = true
	m.state.G.Global.RawSetString(name, value)
}

// module returns the machine's own copy of a module, or nil if there is none of that name.
func (m *machine) module(name string) lua.LValue {
	members, ok := m.library.modules[name]
	if !ok {
		return lua.LNil
	}
	if loaded := m.state.G.Registry.RawGetString(name); loaded != lua.LNil {
		return loaded
	}
	t := m.newTable(0, len(members))
	for _, member := range slices.Sorted(maps.Keys(members)) {
		t.RawSetString(member, members[member])
	}
	m.state.G.Registry.RawSetString(name, t)
	return t
}

func (m *machine) stringMethod() int {
	return m.push(m.state.GetTable(m.module("string"), m.state.Get(2)))
}

func (m *machine) require() int {
	loaded := m.module(m.state.CheckString(1))
	if loaded == lua.LNil {
		m.state.ArgError(1, "the modules are kube, math, os, string and table")
	}
	return m.push(loaded)
}
