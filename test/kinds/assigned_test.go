package kinds_test

import (
	"errors"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/conditions"
	"github.com/atoll-fleet/atoll/internal/interpreter"
)

func parse(t *testing.T, text string) object {
	t.Helper()
	o := &unstructured.Unstructured{}
	must(t, yaml.Unmarshal([]byte(text), o))
	return o
}

func (f fleet) testAllocations(t *testing.T) {
	const spec = `spec: {type: NodePort, ports: [{name: any, port: 80}, {name: chosen, port: 443, nodePort: 30044}]}}`
	created := parse(t, `{apiVersion: v1, kind: Service, metadata: {name: created}, `+spec)
	must(t, f.hub.Create(t.Context(), created))
	want := parse(t, `{apiVersion: v1, kind: Service, spec: {type: NodePort, sessionAffinity: None, externalTrafficPolicy: Cluster, internalTrafficPolicy: Cluster,
  ports: [{name: any, port: 80, protocol: TCP, targetPort: 80}, {name: chosen, port: 443, protocol: TCP, targetPort: 443, nodePort: 30044}]}}`)
	same(t, "a created Service", want.Object["spec"], manifestOf(t, created).Object["spec"])

	// An edit sends back all that the hub assigned.
	created.SetLabels(map[string]string{"edited": "yes"})
	must(t, f.hub.Update(t.Context(), created))
	same(t, "an edited Service", want.Object["spec"], manifestOf(t, created).Object["spec"])

	applied := get(t, f.hub, parse(t, `{apiVersion: v1, kind: Service, metadata: {name: balanced}}`))
	ports, _, err := unstructured.NestedSlice(manifestOf(t, applied).Object, "spec", "ports")
	must(t, err)
	wantPorts, _, err := unstructured.NestedSlice(want.Object, "spec", "ports")
	must(t, err)
	wantPorts[1].(map[string]any)["nodePort"] = int64(30043)
	same(t, "the ports of an applied Service", wantPorts, ports)
}

func (f fleet) testToken(t *testing.T) {
	secret := parse(t, `{apiVersion: v1, kind: Secret, metadata: {name: robot-token}}`)
	var onHub, inMember string
	eventually(t, func() error {
		onHub, _, _ = unstructured.NestedString(get(t, f.hub, secret).Object, "data", "token")
		inMember, _, _ = unstructured.NestedString(get(t, f.member, secret).Object, "data", "token")
		if onHub == "" || inMember == "" {
			return errors.New("a token has not been issued")
		}
		return nil
	})
	manifest := manifestOf(t, get(t, f.hub, secret))
	same(t, "the manifest has data", false, manifest.Object["data"] != nil)
	same(t, "the tokens are the same", false, onHub == inMember)
	f.applyAgain(t, manifest)
}

func (f fleet) testOlderJob(t *testing.T) {
	const running = `{"status": {"startTime": "2020-01-02T00:00:00Z", "active": 2, "succeeded": 1, "failed": 1}}`
	for name, c := range map[string]struct {
		live   string
		failed bool
	}{
		"completed": {live: `{"status": {"startTime": "2020-01-01T00:00:00Z", "completionTime": "2020-01-01T00:01:00Z", "active": 1,
			"uncountedTerminatedPods": {"succeeded": ["u"]}, "conditions": [{"type": "Complete", "status": "True"}]}}`},
		"failed": {live: `{"status": {"active": 1, "ready": 2, "conditions": [{"type": "Failed", "status": "True"}]}}`, failed: true},
	} {
		job := parse(t, `{apiVersion: batch/v1, kind: Job, metadata: {name: `+name+`}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: i}]}}}}`)
		must(t, f.hub.Create(t.Context(), job))
		copyOf := func(live string) interpreter.Copy {
			o, err := interpreterOf(job).Observe([]byte(live))
			must(t, err)
			return interpreter.Copy{Cluster: "older", Share: 1, Current: true, Observation: o}
		}
		verdict := conditions.Ready(v1alpha1.ReasonFinished, "")
		if c.failed {
			verdict = conditions.Stalled(v1alpha1.ReasonFailed, "")
		}
		f.report(t, job, underWay, copyOf(running))
		f.report(t, job, verdict, copyOf(c.live))
		f.report(t, job, underWay, copyOf(running))
	}
}

// testAdmission takes the member for a hub, since it runs more admission plugins and controllers.
func (f fleet) testAdmission(t *testing.T) {
	must(t, f.member.Create(t.Context(), parse(t, `{apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: disks.example.com,
  metadata: {name: usual, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}}`)))
	claim := parse(t, `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: defaulted}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`)
	must(t, f.member.Create(t.Context(), claim))
	eventually(t, func() error {
		if claim = get(t, f.member, claim); len(claim.GetAnnotations()) == 0 {
			return errors.New("the claim has not been handed to a provisioner")
		}
		return nil
	})
	want := parse(t, `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: defaulted, namespace: shop},
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, volumeMode: Filesystem}}`)
	same(t, "a claim", want, manifestOf(t, claim))

	pod := parse(t, `{apiVersion: v1, kind: Pod, metadata: {name: lone}}`)
	scheduled, untouched := manifestOf(t, get(t, f.member, pod)), manifestOf(t, get(t, f.hub, pod))
	same(t, "a pod that has been admitted and scheduled", untouched, scheduled)
}
