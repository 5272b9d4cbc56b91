package interpreter

import (
	"fmt"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
)

const (
	podSpec     = `priorityClassName: high, containers: [{name: c, resources: {limits: {cpu: 2}}, envFrom: [{configMapRef: {name: env}}]}]`
	podTemplate = `template: {metadata: {labels: {app: a}}, spec: {` + podSpec + `}}`
)

var scalable = Custom{HasStatus: true, Scale: &apiextensionsv1.CustomResourceSubresourceScale{SpecReplicasPath: ".spec.pool.size", StatusReplicasPath: ".status.size"}}

// describe puts a manifest's needs and dependencies in one line.
func describe(t tester, in Interpreter, manifest *unstructured.Unstructured) string {
	t.Helper()
	needs, err := in.Needs(manifest)
	must(t, err)
	words := []string{[]string{"everywhere", "divisible", "indivisible"}[needs.Division]}
	for _, c := range needs.Components {
		words = append(words, fmt.Sprintf("%s%dx%s", c.Name, c.Replicas, c.Requirements.Requests.Cpu()))
	}
	for _, set := range needs.PodLabels {
		words = append(words, labels.Set(set).String())
	}
	words = append(words, needs.PriorityClassName)
	if needs.Stateful {
		words = append(words, "stateful")
	}
	if needs.Once {
		words = append(words, "once")
	}
	dependencies, err := in.Dependencies(manifest)
	must(t, err)
	for _, d := range dependencies {
		words = append(words, "<"+d.String()+">")
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func TestNeedsAndDependencies(t *testing.T) {
	const jobLabels = "app=a,batch.kubernetes.io/job-name=web,job-name=web"
	for _, c := range []struct {
		kind, manifest string
		custom         Custom
		want           string
	}{
		{kind: "Deployment", manifest: `spec: {replicas: 3, ` + podTemplate + `}`, want: "divisible 3x2 app=a high <ConfigMap shop/env>"},
		{kind: "Deployment", manifest: `spec: {strategy: {type: Recreate}}`, want: "divisible 1x0 stateful"},
		{kind: "Deployment", manifest: `spec: {template: {spec: {volumes: [{persistentVolumeClaim: {claimName: d}}]}}}`, want: "divisible 1x0 stateful <PersistentVolumeClaim shop/d>"},
		{kind: "ReplicaSet", manifest: `spec: {replicas: 0, template: {spec: {volumes: [{ephemeral: {}}]}}}`, want: "divisible 0x0"},
		{kind: "ReplicationController", manifest: `spec: {replicas: 2, selector: {app: a}}`, want: "divisible 2x0"},
		{kind: "StatefulSet", manifest: `spec: {replicas: 3}`, want: "divisible 3x0 stateful"},
		{kind: "DaemonSet", manifest: `spec: {` + podTemplate + `}`, want: "everywhere app=a high <ConfigMap shop/env>"},
		{kind: "Job", manifest: `spec: {parallelism: 8, completions: 3, ` + podTemplate + `}`, want: "indivisible 3x2 " + jobLabels + " high stateful once <ConfigMap shop/env>"},
		{kind: "Job", manifest: `spec: {parallelism: 8, manualSelector: true}`, want: "indivisible 8x0 stateful once"},
		{kind: "Job", manifest: `spec: {suspend: true, manualSelector: true}`, want: "indivisible 0x0 stateful once"},
		{kind: "CronJob", manifest: `spec: {jobTemplate: {spec: {parallelism: 2, ` + podTemplate + `}}}`, want: "indivisible 2x2 app=a high stateful <ConfigMap shop/env>"},
		{kind: "Pod", manifest: `metadata: {labels: {app: a}}, spec: {restartPolicy: Always, ` + podSpec + `}`, want: "indivisible 1x2 app=a high stateful <ConfigMap shop/env>"},
		{kind: "Pod", manifest: `spec: {restartPolicy: OnFailure}`, want: "indivisible 1x0 stateful once"},
		{kind: "PersistentVolumeClaim", want: "everywhere stateful"},
		{kind: "Ingress", manifest: `spec: {tls: [{secretName: tls}, {hosts: [a]}, {secretName: tls}]}`, want: "everywhere <Secret shop/tls>"},
		{kind: "ServiceAccount", manifest: `imagePullSecrets: [{name: pull}], secrets: [{name: token}]`, want: "everywhere <Secret shop/pull>"},
		{kind: "Secret", manifest: `type: kubernetes.io/service-account-token, metadata: {annotations: {kubernetes.io/service-account.name: a}}`, want: "everywhere <ServiceAccount shop/a>"},
		{kind: "Widget", manifest: `spec: {replicas: 3, template: "Hello"}`, want: "everywhere"},
		{kind: "Widget", manifest: `spec: {` + podTemplate + `}`, want: "everywhere app=a high <ConfigMap shop/env>"},
		{kind: "Widget", custom: scalable, want: "divisible 1x0"},
		{kind: "Widget", custom: scalable, manifest: `spec: {pool: {size: 4}, volumeClaimTemplates: [{}], ` + podTemplate + `}`, want: "divisible 4x2 app=a high stateful <ConfigMap shop/env>"},
	} {
		t.Run(c.kind+"/"+c.want, func(t *testing.T) {
			manifest := object(t, c.kind, c.manifest)
			same(t, "needs", c.want, describe(t, For(manifest.GroupVersionKind(), c.custom), manifest))
		})
	}
}

func TestBadReplicaCountsAreNamed(t *testing.T) {
	for _, size := range []string{"-1", "1.5", "many", "3000000000"} {
		manifest := object(t, "Widget", `spec: {pool: {size: `+size+`}}`)
		_, err := For(manifest.GroupVersionKind(), scalable).Needs(manifest)
		wantError(t, err, "spec.pool.size is "+size)
	}
}

func TestRevise(t *testing.T) {
	for kind, want := range map[string]string{"StatefulSet": `spec: {replicas: 0}`, "Widget": `spec: {replicas: 5, pool: {size: 0}}`} {
		manifest := object(t, kind, `spec: {replicas: 5}`)
		revised, err := For(manifest.GroupVersionKind(), scalable).Revise(manifest, 0)
		must(t, err)
		same(t, kind, object(t, kind, want).Object, revised.Object)
		same(t, "the manifest afterwards", object(t, kind, `spec: {replicas: 5}`).Object, manifest.Object)
	}
	for _, kind := range []string{"Job", "Widget"} {
		manifest := object(t, kind, ``)
		_, err := interpreterOf(manifest).Revise(manifest, 1)
		wantError(t, err, kind+" has no replica count")
	}
}
