package delivery

import (
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/render"
)

const deploymentWork = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop, labels: {app: web}, finalizers: [example.com/keep]}
status: {}
spec:
  strategy: {}
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}, annotations: {}}
    spec:
      tolerations: [{key: dedicated, operator: Exists}]
      nodeSelector: {}
      securityContext: {}
      volumes: [{name: scratch, emptyDir: {}}]
      containers:
      - name: main
        image: nginx:1.27
        args: [--quiet]
        env: [{name: MODE, value: fast}, {name: "A<B", value: "yes"}]
        ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP, name: dns}]
        resources: {requests: {cpu: 100m}}
`

// edited applies a work and has someone edit it, both through the API server's own field manager.
func edited(t *testing.T, work *unstructured.Unstructured, edit func(*appsv1.Deployment)) (before, after *members.Copy) {
	t.Helper()
	kind, s := work.GroupVersionKind(), scheme.Scheme
	manager, err := managedfields.NewDefaultFieldManager(applyconfigurations.NewTypeConverter(s), s, s, s, kind, kind.GroupVersion(), "", nil)
	if err != nil {
		t.Fatal(err)
	}
	copyOf := func(object runtime.Object, err error) (*appsv1.Deployment, *members.Copy) {
		deployment, ok := object.(*appsv1.Deployment)
		if err != nil || !ok {
			t.Fatalf("got %T, %v", object, err)
		}
		return deployment, &members.Copy{JSON: []byte(encode(deployment)), Managers: slices.Clone(deployment.ManagedFields)}
	}
	live, before := copyOf(manager.Apply(&appsv1.Deployment{}, work.DeepCopy(), v1alpha1.FieldManager, true))
	next := live.DeepCopy()
	edit(next)
	_, after = copyOf(manager.Update(live, next, "kubectl"))
	return before, after
}

func TestEmptyMapsThatAtollDoesNotOwnAreNoDrift(t *testing.T) {
	work := parse(t, deploymentWork)
	_, restarted := edited(t, work, func(d *appsv1.Deployment) {
		d.Spec.Template.Annotations = map[string]string{"kubectl.kubernetes.io/restartedAt": "now"}
		d.Spec.Template.GenerateName = "web-"
	})
	if lost := lostFields(work, restarted.Managers); len(lost) > 0 {
		t.Errorf("after a restart by hand: %v", lost)
	}

	work = parse(t, "{apiVersion: example.com/v1, kind: Widget, spec: {size: 1, options: {}, limits: {cpu: {}}}, status: {}}")
	unrecorded := []metav1.ManagedFieldsEntry{
		managedBy(v1alpha1.FieldManager, `{"f:spec":{"f:size":{}}}`),
		managedBy("operator", `{"f:metadata":{"f:finalizers":{}}}`),
	}
	if lost := lostFields(work, unrecorded); len(lost) > 0 {
		t.Errorf("where the server recorded none: %v", lost)
	}
}

func managedBy(manager, fields string) metav1.ManagedFieldsEntry {
	return metav1.ManagedFieldsEntry{Manager: manager, Operation: metav1.ManagedFieldsOperationApply, FieldsV1: metav1.NewFieldsV1(fields)}
}

func parse(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(text), object); err != nil {
		t.Fatal(err)
	}
	return object
}

func TestDrift(t *testing.T) {
	work := parse(t, deploymentWork)
	type deployment = *appsv1.Deployment
	first := func(d deployment) *corev1.Container { return &d.Spec.Template.Spec.Containers[0] }
	const changed, removed, container = `the field manager "kubectl" changed `, "someone removed ", ".spec.template.spec.containers[0]"
	for name, e := range map[string]struct {
		edit func(deployment)
		want string
	}{
		"untouched": {func(deployment) {}, ""},
		"others' additions": {func(d deployment) {
			d.Labels["team"], d.Spec.RevisionHistoryLimit = "shop", new(int32(3))
			first(d).Env = append(first(d).Env, corev1.EnvVar{Name: "PROXY"})
			d.Spec.Template.Spec.Containers = slices.Insert(d.Spec.Template.Spec.Containers, 0, corev1.Container{Name: "mesh"})
		}, ""},
		"scaled":                {func(d deployment) { d.Spec.Replicas = new(int32(5)) }, changed + ".spec.replicas"},
		"a new image":           {func(d deployment) { first(d).Image = "nginx:1" }, changed + container + ".image"},
		"an atomic list":        {func(d deployment) { first(d).Args = []string{"--loud"} }, changed + container + ".args[0]"},
		"one of two like ports": {func(d deployment) { first(d).Ports[1].Name = "udp" }, changed + container + ".ports[1].name"},
		"a variable removed":    {func(d deployment) { first(d).Env = first(d).Env[1:] }, removed + container + ".env[0].name"},
		"requests removed":      {func(d deployment) { first(d).Resources.Requests = nil }, removed + container + ".resources.requests.cpu"},
		"all labels removed":    {func(d deployment) { d.Labels = nil }, removed + ".metadata.labels.app"},
		"an empty map swapped": {func(d deployment) {
			d.Spec.Template.Spec.Volumes[0].VolumeSource = corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: "/data"}}
		}, changed + ".spec.template.spec.volumes[0].emptyDir"},
		"an empty atomic map set": {func(d deployment) {
			d.Spec.Template.Spec.NodeSelector = map[string]string{"disk": "ssd"}
		}, changed + ".spec.template.spec.nodeSelector"},
		"empty maps added to": {func(d deployment) {
			d.Spec.Strategy.Type, d.Spec.Template.Spec.Volumes[0].EmptyDir.Medium = appsv1.RecreateDeploymentStrategyType, corev1.StorageMediumMemory
		}, ""},
		"a set's item removed": {func(d deployment) { d.Finalizers = nil }, removed + ".metadata.finalizers[0]"},
	} {
		t.Run(name, func(t *testing.T) {
			before, after := edited(t, work, e.edit)
			var got string
			if len(lostFields(work, after.Managers)) > 0 {
				got = wanted{Work: render.Work{Object: work}}.describeDrift(after)
			}
			if got != e.want {
				t.Errorf("got %q, want %q", got, e.want)
			}
			if same := hashOwned(before.Managers) == hashOwned(after.Managers); same != (e.want == "") {
				t.Errorf("the hash of owned fields is the same: %t", same)
			}
		})
	}
}
