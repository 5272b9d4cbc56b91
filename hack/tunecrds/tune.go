package main

import (
	"cmp"
	"math"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

type schema = apiextensionsv1.JSONSchemaProps

// quantityPattern admits only quantities that are not negative and that parse
// at once. The stock pattern also admits 1e1.5, which does not parse, and
// 1e999999999, which takes a core for hours. One such stored value would stop
// every client that lists the kind.
const quantityPattern = `^\+?([0-9]{1,19}(\.[0-9]{0,19})?|\.[0-9]{1,19})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$`

// borrowedFields have types that Kubernetes documents. With their descriptions,
// a CRD would outgrow the annotation in which `kubectl apply` keeps a copy of it.
var borrowedFields = []string{
	".spec.template",
	".spec.clusterSelector",
	".spec.requirements.nodeAffinity",
	".spec.requirements.tolerations",
	".status.conditions",
}

// podScheduling is in the path of what a ControlPlane passes on to its pods. Their
// host validates that, and rules on its unbounded lists would cost more than a CRD may.
const podScheduling = ".scheduling."

// recordKinds have specs that Atoll writes, with sums that may pass a user's bounds.
var recordKinds = []string{"ResourceBinding", "PendingRemoval"}

func tune(kind string, root *schema) {
	walk("", root, func(path string, s *schema) {
		if slices.ContainsFunc(borrowedFields, func(field string) bool { return strings.HasPrefix(path, field+".") }) {
			s.Description = ""
		}
		_, below, _ := strings.Cut(path, podScheduling)
		ofPod := kind == "ControlPlane" && strings.Contains(below, ".")
		if ofPod {
			s.Description = ""
		}
		if strings.HasPrefix(path, ".spec.") && !slices.Contains(recordKinds, kind) {
			tighten(s)
			if !strings.HasPrefix(path, ".spec.template.") && !ofPod {
				tightenSelector(s)
			}
		}
	})
}

// tighten refuses the numbers that their Go type cannot hold.
func tighten(s *schema) {
	switch {
	case s.XIntOrString && strings.Contains(s.Pattern, "[KMGTPE]i"):
		s.Pattern, s.Minimum = quantityPattern, new(0.0)
	case s.XIntOrString, s.Format == "int32":
		s.Minimum = cmp.Or(s.Minimum, new(float64(math.MinInt32)))
		s.Maximum = cmp.Or(s.Maximum, new(float64(math.MaxInt32)))
	}
}

// walk visits s and all below it. The items of a list or map are at PATH.*.
func walk(path string, s *schema, visit func(path string, s *schema)) {
	visit(path, s)
	for name, property := range s.Properties {
		walk(path+"."+name, &property, visit)
		s.Properties[name] = property
	}
	if s.Items != nil && s.Items.Schema != nil {
		walk(path+".*", s.Items.Schema, visit)
	}
	if s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil {
		walk(path+".*", s.AdditionalProperties.Schema, visit)
	}
}
