package operator_test

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// declareUnmanaged makes a hub without a manager, which is soonest up, and returns once its API answers.
func (k *kubelet) declareUnmanaged(name, etcd, apiServer string) {
	k.Helper()
	k.declare(name, fmt.Sprintf("{etcd: %s, apiServer: %s, controllers: {replicas: 1}, manager: {replicas: 0}}", etcd, apiServer))
	k.expect(name, v1alpha1.ConditionStalled, v1alpha1.ReasonManagerStopped, "")
}

func TestAHubOutlivesItsControlPlane(t *testing.T) {
	s := newScene(t, running)
	k := s.runPods()
	s.operate()
	k.declareUnmanaged("hub", "{members: 1}", "{replicas: 1}")
	h := k.open("hub")
	id := h.id()
	later := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "later"}}
	s.check(h.Create(t.Context(), later))
	withToken := rest.AnonymousClientConfig(h.config)
	withToken.BearerToken = s.token(h, later)

	s.remove("hub")
	if pods := s.pods(s.host, s.namespace, nil); len(pods) > 0 {
		t.Fatalf("%s has outlived its ControlPlane", pods[0].Name)
	}
	k.declareUnmanaged("hub", "{members: 1}", "{replicas: 1}")
	if again := h.id(); again != id {
		t.Errorf("the hub was %s, and is now %s", id, again)
	}
	// Discovery is closed to whoever is not authenticated.
	if _, err := connect(t, withToken).IsObjectNamespaced(later); err != nil {
		t.Errorf("an earlier token: %v", err)
	}
}

func TestAHubRunsOnAnExternalEtcdWithFilesOfItsOwn(t *testing.T) {
	s := newScene(t, running)
	k := s.runPods()
	s.operate()
	// To the guest, the etcd of another hub is external.
	k.declareUnmanaged("hub", "{members: 1}", "{replicas: 1}")
	etcd := get(s, "hub-etcd", &corev1.Secret{}).Data
	s.create(
		&corev1.Secret{ObjectMeta: s.named("store"), Data: map[string][]byte{"ca.crt": etcd["etcd-ca.crt"], "tls.crt": etcd["tls.crt"], "tls.key": etcd["tls.key"]}},
		&corev1.Secret{ObjectMeta: s.named("users"), StringData: map[string]string{"tokens.csv": "sesame,alice,1,system:masters"}},
	)
	k.declareUnmanaged("guest",
		fmt.Sprintf(`{external: {endpoints: ["https://hub-etcd-0.hub-etcd.%s.svc:2379"], secretName: store, prefix: /guest}}`, s.namespace),
		"{replicas: 1, secretMounts: [users], extraArgs: [--token-auth-file=/etc/atoll/extra/users/tokens.csv]}")
	if components := get(s, "guest", &v1alpha1.ControlPlane{}).Status.Components; components[0].Name != v1alpha1.ComponentAPIServer {
		t.Errorf("with an external etcd, the components are %+v", components)
	}
	guest := k.open("guest")
	asAlice := rest.AnonymousClientConfig(guest.config)
	asAlice.BearerToken = "sesame"
	if guest.Client = connect(t, asAlice); guest.id() == k.open("hub").id() {
		t.Error("two hubs share their data")
	}
}
