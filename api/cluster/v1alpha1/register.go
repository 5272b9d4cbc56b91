package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the group and version of these kinds.
var GroupVersion = schema.GroupVersion{Group: "cluster.atoll.io", Version: "v1alpha1"}

// AddToScheme registers the kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &Cluster{}, &ClusterList{}, &Work{}, &WorkList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

const root = "/apis/cluster.atoll.io/v1alpha1"

// FrontPath is the path, on the hub, of the API server that autoscalers use.
const FrontPath = root + "/fronts/hpa/proxy"

// ProxyPath returns the path, on the hub, of a member's API server.
func ProxyPath(cluster string) string { return root + "/clusters/" + cluster + "/proxy" }
