package delivery

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/render"
)

// A member refuses pods whose PriorityClass it lacks, so it is given a stand-in
// for the hub's: the same name and value, and no right to preempt, which is the
// hub's to grant. A stand-in bears the hub's label, and so is watched, but has no
// binding. It outlasts the hub's class, since pods that name it may yet be made.

var classKind = schedulingv1.SchemeGroupVersion.WithKind("PriorityClass")

func classNamed(name string) v1alpha1.ObjectReference {
	return v1alpha1.ObjectReference{APIVersion: classKind.GroupVersion().String(), Kind: classKind.Kind, Name: name}
}

// isStandIn takes a copy that may be nil.
func (d *Dispatcher) isStandIn(c *members.Copy) bool {
	return c != nil && c.Ref == classNamed(c.Ref.Name) && c.Stamp == render.Stamp{Hub: d.hub.ID}
}

// classes is what a lane knows of the classes that it cannot watch.
type classes struct {
	// Mutex lets one worker at a time ask the member, and mend what it finds.
	sync.Mutex
	// foreign is when each was last seen to be someone else's.
	foreign map[string]time.Time
}

// classesOf returns the classes of a work's pods. In a custom kind, a script may know of one that no pod spec shows.
func (j *job) classesOf(work render.Work) []string {
	names := work.PriorityClasses()
	if len(names) == 0 && !scheme.Scheme.Recognizes(work.Object.GroupVersionKind()) {
		if needs, err := j.kind.Needs(work.Object); err == nil && needs.PriorityClassName != "" {
			names = append(names, needs.PriorityClassName)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, "system-") })
}

// provideClasses sees that the member has those of the work's classes that the hub has.
func (j *job) provideClasses(ctx context.Context) error {
	for _, name := range j.notes.classes {
		class, ref := j.hub.PriorityClasses.Get(types.NamespacedName{Name: name}), classNamed(name)
		if class == nil || j.claims(render.BindingKey(ref), j.cluster, ref) { // A policy sends the class itself.
			continue
		}
		copies, err := j.session.Copies(classKind)
		if err == nil {
			err = j.provideClass(ctx, copies, class)
		}
		if err != nil {
			return fmt.Errorf("providing %s: %w", ref, err)
		}
	}
	return nil
}

func (j *job) provideClass(ctx context.Context, copies *members.Copies, class *schedulingv1.PriorityClass) error {
	ref := classNamed(class.Name)
	if cached, _ := copies.Get(ref, ""); cached != nil && !j.outdated(cached, class) {
		return nil
	}
	j.classes.Lock()
	defer j.classes.Unlock()
	if time.Since(j.classes.foreign[class.Name]) < recheck {
		return nil
	}
	found, err := copies.Fetch(ctx, ref)
	switch {
	case apierrors.IsForbidden(err), found != nil && !j.isStandIn(found):
		// A member that hides its classes from Atoll keeps them itself.
		j.classes.foreign[class.Name] = time.Now()
		return nil
	case err != nil, found != nil && !j.outdated(found, class):
		return err
	case found != nil: // A class's value cannot be changed. Running pods keep theirs.
		if err := j.removeStandIn(ctx, copies, found); err != nil {
			return err
		}
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&schedulingv1.PriorityClass{
		TypeMeta:         metav1.TypeMeta{APIVersion: ref.APIVersion, Kind: ref.Kind},
		ObjectMeta:       metav1.ObjectMeta{Name: class.Name, Labels: map[string]string{v1alpha1.HubLabel: j.hub.ID}},
		Value:            class.Value,
		PreemptionPolicy: new(corev1.PreemptNever),
		Description:      "Stands in for the class of this name on the Atoll hub, which alone preempts by it.",
	})
	if err != nil {
		return err
	}
	_, err = copies.Objects.Create(ctx, &unstructured.Unstructured{Object: fields}, metav1.CreateOptions{FieldManager: v1alpha1.FieldManager})
	j.count("create", err)
	return client.IgnoreAlreadyExists(err)
}

// outdated reports whether a member's class is a stand-in for an earlier one of the hub's.
func (j *job) outdated(found *members.Copy, class *schedulingv1.PriorityClass) bool {
	var has schedulingv1.PriorityClass
	return j.isStandIn(found) && json.Unmarshal(found.JSON, &has) == nil && has.Value != class.Value
}

func (j *job) removeStandIn(ctx context.Context, copies *members.Copies, found *members.Copy) error {
	err := copies.Objects.Delete(ctx, found.Ref.Name, metav1.DeleteOptions{
		Preconditions: &metav1.Preconditions{UID: &found.UID, ResourceVersion: &found.Version},
	})
	j.count("delete", err)
	return client.IgnoreNotFound(err)
}
