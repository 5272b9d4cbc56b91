package pki

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"net"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

// A Subject is what a certificate says of its bearer.
type Subject struct {
	name   string
	groups []string
	hosts  []string
	usages []x509.ExtKeyUsage
}

// Client is a subject that Kubernetes reads as the given user and groups.
func Client(user string, groups ...string) Subject {
	return Subject{name: user, groups: groups, usages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}
}

// Server is a subject that serves under the given DNS names and IP addresses,
// and on loopback, which is also where a forwarded port appears.
func Server(name string, hosts ...string) Subject {
	return Subject{name: name, hosts: append([]string{"localhost", "127.0.0.1"}, hosts...), usages: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}}
}

// Peer is a Server that is also a client of its like.
func Peer(name string, hosts ...string) Subject {
	s := Server(name, hosts...)
	s.usages = append(s.usages, x509.ExtKeyUsageClientAuth)
	return s
}

func (s Subject) template() *x509.Certificate {
	template := &x509.Certificate{
		Subject:  pkix.Name{CommonName: s.name, Organization: s.groups},
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: s.usages,
	}
	for _, host := range sets.List(sets.New(s.hosts...)) {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	return template
}

func (s Subject) describes(c *x509.Certificate) bool {
	want := s.template()
	// Encoding reorders the groups.
	return c.Subject.CommonName == s.name && sets.New(c.Subject.Organization...).Equal(sets.New(s.groups...)) &&
		slices.Equal(c.ExtKeyUsage, s.usages) && slices.Equal(c.DNSNames, want.DNSNames) &&
		slices.EqualFunc(c.IPAddresses, want.IPAddresses, net.IP.Equal)
}
