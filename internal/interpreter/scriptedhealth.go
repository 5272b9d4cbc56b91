package interpreter

import (
	"cmp"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/interpreter/script"
)

// judge lets the scripts overrule what the conventions make of a copy. The end
// of a run overrules everything, even a deletion, which may follow it at once.
func (s scripted) judge(o Observation, object *unstructured.Unstructured) (Observation, error) {
	if set := s.with(script.InterpretCompletion); set != nil {
		completion, err := set.Completion(object)
		if err != nil || completion.Finished {
			return o.ended(completion), err
		}
	}
	if set := s.with(script.InterpretHealth); set != nil {
		return judgeByScript(o, set, object)
	}
	return o, nil
}

func (o Observation) ended(completion script.Completion) Observation {
	o.State, o.Message, o.Observed, o.Finished = v1alpha1.CopyReady, completion.Message, true, true
	if !completion.Succeeded {
		o.State, o.Message = v1alpha1.CopyFailed, cmp.Or(completion.Message, "it has failed")
	}
	return o
}

// judgeByScript leaves it to the script whether a status is stale, since not every
// controller keeps observedGeneration current. It keeps a known failure, since a
// script can tell only healthy from not.
func judgeByScript(o Observation, set *script.Set, object *unstructured.Unstructured) (Observation, error) {
	healthy, err := set.Healthy(object)
	switch {
	case healthy && object.GetDeletionTimestamp() == nil:
		o.State, o.Message, o.Observed = v1alpha1.CopyReady, "", true
	case o.State != v1alpha1.CopyFailed:
		o.State = v1alpha1.CopyProgressing
	}
	return o, err
}

// countRun counts a copy that runs once. Before its end it is not ready, and only
// a health script can tell that it runs.
func (s scripted) countRun(o Observation) Observation {
	if o.Finished || o.State != v1alpha1.CopyReady {
		return o.whole()
	}
	o.State = v1alpha1.CopyProgressing
	return o.running(s.with(script.InterpretHealth) != nil)
}
