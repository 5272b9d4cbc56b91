package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

var (
	errTooDeep = fmt.Errorf("nested deeper than the limit of %d levels", MaxDepth)

	// YAML lets no scalar hold such a line, so a marker can be told without parsing.
	marker    = regexp.MustCompile(`^(---|\.\.\.)(\s|$)`)
	jsonStart = regexp.MustCompile(`^[\s\[]*\{\s*"`)
)

// parser gathers the documents of one file.
type parser struct {
	file      string
	documents []Document
	size      int // of the YAML so far, with aliases expanded
}

func (p *parser) errorf(line int, format string, args ...any) error {
	return &Error{File: p.file, Line: line, Err: fmt.Errorf(format, args...)}
}

// section is the text between two document markers.
type section struct {
	line int
	text []byte
}

// split cuts text at its document markers. Each section starts at its first
// line of content, and there is none for an empty document.
func split(text []byte) []section {
	var sections []section
	open, number := false, 0
	for line := range bytes.Lines(text) {
		number++
		if marker.Match(line) {
			open, line = false, line[len("---"):]
		}
		if !open {
			content := bytes.TrimSpace(line)
			if len(content) == 0 || content[0] == '#' || bytes.HasPrefix(content, []byte("%YAML ")) {
				continue
			}
			open, sections = true, append(sections, section{line: number})
		}
		last := &sections[len(sections)-1]
		last.text = append(last.text, line...)
	}
	return sections
}

// section reads a section as JSON if it is that, and otherwise as YAML.
func (p *parser) section(s section) error {
	if first := bytes.TrimSpace(s.text)[0]; first != '{' && first != '[' {
		return p.yaml(s)
	}
	values, jsonErr := p.jsonValues(s)
	if jsonErr == nil {
		return p.json(values)
	}
	err := p.yaml(s)
	if err != nil && jsonStart.Match(s.text) {
		return jsonErr
	}
	return err
}

// add takes a value as a document, or its items if it is a list.
func (p *parser) add(value json.RawMessage, at *place) error {
	switch value[0] {
	case 'n':
		return nil
	case '[':
		return p.addItems(value, at, nil)
	case '{':
	default:
		return p.errorf(at.line, "expected a map of fields, found a single value")
	}

	var fields object
	if err := json.Unmarshal(value, &fields); err != nil {
		return p.errorf(at.line, "%w", err)
	}
	kind, isList := strings.CutSuffix(fields.text("kind"), "List")
	items := fields["items"]
	switch {
	case !isList, items == nil && kind != "":
		p.documents = append(p.documents, Document{File: p.file, Line: at.line, JSON: value, root: at})
		return nil
	case items == nil:
		return p.errorf(at.line, "a List needs items")
	case kind == "":
		return p.addItems(items, at.field("items"), nil)
	}
	// An API server leaves the type off the items of a typed list.
	return p.addItems(items, at.field("items"), map[string]string{"apiVersion": fields.text("apiVersion"), "kind": kind})
}

func (p *parser) addItems(list json.RawMessage, at *place, defaults map[string]string) error {
	var items []json.RawMessage
	if json.Unmarshal(list, &items) != nil {
		return p.errorf(at.line, "items: expected a list")
	}
	for i, item := range items {
		item, err := withDefaults(item, defaults)
		if err != nil {
			return p.errorf(at.item(i).line, "%w", err)
		}
		if err := p.add(item, at.item(i)); err != nil {
			return err
		}
	}
	return nil
}

// object is a JSON object whose values are not yet decoded.
type object map[string]json.RawMessage

// text returns a field if it is a string.
func (o object) text(name string) string {
	var value string
	if json.Unmarshal(o[name], &value) != nil {
		return ""
	}
	return value
}

func withDefaults(item json.RawMessage, defaults map[string]string) (json.RawMessage, error) {
	if len(defaults) == 0 || item[0] != '{' {
		return item, nil
	}
	var fields object
	err := json.Unmarshal(item, &fields)
	for name, value := range defaults {
		if err == nil && fields[name] == nil {
			fields[name], err = json.Marshal(value)
		}
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(fields)
}

func errRepeated(key string, first int) error {
	return fmt.Errorf("%q is already set on line %d", key, first)
}

var errTrailing = errors.New("more follows the end of the document: put a line with --- between documents")
