version: "2"

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - godox
    - intrange
    - makezero
    - misspell
    - modernize
    - nilnesserr
    - noctx
    - nolintlint
    - reassign
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        everywhere:
          list-mode: lax
          deny:
            - pkg: k8s.io/kubernetes
              desc: it cannot be imported without replace directives; use k8s.io/component-helpers
        api:
          list-mode: lax
          files: ["**/api/v1alpha1/*.go", "**/api/cluster/v1alpha1/*.go"]
          deny:
            - pkg: github.com/atoll-fleet/atoll/internal
              desc: other modules import the API
        # A list of what is allowed, so that no client, file, network or
        # source of randomness can slip in under a new name.
        pure:
          list-mode: strict
          files:
            - "**/internal/capacity/*.go"
            - "**/internal/decision/*.go"
            - "**/internal/interpreter/*.go"
            - "**/internal/interpreter/podspec/*.go"
            - "**/internal/override/*.go"
            - "**/internal/placement/*.go"
            - "**/internal/quota/*.go"
            - "**/internal/rebalance/*.go"
            - "**/internal/render/*.go"
            - "**/internal/selection/*.go"
            - "!$test"
          allow:
            - bytes$
            - cmp$
            - container/
            - crypto/sha256$
            - encoding/
            - errors$
            - fmt$
            - hash
            - io$
            - iter$
            - maps$
            - math$
            - math/big$
            - math/bits$
            - reflect$
            - regexp$
            - slices$
            - sort$
            - strconv$
            - strings$
            - sync$
            - time$
            - unicode
            - unique$
            - github.com/distribution/reference$
            - github.com/evanphx/json-patch/v5$
            - github.com/go-logr/logr$ # component-helpers asks for a logger to discard
            - k8s.io/api/
            - k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1$
            - k8s.io/apimachinery/
            - k8s.io/client-go/kubernetes/scheme$ # the built-in types, and no client
            - k8s.io/client-go/applyconfigurations/ # likewise
            - k8s.io/component-helpers/
            - k8s.io/utils/ptr$
            - sigs.k8s.io/cli-utils/pkg/kstatus/status$
            - sigs.k8s.io/structured-merge-diff/v6/fieldpath$
            - github.com/atoll-fleet/atoll/api/
            - github.com/atoll-fleet/atoll/internal/capacity$
            - github.com/atoll-fleet/atoll/internal/conditions$
            - github.com/atoll-fleet/atoll/internal/decision$
            - github.com/atoll-fleet/atoll/internal/interpreter$
            - github.com/atoll-fleet/atoll/internal/interpreter/podspec$
            - github.com/atoll-fleet/atoll/internal/interpreter/script$ # not pure itself: it keeps a deadline
            - github.com/atoll-fleet/atoll/internal/override$
            - github.com/atoll-fleet/atoll/internal/placement$
            - github.com/atoll-fleet/atoll/internal/render$
            - github.com/atoll-fleet/atoll/internal/selection$
    nolintlint:
      require-explanation: true
      require-specific: true

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/atoll-fleet/atoll]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
