package interpreter

import (
	"fmt"
	"strings"
	"testing"
)

// summary puts an observation in one line, less its Status.
func summary(o Observation) string {
	text := fmt.Sprintf("%s %d/%d", o.State, o.Serving, o.Ready)
	if !o.Observed {
		text += " unobserved"
	}
	if o.Finished {
		text += " finished"
	}
	return strings.TrimSpace(text + " " + o.Message)
}

func TestObserve(t *testing.T) {
	const (
		two      = `metadata: {generation: 2}, `
		timedOut = `conditions: [{type: Progressing, status: "False", reason: ProgressDeadlineExceeded, message: too slow}]`
		started  = `startTime: "2026-01-01T00:00:00Z"`
		podReady = `phase: Running, conditions: [{type: Ready, status: "True"}]`
	)
	for _, c := range []struct {
		kind, live string
		custom     Custom
		want       string
	}{
		{kind: "Deployment", live: two + `spec: {replicas: 2}, status: {observedGeneration: 2, replicas: 2, updatedReplicas: 2, readyReplicas: 2, availableReplicas: 2}`, want: "Ready 2/2"},
		{kind: "Deployment", live: two + `spec: {replicas: 2}, status: {observedGeneration: 2, replicas: 3, updatedReplicas: 2, readyReplicas: 3, availableReplicas: 2}`, want: "Progressing 2/3"},
		{kind: "Deployment", live: two + `status: {observedGeneration: 1, readyReplicas: 1, availableReplicas: 1, ` + timedOut + `}`, want: "Progressing 0/1 unobserved"},
		{kind: "Deployment", live: two + `status: {observedGeneration: 2, ` + timedOut + `}`, want: "RolloutFailed 0/0 too slow"},
		{kind: "Deployment", live: `status: {conditions: [{type: ReplicaFailure, status: "True", message: over quota}]}`, want: "Progressing 0/0 over quota"},
		{kind: "Deployment", live: `spec: {paused: true}`, want: "Progressing 0/0 the Deployment is paused"},
		{kind: "StatefulSet", live: `spec: {replicas: 3}, status: {replicas: 3, updatedReplicas: 1, readyReplicas: 3, availableReplicas: 3}`, want: "Progressing 3/3"},
		{kind: "StatefulSet", live: `spec: {replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}}, status: {replicas: 3, updatedReplicas: 1, readyReplicas: 3, availableReplicas: 3}`, want: "Ready 3/3"},
		{kind: "StatefulSet", live: `spec: {updateStrategy: {type: OnDelete}}, status: {replicas: 1, readyReplicas: 1, availableReplicas: 1}`, want: "Ready 1/1"},
		{kind: "ReplicaSet", live: `status: {conditions: [{type: ReplicaFailure, status: "True", message: over quota}]}`, want: "Progressing 0/0 over quota"},
		{kind: "DaemonSet", live: two, want: "Progressing 0/0 unobserved"},
		{kind: "DaemonSet", live: `status: {desiredNumberScheduled: 3, updatedNumberScheduled: 2, numberAvailable: 3}`, want: "Progressing 0/0"},
		{kind: "DaemonSet", live: `spec: {updateStrategy: {type: OnDelete}}, status: {desiredNumberScheduled: 3, numberAvailable: 3}`, want: "Ready 1/1"},
		{kind: "Job", want: "Progressing 0/0 unobserved"},
		{kind: "Job", live: `status: {` + started + `, active: 3, ready: 2}`, want: "Progressing 1/1"},
		{kind: "Job", live: `spec: {suspend: true}, status: {conditions: [{type: Suspended, status: "True"}]}`, want: "Progressing 0/0 the Job is suspended"},
		{kind: "Job", live: `status: {conditions: [{type: FailureTarget, status: "True"}]}`, want: "Progressing 0/0"},
		{kind: "Job", live: `status: {conditions: [{type: Failed, status: "True", reason: BackoffLimitExceeded}]}`, want: "RolloutFailed 0/0 finished BackoffLimitExceeded"},
		{kind: "Job", live: `metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}, status: {conditions: [{type: Complete, status: "True"}]}`, want: "Ready 1/1 finished"},
		{kind: "Pod", live: `status: {` + podReady + `}`, want: "Ready 1/1"},
		{kind: "Pod", live: two + `status: {observedGeneration: 1, ` + podReady + `}`, want: "Progressing 0/0 unobserved"},
		{kind: "Pod", live: `status: {phase: Pending, containerStatuses: [{name: c, state: {waiting: {message: no image}}}]}`, want: "Progressing 0/0 container c: no image"},
		{kind: "Pod", live: `status: {phase: Failed, message: evicted}`, want: "RolloutFailed 0/0 evicted"},
		{kind: "Pod", live: `spec: {restartPolicy: Never}, status: {` + podReady + `}`, want: "Progressing 1/1"},
		{kind: "Pod", live: `spec: {restartPolicy: Never}, status: {phase: Succeeded}`, want: "Ready 1/1 finished"},
		{kind: "Pod", live: `spec: {restartPolicy: Never}, status: {phase: Failed, containerStatuses: [{name: c, state: {terminated: {exitCode: 3}}}]}`, want: "RolloutFailed 0/0 finished container c exited with code 3"},
		{kind: "Service", live: `spec: {type: LoadBalancer}`, want: "Ready 1/1"},
		{kind: "Ingress", live: two, want: "Ready 1/1"},
		{kind: "PersistentVolumeClaim", live: `status: {phase: Pending}`, want: "Progressing 0/0 the claim is not bound yet"},
		{kind: "PersistentVolumeClaim", live: `status: {phase: Lost}`, want: "RolloutFailed 0/0 the claim has lost its volume"},
		{kind: "PodDisruptionBudget", live: two + `status: {observedGeneration: 1}`, want: "Progressing 0/0 unobserved"},
		{kind: "Namespace", live: `metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}`, want: "Progressing 0/0 the copy is being deleted"},
		{kind: "CustomResourceDefinition", want: "Progressing 0/0 the definition is not established yet"},
		{kind: "CustomResourceDefinition", live: `status: {conditions: [{type: Established, status: "True"}]}`, want: "Ready 1/1"},
		{kind: "CustomResourceDefinition", live: `status: {conditions: [{type: Established, status: "True"}, {type: NamesAccepted, status: "False", message: taken}]}`, want: "RolloutFailed 0/0 taken"},
		{kind: "Widget", custom: Custom{HasStatus: true}, live: two, want: "Ready 1/1"},
		{kind: "Widget", live: `status: {conditions: [{type: Ready, status: "False", message: soon}]}`, want: "Progressing 0/0 soon"},
		{kind: "Widget", live: `status: {conditions: [{type: Stalled, status: "True", message: never}]}`, want: "RolloutFailed 0/0 never"},
		{kind: "Widget", live: two + `status: {conditions: [{type: Ready, status: "True", observedGeneration: 1}]}`, want: "Progressing 0/0 unobserved"},
		{kind: "Widget", live: two + `status: {observedGeneration: "1"}`, want: "Progressing 0/0 unobserved"},
		{kind: "Widget", live: two + `status: {observedGeneration: "2", conditions: {odd: true}}`, want: "Ready 1/1"},
		{kind: "Widget", custom: scalable, want: "Progressing 0/0 unobserved"},
		{kind: "Widget", custom: scalable, live: `spec: {pool: {size: 3}}, status: {size: 2}`, want: "Progressing 0/0"},
		{kind: "Widget", custom: scalable, live: `spec: {pool: {size: 3}}, status: {size: 3, readyReplicas: 2}`, want: "Progressing 2/2"},
		{kind: "Widget", custom: scalable, live: `spec: {pool: {size: 3}}, status: {size: 3}`, want: "Ready 3/3"},
	} {
		t.Run(c.kind+"/"+c.want, func(t *testing.T) {
			live := object(t, c.kind, c.live)
			same(t, c.live, c.want, summary(observe(t, For(live.GroupVersionKind(), c.custom), live)))
		})
	}
}

func TestObservationOfASecretHoldsNoneOfIt(t *testing.T) {
	live := object(t, "Secret", `data: {password: aHVudGVyMg==}`)
	same(t, "observation", Observation{State: "Ready", Observed: true, Ready: 1, Serving: 1}, observe(t, interpreterOf(live), live))
}
