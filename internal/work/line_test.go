package work

import "testing"

func TestHurriedKeysGoFirst(t *testing.T) {
	q := NewQueue[string]("")
	defer q.ShutDown()
	q.Add("e")
	busy, _ := q.Get()
	for _, key := range []string{"a", "b", "c"} {
		q.Add(key)
	}
	for _, key := range []string{"c", "d", "c", busy} {
		q.Hurry(key)
	}
	q.Done(busy)

	var order string
	for q.Len() > 0 {
		key, _ := q.Get()
		q.Done(key)
		if order += key; order == "c" {
			q.Add("c") // It was hurried for one turn only.
		}
	}
	if want := "cdeabc"; order != want {
		t.Errorf("the order is %s, want %s", order, want)
	}
}
