package view

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	clusterv1alpha1 "github.com/atoll-fleet/atoll/api/cluster/v1alpha1"
	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/fleet"
	"github.com/atoll-fleet/atoll/internal/snapshot"
	"github.com/atoll-fleet/atoll/internal/whatif"
)

var now = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

func member(name string, healthy bool, probed time.Duration) *v1alpha1.ClusterRegistration {
	r := &v1alpha1.ClusterRegistration{ObjectMeta: metav1.ObjectMeta{Name: name}}
	r.Status.Healthy, r.Status.LastProbeTime = healthy, new(metav1.NewTime(now.Add(-probed)))
	return r
}

// workload has one replica in cluster, which is ready if the reason is Available.
func workload(namespace, name, cluster, reason string) *v1alpha1.GlobalWorkload {
	w := &v1alpha1.GlobalWorkload{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	w.Status.Placements = []v1alpha1.PlacementStatus{{ClusterName: cluster, Replicas: 1}}
	w.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: metav1.ConditionFalse, Reason: reason, LastTransitionTime: metav1.NewTime(now)}}
	if reason == "Available" {
		w.Status.Conditions[0].Status, w.Status.ReadyReplicas = metav1.ConditionTrue, 1
	}
	return w
}

func bindingOf(name string) *v1alpha1.ResourceBinding {
	b := &v1alpha1.ResourceBinding{}
	b.Spec.Source = atollObject(fleet.WorkloadKind, name)
	return b
}

func stateOf(hub fleet.Snapshot) *State { return NewState(Identity{}, hub, nil, now) }

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestHeadlineNeverCallsTheUnknownWell(t *testing.T) {
	type members = []*v1alpha1.ClusterRegistration
	up := members{member("a", true, 0)}
	one := func(reason string) []*v1alpha1.GlobalWorkload {
		return []*v1alpha1.GlobalWorkload{workload("shop", "web", "a", reason)}
	}
	stuck := one(v1alpha1.ReasonProgressing)
	stuck[0].Status.Conditions[0].LastTransitionTime.Time = now.Add(-time.Hour)
	unseen := func(age time.Duration) []*v1alpha1.GlobalWorkload {
		return []*v1alpha1.GlobalWorkload{{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(now.Add(-age))}}}
	}
	broken := fleet.Policy{}
	broken.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: metav1.ConditionFalse}}
	for _, c := range []struct {
		hub    fleet.Snapshot
		outage error
		want   string
	}{
		{fleet.Snapshot{}, nil, "idle: No cluster has joined yet"},
		{fleet.Snapshot{Clusters: up, Workloads: one("Available")}, nil, "good: The fleet is well"},
		{fleet.Snapshot{Clusters: up, Workloads: one(v1alpha1.ReasonProgressing)}, nil, "busy: Nothing is wrong, and 1 workload is changing"},
		{fleet.Snapshot{Clusters: up, Workloads: one(v1alpha1.ReasonRolloutPaused)}, nil, "warn: 1 workload needs attention"},
		{fleet.Snapshot{Clusters: members{member("a", false, 0)}, Workloads: one("ClusterSilent")}, nil, "bad: 1 cluster is unhealthy, and 1 workload needs attention"},
		{fleet.Snapshot{Workloads: one("Available"), Forbidden: []string{fleet.Clusters}}, nil, "good: All that you can see is well"},
		{fleet.Snapshot{Clusters: up, Workloads: stuck}, nil, "bad: 1 workload needs attention"},
		{fleet.Snapshot{Clusters: up, Workloads: unseen(time.Second)}, nil, "busy: Nothing is wrong, and 1 workload is changing"},
		{fleet.Snapshot{Workloads: unseen(time.Hour), Forbidden: []string{fleet.Clusters}}, nil, "warn: 1 workload needs attention"},
		{fleet.Snapshot{Clusters: up, Policies: []fleet.Policy{broken}}, nil, "warn: 1 policy is broken"},
		{fleet.Snapshot{Clusters: up}, errors.New("refused"), "warn: The fleet's present state is not known"},
		{fleet.Snapshot{Clusters: members{member("a", true, time.Hour)}}, nil, "warn: The fleet's present state is not known"},
	} {
		f := NewState(Identity{}, c.hub, c.outage, now).Fleet(Answer[whatif.Capacity]{})
		equal(t, "the verdict", fmt.Sprintf("%s: %s", f.Tone, f.Headline), c.want)
	}
}

func TestMemberIsGoodOnlyWhileItIsProbed(t *testing.T) {
	s := stateOf(fleet.Snapshot{Clusters: []*v1alpha1.ClusterRegistration{member("a", true, 0), member("b", true, time.Hour), member("c", false, 0)}})
	equal(t, "the tones", mapped(mapped(s.clusters, newMember), func(m Member) Tone { return m.Tone }), []Tone{Good, Warn, Bad})
}

func TestClusterMarksWhatIsHidden(t *testing.T) {
	for _, c := range []struct {
		namespaces, forbidden []string
		want                  GapKind
	}{
		{nil, nil, ""},
		{[]string{"shop"}, nil, GapOff},
		{nil, []string{fleet.Bindings, fleet.Events}, GapForbidden},
	} {
		hub := fleet.Snapshot{Clusters: []*v1alpha1.ClusterRegistration{member("a", true, 0)}, Forbidden: c.forbidden}
		page, gap := NewState(Identity{Namespaces: c.namespaces}, hub, nil, now).Cluster("a", nil, Answer[snapshot.Snapshot]{})
		if gap != nil {
			t.Fatal(gap.Message)
		}
		equal(t, "the gap in its workloads", orZero(page.WorkloadsGap).Kind, c.want)
		equal(t, "the gap in its events", orZero(page.EventsGap).Kind, c.want)
	}
}

func TestWorkloadTrustsItsBindingOnlySoFar(t *testing.T) {
	b := &v1alpha1.ResourceBinding{}
	b.Spec.Source = v1alpha1.ObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "shop", Name: "web"}
	b.Spec.Replicas, b.Spec.Policy = 2, &v1alpha1.PolicyReference{Kind: "ClusterPropagationPolicy", Name: "all"}
	var source unstructured.Unstructured
	if err := source.UnmarshalJSON([]byte(`{"apiVersion": "apps/v1", "kind": "Deployment", "spec": {"replicas": 5}}`)); err != nil {
		t.Fatal(err)
	}
	s := stateOf(fleet.Snapshot{Bindings: []*v1alpha1.ResourceBinding{b}, Forbidden: []string{fleet.ClusterPropagationPolicies}})
	w := s.Workload(s.rows[0], NewAnswer(&source, nil))
	equal(t, "the count to scale from", w.Count, new(int32(5)))
	equal(t, "the gap in its rollout", orZero(w.Rollout.Gap).Kind, GapForbidden)
}

func TestStatusWriteIsNoDecision(t *testing.T) {
	row := func(generation int64, version string) *Row {
		return &Row{binding: &v1alpha1.ResourceBinding{ObjectMeta: metav1.ObjectMeta{Generation: generation, ResourceVersion: version}}}
	}
	before := row(1, "7").Decision()
	equal(t, "the same after a status write", row(1, "8").Decision() == before, true)
	equal(t, "the same after a new spec", row(2, "8").Decision() == before, false)
}

func TestWhatIfListsOnlyFollowedNamespaces(t *testing.T) {
	simulated := &whatif.Simulation{Changes: []whatif.Change{
		{Object: v1alpha1.ObjectReference{Namespace: "bank"}}, {Object: v1alpha1.ObjectReference{Namespace: "shop"}},
	}}
	s := NewState(Identity{Namespaces: []string{"shop"}}, fleet.Snapshot{}, nil, now)
	outcome := s.WhatIf(nil, Answer[snapshot.Snapshot]{}, NewAnswer(simulated, nil)).Outcome.Value
	equal(t, "the changes", mapped(outcome.Changes.Items, func(c whatif.Change) string { return c.Object.Namespace }), []string{"shop"})
	equal(t, "the notes", outcome.Notes, []string{"this dashboard follows only shop, so it does not show the other changes that this verdict counts"})
}

func TestQuotaWithoutStatusIsNotWithinBounds(t *testing.T) {
	q := newQuota(&v1alpha1.FleetQuota{})
	equal(t, "its state", fmt.Sprintf("%s: %s", q.Tone, q.Reason), "busy: Unobserved")
}

func TestWorkloadsAreFilteredWithTheWorstFirst(t *testing.T) {
	s := stateOf(fleet.Snapshot{Workloads: []*v1alpha1.GlobalWorkload{
		workload("bank", "web", "a", "Available"), workload("shop", "cart", "b", v1alpha1.ReasonProgressing), workload("shop", "web", "b", "ClusterSilent"),
	}})
	for query, want := range map[string]string{
		"": "shop/web shop/cart bank/web", "q=WEB+silent": "shop/web", "namespace=bank": "bank/web", "cluster=b&state=changing": "shop/cart",
		"state=attention": "shop/web", "kind=Job": "", "page=9": "shop/web shop/cart bank/web", "page=x": "shop/web shop/cart bank/web",
	} {
		values, err := url.ParseQuery(query)
		if err != nil {
			t.Fatal(err)
		}
		equal(t, query, strings.Join(mapped(s.Workloads(values).Rows.Items, func(r *Row) string { return r.Object.Namespace + "/" + r.Object.Name }), " "), want)
	}
}

func TestPagesCoverAListOnce(t *testing.T) {
	all := make([]int, 2*pageSize+1)
	for i := range all {
		all[i] = i
	}
	var seen []int
	for page := range paged(all, nil, "page").Pages {
		seen = append(seen, paged(all, url.Values{"page": {fmt.Sprint(page + 1)}}, "page").Items...)
	}
	equal(t, "the rows", seen, all)
}

func TestQueueIsByPriorityAndThenAge(t *testing.T) {
	var hub fleet.Snapshot
	for i, name := range []string{"old", "new", "urgent"} {
		w, b := workload("", name, "a", "Unschedulable"), bindingOf(name)
		w.CreationTimestamp = metav1.NewTime(now.Add(time.Duration(i) * time.Second))
		w.Status.Conditions = append(w.Status.Conditions, metav1.Condition{Type: v1alpha1.ConditionScheduled, Status: metav1.ConditionFalse})
		b.Spec.Priority = int32(i / 2)
		hub.Workloads, hub.Bindings = append(hub.Workloads, w), append(hub.Bindings, b)
	}
	equal(t, "the order", mapped(stateOf(hub).Queue(nil, nil).Waiting.Items, func(w Waiter) string { return w.Row.Object.Name }), []string{"urgent", "old", "new"})
}

func TestTimelineFoldsABurst(t *testing.T) {
	var hub fleet.Snapshot
	for i := range 101 {
		b := bindingOf(fmt.Sprint("web-", i))
		b.Spec.LastMove = &v1alpha1.Move{Reason: v1alpha1.ReasonFailedOver, Time: metav1.NewTime(now.Add(-time.Duration(i) * time.Second))}
		hub.Bindings = append(hub.Bindings, b)
	}
	hub.Bindings[100].Spec.LastMove.Reason = v1alpha1.ReasonPreempted
	equal(t, "the timeline", mapped(stateOf(hub).timeline(), func(m Moment) string { return fmt.Sprint(m.Reason, " ", m.Object.Name, " ", m.Others) }),
		[]string{"FailedOver web-0 99", "Preempted web-100 0"})
}

func TestManifestHidesASecret(t *testing.T) {
	var work clusterv1alpha1.Work
	work.Spec.Manifest = &runtime.RawExtension{Raw: []byte(`{"apiVersion": "v1", "kind": "Secret",
		"metadata": {"name": "db", "annotations": {"applied": "sesame"}}, "data": {"password": "sesame"}, "stringData": {"key": "sesame"}}`)}
	m, err := NewManifest(&work)
	if err != nil || strings.Contains(m.YAML, "sesame") || !strings.Contains(m.YAML, "password: (hidden)") {
		t.Errorf("got %+v, %v", m, err)
	}
}
