package podstore

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"pgregory.net/rapid"
)

// A sketch is a pod, in the few respects that these tests vary.
type sketch struct{ cluster, namespace, name, uid, app string }

func (s sketch) pod() Pod {
	return Trim(s.cluster, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: s.name, UID: types.UID(s.uid), Labels: labels.Set{"app": s.app}}})
}

func (s sketch) key() types.NamespacedName { return s.pod().NamespacedName }

func keyOf(pod *corev1.Pod) types.NamespacedName {
	return types.NamespacedName{Namespace: pod.Namespace, Name: pod.Name}
}

func showAll(*Pod) bool { return false }

func versionOf(text string) uint64 {
	version, _ := strconv.ParseUint(text, 10, 64)
	return version
}

// drain returns the events that a watch has ready. It is for use in a bubble.
func drain(w watch.Interface) (events []watch.Event) {
	for {
		synctest.Wait()
		select {
		case event, open := <-w.ResultChan():
			if !open {
				return events
			}
			events = append(events, event)
		default:
			return events
		}
	}
}

// An informer keeps a copy from a list and watches, and checks that each event makes sense.
type informer struct {
	query   Query
	version uint64
	pods    map[types.NamespacedName]*corev1.Pod
}

func (i *informer) take(event watch.Event) error {
	pod, ok := event.Object.(*corev1.Pod)
	if !ok {
		return apierrors.FromObject(event.Object)
	}
	known := i.pods[keyOf(pod)]
	if (known == nil) != (event.Type == watch.Added) || known != nil && known.UID != pod.UID || versionOf(pod.ResourceVersion) <= i.version {
		return fmt.Errorf("%s %v makes no sense at version %d, after %v", event.Type, pod, i.version, known)
	}
	if i.version, i.pods[keyOf(pod)] = versionOf(pod.ResourceVersion), pod; event.Type == watch.Deleted {
		delete(i.pods, keyOf(pod))
	}
	return nil
}

func listed(store *Store, q Query) *informer {
	list := store.List(q)
	i := &informer{query: q, version: versionOf(list.ResourceVersion), pods: map[types.NamespacedName]*corev1.Pod{}}
	for _, pod := range list.Items {
		i.pods[keyOf(&pod)] = &pod
	}
	return i
}

func TestListsAndWatchesAgreeWithAModel(t *testing.T) {
	either := func(t *rapid.T, label, a, b string) string { return rapid.SampledFrom([]string{a, b}).Draw(t, label) }
	sketches := rapid.Custom(func(t *rapid.T) sketch {
		return sketch{either(t, "cluster", "east", "west"), either(t, "namespace", "shop", "blog"), either(t, "name", "x", "y"), either(t, "uid", "1", "2"), either(t, "app", "web", "db")}
	})
	queries := map[string]struct {
		Query
		selects func(sketch) bool
	}{
		"all":       {Query{}, func(sketch) bool { return true }},
		"namespace": {Query{Namespace: "shop"}, func(s sketch) bool { return s.namespace == "shop" }},
		"label":     {Query{Labels: labels.Set{"app": "web"}.AsSelector()}, func(s sketch) bool { return s.app == "web" }},
		"field":     {Query{Fields: fields.OneTermEqualSelector("metadata.name", "east.x")}, func(s sketch) bool { return s.cluster+s.name == "eastx" }},
	}
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			model, hidden := map[types.NamespacedName]sketch{}, map[string]bool{}
			store := New(time.Now(), func(pod *Pod) bool { return hidden[pod.Cluster] })
			query := queries[rapid.SampledFrom(slices.Sorted(maps.Keys(queries))).Draw(t, "query")]
			follower := listed(store, query.Query)
			t.Repeat(map[string]func(*rapid.T){
				"set": func(t *rapid.T) {
					s := sketches.Draw(t, "pod")
					model[s.key()] = s
					store.Set(s.pod())
				},
				"remove": func(t *rapid.T) {
					key := sketches.Draw(t, "pod").key()
					delete(model, key)
					store.Remove(key)
				},
				"replace": func(t *rapid.T) {
					cluster := either(t, "cluster", "east", "west")
					maps.DeleteFunc(model, func(_ types.NamespacedName, s sketch) bool { return s.cluster == cluster })
					var pods []Pod
					for _, s := range rapid.SliceOfN(sketches, 0, 4).Draw(t, "pods") {
						s.cluster = cluster
						model[s.key()], pods = s, append(pods, s.pod())
					}
					store.Replace(cluster, pods)
				},
				"hide or show": func(*rapid.T) {
					hidden["west"] = !hidden["west"]
					store.Review("")
				},
				"resume the watch": func(t *rapid.T) {
					w := store.Watch(t.Context(), follower.query, Start{After: follower.version})
					defer w.Stop()
					for _, event := range drain(w) {
						if err := follower.take(event); err != nil {
							t.Fatal(err)
						}
					}
					if diff := cmp.Diff(listed(store, query.Query).pods, follower.pods); diff != "" {
						t.Fatalf("the watch ends apart from a list:\n%s", diff)
					}
				},
				"": func(t *rapid.T) {
					want, got := map[types.NamespacedName]string{}, map[types.NamespacedName]string{}
					for key, s := range model {
						if !hidden[s.cluster] && query.selects(s) {
							want[key] = s.uid + s.app
						}
						if found := store.Get(key) != nil; found == hidden[s.cluster] {
							t.Fatalf("%s is found: %t", key, found)
						}
					}
					for key, pod := range listed(store, query.Query).pods {
						got[key] = string(pod.UID) + pod.Labels["app"]
					}
					if diff := cmp.Diff(want, got); diff != "" {
						t.Fatal(diff)
					}
				},
			})
		})
	})
}

var web = sketch{"east", "shop", "web", "1", "web"}

// churn makes n changes, in a namespace of its own.
func churn(store *Store, n int) {
	for i := range n {
		store.Set(sketch{"east", "busy", "job", "1", strconv.Itoa(i)}.pod())
	}
}

func describe(events []watch.Event) (lines []string) {
	for _, event := range events {
		line := string(event.Type)
		switch object := event.Object.(type) {
		case *metav1.Status:
			line += fmt.Sprint(" ", object.Code)
		case *corev1.Pod:
			line += " " + object.Name + object.Annotations[metav1.InitialEventsAnnotationKey] + "@" + object.ResourceVersion
		}
		lines = append(lines, line)
	}
	return lines
}

func TestWhereAWatchStarts(t *testing.T) {
	for name, tc := range map[string]struct {
		start Start
		want  []string
	}{
		"at the present":            {Start{}, []string{"DELETED east.web@103"}},
		"at the store's first":      {Start{After: 100}, []string{"ADDED east.web@101", "DELETED east.web@103"}},
		"with what is there":        {Start{Initial: true}, []string{"ADDED east.web@101", "DELETED east.web@103"}},
		"with a streamed list":      {Start{Initial: true, Bookmarks: true, After: 7}, []string{"ADDED east.web@101", "BOOKMARK true@102", "DELETED east.web@103"}},
		"in an earlier store":       {Start{After: 99}, []string{"ERROR 410"}},
		"in one with a later clock": {Start{After: 500}, []string{"ERROR 410"}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				store := New(time.UnixMicro(100), showAll)
				store.Set(web.pod())
				churn(store, 1)
				w := store.Watch(t.Context(), Query{Namespace: "shop"}, tc.start)
				store.Remove(web.key())
				if diff := cmp.Diff(tc.want, describe(drain(w))); diff != "" {
					t.Error(diff)
				}
			})
		})
	}
}

func TestARelistThatFindsNothingNewIsNoNews(t *testing.T) {
	store := New(time.UnixMicro(100), showAll)
	store.Set(web.pod())
	store.Replace("east", []Pod{web.pod()})
	store.Replace("west", nil)
	store.Review("")
	if list := store.List(Query{}); list.ResourceVersion != "101" || len(list.Items) != 1 {
		t.Errorf("got %v, want one pod at version 101", list)
	}
}

func TestBookmarksKeepAQuietWatchWithinTheHistory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, quiet := New(time.UnixMicro(100), showAll), Query{Namespace: "shop"}
		marked, plain := store.Watch(t.Context(), quiet, Start{Bookmarks: true}), store.Watch(t.Context(), quiet, Start{})
		for range 3 {
			churn(store, historySize/2)
			synctest.Wait()
		}
		time.Sleep(bookmarkPeriod)
		present := uint64(100 + 3*historySize/2)
		if diff := cmp.Diff([]string{fmt.Sprint("BOOKMARK @", present)}, describe(append(drain(marked), drain(plain)...))); diff != "" {
			t.Error(diff)
		}

		store.Set(web.pod())
		oldest := present + 1 - historySize
		for after, want := range map[uint64]string{oldest: fmt.Sprint("ADDED east.web@", present+1), oldest - 1: "ERROR 410"} {
			if diff := cmp.Diff([]string{want}, describe(drain(store.Watch(t.Context(), quiet, Start{After: after})))); diff != "" {
				t.Errorf("after %d: %s", after, diff)
			}
		}
	})
}

func TestASlowWatcherHoldsUpNobodyAndMissesNothingUnawares(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := New(time.UnixMicro(100), showAll)
		follower, w := listed(store, Query{}), store.Watch(t.Context(), Query{}, Start{})
		churn(store, 100)
		synctest.Wait()
		churn(store, 2*historySize)

		events := drain(w)
		last := len(events) - 1
		for i, event := range events[:last] {
			if err := follower.take(event); err != nil || follower.version != uint64(101+i) {
				t.Fatalf("event %d is of version %d: %v", i, follower.version, err)
			}
		}
		if err := follower.take(events[last]); !apierrors.IsResourceExpired(err) {
			t.Errorf("the watch ends with %v, want 410", err)
		}
	})
}
