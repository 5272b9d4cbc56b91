package cases

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/atoll-fleet/atoll/internal/interpreter/script"
	"github.com/atoll-fleet/atoll/internal/manifest"
)

// testCase is one document of a cases file.
type testCase struct {
	Name        string           `json:"name"`
	Description string           `json:"description"`
	Operation   script.Operation `json:"operation"`

	Desired  map[string]any      `json:"desiredObj"`
	Observed map[string]any      `json:"observedObj"`
	Items    []script.StatusItem `json:"statusItems"`
	Replicas int32               `json:"inputReplicas"`

	Output map[string]json.RawMessage `json:"output"`
}

// outputs are an operation's results, by the keys under which a case expects them.
type outputs map[string]output

// output compares a result with what was expected. It returns their diff, which is empty if they agree.
type output func(want json.RawMessage) (string, error)

func runCase(interpreters []interpreter, document manifest.Document) Result {
	var c testCase
	if err := c.decode(document); err != nil {
		return unusable(document.File, err)
	}
	result := Result{File: document.File, Line: document.Line, Name: c.Name, Operation: c.Operation}
	if err := c.run(interpreters); err != nil {
		result.Failure = err.Error()
	}
	return result
}

// decode refuses unknown fields, except in status items, where some of Karmada's cases have them.
func (c *testCase) decode(document manifest.Document) error {
	unknown, err := document.DecodeKnown(c)
	for _, path := range unknown {
		if !strings.HasPrefix(path, "statusItems[") {
			return document.Errorf(path, "unknown field %q", path)
		}
	}
	return err
}

func (c *testCase) run(interpreters []interpreter) error {
	operate, known := operations[c.Operation]
	switch {
	case !known:
		return fmt.Errorf("the operation is %q, not one of %v", c.Operation, slices.Sorted(maps.Keys(operations)))
	case c.Desired == nil && c.Observed == nil:
		return errors.New("the case has neither desiredObj nor observedObj")
	case c.Operation == script.Retain && (c.Desired == nil || c.Observed == nil):
		return errors.New("the case needs both desiredObj and observedObj")
	case c.Output == nil:
		return errors.New("the case has no output")
	}
	chosen, err := choose(interpreters, c.Operation, c.desired())
	if err != nil {
		return err
	}
	got, err := operate(chosen.set, c)
	if err != nil {
		return chosen.locate(err)
	}
	return c.check(got)
}

func (c *testCase) check(got outputs) error {
	var failures []error
	for _, key := range slices.Sorted(maps.Keys(c.Output)) {
		compare, ok := got[key]
		if !ok {
			return fmt.Errorf("%s has no output %q, only %s", c.Operation, key, strings.Join(slices.Sorted(maps.Keys(got)), " and "))
		}
		diff, err := compare(c.Output[key])
		if err != nil {
			return fmt.Errorf("output.%s: %w", key, err)
		}
		if diff != "" {
			failures = append(failures, fmt.Errorf("output.%s differs (- expected, + got):\n%s", key, diff))
		}
	}
	return errors.Join(failures...)
}

// desired and observed stand in for each other in an operation that takes one object.
func (c *testCase) desired() *unstructured.Unstructured  { return either(c.Desired, c.Observed) }
func (c *testCase) observed() *unstructured.Unstructured { return either(c.Observed, c.Desired) }

func either(first, second map[string]any) *unstructured.Unstructured {
	if first == nil {
		first = second
	}
	return &unstructured.Unstructured{Object: first}
}

var operations = map[script.Operation]func(*script.Set, *testCase) (outputs, error){
	script.Retain: func(s *script.Set, c *testCase) (outputs, error) {
		retained, err := s.Retain(c.desired(), c.observed())
		return outputs{"retained": object(retained)}, err
	},
	script.InterpretReplica: func(s *script.Set, c *testCase) (outputs, error) {
		replicas, requirements, err := s.Replicas(c.desired())
		return outputs{"replica": value(replicas), "requires": value(requirements)}, err
	},
	script.InterpretComponent: func(s *script.Set, c *testCase) (outputs, error) {
		components, err := s.Components(c.desired())
		return outputs{"components": inAnyOrder(components, func(c script.Component) string { return c.Name })}, err
	},
	script.ReviseReplica: func(s *script.Set, c *testCase) (outputs, error) {
		revised, err := s.Revise(c.desired(), c.Replicas)
		return outputs{"revised": object(revised)}, err
	},
	script.InterpretStatus: func(s *script.Set, c *testCase) (outputs, error) {
		reflected, err := s.ReflectStatus(c.observed())
		return outputs{"status": status(reflected)}, err
	},
	script.AggregateStatus: func(s *script.Set, c *testCase) (outputs, error) {
		aggregated, err := s.AggregateStatus(c.desired(), c.Items)
		if err != nil {
			return nil, err
		}
		return outputs{"aggregatedStatus": status(aggregated.Object)}, nil
	},
	script.InterpretHealth: func(s *script.Set, c *testCase) (outputs, error) {
		healthy, err := s.Healthy(c.observed())
		return outputs{"healthy": value(healthy)}, err
	},
	script.InterpretCompletion: func(s *script.Set, c *testCase) (outputs, error) {
		completion, err := s.Completion(c.observed())
		return outputs{"finished": value(completion.Finished), "succeeded": value(completion.Succeeded), "message": value(completion.Message)}, err
	},
	script.InterpretDependency: func(s *script.Set, c *testCase) (outputs, error) {
		dependencies, err := s.Dependencies(c.desired())
		return outputs{"dependencies": inAnyOrder(dependencies, script.Dependency.String)}, err
	},
}
