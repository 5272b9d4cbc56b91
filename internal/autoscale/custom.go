package autoscale

import (
	"cmp"
	"context"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apiserver/pkg/endpoints/request"
	customv1beta1 "k8s.io/metrics/pkg/apis/custom_metrics/v1beta1"
	customv1beta2 "k8s.io/metrics/pkg/apis/custom_metrics/v1beta2"

	"github.com/atoll-fleet/atoll/internal/autoscale/podstore"
	"github.com/atoll-fleet/atoll/internal/caller"
	"github.com/atoll-fleet/atoll/internal/members"
)

type customValue = customv1beta2.MetricValue

// serveCustomMetrics serves, within a namespace, RESOURCE/NAME/METRIC and the namespace's own metrics/METRIC.
func (s *Service) serveCustomMetrics(w http.ResponseWriter, r *http.Request, info *request.RequestInfo) error {
	at, err := routeOf(info)
	if err != nil {
		return err
	}
	list := &customv1beta2.MetricValueList{}
	switch ofObjects := len(at.parts) == 3; {
	case at.namespace == "":
		return errNoRoute(info)
	case ofObjects && info.Resource == "pods":
		list.Items, err = s.customOfPods(r, at, info.Name)
	case ofObjects && info.Name != customv1beta2.AllObjects, len(at.parts) == 2 && info.Resource == "metrics":
		list.Items, err = s.customOfObject(r, at)
	default:
		return errNoRoute(info)
	}
	if err != nil {
		return err
	}
	list.SetGroupVersionKind(at.version.WithKind("MetricValueList"))
	caller.Answer(w, http.StatusOK, list)
	return nil
}

func (s *Service) customOfPods(r *http.Request, at route, name string) (_ []customValue, err error) {
	q := podQuestion[customValue]{
		namespace: at.namespace, fetch: at.fetchCustom,
		pod: func(v *customValue) (string, *string) { return at.namespace, &v.DescribedObject.Name },
	}
	if q.selector, err = selectorIn(r, "labelSelector"); err != nil {
		return nil, err
	}
	at.query.Set("labelSelector", q.selector.String())
	at.query.Set("metricLabelSelector", r.URL.Query().Get("metricLabelSelector"))
	if name != customv1beta2.AllObjects {
		_, pod := podstore.Origin(name)
		if pod == "." || pod == ".." {
			return nil, apierrors.NewNotFound(podsResource.GroupResource(), name)
		}
		q.name, at.parts[1] = name, cmp.Or(pod, customv1beta2.AllObjects)
	}
	items, err := gather(r.Context(), s, q)
	if err == nil && q.name != "" && len(items) == 0 {
		err = apierrors.NewNotFound(podsResource.GroupResource(), name)
	}
	return items, err
}

func (s *Service) customOfObject(r *http.Request, at route) ([]customValue, error) {
	rule, err := ruleIn(r, "metricLabelSelector")
	if err != nil {
		return nil, err
	}
	at.query.Set("metricLabelSelector", rule.rest.String())
	value, err := merged(r.Context(), s, at, rule, at.fetchCustom, func(v *customValue) reading { return reading{&v.Value, &v.Timestamp} })
	return []customValue{value}, err
}

// fetchCustom falls back to v1beta1, which is all that some adapters serve.
func (at route) fetchCustom(ctx context.Context, session *members.Session) ([]customValue, error) {
	values, err := fetch[customValue](ctx, session, at)
	if !apierrors.IsNotFound(err) {
		return values, err
	}
	at.version = customv1beta1.SchemeGroupVersion
	older, olderErr := fetch[customv1beta1.MetricValue](ctx, session, at)
	if apierrors.IsNotFound(olderErr) {
		return nil, err
	}
	for _, v := range older {
		values = append(values, customValue{
			DescribedObject: v.DescribedObject, Metric: customv1beta2.MetricIdentifier{Name: v.MetricName, Selector: v.Selector},
			Timestamp: v.Timestamp, WindowSeconds: v.WindowSeconds, Value: v.Value,
		})
	}
	return values, olderErr
}
