package chart_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/internal/manifest"
	"github.com/atoll-fleet/atoll/internal/sandbox"
)

// rendered is what Helm would make, by KIND/NAME.
type rendered map[string]manifest.Document

func index(t *testing.T, documents []manifest.Document, err error) rendered {
	t.Helper()
	must(t, err)
	objects := rendered{}
	for _, document := range documents {
		var object metav1.PartialObjectMetadata
		must(t, yaml.Unmarshal(document.JSON, &object))
		objects[object.Kind+"/"+object.Name] = document
	}
	return objects
}

func render(c cluster, flags ...string) rendered {
	c.t.Helper()
	documents, err := manifest.Parse("the chart", strings.NewReader(c.run(helm, append([]string{"template", "atoll", chart, "-n", system}, flags...)...)))
	return index(c.t, documents, err)
}

// assertScraped does what the Prometheus Operator would with each ServiceMonitor, whose CRD the sandbox lacks.
func assertScraped(c cluster, namespace string, objects rendered, monitors ...string) {
	c.t.Helper()
	for _, name := range monitors {
		var monitor struct {
			Spec struct {
				Selector  metav1.LabelSelector
				Endpoints []struct{ Port string }
			}
		}
		var services corev1.ServiceList
		var pods corev1.PodList
		must(c.t, yaml.Unmarshal(objects["ServiceMonitor/"+name].JSON, &monitor))
		must(c.t, c.List(c.t.Context(), &services, client.InNamespace(namespace), client.MatchingLabels(monitor.Spec.Selector.MatchLabels)))
		must(c.t, same("the number of Services of "+name, len(services.Items), 1))
		service := services.Items[0].Spec
		must(c.t, c.List(c.t.Context(), &pods, client.InNamespace(namespace), client.MatchingLabels(service.Selector)))
		hasPort := slices.ContainsFunc(service.Ports, func(port corev1.ServicePort) bool { return port.Name == monitor.Spec.Endpoints[0].Port })
		must(c.t, same(name+" has the port and pods", hasPort && len(pods.Items) > 0, true))
	}
}

func TestTheChartHasAllThatAHostedHubNeedsOfDeploy(t *testing.T) {
	t.Parallel()
	objects := render(connect(t, sandbox.Hub))
	documents, err := manifest.Read([]string{root + "/deploy"}, nil)
	for name := range index(t, documents, err) {
		if _, present := objects[name]; present == (name == "Namespace/"+system || strings.HasSuffix(name, "/atoll-hpa")) {
			t.Errorf("%s is in the chart: %t", name, present)
		}
	}
}

func TestMistakenValuesAreNamed(t *testing.T) {
	t.Parallel()
	c := connect(t, sandbox.Hub)
	for flags, want := range map[string]string{
		"-n default":           "use --namespace atoll-system",
		"--set replicaCount=3": "'replicaCount' not allowed",
		"--set image.repository=example.com/atoll:v1":            "/image/repository",
		"--set aggregatedAPI.enabled=true --kube-version 1.33.5": "needs Kubernetes 1.34",
		"--set log.format=xml":                                   "/log/format",
		"--set aggregatedAPI.port=8080":                          "/aggregatedAPI/port",
		"--set controlPlane.spec.version=v1.37.2":                "needs operator.enabled",
		"--set operator.enabled=true,aggregatedAPI.enabled=true": "aggregatedAPI is for the manager",
	} {
		_, err := c.try("", helm, append([]string{"template", "atoll", chart, "-n", system}, strings.Fields(flags)...)...)
		must(t, contains(fmt.Sprint(err), want))
	}
	c.run(helm, "lint", chart, "-n", system, "--strict")
}

func TestTheCRDHookCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	objects := render(connect(t, sandbox.Hub), "--is-upgrade", "--set", "operator.enabled=true,operator.upgradeCRD=false")
	_, hooked := objects["CustomResourceDefinition/controlplanes.atoll.io"]
	must(t, same("there is a hook", hooked, false))
}

func TestValuesReachThePodAndTheAlerts(t *testing.T) {
	t.Parallel()
	objects := render(connect(t, sandbox.Hub), "--values", "testdata/values.yaml")
	var deployment appsv1.Deployment
	must(t, objects["Deployment/atoll-manager"].Decode(&deployment))
	template := deployment.Spec.Template
	pod, manager := template.Spec, template.Spec.Containers[0]
	_, budgeted := objects["PodDisruptionBudget/atoll-manager"]
	must(t,
		same("a lone pod has a budget", budgeted, false),
		same("the labels", template.Labels, map[string]string{"app.kubernetes.io/name": "atoll-manager", "app.kubernetes.io/part-of": "atoll", "team": "platform"}),
		same("the annotations", template.Annotations, map[string]string{"note": "a: {{ b }}"}),
		same("the image", manager.Image, "registry.example.com:5000/atoll:v1@sha256:"+strings.Repeat("a", 64)),
		same("the arguments", manager.Args[3:], []string{
			"--log-format=text", "--verbosity=1", "--api-bind-address=:9443", "--api-advertise-address=$(POD_IP)", "--allow-exec-plugin=a: b",
		}),
		same("the memory limit", *manager.Resources.Limits.Memory(), resource.MustParse("1Gi")),
		same("the rest", []string{
			pod.ImagePullSecrets[0].Name, pod.PriorityClassName, pod.NodeSelector["pool"], pod.Tolerations[0].Key, pod.Volumes[0].Name, manager.VolumeMounts[0].MountPath,
			manager.Env[1].Name, pod.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution[0].TopologyKey,
		}, []string{"registry", "urgent", "system", "dedicated", "roots", "/etc/ssl/certs", "HTTPS_PROXY", "rack"}),
		contains(string(objects["ServiceAccount/atoll-manager"].JSON), `"example.com/role":"atoll"`),
		contains(string(objects["ServiceMonitor/atoll-manager"].JSON), `"release":"prometheus"`),
	)

	shipped, err := os.ReadFile(root + "/monitoring/alerts.yaml")
	must(t, err)
	want, err := yaml.YAMLToJSON([]byte(strings.ReplaceAll(string(shipped), "https://github.com/atoll-fleet/atoll/blob/main/docs/monitoring.md", "https://wiki.example.com/atoll")))
	var rule struct{ Spec json.RawMessage }
	must(t, err, yaml.Unmarshal(objects["PrometheusRule/atoll"].JSON, &rule))
	must(t, same("the alerts", string(rule.Spec), string(want)))
}

func TestOtherWaysIntoAHub(t *testing.T) {
	t.Parallel()
	c := connect(t, sandbox.Hub)
	must(t, os.Symlink(atoll, filepath.Join(c.home, "kubectl-atoll")), os.Symlink(atoll, filepath.Join(c.home, "kubectl_complete-atoll")))
	must(t, contains(c.kubectl("atoll", "join", "--help"), "kubectl atoll join NAME"), contains(c.kubectl("__complete", "atoll", "unj"), "unjoin"))
	c.kubectl("atoll", "install")
	c.kubectl("apply", "-f", root+"/examples/hello.yaml")

	t.Log("the chart takes over from `atoll install`, and has no CRD or admission policy to change")
	records := func() string {
		return c.kubectl("get", "crds,validatingadmissionpolicies,validatingadmissionpolicybindings,globalworkloads", "-o", "jsonpath={.items[*].metadata['name', 'uid', 'generation']}")
	}
	before := records()
	c.run(helm, "install", "atoll", chart, "-n", system, "--take-ownership", "--force-conflicts")
	must(t, same("the hub's records", records(), before))
	if role := c.kubectl("get", "clusterrole/atoll-manager", "-o", "yaml"); strings.Contains(role, "impersonate") {
		t.Errorf("the manager has kept its wider role:\n%s", role)
	}

	t.Log("the plain manifests apply, without a warning from the restricted standard")
	c.run(helm, "uninstall", "atoll", "-n", system)
	c.kubectl("label", "namespace", system, "pod-security.kubernetes.io/warn=restricted")
	for _, name := range []string{"manager", "operator"} {
		c.kubectl("apply", "--server-side", "--force-conflicts", "--warnings-as-errors", "-f", root+"/manifests/"+name+".yaml")
	}
	eventually(t, func() error {
		_, err := c.try("", fleet.Kubectl(), "apply", "--server-side", "-f", root+"/manifests/controlplane.yaml")
		return err
	})
}
