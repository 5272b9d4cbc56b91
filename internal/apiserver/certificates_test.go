package apiserver

import (
	"crypto/tls"
	"crypto/x509"
	"testing"
	"time"
)

type countingListener int

func (l *countingListener) Enqueue() { *l++ }

// verify checks the served certificate as the hub would.
func verify(t *testing.T, c *certificates, bundle []byte, now time.Time) error {
	t.Helper()
	served, err := tls.X509KeyPair(c.CurrentCertKeyContent())
	if err != nil {
		t.Fatal(err)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(bundle)
	_, err = served.Leaf.Verify(x509.VerifyOptions{Roots: roots, CurrentTime: now, DNSName: "atoll-api.atoll-system.svc"})
	return err
}

func TestACertificateIsTrustedBeforeItIsServed(t *testing.T) {
	const period = 24 * time.Hour
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	c, err := newCertificates(period, func() time.Time { return now })
	if err != nil {
		t.Fatal(err)
	}
	var told countingListener
	c.AddListener(&told)
	first := c.bundle()
	for round := range countingListener(3) {
		known := c.bundle()
		if err := verify(t, c, known, now.Add(-clockSkew)); err != nil {
			t.Errorf("a hub whose clock is behind: %v", err)
		}
		if c.remaining() != period {
			t.Errorf("renewal is due in %s", c.remaining())
		}
		now = now.Add(period)
		if err := c.renew(); err != nil || told != round+1 {
			t.Fatalf("got %v, and the server was told %d times", err, told)
		}
		if err := verify(t, c, known, now.Add(2*period)); err != nil {
			t.Errorf("a hub that hears nothing for two periods: %v", err)
		}
	}
	if verify(t, c, first, now) == nil {
		t.Error("the first bundle still vouches for what is served")
	}
}
