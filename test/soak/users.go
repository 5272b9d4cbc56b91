package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A user owns one name, and has one workload after another under it.
type user struct {
	random   *rand.Rand
	hub      client.Client
	recorder *recorder
	// workload is the present one, or the last.
	workload workload
	lives    int
}

type users []*user

func newUsers(seed uint64, f *fleet, r *recorder) (all users) {
	for i, kind := range []workloadKind{
		job, deployment, job, job, deployment, deployment, deployment, deployment, deployment,
		globalWorkload, globalWorkload, globalWorkload, globalWorkload, globalWorkload, globalWorkload,
	} {
		all = append(all, &user{
			random: rand.New(rand.NewPCG(seed, uint64(i+1))), hub: f.hub, recorder: r,
			workload: workload{Kind: kind, Name: fmt.Sprintf("%s-%d", kind, i), Deleted: true},
		})
	}
	return all
}

// begin gives each user a workload. The first two run before the others fill the
// fleet, so that the manager's first footprint has the watches of both their kinds.
func (all users) begin(ctx context.Context) error {
	for _, object := range furniture() {
		if err := insist(ctx, func(ctx context.Context) error { return all[0].hub.Create(ctx, object) }); err != nil {
			return err
		}
	}
	for i, u := range all {
		err := u.act(ctx)
		if err == nil && i == 1 {
			err = insist(ctx, func(context.Context) error { return u.recorder.sawEveryKind() })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (all users) alive() (workloads []workload) {
	for _, u := range all {
		if !u.workload.Deleted {
			workloads = append(workloads, u.workload)
		}
	}
	return workloads
}

// work acts now and then, until over is closed.
func (u *user) work(ctx context.Context, over <-chan struct{}) error {
	for {
		wait := time.Duration(u.random.Int64N(30_000)) * time.Millisecond
		if u.workload.Deleted {
			wait /= 8 // Soon enough that a member may still have the last one's copy.
		}
		select {
		case <-time.After(wait):
		case <-over:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		if err := u.act(ctx); err != nil {
			return err
		}
	}
}

// act records its wish before it tells the hub, which may carry out a request that seems to fail.
func (u *user) act(ctx context.Context) error {
	w, do := &u.workload, u.apply
	switch choice := u.random.IntN(10); {
	case w.Deleted:
		u.lives++
		*w, do = drawWorkload(u.random, w.Kind, w.Name, u.lives), u.create
	case w.Kind == job || choice < 2:
		w.Deleted, do = true, u.delete
	case w.Kind == globalWorkload && choice >= 7:
		w.Shunned = regions()[u.random.IntN(memberCount)]
	case choice < 5:
		w.Version++
	default:
		w.Replicas = u.random.Int32N(maxReplicas + 1)
	}
	u.recorder.wished(*w)
	if err := insist(ctx, do); err != nil {
		return fmt.Errorf("the user of %s: %w", w.Life, err)
	}
	return nil
}

// create fails for as long as the name's last workload is still being deleted.
func (u *user) create(ctx context.Context) error {
	object := u.workload.object()
	err := u.hub.Create(ctx, object)
	if apierrors.IsAlreadyExists(err) && u.hub.Get(ctx, client.ObjectKeyFromObject(object), object) == nil && lifeOf(object) == u.workload.Life {
		return nil
	}
	return err
}

func (u *user) apply(ctx context.Context) error {
	return u.hub.Patch(ctx, u.workload.object(), client.Merge)
}

func (u *user) delete(ctx context.Context) error {
	return client.IgnoreNotFound(u.hub.Delete(ctx, u.workload.object(), client.PropagationPolicy(metav1.DeletePropagationBackground)))
}
