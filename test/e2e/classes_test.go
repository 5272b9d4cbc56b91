package e2e_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/sandbox"
)

// classObject has the name that [scene.addPriorityClass] gives.
func (s *scene) classObject() *schedulingv1.PriorityClass {
	return &schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: s.namespace}}
}

func (s *scene) awaitClass(value int32, policy corev1.PreemptionPolicy) {
	s.Helper()
	s.eventually(fmt.Sprintf("%s has a class of value %d and policy %s", a, value, policy), func() error {
		class := s.classObject()
		if err := s.read(a, class); err != nil {
			return err
		}
		return expect(class.Value == value && *class.PreemptionPolicy == policy && !class.GlobalDefault, "it has %v", class)
	})
}

func (s *scene) assertClassWrites(member string, want ...string) {
	s.Helper()
	s.eventually("the audit log of "+member+" has just the class's writes", func() error {
		writes, err := fleet.Writes(member)
		writes = slices.DeleteFunc(writes, func(w sandbox.Write) bool { return w.Resource != "priorityclasses" || w.Name != s.namespace })
		same := slices.EqualFunc(writes, want, func(w sandbox.Write, verb string) bool { return w.Verb == verb })
		return cmp.Or(err, expect(same, "they are %+v, want %v", writes, want))
	})
}

func TestMembersGetTheHubsPriorityClass(t *testing.T) {
	s := parallelTeam(t)
	s.addPriorityClass(100)
	own := s.classObject()
	own.Value = 7
	s.borrow(b, own)
	s.policy("all", allDeployments, "clusterNames: [region-a, region-b]")
	web := s.deployment("web", "replicas: 2", "priorityClassName: "+s.namespace+", priority: 100, preemptionPolicy: PreemptLowerPriority")
	web.awaitIn(a, b)
	s.awaitClass(100, corev1.PreemptNever)
	s.assertClassWrites(a, "create")

	s.delete(a, s.classObject())
	s.awaitClass(100, corev1.PreemptNever)

	// Without the hub's class, the member's still admits pods.
	s.delete(hub, s.classObject())
	web.edit(hub, "spec: {replicas: 4}")
	web.awaitField(a, ".status.readyReplicas", "2")
	pods := s.podsIn(a)

	s.addPriorityClass(200)
	s.awaitClass(200, corev1.PreemptNever)
	s.assert(slices.Equal(s.podsIn(a), pods), "the new value restarted pods")
	s.assertClassWrites(a, "create", "create", "delete", "create")
	s.assertClassWrites(b)
	s.assertClassWrites(c)
	web.assertChanges(a, 2)

	s.awaitProbes(a)
	isClass := func(stray v1alpha1.ObjectReference) bool { return stray.Kind == "PriorityClass" }
	s.assert(!slices.ContainsFunc(s.registration(a).Status.Strays, isClass), "the class is reported as a stray")
}

func TestAPolicySendsAClassInPlaceOfItsStandIn(t *testing.T) {
	s := parallelTeam(t)
	class := s.submit("scheduling.k8s.io/v1", "PriorityClass", s.namespace, "value: 100")
	s.workload("web", "clusterNames: [region-a], %s", s.template("web", firstImage, "priorityClassName: "+s.namespace)).awaitSettled(shares{a: 1})
	s.awaitClass(100, corev1.PreemptNever)

	policy := s.clusterPolicy(class.wideSelector(), "clusterNames: [region-a]")
	class.awaitIn(a)
	s.awaitClass(100, corev1.PreemptLowerPriority)

	policy.edit(hub, "spec: {clusterNames: [region-b]}")
	s.awaitClass(100, corev1.PreemptNever)
}
