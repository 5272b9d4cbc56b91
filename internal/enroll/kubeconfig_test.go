package enroll

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

func TestEndpointKeepsHowToReachACluster(t *testing.T) {
	for name, want := range map[string]clientcmdapi.Cluster{
		"authority": {Server: "https://127.0.0.1:6443", CertificateAuthorityData: []byte("pem"), TLSServerName: "kubernetes"},
		"insecure":  {Server: "https://127.0.0.1:6443", InsecureSkipTLSVerify: true},
		"proxy":     {Server: "https://127.0.0.1/clusters/one", ProxyURL: "socks5://127.0.0.1:1080"},
	} {
		t.Run(name, func(t *testing.T) {
			data, err := writeKubeconfig("one", want, "token")
			if err != nil {
				t.Fatal(err)
			}
			config, err := clientcmd.RESTConfigFromKubeConfig(data)
			if err != nil {
				t.Fatal(err)
			}
			got, err := endpoint(config)
			if diff := cmp.Diff(want, got); err != nil || diff != "" {
				t.Errorf("%v\n%s", err, diff)
			}
		})
	}
}

func TestEndpointRefusesPlainHTTP(t *testing.T) {
	if _, err := endpoint(&rest.Config{Host: "http://127.0.0.1:8001"}); err == nil {
		t.Error("a token would be sent in the clear")
	}
}

func TestAStoredKubeconfigMustBeSelfContained(t *testing.T) {
	for text, want := range map[string]string{
		"users: [{name: u, user: {exec: {command: login}}}]":              "credential plugin",
		"users: [{name: u, user: {auth-provider: {name: oidc}}}]":         "credential plugin",
		"users: [{name: u, user: {tokenFile: token}}]":                    "local file",
		"users: [{name: u, user: {client-key: key}}]":                     "local file",
		"clusters: [{name: c, cluster: {certificate-authority: ca.crt}}]": "local file",
		"users: secret": "not a kubeconfig",
	} {
		if _, err := readKubeconfig([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
