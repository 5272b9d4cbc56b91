package dashboard

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/atoll-fleet/atoll/internal/dashboard/act"
	"github.com/atoll-fleet/atoll/internal/dashboard/view"
)

var update = flag.Bool("update", false, "rewrite web/types.js")

const typesHead = `// Generated from the Go types by: go test ./internal/dashboard -run TestTypes -update

/**
 * @template T
 * @typedef {{value?: T, gap?: Gap}} Answer
 */

/**
 * @template T
 * @typedef {{items: T[], total: number, page: number, pages: number, parameter: string}} List
 */
`

func TestTypesInJavaScriptAreThoseOfGo(t *testing.T) {
	defined := typedefs{}
	for _, root := range []reflect.Type{
		reflect.TypeFor[view.Frame](), reflect.TypeFor[act.Action](), reflect.TypeFor[act.Preview](), reflect.TypeFor[act.Receipt](),
	} {
		defined.name(root)
	}
	// The two generic ones are written out above.
	for generic, want := range map[reflect.Type]string{
		reflect.TypeFor[view.Answer[bool]](): "value?: boolean, gap?: Gap",
		reflect.TypeFor[view.List[bool]]():   "items: boolean[], total: number, page: number, pages: number, parameter: string",
	} {
		if got := strings.Join(defined.fields(generic), ", "); got != want {
			t.Errorf("%s has %s: change typesHead to match", generic, got)
		}
	}
	var want strings.Builder
	want.WriteString(typesHead)
	for _, name := range slices.Sorted(maps.Keys(defined)) {
		fmt.Fprintf(&want, "\n/** @typedef {%s} %s */\n", defined[name], name)
	}
	want.WriteString("\nexport {};\n")
	if *update {
		if err := os.WriteFile("web/types.js", []byte(want.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile("web/types.js")
	if diff := cmp.Diff(want.String(), string(got)); err != nil || diff != "" {
		t.Errorf("web/types.js is not current: run this test with -update (%v)\n%s", err, diff)
	}
}

type typedefs map[string]string

var enums = map[reflect.Type]string{
	reflect.TypeFor[view.Tone]():    union(view.Bad, view.Warn, view.Busy, view.Idle, view.Good),
	reflect.TypeFor[view.GapKind](): union(view.GapLoading, view.GapForbidden, view.GapOff, view.GapMissing, view.GapFailed),
	reflect.TypeFor[act.Verb]():     union(act.Scale, act.Suspend, act.Resume, act.Cordon, act.Drain, act.Uncordon, act.PauseRollout, act.ResumeRollout, act.Approve),
}

func union[T ~string](values ...T) string {
	var quoted []string
	for _, v := range values {
		quoted = append(quoted, "'"+string(v)+"'")
	}
	return strings.Join(quoted, " | ")
}

func (d typedefs) name(t reflect.Type) string {
	switch kind := t.Kind(); {
	case enums[t] != "":
		d[t.Name()] = enums[t]
		return t.Name()
	case kind == reflect.Pointer:
		return d.name(t.Elem())
	case kind == reflect.String, t.Implements(reflect.TypeFor[json.Marshaler]()): // Times, durations and quantities.
		return "string"
	case kind == reflect.Bool:
		return "boolean"
	case kind == reflect.Slice:
		return d.name(t.Elem()) + "[]"
	case kind == reflect.Map:
		return "Record<string, " + d.name(t.Elem()) + ">"
	case kind != reflect.Struct:
		return "number"
	}
	name, _, generic := strings.Cut(t.Name(), "[")
	if generic {
		return name + "<" + d.name(t.Field(0).Type.Elem()) + ">"
	}
	body := "{" + strings.Join(d.fields(t), ", ") + "}"
	if d[name] != "" && d[name] != body {
		name += "_" + path.Base(t.PkgPath())
	}
	d[name] = body
	return name
}

func (d typedefs) fields(t reflect.Type) (all []string) {
	for f := range t.Fields() {
		switch name, options, _ := strings.Cut(f.Tag.Get("json"), ","); {
		case !f.IsExported():
		case f.Anonymous && name == "":
			all = append(all, d.fields(f.Type)...)
		case strings.Contains(options, "omit"):
			all = append(all, name+"?: "+d.name(f.Type))
		default:
			all = append(all, name+": "+d.name(f.Type))
		}
	}
	return all
}
