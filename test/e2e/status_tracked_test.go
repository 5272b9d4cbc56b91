package e2e_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/jsonpath"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/render"
	"github.com/atoll-fleet/atoll/internal/sandbox"
)

// A tracked object is a handle on an object of any kind, its binding and its
// copies. Its fields are read by the JSONPath templates that kubectl takes.
type tracked struct {
	*scene
	v1alpha1.ObjectReference
}

// byCluster is a text for each of some clusters.
type byCluster map[string]string

// submit creates an object on the hub until the test ends. Its fields are written as for [scene.workload].
func (s *scene) submit(apiVersion, kind, name, format string, args ...any) tracked {
	s.Helper()
	object := &unstructured.Unstructured{}
	s.must(yaml.Unmarshal([]byte("{"+fmt.Sprintf(format, args...)+"}"), &object.Object))
	object.SetAPIVersion(apiVersion)
	object.SetKind(kind)
	object.SetName(name)
	namespaced, err := fleet.clients[hub].IsObjectNamespaced(object)
	if s.must(err); namespaced {
		object.SetNamespace(s.namespace)
	}
	s.borrow(hub, object)
	return tracked{s, v1alpha1.ObjectReference{APIVersion: apiVersion, Kind: kind, Namespace: object.GetNamespace(), Name: name}}
}

// submitOwn creates an object of one of Atoll's kinds from its spec, and waits until it is in force.
func (s *scene) submitOwn(kind, name, format string, args ...any) tracked {
	s.Helper()
	o := s.submit(v1alpha1.GroupVersion.String(), kind, name, "spec: {"+format+"}", args...)
	o.awaitCondition(v1alpha1.ReasonActive)
	return o
}

// submitPolicy places every object of a kind in the scene's namespace.
func (s *scene) submitPolicy(apiVersion, kind, placement string) tracked {
	s.Helper()
	return s.submitOwn("PropagationPolicy", strings.ToLower(kind), "resourceSelectors: [{apiVersion: %s, kind: %s}], %s", apiVersion, kind, placement)
}

// submitOverride gives some rules to every Deployment in the scene's namespace.
func (s *scene) submitOverride(name, rules string) tracked {
	s.Helper()
	return s.submitOwn(v1alpha1.OverridePolicyKind, name, "resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}], rules: [%s]", rules)
}

// submitDeployment creates a Deployment whose pods are like those of a GlobalWorkload's short form.
func (s *scene) submitDeployment(name string, replicas int) tracked {
	s.Helper()
	return s.submit("apps/v1", "Deployment", name, `metadata: {labels: {app: %[1]s}}, spec: {replicas: %[2]d, selector: {matchLabels: {app: %[1]s}},
		template: {metadata: {labels: {app: %[1]s}}, spec: {containers: [{name: main, image: %[3]q, resources: {requests: {cpu: 10m}}}]}}}`, name, replicas, firstImage)
}

// trackWorkload returns a GlobalWorkload's handle in this form.
func trackWorkload(w workload) tracked {
	return tracked{w.scene, v1alpha1.ObjectReference{APIVersion: v1alpha1.GroupVersion.String(), Kind: "GlobalWorkload", Namespace: w.namespace, Name: w.name}}
}

// in returns the object, or its copy in a member, with a name and nothing else.
func (o tracked) in(cluster string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(o.GroupVersionKind())
	if cluster != hub && o.Kind == "GlobalWorkload" {
		object.SetAPIVersion("apps/v1")
		object.SetKind("Deployment")
	}
	object.SetNamespace(o.Namespace)
	object.SetName(o.Name)
	return object
}

func (o tracked) binding() tracked {
	key := render.BindingKey(o.ObjectReference)
	return tracked{o.scene, v1alpha1.ObjectReference{APIVersion: v1alpha1.GroupVersion.String(), Kind: "ResourceBinding", Namespace: key.Namespace, Name: key.Name}}
}

// edit changes fields of the spec on the hub.
func (o tracked) edit(format string, args ...any) {
	o.Helper()
	o.patch(hub, o.in(hub), "spec: {"+fmt.Sprintf(format, args...)+"}")
}

func (o tracked) setImage(image string) {
	o.Helper()
	if o.Kind == "GlobalWorkload" {
		o.edit("image: %q", image)
		return
	}
	patch := fmt.Appendf(nil, `[{"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": %q}]`, image)
	o.must(fleet.clients[hub].Patch(o.ctx, o.in(hub), client.RawPatch(types.JSONPatchType, patch)))
}

func (o tracked) lookUp(cluster, template string) (string, error) {
	object, path := o.in(cluster), jsonpath.New("").AllowMissingKeys(true)
	if err := cmp.Or(path.Parse(template), o.read(cluster, object)); err != nil {
		return "", err
	}
	var text strings.Builder
	err := path.Execute(&text, object.Object)
	return text.String(), err
}

func (o tracked) field(cluster, template string) string {
	o.Helper()
	text, err := o.lookUp(cluster, template)
	o.must(err)
	return text
}

func (o tracked) shows(template string, want byCluster) error {
	for cluster, text := range want {
		got, err := o.lookUp(cluster, template)
		if err = cmp.Or(err, expect(got == text, "it is %q, want %q", got, text)); err != nil {
			return fmt.Errorf("%s of %s in %s: %w", template, o.Name, cluster, err)
		}
	}
	return nil
}

func (o tracked) awaitFields(template string, want byCluster) {
	o.Helper()
	o.eventually(o.Name+" has its values", func() error { return o.shows(template, want) })
}

func (o tracked) assertFields(template string, want byCluster) {
	o.Helper()
	o.must(o.shows(template, want))
}

// awaitCondition waits until the hub's object is described by a Ready with a reason, and a message that contains the texts.
func (o tracked) awaitCondition(reason string, texts ...string) {
	o.Helper()
	const ready = `.status.conditions[?(@.type=="Ready")]`
	o.eventually(o.Name+" is "+reason, func() error {
		got, err := o.lookUp(hub, "{.metadata.generation}|{.status.observedGeneration}|{"+ready+".reason}|{"+ready+".message}")
		if err != nil {
			return err
		}
		parts := strings.SplitN(got, "|", 4)
		// A Deployment holds its observedGeneration back on purpose.
		current := parts[0] == parts[1] || o.Kind == "Deployment" && reason != v1alpha1.ReasonAvailable
		return cmp.Or(expect(current && parts[2] == reason, "it has %s", got), contains(parts[3], texts...))
	})
}

// awaitStalled waits until the binding is Stalled, for whatever reason, with a message that contains the texts.
func (o tracked) awaitStalled(texts ...string) {
	o.Helper()
	o.eventually(o.Name+" is stalled", func() error {
		message, err := o.binding().lookUp(hub, `{.status.conditions[?(@.type=="Stalled")].message}`)
		return cmp.Or(err, contains(message, texts...))
	})
}

func (o tracked) kstatusIs(want kstatus.Status) error {
	object := o.in(hub)
	if err := o.read(hub, object); err != nil {
		return err
	}
	result, err := kstatus.Compute(object)
	if err != nil {
		return err
	}
	return expect(result.Status == want, "kstatus reads %s (%s) in %v", result.Status, result.Message, object.Object["status"])
}

func (o tracked) awaitKstatus(want kstatus.Status) {
	o.Helper()
	o.eventually(fmt.Sprint(o.Name, " is ", want), func() error { return o.kstatusIs(want) })
}

// reportFrom plays the controller of a member's copy. $generation stands for the copy's generation.
func (o tracked) reportFrom(member, status string) {
	o.Helper()
	status = strings.ReplaceAll(status, "$generation", o.field(member, "{.metadata.generation}"))
	patch, err := yaml.YAMLToJSON([]byte("status: {" + status + "}"))
	o.must(err)
	o.must(fleet.clients[member].Status().Patch(o.ctx, o.in(member), client.RawPatch(types.MergePatchType, patch)))
}

// declareKind installs a namespaced CRD that takes any fields, in the members and
// then on the hub. It stays, since that costs less than deleting it.
func (s *scene) declareKind(group, kind, subresources string, members ...string) (apiVersion string) {
	s.Helper()
	for _, cluster := range slices.Concat(members, []string{hub}) {
		crd := &unstructured.Unstructured{}
		s.must(yaml.Unmarshal(fmt.Appendf(nil, `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[3]ss.%[1]s}
spec:
  group: %[1]s
  scope: Namespaced
  names: {kind: %[2]s, plural: %[3]ss}
  versions:
    - {name: v1, served: true, storage: true, subresources: {%[4]s}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}`,
			group, kind, strings.ToLower(kind), subresources), &crd.Object))
		s.must(client.IgnoreAlreadyExists(fleet.clients[cluster].Create(s.ctx, crd)))
		s.eventually(cluster+" serves "+kind, func() error {
			list := &unstructured.UnstructuredList{}
			list.SetAPIVersion(group + "/v1")
			list.SetKind(kind + "List")
			return fleet.clients[cluster].List(s.ctx, list, s.inNamespace())
		})
	}
	return group + "/v1"
}

// ownGroup is an API group that no other scene has.
func (s *scene) ownGroup() string { return s.namespace + ".example.com" }

func (s *scene) assertNoDeleteReached(members ...string) {
	s.Helper()
	for _, member := range members {
		deletes := slices.DeleteFunc(s.writes(member, time.Time{}), func(w sandbox.Write) bool { return !strings.HasPrefix(w.Verb, "delete") })
		s.assert(len(deletes) == 0, "Atoll deleted from %s: %+v", member, deletes)
	}
}

// awaitSlotsTaken waits until the ledger has so many of the scene's slots allocated in a member.
func (s *scene) awaitSlotsTaken(member string, want int64) {
	s.Helper()
	s.awaitMember(member, "has its slots allocated", func(status v1alpha1.ClusterRegistrationStatus) error {
		got := status.AllocatedCapacity[s.slots()]
		return expect(got.Value() == want, "it has %d, want %d", got.Value(), want)
	})
}
