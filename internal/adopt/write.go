package adopt

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/placement"
)

// withheld stands for a Secret's value. It is not base64, so applying it by mistake fails.
const withheld = "(withheld)"

func (p *plan) print(out io.Writer) error {
	for _, s := range p.steps() {
		if s.exists {
			continue
		}
		text, err := yaml.Marshal(withoutSecrets(s.Unstructured).Object)
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(out, "---\n%s", text); err != nil {
			return err
		}
	}
	return nil
}

func withoutSecrets(object *unstructured.Unstructured) *unstructured.Unstructured {
	if !isSecret(referenceTo(object)) {
		return object
	}
	object = object.DeepCopy()
	// Deployment tools keep copies of the data in annotations.
	for _, path := range [][]string{{"data"}, {"metadata", "annotations"}} {
		field, _, _ := unstructured.NestedFieldNoCopy(object.Object, path...)
		values, _ := field.(map[string]any)
		for key := range values {
			values[key] = withheld
		}
	}
	return object
}

// carryOut makes the policy first, and the objects once the manager has it, so
// that no other policy places them in between. Their user comes last, so that
// its first decision has its companions.
func (a *adopter) carryOut(ctx context.Context, p *plan) error {
	if p.namespace != nil {
		if err := a.create(ctx, *p.namespace); err != nil {
			return err
		}
		p.namespace.exists = true
	}
	for _, s := range p.steps() {
		if s.exists {
			continue
		}
		if err := a.hub.Create(ctx, s.DeepCopy(), client.DryRunAll); err != nil {
			return fmt.Errorf("the hub would refuse %s, so nothing is adopted: %w", referenceTo(s.Unstructured), err)
		}
	}
	if p.policy != nil {
		if err := a.establish(ctx, *p.policy); err != nil {
			return err
		}
	}
	var sources []v1alpha1.ObjectReference
	for _, s := range append(slices.Clone(p.companions), p.source) {
		if err := a.create(ctx, s); err != nil {
			return err
		}
		sources = append(sources, referenceTo(s.Unstructured))
	}
	source := referenceTo(p.source.Unstructured)
	if err := a.checkShares(ctx, source, p.shares); err != nil {
		return err
	}
	if p.claimed {
		return a.say("%s is on the hub, and `atoll recover finish` resumes its delivery", source)
	}
	if err := a.awaitReady(ctx, sources...); err != nil {
		return err
	}
	if p.whole {
		return a.say("%s adopted in %s", source, join(a.Clusters))
	}
	return a.say("%s adopted: %s", source, p.shares)
}

func (a *adopter) create(ctx context.Context, s step) error {
	ref := referenceTo(s.Unstructured)
	if s.exists {
		return a.say("%s is on the hub already", ref)
	}
	if err := a.hub.Create(ctx, s.Unstructured); err != nil {
		return fmt.Errorf("create %s on the hub: %w", ref, err)
	}
	return a.say("%s created", ref)
}

// establish takes a new policy back if the manager rejects it, as that of a hosted hub does for most kinds.
func (a *adopter) establish(ctx context.Context, policy step) error {
	if err := a.create(ctx, policy); err != nil {
		return err
	}
	err := a.awaitPolicy(ctx, referenceTo(policy.Unstructured))
	if err == nil || policy.exists || ctx.Err() != nil {
		return err
	}
	if failure := a.hub.Delete(ctx, policy.Unstructured, client.Preconditions{UID: new(policy.GetUID())}); failure != nil {
		return errors.Join(err, failure)
	}
	return errors.Join(err, a.say("%s deleted", referenceTo(policy.Unstructured)))
}

// checkShares catches a scheduler that knows better than the registrations did.
func (a *adopter) checkShares(ctx context.Context, source v1alpha1.ObjectReference, want placement.Shares) error {
	got := placement.Shares{}
	err := a.awaitBinding(ctx, source, func(binding *v1alpha1.ResourceBinding) (string, error) {
		if binding.Spec.Released {
			return "the manager has not taken it up again", nil
		}
		for _, share := range binding.Spec.Clusters {
			if share.Replicas > 0 {
				got[share.Name] = share.Replicas
			}
		}
		return "", nil
	})
	if err != nil || maps.Equal(got, want) {
		return err
	}
	return blocked("%s is on the hub, but the scheduler decided on [%s] and not on [%s]: `atoll status` says why", source, got, want)
}
