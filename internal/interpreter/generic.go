package interpreter

import (
	"fmt"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// generic interprets any other kind, by its subresources and the API's conventions.
type generic struct {
	templated
	scale     *apiextensionsv1.CustomResourceSubresourceScale
	hasStatus bool
}

// splitPath reads a path of a scale subresource, such as ".spec.replicas".
func splitPath(path string) []string { return strings.Split(strings.TrimPrefix(path, "."), ".") }

// hasPodTemplate tells a pod template from the other things that go by the name.
func hasPodTemplate(manifest *unstructured.Unstructured) bool {
	return len(itemsAt(manifest.Object, "spec", "template", "spec", "containers")) > 0
}

func (g generic) Needs(manifest *unstructured.Unstructured) (Needs, error) {
	var template corev1.PodTemplateSpec
	var err error
	if hasPodTemplate(manifest) {
		if template, err = read[corev1.PodTemplateSpec](manifest.Object, "spec", "template"); err != nil {
			return Needs{}, err
		}
	}
	needs := podNeeds(manifest, Divisible, 0, &template)
	needs.Stateful = needs.Stateful || len(itemsAt(manifest.Object, "spec", "volumeClaimTemplates")) > 0
	if g.scale == nil {
		needs.Division, needs.Components = Everywhere, nil
		return needs, nil
	}
	needs.Components[0].Replicas, err = countAt(manifest.Object, 1, splitPath(g.scale.SpecReplicasPath)...)
	return needs, err
}

func (g generic) Dependencies(manifest *unstructured.Unstructured) ([]Dependency, error) {
	if !hasPodTemplate(manifest) {
		return nil, nil
	}
	return g.templated.Dependencies(manifest)
}

func (g generic) Revise(manifest *unstructured.Unstructured, replicas int32) (*unstructured.Unstructured, error) {
	if g.scale == nil {
		return g.templated.Revise(manifest, replicas)
	}
	return withCount(manifest, replicas, splitPath(g.scale.SpecReplicasPath)...)
}

// Observe takes a copy without a status for ready, as kstatus does, unless it has
// replicas to show. Many kinds declare a status that no controller ever writes.
func (g generic) Observe(live []byte) (Observation, error) {
	object, err := parseCopy(live)
	if err != nil {
		return Observation{}, err
	}
	o, err := withStatus(Observation{Observed: observedBy(object)}, objectAt(object.Object, "status"))
	if err != nil {
		return Observation{}, err
	}
	if o.State, o.Message, err = health(object, o.Observed); err != nil || g.scale == nil {
		return o.whole(), err
	}
	return g.observeScale(o, object)
}

func (g generic) observeScale(o Observation, object *unstructured.Unstructured) (Observation, error) {
	wanted, err := countAt(object.Object, 1, splitPath(g.scale.SpecReplicasPath)...)
	if err != nil {
		return Observation{}, err
	}
	replicas, err := countAt(object.Object, 0, splitPath(g.scale.StatusReplicasPath)...)
	if err != nil {
		return Observation{}, err
	}
	ready, reported := readyCount(object)
	if o.Status == "" && wanted > 0 {
		o.Observed = false
	}
	if o.State == v1alpha1.CopyReady && (replicas != wanted || reported && ready < wanted) {
		o.State = v1alpha1.CopyProgressing
	}
	return o.divided(object, wanted), nil
}

// divided counts the replicas of a custom copy that is to have some. Where the
// status has no ready count, all are ready when the copy is, and none before.
func (o Observation) divided(object *unstructured.Unstructured, wanted int32) Observation {
	ready, reported := readyCount(object)
	if !reported && o.State == v1alpha1.CopyReady {
		ready = wanted
	}
	o.Ready, o.Serving = ready, 0
	if o.Observed {
		o.Serving = ready
	}
	return o
}

func readyCount(object *unstructured.Unstructured) (count int32, reported bool) {
	for _, name := range []string{"readyReplicas", "availableReplicas"} {
		if count, err := countAt(object.Object, -1, "status", name); err == nil && count >= 0 {
			return count, true
		}
	}
	return 0, false
}

func parseCopy(live []byte) (*unstructured.Unstructured, error) {
	object := &unstructured.Unstructured{}
	if err := object.UnmarshalJSON(live); err != nil {
		return nil, fmt.Errorf("reading the copy: %w", err)
	}
	return object, nil
}

// withStatus is reporting, for a copy that may have no status.
func withStatus(o Observation, status map[string]any) (Observation, error) {
	if len(status) == 0 {
		return o, nil
	}
	return reporting(o, status)
}

// generationIn reads an observedGeneration, which some kinds keep as a string.
func generationIn(fields map[string]any) (generation int64, found bool) {
	switch value := fields["observedGeneration"].(type) {
	case int64:
		return value, true
	case string:
		generation, err := strconv.ParseInt(value, 10, 64)
		return generation, err == nil
	}
	return 0, false
}

// describedGeneration is the generation that a status says it describes: as a
// whole, or failing that in its newest condition.
func describedGeneration(status map[string]any) (generation int64, found bool) {
	if generation, found = generationIn(status); found {
		return generation, true
	}
	for _, condition := range itemsAt(status, "conditions") {
		if g, ok := generationIn(condition); ok {
			generation, found = max(generation, g), true
		}
	}
	return generation, found
}

// observedBy reports whether nothing in a copy's status shows it to be behind its spec.
func observedBy(object *unstructured.Unstructured) bool {
	generation, found := describedGeneration(objectAt(object.Object, "status"))
	return !found || generation >= object.GetGeneration()
}

// health asks kstatus of a copy, which it changes.
func health(object *unstructured.Unstructured, observed bool) (v1alpha1.CopyState, string, error) {
	if !observed {
		return v1alpha1.CopyProgressing, "", nil
	}
	// kstatus refuses these in any but their usual types.
	status := objectAt(object.Object, "status")
	delete(status, "observedGeneration")
	if len(itemsAt(status, "conditions")) == 0 {
		delete(status, "conditions")
	}
	result, err := kstatus.Compute(object)
	switch {
	case err != nil:
		return "", "", fmt.Errorf("reading the copy's conditions: %w", err)
	case result.Status == kstatus.CurrentStatus:
		return v1alpha1.CopyReady, "", nil
	case result.Status == kstatus.FailedStatus:
		return v1alpha1.CopyFailed, result.Message, nil
	}
	return v1alpha1.CopyProgressing, result.Message, nil
}
