package script

import (
	"strings"

	lua "github.com/yuin/gopher-lua"
)

const (
	maxCaptures = 32
	// maxBacktrack bounds the matcher's recursion, which is one level for each repetition or capture in the pattern.
	maxBacktrack = 200
	noMatch      = -1
)

// The ends of captures that have none.
const (
	unclosed     = -1
	onlyPosition = -2
)

type capture struct{ start, end int }

// matcher matches Lua's patterns, and charges a step for each character that it
// tries. The runtime's own matcher cannot be stopped while it backtracks.
type matcher struct {
	machine          *machine
	subject, pattern string

	start, end int
	captures   []capture
	depth      int
}

// find looks for the first match that starts at from or later.
func (p *matcher) find(from int) bool {
	pattern, anchored := strings.CutPrefix(p.pattern, "^")
	for p.start = from; p.start <= len(p.subject); p.start++ {
		p.captures, p.depth = p.captures[:0], 0
		if p.end = p.match(p.start, pattern); p.end != noMatch {
			return true
		}
		if anchored {
			break
		}
	}
	return false
}

// next returns where to look for the match after this one.
func (p *matcher) next() int {
	if strings.HasPrefix(p.pattern, "^") {
		return len(p.subject) + 1
	}
	return max(p.end, p.start+1)
}

// values returns the captures, or the whole match if the pattern has none.
func (p *matcher) values() []lua.LValue {
	if len(p.captures) == 0 {
		return []lua.LValue{lua.LString(p.subject[p.start:p.end])}
	}
	return p.captured()
}

func (p *matcher) captured() []lua.LValue {
	values := make([]lua.LValue, len(p.captures))
	for i, c := range p.captures {
		switch c.end {
		case unclosed:
			p.malformed("a ( is not closed")
		case onlyPosition:
			values[i] = lua.LNumber(c.start + 1)
		default:
			values[i] = lua.LString(p.subject[c.start:c.end])
		}
	}
	return values
}

func (p *matcher) malformed(why string) { p.machine.state.RaiseError("malformed pattern: %s", why) }

// match returns where a match of pattern that starts at i ends, or noMatch.
func (p *matcher) match(i int, pattern string) int {
	if p.depth++; p.depth > maxBacktrack {
		p.malformed("it has too many repetitions")
	}
	for i != noMatch && pattern != "" {
		p.machine.step(1)
		i, pattern = p.item(i, pattern)
	}
	p.depth--
	return i
}

// item matches the first item of pattern, and returns the position and pattern
// that remain. An item that may backtrack matches all the rest itself.
func (p *matcher) item(i int, pattern string) (int, string) {
	switch {
	case strings.HasPrefix(pattern, "()"):
		return p.open(capture{i, onlyPosition}, pattern[2:]), ""
	case pattern[0] == '(':
		return p.open(capture{i, unclosed}, pattern[1:]), ""
	case pattern[0] == ')':
		return p.close(i, pattern[1:]), ""
	case pattern == "$":
		return only(i == len(p.subject), i), ""
	case strings.HasPrefix(pattern, "%b"):
		return p.balanced(i, pattern[2:])
	case strings.HasPrefix(pattern, "%f"):
		return p.frontier(i, pattern[2:])
	case len(pattern) > 1 && pattern[0] == '%' && isDigit(pattern[1]):
		return p.repeated(i, int(pattern[1])-'1'), pattern[2:]
	}
	class, rest := p.class(pattern)
	if rest != "" && strings.IndexByte("?*+-", rest[0]) >= 0 {
		return p.repetition(i, class, rest[0], rest[1:]), ""
	}
	return only(p.accepts(class, i), i+1), rest
}

func only(ok bool, end int) int {
	if ok {
		return end
	}
	return noMatch
}

func (p *matcher) repetition(i int, class string, quantifier byte, rest string) int {
	if quantifier == '-' {
		for ; ; i++ {
			if end := p.match(i, rest); end != noMatch || !p.accepts(class, i) {
				return end
			}
		}
	}
	shortest, longest := i, i
	if quantifier == '+' {
		shortest++
	}
	for (quantifier != '?' || longest == i) && p.accepts(class, longest) {
		longest++
	}
	for ; longest >= shortest; longest-- {
		if end := p.match(longest, rest); end != noMatch {
			return end
		}
	}
	return noMatch
}

func (p *matcher) open(c capture, rest string) int {
	if len(p.captures) == maxCaptures {
		p.malformed("it has too many captures")
	}
	p.captures = append(p.captures, c)
	end := p.match(c.start, rest)
	if end == noMatch {
		p.captures = p.captures[:len(p.captures)-1]
	}
	return end
}

func (p *matcher) close(i int, rest string) int {
	n := len(p.captures) - 1
	for n >= 0 && p.captures[n].end != unclosed {
		n--
	}
	if n < 0 {
		p.malformed("a ) closes nothing")
	}
	p.captures[n].end = i
	end := p.match(i, rest)
	if end == noMatch {
		p.captures[n].end = unclosed
	}
	return end
}

// repeated matches the text of an earlier capture.
func (p *matcher) repeated(i, n int) int {
	if n < 0 || n >= len(p.captures) || p.captures[n].end < 0 {
		p.malformed("it refers to a capture that it lacks")
	}
	earlier := p.subject[p.captures[n].start:p.captures[n].end]
	p.machine.step(len(earlier) / movesPerStep)
	return only(strings.HasPrefix(p.subject[i:], earlier), i+len(earlier))
}

func (p *matcher) balanced(i int, pattern string) (int, string) {
	if len(pattern) < 2 {
		p.malformed("%b needs two characters")
	}
	if !strings.HasPrefix(p.subject[i:], pattern[:1]) {
		return noMatch, ""
	}
	for open := 1; i+1 < len(p.subject); {
		i++
		p.machine.step(1)
		switch p.subject[i] {
		case pattern[1]:
			if open--; open == 0 {
				return i + 1, pattern[2:]
			}
		case pattern[0]:
			open++
		}
	}
	return noMatch, ""
}

func (p *matcher) frontier(i int, pattern string) (int, string) {
	if !strings.HasPrefix(pattern, "[") {
		p.malformed("%f needs a set")
	}
	set, rest := p.class(pattern)
	var before, after byte
	if i > 0 {
		before = p.subject[i-1]
	}
	if i < len(p.subject) {
		after = p.subject[i]
	}
	return only(!inSet(set, before) && inSet(set, after), i), rest
}

// class cuts off the start of pattern that stands for one character.
func (p *matcher) class(pattern string) (class, rest string) {
	switch pattern[0] {
	case '%':
		if len(pattern) == 1 {
			p.malformed("it ends with %")
		}
		return pattern[:2], pattern[2:]
	case '[':
		first := 1
		if strings.HasPrefix(pattern, "[^") {
			first = 2
		}
		for i := first; i < len(pattern); i++ {
			if pattern[i] == '%' {
				i++
			} else if pattern[i] == ']' && i > first {
				p.machine.step(i / movesPerStep)
				return pattern[:i+1], pattern[i+1:]
			}
		}
		p.malformed("a [ is not closed")
	}
	return pattern[:1], pattern[1:]
}

// accepts reports whether the subject has a character of the class at i.
func (p *matcher) accepts(class string, i int) bool {
	p.machine.step(1 + len(class)/movesPerStep)
	if i >= len(p.subject) {
		return false
	}
	switch c := p.subject[i]; class[0] {
	case '.':
		return true
	case '%':
		return inClass(class[1], c)
	case '[':
		return inSet(class, c)
	default:
		return class[0] == c
	}
}

func inSet(set string, c byte) bool {
	members, negated := strings.CutPrefix(set[1:len(set)-1], "^")
	for members != "" {
		found, width := members[0] == c, 1
		if members[0] == '%' && len(members) > 1 {
			found, width = inClass(members[1], c), 2
		} else if len(members) > 2 && members[1] == '-' {
			found, width = members[0] <= c && c <= members[2], 3
		}
		if found {
			return !negated
		}
		members = members[width:]
	}
	return negated
}

// inClass reports whether c is in the class that %letter names. A capital names the complement.
func inClass(letter, c byte) bool {
	const caseBit = 'a' - 'A'
	if !isLetter(letter) {
		return letter == c
	}
	var in bool
	switch letter | caseBit {
	case 'a':
		in = isLetter(c)
	case 'c':
		in = c < ' ' || c == 0x7f
	case 'd':
		in = isDigit(c)
	case 'l':
		in = 'a' <= c && c <= 'z'
	case 'p':
		in = '!' <= c && c <= '~' && !isLetter(c) && !isDigit(c)
	case 's':
		in = c == ' ' || '\t' <= c && c <= '\r'
	case 'u':
		in = 'A' <= c && c <= 'Z'
	case 'w':
		in = isLetter(c) || isDigit(c)
	case 'x':
		in = isDigit(c) || 'a' <= c|caseBit && c|caseBit <= 'f'
	case 'z':
		in = c == 0
	default:
		return letter == c
	}
	return in == (letter&caseBit != 0)
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
