package history

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/prometheus/client_golang/api"
	prometheusv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/config"
	"github.com/prometheus/common/model"
	"golang.org/x/sync/errgroup"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

const (
	largestAnswer = 64 << 20
	// concurrentQueries leaves most of Prometheus' twenty to its other users.
	concurrentQueries = 4
)

// A server asks queries, and refuses answers that are not whole.
type server struct {
	api   prometheusv1.API
	close func()
	// secrets are the values that no error may quote.
	secrets []string
}

func newServer(spec *v1alpha1.Prometheus, secret map[string][]byte) (*server, error) {
	// The URL is not quoted, since a bad one may hold a password.
	u, err := url.Parse(spec.URL)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil || strings.ContainsAny(spec.URL, "?#") {
		return nil, errors.New("url must be an http or https URL without credentials or a query")
	}
	settings, err := clientSettings(spec.Headers, secret)
	if err != nil {
		return nil, err
	}
	transport, err := config.NewRoundTripperFromConfig(settings, "atoll", config.WithUserAgent("atoll"))
	if err != nil {
		return nil, fmt.Errorf("configure the client: %w", err)
	}
	client, err := api.NewClient(api.Config{Address: spec.URL, RoundTripper: guard{transport}})
	if err != nil {
		return nil, fmt.Errorf("configure the client: %w", err)
	}
	s := &server{api: prometheusv1.NewAPI(client), close: (&http.Client{Transport: transport}).CloseIdleConnections}
	for _, value := range secret {
		if text := strings.TrimSpace(string(value)); text != "" {
			s.secrets = append(s.secrets, text)
		}
	}
	return s, nil
}

// A guard bounds answers, and turns into errors the statuses that carry none of the API's.
// So a redirect never reaches the client, which would follow it with the credentials.
type guard struct{ next http.RoundTripper }

func (g guard) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := g.next.RoundTrip(request.Clone(request.Context()))
	if err != nil {
		return nil, err
	}
	switch response.StatusCode {
	case http.StatusOK, http.StatusBadRequest, http.StatusUnprocessableEntity:
		response.Body = http.MaxBytesReader(nil, response.Body, largestAnswer)
		return response, nil
	}
	_ = response.Body.Close()
	return nil, statusError(response.StatusCode)
}

func (s *server) instant(ctx context.Context, query string, at time.Time) (model.Vector, error) {
	value, warnings, err := s.api.Query(ctx, query, at)
	vector, ok := value.(model.Vector)
	if err := s.check(ctx, ok, warnings, err); err != nil {
		return nil, err
	}
	for _, sample := range vector {
		if sample == nil || sample.Histogram != nil || !finite(sample.Value) {
			return nil, errNoNumber
		}
	}
	return vector, nil
}

func (s *server) during(ctx context.Context, query string, g grid) (model.Matrix, error) {
	value, warnings, err := s.api.QueryRange(ctx, query, prometheusv1.Range{Start: g.start(), End: g.end, Step: g.step})
	matrix, ok := value.(model.Matrix)
	if err := s.check(ctx, ok, warnings, err); err != nil {
		return nil, err
	}
	for _, stream := range matrix {
		if stream == nil || len(stream.Histograms) > 0 {
			return nil, errNoNumber
		}
		for _, point := range stream.Values {
			if !finite(point.Value) {
				return nil, errNoNumber
			}
		}
	}
	return matrix, nil
}

func (s *server) check(ctx context.Context, rightType bool, warnings prometheusv1.Warnings, err error) error {
	switch {
	case err != nil:
		return s.describe(ctx, err)
	case !rightType:
		return errNotPrometheus
	case len(warnings) > 0:
		return errWarnings
	}
	return nil
}

func finite(v model.SampleValue) bool { return !math.IsNaN(float64(v)) && !math.IsInf(float64(v), 0) }

// A batch asks queries side by side. Their answers are in place once Wait returns nil.
type batch struct {
	*errgroup.Group
	instant func(answer *model.Vector, query string, at time.Time)
	during  func(answer *model.Matrix, query string, g grid)
}

func (s *server) batch(ctx context.Context) batch {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrentQueries)
	return batch{
		Group: group,
		instant: func(answer *model.Vector, query string, at time.Time) {
			group.Go(func() (err error) {
				*answer, err = s.instant(ctx, query, at)
				return err
			})
		},
		during: func(answer *model.Matrix, query string, g grid) {
			group.Go(func() (err error) {
				*answer, err = s.during(ctx, query, g)
				return err
			})
		},
	}
}
