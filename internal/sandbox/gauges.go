package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

// ManagerGauge returns the sum over the series of one of the manager's gauges.
func (s *Sandbox) ManagerGauge(ctx context.Context, name string) (sum float64, _ error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.ManagerMetricsURL(), nil)
	if err != nil {
		return 0, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(response.Body)
	if err == nil && families[name] == nil {
		err = fmt.Errorf("the manager exports no %s", name)
	}
	for _, series := range families[name].GetMetric() {
		sum += series.GetGauge().GetValue()
	}
	return sum, errors.Join(err, response.Body.Close())
}
