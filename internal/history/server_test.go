package history

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/pki"
)

const password = "s3cr3t"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func secretOf(pairs ...string) map[string][]byte {
	secret := map[string][]byte{}
	for i := 0; i < len(pairs); i += 2 {
		secret[pairs[i]] = []byte(pairs[i+1])
	}
	return secret
}

func query() Query {
	return Query{
		Now: time.Unix(1_800_000_000, 0), History: 168 * time.Hour, Recent: 10 * time.Minute, Namespaces: []string{"shop"},
		Pods: map[types.NamespacedName]v1alpha1.WorkloadReference{{Namespace: "shop", Name: "api-a"}: {Kind: deployment, Namespace: "shop", Name: "api"}},
	}
}

// answer gives every query one series with a value, or none if that is empty.
func answer(value, further string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		kind, result := "vector", `{"metric":{},"value":[1800000000,"`+value+`"]}`
		if strings.HasSuffix(r.URL.Path, "query_range") {
			kind, result = "matrix", `{"metric":{},"values":[[1800000000,"`+value+`"]]}`
		}
		if value == "" {
			result = ""
		}
		_, _ = fmt.Fprintf(w, `{"status":"success",%s"data":{"resultType":%q,"result":[%s]}}`, further, kind, result)
	}
}

// refuse puts a new number in place of each N, as a server's times and ports differ from call to call.
func refuse(code int, body string) http.HandlerFunc {
	var calls atomic.Int64
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(code)
		_, _ = io.WriteString(w, strings.ReplaceAll(body, "N", strconv.FormatInt(calls.Add(1), 10)))
	}
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func open(t *testing.T, spec v1alpha1.Prometheus, secret map[string][]byte) *Source {
	s := must(New(&spec, secret))
	t.Cleanup(s.Close)
	return s
}

// wantFault checks that both kinds of call fail, twice over with the same text.
func wantFault(t *testing.T, s *Source, want string, incomplete bool) {
	t.Helper()
	_, first := s.Read(t.Context(), query())
	_, second := s.Read(t.Context(), query())
	_, used := s.Used(t.Context(), query().Now)
	for _, err := range []error{first, second, used} {
		switch {
		case err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, ErrIncomplete) != incomplete:
			t.Fatalf("got %v, want %q (incomplete: %t)", err, want, incomplete)
		case err.Error() != first.Error() || strings.Contains(err.Error(), password):
			t.Fatalf("got %q and then %q", first, err)
		}
	}
}

func TestEachFaultHasOneTextWithoutSecrets(t *testing.T) {
	hangUp := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	for name, c := range map[string]struct {
		handler    http.HandlerFunc
		want       string
		incomplete bool
	}{
		"empty":        {answer("", ""), "no recent samples of container_cpu_usage_seconds_total", true},
		"partial":      {answer("1", `"warnings":["store `+password+` is down"],`), "warnings", true},
		"NaN":          {answer("NaN", ""), "NaN", true},
		"infinite":     {answer("+Inf", ""), "infinity", true},
		"unauthorized": {refuse(401, "bad token "+password+" N"), "401 Unauthorized", false},
		"overloaded":   {refuse(503, "N"), "503 Service Unavailable", false},
		"failing":      {refuse(422, `{"status":"error","errorType":"execution","error":"pod N"}`), "a query fails", false},
		"echoing":      {refuse(400, `{"status":"error","errorType":"bad_data","error":"parse error `+password+`"}`), "not valid", false},
		"limited":      {refuse(422, `{"status":"error","errorType":"execution","error":"too many samples N"}`), "more samples", false},
		"a web page":   {refuse(200, "<html>N"), "not that of the Prometheus query API", false},
		"no data":      {refuse(200, `{"status":"success"}`), "not that of the Prometheus query API", false},
		"a scalar":     {refuse(200, `{"status":"success","data":{"resultType":"scalar","result":[1,"1"]}}`), "not that of", false},
		"a null":       {refuse(200, `{"status":"success","data":{"resultType":"vector","result":[null]}}`), "NaN", true},
		"hanging up":   {hangUp, "connection to Prometheus fails", false},
	} {
		t.Run(name, func(t *testing.T) {
			wantFault(t, open(t, v1alpha1.Prometheus{URL: serve(t, c.handler)}, secretOf(tokenKey, password)), c.want, c.incomplete)
		})
	}
}

func TestAServerThatIsDownIsUnavailable(t *testing.T) {
	server := httptest.NewServer(answer("1", ""))
	server.Close()
	wantFault(t, open(t, v1alpha1.Prometheus{URL: server.URL}, nil), "refused", false)
}

func TestASlowServerRunsIntoTheReadsOwnDeadline(t *testing.T) {
	t.Parallel()
	s := open(t, v1alpha1.Prometheus{URL: serve(t, func(_ http.ResponseWriter, r *http.Request) {
		_ = r.ParseForm() // The server notices a client's leaving only once the body is read.
		<-r.Context().Done()
	})}, nil)
	q := query()
	q.Recent = time.Second
	if _, err := s.Read(t.Context(), q); !errors.Is(err, errSlow) {
		t.Errorf("got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.Read(ctx, q); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled call gives %v", err)
	}
}

func TestAnEndlessAnswerIsCutOff(t *testing.T) {
	t.Parallel()
	s := open(t, v1alpha1.Prometheus{URL: serve(t, func(w http.ResponseWriter, _ *http.Request) {
		for chunk := make([]byte, 1<<20); ; {
			if _, err := w.Write(chunk); err != nil {
				return
			}
		}
	})}, nil)
	if _, err := s.Read(t.Context(), query()); !errors.Is(err, errTooMuch) {
		t.Errorf("got %v", err)
	}
}

func TestARedirectIsNotFollowed(t *testing.T) {
	other := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") })
	url := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, other, http.StatusTemporaryRedirect) })
	wantFault(t, open(t, v1alpha1.Prometheus{URL: url}, secretOf(tokenKey, password)), "redirects are not followed", false)
}

func TestQueriesArePostedBelowThePrefixWithCredentialsAndTenant(t *testing.T) {
	for want, secret := range map[string]map[string][]byte{
		"|plain":                   secretOf("unrelated", "x"),
		"Bearer s3cr3t|plain":      secretOf(tokenKey, password+"\n"),
		"Basic bWU6cMOkIDo=|plain": secretOf(usernameKey, "me\r\n", passwordKey, "pä :"),
		"Key s3cr3t|hidden":        secretOf("header.authorization", "Key "+password, "header.x-scope-orgid", "hidden\n"),
	} {
		url := serve(t, func(w http.ResponseWriter, r *http.Request) {
			got := r.Header.Get("Authorization") + "|" + strings.Join(r.Header.Values("X-Scope-OrgID"), ",")
			if got != want || r.Method != http.MethodPost || !strings.HasPrefix(r.RequestURI, "/a%20b/prom/api/v1/query") || r.URL.RawQuery != "" {
				t.Errorf("got %s %s with %q, want %q", r.Method, r.RequestURI, got, want)
			}
			answer("1", "")(w, r)
		})
		spec := v1alpha1.Prometheus{URL: url + "/a%20b/prom/", Headers: map[string]v1alpha1.HeaderValue{"X-Scope-OrgID": "plain"}}
		if _, err := open(t, spec, secret).Read(t.Context(), query()); err != nil {
			t.Error(err)
		}
	}
}

func TestBothSidesCertificatesAreChecked(t *testing.T) {
	ca := must(pki.NewAuthority("ca"))
	serving, client := must(ca.Server()), must(ca.Client("atoll"))
	server := httptest.NewUnstartedServer(answer("1", ""))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.TLS = &tls.Config{
		Certificates: []tls.Certificate{must(tls.X509KeyPair(serving.Cert, serving.Key))},
		ClientAuth:   tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool(),
	}
	server.TLS.ClientCAs.AppendCertsFromPEM(ca.Cert())
	server.StartTLS()
	t.Cleanup(server.Close)

	spec := v1alpha1.Prometheus{URL: server.URL}
	wantFault(t, open(t, spec, secretOf(caKey, string(must(pki.NewAuthority("other")).Cert()))), "unknown authority", false)
	wantFault(t, open(t, spec, secretOf(caKey, string(ca.Cert()))), "client certificate", false)
	s := open(t, spec, map[string][]byte{caKey: ca.Cert(), certificateKey: client.Cert, privateKeyKey: client.Key})
	if _, err := s.Read(t.Context(), query()); err != nil {
		t.Error(err)
	}
}

func TestABadSecretIsNamedByKeyAndNotQuoted(t *testing.T) {
	ca := must(pki.NewAuthority("ca"))
	certificate, otherKey := string(must(ca.Client("a")).Cert), string(must(ca.Client("b")).Key)
	for key, secrets := range map[string][][]string{
		tokenKey:       {{tokenKey, ""}, {tokenKey, password + "\nX: y"}, {tokenKey, password, usernameKey, password}, {tokenKey, password, "header.Authorization", password}},
		usernameKey:    {{usernameKey, password + ":"}, {usernameKey, password, "header.Authorization", password}},
		passwordKey:    {{passwordKey, password}},
		caKey:          {{caKey, password}},
		certificateKey: {{certificateKey, certificate}, {certificateKey, password, privateKeyKey, otherKey}},
		privateKeyKey:  {{privateKeyKey, password}, {certificateKey, certificate, privateKeyKey, otherKey}},
		"header.Host":  {{"header.Host", password}},
		"header.":      {{"header.", password}},
		"header.X":     {{"header.X", password + "\r\nY: z"}},
	} {
		for _, pairs := range secrets {
			_, err := New(&v1alpha1.Prometheus{URL: "https://localhost"}, secretOf(pairs...))
			if err == nil || !strings.Contains(err.Error(), strconv.Quote(key)) || strings.Contains(err.Error(), password) {
				t.Errorf("%.40q gives %v, want an error about %s", pairs, err, key)
			}
		}
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	const url = "http://localhost"
	for _, c := range []struct {
		spec *v1alpha1.Prometheus
		want string
	}{
		{nil, "no Prometheus"},
		{&v1alpha1.Prometheus{URL: "localhost:9090"}, "url must"},
		{&v1alpha1.Prometheus{URL: "http://me:" + password + "@localhost"}, "url must"},
		{&v1alpha1.Prometheus{URL: url + "/%zz" + password}, "url must"},
		{&v1alpha1.Prometheus{URL: url, MatchLabels: map[string]string{`a="",b`: "c"}}, "matchLabels"},
		{&v1alpha1.Prometheus{URL: url, MatchLabels: map[string]string{"__name__": "up"}}, "matchLabels"},
		{&v1alpha1.Prometheus{URL: url, Headers: map[string]v1alpha1.HeaderValue{"authorization": password}}, "belongs in the Secret"},
		{&v1alpha1.Prometheus{URL: url, Headers: map[string]v1alpha1.HeaderValue{"X": "a\nb"}}, "one line"},
	} {
		if _, err := New(c.spec, nil); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), password) {
			t.Errorf("%+v gives %v, want %q", c.spec, err, c.want)
		}
	}
}
