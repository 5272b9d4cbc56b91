package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/interpreter/script"
	"github.com/atoll-fleet/atoll/internal/override"
	"github.com/atoll-fleet/atoll/internal/render"
)

// evaluation is one look at one object.
type evaluation struct {
	*Catalog
	*entry
	// placement is the spec that the demand's rules are made from.
	placement v1alpha1.Placement
	// userBindings are those of the objects that depend on it.
	userBindings []*v1alpha1.ResourceBinding
}

// evaluate works out what an object asks for. While that is not known, the last answer stands.
func (c *Catalog) evaluate(_ context.Context, id objectID) (time.Duration, error) {
	versions, complete := c.versions(id.GroupKind)
	if !complete {
		return 0, nil // The watch has it looked at again.
	}
	e := &evaluation{Catalog: c, entry: &entry{id: id}}
	var again time.Duration
	if id.GroupKind == workloadKind.GroupKind() {
		e.admitWorkload(versions)
	} else {
		again = e.admitObject(versions)
	}
	if again > 0 {
		return again, nil
	}
	if e.demand != nil {
		e.demand.Version = c.serial.Add(1)
		if e.demand.Invalid = cmp.Or(e.readSuspension(), e.read()); errors.Is(e.demand.Invalid, errSyncing) {
			return awaitWatch, nil
		}
		again = script.RetryAfter(e.demand.Invalid)
	}
	c.publish(e.entry)
	return again, nil
}

// awaitWatch is how long an object waits before it asks again for the kinds that it depends on.
const awaitWatch = 50 * time.Millisecond

func (e *evaluation) admitWorkload(versions []*watch) {
	for _, w := range versions {
		if object := w.store.Get(e.id.NamespacedName); object != nil {
			e.store, e.demand = w.store, &Demand{Object: object, Source: referenceTo(object)}
			e.demand.Target = v1alpha1.ObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Namespace: e.id.Namespace, Name: e.id.Name}
		}
	}
}

// admitObject makes a demand of an object that a policy selects or that has users.
func (e *evaluation) admitObject(versions []*watch) (again time.Duration) {
	bids := e.contest(e.id, versions)
	for _, b := range bids {
		e.contenders = append(e.contenders, b.id)
	}
	d := &Demand{}
	if len(bids) > 0 {
		best := bids[0]
		e.store, d.Object, d.Policy = best.watch.store, best.object, &best.id.PolicyReference
		e.placement, d.Handling = best.propagation.Placement, best.propagation.Handling
	} else if at := slices.IndexFunc(versions, func(w *watch) bool { return w.store.Get(e.id.NamespacedName) != nil }); at >= 0 {
		e.store, d.Object = versions[at].store, versions[at].store.Get(e.id.NamespacedName)
	}
	if d.Object == nil {
		return 0
	}
	d.Source, d.Target = referenceTo(d.Object), referenceTo(d.Object)
	wanted, again := e.followUsers(d, bids)
	if wanted {
		e.demand = d
	} else if d.Object.GetDeletionTimestamp() == nil {
		e.idle = d
	}
	return again
}

// read fills in the demand. It is the same for both doors once there is a manifest.
func (e *evaluation) read() error {
	d := e.demand
	kind := e.kinds.Get(d.Target.GroupVersionKind())
	if kind.Err != nil {
		return kind.Err
	}
	manifest, err := e.manifest(kind)
	if err != nil {
		return err
	}
	if d.Needs, err = kind.Needs(manifest); err != nil {
		return err
	}
	if d.FollowsOnly {
		d.Needs = interpreter.Needs{PodLabels: d.Needs.PodLabels}
	}
	d.PriorityClassName, d.NeverPreempts = cmp.Or(d.PriorityClassName, d.Needs.PriorityClassName), render.NeverPreempts(manifest)
	if !isWorkload(d.Source) {
		d.Replicas = 1
		if !d.Whole() {
			// The count is kept out of the revision, so that scaling is no new one.
			d.Replicas = d.Needs.Components[0].Replicas
			if manifest, err = kind.Revise(manifest, 0); err != nil {
				return err
			}
		}
	}
	if err := e.readRules(); err != nil {
		return err
	}

	var rules []override.Rule
	if rules, e.overrides, err = e.policies.overridesOf(d.Object, d.Source.GroupVersionKind(), d.Target.GroupVersionKind()); err != nil {
		return err
	}
	if d.Manifest, err = render.NewManifest(manifest, rules...); err == nil && d.Source.GroupVersionKind() == secretKind {
		d.Manifest, err = d.Manifest.Concealed(string(d.Object.GetUID())+"/"+d.Object.GetResourceVersion(), rules)
	}
	if err != nil {
		return err
	}
	if e.dependencies, err = kind.Dependencies(manifest); err != nil {
		return err
	}
	if err := e.readOverridden(kind, manifest, rules); err != nil {
		return err
	}
	return e.findCompanions()
}

func (e *evaluation) manifest(kind interpreter.Interpreter) (*unstructured.Unstructured, error) {
	d := e.demand
	if !isWorkload(d.Source) {
		return kind.Manifest(d.Object)
	}
	spec, deployment, err := render.ReadWorkload(d.Object)
	if err != nil {
		return nil, err
	}
	e.placement, d.Replicas = spec.Placement, *spec.Replicas
	d.PriorityClassName, d.RequiresClass = spec.PriorityClassName, spec.PriorityClassName != ""
	return deployment, nil
}

// readOverridden finds what overrides do to each cluster's needs and dependencies.
// One that fails is reported by delivery, and only for a cluster that is chosen.
func (e *evaluation) readOverridden(kind interpreter.Interpreter, manifest *unstructured.Unstructured, rules []override.Rule) error {
	if len(rules) == 0 {
		return nil
	}
	d := e.demand
	for _, state := range e.fleet.States() {
		fitted, failure := override.Apply(manifest, rules, state.Variables())
		if failure != nil || fitted == manifest {
			continue
		}
		needs, err := kind.Needs(fitted)
		if err != nil || needs.Division != d.Needs.Division {
			continue
		}
		dependencies, err := kind.Dependencies(fitted)
		if err != nil {
			return fmt.Errorf("as overridden for %s: %w", state.Name, err)
		}
		for _, dependency := range dependencies {
			if !slices.ContainsFunc(e.dependencies, func(known interpreter.Dependency) bool { return equality.Semantic.DeepEqual(known, dependency) }) {
				e.dependencies = append(e.dependencies, dependency)
			}
		}
		if own, base := d.perReplica(needs), d.perReplica(d.Needs); !equality.Semantic.DeepEqual(own, base) {
			if d.Overridden == nil {
				d.Overridden = map[string][]v1alpha1.Component{}
			}
			d.Overridden[state.Name] = own
		}
	}
	return nil
}

// PerReplica returns the pods that one replica of the demand runs in a cluster.
func (d *Demand) PerReplica(cluster string) []v1alpha1.Component {
	if own, overridden := d.Overridden[cluster]; overridden {
		return own
	}
	return d.perReplica(d.Needs)
}

func (d *Demand) perReplica(needs interpreter.Needs) []v1alpha1.Component {
	if d.Whole() {
		return needs.Components
	}
	return []v1alpha1.Component{{Replicas: 1, Requirements: needs.Components[0].Requirements}}
}
