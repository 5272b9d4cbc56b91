package chart_test

import (
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// The hub's pods are kwok's here. test/operator runs them.
func TestOneInstallGivesTheOperatorAndAHub(t *testing.T) {
	t.Parallel()
	const namespace, crd = "hubs", "controlplanes.atoll.io"
	k := newKubelet(connect(t, b), namespace, "atoll-operator")
	k.restrict(namespace)
	k.apply(`
apiVersion: v1
kind: PersistentVolume
metadata: {name: etcd}
spec: {capacity: {storage: 1Ti}, accessModes: [ReadWriteOnce], csi: {driver: simulated.example.com, volumeHandle: etcd}}
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: simulated.example.com}
spec: {attachRequired: false}`)
	values := []string{"-n", namespace, "--set", "operator.enabled=true,controlPlane.spec.etcd.members=1,imagePullSecrets[0].name=registry"}
	k.run(helm, append([]string{"install", "atoll", earlierChart(t, "charts/atoll/files/operator/crd.yaml")}, values...)...)
	must(t, same("the CRDs", k.kubectl("get", "crds", "-o", "jsonpath={.items[*].metadata.name}"), crd), same("the categories", k.categories(crd), []string{"earlier", "atoll"}))
	k.sync()

	plane := &v1alpha1.ControlPlane{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "hub"}}
	awaitManager := func(image string) {
		t.Helper()
		eventually(t, func() error {
			must(t, k.Get(t.Context(), client.ObjectKeyFromObject(plane), plane))
			if !meta.IsStatusConditionTrue(plane.Status.Conditions, v1alpha1.ConditionReady) {
				return fmt.Errorf("the hub is not ready: %+v", plane.Status)
			}
			var manager appsv1.StatefulSet
			must(t, k.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: "hub-manager"}, &manager))
			pod := manager.Spec.Template.Spec
			must(t, same("the manager's pull Secrets", pod.ImagePullSecrets, []corev1.LocalObjectReference{{Name: "registry"}}))
			return same("the manager's image", pod.Containers[0].Image, image)
		})
	}
	awaitManager("localhost/atoll:dev")
	must(t, k.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: plane.Status.KubeconfigSecretName}, new(corev1.Secret)))
	k.assertRights(map[string]bool{"get secrets -n " + namespace: true, "get secrets -n default": false})

	k.run(helm, append([]string{"upgrade", "atoll", chart, "--set", "image.tag=later"}, values...)...)
	must(t, same("the categories", k.categories(crd), []string{"atoll"}))
	k.sync()
	awaitManager("localhost/atoll:later")
	k.assertNothingRefused()

	t.Log("each ServiceMonitor would find one Service, with the port that it names")
	k.apply(k.run(helm, append([]string{"template", "atoll", chart, "--show-only", "templates/metrics.yaml", "--set", "serviceMonitor.enabled=true"}, values...)...))
	assertScraped(k.cluster, namespace, render(k.cluster, append(values, "--set", "serviceMonitor.enabled=true")...), "atoll-operator", "hub-manager")

	k.run(helm, "uninstall", "atoll", "-n", namespace, "--wait")
	must(t, same("the operator", k.kubectl("get", "deployment/atoll-operator", "-n", namespace, "--ignore-not-found"), ""))
	awaitManager("localhost/atoll:later")
	must(t, same("the hub is being deleted", plane.DeletionTimestamp != nil, false))
}
