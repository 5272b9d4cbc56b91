package delivery

import (
	"testing"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/members"
)

func TestObserve(t *testing.T) {
	const (
		current = `"observedGeneration":2,`
		all     = `"updatedReplicas":3,"readyReplicas":3,"availableReplicas":3`
		quota   = `{"type":"ReplicaFailure","status":"True","message":"exceeded quota"}`
		late    = `{"type":"Progressing","reason":"ProgressDeadlineExceeded","message":"timed out"}`
	)
	for name, e := range map[string]struct {
		status string
		want   Observation
	}{
		"just created":       {``, Observation{State: v1alpha1.CopyProgressing}},
		"rolled out":         {current + all + `,"replicas":3`, Observation{State: v1alpha1.CopyReady, Ready: 3, Serving: 3}},
		"an old pod remains": {current + all + `,"replicas":4`, Observation{State: v1alpha1.CopyProgressing, Ready: 3, Serving: 3}},
		"not yet available":  {current + `"readyReplicas":3,"availableReplicas":1`, Observation{State: v1alpha1.CopyProgressing, Ready: 3, Serving: 1}},
		"of an earlier spec": {`"observedGeneration":1,"replicas":3,` + all + `,"conditions":[` + late + `]`, Observation{State: v1alpha1.CopyProgressing, Ready: 3}},
		"pods are refused":   {current + `"conditions":[` + quota + `]`, Observation{State: v1alpha1.CopyProgressing, Message: "exceeded quota"}},
		"given up":           {current + `"conditions":[` + late + `,` + quota + `]`, Observation{State: v1alpha1.CopyFailed, Message: "timed out"}},
	} {
		found := &members.Copy{JSON: []byte(`{"metadata":{"generation":2},"spec":{"replicas":3},"status":{` + e.status + `}}`)}
		if got := observe(found).Observation; got != e.want {
			t.Errorf("%s: got %+v, want %+v", name, got, e.want)
		}
	}
}
