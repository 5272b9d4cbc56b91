// Package suspension reads and edits what suspends an object: the field
// spec.suspend where its kind has one, and the hold annotations.
package suspension

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/fleet"
)

// holder is the value of a hold that the command sets.
const holder = "atoll suspend"

// marks is an object's suspension, by where it is written.
type marks struct {
	object *unstructured.Unstructured
	// hasSpec is set for a kind with spec.suspend, and placed for one that heeds the annotations.
	hasSpec, placed bool
	spec, annotated v1alpha1.Suspend
}

func read(object *unstructured.Unstructured) (*marks, error) {
	m := &marks{object: object}
	switch kind := object.GroupVersionKind(); {
	case kind.Group != v1alpha1.GroupVersion.Group:
		m.placed = true
	case kind.Kind == fleet.WorkloadKind:
		m.hasSpec, m.placed = true, true
	case kind.Kind == fleet.PolicyKind || kind.Kind == fleet.ClusterPolicyKind:
		m.hasSpec = true
	default:
		return nil, errors.New("only a GlobalWorkload, a propagation policy or an object that one places can be suspended")
	}
	if m.placed {
		_, m.annotated.Scheduling = object.GetAnnotations()[v1alpha1.HoldAnnotation]
		m.annotated.DeliverySuspension, _ = v1alpha1.DeliveryHeldBy(object.GetAnnotations()) // One that cannot be read suspends all.
	}
	if !m.hasSpec {
		return m, nil
	}
	fields, _, err := unstructured.NestedMap(object.Object, "spec", "suspend")
	if err != nil {
		return nil, err
	}
	return m, runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &m.spec)
}

func (m *marks) total() v1alpha1.Suspend { return plus(m.spec, m.annotated) }

func (m *marks) setSpec(s v1alpha1.Suspend) error {
	m.spec = s
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&s)
	if err != nil || len(fields) == 0 {
		unstructured.RemoveNestedField(m.object.Object, "spec", "suspend")
		return err
	}
	return unstructured.SetNestedMap(m.object.Object, fields, "spec", "suspend")
}

// annotate changes only an annotation whose meaning changes, so a hold stays its holder's.
func (m *marks) annotate(s v1alpha1.Suspend) error {
	set := func(key, value string, present bool) error {
		if !present {
			unstructured.RemoveNestedField(m.object.Object, "metadata", "annotations", key)
			return nil
		}
		return unstructured.SetNestedField(m.object.Object, value, "metadata", "annotations", key)
	}
	var errs [2]error
	if s.Scheduling != m.annotated.Scheduling {
		errs[0] = set(v1alpha1.HoldAnnotation, holder, s.Scheduling)
	}
	if value := s.Annotation(); value != m.annotated.Annotation() {
		errs[1] = set(v1alpha1.HoldDeliveryAnnotation, value, value != "")
	}
	m.annotated = s
	return errors.Join(errs[:]...)
}

// Of returns what an object's own spec and annotations suspend.
func Of(object *unstructured.Unstructured) (v1alpha1.Suspend, error) {
	m, err := read(object)
	if err != nil {
		return v1alpha1.Suspend{}, err
	}
	return m.total(), nil
}

// Suspend adds a scope to an object's suspension, and returns all that is then suspended.
func Suspend(object *unstructured.Unstructured, scope v1alpha1.Suspend) (v1alpha1.Suspend, error) {
	m, err := read(object)
	if err != nil {
		return v1alpha1.Suspend{}, err
	}
	if m.hasSpec {
		err = m.setSpec(plus(m.spec, scope))
	} else {
		err = m.annotate(plus(m.annotated, scope))
	}
	return m.total(), err
}

// Resume takes a scope out of an object's suspension, and returns what is left.
func Resume(object *unstructured.Unstructured, scope v1alpha1.Suspend) (v1alpha1.Suspend, error) {
	m, err := read(object)
	if err != nil {
		return v1alpha1.Suspend{}, err
	}
	if len(scope.DeliveryTo) > 0 && m.total().Delivery {
		return m.total(), fmt.Errorf("delivery is suspended to every member, not by name: resume all with --delivery, or edit %s to name those that stay suspended", m.deliveryMark())
	}
	if m.hasSpec {
		err = m.setSpec(minus(m.spec, scope))
	}
	err = errors.Join(err, m.annotate(minus(m.annotated, scope)))
	return m.total(), err
}

func (m *marks) deliveryMark() string {
	if m.spec.Delivery {
		return "spec.suspend"
	}
	return "the annotation " + v1alpha1.HoldDeliveryAnnotation
}

func plus(s, more v1alpha1.Suspend) v1alpha1.Suspend {
	s.Scheduling, s.Delivery = s.Scheduling || more.Scheduling, s.Delivery || more.Delivery
	for _, name := range more.DeliveryTo {
		if !s.Covers(name) {
			s.DeliveryTo = append(slices.Clip(s.DeliveryTo), name)
		}
	}
	return s
}

func minus(s, less v1alpha1.Suspend) v1alpha1.Suspend {
	s.Scheduling, s.Delivery = s.Scheduling && !less.Scheduling, s.Delivery && !less.Delivery
	s.DeliveryTo = slices.DeleteFunc(slices.Clone(s.DeliveryTo), less.Covers)
	return s
}

// Overlap reports whether two suspensions have any part in common.
func Overlap(a, b v1alpha1.Suspend) bool {
	return a.Scheduling && b.Scheduling || a.Delivery && b.Delivery || slices.ContainsFunc(a.DeliveryTo, b.Covers) || slices.ContainsFunc(b.DeliveryTo, a.Covers)
}

// Describe says what is suspended.
func Describe(s v1alpha1.Suspend) string {
	delivery := "delivery"
	if !s.Delivery {
		delivery += " to " + strings.Join(s.DeliveryTo, ", ")
	}
	switch delivers := s.Annotation() == ""; {
	case delivers && s.Scheduling:
		return "scheduling is suspended"
	case delivers:
		return "nothing is suspended"
	case s.Scheduling:
		return "scheduling and " + delivery + " are suspended"
	}
	return delivery + " is suspended"
}
