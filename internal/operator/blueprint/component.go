package blueprint

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/operator/credentials"
)

// secretsAnnotation is a hash of what a pod mounts, so that a change in that replaces the pod.
const secretsAnnotation = "atoll.io/secrets"

// nonRoot is the user of Atoll's image. Upstream's images name none, and need none in particular.
const nonRoot = 65532

// An Object is a typed object of the host's API.
type Object interface {
	metav1.Object
	runtime.Object
}

// A Component is one step of a start or an upgrade.
type Component struct {
	Name     v1alpha1.ComponentName
	Replicas int32
	Image    string
	// Version is empty for the manager, whose image need not tell it.
	Version string
	// Workload is a Deployment or a StatefulSet, and Companions are what it needs beforehand.
	Workload   Object
	Companions []Object
}

// Components returns the hub's components, each after those that it depends on.
func (h Hub) Components() []Component {
	components := []Component{h.apiServer(), h.controllers(), h.manager(), h.autoscaler()}
	if h.Spec.Etcd.External == nil {
		components = slices.Insert(components, 0, h.etcd())
	}
	return components
}

// Risks reports whether a renewal would now cost etcd its quorum. Before Kubernetes 1.37, a
// StatefulSet replaces its last pod although another is down. Other changes may be the cure.
func (c Component) Risks(found Object) bool {
	is, isSet := found.(*appsv1.StatefulSet)
	wanted, wantsSet := c.Workload.(*appsv1.StatefulSet)
	return c.Name == v1alpha1.ComponentEtcd && isSet && wantsSet && is.Status.UpdatedReplicas == 3 && is.Status.ReadyReplicas == 2 &&
		is.Spec.Template.Annotations[secretsAnnotation] != wanted.Spec.Template.Annotations[secretsAnnotation]
}

// A program is what sets one component's pods apart from another's.
type program struct {
	name     v1alpha1.ComponentName
	version  string
	replicas int32
	settings v1alpha1.ComponentSettings
	// cpu and memory are the default requests.
	cpu, memory string
	main        corev1.Container
	init        []corev1.Container
	volumes     []corev1.Volume
}

// mount puts a Secret at a path of the container, which is one of the program's.
func (p *program) mount(container *corev1.Container, volume, secret, path string) {
	p.volumes = append(p.volumes, corev1.Volume{Name: volume, VolumeSource: corev1.VolumeSource{
		Secret: &corev1.SecretVolumeSource{SecretName: secret, DefaultMode: new(int32(0o440))},
	}})
	container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: volume, MountPath: path, ReadOnly: true})
}

const credentialsPath = "/etc/atoll/credentials"

func credential(file string) string { return credentialsPath + "/" + file }

func (h Hub) template(p program) corev1.PodTemplateSpec {
	p.mount(&p.main, "credentials", h.SecretName(credentials.Holder(p.name)), credentialsPath)
	p.main.Name, p.main.Args = string(p.name), append(p.main.Args, p.settings.ExtraArgs...)
	resources := cmp.Or(p.settings.Resources, &v1alpha1.ComponentResources{
		Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(p.cpu), corev1.ResourceMemory: resource.MustParse(p.memory)},
	})
	scheduling := cmp.Or(p.settings.Scheduling, &v1alpha1.ComponentScheduling{})
	pod := corev1.PodSpec{
		InitContainers:   p.init,
		Containers:       []corev1.Container{p.main},
		Volumes:          p.volumes,
		ImagePullSecrets: h.Spec.ImagePullSecrets,
		// No pod has any business with the host's API, and etcd would take a Service's ETCD_* variables for its flags.
		AutomountServiceAccountToken: new(false),
		EnableServiceLinks:           new(false),
		SecurityContext: &corev1.PodSecurityContext{
			RunAsNonRoot: new(true), RunAsUser: new(int64(nonRoot)), RunAsGroup: new(int64(nonRoot)),
			FSGroup: new(int64(nonRoot)), FSGroupChangePolicy: new(corev1.FSGroupChangeOnRootMismatch),
			SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
		NodeSelector:              scheduling.NodeSelector,
		Affinity:                  cmp.Or(scheduling.Affinity, h.apart(p.name, scheduling.TopologySpreadConstraints)),
		Tolerations:               scheduling.Tolerations,
		TopologySpreadConstraints: h.spread(p.name, scheduling.TopologySpreadConstraints),
		PriorityClassName:         scheduling.PriorityClassName,
	}
	for _, containers := range [][]corev1.Container{pod.InitContainers, pod.Containers} {
		for i := range containers {
			c := &containers[i]
			c.Resources = corev1.ResourceRequirements{Requests: resources.Requests, Limits: resources.Limits}
			c.TerminationMessagePolicy = corev1.TerminationMessageFallbackToLogsOnError
			c.SecurityContext = cmp.Or(c.SecurityContext, confined())
		}
	}
	mounted := map[string]credentials.Files{}
	for _, volume := range p.volumes {
		mounted[volume.Name] = h.Secrets[volume.Secret.SecretName]
	}
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: h.labels(p.name), Annotations: map[string]string{secretsAnnotation: Digest(mounted)}},
		Spec:       pod,
	}
}

func confined(capabilities ...corev1.Capability) *corev1.SecurityContext {
	return &corev1.SecurityContext{
		AllowPrivilegeEscalation: new(false), ReadOnlyRootFilesystem: new(true),
		Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}, Add: capabilities},
	}
}

// apart is the default way to spread pods. Constraints would not do: with one on zones, the
// scheduler heeds none at all on nodes that have no zone.
func (h Hub) apart(component v1alpha1.ComponentName, asked []corev1.TopologySpreadConstraint) *corev1.Affinity {
	if len(asked) > 0 {
		return nil
	}
	var terms []corev1.WeightedPodAffinityTerm
	for _, key := range []string{corev1.LabelHostname, corev1.LabelTopologyZone} {
		terms = append(terms, corev1.WeightedPodAffinityTerm{Weight: 100, PodAffinityTerm: corev1.PodAffinityTerm{
			TopologyKey: key, LabelSelector: &metav1.LabelSelector{MatchLabels: h.selector(component)},
		}})
	}
	return &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{PreferredDuringSchedulingIgnoredDuringExecution: terms}}
}

func (h Hub) spread(component v1alpha1.ComponentName, asked []corev1.TopologySpreadConstraint) []corev1.TopologySpreadConstraint {
	constraints := slices.Clone(asked)
	for i := range constraints {
		constraints[i].LabelSelector = cmp.Or(constraints[i].LabelSelector, &metav1.LabelSelector{MatchLabels: h.selector(component)})
	}
	return constraints
}

// Digest returns a short hash of a value's JSON.
func Digest[T any](value T) string {
	data, _ := json.Marshal(value) // It is of the API's types.
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:12])
}

// probe sets a container's probes. It may take five minutes to start, as on a large hub, before liveness is judged.
func probe(c *corev1.Container, scheme corev1.URIScheme, port, live, ready string) {
	get := func(path string, period, failures int32) *corev1.Probe {
		return &corev1.Probe{
			ProbeHandler:  corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Scheme: scheme, Port: intstr.FromString(port), Path: path}},
			PeriodSeconds: period, TimeoutSeconds: 10, FailureThreshold: failures,
		}
	}
	c.StartupProbe, c.LivenessProbe, c.ReadinessProbe = get(live, 2, 150), get(live, 10, 8), get(ready, 2, 3)
}

func fromField(variable, path string) []corev1.EnvVar {
	return []corev1.EnvVar{{Name: variable, ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: path}}}}
}

func (h Hub) component(p program, workload Object, companions ...Object) Component {
	budget := &policyv1.PodDisruptionBudget{ObjectMeta: h.meta(p.name), Spec: policyv1.PodDisruptionBudgetSpec{
		Selector:                   &metav1.LabelSelector{MatchLabels: h.selector(p.name)},
		MaxUnavailable:             new(intstr.FromInt32(1)),
		UnhealthyPodEvictionPolicy: new(policyv1.AlwaysAllow),
	}}
	return Component{Name: p.name, Replicas: p.replicas, Image: p.main.Image, Version: p.version, Workload: workload, Companions: append(companions, budget)}
}

func (h Hub) deployment(p program) Component {
	return h.component(p, &appsv1.Deployment{ObjectMeta: h.meta(p.name), Spec: appsv1.DeploymentSpec{
		Replicas: &p.replicas,
		Selector: &metav1.LabelSelector{MatchLabels: h.selector(p.name)},
		Template: h.template(p),
		// One of several may go first, or a rule of one pod to a node could leave no room for a new one.
		Strategy: appsv1.DeploymentStrategy{Type: appsv1.RollingUpdateDeploymentStrategyType, RollingUpdate: &appsv1.RollingUpdateDeployment{
			MaxSurge: new(intstr.FromInt32(1)), MaxUnavailable: new(intstr.FromInt32(min(1, p.replicas/2))),
		}},
	}})
}

// statefulSet gives each pod a DNS name, which resolves before the pod is ready: it is not ready until it has been reached.
func (h Hub) statefulSet(p program, claims ...corev1.PersistentVolumeClaim) Component {
	service := &corev1.Service{ObjectMeta: h.meta(p.name), Spec: corev1.ServiceSpec{
		ClusterIP: corev1.ClusterIPNone, PublishNotReadyAddresses: true, Selector: h.selector(p.name),
	}}
	for _, port := range p.main.Ports {
		service.Spec.Ports = append(service.Spec.Ports, corev1.ServicePort{Name: port.Name, Port: port.ContainerPort, TargetPort: intstr.FromString(port.Name)})
	}
	return h.component(p, &appsv1.StatefulSet{ObjectMeta: h.meta(p.name), Spec: appsv1.StatefulSetSpec{
		Replicas:    &p.replicas,
		Selector:    &metav1.LabelSelector{MatchLabels: h.selector(p.name)},
		Template:    h.template(p),
		ServiceName: service.Name,
		// Pods start together, as etcd's quorum needs. They are still replaced one by one.
		PodManagementPolicy:  appsv1.ParallelPodManagement,
		VolumeClaimTemplates: claims,
		PersistentVolumeClaimRetentionPolicy: &appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{
			WhenDeleted: appsv1.RetainPersistentVolumeClaimRetentionPolicyType, WhenScaled: appsv1.RetainPersistentVolumeClaimRetentionPolicyType,
		},
	}}, service)
}
