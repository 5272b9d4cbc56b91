// Package conditions builds Ready, Reconciling and Stalled together, so that
// they cannot disagree.
package conditions

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// maxMessage is in characters, and well within the schema's limit in bytes.
const maxMessage = 2000

// New returns one condition.
func New(conditionType string, holds bool, reason, message string) metav1.Condition {
	status := metav1.ConditionFalse
	if holds {
		status = metav1.ConditionTrue
	}
	return metav1.Condition{Type: conditionType, Status: status, Reason: reason, Message: Clip(message)}
}

// Clip cuts a message down to what status may hold. It keeps the end, where an
// API server says what is wrong with the value that it has quoted.
func Clip(message string) string {
	const gap, end = " ... ", maxMessage / 4
	text := []rune(message)
	if len(text) <= maxMessage {
		return message
	}
	return string(text[:maxMessage-len(gap)-end]) + gap + string(text[len(text)-end:])
}

// Ready is the conditions of an object that is all that its spec asks for.
func Ready(reason, message string) []metav1.Condition {
	return []metav1.Condition{New(v1alpha1.ConditionReady, true, reason, message)}
}

// Reconciling is the conditions of an object that can get there by itself.
func Reconciling(reason, message string) []metav1.Condition {
	return []metav1.Condition{New(v1alpha1.ConditionReady, false, reason, message), New(v1alpha1.ConditionReconciling, true, reason, message)}
}

// Stalled is the conditions of an object that needs a person.
func Stalled(reason, message string) []metav1.Condition {
	return []metav1.Condition{New(v1alpha1.ConditionReady, false, reason, message), New(v1alpha1.ConditionStalled, true, reason, message)}
}

// Succeed returns the conditions that replace previous. One whose status has
// not changed keeps its transition time.
func Succeed(previous, next []metav1.Condition, generation int64, now metav1.Time) []metav1.Condition {
	out := make([]metav1.Condition, len(next))
	for i, c := range next {
		c.ObservedGeneration, c.LastTransitionTime = generation, now.Rfc3339Copy()
		if old := meta.FindStatusCondition(previous, c.Type); old != nil && old.Status == c.Status {
			c.LastTransitionTime = old.LastTransitionTime
		}
		out[i] = c
	}
	return out
}
