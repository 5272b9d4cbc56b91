package capacity

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
)

var noon = time.Date(2026, time.March, 1, 12, 0, 0, 0, time.UTC)

func stuck(pod *corev1.Pod, since time.Time, reason string) Pod {
	pod.Status.Conditions = []corev1.PodCondition{{
		Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: reason, Message: "no node for " + pod.Name, LastTransitionTime: metav1.NewTime(since),
	}}
	return TrimPod(pod)
}

func leaving(pod *corev1.Pod) Pod {
	pod.DeletionTimestamp = &metav1.Time{Time: noon}
	return TrimPod(pod)
}

func budgetOf(rest string) DisruptionBudget {
	return TrimDisruptionBudget(parse[policyv1.PodDisruptionBudget](
		"metadata: {namespace: shop, name: web, generation: 2}, spec: {selector: {matchLabels: {app: web}}}, status: {" + rest + "}"))
}

func TestCensus(t *testing.T) {
	m := twoNodes()
	m.claim("web", needs(), 5)
	m.ReplacePods([]Pod{
		replica("web", 0, "a", "cpu=1"), replica("web", 1, "a", "cpu=100m"), leaving(podLike("web", 2, "a")), replica("db", 0, "a", ""),
		TrimPod(podLike("web", 3, "")), TrimPod(podLike("web", 4, "")), stuck(podLike("web", 5, ""), noon, corev1.PodReasonSchedulingGated),
	})
	m.SetPod(stuck(podLike("web", 3, ""), noon.Add(time.Minute), corev1.PodReasonUnschedulable))
	m.SetPod(stuck(podLike("web", 4, ""), noon, corev1.PodReasonUnschedulable))
	if diff := cmp.Diff(Census{2, 2, noon, "no node for web-4"}, m.ledger.Census("m", deployment("web"))); diff != "" {
		t.Error(diff)
	}
	if got := m.ledger.Unseen("m", keyOf("web")); got != 4 {
		t.Errorf("%d of 5 are unseen, with one of the right size on a node", got)
	}
}

func TestOnlyAnUnschedulablePodNamesItsBinding(t *testing.T) {
	m := twoNodes()
	var heard []string
	m.ledger.OnUnschedulable(func(binding types.NamespacedName) { heard = append(heard, binding.String()) })
	m.claim("web", needs(), 3)
	m.claim("db", needs(), 1)
	m.SetPod(replica("db", 0, "a", ""))
	m.SetPod(TrimPod(podLike("web", 0, "")))
	m.SetPod(stuck(podLike("unclaimed", 0, ""), noon, corev1.PodReasonUnschedulable))
	m.SetPod(stuck(podLike("web", 0, ""), noon, corev1.PodReasonUnschedulable))
	if want := []string{keyOf("web").String()}; !slices.Equal(heard, want) {
		t.Errorf("heard of %v, want %v", heard, want)
	}
}

func TestBudgets(t *testing.T) {
	m, heard := twoNodes(), false
	m.ledger.OnChange(func(_ string, freed bool) { heard = freed })
	for _, step := range []struct {
		name    string
		do      func()
		allowed int32
		freed   bool
	}{
		{"not caught up", func() { m.Budgets.Set(budgetOf("observedGeneration: 1, disruptionsAllowed: 3")) }, 0, false},
		{"caught up", func() { m.Budgets.Set(budgetOf("observedGeneration: 2, disruptionsAllowed: 3")) }, 3, true},
		{"spent", func() { m.Budgets.Set(budgetOf("observedGeneration: 2, disruptionsAllowed: 2")) }, 2, false},
		{"unknown", func() { m.SetBudgetsKnown(false) }, 0, false},
		{"known again", func() { m.SetBudgetsKnown(true) }, 2, true},
	} {
		step.do()
		got := m.ledger.Budgets("m", "shop")
		if len(got) != 1 || !got[0].Selector.Matches(labels.Set{"app": "web"}) || got[0].Allowed != step.allowed || heard != step.freed {
			t.Errorf("%s: got %v, and freed is %t", step.name, got, heard)
		}
	}
}

// stored is how a snapshot has furnished's inventory. Files like it are out there: it must stay readable.
const stored = `{
"nodes":[{"name":"a","labels":{"kubernetes.io/hostname":"a","zone":"x"},"allocatable":{"cpu":"9","pods":"110"}},
{"name":"b","taints":[{"key":"dedicated","effect":"NoSchedule"}],"allocatable":{"pods":"110"},"notReady":true,"cordoned":true}],
"podGroups":[{"owner":{"kind":"Deployment","namespace":"bank","name":"vault"},"requests":{"cpu":"1"},"scope":{"priorityClassName":"vault"},
"pods":[{"name":"vault-0","uid":"vault-0","node":"a","hostPorts":[{"port":80,"protocol":"TCP"}]}]},
{"owner":{"kind":"Deployment","namespace":"shop","name":"db"},"requests":{"cpu":"1"},"pods":[{"name":"db-0","uid":"db-0","node":"a","goneBy":"2026-03-01T12:00:00Z"},
{"name":"db-1","uid":"db-1","unschedulable":{"since":"2026-03-01T12:00:00Z","message":"no node for db-1"}}]}],
"quotas":[{"namespace":"bank","name":"vault"},{"namespace":"shop","name":"team","hard":{"pods":"6"},"scopes":[{"scopeName":"NotBestEffort","operator":"Exists"}]}],
"limitRanges":[{"namespace":"shop","name":"bounds","limits":[{"type":"Container","defaultRequest":{"cpu":"3"}}]}],
"runtimeClasses":[{"name":"kata","overhead":{"cpu":"1"}}],
"budgets":[{"namespace":"shop","name":"web","selector":{"matchLabels":{"app":"web"}},"allowed":1}]}`

func furnished() member {
	m := newMember(nodeIn("x", "a", 9), readyNode("b", "", unready, cordon, tainted(corev1.TaintEffectNoSchedule)))
	vault := podLike("vault", 0, "a", listening("hostPort: 80"), "priorityClassName: vault")
	vault.Namespace, vault.Spec.Containers[0].Env = "bank", []corev1.EnvVar{{Name: "KEY", Value: "secret"}}
	m.ReplacePods([]Pod{TrimPod(vault), leaving(podLike("db", 0, "a")), stuck(podLike("db", 1, ""), noon, corev1.PodReasonUnschedulable)})
	m.Quotas.Replace([]Quota{quotaOf("hard: {pods: 6}, scopes: [NotBestEffort]"), {Identity: Identity{"bank", "vault"}}})
	m.LimitRanges.Set(rangeOf("{type: Container, defaultRequest: {cpu: 3}}"))
	m.RuntimeClasses.Set(RuntimeClass{Identity: Identity{Name: "kata"}, Overhead: list("cpu=1")})
	m.Budgets.Set(budgetOf("observedGeneration: 2, disruptionsAllowed: 1"))
	return m
}

func (m member) inventory() Inventory {
	inv, _ := m.ledger.Inventory("m")
	return inv
}

func encode(t *testing.T, inv Inventory) string {
	data, err := json.Marshal(inv)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func restore(t *testing.T, text string) member {
	var inv Inventory
	if err := json.Unmarshal([]byte(text), &inv); err != nil {
		t.Fatal(err)
	}
	table, err := Restore(inv)
	if err != nil {
		t.Fatal(err)
	}
	m := member{table, NewLedger()}
	m.ledger.Attach("m", table)
	return m
}

func TestAnInventoryKeepsItsFormat(t *testing.T) {
	live := furnished()
	live.SetCeiling(ceilingOf("{labels: {pool: a}, allocatable: {cpu: 1}, maxNodes: 1}"))
	live.claim("web", needs(), 3)
	for _, m := range []member{live, restore(t, stored)} {
		if diff := cmp.Diff(strings.ReplaceAll(stored, "\n", ""), encode(t, m.inventory())); diff != "" {
			t.Error(diff)
		}
	}
}

func TestAnAnonymousInventoryGivesTheSameAnswers(t *testing.T) {
	text := encode(t, furnished().inventory().Anonymous(func(namespace string) bool { return namespace == "shop" }))
	if strings.Contains(text, "bank") || strings.Contains(text, "vault") {
		t.Errorf("another namespace shows in %s", text)
	}
	m := restore(t, text)
	m.wantRoom(t, "quota", "web", needs(), 4, noMore+"pods")
	m.wantRoom(t, "defaults", "web", needs("containers: [{}]"), 2, "")
	m.wantRoom(t, "ports", "web", needs(listening("hostPort: 80")), 0, port80)
}

func TestABrokenInventoryIsRefused(t *testing.T) {
	whole := furnished().inventory()
	for want, inv := range map[string]Inventory{
		"a node has no name":                 {Nodes: []NodeRecord{{}}},
		`node "a" is listed twice`:           {Nodes: slices.Repeat(whole.Nodes, 2)},
		`pod "bank/vault-0" is listed twice`: {PodGroups: slices.Repeat(whole.PodGroups, 2)},
	} {
		if _, err := Restore(inv); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
