package interpreter

import (
	"fmt"
	"testing"
)

// rollout is a live Deployment or StatefulSet whose ready pods are all available.
func rollout(wanted, replicas, updated, ready int) string {
	return fmt.Sprintf(`spec: {replicas: %d}, status: {replicas: %d, updatedReplicas: %d, readyReplicas: %d, availableReplicas: %[4]d}`, wanted, replicas, updated, ready)
}

func TestAggregateReplicas(t *testing.T) {
	const (
		seven    = `metadata: {generation: 2}, spec: {replicas: 7}, status: {observedGeneration: 1}`
		underWay = `conditions: Available=False Progressing=True Ready=False Reconciling=True`
		failed   = `conditions: Available=False Progressing=False Ready=False Stalled=True`
		timedOut = `spec: {replicas: 5}, status: {conditions: [{type: Progressing, reason: ProgressDeadlineExceeded}]}`
	)
	five, two := member{share: 5, live: rollout(5, 5, 5, 5)}, member{share: 2, live: rollout(2, 2, 2, 2)}
	for _, c := range []aggregateCase{
		{name: "a late member holds back the generation", members: []member{five, {share: 2, stale: true, live: two.live}}, readiness: isUnderWay,
			want: `observedGeneration: 1, replicas: 7, updatedReplicas: 5, readyReplicas: 7, availableReplicas: 7, ` + underWay},
		{name: "an old pod lingers", members: []member{five, {share: 2, live: rollout(2, 3, 2, 3)}}, readiness: isUnderWay,
			want: `observedGeneration: 2, replicas: 8, updatedReplicas: 7, readyReplicas: 7, availableReplicas: 7, ` + underWay},
		{name: "a silent member is not ready", members: []member{five, {share: 2, silent: true, live: two.live}}, readiness: isUnderWay,
			want: `observedGeneration: 1, replicas: 7, updatedReplicas: 7, readyReplicas: 5, availableReplicas: 5, unavailableReplicas: 2, ` + underWay},
		{name: "one member's surplus does not make up for another", members: []member{{share: 5, live: rollout(9, 9, 9, 8)}, {share: 2, live: rollout(2, 2, 2, 0)}}, readiness: isUnderWay,
			want: `observedGeneration: 2, replicas: 7, updatedReplicas: 7, readyReplicas: 5, availableReplicas: 5, unavailableReplicas: 2, ` + underWay},
		{name: "an override asks for fewer", members: []member{{share: 5, live: rollout(0, 0, 0, 0)}, two}, readiness: isReady,
			want: `observedGeneration: 2, replicas: 7, updatedReplicas: 7, readyReplicas: 7, availableReplicas: 7, conditions: Available=True Progressing=True Ready=True`},
		{name: "every replica waits for room", readiness: isUnderWay, want: `observedGeneration: 2, unavailableReplicas: 7, ` + underWay},
		{name: "full counts in a fleet that is not ready", members: []member{five, two}, readiness: isUnderWay,
			want: `observedGeneration: 1, replicas: 7, updatedReplicas: 7, readyReplicas: 7, availableReplicas: 7, ` + underWay},
		{name: "the worst duplicate speaks", duplicate: true, members: []member{{share: 7, live: rollout(7, 7, 7, 7)}, {share: 7, live: rollout(7, 8, 3, 6)}}, readiness: isUnderWay,
			want: `observedGeneration: 2, replicas: 8, updatedReplicas: 3, readyReplicas: 6, availableReplicas: 6, unavailableReplicas: 1, ` + underWay},
		{name: "a failure shows before later stages begin", members: []member{{share: 5, live: timedOut}, {share: 2, stale: true}}, readiness: wontRollOut,
			want: `observedGeneration: 2, unavailableReplicas: 7, ` + failed},
		{name: "an earlier revision's failure is not the fix's", members: []member{{share: 5, stale: true, live: timedOut}}, readiness: wontRollOut,
			want: `observedGeneration: 1, unavailableReplicas: 7, ` + failed},
	} {
		c.kind, c.source = "Deployment", seven
		t.Run(c.name, func(t *testing.T) { c.check(t, Custom{}) })
	}
}

func TestAggregateRuns(t *testing.T) {
	const (
		early, late = `"2026-01-01T00:00:00Z"`, `"2026-01-02T00:00:00Z"`
		now         = `"2026-03-01T12:00:00Z"`
		stopped     = `ready: 0, terminating: 0, `
		underWay    = `conditions: Ready=False Reconciling=True`
		complete    = `conditions: SuccessCriteriaMet=True Complete=True Ready=True`
		completed   = `status: {startTime: ` + early + `, completionTime: ` + late + `, active: 1, succeeded: 2, conditions: [{type: Complete, status: "True"}]}`
		container   = `name: c, image: "", imageID: "", restartCount: 0, lastState: {}`
		never       = `spec: {restartPolicy: Never, containers: [{name: c}]}, `
	)
	one := func(live string) []member { return []member{{share: 1, live: live}} }
	for _, c := range []aggregateCase{
		{name: "an older member's completion", kind: "Job", members: one(completed), readiness: isFinished,
			want: stopped + `startTime: ` + early + `, completionTime: ` + late + `, succeeded: 2, ` + complete},
		{name: "an older member's failure", kind: "Job", members: one(`status: {failed: 7, conditions: [{type: Failed, status: "True"}]}`), readiness: hasFailed,
			want: stopped + `startTime: ` + now + `, failed: 7, conditions: FailureTarget=True Failed=True Ready=False Stalled=True`},
		{name: "an end that is not recorded yet", kind: "Job", members: one(completed), readiness: isUnderWay,
			want: `startTime: ` + early + `, active: 1, ready: 0, succeeded: 2, ` + underWay},
		{name: "a halted rollout is no end", kind: "Job", members: one(``), readiness: isHalted, want: `ready: 0, conditions: Ready=False Stalled=True`},
		{name: "the copy is gone", kind: "Job", source: `status: {startTime: ` + early + `, active: 1}`, readiness: isFinished,
			want: stopped + `startTime: ` + early + `, completionTime: ` + now + `, ` + complete},
		{name: "a member's clock is behind", kind: "Job", source: `status: {startTime: ` + now + `}`, members: one(completed), readiness: isFinished,
			want: stopped + `startTime: ` + now + `, completionTime: ` + now + `, succeeded: 2, ` + complete},
		{name: "counts survive a move", kind: "Job", source: `status: {startTime: ` + early + `, succeeded: 3, failed: 2}`,
			members: one(`status: {startTime: ` + late + `, active: 1, ready: 2, succeeded: 1, conditions: [{type: Suspended, status: "False"}]}`), readiness: isUnderWay,
			want: `startTime: ` + early + `, active: 1, ready: 1, succeeded: 3, failed: 2, ` + underWay},
		{name: "an end stands", kind: "Job", source: `status: {conditions: [{type: Complete, status: "True"}]}`, members: one(`status: {active: 1}`), readiness: isUnderWay,
			want: `conditions: Complete=True`},
		{name: "indexes", kind: "Job", source: `spec: {completionMode: Indexed, completions: 4, backoffLimitPerIndex: 1}`,
			members: one(`status: {completedIndexes: "0,2-3", failedIndexes: "1,4"}`), readiness: isUnderWay, want: `ready: 0, completedIndexes: "0,2-3", ` + underWay},
		{name: "suspended", kind: "Job", source: `spec: {suspend: true}, status: {startTime: ` + early + `}`,
			members: one(`status: {conditions: [{type: Suspended, status: "True"}]}`), readiness: isUnderWay, want: `ready: 0, conditions: Suspended=True Ready=False Reconciling=True`},

		{name: "times never go back", kind: "CronJob", source: `status: {lastSuccessfulTime: ` + late + `, active: [{name: old}]}`, readiness: isReady,
			members: one(`status: {lastScheduleTime: ` + late + `, lastSuccessfulTime: ` + early + `, active: [{name: run, uid: u}]}`),
			want:    `lastScheduleTime: ` + late + `, lastSuccessfulTime: ` + late + `, active: [{name: run}]`},

		{name: "silent, with a sidecar", kind: "Pod", source: `spec: {containers: [{name: c}]}, status: {qosClass: Burstable}`, readiness: isUnderWay,
			members: []member{{silent: true, live: `status: {phase: Running, qosClass: Guaranteed, conditions: [{type: Ready, status: "True"}], containerStatuses: [{name: c, ready: true}, {name: proxy}]}`}},
			want:    `phase: Running, qosClass: Burstable, containerStatuses: [{` + container + `, state: {}, ready: false}], ` + underWay},
		{name: "started again elsewhere", kind: "Pod", source: never + `status: {containerStatuses: [{name: c, state: {terminated: {exitCode: 1}}}]}`, readiness: isUnderWay,
			members: one(never + `status: {phase: Running, conditions: [{type: Ready, status: "True"}], containerStatuses: [{name: c, state: {running: {}}}]}`),
			want: `phase: Running, conditions: Ready=True Reconciling=True,
				containerStatuses: [{` + container + `, ready: false, state: {terminated: {exitCode: 1, startedAt: null, finishedAt: null}}}]`},
		{name: "an end that is not recorded yet", kind: "Pod", source: never, members: one(never + `status: {phase: Succeeded}`), readiness: isUnderWay, want: `phase: Running, ` + underWay},
		{name: "succeeded", kind: "Pod", source: never, members: one(never + `status: {phase: Succeeded}`), readiness: isFinished, want: `phase: Succeeded, conditions: Ready=False`},
		{name: "failed", kind: "Pod", source: never, members: one(never + `status: {phase: Failed}`), readiness: hasFailed, want: `phase: Failed, conditions: Ready=False Stalled=True`},
	} {
		t.Run(c.kind+"/"+c.name, func(t *testing.T) { c.check(t, Custom{}) })
	}
}

func TestAggregateOtherKinds(t *testing.T) {
	const underWay = `conditions: Ready=False Reconciling=True`
	balancer := func(addresses string) string { return `status: {loadBalancer: {ingress: [` + addresses + `]}}` }
	bound := func(size string) member {
		return member{live: `status: {phase: Bound, capacity: {storage: ` + size + `}}`}
	}
	const budget = `status: {expectedPods: 3, desiredHealthy: 2, currentHealthy: 3, disruptionsAllowed: 1, disruptedPods: {p: "2026-01-01T00:00:00Z"}}`
	for _, c := range []aggregateCase{
		{name: "addresses merge", kind: "Service", source: `spec: {type: LoadBalancer}`, readiness: isReady,
			members: []member{{live: balancer(`{ip: 192.0.2.2}, {hostname: lb}`)}, {live: balancer(`{hostname: lb}`)}},
			want:    `loadBalancer: {ingress: [{ip: 192.0.2.2, ipMode: VIP}, {hostname: lb}]}, conditions: Ready=True`},
		{name: "only a copy is a load balancer", kind: "Service", members: []member{{live: balancer(`{hostname: lb}`)}}, readiness: isReady, want: `loadBalancer: {}, conditions: Ready=True`},
		{name: "the first address waits for the fleet", kind: "Ingress", members: []member{{live: balancer(`{hostname: a}`)}, {}}, readiness: isUnderWay, want: `loadBalancer: {}`},
		{name: "an unseen copy withdraws nothing", kind: "Ingress", source: balancer(`{hostname: b}`), members: []member{{live: balancer(`{hostname: a}`)}, {silent: true}}, readiness: isUnderWay,
			want: `loadBalancer: {ingress: [{hostname: a}, {hostname: b}]}`},
		{name: "a removed copy's address goes", kind: "Ingress", source: balancer(`{hostname: b}`), members: []member{{live: balancer(`{hostname: a}`)}}, readiness: isReady,
			want: `loadBalancer: {ingress: [{hostname: a}]}`},
		{name: "the smallest volume", kind: "PersistentVolumeClaim", members: []member{bound("2Gi"), bound("1Gi")}, readiness: isReady, want: `phase: Bound, capacity: {storage: 1Gi}, conditions: Ready=True`},
		{name: "one is unbound", kind: "PersistentVolumeClaim", members: []member{bound("2Gi"), {}}, readiness: isUnderWay, want: `phase: Pending, capacity: {storage: 2Gi}, ` + underWay},
		{name: "it stays bound", kind: "PersistentVolumeClaim", source: bound("1Gi").live, members: []member{{silent: true}}, readiness: isUnderWay, want: `phase: Bound, capacity: {storage: 1Gi}, ` + underWay},
		{name: "sums", kind: "PodDisruptionBudget", members: []member{{live: budget}, {live: budget, silent: true}}, readiness: isUnderWay,
			want: `expectedPods: 6, desiredHealthy: 4, currentHealthy: 3, disruptionsAllowed: 1, conditions: Reconciling=True DisruptionAllowed=True`},
		{name: "sums", kind: "HorizontalPodAutoscaler", source: `metadata: {generation: 3}`, readiness: isReady,
			members: []member{{live: `status: {currentReplicas: 1, desiredReplicas: 2, conditions: [{type: AbleToScale, status: "True"}]}`}, {live: `status: {currentReplicas: 3, desiredReplicas: 3}`}},
			want:    `observedGeneration: 3, currentReplicas: 4, desiredReplicas: 5, currentMetrics: null, conditions: AbleToScale=True Ready=True`},
		{name: "left to the hub", kind: "CustomResourceDefinition", readiness: isUnderWay},
		{name: "left to the hub", kind: "Namespace", readiness: isUnderWay},
		{name: "no status subresource", kind: "Widget", members: []member{{live: `status: {a: b}`}}, readiness: isUnderWay},
	} {
		t.Run(c.kind+"/"+c.name, func(t *testing.T) { c.check(t, Custom{}) })
	}
}

func TestAggregateCustomKind(t *testing.T) {
	const (
		source = `metadata: {generation: 4}, spec: {pool: {size: 5}}, status: {observedGeneration: 3}`
		good   = `spec: {pool: {size: 3}}, status: {observedGeneration: 9, phase: Good, size: 3, readyReplicas: 3, conditions: [{type: Ready, status: "True"}, {type: Warm, status: "True"}]}`
		slow   = `spec: {pool: {size: 2}}, status: {observedGeneration: 8, phase: Slow, size: 2, conditions: [{type: Ready, status: "False"}]}`
	)
	for _, c := range []aggregateCase{
		{name: "the worst copy leads", members: []member{{share: 3, live: good}, {share: 2, live: slow}}, readiness: isUnderWay,
			want: `observedGeneration: 4, phase: Slow, size: 5, readyReplicas: 3, conditions: Ready=False Warm=True`},
		{name: "a missing copy unsets Ready", members: []member{{share: 3, live: good}, {share: 2, stale: true}}, readiness: isUnderWay,
			want: `observedGeneration: 3, phase: Good, size: 3, readyReplicas: 3, conditions: Ready=False Warm=True`},
		{name: "halted", members: []member{{share: 3, live: good}, {share: 2, stale: true}}, readiness: isHalted,
			want: `observedGeneration: 4, phase: Good, size: 3, readyReplicas: 3, conditions: Ready=False Warm=True Stalled=True`},
		{name: "duplicates", duplicate: true, members: []member{{share: 5, live: good}, {share: 5, live: slow}}, readiness: isUnderWay,
			want: `observedGeneration: 4, phase: Slow, size: 2, readyReplicas: 0, conditions: Ready=False Warm=True`},
		{name: "a generation in a string", members: []member{{share: 5, live: `status: {observedGeneration: "9", size: 1}`}}, readiness: isReady, want: `observedGeneration: "4", size: 5`},
		{name: "nothing reported", readiness: isUnderWay, want: `observedGeneration: 4, conditions: Reconciling=True`},
	} {
		c.kind, c.source = "Widget", source
		t.Run(c.name, func(t *testing.T) { c.check(t, scalable) })
	}

	t.Run("a status that nobody writes", func(t *testing.T) {
		aggregateCase{kind: "Widget", source: `status: {conditions: [{type: Reconciling, status: "True"}]}`, members: []member{{live: `spec: {}`}}, readiness: isReady}.
			check(t, Custom{HasStatus: true})
	})
}
