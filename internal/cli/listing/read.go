package listing

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/duration"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/rest"

	"github.com/atoll-fleet/atoll/internal/client/proxied"
)

const (
	pageSize    = 500
	acceptTable = "application/json;as=Table;v=v1;g=meta.k8s.io," + runtime.ContentTypeJSON
)

// A Part is one member's share of a listing.
type Part struct {
	items []item
	// served has the kinds of the query that the member has.
	served map[string]bool
	found  map[Target]bool
}

// An item is one object, as a row or whole.
type item struct {
	kind            schema.GroupKind
	namespace, name string
	columns         []metav1.TableColumnDefinition
	cells           []string
	object          *unstructured.Unstructured
}

// Read answers the query in one member. One kind that fails hides no other.
func (q Query) Read(ctx context.Context, member *proxied.Member) (Part, error) {
	kinds, err := member.Kinds(ctx)
	if err != nil {
		return Part{}, err
	}
	part := Part{served: map[string]bool{}, found: map[Target]bool{}}
	var errs []error
	for _, target := range q.Targets {
		mappings, err := kinds.Expand(target.Kind)
		if meta.IsNoMatchError(err) {
			continue
		}
		part.served[target.Kind] = true
		errs = append(errs, err)
		for _, kind := range mappings {
			items, err := q.read(ctx, member, kind, target.Name)
			part.items, errs = append(part.items, items...), append(errs, err)
			part.found[target] = part.found[target] || len(items) > 0
		}
	}
	return part, errors.Join(errs...)
}

func (q Query) read(ctx context.Context, member *proxied.Member, kind *meta.RESTMapping, name string) ([]item, error) {
	// Across namespaces, a name can only be searched for.
	if name != "" && (q.Namespace != metav1.NamespaceAll || !proxied.Namespaced(kind)) {
		items, _, err := q.page(ctx, member.Resource(kind, q.Namespace).Name(name), kind)
		if apierrors.IsNotFound(err) {
			return nil, nil
		}
		return items, err
	}
	var all []item
	for next := ""; ; {
		request := member.Resource(kind, q.Namespace).Param("limit", strconv.Itoa(pageSize))
		for key, value := range map[string]string{"labelSelector": q.Labels, "fieldSelector": q.fieldSelector(name), "continue": next} {
			if value != "" {
				request.Param(key, value)
			}
		}
		items, more, err := q.page(ctx, request, kind)
		if all, next = append(all, items...), more; err != nil || next == "" {
			return all, err
		}
	}
}

func (q Query) page(ctx context.Context, request *rest.Request, kind *meta.RESTMapping) (items []item, next string, err error) {
	if !q.Whole {
		request.SetHeader("Accept", acceptTable)
	}
	var body json.RawMessage
	if err := proxied.Decode(request.Do(ctx), &body); err != nil {
		return nil, "", err
	}
	if items, next, err = decodePage(body, time.Now()); err != nil {
		return nil, "", fmt.Errorf("read its %s: %w", kind.Resource.GroupResource(), err)
	}
	for i := range items {
		items[i].kind = kind.GroupVersionKind.GroupKind()
	}
	return items, next, nil
}

// decodePage takes a table, a list or one object.
func decodePage(body []byte, now time.Time) (items []item, next string, err error) {
	var table metav1.Table
	if err := utiljson.Unmarshal(body, &table); err == nil && table.GroupVersionKind().GroupKind() == tableKind {
		items, err = decodeRows(table)
		return items, table.Continue, err
	}
	decoded, err := runtime.Decode(unstructured.UnstructuredJSONScheme, body)
	switch decoded := decoded.(type) {
	case *unstructured.UnstructuredList:
		for i := range decoded.Items {
			items = append(items, wholeItem(&decoded.Items[i], now))
		}
		next = decoded.GetContinue()
	case *unstructured.Unstructured:
		items = []item{wholeItem(decoded, now)}
	}
	return items, next, err
}

var tableKind = schema.GroupKind{Group: metav1.GroupName, Kind: "Table"}

func decodeRows(table metav1.Table) ([]item, error) {
	items := make([]item, len(table.Rows))
	for i, row := range table.Rows {
		var object metav1.PartialObjectMetadata
		if len(row.Object.Raw) > 0 {
			if err := json.Unmarshal(row.Object.Raw, &object); err != nil {
				return nil, err
			}
		}
		items[i] = item{namespace: object.Namespace, name: object.Name, columns: table.ColumnDefinitions}
		for _, cell := range row.Cells {
			text := "<none>"
			if cell != nil {
				text = fmt.Sprint(cell)
			}
			items[i].cells = append(items[i].cells, text)
		}
	}
	return items, nil
}

// plainColumns serve for an aggregated API that makes no tables.
var plainColumns = []metav1.TableColumnDefinition{{Name: "Name", Format: "name"}, {Name: "Age"}}

func wholeItem(object *unstructured.Unstructured, now time.Time) item {
	age := "<unknown>"
	if created := object.GetCreationTimestamp(); !created.IsZero() {
		age = duration.HumanDuration(now.Sub(created.Time))
	}
	return item{
		namespace: object.GetNamespace(), name: object.GetName(), object: object,
		columns: plainColumns, cells: []string{object.GetName(), age},
	}
}
