package operator_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

func TestTheSchemaRefusesWhatCannotWork(t *testing.T) {
	s := newScene(t, simulated)
	const external = "external: {endpoints: ['https://etcd:2379'], secretName: etcd}"
	for name, spec := range map[string]string{"own": "{}", "sized": "{etcd: {storage: {size: 1Gi}}}", "guest": "{etcd: {" + external + "}}"} {
		s.create(s.manifest(name, spec))
	}
	for _, c := range []struct{ name, spec, want string }{
		{"a.b", "{}", "must be a DNS label"},
		{strings.Repeat("a", 41), "{}", "at most 40 characters"},
		{"new", "{version: '1.37.2'}", "spec.version"},
		{"new", "{version: v1.32.0}", "spec.version"},
		{"new", "{registry: 'https://example.com'}", "spec.registry"},
		{"new", "{certificateLifetime: 59m}", "from 1h"},
		{"new", "{certificateLifetime: 26281h}", "from 1h"},
		{"new", "{certificateLifetime: 1y}", "spec.certificateLifetime"},
		{"new", "{service: {type: ExternalName}}", "spec.service.type"},
		{"new", "{service: {nodePort: 30443}}", "nodePort needs"},
		{"new", "{service: {extraNames: ['hub.example.com:443']}}", "without a port"},
		{"new", "{service: {type: LoadBalancer, loadBalancerSourceRanges: [192.0.2.1]}}", "must be a CIDR"},
		{"new", "{etcd: {members: 2}}", "spec.etcd.members"},
		{"new", "{etcd: {members: 1, " + external + "}}", "takes no other field"},
		{"new", "{etcd: {external: {endpoints: ['http://etcd:2379'], secretName: etcd}}}", "endpoints[0]"},
		{"new", "{apiServer: {replicas: 0}}", "at least one replica"},
		{"new", "{manager: {extraArgs: [verbose]}}", "extraArgs[0]"},
		{"new", "{manager: {resources: {requests: {cpu: '-1'}}}}", "requests.cpu"},
		{"own", "{etcd: {members: 1}}", "members cannot change"},
		{"own", "{etcd: {storage: {size: 1Gi}}}", "storage cannot change"},
		{"sized", "{etcd: {storage: {size: 2Gi}}}", "storage cannot change"},
		{"own", "{etcd: {" + external + "}}", "cannot move"},
		{"guest", "{etcd: null}", "cannot move"},
		{"guest", "{etcd: {external: {prefix: /other}}}", "prefix cannot change"},
	} {
		err := s.host.Patch(t.Context(), s.manifest(c.name, "{}"), mergePatch("spec: "+c.spec), client.DryRunAll)
		if gone(err) == nil {
			err = s.host.Create(t.Context(), s.manifest(c.name, c.spec), client.DryRunAll)
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %s: got %v, want %q", c.name, c.spec, err, c.want)
		}
	}
	s.edit("own", "{etcd: {members: 3}}")
}

func TestTheExamplesAreValid(t *testing.T) {
	s := newScene(t, simulated)
	files := must(filepath.Glob("../../examples/controlplane/*.yaml"))
	if len(files) == 0 {
		t.Fatal("found no examples")
	}
	for _, file := range files {
		example := &unstructured.Unstructured{}
		s.check(yaml.Unmarshal(must(os.ReadFile(file)), example))
		example.SetNamespace(s.namespace)
		if err := s.host.Create(t.Context(), example, client.DryRunAll, client.FieldValidation("Strict")); err != nil {
			t.Errorf("%s: %v", file, err)
		}
	}
}
