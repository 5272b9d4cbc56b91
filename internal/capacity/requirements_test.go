package capacity

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestWhichTermsSelectAWorkloadItself(t *testing.T) {
	const own = "labelSelector: {matchLabels: {app: web}}"
	for term, want := range map[string]bool{
		own:                 true,
		"labelSelector: {}": true,
		"namespaces: []":    false,
		"labelSelector: {matchLabels: {app: db}}":                                     false,
		"labelSelector: {matchLabels: {'not a key!': web}}":                           false,
		"labelSelector: {matchExpressions: [{key: app, operator: Resembles}]}":        false,
		own + ", matchLabelKeys: [pod-template-hash]":                                 true,
		own + ", mismatchLabelKeys: [app]":                                            false,
		own + ", namespaces: [bank]":                                                  false,
		own + ", namespaces: [bank, shop]":                                            true,
		own + ", namespaceSelector: {}":                                               true,
		own + ", namespaceSelector: {matchLabels: {team: unknown}}":                   true,
		own + ", namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: x}}":  false,
		own + ", namespaceSelector: {matchExpressions: [{key: a, operator: Nearly}]}": false,
	} {
		if got := needs(avoiding("{topologyKey: zone, " + term + "}")).keepsApart(); got != want {
			t.Errorf("%s: got %t", term, got)
		}
	}
}

func TestANewVersionIsNoResize(t *testing.T) {
	version := func(v string) *Shape {
		selector := "labelSelector: {matchLabels: {version: " + v + "}}, topologyKey: zone"
		return NewShape(RequirementsOf("shop", &corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"version": v}},
			Spec: specOf("containers: [{name: "+v+", image: "+v+", resources: {limits: {cpu: 1}}}]", avoiding("{"+selector+"}"),
				"topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, "+selector+"}]"),
		}))
	}
	if before, after := version("v1"), version("v2"); after.Exceeds(before) || !after.equal(before) || !after.keepsApart() {
		t.Errorf("%+v became %+v", before.requirements, after.requirements)
	}
}

func TestWhatElseIsAResize(t *testing.T) {
	sized := func(resources string) *Shape { return needs("containers: [{resources: {" + resources + "}}]") }
	for name, e := range map[string]struct {
		before, after *Shape
		want          bool
	}{
		"a host port":                      {needs(), needs(listening("hostPort: 80")), true},
		"one fewer":                        {needs(listening("hostPort: 80")), needs(), false},
		"anti-affinity":                    {needs(), needs(antiAffinity("zone")), true},
		"a spread":                         {needs(), needs(spread(byZone)), true},
		"a mere preference":                {needs(), needs("topologySpreadConstraints: [{whenUnsatisfiable: ScheduleAnyway, " + byZone + "}]"), false},
		"a higher limit":                   {sized("requests: {cpu: 1}, limits: {cpu: 1}"), sized("requests: {cpu: 1}, limits: {cpu: 2}"), true},
		"a lower one":                      {sized("limits: {cpu: 2}"), sized("limits: {cpu: 1}"), false},
		"a request left to the defaults":   {sized("requests: {cpu: 1, memory: 1Gi}"), needs(), true},
		"a container left to them":         {needs(), needs("initContainers: [{}]"), true},
		"another quota scope":              {needs(), needs("priorityClassName: gold"), true},
		"a record that gains the template": {shapeOf("cpu=1"), sized("limits: {cpu: 1}"), false},
	} {
		if got := e.after.Exceeds(e.before); got != e.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
