// Package script runs the Lua of a ResourceInterpreter in a sandbox.
//
// A script is compiled once. Each call then gets a Lua state of its own, so
// nothing passes from one call to the next, and a budget of steps and memory
// that is counted rather than measured, so the outcome does not depend on load.
package script

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// Operation is one thing that a script can tell about a kind.
type Operation string

// The operations, by the names that test cases give them.
const (
	Retain              Operation = "Retain"
	InterpretReplica    Operation = "InterpretReplica"
	InterpretComponent  Operation = "InterpretComponent"
	ReviseReplica       Operation = "ReviseReplica"
	InterpretStatus     Operation = "InterpretStatus"
	AggregateStatus     Operation = "AggregateStatus"
	InterpretHealth     Operation = "InterpretHealth"
	InterpretCompletion Operation = "InterpretCompletion"
	InterpretDependency Operation = "InterpretDependency"
)

// Set is the compiled scripts of one interpreter. It is safe for concurrent
// use, and its methods never change what they are given or share memory with it.
type Set struct {
	functions map[Operation]*function
}

// function is one script, and the Lua function that it defines.
type function struct {
	interpreter string
	script      string
	name        string
	chunk       *lua.FunctionProto
	breaker     breaker
}

// Compile compiles the scripts of the interpreter called name, and checks that
// each defines its function. Its error, like that of a call, is an *Error.
func Compile(name string, spec v1alpha1.ResourceInterpreterSpec) (*Set, error) {
	c := spec.Customizations
	set := &Set{functions: map[Operation]*function{}}
	for _, s := range []struct {
		operation        Operation
		script, function string
		source           *v1alpha1.Script
	}{
		{Retain, "retention", "Retain", c.Retention},
		{InterpretReplica, "replicaResource", "GetReplicas", c.ReplicaResource},
		{InterpretComponent, "componentResource", "GetComponents", c.ComponentResource},
		{ReviseReplica, "replicaRevision", "ReviseReplica", c.ReplicaRevision},
		{InterpretStatus, "statusReflection", "ReflectStatus", c.StatusReflection},
		{AggregateStatus, "statusAggregation", "AggregateStatus", c.StatusAggregation},
		{InterpretHealth, "healthInterpretation", "InterpretHealth", c.HealthInterpretation},
		{InterpretCompletion, "completionInterpretation", "InterpretCompletion", c.CompletionInterpretation},
		{InterpretDependency, "dependencyInterpretation", "GetDependencies", c.DependencyInterpretation},
	} {
		if s.source == nil {
			continue
		}
		f := &function{interpreter: name, script: s.script, name: s.function}
		if err := f.compile(s.source.LuaScript); err != nil {
			return nil, err
		}
		set.functions[s.operation] = f
	}
	return set, nil
}

// Has reports whether the set has a script for an operation. A nil Set has none.
func (s *Set) Has(op Operation) bool {
	return s != nil && s.functions[op] != nil
}

func (f *function) compile(source string) *Error {
	if n := utf8.RuneCountInString(source); n > v1alpha1.MaxScriptLength {
		return f.errorAt(0, fmt.Sprintf("has %d characters, and may have %d", n, v1alpha1.MaxScriptLength))
	}
	chunk, err := translate(source, f.script)
	if err != nil {
		return f.syntaxError(err, source)
	}
	f.chunk = chunk
	return f.protect(func(m *machine) error {
		_, err := f.load(m)
		return err
	})
}

// translate turns source into code that keeps account of its memory.
func translate(source, name string) (chunk *lua.FunctionProto, err error) {
	defer func() {
		// The compiler returns only the errors that it foresaw.
		if r := recover(); r != nil {
			err = fmt.Errorf("does not compile: %v", r)
		}
	}()
	statements, err := parse.Parse(strings.NewReader(source), name)
	if err != nil {
		return nil, err
	}
	if statements, err = instrument(statements); err != nil {
		return nil, err
	}
	if chunk, err = lua.Compile(statements, name); err != nil {
		return nil, err
	}
	dropArgTables(chunk)
	return chunk, nil
}

// load runs the script's top level, and returns the function that it defines.
func (f *function) load(m *machine) (*lua.LFunction, error) {
	m.state.Push(m.state.NewFunctionFromProto(f.chunk))
	m.state.Call(0, 0)
	defined, ok := m.state.G.Global.RawGetString(f.name).(*lua.LFunction)
	if !ok {
		m.returnLine = 0
		return nil, errors.New("does not define the function " + f.name)
	}
	return defined, nil
}
