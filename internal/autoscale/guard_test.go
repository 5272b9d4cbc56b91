package autoscale

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/autoscale/podstore"
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/placement"
	"github.com/atoll-fleet/atoll/internal/source"
)

var (
	epoch  = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	webApp = labels.Set{"app": "web"}
)

// wantError checks that err mentions a text, or with none that it is nil.
func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if (err == nil) != (text == "") || err != nil && !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want %q", err, text)
	}
}

func podIn(cluster string, number int, ready corev1.ConditionStatus) podstore.Pod {
	return podstore.Trim(cluster, &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: fmt.Sprint("web-", number), Labels: webApp},
		Status:     corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: ready}}},
	})
}

func bindingOf(name string, shares ...v1alpha1.Assignment) *v1alpha1.ResourceBinding {
	return &v1alpha1.ResourceBinding{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name}, Spec: v1alpha1.ResourceBindingSpec{Clusters: shares}}
}

// A rig is a guard over one workload, which starts with a ready replica in east and in west.
type rig struct {
	*guard
	t       *testing.T
	binding *v1alpha1.ResourceBinding
	silent  sets.Set[string]
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t, silent: sets.New[string](), binding: bindingOf("web", v1alpha1.Assignment{Name: "east", Replicas: 1}, v1alpha1.Assignment{Name: "west", Replicas: 1})}
	all := newTargets()
	r.guard = newGuard(all, podstore.New(epoch, all.disown), func(member, namespace string) error {
		if namespace == "shop" && r.silent.Has(member) {
			return errors.New(member + " is silent")
		}
		return nil
	}, epoch)
	r.pods.Set(podIn("east", 1, corev1.ConditionTrue))
	r.pods.Set(podIn("west", 1, corev1.ConditionTrue))
	return r
}

// expect reads the scale at a time after the manager's start, and checks the doubt that a decrease would meet.
func (r *rig) expect(after time.Duration, doubt string) {
	r.t.Helper()
	t, _ := r.targets.learn(func() *v1alpha1.ResourceBinding { return r.binding }, webApp.AsSelector())
	r.pods.Review("")
	wantError(r.t, r.doubt(t, epoch.Add(after)), doubt)
}

func TestANewLeaderWaitsForTheControllerToListAgain(t *testing.T) {
	r := newRig(t)
	r.expect(time.Minute, "only just begun")
	r.listed(epoch.Add(time.Minute))
	r.expect(time.Minute+holdFor-1, "only just begun")
	r.listed(epoch.Add(time.Minute + holdFor))
	r.expect(time.Minute+holdFor, "")

	// Not every autoscaler lists pods.
	r = newRig(t)
	r.expect(relistPatience-1, "only just begun")
	r.expect(relistPatience, "")
}

func TestASilentHolderHoldsDecreasesUntilAfterItsReturn(t *testing.T) {
	r := newRig(t)
	r.silent.Insert("north")
	r.expect(time.Hour, "")
	r.silent.Insert("west")
	r.expect(time.Hour, "west is silent")
	r.expect(2*time.Hour, "west is silent")
	r.silent.Clear()
	r.expect(2*time.Hour+holdFor-1, "west is silent")
	r.expect(2*time.Hour+holdFor, "")
}

func TestAFailoverHoldsDecreasesUntilTheReplacementsAreReady(t *testing.T) {
	r := newRig(t)
	r.silent.Insert("west")
	r.binding = bindingOf("web", v1alpha1.Assignment{Name: "east", Replicas: 2}, v1alpha1.Assignment{Name: "west", Leaving: 1})
	r.expect(time.Hour, "1 of 2 are ready")
	r.pods.Set(podIn("east", 2, corev1.ConditionFalse))
	r.expect(2*time.Hour, "1 of 2 are ready")
	r.pods.Set(podIn("east", 2, corev1.ConditionTrue))
	r.expect(3*time.Hour, "")
}

func TestUnreadyPodsHoldDecreasesOnlyAfterAMove(t *testing.T) {
	r := newRig(t)
	r.pods.Set(podIn("west", 1, corev1.ConditionFalse))
	r.binding.Spec.LastMove = &v1alpha1.Move{Time: metav1.NewTime(epoch.Add(time.Hour))}
	r.expect(time.Hour+time.Minute, "1 of 2 are ready")
	r.expect(2*time.Hour, "")
}

func TestPodsOutsideThePlacementAreDisowned(t *testing.T) {
	all := newTargets()
	learn := func(binding *v1alpha1.ResourceBinding, selector labels.Selector) *v1alpha1.ResourceBinding {
		all.learn(func() *v1alpha1.ResourceBinding { return binding }, selector)
		return binding
	}
	expect := func(when, want string) {
		t.Helper()
		var disowned []string
		for _, cluster := range []string{"east", "north", "west"} {
			if all.disown(new(podIn(cluster, 1, corev1.ConditionTrue))) {
				disowned = append(disowned, cluster)
			}
		}
		if got := strings.Join(disowned, " "); got != want {
			t.Errorf("%s, the pods in %q are disowned, want %q", when, got, want)
		}
	}
	learn(bindingOf("db", v1alpha1.Assignment{Name: "east", Replicas: 1}), labels.Set{"app": "db"}.AsSelector())
	expect("while they are nobody's", "")
	web := learn(bindingOf("web", v1alpha1.Assignment{Name: "east", Replicas: 1}, v1alpha1.Assignment{Name: "west", Replicas: 1}), webApp.AsSelector())
	expect("once they are a target's", "north")
	all.update(web, bindingOf("web", v1alpha1.Assignment{Name: "east", Replicas: 2}, v1alpha1.Assignment{Name: "west", Leaving: 1}))
	expect("after a failover", "north west")
	twin := learn(bindingOf("twin", v1alpha1.Assignment{Name: "north", Replicas: 1}), webApp.AsSelector())
	expect("when another target has the same labels", "west")
	all.update(web, nil)
	all.update(twin, nil)
	expect("once the bindings are gone", "")
}

func TestUnmeasuredPods(t *testing.T) {
	pods := []*podstore.Pod{
		new(podIn("east", 1, corev1.ConditionTrue)), new(podIn("east", 2, corev1.ConditionTrue)),
		new(podIn("west", 1, corev1.ConditionTrue)), new(podIn("north", 1, corev1.ConditionFalse)),
	}
	for name, tc := range map[string]struct {
		measured string
		moving   bool
		want     string
	}{
		"every ready pod has a metric": {"east.web-1 east.web-2 west.web-1", true, ""},
		"the odd one has none":         {"east.web-1 west.web-1", false, ""},
		"one that was moved has none":  {"east.web-1 west.web-1", true, "east.web-2"},
		"a whole member has none":      {"east.web-1 east.web-2", false, "member west"},
	} {
		t.Run(name, func(t *testing.T) {
			measured := sets.New[types.NamespacedName]()
			for pod := range strings.FieldsSeq(tc.measured) {
				measured.Insert(types.NamespacedName{Namespace: "shop", Name: pod})
			}
			wantError(t, unmeasured(pods, measured, tc.moving), tc.want)
		})
	}
}

func TestOnlyATotalCanBeScaled(t *testing.T) {
	for want, edit := range map[string]func(*source.Demand){
		"":                     func(*source.Demand) {},
		"Duplicate":            func(d *source.Demand) { d.Rules.PlacementStrategy = v1alpha1.Duplicate },
		"replicaOwner: Member": func(d *source.Demand) { d.Handling.ReplicaOwner = v1alpha1.ReplicasByMember },
		"placed whole":         func(d *source.Demand) { d.Needs.Division = interpreter.Everywhere },
	} {
		demand := &source.Demand{Rules: &placement.Rules{}}
		demand.Needs.Division = interpreter.Divisible
		edit(demand)
		wantError(t, indivisible(demand), want)
	}
}
