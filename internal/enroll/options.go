package enroll

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"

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
	// Progress, if set, is told what the caller should know.
	Progress io.Writer
}

// Validate names all that is wrong with the options.
func (o Options) Validate() error {
	errs := []error{checkName(o.Name)}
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
	if o.Server != "" {
		if server, err := url.Parse(o.Server); err != nil || server.Scheme != "https" || server.Hostname() == "" || server.User != nil {
			check("server", o.Server, []string{"must have the form https://HOST[:PORT]"})
		}
	}
	return errors.Join(errs...)
}

func checkName(name string) error {
	if len(validation.IsDNS1123Label(name)) > 0 {
		return fmt.Errorf("name %q: must be a DNS label: at most 63 lowercase letters, digits and hyphens, with no hyphen at either end", name)
	}
	return nil
}
