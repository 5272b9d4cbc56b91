package script

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"
)

// maxMessage keeps an error short enough for a condition or an event.
const maxMessage = 400

// Error is the failure of a script.
type Error struct {
	// Interpreter is the name that was given to Compile.
	Interpreter string
	// Script is the script's key under spec.customizations.
	Script string
	// Line counts from the script's first. It is 0 when no one line is at fault.
	Line    int
	Message string
	// Limit is set when the script ran out of steps, time or memory. A later
	// call may get the same error without being run, for as long as Pause.
	Limit bool
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("interpreter %s, script %s: %s", e.Interpreter, e.Script, e.Message)
	}
	return fmt.Sprintf("interpreter %s, script %s, line %d: %s", e.Interpreter, e.Script, e.Line, e.Message)
}

func (f *function) errorAt(line int, message string) *Error {
	if len(message) > maxMessage {
		message = message[:maxMessage] + "..."
	}
	return &Error{Interpreter: f.interpreter, Script: f.script, Line: line, Message: strings.ToValidUTF8(message, "?")}
}

func (f *function) syntaxError(err error, source string) *Error {
	if e, ok := errors.AsType[*parse.Error](err); ok {
		if e.Pos.Line == parse.EOF {
			return f.errorAt(strings.Count(strings.TrimSpace(source), "\n")+1, e.Message+" at the end of the script")
		}
		return f.errorAt(e.Pos.Line, fmt.Sprintf("%s near %q", e.Message, e.Token))
	}
	if e, ok := errors.AsType[*lua.CompileError](err); ok {
		return f.errorAt(e.Line, e.Message)
	}
	if e, ok := errors.AsType[*nestingError](err); ok {
		return f.errorAt(e.line, e.Error())
	}
	return f.errorAt(0, err.Error())
}

// protect runs body on a new machine, and turns whatever stops it into an Error.
// It recovers for itself, since Lua's own protection would unwind the stack
// that says on which line the script was.
func (f *function) protect(body func(*machine) error) (failure *Error) {
	m := newMachine()
	defer m.state.Close()
	defer func() {
		raised := recover()
		switch {
		case m.exceeded != "":
			failure = f.errorAt(m.exceededLine, m.exceeded)
			failure.Limit = true
		case raised != nil:
			failure = f.errorAt(m.line(), describe(raised))
		}
	}()
	if err := body(m); err != nil {
		return f.errorAt(m.returnLine, err.Error())
	}
	return nil
}

// position is what Lua puts before a message, and an Error has in its fields.
var position = regexp.MustCompile(`^\w+:\d+: `)

func describe(raised any) string {
	e, ok := raised.(*lua.ApiError)
	if !ok {
		return fmt.Sprint(raised)
	}
	if !lua.LVCanConvToString(e.Object) {
		return "raised an error that is " + typeOf(e.Object)
	}
	switch message := position.ReplaceAllString(e.Object.String(), ""); message {
	case "stack overflow":
		return fmt.Sprintf("calls nest more than %d deep", maxCallDepth)
	case "registry overflow":
		return fmt.Sprintf("holds more than %d arguments and local variables at once", maxStackValues)
	default:
		return message
	}
}

// typeOf names a value's type, so that a message need not quote the value.
func typeOf(v lua.LValue) string {
	if v == lua.LNil {
		return "nil"
	}
	return "a " + v.Type().String()
}
