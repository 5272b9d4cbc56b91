package access_test

import (
	"context"
	"strings"
	"testing"
)

func TestGetListsAcrossTheFleet(t *testing.T) {
	u := admin(hub)
	u.atoll(t, "get pods -n shop").expect(0, `^CLUSTER +NAME +READY +STATUS +RESTARTS +AGE$`, `^region-a +web-\S+ +1/1 +Running `, `^region-b +web-`)
	u.atoll(t, "get po -A -l app=web -o wide").expect(0, `^CLUSTER +NAMESPACE +NAME .* NODE `, `^region-b +shop +web-.* region-b-node-1 `)
	u.atoll(t, "get nodes --cluster region-b -o name").expect(0, `^region-b node/region-b-node-1$`).without(a)
	u.atoll(t, "get all -n shop").expect(0, `^region-a +deployment.apps/web `, `^region-b +service/web `, `^region-b +pod/web-`)
	u.atoll(t, "get deploy/web -n shop -o yaml").expect(0, "^kind: List$", "atoll.io/cluster: region-a", "value: region-b")
	u.atoll(t, "get deploy web -A").expect(0, `^region-a +shop +web `)
	u.atoll(t, "get pods -n shop --field-selector spec.nodeName=region-a-node-1").expect(0, a).without(b)
	u.atoll(t, "get jobs -n shop").expect(0, "Nothing found in region-a, region-b")
	u.atoll(t, "get deploy absent -n shop").expect(1, "deploy/absent is not in region-a, region-b")
	u.atoll(t, "get gadgets").expect(1, `there is no kind "gadgets" in region-a, region-b`)
	u.atoll(t, "get nodes --cluster region-a,nowhere").expect(3, "^region-a ", `nowhere: .*"nowhere" not found`)
}

func TestLogsComeFromEveryMember(t *testing.T) {
	u := admin(hub)
	must(t, fleet.AppendLog(a, "west 1\nwest 2"))
	must(t, fleet.AppendLog(b, "east 1\neast 2"))
	u.atoll(t, "logs deploy/web -n shop").expect(0, `^region-a/web-\S+ west 1\n(.*\n)*region-a/web-\S+ west 2$`, `^region-b/web-\S+ east 1$`)
	u.atoll(t, "logs service web -n shop --tail 1 --timestamps").expect(0, `^region-a/web-\S+ \d{4}-\S+ west 2$`, " east 2$").without("west 1")
	u.atoll(t, "logs deploy/web -n shop -c db").expect(1, `region-a: web-\S+: it has no container "db"`)
	u.atoll(t, "logs deploy/absent -n shop").expect(1, "deploy/absent is not in the namespace shop of region-a, region-b")
	u.atoll(t, "logs secret/password -n shop").expect(1, "selects no pods")
}

func TestLogsFollowAWorkloadIntoAnotherMember(t *testing.T) {
	u := admin(hub)
	u.stdin = `{"apiVersion": "atoll.io/v1alpha1", "kind": "GlobalWorkload", "metadata": {"name": "rover"},
		"spec": {"image": "nginx:1.27", "replicas": 1, "clusterNames": ["region-a"]}}`
	u.create(t, "-f -")
	u.atoll(t, "rollout status gwl/rover").expect(0)
	follow := u.start(t, fleet.atoll, "logs gwl/rover --follow")
	follow.await(`^region-a/rover-\S+ This container is simulated`)
	u.kubectl(t, `patch gwl rover --type merge -p {"spec":{"clusterNames":["region-b"]}}`).expect(0)
	must(t, fleet.AppendLog(b, "arrived"))
	follow.await(`^region-b/rover-\S+ arrived$`)
	follow.interrupt().expect(0)
}

func awaitMetrics(t *testing.T) {
	t.Helper()
	eventually(t, func() error { return admin(hub).atoll(t, "top deploy/web -n shop").check(0, "2 of 2 measured") })
}

func TestTopSumsOverTheMembers(t *testing.T) {
	awaitMetrics(t)
	admin(hub).atoll(t, "top deploy/web -n shop").expect(0,
		`^region-a +web-\S+ +\d+m +\d+% +32Mi +25%$`, `^region-b +web-`, `^\(total\) +2 of 2 measured +\d+m +\d+% +64Mi +25%$`)
	admin(hub).atoll(t, "top -n shop -o json pod", webPod(t, b)).expect(0, `"cluster": "region-b"`, `"memoryBytes": 33554432`).without(a)
}

func TestASilentMemberIsNamed(t *testing.T) {
	u := admin(hub)
	awaitMetrics(t)
	follow := u.start(t, fleet.atoll, "logs deploy/web -n shop --follow")
	must(t, fleet.AppendLog(b, "before the outage"))
	follow.await("before the outage")
	revive := func() {
		must(t, fleet.Start(context.Background(), b))
		awaitShop(t)
	}

	must(t, fleet.Freeze(t.Context(), b))
	hung := u.atoll(t, "get pods -n shop --timeout 5s")
	must(t, fleet.Stop(t.Context(), b))
	t.Cleanup(revive)
	hung.expect(3, "^region-a +web-", "region-b: ").without(b)

	const named = `1 of 2 members did not answer in full:\n +region-b: .*(silent|cannot reach|cannot be reached)`
	u.atoll(t, "get pods -n shop").expect(3, "^region-a +web-", named)
	u.atoll(t, "get deploy absent -n shop").expect(3, named)
	u.atoll(t, "logs deploy/web -n shop").expect(3, "^region-a/web-", named)
	u.atoll(t, "top deploy/web -n shop").expect(3, "^region-a +web-", "without region-b", named)
	u.atoll(t, "get pods --cluster region-b").expect(1, "region-b: ")
	u.atoll(t, "kubeconfig region-b").expect(0, "Warning: this kubeconfig does not work at present", "server: .*/region-b/proxy")
	eventually(t, func() error {
		return u.kubectl(t, "get cluster region-b -o wide").check(0, "Unreachable .* connection refused")
	})

	must(t, fleet.AppendLog(a, "unaffected"))
	must(t, fleet.AppendLog(b, "during the outage"))
	follow.await("Cannot follow region-b", "unaffected")
	revive()
	must(t, fleet.AppendLog(b, "after the outage"))
	follow.await("Following region-b again", "after the outage")
	followed := follow.interrupt().expect(0)
	for _, when := range []string{"before", "during", "after"} {
		if n := strings.Count(followed.stdout, when+" the outage"); n != 1 {
			t.Errorf("the line from %s the outage shows %d times: %s", when, n, followed)
		}
	}
}
