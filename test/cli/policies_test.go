package cli_test

import (
	"fmt"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/cli"
	"github.com/atoll-fleet/atoll/internal/install"
	"github.com/atoll-fleet/atoll/internal/manifest"
)

const (
	propagation        = "PropagationPolicy"
	clusterPropagation = "ClusterPropagationPolicy"
	override           = v1alpha1.OverridePolicyKind
	clusterOverride    = v1alpha1.ClusterOverridePolicyKind

	deployments = "{apiVersion: apps/v1, kind: Deployment}"
	secrets     = "{apiVersion: v1, kind: Secret}"
	roles       = "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role}"
)

func TestBadOverridesAreRefusedWithTheFieldNamed(t *testing.T) {
	cases := map[string]string{
		"images: [{container: a}]":                                        "spec.rules[0].images[0]",
		"images: [{container: a, path: /spec/image, tag: v}]":             "spec.rules[0].images[0].path",
		"images: [{path: /metadata/name, tag: v}]":                        "spec.rules[0].images[0].path",
		"env: [{name: A}]":                                                "spec.rules[0].env[0]",
		"env: [{name: A, value: a, remove: true}]":                        "spec.rules[0].env[0]",
		"env: [{name: A=B, value: a}]":                                    "spec.rules[0].env[0].name",
		"args: [{container: a}]":                                          "spec.rules[0].args[0]",
		"labels: {set: {atoll.io/hub: x}}":                                "spec.rules[0].labels.set",
		"annotations: {remove: [atoll.io/digest]}":                        "spec.rules[0].annotations.remove",
		"jsonPatch: [{op: append, path: /spec/a}]":                        "spec.rules[0].jsonPatch[0].op",
		"jsonPatch: [{op: copy, path: /spec/a}]":                          "spec.rules[0].jsonPatch[0].from",
		"jsonPatch: [{op: add, path: /spec/a}]":                           "jsonPatch[*].value",
		"jsonPatch: [{op: add, path: /spec/a, value: null}]":              "jsonPatch[*].value",
		"jsonPatch: [{op: remove, path: /spec/a, value: 1}]":              "jsonPatch[*].value",
		"clusterSelector: {matchExpressions: [{key: k, operator: Near}]}": "spec.rules[0].clusterSelector",
	}
	for _, path := range []string{
		"", "/", "spec", "/apiVersion", "/kind", "/metadata", "/metadata/name", "/metadata/namespace", "/metadata/finalizers/0",
		"/metadata/labels", "/metadata/labels/atoll.io~1hub", "/metadata/annotations/atoll.io~1digest", "/status", "/status/replicas",
	} {
		cases[fmt.Sprintf("jsonPatch: [{op: remove, path: %q}]", path)] = "spec.rules[0].jsonPatch[0].path"
		cases[fmt.Sprintf("jsonPatch: [{op: move, from: %q, path: /spec/a}]", path)] = "spec.rules[0].jsonPatch[0].from"
	}
	for _, patch := range []string{
		"[]", "{kind: Role}", "{apiVersion: v2}", "{status: null}", "{metadata: null}", "{metadata: {namespace: bank}}", "{metadata: {name: null}}",
		"{metadata: {labels: null}}", "{metadata: {ownerReferences: []}}", "{metadata: {labels: {atoll.io/hub: null}}}",
	} {
		cases["mergePatch: "+patch] = "].mergePatch: "
	}
	awaitAdmission(t)
	for _, kind := range []string{override, clusterOverride} {
		for rule, field := range cases {
			t.Run(kind+" "+rule, func(t *testing.T) {
				_, err := submit(t, kind, "o", "resourceSelectors: ["+deployments+"], rules: [{"+rule+"}]")
				expectRefusal(t, err, field)
			})
		}
	}
}

// awaitAdmission waits out the moment in which a hub has stored its admission policies and not yet loaded them.
func awaitAdmission(t *testing.T) {
	t.Helper()
	eventually(t, "admission policies are in force", func() bool {
		_, err := submit(t, override, "o", "resourceSelectors: ["+deployments+"], rules: [{mergePatch: {kind: Role}}]")
		return apierrors.IsInvalid(err)
	})
}

func TestBadPoliciesAreRefusedWithTheFieldNamed(t *testing.T) {
	const good, bad = "resourceSelectors: [" + deployments + "], ", "{matchExpressions: [{key: k, operator: In}]}"
	awaitAdmission(t)
	for _, c := range []struct{ kind, spec, field string }{
		{propagation, "", "spec.resourceSelectors"},
		{propagation, "resourceSelectors: [{apiVersion: v1, kind: Secret, namespace: bank}]", "spec.resourceSelectors"},
		{propagation, "resourceSelectors: [{apiVersion: v1, kind: Secret, name: a, labelSelector: {}}]", "spec.resourceSelectors[0].labelSelector"},
		{propagation, "resourceSelectors: [{apiVersion: v1, kind: Secret, labelSelector: " + bad + "}]", "spec.resourceSelectors[0].labelSelector"},
		{propagation, "resourceSelectors: [{apiVersion: apps/v1, kind: deployment}]", "spec.resourceSelectors[0].kind"},
		{clusterPropagation, "resourceSelectors: [{apiVersion: apps/v1, kind: deployment}]", "spec.resourceSelectors[0].kind"},
		{override, "rules: [{}], resourceSelectors: [{apiVersion: apps/v1, kind: deployment}]", "spec.resourceSelectors[0].kind"},
		{clusterOverride, "rules: [{}], resourceSelectors: [{apiVersion: apps/v1, kind: deployment}]", "spec.resourceSelectors[0].kind"},
		{propagation, good + "adopt: Sometimes", "spec.adopt"},
		{clusterPropagation, "resourceSelectors: [{apiVersion: v1, kind: '*'}]", "spec.resourceSelectors[0].kind"},
		{clusterPropagation, good + "placementStrategy: Weighted", "spec.weights"},
		{clusterPropagation, good + "rollout: {stages: [{name: a, soak: long}]}", "spec.rollout.stages[0].soak"},
		{clusterPropagation, good + "rollout: {stages: [{name: a, clusterSelector: " + bad + "}]}", "spec.rollout.stages[0].clusterSelector"},
		{override, "rules: [{}]", "spec.resourceSelectors"},
		{override, good, "spec.rules"},
		{override, "rules: [{}], resourceSelectors: [{apiVersion: v1, kind: Secret, namespace: bank}]", "spec.resourceSelectors"},
		{override, "rules: [{}], resourceSelectors: [" + roles + "]", "spec.resourceSelectors"},
		{override, "rules: [{}], resourceSelectors: [{apiVersion: v1, kind: ResourceQuota}]", "spec.resourceSelectors"},
		{override, "rules: [{}], resourceSelectors: [{apiVersion: v1, kind: LimitRange}]", "spec.resourceSelectors"},
		{override, "rules: [{}], resourceSelectors: [{apiVersion: atoll.io/v1alpha1, kind: FleetQuota}]", "spec.resourceSelectors"},
		{"ResourceInterpreter", "target: {apiVersion: v1, kind: A}, customizations: {retention: {luaScript: ''}}", "spec.customizations.retention.luaScript"},
	} {
		t.Run(c.kind+" "+c.spec, func(t *testing.T) {
			_, err := submit(t, c.kind, "p", c.spec)
			expectRefusal(t, err, c.field)
		})
	}
}

func TestTheLargestOverrideIsAccepted(t *testing.T) {
	rule := "{clusterSelector: {matchExpressions: [{key: k, operator: Exists}]}, command: [{set: []}], " +
		"mergePatch: {metadata: {labels: {a: null}}, spec: {a: null}}, jsonPatch: [{op: test, path: /kind, value: Deployment}, " +
		"{op: copy, from: /metadata/name, path: /metadata/labels/a}" + strings.Repeat(", {op: add, path: /statusPage, value: false}", 62) + "]},"
	awaitAdmission(t)
	_, err := submit(t, override, "o", "resourceSelectors: ["+deployments+"], rules: ["+strings.Repeat(rule, 128)+"]")
	must(t, err)
}

func allow(group, resources, verbs string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{APIGroups: []string{group}, Resources: strings.Fields(resources), Verbs: strings.Fields(verbs)}
}

// author returns the client of a user who may write policies, and has some more rights in the namespace default.
func author(t *testing.T, user string, rights ...rbacv1.PolicyRule) client.Client {
	t.Helper()
	awaitAdmission(t)
	subjects := []rbacv1.Subject{{APIGroup: rbacv1.GroupName, Kind: rbacv1.UserKind, Name: user}}
	meta := metav1.ObjectMeta{Namespace: "default", Name: user + "-rights"}
	create(t, hub, &rbacv1.ClusterRole{ObjectMeta: meta, Rules: []rbacv1.PolicyRule{allow("atoll.io", "clusterpropagationpolicies clusteroverridepolicies", "create")}})
	create(t, hub, &rbacv1.ClusterRoleBinding{ObjectMeta: meta, Subjects: subjects, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: meta.Name}})
	create(t, hub, &rbacv1.Role{ObjectMeta: meta, Rules: rights})
	create(t, hub, &rbacv1.RoleBinding{ObjectMeta: meta, Subjects: subjects, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: meta.Name}})
	grant(t, user, "atoll-edit")

	config, err := fleet.RESTConfig(hub)
	must(t, err)
	config.Impersonate.UserName = user
	c, err := install.NewClient(config)
	must(t, err)
	return c
}

func policy(t *testing.T, kind string, selectors ...string) *unstructured.Unstructured {
	t.Helper()
	spec := "resourceSelectors: [" + strings.Join(selectors, ", ") + "]"
	if kind == override || kind == clusterOverride {
		spec += ", rules: [{labels: {set: {a: b}}}]"
	}
	var object unstructured.Unstructured
	must(t, yaml.Unmarshal([]byte("{apiVersion: atoll.io/v1alpha1, kind: "+kind+", metadata: {name: p, namespace: default}, spec: {"+spec+"}}"), &object))
	return &object
}

// expectVerdict wants no error if the refusal is empty.
func expectVerdict(t *testing.T, err error, refusal string) {
	t.Helper()
	if refusal == "" && err != nil || refusal != "" && (!apierrors.IsForbidden(err) || !strings.Contains(err.Error(), refusal)) {
		t.Errorf("got %v, want the refusal %q", err, refusal)
	}
}

func TestAnAuthorNeedsTheRightsOnWhatAPolicySelects(t *testing.T) {
	tenant := author(t, "tenant",
		allow("apps", "deployments", "create patch"),
		allow("", "endpoints", "create patch"),
		allow("", "configmaps", "patch"),
		allow("", "secrets", "get list create"),
		allow("networking.k8s.io", "ingresses networkpolicies", "create patch"),
		allow("gateway.networking.k8s.io", "gateways", "create patch"),
		allow(rbacv1.GroupName, "roles", "create patch"),
	)
	const configMaps = "{apiVersion: v1, kind: ConfigMap}"
	for _, c := range []struct{ kind, selectors, refusal string }{
		{propagation, deployments + "," + roles, ""},
		{propagation, "{apiVersion: v1, kind: Endpoints}, {apiVersion: gateway.networking.k8s.io/v1, kind: Gateway}", ""},
		{propagation, "{apiVersion: networking.k8s.io/v1, kind: Ingress}, {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy}", ""},
		{propagation, deployments + "," + secrets, "to select Secret, you need the right to patch secrets in the namespace default"},
		{propagation, configMaps, "to select ConfigMap, you need the right to create configmaps in the namespace default"},
		{propagation, "{apiVersion: example.com/v1, kind: Deployment}", "deployments.example.com"},
		{override, deployments + "," + configMaps, ""},
		{override, secrets, "patch secrets"},
		{clusterPropagation, "{apiVersion: apps/v1, kind: Deployment, namespace: default}", ""},
		{clusterPropagation, "{apiVersion: apps/v1, kind: Deployment, namespace: bank}", "deployments.apps in the namespace bank"},
		{clusterPropagation, deployments, "deployments.apps cluster-wide"},
		{clusterOverride, deployments, "patch deployments.apps cluster-wide"},
		{clusterOverride, "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, namespace: default}", "escalate and bind"},
	} {
		t.Run(c.kind+" "+c.selectors, func(t *testing.T) {
			expectVerdict(t, tenant.Create(t.Context(), policy(t, c.kind, c.selectors), client.DryRunAll), c.refusal)
		})
	}

	elsewhere := policy(t, propagation, deployments)
	elsewhere.SetNamespace("kube-public")
	expectVerdict(t, tenant.Create(t.Context(), elsewhere, client.DryRunAll), "cannot create")

	others := create(t, hub, policy(t, propagation, secrets))
	for patch, refusal := range map[string]string{`{"metadata":{"labels":{"a":"b"}}}`: "", `{"spec":{"priority":9}}`: "patch secrets"} {
		expectVerdict(t, tenant.Patch(t.Context(), others, client.RawPatch(types.MergePatchType, []byte(patch)), client.DryRunAll), refusal)
	}
}

func TestEveryKindIsCheckedUpToTheLimit(t *testing.T) {
	const limit = 25
	tenant, owner := author(t, "many", allow("example.com", "*", "create patch")), author(t, "owner", allow("*", "*", "*"))
	selectors := func(count, kinds int) (all []string) {
		for i := range count {
			all = append(all, fmt.Sprintf("{apiVersion: example.com/v1, kind: %s%d, name: n%d}", strings.Repeat("K", 60), i%kinds, i))
		}
		return all
	}
	try := func(c client.Client, selectors []string) error {
		return c.Create(t.Context(), policy(t, propagation, selectors...), client.DryRunAll)
	}
	expectVerdict(t, try(tenant, selectors(100, limit)), "")
	for i := range limit {
		all := selectors(limit, limit)
		all[i] = secrets
		expectVerdict(t, try(tenant, all), "to select Secret")
	}
	expectVerdict(t, try(tenant, append(selectors(99, 1), secrets)), "to select Secret")
	expectRefusal(t, try(tenant, selectors(limit+1, limit+1)), "at most 25 kinds")
	expectVerdict(t, try(owner, selectors(100, 100)), "")
}

func TestTheHubTakesWhatIsMigrated(t *testing.T) {
	awaitAdmission(t)
	var stdout, stderr strings.Builder
	streams := genericiooptions.IOStreams{Out: &stdout, ErrOut: &stderr}
	code := cli.Run(t.Context(), []string{"migrate", "karmada", "-f", "../../internal/karmada/testdata"}, streams)
	result{code, "", stderr.String()}.expect(t, 3, "converted 12 of 14", "spec.activationPreference: not carried over")

	documents, err := manifest.Parse("stdout", strings.NewReader(stdout.String()))
	must(t, err)
	for _, document := range documents {
		var object unstructured.Unstructured
		must(t, document.Decode(&object))
		object.SetNamespace("default")
		must(t, clientOf(t, hub).Create(t.Context(), &object, client.DryRunAll, client.FieldValidation("Strict")))
	}
}
