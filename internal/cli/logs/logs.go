// Package logs prints the logs of a workload's pods, from all its members.
package logs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"

	"github.com/atoll-fleet/atoll/internal/cli/pods"
	"github.com/atoll-fleet/atoll/internal/client/proxied"
)

const (
	defaultContainerAnnotation = "kubectl.kubernetes.io/default-container"
	readsPerMember             = 8
)

// A Reader reads one workload's logs.
type Reader struct {
	Workload *pods.Workload
	// Container is empty for each pod's default.
	Container string
	// Tail is how many of the lines already written to show of each pod. Negative means all.
	Tail int64
	// Since leaves out older lines, unless it is zero.
	Since time.Duration
	// Timestamps puts its time before each line.
	Timestamps bool
	// Lines gets the logs, and Remarks what happens to pods and members.
	Lines, Remarks *log.Logger
}

func survey(ctx context.Context, w *pods.Workload) ([]proxied.Answer[*pods.Set], error) {
	return pods.Survey(ctx, w, func(_ context.Context, set *pods.Set) (*pods.Set, error) { return set, nil })
}

// Print prints what the pods have written so far.
func (r *Reader) Print(ctx context.Context) error {
	answers, err := survey(ctx, r.Workload)
	if err != nil {
		return err
	}
	var members sync.WaitGroup
	count := 0
	for i, answer := range answers {
		if answer.Value != nil {
			count += len(answer.Value.Pods)
			members.Go(func() { answers[i].Err = r.printSet(proxied.Quiet(ctx), answer.Value) })
		}
	}
	members.Wait()
	err = proxied.Gaps(answers)
	if err == nil && count == 0 {
		r.Remarks.Printf("%s has no pods", r.Workload)
	}
	return err
}

func (r *Reader) printSet(ctx context.Context, set *pods.Set) error {
	var reads errgroup.Group
	reads.SetLimit(readsPerMember)
	errs := make([]error, len(set.Pods))
	for i := range set.Pods {
		reads.Go(func() error {
			pod := &set.Pods[i]
			s := r.newStream(set, pod, true)
			c, err := r.container(pod)
			if err == nil && c.waiting != "" {
				r.Remarks.Printf("%s has no log yet: %s", s.label, c.waiting)
			} else if err == nil {
				err = s.copy(ctx, c.name, false)
			}
			if err != nil {
				errs[i] = fmt.Errorf("%s: %w", pod.Name, err)
			}
			return nil
		})
	}
	_ = reads.Wait() // Each read keeps its own error, so that none hides another.
	return errors.Join(errs...)
}

// A container is the state of the one whose log is read.
type container struct {
	name string
	// waiting says why it has never run, if it has not.
	waiting string
	// run counts restarts, and ended is set once that run has written its last line.
	run   int32
	ended bool
}

func (r *Reader) container(pod *corev1.Pod) (container, error) {
	has := func(name string) bool {
		return slices.ContainsFunc(slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers), func(c corev1.Container) bool { return c.Name == name }) ||
			slices.ContainsFunc(pod.Spec.EphemeralContainers, func(c corev1.EphemeralContainer) bool { return c.Name == name })
	}
	c := container{name: cmp.Or(r.Container, pod.Annotations[defaultContainerAnnotation]), waiting: cmp.Or(string(pod.Status.Phase), "Pending")}
	if r.Container == "" && !has(c.name) && len(pod.Spec.Containers) > 0 {
		c.name = pod.Spec.Containers[0].Name
	}
	if !has(c.name) {
		return c, fmt.Errorf("it has no container %q", c.name)
	}
	for _, status := range slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses, pod.Status.EphemeralContainerStatuses) {
		switch state := status.State; {
		case status.Name != c.name:
		case state.Running != nil || state.Terminated != nil || status.LastTerminationState.Terminated != nil:
			c.waiting, c.run, c.ended = "", status.RestartCount, state.Running == nil
		case state.Waiting != nil:
			c.waiting = cmp.Or(state.Waiting.Reason, c.waiting)
		}
	}
	return c, nil
}
