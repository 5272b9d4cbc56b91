// Package status writes what the controllers know back to the hub: to bindings,
// their sources and registrations. It is their one writer, and coalesces what
// many members report into few writes.
package status

import (
	"cmp"
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/conditions"
	"github.com/atoll-fleet/atoll/internal/decision"
	"github.com/atoll-fleet/atoll/internal/delivery"
	"github.com/atoll-fleet/atoll/internal/hub"
	"github.com/atoll-fleet/atoll/internal/interpreter/script"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/scheduler"
	"github.com/atoll-fleet/atoll/internal/source"
	"github.com/atoll-fleet/atoll/internal/work"
)

const workloadWorkers = 4

// Workloads writes the status of bindings and of their sources.
type Workloads struct {
	hub       *hub.Hub
	catalog   *source.Catalog
	fleet     *members.Fleet
	scheduler *scheduler.Scheduler
	board     *delivery.Board
	queue     *work.Queue[types.NamespacedName]
	pacer     pacer
}

// NewWorkloads returns the writer, subscribed to its inputs.
func NewWorkloads(h *hub.Hub, catalog *source.Catalog, fleet *members.Fleet, placer *scheduler.Scheduler, board *delivery.Board) *Workloads {
	w := &Workloads{
		hub: h, catalog: catalog, fleet: fleet, scheduler: placer, board: board,
		queue: work.NewQueue[types.NamespacedName]("status"),
		pacer: pacer{keys: map[types.NamespacedName]pace{}, yielding: sets.New[types.NamespacedName]()},
	}
	catalog.OnChange(w.queue.Add)
	placer.Verdicts.OnChange(w.queue.Add)
	board.OnChange(w.queue.Add)
	h.Bindings.OnChange(func(before, after *v1alpha1.ResourceBinding) {
		w.queue.Add(client.ObjectKeyFromObject(cmp.Or(after, before)))
	})
	fleet.OnChange(func(name string) {
		for _, binding := range h.Bindings.List() {
			if _, listed := binding.Spec.Assignment(name); listed {
				w.queue.Add(client.ObjectKeyFromObject(binding))
			}
		}
	})
	return w
}

// Run writes status until ctx ends.
func (w *Workloads) Run(ctx context.Context) {
	go wait.UntilWithContext(ctx, func(context.Context) {
		if !w.scheduler.Swamped() {
			for _, key := range w.pacer.resume() {
				w.queue.Add(key)
			}
		}
	}, scheduler.LullInterval)
	w.queue.Run(ctx, workloadWorkers, w.reconcile)
}

func (w *Workloads) reconcile(ctx context.Context, key types.NamespacedName) (time.Duration, error) {
	binding, verdict := w.hub.Bindings.Get(key), w.scheduler.Verdicts.Get(key)
	demand, _ := w.catalog.Demand(key)
	if binding == nil {
		w.pacer.wrote(key, outcome)
		return 0, w.reportUnbound(ctx, demand, verdict)
	}
	if demand != nil && demand.Object.GetUID() != binding.Spec.SourceUID {
		demand = nil
	}
	decided := demand != nil && verdict.Demand == demand.Version && verdict.Binding == binding.UID && verdict.Generation == binding.Generation
	if binding.Spec.Released && demand == nil {
		verdict.Wait = decision.Wait{Reason: v1alpha1.ReasonNotSelected, Message: "no policy selects the source, so its copies are left as they are: select it again, or delete it to remove them"}
	} else if !decided && binding.DeletionTimestamp == nil {
		return 0, nil // The scheduler's verdict is on the way.
	}

	p := picture{binding: binding, wait: verdict.Wait, snag: verdict.Snag, note: verdict.Note}
	p.duplicate = demand != nil && demand.Rules != nil && demand.Rules.PlacementStrategy == v1alpha1.Duplicate
	p.failsOver = demand != nil && demand.Invalid == nil && demand.FailsOver()
	p.paused = demand != nil && demand.Rollout.Paused
	p.outdated = demand != nil && (demand.Invalid != nil || demand.Manifest.Revision != binding.Spec.Revision)
	status, complete := w.gather(key, &p)
	summary := p.summarize()
	status.Conditions = conditions.Succeed(binding.Status.Conditions, summary.Conditions, binding.Generation, metav1.Now())
	bindingStale := !equality.Semantic.DeepEqual(binding.Status, status)
	if !complete || bindingStale && w.scheduler.Swamped() { // The source's status may not be worth working out yet.
		if delay := w.untilDue(key, binding.Status, status, complete); delay > 0 {
			return delay, nil
		}
	}
	var report func(context.Context) error
	var again time.Duration
	if subject := cmp.Or(demand, w.catalog.Idle(key)); subject != nil && subject.Object.GetUID() == binding.Spec.SourceUID {
		var err error
		if report, err = w.catalog.Report(subject, summary); err != nil {
			stalled := append(conditions.Stalled(string(v1alpha1.CopyUnreadable), err.Error()), p.scheduled())
			status.Conditions = conditions.Succeed(binding.Status.Conditions, stalled, binding.Generation, metav1.Now())
			bindingStale, again = !equality.Semantic.DeepEqual(binding.Status, status), script.Pause
		}
	}
	if !bindingStale && report == nil {
		w.pacer.clean(key)
		return again, nil
	}
	if delay := w.untilDue(key, binding.Status, status, complete); delay > 0 {
		return delay, nil
	}
	if bindingStale {
		if _, err := w.hub.Bindings.PatchStatus(ctx, w.hub.Client, binding, hub.Set("/status", status)); err != nil {
			return 0, client.IgnoreNotFound(err)
		}
	}
	if report != nil {
		if err := report(ctx); err != nil {
			return 0, client.IgnoreNotFound(err)
		}
	}
	w.pacer.wrote(key, urgencyOf(binding.Status, status, complete))
	return again, nil
}

// untilDue returns how long a change of status is still to wait.
func (w *Workloads) untilDue(key types.NamespacedName, before, after v1alpha1.ResourceBindingStatus, complete bool) time.Duration {
	urgency := urgencyOf(before, after, complete)
	if delay := w.pacer.delay(key, urgency, time.Now()); delay > 0 || !w.scheduler.Swamped() {
		return delay
	}
	return w.pacer.yield(key, patience(before, after, urgency), time.Now())
}

// reportUnbound tells a source that the hub refuses its first binding.
func (w *Workloads) reportUnbound(ctx context.Context, demand *source.Demand, verdict scheduler.Verdict) error {
	if demand == nil || verdict.Demand != demand.Version || verdict.Wait.Reason != v1alpha1.ReasonBindingRefused {
		return nil
	}
	report, err := w.catalog.Report(demand, picture{binding: &v1alpha1.ResourceBinding{}, wait: verdict.Wait}.summarize())
	if report == nil {
		return err
	}
	w.hub.Events.Eventf(demand.Object, nil, corev1.EventTypeWarning, verdict.Wait.Reason, "Schedule", "%.900s", verdict.Wait.Message)
	return client.IgnoreNotFound(report(ctx))
}

// gather fills in each member's part, and reports whether every member that
// can speak has. Of a silent one, the last word stands and is marked stale.
func (w *Workloads) gather(key types.NamespacedName, p *picture) (status v1alpha1.ResourceBindingStatus, complete bool) {
	binding := p.binding
	status.ObservedGeneration, complete = binding.Generation, true
	var heard bool
	for _, a := range binding.Spec.Clusters {
		recorded := binding.Status.Copy(a.Name)
		c, state, seen := part{Assignment: a, status: recorded}, w.fleet.State(a.Name), w.board.Get(key, a.Name)
		if finish := binding.Spec.Finished; finish != nil && !a.Remove && binding.DeletionTimestamp == nil {
			seen = delivery.Finished(finish)
			seen.Binding, seen.Generation = binding.UID, binding.Generation
		}
		if seen.Binding == binding.UID {
			c.seen, c.current = seen.Observation, seen.Current && seen.Describes(binding)
			c.status = v1alpha1.CopyStatus{Name: a.Name, State: seen.State, Message: seen.Message, ReadyReplicas: seen.Ready}
		}
		if state != nil {
			c.region = state.Registration.Spec.Region
		}

		switch {
		case c.seen.Finished && c.current: // What has ended stays so, whatever becomes of its member.
		case state == nil:
			c.unjoined, c.status.StaleSince = true, cmp.Or(recorded.StaleSince, second(w.fleet.Departed(a.Name)))
		case state.Judged && !state.Healthy:
			c.status.StaleSince = second(state.Since)
		case seen.Describes(binding):
			status.HeldBy, heard = cmp.Or(status.HeldBy, seen.HeldBy), true
		default:
			complete = false
			if seen.Binding == binding.UID || binding.Status.ObservedGeneration != binding.Generation {
				c.status.State, c.status.Message = v1alpha1.CopyPending, ""
			}
		}
		p.parts, status.Clusters = append(p.parts, c), append(status.Clusters, c.status)
	}
	if !heard {
		status.HeldBy = binding.Status.HeldBy
	}
	return status, complete
}

// second returns a time as the API stores it.
func second(t time.Time) *metav1.Time { return new(metav1.NewTime(t).Rfc3339Copy()) }
