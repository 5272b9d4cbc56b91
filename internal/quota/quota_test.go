package quota

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

func read[T any](t *testing.T, text string) *T {
	t.Helper()
	value := new(T)
	if err := yaml.UnmarshalStrict([]byte(text), value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestStatus(t *testing.T) {
	const web = `{requirements: {requests: {cpu: 500m, memory: 1Gi}}, clusters: [{name: priced, replicas: 2, leaving: 5}, {name: other, replicas: 1}]}`
	costs := map[string]*v1alpha1.Cost{"priced": read[v1alpha1.Cost](t, `hourly: {cpu: "0.04", memory: "0.005"}`)}
	for name, e := range map[string]struct {
		quota    string
		bindings []string
		want     [3]string // summary, cost, reason
	}{
		"shares count, and what is leaving does not": {
			`{hard: {cpu: 2, requests.memory: 4Gi, pods: 3}}`, []string{web},
			[3]string{"cpu: 1500m/2, pods: 3/3, requests.memory: 3Gi/4Gi", "36.50", v1alpha1.ReasonWithinQuota},
		},
		"a budget that is passed": {`{monthlyBudget: "36.49"}`, []string{web}, [3]string{"", "36.50", v1alpha1.ReasonOverQuota}},
		"whole objects and overrides": {
			`{hard: {example.com/gpu: 8}}`,
			[]string{
				`{whole: true, components: [{replicas: 3, requirements: {requests: {example.com/gpu: 2}}}], clusters: [{name: other, replicas: 1}]}`,
				`{clusters: [{name: other, replicas: 3, overridden: [{replicas: 1, requirements: {requests: {example.com/gpu: 1}}}]}]}`,
			},
			[3]string{"example.com/gpu: 9/8", "", v1alpha1.ReasonOverQuota},
		},
		"what has finished is free": {
			`{hard: {pods: 0}}`, []string{`{finished: {cluster: other}, clusters: [{name: other, replicas: 1}]}`}, [3]string{"pods: 0/0", "", v1alpha1.ReasonWithinQuota},
		},
		"a sum does not wrap around": {
			`{hard: {cpu: 1}}`, []string{`{requirements: {requests: {cpu: 9E}}, clusters: [{name: other, replicas: 2000000000}]}`, web},
			[3]string{"cpu: 2305843009213693951m/1", "36.50", v1alpha1.ReasonOverQuota},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var specs []*v1alpha1.ResourceBindingSpec
			for _, text := range e.bindings {
				specs = append(specs, read[v1alpha1.ResourceBindingSpec](t, text))
			}
			status := Status(&v1alpha1.FleetQuota{Spec: *read[v1alpha1.FleetQuotaSpec](t, e.quota)}, func(name string) *v1alpha1.Cost { return costs[name] }, specs)
			if diff := cmp.Diff(e.want, [3]string{status.Summary, string(status.MonthlyCost), status.Conditions[0].Reason}); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}
