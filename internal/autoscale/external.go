package autoscale

import (
	"context"
	"net/http"

	"k8s.io/apiserver/pkg/endpoints/request"
	externalv1beta1 "k8s.io/metrics/pkg/apis/external_metrics/v1beta1"

	"github.com/atoll-fleet/atoll/internal/caller"
	"github.com/atoll-fleet/atoll/internal/members"
)

type externalValue = externalv1beta1.ExternalMetricValue

// serveExternalMetrics answers with one series, since the controller would add up several.
func (s *Service) serveExternalMetrics(w http.ResponseWriter, r *http.Request, info *request.RequestInfo) error {
	at, err := routeOf(info)
	if err != nil {
		return err
	}
	if at.namespace == "" || len(at.parts) != 1 {
		return errNoRoute(info)
	}
	rule, err := ruleIn(r, "labelSelector")
	if err != nil {
		return err
	}
	at.query.Set("labelSelector", rule.rest.String())
	question := func(ctx context.Context, session *members.Session) ([]externalValue, error) {
		return fetch[externalValue](ctx, session, at)
	}
	value, err := merged(r.Context(), s, at, rule, question, func(v *externalValue) reading { return reading{&v.Value, &v.Timestamp} })
	if err != nil {
		return err
	}
	value.MetricLabels = map[string]string{}
	list := &externalv1beta1.ExternalMetricValueList{Items: []externalValue{value}}
	list.SetGroupVersionKind(at.version.WithKind("ExternalMetricValueList"))
	caller.Answer(w, http.StatusOK, list)
	return nil
}
