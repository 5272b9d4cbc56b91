package members

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

const probeTimeout = 5 * time.Second

var errWatchUnanswered = fmt.Errorf("a watch got no answer within %s", probeTimeout)

// fault is an error with the reason that a condition gives for it.
type fault struct {
	reason string
	error
}

func (f fault) Unwrap() error { return f.error }

// localPort matches what differs between two errors that say the same.
var localPort = regexp.MustCompile(`\S+:\d+->`)

// describe returns a condition's reason and message for a failed check.
func describe(err error) (reason, message string) {
	reason = v1alpha1.ReasonUnreachable
	if apierrors.IsUnauthorized(err) || apierrors.IsForbidden(err) {
		reason = v1alpha1.ReasonUnauthorized
	} else if f, ok := errors.AsType[fault](err); ok {
		reason = f.reason
	}
	return reason, localPort.ReplaceAllString(err.Error(), "")
}

// identity is what a probe learns of a member.
type identity struct {
	clusterID, version string
}

// probe lists one page of nodes, and has a watch answered. The watch is on the
// kube-system namespace, whose UID tells which cluster this is.
func (s *Session) probe() (identity, error) {
	ctx, cancel := context.WithTimeout(s.ctx, probeTimeout)
	defer cancel()

	type result struct {
		identity
		err error
	}
	// An exec plugin that hangs heeds no context.
	done := make(chan result, 1)
	go func() {
		id, err := s.identify(ctx)
		done <- result{id, err}
	}()
	select {
	case r := <-done:
		return r.identity, r.err
	case <-time.After(probeTimeout + time.Second):
		return identity{}, fmt.Errorf("its credential plugin gave no answer within %s", probeTimeout)
	}
}

func (s *Session) identify(ctx context.Context) (identity, error) {
	if err := s.listNode(ctx); err != nil {
		if ctx.Err() != nil {
			err = fmt.Errorf("no answer within %s", probeTimeout)
		}
		return identity{}, fmt.Errorf("listing nodes: %w", err)
	}
	version, err := s.discovery.ServerVersionWithContext(ctx)
	if err != nil {
		return identity{}, fmt.Errorf("reading its version: %w", err)
	}
	events, err := s.Core.Namespaces().Watch(ctx, metav1.ListOptions{FieldSelector: "metadata.name=" + metav1.NamespaceSystem})
	if err == nil {
		defer events.Stop()
		if system, ok := (<-events.ResultChan()).Object.(*corev1.Namespace); ok {
			return identity{string(system.UID), version.GitVersion}, nil
		}
	}
	if err == nil || ctx.Err() != nil {
		err = errWatchUnanswered
	}
	return identity{}, fault{v1alpha1.ReasonDegraded, err}
}

// listNode makes its second try at once. client-go would wait a second after a broken
// connection, which is how the death of a member shows first.
func (s *Session) listNode(ctx context.Context) error {
	list := func() *rest.Request { return s.Core.RESTClient().Get().Resource("nodes").Param("limit", "1") }
	if list().MaxRetries(0).Do(ctx).Error() == nil {
		return nil
	}
	return list().Do(ctx).Error()
}

// untilConfirmation is the pause before a failed probe is tried again. One failure alone
// changes nothing, but a port where nothing listens is no passing fault of the network.
func untilConfirmation(err error) time.Duration {
	if utilnet.IsConnectionRefused(err) {
		return confirmRefusal
	}
	return confirmAfter
}
