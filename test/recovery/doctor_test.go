package recovery_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/doctor"
	"github.com/atoll-fleet/atoll/internal/enroll"
	"github.com/atoll-fleet/atoll/internal/sandbox"
)

// finding is one that is expected, with a part of its message, items or remedy.
type finding struct {
	member, check string
	result        doctor.Result
	text          string
}

// diagnose runs the doctor until it reports some findings, with an exit code.
func (s scene) diagnose(on cluster, code int, want ...finding) (report doctor.Report) {
	s.Helper()
	s.retry(func() error {
		out := s.run(atoll, on, "", "doctor", "-o", "json", "--timeout=1m")
		report = doctor.Report{}
		if err := json.Unmarshal([]byte(out.stdout), &report); err != nil {
			s.Fatalf("%v: %s", err, out.stderr)
		}
		if i := slices.IndexFunc(report.Findings, func(f doctor.Finding) bool { return (f.Result == doctor.Passed) != (f.Remedy == "") }); i >= 0 {
			s.Fatalf("only what has not passed has a remedy, and always: %+v", report.Findings[i])
		}
		for _, w := range want {
			if !slices.ContainsFunc(report.Findings, func(f doctor.Finding) bool {
				return f.Member == w.member && f.Check == w.check && f.Result == w.result && strings.Contains(fmt.Sprintln(f.Message, f.Items, f.Remedy), w.text)
			}) {
				return fmt.Errorf("%+v is not among:\n%s", w, report.Text(true))
			}
		}
		if out.code != code {
			return fmt.Errorf("the exit code is %d, and not %d:\n%s", out.code, code, report.Text(true))
		}
		return nil
	})
	s.Log("\n" + report.Text(false))
	return report
}

func registration(name, secret, fields string) string {
	return object("atoll.io/v1alpha1", "ClusterRegistration", name, "spec: {region: nowhere, kubeconfigSecretRef: {name: %s}, %s}", secret, fields)
}

// register makes a member of whatever a kubeconfig leads to, until the test ends.
func (s scene) register(on cluster, name string, kubeconfig *clientcmdapi.Config, fields string) {
	s.Helper()
	data, err := clientcmd.Write(*kubeconfig)
	s.must(err)
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: v1alpha1.SystemNamespace, Name: name}, Data: map[string][]byte{v1alpha1.KubeconfigKey: data}}
	s.must(on.Create(s.ctx, secret))
	s.apply(on, registration(name, name, fields))
	s.Cleanup(func() {
		s.must(on.Delete(s.ctx, &v1alpha1.ClusterRegistration{ObjectMeta: metav1.ObjectMeta{Name: name}}))
		s.must(on.Delete(s.ctx, secret))
	})
}

// edited returns a cluster's kubeconfig with a change.
func (s scene) edited(c cluster, edit func(*clientcmdapi.Cluster, *clientcmdapi.AuthInfo)) *clientcmdapi.Config {
	s.Helper()
	config, err := clientcmd.LoadFromFile(c.kubeconfig)
	s.must(err)
	current := config.Contexts[config.CurrentContext]
	edit(config.Clusters[current.Cluster], config.AuthInfos[current.AuthInfo])
	return config
}

func (s scene) saved(config *clientcmdapi.Config) cluster {
	s.Helper()
	path := filepath.Join(s.TempDir(), "kubeconfig")
	s.must(clientcmd.WriteToFile(*config, path))
	return cluster{kubeconfig: path}
}

func withToken(token string) func(*clientcmdapi.Cluster, *clientcmdapi.AuthInfo) {
	return func(_ *clientcmdapi.Cluster, user *clientcmdapi.AuthInfo) {
		*user = clientcmdapi.AuthInfo{Token: token}
	}
}

// fronted returns a kubeconfig for a cluster behind a proxy of the test's, which may answer a request itself.
func (s scene) fronted(c cluster, answer func(http.ResponseWriter, *http.Request) (answered bool)) *clientcmdapi.Config {
	s.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", c.kubeconfig)
	s.must(err)
	address, err := url.Parse(config.Host)
	s.must(err)
	proxy := httputil.NewSingleHostReverseProxy(address)
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	proxy.Transport, err = rest.TransportFor(config)
	s.must(err)
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Del("Authorization"); !answer(w, r) {
			proxy.ServeHTTP(w, r)
		}
	}))
	s.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return s.edited(c, func(cluster *clientcmdapi.Cluster, user *clientcmdapi.AuthInfo) {
		*cluster, *user = clientcmdapi.Cluster{Server: server.URL, InsecureSkipTLSVerify: true}, clientcmdapi.AuthInfo{Token: "unused"}
	})
}

// claiming answers for a cluster of some version, and with a status for its metrics.
func claiming(version string, metrics int) func(http.ResponseWriter, *http.Request) bool {
	return func(w http.ResponseWriter, r *http.Request) bool {
		switch {
		case r.URL.Path == "/version":
			_, _ = fmt.Fprintf(w, `{"gitVersion":%q}`, version)
		case strings.HasPrefix(r.URL.Path, "/apis/metrics.k8s.io/"):
			w.WriteHeader(metrics)
		default:
			return false
		}
		return true
	}
}

func TestDoctorExaminesAFleet(t *testing.T) {
	s := newScene(t, "doctor")
	report := s.diagnose(hub, 0, finding{b.name, "reach", doctor.Passed, "through the hub"})
	if report.Count(doctor.Passed) != len(report.Findings) || report.HubID != s.idOf(hub) {
		t.Fatalf("a sound fleet with the ID %s gives:\n%s", report.HubID, report.Text(true))
	}
	s.contains(s.atoll(hub, 2, "doctor", "--timeout=0").stderr, "at least 1s")

	for name, test := range map[string]func(scene){
		"callers":      doctorsCallers,
		"members":      brokenFleet,
		"installation": brokenInstallation,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newScene(t, name))
		})
	}
}

// doctorsCallers may do nothing, or cannot reach the hub at all.
func doctorsCallers(s scene) {
	nobody := s.saved(s.edited(hub, func(_ *clientcmdapi.Cluster, user *clientcmdapi.AuthInfo) { user.Impersonate = "nobody" }))
	var unknown []finding
	for _, check := range []string{"crds", "admission", "manager", "members", "holds"} {
		unknown = append(unknown, finding{"", check, doctor.Unknown, "as an administrator"})
	}
	s.diagnose(nobody, 4, unknown...)
	s.contains(s.atoll(nobody, 4, "doctor", "--quiet", "--timeout=1m").stdout, "CHECK", "to do: run this as an administrator", "Unknown: 5, Failed: 0")
	s.diagnose(s.saved(s.edited(hub, withToken("expired"))), 3, finding{"", "reach", doctor.Failed, "rejects your credentials"}, finding{"", "crds", doctor.Unknown, ""})

	hung := s.saved(s.fronted(hub, func(_ http.ResponseWriter, r *http.Request) bool {
		<-r.Context().Done()
		return true
	}))
	s.diagnose(hung, 3, finding{"", "reach", doctor.Failed, "API server runs"}, finding{"", "manager", doctor.Unknown, "the hub does not answer"})
}

// brokenFleet has all its faults at once, since each look at a hung member takes ten seconds.
func brokenFleet(s scene) {
	found, mend := leftovers(s)
	s.Run("members", func(t *testing.T) { brokenMembers(newScene(t, s.namespace), found) })
	mend()
	s.diagnose(hub, 0, finding{b.name, "removals", doctor.Passed, ""}, finding{a.name, "strays", doctor.Passed, ""})
}

// brokenMembers are all region-a under further names, so that none is given anything.
func brokenMembers(s scene, beside []finding) {
	var series atomic.Value
	series.Store(`{"metric":{},"value":[1,"1"]}`)
	prometheus := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `{"status":"success","data":{"resultType":"vector","result":[%s]}}`, series.Load())
	}))
	defer prometheus.Close()
	scraped := fmt.Sprintf("prometheus: {url: %q}", prometheus.URL)

	s.apply(a, object("v1", "ServiceAccount", "narrow", ""))
	s.kubectl(a, "create", "clusterrole", "narrow", "--verb=get,list,watch", "--resource=namespaces,pods,deployments")
	s.kubectl(a, "create", "clusterrolebinding", "narrow", "--clusterrole=narrow", "--serviceaccount="+s.namespace+":narrow")
	s.register(hub, "x-narrow", s.edited(a, withToken(strings.TrimSpace(s.kubectl(a, "create", "token", "narrow")))), "")
	s.register(hub, "x-revoked", s.edited(a, withToken("revoked")), fmt.Sprintf("prometheus: {url: %q, secretRef: {name: lost}}", prometheus.URL))
	s.register(hub, "x-old", s.fronted(a, claiming("v1.28.3", http.StatusNotFound)), scraped)
	s.register(hub, "x-new", s.fronted(a, claiming("v1.99.0", http.StatusServiceUnavailable)), "")
	s.register(hub, "x-plugin", s.edited(a, func(_ *clientcmdapi.Cluster, user *clientcmdapi.AuthInfo) {
		*user = clientcmdapi.AuthInfo{Exec: &clientcmdapi.ExecConfig{APIVersion: "client.authentication.k8s.io/v1", Command: "login", InteractiveMode: "Never"}}
	}), "")
	s.register(hub, "x-hung", s.fronted(a, func(_ http.ResponseWriter, r *http.Request) bool {
		<-r.Context().Done()
		return true
	}), "")
	s.awaitMember(hub, "x-plugin", v1alpha1.ReasonKubeconfigInvalid)
	s.awaitMember(hub, "x-old", v1alpha1.ReasonDuplicateCluster)
	s.awaitMember(hub, b.name, v1alpha1.ReasonAgentDisconnected)
	s.diagnose(hub, 3, append(beside,
		finding{"x-narrow", "rights", doctor.Failed, "list nodes"},
		finding{"x-narrow", "metrics", doctor.Unknown, "forbidden"},
		finding{"x-narrow", "strays", doctor.Unknown, "ConfigMap"},
		finding{"x-revoked", "reach", doctor.Failed, "atoll join x-revoked"},
		finding{"x-revoked", "health", doctor.Failed, v1alpha1.ReasonUnauthorized},
		finding{"x-revoked", "prometheus", doctor.Failed, "no Secret atoll-system/lost"},
		finding{"x-old", "health", doctor.Failed, "atoll unjoin x-old"},
		finding{"x-old", "strays", doctor.Unknown, "another name"},
		finding{"x-old", "version", doctor.Warning, "older than 1.30"},
		finding{"x-old", "metrics", doctor.Warning, "install metrics-server"},
		finding{"x-old", "prometheus", doctor.Passed, ""},
		finding{"x-new", "version", doctor.Warning, "upgrade Atoll"},
		finding{"x-new", "metrics", doctor.Failed, "does not answer"},
		finding{"x-plugin", "reach", doctor.Failed, "which this command does not run"},
		finding{"x-hung", "reach", doctor.Failed, "does not answer"},
		finding{"x-hung", "version", doctor.Unknown, "not reached"},
		finding{a.name, "rights", doctor.Passed, ""})...)

	series.Store("")
	s.kubectl(a, "patch", "clusterrole", "narrow", "--type=json", "-p", `[{"op":"add","path":"/rules/-","value":{"apiGroups":[""],"resources":["nodes"],"verbs":["list","watch"]}}]`)
	s.kubectl(hub, "patch", "clusterregistration", "x-hung", "--type=merge", "-p", `{"spec":{"kubeconfigSecretRef":{"name":"lost"}}}`)
	s.diagnose(hub, 3,
		finding{"x-old", "prometheus", doctor.Failed, "cAdvisor"},
		finding{"x-narrow", "rights", doctor.Warning, "the proxy does not work"},
		finding{"x-hung", "reach", doctor.Failed, "no Secret atoll-system/lost"})
	prometheus.Close()
	s.diagnose(hub, 3, finding{"x-old", "prometheus", doctor.Unknown, "from this machine"})
}

// leftovers are a stray of a kind that the manager does not watch, a held copy, and a removal that waits for an agent.
func leftovers(s scene) (found []finding, mend func()) {
	s.apply(hub, workload("gone", oldImage, 1, "clusterNames: [region-b]"), workload("ahead", oldImage, 1, "clusterNames: [region-b]"))
	s.awaitReady(hub, "gone-globalworkload", "ahead-globalworkload")
	s.apply(a, fmt.Sprintf("apiVersion: v1\nkind: LimitRange\nmetadata: {name: left, labels: {%s: %s}, annotations: {%s: %s/left-limitrange}}",
		v1alpha1.HubLabel, s.idOf(hub), v1alpha1.BindingAnnotation, s.namespace))
	s.kubectl(b, "annotate", "--overwrite", "deployment/ahead", v1alpha1.GenerationAnnotation+"=99")
	s.awaitField(hub, "resourcebinding/ahead-globalworkload", ".status.clusters[0].state", string(v1alpha1.CopyHeld))
	s.must(fleet.Stop(s.ctx, sandbox.Agent(b.name)))
	s.kubectl(hub, "delete", "globalworkload/gone")
	found = []finding{
		{"", "holds", doctor.Failed, "GlobalWorkload members/ahead"},
		{a.name, "strays", doctor.Warning, "LimitRange members/left"},
		{b.name, "reach", doctor.Failed, "atoll-agent"},
		{b.name, "health", doctor.Failed, v1alpha1.ReasonAgentDisconnected},
		{b.name, "removals", doctor.Warning, "Deployment members/gone"},
	}
	return found, func() {
		s.must(fleet.Start(s.ctx, sandbox.Agent(b.name)))
		s.kubectl(a, "delete", "limitrange/left")
		s.kubectl(b, "annotate", "deployment/ahead", v1alpha1.GenerationAnnotation+"-")
		s.awaitMember(hub, b.name, v1alpha1.ReasonHealthy)
		s.kubectl(hub, "delete", "globalworkload/ahead")
	}
}

// brokenInstallation is the spare hub's, which `atoll install` then mends.
func brokenInstallation(s scene) {
	// A cluster that is no hub at all.
	s.diagnose(a, 3,
		finding{"", "crds", doctor.Failed, "globalworkloads.atoll.io is missing"},
		finding{"", "admission", doctor.Failed, "atoll install"},
		finding{"", "manager", doctor.Failed, "no manager has ever held"},
		finding{"", "aggregation", doctor.Warning, "--api-bind-address"},
		finding{"", "members", doctor.Unknown, "does not serve"})
	s.diagnose(s.saved(s.fronted(newHub, claiming("v1.29.0", http.StatusNotFound))), 3,
		finding{"", "version", doctor.Failed, "admission policies"}, finding{"", "members", doctor.Warning, "atoll join"})

	s.kubectl(newHub, "patch", "crd", "fleetquotas.atoll.io", "--type=json", "-p", `[{"op":"replace","path":"/spec/versions/0/schema/openAPIV3Schema/description","value":"older"}]`)
	s.kubectl(newHub, "patch", "validatingadmissionpolicy", "atoll-policy-specs", "--type=merge", "-p", `{"spec":{"failurePolicy":"Ignore"}}`)
	s.kubectl(newHub, "patch", "validatingadmissionpolicybinding", "atoll-author-may-create", "--type=merge", "-p", `{"spec":{"matchResources":{"objectSelector":{"matchLabels":{"no":"one"}}}}}`)
	s.apply(newHub, object("atoll.io/v1alpha1", "PendingRemoval", "abandoned", `spec: {clusterName: left, target: {apiVersion: v1, kind: ConfigMap, namespace: x, name: z},
  binding: {namespace: x, name: z-configmap, uid: u, created: "2026-01-01T00:00:00Z", generation: 1}}`))
	s.diagnose(newHub, 3,
		finding{"", "crds", doctor.Warning, "fleetquotas.atoll.io differs"},
		finding{"", "admission", doctor.Warning, "atoll-policy-specs differs"},
		finding{"", "admission", doctor.Warning, "atoll-author-may-create differs"},
		finding{"", "holds", doctor.Unknown, "only a manager"},
		finding{"", "members", doctor.Warning, "abandoned: ConfigMap x/z in left"})

	s.kubectl(newHub, "patch", "validatingadmissionpolicybinding", "atoll-author-may-patch", "--type=merge", "-p", `{"spec":{"validationActions":["Warn"]}}`)
	s.diagnose(newHub, 3, finding{"", "admission", doctor.Failed, "atoll-author-may-patch denies nothing"})
	s.kubectl(newHub, "delete", "pendingremoval", "abandoned")
	s.kubectl(newHub, "delete", "validatingadmissionpolicybinding", "atoll-author-may-patch", "atoll-author-may-create")
	s.atoll(newHub, 0, "install")
	s.diagnose(newHub, 3, finding{"", "crds", doctor.Passed, ""}, finding{"", "admission", doctor.Passed, ""})

	// A CRD whose kind another has taken is never established.
	crd := func(plural string) string {
		return object("apiextensions.k8s.io/v1", "CustomResourceDefinition", plural+".atoll.io", `spec: {group: atoll.io, scope: Namespaced, names: {kind: FleetQuota, plural: %s},
  versions: [{name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}`, plural)
	}
	s.apply(b, crd("usurpers"))
	s.kubectl(b, "wait", "crd/usurpers.atoll.io", "--for=condition=Established")
	s.apply(b, crd("fleetquotas"))
	s.diagnose(b, 3, finding{"", "crds", doctor.Failed, "fleetquotas.atoll.io is not established"})
	s.kubectl(b, "delete", "crd", "fleetquotas.atoll.io", "usurpers.atoll.io")
}

// A hub that has been given its predecessor's Secrets would shut itself out.
func TestAHubDoesNotRevokeTheAccountThatItUses(t *testing.T) {
	s := newScene(t, "revoke")
	var member v1alpha1.ClusterRegistration
	s.must(hub.Get(s.ctx, client.ObjectKey{Name: a.name}, &member))
	config, err := fleet.RESTConfig(sandbox.Hub)
	s.must(err)
	stored, err := enroll.Reach(s.ctx, config, &member, nil)
	s.must(err)
	if err := enroll.Revoke(s.ctx, stored, s.idOf(hub)); !errors.Is(err, enroll.ErrOwnAccount) {
		t.Fatalf("got %v", err)
	}
}
