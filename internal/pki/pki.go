// Package pki issues the certificates of the clusters that Atoll runs itself.
package pki

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"time"

	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// AuthorityLifetime is how long an authority's own certificate is valid.
const AuthorityLifetime = 10 * 365 * 24 * time.Hour

// A Pair is a certificate and its private key, in PEM.
type Pair struct {
	Cert, Key []byte
}

// An Authority signs certificates.
type Authority struct {
	cert *x509.Certificate
	key  *ecdsa.PrivateKey
	pair Pair
}

// NewAuthority returns a self-signed authority.
func NewAuthority(name string) (*Authority, error) { return NewAuthorityAt(name, time.Now()) }

// NewAuthorityAt is NewAuthority for a caller with a clock of its own.
func NewAuthorityAt(name string, now time.Time) (*Authority, error) {
	key, err := newKey()
	if err != nil {
		return nil, err
	}
	return selfSign(name, key, now)
}

// Extended returns the authority with a whole lifetime ahead of it. The name and
// key are the same, so each of the two vouches for all that the other has signed.
func (a *Authority) Extended(now time.Time) (*Authority, error) {
	return selfSign(a.cert.Subject.CommonName, a.key, now)
}

func selfSign(name string, key *ecdsa.PrivateKey, now time.Time) (*Authority, error) {
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name},
		// Backdated, so that a clock that steps back does not void it.
		NotBefore: now.Add(-time.Hour), NotAfter: now.Add(AuthorityLifetime),
		KeyUsage: x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		IsCA:     true, BasicConstraintsValid: true,
	}
	pair, err := sign(template, key, template, key)
	if err != nil {
		return nil, fmt.Errorf("create the authority %s: %w", name, err)
	}
	return LoadAuthority(pair)
}

// LoadAuthority is the inverse of Authority.Pair.
func LoadAuthority(pair Pair) (*Authority, error) {
	parsed, err := tls.X509KeyPair(pair.Cert, pair.Key)
	if err != nil {
		return nil, err
	}
	key, isECDSA := parsed.PrivateKey.(*ecdsa.PrivateKey)
	if !isECDSA || parsed.Leaf.CheckSignatureFrom(parsed.Leaf) != nil {
		return nil, errors.New("not a self-signed authority with an ECDSA key")
	}
	return &Authority{cert: parsed.Leaf, key: key, pair: pair}, nil
}

// Cert returns the authority's own certificate, in PEM.
func (a *Authority) Cert() []byte { return a.pair.Cert }

// Pair returns that certificate with the authority's key.
func (a *Authority) Pair() Pair { return a.pair }

// Expiry returns when that certificate ends.
func (a *Authority) Expiry() time.Time { return a.cert.NotAfter }

// Server issues a certificate that lasts as long as the authority, for serving on loopback and under the given further names.
func (a *Authority) Server(names ...string) (Pair, error) {
	return a.Issue(Server("localhost", names...), a.cert.NotBefore, a.cert.NotAfter)
}

// Client issues a certificate that lasts as long as the authority, for the given user and groups.
func (a *Authority) Client(user string, groups ...string) (Pair, error) {
	return a.Issue(Client(user, groups...), a.cert.NotBefore, a.cert.NotAfter)
}

// Issue makes a key, and certifies it for the given time.
func (a *Authority) Issue(subject Subject, from, until time.Time) (Pair, error) {
	key, err := newKey()
	if err != nil {
		return Pair{}, err
	}
	template := subject.template()
	template.NotBefore, template.NotAfter = from, until
	pair, err := sign(template, key, a.cert, a.key)
	if err != nil {
		return Pair{}, fmt.Errorf("issue a certificate for %s: %w", subject.name, err)
	}
	return pair, nil
}

// Issued returns the pair's certificate if the authority issued it for exactly this subject, and otherwise nil.
func (a *Authority) Issued(pair Pair, subject Subject) *x509.Certificate {
	parsed, err := tls.X509KeyPair(pair.Cert, pair.Key)
	if err != nil || parsed.Leaf.CheckSignatureFrom(a.cert) != nil || !subject.describes(parsed.Leaf) {
		return nil
	}
	return parsed.Leaf
}

func newKey() (*ecdsa.PrivateKey, error) { return ecdsa.GenerateKey(elliptic.P256(), rand.Reader) }

func sign(template *x509.Certificate, key *ecdsa.PrivateKey, parent *x509.Certificate, signer *ecdsa.PrivateKey) (Pair, error) {
	der, err := x509.CreateCertificate(rand.Reader, template, parent, key.Public(), signer)
	if err != nil {
		return Pair{}, err
	}
	keyPEM, err := keyutil.MarshalPrivateKeyToPEM(key)
	return Pair{Cert: pem.EncodeToMemory(&pem.Block{Type: cert.CertificateBlockType, Bytes: der}), Key: keyPEM}, err
}
