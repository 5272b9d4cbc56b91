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

// settle waits until the hub has been quiet for a while, and n bindings of a
// namespace have a current status, which on live members is Ready. Status is
// written late on purpose: left to run on, it would go uncounted, and slow the next floor.
func (f *fleet) settle(ctx context.Context, namespace string, n int, quiet time.Duration) error {
	written, reported := -1, 0
	err := wait.PollUntilContextTimeout(ctx, quiet, patience, true, func(ctx context.Context) (bool, error) {
		writes, err := countWrites(ctx, f.hub)
		delete(writes, heartbeat)
		delete(writes, peerHeartbeat)
		still := writes.total() == written
		if written = writes.total(); err != nil || !still || f.atoll == "" { // The peer holds nothing back.
			return still, err
		}
		// Only now, since the hub's time for a list is charged to Atoll.
		reported, err = f.countReported(ctx, namespace)
		return reported == n, err
	})
	if err != nil {
		return fmt.Errorf("waiting for writes to the hub to end, with the status of %d of %d bindings in %s: %w", reported, n, namespace, err)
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
