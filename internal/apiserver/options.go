package apiserver

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"
)

const (
	// minCertificatePeriod leaves the hub time to take in a certificate before it is used.
	minCertificatePeriod = 5 * time.Second
	maxCertificatePeriod = 365 * 24 * time.Hour
)

// Options says where the server is.
type Options struct {
	// BindAddress is the host and port to listen on. Empty or "0" turns the server off.
	BindAddress string
	// AdvertiseAddress is the IP address or DNS name, with a port if that differs,
	// at which the hub reaches this process. The default is BindAddress.
	AdvertiseAddress string
	// CertificatePeriod is how long one certificate is served.
	CertificatePeriod time.Duration
}

// Enabled reports whether there is to be a server.
func (o Options) Enabled() bool { return o.BindAddress != "" && o.BindAddress != "0" }

// Validate checks the options, and names them by their flags.
func (o Options) Validate() error {
	if !o.Enabled() {
		if o.AdvertiseAddress != "" {
			return fmt.Errorf("--api-advertise-address %s needs --api-bind-address", o.AdvertiseAddress)
		}
		return nil
	}
	_, port, err := net.SplitHostPort(o.BindAddress)
	if err != nil {
		return fmt.Errorf("--api-bind-address must be HOST:PORT: %w", err)
	}
	flag := "--api-bind-address " + o.BindAddress
	if o.AdvertiseAddress != "" {
		flag = "--api-advertise-address " + o.AdvertiseAddress
	}
	switch at := o.endpoint(); {
	case parsePort(port) == 0:
		return fmt.Errorf("--api-bind-address needs a port from 1 to 65535, and %q has none", o.BindAddress)
	case at.port == 0:
		return fmt.Errorf("--api-advertise-address needs a port from 1 to 65535, or none, and is %q", o.AdvertiseAddress)
	case at.host == "" || at.ip.IsUnspecified():
		return fmt.Errorf("%s does not say where the hub finds this manager: add --api-advertise-address with its IP address or DNS name", flag)
	case at.ip.IsLinkLocalUnicast():
		return fmt.Errorf("%s is link-local, and no Service may lead to such an address", flag)
	case !at.ip.IsValid() && len(validation.IsDNS1123Subdomain(at.host)) > 0:
		return fmt.Errorf("%s has neither an IP address nor a DNS name", flag)
	case o.CertificatePeriod < minCertificatePeriod || o.CertificatePeriod > maxCertificatePeriod:
		return fmt.Errorf("--api-certificate-period must be at least %s, and at most a year", minCertificatePeriod)
	}
	return nil
}

// endpoint is where the hub dials. ip is set if host is an address.
type endpoint struct {
	host string
	ip   netip.Addr
	port int32
}

func (o Options) endpoint() endpoint {
	host, port, err := net.SplitHostPort(cmp.Or(o.AdvertiseAddress, o.BindAddress))
	if err != nil {
		host = strings.Trim(o.AdvertiseAddress, "[]")
		_, port, _ = net.SplitHostPort(o.BindAddress)
	}
	at := endpoint{host: host, port: parsePort(port)}
	// An EndpointSlice may not hold a loopback address, so that goes by name. An IPv4 address passes for one.
	switch ip, _ := netip.ParseAddr(host); {
	case !ip.IsLoopback():
		at.ip = ip.Unmap()
	case ip.Is6() || host == "127.0.0.1":
		at.host = "localhost"
	}
	return at
}

// parsePort returns zero for what is not a port.
func parsePort(text string) int32 {
	number, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return 0
	}
	return int32(number)
}
