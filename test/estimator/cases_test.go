package estimator_test

import (
	"fmt"
	"math/rand/v2"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/atoll-fleet/atoll/internal/sandbox"
)

const (
	caseLabel     = "case"
	gpu           = corev1.ResourceName("nvidia.com/gpu")
	priorityClass = "gold"
	runtimeClass  = "sandboxed"
)

// A trial is one case: a namespace, some nodes that only its pods select, and a workload.
type trial struct {
	*rand.Rand
	name     string
	nodes    []*corev1.Node
	others   []*corev1.Pod
	workload corev1.PodTemplateSpec
	quota    *corev1.ResourceQuotaSpec
	limits   []corev1.LimitRangeItem
}

func (c *trial) chance(percent int) bool { return c.IntN(100) < percent }

func pick[T any](c *trial, options ...T) T { return options[c.IntN(len(options))] }

func (c *trial) quantity(options ...string) resource.Quantity {
	return resource.MustParse(pick(c, options...))
}

// key is a topology key that no other case's nodes have.
func (c *trial) key(level string) string { return c.name + "/" + level }

func newTrial(seed uint64, number int) *trial {
	c := &trial{Rand: rand.New(rand.NewPCG(seed, uint64(number))), name: fmt.Sprintf("case-%03d", number)}
	for i := range 2 + c.IntN(4) {
		c.addNode(fmt.Sprint(c.name, "-node-", i))
	}
	c.workload.Labels = map[string]string{"app": "web"}
	c.drawResources(&c.workload.Spec)
	c.drawNodeRules(&c.workload.Spec)
	c.drawTopology(&c.workload.Spec)
	c.drawPolicies(&c.workload.Spec)
	return c
}

func (c *trial) addNode(name string) {
	n := sandbox.Node(name, corev1.ResourceList{
		corev1.ResourceCPU: c.quantity("2", "3500m", "4", "6"), corev1.ResourceMemory: c.quantity("4Gi", "6Gi", "16Gi"),
		corev1.ResourcePods: c.quantity("2", "4", "110", "110"), gpu: c.quantity("0", "1", "4"),
	})
	n.Labels[caseLabel], n.Labels["disk"] = c.name, pick(c, "ssd", "ssd", "hdd")
	if zone := c.IntN(3); c.chance(92) {
		n.Labels[c.key("zone")], n.Labels[c.key("region")] = fmt.Sprint(zone), fmt.Sprint(zone/2)
	}
	if c.chance(18) {
		effect := pick(c, corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute, corev1.TaintEffectPreferNoSchedule)
		n.Spec.Taints = []corev1.Taint{{Key: "dedicated", Value: pick(c, "web", "db"), Effect: effect}}
	}
	n.Spec.Unschedulable = c.chance(8)
	c.nodes = append(c.nodes, n)

	if c.chance(50) {
		container := corev1.Container{Name: "main", Image: "other", Resources: corev1.ResourceRequirements{
			Requests: corev1.ResourceList{corev1.ResourceCPU: c.quantity("0", "300m", "1500m"), corev1.ResourceMemory: c.quantity("0", "1Gi", "3Gi")},
		}}
		if c.chance(50) {
			container.Ports = []corev1.ContainerPort{c.port()}
		}
		c.others = append(c.others, &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: pick(c, c.name, metav1.NamespaceDefault), Name: "other-on-" + name},
			Spec: corev1.PodSpec{
				NodeName: name, Containers: []corev1.Container{container}, PriorityClassName: pick(c, "", priorityClass),
				Tolerations: []corev1.Toleration{{Operator: corev1.TolerationOpExists}},
			},
		})
	}
}

func (c *trial) port() corev1.ContainerPort {
	return corev1.ContainerPort{
		ContainerPort: 80, HostPort: 80, HostIP: pick(c, "", "", "192.0.2.1", "192.0.2.2"),
		Protocol: pick(c, corev1.ProtocolTCP, corev1.ProtocolTCP, corev1.ProtocolUDP),
	}
}

func (c *trial) container(name string, cpus ...string) corev1.Container {
	r := corev1.ResourceRequirements{Requests: corev1.ResourceList{}, Limits: corev1.ResourceList{}}
	state := func(name corev1.ResourceName, quantity resource.Quantity, limit string) {
		switch c.IntN(8) {
		case 0:
		case 1, 2:
			r.Limits[name] = quantity
		case 3, 4:
			r.Requests[name], r.Limits[name] = quantity, resource.MustParse(limit)
		default:
			r.Requests[name] = quantity
		}
	}
	state(corev1.ResourceCPU, c.quantity(cpus...), "2")
	state(corev1.ResourceMemory, c.quantity("256Mi", "1Gi", "1500Mi"), "2Gi")
	return corev1.Container{Name: name, Image: "web", Resources: r}
}

func (c *trial) drawResources(spec *corev1.PodSpec) {
	spec.Containers = []corev1.Container{c.container("main", "600m", "1", "1500m")}
	if c.chance(25) {
		spec.Containers = append(spec.Containers, c.container("second", "100m", "400m"))
	}
	if c.chance(12) {
		spec.Containers[0].Resources.Limits[gpu] = resource.MustParse("1")
	}
	for i := range pick(c, 0, 0, 0, 1, 2) {
		init := c.container(fmt.Sprint("init-", i), "200m", "500m", "1700m")
		if c.chance(50) {
			init.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
		}
		spec.InitContainers = append(spec.InitContainers, init)
	}
	if len(spec.Containers)+len(spec.InitContainers) == 1 && c.chance(20) {
		list := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("2")}
		spec.Resources = pick(c, &corev1.ResourceRequirements{Requests: list}, &corev1.ResourceRequirements{Limits: list})
	}
	if c.chance(12) {
		spec.RuntimeClassName = new(runtimeClass)
	}
	if c.chance(15) {
		port := c.port()
		if spec.HostNetwork = c.chance(30); spec.HostNetwork {
			port.HostPort = 0
		}
		spec.Containers[0].Ports = []corev1.ContainerPort{port}
	}
}

func (c *trial) drawNodeRules(spec *corev1.PodSpec) {
	spec.NodeSelector, spec.Affinity = map[string]string{caseLabel: c.name}, &corev1.Affinity{}
	if c.chance(10) {
		spec.NodeSelector["disk"] = "ssd"
	}
	if c.chance(15) {
		terms := []corev1.NodeSelectorTerm{
			{MatchExpressions: []corev1.NodeSelectorRequirement{{Key: c.key("zone"), Operator: pick(c, corev1.NodeSelectorOpNotIn, corev1.NodeSelectorOpGt), Values: []string{"0"}}}},
			{MatchFields: []corev1.NodeSelectorRequirement{{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpIn, Values: []string{c.nodes[0].Name}}}},
		}
		spec.Affinity.NodeAffinity = &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: terms[:1+c.IntN(2)]}}
	}
	if c.chance(40) {
		spec.Tolerations = []corev1.Toleration{pick(c,
			corev1.Toleration{Key: "dedicated", Value: "web"},
			corev1.Toleration{Key: "dedicated", Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule},
			corev1.Toleration{Key: corev1.TaintNodeUnschedulable, Operator: corev1.TolerationOpExists},
			corev1.Toleration{Operator: corev1.TolerationOpExists},
		)}
	}
}

func (c *trial) drawTopology(spec *corev1.PodSpec) {
	selector := func() *metav1.LabelSelector {
		return &metav1.LabelSelector{MatchLabels: map[string]string{"app": pick(c, "web", "web", "web", "web", "web", "nobody")}}
	}
	policies := []*corev1.NodeInclusionPolicy{nil, nil, new(corev1.NodeInclusionPolicyHonor), new(corev1.NodeInclusionPolicyIgnore)}
	spec.Affinity.PodAntiAffinity = &corev1.PodAntiAffinity{}
	for _, level := range []struct {
		key          string
		anti, spread int
	}{{corev1.LabelHostname, 18, 20}, {c.key("zone"), 8, 35}, {c.key("region"), 3, 8}} {
		if terms := &spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution; c.chance(level.anti) {
			*terms = append(*terms, corev1.PodAffinityTerm{TopologyKey: level.key, LabelSelector: selector()})
		}
		if c.chance(level.spread) {
			spec.TopologySpreadConstraints = append(spec.TopologySpreadConstraints, corev1.TopologySpreadConstraint{
				TopologyKey: level.key, MaxSkew: pick[int32](c, 1, 1, 2), WhenUnsatisfiable: corev1.DoNotSchedule, LabelSelector: selector(),
				MinDomains:         pick(c, nil, nil, nil, new(int32(2)), new(int32(3))),
				NodeAffinityPolicy: pick(c, policies...), NodeTaintsPolicy: pick(c, policies...),
			})
		}
	}
}

func (c *trial) drawPolicies(spec *corev1.PodSpec) {
	if c.chance(30) {
		spec.PriorityClassName = priorityClass
	}
	if c.chance(20) {
		spec.ActiveDeadlineSeconds = new(int64(3600))
	}
	if c.chance(30) {
		c.limits = []corev1.LimitRangeItem{{
			Type:           corev1.LimitTypeContainer,
			DefaultRequest: corev1.ResourceList{corev1.ResourceCPU: c.quantity("400m", "900m"), corev1.ResourceMemory: c.quantity("512Mi", "2Gi")},
			Default:        corev1.ResourceList{corev1.ResourceCPU: c.quantity("1", "2", "2"), corev1.ResourceMemory: resource.MustParse("2Gi")},
		}}
		if c.chance(20) {
			c.limits = append(c.limits, corev1.LimitRangeItem{Type: corev1.LimitTypePod, Max: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("3")}})
		}
	}
	if !c.chance(30) {
		return
	}
	c.quota = &corev1.ResourceQuotaSpec{Hard: pick(c,
		corev1.ResourceList{corev1.ResourcePods: c.quantity("2", "4")},
		corev1.ResourceList{corev1.ResourceCPU: c.quantity("3", "5")},
		corev1.ResourceList{corev1.ResourceRequestsMemory: c.quantity("4Gi", "7Gi"), corev1.ResourcePods: resource.MustParse("5")},
		corev1.ResourceList{corev1.ResourceLimitsCPU: c.quantity("4", "7")},
	)}
	switch c.IntN(4) {
	case 0:
		c.quota.Scopes = []corev1.ResourceQuotaScope{pick(c,
			corev1.ResourceQuotaScopeTerminating, corev1.ResourceQuotaScopeNotTerminating, corev1.ResourceQuotaScopeNotBestEffort)}
	case 1:
		c.quota.ScopeSelector = &corev1.ScopeSelector{MatchExpressions: []corev1.ScopedResourceSelectorRequirement{{
			ScopeName: corev1.ResourceQuotaScopePriorityClass, Values: []string{priorityClass},
			Operator: pick(c, corev1.ScopeSelectorOpIn, corev1.ScopeSelectorOpNotIn),
		}}}
	}
}
