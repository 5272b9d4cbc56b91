package rebalance_test

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/sandbox"
	"github.com/atoll-fleet/atoll/test/rig"
)

// patience bounds every wait. Steps in one member take turns, so a test may wait for the others'.
const patience = 5 * time.Minute

// A scene is one test. Its namespace, its policy and its nodes' label have its name.
type scene struct {
	*testing.T
	name string
	// member is where its workloads run.
	member string
}

// newScene gives a test nodes of its own in a member, with so many CPUs each.
func newScene(t *testing.T, member string, nodes ...string) scene {
	rig.TrackSource(t)
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "rebalance-"}}
	if err := clients[hub].Create(t.Context(), namespace); err != nil {
		t.Fatal(err)
	}
	s := scene{t, namespace.Name, member}
	s.must(clients[member].Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.name}}))
	s.addNodes(member, nodes...)
	return s
}

func parallel(t *testing.T, member string, nodes ...string) scene {
	t.Parallel()
	return newScene(t, member, nodes...)
}

func (s scene) addNodes(member string, cpus ...string) {
	for _, cpu := range cpus {
		node := sandbox.Node(s.name+"-"+rand.String(5), corev1.ResourceList{"cpu": resource.MustParse(cpu), "memory": resource.MustParse("8Gi")})
		node.Labels["scene"] = s.name
		s.must(clients[member].Create(s.Context(), node))
	}
}

// must ends the test on an error, and shows what the rebalancer makes of things.
func (s scene) must(errs ...error) {
	s.Helper()
	if err := errors.Join(errs...); err != nil {
		overview, _ := s.atoll("rebalance", "-n", s.name)
		s.Fatalf("%v\n%s", err, overview)
	}
}

func (s scene) eventually(what string, check func() error) {
	s.Helper()
	if err := rig.Await(time.Second, patience, check); err != nil {
		s.must(fmt.Errorf("waiting until %s: %w", what, err))
	}
}

func (s scene) atoll(args ...string) (string, error) {
	out, err := exec.CommandContext(s.Context(), atoll, append(args, "--kubeconfig", fleet.Kubeconfig(hub))...).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("atoll %s: %w: %s", args[0], err, out)
	}
	return string(out), err
}

func (s scene) run(args ...string) string {
	s.Helper()
	out, err := s.atoll(args...)
	s.must(err)
	return out
}

// shows waits until `atoll rebalance` mentions some things. It asks seldom, since each answer takes a snapshot.
func (s scene) shows(parts ...string) {
	s.Helper()
	asked := time.Time{}
	s.eventually("atoll rebalance shows it", func() error {
		time.Sleep(time.Until(asked.Add(3 * time.Second)))
		asked = time.Now()
		return mentions(strings.Join(strings.Fields(s.run("rebalance", "-n", s.name)), " "), parts...)
	})
}

func mentions(text string, parts ...string) error {
	for _, part := range parts {
		if !strings.Contains(text, part) {
			return fmt.Errorf("%q does not mention %q", text, part)
		}
	}
	return nil
}

func equal[T comparable](what string, got, want T) error {
	if got != want {
		return fmt.Errorf("%s: got %v, want %v", what, got, want)
	}
	return nil
}

func (s scene) tryApply(cluster, text string) error {
	for documents := yaml.NewYAMLToJSONDecoder(strings.NewReader(text)); ; {
		object := &unstructured.Unstructured{}
		if err := documents.Decode(object); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		object.SetNamespace(s.name)
		if err := clients[cluster].Apply(s.Context(), client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("git"), client.ForceOwnership); err != nil {
			return err
		}
	}
}

func (s scene) apply(cluster string, documents ...string) {
	s.Helper()
	s.must(s.tryApply(cluster, strings.Join(documents, "\n---\n")))
}

// policy applies the scene's, with times that suit a test and some further fields.
func (s scene) policy(mode string, fields ...string) {
	s.Helper()
	for _, field := range []string{"history: 20s", "sustainedFor: 6s", "cooldown: 1s", "resources: [cpu]"} {
		if key, _, _ := strings.Cut(field, ":"); !slices.ContainsFunc(fields, func(given string) bool { return strings.HasPrefix(given, key) }) {
			fields = append(fields, field)
		}
	}
	s.apply(hub, fmt.Sprintf(`{apiVersion: atoll.io/v1alpha1, kind: RebalancePolicy, metadata: {name: %s}, spec: {mode: %s, namespaces: [%[1]s], %[3]s}}`,
		s.name, mode, strings.Join(fields, ", ")))
}

// app is a workload of one container.
type app struct {
	kind, name string
	replicas   int
	// requests and uses are of CPU, unless they end in "i".
	requests, uses string
	// container has further fields of the container, and spec of the workload.
	container, spec string
}

func (s scene) manifest(w app) string {
	resourceName := "cpu"
	if strings.HasSuffix(w.requests, "i") {
		resourceName = "memory"
	}
	apiVersion, selector := "apps/v1", "selector: {matchLabels: {app: "+w.name+"}}"
	if w.kind == "GlobalWorkload" {
		apiVersion, selector = v1alpha1.GroupVersion.String(), cmp.Or(w.spec, "clusterNames: ["+s.member+"]")
	} else if w.spec != "" {
		selector += "\n  " + w.spec
	}
	return fmt.Sprintf(`
apiVersion: %s
kind: %s
metadata: {name: %s}
spec:
  replicas: %d
  %s
  template:
    metadata: {labels: {app: %[3]s}, annotations: {kwok.x-k8s.io/usage-%[6]s: %[7]q}}
    spec:
      nodeSelector: {scene: %[8]s}
      containers:
        - {name: main, image: nginx, resources: {requests: {%[6]s: %[9]q}}, %[10]s}`,
		apiVersion, cmp.Or(w.kind, "Deployment"), w.name, max(1, w.replicas), selector, resourceName, w.uses, s.name, w.requests, w.container)
}

func hpa(apiVersion, kind, name, labels string) string {
	return fmt.Sprintf(`
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: %s, labels: {%s}}
spec:
  scaleTargetRef: {apiVersion: %s, kind: %s, name: %[1]s}
  maxReplicas: 1
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}]`, name, labels, apiVersion, kind)
}

func (s scene) plans() []v1alpha1.RebalancePlan {
	s.Helper()
	var all v1alpha1.RebalancePlanList
	s.must(clients[hub].List(s.Context(), &all))
	return slices.DeleteFunc(all.Items, func(p v1alpha1.RebalancePlan) bool { return p.Spec.Transfer.Policy != s.name })
}

// plan waits for one in a phase, and with a status.
func (s scene) plan(phase v1alpha1.RebalancePhase) (plan v1alpha1.RebalancePlan) {
	s.Helper()
	s.eventually("a plan is "+string(phase), func() error {
		for _, plan = range s.plans() {
			if plan.Status.Phase == phase && len(plan.Status.Conditions) > 0 {
				return nil
			}
		}
		return errors.New("none is")
	})
	return plan
}

func (s scene) policyIs(condition, reason string) {
	s.Helper()
	s.eventually("the policy is "+reason, func() error {
		var policy v1alpha1.RebalancePolicy
		s.must(clients[hub].Get(s.Context(), client.ObjectKey{Name: s.name}, &policy))
		return equal(condition, cmp.Or(meta.FindStatusCondition(policy.Status.Conditions, condition), &metav1.Condition{}).Reason, reason)
	})
}

func (s scene) pods(member, name string) []corev1.Pod {
	s.Helper()
	var pods corev1.PodList
	s.must(clients[member].List(s.Context(), &pods, client.InNamespace(s.name), client.MatchingLabels{"app": name}))
	return pods.Items
}

// running waits for so many pods of a workload on nodes, and returns their UIDs as one text.
func (s scene) running(name string, count int) (uids string) {
	s.Helper()
	s.eventually(name+" runs", func() error {
		pods := slices.DeleteFunc(s.pods(s.member, name), func(p corev1.Pod) bool { return p.Status.Phase != corev1.PodRunning })
		uids = ""
		for _, pod := range pods {
			uids += string(pod.UID)
		}
		return equal("pods", len(pods), count)
	})
	return uids
}

func requestIn(list corev1.ResourceList) string {
	return new(cmp.Or(list[corev1.ResourceCPU], list[corev1.ResourceMemory])).String()
}

func (s scene) template(name string) (metav1.Object, corev1.PodSpec) {
	s.Helper()
	key, deployment, set := types.NamespacedName{Namespace: s.name, Name: name}, &appsv1.Deployment{}, &appsv1.StatefulSet{}
	if clients[s.member].Get(s.Context(), key, deployment) == nil {
		return deployment, deployment.Spec.Template.Spec
	}
	s.must(clients[s.member].Get(s.Context(), key, set))
	return set, set.Spec.Template.Spec
}

// requests checks a workload's template, and what each of its pods runs with.
func (s scene) requests(name, want string) error {
	s.Helper()
	_, spec := s.template(name)
	err, pods := equal("the template of "+name, requestIn(spec.Containers[0].Resources.Requests), want), s.pods(s.member, name)
	for _, pod := range pods {
		if len(pod.Status.ContainerStatuses) == 0 {
			return fmt.Errorf("pod %s has not started", pod.Name)
		}
		err = errors.Join(err, equal("pod "+pod.Name, requestIn(pod.Status.ContainerStatuses[0].Resources.Requests), want))
	}
	return errors.Join(err, equal("some pods of "+name, len(pods) > 0, true))
}

func (s scene) annotatePods(name, key, value string) {
	s.Helper()
	for _, pod := range s.pods(s.member, name) {
		s.must(clients[s.member].Patch(s.Context(), &pod, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, key, value))))
	}
}

// writes returns what Atoll has written of the scene since some time, Events aside.
func (s scene) writes(cluster string, since time.Time) []sandbox.Write {
	s.Helper()
	names := []string{s.name}
	for _, plan := range s.plans() {
		names = append(names, plan.Name)
	}
	all, err := fleet.Writes(cluster)
	s.must(err)
	return slices.DeleteFunc(all, func(w sandbox.Write) bool {
		// The hub's HPA controller writes through the manager.
		ours := w.Namespace == s.name && w.Resource != "events" && w.Resource != "horizontalpodautoscalers" || slices.Contains(names, w.Name)
		return !ours || w.Time.Before(since)
	})
}

// quiet checks that nothing is written or proposed for several passes, which outlast the cooldown and sustainedFor.
func (s scene) quiet() {
	s.Helper()
	plans, since := len(s.plans()), time.Now()
	time.Sleep(10 * time.Second)
	if writes := append(s.writes(hub, since), s.writes(s.member, since)...); len(writes) > 0 {
		s.must(fmt.Errorf("at rest, Atoll wrote %+v", writes))
	}
	s.must(equal("plans", len(s.plans()), plans))
}
