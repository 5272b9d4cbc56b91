// Package adopt brings what runs in members under the hub, without restarting a
// pod or moving a replica. It checks all that it can before its first write, and
// a run that was cut short can be repeated.
package adopt

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/fleet"
	"github.com/atoll-fleet/atoll/internal/enroll"
	"github.com/atoll-fleet/atoll/internal/render"
)

// fieldManager is not the manager's own, since what is written here is the user's.
const fieldManager = "atoll-adopt"

// Side says whose spec is to stand where a held copy differs from its source.
type Side int

// The values of Side.
const (
	Undecided Side = iota
	FromMember
	FromHub
)

// Options say what to adopt, and from where.
type Options struct {
	// Object is the object in the members, or a GlobalWorkload for its Deployment.
	Object v1alpha1.ObjectReference
	// Clusters are the members that run it. The first one's copy is the model.
	Clusters []string
	// Hub is the client's configuration, by which members are reached: with the hub's stored credentials, or through its proxy.
	Hub *rest.Config
	// Member, if set, reaches the first cluster instead.
	Member *rest.Config
	From   Side
	// DryRun prints what would be written, and writes nothing.
	DryRun bool
	// Timeout bounds each wait for the manager. Zero means no limit.
	Timeout time.Duration
	// Out is told what was done, and Progress what else the caller should know.
	Out, Progress io.Writer
}

// BlockedError says that the state of the fleet stands in the way.
type BlockedError struct{ error }

func blocked(format string, args ...any) error { return BlockedError{fmt.Errorf(format, args...)} }

// Run adopts an object, takes up a stray, or resumes a delivery that is held. The
// client must know every kind that the hub serves.
func Run(ctx context.Context, hub client.WithWatch, opts Options) error {
	a := &adopter{
		Options: opts, hub: client.WithFieldOwner(hub, fieldManager), target: fleet.TargetOf(opts.Object),
		progress: log.New(cmp.Or(opts.Progress, io.Discard), "", 0), members: map[string]client.Client{},
	}
	if err := a.survey(ctx, hub); err != nil {
		return err
	}
	copies, err := a.readCopies(ctx)
	if err != nil {
		return err
	}
	source, err := a.sourceOf(copies)
	if err != nil {
		return err
	}
	binding := a.fleet.BindingOf(source)
	switch {
	case binding != nil && (binding.Status.HeldBy != "" || slices.ContainsFunc(copies, func(c memberCopy) bool { return a.isNewer(c, binding) })):
		return a.resume(ctx, binding)
	case a.From != Undecided:
		return blocked("%s is not held, so there is no side to choose: leave out --from-member and --from-hub", source)
	case binding != nil && !binding.Spec.Released:
		return a.confirm(ctx, binding, copies)
	}
	p, err := a.plan(ctx, source, copies)
	if err != nil {
		return err
	}
	if a.DryRun {
		return p.print(a.Out)
	}
	return a.carryOut(ctx, p)
}

type adopter struct {
	Options

	hub      client.Client
	hubID    string
	fleet    fleet.Snapshot
	members  map[string]client.Client
	target   v1alpha1.ObjectReference
	progress *log.Logger
}

// A memberCopy is an object as one member has it.
type memberCopy struct {
	*unstructured.Unstructured

	cluster string
}

func (a *adopter) survey(ctx context.Context, hub client.WithWatch) (err error) {
	if a.fleet, err = fleet.Read(ctx, hub, fleet.Query{Namespace: render.BindingKey(a.Object).Namespace, Policies: true}); err != nil {
		return err
	}
	if len(a.fleet.Forbidden) > 0 {
		return fmt.Errorf("adopting takes the right to list %s on the hub", join(a.fleet.Forbidden))
	}
	var system corev1.Namespace
	if err := hub.Get(ctx, client.ObjectKey{Name: metav1.NamespaceSystem}, &system); err != nil {
		return fmt.Errorf("read the hub's identity: %w", err)
	}
	a.hubID = string(system.UID)
	return nil
}

func (a *adopter) member(ctx context.Context, name string) (_ client.Client, err error) {
	if a.members[name] != nil {
		return a.members[name], nil
	}
	registration := a.fleet.Cluster(name)
	if registration == nil {
		return nil, fmt.Errorf("no cluster is named %q: `atoll status` lists the members", name)
	}
	var config *rest.Config
	if name == a.Clusters[0] {
		config = a.Member
	}
	if config, err = enroll.Reach(ctx, a.Hub, registration, config); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	config = rest.CopyConfig(config)
	config.QPS = -1
	a.members[name], err = client.New(config, client.Options{Scheme: a.hub.Scheme(), Mapper: a.hub.RESTMapper(), Log: klog.Background()})
	return a.members[name], err
}

// copyIn reads an object from a member. The copy is empty if there is none.
func (a *adopter) copyIn(ctx context.Context, cluster string, ref v1alpha1.ObjectReference) (memberCopy, error) {
	member, err := a.member(ctx, cluster)
	if err != nil {
		return memberCopy{}, err
	}
	object, err := get(ctx, member, ref)
	if err != nil {
		return memberCopy{}, fmt.Errorf("%s: %w", cluster, err)
	}
	return memberCopy{object, cluster}, nil
}

func (a *adopter) readCopies(ctx context.Context) (copies []memberCopy, _ error) {
	for _, cluster := range a.Clusters {
		switch c, err := a.copyIn(ctx, cluster, a.target); {
		case err != nil:
			return nil, err
		case c.Unstructured == nil:
			return nil, fmt.Errorf("%s has no %s", cluster, a.target)
		case c.GetDeletionTimestamp() != nil:
			return nil, blocked("%s is being deleted from %s", a.target, cluster)
		default:
			copies = append(copies, c)
		}
	}
	return copies, nil
}

// sourceOf returns the hub object that is to stand for the copies. One that a
// GlobalWorkload made can only go back to a GlobalWorkload, whose binding it names.
func (a *adopter) sourceOf(copies []memberCopy) (v1alpha1.ObjectReference, error) {
	source := a.Object
	workload := fleet.WorkloadRef(source.Namespace, source.Name)
	if fleet.TargetOf(workload) == source && render.StampOn(copies[0]).Binding == render.BindingKey(workload) && a.fleet.BindingOf(workload) == nil {
		source = workload
	}
	for _, c := range copies {
		if err := a.checkStamp(c, source); err != nil {
			return source, err
		}
		if owner := metav1.GetControllerOf(c); owner != nil {
			return source, blocked("%s in %s is controlled by %s %s: adopt that instead", a.target, c.cluster, owner.Kind, owner.Name)
		}
		if fleet.IsWorkload(source) && render.StampOn(c).Hub == "" {
			return source, blocked("%s in %s was not made by a GlobalWorkload: adopt it as deployment/%s", a.target, c.cluster, source.Name)
		}
	}
	return source, nil
}

func (a *adopter) checkStamp(c memberCopy, source v1alpha1.ObjectReference) error {
	switch stamp := render.StampOn(c); {
	case stamp.Hub != "" && stamp.Hub != a.hubID:
		return blocked("%s in %s is delivered by another hub (%s): if that hub is lost, see `atoll recover --help`; if it has let go of it, remove its label %s",
			referenceTo(c.Unstructured), c.cluster, stamp.Hub, v1alpha1.HubLabel)
	case stamp.Hub != "" && stamp.Binding != render.BindingKey(source):
		return blocked("%s in %s belongs to the binding %s, not to that of %s: name that binding's source instead",
			referenceTo(c.Unstructured), c.cluster, stamp.Binding, source)
	}
	return nil
}

// confirm deals with an object that has a binding already, perhaps from a run that was cut short.
func (a *adopter) confirm(ctx context.Context, binding *v1alpha1.ResourceBinding, copies []memberCopy) error {
	source, placer := binding.Spec.Source, "its own spec"
	if binding.Spec.Policy != nil {
		placer = binding.Spec.Policy.String()
	} else if !fleet.IsWorkload(source) {
		placer = "what it is a companion of"
	}
	for _, c := range copies {
		if _, listed := binding.Spec.Assignment(c.cluster); !listed {
			return blocked("the hub already places %s, by %s, and not in %s: change that placement instead", source, placer, c.cluster)
		}
		if seen := binding.Status.Copy(c.cluster); seen.State == v1alpha1.CopyConflict {
			return blocked("the hub already places %s, by %s, and in %s %s", source, placer, c.cluster, seen.Message)
		}
	}
	if a.DryRun {
		a.progress.Printf("%s is already under the hub", source)
		return nil
	}
	if err := a.awaitReady(ctx, source); err != nil {
		return err
	}
	return a.say("%s is already under the hub", source)
}

func (a *adopter) say(format string, args ...any) error {
	_, err := fmt.Fprintf(a.Out, format+"\n", args...)
	return err
}
