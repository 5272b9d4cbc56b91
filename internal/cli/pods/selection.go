package pods

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/atoll-fleet/atoll/internal/client/proxied"
)

var (
	podKind     = schema.GroupKind{Kind: "Pod"}
	cronJobKind = schema.GroupKind{Group: batchv1.GroupName, Kind: "CronJob"}
)

// A selection tells a workload's pods from the rest of a namespace.
type selection struct {
	labels, fields string
	// job, if set, must match the name of a pod's Job.
	job *regexp.Regexp
}

func (s selection) admits(pod *corev1.Pod) bool {
	return s.job == nil || s.job.MatchString(pod.Labels[batchv1.JobNameLabel])
}

// scheduledBy goes by names: nothing on a pod names its CronJob, but its Job is named after that and the time.
func scheduledBy(cronJob string) selection {
	return selection{labels: batchv1.JobNameLabel, job: regexp.MustCompile("^" + regexp.QuoteMeta(cronJob) + `-\d{8,}$`)}
}

// selection reads the member's own copy, since a member chooses a Job's selector.
func (w *Workload) selection(ctx context.Context, member *proxied.Member, kind *meta.RESTMapping) (selection, error) {
	var object struct {
		Spec struct {
			Selector json.RawMessage `json:"selector"`
		} `json:"spec"`
	}
	if err := proxied.Decode(member.Resource(kind, w.Namespace).Name(w.Name).Do(ctx), &object); err != nil {
		return selection{}, err
	}
	switch kind.GroupVersionKind.GroupKind() {
	case podKind:
		return selection{fields: fields.OneTermEqualSelector(metav1.ObjectNameField, w.Name).String()}, nil
	case cronJobKind:
		return scheduledBy(w.Name), nil
	}
	if selector := parseSelector(object.Spec.Selector); selector != "" {
		return selection{labels: selector}, nil
	}
	var scale autoscalingv1.Scale
	err := proxied.Decode(member.Resource(kind, w.Namespace).Name(w.Name).SubResource("scale").Do(ctx), &scale)
	switch {
	case err != nil && !apierrors.IsNotFound(err):
		return selection{}, err
	case scale.Status.Selector == "":
		return selection{}, fmt.Errorf("%s selects no pods: it has no spec.selector, and no selector in a scale subresource", w)
	}
	return selection{labels: scale.Status.Selector}, nil
}

// parseSelector takes a LabelSelector, or plain labels as a Service has them. It
// returns nothing for any other shape, and for a selector of everything.
func parseSelector(raw json.RawMessage) string {
	var plain labels.Set
	if json.Unmarshal(raw, &plain) == nil && !sets.KeySet(plain).HasAny("matchLabels", "matchExpressions") {
		return plain.String()
	}
	var structured metav1.LabelSelector
	if json.Unmarshal(raw, &structured) != nil {
		return ""
	}
	selector, err := metav1.LabelSelectorAsSelector(&structured)
	if err != nil {
		return ""
	}
	return selector.String()
}
