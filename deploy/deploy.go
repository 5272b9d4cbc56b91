// Package deploy holds the manifests that a hub needs. `atoll install` applies
// them, and so does `kubectl apply -R -f deploy`.
package deploy

import "embed"

// Manifests are the YAML files of this folder. In lexical order, each comes
// after those that it needs.
//
//go:embed admission/*.yaml crds/*.yaml namespace.yaml rbac/*.yaml
var Manifests embed.FS
