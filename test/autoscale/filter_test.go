package autoscale_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// A kind of autoscaler.
type autoscalers struct {
	scene
	kind schema.GroupVersionKind
}

// forEachAutoscalerKind runs a test on HPAs, and on the further kind that the manager is told of.
func forEachAutoscalerKind(t *testing.T, test func(autoscalers)) {
	t.Parallel()
	t.Run("HorizontalPodAutoscaler", func(t *testing.T) {
		test(autoscalers{parallel(t), schema.GroupVersionKind{Group: "autoscaling", Version: "v2", Kind: "HorizontalPodAutoscaler"}})
	})
	t.Run("Scaler", func(t *testing.T) {
		s := parallel(t)
		s.define("Scaler", "status: {}")
		test(autoscalers{s, schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Scaler"}})
	})
}

func (k autoscalers) manifest(name, labels string) string {
	return fmt.Sprintf(`{apiVersion: %s, kind: %s, metadata: {name: %s, labels: {%s}}, spec: {maxReplicas: 5, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: absent}}}`,
		k.kind.GroupVersion(), k.kind.Kind, name, labels)
}

func (k autoscalers) put(name, labels string) {
	k.Helper()
	k.apply(hub, "%s", k.manifest(name, labels))
}

func (k autoscalers) throughFront() dynamic.ResourceInterface {
	untyped, err := dynamic.NewForConfig(k.config(frontPath, ""))
	k.must(err)
	return untyped.Resource(k.kind.GroupVersion().WithResource(strings.ToLower(k.kind.Kind) + "s")).Namespace(k.namespace)
}

func namesIn(list *unstructured.UnstructuredList) string {
	var names []string
	for _, item := range list.Items {
		names = append(names, item.GetName())
	}
	return strings.Join(names, " ")
}

func TestTheFrontShowsOnlyLabelledAutoscalers(t *testing.T) {
	forEachAutoscalerKind(t, func(k autoscalers) {
		ctx, front := k.Context(), k.throughFront()
		k.put("local", "")
		k.put("ours", central)
		k.put("theirs", v1alpha1.KubeAdmiralHPALabel+`: "true"`)
		list, err := front.List(ctx, metav1.ListOptions{})
		k.must(err)
		k.must(equal("the list", namesIn(list), "ours theirs"))

		local := target{k.scene, k.kind, "local"}
		before, err := local.get(hub)
		k.must(err)
		failure := func(_ *unstructured.Unstructured, err error) error { return err }
		optIn := fmt.Appendf(nil, `{"metadata":{"labels":{%q:"true"}}}`, v1alpha1.CentralHPALabel)
		for request, err := range map[string]error{
			"get":    failure(front.Get(ctx, "local", metav1.GetOptions{})),
			"update": failure(front.Update(ctx, before, metav1.UpdateOptions{})),
			"status": failure(front.UpdateStatus(ctx, before, metav1.UpdateOptions{})),
			"patch":  failure(front.Patch(ctx, "local", types.MergePatchType, optIn, metav1.PatchOptions{})),
			"delete": front.Delete(ctx, "local", metav1.DeleteOptions{}),
		} {
			if err := refused(err, apierrors.IsNotFound); err != nil {
				k.Errorf("%s: %v", request, err)
			}
		}
		k.must(refused(front.DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{}), apierrors.IsMethodNotSupported))
		after, err := local.get(hub)
		k.must(err, equal("its version", after.GetResourceVersion(), before.GetResourceVersion()))

		fresh := before.DeepCopy()
		fresh.Object["metadata"] = map[string]any{"name": "fresh"}
		k.must(refused(failure(front.Create(ctx, fresh, metav1.CreateOptions{})), apierrors.IsForbidden, v1alpha1.CentralHPALabel))
		k.must(refused(failure(front.Apply(ctx, "fresh", fresh, metav1.ApplyOptions{FieldManager: "test"})), apierrors.IsForbidden, v1alpha1.CentralHPALabel))
		fresh.SetLabels(map[string]string{v1alpha1.CentralHPALabel: "true"})
		k.must(failure(front.Create(ctx, fresh, metav1.CreateOptions{})), failure(front.Get(ctx, "fresh", metav1.GetOptions{})), front.Delete(ctx, "fresh", metav1.DeleteOptions{}))
	})
}

// The kind is one whose status no controller writes, so that the events are the test's own.
func TestALabelAddsAndRemovesAnAutoscalerForAWatch(t *testing.T) {
	s := parallel(t)
	s.define("Scaler", "status: {}")
	k := autoscalers{s, schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Scaler"}}
	front := k.throughFront()
	k.put("local", "")
	k.put("ours", central)
	streamed, err := front.Watch(t.Context(), streamedList)
	s.must(err)
	version := s.awaitEvents(streamed, "ADDED ours", "BOOKMARK initial-events-end")

	k.put("local", "team: a")
	k.put("ours", central+", team: a")
	k.put("ours", "")
	k.put("local", central)
	s.run("delete", "scaler", "ours")
	s.run("delete", "scaler", "local")
	resumed, err := front.Watch(t.Context(), metav1.ListOptions{ResourceVersion: version})
	s.must(err)
	want := []string{"MODIFIED ours", "DELETED ours", "ADDED local", "DELETED local"}
	s.awaitEvents(streamed, want...)
	s.awaitEvents(resumed, want...)
}

func TestLabelledAutoscalersAreNotSentToMembers(t *testing.T) {
	forEachAutoscalerKind(t, func(k autoscalers) {
		k.put("central", central)
		k.put("local", "")
		k.put("promoted", "")
		k.apply(hub, `{apiVersion: atoll.io/v1alpha1, kind: PropagationPolicy, metadata: {name: all}, spec: {resourceSelectors: [{apiVersion: %s, kind: %s}]}}`,
			k.kind.GroupVersion(), k.kind.Kind)
		awaitCopies := func(want string) {
			for _, member := range members {
				k.eventually(member+" has the right copies", func() error {
					list := &unstructured.UnstructuredList{}
					list.SetGroupVersionKind(k.kind)
					err := clients[member].List(k.Context(), list, client.InNamespace(k.namespace))
					return errors.Join(err, equal("it has", namesIn(list), want))
				})
			}
		}
		awaitCopies("local promoted")
		k.put("promoted", central)
		awaitCopies("local")
	})
}
