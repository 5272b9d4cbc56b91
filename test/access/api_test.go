package access_test

import (
	"encoding/base64"
	"net/http"
	"strings"
	"testing"
	"time"

	clusterv1alpha1 "github.com/atoll-fleet/atoll/api/cluster/v1alpha1"
)

const (
	api        = "/apis/cluster.atoll.io/v1alpha1"
	apiService = "apiservice/v1alpha1.cluster.atoll.io"
)

func TestClustersAreListedAndWatchedButNotWritten(t *testing.T) {
	u := admin(hub)
	u.kubectl(t, "get clusters").expect(0, `^NAME +REGION +STATUS +NODES +VERSION +AGE$`, `^region-a +us-west +Healthy +1 +v1\.\d+`, `^region-b +us-east `)
	u.kubectl(t, "get cluster region-a -o yaml").expect(0, "healthy: true").without("kubeconfig")
	u.kubectl(t, "get cluster region-a -o wide").expect(0, `MESSAGE`, `v1\.\S+ +\S+$`)
	u.kubectl(t, "get cluster nowhere").expect(1, `clusters.cluster.atoll.io "nowhere" not found`)
	u.kubectl(t, "get clusters --chunk-size=1 -o name").expect(0, a, b)
	u.kubectl(t, "delete cluster region-a").expect(1, "MethodNotAllowed")

	watch := u.start(t, fleet.Kubectl(), "get clusters --watch --label-columns tier")
	watch.await(b)
	u.kubectl(t, "label clusterregistration region-b tier=gold").expect(0)
	watch.await(`^region-b .* gold$`)
	u.kubectl(t, "get clusters -l tier=gold").expect(0, b).without(a)
	u.kubectl(t, "label clusterregistration region-b tier-").expect(0)
	u.kubectl(t, "wait cluster/region-a --for=jsonpath={.status.healthy}=true").expect(0)
}

func TestKubectlExplainsTheKinds(t *testing.T) {
	for _, format := range []string{"plaintext", "plaintext-openapiv2"} {
		eventually(t, func() error { // The hub takes in OpenAPI some time after discovery.
			return admin(hub).kubectl(t, "explain works.spec --output", format).check(0, `manifest\s+<`, "Cluster is the member")
		})
	}
	admin(hub).kubectl(t, "explain clusters.status.healthy").expect(0, "<boolean>", "answers probes")
}

func TestTheManagerMendsItsRegistration(t *testing.T) {
	for _, object := range []string{"service/atoll-api", apiService} {
		admin(hub).kubectl(t, "delete --wait=false -n atoll-system", object).expect(0)
		eventually(t, func() error { return admin(hub).kubectl(t, "get -n atoll-system", object).check(0) })
		eventually(t, func() error { return admin(hub).kubectl(t, "get", apiService).check(0, " True ") })
	}
	eventually(t, func() error {
		return admin(hub).kubectl(t, "api-resources --api-group cluster.atoll.io").check(0, "^works ")
	})
	admin(hub).awaitStatus(t, api+"/clusters", http.StatusOK)
}

// trusted returns the certificates that the hub takes for the manager's, in PEM.
func trusted(t *testing.T) string {
	t.Helper()
	bundle, err := base64.StdEncoding.DecodeString(admin(hub).kubectl(t, "get -o jsonpath={.spec.caBundle}", apiService).expect(0).stdout)
	must(t, err)
	return string(bundle)
}

// The hub dials afresh whenever what it trusts has changed, so each renewal brings a handshake.
func TestNoRequestFailsWhileCertificatesAreRenewed(t *testing.T) {
	watch := admin(hub).in(t, a).start(t, fleet.Kubectl(), "get configmaps --watch")
	watch.await("kube-root-ca.crt")
	first := strings.Split(trusted(t), "-----")
	successor := first[len(first)-3]
	for deadline := time.Now().Add(patience); strings.Contains(trusted(t), successor); {
		if time.Now().After(deadline) {
			t.Fatal("the certificates were not renewed twice")
		}
		for range 20 {
			for _, path := range []string{api + "/clusters", clusterv1alpha1.ProxyPath(a) + "/version"} {
				if code, body := admin(hub).request(t, http.MethodGet, path, nil); code != http.StatusOK {
					t.Fatalf("GET %s: %d %s", path, code, body)
				}
			}
		}
	}
	admin(a).create(t, "configmap -n shop renewed")
	watch.await("^renewed ")
}
