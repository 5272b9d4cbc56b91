package delivery

import (
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/render"
)

// delivering returns a job that is to bring the Deployment, with some replicas, to a member.
func delivering(t *testing.T, owner v1alpha1.ReplicaOwner, share int32) *job {
	t.Helper()
	j := jobFor(deploymentKind)
	j.state = &members.State{Name: "a", Registration: &v1alpha1.ClusterRegistration{}}
	j.binding.Spec.ReplicaOwner, j.binding.Spec.Clusters = owner, []v1alpha1.Assignment{{Name: "a", Replicas: share}}
	var err error
	if j.manifest, err = render.NewManifest(parse(t, deploymentWork)); err != nil {
		t.Fatal(err)
	}
	return j
}

func mustWant(t *testing.T, j *job, found *members.Copy) wanted {
	t.Helper()
	w, err := j.want(found)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func TestTheReplicaCountIsItsOwners(t *testing.T) {
	count := []string{".spec.replicas"}
	for name, e := range map[string]struct {
		owner          v1alpha1.ReplicaOwner
		share          int32
		want           int64
		retained, lost []string
	}{
		"the hub's":                      {"", 2, 2, nil, count},
		"the member's":                   {v1alpha1.ReplicasByMember, 2, 7, count, nil},
		"the member's, and also a share": {v1alpha1.ReplicasByMember, 7, 7, count, nil},
	} {
		_, scaled := edited(t, parse(t, deploymentWork), func(d *appsv1.Deployment) { d.Spec.Replicas = new(int32(7)) })
		j := delivering(t, e.owner, e.share)
		first, w := mustWant(t, j, nil), mustWant(t, j, scaled)
		if got, _, _ := unstructured.NestedInt64(first.Object.Object, "spec", "replicas"); got != int64(e.share) {
			t.Errorf("%s: a first copy has %d replicas", name, got)
		}
		got, _, _ := unstructured.NestedInt64(w.Object.Object, "spec", "replicas")
		if got != e.want || !slices.Equal(w.retained, e.retained) || !slices.Equal(w.lost(scaled), e.lost) || w.Digest != first.Digest {
			t.Errorf("%s: %d replicas, retaining %v, with %v lost", name, got, w.retained, w.lost(scaled))
		}
		if same := mustWant(t, delivering(t, e.owner, e.share+1), nil).Digest == w.Digest; same != (e.owner == v1alpha1.ReplicasByMember) {
			t.Errorf("%s: another share has the same digest: %t", name, same)
		}
	}
}

// keepsImage is a kind whose copies keep their own first image.
type keepsImage struct{ interpreter.Interpreter }

func (keepsImage) Retain(work, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	path := []string{"spec", "template", "spec", "containers"}
	wanted, _, _ := unstructured.NestedSlice(work.Object, path...)
	found, _, _ := unstructured.NestedSlice(live.Object, path...)
	wanted[0].(map[string]any)["image"] = found[0].(map[string]any)["image"]
	work = work.DeepCopy()
	return work, unstructured.SetNestedSlice(work.Object, wanted, path...)
}

func TestOnlyRetainedPathsAreExcusedFromDrift(t *testing.T) {
	const container = ".spec.template.spec.containers[0]"
	_, found := edited(t, parse(t, deploymentWork), func(d *appsv1.Deployment) {
		main := &d.Spec.Template.Spec.Containers[0]
		main.Image, main.Env[0] = "mirror/nginx:1.27", corev1.EnvVar{Name: "MODE", Value: "slow"}
	})
	j := delivering(t, "", 2)
	j.kind.Interpreter = keepsImage{j.kind.Interpreter}
	w := mustWant(t, j, found)
	if !slices.Equal(w.retained, []string{container + ".image"}) || !slices.Equal(w.lost(found), []string{container + ".env[0].value"}) {
		t.Errorf("retaining %v, with %v lost", w.retained, w.lost(found))
	}
}
