package recovery_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/doctor"
	"github.com/atoll-fleet/atoll/internal/enroll"
	"github.com/atoll-fleet/atoll/internal/recovery"
	"github.com/atoll-fleet/atoll/internal/sandbox"
)

// states are by "Kind name".
type states map[string]recovery.State

// finish expects everything of the namespace to be resumed, but for some objects. It returns the report, as people see it.
func (s scene) finish(on cluster, code int, want states, flags ...string) string {
	s.Helper()
	var report recovery.Report
	s.must(json.Unmarshal([]byte(s.atoll(on, code, append([]string{"recover", "finish", "-o", "json"}, flags...)...).stdout), &report))
	got := states{}
	for _, o := range report.Objects {
		if o.State != recovery.Resumed && o.Object.Namespace == s.namespace {
			got[o.Object.Kind+" "+o.Object.Name] = o.State
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		s.Fatalf("%s\n%s", diff, report.Text())
	}
	s.Log("\n" + report.Text())
	return report.Text()
}

// placeInB gives a workload a division that no fresh placement would, as a failover does.
func (s scene) placeInB(name string) {
	s.Helper()
	s.atoll(hub, 0, "cordon", a.name)
	s.apply(hub, workload(name, oldImage, 4, ""))
	s.awaitField(hub, "globalworkload/"+name, ".status.spread", "region-b=4")
	s.atoll(hub, 0, "uncordon", a.name)
}

func (s scene) assertShares(want, got map[string]string) {
	s.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		s.Fatalf("the shares have changed: %s", diff)
	}
}

func TestASnapshotIsRestored(t *testing.T) {
	s := newScene(t, "restored")
	lasting := []string{"hello-globalworkload", "steady-globalworkload", "moved-globalworkload", "web-deployment", "web-service", "settings-configmap", "login-secret"}
	s.apply(hub, shopPolicy(), policy("seed", "{apiVersion: batch/v1, kind: Job, name: seed}", "clusterNames: [region-a]"), webOverride(), settings("blue"), login("first"), webService(), web(oldImage, 6),
		workload("hello", oldImage, 2, ""), workload("steady", oldImage, 3, ""), workload("moved", oldImage, 4, ""), workload("doomed", oldImage, 2, ""))
	s.awaitReady(hub, append(lasting, "doomed-globalworkload")...)
	snapshot, err := os.Create(filepath.Join(t.TempDir(), "hub.db"))
	s.must(err)
	s.must(fleet.SaveHub(s.ctx, snapshot))
	s.must(snapshot.Close())

	s.kubectl(hub, "delete", "globalworkload", "doomed", "moved")
	s.placeInB("moved")
	created := []string{workload("late", oldImage, 3, ""), job("migrate", "")}
	s.apply(hub, append(created, job("seed", ""), workload("hello", newImage, 5, ""), settings("green"), login("second"), web(newImage, 3))...)
	s.awaitField(hub, "globalworkload/hello", ".status.readyReplicas", "5")
	s.awaitField(hub, "deployment/web", ".status.updatedReplicas", "3")
	lasting = append(lasting, "late-globalworkload", "migrate-job", "seed-job")
	shares := s.awaitReady(hub, lasting...)
	assertUndisturbed := s.witness()

	s.must(fleet.RestoreHub(s.ctx, snapshot.Name()))
	s.awaitField(hub, "globalworkload/hello", ".spec.image", oldImage)
	s.contains(s.atoll(hub, 3, "recover", "finish").stderr, "`atoll recover begin` comes first")
	s.atoll(hub, 0, "recover", "begin")

	// This is when the doctor is needed most: it has only the hub's records, and the members.
	s.diagnose(hub, 3,
		finding{"", "manager", doctor.Failed, "last renewed the lease"},
		finding{"", "aggregation", doctor.Failed, "does not answer"},
		finding{"", "holds", doctor.Failed, "atoll recover finish"},
		finding{a.name, "reach", doctor.Passed, ""},
		finding{a.name, "health", doctor.Unknown, "no manager leads"},
		finding{a.name, "strays", doctor.Warning, "Deployment restored/late"},
		finding{b.name, "reach", doctor.Unknown, "behind a tunnel"},
		finding{b.name, "rights", doctor.Unknown, ""})
	s.contains(s.atoll(hub, 3, "recover", "finish").stderr, "nothing has been changed", "--without", b.name)

	// The backup also has the removal of an earlier Job of that name.
	s.apply(hub, object("atoll.io/v1alpha1", "PendingRemoval", "earlier", `spec: {clusterName: region-a, target: {apiVersion: batch/v1, kind: Job, namespace: restored, name: seed},
  binding: {namespace: restored, name: seed-job, uid: earlier, created: "2026-01-01T00:00:00Z", generation: 1}}`), job("seed", ""))
	// And a plan in mid-step, whose order would resize what runs.
	s.apply(hub, object("atoll.io/v1alpha1", "RebalancePlan", "stale", `spec: {transfer: {policy: default, cluster: region-a, cause: Pressure, steps: 1, receiver: {
  kind: Deployment, namespace: restored, name: steady, replicas: 1, evidence: none, source: {apiVersion: atoll.io/v1alpha1, kind: GlobalWorkload, namespace: restored, name: steady}}}}`))
	s.kubectl(hub, "patch", "rebalanceplan/stale", "--subresource=status", "--type=merge", "-p", `{"status":{"phase":"Growing","step":1,"orders":[{"kind":"Deployment","namespace":"restored",`+
		`"name":"steady","time":"2026-01-01T00:00:00Z","requests":[{"container":"main","position":0,"resource":"cpu","declared":"100m","request":"200m"}]}]}}`)
	s.startManager()
	s.diagnose(hub, 3, finding{b.name, "reach", doctor.Passed, ""})
	text := s.finish(hub, 3, states{
		"GlobalWorkload hello": recovery.Held, "Deployment web": recovery.Held, "ConfigMap settings": recovery.Held, "Secret login": recovery.Held,
		"Deployment late": recovery.Stray, "Job migrate": recovery.Stray, "GlobalWorkload doomed": recovery.Suspended,
	})
	s.contains(text, `"nginx:1.27" on the hub, "nginx:1.28" in the member`, "and the hub would make that", ".data.password: (withheld)")
	s.diagnose(hub, 0, finding{"", "holds", doctor.Warning, "GlobalWorkload restored/hello"})
	s.awaitField(hub, "rebalanceplan/stale", ".status.phase", string(v1alpha1.RebalanceAbandoned))

	s.apply(hub, created...)
	s.finish(hub, 0, states{}, "--from-members")
	shares["doomed-globalworkload"] = ""
	s.assertShares(shares, s.awaitReady(hub, append(lasting, "doomed-globalworkload")...))
	s.awaitField(hub, "globalworkload/hello", ".spec['image', 'replicas']", newImage+" 5")
	s.awaitField(hub, "deployment/web", ".spec.template.spec.containers[0]['image', 'env']", newImage)
	s.awaitField(hub, "configmap/settings", ".data.color", "green")
	s.diagnose(hub, 0, finding{"", "holds", doctor.Passed, ""}, finding{a.name, "removals", doctor.Passed, ""})
	assertUndisturbed()
	if events := s.kubectl(hub, "get", "events"); strings.Contains(events, "DriftRepaired") {
		t.Errorf("the recovery was taken for drift:\n%s", events)
	}

	// The hub is in charge again.
	s.atoll(hub, 0, "resume", "globalworkload/doomed")
	s.awaitField(hub, "globalworkload/doomed", ".status.readyReplicas", "2")
	s.kubectl(hub, "delete", "globalworkloads,deployments,jobs", "--all")
	s.awaitReady(hub)
	for _, member := range []cluster{a, b} {
		if left := s.kubectl(member, "get", "deployments,jobs,services,secrets,configmaps", "-l", v1alpha1.HubLabel, "-o", "name"); left != "" {
			t.Errorf("%s still has %s", member.name, left)
		}
	}
}

func TestANewHubIsRefilledFromManifests(t *testing.T) {
	s := newScene(t, "refilled")
	manifests := []string{
		object("scheduling.k8s.io/v1", "PriorityClass", "urgent", "value: 1000"),
		shopPolicy(), login("secret"), webService(), web(oldImage, 3), replicated("StatefulSet", "db", oldImage, 2, "priorityClassName: urgent"),
		job("done", ""), job("cleaned", "ttlSecondsAfterFinished: 0"),
		workload("scaled", oldImage, 1, ""), autoscaler("scaled", 5), workload("tuned", oldImage, 2, ""), workload("moved", oldImage, 4, ""),
		policy("local", "{apiVersion: apps/v1, kind: Deployment, name: local}", "replicaOwner: Member"), replicated("Deployment", "local", oldImage, 2, ""),
		workload("pinned", oldImage, 2, ""),
	}
	pin := func(replicas string) string {
		return override("pinned", "mergePatch: {spec: {replicas: "+replicas+"}}")
	}
	forgotten := []string{pin("3"), webOverride(), settings("blue"), workload("hello", newImage, 4, ""), workload("west", oldImage, 2, "regionPreference: [us-west]")}
	bindings := []string{
		"web-deployment", "web-service", "settings-configmap", "login-secret", "db-statefulset", "done-job", "cleaned-job", "local-deployment",
		"scaled-globalworkload", "tuned-globalworkload", "moved-globalworkload", "pinned-globalworkload", "hello-globalworkload", "west-globalworkload",
	}
	aside := newScene(t, "aside") // What is done here is meant to disturb.
	aside.apply(hub, workload("undone", newImage, 2, ""), workload("unlisted", oldImage, 2, ""))
	aside.awaitReady(hub, "undone-globalworkload", "unlisted-globalworkload")
	s.placeInB("moved")
	s.apply(hub, slices.Concat(forgotten, manifests)...)
	s.awaitField(hub, "globalworkload/scaled", ".status.readyReplicas", "5")
	s.awaitReady(hub, bindings...)
	s.kubectl(a, "scale", "deployment/local", "--replicas=3")
	// This is the record that a finished RebalancePlan leaves.
	s.kubectl(hub, "patch", "resourcebinding/tuned-globalworkload", "--type=merge", "-p", `{"spec":{"adjustments":[{"cluster":"region-a","time":"2026-01-01T00:00:00Z",`+
		`"requests":[{"container":"main","position":0,"resource":"cpu","declared":"100m","request":"60m"}]}]}}`)
	s.awaitField(a, "deployment/tuned", ".spec.template.spec.containers[0].resources.requests.cpu", "60m")
	s.kubectl(a, "rollout", "status", "deployment/tuned")
	s.awaitField(a, "deployment/local", ".status.readyReplicas", "3")
	s.awaitField(a, "job/cleaned", ".metadata.name", "")
	s.awaitField(b, "job/cleaned", ".metadata.name", "")
	shares := s.awaitReady(hub, bindings...)
	assertUndisturbed := s.witness()
	lost := s.idOf(hub)
	s.must(fleet.Stop(s.ctx, sandbox.Manager))

	// One member comes before the manifests and one after. Some manifests are out of date, and some are missing.
	s.atoll(newHub, 0, "recover", "begin")
	s.contains(s.atoll(newHub, 3, "recover", "finish").stderr, "atoll join")
	s.atoll(newHub, 0, "join", a.name, "--region", "us-west", "--member-kubeconfig", a.kubeconfig)
	s.apply(newHub, append(manifests, pin("2"), workload("hello", oldImage, 2, ""), workload("west", oldImage, 2, "regionPreference: [us-east]"))...)
	s.awaitField(newHub, "globalworkload/moved", `.status.conditions[?(@.type=="Scheduled")].reason`, v1alpha1.ReasonRecovering)
	s.atoll(newHub, 0, "join", b.name, "--region", "us-east", "--member-kubeconfig", b.kubeconfig)
	s.contains(s.atoll(newHub, 3, "recover", "finish").stderr, "--previous-hub", lost)
	s.contains(s.atoll(newHub, 3, "recover", "finish", "--previous-hub", "mistyped").stderr, "no member has a copy or an account of the hub mistyped", lost)
	s.contains(s.atoll(newHub, 1, "recover", "finish", "--previous-hub", s.idOf(newHub)).stderr, "own ID")
	s.contains(s.atoll(newHub, 1, "recover", "finish", "--without", "nowhere").stderr, `no cluster is named "nowhere"`)
	s.diagnose(newHub, 3, finding{"", "manager", doctor.Warning, "--leader-elect=false"}, finding{a.name, "strays", doctor.Passed, "copies of another hub, " + lost})

	aside.apply(newHub, workload("undone", oldImage, 2, ""))
	s.apply(newHub, registration("gone", "missing", ""))
	text := s.finish(newHub, 3, states{
		"GlobalWorkload hello": recovery.Held, "GlobalWorkload west": recovery.Held, "GlobalWorkload pinned": recovery.Held, "Deployment web": recovery.Held,
		"ConfigMap settings": recovery.Stray, "Job cleaned": recovery.Suspended,
	}, "--previous-hub", lost, "--without", "gone")
	s.contains(text, "the members run [region-a=2], and the hub would make that [region-b=2]", "differs from its copy in region-b", "replicas: 2 on the hub, 3 in the member")
	s.kubectl(newHub, "delete", "clusterregistration", "gone")
	aside.contains(aside.atoll(newHub, 3, "adopt", "globalworkload/undone", "--cluster", a.name).stderr, "--from-hub")
	aside.atoll(newHub, 0, "adopt", "globalworkload/undone", "--cluster", a.name, "--from-hub")
	aside.awaitField(b, "deployment/undone", ".spec.template.spec.containers[0].image", oldImage)
	aside.contains(aside.atoll(newHub, 0, "adopt", "deployment/unlisted", "--cluster", a.name, "--cluster", b.name).stdout, "atoll recover finish")

	// What is held stays so under a new manager, and the old hub returns to find itself shut out.
	s.must(spare.Stop(s.ctx, sandbox.Manager))
	s.must(spare.Start(s.ctx, sandbox.Manager))
	s.kubectl(hub, "scale", "globalworkload/moved", "--replicas=1")
	s.kubectl(hub, "delete", "deployment/web")
	s.startManager()
	s.awaitMember(hub, a.name, v1alpha1.ReasonUnauthorized)
	for _, member := range []cluster{a, b} {
		s.awaitField(member, "clusterrolebinding/"+enroll.AccountName(lost), ".metadata.name", "")
	}

	s.apply(newHub, forgotten...)
	s.finish(newHub, 0, states{})
	shares["cleaned-job"] = ""
	s.assertShares(shares, s.awaitReady(newHub, bindings...))
	s.awaitField(newHub, "globalworkload/scaled", ".spec.replicas", "5")
	s.awaitField(newHub, "job/done", ".status.succeeded", "1")
	s.awaitField(a, "priorityclass/urgent", `.metadata.labels.atoll\.io/hub`, s.idOf(newHub))
	s.diagnose(newHub, 0, finding{"", "holds", doctor.Passed, ""}, finding{a.name, "strays", doctor.Passed, "none"})
	assertUndisturbed()

	// The new hub is in charge.
	s.apply(newHub, settings("green"))
	s.awaitField(b, "configmap/settings", ".data.color", "green")
	s.kubectl(newHub, "delete", "globalworkload/moved")
	s.awaitField(b, "deployment/moved", ".metadata.name", "")
}
