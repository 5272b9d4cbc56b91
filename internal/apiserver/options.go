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

// minCertificatePeriod leaves the hub time to take in a certificate before it is used.
const minCertificatePeriod = 5 * time.Second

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
	if _, _, err := net.SplitHostPort(o.BindAddress); err != nil {
		return fmt.Errorf("--api-bind-address must be HOST:PORT: %w", err)
	}
	switch at := o.endpoint(); {
	case at.port == 0:
		return fmt.Errorf("the aggregated API needs a port from 1 to 65535, and %q has none", cmp.Or(o.AdvertiseAddress, o.BindAddress))
	case at.host == "" || at.ip.IsUnspecified():
		return fmt.Errorf("--api-bind-address %s does not say where the hub finds this manager: add --api-advertise-address", o.BindAddress)
	case !at.ip.IsValid() && len(validation.IsDNS1123Subdomain(at.host)) > 0:
		return fmt.Errorf("%q is neither an IP address nor a DNS name", at.host)
	case o.CertificatePeriod < minCertificatePeriod:
		return fmt.Errorf("--api-certificate-period must be at least %s", minCertificatePeriod)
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
	at := endpoint{host: host}
	if number, err := strconv.ParseUint(port, 10, 16); err == nil {
		at.port = int32(number)
	}
	if at.ip, _ = netip.ParseAddr(host); at.ip.IsLoopback() {
		at.host, at.ip = "localhost", netip.Addr{} // An EndpointSlice may not hold a loopback address.
	}
	return at
}
