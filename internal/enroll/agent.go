package enroll

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/wait"
	appsv1apply "k8s.io/client-go/applyconfigurations/apps/v1"
	corev1apply "k8s.io/client-go/applyconfigurations/core/v1"
	metav1apply "k8s.io/client-go/applyconfigurations/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

const (
	// agentReplicas has one stand by, or the loss of a node would be the loss of the member.
	agentReplicas   = 2
	agentHealthPort = 8081
	agentUser       = 65532

	agentTimeout = 30 * time.Second
)

// AgentName returns the name of the agent's Deployment and Secret in a member of the hub with that ID.
func AgentName(hubID string) string { return "atoll-agent-" + hubID }

// An agent is what a member behind a tunnel has beside the hub's account, as
// which it runs. That account's binding owns it.
type agent struct{ account }

func (a agent) meta() metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: v1alpha1.SystemNamespace, Name: AgentName(a.hubID)}
}

func (a agent) parts() []client.Object {
	return []client.Object{&appsv1.Deployment{ObjectMeta: a.meta()}, &corev1.Secret{ObjectMeta: a.meta()}}
}

// storeKubeconfig gives the agent its way to the hub. It returns the Secret if that is new.
func (a agent) storeKubeconfig(ctx context.Context, binding *rbacv1.ClusterRoleBinding, kubeconfig []byte) ([]client.Object, error) {
	secret := &corev1.Secret{ObjectMeta: a.meta()}
	return a.write(ctx, "Secret", secret, func() {
		secret.OwnerReferences, secret.Data = ownedBy(binding), map[string][]byte{v1alpha1.KubeconfigKey: kubeconfig}
	})
}

// server returns the hub's address as an earlier join gave it to the agent, if any did.
func (a agent) server(ctx context.Context) (string, error) {
	secret := &corev1.Secret{ObjectMeta: a.meta()}
	if err := a.cluster.Get(ctx, client.ObjectKeyFromObject(secret), secret); err != nil || !a.made(secret) {
		return "", client.IgnoreNotFound(err)
	}
	// Joining again is how a damaged one is mended.
	if config, err := clientcmd.Load(secret.Data[v1alpha1.KubeconfigKey]); err == nil {
		for _, cluster := range config.Clusters {
			return cluster.Server, nil
		}
	}
	return "", nil
}

// deploy applies the Deployment, and so keeps what others have added to it. It returns it if it is new.
func (a agent) deploy(ctx context.Context, binding *rbacv1.ClusterRoleBinding, member, image string) ([]client.Object, error) {
	present := &appsv1.Deployment{ObjectMeta: a.meta()}
	err := client.IgnoreNotFound(a.cluster.Get(ctx, client.ObjectKeyFromObject(present), present))
	if present.UID != "" && !a.made(present) {
		err = errForeign
	}
	wanted := a.deployment(binding, member, image)
	if err == nil {
		err = a.cluster.Apply(ctx, wanted, client.ForceOwnership)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("write Deployment %s: %w", present.Name, err)
	case present.UID != "":
		return nil, nil
	}
	present.UID = *wanted.UID
	return []client.Object{present}, nil
}

func (a agent) deployment(binding *rbacv1.ClusterRoleBinding, member, image string) *appsv1apply.DeploymentApplyConfiguration {
	name, owner := AgentName(a.hubID), ownedBy(binding)[0]
	labels := map[string]string{"app.kubernetes.io/name": "atoll-agent", enrolledByLabel: a.hubID}
	selector := metav1apply.LabelSelector().WithMatchLabels(labels)
	container := corev1apply.Container().WithName("agent").WithImage(image).
		WithArgs("agent", member, "--hub-secret="+name, "--health-probe-bind-address=:"+strconv.Itoa(agentHealthPort)).
		WithReadinessProbe(corev1apply.Probe().WithPeriodSeconds(2).
			WithHTTPGet(corev1apply.HTTPGetAction().WithPath("/readyz").WithPort(intstr.FromInt32(agentHealthPort)))).
		WithResources(corev1apply.ResourceRequirements().
			WithRequests(corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("10m"), corev1.ResourceMemory: resource.MustParse("64Mi")})).
		WithSecurityContext(corev1apply.SecurityContext().WithAllowPrivilegeEscalation(false).WithReadOnlyRootFilesystem(true).
			WithCapabilities(corev1apply.Capabilities().WithDrop("ALL")))
	pod := corev1apply.PodSpec().WithContainers(container).WithServiceAccountName(a.name).WithAutomountServiceAccountToken(true).
		WithNodeSelector(map[string]string{corev1.LabelOSStable: string(corev1.Linux)}).
		WithSecurityContext(corev1apply.PodSecurityContext().WithRunAsNonRoot(true).WithRunAsUser(agentUser).
			WithSeccompProfile(corev1apply.SeccompProfile().WithType(corev1.SeccompProfileTypeRuntimeDefault))).
		WithTopologySpreadConstraints(corev1apply.TopologySpreadConstraint().WithLabelSelector(selector).
			WithTopologyKey(corev1.LabelHostname).WithMaxSkew(1).WithWhenUnsatisfiable(corev1.ScheduleAnyway))
	return appsv1apply.Deployment(name, v1alpha1.SystemNamespace).WithLabels(labels).
		WithOwnerReferences(metav1apply.OwnerReference().WithAPIVersion(owner.APIVersion).WithKind(owner.Kind).WithName(owner.Name).WithUID(owner.UID)).
		WithSpec(appsv1apply.DeploymentSpec().WithReplicas(agentReplicas).WithSelector(selector).
			WithTemplate(corev1apply.PodTemplateSpec().WithLabels(labels).WithSpec(pod)))
}

// awaitReady waits for a pod that is ready, which it is once it has reached a manager.
func (a agent) awaitReady(ctx context.Context) error {
	deployment := &appsv1.Deployment{ObjectMeta: a.meta()}
	err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, agentTimeout, true, func(ctx context.Context) (bool, error) {
		err := a.cluster.Get(ctx, client.ObjectKeyFromObject(deployment), deployment)
		return deployment.Status.ReadyReplicas > 0, err
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("no agent was ready within %s: check --agent-image, --hub-server and the manager's --api-bind-address", agentTimeout)
	}
	return err
}

// remove takes the agent away, and leaves the account.
func (a agent) remove(ctx context.Context) error {
	parts, err := a.existing(ctx, a.parts())
	for _, part := range parts {
		err = errors.Join(err, deleteExactly(ctx, a.cluster, part))
	}
	return err
}
