package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/sandbox"
	"github.com/atoll-fleet/atoll/test/rig"
)

// heartbeat is the least time between two writes of a registration's status at rest.
const heartbeat = 10 * time.Second

// awaitRest waits until the members run what the users want and no more, and nothing has been written for a while.
func (f *fleet) awaitRest(ctx context.Context, wanted []workload, quiet time.Duration) error {
	err := insist(ctx, func(ctx context.Context) error {
		if err := errors.Join(f.checkMembers(ctx, wanted), f.checkHub(ctx, wanted)); err != nil {
			return errors.Join(err, rig.Pause(ctx, time.Second))
		}
		last, where, err := f.lastWrite()
		if remaining := quiet - time.Since(last.Time); err == nil && remaining > 0 {
			return errors.Join(fmt.Errorf("in %s there was still a write: %+v", where, last), rig.Pause(ctx, remaining))
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("the fleet did not come to rest: %w", err)
	}
	return nil
}

func (f *fleet) checkMembers(ctx context.Context, wanted []workload) error {
	var errs []error
	copies := map[life][]sighting{}
	for _, m := range f.members {
		var deployments appsv1.DeploymentList
		var jobs batchv1.JobList
		errs = append(errs, m.direct.List(ctx, &deployments, client.InNamespace(namespace)), m.direct.List(ctx, &jobs, client.InNamespace(namespace)))
		add := func(s sighting) { copies[s.Life] = append(copies[s.Life], s) }
		for i := range deployments.Items {
			add(sight(m.Name, &deployments.Items[i]))
		}
		for i := range jobs.Items {
			add(sight(m.Name, &jobs.Items[i]))
		}
	}
	return errors.Join(append(errs, converged(wanted, copies))...)
}

// converged uses up copies.
func converged(wanted []workload, copies map[life][]sighting) error {
	var errs []error
	for _, w := range wanted {
		errs = append(errs, w.checkCopies(copies[w.Life]))
		delete(copies, w.Life)
	}
	for _, orphans := range copies {
		errs = append(errs, fmt.Errorf("%s was deleted, and still has a copy in %s", orphans[0].Life, orphans[0].Member))
	}
	return errors.Join(errs...)
}

func (w workload) checkCopies(copies []sighting) error {
	var replicas, ready int32
	for _, s := range copies {
		if s.Image != w.image() {
			return fmt.Errorf("%s runs %s in %s, and not %s", w.Life, s.Image, s.Member, w.image())
		}
		replicas, ready = replicas+s.Replicas, ready+s.Ready
	}
	switch {
	case w.Kind == job && (len(copies) != 1 || !copies[0].Ran):
		return fmt.Errorf("%s has not run once: %+v", w.Life, copies)
	case w.Kind != job && (replicas != w.Replicas || ready != w.Replicas):
		return fmt.Errorf("%s has %d replicas of which %d are ready, and not %d", w.Life, replicas, ready, w.Replicas)
	}
	return nil
}

func (f *fleet) checkHub(ctx context.Context, wanted []workload) error {
	var bindings v1alpha1.ResourceBindingList
	var removals v1alpha1.PendingRemovalList
	errs := []error{f.hub.List(ctx, &bindings, client.InNamespace(namespace)), f.hub.List(ctx, &removals)}
	for _, b := range bindings.Items {
		switch ready := meta.FindStatusCondition(b.Status.Conditions, v1alpha1.ConditionReady); {
		case !slices.ContainsFunc(wanted, func(w workload) bool { return w.Name == b.Spec.Source.Name }):
			errs = append(errs, fmt.Errorf("the binding %s has outlived its source", b.Name))
		case !meta.IsStatusConditionTrue(b.Status.Conditions, v1alpha1.ConditionReady) || b.Status.ObservedGeneration != b.Generation:
			errs = append(errs, fmt.Errorf("the binding %s is not ready: %v", b.Name, ready))
		}
	}
	for _, r := range removals.Items {
		errs = append(errs, fmt.Errorf("the removal %s is still pending", r.Name))
	}
	return errors.Join(errs...)
}

// lastWrite returns Atoll's latest anywhere.
func (f *fleet) lastWrite() (last sandbox.Write, where string, _ error) {
	for _, name := range append(f.memberNames(), sandbox.Hub) {
		writes, err := f.Writes(name)
		if err != nil {
			return last, name, err
		}
		switch w := latest(writes); {
		case w.Time.IsZero():
			return last, name, fmt.Errorf("the audit log of %s has no write at all, so it shows nothing", name)
		case w.Time.After(last.Time):
			last, where = w, name
		}
	}
	return last, where, nil
}

// latest passes over what stores nothing, and over leases and heartbeats.
func latest(writes []sandbox.Write) (last sandbox.Write) {
	beats := map[string]time.Time{}
	for _, w := range writes {
		excused := slices.Contains([]string{"leases", "subjectaccessreviews", "tokenreviews"}, w.Resource)
		if w.Resource == "clusterregistrations" && w.Subresource == "status" {
			excused, beats[w.Name] = w.Time.Sub(beats[w.Name]) >= heartbeat, w.Time
		}
		if !excused && w.Time.After(last.Time) {
			last = w
		}
	}
	return last
}
