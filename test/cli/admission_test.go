package cli_test

import (
	"fmt"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// submit asks the hub whether it would take an object, whose spec is the inside of a YAML flow mapping.
func submit(t *testing.T, kind, name, spec string) (*unstructured.Unstructured, error) {
	t.Helper()
	var object unstructured.Unstructured
	text := fmt.Sprintf("{apiVersion: atoll.io/v1alpha1, kind: %s, metadata: {name: %s, namespace: default}, spec: {%s}}", kind, name, spec)
	must(t, yaml.Unmarshal([]byte(text), &object))
	return &object, clientOf(t, hub).Create(t.Context(), &object, client.DryRunAll, client.FieldValidation("Strict"))
}

func expectRefusal(t *testing.T, err error, field string) {
	t.Helper()
	if !apierrors.IsInvalid(err) || !strings.Contains(err.Error(), field) {
		t.Errorf("got %v, want a refusal that names %s", err, field)
	}
}

func pod(container, rest string) string {
	return fmt.Sprintf("template: {spec: {containers: [{name: app, image: x, %s}], %s}}", container, rest)
}

func TestBadWorkloadsAreRefusedWithTheFieldNamed(t *testing.T) {
	for spec, field := range map[string]string{
		"replicas: 2":                                              "spec.image",
		"image: 'a b'":                                             "spec.image",
		"image: x, " + pod("", ""):                                 "spec.template",
		"resources: {cpu: 1}, " + pod("", ""):                      "spec.resources",
		"image: x, replicas: -1":                                   "spec.replicas",
		"image: x, replicas: 1000001":                              "spec.replicas",
		"image: x, placementStrategy: Random":                      "spec.placementStrategy",
		"image: x, placementStrategy: Weighted":                    "spec.weights",
		"image: x, weights: [{clusterNames: [a], weight: 1}]":      "spec.weights",
		"image: x, placementStrategy: BinPack, spreadClusters: 2":  "spec.spreadClusters",
		"image: x, spreadClusters: 3, maxClusters: 2":              "spec.spreadClusters",
		"image: x, maxClusters: 0":                                 "spec.maxClusters",
		"image: x, maxClusters: 4294967297":                        "spec.maxClusters",
		"image: x, clusterNames: [A.b]":                            "spec.clusterNames[0]",
		"image: x, tolerations: [{value: v}]":                      "spec.tolerations[0].operator",
		"image: x, tolerations: [{operator: Exists, value: v}]":    "spec.tolerations[0].value",
		"image: x, failover: {after: soon}":                        "spec.failover.after",
		"image: x, failback: {after: -5s}":                         "spec.failback.after",
		"image: x, resources: {gpu: 1}":                            "spec.resources",
		"template: {}":                                             "spec.template.spec.containers",
		"template: {spec: {containers: []}}":                       "spec.template.spec.containers",
		pod("", "restartPolicy: Never"):                            "spec.template.spec.restartPolicy",
		pod("", "nodeName: one"):                                   "spec.template.spec.nodeName",
		pod("", "activeDeadlineSeconds: 5"):                        "spec.template.spec.activeDeadlineSeconds",
		pod("ports: [{containerPort: 4294967297}]", ""):            "ports[0].containerPort",
		pod("readinessProbe: {httpGet: {port: 4294967297}}", ""):   "readinessProbe.httpGet.port",
		"image: x, clusterSelector: {matchLabels: {k: not valid}}": "spec.clusterSelector.matchLabels",
		"image: x, clusterSelector: {matchLabels: {not valid: v}}": "spec.clusterSelector.matchLabels",
		"image: x, priorityClassName: system-node-critical":        "spec.priorityClassName",
		"template: {spec: {priorityClassName: system-node-critical, containers: [{name: c, image: x}]}}": "spec.template.spec.priorityClassName",
		"image: x, clusterSelector: {matchExpressions: [{key: k, operator: In}]}":                        "spec.clusterSelector.matchExpressions",
	} {
		t.Run(spec, func(t *testing.T) {
			_, err := submit(t, "GlobalWorkload", "w", spec)
			expectRefusal(t, err, field)
		})
	}
	_, err := submit(t, "GlobalWorkload", strings.Repeat("w", 64), "image: x")
	expectRefusal(t, err, "metadata.name")
}

func TestSpreadConstraintsThatCannotHoldAreRefused(t *testing.T) {
	const regions = "topologyKey: topology.kubernetes.io/region"
	for _, e := range []struct{ constraints, rest, message string }{
		{"{minGroups: 2}", "", "topologyKey"},
		{"{topologyKey: 'not a key', minGroups: 2}", "", "spec.spreadConstraints[0].topologyKey"},
		{"{topologyKey: k}", "", "one of minGroups, maxGroups and maxSkew"},
		{"{topologyKey: k, maxSkew: 0}", "", "spec.spreadConstraints[0].maxSkew"},
		{"{topologyKey: k, minGroups: 3, maxGroups: 2}", "", "may not exceed maxGroups"},
		{"{topologyKey: k, minGroups: 1}, {topologyKey: k, maxGroups: 2}", "", "Duplicate value"},
		{"{topologyKey: j, maxSkew: 1}, {topologyKey: k, maxSkew: 1}", "", "only one constraint"},
		{"{topologyKey: k, minGroups: 3}", "maxClusters: 2", "may not exceed maxClusters"},
		{"{topologyKey: k, minGroups: 3}", "spreadClusters: 2", "may not exceed spreadClusters"},
		{"{topologyKey: k, minGroups: 3}", "clusterNames: [a, b]", "the number of clusterNames"},
		{"{" + regions + ", minGroups: 3}", "regionPreference: [a, b]", "the number of regions"},
		{"{topologyKey: k, maxSkew: 1}", "placementStrategy: Duplicate", "a strategy that divides"},
		{"{topologyKey: k, maxSkew: 1}", "failback: {enabled: false}", "needs failback"},
	} {
		placement := fmt.Sprintf("spreadConstraints: [%s], %s", e.constraints, e.rest)
		t.Run(placement, func(t *testing.T) {
			_, err := submit(t, "GlobalWorkload", "w", "image: x, "+placement)
			expectRefusal(t, err, e.message)
			_, err = submit(t, "PropagationPolicy", "p", "resourceSelectors: [{apiVersion: v1, kind: ConfigMap}], "+placement)
			expectRefusal(t, err, e.message)
		})
	}
	accepted(t, "image: x, maxClusters: 3, regionPreference: [a, b], failback: {after: 1s}, "+
		"spreadConstraints: [{"+regions+", minGroups: 2, maxGroups: 2, maxSkew: 1}, {topologyKey: example.com/Rack_1, minGroups: 3}]")
}

// quantityFields maps specs with a hole for a quantity to the field that holds it.
func quantityFields() map[string]string {
	return map[string]string{
		"image: x, resources: {cpu: %s}":                           "spec.resources.cpu",
		pod("resources: {limits: {memory: %s}}", ""):               "spec.template.spec.containers[0].resources.limits.memory",
		pod("", "volumes: [{name: v, emptyDir: {sizeLimit: %s}}]"): "spec.template.spec.volumes[0].emptyDir.sizeLimit",
	}
}

func TestBadQuantitiesAreRefusedWhereverTheyStand(t *testing.T) {
	for spec, field := range quantityFields() {
		for _, quantity := range []string{`-1`, `"-1"`, `"-100m"`, `"1e1.5"`, `"1e999999999"`, `"1e-999999999"`, `"1GB"`, `""`, `"1\n"`} {
			t.Run(field+"="+quantity, func(t *testing.T) {
				_, err := submit(t, "GlobalWorkload", "w", fmt.Sprintf(spec, quantity))
				expectRefusal(t, err, field)
			})
		}
	}
}

func accepted(t *testing.T, spec string) *v1alpha1.GlobalWorkload {
	t.Helper()
	object, err := submit(t, "GlobalWorkload", "w", spec)
	must(t, err)
	var w v1alpha1.GlobalWorkload
	must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &w))
	return &w
}

func TestGoodQuantitiesAreAccepted(t *testing.T) {
	for spec := range quantityFields() {
		for _, quantity := range []string{`0`, `2`, `"0.5"`, `100m`, `128Mi`, `1.5Gi`, `"129e6"`, `34359738368`} {
			accepted(t, fmt.Sprintf(spec, quantity))
		}
	}
}

func TestAWorkloadGetsItsDefaultsAndKeepsItsPodLabels(t *testing.T) {
	w := accepted(t, "template: {metadata: {labels: {app: shop}}, spec: {containers: [{name: app, image: x}]}}")
	if *w.Spec.Replicas != 1 || w.Spec.PlacementStrategy != v1alpha1.Spread || w.Spec.Template.Labels["app"] != "shop" {
		t.Errorf("got %+v", w.Spec)
	}
	// Tools that judge readiness would take a workload without this for finished.
	if got := create(t, hub, workload("fresh")).Status.ObservedGeneration; got != -1 {
		t.Errorf("status.observedGeneration is %d, want -1", got)
	}
}

func TestScaleObeysTheSameBounds(t *testing.T) {
	w := create(t, hub, workload("scaled"))
	if out, err := kubectl(t, hub, "scale", "globalworkload/scaled", "--replicas", "7"); err != nil || !exists(t, hub, w) || *w.Spec.Replicas != 7 {
		t.Fatalf("%v: %s", err, out)
	}
	if out, err := kubectl(t, hub, "scale", "globalworkload/scaled", "--replicas", "1000001"); err == nil || !strings.Contains(out, "spec.replicas") {
		t.Errorf("%v: %s", err, out)
	}
}

func TestBadRegistrationsAreRefusedWithTheFieldNamed(t *testing.T) {
	const good = "region: west, kubeconfigSecretRef: {name: s}"
	for _, c := range []struct{ name, spec, field string }{
		{"a.b", good, "metadata.name"},
		{"a", "kubeconfigSecretRef: {name: s}", "spec.region"},
		{"a", "region: west", "spec.kubeconfigSecretRef"},
		{"a", good + ", taints: [{key: k, effect: PreferNoSchedule}]", "spec.taints[0].effect"},
		{"a", good + ", allowedNamespaces: ['*-prod']", "spec.allowedNamespaces[0]"},
		{"a", good + ", cost: {hourly: {cpu: '-1'}}", "spec.cost.hourly.cpu"},
	} {
		_, err := submit(t, "ClusterRegistration", c.name, c.spec)
		expectRefusal(t, err, c.field)
	}
}
