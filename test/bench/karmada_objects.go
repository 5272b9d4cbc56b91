package main

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/internal/sandbox"
)

const (
	karmadaBase = `
{apiVersion: v1, kind: Namespace, metadata: {name: karmada-cluster}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: karmada-system}}
---
{apiVersion: v1, kind: Service, metadata: {name: %[1]s, namespace: karmada-system}, spec: {type: ExternalName, externalName: localhost}}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1alpha1.cluster.karmada.io}
spec:
  {group: cluster.karmada.io, version: v1alpha1, groupPriorityMinimum: 2000, versionPriority: 10,
   service: {name: %[1]s, namespace: karmada-system, port: %[2]s}, caBundle: %[3]s}
`
	karmadaAccount = `
{apiVersion: v1, kind: ServiceAccount, metadata: {name: peer, namespace: kube-system}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: peer}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: peer, namespace: kube-system}]
`
	karmadaMember = `
{apiVersion: v1, kind: Secret, metadata: {name: %[1]s, namespace: karmada-cluster}, stringData: {token: %[3]q, caBundle: %[4]q}}
---
apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata: {name: %[1]s}
spec: {id: %[1]s, syncMode: Push, apiEndpoint: %[2]q, secretRef: {name: %[1]s, namespace: karmada-cluster}}
`
	karmadaEviction = `
apiVersion: policy.karmada.io/v1alpha1
kind: ClusterTaintPolicy
metadata: {name: down}
spec:
  addOnConditions: [{conditionType: Ready, operator: NotIn, statusValues: ["True"]}]
  removeOnConditions: [{conditionType: Ready, operator: In, statusValues: ["True"]}]
  taints: [{key: down, effect: NoExecute}]
`
	karmadaPolicy = `{"apiVersion": "policy.karmada.io/v1alpha1", "kind": "PropagationPolicy", "metadata": {"name": "deployments"}, "spec": {
  "resourceSelectors": [{"apiVersion": "apps/v1", "kind": "Deployment"}],
  "placement": {"replicaScheduling": {"replicaSchedulingType": "Divided", "replicaDivisionPreference": "Weighted",
    "weightPreference": {"staticWeightList": [{"targetCluster": {"clusterNames": ["region-a", "region-b", "region-c"]}, "weight": 1}]}}}}}`
)

// karmadaDeployments are the same as Atoll's, with the peer's policy to divide them evenly.
type karmadaDeployments struct{ deployments }

func (karmadaDeployments) shared() []object {
	return []object{{schema.GroupVersionResource{Group: "policy.karmada.io", Version: "v1alpha1", Resource: "propagationpolicies"}, "deployments", json.RawMessage(karmadaPolicy)}}
}

// install gives the hub the peer's kinds and webhooks, all pointed at loopback.
func (p *karmadaPlane) install(ctx context.Context) error {
	webhook, authority := "https://127.0.0.1:"+p.webhookPort, base64.StdEncoding.EncodeToString(p.certificate)
	hooks, err := os.ReadFile(filepath.Join(string(p.karmada), karmadaHooks))
	if err != nil {
		return err
	}
	documents := []string{fmt.Sprintf(karmadaBase, karmadaAggregator, p.aggregatorPort, authority)}
	if err := filepath.WalkDir(filepath.Join(string(p.karmada), karmadaCRDs), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		crd, err := p.readCRD(path, webhook)
		documents = append(documents, crd)
		return err
	}); err != nil {
		return err
	}
	local := strings.NewReplacer("https://"+karmadaWebhook+"."+karmadaNamespace+".svc:443", webhook, "{{caBundle}}", authority).Replace(string(hooks))
	if strings.Count(local, " url: ") != strings.Count(local, " url: "+webhook) {
		return fmt.Errorf("%s names a webhook that is not the peer's own", karmadaHooks)
	}
	return p.create(ctx, sandbox.Hub, append(documents, local)...)
}

func (p *karmadaPlane) readCRD(path, webhook string) (string, error) {
	data, err := os.ReadFile(path)
	var crd apiextensionsv1.CustomResourceDefinition
	if err := errors.Join(err, yaml.Unmarshal(data, &crd)); err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	if len(crd.Spec.Versions) > 1 && strings.HasSuffix(crd.Spec.Group, "karmada.io") {
		crd.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{Strategy: apiextensionsv1.WebhookConverter, Webhook: &apiextensionsv1.WebhookConversion{
			ClientConfig: &apiextensionsv1.WebhookClientConfig{URL: new(webhook + "/convert"), CABundle: p.certificate}, ConversionReviewVersions: []string{"v1"},
		}}
	}
	data, err = yaml.Marshal(crd)
	return string(data), err
}

func (p *karmadaPlane) register(ctx context.Context, hasty bool) error {
	var documents []string
	for _, m := range p.fleet.members {
		config, err := p.fleet.sandbox.RESTConfig(m.name)
		if err != nil {
			return err
		}
		if err := errors.Join(rest.LoadTLSFiles(config), p.create(ctx, m.name, karmadaAccount)); err != nil {
			return err
		}
		request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(24 * 60 * 60))}}
		if request, err = m.typed.CoreV1().ServiceAccounts(metav1.NamespaceSystem).CreateToken(ctx, "peer", request, metav1.CreateOptions{}); err != nil {
			return err
		}
		documents = append(documents, fmt.Sprintf(karmadaMember, m.name, config.Host, request.Status.Token, config.CAData))
	}
	if hasty {
		documents = append(documents, karmadaEviction)
	}
	return p.create(ctx, sandbox.Hub, documents...)
}

func (p *karmadaPlane) awaitMembers(ctx context.Context) error {
	return insist(ctx, func(ctx context.Context) error {
		clusters, err := p.fleet.hub.typed.Discovery().RESTClient().Get().SetHeader("Accept", "application/json").
			AbsPath("/apis/cluster.karmada.io/v1alpha1/clusters").DoRaw(ctx)
		if ready := bytes.Count(clusters, []byte(`"reason":"ClusterReady"`)); err == nil && ready < memberCount {
			return fmt.Errorf("the peer finds %d members ready", ready)
		}
		return err
	})
}

// create waits out the start of the servers and webhooks that an object needs.
func (p *karmadaPlane) create(ctx context.Context, cluster string, documents ...string) error {
	config, err := p.fleet.sandbox.RESTConfig(cluster)
	if err != nil {
		return err
	}
	c, err := client.New(config, client.Options{})
	if err != nil {
		return err
	}
	decoder := utilyaml.NewYAMLToJSONDecoder(strings.NewReader(strings.Join(documents, "\n---\n")))
	for {
		var object unstructured.Unstructured
		if err := decoder.Decode(&object.Object); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		} else if len(object.Object) == 0 {
			continue
		}
		if err := insist(ctx, func(ctx context.Context) error { return client.IgnoreAlreadyExists(c.Create(ctx, &object)) }); err != nil {
			return fmt.Errorf("creating the %s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
}
