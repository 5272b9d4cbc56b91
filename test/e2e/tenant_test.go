package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// A tenant has the built-in admin role in the scene's namespace, and no other right.
type tenant struct{ team }

func newTenant(t *testing.T) tenant {
	s := tenant{parallelTeam(t)}
	s.kubectl(hub, "create", "rolebinding", "tenant", "--clusterrole=admin", "--user="+s.namespace)
	s.eventually("the tenant may write policies", func() error {
		out := s.try("auth", "can-i", "create", "propagationpolicies.atoll.io")
		return expect(out.code == 0, "%+v", out)
	})
	return s
}

// try runs kubectl against the hub as the tenant.
func (s tenant) try(args ...string) output {
	return s.run(fleet.Kubectl(), s.flags(hub, append(args, "--as="+s.namespace))...)
}

func (s tenant) tryToCreate(apiVersion, kind, name, fields string) output {
	s.Helper()
	file := filepath.Join(s.TempDir(), "object.yaml")
	s.must(os.WriteFile(file, fmt.Appendf(nil, "apiVersion: %s\nkind: %s\nmetadata: {name: %s}\n%s", apiVersion, kind, name, fields), 0o600))
	return s.try("create", "-f", file)
}

func (s tenant) write(apiVersion, kind, name, format string, args ...any) teamObject {
	s.Helper()
	out := s.tryToCreate(apiVersion, kind, name, fmt.Sprintf(format, args...))
	s.assert(out.code == 0, "the tenant cannot create a %s: %+v", kind, out)
	return s.own(apiVersion, kind, s.namespace, name)
}

func (s tenant) assertRefused(out output, texts ...string) {
	s.Helper()
	s.assert(out.code != 0, "the tenant was not refused: %+v", out)
	s.assertContains(out.stderr, texts...)
}

func TestTenantPlacesAnApplicationInItsOwnNamespaceOnly(t *testing.T) {
	s := newTenant(t)
	neighbor := newTeam(alone(t))
	theirs := []teamObject{neighbor.configMap("settings"), neighbor.deployment("web", "", "")}

	policy := s.write(v1alpha1.GroupVersion.String(), "PropagationPolicy", "all",
		"spec: {resourceSelectors: [%s {apiVersion: v1, kind: Pod}], clusterNames: [region-a]}", allDeployments)
	settings := s.write("v1", "ConfigMap", "settings", "data: {color: blue}")
	web := s.write("apps/v1", "Deployment", "web", "spec: {selector: {matchLabels: {app: web}}, %s}", s.template("web", firstImage, s.mounting("settings")))
	s.awaitAllIn([]teamObject{web, settings}, a)
	policy.awaitMatched(web)
	for _, o := range theirs {
		o.assertIn()
	}
	s.assertContains(s.try("get", "resourcebindings").stdout, "web-deployment")
	s.assertContains(s.try("rollout", "status", "deployment/web").stdout, "successfully rolled out")

	// A stamp on the source says nothing about whose its copies are.
	s.assert(s.try("annotate", "configmap/settings", v1alpha1.BindingAnnotation+"="+neighbor.namespace+"/settings-configmap", "edited=once").code == 0, "the edit failed")
	settings.awaitField(a, ".metadata.annotations.edited", "once")
	settings.assertField(a, `.metadata.annotations.atoll\.io/binding`, s.namespace+"/settings-configmap")

	privileged := s.write("v1", "Pod", "privileged", "spec: {containers: [{name: main, image: %q, securityContext: {privileged: true}}]}", firstImage)
	privileged.awaitReason(string(v1alpha1.CopyRefused), "PodSecurity", "baseline")
	privileged.assertIn()
}

func TestTenantGainsNoRightsThroughPolicies(t *testing.T) {
	s := newTenant(t)
	const quota, rbac = "{apiVersion: v1, kind: ResourceQuota}", "rbac.authorization.k8s.io/v1"
	const relabel = "rules: [{labels: {set: {edited: once}}}]"
	for _, c := range []struct{ kind, selectors, fields, refusal string }{
		{"PropagationPolicy", allConfigMaps + quota, "", "resourcequotas in the namespace " + s.namespace},
		{"PropagationPolicy", "{apiVersion: v1, kind: Namespace}", "", "to select Namespace"},
		{"PropagationPolicy", "{apiVersion: " + rbac + ", kind: ClusterRoleBinding}", "", "to select ClusterRoleBinding"},
		{"PropagationPolicy", "{apiVersion: v1, kind: Secret, namespace: default}", "", "only in its own namespace"},
		{"ClusterPropagationPolicy", allConfigMaps, "", "forbidden"},
		{"OverridePolicy", "{apiVersion: " + rbac + ", kind: RoleBinding}", relabel, "ClusterOverridePolicy"},
		{"OverridePolicy", quota, relabel, "ClusterOverridePolicy"},
		{"ClusterOverridePolicy", allConfigMaps, relabel, "forbidden"},
	} {
		s.assertRefused(s.tryToCreate(v1alpha1.GroupVersion.String(), c.kind, s.namespace, fmt.Sprintf("spec: {resourceSelectors: [%s], %s}", c.selectors, c.fields)), c.refusal)
	}

	// An administrator's policy can be neither widened nor turned to another use.
	limits := s.submit("v1", "ResourceQuota", "limits", `spec: {hard: {secrets: "10"}}`)
	s.policy("limits", quota, "clusterNames: [region-a]")
	limits.awaitIn(a)
	s.assertRefused(s.try("patch", "propagationpolicy/limits", "--type=merge", `--patch={"spec": {"clusterNames": ["region-b"]}}`), "resourcequotas")
	s.assertRefused(s.try("delete", "resourcebinding/limits-resourcequota"), "forbidden")
	s.assertRefused(s.try("patch", "resourcebinding/limits-resourcequota", "--type=merge", `--patch={"spec": {"clusters": []}}`), "forbidden")

	for _, request := range [][]string{
		{"create", "resourceinterpreters.atoll.io"}, {"create", "pendingremovals.atoll.io"}, {"patch", "clusterregistrations.atoll.io"},
		{"get", "secrets", "-n", v1alpha1.SystemNamespace}, {"list", "resourcebindings.atoll.io", "-n", v1alpha1.SystemNamespace},
	} {
		out := s.try(append([]string{"auth", "can-i"}, request...)...)
		s.assert(out.stdout == "no\n", "may the tenant %v? %+v", request, out)
	}
}
