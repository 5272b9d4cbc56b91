package autoscale_test

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A story is a Deployment of ten replicas in region-a and region-b, and what becomes of it when region-b falls silent.
type story struct {
	name, usage, metric string
	// placement is five in each, with no failover, unless it is given.
	placement string
	// early is set if the load is on target, so that the HPA can be there when the outage begins.
	early bool
	// want is the count during the outage, and the HPA's maximum.
	want int
	// kept and dropped are the HPA's condition while the silent pods are listed, and
	// once a new manager has never seen them. Any but measuring must name region-b, and none is not awaited.
	kept, dropped string

	target
}

func stories() []*story {
	const (
		onlyA     = "atoll.io/cluster: " + a
		failsOver = "clusterNames: [region-a, region-b], failover: {after: 1s}"
	)
	return []*story{
		{name: "cpu-20", usage: "20m", metric: halfCPU, want: 10, kept: measuring, dropped: scaleRefused},
		{name: "cpu-40", usage: "40m", metric: halfCPU, want: 10, kept: measuring, dropped: scaleRefused},
		{name: "cpu-60", usage: "60m", metric: halfCPU, want: 10, kept: measuring, dropped: scaleRefused},
		{name: "cpu-100", usage: "100m", metric: halfCPU, want: 10, kept: measuring},
		{name: "cpu-150", usage: "150m", metric: halfCPU, want: 15, kept: measuring},
		{
			name: "one-unseen", usage: "10m", metric: halfCPU, want: 10, kept: scaleRefused, dropped: scaleRefused,
			placement: "placementStrategy: Weighted, weights: [{clusterNames: [region-a], weight: 9}, {clusterNames: [region-b], weight: 1}], failover: {enabled: false}",
		},
		{name: "per-pod-low", metric: perPod("low", 50), want: 10, kept: scaleRefused, dropped: scaleRefused},
		{name: "per-pod-even", metric: perPod("even", 50), early: true, want: 10, kept: measuring},
		{name: "value-over", metric: external("even", onlyA, "type: Value, value: 210"), want: 12, kept: measuring, dropped: scaleRefused},
		{name: "half-the-sum", metric: external("even", "atoll.io/merge: sum", averageValue(50)), early: true, want: 10, kept: noExternal, dropped: noExternal},
		{name: "within-tolerance", metric: external("even", onlyA, averageValue(25)), early: true, want: 10, kept: measuring},
		// These two could not grow if the pods that were left behind still counted.
		{name: "failover-cpu", usage: "59m", metric: halfCPU, want: 12, placement: failsOver},
		{name: "failover-per-pod", metric: perPod("high", 50), want: 12, placement: failsOver},
		// The replicas that were left behind may still be serving their part of the sum.
		{name: "failover-sum", metric: external("apart", "atoll.io/merge: sum", averageValue(50)), early: true, want: 10, placement: failsOver},
	}
}

func (st *story) begin() { st.autoscale(central, 2, st.want, st.metric) }

func (st *story) awaitOutcome(condition string) {
	st.Helper()
	switch condition {
	case measuring:
		st.awaitCondition(measuring)
	default:
		st.awaitCondition(condition, b)
	}
	st.eventually(fmt.Sprintf("%s has %d replicas", st.name, st.want), func() error { return st.asks(st.want) })
}

func TestAnOutageShrinksNothing(t *testing.T) {
	s := newScene(t)
	shrunk := s.recordDecreases()
	s.readings("low", 100, 100)
	s.readings("even", 250, 250, 0)
	s.readings("apart", 250, 250, 0)
	s.readings("high", 590)
	all, named := stories(), map[string]*story{}
	for _, st := range all {
		placement := cmp.Or(st.placement, "clusterNames: [region-a, region-b], failover: {enabled: false}")
		st.target, named[st.name] = s.deployment(blueprint{name: st.name, replicas: 10, usage: st.usage, placement: placement}), st
	}
	for _, st := range all {
		st.awaitRunning(10, a, b)
		st.awaitListed(10)
		if st.early {
			st.begin()
			st.awaitOutcome(measuring)
		}
	}
	s.eventually("every pod has usage", func() error {
		sampled, err := s.sampledPods()
		return cmp.Or(err, equal("those that have", len(sampled), 10*len(all)))
	})

	t.Log("region-b hangs, and then dies")
	s.must(fleet.Freeze(t.Context(), b))
	t.Cleanup(func() {
		if ctx := context.WithoutCancel(t.Context()); fleet.Thaw(ctx, b) != nil {
			s.must(fleet.Start(ctx, b))
		}
	})
	sampled, err := s.sampledPods()
	s.must(err, equal("region-a's pods have usage", countIn(a, sampled) > 0, true), equal("region-b's that have", countIn(b, sampled), 0))
	s.must(fleet.Stop(t.Context(), b))
	for _, st := range all {
		st.begin()
	}
	for _, st := range all {
		if st.kept != "" {
			st.awaitOutcome(st.kept)
			st.assertRemembered()
		}
	}
	named["failover-per-pod"].awaitRunning(12, a)
	named["failover-cpu"].awaitRunning(12, a)
	named["failover-cpu"].awaitListed(12)
	named["failover-sum"].awaitCondition(scaleRefused, b, "may lack its part")

	t.Log("The manager is replaced")
	s.must(replaceManager(t.Context()))
	for _, st := range all {
		if st.dropped != "" {
			st.awaitOutcome(st.dropped)
		}
	}
	s.must(equal("what has shrunk", shrunk(), ""))

	t.Log("An operator lowers a count")
	lowered := named["cpu-40"]
	lowered.autoscale(central, 2, 8, lowered.metric)
	s.run("scale", "deployment", lowered.name, "--replicas=8")
	lowered.awaitHPA("takes it", func(status autoscalingv2.HorizontalPodAutoscalerStatus) error {
		return equal("its count", status.CurrentReplicas, 8)
	})

	t.Log("region-b returns")
	s.must(fleet.Start(t.Context(), b))
	t.Parallel()
	for _, name := range []string{"cpu-20", "per-pod-low"} {
		s.eventually(name+" shrinks at last", func() error { return mentions(shrunk(), name) })
	}
	named["failover-cpu"].awaitListed(12)
	for name := range strings.FieldsSeq(shrunk()) {
		if !slices.Contains([]string{"cpu-20", "cpu-40", "one-unseen", "per-pod-low"}, name) {
			t.Errorf("%s shrank, though it is not under its target", name)
		}
	}
}

// recordDecreases returns a function that names the Deployments whose count on the hub has ever fallen.
func (s scene) recordDecreases() func() string {
	watcher, err := clients[hub].Watch(s.Context(), &appsv1.DeploymentList{}, client.InNamespace(s.namespace))
	s.must(err)
	var mu sync.Mutex
	var shrunk []string
	ended := false
	go func() {
		last := map[string]int32{}
		for event := range watcher.ResultChan() {
			if deployment, ok := event.Object.(*appsv1.Deployment); ok {
				mu.Lock()
				if *deployment.Spec.Replicas < last[deployment.Name] {
					shrunk = append(shrunk, deployment.Name)
				}
				mu.Unlock()
				last[deployment.Name] = *deployment.Spec.Replicas
			}
		}
		mu.Lock()
		defer mu.Unlock()
		ended = true
	}()
	return func() string {
		mu.Lock()
		defer mu.Unlock()
		s.must(equal("the watch has ended", ended, false))
		return strings.Join(shrunk, " ")
	}
}

// listed returns the names of the target's pods that the front shows as ready.
func (w target) listed() (names []string, _ error) {
	pods, err := w.front().CoreV1().Pods(w.namespace).List(w.Context(), metav1.ListOptions{LabelSelector: "app=" + w.name})
	if err != nil {
		return nil, err
	}
	for _, pod := range pods.Items {
		ready := func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue }
		if pod.Status.Phase == corev1.PodRunning && slices.ContainsFunc(pod.Status.Conditions, ready) {
			names = append(names, pod.Name)
		}
	}
	return names, nil
}

func (w target) awaitListed(want int) {
	w.Helper()
	w.eventually("the front lists the pods of "+w.name, func() error {
		names, err := w.listed()
		return cmp.Or(err, equal("their number", len(names), want))
	})
}

// assertRemembered checks that region-b's share still counts, both as pods and in the scale.
func (w target) assertRemembered() {
	w.Helper()
	names, err := w.listed()
	w.must(err, equal("region-b has pods of "+w.name, countIn(b, names) > 0, true))
	scale, err := w.front().AppsV1().Deployments(w.namespace).GetScale(w.Context(), w.name, metav1.GetOptions{})
	w.must(err)
	w.must(equal("the scale of "+w.name+" counts ten or more", scale.Status.Replicas >= 10, true))
}

func countIn(member string, pods []string) int {
	return len(slices.DeleteFunc(slices.Clone(pods), func(name string) bool { return !strings.HasPrefix(name, member+".") }))
}
