package interpreter

import (
	"maps"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/conditions"
)

// customReport is a report of a kind whose status has no Go type.
type customReport = report[map[string]any]

// Aggregate starts from the worst copy's status, which fits the kind's schema.
func (g generic) Aggregate(source *unstructured.Unstructured, fleet Fleet) (map[string]any, error) {
	if !g.hasStatus {
		return nil, nil
	}
	reports, err := reportsOf[map[string]any](fleet)
	if err != nil {
		return nil, err
	}
	reported := seen(reports)
	base := objectAt(source.Object, "status")
	if len(reported) > 0 {
		base = reported[0].status
	}
	status := map[string]any{}
	maps.Copy(status, runtime.DeepCopyJSON(base))
	if err := g.sumCounts(status, source, fleet, reports); err != nil {
		return nil, err
	}
	if len(reported) > 0 || fleet.ready() && len(fleet.Copies) > 0 {
		// Without a report, the conditions can only be those that Atoll wrote while it waited.
		mergeConditions(status, reported)
	}
	// A schema without conditions prunes those that Atoll adds, and leaves only the generation to wait on.
	unconditioned := len(reported) > 0 && status["conditions"] == nil
	if err := imposeVerdict(status, source, fleet); err != nil {
		return nil, err
	}
	imposeGeneration(status, source, fleet, unconditioned && !fleet.hopeless())
	if len(status) == 0 && len(base) == 0 {
		return nil, nil
	}
	return status, nil
}

// counter is a replica count in a status.
type counter struct {
	path []string
	// counts says whether a copy's pods are counted.
	counts func(Copy) bool
	// full is set if the count is the spec's when all is done.
	full bool
}

func (g generic) counters() []counter {
	always := func(Copy) bool { return true }
	answering := func(c Copy) bool { return !c.Silent }
	updated := func(c Copy) bool { return c.Current && c.Observed }
	counters := []counter{
		{[]string{"replicas"}, always, true},
		{[]string{"currentReplicas"}, always, true},
		{[]string{"readyReplicas"}, answering, true},
		{[]string{"availableReplicas"}, answering, true},
		{[]string{"updatedReplicas"}, updated, true},
		{[]string{"updatedReadyReplicas"}, Copy.heard, true},
		{[]string{"unavailableReplicas"}, always, false},
	}
	if g.scale != nil {
		path := splitPath(g.scale.StatusReplicasPath)[1:]
		if !slices.ContainsFunc(counters, func(c counter) bool { return slices.Equal(c.path, path) }) {
			counters = append(counters, counter{path, always, true})
		}
	}
	return counters
}

// sumCounts sets each count that status or any copy has.
func (g generic) sumCounts(status map[string]any, source *unstructured.Unstructured, fleet Fleet, reports []customReport) error {
	for _, counter := range g.counters() {
		has := func(status map[string]any) bool {
			_, found, _ := unstructured.NestedInt64(status, counter.path...)
			return found
		}
		if !has(status) && !slices.ContainsFunc(reports, func(r customReport) bool { return has(r.status) }) {
			continue
		}
		total, err := g.total(counter, source, fleet, reports)
		if err == nil {
			err = unstructured.SetNestedField(status, total, counter.path...)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (g generic) total(counter counter, source *unstructured.Unstructured, fleet Fleet, reports []customReport) (int64, error) {
	if g.scale != nil && counter.full && fleet.ready() {
		wanted, err := countAt(source.Object, 1, splitPath(g.scale.SpecReplicasPath)...)
		return int64(wanted), err
	}
	if fleet.Duplicate && len(reports) > 1 {
		reports = reports[:1]
	}
	var total int64
	for _, r := range reports {
		count := at[int64](r.status, counter.path...)
		if g.scale != nil {
			count = min(count, int64(r.Share))
		}
		if counter.counts(r.Copy) {
			total += count
		}
	}
	return total, nil
}

// mergeConditions takes each type of condition from the worst copy that has it.
func mergeConditions(status map[string]any, reports []customReport) {
	var merged []any
	taken := map[string]bool{}
	for _, r := range reports {
		// Some kinds keep a history, with several conditions of one type.
		earlier := maps.Clone(taken)
		for _, condition := range itemsAt(r.status, "conditions") {
			if name := at[string](condition, "type"); !earlier[name] {
				merged, taken[name] = append(merged, condition), true
			}
		}
	}
	if len(merged) > 0 {
		status["conditions"] = merged
	} else if len(itemsAt(status, "conditions")) > 0 {
		delete(status, "conditions")
	}
}

// finishLines are the conditions that people wait for.
var finishLines = []string{v1alpha1.ConditionReady, "Available", "Complete"}

// imposeVerdict makes the conditions of a custom status agree with the fleet's
// readiness. It adds as few as will do, since a schema may list the types that it allows.
func imposeVerdict(status map[string]any, source *unstructured.Unstructured, fleet Fleet) error {
	if _, isList := status["conditions"].([]any); !isList && status["conditions"] != nil {
		return nil
	}
	dropItems(status, "conditions", func(c map[string]any) bool {
		return c["status"] == string(metav1.ConditionTrue) && (c["type"] == v1alpha1.ConditionReconciling || c["type"] == v1alpha1.ConditionStalled)
	})
	verdict, hasReady := fleet.verdict(), false
	var imposed []metav1.Condition
	for _, c := range itemsAt(status, "conditions") {
		name, holds := at[string](c, "type"), c["status"] == string(metav1.ConditionTrue)
		hasReady = hasReady || name == v1alpha1.ConditionReady
		if holds && !fleet.ready() && slices.Contains(finishLines, name) || !holds && fleet.ready() && name == v1alpha1.ConditionReady {
			imposed = append(imposed, conditions.New(name, fleet.ready(), verdict.Reason, verdict.Message))
		}
	}
	for _, c := range fleet.unreadiness() {
		if c.Type == v1alpha1.ConditionStalled || !hasReady {
			imposed = append(imposed, c)
		}
	}
	for _, c := range fleet.dated(source, imposed) {
		if err := setCondition(status, c); err != nil {
			return err
		}
	}
	return nil
}

// setCondition keeps whatever other fields the kind's conditions have.
func setCondition(status map[string]any, c metav1.Condition) error {
	c.ObservedGeneration = 0
	fields, err := fieldsOf(c)
	if err != nil {
		return err
	}
	found := false
	for _, existing := range itemsAt(status, "conditions") {
		if existing["type"] == c.Type {
			maps.Copy(existing, fields)
			found = true
		}
	}
	if !found {
		status["conditions"] = append(at[[]any](status, "conditions"), fields)
	}
	return nil
}

// imposeGeneration replaces members' generations in a custom status with the hub's.
func imposeGeneration(status map[string]any, source *unstructured.Unstructured, fleet Fleet, looksFinished bool) {
	previous, _ := describedGeneration(objectAt(source.Object, "status"))
	generation := fleet.observedGeneration(source, previous, looksFinished)
	for _, fields := range append(itemsAt(status, "conditions"), status) {
		switch fields["observedGeneration"].(type) {
		case int64, float64:
			fields["observedGeneration"] = generation
		case string:
			fields["observedGeneration"] = strconv.FormatInt(generation, 10)
		}
	}
}

// dropGeneration is for a status whose every write raises the generation, which it can therefore never name.
func dropGeneration(status map[string]any) {
	for _, fields := range append(itemsAt(status, "conditions"), status) {
		delete(fields, "observedGeneration")
	}
}
