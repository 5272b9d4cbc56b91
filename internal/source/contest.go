package source

import (
	"errors"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/selection"
)

// neverPlaced are the kinds that describe the hub itself.
var neverPlaced = []schema.GroupKind{
	{Kind: "Node"}, {Kind: "Event"}, {Group: "events.k8s.io", Kind: "Event"}, {Group: "coordination.k8s.io", Kind: "Lease"},
	{Group: "apps", Kind: "ControllerRevision"},
}

// refusal returns why objects of a kind are not taken from this hub, if they are not.
func (c *Catalog) refusal(kind schema.GroupKind) error {
	switch {
	case kind == workloadKind.GroupKind():
		return errors.New("a GlobalWorkload carries its own placement")
	case kind.Group == v1alpha1.GroupVersion.Group || slices.Contains(neverPlaced, kind):
		return errors.New("it has no meaning outside the hub")
	case c.hub.Hosted && !interpreter.Inert(kind):
		return errors.New("this hub has nodes of its own and would act on it too: use a GlobalWorkload, or a dedicated hub")
	}
	return nil
}

// bid is one policy's claim on an object, as read in one version.
type bid struct {
	*policy
	specificity selection.Specificity
	object      *unstructured.Unstructured
	watch       *watch
}

func (b bid) rank() selection.Bid {
	return selection.Bid{Priority: b.propagation.Priority, Specificity: b.specificity, Namespace: b.id.Namespace, Name: b.id.Name}
}

// contest returns the policies that select an object, best first.
func (c *Catalog) contest(id objectID, versions []*watch) (bids []bid) {
	if c.refusal(id.GroupKind) != nil {
		return nil
	}
	for _, p := range c.policies.reaching(id.Namespace) {
		if p.propagation == nil || p.invalid != nil {
			continue
		}
		best := bid{policy: p}
		for _, w := range versions {
			object := w.store.Get(id.NamespacedName)
			if object == nil || c.isCopy(object) || c.scalesCentrally(object) {
				continue
			}
			if s := p.selector.Match(w.kind, object); s > best.specificity && (s == selection.ByName || !hubsOwn(object)) {
				best.specificity, best.object, best.watch = s, object, w
			}
		}
		if best.object != nil {
			bids = append(bids, best)
		}
	}
	slices.SortFunc(bids, func(a, b bid) int { return a.rank().Compare(b.rank()) })
	return bids
}

// isCopy reports whether the hub has an object only because it is a member too.
func (c *Catalog) isCopy(object metav1.Object) bool {
	return object.GetLabels()[v1alpha1.HubLabel] == c.hub.ID
}

// scalesCentrally reports whether an object is an autoscaler for the whole fleet, which a copy in a member would fight.
func (c *Catalog) scalesCentrally(object *unstructured.Unstructured) bool {
	return slices.Contains(c.autoscalers, object.GroupVersionKind().GroupKind()) && v1alpha1.ScalesCentrally(object.GetLabels())
}

// hubsOwn reports whether an object is one that every cluster has of its own, or
// that holds the hub's workings. Only a selector that gives its name takes it.
func hubsOwn(object *unstructured.Unstructured) bool {
	system := func(namespace string) bool {
		return namespace == v1alpha1.SystemNamespace || strings.HasPrefix(namespace, "kube-")
	}
	name := object.GetName()
	if system(object.GetNamespace()) || object.GetLabels()["kubernetes.io/bootstrapping"] != "" {
		return true
	}
	switch object.GroupVersionKind().GroupKind().String() {
	case "ConfigMap":
		return name == "kube-root-ca.crt"
	case "ServiceAccount":
		return name == "default"
	case "Service":
		return name == "kubernetes" && object.GetNamespace() == corev1.NamespaceDefault
	case "Secret":
		return object.Object["type"] == "helm.sh/release.v1"
	case "Namespace":
		return system(name) || name == corev1.NamespaceDefault
	case "PriorityClass.scheduling.k8s.io":
		return strings.HasPrefix(name, "system-")
	case "CustomResourceDefinition.apiextensions.k8s.io":
		return strings.HasSuffix(name, "."+v1alpha1.GroupVersion.Group)
	case "ClusterRole.rbac.authorization.k8s.io", "ClusterRoleBinding.rbac.authorization.k8s.io":
		return strings.HasPrefix(name, "atoll-") || strings.HasPrefix(name, "atoll:")
	}
	return false
}
