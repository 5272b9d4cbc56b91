package adopt

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/render"
)

// planCompanions returns the companions that the hub is to take up with a manifest.
// A GlobalWorkload has no policy that could adopt one, and so takes only strays.
func (a *adopter) planCompanions(ctx context.Context, kind interpreter.Interpreter, manifest *unstructured.Unstructured, onlyStrays bool) (steps []step, _ error) {
	queue, err := a.companionsOf(ctx, kind, manifest)
	if err != nil {
		return nil, err
	}
	seen := map[v1alpha1.ObjectReference]bool{a.target: true}
	for ; len(queue) > 0; queue = queue[1:] {
		ref := queue[0]
		if seen[ref] {
			continue
		}
		seen[ref] = true
		copies, err := a.companionCopies(ctx, ref, onlyStrays)
		if err != nil {
			return nil, err
		}
		if len(copies) == 0 {
			continue
		}
		planned, further, err := a.planCompanion(ctx, copies)
		if err != nil {
			return nil, err
		}
		steps, queue = append(steps, planned), append(queue, further...)
	}
	return steps, nil
}

// planCompanion also returns what the companion depends on in turn.
func (a *adopter) planCompanion(ctx context.Context, copies []memberCopy) (step, []v1alpha1.ObjectReference, error) {
	kind, err := InterpreterOf(ctx, a.hub, copies[0].GroupVersionKind())
	if err != nil {
		return step{}, nil, err
	}
	manifest, err := kind.Manifest(copies[0].Unstructured)
	if err != nil {
		return step{}, nil, err
	}
	if err := a.checkCopies(kind, manifest, manifest, copies); err != nil {
		return step{}, nil, err
	}
	planned, err := a.planObject(ctx, kind, manifest)
	if err != nil {
		return step{}, nil, err
	}
	further, err := a.companionsOf(ctx, kind, manifest)
	return planned, further, err
}

// companionCopies returns the members' copies of a companion, or none if it is to be left as it is.
func (a *adopter) companionCopies(ctx context.Context, ref v1alpha1.ObjectReference, onlyStrays bool) (copies []memberCopy, _ error) {
	leave := func(why string) ([]memberCopy, error) {
		a.progress.Printf("Leaving %s as it is: %s", ref, why)
		return nil, nil
	}
	for _, cluster := range a.Clusters {
		c, err := a.copyIn(ctx, cluster, ref)
		if err != nil {
			return nil, err
		}
		if c.Unstructured == nil || c.GetDeletionTimestamp() != nil {
			continue
		}
		switch owner := metav1.GetControllerOf(c); {
		case everyClustersOwn(c.Unstructured):
			return nil, nil
		case a.placedByOthers(ref):
			return leave("the hub places it already")
		case a.checkStamp(c, ref) != nil:
			return leave("in " + cluster + " another hub or binding delivers it")
		case owner != nil:
			return leave(fmt.Sprintf("in %s it is controlled by %s %s", cluster, owner.Kind, owner.Name))
		case onlyStrays && render.StampOn(c).Hub == "":
			return leave(cluster + " has its own")
		}
		copies = append(copies, c)
	}
	return copies, nil
}

// placedByOthers reports whether an object has a binding, other than by the policy of a run that was cut short.
func (a *adopter) placedByOthers(ref v1alpha1.ObjectReference) bool {
	binding, own := a.fleet.BindingOf(ref), a.policyReference()
	return binding != nil && (binding.Spec.Policy == nil || *binding.Spec.Policy != v1alpha1.PolicyReference{Kind: own.Kind, Name: own.Name})
}

// everyClustersOwn reports whether an object is one that each cluster makes for itself.
func everyClustersOwn(object *unstructured.Unstructured) bool {
	switch object.GroupVersionKind().GroupKind().String() {
	case "ServiceAccount":
		return object.GetName() == "default"
	case "ConfigMap":
		return object.GetName() == "kube-root-ca.crt"
	}
	return false
}

// companionsOf names what a manifest depends on, and the Services that select its pods, in any of the clusters.
func (a *adopter) companionsOf(ctx context.Context, kind interpreter.Interpreter, manifest *unstructured.Unstructured) (refs []v1alpha1.ObjectReference, _ error) {
	dependencies, err := kind.Dependencies(manifest)
	if err != nil {
		return nil, err
	}
	needs, err := kind.Needs(manifest)
	if err != nil {
		return nil, err
	}
	for _, cluster := range a.Clusters {
		services, err := servicesOf(ctx, a.members[cluster], manifest.GetNamespace(), needs.PodLabels)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", cluster, err)
		}
		for _, dependency := range dependencies {
			found, err := resolve(ctx, a.members[cluster], dependency, manifest.GetNamespace())
			if err != nil {
				return nil, fmt.Errorf("%s: %w", cluster, err)
			}
			refs = append(refs, found...)
		}
		refs = append(refs, services...)
	}
	return refs, nil
}

// resolve lets a namespaced object reach only into its own namespace, as the manager does.
func resolve(ctx context.Context, member client.Client, dependency interpreter.Dependency, namespace string) (refs []v1alpha1.ObjectReference, _ error) {
	ref := dependency.ObjectReference
	ref.Namespace = cmp.Or(ref.Namespace, namespace)
	mapping, err := member.RESTMapper().RESTMapping(ref.GroupVersionKind().GroupKind(), ref.GroupVersionKind().Version)
	switch {
	case meta.IsNoMatchError(err):
		return nil, nil
	case err != nil:
		return nil, err
	case namespace != "" && (ref.Namespace != namespace || mapping.Scope.Name() != meta.RESTScopeNameNamespace):
		return nil, nil
	case dependency.LabelSelector == nil:
		return []v1alpha1.ObjectReference{ref}, nil
	}
	selector, err := metav1.LabelSelectorAsSelector(dependency.LabelSelector)
	if err != nil {
		return nil, err
	}
	var list metav1.PartialObjectMetadataList
	list.SetGroupVersionKind(ref.GroupVersionKind())
	if err := member.List(ctx, &list, client.InNamespace(ref.Namespace), client.MatchingLabelsSelector{Selector: selector}); err != nil {
		return nil, fmt.Errorf("list the %s objects that it depends on: %w", ref.Kind, err)
	}
	for _, item := range list.Items {
		ref.Namespace, ref.Name = item.Namespace, item.Name
		refs = append(refs, ref)
	}
	return refs, nil
}

func servicesOf(ctx context.Context, member client.Reader, namespace string, pods []map[string]string) (refs []v1alpha1.ObjectReference, _ error) {
	if len(pods) == 0 || namespace == "" {
		return nil, nil
	}
	var services corev1.ServiceList
	if err := member.List(ctx, &services, client.InNamespace(namespace)); err != nil {
		return nil, fmt.Errorf("list the Services: %w", err)
	}
	for _, s := range services.Items {
		selects := func(pod map[string]string) bool {
			return labels.SelectorFromValidatedSet(s.Spec.Selector).Matches(labels.Set(pod))
		}
		if len(s.Spec.Selector) > 0 && slices.ContainsFunc(pods, selects) {
			refs = append(refs, v1alpha1.ObjectReference{APIVersion: "v1", Kind: "Service", Namespace: namespace, Name: s.Name})
		}
	}
	return refs, nil
}
