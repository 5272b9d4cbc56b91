// Package selection matches objects and clusters against the selectors in policies.
package selection

import (
	"cmp"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// Specificity is how closely a selector picks out an object. More is closer.
type Specificity int

// The values of Specificity, in order.
const (
	None Specificity = iota
	ByKind
	ByLabels
	ByName
)

// Selector selects objects. The zero value selects none.
type Selector struct {
	terms []term
}

type term struct {
	kind      schema.GroupVersionKind
	namespace string
	name      string
	labels    labels.Selector
}

// Objects compiles a policy's resourceSelectors. The namespace is the policy's
// own, and confines it; a cluster-wide policy has none.
func Objects(namespace string, selectors []v1alpha1.ResourceSelector) (Selector, error) {
	terms := make([]term, len(selectors))
	for i, s := range selectors {
		version, err := schema.ParseGroupVersion(s.APIVersion)
		if err != nil {
			return Selector{}, fmt.Errorf("resourceSelectors[%d].apiVersion: %w", i, err)
		}
		if namespace != "" && s.Namespace != "" && s.Namespace != namespace {
			return Selector{}, fmt.Errorf("resourceSelectors[%d].namespace: a policy in %s cannot select in %s", i, namespace, s.Namespace)
		}
		byLabels, err := compileLabels(s.LabelSelector)
		if err != nil {
			return Selector{}, fmt.Errorf("resourceSelectors[%d].labelSelector: %w", i, err)
		}
		terms[i] = term{version.WithKind(s.Kind), cmp.Or(namespace, s.Namespace), s.Name, byLabels}
	}
	return Selector{terms}, nil
}

// Match returns the closest way in which the selector picks out the object, or None.
func (s Selector) Match(kind schema.GroupVersionKind, object metav1.Object) Specificity {
	closest := None
	for _, t := range s.terms {
		if t.kind == kind {
			closest = max(closest, t.match(object))
		}
	}
	return closest
}

func (t term) match(object metav1.Object) Specificity {
	switch {
	case t.namespace != "" && t.namespace != object.GetNamespace(),
		t.name != "" && t.name != object.GetName(),
		t.labels != nil && !t.labels.Matches(labels.Set(object.GetLabels())):
		return None
	case t.name != "":
		return ByName
	case t.labels != nil:
		return ByLabels
	}
	return ByKind
}

// ClusterSelector selects clusters. The zero value selects all.
type ClusterSelector struct {
	names   []string
	regions []string
	labels  labels.Selector
}

// Clusters compiles a ClusterMatch.
func Clusters(match v1alpha1.ClusterMatch) (ClusterSelector, error) {
	byLabels, err := compileLabels(match.ClusterSelector)
	if err != nil {
		return ClusterSelector{}, fmt.Errorf("clusterSelector: %w", err)
	}
	return ClusterSelector{match.ClusterNames, match.Regions, byLabels}, nil
}

// Matches reports whether a cluster meets every condition that the selector has.
func (s ClusterSelector) Matches(name, region string, clusterLabels map[string]string) bool {
	return (len(s.names) == 0 || slices.Contains(s.names, name)) &&
		(len(s.regions) == 0 || slices.Contains(s.regions, region)) &&
		(s.labels == nil || s.labels.Matches(labels.Set(clusterLabels)))
}

// compileLabels returns nil for a selector that asks for nothing, so that
// writing an empty one does not make a policy more specific.
func compileLabels(selector *metav1.LabelSelector) (labels.Selector, error) {
	if selector == nil || len(selector.MatchLabels)+len(selector.MatchExpressions) == 0 {
		return nil, nil
	}
	return metav1.LabelSelectorAsSelector(selector)
}
