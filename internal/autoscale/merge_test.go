package autoscale

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apiserver/pkg/endpoints/request"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

func ruleOf(t *testing.T, text string) (rule, error) {
	t.Helper()
	selector, err := labels.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return readRule(selector)
}

func TestReadRule(t *testing.T) {
	for selector, want := range map[string]string{
		"atoll.io/merge=max,queue=orders,tier!=test":       "max [] queue=orders,tier!=test",
		"atoll.io/merge in (any)":                          "any [] ",
		"atoll.io/cluster=east":                            "sum [east] ",
		"atoll.io/merge=average,atoll.io/cluster in (a,b)": "average [a b] ",
	} {
		read, err := ruleOf(t, selector)
		if got := fmt.Sprintf("%s %v %s", read.method, read.clusters, read.rest); err != nil || got != want {
			t.Errorf("%s is read as %q, %v; want %q", selector, got, err, want)
		}
	}
	for selector, want := range map[string]string{
		"":                                         "give its selector the label atoll.io/merge",
		"atoll.io/cluster in (a,b)":                "give its selector the label atoll.io/merge",
		"atoll.io/merge=median":                    "must be one of",
		"atoll.io/merge":                           "must be one of",
		"atoll.io/merge!=sum":                      "must be one of",
		"atoll.io/merge in (sum,max)":              "must be one of",
		"atoll.io/merge=sum,atoll.io/merge=max":    "must be one of",
		"atoll.io/merge=sum,atoll.io/cluster!=a":   "must name members",
		"atoll.io/cluster=a,atoll.io/cluster=east": "must name members",
	} {
		_, err := ruleOf(t, selector)
		wantError(t, err, want)
	}
}

// answersOf takes, for the members a, b and so on, a failure or the values of some series joined by "+".
func answersOf(text string) (answers []answer[externalValue]) {
	for i, word := range strings.Fields(text) {
		a := answer[externalValue]{cluster: string(rune('a' + i))}
		switch word {
		case "silent", "failing":
			a.err = errors.New(a.cluster + " is " + word)
		case "absent":
			a.err = fmt.Errorf("%s: %w", a.cluster, errNoSeries)
		case "empty":
		default:
			for value := range strings.SplitSeq(word, "+") {
				a.items = append(a.items, externalValue{Value: resource.MustParse(value), Timestamp: metav1.NewTime(epoch)})
			}
		}
		answers = append(answers, a)
	}
	return answers
}

func readExternal(v *externalValue) reading { return reading{&v.Value, &v.Timestamp} }

func TestCombine(t *testing.T) {
	for _, tc := range []struct {
		by              method
		answers, needed string
		// want is a value, or the code and a part of an error.
		want string
	}{
		{mergeSum, "1 2+3 500m", "a b c", "6500m"},
		{mergeSum, "8E 8E", "", "16E"},
		{mergeAverage, "1 1 0", "", "667m"},
		{mergeAverage, "4 absent 1+1", "a c", "3"},
		{mergeMax, "4 2+3 -9", "", "5"},
		{mergeAny, "silent failing 7 9", "a b", "7"},

		{mergeSum, "5 silent", "a", "5"},
		{mergeSum, "5 empty", "", "5"},
		{mergeSum, "5 silent", "a b", "503 b is silent"},
		{mergeMax, "5 silent", "", "503 b is silent"},
		{mergeAverage, "5 failing", "a", "5"},
		{mergeAverage, "5 failing", "", "503 b is failing"},
		{mergeSum, "5 empty", "a b", "404 member b gave no metrics"},
		{mergeAny, "absent silent", "", "503 b is silent"},
		{mergeAny, "absent empty", "", "404 no series"},
		{mergeSum, "", "", "404 no member"},
	} {
		result, _, err := combine(answersOf(tc.answers), tc.by, strings.Fields(tc.needed), readExternal)
		refusal, failed := errors.AsType[*apierrors.StatusError](err)
		code, part, _ := strings.Cut(tc.want, " ")
		if failed && (fmt.Sprint(refusal.ErrStatus.Code) != code || !strings.Contains(err.Error(), part)) || !failed && result.Value.String() != tc.want {
			t.Errorf("the %s of %q, needing %q, is %s, %v; want %s", tc.by, tc.answers, tc.needed, &result.Value, err, tc.want)
		}
	}
}

func TestAMergedValueIsAsOldAsItsOldestPart(t *testing.T) {
	answers, oldest := answersOf("1 2+3 4"), epoch.Add(-time.Minute)
	answers[1].items[1].Timestamp.Time = oldest
	if result, _, err := combine(answers, mergeSum, nil, readExternal); err != nil || !result.Timestamp.Time.Equal(oldest) {
		t.Errorf("got %v, %v; want %v", result.Timestamp, err, oldest)
	}
}

func TestAnHPAUsesOnlyTheVerySeriesThatItNames(t *testing.T) {
	const metric = "metric: {name: depth, selector: {matchLabels: {queue: orders, atoll.io/merge: sum}}}"
	const (
		external    = "external: {" + metric + "}"
		ofService   = "object: {describedObject: {kind: Service, name: web}, " + metric + "}"
		ofNamespace = "object: {describedObject: {kind: Namespace, name: shop}, " + metric + "}"
	)
	for _, tc := range []struct {
		spec, path, queue string
		want              bool
	}{
		{external, "depth", "orders", true},
		{external, "depth", "refunds", false},
		{external, "age", "orders", false},
		{external, "services/web/depth", "orders", false},
		{ofService, "services/web/depth", "orders", true},
		{ofService, "services/db/depth", "orders", false},
		{ofService, "depth", "orders", false},
		{ofNamespace, "metrics/depth", "orders", true},
		{"pods: {" + metric + "}", "depth", "orders", false},
	} {
		var spec autoscalingv2.MetricSpec
		by, err := ruleOf(t, "queue="+tc.queue+",atoll.io/merge=sum")
		if err := errors.Join(err, yaml.UnmarshalStrict([]byte(tc.spec), &spec)); err != nil {
			t.Fatal(err)
		}
		if got := asksFor(spec, route{parts: strings.Split(tc.path, "/")}, by); got != tc.want {
			t.Errorf("%s asks for %s of %s: %t", tc.spec, tc.path, tc.queue, got)
		}
	}
}

func TestARouteStaysWithinTheMetricsAPI(t *testing.T) {
	for _, tc := range []struct {
		verb, namespace, path string
		code                  int32
	}{
		{"get", "shop", "pods/*/requests", http.StatusOK},
		{"get", "shop", "pods/../secrets", http.StatusBadRequest},
		{"list", "..", "pods", http.StatusBadRequest},
		{"get", "shop", "pods/%2e%2e/x", http.StatusBadRequest},
		{"get", "shop", "pods//x", http.StatusNotFound},
		{"watch", "shop", "pods", http.StatusMethodNotAllowed},
		{"delete", "shop", "pods/web", http.StatusMethodNotAllowed},
	} {
		_, err := routeOf(&request.RequestInfo{Verb: tc.verb, Namespace: tc.namespace, Parts: strings.Split(tc.path, "/")})
		code := int32(http.StatusOK)
		if refusal, failed := errors.AsType[*apierrors.StatusError](err); failed {
			code = refusal.ErrStatus.Code
		}
		if code != tc.code {
			t.Errorf("%+v gives %d: %v", tc, code, err)
		}
	}
}

func TestAMemberWithoutAShareMayStillHaveAPart(t *testing.T) {
	user := bindingOf("web", v1alpha1.Assignment{Name: "a", Replicas: 4}, v1alpha1.Assignment{Name: "left", Leaving: 2})
	silent := errors.New("it is silent")
	if !mayHaveAPart("b", silent, user) || mayHaveAPart("b", errNoSeries, user) || !mayHaveAPart("left", errNoSeries, user) {
		t.Error("only a member that answers, has no series and runs no replicas is known to have no part")
	}
}
