package e2e_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/atoll-fleet/atoll/internal/whatif"
)

// changesIn returns those of the scene's namespace, by name, from the JSON of plan or simulate.
func (s *scene) changesIn(out output) map[string]whatif.Change {
	s.Helper()
	var forecast whatif.Forecast
	s.must(json.Unmarshal([]byte(out.stdout), &forecast))
	changes := map[string]whatif.Change{}
	for _, change := range forecast.Changes {
		if change.Object.Namespace == s.namespace {
			changes[change.Object.Name] = change
		}
	}
	return changes
}

func (s *scene) saveAs(name, format string, args ...any) string {
	s.Helper()
	file := filepath.Join(s.TempDir(), name)
	s.must(os.WriteFile(file, fmt.Appendf(nil, format, args...), 0o600))
	return file
}

// predicted has one workload move to free room, one preempt for a whole node, and one find no place.
func (o *outage) predicted(s *scene) {
	s.addSlots(a, 4, 4)
	s.addSlots(b, 2, 2)
	// A preemptor that outranked the other stories' workloads would keep them out of region-b for a while.
	s.addPriorityClass(0)
	low := &schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: s.namespace + "-low"}, Value: -1}
	s.borrow(hub, low)
	s.fleetQuota("allowedPriorityClasses: [%s]", s.namespace)
	const spec = "replicas: %d, resources: {%s: %d}, failback: {enabled: false}, %s"
	const soon = primary + ", failover: {after: 1s, preemptAfter: 3s}"
	workloads := map[string]workload{
		"batch":  s.workload("batch", spec, 4, s.slots(), 1, "clusterNames: [region-b], priorityClassName: "+low.Name),
		"urgent": s.workload("urgent", spec, 1, s.slots(), 2, soon+", priorityClassName: "+s.namespace),
		"large":  s.workload("large", spec, 1, s.slots(), 3, soon),
		"small":  s.workload("small", spec, 2, s.slots(), 1, "placementStrategy: BinPack, regionPreference: [us-west, eu-central], failover: {after: 1s}"),
	}
	for name, want := range map[string]shares{"batch": {b: 4}, "urgent": {a: 1}, "large": {a: 1}, "small": {a: 2}} {
		workloads[name].awaitSettled(want)
	}
	s.addSlots(c, 2)

	changes := s.changesIn(s.atoll(0, "simulate", "--lose-cluster", a, "-o", "json"))
	batch, large := changes["batch"], changes["large"]
	s.assert(len(changes) == len(workloads) && batch.Has(whatif.Preempted) && large.Missing == 1, "the prediction is %+v", changes)
	s.await(o.lost)
	for name, change := range changes {
		workloads[name].eventually(name+" fares as predicted", func() error {
			ready := map[string]int32{}
			for _, p := range workloads[name].get().Status.Placements {
				if p.ReadyReplicas > 0 {
					ready[p.ClusterName] = p.ReadyReplicas
				}
			}
			return expect(maps.Equal(ready, change.After), "it has %v ready, and was to have %v", ready, change.After)
		})
		if change.Reason != "" {
			workloads[name].awaitUnscheduled(change.Reason)
		}
	}
}

func TestAWidePolicyEditIsPreviewed(t *testing.T) {
	s := parallelTeam(t)
	const head = "apiVersion: atoll.io/v1alpha1\nmetadata: {name: all}\nkind: "
	placing := func(selectors, cluster string) string {
		return s.saveAs("policy.yaml", head+"PropagationPolicy\nspec: {resourceSelectors: [%s], clusterNames: [%s]}", selectors, cluster)
	}
	holding := func(replicas int) string {
		return s.saveAs("override.yaml", head+"OverridePolicy\nspec: {resourceSelectors: [%s], rules: [{mergePatch: {spec: {replicas: %d}}}]}", allDeployments, replicas)
	}
	plan := func(code int, file string) map[string]whatif.Change {
		return s.changesIn(s.atoll(code, "plan", "-n", s.namespace, "-f", file, "-o", "json"))
	}
	s.kubectl(hub, "apply", "-f", holding(0), "-f", placing(allDeployments, a))
	objects := []teamObject{s.deployment("one", "", ""), s.deployment("two", "", ""), s.deployment("three", "", "")}
	s.submit("networking.k8s.io/v1", "NetworkPolicy", "fence", "spec: {podSelector: {}}")
	s.awaitAllIn(objects, a)
	assertSame := s.pin(objects...)

	plan(0, placing(allDeployments, a))
	plan(0, holding(0))
	edit := placing(allDeployments+"{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy}", b)
	started, moved := plan(1, holding(1)), plan(1, edit)
	for _, o := range objects {
		override, move := started[o.ref.Name], moved[o.ref.Name]
		s.assert(override.Has(whatif.Overridden) && move.Has(whatif.Moved) && move.After[b] == 1, "the plans are %+v and %+v", started, moved)
	}
	s.assert(moved["fence"].After[b] == 1, "a kind that nothing selects yet was missed: %+v", moved)
	assertSame()

	s.kubectl(hub, "apply", "-f", holding(1), "-f", edit)
	s.awaitAllIn(objects, b)
}

func TestASnapshotHasNoSecretsAndNoOtherTenantsWorkloads(t *testing.T) {
	s, neighbor := newTenant(t), alone(t)
	neighbor.workload("confidential", "clusterNames: [region-a]").awaitSettled(shares{a: 1})
	s.policy("all", allDeployments, "clusterNames: [region-a]")
	s.submit("v1", "Secret", "db", "stringData: {password: planted-one}")
	web := s.deployment("web", "", "initContainers: [{name: init, image: init, args: [planted-one], envFrom: [{secretRef: {name: db}}]}]")
	web.override("env: [{name: TOKEN, value: planted-one}]")
	web.awaitIn(a)
	const encoded = "cGxhbnRlZC1vbmU"
	whole := s.atoll(0, "snapshot").stdout
	s.assertContains(whole, "confidential", `"name":"db"`, "TOKEN")
	s.assert(!strings.Contains(whole, "planted") && !strings.Contains(whole, encoded) && !strings.Contains(whole, "kubeconfig"), "it holds a secret: %s", whole)

	config, err := clientcmd.LoadFromFile(fleet.Kubeconfig(hub))
	s.must(err)
	userOf(config).Impersonate = s.namespace
	kubeconfig, file := s.saveAs("kubeconfig", ""), s.saveAs("fleet.json", "")
	s.must(clientcmd.WriteToFile(*config, kubeconfig))
	save := func() output { return s.run(fleet.binary, "snapshot", file, "--kubeconfig", kubeconfig) }
	s.assertRefused(save(), "forbidden", "atoll-what-if")

	s.kubectl(hub, "create", "clusterrolebinding", s.namespace, "--clusterrole=atoll-what-if", "--user="+s.namespace)
	s.own("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", "", s.namespace)
	s.eventually("the tenant may take a snapshot", func() error { return contains(save().stderr, "only the workloads that you may list") })
	theirs, err := os.ReadFile(file)
	s.must(err)
	s.assert(!strings.Contains(string(theirs), "confidential") && !strings.Contains(string(theirs), neighbor.namespace), "the tenant sees its neighbor: %s", theirs)
	s.assertContains(s.run(fleet.binary, "simulate", "--snapshot", file, "--lose-cluster", a).stdout, "Deployment/web", "were not simulated")
}
