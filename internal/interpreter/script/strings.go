package script

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

func stringFunctions() builtins {
	return builtins{
		"char": (*machine).stringChar, "format": (*machine).stringFormat, "rep": (*machine).stringRep,
		"find": (*machine).stringFind, "match": (*machine).stringMatch,
		"gmatch": (*machine).stringGmatch, "gsub": (*machine).stringGsub,
		"lower": mapping(strings.ToLower), "upper": mapping(strings.ToUpper), "reverse": mapping(reverse),
	}
}

func mapping(f func(string) string) func(*machine) int {
	return func(m *machine) int {
		mapped := f(m.state.CheckString(1))
		m.allocateString(len(mapped))
		return m.push(lua.LString(mapped))
	}
}

func reverse(s string) string {
	b := []byte(s)
	slices.Reverse(b)
	return string(b)
}

func (m *machine) stringChar() int {
	b := make([]byte, m.state.GetTop())
	m.allocateString(len(b))
	for i := range b {
		b[i] = byte(m.state.CheckInt(i + 1))
	}
	return m.push(lua.LString(b))
}

func (m *machine) stringRep() int {
	s := m.state.CheckString(1)
	count := min(max(m.state.CheckInt(2), 0), maxString+1)
	m.checkLength(int(min(int64(len(s))*int64(count), maxString+1)))
	m.allocate(len(s) * count)
	return m.push(lua.LString(strings.Repeat(s, count)))
}

// builder makes a string piece by piece, within the machine's limits.
type builder struct {
	machine *machine
	text    strings.Builder
}

func (b *builder) add(s string) {
	b.machine.step(1)
	b.machine.checkLength(b.text.Len() + len(s))
	b.machine.allocate(len(s))
	b.text.WriteString(s)
}

// directive has at most two digits of width and of precision, as in standard Lua.
var directive = regexp.MustCompile(`^%[-+ #0]{0,5}\d{0,2}(\.\d{0,2})?[%cdiuoxXeEfgGqs]`)

func (m *machine) stringFormat() int {
	format, out := m.state.CheckString(1), builder{machine: m}
	for argument := 2; ; {
		start := strings.IndexByte(format, '%')
		if start < 0 {
			out.add(format)
			return m.push(lua.LString(out.text.String()))
		}
		out.add(format[:start])
		spec := directive.FindString(format[start:])
		switch {
		case spec == "":
			m.state.ArgError(1, "the format has an invalid directive")
		case strings.HasSuffix(spec, "%%"):
			out.add("%")
		default:
			out.add(m.formatArgument(spec, argument))
			argument++
		}
		format = format[start+len(spec):]
	}
}

func (m *machine) formatArgument(spec string, argument int) string {
	switch flags, verb := spec[:len(spec)-1], spec[len(spec)-1]; verb {
	case 's', 'q':
		return fmt.Sprintf(spec, text(m.state.CheckAny(argument)))
	case 'd', 'i', 'u':
		return fmt.Sprintf(flags+"d", int64(m.state.CheckNumber(argument)))
	case 'c', 'o', 'x', 'X':
		return fmt.Sprintf(spec, int64(m.state.CheckNumber(argument)))
	default:
		return fmt.Sprintf(spec, float64(m.state.CheckNumber(argument)))
	}
}

// offset turns an optional argument, which counts from 1 or back from the end, into an index of s.
func (m *machine) offset(argument int, s string) int {
	n := m.state.OptInt(argument, 1)
	if n < 0 {
		return max(len(s)+n, 0)
	}
	return min(max(n-1, 0), len(s))
}

func (m *machine) newMatcher() *matcher {
	return &matcher{machine: m, subject: m.state.CheckString(1), pattern: m.state.CheckString(2)}
}

func (m *machine) stringFind() int {
	p := m.newMatcher()
	from := m.offset(3, p.subject)
	if m.state.ToBool(4) {
		i := strings.Index(p.subject[from:], p.pattern)
		if i < 0 {
			m.step((len(p.subject) - from) / movesPerStep)
			return m.push(lua.LNil)
		}
		m.step((i + len(p.pattern)) / movesPerStep)
		return m.push(lua.LNumber(from+i+1), lua.LNumber(from+i+len(p.pattern)))
	}
	if !p.find(from) {
		return m.push(lua.LNil)
	}
	return m.push(lua.LNumber(p.start+1), lua.LNumber(p.end)) + m.push(p.captured()...)
}

func (m *machine) stringMatch() int {
	p := m.newMatcher()
	if !p.find(m.offset(3, p.subject)) {
		return m.push(lua.LNil)
	}
	return m.push(p.values()...)
}

func (m *machine) stringGmatch() int {
	p, from := m.newMatcher(), 0
	m.allocate(tableCost)
	return m.push(builtin(func(m *machine) int {
		if !p.find(from) {
			return m.push(lua.LNil)
		}
		from = p.next()
		return m.push(p.values()...)
	}))
}

func (m *machine) stringGsub() int {
	p, out := m.newMatcher(), builder{machine: m}
	m.state.CheckTypes(3, lua.LTString, lua.LTNumber, lua.LTTable, lua.LTFunction)
	replacement, limit := m.state.Get(3), m.state.OptInt(4, len(p.subject)+1)
	count, copied := 0, 0
	for from := 0; count < limit && p.find(from); from = p.next() {
		out.add(p.subject[copied:p.start])
		m.replace(&out, p, replacement)
		count, copied = count+1, p.end
	}
	out.add(p.subject[copied:])
	return m.push(lua.LString(out.text.String()), lua.LNumber(count))
}

// replace adds what takes the place of the present match.
func (m *machine) replace(out *builder, p *matcher, replacement lua.LValue) {
	var value lua.LValue
	switch r := replacement.(type) {
	case *lua.LTable:
		value = r.RawGet(p.values()[0])
	case *lua.LFunction:
		value = m.call(r, p.values()...)
	default:
		m.expand(out, p, r.String())
		return
	}
	switch {
	case lua.LVIsFalse(value):
		out.add(p.subject[p.start:p.end])
	case lua.LVCanConvToString(value):
		out.add(value.String())
	default:
		m.state.RaiseError("a replacement is %s", typeOf(value))
	}
}

// expand adds a template, with the match for %0 and its captures for %1 to %9.
func (m *machine) expand(out *builder, p *matcher, template string) {
	values := append([]lua.LValue{lua.LString(p.subject[p.start:p.end])}, p.values()...)
	for {
		before, after, _ := strings.Cut(template, "%")
		out.add(before)
		switch {
		case after == "":
			return
		case !isDigit(after[0]):
			out.add(after[:1])
		case int(after[0]-'0') < len(values):
			out.add(values[after[0]-'0'].String())
		default:
			m.state.RaiseError("the replacement names a capture that the pattern lacks")
		}
		template = after[1:]
	}
}
