package capacity

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/placement"
)

func parse[T any](text string) *T {
	var value T
	if err := yaml.UnmarshalStrict([]byte("{"+text+"}"), &value); err != nil {
		panic(err)
	}
	return &value
}

const oneCPU = "containers: [{resources: {requests: {cpu: 1}}}]"

// specOf joins fields of a pod spec. Without containers it has one that requests a CPU.
func specOf(fields ...string) corev1.PodSpec {
	if !strings.Contains(strings.Join(fields, ""), "containers:") {
		fields = append(fields, oneCPU)
	}
	return *parse[corev1.PodSpec](strings.Join(fields, ", "))
}

// needs is the shape of a pod that is labelled app=web.
func needs(fields ...string) *Shape {
	template := corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": "web"}}, Spec: specOf(fields...)}
	return NewShape(RequirementsOf("shop", &template))
}

func antiAffinity(keys ...string) string {
	terms := make([]string, len(keys))
	for i, key := range keys {
		terms[i] = fmt.Sprintf("{topologyKey: %s, labelSelector: {matchLabels: {app: web}}}", key)
	}
	return avoiding(strings.Join(terms, ", "))
}

func avoiding(terms string) string {
	return "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [" + terms + "]}}"
}

func spread(constraints ...string) string {
	all := make([]string, len(constraints))
	for i, c := range constraints {
		all[i] = "{whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}, " + c + "}"
	}
	return "topologySpreadConstraints: [" + strings.Join(all, ", ") + "]"
}

func listening(port string) string {
	return "containers: [{resources: {requests: {cpu: 1}}, ports: [{" + port + "}]}]"
}

// nodeIn has its hostname and, unless that is empty, a zone.
func nodeIn(zone, name string, cpus int, edits ...func(*corev1.Node)) Node {
	return readyNode(name, fmt.Sprint("cpu=", cpus), append([]func(*corev1.Node){func(n *corev1.Node) {
		if n.Labels = map[string]string{corev1.LabelHostname: name}; zone != "" {
			n.Labels["zone"] = zone
		}
	}}, edits...)...)
}

// podLike is a pod of a Deployment, with some fields of its spec.
func podLike(app string, ordinal int, node string, fields ...string) *corev1.Pod {
	name := fmt.Sprintf("%s-%d", app, ordinal)
	pod := &corev1.Pod{Spec: specOf(fields...), ObjectMeta: metav1.ObjectMeta{
		Namespace: "shop", Name: name, UID: types.UID(name),
		OwnerReferences: []metav1.OwnerReference{{Kind: "Deployment", Name: app, Controller: new(true)}},
	}}
	pod.Spec.NodeName = node
	return pod
}

func quotaOf(spec string) Quota {
	return TrimQuota(parse[corev1.ResourceQuota]("metadata: {namespace: shop, name: team}, spec: {" + spec + "}"))
}

func rangeOf(items string) LimitRange {
	return TrimLimitRange(parse[corev1.LimitRange]("metadata: {namespace: shop, name: bounds}, spec: {limits: [" + items + "]}"))
}

func (m member) wantRoom(t *testing.T, when, app string, shape *Shape, fits int32, cause string) {
	t.Helper()
	if room := m.roomFor(app, shape); room.Fits != fits || room.Shortfall.Cause != cause {
		t.Errorf("%s: room for %d, because %q; want %d, because %q", when, room.Fits, room.Shortfall.Cause, fits, cause)
	}
}

// fleet places workloads as the scheduler does, on members that have a region each.
type fleet struct {
	*Ledger
	names []string
}

func (f *fleet) join(name string, nodes ...Node) *Table {
	if f.Ledger == nil {
		f.Ledger = NewLedger()
	}
	table := NewTable()
	table.ReplaceNodes(nodes)
	f.Attach(name, table)
	f.names = append(f.names, name)
	return table
}

func (f *fleet) place(t *testing.T, app string, shape *Shape, replicas int32, how v1alpha1.Placement) placement.Plan {
	t.Helper()
	rules, err := placement.Compile(how)
	if err != nil {
		t.Fatal(err)
	}
	var clusters []placement.Cluster
	for _, name := range f.names {
		room, _ := f.Room(name, keyOf(app), deployment(app), shape, replicas)
		clusters = append(clusters, placement.Cluster{Name: name, Region: name, Room: room})
	}
	plan := placement.Place(clusters, placement.Demand{Key: app, Namespace: "shop", Replicas: replicas, Rules: rules})
	claim := Claim{Owner: deployment(app), Pods: map[string][]Pods{}}
	for name, share := range plan.Shares {
		claim.Pods[name] = []Pods{{shape, share}}
	}
	f.Set(keyOf(app), claim)
	return plan
}
