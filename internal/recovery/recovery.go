// Package recovery brings a hub that knows less than its members do back in charge
// of them: one that is restored from a backup, or a new one in place of one that is lost.
//
// Begin pauses the manager, so that members and manifests can come back in any order.
// Finish claims the copies, and resumes delivery wherever that changes nothing that
// runs. Each step leaves a state from which Finish can be run again.
package recovery

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/fleet"
	"github.com/atoll-fleet/atoll/internal/install"
)

// fieldManager is not the manager's own, since what is written here is the administrator's.
const fieldManager = "atoll-recover"

// Options say how to finish.
type Options struct {
	// Hub is the client's configuration, by which members are reached: with the hub's stored credentials, or through its proxy.
	Hub *rest.Config
	// PreviousHubs are the IDs of the hubs that this one replaces.
	PreviousHubs []string
	// Without are members to go on without.
	Without []string
	// FromMembers brings the hub's objects up to their copies, where they differ.
	FromMembers bool
	// Timeout bounds each wait for the manager. Zero means no limit.
	Timeout time.Duration
	// Progress, if set, is told of each step.
	Progress io.Writer
}

// BlockedError says that the state of the fleet stands in the way.
type BlockedError struct{ error }

func blocked(format string, args ...any) error { return BlockedError{fmt.Errorf(format, args...)} }

func emptyRecord() *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: v1alpha1.SystemNamespace, Name: v1alpha1.RecoveryName}}
}

// Begin keeps the manager from deciding anything, and from writing to any member, until Finish.
func Begin(ctx context.Context, hub client.Client) error {
	err := note(ctx, client.WithFieldOwner(hub, fieldManager), v1alpha1.RecoveryPausedKey, "true")
	if apierrors.IsNotFound(err) {
		return install.ErrNotInstalled
	}
	return err
}

func note(ctx context.Context, hub client.Client, key, value string) error {
	record := emptyRecord()
	_, err := controllerutil.CreateOrPatch(ctx, hub, record, func() error {
		if record.Data == nil {
			record.Data = map[string]string{}
		}
		record.Data[key] = value
		return nil
	})
	if err != nil {
		return fmt.Errorf("write ConfigMap %s on the hub: %w", client.ObjectKeyFromObject(record), err)
	}
	return nil
}

// finisher is one run of Finish.
type finisher struct {
	Options

	hub      client.Client
	watcher  client.WithWatch
	hubID    string
	progress *log.Logger

	paused bool
	// recorded are the previous hubs that an earlier run has accepted.
	recorded []string
	// strays are the bindings that an earlier run has found copies of, and no record.
	strays   []string
	fleet    fleet.Snapshot
	bindings map[types.NamespacedName]*v1alpha1.ResourceBinding
	members  []*member
	// claimed are the copies that bear the mark, by their bindings.
	claimed map[types.NamespacedName]*claim
}

// Finish claims the members' copies, resumes what agrees with the hub, and ends the
// pause. The client must know every kind that the hub serves.
func Finish(ctx context.Context, hub client.WithWatch, opts Options) (report Report, err error) {
	f := &finisher{Options: opts, hub: client.WithFieldOwner(hub, fieldManager), watcher: hub, progress: log.New(cmp.Or(opts.Progress, io.Discard), "", 0)}
	for _, step := range []func(context.Context) error{f.readHub, f.reachMembers, f.acceptPreviousHubs, f.shutOut, f.claim, f.awaitManager} {
		if err := step(ctx); err != nil {
			return report, err
		}
	}
	if report.Objects, err = f.resume(ctx); err != nil {
		return report, err
	}
	if f.paused {
		absent, err := f.suspendAbsent(ctx)
		if report.Objects = append(report.Objects, absent...); err != nil {
			return report, err
		}
	}
	report.conclude()
	return report, f.end(ctx, report)
}

func (f *finisher) readHub(ctx context.Context) error {
	record := emptyRecord()
	if err := f.hub.Get(ctx, client.ObjectKeyFromObject(record), record); apierrors.IsNotFound(err) {
		return blocked("this hub is not recovering: `atoll recover begin` comes first")
	} else if err != nil {
		return fmt.Errorf("read the hub: %w", err)
	}
	f.paused = record.Data[v1alpha1.RecoveryPausedKey] == "true"
	list := func(key string) []string {
		return strings.FieldsFunc(record.Data[key], func(r rune) bool { return r == ',' })
	}
	f.recorded, f.strays = list(v1alpha1.RecoveryPreviousHubsKey), list(v1alpha1.RecoveryStraysKey)
	var system corev1.Namespace
	if err := f.hub.Get(ctx, client.ObjectKey{Name: metav1.NamespaceSystem}, &system); err != nil {
		return fmt.Errorf("read the hub's identity: %w", err)
	}
	if f.hubID = string(system.UID); slices.Contains(f.PreviousHubs, f.hubID) {
		return fmt.Errorf("%s is this hub's own ID: a hub that is restored from a snapshot needs no --previous-hub", f.hubID)
	}
	return f.readFleet(ctx)
}

func (f *finisher) readFleet(ctx context.Context) (err error) {
	if f.fleet, err = fleet.Read(ctx, f.watcher, fleet.Query{Policies: true}); err == nil && len(f.fleet.Forbidden) > 0 {
		return fmt.Errorf("recovering takes the right to list %s on the hub", strings.Join(f.fleet.Forbidden, ", "))
	}
	f.bindings = map[types.NamespacedName]*v1alpha1.ResourceBinding{}
	for _, b := range f.fleet.Bindings {
		f.bindings[client.ObjectKeyFromObject(b)] = b
	}
	return err
}

// remainder says whether the record stays, and with which strays. It stays for as long as some copy is claimed, since
// it is what has the manager look for those, and while a member that is left out may know a previous hub or have a stray.
func (f *finisher) remainder(report Report) (stays bool, strays []string) {
	if len(f.Without) > 0 {
		strays = slices.Clone(f.strays)
	}
	for _, o := range report.Objects {
		if o.State == Stray {
			strays = append(strays, o.binding.String())
		}
	}
	slices.Sort(strays)
	return !report.Complete || len(f.Without) > 0, slices.Compact(strays)
}

// end lets the manager go on.
func (f *finisher) end(ctx context.Context, report Report) (err error) {
	if stays, strays := f.remainder(report); !stays {
		err = client.IgnoreNotFound(f.hub.Delete(ctx, emptyRecord()))
	} else if err = note(ctx, f.hub, v1alpha1.RecoveryStraysKey, strings.Join(strays, ",")); err == nil {
		err = note(ctx, f.hub, v1alpha1.RecoveryPausedKey, "false")
	}
	if err != nil {
		return fmt.Errorf("end the pause: %w", err)
	}
	for _, name := range f.Without {
		f.progress.Printf("The recovery stays open for %s: run `atoll recover begin` before it returns, and finish again once it has", name)
	}
	return f.await(ctx, func() string {
		for _, o := range report.Objects {
			if b := f.bindings[o.binding]; o.State == Resumed && b != nil && b.Spec.Finished == nil && (b.Status.HeldBy != "" || follows(b)) {
				return fmt.Sprintf("it has not resumed %s", o.Object)
			}
		}
		return ""
	})
}
