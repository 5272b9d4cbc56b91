package listing

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/proxied"
	"github.com/atoll-fleet/atoll/internal/client/terminal"
)

// A Listing is all members' answers to a query.
type Listing struct {
	Query   Query
	Answers []proxied.Answer[Part]
}

// An entry is an item and its member.
type entry struct {
	item
	cluster string
}

// byKind returns the entries of each kind.
func (l Listing) byKind() [][]entry {
	var groups [][]entry
	index := map[schema.GroupKind]int{}
	for _, answer := range l.Answers {
		for _, it := range answer.Value.items {
			if _, ok := index[it.kind]; !ok {
				index[it.kind], groups = len(groups), append(groups, nil)
			}
			groups[index[it.kind]] = append(groups[index[it.kind]], entry{it, answer.Cluster})
		}
	}
	return groups
}

func qualified(kind schema.GroupKind, name string) string {
	return strings.ToLower(kind.String()) + "/" + name
}

// Names returns a line for each object, with its member and its KIND/NAME.
func (l Listing) Names() string {
	var text strings.Builder
	for _, e := range slices.Concat(l.byKind()...) {
		text.WriteString(e.cluster + " " + terminal.Safe(qualified(e.kind, e.name)) + "\n")
	}
	return text.String()
}

// Objects returns the answer to a query for whole objects, as a List. An annotation names the member of each.
func (l Listing) Objects() *unstructured.UnstructuredList {
	list := new(unstructured.UnstructuredList)
	list.SetGroupVersionKind(schema.GroupVersionKind{Version: "v1", Kind: "List"})
	for _, e := range slices.Concat(l.byKind()...) {
		if e.object == nil {
			continue
		}
		annotations := e.object.GetAnnotations()
		if annotations == nil {
			annotations = map[string]string{}
		}
		annotations[v1alpha1.ClusterLabel] = e.cluster
		e.object.SetAnnotations(annotations)
		e.object.SetManagedFields(nil)
		list.Items = append(list.Items, *e.object)
	}
	return list
}

// Absences says what was asked for and is not there. It is an error if no member
// has a kind or a named object, and all have answered. The rest are remarks.
func (l Listing) Absences() (remarks []string, err error) {
	complete := proxied.Gaps(l.Answers) == nil
	var missing []string
	for _, target := range l.Query.Targets {
		var lacking []string
		found := false
		for _, a := range l.Answers {
			found = found || a.Value.found[target]
			if a.Err == nil && !a.Value.served[target.Kind] {
				lacking = append(lacking, a.Cluster)
			}
		}
		switch {
		case len(lacking) == len(l.Answers):
			missing = append(missing, fmt.Sprintf("there is no kind %q in %s", target.Kind, l.members()))
			continue
		case complete && target.Name != "" && !found:
			missing = append(missing, fmt.Sprintf("%s/%s is not in %s", target.Kind, target.Name, l.members()))
		}
		if len(lacking) > 0 {
			remarks = append(remarks, fmt.Sprintf("There is no kind %q in %s", target.Kind, strings.Join(lacking, ", ")))
		}
	}
	if len(missing) > 0 {
		err = errors.New(strings.Join(slices.Compact(missing), "; "))
	} else if complete && len(l.byKind()) == 0 {
		remarks = append(remarks, "Nothing found in "+l.members())
	}
	return slices.Compact(remarks), err
}

func (l Listing) members() string {
	names := make([]string, len(l.Answers))
	for i, a := range l.Answers {
		names[i] = a.Cluster
	}
	return strings.Join(names, ", ")
}

// Tables returns a table for each kind, with the columns that the members chose.
func (l Listing) Tables(wide bool) string {
	groups := l.byKind()
	tables := make([]string, len(groups))
	for i, entries := range groups {
		namespaces := l.Query.Namespace == "" && slices.ContainsFunc(entries, func(e entry) bool { return e.namespace != "" })
		tables[i] = layout{wide: wide, namespaces: namespaces, kinds: len(groups) > 1}.table(entries)
	}
	return strings.Join(tables, "\n")
}

// A layout says what a table shows besides the members' usual columns.
type layout struct{ wide, namespaces, kinds bool }

// A column is known by its heading, and by how many of that heading precede it.
type column struct {
	heading string
	repeat  int
}

func (y layout) table(entries []entry) string {
	var columns []column
	rows := make([]map[column]string, len(entries))
	for i, e := range entries {
		var own []column
		own, rows[i] = y.row(e)
		columns = merge(columns, own)
	}
	var table terminal.Table
	cells := make([]string, len(columns))
	for i, c := range columns {
		cells[i] = c.heading
	}
	table.Row(cells...)
	for _, row := range rows {
		for i, c := range columns {
			cells[i] = cmp.Or(row[c], "-")
		}
		table.Row(cells...)
	}
	return table.String()
}

func (y layout) row(e entry) ([]column, map[column]string) {
	var columns []column
	cells, repeats := map[column]string{}, map[string]int{}
	add := func(heading, cell string) {
		c := column{heading, repeats[heading]}
		repeats[heading]++
		columns, cells[c] = append(columns, c), cell
	}
	add("CLUSTER", e.cluster)
	if y.namespaces {
		add("NAMESPACE", e.namespace)
	}
	for i, definition := range e.columns[:min(len(e.columns), len(e.cells))] {
		switch heading := strings.ToUpper(definition.Name); {
		case definition.Priority > 0 && !y.wide:
		case definition.Format == "name" && y.kinds:
			add(heading, qualified(e.kind, e.cells[i]))
		default:
			add(heading, e.cells[i])
		}
	}
	return columns, cells
}

// merge adds the columns that only some members have, each after its neighbour there.
func merge(columns, own []column) []column {
	at := 0
	for _, c := range own {
		if known := slices.Index(columns, c); known >= 0 {
			at = known
		} else {
			columns = slices.Insert(columns, at, c)
		}
		at++
	}
	return columns
}
