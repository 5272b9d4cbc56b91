package e2e_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

const (
	firstImage  = "nginx:1.27"
	secondImage = "nginx:1.28"
)

// shares is a count of replicas for each member that has any.
type shares map[string]int32

// A workload is a handle on a GlobalWorkload, its binding and its copies.
type workload struct {
	*scene
	name string
}

// workload creates a GlobalWorkload from the fields of its spec, in YAML's flow
// style without the braces. The short form gets an image and a small request by default.
func (s *scene) workload(name, format string, args ...any) workload {
	s.Helper()
	object := &v1alpha1.GlobalWorkload{ObjectMeta: s.meta(name)}
	spec := &object.Spec
	s.must(yaml.UnmarshalStrict([]byte("{"+fmt.Sprintf(format, args...)+"}"), spec))
	if spec.Template == nil {
		spec.Image = cmp.Or(spec.Image, firstImage)
		if spec.Resources == nil {
			spec.Resources = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("10m")}
		}
	}
	s.create(hub, object)
	return workload{s, name}
}

// edit changes fields of the spec, written as for [scene.workload].
func (w workload) edit(format string, args ...any) {
	w.Helper()
	w.patch(hub, w.object(), "spec: {"+fmt.Sprintf(format, args...)+"}")
}

// object, bindingObject and copyObject have a name and nothing else.
func (w workload) object() *v1alpha1.GlobalWorkload {
	return &v1alpha1.GlobalWorkload{ObjectMeta: w.meta(w.name)}
}

func (w workload) bindingObject() *v1alpha1.ResourceBinding {
	return &v1alpha1.ResourceBinding{ObjectMeta: w.meta(w.name + "-globalworkload")}
}

func (w workload) copyObject() *appsv1.Deployment {
	return &appsv1.Deployment{ObjectMeta: w.meta(w.name)}
}

func (w workload) get() *v1alpha1.GlobalWorkload {
	w.Helper()
	object := w.object()
	w.must(w.read(hub, object))
	return object
}

func (w workload) binding() *v1alpha1.ResourceBinding {
	w.Helper()
	binding := w.bindingObject()
	w.must(w.read(hub, binding))
	return binding
}

func (w workload) copyIn(member string) *appsv1.Deployment {
	w.Helper()
	deployment := w.copyObject()
	w.must(w.read(member, deployment))
	return deployment
}

func imageOf(deployment *appsv1.Deployment) string {
	return deployment.Spec.Template.Spec.Containers[0].Image
}

// remove deletes the workload, and waits until its finalizer has let it go.
func (w workload) remove() {
	w.Helper()
	w.delete(hub, w.object())
	w.awaitGone(hub, w.object())
}

// awaitStatus waits until the status describes the present spec, and passes a check.
func (w workload) awaitStatus(what string, check func(v1alpha1.GlobalWorkloadStatus) error) {
	w.Helper()
	w.eventually(w.name+" "+what, func() error {
		object := w.object()
		if err := w.read(hub, object); err != nil {
			return err
		}
		return cmp.Or(expect(object.Status.ObservedGeneration == object.Generation, "its status is behind its spec"), check(object.Status))
	})
}

func hasReason(conditions []metav1.Condition, kind, reason string, texts ...string) error {
	condition := meta.FindStatusCondition(conditions, kind)
	if condition == nil || condition.Reason != reason {
		return fmt.Errorf("%s is %+v", kind, condition)
	}
	return contains(condition.Message, texts...)
}

// awaitReason waits until Ready has a reason, and a message that contains the texts.
func (w workload) awaitReason(reason string, texts ...string) {
	w.Helper()
	w.awaitStatus("is "+reason, func(status v1alpha1.GlobalWorkloadStatus) error {
		return hasReason(status.Conditions, v1alpha1.ConditionReady, reason, texts...)
	})
}

// awaitUnscheduled does the same for Scheduled, which says why replicas wait even when Ready has graver news.
func (w workload) awaitUnscheduled(reason string, texts ...string) {
	w.Helper()
	w.awaitStatus("waits with "+reason, func(status v1alpha1.GlobalWorkloadStatus) error {
		return hasReason(status.Conditions, v1alpha1.ConditionScheduled, reason, texts...)
	})
}

func sharesOf(status v1alpha1.GlobalWorkloadStatus) shares {
	placed := shares{}
	for _, p := range status.Placements {
		placed[p.ClusterName] = p.Replicas
	}
	return placed
}

// awaitPlaced waits until the hub reports the shares, all ready, whatever else may wait.
func (w workload) awaitPlaced(want shares) {
	w.Helper()
	w.awaitStatus(fmt.Sprint("has ", want), func(status v1alpha1.GlobalWorkloadStatus) error {
		unready := slices.ContainsFunc(status.Placements, func(p v1alpha1.PlacementStatus) bool { return p.ReadyReplicas != p.Replicas })
		return expect(maps.Equal(sharesOf(status), want) && !unready, "it has %+v", status.Placements)
	})
}

// awaitReady waits until the workload is Ready with the shares, and those members do run them.
func (w workload) awaitReady(want shares) {
	w.Helper()
	w.awaitStatus(fmt.Sprint("is Ready with ", want), func(status v1alpha1.GlobalWorkloadStatus) error {
		return cmp.Or(expect(maps.Equal(sharesOf(status), want), "it has %v", sharesOf(status)),
			hasReason(status.Conditions, v1alpha1.ConditionReady, v1alpha1.ReasonAvailable))
	})
	for member, replicas := range want {
		w.eventually(member+" runs its share of "+w.name, func() error { return w.runs(member, replicas) })
	}
}

// awaitSettled is awaitReady, and also waits until no move is under way and no other member has a copy.
func (w workload) awaitSettled(want shares) {
	w.Helper()
	w.awaitReady(want)
	for _, member := range members {
		if want[member] == 0 {
			w.awaitGone(member, w.copyObject())
		}
	}
	w.awaitBinding("is settled", func(binding *v1alpha1.ResourceBinding) bool {
		return len(binding.Spec.Clusters) == len(want) && binding.Status.ObservedGeneration == binding.Generation &&
			meta.IsStatusConditionTrue(binding.Status.Conditions, v1alpha1.ConditionReady)
	})
}

func (w workload) awaitBinding(what string, test func(*v1alpha1.ResourceBinding) bool) {
	w.Helper()
	w.eventually("the binding of "+w.name+" "+what, func() error {
		binding := w.bindingObject()
		if err := w.read(hub, binding); err != nil {
			return err
		}
		return errors.Join(checkConditions(binding.Status.Conditions), expect(test(binding), "its spec is %+v", binding.Spec))
	})
}

// runs asks a member itself whether its copy has a count of replicas, all ready.
func (w workload) runs(member string, replicas int32) error {
	deployment := w.copyObject()
	if err := w.read(member, deployment); err != nil {
		return err
	}
	return expect(deployment.DeletionTimestamp == nil && *deployment.Spec.Replicas == replicas && deployment.Status.ReadyReplicas == replicas,
		"%s has %d of %d ready, want %d", member, deployment.Status.ReadyReplicas, *deployment.Spec.Replicas, replicas)
}

func (w workload) assertNoCopyIn(member string) {
	w.Helper()
	err := w.read(member, w.copyObject())
	w.assert(apierrors.IsNotFound(err), "reading %s in %s gives the error %v, want NotFound", w.name, member, err)
}

// assertSameCopy checks that a member's copy is the one that it had.
func (w workload) assertSameCopy(member string, uid types.UID) {
	w.Helper()
	w.assert(w.copyIn(member).UID == uid, "the copy of %s in %s was made again", w.name, member)
}

// assertLastMove checks the reason that status gives for where the replicas are.
func (w workload) assertLastMove(reason string, texts ...string) {
	w.Helper()
	w.must(hasReason(w.get().Status.Conditions, v1alpha1.ConditionScheduled, reason, texts...))
}

// assertPlacements checks all the divisions that status has ever shown, in order.
func (w workload) assertPlacements(want ...shares) {
	w.Helper()
	latest := w.get().ResourceVersion
	w.eventually("the history has caught up", func() error {
		seen := slices.ContainsFunc(w.history.of(w.name), func(v *v1alpha1.GlobalWorkload) bool { return v.ResourceVersion == latest })
		return expect(seen, "it lacks version %s", latest)
	})
	var got []shares
	for _, version := range w.history.of(w.name) {
		if len(version.Status.Placements) > 0 {
			got = append(got, sharesOf(version.Status))
		}
	}
	got = slices.CompactFunc(got, maps.Equal)
	w.assert(slices.EqualFunc(got, want, maps.Equal), "%s was placed as %v, want %v", w.name, got, want)
}

// pendingRemovals returns those that name the workload's copies.
func (w workload) pendingRemovals() []v1alpha1.PendingRemoval {
	w.Helper()
	var list v1alpha1.PendingRemovalList
	w.must(fleet.clients[hub].List(w.ctx, &list))
	return slices.DeleteFunc(list.Items, func(r v1alpha1.PendingRemoval) bool {
		return r.Spec.Target.Namespace != w.namespace || r.Spec.Target.Name != w.name
	})
}

func (w workload) awaitNoPendingRemoval() {
	w.Helper()
	w.eventually("no removal of "+w.name+" is pending", func() error { return expect(len(w.pendingRemovals()) == 0, "one is") })
}

// asStray is how a registration's status names the workload's copy.
func (w workload) asStray() v1alpha1.ObjectReference {
	return v1alpha1.ObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Namespace: w.namespace, Name: w.name}
}

func (w workload) awaitStray(member string) {
	w.Helper()
	w.awaitMember(member, "reports the stray "+w.name, func(status v1alpha1.ClusterRegistrationStatus) error {
		return expect(slices.Contains(status.Strays, w.asStray()) && status.StrayCount > 0, "it reports %v", status.Strays)
	})
}

// workloads returns all of the scene's.
func (s *scene) workloads() []v1alpha1.GlobalWorkload {
	s.Helper()
	var list v1alpha1.GlobalWorkloadList
	s.must(fleet.clients[hub].List(s.ctx, &list, s.inNamespace()))
	return list.Items
}

// applyWorkload is like [scene.workload], but sends the text as it is, through kubectl.
func (s *scene) applyWorkload(name, spec string) {
	s.Helper()
	file := filepath.Join(s.TempDir(), name+".yaml")
	text := fmt.Sprintf("apiVersion: %s\nkind: GlobalWorkload\nmetadata: {name: %s}\nspec: {%s}\n", v1alpha1.GroupVersion, name, spec)
	s.must(os.WriteFile(file, []byte(text), 0o600))
	s.kubectl(hub, "apply", "-f", file)
}
