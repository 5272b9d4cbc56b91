// Package karmada converts Karmada's policies to Atoll's, and notes every
// field whose meaning it cannot keep.
package karmada

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/manifest"
)

const (
	policyVersion = "policy.karmada.io/v1alpha1"
	configVersion = "config.karmada.io/v1alpha1"
)

// Result is what came of some documents.
type Result struct {
	// YAML has a document for each converted object, in the order of the input.
	YAML []byte
	// Notes are in the order of the input.
	Notes []Note
	// General are the differences that hold for every policy.
	General []string
	// Converted and LeftOut count Karmada's policies and interpreters.
	Converted, LeftOut int
}

// object is an object of Atoll's.
type object struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metav1.ObjectMeta `json:"metadata"`
	Spec            any               `json:"spec"`
}

// header is what any document says of itself.
type header struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        struct {
		Name      string `json:"name"`
		Namespace string `json:"namespace"`
	} `json:"metadata"`
}

// Convert converts the documents that are Karmada's policies and interpreters,
// and notes the rest. It fails if one of the former has a value of the wrong type.
func Convert(documents []manifest.Document) (Result, error) {
	schemas, err := loadSchemas()
	if err != nil {
		return Result{}, err
	}
	var result Result
	placed := placedKinds(documents)
	for _, document := range documents {
		c := &conversion{document: document}
		converted, err := c.convert(placed)
		if err != nil {
			return Result{}, err
		}
		if converted != nil && !c.leftOut {
			if err := schemas.check(converted); err != nil {
				c.note("", LeftOut, "a hub would refuse the result: "+err.Error())
			} else if err := result.add(converted); err != nil {
				return Result{}, err
			}
		}
		if c.leftOut {
			result.LeftOut++
		}
		slices.SortStableFunc(c.notes, func(a, b Note) int { return cmp.Compare(a.Line, b.Line) })
		result.Notes = append(result.Notes, c.notes...)
	}
	return result, nil
}

func (r *Result) add(converted *object) error {
	data, err := yaml.Marshal(converted)
	if err != nil {
		return err
	}
	r.YAML = append(append(r.YAML, "---\n"...), data...)
	r.Converted++
	if _, places := converted.Spec.(v1alpha1.PropagationPolicySpec); places {
		r.General = generalDifferences()
	}
	return nil
}

func generalDifferences() []string {
	return []string{
		"Copies that Karmada made are not taken over unless the policy has adopt: IfIdentical or Always.",
		"Stateless workloads fail over 15s after a cluster is lost, and return 2m after it does, unless failover and failback say otherwise.",
		"A workload's ConfigMaps, Secrets, ServiceAccount and Services always follow it.",
		"The policy with the highest priority always wins an object, also from one that has it.",
		"No cluster is given more replicas than fit: the rest go to other eligible clusters, or wait.",
	}
}

// convert returns nil for a document that has no counterpart.
func (c *conversion) convert(placed []placedKind) (*object, error) {
	var h header
	if _, err := c.document.DecodeKnown(&h); err != nil {
		return nil, err
	}
	c.object = strings.TrimSpace(cmp.Or(h.Kind, "a document without a kind") + " " + path.Join(h.Metadata.Namespace, h.Metadata.Name))
	namespaced := h.Kind == "PropagationPolicy" || h.Kind == v1alpha1.OverridePolicyKind
	switch h.APIVersion + " " + h.Kind {
	case policyVersion + " PropagationPolicy", policyVersion + " ClusterPropagationPolicy":
		return convertAs(c, h.Kind, namespaced, c.propagation)
	case policyVersion + " OverridePolicy", policyVersion + " ClusterOverridePolicy":
		return convertAs(c, h.Kind, namespaced, func(in overrideSpec, s *scope) v1alpha1.OverridePolicySpec { return c.overrides(in, s, placed) })
	case configVersion + " ResourceInterpreterCustomization":
		return convertAs(c, "ResourceInterpreter", false, func(in v1alpha1.ResourceInterpreterSpec, _ *scope) v1alpha1.ResourceInterpreterSpec { return in })
	}
	switch version := schema.FromAPIVersionAndKind(h.APIVersion, h.Kind); {
	case h.APIVersion == "" || h.Kind == "":
		c.note("", Skipped, "it lacks apiVersion or kind")
	case !isKarmadas(version.Group):
		c.note("", Skipped, "it is not Karmada's: apply it to the hub as it is")
	case h.Kind == "Cluster":
		c.note("", Skipped, "add the cluster with `atoll join`")
	case strings.HasSuffix(h.Kind, "PropagationPolicy"), strings.HasSuffix(h.Kind, v1alpha1.OverridePolicyKind):
		c.note("", LeftOut, "only the four policy kinds of "+policyVersion+" are converted")
	default:
		c.note("", Skipped, "there is no conversion for this kind in "+h.APIVersion)
	}
	return nil, nil
}

func isKarmadas(domain string) bool { return strings.HasSuffix("."+domain, ".karmada.io") }

// scope is where a policy reaches. A namespaced one may leave its namespace to kubectl.
type scope struct {
	namespaced bool
	namespace  string
}

func convertAs[In, Out any](c *conversion, kind string, namespaced bool, convertSpec func(In, *scope) Out) (*object, error) {
	var in source[In]
	unknown, err := c.document.DecodeKnown(&in)
	if err != nil {
		return nil, err
	}
	for _, path := range unknown {
		c.note(path, Dropped, "unknown field")
	}
	if len(unknown) == manifest.MaxUnknown {
		c.note("", LeftOut, "it has more unknown fields than can be listed")
	}

	s := &scope{namespaced: namespaced}
	if namespaced {
		s.namespace = in.Metadata.Namespace
	}
	out := &object{TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: kind}, Spec: convertSpec(in.Spec, s)}
	out.Metadata = c.metadata(in.Metadata, s)
	return out, nil
}

// metadata keeps what a person wrote, and not what a server or Karmada added.
func (c *conversion) metadata(in metav1.ObjectMeta, s *scope) metav1.ObjectMeta {
	at := field.NewPath("metadata")
	if in.Name == "" {
		c.leaveOut(at.Child("name"), "it has no name")
	}
	c.dropIf(!s.namespaced && in.Namespace != "", at.Child("namespace"), "a cluster-wide kind has none")
	c.dropIf(in.GenerateName != "", at.Child("generateName"), "the name is kept instead")
	c.dropIf(len(in.OwnerReferences) > 0, at.Child("ownerReferences"), "the owners are on Karmada's server")

	var records []string
	if in.UID != "" || in.ResourceVersion != "" || in.Generation != 0 || !in.CreationTimestamp.IsZero() || in.DeletionTimestamp != nil || len(in.ManagedFields) > 0 {
		records = append(records, "uid, versions, timestamps and field managers")
	}
	if len(in.Finalizers) > 0 {
		records = append(records, "finalizers")
	}
	for _, entries := range []map[string]string{in.Labels, in.Annotations} {
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			if domain, _, _ := strings.Cut(key, "/"); isKarmadas(domain) || key == corev1.LastAppliedConfigAnnotation {
				records = append(records, key)
				delete(entries, key)
			}
		}
	}
	c.dropIf(len(records) > 0, at, "the records of Karmada and its server: "+strings.Join(records, "; "))
	return metav1.ObjectMeta{Name: in.Name, Namespace: s.namespace, Labels: in.Labels, Annotations: in.Annotations}
}
