package sandbox_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/history"
	"github.com/atoll-fleet/atoll/internal/rebalance"
	"github.com/atoll-fleet/atoll/internal/sandbox"
)

// prometheusScrapes needs a member without pods.
func prometheusScrapes(t *testing.T, s *sandbox.Sandbox) {
	source, err := history.New(&v1alpha1.Prometheus{
		URL: s.PrometheusURL(), MatchLabels: map[string]string{"cluster": member}, ScrapeInterval: &metav1.Duration{Duration: 2 * time.Second},
	}, nil)
	must(t, err)
	defer source.Close()

	node := sandbox.Node("late", corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("8")})
	_, err = clientOf(t, s, member).CoreV1().Nodes().Create(t.Context(), node, metav1.CreateOptions{})
	must(t, err)
	k := kubectl{t, s, member}
	k.run(`run measured --image=nginx --overrides={"spec":{"nodeName":"late"}} ` +
		`--annotations=kwok.x-k8s.io/usage-cpu=3500m --annotations=kwok.x-k8s.io/usage-memory=1Gi`)
	var then time.Time
	check := func(ctx context.Context) error {
		used, err := source.Used(ctx, then)
		if err == nil && (math.Abs(float64(used[rebalance.CPU]-3500)) > 35 || used[rebalance.Memory] != 1<<30) {
			return fmt.Errorf("the pod is said to use %v", used)
		}
		return err
	}
	eventually(t, func() error {
		// A while ago, so that no scrape is under way that would change the answer.
		then = time.Now().Add(-2 * time.Second)
		return check(t.Context())
	})

	must(t, s.Freeze(t.Context(), sandbox.Prometheus))
	wantState(t, s, sandbox.Prometheus, sandbox.Frozen)
	brief, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	wantError(t, check(brief), "in time")
	must(t, s.Thaw(t.Context(), sandbox.Prometheus))
	must(t, check(t.Context()))

	must(t, s.Stop(t.Context(), sandbox.Prometheus))
	wantState(t, s, sandbox.Prometheus, sandbox.Stopped)
	if err := check(t.Context()); err == nil || errors.Is(err, history.ErrIncomplete) {
		t.Errorf("a stopped Prometheus gives %v", err)
	}
	must(t, s.Start(t.Context(), sandbox.Prometheus))
	wantState(t, s, sandbox.Prometheus, sandbox.Running)
	must(t, check(t.Context()))
	k.run("delete pod/measured node/late")
}
