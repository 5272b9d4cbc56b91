package render

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// maxStem leaves room in a name for a kind, a hash, and a ControllerRevision's suffix.
const maxStem = 140

// plainGroups share no kind's name, so the kind alone tells their objects apart.
var plainGroups = []string{
	"", "apps", "batch", "policy", "autoscaling", "networking.k8s.io", "rbac.authorization.k8s.io", v1alpha1.GroupVersion.Group,
}

var notInNames = regexp.MustCompile(`[^a-z0-9]+`)

// BindingKey returns the name of a source's binding: "name-kind", with a hash
// after it where that would be ambiguous or no valid name. Stamps bear it, so it
// can never change. It leaves out the version, which is not part of an object's identity.
func BindingKey(source v1alpha1.ObjectReference) types.NamespacedName {
	kind, stem, suffix := source.GroupVersionKind(), source.Name, ""
	if !slices.Contains(plainGroups, kind.Group) || len(stem) > maxStem || len(validation.IsDNS1123Subdomain(stem)) > 0 {
		stem = notInNames.ReplaceAllString(strings.ToLower(stem), "-")
		stem = cmp.Or(strings.Trim(stem[:min(len(stem), maxStem)], "-"), "x")
		suffix = "-" + digest([]byte(kind.GroupKind().String() + "/" + source.Name))[:12]
	}
	return types.NamespacedName{
		Namespace: cmp.Or(source.Namespace, v1alpha1.SystemNamespace),
		Name:      stem + "-" + strings.ToLower(kind.Kind) + suffix,
	}
}
