package whatif

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/interpreter/script"
	"github.com/atoll-fleet/atoll/internal/manifest"
	"github.com/atoll-fleet/atoll/internal/override"
	"github.com/atoll-fleet/atoll/internal/placement"
	"github.com/atoll-fleet/atoll/internal/render"
	"github.com/atoll-fleet/atoll/internal/selection"
	"github.com/atoll-fleet/atoll/internal/snapshot"
)

// applier does to a snapshot what the hub would do with some documents.
type applier struct {
	*snapshot.Snapshot
	before    *world
	namespace string
	schemas   schemas
	positions map[v1alpha1.ObjectReference]int // in Objects
	// whole says that the documents leave out nothing which the hub would keep.
	whole bool

	// applied are the objects that could be placed.
	applied []v1alpha1.ObjectReference
	notes   []string
}

func newApplier(before *world, namespace string) *applier {
	s := before.save()
	s.Kinds, s.Objects, s.Policies, s.Interpreters = slices.Clone(s.Kinds), slices.Clone(s.Objects), slices.Clone(s.Policies), slices.Clone(s.Interpreters)
	s.PriorityClasses, s.FleetQuotas, s.DisruptionBudgets = slices.Clone(s.PriorityClasses), slices.Clone(s.FleetQuotas), slices.Clone(s.DisruptionBudgets)
	a := &applier{Snapshot: s, before: before, namespace: namespace, schemas: schemas{}, positions: map[v1alpha1.ObjectReference]int{}}
	for i, o := range s.Objects {
		a.positions[o.Reference()] = i
	}
	return a
}

// SelectedKinds returns those that the propagation policies among some documents name, as snapshot.KindID writes them.
// It leaves it to Plan to find mistakes.
func SelectedKinds(documents []manifest.Document) (ids []string) {
	for _, document := range documents {
		var p v1alpha1.PropagationPolicy
		if _, err := document.DecodeKnown(&p); err == nil && p.APIVersion == v1alpha1.GroupVersion.String() {
			for _, s := range p.Spec.ResourceSelectors {
				ids = append(ids, snapshot.KindID(schema.FromAPIVersionAndKind(s.APIVersion, s.Kind)))
			}
		}
	}
	return ids
}

// turn is when a document is applied. Any other may be of a CRD's kind, and policies say which versions count.
type turn int

const (
	definitions turn = iota
	policies
	others
)

func turnOf(kind string) turn {
	switch kind {
	case "CustomResourceDefinition":
		return definitions
	case "PropagationPolicy", "ClusterPropagationPolicy":
		return policies
	}
	return others
}

func (a *applier) apply(ctx context.Context, documents []manifest.Document) error {
	if len(documents) == 0 {
		return errors.New("the files hold no object")
	}
	var mistakes []error
	for _, now := range []turn{definitions, policies, others} {
		for _, document := range documents {
			var head metav1.TypeMeta
			if _, err := document.DecodeKnown(&head); err != nil {
				return err
			}
			if turnOf(head.Kind) == now {
				mistakes = append(mistakes, a.applyOne(ctx, document, head))
			}
		}
	}
	return errors.Join(mistakes...)
}

func (a *applier) applyOne(ctx context.Context, document manifest.Document, head metav1.TypeMeta) error {
	if head.APIVersion == "" || head.Kind == "" {
		return document.Errorf("", "not a Kubernetes object: it needs apiVersion and kind")
	}
	kind := a.FindKind(head.GroupVersionKind())
	if kind == nil {
		return document.Errorf("kind", "the hub does not serve %s %s", head.APIVersion, head.Kind)
	}
	object, err := a.admit(ctx, document, *kind)
	if err != nil {
		return err
	}
	if placed := a.placedVersion(object); placed != head.APIVersion {
		return document.Errorf("apiVersion", "%s %s is placed as %s, and only the hub can convert it: write it in that version", head.Kind, object.GetName(), placed)
	}
	if err := a.file(object); err != nil {
		return document.Errorf("spec", "%s %s: %w", head.Kind, object.GetName(), err)
	}
	return nil
}

// placedVersion returns the apiVersion in which an object is selected or has been placed. That is its own if it can be.
func (a *applier) placedVersion(object *unstructured.Unstructured) string {
	own := object.GroupVersionKind()
	bound := a.before.spec(render.BindingKey(snapshot.Object{Content: object}.Reference())).Source
	for _, k := range a.Kinds {
		if other := k.GroupVersionKind(); other.GroupKind() == own.GroupKind() && other != own &&
			(bound.GroupVersionKind() == other || a.selects(other, object)) && !a.selects(own, object) {
			return k.APIVersion
		}
	}
	return object.GetAPIVersion()
}

func (a *applier) selects(kind schema.GroupVersionKind, object *unstructured.Unstructured) bool {
	return slices.ContainsFunc(a.Policies, func(p snapshot.Policy) bool {
		selector, err := selection.Objects(p.Namespace, p.Selectors())
		return p.Propagation != nil && err == nil && selector.Match(kind, object) > 0
	})
}

// file puts an object where decisions look for it.
func (a *applier) file(object *unstructured.Unstructured) error {
	switch kind := object.GroupVersionKind(); kind.GroupKind().String() {
	case "PropagationPolicy.atoll.io", "ClusterPropagationPolicy.atoll.io":
		return as(object, a.filePropagation)
	case "OverridePolicy.atoll.io", "ClusterOverridePolicy.atoll.io":
		return as(object, a.fileOverride)
	case "ClusterRegistration.atoll.io":
		return as(object, a.fileRegistration)
	case "ResourceInterpreter.atoll.io":
		return as(object, a.fileInterpreter)
	case "FleetQuota.atoll.io":
		return as(object, replacing[*v1alpha1.FleetQuota](&a.FleetQuotas))
	case "ResourceBinding.atoll.io", "PendingRemoval.atoll.io":
		return errors.New("only Atoll writes this kind")
	case "PriorityClass.scheduling.k8s.io":
		a.fileObject(object)
		return as(object, replacing[*schedulingv1.PriorityClass](&a.PriorityClasses))
	case "PodDisruptionBudget.policy":
		a.fileObject(object)
		return as(object, replacing[*policyv1.PodDisruptionBudget](&a.DisruptionBudgets))
	case "CustomResourceDefinition.apiextensions.k8s.io":
		a.fileObject(object)
		return as(object, a.fileDefinition)
	}
	a.fileObject(object)
	return nil
}

func as[T any](object *unstructured.Unstructured, use func(*T) error) error {
	typed := new(T)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed); err != nil {
		return err
	}
	return use(typed)
}

// replacing returns what puts an object in a list, in place of any of its name.
func replacing[P interface {
	metav1.Object
	*T
}, T any](list *[]T) func(*T) error {
	return func(object *T) error {
		*list = append(slices.DeleteFunc(*list, func(other T) bool {
			return P(&other).GetNamespace() == P(object).GetNamespace() && P(&other).GetName() == P(object).GetName()
		}), *object)
		return nil
	}
}

// fileObject replaces an object, but for the annotations that commands and outside queues have set on it.
func (a *applier) fileObject(object *unstructured.Unstructured) {
	filed := snapshot.Object{Content: object}
	ref := filed.Reference()
	a.applied = append(a.applied, ref)
	at, exists := a.positions[ref]
	if !exists {
		object.SetUID(types.UID(strconv.Itoa(len(a.Objects))))
		object.SetCreationTimestamp(metav1.NewTime(a.Time.Add(time.Second)))
		a.positions[ref], a.Objects = len(a.Objects), append(a.Objects, filed)
		return
	}
	old := a.Objects[at].Content
	object.SetUID(old.GetUID())
	object.SetCreationTimestamp(old.GetCreationTimestamp())
	object.SetGeneration(old.GetGeneration())
	a.keepAnnotations(object, old)
	a.Objects[at] = filed
}

func (a *applier) findPolicy(kind, namespace, name string) int {
	return slices.IndexFunc(a.Policies, func(p snapshot.Policy) bool { return p.Kind == kind && p.Namespace == namespace && p.Name == name })
}

func (a *applier) filePolicy(p snapshot.Policy) (old snapshot.Policy) {
	at := a.findPolicy(p.Kind, p.Namespace, p.Name)
	if at < 0 {
		a.Policies = append(a.Policies, p)
		return old
	}
	old, a.Policies[at] = a.Policies[at], p
	return old
}

func (a *applier) filePropagation(p *v1alpha1.PropagationPolicy) error {
	_, placementErr := placement.Compile(p.Spec.Placement)
	_, selectorErr := selection.Objects(p.Namespace, p.Spec.ResourceSelectors)
	if err := errors.Join(placementErr, selectorErr); err != nil {
		return err
	}
	for _, s := range p.Spec.ResourceSelectors {
		selected := schema.FromAPIVersionAndKind(s.APIVersion, s.Kind)
		about := fmt.Sprintf("%s %s selects no %s: ", p.Kind, p.Name, s.Kind)
		switch kind, refusal := a.FindKind(selected), a.before.catalog.Refusal(selected.GroupKind()); {
		case refusal != nil:
			a.notes = append(a.notes, about+refusal.Error())
		case kind == nil:
			a.notes = append(a.notes, about+"the hub does not serve that in "+s.APIVersion)
		case !kind.Listed && !kind.Unreadable:
			return fmt.Errorf("it selects %s, which the snapshot does not hold: take one with --kind %s.%s.%s", kind.Plural, kind.Plural, selected.Version, selected.Group)
		}
	}
	a.filePolicy(snapshot.Policy{Kind: p.Kind, Namespace: p.Namespace, Name: p.Name, Propagation: &p.Spec})
	return nil
}

// fileOverride blanks it as the saved ones are, or each would seem to have changed.
func (a *applier) fileOverride(p *v1alpha1.OverridePolicy) error {
	if _, err := override.Compile(p.Kind, p, p.Spec); err != nil {
		return err
	}
	redacted := snapshot.Redact(&p.Spec)
	old := a.filePolicy(snapshot.Policy{Kind: p.Kind, Namespace: p.Namespace, Name: p.Name, Override: redacted})
	if old.Override != nil && !equality.Semantic.DeepEqual(redacted, &p.Spec) {
		a.notes = append(a.notes, fmt.Sprintf("%s %s has values that could be secret, and an edit of those alone does not show here", p.Kind, p.Name))
	}
	return nil
}

func (a *applier) fileRegistration(r *v1alpha1.ClusterRegistration) error {
	at := slices.IndexFunc(a.Members, func(m snapshot.Member) bool { return m.Name == r.Name })
	if at < 0 {
		return errors.New("nothing is known of a cluster's nodes until it has joined")
	}
	a.Members[at].Register(r)
	return nil
}

func (a *applier) fileInterpreter(i *v1alpha1.ResourceInterpreter) error {
	if _, err := script.Compile(i.Name, i.Spec); err != nil {
		return err
	}
	if !slices.ContainsFunc(a.Interpreters, func(old v1alpha1.ResourceInterpreter) bool {
		return old.Name == i.Name && equality.Semantic.DeepEqual(old.Spec, i.Spec)
	}) {
		a.notes = append(a.notes, fmt.Sprintf("ResourceInterpreter %s was tried only on the objects in the files", i.Name))
	}
	return replacing[*v1alpha1.ResourceInterpreter](&a.Interpreters)(i)
}

// fileDefinition takes a kind that is new to the hub to be new to the members too.
func (a *applier) fileDefinition(crd *apiextensionsv1.CustomResourceDefinition) error {
	for _, kind := range snapshot.KindsOf(crd) {
		if known := a.FindKind(kind.GroupVersionKind()); known != nil {
			known.Subresources = kind.Subresources
			continue
		}
		kind.Listed = true
		a.Kinds = append(a.Kinds, kind)
		for i, m := range a.Members {
			a.Members[i].Lacks = append(slices.Clone(m.Lacks), snapshot.KindID(kind.GroupVersionKind()))
		}
		a.notes = append(a.notes, fmt.Sprintf("a member is taken to serve %s only once a policy has sent it the CRD", kind.Kind))
	}
	return nil
}
