package main

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

const (
	// fullQuiet is for when writes are counted. It is longer than the manager holds
	// back a status that awaits a member's word.
	fullQuiet = 11 * time.Second
	// briefQuiet is for when they are not. It is longer than a policy's status lags.
	briefQuiet = 2 * time.Second
)

// settle waits until n bindings of a namespace have a current status, which on
// live members is Ready, and the hub has then been quiet for a while. Status is
// written late on purpose: left to run on, it would go uncounted, and slow the next floor.
func (f *fleet) settle(ctx context.Context, namespace string, n int, quiet time.Duration) error {
	var reported int
	err := wait.PollUntilContextTimeout(ctx, time.Second, patience, true, func(ctx context.Context) (_ bool, err error) {
		if f.atoll == "" {
			return true, nil // The peer holds nothing back.
		}
		reported, err = f.countReported(ctx, namespace)
		return reported == n, err
	})
	if err != nil {
		return fmt.Errorf("waiting for the status of %d bindings in %s, of which %d have it: %w", n, namespace, reported, err)
	}

	last := -1
	err = wait.PollUntilContextTimeout(ctx, quiet, patience, true, func(ctx context.Context) (bool, error) {
		writes, err := countWrites(ctx, f.hub)
		delete(writes, heartbeat)
		delete(writes, peerHeartbeat)
		still := writes.total() == last
		last = writes.total()
		return still, err
	})
	if err != nil {
		return fmt.Errorf("waiting for writes to the hub to end: %w", err)
	}
	return nil
}

func (f *fleet) countReported(ctx context.Context, namespace string) (count int, err error) {
	data, err := f.hub.typed.Discovery().RESTClient().Get().SetHeader("Accept", "application/json").
		AbsPath("/apis", v1alpha1.GroupVersion.String(), "namespaces", namespace, "resourcebindings").DoRaw(ctx)
	if err != nil {
		return 0, err
	}
	var bindings v1alpha1.ResourceBindingList
	if err := json.Unmarshal(data, &bindings); err != nil {
		return 0, err
	}
	for _, binding := range bindings.Items {
		current := binding.Status.ObservedGeneration == binding.Generation
		if current && (f.bare || meta.IsStatusConditionTrue(binding.Status.Conditions, v1alpha1.ConditionReady)) {
			count++
		}
	}
	return count, nil
}
