package rebalance_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/sandbox"
)

var (
	idle = app{name: "idle", requests: "2", uses: "100m"}
	// busy needs 2300m, which takes two steps.
	busy = app{name: "busy", requests: "2", uses: "2"}
)

// pair runs the two in the scene's member.
func (s scene) pair() {
	s.Helper()
	s.apply(s.member, s.manifest(idle), s.manifest(busy))
	s.running("idle", 1)
	s.running("busy", 1)
}

func TestStopsOnceASyncHasRevertedIt(t *testing.T) {
	s := parallel(t, a, "4")
	s.pair()
	s.policy("Auto", "maxStepPercent: 50")
	s.plan(v1alpha1.RebalanceCompleted)

	s.apply(a, s.manifest(busy))
	plan := s.plan(v1alpha1.RebalanceReverted)
	s.shows("Reverted: something has put its declared requests back", "delete the plan "+plan.Name)
	s.quiet()
	_, spec := s.template("busy")
	s.must(equal("the request", requestIn(spec.Containers[0].Resources.Requests), "2"))
}

func TestAStepThatHurtsADonorIsUndone(t *testing.T) {
	s := parallel(t, b, "4")
	s.pair()
	s.policy("Auto", "cooldown: 10m")
	s.plan(v1alpha1.RebalanceObserving)
	s.must(s.requests("idle", "1800m"), s.requests("busy", "2200m"))

	s.annotatePods("idle", "kwok.x-k8s.io/usage-cpu", "1800m")
	plan := s.plan(v1alpha1.RebalanceRolledBack)
	s.must(s.requests("idle", "2"), s.requests("busy", "2"), equal("the fault", plan.Status.Fault.Name+" "+plan.Status.Fault.Reason, "idle Harmed"))
}

// deferResize keeps a request out of pods' status, as a kubelet that defers a resize does, until it is released.
func (s scene) deferResize(request string) (release func()) {
	s.Helper()
	s.apply(s.member, fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: %[1]s}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [pods/status]}]
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
  validations: [{expression: "!object.status.containerStatuses.exists(c, c.resources.requests.cpu == '%[2]s')"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: %[1]s}
spec: {policyName: %[1]s, validationActions: [Deny]}`, s.name, request))
	return func() {
		s.must(clients[s.member].Delete(s.Context(), &admissionv1.ValidatingAdmissionPolicyBinding{ObjectMeta: metav1.ObjectMeta{Name: s.name}}))
		s.eventually("kwok has tried again", func() error {
			s.annotatePods("idle", "nudge", time.Now().String())
			pod := s.pods(s.member, "idle")[0]
			return equal("the generation that it has seen", pod.Status.ObservedGeneration, pod.Generation)
		})
	}
}

func TestAStepThatStallsIsUndone(t *testing.T) {
	s := parallel(t, b, "4")
	s.pair()
	s.deferResize("2200m")
	s.policy("Auto", "cooldown: 10m")
	// Only now is time made short, or on a slow machine the donor would be the one that stalls.
	s.plan(v1alpha1.RebalanceGrowing)
	s.policy("Auto", "stepTimeout: 15s", "cooldown: 10m")

	plan := s.plan(v1alpha1.RebalanceRolledBack)
	s.must(s.requests("idle", "2"), s.requests("busy", "2"), equal("the fault", plan.Status.Fault.Name+" "+plan.Status.Fault.Reason, "busy Stalled"))
}

func TestSaysWhyEachIsPassedOver(t *testing.T) {
	s := parallel(t, b, "16")
	s.apply(b, `{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: `+s.name+`}, value: 10}`)
	named := func(name string) string {
		w := idle
		w.name = name
		return s.manifest(w)
	}
	s.apply(b, s.manifest(busy),
		strings.Replace(named("private"), "{name: private}", "{name: private, annotations: {atoll.io/rebalance: disabled}}", 1),
		strings.Replace(named("urgent"), "      nodeSelector", "      priorityClassName: "+s.name+"\n      nodeSelector", 1),
		named("killed"))
	s.running("killed", 1)
	s.must(clients[b].Status().Patch(s.Context(), &s.pods(b, "killed")[0], client.RawPatch(types.JSONPatchType, fmt.Appendf(nil,
		`[{"op":"add","path":"/status/containerStatuses/0/lastState","value":{"terminated":{"exitCode":137,"reason":"OOMKilled","finishedAt":%q}}}]`,
		time.Now().Add(time.Hour).UTC().Format(time.RFC3339)))))
	s.policy("Auto")

	s.shows("deployment/urgent region-b 1 2000m", "NoDonors: no workload of its priority or lower",
		"deployment/private region-b OptedOut", "deployment/killed region-b Unhealthy container main has been killed")
	s.must(equal("plans", len(s.plans()), 0), mentions(s.run("capacity"), "USED", "RECLAIMABLE"))
}

// A budget at its end lets a placed workload take only from its own namespace's, which the fleet has paid for.
func TestAFleetQuotaBindsGrowth(t *testing.T) {
	s := parallel(t, a, "4")
	placed := busy
	placed.kind = "GlobalWorkload"
	quota := `{apiVersion: atoll.io/v1alpha1, kind: FleetQuota, metadata: {name: team}, spec: {hard: {cpu: %s}}}`
	s.apply(hub, fmt.Sprintf(quota, "2"), s.manifest(placed))
	s.apply(a, s.manifest(idle))
	s.policy("Auto", "maxStepPercent: 50")
	s.shows("HAS SPARE", "OverQuota: too little is left of cpu of FleetQuota team")

	s.apply(hub, fmt.Sprintf(quota, "2200m"))
	s.plan(v1alpha1.RebalanceCompleted)
	s.must(s.requests("busy", "2200m"), s.requests("idle", "1800m"))
}

func TestTheHubRefusesWhatCouldNotBeHonoured(t *testing.T) {
	s := parallel(t, a)
	for fields, complaint := range map[string]string{
		"maxStepPercent: 101":                "maxStepPercent",
		"history: 1m, sustainedFor: 2m":      "sustainedFor cannot be longer than history",
		"history: 7d":                        "spec.history",
		"resources: [nvidia.com/gpu]":        "spec.resources",
		"minimums: {ephemeral-storage: 1Gi}": "only cpu and memory",
	} {
		err := s.tryApply(hub, `{apiVersion: atoll.io/v1alpha1, kind: RebalancePolicy, metadata: {name: bad}, spec: {`+fields+`}}`)
		s.must(mentions(fmt.Sprint(err), complaint))
	}
	_, err := s.atoll("rebalance", "approve", "missing")
	s.must(mentions(fmt.Sprint(err), `the hub has no RebalancePlan "missing"`))
}

// This test disturbs the whole fleet, so it runs before the others go on.
func TestOutagesChangeNothingAndLoseNothing(t *testing.T) {
	s := newScene(t, a, "4")
	s.pair()
	s.policy("Recommend", "cooldown: 10m")
	plan := s.plan(v1alpha1.RebalanceProposed)
	s.policyIs(v1alpha1.ConditionHistoryComplete, v1alpha1.ReasonHistoryPartial)

	// Prometheus hangs: an approved plan waits.
	s.must(fleet.Freeze(s.Context(), sandbox.Prometheus))
	s.policyIs(v1alpha1.ConditionReady, v1alpha1.ReasonMetricsUnavailable)
	since := time.Now()
	s.run("rebalance", "approve", plan.Name)
	s.shows("it waits for metrics", "Note: nothing is changed in region-a")
	s.must(equal("writes to the member", len(s.writes(a, since)), 0), equal("the phase", s.plans()[0].Status.Phase, v1alpha1.RebalanceProposed))

	// The manager dies in the middle of a step, which the donor's kubelet has yet to answer.
	release := s.deferResize("1800m")
	s.must(fleet.Thaw(s.Context(), sandbox.Prometheus))
	s.policy("Auto", "cooldown: 10m") // The gap in the history may end the first plan.
	s.plan(v1alpha1.RebalanceShrinking)
	s.must(fleet.Stop(s.Context(), sandbox.Manager), s.requests("busy", "2"))
	release()
	s.must(fleet.Start(s.Context(), sandbox.Manager))
	s.plan(v1alpha1.RebalanceObserving)
	s.must(s.requests("idle", "1800m"), s.requests("busy", "2200m"))

	// The cooldown outlasts both the manager and the plan.
	s.must(clients[hub].DeleteAllOf(s.Context(), &v1alpha1.RebalancePlan{}), fleet.Stop(s.Context(), sandbox.Manager), fleet.Start(s.Context(), sandbox.Manager))
	s.shows("CoolingDown")
	s.must(equal("plans", len(s.plans()), 0), s.requests("idle", "1800m"), clients[a].Delete(s.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.name}}))
}

func TestPlansThatShareADonorAreUndoneFromTheLatestBack(t *testing.T) {
	s := parallel(t, a, "6")
	second := busy
	second.name = "second"
	s.apply(a, s.manifest(idle), s.manifest(busy), s.manifest(second))
	s.policy("Auto", "maxStepPercent: 50")
	s.eventually("both have received", func() error {
		return equal("completed plans", len(slices.DeleteFunc(s.plans(), func(p v1alpha1.RebalancePlan) bool { return p.Status.Phase != v1alpha1.RebalanceCompleted })), 2)
	})
	s.must(s.requests("idle", "1400m"))
	plans := s.plans()
	slices.SortFunc(plans, func(a, b v1alpha1.RebalancePlan) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })

	s.run("rebalance", "undo", plans[0].Name)
	s.shows("the later plan " + plans[1].Name + " has changed Deployment " + s.name + "/idle too: undo that first")
	s.run("rebalance", "undo", plans[1].Name)
	s.eventually("all is as declared", func() error {
		return errors.Join(s.requests("idle", "2"), s.requests("busy", "2"), s.requests("second", "2"))
	})
}
