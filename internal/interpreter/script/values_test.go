package script

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

func TestPortsAndTopologyPassThroughAScript(t *testing.T) {
	const selector = "labelSelector: {matchLabels: {app: web}}"
	obj := widget(t, `{template: {metadata: {labels: {app: web}}, spec: {containers: [{ports: [{hostPort: 80}]}],
		affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: rack, `+selector+`}]}},
		topologySpreadConstraints: [{topologyKey: zone, maxSkew: 2, whenUnsatisfiable: DoNotSchedule, `+selector+`}]}}}`)
	want := parseYAML[v1alpha1.Requirements](t, `hostPorts: [{port: 80, protocol: TCP}]
antiAffinity: [rack]
topologySpread: [{topologyKey: zone, maxSkew: 2}]`)
	for _, requirements := range []string{
		`kube.accuratePodRequirements(obj.spec.template)`,
		`{nodeClaim = {hostPorts = {{port = 80}}, antiAffinity = {"rack"}, topologySpread = {{topologyKey = "zone", maxSkew = 2}}}}`,
	} {
		_, got, err := compileFunction(t, InterpretReplica, "return 1, "+requirements).Replicas(obj)
		if diff := cmp.Diff(want, got.Requirements); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", requirements, err, diff)
		}
	}
}
