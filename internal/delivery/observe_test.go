package delivery

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/kinds"
	"github.com/atoll-fleet/atoll/internal/members"
)

var deploymentKind = appsv1.SchemeGroupVersion.WithKind("Deployment")

func jobFor(kind schema.GroupVersionKind) *job {
	return &job{
		binding: &v1alpha1.ResourceBinding{}, notes: &notes{},
		kind: &kinds.Kind{Interpreter: interpreter.For(kind, interpreter.Custom{})},
	}
}

func TestObserve(t *testing.T) {
	type seen struct {
		State          v1alpha1.CopyState
		Message        string
		Ready, Serving int32
	}
	const (
		current = `"observedGeneration":2,`
		all     = `"updatedReplicas":3,"readyReplicas":3,"availableReplicas":3`
		quota   = `{"type":"ReplicaFailure","status":"True","message":"exceeded quota"}`
		late    = `{"type":"Progressing","reason":"ProgressDeadlineExceeded","message":"timed out"}`
	)
	for name, e := range map[string]struct {
		status string
		want   seen
	}{
		"just created":       {``, seen{State: v1alpha1.CopyProgressing}},
		"rolled out":         {current + all + `,"replicas":3`, seen{State: v1alpha1.CopyReady, Ready: 3, Serving: 3}},
		"an old pod remains": {current + all + `,"replicas":4`, seen{State: v1alpha1.CopyProgressing, Ready: 3, Serving: 3}},
		"not yet available":  {current + `"readyReplicas":3,"availableReplicas":1`, seen{State: v1alpha1.CopyProgressing, Ready: 3, Serving: 1}},
		"of an earlier spec": {`"observedGeneration":1,"replicas":3,` + all + `,"conditions":[` + late + `]`, seen{State: v1alpha1.CopyProgressing, Ready: 3}},
		"pods are refused":   {current + `"conditions":[` + quota + `]`, seen{State: v1alpha1.CopyProgressing, Message: "exceeded quota"}},
		"given up":           {current + `"conditions":[` + late + `,` + quota + `]`, seen{State: v1alpha1.CopyFailed, Message: "timed out"}},
	} {
		found := &members.Copy{Version: "1", JSON: []byte(`{"metadata":{"generation":2},"spec":{"replicas":3},"status":{` + e.status + `}}`)}
		o := jobFor(deploymentKind).observe(found)
		if got := (seen{o.State, o.Message, o.Ready, o.Serving}); got != e.want {
			t.Errorf("%s: got %+v, want %+v", name, got, e.want)
		}
	}
}
