package dashboard

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/atoll-fleet/atoll/internal/dashboard/act"
)

const largestAction = 16 << 10

// action answers with JSON, or with an error's text.
func action[T any](do func(context.Context, act.Action) (*T, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var asked act.Action
		body := json.NewDecoder(http.MaxBytesReader(w, r.Body, largestAction))
		body.DisallowUnknownFields()
		err := body.Decode(&asked)
		if err == nil {
			err = asked.Check()
		}
		if errors.As(err, new(*http.MaxBytesError)) {
			http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
			return
		} else if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		switch answer, err := do(r.Context(), asked); {
		case apierrors.IsForbidden(err):
			http.Error(w, err.Error(), http.StatusForbidden)
		case err != nil:
			http.Error(w, err.Error(), http.StatusUnprocessableEntity)
		default:
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(answer) // It fails only if the browser has gone.
		}
	})
}

func (s *server) preview(ctx context.Context, a act.Action) (*act.Preview, error) {
	return a.Preview(ctx, s.hub.Client, s.hub.Snapshot)
}

func (s *server) apply(ctx context.Context, a act.Action) (*act.Receipt, error) {
	defer s.hub.Outdate()
	return a.Apply(ctx, s.hub.Client)
}
