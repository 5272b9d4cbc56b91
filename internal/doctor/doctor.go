// Package doctor examines a hub and its members, and says what to do about each
// fault. It changes nothing, and asks the clusters themselves wherever it can,
// since it is most needed when the manager is not there to ask.
package doctor

import (
	"context"
	"sync"
	"time"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/install"
)

// A check is one question, by the name under which it is reported.
type check struct {
	name string
	run  func(context.Context) Finding
}

// examination is one run. What several checks need is read once, by the first that asks.
type examination struct {
	timeout time.Duration
	config  *rest.Config
	hub     client.Client
	typed   kubernetes.Interface
	untyped dynamic.Interface

	hubID         func() (string, error)
	registrations func() ([]v1alpha1.ClusterRegistration, error)
	bindings      func() ([]v1alpha1.ResourceBinding, error)
	removals      func() ([]v1alpha1.PendingRemoval, error)
	manager       func() Finding
}

// Examine makes every check, side by side, and gives each of them up after timeout. Its only errors are those of config.
func Examine(ctx context.Context, config *rest.Config, timeout time.Duration) (report Report, err error) {
	e := &examination{timeout: timeout, config: rest.CopyConfig(config)}
	e.config.QPS = -1
	if e.hub, err = install.NewClient(e.config); err != nil {
		return report, err
	}
	if e.typed, err = kubernetes.NewForConfig(e.config); err != nil {
		return report, err
	}
	if e.untyped, err = dynamic.NewForConfig(e.config); err != nil {
		return report, err
	}
	e.hubID = once(ctx, timeout, e.readID)
	e.registrations = once(ctx, timeout, e.listRegistrations)
	e.bindings = once(ctx, timeout, e.listBindings)
	e.removals = once(ctx, timeout, e.listRemovals)
	e.manager = sync.OnceValue(func() Finding { return e.checkManager(ctx) })

	hubChecks := []check{
		{"version", func(ctx context.Context) Finding { return checkVersion(ctx, e.typed, true) }},
		{"crds", e.checkCRDs},
		{"admission", e.checkAdmission},
		{"manager", func(context.Context) Finding { return e.manager() }},
		{"aggregation", e.checkAggregation},
		{"members", e.checkMembers},
		{"holds", e.checkHolds},
	}
	report.Findings = e.run(ctx, "", check{"reach", e.checkHub})
	if report.Findings[0].Result != Passed {
		report.Findings = append(report.Findings, e.run(ctx, "", skipAll(hubChecks, "the hub does not answer")...)...)
		return report, nil
	}
	report.HubID, _ = e.hubID() // The checks that need it say what went wrong.

	var running sync.WaitGroup
	running.Go(func() { report.Findings = append(report.Findings, e.run(ctx, "", hubChecks...)...) })
	registrations, _ := e.registrations() // Likewise.
	members := make([][]Finding, len(registrations))
	for i := range registrations {
		running.Go(func() { members[i] = e.examineMember(ctx, &registrations[i]) })
	}
	running.Wait()
	for _, findings := range members {
		report.Findings = append(report.Findings, findings...)
	}
	return report, nil
}

// run makes some checks of one cluster side by side, and returns their findings in order.
func (e *examination) run(ctx context.Context, member string, checks ...check) []Finding {
	ctx, cancel := context.WithTimeout(ctx, e.timeout)
	defer cancel()
	findings := make([]Finding, len(checks))
	var running sync.WaitGroup
	for i, c := range checks {
		running.Go(func() {
			findings[i] = c.run(ctx)
			findings[i].Member, findings[i].Check = member, c.name
		})
	}
	running.Wait()
	return findings
}

func skipAll(checks []check, cause string) (skips []check) {
	for _, c := range checks {
		skips = append(skips, check{c.name, func(context.Context) Finding { return skipped(cause) }})
	}
	return skips
}

func once[T any](ctx context.Context, timeout time.Duration, read func(context.Context) (T, error)) func() (T, error) {
	return sync.OnceValues(func() (T, error) {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		return read(ctx)
	})
}

func (e *examination) listRegistrations(ctx context.Context) ([]v1alpha1.ClusterRegistration, error) {
	var list v1alpha1.ClusterRegistrationList
	err := e.hub.List(ctx, &list)
	return list.Items, err
}

func (e *examination) listBindings(ctx context.Context) ([]v1alpha1.ResourceBinding, error) {
	var list v1alpha1.ResourceBindingList
	err := e.hub.List(ctx, &list)
	return list.Items, err
}

func (e *examination) listRemovals(ctx context.Context) ([]v1alpha1.PendingRemoval, error) {
	var list v1alpha1.PendingRemovalList
	err := e.hub.List(ctx, &list)
	return list.Items, err
}
