package logs

import (
	"context"
	"errors"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/atoll-fleet/atoll/internal/client/proxied"
)

// retryInterval separates tries, and looks at where the workload is.
const retryInterval = 2 * time.Second

// Follow prints the logs as they are written, until ctx ends. It picks up new pods
// and new members, and outlasts outages. It fails only at the start: if there is no
// such workload, or every member refuses the caller.
func (r *Reader) Follow(ctx context.Context) error {
	ctx = proxied.Quiet(ctx)
	f := &following{Reader: r}
	members, placed, err := r.Workload.Members(ctx)
	if err != nil {
		return err
	}
	if err := f.check(ctx, placed); err != nil {
		return err
	}
	defer f.running.Wait()
	followed, hub := sets.New[string](), trouble{Reader: r, subject: "the hub"}
	for first := true; ; first = false {
		// A member that the workload has left stays followed, since its pods may outlast the placement.
		for name := range sets.New(members...).Difference(followed) {
			followed.Insert(name)
			m := &member{following: f, name: name, first: first, pods: map[types.UID]*pod{}}
			f.running.Go(func() { m.follow(ctx) })
		}
		if !pause(ctx) {
			return nil
		}
		members, _, err = r.Workload.Members(ctx)
		hub.report(ctx, err)
	}
}

// following is one run of Follow.
type following struct {
	*Reader
	running sync.WaitGroup
}

// check finds what no waiting would mend. A workload that Atoll places may be yet to arrive.
func (f *following) check(ctx context.Context, placed bool) error {
	answers, err := survey(ctx, f.Workload)
	switch {
	case err != nil && placed:
		f.Remarks.Printf("Waiting: %s", proxied.Cause(err))
		return nil
	case err != nil:
		return err
	}
	for _, a := range answers {
		if !apierrors.IsForbidden(a.Err) && !apierrors.IsNotFound(a.Err) && !errors.Is(a.Err, proxied.ErrNotServed) {
			return nil
		}
	}
	return proxied.Gaps(answers)
}

func pause(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(retryInterval):
		return true
	}
}

// A trouble reports an outage of its subject when it begins, changes and ends.
type trouble struct {
	*Reader
	subject, cause string
}

func (t *trouble) report(ctx context.Context, err error) {
	switch {
	case ctx.Err() != nil:
	case err == nil && t.cause != "":
		t.cause = ""
		t.Remarks.Printf("Following %s again", t.subject)
	case err != nil && t.cause != proxied.Cause(err):
		t.cause = proxied.Cause(err)
		t.Remarks.Printf("Cannot follow %s; trying again: %s", t.subject, t.cause)
	}
}
