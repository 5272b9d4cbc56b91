package autoscale_test

import (
	"fmt"
	"testing"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// grant gives a user some rules in the scene's namespace or, as a ClusterRole, everywhere.
func (s scene) grant(kind, user, rules string) {
	s.Helper()
	s.apply(hub, `{apiVersion: rbac.authorization.k8s.io/v1, kind: %s, metadata: {name: %s}, rules: [%s]}`, kind, user, rules)
	s.apply(hub, `{apiVersion: rbac.authorization.k8s.io/v1, kind: %[1]sBinding, metadata: {name: %[2]s}, roleRef: {kind: %[1]s, name: %[2]s}, subjects: [{kind: User, name: %[2]s}]}`, kind, user)
}

const openFront = `{apiGroups: [cluster.atoll.io], resources: [fronts/proxy], verbs: ["*"]}`

func TestEachRouteNeedsItsOwnRight(t *testing.T) {
	s := parallel(t)
	web := s.deployment(blueprint{name: "web", replicas: 3})
	web.autoscale(central, 3, 3, halfCPU)
	s.readings("requests", 1, 1, 1)
	// One may do all in the namespace, one may only enter the front, and one may do both.
	tenant, visitor, reader := s.namespace+"-tenant", s.namespace+"-visitor", s.namespace+"-reader"
	const readAll = `{apiGroups: ["*"], resources: ["*"], verbs: [get, list, watch]}`
	s.grant("Role", tenant, `{apiGroups: ["*"], resources: ["*"], verbs: ["*"]}`)
	s.grant("ClusterRole", visitor, openFront)
	s.grant("ClusterRole", reader, openFront)
	s.grant("Role", reader, readAll)

	forbidden := func(user, path string) {
		t.Helper()
		if err := refused(s.read(user, path, &metav1.List{}), apierrors.IsForbidden, user); err != nil {
			t.Errorf("%s, %s: %v", user, path, err)
		}
	}
	metrics := []string{
		"/apis/metrics.k8s.io/v1beta1/namespaces/%s/pods",
		"/apis/custom.metrics.k8s.io/v1beta2/namespaces/%s/pods/*/requests",
		"/apis/custom.metrics.k8s.io/v1beta2/namespaces/%s/services/web/requests?metricLabelSelector=atoll.io/merge%%3Dsum",
		"/apis/external.metrics.k8s.io/v1beta1/namespaces/%s/requests?labelSelector=atoll.io/merge%%3Dsum",
	}
	routes := append([]string{
		"/api/v1/namespaces/%s/pods",
		"/apis/autoscaling/v2/namespaces/%s/horizontalpodautoscalers",
		"/apis/autoscaling/v2/namespaces/%s/horizontalpodautoscalers/web",
		"/apis/apps/v1/namespaces/%s/deployments/web/scale",
		"/api/v1/namespaces/%s/secrets",
	}, metrics...)
	for _, route := range routes {
		own := frontPath + fmt.Sprintf(route, s.namespace)
		s.eventually("the reader may read "+own, func() error { return s.read(reader, own, &metav1.List{}) })
		forbidden(tenant, own)
		forbidden(visitor, own)
		forbidden(reader, frontPath+fmt.Sprintf(route, metav1.NamespaceDefault))
	}
	for _, route := range metrics {
		s.must(s.read(tenant, fmt.Sprintf(route, s.namespace), &metav1.List{}))
		forbidden(visitor, fmt.Sprintf(route, s.namespace))
	}
	for _, path := range []string{
		"/api/v1/pods", "/api/v1/pods?watch=true", "/api/v1/namespaces/default/pods/region-a.web",
		"/apis/autoscaling/v2/horizontalpodautoscalers?watch=true", "/apis/metrics.k8s.io/v1beta1/pods",
	} {
		forbidden(reader, frontPath+path)
	}

	scale := &autoscalingv1.Scale{ObjectMeta: metav1.ObjectMeta{Name: web.name}, Spec: autoscalingv1.ScaleSpec{Replicas: 9}}
	_, err := s.connect(frontPath, reader).AppsV1().Deployments(s.namespace).UpdateScale(t.Context(), web.name, scale, metav1.UpdateOptions{})
	s.must(refused(err, apierrors.IsForbidden, reader), web.asks(3))
	s.must(refused(s.read("", frontPath+frontPath+"/api", &metav1.List{}), apierrors.IsForbidden, "ask the hub"))
}
