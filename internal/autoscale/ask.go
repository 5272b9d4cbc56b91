package autoscale

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/endpoints/request"

	"github.com/atoll-fleet/atoll/internal/members"
)

// askDeadline is short, since the controller has few workers and one hung member must not hold them all.
const askDeadline = 2 * time.Second

// answer is one member's. Its error names the member.
type answer[T any] struct {
	cluster string
	items   []T
	err     error
}

// ask puts a question to members, all at once.
func ask[T any](ctx context.Context, states []*members.State, question func(context.Context, *members.Session) ([]T, error)) []answer[T] {
	ctx, cancel := context.WithTimeout(ctx, askDeadline)
	defer cancel()
	answers := make([]answer[T], len(states))
	var asking sync.WaitGroup
	for i, state := range states {
		a := &answers[i]
		if a.cluster, a.err = state.Name, state.Silence(); a.err != nil {
			continue
		}
		asking.Go(func() {
			switch a.items, a.err = question(ctx, state.Session); {
			case errors.Is(a.err, context.DeadlineExceeded):
				state.Session.Suspect()
				a.err = fmt.Errorf("member %s gave no metrics within %s", state.Name, askDeadline)
			case a.err != nil:
				a.err = fmt.Errorf("member %s gave no metrics: %w", state.Name, a.err)
			}
		})
	}
	asking.Wait()
	return answers
}

// route is a place in a member's metrics API.
type route struct {
	version   schema.GroupVersion
	namespace string
	parts     []string
	query     url.Values
}

// routeOf returns the member's route for a request. Atoll's own credentials
// travel on it, so no part of it may lead anywhere else.
func routeOf(info *request.RequestInfo) (route, error) {
	for _, part := range slices.Concat([]string{info.Namespace}, info.Parts) {
		if faults := content.IsPathSegmentName(part); len(faults) > 0 {
			return route{}, apierrors.NewBadRequest(fmt.Sprintf("%q in the path %s", part, faults[0]))
		}
	}
	if info.Verb != "get" && info.Verb != "list" {
		return route{}, apierrors.NewMethodNotSupported(resourceOf(info).GroupResource(), info.Verb)
	}
	if slices.Contains(info.Parts, "") {
		return route{}, errNoRoute(info)
	}
	return route{version: resourceOf(info).GroupVersion(), namespace: info.Namespace, parts: slices.Clone(info.Parts), query: url.Values{}}, nil
}

// fetch returns the items of the list at a route.
func fetch[T any](ctx context.Context, session *members.Session, at route) ([]T, error) {
	path := []string{"apis", at.version.Group, at.version.Version}
	if at.namespace != "" {
		path = append(path, "namespaces", at.namespace)
	}
	get := session.Core.RESTClient().Get().AbsPath(slices.Concat(path, at.parts)...).SetHeader("Accept", runtime.ContentTypeJSON).MaxRetries(0)
	for name := range at.query {
		if value := at.query.Get(name); value != "" {
			get.Param(name, value)
		}
	}
	result := get.Do(ctx)
	if err := result.Error(); err != nil {
		return nil, err
	}
	var list struct {
		Items []T `json:"items"`
	}
	data, _ := result.Raw()
	if err := json.Unmarshal(data, &list); err != nil {
		return nil, err
	}
	return list.Items, nil
}

// openTo returns the members that have opened a namespace to the hub.
func (s *Service) openTo(namespace string) []*members.State {
	return slices.DeleteFunc(slices.Clone(s.Fleet.States()), func(state *members.State) bool { return !opens(state, namespace) })
}

// only keeps the members of some names.
func only(states []*members.State, names ...string) []*members.State {
	return slices.DeleteFunc(states, func(state *members.State) bool { return !slices.Contains(names, state.Name) })
}

// unanswered returns the error for a caller when members have failed: 404 if none has the metric, and otherwise 503.
func unanswered(faults []error) error {
	texts := make([]string, len(faults))
	for i, fault := range faults {
		texts[i] = fault.Error()
	}
	refusal := apierrors.NewServiceUnavailable("")
	if !slices.ContainsFunc(faults, func(fault error) bool { return !apierrors.IsNotFound(fault) }) {
		refusal = apierrors.NewNotFound(schema.GroupResource{}, "")
	}
	if refusal.ErrStatus.Message = strings.Join(texts, "; "); len(faults) == 0 {
		refusal.ErrStatus.Message = "no member allows this namespace"
	}
	return refusal
}
