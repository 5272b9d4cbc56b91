package autoscale_test

import (
	"fmt"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// forEachKind runs a test on each kind of target, with one replica in each member.
func forEachKind(t *testing.T, test func(target)) {
	t.Parallel()
	for kind, create := range map[string]func(scene, blueprint) target{"Deployment": scene.deployment, "GlobalWorkload": scene.globalWorkload} {
		t.Run(kind, func(t *testing.T) {
			web := create(parallel(t), blueprint{name: "web", replicas: 3})
			web.awaitRunning(3, members...)
			test(web)
		})
	}
}

// In these tests the load is fixed and the limit is far off, so the count is right only if every member is counted once.

func TestScalesOnCPU(t *testing.T) {
	forEachKind(t, func(web target) {
		for member, usage := range map[string]string{a: "80m", b: "95m", c: "110m"} {
			web.load(member, usage)
		}
		web.autoscale(central, 3, 20, halfCPU)
		web.awaitRunning(6, members...)
		for _, member := range members {
			web.load(member, "10m")
		}
		web.awaitRunning(3, members...)
	})
}

func TestScalesOnAMetricOfEachPod(t *testing.T) {
	forEachKind(t, func(web target) {
		web.readings("requests", 150, 180, 240)
		web.autoscale(central, 3, 20, perPod("requests", 100))
		web.awaitRunning(6, members...)
		web.readings("requests", 60, 90, 120)
		web.awaitRunning(3, members...)
	})
}

func TestScalesOnAnExternalMetric(t *testing.T) {
	forEachKind(t, func(web target) {
		web.readings("backlog", 10, 20, 50)
		web.autoscale(central, 1, 20, external("backlog", "atoll.io/merge: sum", averageValue(10)))
		web.awaitRunning(8, members...)
		web.readings("backlog", 10, 20, 10)
		web.awaitRunning(4, members...)
	})
}

func TestScalesOnAnObjectsMetric(t *testing.T) {
	web := parallel(t).globalWorkload(blueprint{name: "web", replicas: 3})
	web.readings("hits", 10, 70, 20)
	web.autoscale(central, 1, 20, `type: Object, object: {describedObject: {apiVersion: v1, kind: Service, name: web}, `+
		`metric: {name: hits, selector: {matchLabels: {atoll.io/merge: max}}}, target: {`+averageValue(10)+`}}`)
	web.awaitRunning(7, members...)
}

func TestScalesACustomKind(t *testing.T) {
	s := parallel(t)
	s.define("Pool", "status: {}, scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas, labelSelectorPath: .status.selector}")
	pool := s.placed(schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Pool"}, blueprint{name: "pool", replicas: 3})
	await := func(want int) {
		s.eventually(fmt.Sprintf("the pool runs %d replicas", want), func() error {
			for _, member := range members {
				if err := operate(pool, member); err != nil {
					return err
				}
			}
			return pool.runs(want, members...)
		})
	}
	await(3)
	s.readings("requests", 150, 180, 240)
	pool.autoscale(central, 3, 20, perPod("requests", 100))
	await(6)
	s.readings("requests", 60, 90, 120)
	await(3)
}

// operate plays one round of a Pool's controller, which runs its replicas as a Deployment.
func operate(pool target, member string) error {
	object, err := pool.get(member)
	if err != nil {
		return err
	}
	deployment := blueprint{name: pool.name, replicas: replicasOf(object)}.manifest(appsv1.SchemeGroupVersion.WithKind("Deployment"))
	if err := apply(pool.Context(), clients[member], pool.namespace, deployment); err != nil {
		return err
	}
	pods, err := pool.pods(member)
	if err != nil {
		return err
	}
	status := fmt.Appendf(nil, `{"status":{"replicas":%d,"selector":"app=%s"}}`, len(pods), pool.name)
	return clients[member].Status().Patch(pool.Context(), object, client.RawPatch(types.MergePatchType, status))
}

func TestOnlyLabelledHPAsAct(t *testing.T) {
	s := parallel(t)
	s.readings("backlog", 10, 20, 30)
	scaled := func(name, labels string) target {
		w := s.globalWorkload(blueprint{name: name, replicas: 3})
		w.autoscale(labels, 1, 20, external("backlog", "atoll.io/merge: sum", averageValue(10)))
		return w
	}
	ignored := []target{scaled("unlabelled", ""), scaled("declined", v1alpha1.CentralHPALabel+`: "false"`)}
	scaled("ours", central).awaitRunning(6, members...)
	scaled("kubeadmiral", v1alpha1.KubeAdmiralHPALabel+`: "true"`).awaitRunning(6, members...)
	for _, w := range ignored {
		var hpa autoscalingv2.HorizontalPodAutoscaler
		s.must(clients[hub].Get(t.Context(), s.key(w.name), &hpa))
		s.must(w.asks(3), equal("the conditions of "+w.name, len(hpa.Status.Conditions), 0))
	}

	s.run("label", "hpa", "unlabelled", v1alpha1.CentralHPALabel+"=true")
	ignored[0].awaitRunning(6, members...)
}

func TestDuplicateIsRefusedWithTheReason(t *testing.T) {
	s := parallel(t)
	s.readings("backlog", 10, 20, 30)
	for _, w := range []target{
		s.globalWorkload(blueprint{name: "global", replicas: 1, placement: "placementStrategy: Duplicate"}),
		s.deployment(blueprint{name: "plain", replicas: 1, placement: "placementStrategy: Duplicate"}),
	} {
		w.autoscale(central, 1, 20, external("backlog", "atoll.io/merge: sum", averageValue(10)))
		w.awaitCondition(noScale, "Duplicate")
		s.must(w.asks(1))
	}
}

// The member answers, but its adapter does not.
func TestMissingMetricsShrinkNothing(t *testing.T) {
	s := parallel(t)
	web := s.deployment(blueprint{name: "web", replicas: 9})
	web.awaitRunning(9, members...)
	s.readings("requests", 30, broken, 30)
	web.autoscale(central, 3, 20, perPod("requests", 100))
	web.awaitCondition(scaleRefused, b)
	s.must(web.asks(9))

	s.readings("requests", 30, 30, 30)
	web.awaitRunning(3, members...)
}

func TestTheExampleScales(t *testing.T) {
	s := parallel(t)
	s.run("apply", "-f", "../../examples/autoscaled.yaml")
	web := target{s, v1alpha1.GroupVersion.WithKind("GlobalWorkload"), "autoscaled"}
	web.awaitRunning(9, members...)

	s.eventually("kubectl top shows every member's pods", func() error {
		out, err := s.kubectl("top", "pods", "--no-headers")
		if err != nil {
			return err
		}
		return mentions(strings.Join(strings.Fields(out), " "), a+".autoscaled-", b+".autoscaled-", c+".autoscaled-", "m 64Mi")
	})
}
