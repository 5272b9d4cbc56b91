package script

import (
	"context"
	"fmt"
	"time"

	lua "github.com/yuin/gopher-lua"
)

// The limits of one call.
const (
	maxSteps       = 2_000_000
	maxMemory      = 64 << 20
	maxString      = 4 << 20
	maxCallDepth   = 200
	maxStackValues = 16_384
	// maxTime stops a script whose steps are few but slow, such as comparisons
	// of long strings. It is far more than maxSteps take otherwise.
	maxTime = 3 * time.Second
)

// What things are charged, in bytes. Each is rounded up from what the Lua
// runtime may allocate for it. Nothing is given back when it becomes garbage.
const (
	tableCost   = 4096
	entryCost   = 256
	holeCost    = 64
	closureCost = 128
	upvalueCost = 64
)

// clockInterval is the number of steps between looks at the clock.
const clockInterval = 64

// machine is a Lua state and its budget, for one call.
type machine struct {
	state   *lua.LState
	library *library
	inputs  inputs
	// settled has the globals that the library no longer supplies.
	settled map[string]bool

	steps, memory int
	started       time.Time
	nextLook      int

	// exceeded says which limit was hit. It stays set, so that pcall cannot hide it.
	exceeded     string
	exceededLine int
	// returnLine is that of the last return, which is to blame for a bad result.
	returnLine int
	// times are the texts that os.date made of the present time.
	times []string
}

func newMachine() *machine {
	m := &machine{library: standardLibrary(), settled: map[string]bool{}, started: time.Now(), nextLook: clockInterval}
	m.inputs = inputs{origins: map[*lua.LTable]any{}, integers: map[lua.LNumber]int64{}}
	m.state = lua.NewState(lua.Options{
		SkipOpenLibs:     true,
		CallStackSize:    maxCallDepth,
		RegistrySize:     256,
		RegistryGrowStep: 1024,
		RegistryMaxSize:  maxStackValues,
	})
	m.state.Panic = func(state *lua.LState) { panic(&lua.ApiError{Object: state.Get(-1)}) }
	m.state.SetContext(stepCounter{context.Background(), m})
	m.state.G.Global.Metatable = m.library.globalsMeta
	m.state.SetMetatable(lua.LString(""), m.library.stringMeta)
	return m
}

// stepCounter counts instructions. The runtime has no hook for that, but it
// asks its context for Done before each one.
type stepCounter struct {
	context.Context
	machine *machine
}

func (c stepCounter) Done() <-chan struct{} {
	c.machine.step(1)
	return nil
}

func machineOf(state *lua.LState) *machine { return state.Context().(stepCounter).machine }

// step charges for work, and stops the script if it has done too much.
func (m *machine) step(n int) {
	m.steps += n
	if m.steps < m.nextLook {
		return
	}
	m.nextLook = min(m.steps+clockInterval, maxSteps+1)
	if m.steps > maxSteps {
		m.stop(fmt.Sprintf("took more than %d steps", maxSteps))
	}
	if time.Since(m.started) > maxTime {
		m.stop(fmt.Sprintf("ran for more than %s", maxTime))
	}
}

// allocate charges for memory, and stops the script if it has used too much.
func (m *machine) allocate(bytes int) {
	m.memory += bytes
	if m.memory > maxMemory {
		m.stop(fmt.Sprintf("used more than %d MiB of memory", maxMemory>>20))
	}
}

// allocateString charges for a string, before it is made.
func (m *machine) allocateString(length int) {
	m.checkLength(length)
	m.allocate(length)
}

func (m *machine) checkLength(length int) {
	if length > maxString {
		m.stop(fmt.Sprintf("made a string of more than %d MiB", maxString>>20))
	}
}

// allocateKey charges for a new entry. A table keeps whole-number keys in an
// array, so one large key also allocates every slot below it.
func (m *machine) allocateKey(length int, key lua.LValue) {
	m.allocate(entryCost)
	if n, ok := key.(lua.LNumber); ok && n > lua.LNumber(length+1) && n < lua.LNumber(lua.MaxArrayIndex) && n == lua.LNumber(int(n)) {
		m.allocate(min(int(n)-length, maxMemory/holeCost+1) * holeCost)
	}
}

func (m *machine) stop(reason string) {
	if m.exceeded == "" {
		m.exceeded, m.exceededLine = reason, m.line()
	}
	panic(&lua.ApiError{Object: lua.LString(m.exceeded)})
}

// line returns the line that the script is on, or that it last returned from.
func (m *machine) line() int {
	for level := range maxCallDepth {
		frame, ok := m.state.GetStack(level)
		if !ok {
			break
		}
		if _, err := m.state.GetInfo("l", frame, lua.LNil); err == nil && frame.CurrentLine > 0 {
			return frame.CurrentLine
		}
	}
	return m.returnLine
}

// newTable returns a table whose growth is charged for. A script must never get any other.
func (m *machine) newTable(items, fields int) *lua.LTable {
	t := m.state.CreateTable(items, fields)
	t.Metatable = m.library.tableMeta
	return t
}

func (m *machine) push(values ...lua.LValue) int {
	for _, v := range values {
		m.state.Push(v)
	}
	return len(values)
}
