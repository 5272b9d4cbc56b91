package caller

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"
)

// maxBody is what an API server takes in one request.
const maxBody = 3 << 20

// Relay carries requests to one API server, as their callers.
type Relay struct {
	// name is the server in errors.
	name string
	base *url.URL
	// upgrades never speaks HTTP/2, which cannot carry exec or port-forward.
	plain, upgrades http.RoundTripper
	suspect         func()
}

// NewRelay returns a relay to a server that lets config's user impersonate.
// suspect is called when the server gives no answer or refuses that user.
func NewRelay(name string, config *rest.Config, suspect func()) (*Relay, error) {
	config = rest.CopyConfig(config)
	config.DisableCompression = true // That is between the caller and the server.
	relay := &Relay{name: name, suspect: suspect}
	var errs [3]error
	relay.base, _, errs[0] = rest.DefaultServerUrlFor(config)
	relay.plain, errs[1] = rest.TransportFor(config)
	config.NextProtos = []string{"http/1.1"}
	relay.upgrades, errs[2] = rest.TransportFor(config)
	return relay, errors.Join(errs[:]...)
}

// Below returns a request as it would be if the server at prefix were the root.
func Below(prefix string, r *http.Request) (*http.Request, error) {
	path, found := strings.CutPrefix(r.URL.Path, prefix)
	if !found || path != "" && path[0] != '/' {
		return nil, apierrors.NewBadRequest(fmt.Sprintf("the path is not below %s", prefix))
	}
	// Behind a gateway, such a path could lead to another cluster.
	if slices.ContainsFunc(strings.Split(path, "/"), func(part string) bool { return part == "." || part == ".." }) {
		return nil, apierrors.NewBadRequest(`a path may not have "." or ".." in it`)
	}
	inner := r.Clone(r.Context())
	inner.URL.Path, inner.URL.RawPath = "/"+strings.TrimPrefix(path, "/"), ""
	return inner, nil
}

// Serve relays a request of any sort, and its answer. edit, if set, may change or refuse the answer.
func (relay *Relay) Serve(w http.ResponseWriter, r *http.Request, edit func(*http.Response) error) {
	defer func() {
		// The server would log each watch that its caller ends as an aborted request.
		if r.Context().Err() != nil {
			_ = recover()
		}
	}()
	proxy := httputil.ReverseProxy{
		Rewrite:        func(*httputil.ProxyRequest) {},
		Transport:      relay,
		ModifyResponse: edit,
		BufferPool:     buffers{},
		ErrorHandler:   func(w http.ResponseWriter, _ *http.Request, err error) { Fail(w, err) },
		ErrorLog:       log.New(io.Discard, "", 0), // A broken stream is the caller's to report.
	}
	proxy.ServeHTTP(w, r)
}

// RoundTrip sends a request with the caller's identity in place of any that its headers claim.
func (relay *Relay) RoundTrip(r *http.Request) (*http.Response, error) {
	user, known := request.UserFrom(r.Context())
	if !known || user.GetName() == "" {
		return nil, apierrors.NewUnauthorized("the caller is not known")
	}
	out := r.Clone(r.Context())
	out.Host, out.RequestURI = "", ""
	out.URL = &url.URL{Scheme: relay.base.Scheme, Host: relay.base.Host, Path: strings.TrimSuffix(relay.base.Path, "/") + r.URL.Path, RawQuery: r.URL.RawQuery}
	for name := range out.Header {
		if name == "Authorization" || name == "Cookie" || strings.HasPrefix(name, "Impersonate-") || strings.HasPrefix(name, "X-Remote-") {
			delete(out.Header, name)
		}
	}
	next := relay.plain
	if out.Header.Get("Upgrade") != "" {
		next = relay.upgrades
	}
	identity := transport.ImpersonationConfig{UserName: user.GetName(), UID: user.GetUID(), Groups: user.GetGroups(), Extra: user.GetExtra()}
	response, err := transport.NewImpersonatingRoundTripper(identity, next).RoundTrip(out)
	if err == nil && response.StatusCode == http.StatusUnauthorized && !reachesApplication(r) {
		err = errors.Join(errors.New("it refuses Atoll's credentials"), response.Body.Close())
	}
	if err != nil {
		if r.Context().Err() == nil {
			relay.suspect()
		}
		return nil, apierrors.NewServiceUnavailable(fmt.Sprintf("%s cannot be reached: %v", relay.name, err))
	}
	return response, nil
}

// reachesApplication reports whether the server passes a request on to a pod, a Service or a node, whose answer it then is.
func reachesApplication(r *http.Request) bool {
	paths := request.RequestInfoFactory{APIPrefixes: sets.NewString("api"), GrouplessAPIPrefixes: sets.NewString("api")}
	info, err := paths.NewRequestInfo(r)
	return err == nil && info.Subresource == "proxy"
}

// Rehearse reads into result what a request would be answered, without letting
// it change anything. The request can still be served afterwards.
func (relay *Relay) Rehearse(ctx context.Context, r *http.Request, result runtime.Object) error {
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBody+1))
	switch {
	case err != nil:
		return apierrors.NewBadRequest(fmt.Sprintf("reading the request: %v", err))
	case len(body) > maxBody:
		return apierrors.NewRequestEntityTooLargeError(fmt.Sprintf("the limit is %d bytes", maxBody))
	}
	trial := r.Clone(ctx)
	r.Body, trial.Body = io.NopCloser(bytes.NewReader(body)), http.NoBody
	if r.Method != http.MethodGet {
		query := trial.URL.Query()
		query.Set("dryRun", metav1.DryRunAll)
		trial.URL.RawQuery, trial.Body = query.Encode(), io.NopCloser(bytes.NewReader(body))
	}
	AskForJSON(trial)
	response, err := relay.RoundTrip(trial)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode < http.StatusMultipleChoices {
		return json.NewDecoder(response.Body).Decode(result)
	}
	refusal := &apierrors.StatusError{}
	if json.NewDecoder(response.Body).Decode(&refusal.ErrStatus) != nil || refusal.ErrStatus.Code == 0 {
		refusal.ErrStatus = metav1.Status{Code: int32(response.StatusCode), Message: relay.name + " answered " + response.Status}
	}
	return refusal
}

// AskForJSON makes sure that a request's answer can be read on its way back.
func AskForJSON(r *http.Request) {
	r.Header.Set("Accept", runtime.ContentTypeJSON)
	r.Header.Del("Accept-Encoding")
	r.Header.Del("Upgrade")
}

// buffers spares each request an allocation that is far larger than most answers.
type buffers struct{}

type buffer [32 << 10]byte

var spare = sync.Pool{New: func() any { return new(buffer) }}

func (buffers) Get() []byte  { return spare.Get().(*buffer)[:] }
func (buffers) Put(b []byte) { spare.Put((*buffer)(b)) }
