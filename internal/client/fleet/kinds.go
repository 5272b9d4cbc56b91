package fleet

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// FindKind takes a kind as kubectl does: deploy, Deployment, deployments.apps or deployments.v1.apps.
func FindKind(mapper meta.RESTMapper, name string) (*meta.RESTMapping, error) {
	versioned, resource := schema.ParseResourceArg(strings.ToLower(name))
	kind, err := mapper.KindFor(resource.WithVersion(""))
	if err != nil && versioned != nil {
		kind, err = mapper.KindFor(*versioned)
	}
	if err != nil {
		return nil, err
	}
	return mapper.RESTMapping(kind.GroupKind(), kind.Version)
}
