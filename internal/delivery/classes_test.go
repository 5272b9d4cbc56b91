package delivery

import (
	"errors"
	"slices"
	"testing"

	schedulingv1 "k8s.io/api/scheduling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic/fake"
	"k8s.io/client-go/kubernetes/scheme"
	clienttesting "k8s.io/client-go/testing"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/members"
)

func TestOnlyAStandInIsEverWritten(t *testing.T) {
	class := func(value int32, hub string, annotations map[string]string) *schedulingv1.PriorityClass {
		labels := map[string]string{v1alpha1.HubLabel: hub}
		return &schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: "high", Labels: labels, Annotations: annotations}, Value: value}
	}
	resource := schedulingv1.SchemeGroupVersion.WithResource("priorityclasses")
	for name, e := range map[string]struct {
		has    runtime.Object
		hidden bool
		want   []string
	}{
		"there is none":        {want: []string{"create"}},
		"it is right":          {has: class(100, "hub-1", nil)},
		"it has an old value":  {has: class(5, "hub-1", nil), want: []string{"delete", "create"}},
		"it is the member's":   {has: class(5, "", nil)},
		"it is another hub's":  {has: class(5, "hub-2", nil)},
		"a policy has sent it": {has: class(5, "hub-1", map[string]string{v1alpha1.BindingAnnotation: "atoll-system/high"})},
		"it may not be read":   {hidden: true},
	} {
		member := fake.NewSimpleDynamicClient(scheme.Scheme, slices.DeleteFunc([]runtime.Object{e.has}, func(o runtime.Object) bool { return o == nil })...)
		member.PrependReactor("get", "*", func(clienttesting.Action) (bool, runtime.Object, error) {
			return e.hidden, nil, apierrors.NewForbidden(resource.GroupResource(), "high", errors.New("no"))
		})
		for range 2 { // The second lane is a new manager's.
			j := &job{lane: laneTo()}
			if err := j.provideClass(t.Context(), &members.Copies{Objects: member.Resource(resource)}, class(100, "", nil)); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
		var writes []string
		for _, action := range member.Actions() {
			if action.GetVerb() != "get" {
				writes = append(writes, action.GetVerb())
			}
		}
		if !slices.Equal(writes, e.want) {
			t.Errorf("%s: the writes are %v, want %v", name, writes, e.want)
		}
	}
}
