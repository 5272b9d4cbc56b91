package render

import (
	"slices"
	"strings"
	"testing"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/override"
)

func TestAPodsClassHasTheLastWord(t *testing.T) {
	const own = `"preemptionPolicy":"PreemptLowerPriority","priority":7`
	manifest, err := ReadManifest([]byte(`{"apiVersion":"example.com/v1","kind":"Training","spec":{"roles":[
		{"containers":[],"priorityClassName":"low",` + own + `},
		{"template":{"spec":{"containers":[],"priorityClassName":"high",` + own + `}}},
		{"containers":[],"priorityClassName":"low"},
		{"name":"classless","containers":[],` + own + `},
		{"name":"no pod","priorityClassName":"other",` + own + `}]}}`))
	if err != nil {
		t.Fatal(err)
	}
	work, err := For(manifest, nil, &v1alpha1.ResourceBindingSpec{Whole: true}, override.Cluster{})
	if err != nil {
		t.Fatal(err)
	}
	if classes := work.PriorityClasses(); !slices.Equal(classes, []string{"high", "low"}) {
		t.Errorf("the classes are %v", classes)
	}
	sent, err := work.Object.MarshalJSON()
	if text := string(sent); err != nil || strings.Count(text, `"priority"`)+strings.Count(text, `"preemptionPolicy"`) != 4 || !strings.Contains(text, `"classless",`+own) || !strings.Contains(text, `"no pod",`+own) {
		t.Errorf("%s: %v", sent, err)
	}
}

func TestABuiltInTemplateNeedsNoClassToBeAccepted(t *testing.T) {
	manifest := manifestOf(t, strings.Replace(web, "containers:", "preemptionPolicy: Never, priority: 7, containers:", 1), "")
	shares, cluster := sharing(v1alpha1.Assignment{Name: "a", Replicas: 1}), override.Cluster{Name: "a"}
	work, err := For(manifest, deployments, shares, cluster)
	plain, plainErr := For(manifestOf(t, web, ""), deployments, shares, cluster)
	if err != nil || plainErr != nil || work.Digest != plain.Digest {
		t.Errorf("a member is sent %v: %v, %v", work.Object, err, plainErr)
	}
}
