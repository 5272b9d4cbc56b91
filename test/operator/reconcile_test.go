package operator_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

const (
	single = "apiServer: {replicas: 1}, controllers: {replicas: 1}, manager: {replicas: 1}, autoscaler: {replicas: 1}"
	small  = "{etcd: {members: 1}, " + single + "}"
)

var inOrder = []string{"etcd", "apiserver", "controllers", "manager", "autoscaler"}

// started returns a scene whose operator has made a ControlPlane named hub ready.
func started(t *testing.T, spec string) (s *scene, stopOperator func()) {
	s = newScene(t, simulated)
	stopOperator = s.operate()
	s.declare("hub", spec)
	s.expectReady()
	return s, stopOperator
}

func images(plane *v1alpha1.ControlPlane) (tags []string) {
	for _, component := range plane.Status.Components {
		tags = append(tags, component.Image[strings.LastIndex(component.Image, ":")+1:])
	}
	return tags
}

func TestAnEmptySpecGivesAHubThatIsLeftAloneAtRest(t *testing.T) {
	s, stopOperator := started(t, "{}")
	status := s.expectReady().Status
	want := []v1alpha1.ComponentStatus{
		{Name: "etcd", Ready: true, Replicas: 3, ReadyReplicas: 3, Image: "registry.k8s.io/etcd:3.7.0-0"},
		{Name: "apiserver", Ready: true, Replicas: 2, ReadyReplicas: 2, Image: "registry.k8s.io/kube-apiserver:v1.37.2"},
		{Name: "controllers", Ready: true, Replicas: 2, ReadyReplicas: 2, Image: "registry.k8s.io/kube-controller-manager:v1.37.2"},
		{Name: "manager", Ready: true, Replicas: 2, ReadyReplicas: 2, Image: atollImage},
		{Name: "autoscaler", Ready: true, Replicas: 2, ReadyReplicas: 2, Image: "registry.k8s.io/kube-controller-manager:v1.37.2"},
	}
	if diff := cmp.Diff(want, status.Components); diff != "" || status.Version != "v1.37.2" || status.KubeconfigSecretName != "hub-kubeconfig" {
		t.Errorf("the status is %+v\n%s", status, diff)
	}

	stopOperator()
	s.reads.Store(0)
	s.writes.Store(0)
	s.operate()
	// A pass begins by reading the ControlPlane, and only once the one before has ended.
	s.await("a new operator to make whole passes", func() error {
		if s.poke("hub"); s.reads.Load() < 3 {
			return errors.New("it has not")
		}
		return nil
	})
	if writes := s.writes.Load(); writes > 0 {
		t.Errorf("it made %d writes at rest", writes)
	}

	budget := get(s, "hub-etcd", &policyv1.PodDisruptionBudget{})
	s.check(errors.Join(s.host.Delete(t.Context(), budget), s.host.Patch(t.Context(), get(s, "hub-apiserver", &appsv1.Deployment{}), mergePatch("spec: {replicas: 0}"))))
	s.await("the drift to be repaired", func() error {
		if replicas := *get(s, "hub-apiserver", &appsv1.Deployment{}).Spec.Replicas; replicas != 2 {
			return fmt.Errorf("there are %d API servers", replicas)
		}
		return s.host.Get(t.Context(), client.ObjectKeyFromObject(budget), budget)
	})
}

func TestEachStepOfAnUpgradeWaitsForTheOneBefore(t *testing.T) {
	s, _ := started(t, small)
	const stuck, free = "{scheduling: {nodeSelector: {pool: none}}}", "{scheduling: null}"
	s.edit("hub", `{version: v1.38.0, etcd: {version: 3.8.0-0, scheduling: {nodeSelector: {pool: none}}}, apiServer: `+stuck+`, controllers: `+stuck+`,
  manager: {image: "example.com/atoll:v2", scheduling: {nodeSelector: {pool: none}}}}`)
	before, after := []string{"3.7.0-0", "v1.37.2", "v1.37.2", "v1", "v1.37.2"}, []string{"3.8.0-0", "v1.38.0", "v1.38.0", "v2", "v1.38.0"}
	for i, field := range []string{"etcd", "apiServer", "controllers", "manager"} {
		plane := s.expect("hub", v1alpha1.ConditionReconciling, v1alpha1.ReasonProgressing, inOrder[i]+" has 1 of 1 pods up to date")
		if got, want := images(plane), slices.Concat(after[:i+1], before[i+1:]); !slices.Equal(got, want) || plane.Status.Components[i].Ready {
			t.Fatalf("while %s is stuck the images are %v, want %v: %+v", field, got, want, plane.Status)
		}
		s.edit("hub", "{"+field+": "+free+"}")
	}
	if plane := s.expectReady(); !slices.Equal(images(plane), after) || plane.Status.Version != "v1.38.0" {
		t.Errorf("after the upgrade the status is %+v", plane.Status)
	}
}

func TestVersionsOnlyRiseAndTheVolumesRememberThem(t *testing.T) {
	s, _ := started(t, small)
	before := images(s.expectReady())
	for _, c := range []struct{ spec, message string }{
		{"{version: v1.37.1}", "apiserver has run v1.37.2, and cannot go back to v1.37.1"},
		{"{version: v1.39.0, etcd: {version: 3.8.0-0}}", "must run 1.38 before v1.39.0"},
		{"{version: v1.37.2, etcd: {version: 3.6.5-0}}", "etcd has run 3.7.0-0, and cannot go back"},
	} {
		s.edit("hub", c.spec)
		if got := images(s.expect("hub", v1alpha1.ConditionStalled, v1alpha1.ReasonVersionRefused, c.message)); !slices.Equal(got, before) {
			t.Errorf("%s changed the images to %v", c.spec, got)
		}
	}
	// An upgrade that never starts can be taken back.
	s.edit("hub", "{version: v1.38.0, etcd: {version: null}, apiServer: {scheduling: {nodeSelector: {pool: none}}}}")
	s.expect("hub", v1alpha1.ConditionReconciling, v1alpha1.ReasonProgressing, "apiserver has 1 of 1")
	s.edit("hub", "{version: v1.37.2, apiServer: {scheduling: null}}")
	s.expectReady()

	s.remove()
	s.declare("hub", "{}")
	s.expect("hub", v1alpha1.ConditionStalled, v1alpha1.ReasonInvalidSpec, "were made for etcd.members: 1")
	s.remove()
	s.declare("hub", "{version: v1.36.0, etcd: {members: 1}}")
	s.expect("hub", v1alpha1.ConditionStalled, v1alpha1.ReasonVersionRefused, "cannot go back to v1.36.0")
}

func TestCertificatesAreRenewedOnTimeEvenWhileStalled(t *testing.T) {
	s, _ := started(t, "{certificateLifetime: 3h, etcd: {members: 1}, "+single+"}")
	s.edit("hub", "{version: v1.33.0}")
	due := s.expect("hub", v1alpha1.ConditionStalled, v1alpha1.ReasonVersionRefused, "").Status.NextRenewalTime.Time
	old := get(s, "hub-manager", &corev1.Secret{}).Data["tls.crt"]
	if left := must(cert.ParseCertsPEM(old))[0].NotAfter.Sub(due); left != time.Hour {
		t.Errorf("the renewal is due %s before the end", left)
	}
	s.clock.set(due.Add(-3 * time.Second))
	s.poke("hub")
	s.await("the renewal", func() error {
		if bytes.Equal(get(s, "hub-manager", &corev1.Secret{}).Data["tls.crt"], old) {
			return errors.New("the certificate is the old one")
		}
		return nil
	})
}

func TestTheServicesAddressesReachTheCertificateAndTheKubeconfig(t *testing.T) {
	s, _ := started(t, small)
	reached := func(endpoint string, hosts ...string) {
		t.Helper()
		status := s.expectReady().Status
		kubeconfig := must(clientcmd.RESTConfigFromKubeConfig(get(s, "hub-kubeconfig", &corev1.Secret{}).Data["kubeconfig"]))
		if status.Endpoint != endpoint || kubeconfig.Host != endpoint {
			t.Errorf("status has %s and the kubeconfig %s, want %s", status.Endpoint, kubeconfig.Host, endpoint)
		}
		for _, host := range hosts {
			s.check(must(cert.ParseCertsPEM(get(s, "hub-apiserver", &corev1.Secret{}).Data["tls.crt"]))[0].VerifyHostname(host))
		}
	}
	reached("https://hub-apiserver."+s.namespace+".svc:6443", "localhost")

	s.edit("hub", "{service: {type: LoadBalancer, port: 443, annotations: {example.com/internal: 'true'}}}")
	s.expect("hub", v1alpha1.ConditionReconciling, v1alpha1.ReasonAddressPending, "hub-apiserver")
	service := get(s, "hub-apiserver", &corev1.Service{})
	if service.Annotations["example.com/internal"] != "true" {
		t.Errorf("the Service's annotations are %v", service.Annotations)
	}
	s.check(s.host.Status().Patch(t.Context(), service, mergePatch("status: {loadBalancer: {ingress: [{hostname: lb.example.com}]}}")))
	reached("https://lb.example.com:443", "lb.example.com")

	s.edit("hub", "{service: {type: NodePort, annotations: null, extraNames: ['2001:db8::1', hub.example.com]}}")
	s.expectReady()
	service = get(s, "hub-apiserver", &corev1.Service{})
	reached(fmt.Sprint("https://[2001:db8::1]:", service.Spec.Ports[0].NodePort), "2001:db8::1", "hub.example.com")
	if _, kept := service.Annotations["example.com/internal"]; kept {
		t.Error("an annotation has outlived its place in the spec")
	}
}

func TestWhatNeedsAPersonIsNamed(t *testing.T) {
	s := newScene(t, simulated)
	s.operate()
	theirs := &corev1.Secret{ObjectMeta: s.named("hub-manager"), StringData: map[string]string{"password": "theirs"}}
	s.create(theirs)
	s.declare("hub", small)
	s.expect("hub", v1alpha1.ConditionStalled, v1alpha1.ReasonNameTaken, "a Secret named hub-manager")
	if now := get(s, "hub-manager", &corev1.Secret{}); now.ResourceVersion != theirs.ResourceVersion {
		t.Error("somebody else's Secret was changed")
	}
	s.check(s.host.Delete(t.Context(), theirs))
	s.expectReady()

	s.edit("hub", "{apiServer: {secretMounts: [audit]}}")
	s.expect("hub", v1alpha1.ConditionStalled, v1alpha1.ReasonSecretMissing, "the Secret audit does not exist")
	s.create(&corev1.Secret{ObjectMeta: s.named("audit")})
	s.expectReady()

	s.edit("hub", "{manager: {resources: {requests: {cpu: 2}, limits: {cpu: 1}}}}")
	s.expect("hub", v1alpha1.ConditionStalled, v1alpha1.ReasonHostRefused, "must be less than or equal to cpu limit")
	s.edit("hub", "{manager: {resources: null}, controllers: {scheduling: {priorityClassName: absent}}}")
	s.expect("hub", v1alpha1.ConditionStalled, v1alpha1.ReasonHostRefused, "no PriorityClass with name absent")
	s.edit("hub", "{controllers: {scheduling: null}}")
	s.expectReady()

	s.edit("hub", "{manager: {replicas: 0}}")
	s.expect("hub", v1alpha1.ConditionStalled, v1alpha1.ReasonManagerStopped, "manager.replicas is 0")
	s.edit("hub", "{manager: {replicas: 1}, autoscaler: {replicas: 0}}")
	s.expectReady()

	backup := get(s, "hub-authorities", &corev1.Secret{})
	s.check(s.host.Delete(t.Context(), backup))
	s.expect("hub", v1alpha1.ConditionStalled, v1alpha1.ReasonAuthoritiesInvalid, "is gone")
	backup.ResourceVersion = ""
	s.create(backup)
	s.expectReady()
}
