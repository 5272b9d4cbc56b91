package adopt

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/fleet"
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/override"
	"github.com/atoll-fleet/atoll/internal/placement"
	"github.com/atoll-fleet/atoll/internal/render"
)

// A plan is what the hub is to have, in the order in which it is made.
type plan struct {
	namespace, policy *step
	companions        []step
	source            step
	shares            placement.Shares
	whole             bool
	// claimed is set for a stray that a recovery holds.
	claimed bool
}

// A step is one object on the hub.
type step struct {
	*unstructured.Unstructured

	// exists is set if the hub has the same already.
	exists bool
}

func (p *plan) steps() (steps []step) {
	for _, s := range []*step{p.namespace, p.policy} {
		if s != nil {
			steps = append(steps, *s)
		}
	}
	return append(append(steps, p.companions...), p.source)
}

func (a *adopter) plan(ctx context.Context, source v1alpha1.ObjectReference, copies []memberCopy) (*plan, error) {
	kind, err := InterpreterOf(ctx, a.hub, a.target.GroupVersionKind())
	if err != nil {
		return nil, err
	}
	manifest, needs, err := unscaled(kind, copies[0].Unstructured)
	if err != nil {
		return nil, fmt.Errorf("%s in %s: %w", a.target, copies[0].cluster, err)
	}
	p := &plan{whole: needs.Division != interpreter.Divisible, claimed: render.StampOn(copies[0]).RecoveredFrom != ""}
	if p.shares, err = a.count(kind, copies); err != nil {
		return nil, err
	}
	rules, replicas, err := a.reproduce(source, needs, p.shares)
	if err != nil {
		return nil, err
	}
	if p.source, err = a.planSource(ctx, kind, source, manifest, rules, replicas); err != nil {
		return nil, err
	}
	if err := a.checkCopies(kind, p.source.Unstructured, manifest, copies); err != nil {
		return nil, err
	}
	if p.companions, err = a.planCompanions(ctx, kind, manifest, fleet.IsWorkload(source)); err != nil {
		return nil, err
	}
	if p.namespace, err = a.planNamespace(ctx); err != nil {
		return nil, err
	}
	if !fleet.IsWorkload(source) {
		if p.policy, err = a.planPolicy(ctx, p, rules); err != nil {
			return nil, err
		}
	}
	return p, a.checkOtherClusters(source)
}

// count returns how many replicas each member runs. Those that are not ready may
// not fit, and the scheduler would then give their cluster fewer.
func (a *adopter) count(kind interpreter.Interpreter, copies []memberCopy) (placement.Shares, error) {
	shares := placement.Shares{}
	for _, c := range copies {
		_, needs, err := unscaled(kind, c.Unstructured)
		if err != nil {
			return nil, fmt.Errorf("%s in %s: %w", a.target, c.cluster, err)
		}
		if shares[c.cluster] = countOf(needs); needs.Division != interpreter.Divisible {
			continue
		}
		live, err := c.MarshalJSON()
		if err != nil {
			return nil, err
		}
		switch seen, err := kind.Observe(live); {
		case err != nil:
			return nil, fmt.Errorf("%s in %s: %w", a.target, c.cluster, err)
		case shares[c.cluster] == 0:
			return nil, blocked("%s has no replicas in %s, so that cluster would get no share: scale it up first", a.target, c.cluster)
		case seen.State != v1alpha1.CopyReady:
			return nil, blocked("%s has not rolled out in %s (%d of %d ready): adopt it once it has", a.target, c.cluster, seen.Ready, shares[c.cluster])
		}
	}
	return shares, nil
}

func (a *adopter) planSource(
	ctx context.Context, kind interpreter.Interpreter, source v1alpha1.ObjectReference, manifest *unstructured.Unstructured, rules v1alpha1.Placement, replicas int32,
) (_ step, err error) {
	if fleet.IsWorkload(source) {
		if existing, err := get(ctx, a.hub, source); err != nil || existing != nil {
			return step{}, orBlocked(err, "the hub has %s already, which takes its copies back as soon as the manager sees it", source)
		}
		workload, err := workloadOf(manifest, rules, replicas)
		return step{Unstructured: workload}, err
	}
	needs, err := kind.Needs(manifest)
	if err == nil && needs.Division == interpreter.Divisible {
		manifest, err = kind.Revise(manifest, replicas)
	}
	if err != nil {
		return step{}, err
	}
	return a.planObject(ctx, kind, manifest)
}

func orBlocked(err error, format string, args ...any) error {
	if err != nil {
		return err
	}
	return blocked(format, args...)
}

// planObject refuses to stand a manifest in the place of a different hub object.
func (a *adopter) planObject(ctx context.Context, kind interpreter.Interpreter, manifest *unstructured.Unstructured) (step, error) {
	existing, err := get(ctx, a.hub, referenceTo(manifest))
	if err != nil || existing == nil {
		return step{Unstructured: manifest}, err
	}
	theirs, err := kind.Manifest(existing)
	if err != nil {
		return step{}, err
	}
	if d, differs := conflict(theirs, manifest); differs {
		return step{}, blocked("the hub has a different %s, which is never overwritten: %s is %s there, and should be %s", referenceTo(manifest), d.path, d.left, d.right)
	}
	return step{Unstructured: existing, exists: true}, nil
}

// checkCopies makes sure that one manifest, with the overrides that would select its source, leaves each copy as it is.
func (a *adopter) checkCopies(kind interpreter.Interpreter, source, manifest *unstructured.Unstructured, copies []memberCopy) error {
	rules, err := a.fleet.Rules(source, source.GroupVersionKind(), manifest.GroupVersionKind())
	if err != nil {
		return err
	}
	for _, c := range copies {
		work, err := override.Apply(manifest, rules, fleet.Describe(a.fleet.Cluster(c.cluster)))
		if err != nil {
			return err
		}
		live, _, err := unscaled(kind, c.Unstructured)
		if err != nil {
			return err
		}
		switch d, differs := conflict(work, live); {
		case differs && work != manifest:
			return blocked("with the hub's overrides (%s), %s in %s would change at %s, from %s to %s: make them agree first",
				rules[0].Policy, referenceTo(manifest), c.cluster, d.path, d.right, d.left)
		case differs:
			return blocked("the copies of %s differ at %s, which is %s in %s and %s in %s: make them agree, or write an OverridePolicy for the difference first",
				referenceTo(manifest), d.path, d.left, copies[0].cluster, d.right, c.cluster)
		}
	}
	return nil
}

// checkOtherClusters makes sure that no copy that is not named is taken away or forgotten.
func (a *adopter) checkOtherClusters(source v1alpha1.ObjectReference) error {
	released := a.fleet.BindingOf(source)
	for _, cluster := range a.fleet.Clusters {
		if slices.Contains(a.Clusters, cluster.Name) {
			continue
		}
		if released != nil {
			if _, listed := released.Spec.Assignment(cluster.Name); listed {
				return blocked("the hub has a record of %s in %s too, and would remove that copy: add --cluster %[2]s", source, cluster.Name)
			}
		}
		if slices.Contains(cluster.Status.Strays, a.target) {
			a.progress.Printf("%s has a stray of %s too, which is not adopted, since no --cluster names it", cluster.Name, a.target)
		}
	}
	return nil
}

// planNamespace carries Pod Security labels over, since Atoll gives the hub's to each namespace that it makes.
func (a *adopter) planNamespace(ctx context.Context) (*step, error) {
	ref := v1alpha1.ObjectReference{APIVersion: "v1", Kind: "Namespace", Name: a.target.Namespace}
	if ref.Name == "" {
		return nil, nil
	}
	if existing, err := get(ctx, a.hub, ref); err != nil || existing != nil {
		return nil, err
	}
	var theirs corev1.Namespace
	if err := a.members[a.Clusters[0]].Get(ctx, client.ObjectKey{Name: ref.Name}, &theirs); err != nil {
		return nil, fmt.Errorf("%s: read %s: %w", a.Clusters[0], ref, err)
	}
	namespace := newObject(ref)
	for key, value := range theirs.Labels {
		if strings.HasPrefix(key, "pod-security.kubernetes.io/") {
			if err := unstructured.SetNestedField(namespace.Object, value, "metadata", "labels", key); err != nil {
				return nil, err
			}
		}
	}
	return &step{Unstructured: namespace}, nil
}
