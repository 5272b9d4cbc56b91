package interpreter

import (
	"fmt"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/kubectl/pkg/polymorphichelpers"
	"pgregory.net/rapid"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/conditions"
)

// A subject is a kind under the tools' judgement.
type subject struct {
	kind   string
	custom Custom
	// spec has a verb for the replica count.
	spec string
	// status has verbs for the observed generation, and the pods that are wanted, present, updated and ready.
	status string
	// awaited is the condition that people give to kubectl wait.
	awaited string
}

const replicatedStatus = `observedGeneration: %[1]d, replicas: %[3]d, updatedReplicas: %[4]d, readyReplicas: %[5]d, availableReplicas: %[5]d`

var subjects = map[string]subject{
	"Deployment":  {kind: "Deployment", spec: `replicas: %d, progressDeadlineSeconds: 600`, status: replicatedStatus, awaited: "Available"},
	"StatefulSet": {kind: "StatefulSet", spec: `replicas: %d, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 0}}`, status: replicatedStatus, awaited: "Ready"},
	"partitioned": {kind: "StatefulSet", spec: `replicas: %d, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 2}}`, status: replicatedStatus, awaited: "Ready"},
	"by revision": {kind: "StatefulSet", spec: `replicas: %d, updateStrategy: {type: RollingUpdate}`, status: replicatedStatus, awaited: "Ready"},
	"ReplicaSet":  {kind: "ReplicaSet", spec: `replicas: %d`, status: replicatedStatus, awaited: "Ready"},
	"DaemonSet": {kind: "DaemonSet", spec: `revisionHistoryLimit: %d, updateStrategy: {type: RollingUpdate}`, awaited: "Ready",
		status: `observedGeneration: %d, desiredNumberScheduled: %d, currentNumberScheduled: %d, updatedNumberScheduled: %d, numberReady: %d, numberAvailable: %[5]d`},
	"custom": {kind: "Widget", custom: scalable, spec: `pool: {size: %d}`, status: `observedGeneration: %[1]d, size: %[3]d, readyReplicas: %[5]d`},
}

// undeliverableReasons are the verdicts on a revision that cannot reach a member.
var undeliverableReasons = []string{string(v1alpha1.CopyRefused), string(v1alpha1.CopyRenderFailed), v1alpha1.ReasonInvalidSpec}

// drawCopy draws a copy in any state, and most often in one that is nearly done.
func (s subject) drawCopy(t *rapid.T, in Interpreter, cluster string, share int32) Copy {
	rarely := func(label string) bool { return rapid.IntRange(0, 7).Draw(t, label) == 7 }
	near := func(usual, limit int32, label string) int32 {
		if rarely("unusual " + label) {
			return rapid.Int32Range(0, limit).Draw(t, label)
		}
		return usual
	}
	c := Copy{Cluster: cluster, Share: share, Current: !rarely("stale"), Silent: rarely("silent")}
	if rarely("unseen") {
		return c
	}
	wanted := near(share, 9, "wanted")
	replicas := near(wanted, 11, "replicas")
	status := fmt.Sprintf(s.status, near(5, 5, "observed"), wanted, replicas, near(replicas, replicas, "updated"), near(replicas, replicas, "ready"))
	if rarely("failing") {
		status += `, conditions: [{type: Progressing, status: "False", reason: ProgressDeadlineExceeded}, {type: Stalled, status: "True"}]`
	}
	c.Observation = observe(t, in, object(t, s.kind, fmt.Sprintf(`metadata: {generation: 5}, spec: {`+s.spec+`}, status: {%s}`, wanted, status)))
	return c
}

// drawFleet draws copies, and a verdict that is never kinder than they warrant.
func (s subject) drawFleet(t *rapid.T, in Interpreter, replicas int32) Fleet {
	fleet := Fleet{Duplicate: rapid.Bool().Draw(t, "duplicate"), Readiness: isReady}
	left := replicas
	for _, cluster := range []string{"a", "b", "c"}[:rapid.IntRange(0, 3).Draw(t, "clusters")] {
		share := replicas
		if !fleet.Duplicate {
			share = left - rapid.Int32Range(0, left).Draw(t, "left")
		}
		left = max(0, left-share)
		fleet.Copies = append(fleet.Copies, s.drawCopy(t, in, cluster, share))
	}
	switch chance := rapid.IntRange(0, 6).Draw(t, "other causes"); {
	case slices.ContainsFunc(fleet.Copies, func(c Copy) bool { return c.Current && c.State == v1alpha1.CopyFailed }):
		fleet.Readiness = wontRollOut
	case chance == 6:
		fleet.Readiness = conditions.Stalled(rapid.SampledFrom(undeliverableReasons).Draw(t, "reason"), "it cannot be sent")
	case chance == 5 && replicas > 0 && slices.ContainsFunc(fleet.Copies, func(c Copy) bool { return c.Ready > 0 }):
		fleet.Readiness = isHalted
	case chance == 4 || left > 0 || slices.ContainsFunc(fleet.Copies, func(c Copy) bool { return !c.Current || c.Silent || c.State != v1alpha1.CopyReady }):
		fleet.Readiness = isUnderWay
	}
	return fleet
}

func TestToolsFinishExactlyWhenTheFleetIsReady(t *testing.T) {
	for name, s := range subjects {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			source := object(t, s.kind, ``)
			in := For(source.GroupVersionKind(), s.custom)
			var replicas int32
			for step := range rapid.IntRange(1, 6).Draw(t, "steps") {
				if step == 0 || rapid.Bool().Draw(t, "edit") {
					replicas = rapid.Int32Range(0, 7).Draw(t, "replicas")
					source.Object["spec"] = fields(t, fmt.Sprintf(s.spec, replicas))
					source.SetGeneration(source.GetGeneration() + 1)
				}
				fleet, before := s.drawFleet(t, in, replicas), lastObserved(source)
				source = aggregate(t, in, source, fleet)
				s.judge(t, source, fleet)
				if lastObserved(source) > before && !stalled(fleet) && slices.ContainsFunc(fleet.Copies, func(c Copy) bool { return !c.Current || !c.Observed || c.Silent }) {
					t.Fatalf("the observed generation advanced ahead of a copy: %v", source.Object)
				}
			}
		}))
	}
}

func stalled(fleet Fleet) bool {
	return meta.IsStatusConditionTrue(fleet.Readiness, v1alpha1.ConditionStalled)
}

func (s subject) judge(t *rapid.T, source *unstructured.Unstructured, fleet Fleet) {
	status := objectAt(source.Object, "status")
	t.Logf("%s: %v", fleet.verdict().Reason, source.Object)

	// Where there is no pod to fall short by, a kind without a notion of failure can only wait.
	podless := s.kind == "DaemonSet" && at[int64](status, "desiredNumberScheduled") == 0 ||
		s.kind == "StatefulSet" && at[int64](source.Object, "spec", "replicas") == 0
	want := kstatus.InProgressStatus
	if fleet.ready() {
		want = kstatus.CurrentStatus
	} else if stalled(fleet) {
		want = kstatus.FailedStatus
	}
	result, err := kstatus.Compute(source)
	must(t, err)
	if waits := podless && stalled(fleet) && result.Status == kstatus.InProgressStatus; !waits {
		same(t, "kstatus", want, result.Status)
	}

	if viewer, err := polymorphichelpers.StatusViewerFor(source.GroupVersionKind().GroupKind()); err == nil {
		_, done, err := viewer.Status(source, 0)
		same(t, "kubectl rollout status finishes", fleet.ready(), done)
		same(t, "kubectl rollout status fails", stalled(fleet) && s.kind == "Deployment", err != nil)
	}
	if s.awaited != "" {
		holds := slices.ContainsFunc(itemsAt(status, "conditions"), func(c map[string]any) bool { return c["type"] == s.awaited && c["status"] == "True" })
		same(t, "kubectl wait finishes", fleet.ready(), holds && lastObserved(source) == source.GetGeneration())
	}
	if s.kind != "Widget" {
		for _, pair := range [][2]string{{"updatedReplicas", "replicas"}, {"readyReplicas", "replicas"}, {"currentReplicas", "replicas"}, {"availableReplicas", "readyReplicas"}} {
			if lesser := at[int64](status, pair[0]); lesser < 0 || lesser > at[int64](status, pair[1]) {
				t.Fatalf("the API server refuses %s outside 0 to %s", pair[0], pair[1])
			}
		}
	}
}

func TestToolsFailOnADeploymentThatCannotBeDelivered(t *testing.T) {
	const spec = `spec: {replicas: 2, progressDeadlineSeconds: 600}`
	for _, reason := range undeliverableReasons {
		t.Run(reason, func(t *testing.T) {
			source := object(t, "Deployment", `metadata: {generation: 2}, status: {observedGeneration: 1}, `+spec)
			in := For(source.GroupVersionKind(), Custom{})
			earlier := object(t, "Deployment", fmt.Sprintf(`metadata: {generation: 1}, `+spec+`, status: {`+replicatedStatus+`}`, 1, 2, 2, 2, 2))
			source = aggregate(t, in, source, Fleet{
				Readiness: conditions.Stalled(reason, "it cannot be sent"),
				Copies:    []Copy{{Cluster: "a", Share: 2, Observation: observe(t, in, earlier)}},
			})

			result, err := kstatus.Compute(source)
			must(t, err)
			same(t, "kstatus", kstatus.FailedStatus, result.Status)
			_, _, err = new(polymorphichelpers.DeploymentStatusViewer).Status(source, 0)
			same(t, "kubectl rollout status fails", true, err != nil)
		})
	}
}

func TestKstatusFollowsTheVerdictOnWholeKinds(t *testing.T) {
	for _, c := range []struct{ kind, live string }{
		{"Job", `status: {startTime: "2026-01-01T00:00:00Z", conditions: [{type: Complete, status: "True"}]}`},
		{"Pod", `status: {phase: Running, conditions: [{type: Ready, status: "True"}]}`},
		{"Pod", `spec: {restartPolicy: Never}, status: {phase: Succeeded}`},
		{"Service", `spec: {type: LoadBalancer, clusterIP: 10.96.0.9}`},
		{"PersistentVolumeClaim", `status: {phase: Bound}`},
		{"PodDisruptionBudget", `status: {observedGeneration: 1}`},
		{"HorizontalPodAutoscaler", `status: {desiredReplicas: 1}`},
		{"Widget", `status: {conditions: [{type: Ready, status: "True"}]}`},
	} {
		for want, fleet := range map[kstatus.Status]Fleet{
			kstatus.CurrentStatus: {Readiness: isReady}, kstatus.InProgressStatus: {Readiness: isUnderWay}, kstatus.FailedStatus: {Readiness: isHalted},
		} {
			t.Run(c.kind+"/"+want.String(), func(t *testing.T) {
				source := object(t, c.kind, `metadata: {generation: 1}, `+c.live)
				in := For(source.GroupVersionKind(), Custom{HasStatus: true})
				fleet.Copies = []Copy{{Cluster: "a", Share: 1, Current: true, Observation: observe(t, in, source)}}
				delete(source.Object, "status")
				result, err := kstatus.Compute(aggregate(t, in, source, fleet))
				must(t, err)
				same(t, "kstatus", want, result.Status)
			})
		}
	}
}
