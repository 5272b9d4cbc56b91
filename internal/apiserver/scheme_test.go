package apiserver

import (
	"testing"

	"k8s.io/apimachinery/pkg/version"
	"k8s.io/apiserver/pkg/server"
	"k8s.io/kube-openapi/pkg/builder3"

	clusterv1alpha1 "github.com/atoll-fleet/atoll/api/cluster/v1alpha1"
)

// The server refuses to start if a kind refers to a type that has no definition.
func TestOpenAPIDefinesAllThatTheKindsReferTo(t *testing.T) {
	scheme, codecs, err := newScheme()
	if err != nil {
		t.Fatal(err)
	}
	config := server.NewConfig(codecs)
	describe(config, scheme)
	kinds := []string{clusterv1alpha1.ClusterList{}.OpenAPIModelName(), clusterv1alpha1.WorkList{}.OpenAPIModelName(), version.Info{}.OpenAPIModelName()}
	if _, err := builder3.BuildOpenAPIDefinitionsForResources(config.OpenAPIV3Config, kinds...); err != nil {
		t.Error(err)
	}
}
