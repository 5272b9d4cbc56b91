// Package act previews and carries out what a user asks of the dashboard, by the commands' own code.
package act

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/dashboard/view"
	"github.com/atoll-fleet/atoll/internal/snapshot"
	"github.com/atoll-fleet/atoll/internal/whatif"
)

// Verb is what to do.
type Verb string

// The verbs.
const (
	Scale         Verb = "scale"
	Suspend       Verb = "suspend"
	Resume        Verb = "resume"
	Cordon        Verb = "cordon"
	Drain         Verb = "drain"
	Uncordon      Verb = "uncordon"
	PauseRollout  Verb = "pause-rollout"
	ResumeRollout Verb = "resume-rollout"
	Approve       Verb = "approve"
)

// An Action is one write to the hub.
type Action struct {
	Verb   Verb                     `json:"verb"`
	Object v1alpha1.ObjectReference `json:"object"`
	// Replicas is for Scale, and Scope for Suspend and Resume.
	Replicas *int32           `json:"replicas,omitempty"`
	Scope    v1alpha1.Suspend `json:"scope,omitzero"`
}

// A Preview is what an action would do.
type Preview struct {
	Lines []string `json:"lines"`
	// Outcome has neither a value nor a gap for an action that the planner is not asked about.
	Outcome view.Answer[view.Outcome] `json:"outcome"`
}

// A Receipt says what has been done.
type Receipt struct {
	Message string `json:"message"`
}

// A result is what came of a write, real or dry.
type result struct {
	// lines say what it would do, and done what it did.
	lines []string
	done  string
	// after, if set, returns the object as the write leaves it, for the planner.
	after func(*snapshot.Snapshot) (*unstructured.Unstructured, error)
}

type verb struct {
	// kind is the one of Atoll's that it takes, if it takes no other.
	kind string
	do   func(ctx context.Context, hub client.WithWatch, a Action) (result, error)
}

const registrationKind = "ClusterRegistration"

var verbs = map[Verb]verb{
	Scale: {do: scale}, Suspend: {do: suspend}, Resume: {do: resume}, PauseRollout: {do: pauseRollout}, ResumeRollout: {do: resumeRollout},
	Cordon: {registrationKind, cordon}, Drain: {registrationKind, drain}, Uncordon: {registrationKind, uncordon}, Approve: {"RebalancePlan", approve},
}

// Check finds what is wrong with an action, without asking the hub.
func (a Action) Check() error {
	o := a.Object
	switch v, known := verbs[a.Verb]; {
	case !known:
		return fmt.Errorf("there is no action %q", a.Verb)
	case o.APIVersion == "" || o.Kind == "" || o.Name == "" || len(content.IsPathSegmentName(o.Name))+len(content.IsPathSegmentName(o.Namespace)) > 0:
		return errors.New("the object needs an apiVersion, a kind and a valid name")
	case v.kind != "" && o.GroupVersionKind() != v1alpha1.GroupVersion.WithKind(v.kind):
		return fmt.Errorf("%s takes a %s, not a %s", a.Verb, v.kind, o.Kind)
	case a.Verb == Scale && (a.Replicas == nil || *a.Replicas < 0):
		return errors.New("the count of replicas must be 0 or more")
	case (a.Verb == Suspend || a.Verb == Resume) && !a.Scope.Scheduling && a.Scope.Annotation() == "":
		return errors.New("choose scheduling, delivery or both")
	}
	return nil
}

// Apply carries out an action that has passed Check.
func (a Action) Apply(ctx context.Context, hub client.WithWatch) (*Receipt, error) {
	r, err := verbs[a.Verb].do(ctx, hub, a)
	if err != nil {
		return nil, err
	}
	return &Receipt{r.done}, nil
}

// Preview makes a dry run of an action that has passed Check, so the hub's authorization and admission
// have their say. The planner then plays it on a snapshot. Without one there is still a preview, which says so.
func (a Action) Preview(ctx context.Context, hub client.WithWatch, take func(context.Context) (*snapshot.Snapshot, error)) (*Preview, error) {
	r, err := verbs[a.Verb].do(ctx, dryRun{client.NewDryRunClient(hub), hub}, a)
	if err != nil {
		return nil, err
	}
	p := &Preview{Lines: r.lines}
	if r.after != nil {
		p.Outcome = view.NewAnswer(r.plan(ctx, take))
	}
	return p, nil
}

func (r result) plan(ctx context.Context, take func(context.Context) (*snapshot.Snapshot, error)) (*view.Outcome, error) {
	s, err := take(ctx)
	if err != nil {
		return nil, err
	}
	object, err := r.after(s)
	if err != nil {
		return nil, err
	}
	forecast, err := whatif.Replace(ctx, s, object)
	if err != nil {
		return nil, err
	}
	return view.NewOutcome(forecast.Basis, forecast.Changes, nil), nil
}
