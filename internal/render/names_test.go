package render

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

func reference(apiVersion, kind, namespace, name string) v1alpha1.ObjectReference {
	return v1alpha1.ObjectReference{APIVersion: apiVersion, Kind: kind, Namespace: namespace, Name: name}
}

// Stamps bear these names. If one changes, an upgrade no longer knows its own copies.
func TestBindingKeysArePinned(t *testing.T) {
	for source, want := range map[v1alpha1.ObjectReference]string{
		reference("atoll.io/v1alpha1", "GlobalWorkload", "shop", "web"):           "shop/web-globalworkload",
		reference("apps/v1", "Deployment", "shop", "web"):                         "shop/web-deployment",
		reference("v1", "ConfigMap", "shop", "ca.crt"):                            "shop/ca.crt-configmap",
		reference("v1", "Namespace", "", "shop"):                                  "atoll-system/shop-namespace",
		reference("rbac.authorization.k8s.io/v1", "ClusterRole", "", "Shop:View"): "atoll-system/shop-view-clusterrole-c2e011dfa485",
		reference("serving.knative.dev/v1", "Service", "shop", "web"):             "shop/web-service-adc0599a9ecc",
		reference("serving.knative.dev/v2", "Service", "shop", "web"):             "shop/web-service-adc0599a9ecc",
	} {
		if got := BindingKey(source).String(); got != want {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}

func TestBindingKeysAreValidAndDistinct(t *testing.T) {
	long, revision := strings.Repeat("a", maxStem), "-"+digest(nil)
	names := []string{
		"web", "Web", "web:", ":web", "w.b", "w-b", "w:b", "web-cluster", "web-service", "x", ":", "é", "-", long, long + "b", long + "c",
		long[1:] + ".b", strings.Repeat("a", 253), BindingKey(reference("v1", "Service", "", "web:")).Name,
	}
	kinds := [][2]string{
		{"v1", "Service"}, {"example.com/v1", "Service"}, {"example.org/v1", "Service"}, {"example.com/v1", "SERVICE"},
		{"example.com/v1", "Cluster-Role"}, {"example.com/v1", "Role"}, {"example.com/v1", strings.Repeat("K", 63)},
		{"rbac.authorization.k8s.io/v1", "Role"}, {"rbac.authorization.k8s.io/v1", "ClusterRole"},
	}
	taken := map[string]v1alpha1.ObjectReference{}
	for _, kind := range kinds {
		for _, name := range names {
			source := reference(kind[0], kind[1], "shop", name)
			key := BindingKey(source).Name
			if problems := validation.IsDNS1123Subdomain(key + revision); len(problems) > 0 {
				t.Errorf("%s: %s: %v", source, key, problems)
			}
			if other, collides := taken[key]; collides {
				t.Errorf("%#v and %#v are both %s", source, other, key)
			}
			taken[key] = source
		}
	}
}
