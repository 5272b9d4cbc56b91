package doctor

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/kubernetes"
)

// The oldest Kubernetes has ValidatingAdmissionPolicies, and the newest is the one that the tests run.
const (
	oldestMinor = 30
	newestMinor = 37
)

func checkVersion(ctx context.Context, cluster kubernetes.Interface, isHub bool) Finding {
	info, err := cluster.Discovery().ServerVersionWithContext(ctx)
	if err != nil {
		return unread("its version", err)
	}
	running, err := version.ParseGeneric(info.GitVersion)
	tooOld := fmt.Sprintf("Kubernetes %s is older than 1.%d", info.GitVersion, oldestMinor)
	switch {
	case err != nil:
		return unknown(fmt.Sprintf("its version, %q, is not one of Kubernetes", info.GitVersion), "see that the address is that of an API server")
	case running.LessThan(version.MajorMinor(1, oldestMinor)) && isHub:
		return failed(tooOld+", which a hub needs for its admission policies", "upgrade it")
	case running.LessThan(version.MajorMinor(1, oldestMinor)):
		return warning(tooOld+", and may drop fields that the hub accepts", "upgrade it")
	case running.AtLeast(version.MajorMinor(1, newestMinor+2)): // A client supports a server that is one release ahead.
		return warning(fmt.Sprintf("Kubernetes %s is more than one release ahead of this binary's 1.%d", info.GitVersion, newestMinor), "upgrade Atoll")
	}
	return passed("Kubernetes " + info.GitVersion)
}
