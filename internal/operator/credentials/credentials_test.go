package credentials_test

import (
	"bytes"
	"crypto/x509"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/client-go/util/cert"
	"pgregory.net/rapid"

	"github.com/atoll-fleet/atoll/internal/operator/credentials"
	"github.com/atoll-fleet/atoll/internal/seeded"
)

func TestMain(m *testing.M) { seeded.Run(m, 20) }

const year = 365 * 24 * time.Hour

// A hub keeps its files from one pass to the next, as its Secrets would.
type hub struct {
	needs       credentials.Needs
	now, due    time.Time
	authorities credentials.Files
	held        map[credentials.Holder]credentials.Files
}

func newHub(lifetime time.Duration) *hub {
	h := &hub{now: time.Date(2030, 1, 1, 0, 0, 0, 5e8, time.UTC), needs: credentials.Needs{
		Name: "hub", Lifetime: lifetime, InternalURL: "https://inside:6443", Endpoint: "https://outside:443",
		APIServerHosts: []string{"inside", "outside", "2001:db8::1", "192.0.2.1"}, EtcdHosts: []string{"etcd-0"},
	}}
	h.authorities = must(credentials.NewAuthorities(h.now))
	h.pass()
	return h
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// pass returns the files that it changes, as HOLDER/FILE.
func (h *hub) pass() (changed []string) {
	authorities, files, err := credentials.OpenAuthorities(h.authorities, h.now)
	if err != nil {
		panic(err)
	}
	before := h.held
	if h.held, h.due, err = authorities.Issue(h.needs, before, h.now); err != nil {
		panic(err)
	}
	h.authorities = files
	for holder, files := range h.held {
		for name, data := range files {
			if !bytes.Equal(data, before[holder][name]) {
				changed = append(changed, string(holder)+"/"+name)
			}
		}
	}
	return slices.Sorted(slices.Values(changed))
}

func verify(leaf, authority []byte, at time.Time) error {
	_, err := must(cert.ParseCertsPEM(leaf))[0].Verify(x509.VerifyOptions{
		Roots: must(cert.NewPoolFromBytes(authority)), CurrentTime: at, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageAny},
	})
	return err
}

func TestWhatWasHandedOutIsTrustedBothWaysThroughTheNextRenewal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := newHub(time.Duration(rapid.Int64Range(int64(time.Hour), int64(3*year)).Draw(t, "lifetime")))
		// At any age of the authorities, which are extended in their seventh year.
		h.now = h.now.Add(time.Duration(rapid.IntRange(0, 9*365).Draw(t, "days")) * 24 * time.Hour)
		h.pass()
		for range 8 {
			due, admin := h.due, h.held[credentials.Admin]
			h.now = due.Add(-time.Nanosecond)
			if changed := h.pass(); len(changed) > 0 || !h.due.Equal(due) {
				t.Fatalf("before %s was due, %v changed and the time became %s", due, changed, h.due)
			}
			h.now = due
			if changed := h.pass(); len(changed) == 0 || !h.due.After(due) {
				t.Fatalf("when %s was due, %v changed and the time became %s", due, changed, h.due)
			}
			server, late := h.held[credentials.APIServer], due.Add(h.needs.Lifetime/3-2*time.Second)
			if err := verify(admin["tls.crt"], server["ca.crt"], late); err != nil {
				t.Fatalf("the server refuses the earlier kubeconfig: %v", err)
			}
			if err := verify(server["tls.crt"], admin["ca.crt"], late); err != nil {
				t.Fatalf("the earlier kubeconfig refuses the server: %v", err)
			}
		}
	})
}

func TestAuthoritiesOutliveTheirFirstCertificates(t *testing.T) {
	h := newHub(year)
	for end := h.now.Add(25 * year); h.now.Before(end); h.pass() {
		h.now = h.due
	}
	if err := verify(h.held[credentials.Etcd]["tls.crt"], h.held[credentials.APIServer]["etcd-ca.crt"], h.now); err != nil {
		t.Error(err)
	}
}

func TestOnlyWhatIsWrongIsReplaced(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*hub)
		want   []string
	}{
		"a new name":    {func(h *hub) { h.needs.APIServerHosts = append(h.needs.APIServerHosts, "more") }, []string{"apiserver/tls.crt", "apiserver/tls.key"}},
		"a lost name":   {func(h *hub) { h.needs.APIServerHosts = h.needs.APIServerHosts[:3] }, []string{"apiserver/tls.crt", "apiserver/tls.key"}},
		"another order": {func(h *hub) { slices.Reverse(h.needs.APIServerHosts) }, nil},
		"an endpoint":   {func(h *hub) { h.needs.Endpoint += "0" }, []string{"kubeconfig/kubeconfig"}},
		"a lost key":    {func(h *hub) { delete(h.held[credentials.Etcd], "tls.key") }, []string{"etcd/tls.crt", "etcd/tls.key"}},
		"another's identity": {
			func(h *hub) { h.held[credentials.Manager] = h.held[credentials.Installer] }, []string{"manager/tls.crt", "manager/tls.key"},
		},
		"another hub's": {
			func(h *hub) { h.held[credentials.Manager] = newHub(year).held[credentials.Manager] }, []string{"manager/ca.crt", "manager/tls.crt", "manager/tls.key"},
		},
	} {
		h := newHub(year)
		c.change(h)
		if diff := cmp.Diff(c.want, h.pass()); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
	h := newHub(year)
	h.needs.Lifetime = 2 * year
	if changed := h.pass(); !slices.Contains(changed, "etcd/tls.crt") || slices.Contains(changed, "etcd/etcd-ca.crt") {
		t.Errorf("a new lifetime changed %v", changed)
	}
}

func TestEachHolderHasOnlyItsOwnKeys(t *testing.T) {
	h := newHub(year)
	for holder, files := range h.held {
		want := map[credentials.Holder][]string{
			credentials.APIServer:   {"etcd.key", "front-proxy.key", "service-account.key"},
			credentials.Controllers: {"service-account.key"},
		}[holder]
		keys := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool { return !strings.HasSuffix(name, ".key") || name == "tls.key" })
		groups := must(cert.ParseCertsPEM(files["tls.crt"]))[0].Subject.Organization
		if administers := holder == credentials.Admin || holder == credentials.Installer; !slices.Equal(keys, want) || slices.Contains(groups, "system:masters") != administers {
			t.Errorf("%s has the further keys %v, and the groups %v", holder, keys, groups)
		}
	}
	for _, authority := range []string{"etcd-ca.crt", "front-proxy-ca.crt"} {
		if verify(h.held[credentials.Admin]["tls.crt"], h.authorities[authority], h.now) == nil {
			t.Errorf("%s vouches for a user", authority)
		}
	}
}

func TestDamagedAuthoritiesAreNamedAndNotReplaced(t *testing.T) {
	h := newHub(year)
	for name := range h.authorities {
		damaged := maps.Clone(h.authorities)
		damaged[name] = h.held[credentials.Admin]["tls.crt"]
		if _, _, err := credentials.OpenAuthorities(damaged, h.now); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
