// Package credentials works out the keys, certificates and kubeconfigs of a hub,
// from those that it has and the time. It does no I/O, and replaces only what is
// missing, wrong or due.
package credentials

import (
	"fmt"
	"maps"
	"time"

	"k8s.io/client-go/util/keyutil"

	"github.com/atoll-fleet/atoll/internal/pki"
)

// Files are the data of a Secret.
type Files = map[string][]byte

// A KeyPair names the two files that hold a certificate and its key.
type KeyPair string

// Cert returns the name of the certificate's file.
func (p KeyPair) Cert() string { return string(p) + ".crt" }

// Key returns the name of the key's file.
func (p KeyPair) Key() string { return string(p) + ".key" }

func (p KeyPair) read(files Files) pki.Pair {
	return pki.Pair{Cert: files[p.Cert()], Key: files[p.Key()]}
}

func (p KeyPair) write(files Files, pair pki.Pair) {
	files[p.Cert()], files[p.Key()] = pair.Cert, pair.Key
}

// There are three authorities, so that no user's certificate opens etcd, or speaks for other users.
const (
	CA           KeyPair = "ca"
	FrontProxyCA KeyPair = "front-proxy-ca"
	EtcdCA       KeyPair = "etcd-ca"
)

// SigningKey is the file of the key that signs ServiceAccounts' tokens.
const SigningKey = "service-account.key"

func authorityNames() []KeyPair { return []KeyPair{CA, FrontProxyCA, EtcdCA} }

// Authorities are what a hub is trusted by. They must last as long as its data.
type Authorities struct {
	byName     map[KeyPair]*pki.Authority
	signingKey []byte
}

// NewAuthorities returns the files of a new hub's authorities.
func NewAuthorities(now time.Time) (Files, error) {
	key, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return nil, err
	}
	files := Files{SigningKey: key}
	for _, name := range authorityNames() {
		authority, err := pki.NewAuthorityAt("atoll-"+string(name), now)
		if err != nil {
			return nil, err
		}
		name.write(files, authority.Pair())
	}
	return files, nil
}

// OpenAuthorities reads authorities, extends those that are due, and returns them with their files as they now should be.
func OpenAuthorities(files Files, now time.Time) (Authorities, Files, error) {
	if _, err := keyutil.ParsePrivateKeyPEM(files[SigningKey]); err != nil {
		return Authorities{}, nil, fmt.Errorf("%s: %w", SigningKey, err)
	}
	a := Authorities{byName: map[KeyPair]*pki.Authority{}, signingKey: files[SigningKey]}
	files = maps.Clone(files)
	for _, name := range authorityNames() {
		authority, err := pki.LoadAuthority(name.read(files))
		if err == nil && !now.Before(authorityDue(authority)) {
			authority, err = authority.Extended(now)
		}
		if err != nil {
			return Authorities{}, nil, fmt.Errorf("%s and %s: %w", name.Cert(), name.Key(), err)
		}
		a.byName[name] = authority
		name.write(files, authority.Pair())
	}
	return a, files, nil
}

// due is when a third of a lifetime is left.
func due(expiry time.Time, lifetime time.Duration) time.Time {
	return expiry.Add(-lifetime / 3).Truncate(time.Second)
}

// authorityDue leaves more than the longest lifetime that the schema allows, so no certificate outlasts its authority.
func authorityDue(a *pki.Authority) time.Time { return due(a.Expiry(), pki.AuthorityLifetime) }
