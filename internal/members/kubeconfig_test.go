package members

import (
	"fmt"
	"strings"
	"testing"
)

const secret = "s3cret"

// kubeconfigWith has no current-context, which its only context makes up for.
func kubeconfigWith(cluster, user string) string {
	return fmt.Sprintf(`
apiVersion: v1
kind: Config
contexts: [{name: member, context: {cluster: member, user: member}}]
clusters: [{name: member, cluster: {server: "https://127.0.0.1:1", %s}}]
users:
- {name: member, user: {%s}}
- {name: unused, user: {tokenFile: token}}
`, cluster, user)
}

func TestKubeconfigsAreVetted(t *testing.T) {
	plugin := func(command, variable string) string {
		return kubeconfigWith("", fmt.Sprintf("exec: {apiVersion: client.authentication.k8s.io/v1, command: %s, env: [{name: %q, value: %s}]}", command, variable, secret))
	}
	for name, e := range map[string]struct{ kubeconfig, refusal string }{
		"a token":                {kubeconfigWith("", "token: "+secret), ""},
		"an allowed plugin":      {plugin("cloud-login", "AWS_REGION"), ""},
		"not YAML":               {"{" + secret, "not a kubeconfig"},
		"empty":                  {"", "current-context"},
		"a dangling context":     {kubeconfigWith("", "") + "current-context: " + secret, "current-context"},
		"contradictory":          {kubeconfigWith("", "token: "+secret+", username: u, password: "+secret), "contradictory"},
		"an authority's file":    {kubeconfigWith("certificate-authority: ca.crt", ""), "certificate-authority names"},
		"a certificate's file":   {kubeconfigWith("", "client-certificate: tls.crt"), "local file"},
		"a key's file":           {kubeconfigWith("", "client-key: tls.key"), "local file"},
		"a token's file":         {kubeconfigWith("", "tokenFile: token"), "tokenFile names"},
		"an auth provider":       {kubeconfigWith("", "auth-provider: {name: oidc}"), "auth-provider"},
		"another command":        {plugin("other-login", "AWS_REGION"), "--allow-exec-plugin"},
		"the plugin's namesake":  {plugin("./cloud-login", "AWS_REGION"), "--allow-exec-plugin"},
		"a variable with a file": {plugin("cloud-login", "AWS_CONFIG_FILE"), `sets "AWS_CONFIG_FILE"`},
		"a loader's variable":    {plugin("cloud-login", "LD_PROFILE"), `sets "LD_PROFILE"`},
		"a name with a value":    {plugin("cloud-login", "PATH=x_ID"), "may set only"},
	} {
		config, err := restConfig([]byte(e.kubeconfig), []string{"cloud-login"})
		switch {
		case e.refusal == "" && (err != nil || config.Host != "https://127.0.0.1:1"):
			t.Errorf("%s: got %v, %v", name, config, err)
		case e.refusal != "" && (err == nil || !strings.Contains(err.Error(), e.refusal)):
			t.Errorf("%s: got %v, want a refusal with %q", name, err, e.refusal)
		case err != nil && strings.Contains(err.Error(), secret):
			t.Errorf("%s: the error quotes the kubeconfig: %v", name, err)
		}
	}
}
