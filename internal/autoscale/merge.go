package autoscale

import (
	"fmt"
	"net/http"
	"slices"

	"gopkg.in/inf.v0"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// method is how the members' values of an object or external metric become one.
// There is no default: the sum is right for a queue in each member, and wrong for one that they share.
type method string

const (
	mergeSum     method = "sum"
	mergeAverage method = "average"
	mergeMax     method = "max"
	// mergeAny takes the first member that answers, by name.
	mergeAny method = "any"
)

var methods = []method{mergeSum, mergeAverage, mergeMax, mergeAny}

// rule is a metric's selector, read.
type rule struct {
	method method
	// clusters are the members to ask, if the selector names any.
	clusters []string
	// whole is the selector as it was given, and rest what is meant for the members' adapters.
	whole, rest labels.Selector
}

func ruleIn(r *http.Request, parameter string) (rule, error) {
	selector, err := selectorIn(r, parameter)
	if err != nil {
		return rule{}, err
	}
	read, err := readRule(selector)
	if err != nil {
		return rule{}, apierrors.NewBadRequest(err.Error())
	}
	return read, nil
}

func readRule(selector labels.Selector) (rule, error) {
	read := rule{whole: selector, rest: labels.NewSelector()}
	terms, _ := selector.Requirements()
	for _, term := range terms {
		values := term.ValuesUnsorted()
		names := slices.Contains([]selection.Operator{selection.Equals, selection.DoubleEquals, selection.In}, term.Operator())
		switch term.Key() {
		case v1alpha1.MergeLabel:
			if !names || len(values) != 1 || read.method != "" || !slices.Contains(methods, method(values[0])) {
				return rule{}, fmt.Errorf("%s must be one of %v, and the selector has %q", v1alpha1.MergeLabel, methods, term.String())
			}
			read.method = method(values[0])
		case v1alpha1.ClusterLabel:
			if !names || read.clusters != nil {
				return rule{}, fmt.Errorf("%s must name members, once, and the selector has %q", v1alpha1.ClusterLabel, term.String())
			}
			read.clusters = values
		default:
			read.rest = read.rest.Add(term)
		}
	}
	switch {
	case read.method != "":
	case len(read.clusters) == 1:
		read.method = mergeSum
	default:
		return rule{}, fmt.Errorf("each member has its own value of this metric: give its selector the label %s with one of %v, or %s with the one member to ask",
			v1alpha1.MergeLabel, methods, v1alpha1.ClusterLabel)
	}
	return read, nil
}

// apply merges one value from each member. There is at least one.
func (m method) apply(values []resource.Quantity) resource.Quantity {
	switch m {
	case mergeAny:
		return values[0]
	case mergeMax:
		return slices.MaxFunc(values, func(a, b resource.Quantity) int { return a.Cmp(b) })
	}
	var sum resource.Quantity
	for _, value := range values {
		sum.Add(value)
	}
	if m == mergeSum {
		return sum
	}
	const milli = 3
	return *resource.NewDecimalQuantity(*new(inf.Dec).QuoRound(sum.AsDec(), inf.NewDec(int64(len(values)), 0), milli, inf.RoundHalfUp), resource.DecimalSI)
}

// reading points into an item of either API.
type reading struct {
	value *resource.Quantity
	time  *metav1.Time
}

// combine returns one item for the fleet, as old as the oldest that went into it, and the answers that it lacks.
//
// A value that lacks a part fails, which freezes that metric. A member that is not
// needed may be left out: if it has no such metric, or if it is known who is needed.
func combine[T any](answers []answer[T], by method, needed []string, read func(*T) reading) (result T, lacking []answer[T], _ error) {
	var values []resource.Quantity
	var faults []error
	incomplete := false
	for _, a := range answers {
		if a.err == nil && len(a.items) == 0 {
			a.err = fmt.Errorf("member %s gave no metrics: %w", a.cluster, errNoSeries)
		}
		if a.err != nil {
			lacking, faults = append(lacking, a), append(faults, a.err)
			excused := apierrors.IsNotFound(a.err) || len(needed) > 0
			incomplete = incomplete || !excused || slices.Contains(needed, a.cluster)
			continue
		}
		if len(values) == 0 {
			result = a.items[0]
		}
		var total resource.Quantity
		for i := range a.items {
			series := read(&a.items[i])
			if total.Add(*series.value); series.time.Before(read(&result).time) {
				*read(&result).time = *series.time
			}
		}
		values = append(values, total)
	}
	if len(values) == 0 || incomplete && by != mergeAny {
		return result, lacking, unanswered(faults)
	}
	*read(&result).value = by.apply(values)
	return result, lacking, nil
}

var errNoSeries = &apierrors.StatusError{ErrStatus: metav1.Status{
	Status: metav1.StatusFailure, Code: http.StatusNotFound, Reason: metav1.StatusReasonNotFound, Message: "no series matches the selector",
}}
