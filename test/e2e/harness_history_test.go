package e2e_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// history is every version of a scene's workloads, until the scene ends or the hub stops.
type history struct {
	stop func()

	mu       sync.Mutex
	versions []*v1alpha1.GlobalWorkload
}

// record watches the scene's workloads, and checks on each version what must hold in every test.
func (s *scene) record() *history {
	events, err := fleet.clients[hub].Watch(s.ctx, &v1alpha1.GlobalWorkloadList{}, s.inNamespace(),
		&client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}})
	s.must(err)
	var watching sync.WaitGroup
	h := &history{stop: func() {
		events.Stop()
		watching.Wait()
	}}
	watching.Go(func() {
		for event := range events.ResultChan() {
			w, ok := event.Object.(*v1alpha1.GlobalWorkload)
			if !ok {
				continue
			}
			if err := errors.Join(checkConditions(w.Status.Conditions), checkKstatus(w), checkSpecIsTheUsers(w)); err != nil {
				s.Errorf("version %s of %s: %v\n%+v", w.ResourceVersion, w.Name, err, w.Status)
			}
			h.mu.Lock()
			h.versions = append(h.versions, w)
			h.mu.Unlock()
		}
	})
	return h
}

func (h *history) of(name string) []*v1alpha1.GlobalWorkload {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(h.versions), func(w *v1alpha1.GlobalWorkload) bool { return w.Name != name })
}

// checkConditions requires exactly one of Ready, Reconciling and Stalled to be true, and a wait to name its cause.
func checkConditions(conditions []metav1.Condition) error {
	if len(conditions) == 0 {
		return nil
	}
	ready := meta.FindStatusCondition(conditions, v1alpha1.ConditionReady)
	holding := slices.DeleteFunc([]string{v1alpha1.ConditionReady, v1alpha1.ConditionReconciling, v1alpha1.ConditionStalled},
		func(kind string) bool { return !meta.IsStatusConditionTrue(conditions, kind) })
	if ready == nil || len(holding) != 1 {
		return fmt.Errorf("the conditions disagree: %v are true", holding)
	}
	return expect(ready.Message != "" || ready.Reason == v1alpha1.ReasonDeleting, "Ready has the reason %s and no message", ready.Reason)
}

// checkKstatus requires the library behind Flux and Helm to read a workload as its conditions mean it.
func checkKstatus(w *v1alpha1.GlobalWorkload) error {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(w)
	if err != nil {
		return err
	}
	result, err := kstatus.Compute(&unstructured.Unstructured{Object: fields})
	if err != nil {
		return err
	}
	want := kstatus.InProgressStatus
	switch {
	case w.DeletionTimestamp != nil:
		want = kstatus.TerminatingStatus
	case w.Status.ObservedGeneration != w.Generation:
	case meta.IsStatusConditionTrue(w.Status.Conditions, v1alpha1.ConditionStalled):
		want = kstatus.FailedStatus
	case meta.IsStatusConditionTrue(w.Status.Conditions, v1alpha1.ConditionReady):
		want = kstatus.CurrentStatus
		err = expect(w.Status.ReadyReplicas == *w.Spec.Replicas, "it is Ready with %d of %d replicas", w.Status.ReadyReplicas, *w.Spec.Replicas)
	}
	return cmp.Or(err, expect(result.Status == want, "kstatus reads %s, want %s", result.Status, want))
}

func checkSpecIsTheUsers(w *v1alpha1.GlobalWorkload) error {
	wrote := slices.ContainsFunc(w.ManagedFields, func(e metav1.ManagedFieldsEntry) bool {
		return e.Manager == v1alpha1.FieldManager && bytes.Contains(e.FieldsV1.GetRawBytes(), []byte(`"f:spec"`))
	})
	return expect(!wrote, "Atoll wrote its spec")
}
