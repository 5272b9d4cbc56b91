package history

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/prometheus/common/config"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// The keys of the Secret.
const (
	tokenKey       = "token"
	usernameKey    = "username"
	passwordKey    = "password"
	caKey          = "ca.crt"
	certificateKey = "tls.crt"
	privateKeyKey  = "tls.key"
	headerPrefix   = "header."
)

const authorization = "Authorization"

var (
	headerName     = regexp.MustCompile(`^[A-Za-z0-9-]{1,128}$`)
	reservedHeader = regexp.MustCompile(`^(?i)(host|content-.*|connection|transfer-encoding|upgrade|accept-encoding)$`)
	printableLine  = regexp.MustCompile(`^[ -~]*$`)
)

func badKey(key, problem string) error { return fmt.Errorf("the Secret's key %q %s", key, problem) }

// clientSettings vets everything itself, because the library's errors quote values.
func clientSettings(headers map[string]v1alpha1.HeaderValue, secret map[string][]byte) (settings config.HTTPClientConfig, err error) {
	settings.EnableHTTP2, settings.ProxyFromEnvironment = true, true
	if settings.TLSConfig, err = tlsSettings(secret); err != nil {
		return settings, err
	}
	if settings.HTTPHeaders, err = headerSettings(headers, secret); err != nil {
		return settings, err
	}
	_, hasHeader := settings.HTTPHeaders.Headers[authorization]
	token, hasToken := secret[tokenKey]
	username, hasUsername := secret[usernameKey]
	password, hasPassword := secret[passwordKey]
	switch {
	case hasToken && (hasUsername || hasHeader):
		return settings, badKey(tokenKey, "cannot be combined with "+usernameKey+" or "+headerPrefix+authorization)
	case hasUsername && hasHeader:
		return settings, badKey(usernameKey, "cannot be combined with "+headerPrefix+authorization)
	case hasPassword && !hasUsername:
		return settings, badKey(passwordKey, "needs "+usernameKey)
	case hasToken:
		if line(token) == "" || !printableLine.MatchString(line(token)) {
			return settings, badKey(tokenKey, "must be one line of printable ASCII")
		}
		settings.Authorization = &config.Authorization{Type: "Bearer", Credentials: config.Secret(line(token))}
	case hasUsername:
		if line(username) == "" || strings.ContainsAny(line(username), ":\r\n") {
			return settings, badKey(usernameKey, "must be one line without a colon")
		}
		settings.BasicAuth = &config.BasicAuth{Username: line(username), Password: config.Secret(line(password))}
	}
	return settings, nil
}

// line drops the line end that a value made from a file usually has.
func line(value []byte) string { return strings.TrimRight(string(value), "\r\n") }

func tlsSettings(secret map[string][]byte) (config.TLSConfig, error) {
	ca, hasCA := secret[caKey]
	certificate, hasCertificate := secret[certificateKey]
	key, hasKey := secret[privateKeyKey]
	settings := config.TLSConfig{CA: string(ca), Cert: string(certificate), Key: config.Secret(key)}
	switch {
	case hasCA && !x509.NewCertPool().AppendCertsFromPEM(ca):
		return settings, badKey(caKey, "holds no PEM certificate")
	case hasKey && !hasCertificate:
		return settings, badKey(privateKeyKey, "needs "+certificateKey)
	case !hasCertificate:
		return settings, nil
	case !hasKey:
		return settings, badKey(certificateKey, "needs "+privateKeyKey)
	case !x509.NewCertPool().AppendCertsFromPEM(certificate):
		return settings, badKey(certificateKey, "holds no PEM certificate")
	}
	if _, err := tls.X509KeyPair(certificate, key); err != nil {
		return settings, badKey(privateKeyKey, "is not the PEM private key of "+certificateKey)
	}
	return settings, nil
}

// headerSettings lets a header in the Secret replace a plain one of the same name.
func headerSettings(plain map[string]v1alpha1.HeaderValue, secret map[string][]byte) (*config.Headers, error) {
	headers := map[string]config.Header{}
	add := func(name, value string) (problem string) {
		switch {
		case !headerName.MatchString(name) || reservedHeader.MatchString(name):
			return "does not name a header that may be set"
		case !printableLine.MatchString(value):
			return "must be one line of printable ASCII"
		}
		headers[http.CanonicalHeaderKey(name)] = config.Header{Secrets: []config.Secret{config.Secret(value)}}
		return ""
	}
	for _, name := range slices.Sorted(maps.Keys(plain)) {
		if strings.EqualFold(name, authorization) {
			return nil, fmt.Errorf("headers: %q belongs in the Secret", name)
		}
		if problem := add(name, string(plain[name])); problem != "" {
			return nil, fmt.Errorf("headers: %q %s", name, problem)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(secret)) {
		if name, ok := strings.CutPrefix(key, headerPrefix); ok {
			if problem := add(name, line(secret[key])); problem != "" {
				return nil, badKey(key, problem)
			}
		}
	}
	return &config.Headers{Headers: headers}, nil
}
