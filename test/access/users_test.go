package access_test

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// An issuer is the hub's OpenID provider. The members know nothing of it.
type issuer struct {
	*httptest.Server
	key    *rsa.PrivateKey
	caFile string
}

var base64url = base64.RawURLEncoding.EncodeToString

func newIssuer(dir string) (*issuer, error) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	i := &issuer{Server: httptest.NewTLSServer(mux), key: key, caFile: filepath.Join(dir, "issuer.crt")}
	mux.HandleFunc("/.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `{"issuer": %q, "jwks_uri": %q}`, i.URL, i.URL+"/keys")
	})
	mux.HandleFunc("/keys", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `{"keys": [{"kty": "RSA", "alg": "RS256", "e": "AQAB", "n": %q}]}`, base64url(key.N.Bytes()))
	})
	return i, os.WriteFile(i.caFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: i.Certificate().Raw}), 0o600)
}

func (i *issuer) hubArgs() []string {
	return []string{"--oidc-issuer-url=" + i.URL, "--oidc-ca-file=" + i.caFile, "--oidc-client-id=hub", "--oidc-groups-claim=groups"}
}

// employee returns an OIDC user, who is alone in a group of the same name.
func employee(t *testing.T, name string) user {
	t.Helper()
	claims := fmt.Appendf(nil, `{"iss": %q, "aud": "hub", "sub": %q, "groups": [%[2]q], "exp": %d}`, fleet.issuer.URL, name, time.Now().Add(time.Hour).Unix())
	unsigned := base64url([]byte(`{"alg": "RS256"}`)) + "." + base64url(claims)
	digest := sha256.Sum256([]byte(unsigned))
	signature, err := rsa.SignPKCS1v15(nil, fleet.issuer.key, crypto.SHA256, digest[:])
	must(t, err)
	return bearer(t, unsigned+"."+base64url(signature))
}

// robot returns a new ServiceAccount of the hub.
func robot(t *testing.T, namespace, name string) user {
	t.Helper()
	admin(hub).create(t, "serviceaccount -n "+namespace+" "+name)
	return bearer(t, admin(hub).kubectl(t, "create token -n "+namespace+" "+name).expect(0).stdout)
}

func bearer(t *testing.T, token string) user {
	t.Helper()
	config, err := clientcmd.LoadFromFile(fleet.Kubeconfig(hub))
	must(t, err)
	config.AuthInfos[hub] = &clientcmdapi.AuthInfo{Token: token}
	u := user{kubeconfig: filepath.Join(t.TempDir(), hub)}
	must(t, clientcmd.WriteToFile(*config, u.kubeconfig))
	u.awaitStatus(t, "/api", http.StatusOK)
	return u
}
