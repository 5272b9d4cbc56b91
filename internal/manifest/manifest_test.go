package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	appsv1 "k8s.io/api/apps/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"
)

func parse(t *testing.T, text string) []Document {
	t.Helper()
	documents, err := Parse("f", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return documents
}

// summary writes each document as its line and its JSON, without quotes.
func summary(t *testing.T, documents []Document) string {
	t.Helper()
	var parts []string
	for _, d := range documents {
		var fields map[string]any
		if err := d.Decode(&fields); err != nil {
			t.Fatal(err)
		}
		data, err := json.Marshal(fields)
		if err != nil {
			t.Fatal(err)
		}
		parts = append(parts, fmt.Sprintf("%d%s", d.Line, strings.ReplaceAll(string(data), `"`, "")))
	}
	return strings.Join(parts, " ")
}

func utf16(t *testing.T, order unicode.Endianness, mark unicode.BOMPolicy, text string) string {
	t.Helper()
	encoded, err := unicode.UTF16(order, mark).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const two, both = "a: é\r\n---\r\nb: 2\r\n", "1{a:é} 3{b:2}"
	for name, c := range map[string]struct{ text, want string }{
		"empty":              {"", ""},
		"only comments":      {"# a\n\n  # b\n---\n", ""},
		"CRLF":               {two, both},
		"CR":                 {"a: é\r---\rb: 2", both},
		"BOM at each seam":   {"\ufeffa: é\n\ufeff---\nb: 2", both},
		"UTF-16LE":           {utf16(t, unicode.LittleEndian, unicode.UseBOM, two), both},
		"UTF-16BE":           {utf16(t, unicode.BigEndian, unicode.UseBOM, two), both},
		"UTF-16 with no BOM": {utf16(t, unicode.LittleEndian, unicode.IgnoreBOM, two), both},
		"empty documents":    {"---\n---\n# c\n--- # c\na: 1\n---\nnull\n---\n", "5{a:1}"},
		"end markers":        {"%YAML 1.2\n---\na: 1\n...\nb: 2\n... # c\n", "3{a:1} 5{b:2}"},
		"after the marker":   {"--- {a: 1}\n--- !!map\nb: 2", "1{a:1} 2{b:2}"},
		"marker in a block":  {"a: |\r\n  ---\r\n  x\r\n", `1{a:---\nx\n}`},
		"indented":           {"  a: 1\n  b: 2\n", "1{a:1,b:2}"},
		"anchors":            {"a: &x {b: 1, c: 1}\nd: {<<: *x, c: 2}", "1{a:{b:1,c:1},d:{b:1,c:2}}"},
		"kubectl's scalars":  {"{a: yes, b: 0755, c: 1e3, d: 2026-01-02, e: ~, f: 9007199254740993, on: 1}", "1{a:true,b:493,c:1000,d:2026-01-02,e:null,f:9007199254740993,true:1}"},
		"JSON":               {"{\n\t\"a\": \"\\/\\ud83d\\ude00\"\n}", "1{a:/😀}"},
		"JSON values":        {"{\"a\":1}\n\n{\"b\":2}{\"c\":3}", "1{a:1} 3{b:2} 3{c:3}"},
		"JSON array":         {"[\n{\"a\":1},\n{\"b\":2}]", "2{a:1} 3{b:2}"},
		"JSON and comments":  {"# c\n{\"a\":1}\n# c\n---\n{\"b\":2}", "2{a:1} 5{b:2}"},
		"List":               {"kind: List\nitems:\n- a: 1\n- kind: List\n  items: [{b: 2}]", "3{a:1} 5{b:2}"},
		"empty List":         {"kind: List\nitems:\n", ""},
		"typed list":         {"apiVersion: v1\nkind: PodList\nitems:\n- a: 1", "4{a:1,apiVersion:v1,kind:Pod}"},
		"not a list":         {"kind: AllowList\n---\nitems: [1]", "1{kind:AllowList} 3{items:[1]}"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := summary(t, parse(t, c.text)); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func aliasBomb() string {
	text := "a0: &a0 [x, x]\n"
	for i := 1; i < 40; i++ {
		text += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	return text
}

func TestMistakesHaveTheirLine(t *testing.T) {
	const before = "a: 1\n---\n# comment\n"
	nested := strings.Repeat("[", MaxDepth) + strings.Repeat("]", MaxDepth)
	for name, c := range map[string]struct{ text, want string }{
		"indentation":        {"a:\n  b: 1\n c: 2\nd: 1\n", "f:6: did not find expected key"},
		"tab":                {"a:\n\tb: 1\nc: 1\n", "f:5: found character that cannot start"},
		"colon":              {"a: 1\nb: c: d\ne: 1\n", "f:5: mapping values are not allowed"},
		"colon at the start": {"b: c: d\ne: 1\n", "f:4: mapping values are not allowed"},
		"open bracket":       {"a: 1\nb: [1,\n", "f:5: did not find expected node content"},
		"repeated key":       {"a: 1\nb: 1\na: 2\n", `f:6: "a" is already set on line 4`},
		"unknown anchor":     {"a: 1\nb: *x\n", "f:5: unknown anchor"},
		"anchor in itself":   {"a: &x\n  b: *x\n", "f:5: the anchor x contains itself"},
		"template":           {"a: 1\nb: {{ .Values.b }}\n", "f:5: a key must be a single value"},
		"fence":              {"```yaml\na: 1\n```", "f:4: found character that cannot start any token (line 4 is a Markdown fence)"},
		"no-break space":     {"a:\u00a0b\nc: d\n", "f:5: mapping values are not allowed in this context (line 4 has a no-break space)"},
		"infinity":           {"a: 1\nb: .inf\n", "f:5: .inf is not a number"},
		"prose":              {"Hello\n", "f:4: expected a map"},
		"item":               {"kind: List\nitems:\n- 1\n", "f:6: expected a map"},
		"items":              {"kind: List\nitems: {a: 1}\n", "f:5: items: expected a list"},
		"no items":           {"kind: List\nitem: []\n", "f:4: a List needs items"},
		"two without marker": {"{a: 1}\n{b: 2}\n", "f:5: more follows"},
		"JSON":               {"{\"a\": 1}\n{\n\"b\": 1\n\"c\": 2\n}\n", "f:7: invalid character"},
		"JSON cut short":     {"{\"a\": 1,\n\"b\": [\n", "f:5: unexpected end"},
		"repeated in JSON":   {"{\"a\": 1,\n\"a\": 2}", `f:5: "a" is already set on line 4`},
		"Latin-1":            {"a: caf\xe9\n", "f:4: not UTF-8"},
		"control":            {"a: \x1b[0m\n", "f:4: the control character U+001B"},
		"deep YAML":          {"a: " + nested, "f:4: nested deeper"},
		"deep JSON":          {`{"a": ` + nested + "}", "f:4: nested deeper"},
		"aliases":            {aliasBomb(), "f:26: with its aliases expanded"},
		"large":              {strings.Repeat("#", MaxSize), "f: larger than the limit"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := Parse("f", strings.NewReader(before+c.text)); err == nil || !strings.HasPrefix(err.Error(), c.want) {
				t.Errorf("got %v, want %s", err, c.want)
			}
		})
	}
}

func TestLineOf(t *testing.T) {
	for _, text := range []string{
		"#\nlabels:\n  a.b/c: x\nlist:\n- p: 1\n- p: 1\n  q:\n    2\n",
		"\n{\"labels\": {\n\"a.b/c\": \"x\"},\n\"list\": [\n{\"p\": 1},\n{\"p\": 1,\n\"q\":\n2}]}",
	} {
		d := parse(t, text)[0]
		for path, want := range map[string]int{
			"": 2, "absent": 2, "labels[a.b/c]": 3, "labels.a.b/c": 3, "list": 4, ".list[0].p": 5, "list[1].q": 7, "list[1].r.s": 6, "list[9]": 4,
		} {
			if got := d.LineOf(path); got != want {
				t.Errorf("%q in %q: got %d, want %d", path, text, got, want)
			}
		}
	}
}

func TestDecodeNamesTheFieldAndLine(t *testing.T) {
	const before = "spec:\n template:\n  spec:\n   containers:\n   - name: a\n   - name: b\n     "
	const at = "spec.template.spec.containers[1]."
	for text, want := range map[string]string{
		"Image: x":                          `f:7: unknown field "` + at + `Image"`,
		"image: 1.5":                        "f:7: " + at + "image: expected text, found a number: put it in quotes",
		"image:\n      a: b":                "f:7: " + at + "image: expected text, found a map",
		"args:\n     - a\n     - no":        "f:9: " + at + "args[1]: expected text, found true or false",
		"args: a":                           "f:7: " + at + "args: expected a list, found text",
		"ports: [{hostPort: 1.5}]":          "f:7: " + at + "ports[0].hostPort: expected a number (int32), found the number 1.5",
		"resources:\n      limits: {a: 1X}": "f:8: " + at + "resources.limits.a: quantities must match",
	} {
		err := parse(t, before+text)[0].Decode(&appsv1.Deployment{})
		if _, placed := errors.AsType[*Error](err); !placed || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAWholeNumberMayHaveAPoint(t *testing.T) {
	for _, d := range parse(t, "spec: {replicas: 3.0}\n---\n"+`{"spec": {"replicas": 3.0}}`) {
		var deployment appsv1.Deployment
		if err := d.Decode(&deployment); err != nil || *deployment.Spec.Replicas != 3 {
			t.Errorf("line %d: got %+v and %v", d.Line, deployment.Spec, err)
		}
	}
}

func TestReadTakesFilesFoldersAndStdin(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"in/b.YML", "in/a/z.json", "in/c.txt", "in/.git/d.yaml", "in/.e.yaml", "none/f.txt"} {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte("{}"), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(dir)
	if err := os.Symlink("in", "link"); err != nil {
		t.Fatal(err)
	}
	documents, err := Read([]string{"link", "-", "in/c.txt"}, strings.NewReader("a: 1"))
	var files []string
	for _, d := range documents {
		files = append(files, filepath.ToSlash(d.File))
	}
	if diff := cmp.Diff([]string{"link/a/z.json", "link/b.YML", "<stdin>", "in/c.txt"}, files); err != nil || diff != "" {
		t.Error(err, diff)
	}
	for _, path := range []string{"none", "absent"} {
		if _, err := Read([]string{path}, nil); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestWhatKubectlWritesIsReadBack(t *testing.T) {
	text := rapid.StringMatching(`(---|\.\.\.|[-a-z0-9#:{"é \n])*`)
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfN(rapid.MapOfN(rapid.StringMatching(`k[a-c]`), text, 1, 3), 1, 3).Draw(t, "documents")
		var file string
		for _, fields := range want {
			marshal := []func(any) ([]byte, error){yaml.Marshal, json.Marshal}[rapid.IntRange(0, 1).Draw(t, "format")]
			data, err := marshal(fields)
			if err != nil {
				t.Fatal(err)
			}
			file += "---\n" + strings.TrimSuffix(string(data), "\n") + "\n"
		}
		documents, err := Parse("f", strings.NewReader(strings.ReplaceAll(file, "\n", "\r\n")))
		got := make([]map[string]string, len(documents))
		for i, d := range documents {
			err = errors.Join(err, d.Decode(&got[i]))
		}
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
	})
}

func TestAnyTextGivesDocumentsOrAPlacedError(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"---", "...", "\n", "\n", " ", "\t", "\u00a0", "- ", "a", ": ", "{", "}", "[", "]", ",", `"`, "&x ", "*x", "<<", "#", "|", "? ", "!!binary ", "%", "~", "kind: List", "items",
	})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")
		_, err := Parse("f", strings.NewReader(text))
		if mistake, placed := errors.AsType[*Error](err); err != nil && (!placed || mistake.Line < 1 || mistake.Line > strings.Count(text, "\n")+2) {
			t.Fatalf("%q: %v", text, err)
		}
	})
}
