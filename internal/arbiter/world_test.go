package arbiter

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/capacity"
	"github.com/atoll-fleet/atoll/internal/decision"
	"github.com/atoll-fleet/atoll/internal/delivery"
	"github.com/atoll-fleet/atoll/internal/hub"
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/placement"
	"github.com/atoll-fleet/atoll/internal/render"
	"github.com/atoll-fleet/atoll/internal/source"
)

// tester is a test or a property.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

// world is a hub, and members whose nodes have CPUs only. All that happens in it is up to the test.
type world struct {
	tester
	*Arbiter
	now      time.Time
	version  int
	clusters map[string]*cluster
	demands  map[types.NamespacedName]*source.Demand
	rulings  map[string]*Ruling
	posts    map[placed]delivery.Observation
	// evicted lists "victim by preemptor" for each replica that was preempted.
	evicted [][2]string
}

type cluster struct {
	state *members.State
	nodes []*corev1.Node
	pods  []*corev1.Pod
	table *capacity.Table
	// rejects keeps a workload's pods off every node, for a reason that the ledger cannot see.
	rejects map[string]bool
}

func cpus(n int64) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceCPU: *resource.NewQuantity(n, resource.DecimalSI)}
}

// newWorld has a member for each list of nodes' sizes, named a, b and so on.
func newWorld(t tester, fleet ...[]int64) *world {
	w := &world{
		tester: t, now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), clusters: map[string]*cluster{},
		demands: map[types.NamespacedName]*source.Demand{}, rulings: map[string]*Ruling{}, posts: map[placed]delivery.Observation{},
	}
	h := &hub.Hub{
		Registrations: hub.NewStore[*v1alpha1.ClusterRegistration](), Bindings: hub.NewStore[*v1alpha1.ResourceBinding](),
		PriorityClasses: hub.NewStore[*schedulingv1.PriorityClass](), Quotas: hub.NewStore[*v1alpha1.FleetQuota](), Budgets: hub.NewStore[*policyv1.PodDisruptionBudget](),
	}
	for i, sizes := range fleet {
		name := string(rune('a' + i))
		registration := &v1alpha1.ClusterRegistration{ObjectMeta: w.meta("", name), Spec: v1alpha1.ClusterRegistrationSpec{Region: name}}
		h.Registrations.Wrote(registration)
		c := &cluster{state: &members.State{Name: name, Registration: registration, Judged: true, Healthy: true, Since: w.now}, rejects: map[string]bool{}}
		for j, size := range sizes {
			node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name + strconv.Itoa(j)}}
			node.Status.Allocatable, node.Status.Conditions = cpus(size), []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
			node.Status.Allocatable[corev1.ResourcePods] = resource.MustParse("110")
			c.nodes = append(c.nodes, node)
		}
		w.clusters[name] = c
	}
	w.Arbiter = &Arbiter{Inputs: Inputs{Hub: h}}
	w.restart()
	return w
}

// restart forgets all that is not stored.
func (w *world) restart() {
	w.Arbiter = New(Inputs{Hub: w.Hub, Catalog: w, Fleet: w, Copies: w, Ledger: capacity.NewLedger()})
	for name, c := range w.clusters {
		c.table = capacity.NewTable()
		for _, node := range c.nodes {
			c.table.SetNode(capacity.TrimNode(node))
		}
		for _, pod := range c.pods {
			c.table.SetPod(capacity.TrimPod(pod))
		}
		w.Ledger.Attach(name, c.table)
	}
	for _, binding := range w.Hub.Bindings.List() {
		w.Charge(types.NamespacedName{Namespace: binding.Namespace, Name: binding.Name}, &binding.Spec)
	}
}

func (w *world) Demand(key types.NamespacedName) (*source.Demand, bool) { return w.demands[key], true }
func (w *world) State(name string) *members.State                       { return w.clusters[name].state }
func (w *world) Departed(string) time.Time                              { return time.Time{} }
func (w *world) Reconnected() time.Time                                 { return time.Time{} }
func (w *world) Serves(*members.State, schema.GroupVersionKind) bool    { return true }

func (w *world) Get(key types.NamespacedName, cluster string) delivery.Observation {
	return w.posts[placed{key, cluster}]
}

func (w *world) States() (states []*members.State) {
	for _, name := range slices.Sorted(maps.Keys(w.clusters)) {
		states = append(states, w.State(name))
	}
	return states
}

func (w *world) meta(namespace, name string) metav1.ObjectMeta {
	w.version++
	return metav1.ObjectMeta{Namespace: namespace, Name: name, UID: types.UID(name), ResourceVersion: strconv.Itoa(w.version), CreationTimestamp: stamp(w.now)}
}

func keyOf(name string) types.NamespacedName { return named(name + "-deployment") }

// want declares a Deployment, with a class that is named for its value.
func (w *world) want(name string, replicas int32, size int64, priority int32, p v1alpha1.Placement) *source.Demand {
	w.Helper()
	rules, err := placement.Compile(p)
	if err != nil {
		w.Fatalf("%v", err)
	}
	object := &unstructured.Unstructured{}
	object.SetUID(types.UID(name))
	object.SetCreationTimestamp(stamp(w.now))
	ref := v1alpha1.ObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "shop", Name: name}
	d := &source.Demand{
		Object: object, Source: ref, Target: ref, Replicas: replicas, Rules: rules, PriorityClassName: fmt.Sprint("p", priority),
		Manifest: render.Manifest{Revision: fmt.Sprint("size-", size)},
		Needs: interpreter.Needs{
			Division: interpreter.Divisible, PodLabels: []map[string]string{{"app": name}},
			Components: []v1alpha1.Component{{Replicas: replicas, Requirements: v1alpha1.Requirements{Requests: cpus(size)}}},
		},
	}
	if w.Hub.PriorityClasses.Get(types.NamespacedName{Name: d.PriorityClassName}) == nil {
		w.Hub.PriorityClasses.Wrote(&schedulingv1.PriorityClass{ObjectMeta: w.meta("", d.PriorityClassName), Value: priority})
	}
	w.demands[keyOf(name)] = d
	return d
}

func (w *world) quota(spec v1alpha1.FleetQuotaSpec) {
	w.Hub.Quotas.Wrote(&v1alpha1.FleetQuota{ObjectMeta: w.meta("shop", "team"), Spec: spec})
}

func (w *world) grant(classes ...string) {
	w.quota(v1alpha1.FleetQuotaSpec{AllowedPriorityClasses: classes})
}

func (w *world) lose(name string) {
	state := *w.State(name)
	state.Healthy, state.Since = false, w.now
	w.clusters[name].state = &state
}

// rule has one workload ruled on, and reports whether that changed its binding.
func (w *world) rule(name string) bool {
	key := keyOf(name)
	stored := w.Hub.Bindings.Get(key)
	w.Review(key, stored)
	r := w.Rule(key, w.demands[key], stored, w.now)
	if w.rulings[name] = r; stored != nil && equality.Semantic.DeepEqual(stored.Spec, r.Spec) {
		return false
	}
	next := &v1alpha1.ResourceBinding{ObjectMeta: w.meta(key.Namespace, key.Name), Spec: *r.Spec.DeepCopy()}
	if stored != nil {
		next.Generation, next.CreationTimestamp = stored.Generation+1, stored.CreationTimestamp
	}
	w.Hub.Bindings.Wrote(next)
	if r.Spec.Nomination != nil {
		for _, victim := range r.Spec.Nomination.Victims {
			if stored == nil || !asks(stored.Spec.Nomination, victim) {
				w.evicted = append(w.evicted, slices.Repeat([][2]string{{victim.Source.Name, name}}, int(victim.Replicas))...)
			}
		}
	}
	return true
}

// ruleAll rules on every workload in order until nothing changes.
func (w *world) ruleAll() (changed bool) {
	keys := slices.SortedFunc(maps.Keys(w.demands), func(x, y types.NamespacedName) int { return w.Ticket(x).Compare(w.Ticket(y)) })
	for range 20 {
		again := false
		for _, key := range keys {
			again = w.rule(w.demands[key].Source.Name) || again
		}
		if !again {
			return changed
		}
		changed = true
	}
	w.Fatalf("rulings go on changing while nothing else does")
	return changed
}

// settle lets the members act and time pass until all is at rest.
func (w *world) settle() {
	w.Helper()
	for quiet, rounds := 0, 0; quiet < 2; rounds++ {
		if ruled := w.ruleAll(); w.act() || ruled {
			quiet = -1
		}
		if quiet, w.now = quiet+1, w.now.Add(searchPause); rounds > 100 {
			w.Fatalf("the fleet does not come to rest, after the evictions %v", w.evicted)
		}
	}
}

func (w *world) after(d time.Duration) {
	w.Helper()
	w.now = w.now.Add(d)
	w.settle()
}

// act has each healthy member do as its bindings say, most urgent first, and reports whether anything changed.
func (w *world) act() (changed bool) {
	bindings := w.Hub.Bindings.List()
	slices.SortFunc(bindings, func(x, y *v1alpha1.ResourceBinding) int {
		return w.Ticket(named(x.Name)).Compare(w.Ticket(named(y.Name)))
	})
	for _, step := range []func(*cluster, *v1alpha1.ResourceBinding, v1alpha1.Assignment) bool{w.scale, w.bind} {
		for _, binding := range bindings {
			for _, a := range binding.Spec.Clusters {
				if c := w.clusters[a.Name]; c.state.Healthy {
					changed = step(c, binding, a) || changed
				}
			}
		}
	}
	return changed
}

func (c *cluster) podsOf(name string) []*corev1.Pod {
	return slices.DeleteFunc(slices.Clone(c.pods), func(pod *corev1.Pod) bool { return pod.Labels["app"] != name || pod.DeletionTimestamp != nil })
}

func (c *cluster) remove(pod *corev1.Pod) {
	c.pods = slices.DeleteFunc(c.pods, func(other *corev1.Pod) bool { return other == pod })
	c.table.RemovePod(capacity.TrimPod(pod))
}

// scale removes the pods that are evicted, then those that are too many, pending ones first, and makes those that are missing.
func (w *world) scale(c *cluster, binding *v1alpha1.ResourceBinding, a v1alpha1.Assignment) (changed bool) {
	target := binding.Spec.Target
	for _, pod := range c.podsOf(target.Name) {
		if slices.ContainsFunc(binding.Spec.Evictions, func(e v1alpha1.Eviction) bool {
			return slices.Contains(e.Pods, v1alpha1.PodReference{Name: pod.Name, UID: pod.UID})
		}) {
			c.remove(pod)
			changed = true
		}
	}
	pods := c.podsOf(target.Name)
	slices.SortStableFunc(pods, func(x, y *corev1.Pod) int { return len(y.Spec.NodeName) - len(x.Spec.NodeName) })
	for _, pod := range pods[min(len(pods), int(a.Running())):] {
		c.remove(pod)
	}
	for range int(a.Running()) - len(pods) {
		pod := &corev1.Pod{ObjectMeta: w.meta(target.Namespace, fmt.Sprint(target.Name, "-", w.version))}
		pod.Labels, pod.OwnerReferences = map[string]string{"app": target.Name}, []metav1.OwnerReference{{Kind: target.Kind, Name: target.Name, Controller: new(true)}}
		pod.Spec.Containers = []corev1.Container{{Resources: corev1.ResourceRequirements{Requests: binding.Spec.ReplicaIn(a)[0].Requirements.Requests}}}
		pod.Status.Conditions = []corev1.PodCondition{{
			Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable, LastTransitionTime: stamp(w.now),
		}}
		c.pods = append(c.pods, pod)
		c.table.SetPod(capacity.TrimPod(pod))
	}
	return changed || len(pods) != int(a.Running())
}

func sizeOfPod(pod *corev1.Pod) int64 { return pod.Spec.Containers[0].Resources.Requests.Cpu().Value() }

func (c *cluster) free(node *corev1.Node) int64 {
	free := node.Status.Allocatable.Cpu().Value()
	for _, pod := range c.pods {
		if pod.Spec.NodeName == node.Name {
			free -= sizeOfPod(pod)
		}
	}
	return free
}

// bind puts pending pods on the emptiest nodes, and reports on the copy.
func (w *world) bind(c *cluster, binding *v1alpha1.ResourceBinding, a v1alpha1.Assignment) (changed bool) {
	seen, name := delivery.Observation{Binding: binding.UID, Generation: binding.Generation, Started: true}, binding.Spec.Target.Name
	for _, pod := range c.podsOf(name) {
		node := slices.MaxFunc(c.nodes, func(x, y *corev1.Node) int { return int(c.free(x) - c.free(y)) })
		if pod.Spec.NodeName == "" && c.free(node) >= sizeOfPod(pod) && !c.rejects[name] {
			pod.Spec.NodeName, pod.Status.Conditions = node.Name, nil
			c.table.SetPod(capacity.TrimPod(pod))
		}
		if pod.Spec.NodeName != "" {
			seen.Ready++
		}
	}
	switch seen.Serving, seen.Status = seen.Ready, "{}"; {
	case a.Remove:
		seen.State = v1alpha1.CopyRemoved
	case seen.Ready == a.Running():
		seen.State = v1alpha1.CopyReady
	default:
		seen.State = v1alpha1.CopyProgressing
	}
	at := placed{named(binding.Name), a.Name}
	changed, w.posts[at] = w.posts[at] != seen, seen
	return changed
}

func (w *world) assertShares(name string, want placement.Shares) {
	w.Helper()
	if r := w.rulings[name]; !maps.Equal(decision.SharesOf(&r.Spec), want) {
		w.Fatalf("%s has %v, want %v; it waits with %+v, and the evictions were %v", name, decision.SharesOf(&r.Spec), want, r.Wait, w.evicted)
	}
}

func (w *world) assertEvicted(want int) {
	w.Helper()
	if len(w.evicted) != want {
		w.Fatalf("the evictions were %v, want %d", w.evicted, want)
	}
}
