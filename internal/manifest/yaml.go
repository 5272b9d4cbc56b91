package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"strconv"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"
)

var (
	errorLine     = regexp.MustCompile(`^line (\d+): (.*)`)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
	// The library counts lines from 0 in these errors, and from 1 in the rest.
	countedFromZero = regexp.MustCompile(`^did not find expected (key|node content|'-' indicator|',' or|<document start>)`)
	notFinite       = regexp.MustCompile(`^[-+]?\.(inf|Inf|INF|nan|NaN|NAN)$`)
)

// yaml reads a section twice. The values come from kubectl's library, so that
// yes, 0755 and 1e3 mean here what they mean there. That library keeps no
// positions, so those come from its successor.
func (p *parser) yaml(s section) error {
	var tree, rest yamlv3.Node
	decoder := yamlv3.NewDecoder(bytes.NewReader(s.text))
	if err := decoder.Decode(&tree); err != nil {
		// The older library names the line of the mistake, not that of the block around it.
		if _, exact := yaml.YAMLToJSON(s.text); exact != nil {
			err = exact
		}
		return p.yamlError(s, err)
	}
	if err := decoder.Decode(&rest); !errors.Is(err, io.EOF) {
		line, _ := locate(s, err)
		return p.errorf(line, "%w", errTrailing)
	}
	walk := yamlWalk{parser: p, before: s.line - 1, anchors: map[*yamlv3.Node]extent{}}
	root, err := walk.node(tree.Content[0], 0)
	if err != nil {
		return err
	}
	value, err := yaml.YAMLToJSON(s.text)
	if err != nil {
		return p.yamlError(s, err)
	}
	return p.add(value, root.place)
}

func (p *parser) yamlError(s section, err error) error {
	line, problem := locate(s, err)
	return p.errorf(line, "%s%s", problem, hint(s, line))
}

// hint looks for what a paste leaves behind, on the line of a syntax error and just before it.
func hint(s section, line int) string {
	number := s.line
	for text := range bytes.Lines(s.text) {
		switch start := bytes.TrimLeft(text, " \t"); {
		case number < line-2 || number > line:
		case bytes.HasPrefix(start, []byte("```")):
			return fmt.Sprintf(" (line %d is a Markdown fence)", number)
		case bytes.HasPrefix(start, []byte("//")):
			return fmt.Sprintf(" (line %d starts with //, and a comment with #)", number)
		case bytes.ContainsRune(text, '\u00a0'):
			return fmt.Sprintf(" (line %d has a no-break space)", number)
		}
		number++
	}
	return ""
}

// locate takes an error of the YAML libraries apart into a line of the file and a problem.
func locate(s section, err error) (line int, problem string) {
	if err == nil {
		return s.line, ""
	}
	problem = strings.TrimPrefix(err.Error(), "yaml: ")
	lines := lineCounter{section: s}
	if found := unknownAnchor.FindStringSubmatch(problem); found != nil {
		return lines.at(bytes.Index(s.text, []byte("*"+found[1]))), problem
	}
	found := errorLine.FindStringSubmatch(problem)
	if found == nil {
		return s.line, problem
	}
	line, _ = strconv.Atoi(found[1])
	if !countedFromZero.MatchString(found[2]) {
		line--
	}
	return min(s.line+line, lines.at(len(bytes.TrimRight(s.text, "\n")))), found[2]
}

// yamlWalk finds the places in one YAML document, and holds it to the limits
// before any alias is expanded.
type yamlWalk struct {
	*parser
	before  int // lines of the file before the document
	anchors map[*yamlv3.Node]extent
}

// extent is a value's place, and what it would take up if it were written out.
type extent struct {
	place        *place
	size, height int
}

func (w *yamlWalk) node(n *yamlv3.Node, depth int) (extent, error) {
	line, start := w.before+n.Line, w.size
	e := extent{place: &place{line: line}}
	var err error
	switch {
	case n.Kind == yamlv3.AliasNode:
		var closed bool
		if e, closed = w.anchors[n.Alias]; !closed {
			return e, w.errorf(line, "the anchor %s contains itself", n.Value)
		}
		w.size += e.size
	case n.Kind == yamlv3.ScalarNode:
		if n.Style == 0 && notFinite.MatchString(n.Value) {
			return e, w.errorf(line, "%s is not a number that JSON can hold: quote it if it is text", n.Value)
		}
		w.size += 1 + len(n.Value)
	case depth == MaxDepth:
		e.height = 1
	case n.Kind == yamlv3.SequenceNode:
		e.height, err = w.items(n, e.place, depth+1)
	default:
		e.height, err = w.fields(n, e.place, depth+1)
	}
	switch {
	case err != nil:
		return e, err
	case depth+e.height > MaxDepth:
		return e, w.errorf(line, "%w", errTooDeep)
	case w.size > MaxSize:
		return e, w.errorf(line, "with its aliases expanded, the file is %w", errTooLarge)
	}
	e.size = max(1, w.size-start)
	if n.Anchor != "" {
		w.anchors[n] = e
	}
	return e, nil
}

func (w *yamlWalk) items(n *yamlv3.Node, at *place, depth int) (height int, err error) {
	for _, child := range n.Content {
		item, err := w.node(child, depth)
		if err != nil {
			return 0, err
		}
		at.items, height = append(at.items, item.place), max(height, item.height)
	}
	return height + 1, nil
}

func (w *yamlWalk) fields(n *yamlv3.Node, at *place, depth int) (height int, err error) {
	at.fields = map[string]*place{}
	written := map[string]int{}
	for i := 0; i < len(n.Content); i += 2 {
		key, line := n.Content[i], w.before+n.Content[i].Line
		if key.Kind == yamlv3.MappingNode || key.Kind == yamlv3.SequenceNode {
			return 0, w.errorf(line, "a key must be a single value: quote it if it is text, and render a template first")
		}
		if _, err := w.node(key, depth); err != nil {
			return 0, err
		}
		value, err := w.node(n.Content[i+1], depth)
		if err != nil {
			return 0, err
		}
		height = max(height, value.height)
		if key.Tag == "!!merge" {
			for _, merged := range append([]*place{value.place}, value.place.items...) {
				maps.Copy(at.fields, merged.fields)
			}
			continue
		}
		if first, repeated := written[key.Value]; repeated {
			return 0, w.errorf(line, "%w", errRepeated(key.Value, first))
		}
		written[key.Value], at.fields[key.Value] = line, value.place.on(line)
	}
	return height + 1, nil
}
