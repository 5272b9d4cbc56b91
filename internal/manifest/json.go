package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"

	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// jsonValues cuts a section into the JSON values that follow one another in it.
func (p *parser) jsonValues(s section) ([]section, error) {
	var values []section
	lines := lineCounter{section: s}
	decoder := json.NewDecoder(bytes.NewReader(s.text))
	for {
		start := int(decoder.InputOffset())
		var value json.RawMessage
		switch err := decoder.Decode(&value); {
		case errors.Is(err, io.EOF):
			return values, nil
		case err != nil:
			// A decoder's offsets leave out white space, and those of Unmarshal do not.
			rest := bytes.TrimRight(s.text[start:], " \t\n")
			if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(rest, &value)); ok {
				return nil, p.errorf(lines.at(start+int(syntax.Offset)-1), "%w", syntax)
			}
			return nil, p.errorf(lines.at(start), "%w", err)
		}
		values = append(values, section{lines.at(int(decoder.InputOffset()) - len(value)), value})
	}
}

func (p *parser) json(values []section) error {
	for _, value := range values {
		walk := jsonWalk{parser: p, decoder: json.NewDecoder(bytes.NewReader(value.text)), lines: lineCounter{section: value}}
		walk.decoder.UseNumber()
		root, err := walk.value(0)
		if err != nil {
			return err
		}
		normal, err := normalize(value.text)
		if err != nil {
			return p.errorf(value.line, "%w", err)
		}
		if err := p.add(normal, root); err != nil {
			return err
		}
	}
	return nil
}

// normalize reads and writes JSON as kubectl does, which makes 3.0 a whole number.
func normalize(text []byte) ([]byte, error) {
	var value any
	if err := utiljson.Unmarshal(text, &value); err != nil {
		return nil, err
	}
	return json.Marshal(value)
}

// jsonWalk finds the places in one JSON value.
type jsonWalk struct {
	*parser
	decoder *json.Decoder
	lines   lineCounter
}

func (w *jsonWalk) next() (token json.Token, line int, err error) {
	token, err = w.decoder.Token()
	line = w.lines.at(int(w.decoder.InputOffset()))
	if err != nil {
		return nil, 0, w.errorf(line, "%w", err)
	}
	return token, line, nil
}

func (w *jsonWalk) value(depth int) (*place, error) {
	token, line, err := w.next()
	if err != nil {
		return nil, err
	}
	at := &place{line: line}
	if _, opens := token.(json.Delim); !opens {
		return at, nil
	}
	if depth == MaxDepth {
		return nil, w.errorf(line, "%w", errTooDeep)
	}
	member := w.item
	if token == json.Delim('{') {
		at.fields, member = map[string]*place{}, w.field
	}
	for w.decoder.More() {
		if err := member(at, depth+1); err != nil {
			return nil, err
		}
	}
	_, _, err = w.next()
	return at, err
}

func (w *jsonWalk) item(parent *place, depth int) error {
	at, err := w.value(depth)
	parent.items = append(parent.items, at)
	return err
}

func (w *jsonWalk) field(parent *place, depth int) error {
	token, line, err := w.next()
	if err != nil {
		return err
	}
	key, _ := token.(string)
	if first := parent.fields[key]; first != nil {
		return w.errorf(line, "%w", errRepeated(key, first.line))
	}
	at, err := w.value(depth)
	if err != nil {
		return err
	}
	parent.fields[key] = at.on(line)
	return nil
}

// lineCounter turns offsets in a section into lines. They must not decrease.
type lineCounter struct {
	section
	offset int
}

func (c *lineCounter) at(offset int) int {
	if offset > c.offset {
		c.line += bytes.Count(c.text[c.offset:offset], []byte("\n"))
		c.offset = offset
	}
	return c.line
}
