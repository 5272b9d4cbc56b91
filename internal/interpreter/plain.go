package interpreter

import (
	"encoding/json"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// plain interprets a kind that is only data: it goes everywhere, is ready as
// soon as it exists and has no status. Other kinds embed it, and say how they differ.
type plain struct{}

func (plain) Manifest(source *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	return portable(source), nil
}

func (plain) Needs(*unstructured.Unstructured) (Needs, error) { return Needs{}, nil }

func (plain) Dependencies(*unstructured.Unstructured) ([]Dependency, error) { return nil, nil }

func (plain) Revise(manifest *unstructured.Unstructured, _ int32) (*unstructured.Unstructured, error) {
	return nil, fmt.Errorf("the kind %s has no replica count to set", manifest.GetKind())
}

func (plain) Retain(work, _ *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	return work, nil
}

func (plain) Observe(live []byte) (Observation, error) {
	object, err := readCopy[struct{}, struct{}](live)
	if err != nil {
		return Observation{}, err
	}
	return object.judge(true, "").whole(), nil
}

func (plain) Aggregate(*unstructured.Unstructured, Fleet) (map[string]any, error) { return nil, nil }

// liveCopy is as much of an object in a member as an Observe reads.
type liveCopy[Spec, Status any] struct {
	Metadata struct {
		Generation        int64        `json:"generation"`
		DeletionTimestamp *metav1.Time `json:"deletionTimestamp"`
	} `json:"metadata"`
	Spec   Spec   `json:"spec"`
	Status Status `json:"status"`
}

func readCopy[Spec, Status any](live []byte) (*liveCopy[Spec, Status], error) {
	var object liveCopy[Spec, Status]
	if err := json.Unmarshal(live, &object); err != nil {
		return nil, fmt.Errorf("reading the copy: %w", err)
	}
	return &object, nil
}

// judge begins an observation of a copy that is done, or else waits for a cause.
func (c *liveCopy[Spec, Status]) judge(done bool, cause string) Observation {
	switch {
	case c.Metadata.DeletionTimestamp != nil:
		return Observation{State: v1alpha1.CopyProgressing, Message: "the copy is being deleted", Observed: true}
	case done:
		return Observation{State: v1alpha1.CopyReady, Observed: true}
	}
	return Observation{State: v1alpha1.CopyProgressing, Message: cause, Observed: true}
}

// judgeAt is judge for a status that describes one generation, and so says
// nothing of a later one.
func (c *liveCopy[Spec, Status]) judgeAt(generation int64, done bool, cause string) Observation {
	if generation < c.Metadata.Generation {
		return Observation{State: v1alpha1.CopyProgressing}
	}
	return c.judge(done, cause)
}

// whole counts the copy as one replica, which is ready when the copy is.
func (o Observation) whole() Observation { return o.running(false) }

// running counts the copy as one replica, which is ready when the copy is or while it runs.
func (o Observation) running(runs bool) Observation {
	o.Ready, o.Serving = 0, 0
	if runs || o.State == v1alpha1.CopyReady {
		o.Ready, o.Serving = 1, 1
	}
	return o
}

// reporting returns the observation with what Aggregate is to be told.
func reporting[Status any](o Observation, status Status) (Observation, error) {
	data, err := json.Marshal(status)
	if err != nil {
		return Observation{}, fmt.Errorf("recording the copy's status: %w", err)
	}
	o.Status = string(data)
	return o, nil
}
