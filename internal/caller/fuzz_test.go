package caller

import (
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"
	"testing"

	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/endpoints/request"
)

// echo answers every request by itself, so that nothing is dialled.
type echo struct{}

func (echo) RoundTrip(r *http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Request: r, Body: io.NopCloser(strings.NewReader(""))}, nil
}

// FuzzProxyPath wants whatever is relayed to stay below the member's own address, as a gateway would read it off the wire.
func FuzzProxyPath(f *testing.F) {
	for _, seed := range []string{"", "/api/v1/pods?watch=true", "/../b", "/%2e%2e/b", "/%252e%252e/b", "//b.example/x", "/a%2Fb#c", "/a\\..\\b", "/a?x=%zz"} {
		f.Add(seed)
	}
	base := &url.URL{Scheme: "https", Host: "gateway.example", Path: "/clusters/a"}
	relay := &Relay{base: base, plain: echo{}}
	f.Fuzz(func(t *testing.T, rest string) {
		target, err := url.ParseRequestURI("/a/proxy" + rest)
		if err != nil {
			return
		}
		outer := (&http.Request{Method: http.MethodGet, URL: target, Header: http.Header{}}).WithContext(request.WithUser(t.Context(), &user.DefaultInfo{Name: "reader"}))
		inner, err := Below("/a/proxy", outer)
		if err != nil {
			return
		}
		response, err := relay.RoundTrip(inner)
		if err != nil || response.Body.Close() != nil {
			t.Fatal(err)
		}
		sent := response.Request.URL
		read, err := url.ParseRequestURI(sent.RequestURI())
		if err != nil || sent.Host != base.Host || !strings.HasPrefix(path.Clean(read.Path)+"/", base.Path+"/") || read.Path != base.Path+inner.URL.Path {
			t.Errorf("%q is sent to %s: %v", rest, sent, err)
		}
	})
}
