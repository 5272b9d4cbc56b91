package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/sandbox"
	"github.com/atoll-fleet/atoll/test/rig"
)

// runCrowd measures the manager of a real hub that watches many large, simulated members.
func (b bench) runCrowd(ctx context.Context, r *report) error {
	members := simulateMembers(ctx)
	defer members.close()
	return b.withSandbox(ctx, sandbox.Options{NoMetrics: true}, func(s *sandbox.Sandbox) error {
		b.progress.Printf("Joining %d simulated members, each with %d nodes and %d pods", b.Crowd, simulatedNodes, simulatedPods)
		if err := members.join(ctx, s, b.Crowd); err != nil {
			return err
		}
		allHealthy := func() error { return awaitGauge(ctx, s, "atoll_member_healthy", float64(b.Crowd)) }
		if err := allHealthy(); err != nil {
			return err
		}
		joined, err := usages(s)
		if err != nil {
			return err
		}
		b.progress.Print("Restarting the manager")
		var led, synced time.Time
		if err := restartManager(ctx, s, func() (err error) {
			led, synced, err = awaitCaches(ctx, s, b.Crowd)
			return err
		}); err != nil {
			return err
		}
		share, peak, err := b.measureIdling(ctx, s)
		r.add("simulated", []figure{
			{Name: "A large fleet's caches, filled after a restart", Unit: "s", Value: synced.Sub(led).Seconds()},
			{Name: "A large fleet's peak resident memory", Unit: "MiB", Value: max(joined[sandbox.Manager].peakMiB, peak), Budget: new(1536.0)},
			{Name: "A large fleet at rest, of one core", Unit: "%", Value: 100 * share, Budget: new(5.0)},
		})
		return errors.Join(err, allHealthy())
	})
}

// measureIdling returns the manager's share of a core over two minutes, in which Go collects garbage at least once.
func (b bench) measureIdling(ctx context.Context, s *sandbox.Sandbox) (share, peakMiB float64, _ error) {
	const span = 2 * time.Minute
	b.progress.Printf("Letting it rest for %s", span)
	if err := rig.Pause(ctx, probeInterval); err != nil {
		return 0, 0, err
	}
	before, err := usages(s)
	if err := errors.Join(err, rig.Pause(ctx, span)); err != nil {
		return 0, 0, err
	}
	after, err := usages(s)
	return (after[sandbox.Manager].cpuSeconds - before[sandbox.Manager].cpuSeconds) / span.Seconds(), after[sandbox.Manager].peakMiB, err
}

func (m simulatedMembers) join(ctx context.Context, s *sandbox.Sandbox, n int) error {
	hub, err := connect(s, sandbox.Hub)
	if err != nil {
		return err
	}
	for i := range n {
		name := fmt.Sprintf("member-%d", i)
		kubeconfig, err := m.kubeconfig(name)
		if err != nil {
			return err
		}
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}, Data: map[string][]byte{v1alpha1.KubeconfigKey: kubeconfig}}
		if _, err := hub.typed.CoreV1().Secrets(v1alpha1.SystemNamespace).Create(ctx, secret, metav1.CreateOptions{}); err != nil {
			return err
		}
		if err := hub.apply(ctx, "", object{v1alpha1.GroupVersion.WithResource("clusterregistrations"), name, v1alpha1.ClusterRegistration{
			TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "ClusterRegistration"},
			ObjectMeta: metav1.ObjectMeta{Name: name},
			Spec:       v1alpha1.ClusterRegistrationSpec{Region: fmt.Sprintf("region-%d", i%10), KubeconfigSecretRef: v1alpha1.SecretReference{Name: name}},
		}}); err != nil {
			return err
		}
	}
	return nil
}
