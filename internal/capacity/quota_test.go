package capacity

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
)

const noMore = "ResourceQuota team allows no more "

func roomyMember() member {
	return newMember(readyNode("a", "cpu=100 memory=100Gi nvidia.com/gpu=100"))
}

func TestQuota(t *testing.T) {
	const (
		limited = "containers: [{resources: {requests: {cpu: 1}, limits: {cpu: 2, nvidia.com/gpu: 1}}}]"
		idle    = "containers: [{}]"
		gold    = "priorityClassName: gold"
	)
	class := func(rest string) string {
		return "hard: {pods: 3}, scopeSelector: {matchExpressions: [{scopeName: PriorityClass, " + rest + "}]}"
	}
	// The namespace has one other pod, which requests a CPU.
	for name, e := range map[string]struct {
		quota string
		needs *Shape
		fits  int32
		cause string
	}{
		"cpu":                        {"hard: {cpu: 4500m}", needs(), 3, noMore + "cpu"},
		"the tightest":               {"hard: {requests.cpu: 9, pods: 3}", needs(), 2, noMore + "pods"},
		"a count":                    {"hard: {count/pods: 3}", needs(), 2, noMore + "count/pods"},
		"limits":                     {"hard: {limits.cpu: 5}", needs(limited), 2, noMore + "limits.cpu"},
		"an extended resource":       {"hard: {requests.nvidia.com/gpu: 0}", needs(limited), 0, noMore + "requests.nvidia.com/gpu"},
		"one that it does not need":  {"hard: {requests.nvidia.com/gpu: 0, secrets: 0, requests.storage: 0}", needs(), 99, ""},
		"overdrawn":                  {"hard: {cpu: 0}", needs(), 0, noMore + "cpu"},
		"the nodes hold less":        {"hard: {cpu: 1e30}", needs(), 99, ""},
		"a figure left out":          {"hard: {limits.memory: 9Gi}", needs(), 0, "ResourceQuota team requires every container to state limits.memory"},
		"which the pod may give":     {"hard: {limits.memory: 9Gi}", needs("resources: {limits: {memory: 2Gi}}"), 4, noMore + "limits.memory"},
		"and a script need not":      {"hard: {limits.memory: 9Gi, cpu: 3}", shapeOf("cpu=1"), 2, noMore + "cpu"},
		"best effort":                {"hard: {pods: 3}, scopes: [BestEffort]", needs(idle), 3, noMore + "pods"},
		"not best effort":            {"hard: {pods: 3}, scopes: [NotBestEffort]", needs(idle), 109, ""},
		"terminating":                {"hard: {pods: 3}, scopes: [Terminating]", needs("activeDeadlineSeconds: 9"), 3, noMore + "pods"},
		"not terminating":            {"hard: {pods: 3}, scopes: [NotTerminating]", needs(), 2, noMore + "pods"},
		"every scope must hold":      {"hard: {pods: 3}, scopes: [NotTerminating, BestEffort]", needs(), 99, ""},
		"affinity across namespaces": {"hard: {pods: 3}, scopes: [CrossNamespacePodAffinity]", needs(avoiding("{namespaces: [bank]}")), 3, noMore + "pods"},
		"in a class":                 {class("operator: In, values: [gold]"), needs(gold), 3, noMore + "pods"},
		"in another":                 {class("operator: In, values: [tin]"), needs(gold), 99, ""},
		"not in another":             {class("operator: NotIn, values: [tin]"), needs(gold), 2, noMore + "pods"},
		"any class":                  {class("operator: Exists"), needs(), 99, ""},
		"no class":                   {class("operator: DoesNotExist"), needs(), 2, noMore + "pods"},
	} {
		m := roomyMember()
		m.SetPod(TrimPod(podLike("db", 0, "a")))
		m.Quotas.Set(quotaOf(e.quota))
		m.wantRoom(t, name, "web", e.needs, e.fits, e.cause)
	}
}

func TestQuotaIsSpentOnce(t *testing.T) {
	m, abroad := roomyMember(), podLike("db", 9, "a")
	abroad.Namespace = "bank"
	m.Quotas.Set(quotaOf("hard: {cpu: 5}"))
	for _, step := range []struct {
		name string
		do   func()
		left int32
	}{
		{"a pod of another namespace", func() { m.SetPod(TrimPod(abroad)) }, 5},
		{"decided", func() { m.claim("db", needs(), 2) }, 3},
		{"a pod is made", func() { m.SetPod(TrimPod(podLike("db", 0, ""))) }, 3},
		{"and bound", func() { m.SetPod(TrimPod(podLike("db", 0, "a"))) }, 3},
		{"a stranger waits for a node", func() { m.SetPod(TrimPod(podLike("stranger", 0, ""))) }, 2},
		{"its own are room", func() { m.claim("web", needs(), 2); m.SetPod(TrimPod(podLike("web", 0, "a"))) }, 2},
		{"released, while a pod lives", func() { m.ledger.Set(keyOf("db"), Claim{}) }, 3},
		{"raised", func() { m.Quotas.Replace([]Quota{quotaOf("hard: {cpu: 7}")}) }, 5},
	} {
		step.do()
		m.wantRoom(t, step.name, "web", needs(), step.left, noMore+"cpu")
	}
	if m.fitsAll("web", Pods{needs(), 3}, Pods{needs(), 3}) {
		t.Error("two parts have each had the whole quota")
	}
	m.Quotas.Replace(nil)
	m.wantRoom(t, "deleted", "web", needs(), 98, "")
}

func TestLimitRange(t *testing.T) {
	const (
		defaults = "{type: Container, defaultRequest: {cpu: 10}, default: {cpu: 20}}"
		refused  = "LimitRange bounds does not allow the pod's cpu"
	)
	for name, e := range map[string]struct {
		items string
		needs *Shape
		fits  int32
		cause string
	}{
		"a default for each container": {defaults, needs("containers: [{}, {}]"), 5, ""},
		"and init container":           {defaults, needs("initContainers: [{}]"), 10, ""},
		"not for what is stated":       {defaults, needs(), 100, ""},
		"nor where a limit stands in":  {defaults, needs("containers: [{resources: {limits: {cpu: 2}}}]"), 50, ""},
		"a request above the default":  {defaults, needs("containers: [{resources: {requests: {cpu: 21}}}]"), 0, refused},
		"too little":                   {"{type: Container, min: {cpu: 2}}", needs(), 0, refused},
		"just enough":                  {"{type: Container, min: {cpu: 1}}", needs(), 100, ""},
		"too much for a pod":           {defaults + ", {type: Pod, max: {cpu: 39}}", needs("containers: [{}, {}]"), 0, refused},
		"too far apart":                {"{type: Container, default: {cpu: 3}, maxLimitRequestRatio: {cpu: 2}}", needs(), 0, refused},
		"one for volumes":              {"{type: PersistentVolumeClaim, min: {storage: 1Gi}}", needs(), 100, ""},
	} {
		m := roomyMember()
		m.LimitRanges.Set(rangeOf(e.items))
		m.wantRoom(t, name, "web", e.needs, e.fits, e.cause)
	}
}

func TestReservationsFollowTheDefaults(t *testing.T) {
	m, bare := roomyMember(), "containers: [{}]"
	m.claim("db", needs(bare), 3)
	m.SetPod(TrimPod(podLike("db", 0, "a", bare)))
	m.LimitRanges.Set(rangeOf("{type: Container, defaultRequest: {cpu: 10}, default: {cpu: 20}}"))
	m.wantRoom(t, "beside two seats and a pod from before", "web", needs(), 80, "")
	m.Quotas.Set(quotaOf("hard: {limits.cpu: 100}"))
	m.wantRoom(t, "with the default limit", "web", needs(), 3, noMore+"limits.cpu")
	m.Quotas.Replace(nil)
	m.LimitRanges.Replace(nil)
	m.wantRoom(t, "without defaults again", "web", needs(), 100, "")
}

func TestARuntimeClassAddsToAPod(t *testing.T) {
	m := newMember(readyNode("a", "cpu=6"), readyNode("b", "cpu=6", ssd, tainted(corev1.TaintEffectNoSchedule)), readyNode("c", "cpu=6", ssd))
	sandboxed := needs("runtimeClassName: kata")
	m.claim("db", sandboxed, 2)
	m.RuntimeClasses.Set(TrimRuntimeClass(parse[nodev1.RuntimeClass](
		"metadata: {name: kata}, overhead: {podFixed: {cpu: 2}}, scheduling: {nodeSelector: {disk: ssd}, tolerations: [{operator: Exists}]}")))
	m.wantRoom(t, "of the class", "web", sandboxed, 2, "")
	m.wantRoom(t, "of none", "web", needs(), 9, "")
}
