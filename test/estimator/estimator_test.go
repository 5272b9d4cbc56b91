// Package estimator_test holds the ledger's count of room against what a real
// API server admits and a real kube-scheduler binds. The nodes are objects only.
package estimator_test

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/internal/capacity"
	"github.com/atoll-fleet/atoll/internal/sandbox"
	"github.com/atoll-fleet/atoll/test/rig"
)

var (
	seed  = flag.Uint64("seed", 1, "the seed of the cases")
	cases = flag.Int("cases", 240, "the number of cases")
)

const (
	memberName = "member"
	// mostReplicas bounds the few cases whose pods request next to nothing.
	mostReplicas = 20
	patience     = 5 * time.Minute
)

var create = metav1.CreateOptions{}

func TestTheEstimateIsWhatKubeSchedulerBinds(t *testing.T) {
	m := member{T: t, Interface: start(t)}
	for i := range *cases {
		m.trials = append(m.trials, newTrial(*seed, i))
	}
	m.furnish()
	ledger, estimates := m.observe(), map[string]int32{}
	for _, c := range m.trials {
		owner := capacity.Owner{Kind: "Deployment", Namespace: c.name, Name: "web"}
		shape := capacity.NewShape(capacity.RequirementsOf(c.name, &c.workload))
		room, _ := ledger.Room(memberName, types.NamespacedName{Namespace: c.name, Name: "web"}, owner, shape, mostReplicas)
		estimates[c.name] = room.Fits
	}

	// The pods of a case are alike, so one more than the estimate tells whether it is too low.
	m.each(func(ctx context.Context, c *trial) error {
		return m.offer(ctx, c, min(estimates[c.name]+1, mostReplicas))
	})
	bound := m.awaitVerdicts("app=web")
	var equal, roomless, pods int
	for _, c := range m.trials {
		switch estimate := estimates[c.name]; {
		case estimate > bound[c.name]:
			t.Errorf("%s: room for %d, and only %d were bound\n%s", c.name, estimate, bound[c.name], c)
		case estimate < bound[c.name]:
			t.Logf("%s: room for %d, and more were bound\n%s", c.name, estimate, c)
		default:
			equal++
		}
		if pods += int(bound[c.name]); bound[c.name] == 0 {
			roomless++
		}
	}
	t.Logf("The estimate is exact in %d of %d cases. %d pods were bound, and in %d cases none.", equal, *cases, pods, roomless)
	if equal*100 < *cases*95 {
		t.Error("that is less than 95%")
	}
	if roomless*4 > *cases {
		t.Error("too many cases have no room, and so test little")
	}
}

func (c *trial) String() string {
	text, err := yaml.Marshal([]any{c.workload.Spec, c.quota, c.limits})
	if err != nil {
		return err.Error()
	}
	return string(text)
}

func start(t *testing.T) kubernetes.Interface {
	s := rig.Up(t, sandbox.Options{Members: []sandbox.Member{{Name: memberName}}, NoMetrics: true})
	// No pod needs to run.
	if err := s.HoldPods(memberName); err != nil {
		t.Fatal(err)
	}
	config, err := s.RESTConfig(memberName)
	if err != nil {
		t.Fatal(err)
	}
	config.QPS, config.ContentType = -1, runtime.ContentTypeProtobuf
	return kubernetes.NewForConfigOrDie(config)
}

type member struct {
	*testing.T
	kubernetes.Interface
	trials []*trial
}

// check fails the test on the error of a call whose result is of no interest.
func (m member) check(_ runtime.Object, err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m member) each(do func(context.Context, *trial) error) {
	m.Helper()
	group, ctx := errgroup.WithContext(m.Context())
	group.SetLimit(8)
	for _, c := range m.trials {
		group.Go(func() error { return do(ctx, c) })
	}
	m.check(nil, group.Wait())
}

func (m member) await(what string, done func(context.Context) (bool, error)) {
	m.Helper()
	if err := wait.PollUntilContextTimeout(m.Context(), 500*time.Millisecond, patience, true, done); err != nil {
		m.Fatalf("waiting for %s: %v", what, err)
	}
}

// furnish makes all but the workloads, and waits until the member acts on it.
func (m member) furnish() {
	ctx, core := m.Context(), m.CoreV1()
	// The class's value is zero, so that nothing is preempted.
	m.check(m.SchedulingV1().PriorityClasses().Create(ctx, &schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: priorityClass}}, create))
	m.check(m.NodeV1().RuntimeClasses().Create(ctx, &nodev1.RuntimeClass{
		ObjectMeta: metav1.ObjectMeta{Name: runtimeClass}, Handler: runtimeClass,
		Overhead:   &nodev1.Overhead{PodFixed: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("450m")}},
		Scheduling: &nodev1.Scheduling{Tolerations: []corev1.Toleration{{Key: "dedicated", Value: "db"}}},
	}, create))
	m.each(func(ctx context.Context, c *trial) error {
		_, err := core.Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: c.name}}, create)
		for i := 0; err == nil && i < len(c.nodes); i++ {
			_, err = core.Nodes().Create(ctx, c.nodes[i], create)
		}
		return err
	})
	m.await("the namespaces' service accounts", func(ctx context.Context) (bool, error) {
		accounts, err := core.ServiceAccounts("").List(ctx, metav1.ListOptions{FieldSelector: "metadata.name=default"})
		others := func(a corev1.ServiceAccount) bool { return !strings.HasPrefix(a.Namespace, caseLabel) }
		return len(slices.DeleteFunc(accounts.Items, others)) == len(m.trials), err
	})
	m.each(func(ctx context.Context, c *trial) (err error) {
		for i := 0; err == nil && i < len(c.others); i++ {
			_, err = core.Pods(c.others[i].Namespace).Create(ctx, c.others[i], create)
		}
		return err
	})

	// Watches are in order: once kube-scheduler has bound the last pod to the last node, it has seen all.
	m.check(core.Nodes().Create(ctx, sandbox.Node("last", nil), create))
	m.check(core.Pods(metav1.NamespaceDefault).Create(ctx, &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "last"},
		Spec:       corev1.PodSpec{NodeSelector: map[string]string{corev1.LabelHostname: "last"}, Containers: []corev1.Container{{Name: "main", Image: "last"}}},
	}, create))
	m.await("kube-scheduler", func(ctx context.Context) (bool, error) {
		pod, err := core.Pods(metav1.NamespaceDefault).Get(ctx, "last", metav1.GetOptions{})
		return pod.Spec.NodeName != "", err
	})

	m.each(func(ctx context.Context, c *trial) (err error) {
		name := metav1.ObjectMeta{Name: "team"}
		if c.limits != nil {
			_, err = core.LimitRanges(c.name).Create(ctx, &corev1.LimitRange{ObjectMeta: name, Spec: corev1.LimitRangeSpec{Limits: c.limits}}, create)
		}
		if c.quota != nil && err == nil {
			_, err = core.ResourceQuotas(c.name).Create(ctx, &corev1.ResourceQuota{ObjectMeta: name, Spec: *c.quota}, create)
		}
		return err
	})
	m.await("the quotas to take effect", func(ctx context.Context) (bool, error) {
		quotas, err := core.ResourceQuotas("").List(ctx, metav1.ListOptions{})
		return !slices.ContainsFunc(quotas.Items, func(q corev1.ResourceQuota) bool { return len(q.Status.Used) < len(q.Spec.Hard) }), err
	})
}

func trimAll[O, T any](objects []O, trim func(*O) T) []T {
	all := make([]T, len(objects))
	for i := range objects {
		all[i] = trim(&objects[i])
	}
	return all
}

// observe fills a ledger with what the member shows.
func (m member) observe() *capacity.Ledger {
	ctx, all := m.Context(), metav1.ListOptions{}
	nodes, err := m.CoreV1().Nodes().List(ctx, all)
	m.check(nodes, err)
	pods, err := m.CoreV1().Pods("").List(ctx, all)
	m.check(pods, err)
	quotas, err := m.CoreV1().ResourceQuotas("").List(ctx, all)
	m.check(quotas, err)
	ranges, err := m.CoreV1().LimitRanges("").List(ctx, all)
	m.check(ranges, err)
	classes, err := m.NodeV1().RuntimeClasses().List(ctx, all)
	m.check(classes, err)

	ledger, table := capacity.NewLedger(), capacity.NewTable()
	table.ReplaceNodes(trimAll(nodes.Items, capacity.TrimNode))
	table.ReplacePods(trimAll(pods.Items, capacity.TrimPod))
	table.Quotas.Replace(trimAll(quotas.Items, capacity.TrimQuota))
	table.LimitRanges.Replace(trimAll(ranges.Items, capacity.TrimLimitRange))
	table.RuntimeClasses.Replace(trimAll(classes.Items, capacity.TrimRuntimeClass))
	ledger.Attach(memberName, table)
	return ledger
}

// offer creates some of a case's pods, until the API server refuses one.
func (m member) offer(ctx context.Context, c *trial, replicas int32) error {
	for i := range replicas {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("web-", i), Labels: c.workload.Labels}, Spec: c.workload.Spec}
		err := retry.RetryOnConflict(retry.DefaultBackoff, func() error {
			_, err := m.CoreV1().Pods(c.name).Create(ctx, pod, create)
			return err
		})
		if apierrors.IsForbidden(err) || apierrors.IsInvalid(err) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// awaitVerdicts waits until each of some pods is bound or unschedulable, and counts the bound by namespace.
func (m member) awaitVerdicts(selector string) (bound map[string]int32) {
	m.await("kube-scheduler's verdicts", func(ctx context.Context) (bool, error) {
		pods, err := m.CoreV1().Pods("").List(ctx, metav1.ListOptions{LabelSelector: selector})
		bound = map[string]int32{}
		for _, pod := range pods.Items {
			if pod.Spec.NodeName != "" {
				bound[pod.Namespace]++
			} else if !slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Reason == corev1.PodReasonUnschedulable }) {
				return false, nil
			}
		}
		return true, err
	})
	return bound
}
