package caller

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/duration"
)

// Object is a pointer to an API object.
type Object interface {
	runtime.Object
	metav1.Object
}

// Column is one column of the table that kubectl prints of a kind.
type Column[T Object] struct {
	Name string
	Cell func(T) string
	// Wide columns show only under -o wide.
	Wide bool
}

// Table returns an object or a list as a table: its name, the columns, and its age.
func Table[T Object](object runtime.Object, columns []Column[T]) (*metav1.Table, error) {
	table := &metav1.Table{ColumnDefinitions: []metav1.TableColumnDefinition{{Name: "Name", Type: "string", Format: "name"}}}
	for _, column := range columns {
		definition := metav1.TableColumnDefinition{Name: column.Name, Type: "string"}
		if column.Wide {
			definition.Priority = 1
		}
		table.ColumnDefinitions = append(table.ColumnDefinitions, definition)
	}
	table.ColumnDefinitions = append(table.ColumnDefinitions, metav1.TableColumnDefinition{Name: "Age", Type: "string"})

	addRow := func(item runtime.Object) error {
		typed, ok := item.(T)
		if !ok {
			return fmt.Errorf("a %T has no row in this table", item)
		}
		row := metav1.TableRow{Object: runtime.RawExtension{Object: item}}
		row.Cells = append(row.Cells, typed.GetName())
		for _, column := range columns {
			row.Cells = append(row.Cells, column.Cell(typed))
		}
		row.Cells = append(row.Cells, duration.HumanDuration(time.Since(typed.GetCreationTimestamp().Time)))
		table.Rows = append(table.Rows, row)
		return nil
	}
	if position, err := meta.CommonAccessor(object); err == nil {
		table.ResourceVersion = position.GetResourceVersion()
	}
	if list, isList := object.(metav1.ListInterface); isList {
		table.Continue = list.GetContinue()
		return table, meta.EachListItem(object, addRow)
	}
	return table, addRow(object)
}
