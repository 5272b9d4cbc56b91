package chart_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/sandbox"
)

const (
	system     = v1alpha1.SystemNamespace
	apiService = "apiservice/v1alpha1.cluster.atoll.io"
	shop       = "shop"

	shopManifests = `
apiVersion: v1
kind: Namespace
metadata: {name: shop}
---
apiVersion: atoll.io/v1alpha1
kind: GlobalWorkload
metadata: {name: web, namespace: shop}
spec: {image: "nginx:1.27", resources: {cpu: 10m}, replicas: 2, failover: {after: 1s}, failback: {after: 1s}}
---
apiVersion: v1
kind: Secret
metadata: {name: password, namespace: shop}
stringData: {color: blue}
---
apiVersion: atoll.io/v1alpha1
kind: PropagationPolicy
metadata: {name: secrets, namespace: shop}
spec:
  resourceSelectors: [{apiVersion: v1, kind: Secret}]
---
apiVersion: atoll.io/v1alpha1
kind: OverridePolicy
metadata: {name: tier, namespace: shop}
spec:
  resourceSelectors: [{apiVersion: v1, kind: Secret}]
  rules: [{clusterNames: [region-b], mergePatch: {metadata: {labels: {tier: second}}}}]
---
apiVersion: atoll.io/v1alpha1
kind: FleetQuota
metadata: {name: shop, namespace: shop}
spec: {hard: {cpu: "10"}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: central, namespace: shop, labels: {atoll.io/centralized-hpa-enabled: "true"}}
spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: absent}}
`
)

// A hub is a hosted one, with the chart's manager and two members.
type hub struct {
	*kubelet
	members []cluster
}

// TestTheLifeOfAHostedHub is one story, since each step is costly to set up and leaves what the next needs.
func TestTheLifeOfAHostedHub(t *testing.T) {
	t.Parallel()
	h := hub{newKubelet(connect(t, host), system, "atoll-manager"), []cluster{connect(t, a), connect(t, b)}}
	for _, step := range []struct {
		name string
		run  func()
	}{
		{"install", h.install},
		{"place and scale", h.placeAndScale},
		{"fail over and back", h.failOver},
		{"kill the leader under load", h.killLeader},
		{"upgrade", h.upgrade},
		{"use the aggregated API", h.useAPI},
		{"delete", h.deleteSecret},
		{"uninstall", h.uninstall},
		{"install again", h.reinstall},
	} {
		start := time.Now()
		step.run()
		t.Logf("%s: %s", step.name, time.Since(start).Round(time.Second))
	}
}

func (h hub) install() {
	h.restrict(system)
	notes := h.run(helm, "install", "atoll", earlierChart(h.t, "deploy/crds/atoll.io_fleetquotas.yaml"), "-n", system, "--wait", "--set", "image.tag=earlier")
	must(h.t, contains(notes, "atoll join NAME"), same("the CRD's categories", h.categories("fleetquotas.atoll.io"), []string{"earlier", "atoll"}))
	h.sync()
	for _, m := range h.members {
		h.run(atoll, "join", m.name, "--region", m.name, "--member-kubeconfig", fleet.Kubeconfig(m.name))
	}
	h.kubectl("wait", "clusterregistrations", "--all", "--for=condition=Ready", "--timeout", patience.String())

	eventually(h.t, func() error {
		var budget policyv1.PodDisruptionBudget
		must(h.t, h.Get(h.t.Context(), h.deployment, &budget))
		return same("healthy pods, and how many may go", []int32{budget.Status.CurrentHealthy, budget.Status.DisruptionsAllowed}, []int32{2, 1})
	})
	nodes := strings.Fields(h.kubectl("get", "pods", "-n", system, "-o", "jsonpath={.items[*].spec.nodeName}"))
	must(h.t, same("the number of nodes in use", len(slices.Compact(nodes)), 2))
	var release corev1.Secret
	must(h.t, h.Get(h.t.Context(), client.ObjectKey{Namespace: system, Name: "sh.helm.release.v1.atoll.v1"}, &release))
	if size := len(release.Data["release"]); size > corev1.MaxSecretSize*3/4 {
		h.t.Errorf("the release takes %d bytes, and will soon outgrow its Secret", size)
	}
	h.assertRights(map[string]bool{
		"impersonate users": false, "patch deployments --subresource=status": false, "create pods -n " + system: false,
		"create tokenreviews": false, "patch services/atoll-api -n " + system: false, "patch " + apiService: false, "delete " + apiService: true,
	})
}

// runs returns nil if the members' Deployments are these and no others, with so many replicas, all ready.
func (h hub) runs(namespace string, want map[string]int32, members ...cluster) error {
	var errs []error
	for _, m := range members {
		var copies appsv1.DeploymentList
		must(h.t, m.List(h.t.Context(), &copies, client.InNamespace(namespace)))
		asked, ready := map[string]int32{}, map[string]int32{}
		for _, d := range copies.Items {
			asked[d.Name], ready[d.Name] = *d.Spec.Replicas, d.Status.ReadyReplicas
		}
		errs = append(errs, same("the replicas in "+m.name, asked, want), same("the ready ones", ready, want))
	}
	return errors.Join(errs...)
}

// awaitShares waits until each member has its share of each workload, and the hub says so.
func (h hub) awaitShares(namespace string, want map[string]int32) {
	h.t.Helper()
	eventually(h.t, func() error {
		var workloads v1alpha1.GlobalWorkloadList
		var bindings v1alpha1.ResourceBindingList
		must(h.t, h.List(h.t.Context(), &workloads, client.InNamespace(namespace)), h.List(h.t.Context(), &bindings, client.InNamespace(namespace)))
		reported := map[string]int32{}
		for _, w := range workloads.Items {
			if w.Status.ObservedGeneration != w.Generation || !meta.IsStatusConditionTrue(w.Status.Conditions, v1alpha1.ConditionReady) {
				return fmt.Errorf("%s is not ready: %+v", w.Name, w.Status)
			}
			reported[w.Name] = w.Status.ReadyReplicas / int32(len(h.members))
		}
		bound := slices.DeleteFunc(bindings.Items, func(b v1alpha1.ResourceBinding) bool { return b.Spec.Source.Kind != "GlobalWorkload" })
		return errors.Join(same("the hub's report", reported, want), same("the number of bindings", len(bound), len(want)), h.runs(namespace, want, h.members...))
	})
}

// awaitSecrets waits until kubectl prints so of the Secrets in each member.
func (h hub) awaitSecrets(want ...string) {
	h.t.Helper()
	for i, m := range h.members {
		eventually(h.t, func() error {
			return same("the Secrets in "+m.name, m.kubectl("get", "secrets", "-n", shop, "-o", "jsonpath={.items[*].metadata['name', 'labels.tier']}"), want[i])
		})
	}
}

func (h hub) scale(replicas int32) {
	h.t.Helper()
	h.kubectl("scale", "globalworkload/web", "-n", shop, fmt.Sprint("--replicas=", replicas))
	h.awaitShares(shop, map[string]int32{"web": replicas / 2})
}

func (h hub) placeAndScale() {
	h.apply(shopManifests)
	h.awaitShares(shop, map[string]int32{"web": 1})
	h.scale(4)
	h.awaitSecrets("password", "password second")
	h.kubectl("wait", "-n", shop, "propagationpolicy/secrets", "overridepolicy/tier", "--for=condition=Ready", "--timeout", patience.String())
	h.kubectl("wait", "-n", shop, "hpa/central", "--for=condition="+v1alpha1.ConditionCentralScaling+"=False", "--timeout", patience.String())
}

func (h hub) failOver() {
	must(h.t, fleet.Stop(h.t.Context(), a))
	eventually(h.t, func() error { return h.runs(shop, map[string]int32{"web": 4}, h.members[1]) })
	eventually(h.t, func() error { return contains(h.kubectl("get", "events", "-n", shop), "FailedOver") })
	must(h.t, fleet.Start(h.t.Context(), a))
	h.awaitShares(shop, map[string]int32{"web": 2})
}

// killLeader has users create, scale and delete workloads while the leader dies, with its lease held.
func (h hub) killLeader() {
	const namespace, users, rounds = "load", 4, 6
	h.kubectl("create", "namespace", namespace)
	leader, untouched := h.leader(), h.pin()
	var begun atomic.Int32
	var load errgroup.Group
	want := map[string]int32{}
	for user := range users {
		name := func(round int) string { return fmt.Sprintf("w-%d-%d", user, round) }
		// Each round makes a workload and doubles the one before, or every third time deletes it.
		for round := range rounds - 1 {
			if round%3 != 0 {
				want[name(round)] = 2
			}
		}
		want[name(rounds-1)] = 1
		load.Go(func() error {
			ctx := h.t.Context()
			for round := range rounds {
				if begun.Add(1) == users*rounds*2/3 {
					if err := leader.Kill(ctx); err != nil {
						return err
					}
				}
				err := h.Create(ctx, workload(namespace, name(round)))
				if before := workload(namespace, name(round-1)); round%3 == 1 {
					err = errors.Join(err, h.Delete(ctx, before))
				} else if round > 0 {
					err = errors.Join(err, h.Patch(ctx, before, client.RawPatch(types.MergePatchType, []byte(`{"spec": {"replicas": 4}}`))))
				}
				if err := errors.Join(err, h.awaitDecision(ctx, workload(namespace, name(round)), leader)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	must(h.t, load.Wait(), same("the leader runs", leader.Running(), false))
	h.awaitShares(namespace, want)
	untouched()

	h.sync()
	h.kubectl("delete", "globalworkloads", "--all", "-n", namespace, "--wait=false")
	h.awaitShares(namespace, map[string]int32{})
}

func workload(namespace, name string) *v1alpha1.GlobalWorkload {
	return &v1alpha1.GlobalWorkload{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec:       v1alpha1.GlobalWorkloadSpec{Image: "nginx:1.27", Replicas: new(int32(2))},
	}
}

// awaitDecision keeps a user in step with a living leader, so that it dies with work at every stage.
func (h hub) awaitDecision(ctx context.Context, w *v1alpha1.GlobalWorkload, leader container) error {
	return wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, patience, true, func(ctx context.Context) (bool, error) {
		err := h.Get(ctx, client.ObjectKey{Namespace: w.Namespace, Name: w.Name + "-globalworkload"}, new(v1alpha1.ResourceBinding))
		return err == nil || !leader.Running(), client.IgnoreNotFound(err)
	})
}

// pin returns a check that the shop's pods are the same, and that Atoll has not written to it in any member.
func (h hub) pin() (untouched func()) {
	pods := func() (uids []types.UID) {
		for _, m := range h.members {
			var list corev1.PodList
			must(h.t, m.List(h.t.Context(), &list, client.InNamespace(shop)))
			for _, pod := range list.Items {
				if pod.DeletionTimestamp == nil {
					uids = append(uids, pod.UID)
				}
			}
		}
		return uids
	}
	since, before := time.Now(), pods()
	must(h.t, same("the number of pods", len(before), 4))
	return func() {
		h.t.Helper()
		must(h.t, same("the shop's pods", pods(), before))
		for _, m := range h.members {
			writes, err := fleet.Writes(m.name)
			must(h.t, err)
			if i := slices.IndexFunc(writes, func(w sandbox.Write) bool { return w.Namespace == shop && w.Time.After(since) }); i >= 0 {
				h.t.Fatalf("Atoll wrote to %s: %+v", m.name, writes[i])
			}
		}
	}
}

// awaitWork shows that a leader has been through its queues: they take a new workload after all that it found.
func (h hub) awaitWork() {
	h.t.Helper()
	h.leader()
	must(h.t, h.Create(h.t.Context(), workload(metav1.NamespaceDefault, "sentinel")))
	h.awaitShares(metav1.NamespaceDefault, map[string]int32{"sentinel": 1})
	must(h.t, h.Delete(h.t.Context(), workload(metav1.NamespaceDefault, "sentinel")))
	h.awaitShares(metav1.NamespaceDefault, map[string]int32{})
}

func (h hub) upgrade() {
	leader, untouched := h.leader(), h.pin()
	h.run(helm, "upgrade", "atoll", chart, "-n", system, "--wait", "--set", "aggregatedAPI.enabled=true")
	h.sync()
	h.awaitWork()
	must(h.t, same("the old leader runs", leader.Running(), false), same("the CRD's categories", h.categories("fleetquotas.atoll.io"), []string{"atoll"}))
	untouched()
}

func (h hub) useAPI() {
	eventually(h.t, func() error {
		_, err := h.try("", fleet.Kubectl(), "get", "--raw", "/apis/cluster.atoll.io/v1alpha1/clusters/"+a)
		return err
	})
	must(h.t,
		contains(h.run(atoll, "get", "deployments", "-n", shop), b),
		contains(h.run(atoll, "explain", "globalworkload/web", "-n", shop), b),
		contains(h.kubectl("get", "--raw", "/apis/cluster.atoll.io/v1alpha1/namespaces/shop/works"), "region-b.password-secret"),
	)
	h.assertRights(map[string]bool{
		// A pod's address takes an EndpointSlice, which loopback does not.
		"create endpointslices/atoll-api -n " + system: true, "patch endpointslices/atoll-api -n " + system: true,
		"impersonate users": false, "patch apiservices/v1beta1.metrics.k8s.io": false,
	})
}

func (h hub) deleteSecret() {
	h.kubectl("delete", "secret/password", "-n", shop)
	h.awaitSecrets("", "")
	h.assertNothingRefused()
}

// uninstall leaves the processes running throughout, as if their pods were slow to end.
func (h hub) uninstall() {
	records := func() string {
		return h.kubectl("get", "-A", "-o", "jsonpath={.items[*].metadata['name', 'uid', 'deletionTimestamp']}",
			"globalworkloads,resourcebindings,clusterregistrations,propagationpolicies,validatingadmissionpolicybindings")
	}
	before, untouched := records(), h.pin()
	h.run(helm, "uninstall", "atoll", "-n", system, "--wait")
	h.kubectl("delete", "namespace", "load", "--timeout", patience.String())
	for _, c := range h.containers {
		must(h.t, c.Kill(h.t.Context()))
	}
	must(h.t,
		same("the hub's records", records(), before),
		same("what is left", h.kubectl("get", "-n", system, "-o", "name", "--ignore-not-found", apiService, "deployment/atoll-manager", "clusterrole/atoll-manager"), ""),
	)
	untouched()
}

func (h hub) reinstall() {
	untouched := h.pin()
	h.kubectl("delete", "lease/atoll-manager", "-n", system) // This spares the wait for it to expire.
	h.run(helm, "install", "atoll", chart, "-n", system)
	h.sync()
	h.awaitWork()
	untouched()
	h.scale(2)
}
