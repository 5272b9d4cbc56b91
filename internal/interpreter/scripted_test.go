package interpreter

import (
	"testing"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/interpreter/script"
)

type scripts = v1alpha1.Customizations

func lua(text string) *v1alpha1.Script { return &v1alpha1.Script{LuaScript: text} }

var (
	getReplicas   = lua(`function GetReplicas(o) return o.spec.n, {resourceRequest = {cpu = "3"}, priorityClassName = "top"} end`)
	reviseReplica = lua(`function ReviseReplica(o, n) o.spec.n = n; return o end`)
	getComponents = lua(`function GetComponents(o) return {{name = "head", replicas = 1}, {name = "workers", replicas = o.spec.n}} end`)
	isHealthy     = lua(`function InterpretHealth(o) return o.status ~= nil and o.status.phase == "Good" end`)
	isCurrent     = lua(`function InterpretHealth(o) return o.status.observedGeneration == o.metadata.generation end`)
	hasEnded      = lua(`function InterpretCompletion(o) if o.status then return o.status.won, o.status.why end end`)
	reflectStatus = lua(`function ReflectStatus(o) return {pods = o.status.pods} end`)
	sumStatus     = lua(`function AggregateStatus(o, items)
		local pods, applied = 0, 0
		for _, item in ipairs(items) do
			if item.status ~= nil then pods = pods + item.status.pods end
			if item.applied then applied = applied + 1 end
		end
		o.status = {pods = pods, applied = applied, observedGeneration = 0, conditions = {{type = "Ready", status = "True"}}}
		return o
	end`)
)

func withScripts(t tester, custom Custom, all ...scripts) Custom {
	t.Helper()
	for _, s := range all {
		set, err := script.Compile("test", v1alpha1.ResourceInterpreterSpec{Customizations: s})
		must(t, err)
		custom.Scripts = append(custom.Scripts, set)
	}
	return custom
}

func TestScriptedNeeds(t *testing.T) {
	dependencies := func(name string) scripts {
		return scripts{DependencyInterpretation: lua(`function GetDependencies(o)
			return {{apiVersion = "v1", kind = "Secret", name = "` + name + `"}, {apiVersion = "v1", kind = "Secret", namespace = "far", name = "b"}} end`)}
	}
	for _, c := range []struct {
		name, kind string
		custom     Custom
		scripts    []scripts
		want       string
	}{
		{"count and revision, from two sets", "Widget", Custom{}, []scripts{{ReplicaResource: getReplicas}, {ReplicaRevision: reviseReplica}}, "divisible 4x3 top"},
		{"count alone", "Widget", scalable, []scripts{{ReplicaResource: getReplicas}}, "indivisible 4x3 top stateful"},
		{"components", "Widget", Custom{}, []scripts{{ReplicaResource: getReplicas, ComponentResource: getComponents}}, "indivisible head1x0 workers4x0 stateful"},
		{"health alone", "Widget", scalable, []scripts{{HealthInterpretation: isHealthy}}, "divisible 1x0"},
		{"a built-in kind stays divisible", "Deployment", Custom{}, []scripts{{ReplicaResource: getReplicas}}, "divisible 4x3 top"},
		{"the first set wins", "Widget", Custom{}, []scripts{dependencies("first"), dependencies("second")}, "everywhere <Secret shop/first> <Secret far/b>"},
	} {
		t.Run(c.name, func(t *testing.T) {
			manifest := object(t, c.kind, `spec: {"n": 4}`)
			same(t, "needs", c.want, describe(t, For(manifest.GroupVersionKind(), withScripts(t, c.custom, c.scripts...)), manifest))
		})
	}
}

func TestScriptedReviseAndRetain(t *testing.T) {
	work := object(t, "Widget", `spec: {"n": 4, paused: false}`)
	in := For(work.GroupVersionKind(), withScripts(t, Custom{}, scripts{
		ReplicaResource: getReplicas, ReplicaRevision: reviseReplica,
		Retention: lua(`function Retain(work, live) work.spec.paused = live.spec.paused; work.status = live.status; return work end`),
	}))
	revised, err := in.Revise(work, 2)
	must(t, err)
	same(t, "revised", object(t, "Widget", `spec: {"n": 2, paused: false}`).Object, revised.Object)

	retained, err := in.Retain(work, object(t, "Widget", `spec: {paused: true}`))
	must(t, err)
	same(t, "retained", object(t, "Widget", `spec: {"n": 4, paused: true}`).Object, retained.Object)

	retained, err = in.Retain(work, object(t, "Widget", `spec: {paused: false}, status: {a: b}`))
	must(t, err)
	same(t, "the work itself is returned", true, retained == work)
}

func TestScriptedObserve(t *testing.T) {
	divisible := scripts{ReplicaResource: getReplicas, ReplicaRevision: reviseReplica}
	judged := scripts{HealthInterpretation: isHealthy}
	for _, c := range []struct {
		scripts    []scripts
		live, want string
	}{
		{[]scripts{judged}, ``, "Progressing 0/0"},
		{[]scripts{judged}, `status: {phase: Good, conditions: [{type: Ready, status: true}]}`, "Ready 1/1"},
		{[]scripts{judged}, `metadata: {generation: 2}, status: {phase: Good, observedGeneration: 1}`, "Ready 1/1"},
		{[]scripts{{HealthInterpretation: isCurrent}}, `metadata: {generation: 2}, status: {observedGeneration: 1}`, "Progressing 0/0 unobserved"},
		{[]scripts{judged}, `status: {conditions: [{type: Stalled, status: "True", message: never}]}`, "RolloutFailed 0/0 never"},
		{[]scripts{judged, divisible}, `spec: {"n": 4}, status: {phase: Good}`, "Ready 4/4"},
		{[]scripts{divisible}, `spec: {"n": 4}, status: {readyReplicas: 3}`, "Progressing 3/3"},
		{[]scripts{divisible}, `spec: {"n": 4}`, "Progressing 0/0"},
	} {
		live := object(t, "Widget", c.live)
		same(t, c.live, c.want, summary(observe(t, For(live.GroupVersionKind(), withScripts(t, Custom{}, c.scripts...)), live)))
	}
}

func TestScriptedCompletion(t *testing.T) {
	once, judged := scripts{CompletionInterpretation: hasEnded}, scripts{HealthInterpretation: isHealthy}
	manifest := object(t, "Widget", `spec: {"n": 4}`)
	for _, custom := range []Custom{
		withScripts(t, Custom{}, once),
		withScripts(t, scalable, once),
		withScripts(t, Custom{}, once, scripts{ReplicaResource: getReplicas, ReplicaRevision: reviseReplica}),
	} {
		needs, err := For(manifest.GroupVersionKind(), custom).Needs(manifest)
		must(t, err)
		same(t, "whole, staying and once", true, needs.Division == Indivisible && needs.Stateful && needs.Once)
	}

	const deleted = `metadata: {generation: 2, deletionTimestamp: "2026-03-01T12:00:00Z"}, `
	for _, c := range []struct {
		scripts []scripts
		live    string
		want    Observation
	}{
		{[]scripts{once}, ``, Observation{State: v1alpha1.CopyProgressing}},
		{[]scripts{once, judged}, `status: {phase: Good}`, Observation{State: v1alpha1.CopyProgressing, Ready: 1, Serving: 1}},
		{[]scripts{once, judged}, deleted + `status: {won: true, observedGeneration: 1}`, Observation{State: v1alpha1.CopyReady, Finished: true, Ready: 1, Serving: 1}},
		{[]scripts{once, judged}, `status: {phase: Good, won: false, why: no luck}`, Observation{State: v1alpha1.CopyFailed, Finished: true, Message: "no luck"}},
		{[]scripts{once}, `status: {won: false, conditions: [{type: Ready, status: true}]}`, Observation{State: v1alpha1.CopyFailed, Finished: true, Message: "it has failed"}},
	} {
		got := observe(t, For(manifest.GroupVersionKind(), withScripts(t, Custom{}, c.scripts...)), object(t, "Widget", c.live))
		c.want.Observed, c.want.Status = true, got.Status
		same(t, c.live, c.want, got)
	}

	in := For(manifest.GroupVersionKind(), withScripts(t, Custom{}, once))
	for live, want := range map[string]string{
		`status: {won: Succeeded}`:    "returned a string, not true, false or nil",
		`status: {won: true, why: 7}`: "returned a number as the message",
	} {
		data, err := object(t, "Widget", live).MarshalJSON()
		must(t, err)
		_, err = in.Observe(data)
		wantError(t, err, want)
	}
}

func TestScriptedAggregate(t *testing.T) {
	const source, live = `metadata: {generation: 4}, status: {observedGeneration: 3}`, `status: {pods: 2, phase: Good}`
	custom := withScripts(t, Custom{HasStatus: true}, scripts{StatusReflection: reflectStatus, StatusAggregation: sumStatus})
	for _, c := range []aggregateCase{
		{name: "ready", members: []member{{live: live}, {live: live}}, readiness: isReady, want: `pods: 4, applied: 2, observedGeneration: 4, conditions: Ready=True`},
		{name: "stale and silent", members: []member{{live: live}, {live: live, stale: true}, {live: live, silent: true}}, readiness: isUnderWay,
			want: `pods: 4, applied: 1, observedGeneration: 3, conditions: Ready=False`},
		{name: "everywhere", duplicate: true, members: []member{{live: live}, {live: live}}, readiness: isReady, want: `pods: 4, applied: 2, observedGeneration: 4, conditions: Ready=True`},
	} {
		c.kind, c.source = "Widget", source
		t.Run(c.name, func(t *testing.T) { c.check(t, custom) })
	}

	t.Run("duplicated replicas", func(t *testing.T) {
		sized := scripts{StatusReflection: reflectStatus, StatusAggregation: sumStatus, ReplicaResource: lua(`function GetReplicas() return 2 end`)}
		aggregateCase{kind: "Widget", source: source, duplicate: true, members: []member{{live: live}, {live: live}}, readiness: isReady,
			want: `pods: 2, applied: 1, observedGeneration: 4, conditions: Ready=True`}.check(t, withScripts(t, Custom{HasStatus: true}, sized))
	})
	t.Run("reflection alone", func(t *testing.T) {
		aggregateCase{kind: "Widget", members: []member{{live: live}}, readiness: isReady, want: `pods: 2`}.
			check(t, withScripts(t, Custom{HasStatus: true}, scripts{StatusReflection: reflectStatus}))
	})
	t.Run("no status subresource", func(t *testing.T) {
		aggregateCase{kind: "Widget", source: source, members: []member{{live: live}}, readiness: isReady, want: `pods: 2, applied: 1, conditions: Ready=True`}.
			check(t, Custom{InlineStatus: true, Scripts: custom.Scripts})
	})
	t.Run("no status subresource, and no script that aggregates", func(t *testing.T) {
		aggregateCase{kind: "Widget", members: []member{{live: live}}, readiness: isReady}.
			check(t, withScripts(t, Custom{InlineStatus: true}, scripts{StatusReflection: reflectStatus}))
	})
	t.Run("no CRD", func(t *testing.T) {
		aggregateCase{kind: "Widget", members: []member{{live: live}}, readiness: isReady}.check(t, Custom{Scripts: custom.Scripts})
	})
}

func TestAFailingScriptIsNamed(t *testing.T) {
	live := object(t, "Widget", ``)
	data, err := live.MarshalJSON()
	must(t, err)
	_, err = For(live.GroupVersionKind(), withScripts(t, Custom{}, scripts{StatusReflection: reflectStatus})).Observe(data)
	wantError(t, err, "statusReflection")
}
