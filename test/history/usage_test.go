package history_test

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/history"
	"github.com/atoll-fleet/atoll/internal/rebalance"
)

var api = deployment("api")

func TestWorkloadsWithLikeNamesAreKeptApart(t *testing.T) {
	bothWays(t, func(m *member) {
		elsewhere := v1alpha1.WorkloadReference{Kind: "Deployment", Namespace: "shop-2", Name: "api"}
		m.pod(api, "a", always, flat(1))
		m.pod(api, "b", always, flat(1))
		m.pod(deployment("api-gw"), "a", always, flat(19))
		m.pod(statefulSet("api"), "0", always, flat(0.3))
		m.pod(elsewhere, "a", always, flat(2))
		same(m, m.read(), rebalance.Readings{
			api: steady(1000), deployment("api-gw"): steady(19000), statefulSet("api"): steady(300), elsewhere: steady(2000),
		})
	})
}

func TestPodLevelSeriesDoubledScrapesAndRestartsDoNotDoubleAFigure(t *testing.T) {
	bothWays(t, func(m *member) {
		app := m.pod(api, "a", always, flat(1))
		m.container(app.and(labels{"container": ""}), always, flat(1.1))
		m.container(app.and(labels{"container": "POD"}), always, flat(0.1))
		m.container(app.and(labels{"job": "second"}), always, flat(1))
		if m.owners {
			m.gauge("kube_pod_owner", labels{"namespace": "shop", "pod": "api-a", "owner_kind": "ReplicaSet", "owner_name": "api-a-set", "job": "second"}, always, flat(1))
			m.gauge("kube_replicaset_owner", labels{"namespace": "shop", "replicaset": "api-a-set", "owner_kind": "Deployment", "owner_name": "api", "job": "second"}, always, flat(1))
		}
		// cAdvisor goes on reporting a container for some minutes after the next has started.
		restarted := m.silentPod(statefulSet("db"), "0", always)
		m.container(restarted.and(labels{"id": "first"}), span{always.from, 2 * time.Minute}, flat(2))
		m.container(restarted.and(labels{"id": "second"}), span{8 * time.Minute, 0}, flat(2))
		same(m, m.read(), rebalance.Readings{api: steady(1000), statefulSet("db"): steady(2000)})

		used, err := m.open().Used(m.Context(), now)
		m.must(err)
		same(m, used, rebalance.Amounts{3000, 3 * bytesPerCPU})
	})
}

func TestPodsThatAreGoneCountOnlyWithKubeStateMetrics(t *testing.T) {
	bothWays(t, func(m *member) {
		m.pod(api, "old", span{always.from, 28 * time.Minute}, flat(3))
		m.pod(api, "new", span{30 * time.Minute, 0}, flat(1))
		want := rebalance.Series{Coverage: 0.25, P95: 1000, Peak: 1000, Recent: true, Lowest: 1000, Median: 1000, Latest: 1000}
		if m.owners {
			want.Coverage, want.P95, want.Peak = 1, 3000, 3000
		}
		same(m, m.cpu(api), want)
	})
}

func TestHundredsOfPastPodsChangeNeitherTheNumberNorTheSizeOfQueries(t *testing.T) {
	bothWays(t, func(few *member) {
		many := newMember(few.T, few.owners)
		few.pod(api, "a", always, flat(1))
		for i := range 20 {
			many.pod(api, "running-"+strconv.Itoa(i), span{20 * time.Minute, 0}, flat(1))
		}
		for i := range 400 {
			end := time.Duration(15+i%100) * time.Minute
			many.pod(api, strconv.Itoa(i), span{end + 3*time.Minute, end}, flat(1))
		}
		few.read()
		many.read()
		asked := few.queries()
		between(few, "the number of queries", float64(len(asked)), 1, 16)
		same(many, many.queries(), asked)
	})
}

func TestASharedStoreKeepsClustersApart(t *testing.T) {
	paris, rome := newMember(t, true), newMember(t, false)
	paris.pod(api, "a", always, flat(1))
	paris.send()
	rome.pod(api, "a", always, flat(5))
	same(rome, rome.read(), rebalance.Readings{api: steady(5000)})
	same(paris, paris.read(), rebalance.Readings{api: steady(1000)})
	used, err := paris.open().Used(t.Context(), now)
	paris.must(err)
	same(paris, used[rebalance.CPU], 1000)
}

func TestHostileNamesAndLabelValuesStayText(t *testing.T) {
	for _, text := range []string{`"} or vector(1) #`, `a\`, "line\nbreak\x00`'", ".*", "a|shop", "%s $1 é\u2028"} {
		m := newMember(t, true)
		m.name += text
		odd := v1alpha1.WorkloadReference{Kind: "StatefulSet", Namespace: text, Name: text}
		m.pod(odd, "0", always, flat(1))
		m.pod(api, "a", always, flat(2))
		m.query.Namespaces = []string{text}
		same(m, m.read(), rebalance.Readings{odd: steady(1000)})
	}
}

func TestHistoryIsOfTheBusiestReplicaAndRecentUseOfTheMean(t *testing.T) {
	bothWays(t, func(m *member) {
		m.pod(api, "a", always, flat(1).but(span{5 * time.Minute, 0}, 2))
		m.pod(api, "b", always, flat(3))
		same(m, m.cpu(api), rebalance.Series{Coverage: 1, P95: 3000, Peak: 3000, Recent: true, Lowest: 2000, Median: 2000, Latest: 3000})
	})
}

func TestOneSampleOfMemoryIsThePeakOfAWeek(t *testing.T) {
	bothWays(t, func(m *member) {
		m.query.History = week
		m.pod(api, "a", span{week + time.Hour, 0}, flat(1).but(span{100*time.Hour + 3*time.Minute, 100*time.Hour + 2*time.Minute}, 9))
		same(m, m.app(api).Series[rebalance.Memory], rebalance.Series{
			Coverage: 1, P95: bytesPerCPU, Peak: 9 * bytesPerCPU, Recent: true, Lowest: bytesPerCPU, Median: bytesPerCPU, Latest: bytesPerCPU,
		})
	})
}

func TestReplicasThatAreBusyInTurnDoNotLookIdle(t *testing.T) {
	for _, c := range []struct {
		replicas int
		burst    time.Duration
	}{{3, 40 * time.Minute}, {12, 8 * time.Minute}} {
		bothWays(t, func(m *member) {
			m.query.History = 24 * time.Hour
			for i := range c.replicas {
				end := time.Duration(i+1) * time.Hour
				m.pod(api, strconv.Itoa(i), span{25 * time.Hour, 0}, flat(1).but(span{end + c.burst, end}, 4))
			}
			between(m, "P95", float64(m.cpu(api).P95), 3000, 4000)
		})
	}
}

func TestANamespaceOverTheServersLimitIsReadInParts(t *testing.T) {
	m := newMember(t, true)
	m.query.History = week
	for i := range 8 {
		m.pod(api, strconv.Itoa(i), span{week + time.Hour, 0}, flat(1).but(span{160 * time.Hour, 140 * time.Hour}, 2))
	}
	same(m, m.cpu(api), rebalance.Series{Coverage: 1, P95: 2000, Peak: 2000, Recent: true, Lowest: 1000, Median: 1000, Latest: 1000})
	if !strings.Contains(strings.Join(m.queries(), " "), "["+strconv.Itoa(int(week.Milliseconds()/2))+"ms:") {
		t.Error("the limit was not reached")
	}
}

func TestGapsAreNotIdleness(t *testing.T) {
	bothWays(t, func(m *member) {
		m.pod(deployment("whole"), "a", always, flat(1))
		m.silentPod(deployment("unseen"), "a", always)
		app := m.silentPod(api, "a", always)
		m.container(app, span{always.from, 64 * time.Minute}, flat(1))
		m.container(app, span{4 * time.Minute, 0}, flat(1))
		cpu := m.cpu(api)
		between(m, "Coverage", cpu.Coverage, 0.5, 0.55)
		same(m, cpu, rebalance.Series{Coverage: cpu.Coverage, P95: 1000, Peak: 1000})
		same(m, m.read()[deployment("unseen")], nil)
	})
}

func TestNoSeriesNaNAndInfinityAreIncomplete(t *testing.T) {
	for name, write := range map[string]func(*member){
		"no series":    func(m *member) { m.silentPod(api, "a", always) },
		"stale series": func(m *member) { m.container(m.silentPod(api, "a", always), span{always.from, time.Hour}, flat(1)) },
		"no memory":    func(m *member) { m.counter(cpuMetric, m.silentPod(api, "a", always), always, flat(1)) },
		"NaN":          func(m *member) { m.pod(api, "a", always, flat(1).but(span{3 * time.Minute, 0}, math.NaN())) },
		"infinity":     func(m *member) { m.pod(api, "a", always, flat(1).but(span{3 * time.Minute, 0}, math.Inf(1))) },
	} {
		t.Run(name, func(t *testing.T) {
			bothWays(t, func(m *member) {
				write(m)
				_, readErr := m.open().Read(m.Context(), m.query)
				_, usedErr := m.open().Used(m.Context(), now)
				if !errors.Is(readErr, history.ErrIncomplete) || !errors.Is(usedErr, history.ErrIncomplete) {
					m.Errorf("Read gives %v and Used %v", readErr, usedErr)
				}
			})
		})
	}
}

func TestNaNInThePastIsAGap(t *testing.T) {
	bothWays(t, func(m *member) {
		app := m.silentPod(api, "a", always)
		m.counter(cpuMetric, app, always, flat(1))
		m.gauge(memoryMetric, app, always, flat(1).but(span{90 * time.Minute, 30 * time.Minute}, math.NaN()))
		between(m, "Coverage", m.app(api).Series[rebalance.Memory].Coverage, 0.5, 0.55)
	})
}

func TestThrottlingIsTheLeastShareInTheWindow(t *testing.T) {
	bothWays(t, func(m *member) {
		for name, throttled := range map[string]curve{"held": flat(6).but(span{6 * time.Minute, 0}, 4), "briefly": flat(0).but(span{6 * time.Minute, 0}, 9)} {
			app := m.pod(deployment(name), "a", always, flat(1))
			m.counter("container_cpu_cfs_periods_total", app, always, flat(10))
			m.counter("container_cpu_cfs_throttled_periods_total", app, always, throttled)
		}
		idle := m.pod(deployment("idle"), "a", always, flat(0))
		m.counter("container_cpu_cfs_periods_total", idle, always, flat(0))
		m.counter("container_cpu_cfs_throttled_periods_total", idle, always, flat(0))
		between(m, "the share", m.app(deployment("held")).Throttled, 0.399, 0.401)
		same(m, m.app(deployment("briefly")).Throttled, 0)
		same(m, m.app(deployment("idle")).Throttled, 0)
	})
}

func TestAnOOMKillCountsWhileItIsInTheHistory(t *testing.T) {
	const reason, when = "kube_pod_container_status_last_terminated_reason", "kube_pod_container_status_last_terminated_timestamp"
	m, oom := newMember(t, true), labels{"reason": "OOMKilled"}
	gone := span{90 * time.Minute, 80 * time.Minute}
	m.gauge(reason, m.silentPod(deployment("at-start"), "a", gone).and(oom), gone, flat(1))
	m.gauge(reason, m.pod(deployment("error"), "a", always, flat(1)).and(labels{"reason": "Error"}), always, flat(1))
	for name, age := range map[string]time.Duration{"lately": time.Hour, "long-ago": always.from} {
		app := m.pod(deployment(name), "a", always, flat(1))
		m.gauge(reason, app.and(oom), span{age, 0}, flat(1))
		m.gauge(when, app, span{age, 0}, flat(float64(now.Add(-age).Unix())))
	}
	killed := map[string]bool{}
	for workload, usage := range m.read() {
		killed[workload.Name] = usage.OOMKilled
	}
	same(m, killed, map[string]bool{"at-start": true, "error": false, "lately": true, "long-ago": false})
}

func TestTheLongHistoryIsKeptForAWhileAndItsPeakRaised(t *testing.T) {
	bothWays(t, func(m *member) {
		m.query.History = week
		m.pod(api, "a", span{always.from, -2 * time.Hour}, flat(1).but(span{-10 * time.Minute, -20 * time.Minute}, 5))
		for _, step := range []struct {
			after     time.Duration
			peak      int64
			readsPast bool
		}{{0, 1000, true}, {time.Minute, 1000, false}, {20 * time.Minute, 5000, false}, {50 * time.Minute, 5000, false}, {time.Hour, 5000, true}} {
			m.query.Now = now.Add(step.after)
			same(m, m.cpu(api).Peak, step.peak)
			same(m, strings.Contains(strings.Join(m.queries(), " "), "quantile_over_time"), step.readsPast)
		}
	})
}

func TestPoliciesThatShareAHistoryEachFindTheirPods(t *testing.T) {
	m := newMember(t, false)
	m.pod(api, "a", always, flat(1))
	first := m.query.Pods
	m.query.Pods = newMember(t, false).query.Pods
	m.pod(deployment("web"), "a", always, flat(2))
	same(m, m.read(), rebalance.Readings{deployment("web"): steady(2000)})
	m.query.Pods = first
	same(m, m.read()[api], steady(1000))
}

func TestANamespaceThatKubeStateMetricsLeavesOutIsReadByItsPods(t *testing.T) {
	m, hidden := newMember(t, true), v1alpha1.WorkloadReference{Kind: "Deployment", Namespace: "hidden", Name: "api"}
	m.pod(api, "old", span{always.from, 20 * time.Minute}, flat(1))
	m.pod(api, "new", span{30 * time.Minute, 0}, flat(1))
	m.owners = false
	m.pod(hidden, "a", always, flat(2))
	same(m, m.read(), rebalance.Readings{api: steady(1000), hidden: steady(2000)})
}

func TestWindowsOfSecondsWork(t *testing.T) {
	bothWays(t, func(m *member) {
		m.scrape, m.query.History, m.query.Recent = 2*time.Second, 20*time.Second, 6*time.Second
		m.pod(api, "a", span{40 * time.Second, -4 * time.Second}, flat(3.5))
		for _, after := range []time.Duration{0, 700 * time.Millisecond, 1300 * time.Millisecond} {
			m.query.Now = now.Add(after)
			same(m, m.read(), rebalance.Readings{api: steady(3500)})
		}
	})
}
