package main

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"path"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/atoll-fleet/atoll/internal/sandbox"
	"github.com/atoll-fleet/atoll/test/rig"
)

const (
	simulatedNodes, simulatedPods = 100, 2000
	// A kubelet reports its node's status this often, when nothing has changed.
	nodeReport = 5 * time.Minute
)

// simulatedMembers is one server on loopback that plays any number of members, and tells
// them apart by their tokens. It answers what the manager asks of a member that has no copies.
type simulatedMembers struct{ *httptest.Server }

func simulateMembers(ctx context.Context) simulatedMembers {
	mux := http.NewServeMux()
	reply := func(path string, answer any) {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", runtime.ContentTypeJSON)
			_ = json.NewEncoder(w).Encode(answer) // The manager may have gone.
		})
	}
	apps := metav1.GroupVersionForDiscovery{GroupVersion: "apps/v1", Version: "v1"}
	reply("/version", version.Info{GitVersion: "v1.37.0"})
	reply("/api", metav1.APIVersions{})
	reply("/apis", metav1.APIGroupList{Groups: []metav1.APIGroup{{Name: "apps", Versions: []metav1.GroupVersionForDiscovery{apps}, PreferredVersion: apps}}})
	reply("/apis/apps/v1", metav1.APIResourceList{GroupVersion: apps.GroupVersion, APIResources: []metav1.APIResource{
		{Name: "deployments", Kind: "Deployment", Namespaced: true, Verbs: []string{"list", "watch"}},
	}})
	mux.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) {
		member := simulatedMember(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
		if r.FormValue("watch") == "true" {
			member.watch(w, r)
		} else {
			member.list(w, r)
		}
	})
	server := httptest.NewUnstartedServer(mux)
	server.EnableHTTP2, server.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	server.Config.BaseContext = func(net.Listener) context.Context { return ctx }
	server.StartTLS()
	return simulatedMembers{server}
}

func (m simulatedMembers) close() {
	m.CloseClientConnections()
	m.Close()
}

func (m simulatedMembers) kubeconfig(name string) ([]byte, error) {
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: m.Certificate().Raw})
	return clientcmd.Write(clientcmdapi.Config{
		Clusters:  map[string]*clientcmdapi.Cluster{name: {Server: m.URL, CertificateAuthorityData: authority}},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{name: {Token: name}},
		Contexts:  map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}}, CurrentContext: name,
	})
}

type simulatedMember string

func encodeProtobuf(w io.Writer, object runtime.Object) error {
	return scheme.Codecs.EncoderForVersion(protobuf.NewSerializer(scheme.Scheme, scheme.Scheme), corev1.SchemeGroupVersion).Encode(object, w)
}

func (m simulatedMember) list(w http.ResponseWriter, r *http.Request) {
	var list runtime.Object
	switch path.Base(r.URL.Path) {
	case "nodes":
		nodes := &corev1.NodeList{}
		nodes.Items, nodes.ListMeta = page(r, simulatedNodes, m.node)
		list = nodes
	case "pods":
		pods := &corev1.PodList{}
		pods.Items, pods.ListMeta = page(r, simulatedPods, m.pod)
		list = pods
	default:
		w.Header().Set("Content-Type", runtime.ContentTypeJSON)
		kinds := map[string]string{
			"deployments": "apps/v1 Deployment", "resourcequotas": "v1 ResourceQuota", "limitranges": "v1 LimitRange",
			"runtimeclasses": "node.k8s.io/v1 RuntimeClass", "poddisruptionbudgets": "policy/v1 PodDisruptionBudget",
		}
		if apiVersion, kind, served := strings.Cut(kinds[path.Base(r.URL.Path)], " "); served {
			_, _ = fmt.Fprintf(w, `{"apiVersion": %q, "kind": "%sList", "metadata": {"resourceVersion": "1"}, "items": []}`, apiVersion, kind)
		} else {
			w.WriteHeader(http.StatusNotFound)
		}
		return
	}
	w.Header().Set("Content-Type", runtime.ContentTypeProtobuf)
	_ = encodeProtobuf(w, list) // The manager may have gone.
}

func page[T any](r *http.Request, total int, item func(int) T) (items []T, meta metav1.ListMeta) {
	from, _ := strconv.Atoi(r.FormValue("continue"))
	if limit, _ := strconv.Atoi(r.FormValue("limit")); limit > 0 && from+limit < total {
		total, meta.Continue = from+limit, strconv.Itoa(from+limit)
	}
	for i := from; i < total; i++ {
		items = append(items, item(i))
	}
	meta.ResourceVersion = "1"
	return items, meta
}

// watch answers a probe with the member's identity, and has each node report as its kubelet would.
func (m simulatedMember) watch(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", runtime.ContentTypeProtobuf+";stream=watch")
	if path.Base(r.URL.Path) == "deployments" {
		w.Header().Set("Content-Type", runtime.ContentTypeJSON)
	}
	flush := http.NewResponseController(w).Flush
	send := func(object runtime.Object) error {
		var body strings.Builder
		if err := encodeProtobuf(&body, object); err != nil {
			return err
		}
		event, _ := (&metav1.WatchEvent{Type: "MODIFIED", Object: runtime.RawExtension{Raw: []byte(body.String())}}).Marshal() // It is only bytes.
		if _, err := protobuf.LengthDelimitedFramer.NewFrameWriter(w).Write(event); err != nil {
			return err
		}
		return flush()
	}
	err := flush()
	switch path.Base(r.URL.Path) {
	case "namespaces":
		_ = send(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: metav1.NamespaceSystem, UID: types.UID(m)}})
	case "nodes":
		for i := 0; err == nil && rig.Pause(r.Context(), nodeReport/simulatedNodes) == nil; i++ {
			node := m.node(i % simulatedNodes)
			node.ResourceVersion = strconv.Itoa(i + 2)
			err = send(&node)
		}
	}
	<-r.Context().Done()
}

func (m simulatedMember) node(i int) corev1.Node {
	node := sandbox.Node(fmt.Sprintf("%s-node-%d", m, i), corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("32"), corev1.ResourceMemory: resource.MustParse("128Gi")})
	node.Labels[corev1.LabelTopologyZone], node.Labels[corev1.LabelInstanceTypeStable] = fmt.Sprintf("zone-%d", i%3), "large"
	for j := range 50 { // As many as a kubelet lists.
		node.Status.Images = append(node.Status.Images, corev1.ContainerImage{Names: []string{fmt.Sprintf("registry.example/team/app-%d@sha256:%064d", j, j)}})
	}
	return *node
}

// pod is one of ten replicas of a Deployment, of about 5 kB with its managed fields.
func (m simulatedMember) pod(i int) corev1.Pod {
	app := fmt.Sprintf("app-%d", i/10)
	container := corev1.Container{Name: "main", Image: "registry.example/team/" + app + ":1.2.3", Resources: corev1.ResourceRequirements{
		Requests: corev1.ResourceList{corev1.ResourceCPU: *resource.NewMilliQuantity(int64(100+i/10), resource.DecimalSI), corev1.ResourceMemory: resource.MustParse("512Mi")},
	}}
	for j := range 20 {
		container.Env = append(container.Env, corev1.EnvVar{Name: fmt.Sprintf("SETTING_NUMBER_%d", j), Value: strings.Repeat("v", 40)})
	}
	return corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: fmt.Sprintf("team-%d", i/100), Name: fmt.Sprintf("%s-5d8f7c9b64-%05d", app, i), UID: types.UID(fmt.Sprintf("%s-%026d", m, i)),
			Labels:          map[string]string{"app.kubernetes.io/name": app, "app.kubernetes.io/version": "1.2.3", "pod-template-hash": "5d8f7c9b64"},
			OwnerReferences: []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "ReplicaSet", Name: app + "-5d8f7c9b64", UID: types.UID(app), Controller: new(true)}},
			ManagedFields:   []metav1.ManagedFieldsEntry{{Manager: "kubelet", FieldsV1: metav1.NewFieldsV1(`{"f:` + strings.Repeat("x", 3000) + `":{}}`)}},
		},
		Spec:   corev1.PodSpec{NodeName: fmt.Sprintf("%s-node-%d", m, i%simulatedNodes), Containers: []corev1.Container{container}},
		Status: corev1.PodStatus{Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}},
	}
}
