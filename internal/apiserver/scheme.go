package apiserver

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apiserver/pkg/endpoints/openapi"
	"k8s.io/apiserver/pkg/server"

	clusterv1alpha1 "github.com/atoll-fleet/atoll/api/cluster/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/version"
)

func newScheme() (*runtime.Scheme, serializer.CodecFactory, error) {
	scheme, unversioned := runtime.NewScheme(), schema.GroupVersion{Version: "v1"}
	metav1.AddToGroupVersion(scheme, unversioned)
	scheme.AddUnversionedTypes(unversioned, &metav1.Status{}, &metav1.APIVersions{}, &metav1.APIGroupList{}, &metav1.APIGroup{}, &metav1.APIResourceList{})
	selectable := func(label, value string) (string, string, error) {
		if known := workFields(&clusterv1alpha1.Work{}); !known.Has(label) {
			return "", "", fmt.Errorf("works cannot be selected by %q, only by %v", label, slices.Sorted(maps.Keys(known)))
		}
		return label, value, nil
	}
	err := errors.Join(
		clusterv1alpha1.AddToScheme(scheme),
		scheme.SetVersionPriority(clusterv1alpha1.GroupVersion),
		scheme.AddFieldLabelConversionFunc(clusterv1alpha1.GroupVersion.WithKind("Work"), selectable),
	)
	return scheme, serializer.NewCodecFactory(scheme), err
}

func workFields(w *clusterv1alpha1.Work) fields.Set {
	return fields.Set{
		"metadata.namespace": w.Namespace, "metadata.name": w.Name,
		"spec.cluster": w.Spec.Cluster, "spec.source.kind": w.Spec.Source.Kind, "spec.source.name": w.Spec.Source.Name,
	}
}

// withoutProtobuf offers only the encodings that the kinds have, as for custom resources.
type withoutProtobuf struct{ runtime.NegotiatedSerializer }

func (s withoutProtobuf) SupportedMediaTypes() []runtime.SerializerInfo {
	return slices.DeleteFunc(slices.Clone(s.NegotiatedSerializer.SupportedMediaTypes()), func(info runtime.SerializerInfo) bool {
		return info.MediaType == runtime.ContentTypeProtobuf
	})
}

// describe has the server publish OpenAPI, in both versions.
func describe(config *server.Config, scheme *runtime.Scheme) {
	config.OpenAPIConfig = server.DefaultOpenAPIConfig(GetOpenAPIDefinitions, openapi.NewDefinitionNamer(scheme))
	config.OpenAPIV3Config = server.DefaultOpenAPIV3Config(GetOpenAPIDefinitions, openapi.NewDefinitionNamer(scheme))
	config.OpenAPIConfig.Info.Title, config.OpenAPIConfig.Info.Version = "Atoll", version.Get().Version
	config.OpenAPIV3Config.Info = config.OpenAPIConfig.Info
}
