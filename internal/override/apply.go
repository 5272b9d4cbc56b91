package override

import (
	"encoding/base64"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/selection"
)

// Cluster is what rules can know of a member.
type Cluster struct {
	Name, Region string
	Labels       map[string]string
}

// Apply returns the object as the rules have it in one cluster. It never
// changes its input, and returns the input itself if no rule matches. Its
// errors quote nothing from the object's content, which may be secret.
func Apply(object *unstructured.Unstructured, rules []Rule, cluster Cluster) (*unstructured.Unstructured, error) {
	result := object
	for _, rule := range rules {
		clusters, err := selection.Clusters(rule.ClusterMatch)
		if err == nil && clusters.Matches(cluster.Name, cluster.Region, cluster.Labels) {
			if result == object {
				result = object.DeepCopy()
			}
			err = rule.apply(result, fixedPart(object.Object), cluster.lookUp)
		}
		if err != nil {
			return nil, fmt.Errorf("%s, in cluster %s: rules[%d]: %w", rule.Policy, cluster.Name, rule.Index, err)
		}
	}
	return result, nil
}

func (r Rule) apply(object *unstructured.Unstructured, fixed map[string]any, vars variables) error {
	if err := r.checkReach(object); err != nil {
		return err
	}
	for _, s := range steps(r.Overriders) {
		err := s.apply(object, vars)
		if err == nil {
			err = checkResult(object.Object, fixed)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", s.field, err)
		}
	}
	return foldStringData(object)
}

// An overrider makes one change.
type overrider interface {
	validate() error
	apply(object *unstructured.Unstructured, vars variables) error
}

// step is an overrider, and the field of its rule that it comes from.
type step struct {
	field string
	overrider
}

// steps lists a rule's overriders in the order in which they apply.
func steps(o v1alpha1.Overriders) []step {
	var all []step
	add := func(field string, i int, change overrider) {
		all = append(all, step{fmt.Sprintf("%s[%d]", field, i), change})
	}
	for i, image := range o.Images {
		add("images", i, imageOverrider(image))
	}
	for i, env := range o.Env {
		add("env", i, envOverrider(env))
	}
	for i, list := range o.Command {
		add("command", i, listOverrider{"command", list})
	}
	for i, list := range o.Args {
		add("args", i, listOverrider{"args", list})
	}
	if o.Labels != nil {
		all = append(all, step{"labels", metadataOverrider{"labels", *o.Labels}})
	}
	if o.Annotations != nil {
		all = append(all, step{"annotations", metadataOverrider{"annotations", *o.Annotations}})
	}
	if o.MergePatch != nil {
		all = append(all, step{"mergePatch", mergePatcher(o.MergePatch.Raw)})
	}
	for i, op := range o.JSONPatch {
		add("jsonPatch", i, jsonPatcher(op))
	}
	return all
}

// foldStringData moves a Secret's stringData into its data, as a member would.
// Left in place, it would never be read back, and so would always look like drift.
func foldStringData(object *unstructured.Unstructured) error {
	const field = "stringData"
	if object.GroupVersionKind() != corev1.SchemeGroupVersion.WithKind("Secret") || object.Object[field] == nil {
		return nil
	}
	entries, _, err := unstructured.NestedStringMap(object.Object, field)
	if err != nil {
		return errors.New(field + " must be a map of text")
	}
	for key, text := range entries {
		child(object.Object, "data")[key] = base64.StdEncoding.EncodeToString([]byte(text))
	}
	delete(object.Object, field)
	return nil
}

// child returns the map under a name, after making it if there is none.
func child(parent map[string]any, name string) map[string]any {
	fields, _ := parent[name].(map[string]any)
	if fields == nil {
		fields = map[string]any{}
		parent[name] = fields
	}
	return fields
}
