package status_test

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/fleet"
	"github.com/atoll-fleet/atoll/internal/client/status"
)

var web = v1alpha1.ObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "shop", Name: "web"}

// scene is a rollout of web whose canary soaks.
type scene struct {
	fleet.Snapshot

	binding *v1alpha1.ResourceBinding
	source  metav1.ObjectMeta
}

func newScene(t *testing.T) *scene {
	t.Helper()
	s := &scene{source: metav1.ObjectMeta{Namespace: web.Namespace, Name: web.Name, Generation: 1}}
	if err := yaml.UnmarshalStrict(read(t, "testdata/policies.in.yaml"), &s.Snapshot); err != nil {
		t.Fatal(err)
	}
	s.binding = s.BindingOf(web)
	return s
}

func (s *scene) rollout() status.Rollout { return status.RolloutOf(s.Snapshot, web, &s.source) }

func TestRolloutTableFollowsTheStages(t *testing.T) {
	s, now := newScene(t), time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	compare(t, "testdata/rollout.txt", s.rollout().Table(now))
	s.Clusters = nil
	if table := s.rollout().Table(now); strings.Count(table, "?") != 2 {
		t.Errorf("without registrations, a stage by region cannot be told, yet:\n%s", table)
	}
}

func TestAnOutcomeIsBelievedOnlyOfThePresentSpec(t *testing.T) {
	halt := func(s *scene) {
		s.binding.Spec.Rollout = &v1alpha1.RolloutProgress{FailedIn: "b"}
		s.binding.Status.Conditions = []metav1.Condition{
			{Type: v1alpha1.ConditionReady, Status: metav1.ConditionFalse}, {Type: v1alpha1.ConditionStalled, Status: metav1.ConditionTrue},
		}
	}
	for name, c := range map[string]struct {
		change func(*scene)
		want   status.Outcome
	}{
		"ready":            {func(*scene) {}, status.Done},
		"source edited":    {func(s *scene) { s.source.Generation++ }, status.Underway},
		"source made anew": {func(s *scene) { s.source.UID = "2" }, status.Underway},
		"status behind":    {func(s *scene) { s.binding.Generation++ }, status.Underway},
		"no status":        {func(s *scene) { s.binding.Status.Conditions = nil }, status.Underway},
		"no binding":       {func(s *scene) { s.Bindings = nil }, status.Underway},
		"policy edited":    {func(s *scene) { s.Policies[1].Generation++ }, status.Underway},
		"another's policy": {func(s *scene) { s.Policies[0].Generation++ }, status.Done},
		"override edited": {func(s *scene) {
			spec := v1alpha1.OverridePolicySpec{ResourceSelectors: s.Policies[1].Spec.ResourceSelectors}
			s.Overrides = []fleet.Override{{ObjectMeta: metav1.ObjectMeta{Generation: 1}, Spec: spec}}
		}, status.Underway},
		"halted": {halt, status.Stuck},
		"halted, and resumed since": {func(s *scene) {
			halt(s)
			s.source.Annotations = map[string]string{v1alpha1.RolloutResumedAnnotation: "again"}
		}, status.Underway},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.binding.Spec.Rollout, s.binding.Status.Conditions[0].Status = nil, metav1.ConditionTrue
			c.change(s)
			if got := s.rollout(); got.Outcome != c.want {
				t.Errorf("got outcome %d (%s), want %d", got.Outcome, got.Summary(), c.want)
			}
		})
	}
}
