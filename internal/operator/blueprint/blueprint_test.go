package blueprint_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/operator/blueprint"
	"github.com/atoll-fleet/atoll/internal/operator/credentials"
)

func newHub(t *testing.T, spec string) blueprint.Hub {
	plane := &v1alpha1.ControlPlane{}
	plane.Name, plane.Namespace, plane.Spec.Version, plane.Spec.Registry = "hub", "fleet", "v1.37.2", "mirror.example.com/k8s"
	if err := yaml.UnmarshalStrict([]byte(spec), &plane.Spec); err != nil {
		t.Fatal(err)
	}
	return blueprint.Hub{ControlPlane: plane, ManagerImage: "atoll:v1", Secrets: map[string]credentials.Files{}}
}

func template(c blueprint.Component) corev1.PodTemplateSpec {
	if set, ok := c.Workload.(*appsv1.StatefulSet); ok {
		return set.Spec.Template
	}
	return c.Workload.(*appsv1.Deployment).Spec.Template
}

func changed(before, after []blueprint.Component) (names []string) {
	for i := range before {
		if blueprint.Digest(template(before[i])) != blueprint.Digest(template(after[i])) {
			names = append(names, string(before[i].Name))
		}
	}
	return names
}

func TestEachSettingReachesItsComponentAndNoOther(t *testing.T) {
	const settings = `{extraArgs: [--v=4], resources: {limits: {memory: 1Gi}}, scheduling: {
  nodeSelector: {pool: hubs}, tolerations: [{key: hubs, operator: Exists}], priorityClassName: high, affinity: {podAntiAffinity: {}},
  topologySpreadConstraints: [{topologyKey: rack, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}]}}`
	plain := newHub(t, "{}").Components()
	for i, field := range []string{"etcd", "apiServer", "controllers", "manager", "autoscaler"} {
		hub := newHub(t, field+": "+settings)
		spec := hub.Spec.DeepCopy()
		components := hub.Components()
		if got := changed(plain, components); !slices.Equal(got, []string{strings.ToLower(field)}) || !cmp.Equal(spec, &hub.Spec) {
			t.Errorf("%s changed %v, or the spec itself", field, got)
		}
		pod := template(components[i]).Spec
		main, spread := pod.Containers[0], pod.TopologySpreadConstraints
		if main.Args[len(main.Args)-1] != "--v=4" || main.Resources.Limits.Memory().String() != "1Gi" || len(main.Resources.Requests) > 0 ||
			pod.NodeSelector["pool"] != "hubs" || len(pod.Tolerations) != 1 || pod.PriorityClassName != "high" || pod.Affinity == nil ||
			len(spread) != 1 || spread[0].LabelSelector.MatchLabels[v1alpha1.ComponentLabel] != strings.ToLower(field) {
			t.Errorf("%s has the pod %+v", field, pod)
		}
	}
}

func TestImagesComeFromTheRegistry(t *testing.T) {
	hub := newHub(t, "imagePullSecrets: [{name: mirror}]")
	hub.Past = blueprint.Record{"atoll.io/etcd-version": "3.6.5-0"}
	var images []string
	for _, c := range hub.Components() {
		if images = append(images, c.Image); len(template(c).Spec.ImagePullSecrets) != 1 {
			t.Errorf("%s has no pull Secret", c.Name)
		}
	}
	const from = "mirror.example.com/k8s/"
	want := []string{from + "etcd:3.6.5-0", from + "kube-apiserver:v1.37.2", from + "kube-controller-manager:v1.37.2", "atoll:v1", from + "kube-controller-manager:v1.37.2"}
	if diff := cmp.Diff(want, images); diff != "" {
		t.Error(diff)
	}
}

func TestASecretRestartsOnlyThePodsThatMountIt(t *testing.T) {
	const spec = "{etcd: {external: {secretName: store}}, apiServer: {secretMounts: [audit]}}"
	for secret, want := range map[string][]string{
		"store": {"apiserver"}, "audit": {"apiserver"}, "hub-installer": {"manager"}, "hub-autoscaler": {"autoscaler"}, "hub-kubeconfig": nil,
	} {
		hub := newHub(t, spec)
		before := hub.Components()
		hub.Secrets[secret] = credentials.Files{"key": []byte("new")}
		if got := changed(before, hub.Components()); !slices.Equal(got, want) {
			t.Errorf("%s restarts %v, want %v", secret, got, want)
		}
	}
}

func TestEtcdIsCertifiedForEachNameThatIsDialled(t *testing.T) {
	hub := newHub(t, "{}")
	hosts, components := hub.Needs(hub.Service()).EtcdHosts, hub.Components()
	if len(hosts) != 3 {
		t.Fatalf("the members are %v", hosts)
	}
	for _, c := range components[:2] {
		for _, host := range hosts {
			if !strings.Contains(strings.Join(template(c).Spec.Containers[0].Args, " "), "https://"+host+":") {
				t.Errorf("%s does not dial %s", c.Name, host)
			}
		}
	}
}

func TestVersionsAreComparedAsNumbers(t *testing.T) {
	for _, c := range []struct {
		from, to string
		allowed  bool
	}{
		{"v1.37.2", "v1.37.10", true}, {"v1.37.10", "v1.37.2", false}, {"v1.37.9", "v1.38.0", true}, {"v1.38.0", "v1.37.9", false},
		{"v1.37.2", "v1.39.0", false}, {"3.9.1-1", "3.9.1-0", true}, {"3.9.1-0", "3.10.0-0", true}, {"garbage", "v1.37.2", false},
	} {
		record := blueprint.Record(nil).After(blueprint.Component{Name: "x", Version: c.from}, true, false)
		if err := record.CheckVersion(blueprint.Component{Name: "x", Version: c.to}); (err == nil) != c.allowed {
			t.Errorf("from %s to %s: %v", c.from, c.to, err)
		}
	}
}

func TestOnlyARenewalWaitsForEtcdsThirdMember(t *testing.T) {
	renewed := newHub(t, "{}")
	renewed.Secrets[renewed.SecretName(credentials.Holder(v1alpha1.ComponentEtcd))] = credentials.Files{"tls.crt": []byte("new")}
	for name, c := range map[string]struct {
		hub            blueprint.Hub
		updated, ready int32
		waits          bool
	}{
		"a renewal with one down":    {renewed, 3, 2, true},
		"a renewal with all up":      {renewed, 3, 3, false},
		"a renewal with no quorum":   {renewed, 3, 0, false},
		"a renewal within a rollout": {renewed, 1, 2, false},
		"a cure for the one down":    {newHub(t, "etcd: {resources: {limits: {memory: 4Gi}}}"), 3, 2, false},
	} {
		found := newHub(t, "{}").Components()[0].Workload.(*appsv1.StatefulSet)
		found.Status.UpdatedReplicas, found.Status.ReadyReplicas = c.updated, c.ready
		if got := c.hub.Components()[0].Risks(found); got != c.waits {
			t.Errorf("%s waits: %t", name, got)
		}
	}
}
