GO      ?= go
MODULE  := github.com/atoll-fleet/atoll
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
STAMP   := -X $(MODULE)/internal/version.release=$(VERSION)
BINDIR  ?= $(or $(shell $(GO) env GOBIN),$(firstword $(subst :, ,$(shell $(GO) env GOPATH)))/bin)

# A tool's file name carries its version, so that a new pin installs it afresh.
TOOLS          := bin/tools
CONTROLLER_GEN := $(TOOLS)/controller-gen@v0.23.0
OPENAPI_GEN    := $(TOOLS)/openapi-gen@v0.0.0-20260721132016-d427ff9ee9ad
CRD_REF_DOCS   := $(TOOLS)/crd-ref-docs@v0.3.0
GOLANGCI_LINT  := $(TOOLS)/golangci-lint@v2.15.0
GOVULNCHECK    := $(TOOLS)/govulncheck@v1.10.0
$(CONTROLLER_GEN): PACKAGE := sigs.k8s.io/controller-tools/cmd/controller-gen
$(OPENAPI_GEN):    PACKAGE := k8s.io/kube-openapi/cmd/openapi-gen
$(CRD_REF_DOCS):   PACKAGE := github.com/elastic/crd-ref-docs
$(GOLANGCI_LINT):  PACKAGE := github.com/golangci/golangci-lint/v2/cmd/golangci-lint
$(GOVULNCHECK):    PACKAGE := golang.org/x/vuln/cmd/govulncheck

# A ControlPlane lives in a host, so its CRD is not among those that hubs get.
OPERATOR_CRD := charts/atoll/files/operator/crd.yaml

GENERATORS := $(CONTROLLER_GEN) $(OPENAPI_GEN) $(CRD_REF_DOCS)
GENERATED  := api internal/apiserver/zz_generated.openapi.go deploy/crds $(OPERATOR_CRD) manifests docs/api.md

.PHONY: help build install release test lint lint-web govulncheck generate verify demo demo-rebalance bench soak clean

help: ## Show this menu
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-15s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/atoll
	$(GO) build -ldflags '$(STAMP)' -o bin/atoll ./cmd/atoll

# With the flags of the sandbox's programs, whose first build then finds much of its work done.
install: ## Put atoll and `kubectl atoll` into BINDIR, by default Go's own
	CGO_ENABLED=0 $(GO) build -trimpath -gcflags=all=-dwarf=false -ldflags '-s -w $(STAMP)' -o "$(BINDIR)/atoll" ./cmd/atoll
	ln -sf atoll "$(BINDIR)/kubectl-atoll"
	ln -sf atoll "$(BINDIR)/kubectl_complete-atoll"

release: ## Write the archives, the chart and the image to dist/; takes VERSION and PLATFORMS
	$(GO) run ./hack/release -version '$(VERSION)' $(if $(PLATFORMS),-platforms '$(PLATFORMS)')

# The end-to-end tests take longest and at first mostly wait, so they start first. Beside them run
# the heaviest of the others, which thus do not meet one another, and then the rest.
FIRST := e2e rebalance recovery operator chart soak dashboard autoscale sandbox cli access

test: ## Run every test; the first run also builds Kubernetes, Helm and Prometheus, which takes minutes
	$(GO) test -p 2 -timeout 60m $(FIRST:%=./test/%) ./...
	@$(GO) run ./test/dashboard

lint: $(GOLANGCI_LINT) ## Run the linters
	$(GOLANGCI_LINT) run ./...

govulncheck: $(GOVULNCHECK) ## Look for known vulnerabilities; needs https://vuln.go.dev
	$(GOVULNCHECK) ./...

lint-web: ## Check the dashboard's JavaScript and its types; needs Node.js
	cd hack/weblint && npm ci --no-audit --no-fund --ignore-scripts && npm run lint

generate: $(GENERATORS) ## Write the deep-copy and OpenAPI code, the CRDs, manifests/ and docs/api.md
	$(CONTROLLER_GEN) object paths=./api/...
	$(OPENAPI_GEN) --output-dir internal/apiserver --output-pkg $(MODULE)/internal/apiserver --output-file zz_generated.openapi.go \
		--output-model-name-file zz_generated.model_name.go --report-filename /dev/null ./api/cluster/v1alpha1 \
		$(foreach shared,apis/meta/v1 runtime version,--readonly-pkg k8s.io/apimachinery/pkg/$(shared) k8s.io/apimachinery/pkg/$(shared))
	$(CONTROLLER_GEN) crd:generateEmbeddedObjectMeta=true paths=./api/v1alpha1 output:crd:dir=deploy/crds
	$(GO) run ./hack/tunecrds deploy/crds/*.yaml
	mv deploy/crds/atoll.io_controlplanes.yaml $(OPERATOR_CRD)
	$(CRD_REF_DOCS) --log-level=error --config=hack/api-docs.yaml --source-path=api --renderer=markdown --output-path=docs/api.md
	$(GO) run ./hack/release manifests

verify: ## Generate again, and fail if that or `go mod tidy` changes anything
	@rm -rf bin/_verify && mkdir -p bin/_verify && tar -cf - $(GENERATED) | tar -xf - -C bin/_verify
	@$(MAKE) --no-print-directory generate
	@for path in $(GENERATED); do diff -ru bin/_verify/$$path $$path || \
		{ echo 'Generated files were not current: commit what has changed.' >&2; exit 1; }; done
	$(GO) mod tidy -diff

demo: build ## Show placement, failover and recovery on a sandbox
	$(GO) run ./hack/demo

demo-rebalance: build ## Show requests moving from an idle workload to a starved one
	$(GO) run ./hack/demo rebalance

bench: build ## Measure Atoll on a sandbox, and beside Karmada if PEER is its folder; BENCH has further flags
	$(GO) run ./test/bench $(if $(PEER),-peer '$(PEER)') $(BENCH)

soak: build ## Check the rules under seeded faults; SOAK has further flags
	$(GO) run ./test/soak $(SOAK)

clean: ## Delete dist/ and bin/, with the tools in it
	rm -rf bin dist

$(GENERATORS) $(GOLANGCI_LINT) $(GOVULNCHECK):
	GOBIN="$(CURDIR)/$(TOOLS)" $(GO) install $(PACKAGE)@$(lastword $(subst @, ,$@))
	mv $(firstword $(subst @, ,$@)) $@
