package e2e_test

import (
	"slices"
	"testing"
	"time"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/sandbox"
)

const (
	taskCompletion = `function InterpretCompletion(task)
		local status = task.status or {}
		if status.phase == "Done" or status.phase == "Broken" then return status.phase == "Done", status.message end
	end`
	// taskAggregation copies the generation, which would loop if it saw the one that its own write raises.
	taskAggregation = `function AggregateStatus(task, items)
		local status = items and items[1] and items[1].status or {}
		task.status = {phase = status.phase, seen = task.metadata.generation, observedGeneration = 1}
		return task
	end`
)

// The test plays the controller of a kind that has no status subresource. It
// runs alone, since it restarts the manager.
func TestScriptedKindRunsOnceAndShowsItsStatusWithoutASubresource(t *testing.T) {
	s := newTeam(alone(t))
	const rbac = "rbac.authorization.k8s.io"
	apiVersion := s.group() + "/v1"
	s.submit(rbac+"/v1", "Role", "tasks", "rules: [{apiGroups: [%s], resources: [tasks], verbs: [patch]}]", s.group())
	s.submit(rbac+"/v1", "RoleBinding", "tasks", "roleRef: {apiGroup: %s, kind: Role, name: tasks}, subjects: [{kind: ServiceAccount, namespace: %s, name: atoll-manager}]",
		rbac, v1alpha1.SystemNamespace)
	s.submit(v1alpha1.GroupVersion.String(), "ResourceInterpreter", s.namespace,
		"spec: {target: {apiVersion: %s, kind: Task}, customizations: {completionInterpretation: {luaScript: %q}, statusAggregation: {luaScript: %q}}}",
		apiVersion, taskCompletion, taskAggregation).awaitField(hub, ".status.conditions[0].status", "True")
	definition := s.definition("Task", "v1")
	s.clusterPolicy(definition.selector(), "clusterNames: [region-a, region-b]")
	definition.awaitIn(a, b)

	good, bad := s.submit(apiVersion, "Task", "good", "spec: {size: 1}"), s.submit(apiVersion, "Task", "bad", "spec: {size: 1}")
	s.policy("all", good.selector()+bad.selector(), "regionPreference: [us-west, us-east]")
	for _, task := range []teamObject{good, bad} {
		task.awaitHolder(a)
		task.awaitReason(v1alpha1.ReasonProgressing)
	}
	good.edit(hub, "spec: {size: 2}")
	good.awaitField(a, ".spec.size", "2")

	since := time.Now()
	for _, phase := range []string{"Starting", "Running"} {
		good.edit(a, "status: {phase: %s}", phase)
		good.awaitField(hub, ".status.phase", phase)
	}
	s.must(fleet.manager.stop())
	s.must(fleet.manager.start(s.ctx, fleet.manager.kubeconfig))
	good.edit(a, "status: {phase: Ending}")
	good.awaitField(hub, ".status.phase", "Ending")
	good.assertField(hub, ".status.observedGeneration", "")
	writes := good.changes(hub, since)
	s.assert(!slices.ContainsFunc(writes, isDecision), "a status led to a decision: %+v", writes)

	good.edit(a, "status: {phase: Done}")
	good.delete(a, good.stub())
	bad.edit(a, "status: {phase: Broken, message: out of luck}")
	bad.delete(a, bad.stub())
	good.awaitReason(v1alpha1.ReasonFinished, a)
	bad.awaitReason(v1alpha1.ReasonFailed, a, "out of luck")
	good.awaitField(hub, ".status.phase}:{.status.conditions", "Done:")
	bad.awaitField(hub, `.status.phase}:{.status.conditions[?(@.type=="Stalled")].reason`, "Broken:"+v1alpha1.ReasonFailed)

	s.assertAtRest()
	good.assertIn()
	bad.assertIn()
	again := slices.DeleteFunc(s.writes(a, since), func(w sandbox.Write) bool { return w.Resource != "tasks" })
	s.assert(len(again) == 0, "Atoll wrote to the copies: %+v", again)
}
