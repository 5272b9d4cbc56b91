package whatif

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/deploy"
	"github.com/atoll-fleet/atoll/internal/manifest"
	"github.com/atoll-fleet/atoll/internal/snapshot"
)

// admit reads a document as the hub would. Atoll's kinds get all the defaults and
// checks of their CRDs. Of a built-in kind, the names and types of the fields are checked.
func (a *applier) admit(ctx context.Context, document manifest.Document, kind snapshot.Kind) (*unstructured.Unstructured, error) {
	var named metav1.PartialObjectMetadata
	if _, err := document.DecodeKnown(&named); err != nil {
		return nil, err
	}
	if typed, err := scheme.Scheme.New(kind.GroupVersionKind()); err == nil {
		if err := document.Decode(typed); err != nil {
			return nil, err
		}
	}
	object := &unstructured.Unstructured{}
	if err := document.Decode(&object.Object); err != nil {
		return nil, err
	}
	if named.Name == "" || len(content.IsPathSegmentName(named.Name)) > 0 {
		return nil, document.Errorf("metadata.name", "a %s needs a valid metadata.name", kind.Kind)
	}
	// A file may have been exported from the hub, with all that the hub has added.
	delete(object.Object, "status")
	delete(object.Object, "metadata")
	object.SetName(named.Name)
	object.SetLabels(named.Labels)
	object.SetAnnotations(named.Annotations)
	if kind.Namespaced {
		object.SetNamespace(cmp.Or(named.Namespace, a.namespace))
	}
	if err := errors.Join(a.keepCount(object, kind), a.keepSuspension(object)); err != nil {
		return nil, document.Errorf("spec", "%w", err)
	}
	if kind.GroupVersionKind().Group != v1alpha1.GroupVersion.Group {
		return object, nil
	}
	s, err := a.schemas.of(kind)
	if err != nil {
		return nil, document.Errorf("kind", "%w", err)
	}
	return object, s.enforce(ctx, document, object)
}

// crdSchema is that of one of Atoll's CRDs, made ready for use.
type crdSchema struct {
	structure *structural.Structural
	openAPI   validation.SchemaValidator
	rules     *cel.Validator
}

// schemas are those that have been needed, by their kinds' plurals.
type schemas map[string]*crdSchema

func (all schemas) of(kind snapshot.Kind) (_ *crdSchema, err error) {
	if s := all[kind.Plural]; s != nil {
		return s, nil
	}
	data, err := deploy.Manifests.ReadFile("crds/" + v1alpha1.GroupVersion.Group + "_" + kind.Plural + ".yaml")
	if err != nil || kind.APIVersion != v1alpha1.GroupVersion.String() {
		return nil, fmt.Errorf("this atoll is older than the hub, and does not know %s %s", kind.APIVersion, kind.Kind)
	}
	var crd apiextensionsv1.CustomResourceDefinition
	var properties apiextensions.JSONSchemaProps
	if err := yaml.Unmarshal(data, &crd); err != nil {
		return nil, err
	}
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(crd.Spec.Versions[0].Schema.OpenAPIV3Schema, &properties, nil); err != nil {
		return nil, err
	}
	s := &crdSchema{}
	if s.structure, err = structural.NewStructural(&properties); err != nil {
		return nil, err
	}
	if s.openAPI, _, err = validation.NewSchemaValidator(&properties); err != nil {
		return nil, err
	}
	s.rules, all[kind.Plural] = cel.NewValidator(s.structure, true, celconfig.PerCallLimit), s
	return s, nil
}

func (s *crdSchema) enforce(ctx context.Context, document manifest.Document, object *unstructured.Unstructured) error {
	var mistakes []error
	for _, path := range pruning.PruneWithOptions(object.Object, s.structure, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}) {
		mistakes = append(mistakes, document.Errorf(path, "unknown field %q", path))
	}
	defaulting.PruneNonNullableNullsWithoutDefaults(object.Object, s.structure)
	defaulting.Default(object.Object, s.structure)
	invalid := append(validation.ValidateCustomResource(nil, object.Object, s.openAPI), listtype.ValidateListSetsAndMaps(nil, s.structure, object.Object)...)
	if len(invalid) == 0 { // The rules take the types for granted.
		invalid, _ = s.rules.Validate(ctx, nil, s.structure, object.Object, nil, celconfig.RuntimeCELCostBudget)
	}
	for _, e := range invalid {
		e.BadValue = field.OmitValueType{} // It may be the whole spec.
		path := strings.TrimPrefix(e.Field, "<nil>")
		mistakes = append(mistakes, document.Errorf(path, "%s", strings.TrimPrefix(e.Error(), "<nil>: ")))
	}
	return errors.Join(mistakes...)
}
