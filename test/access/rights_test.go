package access_test

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/google/go-cmp/cmp"
	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/client-go/rest"

	clusterv1alpha1 "github.com/atoll-fleet/atoll/api/cluster/v1alpha1"
)

const shopPods = "/api/v1/namespaces/shop/pods"

func TestTheProxyAndTheFleetViewsAllowTheSame(t *testing.T) {
	const subjects = "--group alice --serviceaccount shop:reader"
	readers := map[string]user{"OIDC user": employee(t, "alice"), "ServiceAccount": robot(t, "shop", "reader")}
	admin(hub).create(t, "clusterrolebinding readers --clusterrole atoll-proxy "+subjects)
	admin(a).create(t, "role -n shop pod-reader --verb get,list,watch --resource pods,pods/log")
	admin(a).create(t, "rolebinding -n shop readers --role pod-reader "+subjects)
	pod := webPod(t, a)
	for name, u := range readers {
		t.Run(name, func(t *testing.T) {
			u.awaitStatus(t, clusterv1alpha1.ProxyPath(a)+shopPods, http.StatusOK)
			through := map[string]user{a: u.in(t, a), b: u.in(t, b)}
			for _, c := range []struct {
				member, line string
				code         int
				want         string
			}{
				{a, "get pods -n shop", 0, pod},
				{a, "logs pod/" + pod + " -n shop", 0, "This container is simulated"},
				{a, "get pods -n default", 1, `cannot list resource "pods" .* namespace "default"`},
				{a, "get pods -A", 1, `cannot list resource "pods" .* cluster scope`},
				{a, "get secrets -n shop", 1, `cannot list resource "secrets"`},
				{a, "get secret password -n shop -o yaml", 1, `cannot get resource "secrets"`},
				{a, "logs deploy/web -n shop", 1, `cannot get resource "deployments"`},
				{a, "top pod " + pod + " -n shop", 1, `cannot \w+ resource "pods" in API group "metrics.k8s.io"`},
				{b, "get pods -n shop", 1, `cannot list resource "pods"`},
			} {
				through[c.member].kubectl(t, c.line).expect(c.code, c.want)
				u.atoll(t, c.line, "--cluster", c.member).expect(c.code, c.want)
			}
			through[a].kubectl(t, "exec "+pod+" -- /bin/true").expect(1, `cannot \w+ resource "pods/exec"`)
			u.atoll(t, "get pods -n shop").expect(3, "^region-a +"+pod, "region-b: pods is forbidden").without(b)
			u.atoll(t, "logs deploy/web -n shop --follow").expect(1, "region-a: .* is forbidden", "region-b: .* is forbidden")
			assertHeadersGrantNothing(t, u, through[a])
		})
	}
}

func whoAmI(t *testing.T, u user, header http.Header) authenticationv1.UserInfo {
	t.Helper()
	u.stdin = `{"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"}`
	code, body := u.request(t, http.MethodPost, "/apis/authentication.k8s.io/v1/selfsubjectreviews", header)
	var review authenticationv1.SelfSubjectReview
	if err := json.Unmarshal([]byte(body), &review); err != nil || code != http.StatusCreated {
		t.Fatalf("got %d %s", code, body)
	}
	return review.Status.UserInfo
}

func assertHeadersGrantNothing(t *testing.T, onHub, inMember user) {
	t.Helper()
	want := whoAmI(t, onHub, nil)
	for _, header := range []http.Header{
		nil,
		{"X-Remote-User": {"admin"}, "X-Remote-Group": {"system:masters"}, "X-Remote-Extra-Scopes": {"all"}},
	} {
		if diff := cmp.Diff(want, whoAmI(t, inMember, header)); diff != "" {
			t.Errorf("with the headers %v, the member sees someone else (-hub +member):\n%s", header, diff)
		}
	}
	for _, header := range []http.Header{
		{"Impersonate-User": {"admin"}, "Impersonate-Group": {"system:masters"}},
		{"Impersonate-User": {want.Username}, "Impersonate-Group": {"system:masters"}},
		{"Impersonate-Group": {"system:masters"}},
	} {
		if code, body := inMember.request(t, http.MethodGet, "/api/v1/namespaces/shop/secrets", header); code < http.StatusBadRequest {
			t.Errorf("with the headers %v, got %d %s", header, code, body)
		}
	}
}

func TestACallerWithoutRightsOnTheHubIsRefusedEveryRoute(t *testing.T) {
	u, proxy := employee(t, "bob"), clusterv1alpha1.ProxyPath(a)
	admin(a).create(t, "clusterrolebinding bob --clusterrole cluster-admin --group bob")
	for _, path := range []string{
		api + "/clusters", api + "/clusters?watch=true", api + "/clusters/" + a,
		api + "/works", api + "/namespaces/shop/works", api + "/namespaces/shop/works/region-a.web-deployment",
		proxy, proxy + "/version", proxy + shopPods,
	} {
		for _, method := range []string{http.MethodGet, http.MethodPost} {
			if code, body := u.request(t, method, path, nil); code != http.StatusForbidden {
				t.Errorf("%s %s: got %d %s", method, path, code, body)
			}
		}
	}
	u.atoll(t, "get pods -n shop").expect(1, "name the members with --cluster")
	u.atoll(t, "get pods -n shop --cluster region-a").expect(1, `cannot get resource "clusters/proxy"`)

	t.Run("a right in a namespace opens no member", func(t *testing.T) {
		admin(hub).create(t, "rolebinding -n shop bob --clusterrole atoll-proxy --group bob")
		u.awaitStatus(t, api+"/namespaces/shop/clusters/region-a/proxy"+shopPods, http.StatusNotFound)
		u.awaitStatus(t, proxy+shopPods, http.StatusForbidden)
	})
	t.Run("a right to read one member opens no more", func(t *testing.T) {
		admin(hub).create(t, "clusterrole read-a --verb get --resource clusters.cluster.atoll.io/proxy --resource-name region-a")
		admin(hub).create(t, "clusterrolebinding bob --clusterrole read-a --group bob")
		u.awaitStatus(t, proxy+shopPods, http.StatusOK)
		u.atoll(t, "get pods -n shop --cluster region-a,region-b").expect(3, "^region-a +web-", `region-b: .*cannot get resource "clusters/proxy"`)
		u.in(t, a).kubectl(t, "delete service web").expect(1, `cannot delete resource "clusters/proxy"`)
		if code, body := u.request(t, http.MethodGet, proxy+"/../../region-b/proxy/version", nil); code != http.StatusBadRequest {
			t.Errorf("a path that climbs out: got %d %s", code, body)
		}
	})
}

// The member's own account of this name may delete any pod.
func TestAServiceAccountOfAReservedNamespaceCannotPassForTheMembers(t *testing.T) {
	u := robot(t, "kube-system", "replicaset-controller")
	admin(hub).create(t, "clusterrolebinding namesake --clusterrole atoll-proxy --serviceaccount kube-system:replicaset-controller")
	u.awaitStatus(t, api+"/clusters", http.StatusOK)
	eventually(t, func() error {
		return u.atoll(t, "get pods -n shop --cluster region-a").check(1, "allowedNamespaces do not include kube-system")
	})
}

func TestTheManagerTakesAnIdentityInHeadersOnlyFromTheHub(t *testing.T) {
	port := admin(hub).kubectl(t, "get -o jsonpath={.spec.service.port}", apiService).expect(0).stdout
	direct := &rest.Config{Host: "https://127.0.0.1:" + port, TLSClientConfig: rest.TLSClientConfig{Insecure: true}}
	claim := http.Header{"X-Remote-User": {"admin"}, "X-Remote-Group": {"system:masters"}}
	code, body := send(t, direct, http.MethodGet, clusterv1alpha1.ProxyPath(a)+shopPods, claim, "")
	if code != http.StatusUnauthorized {
		t.Errorf("got %d %s", code, body)
	}
}
