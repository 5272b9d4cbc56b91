package live

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/atoll-fleet/atoll/internal/dashboard/view"
)

func TestSlowAnswersAreKeptOnlyWhileTheyHold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		runs := 0
		slow := NewSlow(t.Context(), &Hub{changed: make(chan struct{})}, func(context.Context) (*int, error) {
			runs++
			return new(runs), nil
		})
		// A run of 0 stands for one that is awaited.
		expect := func(when string, answer view.Answer[int], run int) {
			t.Helper()
			if (answer.Gap != nil) != (run == 0) || run > 0 && *answer.Value != run {
				t.Errorf("%s: got %+v, want run %d", when, answer, run)
			}
			synctest.Wait()
		}
		expect("at first", slow.Peek("a"), 0)
		expect("once worked out", slow.Current("a"), 1)
		expect("a verdict on a new basis", slow.Current("b"), 0)
		expect("any other answer on a new basis", slow.Peek("c"), 2)
		time.Sleep(shortestRest + time.Second)
		expect("when due", slow.Peek("c"), 3)
		time.Sleep(time.Hour)
		expect("long after", slow.Peek("c"), 0)
		expect("in the end", slow.Peek("c"), 5)
	})
}

func TestSlowAnswerExpiresWhileTheNextHangs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		results := make(chan int, 1)
		defer close(results)
		results <- 1
		slow := NewSlow(t.Context(), &Hub{changed: make(chan struct{})}, func(context.Context) (*int, error) { return new(<-results), nil })
		slow.Peek("a")
		time.Sleep(shortestRest + time.Second)
		if answer := slow.Peek("a"); answer.Value == nil {
			t.Errorf("when due: got %+v, want the first answer", answer.Gap)
		}
		time.Sleep(expiry)
		if answer := slow.Peek("a"); answer.Value != nil {
			t.Error("the first answer is still shown long past due")
		}
	})
}
