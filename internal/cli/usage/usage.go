// Package usage reads what a workload's pods use, from all its members.
package usage

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	resourcehelper "k8s.io/component-helpers/resource"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"github.com/atoll-fleet/atoll/internal/cli/pods"
	"github.com/atoll-fleet/atoll/internal/client/proxied"
)

// A Report is a workload's usage over the fleet.
type Report struct {
	Pods []Pod `json:"pods"`
	// Total is over the pods that have been measured.
	Total Total `json:"total"`
	// Missing has the members that did not answer in full.
	Missing []Gap `json:"missing,omitempty"`
}

// A Pod is one that has not finished.
type Pod struct {
	Cluster  string `json:"cluster"`
	Name     string `json:"name"`
	Requests Amount `json:"requests"`
	// Usage is nil until the member has measured the pod.
	Usage *Amount `json:"usage,omitempty"`
}

// A Total sums over some pods.
type Total struct {
	Pods     int    `json:"pods"`
	Requests Amount `json:"requests"`
	Usage    Amount `json:"usage"`
}

// A Gap says why a member's figures are missing.
type Gap struct {
	Cluster string `json:"cluster"`
	Message string `json:"message"`
}

// An Amount is of processor time and memory.
type Amount struct {
	MilliCPU    int64 `json:"milliCPU"`
	MemoryBytes int64 `json:"memoryBytes"`
}

func amountOf(list corev1.ResourceList) Amount {
	return Amount{list.Cpu().MilliValue(), list.Memory().Value()}
}

func (a Amount) plus(b Amount) Amount {
	return Amount{a.MilliCPU + b.MilliCPU, a.MemoryBytes + b.MemoryBytes}
}

// Measure asks one member's metrics API. If that fails, it still returns the pods.
func Measure(ctx context.Context, set *pods.Set) ([]Pod, error) {
	if len(set.Pods) == 0 {
		return nil, nil
	}
	options := set.Options()
	request := set.Member.Get().AbsPath("apis", metricsv1beta1.SchemeGroupVersion.String()).Namespace(set.Namespace).Resource("pods").
		Param("labelSelector", options.LabelSelector).Param("fieldSelector", options.FieldSelector)
	var samples metricsv1beta1.PodMetricsList
	err := proxied.Decode(request.Do(ctx), &samples)
	if apierrors.IsNotFound(err) {
		err = errors.New("it does not serve " + metricsv1beta1.GroupName + ": install metrics-server there")
	} else if err != nil {
		err = fmt.Errorf("read its metrics: %w", err)
	}
	return match(set.Member.Name, set.Pods, samples.Items), err
}

func match(cluster string, all []corev1.Pod, samples []metricsv1beta1.PodMetrics) []Pod {
	used := map[string]*Amount{}
	for _, sample := range samples {
		var sum Amount
		for _, container := range sample.Containers {
			sum = sum.plus(amountOf(container.Usage))
		}
		used[sample.Name] = &sum
	}
	var matched []Pod
	for i, pod := range all {
		if pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed {
			requests := resourcehelper.PodRequests(&all[i], resourcehelper.PodResourcesOptions{ExcludeOverhead: true})
			matched = append(matched, Pod{Cluster: cluster, Name: pod.Name, Requests: amountOf(requests), Usage: used[pod.Name]})
		}
	}
	return matched
}

// NewReport puts the members' answers together.
func NewReport(answers []proxied.Answer[[]Pod]) Report {
	report := Report{Pods: []Pod{}}
	for _, answer := range answers {
		report.Pods = append(report.Pods, answer.Value...)
		if answer.Err != nil {
			report.Missing = append(report.Missing, Gap{answer.Cluster, proxied.Cause(answer.Err)})
		}
	}
	for _, pod := range report.Pods {
		if total := &report.Total; pod.Usage != nil {
			*total = Total{total.Pods + 1, total.Requests.plus(pod.Requests), total.Usage.plus(*pod.Usage)}
		}
	}
	return report
}
