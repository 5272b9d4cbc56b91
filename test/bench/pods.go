package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"

	clusterv1alpha1 "github.com/atoll-fleet/atoll/api/cluster/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/sandbox"
)

// podListings is how many times the pods are listed each way.
const podListings = 21

// runPods times a list of the merged pods, beside the same client listing the members in turn.
func (b bench) runPods(ctx context.Context, r *report) error {
	return b.withSandbox(ctx, sandbox.Options{Members: sandbox.DefaultMembers(memberCount), Bare: true}, func(s *sandbox.Sandbox) error {
		var members []kubernetes.Interface
		for _, m := range s.Members() {
			member, err := connect(s, m.Name)
			if err != nil {
				return err
			}
			members = append(members, member.typed)
		}
		config, err := s.RESTConfig(sandbox.Hub)
		if err != nil {
			return err
		}
		config.Host, config.ContentType = config.Host+clusterv1alpha1.FrontPath, runtime.ContentTypeProtobuf
		front, err := kubernetes.NewForConfig(config)
		if err != nil {
			return err
		}
		b.progress.Printf("Making %d pods", b.Pods)
		if err := b.spreadPods(ctx, members); err != nil {
			return fmt.Errorf("making pods: %w", err)
		}
		figures, err := b.compareListings(ctx, members, front)
		if err != nil {
			return err
		}
		used, err := usages(s)
		r.add("front", append(figures, figure{Name: "The manager's peak resident memory, with those pods", Unit: "MiB", Value: used[sandbox.Manager].peakMiB}))
		return err
	})
}

// spreadPods makes pods that have no status, so the members' own lists are far lighter than in a real fleet.
func (b bench) spreadPods(ctx context.Context, members []kubernetes.Interface) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(b.Concurrency)
	for _, member := range members {
		account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "default"}}
		if _, err := member.CoreV1().ServiceAccounts(metav1.NamespaceDefault).Create(ctx, account, metav1.CreateOptions{}); err != nil {
			return err
		}
	}
	for i := range b.Pods {
		group.Go(func() error {
			_, err := members[i%len(members)].CoreV1().Pods(metav1.NamespaceDefault).Create(ctx, &corev1.Pod{
				ObjectMeta: metav1.ObjectMeta{Name: workloadName(i), Labels: map[string]string{"app": workloadName(i / 10)}},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: image, Resources: corev1.ResourceRequirements{Requests: requests()}}}},
			}, metav1.CreateOptions{})
			return err
		})
	}
	return group.Wait()
}

// compareListings takes turns, so that other load on the machine weighs on both ways alike.
func (b bench) compareListings(ctx context.Context, members []kubernetes.Interface, front kubernetes.Interface) ([]figure, error) {
	// The first request starts the manager's watches.
	started := time.Now()
	var last error
	if wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, patience, true, func(ctx context.Context) (bool, error) {
		_, last = b.timeListing(ctx, front)
		return last == nil, nil
	}) != nil {
		return nil, last
	}
	first := time.Since(started)

	b.progress.Printf("Listing them %d times each way", podListings)
	var floors, merged []time.Duration
	for range podListings {
		floor, errFloor := b.timeListing(ctx, members...)
		took, errMerged := b.timeListing(ctx, front)
		if err := errors.Join(errFloor, errMerged); err != nil {
			return nil, err
		}
		floors, merged = append(floors, floor), append(merged, took)
	}
	atoll, floor := percentile(merged, 50).Seconds()*1000, percentile(floors, 50).Seconds()*1000
	return []figure{
		{
			Name: fmt.Sprintf("Listing %d merged pods, p50", b.Pods), Unit: "ms", Value: atoll, Floor: &floor,
			Detail: fmt.Sprintf("the first list, which fills the manager's cache, took %d ms", first.Milliseconds()),
		},
		{Name: "That list as a multiple of the floor", Value: atoll / floor, Budget: new(1.0)},
	}, nil
}

// timeListing lists all pods of each server in turn. It reads their caches in one page, as an informer does.
func (b bench) timeListing(ctx context.Context, servers ...kubernetes.Interface) (time.Duration, error) {
	started, count := time.Now(), 0
	for _, server := range servers {
		pods, err := server.CoreV1().Pods(metav1.NamespaceAll).List(ctx, metav1.ListOptions{ResourceVersion: "0"})
		if err != nil {
			return 0, err
		}
		count += len(pods.Items)
	}
	if count != b.Pods {
		return 0, fmt.Errorf("%d pods are listed, not %d", count, b.Pods)
	}
	return time.Since(started), nil
}
