package delivery

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/conditions"
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/kinds"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/render"
	"github.com/atoll-fleet/atoll/internal/work"
)

const (
	reconcileTimeout = 30 * time.Second
	// recheck is how soon to look again at something that no watch reports.
	recheck = 5 * time.Second
)

// lane delivers to one member.
type lane struct {
	*Dispatcher
	cluster    string
	queue      *work.Queue[types.NamespacedName]
	stop       context.CancelFunc
	namespaces namespaces
	classes    classes

	notesMu sync.Mutex
	notes   map[types.NamespacedName]*notes
	news    map[types.NamespacedName]news
	// farewells holds the last state of copies that run once and have been deleted.
	farewells map[types.NamespacedName]*members.Copy
}

func newLane(d *Dispatcher, cluster string, stop context.CancelFunc) *lane {
	return &lane{
		Dispatcher: d, cluster: cluster, stop: stop,
		queue:     work.NewQueue[types.NamespacedName](QueuePrefix + cluster),
		notes:     map[types.NamespacedName]*notes{},
		news:      map[types.NamespacedName]news{},
		farewells: map[types.NamespacedName]*members.Copy{},
		classes:   classes{foreign: map[string]time.Time{}},
	}
}

// job is one look at one binding's copy in one member.
type job struct {
	*lane
	state      *members.State
	session    *members.Session
	key        types.NamespacedName
	binding    *v1alpha1.ResourceBinding
	assignment v1alpha1.Assignment
	notes      *notes
	copies     *members.Copies
	kind       *kinds.Kind
	manifest   render.Manifest
	// rendered is a work that nothing has changed yet, if the job has one to spare.
	rendered render.Work
}

// result is how a job ends. Without a state, the last observation stands.
type result struct {
	Observation
	again time.Duration
	// err is a passing fault that does not bear on the copy's state.
	err error
}

func outcome(state v1alpha1.CopyState, message string, again time.Duration) result {
	return result{Observation: Observation{Observation: interpreter.Observation{State: state, Message: conditions.Clip(message)}}, again: again}
}

func (l *lane) reconcile(_ context.Context, key types.NamespacedName) (time.Duration, error) {
	j := &job{lane: l, key: key, state: l.fleet.State(l.cluster), binding: l.hub.Bindings.Get(key)}
	var listed bool
	if j.binding != nil {
		j.assignment, listed = j.binding.Spec.Assignment(l.cluster)
		j.kind = l.kinds.Get(j.binding.Spec.Target.GroupVersionKind())
	}
	if j.state != nil {
		j.session = j.state.Session
	}
	if j.notes = l.notesOn(j, listed); !listed {
		l.Board.set(key, l.cluster, Observation{})
	}
	if j.session == nil {
		return 0, nil // Everything is queued again when the member returns.
	}
	ctx, cancel := context.WithTimeout(j.session.Context(), reconcileTimeout)
	defer cancel()

	again, err := j.carryOutRemovals(ctx)
	if listed {
		r := j.run(ctx)
		if r.State != "" {
			j.post(ctx, r.Observation)
		}
		if r.again > 0 {
			again = r.again
		}
		err = errors.Join(err, r.err)
	}
	if j.session.Context().Err() != nil {
		return 0, nil
	}
	return again, err
}

func (j *job) run(ctx context.Context) result {
	removing := j.assignment.Remove && !j.binding.Spec.Released || j.binding.DeletionTimestamp != nil
	// Nothing could lift the suspension of what is deleted, so its copy is let go as a stray.
	if removing && keepsCopies(j.binding) || j.suspended() && j.binding.DeletionTimestamp != nil {
		return outcome(v1alpha1.CopyRemoved, "", 0)
	}
	var err error
	j.copies, err = j.session.Copies(j.binding.Spec.Target.GroupVersionKind())
	if err == nil {
		err = j.copies.Err()
	}
	switch {
	case errors.Is(err, members.ErrNotSynced):
		return result{}
	case removing && j.session.Lacks(j.binding.Spec.Target.GroupVersionKind().GroupKind()):
		return outcome(v1alpha1.CopyRemoved, "", 0)
	case err != nil:
		// A watch that is soon open again is no news, and a dead member is the probe's to report.
		j.notes.blind = cmp.Or(j.notes.blind, time.Now())
		if wait := time.Until(j.notes.blind.Add(recheck)); wait > 0 {
			return result{again: wait}
		}
		return outcome(v1alpha1.CopyPending, err.Error(), 0)
	}
	j.notes.blind = time.Time{}
	if r, held := j.held(ctx); held {
		return r
	}
	switch {
	case removing && j.suspended():
		return j.withholdRemoval()
	case removing:
		return j.remove(ctx)
	}
	return j.deliver(ctx)
}

func (j *job) post(ctx context.Context, o Observation) {
	o.Binding, o.Generation = j.binding.UID, j.binding.Generation
	last := j.Board.Get(j.key, j.cluster)
	o.Started = j.notes.delivered != "" || last.Started && last.Binding == o.Binding
	before := last.State
	if before == "" {
		before = j.binding.Status.Copy(j.cluster).State
	}
	j.Board.set(j.key, j.cluster, o)
	if o.State.NeedsAttention() && o.State != before {
		j.warn(ctx, string(o.State), o.Message)
	}
}

// warn logs a problem with the copy, and puts an Event on its source.
func (j *job) warn(ctx context.Context, reason, message string) {
	spec := j.binding.Spec
	source := &corev1.ObjectReference{
		APIVersion: spec.Source.APIVersion, Kind: spec.Source.Kind, Namespace: spec.Source.Namespace, Name: spec.Source.Name, UID: spec.SourceUID,
	}
	// The recorder merges Events that differ in nothing but their notes, and so would lose a cluster.
	member := &corev1.ObjectReference{APIVersion: v1alpha1.GroupVersion.String(), Kind: "ClusterRegistration", Name: j.cluster}
	j.hub.Events.Eventf(source, member, corev1.EventTypeWarning, reason, "Deliver", "%s: %.900s", j.cluster, message)
	logr.FromContextOrDiscard(ctx).Info("A copy needs attention", "cluster", j.cluster, "source", spec.Source.String(), "reason", reason, "cause", message)
}

// failed turns a request's error into a state, and backs off.
func (j *job) failed(err error) result {
	state := v1alpha1.CopyPending
	switch _, answered := errors.AsType[*apierrors.StatusError](err); {
	case !answered || apierrors.IsUnauthorized(err):
		j.session.Suspect()
	case refused(err):
		state = v1alpha1.CopyRefused
	}
	return j.notes.backOff(outcome(state, err.Error(), 0))
}

// refused reports whether a member has said no to a request, and will do so again.
func refused(err error) bool {
	return apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err) ||
		apierrors.IsRequestEntityTooLargeError(err) || apierrors.IsMethodNotSupported(err)
}

func (l *lane) count(verb string, err error) {
	result := "success"
	if err != nil {
		result = "error"
	}
	l.writes.WithLabelValues(l.cluster, verb, result).Inc()
}
