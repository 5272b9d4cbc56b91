package dashboard

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
)

// No request here gets as far as the hub, so the handler has none.
func TestWhatIsLetIn(t *testing.T) {
	const (
		host, own, token = "127.0.0.1:8080", "http://127.0.0.1:8080", "Bearer secret"
		object           = `"object": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}`
	)
	handler := newHandler(t.Context(), nil, "secret")
	for name, c := range map[string]struct {
		request, host, origin, token, body string
		status                             int
		answer                             string
	}{
		"a page":                 {"GET /queue", host, "", "", "", 200, "<title>Atoll"},
		"a script":               {"GET /web/main.js", "localhost:9", "", "", "", 200, "import"},
		"IPv6":                   {"GET /", "[::1]:8080", "", "", "", 200, "<title>Atoll"},
		"no such page":           {"GET /nothing", host, "", "", "", 404, "not found"},
		"a rebound name":         {"GET /api/pages/", "fleet.example:8080", "", token, "", 403, "only to localhost"},
		"a name like localhost":  {"GET /", "localhost.example", "", "", "", 403, "only to localhost"},
		"no token":               {"GET /api/pages/", host, "", "", "", 401, "token"},
		"a wrong token":          {"POST /api/apply", host, own, "Bearer secre", "", 401, "token"},
		"a token in the query":   {"GET /api/pages/?token=secret", host, "", "", "", 401, "token"},
		"another site":           {"GET /api/pages/", host, "http://fleet.example", token, "", 403, "its own pages"},
		"another port":           {"POST /api/apply", host, "http://127.0.0.1:8081", token, "", 403, "its own pages"},
		"a write from no origin": {"POST /api/apply", host, "", token, "", 403, "its own pages"},
		"a write by GET":         {"GET /api/apply", host, own, token, "", 405, "Not Allowed"},
		"no JSON":                {"POST /api/apply", host, own, token, "scale", 400, "invalid character"},
		"a huge action":          {"POST /api/apply", host, own, token, strings.Repeat(" ", 2*largestAction), 413, "too large"},
		"an unknown field":       {"POST /api/apply", host, own, token, `{"force": true}`, 400, "force"},
		"an unknown verb":        {"POST /api/apply", host, own, token, `{"verb": "delete", ` + object + `}`, 400, `no action "delete"`},
		"no object":              {"POST /api/apply", host, own, token, `{"verb": "drain"}`, 400, "valid name"},
		"a path for a name":      {"POST /api/apply", host, own, token, `{"verb": "scale", ` + strings.Replace(object, "web", "../web", 1) + `}`, 400, "valid name"},
		"the wrong kind":         {"POST /api/preview", host, own, token, `{"verb": "drain", ` + object + `}`, 400, "takes a ClusterRegistration"},
		"no count":               {"POST /api/apply", host, own, token, `{"verb": "scale", ` + object + `}`, 400, "0 or more"},
		"a negative count":       {"POST /api/apply", host, own, token, `{"verb": "scale", "replicas": -1, ` + object + `}`, 400, "0 or more"},
		"nothing to suspend":     {"POST /api/apply", host, own, token, `{"verb": "suspend", ` + object + `}`, 400, "choose scheduling"},
	} {
		t.Run(name, func(t *testing.T) {
			method, path, _ := strings.Cut(c.request, " ")
			request, response := httptest.NewRequestWithContext(t.Context(), method, path, strings.NewReader(c.body)), httptest.NewRecorder()
			request.Host, request.Header = c.host, http.Header{"Origin": {c.origin}, "Authorization": {c.token}}
			handler.ServeHTTP(response, request)
			if response.Code != c.status || !strings.Contains(response.Body.String(), c.answer) {
				t.Errorf("got %d %.200q, want %d with %q", response.Code, response.Body, c.status, c.answer)
			}
			if policy := response.Header().Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
				t.Errorf("the content policy is %q", policy)
			}
		})
	}
}

func TestOnlyLoopbackIsServed(t *testing.T) {
	for address, allowed := range map[string]bool{
		"127.0.0.1:0": true, "localhost:8080": true, "[::1]:8080": true,
		":8080": false, "0.0.0.0:8080": false, "[::]:8080": false, "192.0.2.1:8080": false, "fleet.example:8080": false, "127.0.0.1": false, "127.0.0.1:70000": false,
	} {
		if err := CheckAddress(address); (err == nil) != allowed {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestNoFileNamesAnotherSite(t *testing.T) {
	address := regexp.MustCompile(`https?://[^'"\s)]+`)
	err := fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := files.ReadFile(path)
		for _, found := range address.FindAllString(string(data), -1) {
			if found != "http://www.w3.org/2000/svg" { // A namespace, which is never fetched.
				t.Errorf("%s names %s", path, found)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
