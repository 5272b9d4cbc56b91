package monitoring_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/atoll-fleet/atoll/internal/sandbox"
)

// Each step begins where the last has ended. Names are checked before anything
// has happened, which shows that every series is there from the start.
func TestMonitoring(t *testing.T) {
	f := newFleet(t)
	f.await(t, "count(atoll_member_healthy == 1) == 2", "count(atoll_delivery_queue_depth) == 2", "atoll_manager_leading == 1")
	t.Run("all that is named is served", f.names)
	t.Run("wrong names are caught", f.wrongNames)
	t.Run("all that is served is documented", f.documented)
	_ = t.Run("placing", f.placing) && t.Run("failover", f.failover) && t.Run("preemption", f.preemption) &&
		t.Run("unjoining", f.unjoining) && t.Run("no leader", f.noLeader)
}

func (f *fleet) names(t *testing.T) {
	samples := f.samples(t)
	for _, u := range uses(t) {
		f.query(t, u.expr)
		for _, missing := range f.unserved(t, samples, u) {
			t.Errorf("%s: the manager does not serve %s", u.expr, missing)
		}
	}
}

func (f *fleet) wrongNames(t *testing.T) {
	samples := f.samples(t)
	for _, u := range []use{
		{expr: "atoll_member_health == 0"},
		{expr: "1 + sum(rate(atoll_scheduler_moves[5m]))"},
		{expr: "atoll_scheduler_queue_depth_bucket"},
		{expr: `atoll_member_healthy{member=~".*"}`},
		{expr: `atoll_scheduler_moves_total{reason="Failover"}`},
		{expr: "sum by (cluster) (atoll_scheduler_moves_total)"},
		{expr: "atoll_member_healthy and on (cluster) atoll_manager_leading"},
		{expr: "atoll_member_healthy", text: "{{member}}"},
		{expr: "atoll_member_healthy", text: "{{ $labels.member }} is down"},
	} {
		if missing := f.unserved(t, samples, u); len(missing) != 1 {
			t.Errorf("%v has one fault, and the check finds %q", u, missing)
		}
	}
}

func (f *fleet) documented(t *testing.T) {
	served, documented := map[string][]string{}, map[string][]string{}
	for name, family := range f.scrape(t) {
		if strings.HasPrefix(name, "atoll_") {
			labels := sets.New[string]()
			for _, label := range family.GetMetric()[0].GetLabel() {
				labels.Insert(label.GetName())
			}
			served[name] = sets.List(labels)
		}
	}
	word := regexp.MustCompile(`\w+`)
	for line := range strings.Lines(manual(t)) {
		if strings.HasPrefix(line, "| `atoll_") {
			cells := strings.Split(line, "|")
			for _, name := range word.FindAllString(cells[1], -1) {
				documented[name] = sets.List(sets.New(word.FindAllString(cells[2], -1)...))
			}
		}
	}
	if diff := cmp.Diff(documented, served); diff != "" {
		t.Errorf("metrics and their labels (-documented +served):\n%s", diff)
	}
}

func (f *fleet) placing(t *testing.T) {
	f.kubectl(t, `
apiVersion: atoll.io/v1alpha1
kind: GlobalWorkload
metadata: {name: web, namespace: default}
spec: {image: "nginx:1.27", replicas: 4, resources: {cpu: "1"}, failover: {after: 1s}}`, "create", "-f", "-")
	f.await(t,
		"atoll_scheduler_latency_seconds_count >= 1", "atoll_scheduler_latency_seconds_sum > 0",
		"count(atoll_delivery_latency_seconds_count == 1) == 2", "count(atoll_delivery_latency_seconds_sum > 0) == 2",
		"atoll_scheduler_queue_depth == 0", "sum(atoll_scheduler_moves_total) == 0", "absent(ALERTS)")
}

func (f *fleet) failover(t *testing.T) {
	must(t, f.Stop(t.Context(), "region-b"))
	f.await(t,
		`ALERTS{alertname="AtollMemberDown", cluster="region-b"}`, `absent(ALERTS{alertname="AtollMemberDown", cluster="region-a"})`,
		`atoll_member_probe_failures_total{cluster="region-b"} >= 2`,
		`atoll_scheduler_moves_total{reason="FailedOver"} == 1`, `atoll_delivery_latency_seconds_count{cluster="region-a"} == 2`,
		"atoll_scheduler_unplaced_replicas == 0", "atoll_scheduler_preempted_replicas_total == 0")
	f.kubectl(t, "", "wait", "-n", "default", "globalworkload/web", "--timeout", patience.String(),
		`--for=jsonpath={.status.placements[?(@.clusterName=="region-a")].readyReplicas}=4`)
}

func (f *fleet) preemption(t *testing.T) {
	f.kubectl(t, `
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: urgent}
value: 1000
---
apiVersion: atoll.io/v1alpha1
kind: FleetQuota
metadata: {name: team, namespace: default}
spec: {allowedPriorityClasses: [urgent]}
---
apiVersion: atoll.io/v1alpha1
kind: GlobalWorkload
metadata: {name: urgent, namespace: default}
spec: {image: "nginx:1.27", replicas: 1, resources: {cpu: "2"}, priorityClassName: urgent}`, "create", "-f", "-")
	f.kubectl(t, "", "wait", "-n", "default", "globalworkload/urgent", "--timeout", patience.String(), "--for=condition=Ready")
	f.await(t,
		"atoll_scheduler_preempted_replicas_total == 2", `atoll_scheduler_moves_total{reason="Preempted"} == 1`,
		"atoll_scheduler_unplaced_replicas == 2", `ALERTS{alertname="AtollReplicasUnplaced"}`,
		`ALERTS{alertname="AtollReplicasPreempted", alertstate="firing"}`)

	// The last member is full, and the other is down.
	f.kubectl(t, "", "patch", "-n", "default", "globalworkload/urgent", "--type=merge", "-p", `{"spec": {"regionPreference": ["us-east"]}}`)
	f.await(t, "atoll_scheduler_stranded_replicas == 1", `ALERTS{alertname="AtollReplicasStranded"}`)

	f.kubectl(t, "", "delete", "-n", "default", "globalworkload/urgent", "--wait=false")
	f.await(t, "atoll_scheduler_unplaced_replicas == 0", "atoll_scheduler_stranded_replicas == 0", "atoll_scheduler_preempted_replicas_total == 2")
}

func (f *fleet) unjoining(t *testing.T) {
	f.await(t, `workqueue_depth{name="delivery/region-b"}`)
	f.kubectl(t, "", "delete", "clusterregistration/region-b", "--wait=false")
	eventually(t, func() error {
		for _, sample := range f.samples(t) {
			if strings.Contains(sample.Metric.String(), "region-b") {
				return fmt.Errorf("%s is still served", sample.Metric)
			}
		}
		return nil
	})
	f.await(t, `absent(ALERTS{alertname="AtollMemberDown"})`, `workqueue_depth{name="delivery/region-a"}`)
}

func (f *fleet) noLeader(t *testing.T) {
	must(t, f.Stop(t.Context(), sandbox.Manager))
	f.await(t, `ALERTS{alertname="AtollNoLeader"}`)
}
