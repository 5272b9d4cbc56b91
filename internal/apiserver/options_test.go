package apiserver

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
)

func TestOptionsNameTheFlagThatIsWrong(t *testing.T) {
	for _, c := range []struct {
		options Options
		want    string
	}{
		{Options{}, ""},
		{Options{BindAddress: "0"}, ""},
		{Options{"", "manager.example", time.Hour}, "needs --api-bind-address"},
		{Options{"8443", "", time.Hour}, "must be HOST:PORT"},
		{Options{":8443", "", time.Hour}, "add --api-advertise-address"},
		{Options{"[::]:8443", "", time.Hour}, "add --api-advertise-address"},
		{Options{":8443", "0.0.0.0", time.Hour}, "--api-advertise-address 0.0.0.0"},
		{Options{"127.0.0.1:0", "", time.Hour}, "--api-bind-address needs a port"},
		{Options{":0", "manager.example:443", time.Hour}, "--api-bind-address needs a port"},
		{Options{":8443", "manager.example:70000", time.Hour}, "--api-advertise-address needs a port"},
		{Options{":8443", "https://manager.example", time.Hour}, "--api-advertise-address"},
		{Options{":8443", "under_score", time.Hour}, "neither an IP address nor a DNS name"},
		{Options{":8443", "fe80::1%eth0", time.Hour}, "link-local"},
		{Options{"127.0.0.1:8443", "", time.Second}, "--api-certificate-period must be at least 5s"},
		{Options{"127.0.0.1:8443", "", 200 * 365 * 24 * time.Hour}, "--api-certificate-period"},
	} {
		if err := c.options.Validate(); (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%+v: got %v, want %q", c.options, err, c.want)
		}
	}
}

// target is where the published objects lead.
type target struct {
	Type   corev1.ServiceType
	Family discoveryv1.AddressType
	Host   string
	Port   int32
}

func TestTheServiceLeadsToTheAdvertisedAddress(t *testing.T) {
	const byName, byAddress = corev1.ServiceTypeExternalName, corev1.ServiceTypeClusterIP
	for _, c := range []struct {
		bind, advertise string
		want            target
	}{
		{"127.0.0.1:8443", "", target{byName, "", "localhost", 8443}},
		{"[::1]:8443", "", target{byName, "", "localhost", 8443}},
		{"127.0.0.2:8443", "", target{byName, "", "127.0.0.2", 8443}},
		{":8443", "manager.example", target{byName, "", "manager.example", 8443}},
		{":8443", "manager.example:443", target{byName, "", "manager.example", 443}},
		{"192.0.2.7:8443", "", target{byAddress, "IPv4", "192.0.2.7", 8443}},
		{":8443", "::ffff:192.0.2.7", target{byAddress, "IPv4", "192.0.2.7", 8443}},
		{":8443", "2001:db8::7", target{byAddress, "IPv6", "2001:db8::7", 8443}},
		{":8443", "[2001:db8::7]:443", target{byAddress, "IPv6", "2001:db8::7", 443}},
	} {
		options := Options{c.bind, c.advertise, time.Hour}
		if err := options.Validate(); err != nil {
			t.Errorf("%+v: %v", options, err)
			continue
		}
		at := options.endpoint()
		service, slice := at.objects()
		got := target{Type: *service.Spec.Type, Port: at.port}
		if slice == nil {
			got.Host = *service.Spec.ExternalName
		} else {
			got.Family, got.Host, got.Port = *slice.AddressType, slice.Endpoints[0].Addresses[0], *slice.Ports[0].Port
			if port := service.Spec.Ports[0]; *port.Name != *slice.Ports[0].Name || *port.Port != at.port || slice.Labels[discoveryv1.LabelServiceName] != *service.Name {
				t.Errorf("%+v: the EndpointSlice is not the Service's", options)
			}
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%+v:\n%s", options, diff)
		}
	}
}
