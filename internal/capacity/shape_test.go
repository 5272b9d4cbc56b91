package capacity

import (
	"math"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// list reads "cpu=1 memory=2Gi".
func list(text string) corev1.ResourceList {
	out := corev1.ResourceList{}
	for field := range strings.FieldsSeq(text) {
		name, quantity, _ := strings.Cut(field, "=")
		out[corev1.ResourceName(name)] = resource.MustParse(quantity)
	}
	return out
}

func shapeOf(requests string) *Shape {
	return NewShape(v1alpha1.Requirements{Requests: list(requests)})
}

func container(requests, limits string) corev1.Container {
	return corev1.Container{Resources: corev1.ResourceRequirements{Requests: list(requests), Limits: list(limits)}}
}

func TestRequirementsOf(t *testing.T) {
	type containers = []corev1.Container
	app := containers{container("cpu=1 memory=1Gi", "")}
	sidecar := container("cpu=500m", "")
	sidecar.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
	for name, e := range map[string]struct {
		spec corev1.PodSpec
		want string
	}{
		"nothing":                     {corev1.PodSpec{Containers: containers{{}}}, ""},
		"containers add up":           {corev1.PodSpec{Containers: containers{app[0], app[0]}}, "cpu=2 memory=2Gi"},
		"an init container is a peak": {corev1.PodSpec{Containers: app, InitContainers: containers{container("cpu=3 memory=1Mi", "")}}, "cpu=3 memory=1Gi"},
		"a sidecar adds":              {corev1.PodSpec{Containers: app, InitContainers: containers{sidecar}}, "cpu=1500m memory=1Gi"},
		"also to a later peak":        {corev1.PodSpec{Containers: app, InitContainers: containers{sidecar, container("", "cpu=2")}}, "cpu=2500m memory=1Gi"},
		"overhead adds":               {corev1.PodSpec{Containers: app, Overhead: list("cpu=250m")}, "cpu=1250m memory=1Gi"},
		"limits stand in":             {corev1.PodSpec{Containers: containers{container("cpu=1", "cpu=2 nvidia.com/gpu=1")}}, "cpu=1 nvidia.com/gpu=1"},
		"but not for a zero":          {corev1.PodSpec{Containers: containers{container("cpu=0", "cpu=2")}}, "cpu=0"},
		"the pod's own requests":      {corev1.PodSpec{Containers: app, Resources: &corev1.ResourceRequirements{Requests: list("cpu=4")}}, "cpu=4 memory=1Gi"},
		"the pod's own limits": {
			corev1.PodSpec{Containers: containers{container("cpu=1", "")}, Resources: &corev1.ResourceRequirements{Limits: list("cpu=4 memory=2Gi")}},
			"cpu=1 memory=2Gi",
		},
	} {
		before := e.spec.DeepCopy()
		if got := RequirementsOf("shop", &corev1.PodTemplateSpec{Spec: e.spec}).Requests; !equality.Semantic.DeepEqual(got, list(e.want)) {
			t.Errorf("%s: got %v, want %s", name, got, e.want)
		}
		if !equality.Semantic.DeepEqual(before, &e.spec) {
			t.Errorf("%s: the spec was changed", name)
		}
	}
}

func TestExceeds(t *testing.T) {
	base := shapeOf("cpu=1 memory=1Gi")
	for name, e := range map[string]struct {
		shape *Shape
		want  bool
	}{
		"the same, spelt otherwise": {shapeOf("cpu=1000m memory=1024Mi"), false},
		"smaller":                   {shapeOf("cpu=500m"), false},
		"larger in one resource":    {shapeOf("cpu=500m memory=2Gi"), true},
		"a new resource":            {shapeOf("nvidia.com/gpu=1"), true},
		"a new selector":            {NewShape(v1alpha1.Requirements{NodeSelector: map[string]string{"disk": "ssd"}}), true},
	} {
		if got := e.shape.Exceeds(base); got != e.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestPrice(t *testing.T) {
	shape := shapeOf("cpu=500m memory=2Gi nvidia.com/gpu=1 ephemeral-storage=1Gi")
	if price := shape.Price(nil); price != nil {
		t.Errorf("without a cost, the price is %v", *price)
	}
	cost := &v1alpha1.Cost{Hourly: map[corev1.ResourceName]v1alpha1.Price{"cpu": "0.04", "memory": "0.005", "nvidia.com/gpu": "2"}}
	if got := *shape.Price(cost); math.Abs(got-2.03) > 1e-9 {
		t.Errorf("got %v, want 2.03", got)
	}
}
