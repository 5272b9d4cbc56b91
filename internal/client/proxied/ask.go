package proxied

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"time"

	"k8s.io/klog/v2"

	"github.com/atoll-fleet/atoll/internal/client/terminal"
)

// An Answer is what came of asking one member. With an error, Value may still hold a part.
type Answer[T any] struct {
	Cluster string
	Value   T
	Err     error
}

// Ask puts a question to all members at once, and returns their answers in the
// same order. Each has the time-out to itself; zero means no limit.
func Ask[T any](ctx context.Context, hub *Hub, members []string, timeout time.Duration, question func(context.Context, *Member) (T, error)) []Answer[T] {
	ctx, cancel := Within(Quiet(ctx), timeout)
	defer cancel()
	answers := make([]Answer[T], len(members))
	var asking sync.WaitGroup
	for i, name := range members {
		asking.Go(func() {
			answer := Answer[T]{Cluster: name}
			member, err := hub.Connect(ctx, name)
			if err == nil {
				answer.Value, err = question(ctx, member)
			}
			if answer.Err = err; err != nil && ctx.Err() != nil {
				answer.Err = context.Cause(ctx)
			}
			answers[i] = answer
		})
	}
	asking.Wait()
	return answers
}

// Within bounds a member's answer. Zero means no limit.
func Within(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no full answer within %s", timeout))
}

// Quiet keeps client-go from logging errors that its caller reports.
func Quiet(ctx context.Context) context.Context { return klog.NewContext(ctx, klog.Logger{}) }

// An IncompleteError names the members that did not answer in full.
type IncompleteError struct {
	asked  int
	causes []string
}

// Gaps returns an *IncompleteError if any of the answers has an error.
func Gaps[T any](answers []Answer[T]) error {
	gaps := &IncompleteError{asked: len(answers)}
	for _, a := range answers {
		if a.Err != nil {
			gaps.causes = append(gaps.causes, a.Cluster+": "+Cause(a.Err))
		}
	}
	if len(gaps.causes) == 0 {
		return nil
	}
	return gaps
}

// Partial reports whether some other member did answer.
func (e *IncompleteError) Partial() bool { return len(e.causes) < e.asked }

func (e *IncompleteError) Error() string {
	if e.asked == 1 {
		return e.causes[0]
	}
	return fmt.Sprintf("%d of %d members did not answer in full:\n  %s", len(e.causes), e.asked, strings.Join(e.causes, "\n  "))
}

// Cause returns an error as one line, which a member cannot make pass for
// another's, and without the URL of a request that failed.
func Cause(err error) string {
	text := err.Error()
	if request, ok := errors.AsType[*url.Error](err); ok {
		text = strings.Replace(text, request.Error(), request.Err.Error(), 1)
	}
	return terminal.Safe(strings.ReplaceAll(strings.TrimSpace(text), "\n", "; "))
}
