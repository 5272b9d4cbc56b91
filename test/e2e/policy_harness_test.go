package e2e_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/jsonpath"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/render"
	"github.com/atoll-fleet/atoll/internal/sandbox"
)

// Resource selectors, each with the comma that lets another follow.
const (
	allClaims       = "{apiVersion: v1, kind: PersistentVolumeClaim},"
	allConfigMaps   = "{apiVersion: v1, kind: ConfigMap},"
	allCronJobs     = "{apiVersion: batch/v1, kind: CronJob},"
	allDeployments  = "{apiVersion: apps/v1, kind: Deployment},"
	allJobs         = "{apiVersion: batch/v1, kind: Job},"
	allSecrets      = "{apiVersion: v1, kind: Secret},"
	allServices     = "{apiVersion: v1, kind: Service},"
	allStatefulSets = "{apiVersion: apps/v1, kind: StatefulSet},"
)

// A team is a scene that writes ordinary manifests, in YAML's flow style: to the
// hub, unless [team.in] says otherwise. They are gone from every cluster when the test ends.
type team struct {
	*scene
	cluster string
	made    *[]teamObject
}

func newTeam(s *scene) team {
	t := team{s, hub, new([]teamObject)}
	s.Cleanup(t.disband)
	return t
}

// parallelTeam is [parallel] for a team.
func parallelTeam(t *testing.T) team { return newTeam(parallel(t)) }

func (s team) disband() {
	sweep := func(cluster string) {
		for _, o := range slices.Backward(*s.made) {
			if err := fleet.clients[cluster].Delete(s.ctx, o.stub(), client.PropagationPolicy(metav1.DeletePropagationBackground)); !isAbsence(err) {
				s.must(err)
			}
		}
	}
	sweep(hub)
	for _, o := range *s.made {
		s.awaitGone(hub, o.bindingStub())
	}
	for _, member := range members {
		sweep(member)
	}
}

func isAbsence(err error) bool { return apierrors.IsNotFound(err) || meta.IsNoMatchError(err) }

// in returns the team as a member's own administrator.
func (s team) in(member string) team {
	s.Helper()
	s.must(client.IgnoreAlreadyExists(fleet.clients[member].Create(s.ctx, s.namespaceObject())))
	s.cluster = member
	return s
}

// submit creates an object from the fields that follow its metadata.
func (s team) submit(apiVersion, kind, name, format string, args ...any) teamObject {
	s.Helper()
	object := &unstructured.Unstructured{}
	text := fmt.Sprintf("{apiVersion: %s, kind: %s, %s}", apiVersion, kind, fmt.Sprintf(format, args...))
	s.must(yaml.Unmarshal([]byte(text), object))
	object.SetName(name)
	s.eventually(s.cluster+" serves "+kind, func() error {
		namespaced, err := fleet.clients[s.cluster].IsObjectNamespaced(object)
		if namespaced {
			object.SetNamespace(s.namespace)
		}
		return err
	})
	s.must(fleet.clients[s.cluster].Create(s.ctx, object, client.FieldOwner("kubectl-create"), client.FieldValidation(metav1.FieldValidationStrict)))
	return s.own(apiVersion, kind, object.GetNamespace(), name)
}

// own returns a handle on an object that is made in some other way.
func (s team) own(apiVersion, kind, namespace, name string) teamObject {
	o := teamObject{s, v1alpha1.ObjectReference{APIVersion: apiVersion, Kind: kind, Namespace: namespace, Name: name}}
	*s.made = append(*s.made, o)
	return o
}

func (s team) policy(name, selectors, fields string) teamObject {
	s.Helper()
	return s.submit(v1alpha1.GroupVersion.String(), "PropagationPolicy", name, "spec: {resourceSelectors: [%s], %s}", selectors, fields)
}

// clusterPolicy has the name of the scene's namespace.
func (s team) clusterPolicy(selectors, fields string) teamObject {
	s.Helper()
	return s.submit(v1alpha1.GroupVersion.String(), "ClusterPropagationPolicy", s.namespace, "spec: {resourceSelectors: [%s], %s}", selectors, fields)
}

// override applies one rule to an object, in every cluster.
func (o teamObject) override(rule string) teamObject {
	o.Helper()
	return o.submit(v1alpha1.GroupVersion.String(), v1alpha1.OverridePolicyKind, o.ref.Name, "spec: {resourceSelectors: [%s], rules: [{%s}]}", o.selector(), rule)
}

// template returns the field that holds a pod template, whose pods have the label app: name.
func (team) template(name, image, podFields string) string {
	return fmt.Sprintf("template: {metadata: {labels: {app: %s}}, spec: {containers: [{name: main, image: %q}], %s}}", name, image, podFields)
}

// mounting returns a pod's field that mounts a ConfigMap.
func (team) mounting(configMap string) string {
	return fmt.Sprintf("volumes: [{name: settings, configMap: {name: %s}}]", configMap)
}

func (s team) controller(kind, name, fields, podFields string) teamObject {
	s.Helper()
	return s.submit("apps/v1", kind, name, "metadata: {labels: {app: %s}}, spec: {selector: {matchLabels: {app: %[1]s}}, %s, %s}",
		name, s.template(name, firstImage, podFields), fields)
}

func (s team) deployment(name, fields, podFields string) teamObject {
	s.Helper()
	return s.controller("Deployment", name, fields, podFields)
}

// job runs for a second, or for ever if its image has the tag "broken".
func (s team) job(name, image, fields string) teamObject {
	s.Helper()
	return s.submit("batch/v1", "Job", name, "spec: {%s, %s}", s.template(name, image, "restartPolicy: Never"), fields)
}

func (s team) cronJob(name string) teamObject {
	s.Helper()
	return s.submit("batch/v1", "CronJob", name, `spec: {schedule: "0 0 29 2 *", jobTemplate: {spec: {%s}}}`, s.template(name, firstImage, "restartPolicy: Never"))
}

func (s team) configMap(name string) teamObject {
	s.Helper()
	return s.submit("v1", "ConfigMap", name, "data: {color: blue}")
}

// service selects the pods of the workload that has its name.
func (s team) service(name, fields string) teamObject {
	s.Helper()
	return s.submit("v1", "Service", name, "spec: {selector: {app: %s}, ports: [{port: 80}], %s}", name, fields)
}

// manualClaim is the spec of a claim that [team.volume] can satisfy.
const manualClaim = "storageClassName: manual, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}"

// claim makes a claim that is bound once it arrives in one of the members.
func (s team) claim(name string, members ...string) teamObject {
	s.Helper()
	for _, member := range members {
		s.in(member).volume(name, "manual")
	}
	return s.submit("v1", "PersistentVolumeClaim", name, "spec: {%s}", manualClaim)
}

func (s team) volume(claim, class string) teamObject {
	s.Helper()
	return s.submit("v1", "PersistentVolume", s.namespace+"-"+claim, `spec: {storageClassName: %s, claimRef: {namespace: %s, name: %s},
		accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, csi: {driver: example.com, volumeHandle: %[3]s}}`, class, s.namespace, claim)
}

// group is an API group that the scene has to itself.
func (s team) group() string { return s.namespace + ".example.com" }

// definition makes a CRD in the scene's group. The first version is the stored one.
func (s team) definition(kind string, versions ...string) teamObject {
	s.Helper()
	var served []string
	for i, version := range versions {
		served = append(served, fmt.Sprintf(
			"{name: %s, served: true, storage: %t, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}", version, i == 0))
	}
	plural := strings.ToLower(kind) + "s"
	return s.submit("apiextensions.k8s.io/v1", "CustomResourceDefinition", plural+"."+s.group(),
		"spec: {group: %s, scope: Namespaced, names: {kind: %s, plural: %s}, versions: [%s]}", s.group(), kind, plural, strings.Join(served, ","))
}

// podsIn returns the UIDs of the scene's pods in a member.
func (s team) podsIn(member string) (uids []types.UID) {
	s.Helper()
	var pods corev1.PodList
	s.must(fleet.clients[member].List(s.ctx, &pods, s.inNamespace()))
	for _, pod := range pods.Items {
		uids = append(uids, pod.UID)
	}
	return uids
}

// A teamObject is a handle on an object, its binding and its copies.
type teamObject struct {
	team
	ref v1alpha1.ObjectReference
}

// selector selects the object by name.
func (o teamObject) selector() string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, name: %q},", o.ref.APIVersion, o.ref.Kind, o.ref.Name)
}

// wideSelector is for a cluster-wide policy, which must not take other scenes' objects.
func (o teamObject) wideSelector() string {
	if o.ref.Namespace == "" {
		return o.selector()
	}
	return fmt.Sprintf("{apiVersion: %s, kind: %s, namespace: %s, name: %q},", o.ref.APIVersion, o.ref.Kind, o.ref.Namespace, o.ref.Name)
}

// stub and bindingStub have a name and nothing else.
func (o teamObject) stub() *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(o.ref.GroupVersionKind())
	object.SetNamespace(o.ref.Namespace)
	object.SetName(o.ref.Name)
	return object
}

func (o teamObject) bindingStub() *v1alpha1.ResourceBinding {
	key := render.BindingKey(o.ref)
	return &v1alpha1.ResourceBinding{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
}

func (o teamObject) get(cluster string) *unstructured.Unstructured {
	o.Helper()
	object := o.stub()
	o.must(o.read(cluster, object))
	return object
}

func (o teamObject) lookUp(cluster, path string) (string, error) {
	object, parser := o.stub(), jsonpath.New(path).AllowMissingKeys(true)
	var text strings.Builder
	if err := errors.Join(o.read(cluster, object), parser.Parse("{"+path+"}")); err != nil {
		return "", err
	}
	err := parser.Execute(&text, object.Object)
	return text.String(), err
}

// field returns what a JSONPath finds, which is empty if it finds nothing.
func (o teamObject) field(cluster, path string) string {
	o.Helper()
	value, err := o.lookUp(cluster, path)
	o.must(err)
	return value
}

func (o teamObject) assertField(cluster, path, want string) {
	o.Helper()
	got := o.field(cluster, path)
	o.assert(got == want, "%s of %s in %s is %q, want %q", path, o.ref, cluster, got, want)
}

func (o teamObject) awaitField(cluster, path, want string) {
	o.Helper()
	o.eventually(fmt.Sprintf("%s of %s in %s is %q", path, o.ref, cluster, want), func() error {
		got, err := o.lookUp(cluster, path)
		return cmp.Or(err, expect(got == want, "it is %q", got))
	})
}

// edit applies a merge patch in one cluster.
func (o teamObject) edit(cluster, format string, args ...any) {
	o.Helper()
	o.patch(cluster, o.stub(), "{"+fmt.Sprintf(format, args...)+"}")
}

// remove deletes the object from the hub, and waits until its binding has gone.
func (o teamObject) remove() {
	o.Helper()
	o.delete(hub, o.stub())
	o.awaitGone(hub, o.bindingStub())
}

func (o teamObject) awaitBinding(what string, check func(*v1alpha1.ResourceBinding) error) {
	o.Helper()
	o.eventually(fmt.Sprint(o.ref, " ", what), func() error {
		binding := o.bindingStub()
		if err := o.read(hub, binding); err != nil {
			return err
		}
		o.must(checkConditions(binding.Status.Conditions))
		return cmp.Or(check(binding), expect(binding.Status.ObservedGeneration == binding.Generation, "its binding's status is behind"))
	})
}

// awaitReason waits until the binding's Ready has a reason, and a message that contains the texts.
func (o teamObject) awaitReason(reason string, texts ...string) {
	o.Helper()
	o.awaitBinding("is "+reason, func(binding *v1alpha1.ResourceBinding) error {
		return hasReason(binding.Status.Conditions, v1alpha1.ConditionReady, reason, texts...)
	})
}

// awaitIn waits until the binding is Ready in the members, and they alone have a copy.
func (o teamObject) awaitIn(want ...string) {
	o.Helper()
	o.awaitBinding(fmt.Sprint("is Ready in ", want), func(binding *v1alpha1.ResourceBinding) error {
		var listed []string
		for _, assignment := range binding.Spec.Clusters {
			listed = append(listed, assignment.Name)
		}
		ready := meta.FindStatusCondition(binding.Status.Conditions, v1alpha1.ConditionReady)
		return expect(slices.Equal(listed, want) && ready != nil && ready.Status == metav1.ConditionTrue, "it is in %v, and Ready is %+v", listed, ready)
	})
	o.assertIn(want...)
}

// assertIn asks the members themselves which have the object.
func (o teamObject) assertIn(want ...string) {
	o.Helper()
	got := slices.Sorted(maps.Keys(o.uids()))
	o.assert(slices.Equal(got, want), "%s is in %v, want %v", o.ref, got, want)
}

// awaitHolder waits until one member has the object's whole share, and a copy. Others may be out of reach.
func (o teamObject) awaitHolder(member string) {
	o.Helper()
	o.awaitBinding("is given to "+member, func(binding *v1alpha1.ResourceBinding) error {
		holders := slices.DeleteFunc(binding.Spec.Clusters, func(a v1alpha1.Assignment) bool { return a.Replicas == 0 })
		return expect(len(holders) == 1 && holders[0].Name == member, "it has %+v", holders)
	})
	o.awaitField(member, ".metadata.name", o.ref.Name)
}

// uids returns the UID of the object in each member that has it, and is not deleting it.
func (o teamObject) uids() map[string]types.UID {
	o.Helper()
	uids := map[string]types.UID{}
	for _, member := range members {
		object := o.stub()
		if err := o.read(member, object); !isAbsence(err) {
			if o.must(err); object.GetDeletionTimestamp() == nil {
				uids[member] = object.GetUID()
			}
		}
	}
	return uids
}

// pin returns a check that members have the very objects that they have now.
func (s team) pin(objects ...teamObject) (assertSame func()) {
	s.Helper()
	before := make([]map[string]types.UID, len(objects))
	for i, o := range objects {
		before[i] = o.uids()
		s.assert(len(before[i]) > 0, "no member has %s", o.ref)
	}
	return func() {
		s.Helper()
		for i, o := range objects {
			s.assert(maps.Equal(o.uids(), before[i]), "the copies of %s were %v, and are %v", o.ref, before[i], o.uids())
		}
	}
}

// changes returns the writes by which Atoll has changed the object or its binding in a cluster.
func (o teamObject) changes(cluster string, since time.Time) []sandbox.Write {
	o.Helper()
	writes, err := fleet.Writes(cluster)
	o.must(err)
	resource, _ := meta.UnsafeGuessKindToResource(o.ref.GroupVersionKind())
	binding := render.BindingKey(o.ref)
	return slices.DeleteFunc(writes, func(w sandbox.Write) bool {
		itself := w.Resource == resource.Resource && w.Name == o.ref.Name && w.Namespace == o.ref.Within()
		bound := w.Resource == "resourcebindings" && w.Name == binding.Name && w.Namespace == binding.Namespace
		return !itself && !bound || w.DryRun || w.Code >= 300 || w.Time.Before(since)
	})
}

// assertChanges checks how often Atoll has ever changed the object in a member.
func (o teamObject) assertChanges(member string, want int) {
	o.Helper()
	writes := o.changes(member, time.Time{})
	o.assert(len(writes) == want, "Atoll changed %s in %s %d times, want %d: %+v", o.ref, member, len(writes), want, writes)
}

// assertBefore checks that Atoll's first request with a verb for this object in a member came before that for another.
func (o teamObject) assertBefore(later teamObject, member, verb string) {
	o.Helper()
	first := func(o teamObject) (at time.Time) {
		o.eventually(fmt.Sprintf("%s has had a %s in %s", o.ref, verb, member), func() error {
			writes := slices.DeleteFunc(o.changes(member, time.Time{}), func(w sandbox.Write) bool { return w.Verb != verb })
			if len(writes) == 0 {
				return errors.New("the audit log has none")
			}
			at = writes[0].Time
			return nil
		})
		return at
	}
	o.assert(first(o).Before(first(later)), "in %s, the %s of %s came after that of %s", member, verb, o.ref, later.ref)
}

// awaitPolicy waits until a policy's status describes its spec, and passes a check.
func (o teamObject) awaitPolicy(what string, check func(v1alpha1.PropagationPolicyStatus) error) {
	o.Helper()
	o.eventually(fmt.Sprint(o.ref, " ", what), func() error {
		var policy v1alpha1.PropagationPolicy
		o.must(runtime.DefaultUnstructuredConverter.FromUnstructured(o.get(hub).Object, &policy))
		o.must(checkConditions(policy.Status.Conditions))
		return cmp.Or(expect(policy.Status.ObservedGeneration == policy.Generation, "its status is behind its spec"), check(policy.Status))
	})
}

func (o teamObject) awaitPolicyReason(reason string, texts ...string) {
	o.Helper()
	o.awaitPolicy("is "+reason, func(status v1alpha1.PropagationPolicyStatus) error {
		return hasReason(status.Conditions, v1alpha1.ConditionReady, reason, texts...)
	})
}

// awaitMatched waits until a policy says that it places some objects, no others, and has lost none.
func (o teamObject) awaitMatched(objects ...teamObject) {
	o.Helper()
	o.awaitPolicy("has its objects", func(status v1alpha1.PropagationPolicyStatus) error {
		lacks := slices.ContainsFunc(objects, func(m teamObject) bool { return !slices.Contains(status.Matched, m.ref) })
		return expect(!lacks && int(status.MatchedCount) == len(objects) && status.LostCount == 0, "its status is %+v", status)
	})
}

// awaitLost waits until a policy says that its one object has gone to another.
func (o teamObject) awaitLost(object, winner teamObject) {
	o.Helper()
	want := []v1alpha1.LostObject{{ObjectReference: object.ref, To: v1alpha1.PolicyReference{Kind: winner.ref.Kind, Name: winner.ref.Name}}}
	o.awaitPolicy("has lost to "+winner.ref.Name, func(status v1alpha1.PropagationPolicyStatus) error {
		return expect(slices.Equal(status.Lost, want) && status.LostCount == 1 && status.MatchedCount == 0, "its status is %+v", status)
	})
}

// awaitPlacedBy waits until the binding names a policy.
func (o teamObject) awaitPlacedBy(policy teamObject) {
	o.Helper()
	want := v1alpha1.PolicyReference{Kind: policy.ref.Kind, Name: policy.ref.Name}
	o.awaitBinding("is placed by "+want.String(), func(binding *v1alpha1.ResourceBinding) error {
		got := binding.Spec.Policy
		return expect(got != nil && *got == want && !binding.Spec.Released, "its policy is %v", got)
	})
}

// awaitAllIn is [teamObject.awaitIn] for several objects.
func (s team) awaitAllIn(objects []teamObject, want ...string) {
	s.Helper()
	for _, o := range objects {
		o.awaitIn(want...)
	}
}
