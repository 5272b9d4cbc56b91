package scheduler

import (
	"errors"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/meta/testrestmapper"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/arbiter"
	"github.com/atoll-fleet/atoll/internal/hub"
	"github.com/atoll-fleet/atoll/internal/source"
)

// The hub is a fake, since a real one cannot be made to hold back a single watch.
func TestAStaleDemandGetsNoSecondBinding(t *testing.T) {
	scheme := runtime.NewScheme()
	if err := errors.Join(batchv1.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		t.Fatal(err)
	}
	job := func(uid types.UID, deleted *metav1.Time) []client.Object {
		return []client.Object{&batchv1.Job{ObjectMeta: metav1.ObjectMeta{
			Namespace: "shop", Name: "once", UID: uid, DeletionTimestamp: deleted, Finalizers: []string{metav1.FinalizerDeleteDependents},
		}}}
	}
	for name, c := range map[string]struct {
		live []client.Object
		want error
	}{
		"its source is gone":          {nil, errSourceDeleted},
		"its source is going":         {job("first", new(metav1.Now())), errSourceDeleted},
		"its source has been remade":  {job("second", nil), errSourceDeleted},
		"only its binding is deleted": {job("first", nil), nil},
	} {
		t.Run(name, func(t *testing.T) {
			api := fake.NewClientBuilder().WithScheme(scheme).WithRESTMapper(testrestmapper.TestOnlyStaticRESTMapper(scheme)).WithObjects(c.live...).Build()
			s := &Scheduler{Inputs: Inputs{Hub: &hub.Hub{Client: api, Bindings: hub.NewStore[*v1alpha1.ResourceBinding]()}}, Verdicts: newVerdicts()}
			ref := v1alpha1.ObjectReference{APIVersion: "batch/v1", Kind: "Job", Namespace: "shop", Name: "once"}
			key := types.NamespacedName{Namespace: "shop", Name: "once-job"}
			s.Verdicts.set(key, Verdict{Binding: "the last"})
			s.Verdicts.set(key, Verdict{}) // As after a refusal.

			_, err := s.store(t.Context(), ruling{Ruling: &arbiter.Ruling{
				Key: key, Demand: &source.Demand{Source: ref}, Spec: v1alpha1.ResourceBindingSpec{Source: ref, SourceUID: "first"},
			}})
			stored := api.Get(t.Context(), key, &v1alpha1.ResourceBinding{}) == nil
			if !errors.Is(err, c.want) || stored != (c.want == nil) {
				t.Errorf("got %v, want %v; the hub has a binding: %t", err, c.want, stored)
			}
		})
	}
}
