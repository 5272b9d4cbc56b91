package delivery

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/hub"
	"github.com/atoll-fleet/atoll/internal/members"
)

// refuseAdoption returns the conflict with an object that is not this binding's,
// unless it may be taken over. What another binding or hub delivers never may.
func (j *job) refuseAdoption(ctx context.Context, want wanted, found *members.Copy) (result, bool) {
	conflict := func(why, remedy string) (result, bool) {
		return outcome(v1alpha1.CopyConflict, fmt.Sprintf("%s already exists and %s, so it is left alone: %s", found.Ref, why, remedy), recheck), true
	}
	const remedy = "delete it, or place this elsewhere"
	spec := &j.binding.Spec
	switch stamp := found.Stamp; {
	case stamp.Hub == j.hub.ID:
		return conflict("belongs to the binding "+stamp.Binding.String(), remedy)
	case stamp.Hub != "":
		return conflict("belongs to another hub", remedy+"; if that hub is lost, see `atoll recover --help`")
	case found.UID == spec.SourceUID:
		// The member is the hub. Writing here would overwrite the source, and a later removal delete it.
		r := j.observe(found)
		r.Current, r.again = true, recheck
		return r, true
	case spec.Adopt == v1alpha1.AdoptAlways || madeForCopies(found):
		return result{}, false
	case spec.Adopt != v1alpha1.AdoptIfIdentical && spec.Policy == nil:
		return conflict("was not made by Atoll", remedy)
	case spec.Adopt != v1alpha1.AdoptIfIdentical:
		return conflict("was not made by Atoll", "delete it, or set the policy's adopt to IfIdentical or Always")
	}

	if compared := found.Version + "/" + want.Digest; j.notes.compared != compared {
		difference, err := j.difference(ctx, want, found)
		if err != nil {
			return j.failed(err), true
		}
		j.notes.compared, j.notes.difference = compared, difference
	}
	if j.notes.difference != "" {
		return conflict("differs at "+j.notes.difference, "make the two agree, or set the policy's adopt to Always")
	}
	return result{}, false
}

// madeForCopies reports whether an object is a namespace that Atoll made to put copies in.
func madeForCopies(found *members.Copy) bool {
	return found.Ref.APIVersion == "v1" && found.Ref.Kind == "Namespace" &&
		slices.ContainsFunc(found.Managers, func(e metav1.ManagedFieldsEntry) bool { return e.Manager == v1alpha1.FieldManager })
}

// difference returns the first path that applying a work would change. Only the
// member can say, since it alone knows its defaults and admission.
func (j *job) difference(ctx context.Context, want wanted, found *members.Copy) (string, error) {
	target := j.binding.Spec.Target
	options := metav1.ApplyOptions{FieldManager: v1alpha1.FieldManager, Force: true, DryRun: []string{metav1.DryRunAll}}
	after, err := j.copies.Objects.Namespace(target.Namespace).Apply(ctx, target.Name, want.Object, options)
	if err != nil {
		return "", withoutValues(err, target)
	}
	before, err := found.Object()
	if err != nil {
		return "", err
	}
	was, would := leaves(before.Object), leaves(after.Object)
	for _, path := range slices.Concat(slices.Sorted(maps.Keys(would)), slices.Sorted(maps.Keys(was))) {
		// Labels and annotations may be added, as the stamp will be.
		_, existed := was[path]
		metadata := strings.HasPrefix(path, ".metadata.")
		bookkeeping := strings.HasPrefix(path, ".status.") || metadata && !strings.HasPrefix(path, ".metadata.labels.")
		if was[path] != would[path] && !bookkeeping && (existed || !metadata) {
			return path, nil
		}
	}
	return "", nil
}

// dismissInstallers takes an adopted object's fields away from the tools that
// installed it. While they share a field, dropping it on the hub would not drop it here.
func (j *job) dismissInstallers(ctx context.Context, written *metav1.PartialObjectMetadata) {
	managers := slices.DeleteFunc(slices.Clone(written.ManagedFields), func(e metav1.ManagedFieldsEntry) bool {
		return e.Subresource != "status" && (strings.HasPrefix(e.Manager, "kubectl") || e.Manager == "helm" || e.Manager == "before-first-apply")
	})
	if len(managers) == len(written.ManagedFields) {
		return
	}
	patch, err := json.Marshal([]hub.Op{hub.Expect("/metadata/uid", written.UID), hub.Set("/metadata/managedFields", managers)})
	if err == nil {
		_, err = j.copies.Metadata.Namespace(written.Namespace).Patch(ctx, written.Name, types.JSONPatchType, patch, metav1.PatchOptions{})
		j.count("patch", err)
	}
	if err != nil {
		logr.FromContextOrDiscard(ctx).Error(err, "An adopted object still shares fields with its installer", "cluster", j.cluster, "object", j.binding.Spec.Target.String())
	}
}
