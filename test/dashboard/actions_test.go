package main

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/dashboard/act"
	"github.com/atoll-fleet/atoll/internal/dashboard/view"
	"github.com/atoll-fleet/atoll/internal/sandbox"
)

func ref(kind, namespace, name string) v1alpha1.ObjectReference {
	return v1alpha1.ObjectReference{APIVersion: v1alpha1.GroupVersion.String(), Kind: kind, Namespace: namespace, Name: name}
}

// carryOut checks that an action's preview says something and changes nothing, and that the action then does change its object.
func carryOut(t *testing.T, action act.Action, said string) {
	t.Helper()
	o := action.Object
	read := func() string {
		return kubectl(t, "get "+o.Kind+" "+o.Name+" --namespace="+o.Namespace+" -o jsonpath={.spec}{.metadata.annotations}")
	}
	before := read()
	if status, answer := admin().post(t, "preview", action); status != http.StatusOK || !strings.Contains(answer, said) {
		t.Fatalf("the preview of %s lacks %q: %d %s", action.Verb, said, status, answer)
	}
	if after := read(); after != before {
		t.Fatalf("the preview of %s has changed %s to %s", action.Verb, before, after)
	}
	if status, answer := admin().post(t, "apply", action); status != http.StatusOK || read() == before {
		t.Fatalf("%s has changed nothing: %d %s", action.Verb, status, answer)
	}
}

func TestCordonAndDrain(t *testing.T) {
	awaitReady(t, "roamer")
	member := ref("ClusterRegistration", "", "region-c")
	carryOut(t, act.Action{Verb: act.Cordon, Object: member}, `"shifts":[]`)
	admin().await(t, "/clusters/region-c", func(f view.Frame) bool { return f.Cluster.Member.Cordoned })
	carryOut(t, act.Action{Verb: act.Drain, Object: member}, `{"cluster":"region-b","replicas":2},{"cluster":"region-c","replicas":-2}`)
	admin().await(t, "/clusters/region-c", func(f view.Frame) bool { return f.Cluster.Member.Drained && f.Cluster.Workloads.Total == 0 })
	carryOut(t, act.Action{Verb: act.Uncordon, Object: member}, "take replicas again")
	admin().await(t, "/clusters/region-c", func(f view.Frame) bool { return !f.Cluster.Member.Cordoned && !f.Cluster.Member.Drained })

	// Replicas do not return after a drain, and another test needs these there.
	kubectl(t, "delete globalworkload roamer")
	kubectl(t, "apply -f testdata/fleet.yaml -l test=roamer")
}

func TestSuspensionHoldsAScaling(t *testing.T) {
	t.Parallel()
	const page = "/workloads/default/GlobalWorkload.atoll.io/sleeper"
	awaitReady(t, "sleeper")
	object, scope := ref("GlobalWorkload", "default", "sleeper"), v1alpha1.Suspend{Scheduling: true}
	carryOut(t, act.Action{Verb: act.Suspend, Object: object, Scope: scope}, "No share will change")
	carryOut(t, act.Action{Verb: act.Scale, Object: object, Replicas: new(int32(3))}, "from 1 to 3 replicas")
	admin().await(t, page, func(f view.Frame) bool {
		return f.Workload.Suspension != "" && f.Workload.Row.Reason == v1alpha1.ReasonSchedulingSuspended && f.Workload.Row.ReadyReplicas == 1 && *f.Workload.Count == 3
	})
	carryOut(t, act.Action{Verb: act.Resume, Object: object, Scope: scope}, `{"cluster":"region-b","replicas":2}`)
	admin().await(t, page, func(f view.Frame) bool { return f.Workload.Suspension == "" && f.Workload.Row.ReadyReplicas == 3 })
}

func TestPauseHoldsARollout(t *testing.T) {
	t.Parallel()
	const page = "/workloads/default/GlobalWorkload.atoll.io/staged?member=region-a"
	sent := func(f view.Frame, image string) bool {
		return f.Workload.Manifest.Value != nil && strings.Contains(f.Workload.Manifest.Value.YAML, "image: "+image)
	}
	awaitReady(t, "staged")
	object := ref("GlobalWorkload", "default", "staged")
	carryOut(t, act.Action{Verb: act.PauseRollout, Object: object}, "No further stage")
	kubectl(t, `patch globalworkload staged --type=merge -p {"spec":{"image":"nginx:1.28"}}`)
	admin().await(t, page, func(f view.Frame) bool {
		rollout := f.Workload.Rollout.Value
		return rollout != nil && rollout.Paused && rollout.Underway && sent(f, "nginx:1.27")
	})
	carryOut(t, act.Action{Verb: act.ResumeRollout, Object: object}, "further stages")
	admin().await(t, page, func(f view.Frame) bool { return sent(f, "nginx:1.28") })
}

func TestApprovalStartsAPlan(t *testing.T) {
	t.Parallel()
	proposed := admin().await(t, "/rebalance", func(f view.Frame) bool { return f.Shell.Proposals == 1 }).Rebalance.Plans.Items[0]
	carryOut(t, act.Action{Verb: act.Approve, Object: proposed.Object}, "tuning/deployment/idle, container main: cpu 2000m to")
	admin().await(t, "/rebalance", func(f view.Frame) bool { return f.Shell.Proposals == 0 && f.Rebalance.Plans.Items[0].Step > 0 })
	admin().await(t, "/", func(f view.Frame) bool {
		return slices.ContainsFunc(f.Fleet.Timeline, func(m view.Moment) bool { return m.Object == proposed.Object })
	})
}

func TestActionsHaveOnlyTheUsersRights(t *testing.T) {
	t.Parallel()
	s, _ := serve(t, kubeconfigOf(t, "shop", "viewer"))
	for _, action := range []act.Action{
		{Verb: act.Scale, Object: ref("GlobalWorkload", "shop", "batch"), Replicas: new(int32(0))},
		{Verb: act.Suspend, Object: ref("GlobalWorkload", "default", "mover"), Scope: v1alpha1.Suspend{Scheduling: true}},
		{Verb: act.Drain, Object: ref("ClusterRegistration", "", "region-a")},
		{Verb: act.Approve, Object: ref("RebalancePlan", "", "any")},
	} {
		for _, step := range []string{"preview", "apply"} {
			if status, answer := s.post(t, step, action); status != http.StatusForbidden {
				t.Errorf("%s of %s: %d %s", step, action.Verb, status, answer)
			}
		}
	}
}

func TestNamespaceFlagNarrowsAnAdministratorsView(t *testing.T) {
	t.Parallel()
	s, _ := serve(t, fleet.Kubeconfig(sandbox.Hub), "-n", "shop")
	w := s.await(t, "/workloads", func(f view.Frame) bool { return f.Workloads.Any }).Workloads
	if !slices.Equal(w.Namespaces, []string{"shop"}) || s.token == admin().token {
		t.Errorf("it shows %v, with the token %s", w.Namespaces, s.token)
	}
	outcome := s.await(t, "/what-if?region=us-west", func(f view.Frame) bool { return f.WhatIf.Outcome.Value != nil }).WhatIf.Outcome.Value
	if changes := outcome.Changes.Items; len(changes) != 1 || changes[0].Object.Namespace != "shop" {
		t.Errorf("a simulation shows %+v", changes)
	}
	if c := s.await(t, "/clusters/region-c", func(view.Frame) bool { return true }).Cluster; c.WorkloadsGap == nil || c.EventsGap == nil {
		t.Errorf("what is hidden looks empty: %+v", c)
	}
}
