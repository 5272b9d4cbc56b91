package access_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	clusterv1alpha1 "github.com/atoll-fleet/atoll/api/cluster/v1alpha1"
)

func TestKubectlReadsWritesAndWatchesAMember(t *testing.T) {
	u := admin(hub).in(t, a)
	u.kubectl(t, "get nodes").expect(0, "^region-a-node-1 ").without(b)
	u.kubectl(t, "explain pods.spec.nodeName").expect(0, "<string>")
	watch := u.start(t, fleet.Kubectl(), "get configmaps --watch --output-watch-events")
	watch.await("kube-root-ca.crt")

	u.stdin = `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "notes"}, "data": {"day": "monday"}}`
	u.kubectl(t, "apply -f - --dry-run=server").expect(0, "server dry run")
	admin(a).kubectl(t, "get configmap notes -n shop").expect(1, "NotFound")
	u.kubectl(t, "apply -f -").expect(0)
	u.kubectl(t, `patch configmap notes -p {"data":{"day":"friday"}}`).expect(0)
	admin(a).kubectl(t, "get configmap notes -n shop -o yaml").expect(0, "day: friday")
	admin(hub).kubectl(t, "get configmap notes -n shop").expect(1, "NotFound")
	u.kubectl(t, "delete configmap notes").expect(0)
	watch.await("^ADDED +notes ", "^MODIFIED +notes ", "^DELETED +notes ")
}

func TestKubeconfigsCanBeMergedAndMistakesAreNamed(t *testing.T) {
	member := admin(hub).in(t, b)
	merged := user{kubeconfig: fleet.Kubeconfig(hub) + string(os.PathListSeparator) + member.kubeconfig}
	merged.kubectl(t, "get nodes --context region-b@hub").expect(0, "^region-b-node-1 ")
	merged.kubectl(t, "get clusters").expect(0, a)

	admin(hub).atoll(t, "kubeconfig nowhere").expect(1, `"nowhere" not found`).without("server:")
	admin(a).atoll(t, "kubeconfig region-a").expect(1, "does not serve cluster.atoll.io")
	member.atoll(t, "get pods").expect(1, "leads to the member region-b")
}

func TestHelmInstallsUpgradesAndUninstallsInAMember(t *testing.T) {
	u := admin(hub).in(t, b)
	for _, image := range []string{"nginx:1.27", "nginx:1.28"} {
		u.start(t, fleet.helm, "upgrade --install probe testdata/chart --wait --set image="+image).wait().expect(0, "STATUS: deployed")
		admin(b).kubectl(t, "get pod probe -n shop -o jsonpath={.spec.containers[0].image}").expect(0, image)
	}
	u.start(t, fleet.helm, "uninstall probe --wait").wait().expect(0)
	admin(b).kubectl(t, "get pod probe -n shop").expect(1, "NotFound")
}

func TestKubectlFollowsALog(t *testing.T) {
	follow := admin(hub).in(t, a).start(t, fleet.Kubectl(), "logs deploy/web --follow")
	follow.await("This container is simulated")
	must(t, fleet.AppendLog(a, "seen by kubectl"))
	follow.await("^seen by kubectl$")
}

func TestExecAndPortForward(t *testing.T) {
	for name, c := range map[string]struct {
		member     string
		websockets bool
	}{"WebSocket": {a, true}, "SPDY": {a, false}, "WebSocket in a tunnel": {b, true}, "SPDY in a tunnel": {b, false}} {
		t.Run(name, func(t *testing.T) {
			u, pod, websockets := admin(hub).in(t, c.member), webPod(t, c.member), c.websockets
			u.env = []string{fmt.Sprint("KUBECTL_REMOTE_COMMAND_WEBSOCKETS=", websockets), fmt.Sprint("KUBECTL_PORT_FORWARD_WEBSOCKETS=", websockets)}
			u.stdin = "there\n"
			exec := u.kubectl(t, "exec -v=4 -i "+pod+" -- /bin/sh -c", `read who; echo "hello $who"; echo oops >&2`).expect(0, "^hello there$", "^oops$")

			forward := u.start(t, fleet.Kubectl(), "port-forward -v=4 --address 127.0.0.1 "+pod+" :80")
			const listening = `Forwarding from (127\.0\.0\.1:\d+)`
			forward.await(listening)
			connection, err := new(net.Dialer).DialContext(t.Context(), "tcp", regexp.MustCompile(listening).FindStringSubmatch(forward.stdout.String())[1])
			must(t, err)
			defer func() { _ = connection.Close() }()
			must(t, connection.SetDeadline(time.Now().Add(patience)))
			_, err = io.WriteString(connection, "echo\n")
			must(t, err)
			if answer, err := bufio.NewReader(connection).ReadString('\n'); answer != "echo\n" {
				t.Errorf("the port answered %q, %v", answer, err)
			}
			if log := exec.stderr + forward.stderr.String(); strings.Contains(strings.ToLower(log), "fallback") {
				t.Errorf("kubectl fell back on SPDY:\n%s", log)
			}
		})
	}
}

func TestTheProxyRecoversFromAChangeOfTheMembersCredential(t *testing.T) {
	path := clusterv1alpha1.ProxyPath(a) + "/api/v1/namespaces/shop/pods"
	admin(a).kubectl(t, "delete secrets -n atoll-system --all").expect(0, "deleted")
	eventually(t, func() error { // The member remembers a token for some seconds.
		code, body := admin(hub).request(t, http.MethodGet, path, nil)
		if code == http.StatusUnauthorized {
			t.Fatalf("the caller is told that its own credentials are bad: %s", body)
		} else if code != http.StatusServiceUnavailable {
			return fmt.Errorf("with a revoked token, got %d", code)
		}
		return nil
	})
	admin(hub).atoll(t, "join region-a --region us-west --member-kubeconfig", fleet.Kubeconfig(a)).expect(0)
	admin(hub).awaitStatus(t, path, http.StatusOK)
	awaitShop(t)
}

func awaitShop(t *testing.T) {
	t.Helper()
	eventually(t, func() error { return admin(hub).atoll(t, "rollout status deploy/web -n shop --watch=false").check(0) })
	eventually(t, func() error { return admin(hub).atoll(t, "get pods -n shop").check(0) })
}
