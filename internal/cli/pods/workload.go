// Package pods finds a workload's pods, in whichever members it runs.
package pods

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/fleet"
	"github.com/atoll-fleet/atoll/internal/client/proxied"
	"github.com/atoll-fleet/atoll/internal/render"
)

// A Workload is an object that has pods, and the way to the members that hold it.
type Workload struct {
	Hub             *proxied.Hub
	Namespace, Name string
	// Timeout bounds each member's answer. Zero means no limit.
	Timeout time.Duration

	// given is the kind as the user wrote it, and kind is that of the members' copies.
	given, kind string
	chosen      []string
	// binding is the name that the workload's would have, if the hub has its kind.
	binding string
}

// Resolve looks up the workload's kind on the hub. If members are chosen, no
// others are asked, and the caller needs no rights on the hub but the proxy's.
func (w *Workload) Resolve(ctx context.Context, kind string, chosen []string) error {
	w.given, w.kind, w.chosen = kind, kind, chosen
	kinds, err := w.Hub.Kinds(proxied.Quiet(ctx))
	if err != nil {
		return fmt.Errorf("the hub: %w", err)
	}
	if mapping, err := kinds.Find(kind); err == nil { // Otherwise, members may have a kind that the hub lacks.
		source := v1alpha1.ObjectReference{Namespace: w.Namespace, Name: w.Name}
		source.APIVersion, source.Kind = mapping.GroupVersionKind.ToAPIVersionAndKind()
		w.kind, w.binding = fleet.TargetOf(source).GroupVersionKind().GroupKind().String(), render.BindingKey(source).Name
	}
	return nil
}

func (w *Workload) String() string { return w.given + "/" + w.Name }

// Members returns the members to look in: the chosen ones, else those that the
// binding names, else all. Placed is set if the binding named them.
func (w *Workload) Members(ctx context.Context) (members []string, placed bool, err error) {
	if len(w.chosen) > 0 {
		return w.chosen, false, nil
	}
	if w.binding != "" {
		var binding v1alpha1.ResourceBinding
		request := w.Hub.Get().AbsPath("apis", v1alpha1.GroupVersion.String()).Namespace(w.Namespace).Resource(fleet.Bindings).Name(w.binding)
		switch err := proxied.Decode(request.Do(ctx), &binding); {
		case err == nil:
			for _, assignment := range binding.Spec.Clusters {
				members = append(members, assignment.Name)
			}
			slices.Sort(members)
			return members, true, nil
		case !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err):
			return nil, false, fmt.Errorf("read the binding of %s: %w", w, err)
		}
	}
	members, err = w.Hub.Members(ctx)
	return members, false, err
}

// Survey asks every member that has the workload a question about its pods. The
// answers of the others have the zero value. It fails if none has the workload.
func Survey[T any](ctx context.Context, w *Workload, question func(context.Context, *Set) (T, error)) ([]proxied.Answer[T], error) {
	members, _, err := w.Members(ctx)
	if err != nil {
		return nil, err
	}
	if len(members) == 0 {
		return nil, fmt.Errorf("%s is not placed in any member: `atoll status` says why", w)
	}
	var found atomic.Bool
	answers := proxied.Ask(ctx, w.Hub, members, w.Timeout, func(ctx context.Context, member *proxied.Member) (none T, err error) {
		set, err := w.Find(ctx, member)
		if set == nil {
			return none, err
		}
		found.Store(true)
		return question(ctx, set)
	})
	if !found.Load() && proxied.Gaps(answers) == nil {
		return nil, fmt.Errorf("%s is not in the namespace %s of %s", w, w.Namespace, strings.Join(members, ", "))
	}
	return answers, nil
}

// Find returns the workload's pods in a member, or nil if the workload is not there.
func (w *Workload) Find(ctx context.Context, member *proxied.Member) (*Set, error) {
	kinds, err := member.Kinds(ctx)
	if err != nil {
		return nil, err
	}
	kind, err := kinds.Find(w.kind)
	if meta.IsNoMatchError(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	selection, err := w.selection(ctx, member, kind)
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return list(ctx, member, w.Namespace, selection)
}
