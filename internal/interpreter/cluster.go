package interpreter

import (
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// The status of the kinds in this file is kept by the hub's own API server.

type namespace struct{ plain }

func (namespace) Manifest(source *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	manifest := portable(source)
	dropKeys(manifest.Object, "spec", "finalizers")
	dropLabels(manifest, corev1.LabelMetadataName)
	return manifest, nil
}

// caInjections are the annotations that ask a cluster to fill in its own certificate authority.
var caInjections = []string{
	"cert-manager.io/inject-apiserver-ca",
	"cert-manager.io/inject-ca-from",
	"cert-manager.io/inject-ca-from-secret",
	"service.beta.openshift.io/inject-cabundle",
}

// definition interprets CustomResourceDefinitions.
type definition struct{ plain }

func (definition) Manifest(source *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	manifest := portable(source)
	if annotated(manifest, caInjections...) {
		delete(objectAt(manifest.Object, "spec", "conversion", "webhook", "clientConfig"), "caBundle")
	}
	return manifest, nil
}

func (definition) Observe(live []byte) (Observation, error) {
	object, err := readCopy[struct{}, apiextensionsv1.CustomResourceDefinitionStatus](live)
	if err != nil {
		return Observation{}, err
	}
	established := false
	for _, c := range object.Status.Conditions {
		if c.Type == apiextensionsv1.NamesAccepted && c.Status == apiextensionsv1.ConditionFalse {
			return Observation{State: v1alpha1.CopyFailed, Message: c.Message, Observed: true}, nil
		}
		established = established || c.Type == apiextensionsv1.Established && c.Status == apiextensionsv1.ConditionTrue
	}
	return object.judge(established, "the definition is not established yet").whole(), nil
}
