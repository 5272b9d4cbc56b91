package blueprint

import (
	"fmt"
	"maps"
	"strconv"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

const membersAnnotation = "atoll.io/etcd-members"

func versionAnnotation(component v1alpha1.ComponentName) string {
	return "atoll.io/" + string(component) + "-version"
}

// A Record is what has run on a hub's data. It is the annotations of the Secret
// of authorities and not status, so that it binds a ControlPlane that is made again.
type Record map[string]string

func (r Record) version(component v1alpha1.ComponentName) string {
	return r[versionAnnotation(component)]
}

// Version returns the release that the API servers have run, if any.
func (r Record) Version() string { return r.version(v1alpha1.ComponentAPIServer) }

// After returns the record once a component has been applied, and some or all of its pods are ready.
// A version counts when all run it, so that one which never starts can be taken back; a first version counts at once.
func (r Record) After(c Component, some, all bool) Record {
	next := Record{}
	maps.Copy(next, r)
	if c.Name == v1alpha1.ComponentEtcd {
		next[membersAnnotation] = strconv.Itoa(int(c.Replicas))
	}
	if c.Version != "" && (all || some && r.version(c.Name) == "") {
		next[versionAnnotation(c.Name)] = c.Version
	}
	return next
}

// CheckMembers refuses a number of etcd members that the volumes were not made for.
func (h Hub) CheckMembers() error {
	had, asked := h.Past[membersAnnotation], strconv.Itoa(int(h.EtcdMembers()))
	if had == "" || had == asked || h.Spec.Etcd.External != nil {
		return nil
	}
	return fmt.Errorf("the volumes of an earlier %s were made for etcd.members: %s. Make it again with that, or for an empty hub delete its claims and the Secret %s",
		h.Name, had, h.Authorities(nil).Name)
}

// CheckVersion refuses a downgrade, and an upgrade that skips a minor version.
func (r Record) CheckVersion(c Component) error {
	had := r.version(c.Name)
	if had == "" || c.Version == "" {
		return nil
	}
	// The generic form ignores the revision that ends an etcd image's tag.
	from, err := version.ParseGeneric(had)
	if err != nil {
		return fmt.Errorf("the annotation %s of the authorities' Secret: %w", versionAnnotation(c.Name), err)
	}
	switch to, err := version.ParseGeneric(c.Version); {
	case err != nil:
		return err
	case to.LessThan(from):
		return fmt.Errorf("%s has run %s, and cannot go back to %s", c.Name, had, c.Version)
	case to.Minor() > from.Minor()+1:
		return fmt.Errorf("%s has run %s, and must run %d.%d before %s", c.Name, had, from.Major(), from.Minor()+1, c.Version)
	}
	return nil
}
