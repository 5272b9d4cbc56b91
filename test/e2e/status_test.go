package e2e_test

import (
	"errors"
	"net/http"
	"path"
	"sync/atomic"
	"testing"

	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

const (
	fiveToTwo = "clusterNames: [region-a, region-b], placementStrategy: Weighted, " +
		"weights: [{clusterNames: [region-a], weight: 5}, {clusterNames: [region-b], weight: 2}]"
	availableCondition = `{.status.conditions[?(@.type=="Available")].status}`
)

// lag is a time in which region-b starts no pods.
type lag struct {
	*play
	held, released *event
}

func TestStatusWaitsForALaggingMember(t *testing.T) {
	l := &lag{play: newPlay(t)}
	l.held, l.released = l.event(func() { l.holdPods(b) }), l.event(func() { l.releasePods(b) })
	l.story("kubectl and kstatus wait, and then succeed", l.tools)
	l.story("Duplicate reports the worst cluster", l.duplicate)
	l.story("draining copies are left out", l.draining)
	l.story("a stage waits until the one before is ready", l.stage)

	// This one has nothing to do with region-b, and only shares the time.
	gate := l.gateResource(a, "gadgets")
	l.story("a kind that cannot be listed stops no other", func(s *scene) { l.unlistableKind(s, gate) })
	l.run()
}

func (l *lag) tools(s *scene) {
	s.submitPolicy("apps/v1", "Deployment", fiveToTwo)
	web := s.submitDeployment("web", 7)
	web.awaitCondition(v1alpha1.ReasonAvailable)
	web.assertFields("{.status.readyReplicas}", byCluster{hub: "7", a: "5", b: "2"})

	s.await(l.held)
	web.setImage(secondImage)
	tools := []func() error{
		func() error { return s.kubectlSucceeds("rollout", "status", "deployment/web") },
		func() error {
			return s.kubectlSucceeds("wait", "--for=condition=Available", "--timeout=-1s", "deployment/web")
		},
		func() error { return poll(func() error { return web.kstatusIs(kstatus.CurrentStatus) }) },
	}
	ended := make(chan error, len(tools))
	for _, tool := range tools {
		go func() { ended <- tool() }()
	}
	web.awaitFields("{.status.observedGeneration} {.status.replicas} {.status.updatedReplicas} {.status.availableReplicas}", byCluster{a: "2 5 5 5"})
	web.awaitFields(`{.status.conditions[?(@.type=="Ready")].message}`, byCluster{hub: "region-b: rolling out, 2 of 2 ready"})
	s.assertContains(s.kubectl(hub, "rollout", "status", "deployment/web", "--watch=false"), "Waiting")
	s.assert(s.kubectlSucceeds("wait", "--for=condition=Available", "--timeout=0", "deployment/web") != nil, "it is Available")
	s.must(web.kstatusIs(kstatus.InProgressStatus))
	s.assert(len(ended) == 0, "%d of the tools did not wait for %s", len(ended), b)

	s.await(l.released)
	for range tools {
		s.must(<-ended)
		web.assertFields("{.status.observedGeneration} {.status.replicas} {.status.updatedReplicas}", byCluster{hub: "2 7 7", b: "2 2 2"})
	}
}

// kubectlSucceeds runs kubectl against the hub, from any goroutine.
func (s *scene) kubectlSucceeds(args ...string) error {
	out := s.run(fleet.Kubectl(), s.flags(hub, args)...)
	return expect(out.code == 0, "kubectl %v: %+v", args, out)
}

func (l *lag) duplicate(s *scene) {
	s.submitPolicy("apps/v1", "Deployment", "placementStrategy: Duplicate")
	web := s.submitDeployment("web", 1)
	web.awaitCondition(v1alpha1.ReasonAvailable)

	s.await(l.held)
	web.edit("replicas: 2")
	web.binding().awaitFields("{.status.clusters[*].state}", byCluster{hub: "Ready Progressing Ready"})
	web.awaitFields("{.status.readyReplicas} of {.status.replicas} "+availableCondition, byCluster{hub: "1 of 2 False"})

	s.await(l.released)
	web.awaitFields("{.status.readyReplicas} of {.status.replicas} "+availableCondition, byCluster{hub: "2 of 2 True"})
}

func (l *lag) draining(s *scene) {
	policy := s.submitPolicy("apps/v1", "Deployment", "clusterNames: [region-a]")
	web := s.submitDeployment("web", 2)
	web.awaitCondition(v1alpha1.ReasonAvailable)

	s.await(l.held)
	policy.edit("clusterNames: [region-b]")
	web.awaitCondition(v1alpha1.ReasonMoving, b)
	web.awaitFields("{.status.replicas} with [{.status.readyReplicas}] ready", byCluster{hub: "2 with [] ready", a: "2 with [2] ready"})
	s.must(web.kstatusIs(kstatus.InProgressStatus))

	s.await(l.released)
	web.awaitCondition(v1alpha1.ReasonAvailable)
	web.assertFields("{.status.readyReplicas} of {.status.replicas}", byCluster{hub: "2 of 2"})
	s.awaitGone(a, web.in(a))
}

func (l *lag) stage(s *scene) {
	web := stagedDeployment(s, 3, "rollout: {stages: [{name: east, regions: [us-east]}]}")
	s.await(l.held)
	web.setImage(secondImage)
	web.awaitCondition(v1alpha1.ReasonRollingOut, `stage "east"`, "region-b: rolling out")
	web.assertFields(containerImage, byCluster{a: firstImage, b: secondImage, c: firstImage})
	s.await(l.released)
	web.awaitEverywhere(secondImage)
}

// A resourceGate fails every request for one resource until it is opened.
type resourceGate struct {
	http.RoundTripper
	resource string
	open     atomic.Bool
}

func (g *resourceGate) RoundTrip(r *http.Request) (*http.Response, error) {
	if path.Base(r.URL.Path) == g.resource && !g.open.Load() {
		return nil, errors.New("the gate is shut")
	}
	return g.RoundTripper.RoundTrip(r)
}

// gateResource puts a gate between the manager and a member, until the test ends.
func (s *scene) gateResource(member, resource string) *resourceGate {
	s.Helper()
	p := s.newProxy(member)
	gate := &resourceGate{RoundTripper: p.forward.Transport, resource: resource}
	p.forward.Transport = gate
	s.Cleanup(func() {
		s.eventually("the manager has left the proxy", func() error { return expect(!p.watching("pods"), "it watches pods") })
	})
	s.rewriteKubeconfig(member, p.reroute)
	s.eventually("the manager uses the proxy", func() error { return expect(p.watching("deployments"), "it does not") })
	return gate
}

func (l *lag) unlistableKind(s *scene, gate *resourceGate) {
	apiVersion := s.declareKind(s.ownGroup(), "Gadget", "", a, c)
	s.submitPolicy(apiVersion, "Gadget", "clusterNames: [region-a, region-c]")
	gadget := s.submit(apiVersion, "Gadget", "gadget", "spec: {colour: red}")
	s.await(l.held)
	gadget.binding().awaitCondition(v1alpha1.ReasonProgressing, "region-a: not delivered yet", "watching gadgets."+s.ownGroup())
	gadget.awaitFields("{.spec.colour}", byCluster{c: "red"})

	s.submitPolicy("v1", "ConfigMap", "clusterNames: [region-a]")
	s.submit("v1", "ConfigMap", "settings", "data: {colour: blue}").awaitFields("{.data.colour}", byCluster{a: "blue"})
	s.workload("web", "clusterNames: [region-a]").awaitReady(shares{a: 1})
	s.awaitHealth(a, v1alpha1.ReasonHealthy)

	gate.open.Store(true)
	s.await(l.released)
	gadget.binding().awaitCondition(v1alpha1.ReasonAvailable)
	gadget.assertFields("{.spec.colour}", byCluster{a: "red"})
}

func TestABadImageFailsTheRolloutForEveryTool(t *testing.T) {
	s := parallel(t)
	s.submitPolicy("apps/v1", "Deployment", "clusterNames: [region-a, region-b]")
	web := s.submitDeployment("web", 2)
	web.awaitCondition(v1alpha1.ReasonAvailable)

	web.edit(`progressDeadlineSeconds: 2, template: {spec: {containers: [{name: main, image: %q}]}}`, neverReadyImage)
	out := s.run(fleet.Kubectl(), s.flags(hub, []string{"rollout", "status", "deployment/web"})...)
	s.assert(out.code == 1, "kubectl rollout status: %+v", out)
	s.assertContains(out.stderr, "exceeded its progress deadline")
	web.awaitKstatus(kstatus.FailedStatus)
	web.assertFields(availableCondition, byCluster{hub: "False"})

	// The failure is not laid on the change that mends it.
	web.edit(`progressDeadlineSeconds: 600, template: {spec: {containers: [{name: main, image: %q}]}}`, secondImage)
	s.kubectl(hub, "rollout", "status", "deployment/web")
	web.assertFields(containerImage+" {.status.updatedReplicas}", byCluster{a: secondImage + " 1", b: secondImage + " 1"})
	s.must(web.kstatusIs(kstatus.CurrentStatus))
}

func (u *upheaval) silentMember(s *scene) {
	s.submitPolicy("apps/v1", "Deployment", "clusterNames: [region-a, region-b], failover: {enabled: false}")
	web := s.submitDeployment("web", 2)
	web.awaitCondition(v1alpha1.ReasonAvailable)

	s.await(u.lost)
	web.awaitCondition(v1alpha1.ReasonClusterSilent, "region-a: unhealthy since")
	web.assertFields("{.status.readyReplicas} "+availableCondition, byCluster{hub: "1 False"})
	web.setImage(secondImage)
	web.binding().awaitFields(`{.spec.sourceGeneration} {.status.clusters[?(@.name=="region-b")].state}`, byCluster{hub: "2 Ready"})
	web.awaitFields("{.status.observedGeneration} {.status.updatedReplicas}", byCluster{hub: "1 1", b: "2 1"})
	s.must(web.kstatusIs(kstatus.InProgressStatus))

	s.await(u.back)
	web.awaitKstatus(kstatus.CurrentStatus)
	web.assertFields(containerImage, byCluster{a: secondImage})
}
