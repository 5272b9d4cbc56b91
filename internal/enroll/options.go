package enroll

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/distribution/reference"
	"k8s.io/apimachinery/pkg/util/validation"
)

// Options describe a member that is to join.
type Options struct {
	// Name is the member's name in the fleet, a DNS label.
	Name string
	// Region is what workloads' regionPreference refers to.
	Region string
	// Zone and Provider are optional. When empty, a second join keeps the first's.
	Zone, Provider string
	// Labels are added to the registration's.
	Labels map[string]string
	// Server is the URL by which the manager reaches the member, if that is not
	// the caller's. The caller may be unable to reach it, so it is not tried.
	Server string
	// Tunnel, if set, has an agent in the member dial the hub.
	Tunnel *TunnelOptions
	// LeaveTunnel lets a member that has a tunnel join without one. It must be
	// asked for, since the hub may have no other way there.
	LeaveTunnel bool
	// Progress, if set, is told what the caller should know.
	Progress io.Writer
}

// TunnelOptions describe a member's agent.
type TunnelOptions struct {
	// Image has the atoll program as its entry point.
	Image string
	// HubServer is the URL by which the agent reaches the hub, if that is not the caller's. It is not tried.
	HubServer string
}

// Validate names all that is wrong with the options.
func (o Options) Validate() error {
	errs := []error{CheckName(o.Name)}
	check := func(what, value string, problems []string) {
		if len(problems) > 0 {
			errs = append(errs, fmt.Errorf("%s %q: %s", what, value, strings.Join(problems, "; ")))
		}
	}
	if o.Region == "" {
		errs = append(errs, errors.New("a region is required"))
	}
	// Cluster selectors see these three as labels.
	check("region", o.Region, validation.IsValidLabelValue(o.Region))
	check("zone", o.Zone, validation.IsValidLabelValue(o.Zone))
	check("provider", o.Provider, validation.IsValidLabelValue(o.Provider))
	for _, key := range slices.Sorted(maps.Keys(o.Labels)) {
		check("label key", key, validation.IsQualifiedName(key))
		check("label value", o.Labels[key], validation.IsValidLabelValue(o.Labels[key]))
	}
	check("server", o.Server, serverProblems(o.Server))
	if o.Tunnel == nil {
		return errors.Join(errs...)
	}
	if o.Server != "" {
		errs = append(errs, errors.New("the hub does not dial a member that has a tunnel: in place of --server, --hub-server says where the agent dials"))
	}
	check("hub server", o.Tunnel.HubServer, serverProblems(o.Tunnel.HubServer))
	if o.Tunnel.Image == "" {
		errs = append(errs, errors.New("a tunnel needs --agent-image, an image whose entry point is atoll"))
	} else if _, err := reference.ParseNormalizedNamed(o.Tunnel.Image); err != nil {
		check("agent image", o.Tunnel.Image, []string{err.Error()})
	}
	return errors.Join(errs...)
}

func serverProblems(server string) []string {
	if u, err := url.Parse(server); server != "" && (err != nil || u.Scheme != "https" || u.Hostname() == "" || u.User != nil) {
		return []string{"must have the form https://HOST[:PORT]"}
	}
	return nil
}

// CheckName returns why no member can have a name, if none can.
func CheckName(name string) error {
	if len(validation.IsDNS1123Label(name)) > 0 {
		return fmt.Errorf("name %q: must be a DNS label: at most 63 lowercase letters, digits and hyphens, with no hyphen at either end", name)
	}
	return nil
}
