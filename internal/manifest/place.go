package manifest

import (
	"strconv"
	"strings"
)

// place is where a value stands in its file, with the places of all inside it.
// A field stands on the line of its key.
type place struct {
	line   int
	fields map[string]*place
	items  []*place
}

// on returns a copy that stands on another line. Aliases share the original.
func (p *place) on(line int) *place {
	return &place{line: line, fields: p.fields, items: p.items}
}

// field and item fall back on the place of the whole.
func (p *place) field(name string) *place {
	if found := p.fields[name]; found != nil {
		return found
	}
	return &place{line: p.line}
}

func (p *place) item(i int) *place {
	if i >= 0 && i < len(p.items) {
		return p.items[i]
	}
	return &place{line: p.line}
}

// find follows a field path as far as it exists.
func (p *place) find(path string) *place {
	path = strings.TrimPrefix(path, ".")
	if inner, bracketed := strings.CutPrefix(path, "["); bracketed {
		key, rest, _ := strings.Cut(inner, "]")
		if i, err := strconv.Atoi(key); err == nil && p.fields == nil {
			return p.item(i).find(rest)
		}
		return p.field(key).find(rest)
	}
	// A key may have dots in it, so the longest that exists is taken.
	for end := len(path); end > 0; end = strings.LastIndexAny(path[:end], ".[") {
		if found := p.fields[path[:end]]; found != nil {
			return found.find(path[end:])
		}
	}
	return p
}
