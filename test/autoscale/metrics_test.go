package autoscale_test

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	customv1beta2 "k8s.io/metrics/pkg/apis/custom_metrics/v1beta2"
)

// value returns the one value at a path of the custom or external metrics.
func (s scene) value(path string) (string, error) {
	var list customv1beta2.MetricValueList
	if err := s.read("", path, &list); err != nil {
		return "", err
	}
	if len(list.Items) != 1 {
		return "", fmt.Errorf("there are %d values", len(list.Items))
	}
	return list.Items[0].Value.String(), nil
}

func (s scene) customPath(rest string) string {
	return "/apis/custom.metrics.k8s.io/v1beta2/namespaces/" + s.namespace + "/" + rest
}

func (s scene) externalPath(rest string) string {
	return "/apis/external.metrics.k8s.io/v1beta1/namespaces/" + s.namespace + "/" + rest
}

func TestTheSelectorSaysHowValuesAreMerged(t *testing.T) {
	s := parallel(t)
	s.readings("whole", 10, 50, 30)
	s.readings("partial", broken, 50, 30)
	s.readings("local", 10)
	for _, tc := range []struct {
		metric, selector, want string
		refusal                func(error) bool
	}{
		{"whole", "atoll.io/merge=sum,queue=orders", "90", nil},
		{"whole", "atoll.io/merge=average", "30", nil},
		{"whole", "atoll.io/merge=max", "50", nil},
		{"whole", "atoll.io/merge=any", "10", nil},
		{"whole", "atoll.io/cluster=region-c", "30", nil},
		{"whole", "atoll.io/merge=sum,atoll.io/cluster in (region-a,region-c)", "40", nil},
		{"local", "atoll.io/merge=sum", "10", nil},
		{"partial", "atoll.io/merge=any", "50", nil},
		{"partial", "atoll.io/merge=sum", a, apierrors.IsServiceUnavailable},
		{"partial", "atoll.io/merge=max", a, apierrors.IsServiceUnavailable},
		{"local", "atoll.io/merge=sum,atoll.io/cluster in (region-a,region-c)", c, apierrors.IsNotFound},
		{"whole", "atoll.io/merge=sum,queue=refunds", a, apierrors.IsNotFound},
		{"whole", "queue=orders", "atoll.io/merge", apierrors.IsBadRequest},
		{"whole", "atoll.io/merge=median", "median", apierrors.IsBadRequest},
		{"whole", "atoll.io/cluster=region-z", "region-z", apierrors.IsBadRequest},
	} {
		for _, path := range []string{
			s.externalPath(tc.metric + "?labelSelector="),
			s.customPath("services/web/" + tc.metric + "?metricLabelSelector="),
			s.customPath("metrics/" + tc.metric + "?metricLabelSelector="),
		} {
			s.eventually(path+tc.selector+" is answered rightly", func() error {
				got, err := s.value(path + url.QueryEscape(tc.selector))
				if tc.refusal != nil {
					return refused(err, tc.refusal, tc.want)
				}
				return cmp.Or(err, equal("the value", got, tc.want))
			})
		}
	}
}

func TestAPodsMetricIsReadByItsMergedName(t *testing.T) {
	s := parallel(t)
	s.pod(a, "twin", "web")
	s.pod(c, "twin", "web")
	s.readings("requests", 10, 20, 30)
	s.eventually("both are listed", func() error {
		var list customv1beta2.MetricValueList
		err := s.read("", s.customPath("pods/*/requests"), &list)
		var got []string
		for _, item := range list.Items {
			got = append(got, item.DescribedObject.Name+"="+item.Value.String())
		}
		return cmp.Or(err, equal("the values", strings.Join(got, " "), "region-a.twin=10 region-c.twin=30"))
	})
	s.eventually("one is read", func() error {
		got, err := s.value(s.customPath("pods/region-c.twin/requests"))
		return cmp.Or(err, equal("its value", got, "30"))
	})
	_, err := s.value(s.customPath("pods/twin/requests"))
	s.must(refused(err, apierrors.IsNotFound))
}
