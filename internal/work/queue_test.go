package work

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestFaultsBackOffUntilASuccess(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		// Each call either fails, or asks for another after a time.
		const fail = -1
		script := []time.Duration{fail, fail, time.Second, fail, 0}
		var calls []int64
		q, start := NewQueue[string](""), time.Now()
		q.Add("web")
		q.Run(ctx, 2, func(context.Context, string) (time.Duration, error) {
			again := script[min(len(calls), len(script)-1)]
			calls = append(calls, time.Since(start).Milliseconds())
			if again == fail {
				return 0, errors.New("a passing fault")
			}
			return again, nil
		})
		if want := []int64{0, 20, 60, 1060, 1080}; !slices.Equal(calls, want) {
			t.Errorf("called at %v ms, want %v", calls, want)
		}
	})
}
