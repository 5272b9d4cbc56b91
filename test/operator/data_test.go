package operator_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/sandbox/programs"
)

// declareUnmanaged makes a hub without a manager, which is soonest up, and returns once its API answers.
func (k *kubelet) declareUnmanaged(name, etcd, apiServer string) {
	k.Helper()
	k.declare(name, fmt.Sprintf("{etcd: %s, apiServer: %s, controllers: {replicas: 1}, manager: {replicas: 0}}", etcd, apiServer))
	k.expect(name, v1alpha1.ConditionStalled, v1alpha1.ReasonManagerStopped, "")
}

// snapshot saves hub's etcd as the manual says: through a member's port, with the files of its Secret.
func (k *kubelet) snapshot() (file string) {
	files := get(k.scene, "hub-etcd", &corev1.Secret{}).Data
	secure := must(rest.TLSConfigFor(&rest.Config{TLSClientConfig: rest.TLSClientConfig{CAData: files["etcd-ca.crt"], CertData: files["tls.crt"], KeyData: files["tls.key"]}}))
	etcd := must(clientv3.New(clientv3.Config{Endpoints: []string{"https://" + local(k.network.podPort("hub-etcd-0", "2379"))}, TLS: secure, Context: k.Context()}))
	stream := must(etcd.SnapshotWithVersion(k.Context())).Snapshot
	file = filepath.Join(k.dir, "hub.db")
	k.check(errors.Join(os.WriteFile(file, must(io.ReadAll(stream)), 0o600), stream.Close(), etcd.Close()))
	return file
}

// restore puts a snapshot on the volumes of three members, as the manual says.
func (k *kubelet) restore(etcdutl, snapshot string) {
	var names, peers, cluster []string
	for i := range 3 {
		names = append(names, fmt.Sprint("hub-etcd-", i))
		peers = append(peers, "https://"+local(k.network.podPort(names[i], "2380")))
		cluster = append(cluster, names[i]+"="+peers[i])
	}
	for i, name := range names {
		data := filepath.Join(k.dir, "data-"+name, "data")
		k.check(os.RemoveAll(data))
		k.check(command(k.Context(), etcdutl, "snapshot", "restore", snapshot, "--data-dir", data, "--bump-revision", "1000000000", "--mark-compacted",
			"--name", name, "--initial-advertise-peer-urls", peers[i], "--initial-cluster", strings.Join(cluster, ",")))
	}
	k.check(k.host.Patch(k.Context(), &corev1.Secret{ObjectMeta: k.named("hub-authorities")}, mergePatch("metadata: {annotations: {atoll.io/etcd-members: null}}")))
}

func TestAHubOutlivesItsControlPlaneAndComesBackFromASnapshot(t *testing.T) {
	s := newScene(t, running)
	etcdutl, k := must(programs.EnsureEtcdutl(t.Context(), os.Stderr)), s.runPods()
	s.operate()
	k.declareUnmanaged("hub", "{members: 1}", "{replicas: 1}")
	h := k.open("hub")
	id, snapshot := h.id(), k.snapshot()
	later := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "later"}}
	s.check(h.Create(t.Context(), later))
	withToken := rest.AnonymousClientConfig(h.config)
	withToken.BearerToken = s.token(h, later)

	s.remove()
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

	s.remove()
	k.restore(etcdutl, snapshot)
	k.declareUnmanaged("hub", "{members: 3}", "{replicas: 1}")
	if restored := h.id(); restored != id {
		t.Errorf("the hub was %s, and restored is %s", id, restored)
	}
	if err := gone(h.Get(t.Context(), client.ObjectKeyFromObject(later), later)); err != nil {
		t.Errorf("what was made after the snapshot: %v", err)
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
