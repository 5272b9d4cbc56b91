package interpreter

import (
	"cmp"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/interpreter/script"
)

// scripted lays scripts over what is known of a kind without them.
type scripted struct {
	Interpreter
	sets []*script.Set
	// sizing is the operation that says what an object runs, if a script does.
	sizing    script.Operation
	divisible bool
	once      bool
	builtIn   bool
	hasStatus bool
	inline    bool
}

func newScripted(known Interpreter, custom Custom) scripted {
	base, isCustom := known.(generic)
	s := scripted{Interpreter: known, sets: custom.Scripts, builtIn: !isCustom, hasStatus: custom.HasStatus || !isCustom, inline: custom.AggregatesInline()}
	s.once = s.with(script.InterpretCompletion) != nil
	switch known.(type) {
	case deployment, statefulSet, replicaSet:
		s.divisible = true
	}
	switch replicas := s.with(script.InterpretReplica) != nil; {
	case replicas && !s.once && (s.divisible || s.with(script.ReviseReplica) != nil):
		s.sizing, s.divisible = script.InterpretReplica, true
	case s.with(script.InterpretComponent) != nil:
		s.sizing, s.divisible = script.InterpretComponent, false
	case replicas:
		s.sizing = script.InterpretReplica
	default:
		s.divisible = s.divisible || base.scale != nil
	}
	s.divisible = s.divisible && !s.once
	if isCustom && s.sizing != "" && !s.divisible {
		// The script counts more than the scale subresource does, or it could be divided.
		base.scale = nil
		s.Interpreter = base
	}
	return s
}

// with returns the first set that has an operation, or nil.
func (s scripted) with(operation script.Operation) *script.Set {
	for _, set := range s.sets {
		if set.Has(operation) {
			return set
		}
	}
	return nil
}

func (s scripted) Needs(manifest *unstructured.Unstructured) (Needs, error) {
	needs, err := s.Interpreter.Needs(manifest)
	if s.once {
		needs.Division, needs.Stateful, needs.Once = Indivisible, true, true
	}
	if err != nil || s.sizing == "" {
		return needs, err
	}
	components, err := s.components(manifest)
	if err != nil {
		return Needs{}, err
	}
	needs.Division, needs.Components = Divisible, nil
	if !s.divisible {
		// Nothing says that it is safe to start it again elsewhere.
		needs.Division, needs.Stateful = Indivisible, true
	}
	priorityClass := ""
	for _, c := range components {
		c.Requirements.QuotaScope.PriorityClassName = c.Requirements.PriorityClassName
		needs.Components = append(needs.Components, v1alpha1.Component{Name: c.Name, Replicas: c.Replicas, Requirements: c.Requirements.Requirements})
		priorityClass = cmp.Or(priorityClass, c.Requirements.PriorityClassName)
	}
	needs.PriorityClassName = cmp.Or(priorityClass, needs.PriorityClassName)
	return needs, nil
}

func (s scripted) components(manifest *unstructured.Unstructured) ([]script.Component, error) {
	if s.sizing == script.InterpretComponent {
		return s.with(s.sizing).Components(manifest)
	}
	replicas, requirements, err := s.with(s.sizing).Replicas(manifest)
	return []script.Component{{Replicas: replicas, Requirements: requirements}}, err
}

func (s scripted) Dependencies(manifest *unstructured.Unstructured) ([]Dependency, error) {
	set := s.with(script.InterpretDependency)
	if set == nil {
		return s.Interpreter.Dependencies(manifest)
	}
	named, err := set.Dependencies(manifest)
	if err != nil {
		return nil, err
	}
	var dependencies []Dependency
	for _, d := range named {
		d.Namespace = cmp.Or(d.Namespace, manifest.GetNamespace())
		dependencies = append(dependencies, Dependency(d))
	}
	return dependencies, nil
}

func (s scripted) Revise(manifest *unstructured.Unstructured, replicas int32) (*unstructured.Unstructured, error) {
	if set := s.with(script.ReviseReplica); set != nil {
		return set.Revise(manifest, replicas)
	}
	return s.Interpreter.Revise(manifest, replicas)
}

func (s scripted) Retain(work, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	set := s.with(script.Retain)
	if set == nil {
		return s.Interpreter.Retain(work, live)
	}
	retained, err := set.Retain(work, live)
	if err != nil {
		return nil, err
	}
	// Some scripts retain the status, which is the member's to write.
	delete(retained.Object, "status")
	if reflect.DeepEqual(retained.Object, work.Object) {
		return work, nil
	}
	return retained, nil
}

func (s scripted) Observe(live []byte) (Observation, error) {
	object, err := parseCopy(live)
	if err != nil {
		return Observation{}, err
	}
	o, err := s.Interpreter.Observe(live)
	if err != nil && (s.once || s.with(script.InterpretHealth) != nil) {
		// The script is there because the kind does not keep to the conventions.
		o, err = Observation{State: v1alpha1.CopyProgressing, Observed: observedBy(object)}, nil
	}
	if err != nil {
		return Observation{}, err
	}
	if o, err = s.judge(o, object); err != nil {
		return Observation{}, err
	}
	if o, err = s.count(o, object); err != nil {
		return Observation{}, err
	}
	return s.reflectStatus(o, object)
}

func (s scripted) count(o Observation, object *unstructured.Unstructured) (Observation, error) {
	switch {
	case s.once:
		return s.countRun(o), nil
	case !s.divisible && s.sizing != "" && !s.builtIn && s.hasStatus && o.Status == "" && s.with(script.InterpretHealth) == nil:
		// No controller has seen it, so its pods are yet to come and must keep their room.
		o.State = v1alpha1.CopyProgressing
		return o.whole(), nil
	case !s.divisible:
		// Of a built-in kind it is known whether it runs before it is ready.
		return o.running(s.builtIn && s.sizing == "" && o.Ready > 0 && s.with(script.InterpretHealth) == nil), nil
	case s.builtIn:
		return o, nil
	}
	needs, err := s.Needs(object)
	if err != nil {
		return Observation{}, err
	}
	wanted := needs.Components[0].Replicas
	if s.with(script.InterpretHealth) == nil && o.State == v1alpha1.CopyReady {
		if ready, reported := readyCount(object); reported && ready < wanted || o.Status == "" && wanted > 0 {
			o.State = v1alpha1.CopyProgressing
		}
	}
	return o.divided(object, wanted), nil
}

func (s scripted) reflectStatus(o Observation, object *unstructured.Unstructured) (Observation, error) {
	if s.builtIn && s.with(script.AggregateStatus) == nil {
		// A built-in Aggregate reads only what its own Observe wrote.
		return o, nil
	}
	status := objectAt(object.Object, "status")
	if set := s.with(script.InterpretStatus); set != nil {
		var err error
		if status, err = set.ReflectStatus(object); err != nil {
			return Observation{}, err
		}
	}
	o.Status = ""
	return withStatus(o, status)
}

func (s scripted) Aggregate(source *unstructured.Unstructured, fleet Fleet) (map[string]any, error) {
	set := s.with(script.AggregateStatus)
	if set == nil || !s.hasStatus && !s.inline {
		return s.Interpreter.Aggregate(source, fleet)
	}
	// The worst copy speaks for all only where counts would add up to more than the spec's.
	fleet.Duplicate = fleet.Duplicate && (s.divisible || s.sizing != "")
	items, err := statusItems(fleet)
	if err != nil {
		return nil, err
	}
	aggregated, err := set.AggregateStatus(source, items)
	if err != nil {
		return nil, err
	}
	status := objectAt(aggregated.Object, "status")
	if status == nil {
		status = map[string]any{}
	}
	unconditioned := status["conditions"] == nil
	if err := imposeVerdict(status, source, fleet); err != nil {
		return nil, err
	}
	if s.inline {
		dropGeneration(status)
	} else {
		imposeGeneration(status, source, fleet, unconditioned && !fleet.hopeless())
	}
	keepConditionTimes(status, source)
	if len(status) == 0 && len(objectAt(source.Object, "status")) == 0 {
		return nil, nil
	}
	return status, nil
}

// statusItems gives a silent copy no status, since scripts add up whatever they are given.
func statusItems(fleet Fleet) ([]script.StatusItem, error) {
	reports, err := reportsOf[map[string]any](fleet)
	if err != nil {
		return nil, err
	}
	if fleet.Duplicate && len(reports) > 1 {
		reports = reports[:1]
	}
	slices.SortFunc(reports, func(a, b customReport) int { return cmp.Compare(a.Cluster, b.Cluster) })
	items := make([]script.StatusItem, len(reports))
	for i, r := range reports {
		items[i] = script.StatusItem{ClusterName: r.Cluster, Status: r.status, Applied: r.heard(), Health: script.Unhealthy}
		switch {
		case r.Silent:
			items[i].Status, items[i].Health, items[i].AppliedMessage = nil, script.Unknown, "the cluster does not answer"
		case !r.heard():
			items[i].Health, items[i].AppliedMessage = script.Unknown, "the cluster has not taken up the present revision"
		case r.done():
			items[i].Health = script.Healthy
		}
	}
	return items, nil
}

// keepConditionTimes undoes a script's dating of conditions that have not changed.
func keepConditionTimes(status map[string]any, source *unstructured.Unstructured) {
	for _, next := range itemsAt(status, "conditions") {
		for _, previous := range itemsAt(source.Object, "status", "conditions") {
			differs := func(name string) bool { return at[string](next, name) != at[string](previous, name) }
			if slices.ContainsFunc([]string{"type", "status", "reason", "message"}, differs) {
				continue
			}
			for _, name := range []string{"lastTransitionTime", "lastUpdateTime", "lastProbeTime", "lastHeartbeatTime"} {
				if next[name] != nil && previous[name] != nil {
					next[name] = previous[name]
				}
			}
		}
	}
}
