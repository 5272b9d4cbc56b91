package autoscale_test

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

const (
	usageAnnotation = "kwok.x-k8s.io/usage-cpu"
	central         = v1alpha1.CentralHPALabel + `: "true"`
)

// A target is a workload on the hub. Its pods have the label app with its name, and
// request 100m of CPU. Its HPA has its name too.
type target struct {
	scene
	kind schema.GroupVersionKind
	name string
}

// A blueprint describes a target. What is in YAML is in the flow style, without the outer braces.
type blueprint struct {
	name      string
	replicas  int
	usage     string
	placement string
}

func (p blueprint) template() string {
	return fmt.Sprintf(`{metadata: {labels: {app: %s}, annotations: {%s: %s}}, spec: {containers: [{name: app, image: nginx, resources: {requests: {cpu: 100m}}}]}}`,
		p.name, usageAnnotation, cmp.Or(p.usage, "1m"))
}

func (s scene) globalWorkload(p blueprint) target {
	s.Helper()
	s.apply(hub, `{apiVersion: atoll.io/v1alpha1, kind: GlobalWorkload, metadata: {name: %s}, spec: {replicas: %d, template: %s, %s}}`,
		p.name, p.replicas, p.template(), p.placement)
	return target{s, v1alpha1.GroupVersion.WithKind("GlobalWorkload"), p.name}
}

func (s scene) deployment(p blueprint) target {
	s.Helper()
	return s.placed(schema.GroupVersionKind{Group: "apps", Version: "v1", Kind: "Deployment"}, p)
}

// placed makes an object that has a Deployment's spec, and a policy for it.
func (s scene) placed(kind schema.GroupVersionKind, p blueprint) target {
	s.Helper()
	s.apply(hub, `{apiVersion: atoll.io/v1alpha1, kind: PropagationPolicy, metadata: {name: %[1]s}, spec: {resourceSelectors: [{apiVersion: %s, kind: %s, name: %[1]s}], %[4]s}}`,
		p.name, kind.GroupVersion(), kind.Kind, p.placement)
	s.apply(hub, "%s", p.manifest(kind))
	return target{s, kind, p.name}
}

func (p blueprint) manifest(kind schema.GroupVersionKind) string {
	return fmt.Sprintf(`{apiVersion: %s, kind: %s, metadata: {name: %s}, spec: {replicas: %d, selector: {matchLabels: {app: %[3]s}}, template: %[5]s}}`,
		kind.GroupVersion(), kind.Kind, p.name, p.replicas, p.template())
}

// halfCPU, perPod and external are metrics of an HPA.
const halfCPU = `type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}`

func perPod(metric string, average int) string {
	return fmt.Sprintf(`type: Pods, pods: {metric: {name: %s}, target: {type: AverageValue, averageValue: %d}}`, metric, average)
}

func external(metric, selector, goal string) string {
	return fmt.Sprintf(`type: External, external: {metric: {name: %s, selector: {matchLabels: {queue: orders, %s}}}, target: {%s}}`, metric, selector, goal)
}

func averageValue(n int) string { return fmt.Sprintf("type: AverageValue, averageValue: %d", n) }

// autoscale gives the target an HPA that acts on its first impulse, up or down.
func (w target) autoscale(labels string, lowest, highest int, metric string) {
	w.Helper()
	w.apply(hub, `
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: %s, labels: {%s}}
spec:
  scaleTargetRef: {apiVersion: %s, kind: %s, name: %[1]s}
  minReplicas: %[5]d
  maxReplicas: %d
  metrics: [{%s}]
  behavior: {scaleDown: {stabilizationWindowSeconds: 0}}`, w.name, labels, w.kind.GroupVersion(), w.kind.Kind, lowest, highest, metric)
}

func (w target) get(cluster string) (*unstructured.Unstructured, error) {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(w.kind)
	return object, clients[cluster].Get(w.Context(), w.key(w.name), object)
}

func replicasOf(object *unstructured.Unstructured) int {
	replicas, _, _ := unstructured.NestedInt64(object.Object, "spec", "replicas")
	return int(replicas)
}

// asks returns nil if the object on the hub has a count.
func (w target) asks(want int) error {
	object, err := w.get(hub)
	return cmp.Or(err, equal("the replicas of "+w.name, replicasOf(object), want))
}

// pods returns those that run in a member.
func (w target) pods(member string) ([]corev1.Pod, error) {
	var pods corev1.PodList
	err := clients[member].List(w.Context(), &pods, client.InNamespace(w.namespace), client.MatchingLabels{"app": w.name})
	return slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool {
		return pod.Status.Phase != corev1.PodRunning || pod.DeletionTimestamp != nil
	}), err
}

// runs returns nil if the hub has a count, and those members run that many pods between them, each at least one.
func (w target) runs(want int, in ...string) error {
	if err := w.asks(want); err != nil {
		return err
	}
	total := 0
	for _, member := range in {
		pods, err := w.pods(member)
		if err != nil || len(pods) == 0 {
			return errors.Join(fmt.Errorf("%s runs no pod", member), err)
		}
		total += len(pods)
	}
	return equal("running pods", total, want)
}

func (w target) awaitRunning(want int, in ...string) {
	w.Helper()
	w.eventually(fmt.Sprintf("%s runs %d replicas in %s", w.name, want, in), func() error { return w.runs(want, in...) })
}

// load sets the usage of the pods that a member has now, and not of later ones.
func (w target) load(member, usage string) {
	w.Helper()
	pods, err := w.pods(member)
	w.must(err)
	patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, usageAnnotation, usage))
	for _, pod := range pods {
		w.must(clients[member].Patch(w.Context(), &pod, patch))
	}
}

func (w target) awaitHPA(what string, check func(autoscalingv2.HorizontalPodAutoscalerStatus) error) {
	w.Helper()
	w.eventually("the HPA "+w.name+" "+what, func() error {
		var hpa autoscalingv2.HorizontalPodAutoscaler
		if err := clients[hub].Get(w.Context(), w.key(w.name), &hpa); err != nil {
			return err
		}
		return check(hpa.Status)
	})
}

// awaitCondition waits for a condition of the HPA, written as TYPE=STATUS/REASON, whose message mentions the parts.
func (w target) awaitCondition(want string, parts ...string) {
	w.Helper()
	w.awaitHPA("has "+want, func(status autoscalingv2.HorizontalPodAutoscalerStatus) error {
		for _, condition := range status.Conditions {
			if fmt.Sprintf("%s=%s/%s", condition.Type, condition.Status, condition.Reason) == want {
				return mentions(condition.Message, parts...)
			}
		}
		return fmt.Errorf("it has %+v", status.Conditions)
	})
}

// The conditions of an HPA.
const (
	measuring    = "ScalingActive=True/ValidMetricFound"
	scaleRefused = "AbleToScale=False/FailedUpdateScale"
	noScale      = "AbleToScale=False/FailedGetScale"
	noExternal   = "ScalingActive=False/FailedGetExternalMetric"
)
