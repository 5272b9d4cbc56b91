package script

import (
	"cmp"
	"encoding/json"
	"fmt"

	lua "github.com/yuin/gopher-lua"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"
	kjson "sigs.k8s.io/json"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/capacity"
	"github.com/atoll-fleet/atoll/internal/interpreter/podspec"
)

// What the helpers are charged for their work in Go.
const (
	quantitySteps = 20
	templateSteps = 500
	// tableBytesPerByte is about what a byte of JSON takes once it is in tables.
	tableBytesPerByte = 32
)

func kubeFunctions() builtins {
	return builtins{
		"accuratePodRequirements": (*machine).podRequirements,
		"getPodDependencies":      (*machine).podDependencies,
		"getResourceQuantity":     (*machine).resourceQuantity,
		"resourceAdd":             (*machine).resourceAdd,
	}
}

func (m *machine) must(err error) {
	if err != nil {
		m.state.RaiseError("%s", err)
	}
}

// podSpec returns the spec of the pod template that is the first argument.
func (m *machine) podSpec() *corev1.PodSpec {
	var spec corev1.PodSpec
	m.read(m.state.CheckTable(1).RawGetString("spec"), "template.spec", &spec)
	return &spec
}

// read fills a Go value from a part of a pod template, which errors call by name.
func (m *machine) read(part lua.LValue, name string, into any) {
	r := reader{machine: m, path: []string{name}}
	value, err := r.value(part, nil)
	m.must(err)
	m.step(templateSteps + r.size/movesPerStep)
	// Unknown fields pass, since a template may be for a newer Kubernetes.
	m.must(decode(value, name, into, kjson.UnmarshalCaseSensitivePreserveInts))
}

// pushJSON hands a script a Go value, in the form of its JSON.
func (m *machine) pushJSON(v any) int {
	data, err := json.Marshal(v)
	m.must(err)
	m.allocate(tableCost + len(data)*tableBytesPerByte)
	var value any
	m.must(kjson.UnmarshalCaseSensitivePreserveInts(data, &value))
	converted, err := m.toLua(value, 0)
	m.must(err)
	return m.push(converted)
}

func (m *machine) podRequirements() int {
	template := corev1.PodTemplateSpec{Spec: *m.podSpec()}
	if metadata, ok := m.state.CheckTable(1).RawGetString("metadata").(*lua.LTable); ok {
		m.read(metadata.RawGetString("labels"), "template.metadata.labels", &template.Labels)
	}
	return m.pushJSON(Requirements{Requirements: capacity.RequirementsOf("", &template), PriorityClassName: template.Spec.PriorityClassName})
}

func (m *machine) podDependencies() int {
	namespace := cmp.Or(m.state.OptString(2, ""), corev1.NamespaceDefault)
	if len(namespace) > validation.DNS1123LabelMaxLength {
		m.state.ArgError(2, "too long for a namespace")
	}
	found := podspec.Dependencies(m.podSpec(), namespace)
	return m.pushJSON(append([]v1alpha1.ObjectReference{}, found...))
}

// quantity returns an argument that is a quantity in text or a number. Nil counts as zero.
func (m *machine) quantity(argument int) resource.Quantity {
	m.step(quantitySteps)
	if m.state.Get(argument) == lua.LNil {
		return resource.Quantity{}
	}
	s := m.state.CheckString(argument)
	m.must(checkQuantity(s, fmt.Sprintf("argument %d", argument)))
	q, err := resource.ParseQuantity(s)
	m.must(err)
	return q
}

func (m *machine) resourceQuantity() int {
	q := m.quantity(1)
	return m.push(lua.LNumber(q.AsApproximateFloat64()))
}

func (m *machine) resourceAdd() int {
	var sum resource.Quantity
	for i := range m.state.GetTop() {
		sum.Add(m.quantity(i + 1))
	}
	return m.push(lua.LString(sum.String()))
}
