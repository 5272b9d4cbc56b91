package e2e_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

const (
	statusSubresource = "status: {}"
	readyCondition    = `{.status.conditions[?(@.type=="Ready")].status}`
)

// luaScripts holds the script for each key of a ResourceInterpreter's customizations.
type luaScripts map[string]string

func (l luaScripts) String() (fields string) {
	for key, text := range l {
		fields += fmt.Sprintf("%s: {luaScript: %q}, ", key, text)
	}
	return "customizations: {" + fields + "}"
}

// teachKind declares a kind of the scene's own in region-a and region-b, with
// scripts, and places its objects there.
func (s *scene) teachKind(kind string, scripts luaScripts) (apiVersion string, interpreter tracked) {
	s.Helper()
	apiVersion = s.declareKind(s.ownGroup(), kind, statusSubresource, a, b)
	interpreter = s.submitOwn("ResourceInterpreter", s.namespace, "target: {apiVersion: %s, kind: %s}, %s", apiVersion, kind, scripts)
	s.submitPolicy(apiVersion, kind, "clusterNames: [region-a, region-b]")
	return apiVersion, interpreter
}

func TestAKindWithAScaleSubresourceNeedsNoScript(t *testing.T) {
	s := parallel(t)
	apiVersion := s.declareKind(s.ownGroup(), "Pool", "status: {}, scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}", a, b)
	s.submitPolicy(apiVersion, "Pool", "clusterNames: [region-a, region-b]")
	pool := s.submit(apiVersion, "Pool", "pool", "spec: {size: 4}")
	report := func(member string, size, ready int, conditions string) {
		pool.reportFrom(member, fmt.Sprintf("observedGeneration: $generation, size: %d, readyReplicas: %d, conditions: [%s]", size, ready, conditions))
	}
	const (
		ready, unready = `{type: Ready, status: "True"}`, `{type: Ready, status: "False", message: starting}`
		counts         = "{.status.readyReplicas} of {.status.size} " + readyCondition
	)
	pool.awaitFields("{.spec.size}", byCluster{a: "2", b: "2"})
	pool.awaitKstatus(kstatus.InProgressStatus)
	report(a, 2, 2, ready)
	report(b, 2, 1, unready)
	pool.awaitFields(counts, byCluster{hub: "3 of 4 False"})
	report(b, 2, 2, ready)
	pool.awaitFields(counts, byCluster{hub: "4 of 4 True"})
	s.must(pool.kstatusIs(kstatus.CurrentStatus))

	s.kubectl(hub, "scale", "pools."+s.ownGroup(), "pool", "--replicas=6")
	pool.awaitFields("{.spec.size}", byCluster{a: "3", b: "3"})
	s.must(pool.kstatusIs(kstatus.InProgressStatus))
	report(a, 3, 3, ready)
	report(b, 3, 2, unready+`, {type: Stalled, status: "True", message: out of licences}`)
	pool.awaitKstatus(kstatus.FailedStatus)
	pool.awaitStalled(b, "out of licences")
	report(b, 3, 3, ready)
	pool.awaitKstatus(kstatus.CurrentStatus)
	pool.assertFields(counts+" {.status.observedGeneration}", byCluster{hub: "6 of 6 True 2"})
}

// workerScripts has a script for each operation of a kind that is divided.
func workerScripts() luaScripts {
	return luaScripts{
		"replicaResource": `function GetReplicas(w)
			return w.spec.size, {resourceRequest = w.spec.each}
		end`,
		"replicaRevision": `function ReviseReplica(w, size)
			w.spec.size = size
			return w
		end`,
		"retention": `function Retain(w, observed)
			w.spec.token = observed.spec.token
			return w
		end`,
		"dependencyInterpretation": `function GetDependencies(w)
			return {{apiVersion = "v1", kind = "ConfigMap", name = w.spec.settings or "absent"}}
		end`,
		"healthInterpretation": `function InterpretHealth(w)
			return w.spec.unwatched or w.status ~= nil and w.status.running == w.spec.size
		end`,
		"statusReflection": `function ReflectStatus(w)
			return {busy = w.status and w.status.running or 0}
		end`,
		"statusAggregation": `function AggregateStatus(w, items)
			local busy, healthy = 0, {}
			for _, item in ipairs(items or {}) do
				busy = busy + (item.status and item.status.busy or 0)
				if item.health == "Healthy" then table.insert(healthy, item.clusterName) end
			end
			w.status = {busy = busy, healthy = table.concat(healthy, ",")}
			return w
		end`,
	}
}

func TestScriptsTeachAKindEveryOperation(t *testing.T) {
	s := parallel(t)
	s.addSlots(a, 10)
	s.addSlots(b, 10)
	apiVersion, _ := s.teachKind("Worker", workerScripts())
	settings := s.submit("v1", "ConfigMap", "settings", "data: {pace: slow}")
	worker := s.submit(apiVersion, "Worker", "worker", `spec: {size: 4, each: {%s: "2"}, settings: settings, token: blank, task: sort}`, s.slots())
	worker.awaitFields("{.spec.size}", byCluster{a: "2", b: "2"})
	settings.assertFields("{.data.pace}", byCluster{a: "slow", b: "slow"})
	s.awaitSlotsTaken(a, 4)

	const summary = "{.status.busy} {.status.healthy}"
	worker.reportFrom(a, "running: 2")
	worker.reportFrom(b, "running: 1")
	worker.awaitFields(summary, byCluster{hub: "3 region-a"})
	s.must(worker.kstatusIs(kstatus.InProgressStatus))
	worker.reportFrom(b, "running: 2")
	worker.awaitFields(summary, byCluster{hub: "4 region-a,region-b"})
	worker.awaitKstatus(kstatus.CurrentStatus)

	since := time.Now()
	s.patch(a, worker.in(a), "spec: {token: issued}")
	s.awaitProbes(a)
	s.assertNoWrites(since, a, b)
	worker.edit("task: count")
	worker.awaitFields("{.spec.task} {.spec.token}", byCluster{a: "count issued", b: "count blank"})
}

func TestComponentsGoWholeToOneClusterAndAreCharged(t *testing.T) {
	s := parallel(t)
	s.addSlots(a, 6)
	s.addSlots(b, 4, 4)
	apiVersion, _ := s.teachKind("Pipeline", luaScripts{
		"componentResource": fmt.Sprintf(`function GetComponents(p)
			return {
				{name = "head", replicas = 1, replicaRequirements = {resourceRequest = {[%[1]q] = "1"}}},
				{name = "hands", replicas = p.spec.size, replicaRequirements = {resourceRequest = {[%[1]q] = "2"}}},
			}
		end`, s.slots()),
	})
	first := s.submit(apiVersion, "Pipeline", "first", "spec: {size: 3}")
	first.awaitFields("{.spec.size}", byCluster{b: "3"})
	first.binding().assertFields("{.spec.clusters[*].name}: {.spec.components[*].name}", byCluster{hub: "region-b: head hands"})
	first.binding().awaitCondition(v1alpha1.ReasonProgressing, "region-b: in progress")
	s.awaitSlotsTaken(b, 7)

	// The fleet has seven slots left, but no one cluster has.
	second := s.submit(apiVersion, "Pipeline", "second", "spec: {size: 3}")
	second.binding().awaitCondition(v1alpha1.ReasonInsufficientCapacity, string(s.slots()))
	s.delete(hub, first.in(hub))
	second.awaitFields("{.spec.size}", byCluster{b: "3"})
	s.assertNoWrites(time.Time{}, a)
}

func TestTheLibraryKnowsACertificate(t *testing.T) {
	s := parallel(t)
	apiVersion := s.declareKind("cert-manager.io", "Issuer", statusSubresource, a, b)
	s.declareKind("cert-manager.io", "Certificate", statusSubresource, a, b)
	s.submitPolicy(apiVersion, "Certificate", "clusterNames: [region-a, region-b]")
	issuer := s.submit(apiVersion, "Issuer", "house", "spec: {ca: {secretName: root}}")
	certificate := s.submit(apiVersion, "Certificate", "shop", "spec: {secretName: shop, issuerRef: {name: house}}")
	certificate.awaitFields("{.spec.secretName}", byCluster{a: "shop", b: "shop"})
	issuer.assertFields("{.spec.ca.secretName}", byCluster{a: "root", b: "root"})

	const issued = `conditions: [{type: Ready, status: "True", observedGeneration: $generation}], notAfter: `
	certificate.reportFrom(a, issued+`"2031-01-01T00:00:00Z"`)
	certificate.awaitFields("{.status.notAfter} "+readyCondition, byCluster{hub: "2031-01-01T00:00:00Z False"})
	certificate.reportFrom(b, issued+`"2030-01-01T00:00:00Z"`)
	s.kubectl(hub, "wait", "--for=condition=Ready", "--timeout=-1s", "certificates.cert-manager.io/shop")
	certificate.assertFields("{.status.notAfter}", byCluster{hub: "2030-01-01T00:00:00Z"})
}

// misbehaving returns a script with a statement on its second line, which runs for objects that are odd.
func misbehaving(key, statement string) luaScripts {
	head, body, _ := strings.Cut(workerScripts()[key], "\n")
	return luaScripts{key: head + "\nif w.spec.odd then " + statement + " end\n" + body}
}

func TestAFailingScriptStallsOnlyItsOwnObjects(t *testing.T) {
	s := parallel(t)
	apiVersion, interpreter := s.teachKind("Worker", workerScripts())
	odd := s.submit(apiVersion, "Worker", "odd", "spec: {size: 2, unwatched: true, odd: true, task: none}")
	plain := s.submit(apiVersion, "Worker", "plain", "spec: {size: 2, unwatched: true, task: none}")
	odd.binding().awaitCondition(v1alpha1.ReasonAvailable)

	const loop, glutton = "while true do end", `local t = {} for i = 1, 1e6 do t[i] = string.rep("x", 1e6) .. i end`
	for i, fault := range []struct{ key, statement, message string }{
		{"replicaResource", loop, ""}, // On a busy machine it runs out of time before it runs out of steps.
		{"replicaResource", glutton, "memory"},
		{"replicaResource", `return "many"`, "not a number"},
		{"replicaRevision", `w.metadata.name = "other" return w`, "name"},
		{"dependencyInterpretation", "return 7", "a number"},
		{"retention", "return nil", "nil"},
		{"healthInterpretation", `return "well"`, "a string"},
		{"statusReflection", `error("no status")`, "no status"},
		{"statusAggregation", loop, ""},
	} {
		task := fmt.Sprint("task-", i)
		interpreter.edit("%s", misbehaving(fault.key, fault.statement))
		interpreter.awaitCondition(v1alpha1.ReasonActive)
		odd.edit("task: %s", task)
		plain.edit("task: %s", task)
		odd.awaitStalled(fmt.Sprintf("interpreter %s, script %s, line 2", interpreter.Name, fault.key), fault.message)
		plain.awaitFields("{.spec.task}", byCluster{a: task, b: task})
		plain.binding().awaitCondition(v1alpha1.ReasonAvailable)

		interpreter.edit("%s", workerScripts())
		odd.awaitFields("{.spec.task} {.spec.size}", byCluster{a: task + " 1", b: task + " 1"})
		odd.binding().awaitCondition(v1alpha1.ReasonAvailable)
	}

	// A script that does not compile stalls its whole kind, and no other.
	interpreter.edit("%s", misbehaving("retention", "= ="))
	interpreter.awaitCondition(v1alpha1.ReasonInvalidSpec, "script retention, line 2")
	plain.edit("task: last")
	plain.awaitStalled("script retention, line 2")
	s.workload("web", "clusterNames: [region-a]").awaitReady(shares{a: 1})
	s.assert(plain.field(a, "{.spec.task}") != "last", "it was delivered without its scripts")
	interpreter.edit("%s", workerScripts())
	plain.awaitFields("{.spec.task}", byCluster{a: "last", b: "last"})
	s.assertNoDeleteReached(a, b)
}

func TestAnObjectRecoversWhenThePauseOfItsScriptEnds(t *testing.T) {
	s := parallel(t)
	scripts := workerScripts()
	maps.Copy(scripts, misbehaving("replicaResource", `string.rep("x", 1e9)`))
	apiVersion, _ := s.teachKind("Worker", scripts)
	// Five in a row pause the function for all.
	var odd []tracked
	for i := range 5 {
		odd = append(odd, s.submit(apiVersion, "Worker", fmt.Sprint("odd-", i), "spec: {size: 1, odd: true}"))
		odd[i].awaitStalled("script replicaResource, line 2")
	}
	plain := s.submit(apiVersion, "Worker", "plain", "spec: {size: 2, unwatched: true}")
	plain.awaitStalled("script replicaResource, line 2")
	for _, worker := range odd {
		s.delete(hub, worker.in(hub))
	}
	plain.binding().awaitCondition(v1alpha1.ReasonAvailable)
}

const restartsWithFailingScripts = 4

func (u *upheaval) failingDependencies(s *scene) {
	script := func(statement string) luaScripts {
		return luaScripts{"dependencyInterpretation": "function GetDependencies(route)\n" + statement + "\nend"}
	}
	good := script(`return {{apiVersion = "v1", kind = "Service", name = route.spec.service}}`)
	apiVersion, interpreter := s.teachKind("Route", good)
	var routes, services []tracked
	for i := range 10 {
		name := fmt.Sprint("shop-", i)
		services = append(services, s.submit("v1", "Service", name, "spec: {ports: [{port: 80}]}"))
		routes = append(routes, s.submit(apiVersion, "Route", name, "spec: {service: %s}", name))
	}
	for _, route := range routes {
		route.awaitFields("{.spec.service}", byCluster{a: route.Name, b: route.Name})
	}

	since := time.Now()
	for i := range restartsWithFailingScripts {
		// Each fault has a word of its own, to show that the new manager has met it.
		word := fmt.Sprint("fault", i)
		s.await(u.downs[i])
		interpreter.edit("%s", script(fmt.Sprintf([]string{`error("%s")`, "return 1 %s"}[i%2], word)))
		s.await(u.ups[i])
		for _, route := range routes {
			route.awaitStalled("script dependencyInterpretation, line 2", word)
		}
	}
	interpreter.edit("%s", good)
	for i, route := range routes {
		route.binding().awaitCondition(v1alpha1.ReasonAvailable)
		services[i].assertFields("{.spec.ports[0].port}", byCluster{a: "80", b: "80"})
	}
	s.assertNoWrites(since, a, b)
}
