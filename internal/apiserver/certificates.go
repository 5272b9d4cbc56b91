package apiserver

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apiserver/pkg/server/dynamiccertificates"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// clockSkew is how far the hub's clock may be from ours.
const clockSkew = time.Hour

// certificates are the one that is served and its successor, which the hub
// trusts a whole period ahead, so that no request fails when it takes over.
// Only the leader serves, so their keys need never leave its memory, and a
// leader that has been replaced is no longer trusted.
type certificates struct {
	period time.Duration
	now    func() time.Time

	mu            sync.Mutex
	current, next keyPair
	since         time.Time
	listeners     []dynamiccertificates.Listener
}

// keyPair is in PEM.
type keyPair struct{ cert, key []byte }

func newCertificates(period time.Duration, now func() time.Time) (c *certificates, err error) {
	c = &certificates{period: period, now: now}
	if c.next, err = c.issue(); err != nil {
		return nil, err
	}
	return c, c.renew()
}

// issue makes a self-signed certificate. It waits for one period and serves for
// another; the third is for a hub that cannot be told of its successor in time.
func (c *certificates) issue() (keyPair, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return keyPair{}, err
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: serviceName + "-" + rand.Text()},
		DNSNames:    []string{serviceName + "." + v1alpha1.SystemNamespace + ".svc"},
		NotBefore:   c.now().Add(-clockSkew),
		NotAfter:    c.now().Add(3*c.period + clockSkew),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return keyPair{}, fmt.Errorf("making a serving certificate: %w", err)
	}
	keyPEM, err := keyutil.MarshalPrivateKeyToPEM(key)
	return keyPair{pem.EncodeToMemory(&pem.Block{Type: cert.CertificateBlockType, Bytes: der}), keyPEM}, err
}

// renew serves the successor, and makes another.
func (c *certificates) renew() error {
	next, err := c.issue()
	if err != nil {
		return err
	}
	c.mu.Lock()
	c.current, c.next, c.since = c.next, next, c.now()
	listeners := c.listeners
	c.mu.Unlock()
	for _, listener := range listeners {
		listener.Enqueue()
	}
	return nil
}

// remaining returns how long it is until renewal is due.
func (c *certificates) remaining() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.since.Add(c.period).Sub(c.now())
}

// bundle returns what the hub is to trust.
func (c *certificates) bundle() []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Concat(c.current.cert, c.next.cert)
}

func (c *certificates) Name() string { return serviceName }

func (c *certificates) CurrentCertKeyContent() (cert, key []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.current.cert, c.current.key
}

func (c *certificates) AddListener(listener dynamiccertificates.Listener) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.listeners = append(c.listeners, listener)
}
