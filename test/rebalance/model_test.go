package rebalance_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// An idle and a busy workload fill one node. The busy one's HPA is at its maximum.
func TestIdleGivesToBusy(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ mode, kind, member string }{
		{"Recommend", "GlobalWorkload", a}, {"Auto", "GlobalWorkload", b}, {"Recommend", "Deployment", b}, {"Auto", "Deployment", a},
	} {
		t.Run(c.mode+" for a "+c.kind, func(t *testing.T) {
			s := parallel(t, c.member, "8")
			idle, busy := app{kind: c.kind, name: "idle", requests: "4", uses: "300m"}, app{kind: c.kind, name: "busy", requests: "4", uses: "3500m"}
			door, scaler := s.member, hpa("apps/v1", c.kind, "busy", "")
			if c.kind == "GlobalWorkload" {
				door, scaler = hub, hpa(v1alpha1.GroupVersion.String(), c.kind, "busy", v1alpha1.CentralHPALabel+`: "true"`)
			}
			s.apply(door, s.manifest(idle), s.manifest(busy), scaler)
			pods := s.running("idle", 1) + s.running("busy", 1)
			history := s.recordRequests()
			s.policy(c.mode)

			if c.mode == "Recommend" {
				plan := s.plan(v1alpha1.RebalanceProposed)
				s.shows("deployment/busy "+s.member+" 1 AtMaxReplicas 4000m", "against a target of 70%", "HAS SPARE",
					"deployment/idle, container main: cpu 4000m to 3000m in 1 replica, in place", "history is partial")
				s.quiet()
				s.must(s.requests("idle", "4"), s.requests("busy", "4"), mentions(plan.Spec.Transfer.Donors[0].Evidence, "requests 4000m of cpu, with a P95 of"))
				s.run("rebalance", "approve", plan.Name)
			}
			plan := s.plan(v1alpha1.RebalanceCompleted)
			s.must(
				s.requests("idle", "3"), s.requests("busy", "5"), equal("the pods", s.running("idle", 1)+s.running("busy", 1), pods),
				equal("the requests over time", history(), "idle=3600m busy=4400m idle=3240m busy=4760m idle=3 busy=5"),
			)
			s.quiet()

			if c.kind == "GlobalWorkload" {
				var declared v1alpha1.GlobalWorkload
				s.must(clients[hub].Get(s.Context(), types.NamespacedName{Namespace: s.name, Name: "busy"}, &declared))
				s.must(equal("the generation of the user's spec", declared.Generation, 1))
			}
			s.must(clients[s.member].Delete(s.Context(), &s.pods(s.member, "busy")[0]))
			s.eventually("a new pod has the larger request", func() error { return s.requests("busy", "5") })

			s.run("rebalance", "undo", plan.Name)
			s.plan(v1alpha1.RebalanceUndone)
			s.must(s.requests("idle", "4"), s.requests("busy", "4"))
			object, _ := s.template("busy")
			s.must(equal("the annotation", object.GetAnnotations()[v1alpha1.AdjustmentAnnotation], ""))
			for _, owner := range object.GetManagedFields() {
				s.must(equal("whether the rebalancer still owns a field", owner.Manager == v1alpha1.RebalanceFieldManager, false))
			}
			s.shows("Undone: what it received was undone")
		})
	}
}

// recordRequests returns each change of a pod's request from now on, in order.
func (s scene) recordRequests() func() string {
	var pods corev1.PodList
	events, err := clients[s.member].Watch(s.Context(), &pods, client.InNamespace(s.name))
	s.must(err)
	return func() string {
		defer events.Stop()
		var changes []string
		for last := map[string]string{}; ; {
			select {
			case event := <-events.ResultChan():
				pod, ok := event.Object.(*corev1.Pod)
				s.must(equal("whether the watch held", ok, true))
				request := requestIn(pod.Spec.Containers[0].Resources.Requests)
				if event.Type == watch.Modified && last[pod.Name] != request {
					changes = append(changes, pod.Labels["app"]+"="+request)
				}
				last[pod.Name] = request
			case <-time.After(2 * time.Second):
				return strings.Join(changes, " ")
			}
		}
	}
}

// A StatefulSet that a policy places gives memory to one of the member's own.
func TestMemoryMovesBetweenStatefulSetsWithoutARestart(t *testing.T) {
	s := parallel(t, a, "8")
	s.apply(hub, s.manifest(app{kind: "StatefulSet", name: "idle", replicas: 2, requests: "2Gi", uses: "200Mi"}),
		`{apiVersion: atoll.io/v1alpha1, kind: PropagationPolicy, metadata: {name: all},
		  spec: {resourceSelectors: [{apiVersion: apps/v1, kind: StatefulSet}], clusterNames: [`+a+`]}}`)
	s.apply(a, s.manifest(app{kind: "StatefulSet", name: "busy", replicas: 2, requests: "2Gi", uses: "2000Mi"}))
	pods := s.running("idle", 2) + s.running("busy", 2)
	s.policy("Auto", "resources: [memory]")

	plan := s.plan(v1alpha1.RebalanceCompleted)
	s.must(equal("the cause", plan.Spec.Transfer.Cause, v1alpha1.SaturationPressure), s.requests("idle", "1796Mi"), s.requests("busy", "2300Mi"))
	s.quiet()
	s.must(equal("the pods", s.running("idle", 2)+s.running("busy", 2), pods))
	for _, name := range []string{"idle", "busy"} {
		object, _ := s.template(name)
		s.must(equal("the partition of "+name, *object.(*appsv1.StatefulSet).Spec.UpdateStrategy.RollingUpdate.Partition, 0))
	}

	// The owner's new request ends the adjustment.
	s.apply(hub, s.manifest(app{kind: "StatefulSet", name: "idle", replicas: 2, requests: "1Gi", uses: "200Mi"}))
	s.eventually("the adjustment has lapsed", func() error {
		var binding v1alpha1.ResourceBinding
		s.must(clients[hub].Get(s.Context(), types.NamespacedName{Namespace: s.name, Name: "idle-statefulset"}, &binding))
		if len(binding.Spec.Adjustments) > 0 {
			return fmt.Errorf("the binding has %+v", binding.Spec.Adjustments)
		}
		return s.requests("idle", "1Gi")
	})
}

const restarts = "resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]"

func TestRollsOutOnlyWithRoomToSurge(t *testing.T) {
	s := parallel(t, b, "4")
	s.apply(b, s.manifest(app{name: "idle", requests: "2", uses: "100m", container: restarts}),
		s.manifest(app{name: "busy", requests: "2", uses: "2", container: restarts}))
	pods := s.running("idle", 1) + s.running("busy", 1)
	s.policy("Auto", "maxStepPercent: 50")
	s.shows("NoRoomToRollOut: its pods cannot be resized in place, and no node has room")
	s.must(equal("plans", len(s.plans()), 0), equal("the pods", s.running("idle", 1)+s.running("busy", 1), pods))

	s.addNodes(b, "6")
	plan := s.plan(v1alpha1.RebalanceCompleted)
	s.must(equal("the method", plan.Spec.Transfer.Receiver.Method, v1alpha1.ResizeByRollout), s.requests("idle", "1700m"), s.requests("busy", "2300m"))
}

func TestUnschedulableReplicasGetRoomAndNoLargerPods(t *testing.T) {
	t.Parallel()
	for kind, member := range map[string]string{"Deployment": a, "GlobalWorkload": b} {
		t.Run(kind, func(t *testing.T) {
			s := parallel(t, member, "4")
			s.apply(member, s.manifest(app{name: "idle", requests: "3", uses: "100m"}))
			s.running("idle", 1)
			door := member
			if kind == "GlobalWorkload" {
				door = hub // It waits there, and never shows as a pod.
			}
			s.apply(door, s.manifest(app{kind: kind, name: "waiting", requests: "1500m", uses: "1"}))
			s.policy("Auto")

			plan := s.plan(v1alpha1.RebalanceCompleted)
			s.running("waiting", 1)
			s.must(equal("the cause", plan.Spec.Transfer.Cause, v1alpha1.SaturationUnschedulable), s.requests("idle", "2500m"), s.requests("waiting", "1500m"))
		})
	}
}

func TestReplicasMoveAwayWhereNobodyHasSpare(t *testing.T) {
	s := parallel(t, a, "4")
	s.apply(hub, s.manifest(app{kind: "GlobalWorkload", name: "steady", replicas: 2, requests: "1", uses: "850m", spec: "placementStrategy: BinPack"}))
	s.apply(a, s.manifest(app{name: "busy", requests: "2", uses: "2"}))
	s.running("steady", 2)
	s.policy("Auto")
	s.shows("deployment/busy region-a 1 Pressure", "NoRoom: node")

	s.addNodes(b, "4")
	plan := s.plan(v1alpha1.RebalanceCompleted)
	var binding v1alpha1.ResourceBinding
	s.must(clients[hub].Get(s.Context(), types.NamespacedName{Namespace: s.name, Name: "steady-globalworkload"}, &binding))
	s.must(
		equal("the destination", fmt.Sprint(plan.Spec.Transfer.Donors[0].Departure.To), "map[region-b:1]"),
		equal("why it moved", binding.Spec.LastMove.Reason, v1alpha1.ReasonRebalanced),
		equal("pods that stay", len(s.pods(a, "steady")), 1), equal("pods that went", len(s.pods(b, "steady")), 1),
		s.requests("steady", "1"), s.requests("busy", "2300m"),
	)
}
